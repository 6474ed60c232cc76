//! Alerts on the phone. `aegis_alerts` does the work, and is given one folder.

use std::path::PathBuf;
use std::time::Duration;
use std::{fs, io};

use aegis_alerts::{Alerts, Error as AlertError, Folder, NewTopic, Subject};
use aegis_codes::Code;
use aegis_store::data_dir::DataDir;
use aegis_store::private_file::{self, FileError, Replace};
use qrcode::QrCode;
use secrecy::ExposeSecret;

use crate::error::Result;
use crate::part::part;
use crate::time::DAY;
use crate::tripwires::OWNER_ALARM;
use crate::{AddedChannel, Alert, ChannelView, NewChannel, Subscription};

pub(crate) const STANDBY: Duration = Duration::from_secs(1);
const MAX_FILE_BYTES: u64 = 64 << 20;
/// Long enough for the window and `watch` to have seen the same thing.
const SAME_TRIP_WITHIN: Duration = Duration::from_mins(2);
const SAME_NEWS_WITHIN: Duration = Duration::from_hours(24);

/// Urgent news for the owner's phone.
#[derive(Clone, Debug)]
pub(crate) struct Announcement(aegis_alerts::Announcement);

impl Announcement {
    /// It carries the Stop button, but for a change of owner, which that would only seem to cancel.
    pub(crate) fn tripwire(alert: &Alert) -> Self {
        if alert.tripwire == OWNER_ALARM {
            let key =
                format!("{} {} {}", alert.network, alert.message, jiff::Timestamp::now().as_second() / DAY);
            return Self::urgent(alert.title(), &alert.message, &key);
        }
        // Two watchers may measure one burst differently.
        let detail = if alert.tripwire == "burst" { "" } else { &alert.message };
        let key = format!("{} {} {} {} {detail}", alert.network, alert.account, alert.tripwire, alert.frozen);
        Self(aegis_alerts::Announcement::new(
            Subject::Tripwire,
            alert.title(),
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

part! {
    Channels { dir: DataDir }
}

impl Channels {
    pub(crate) async fn add(&self, channel: NewChannel) -> Result<AddedChannel> {
        let added = self.alerts().add(channel.into()).await?;
        Ok(AddedChannel { channel: added.channel.into(), subscription: added.new_topic.map(subscription) })
    }

    pub(crate) fn views(&self) -> Result<Vec<ChannelView>> {
        Ok(self.alerts().list()?.into_iter().map(ChannelView::from).collect())
    }

    pub(crate) async fn test(&self, name: &str) -> Result<()> {
        Ok(self.alerts().test(name).await?)
    }

    pub(crate) fn remove(&self, name: &str) -> Result<()> {
        Ok(self.alerts().remove(name)?)
    }

    /// Queues it for every channel and returns at once. It needs no database or lock, and never fails its caller.
    pub(crate) fn announce(&self, announcement: Announcement) {
        let _ = self.alerts().announce(vec![announcement.0]);
    }

    pub(crate) fn alerts(&self) -> Alerts {
        Alerts::new(PrivateFolder(self.dir.path().join("alerts")))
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
    AlertError::new(error.kind(), error.to_string())
}

fn folder_error(cause: io::Error) -> AlertError {
    AlertError::new(Code::DataDirUnusable, format!("The alerts folder can't be used: {cause}."))
}
