//! All that watching takes: the tripwires, the notices, and the alerts with their Stop buttons.

use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::sleep;

use crate::{AgentNotice, Alert, Error, Owner, Session, Watch};

/// Notices come from the journal, so the app can afford to look often.
const ATTEND_EVERY: Duration = Duration::from_secs(3);

type OnNotices<'a> = &'a (dyn Fn(&[AgentNotice]) + Sync);

pub struct Vigil<'a> {
    pub watch: Watch,
    pub on_alert: &'a (dyn Fn(&Alert) + Sync),
    /// Without it, only the alert channels get notices.
    pub on_notices: Option<OnNotices<'a>>,
}

impl std::fmt::Debug for Vigil<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Vigil").finish_non_exhaustive()
    }
}

impl Vigil<'_> {
    /// Until the session is cancelled or a loop fails. No notice comes before `on_ready`, which is [`Owner::watch`]'s.
    pub async fn keep(
        &self,
        owner: &Owner,
        on_ready: &(dyn Fn(usize) + Sync),
        session: &Session,
    ) -> Result<(), Error> {
        self.run(owner, on_ready, None, session).await
    }

    /// For the app, which stays. A loop that fails starts again after `pause`, and the others go on meanwhile.
    pub async fn keep_trying(&self, owner: &Owner, pause: Duration, session: &Session) {
        let _ = self.run(owner, &|_| (), Some(pause), session).await;
    }

    async fn run(
        &self,
        owner: &Owner,
        on_ready: &(dyn Fn(usize) + Sync),
        pause: Option<Duration>,
        session: &Session,
    ) -> Result<(), Error> {
        let (ready, stays) = (Notify::new(), pause.is_some());
        let on_ready = |agents| {
            on_ready(agents);
            ready.notify_one();
        };
        let tripwires =
            retried(pause, session, || owner.watch(self.watch.clone(), &on_ready, self.on_alert, session));
        let notices = async {
            tokio::select! {
                () = ready.notified(), if !stays => {}
                // The home screen has the network to itself first.
                () = sleep(ATTEND_EVERY), if stays => {}
                () = session.cancelled() => return Ok(()),
            }
            let every = if stays { ATTEND_EVERY } else { self.watch.every };
            let follow = || async {
                match self.on_notices {
                    Some(on_notices) => {
                        owner.follow(Watch { every, ..self.watch.clone() }, on_notices, session).await
                    }
                    None => owner.follow_for_alerts(every, session).await,
                }
            };
            retried(pause, session, follow).await
        };
        let alerts = async {
            owner.serve_alerts(session).await;
            Ok(())
        };
        tokio::try_join!(Box::pin(tripwires), Box::pin(notices), alerts).map(drop)
    }
}

async fn retried<F: Future<Output = Result<(), Error>>>(
    pause: Option<Duration>,
    session: &Session,
    run: impl Fn() -> F,
) -> Result<(), Error> {
    loop {
        let ended = run().await;
        let Some(pause) = pause else { return ended };
        if session.cancel.run_until_cancelled(sleep(pause)).await.is_none() {
            return Ok(());
        }
    }
}
