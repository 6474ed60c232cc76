//! Delivering alerts, and obeying their Stop buttons.

use aegis_alerts::StopOutcome;
use aegis_store::lock::Lock;
use tokio::time::sleep;

use super::Stopper;
use crate::alerts::STANDBY;
use crate::{Freeze, Session, Stage};

const STILL_RUNNING: &str = "Some agents may still be running";

impl Stopper {
    pub(crate) async fn serve_alerts(&self, session: &Session) {
        let serving = async {
            let (alerts, mut has_complained) = (self.channels.alerts(), false);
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
        let session = Session::unattended().with_patience(serving.patience);
        let (title, text) = match Box::pin(self.freeze(&[], &session)).await {
            Ok(freeze) => outcome_in_words(&freeze),
            Err(error) => (STILL_RUNNING, error.message),
        };
        StopOutcome { title: title.into(), text }
    }
}

fn outcome_in_words(freeze: &Freeze) -> (&'static str, String) {
    let (all, running) = (freeze.agents().count(), freeze.still_running());
    let count = format!("Stopped: {} of {all}.", all - running.len());
    let own = freeze.stops.iter().map(|stop| &stop.problem);
    let problem = own.chain(freeze.others.iter().map(|other| &other.problem)).flatten().next();
    let why = problem.map_or("Aegis Owner shows what to do next.", |problem| &problem.message);
    match freeze.holds() {
        true if all == 0 => ("Nothing to stop", "There are no agents on that computer.".into()),
        true => ("Every agent is stopped", format!("{count} Only you can let them work again.")),
        false if running.is_empty() => (STILL_RUNNING, format!("{count} {why}")),
        false => (STILL_RUNNING, format!("{count} {why} Not known to be stopped: {}.", running.join(", "))),
    }
}
