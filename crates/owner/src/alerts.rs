//! Alerts on the phone. `aegis_alerts` does the work, and is given one folder and a way to freeze.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io};

use aegis_alerts::{Alerts, Error as AlertError, Folder, NewTopic, StopOutcome, Subject};
use aegis_store::lock::Lock;
use aegis_store::private_file::{self, FileError, Replace};
use async_trait::async_trait;
use qrcode::QrCode;
use secrecy::ExposeSecret;
use tokio::time::sleep;

use crate::error::Result;
use crate::{
    AddedChannel, Alert, Answer, ChannelView, Dialogue, Freeze, NewChannel, Owner, Progress, Question,
    Session, Stage, Subscription,
};

pub(crate) const STANDBY: Duration = Duration::from_secs(1);
const MAX_FILE_BYTES: u64 = 64 << 20;
/// Long enough for the window and `watch` to have seen the same thing.
const SAME_TRIP_WITHIN: Duration = Duration::from_mins(2);
const SAME_NEWS_WITHIN: Duration = Duration::from_hours(24);
const STILL_RUNNING: &str = "Some agents may still be running";

/// Urgent news for the owner's phone.
#[derive(Clone, Debug)]
pub(crate) struct Announcement(aegis_alerts::Announcement);

impl Announcement {
    /// It carries the Stop button.
    pub(crate) fn tripwire(alert: &Alert) -> Self {
        // Two watchers may measure one burst differently.
        let detail = if alert.tripwire == "burst" { "" } else { &alert.message };
        let key = format!("{} {} {} {} {detail}", alert.network, alert.account, alert.tripwire, alert.frozen);
        let title = "A tripwire went off";
        Self(aegis_alerts::Announcement::new(
            Subject::Tripwire,
            title,
            &alert.message,
            &key,
            SAME_TRIP_WITHIN,
        ))
    }

    /// Such as a stop that failed or was undone. Another with the same `key` is dropped for a day.
    pub(crate) fn urgent(title: &str, text: &str, key: &str) -> Self {
        Self(aegis_alerts::Announcement::new(Subject::Urgent, title, text, key, SAME_NEWS_WITHIN))
    }
}

impl Owner {
    pub async fn add_alert_channel(&self, channel: NewChannel) -> Result<AddedChannel> {
        let added = self.alerts().add(channel.into()).await?;
        Ok(AddedChannel { channel: added.channel.into(), subscription: added.new_topic.map(subscription) })
    }

    pub fn alert_channels(&self) -> Result<Vec<ChannelView>> {
        Ok(self.alerts().list()?.into_iter().map(ChannelView::from).collect())
    }

    pub async fn test_alert_channel(&self, name: &str) -> Result<()> {
        Ok(self.alerts().test(name).await?)
    }

    pub fn remove_alert_channel(&self, name: &str) -> Result<()> {
        Ok(self.alerts().remove(name)?)
    }

    /// Delivers alerts and obeys their Stop buttons, until the session is cancelled. Of several processes
    /// one does it, and the others stand by.
    pub async fn serve_alerts(&self, session: &Session) {
        let serving = async {
            let (alerts, mut has_complained) = (self.alerts(), false);
            loop {
                if alerts.has_channels() {
                    let trouble = match Lock::try_acquire(&self.dir, "alerts") {
                        Ok(Some(_lock)) => {
                            Some(alerts.serve(|| self.stop_from_phone(session)).await.to_string())
                        }
                        Ok(None) => None,
                        Err(error) => Some(error.to_string()),
                    };
                    if let Some(trouble) = trouble.as_ref().filter(|_| !has_complained) {
                        session.report(
                            None,
                            Stage::Preparing,
                            format!("Can't send alerts for now: {trouble}"),
                        );
                    }
                    has_complained = trouble.is_some();
                }
                sleep(STANDBY).await;
            }
        };
        session.cancel.run_until_cancelled(Box::pin(serving)).await;
    }

    /// Its session is never cancelled, so a stop that is cut short stays owed and isn't reported as over.
    async fn stop_from_phone(&self, serving: &Session) -> StopOutcome {
        let session = Session::new(Arc::new(Nobody)).with_patience(serving.patience);
        let (title, text) = match Box::pin(self.freeze(&[], &session)).await {
            Ok(freeze) => outcome_in_words(&freeze),
            Err(error) => (STILL_RUNNING, error.message),
        };
        StopOutcome { title: title.into(), text }
    }

    /// Queues it for every channel and returns at once. It needs no database or lock, and never fails its caller.
    pub(crate) fn announce(&self, announcement: Announcement) {
        let _ = self.alerts().announce(vec![announcement.0]);
    }

    pub(crate) fn alerts(&self) -> Alerts {
        Alerts::new(PrivateFolder(self.dir.path().join("alerts")))
    }
}

fn outcome_in_words(Freeze { stops, others }: &Freeze) -> (&'static str, String) {
    let own = stops.iter().flat_map(|stop| &stop.agents).map(|agent| (agent.name.as_str(), agent.stopped));
    let agents: Vec<_> = own.chain(others.iter().map(|other| (other.name.as_str(), other.stopped))).collect();
    let running: Vec<_> = agents.iter().filter(|(_, stopped)| !stopped).map(|&(name, _)| name).collect();
    let problems = stops.iter().map(|stop| &stop.problem).chain(others.iter().map(|other| &other.problem));
    let problem = problems.flatten().next().map(|problem| problem.message.as_str());
    let count = format!("Stopped: {} of {}.", agents.len() - running.len(), agents.len());
    match (problem, running.is_empty()) {
        (None, true) if agents.is_empty() => {
            ("Nothing to stop", "There are no agents on that computer.".into())
        }
        (None, true) => ("Every agent is stopped", format!("{count} Only you can let them work again.")),
        (_, true) => (STILL_RUNNING, format!("{count} {}", problem.unwrap_or_default())),
        (_, false) => {
            let why = problem.unwrap_or("Aegis Owner shows what to do next.");
            (STILL_RUNNING, format!("{count} {why} Not known to be stopped: {}.", running.join(", ")))
        }
    }
}

fn subscription(NewTopic { topic, link }: NewTopic) -> Subscription {
    let rows = |code: QrCode| {
        let dark: Vec<_> = code.to_colors().into_iter().map(|colour| colour.select(true, false)).collect();
        dark.chunks(code.width()).map(<[bool]>::to_vec).collect()
    };
    let code = QrCode::new(link.expose_secret()).map(rows).unwrap_or_default();
    Subscription { topic: topic.expose_secret().into(), link: link.expose_secret().into(), code }
}

#[derive(Debug)]
struct Nobody;

#[async_trait]
impl Dialogue for Nobody {
    fn progress(&self, _: Progress) {}

    async fn ask(&self, _: Question) -> Option<Answer> {
        None
    }
}

/// Made at the first write.
#[derive(Debug)]
struct PrivateFolder(PathBuf);

impl PrivateFolder {
    fn write(&self, name: &str, bytes: &[u8], replace: Replace) -> Result<(), AlertError> {
        private_file::create_dir(&self.0).map_err(file_error)?;
        private_file::write(&self.0.join(name), bytes, replace).map_err(file_error)
    }
}

impl Folder for PrivateFolder {
    fn names(&self) -> Result<Vec<String>, AlertError> {
        match fs::read_dir(&self.0) {
            Ok(files) => Ok(files.flatten().filter_map(|file| file.file_name().into_string().ok()).collect()),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
            Err(cause) => Err(folder_error(cause)),
        }
    }

    fn read(&self, name: &str) -> Result<Vec<u8>, AlertError> {
        private_file::read(&self.0.join(name), MAX_FILE_BYTES).map_err(file_error)
    }

    fn create(&self, name: &str, bytes: &[u8]) -> Result<(), AlertError> {
        self.write(name, bytes, Replace::No)
    }

    fn replace(&self, name: &str, bytes: &[u8]) -> Result<(), AlertError> {
        self.write(name, bytes, Replace::Yes)
    }

    fn remove(&self, name: &str) -> Result<(), AlertError> {
        fs::remove_file(self.0.join(name)).map_err(folder_error)
    }
}

fn file_error(error: FileError) -> AlertError {
    AlertError::new(error.code(), error.to_string())
}

fn folder_error(cause: io::Error) -> AlertError {
    AlertError::new("data_dir_unusable", format!("The alerts folder can't be used: {cause}."))
}
