//! Carries a long operation's progress and questions to the web view, and its answers back.
//!
//! The web view opens a channel for each operation. The channel's id names the session.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use aegis_owner_core::{Answer, Dialogue, Error, Progress, Question, Session, Stage};
use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use tauri::State;
use tauri::ipc::Channel;
use tokio::sync::{oneshot, watch};
use tokio::time::timeout;
use ts_rs::TS;

use crate::Shell;

/// How long a device may wait for its owner once the window has gone. Nothing else could cancel that wait.
const DEVICE_PATIENCE: Duration = Duration::from_secs(60);

#[derive(Clone, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "SessionEvent")]
pub(crate) enum Event {
    Progress(Progress),
    Question(Question),
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Reply {
    Text(String),
    OnDevice,
}

struct WindowDialogue {
    channel: Channel<Event>,
    awaited: Mutex<Option<oneshot::Sender<Answer>>>,
    situation: watch::Sender<Situation>,
}

#[derive(Clone, Copy, Default)]
struct Situation {
    window_has_gone: bool,
    is_signing: bool,
}

impl WindowDialogue {
    fn new(channel: Channel<Event>) -> Self {
        Self { channel, awaited: Mutex::default(), situation: watch::Sender::default() }
    }

    /// Resolves once the owner seems to have left both the window and the device.
    async fn abandoned(&self) {
        let mut situation = self.situation.subscribe();
        loop {
            let _ = situation.wait_for(|now| now.window_has_gone && now.is_signing).await;
            if timeout(DEVICE_PATIENCE, situation.changed()).await.is_err() {
                return;
            }
        }
    }
}

impl fmt::Debug for WindowDialogue {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("WindowDialogue").finish_non_exhaustive()
    }
}

#[async_trait]
impl Dialogue for WindowDialogue {
    fn progress(&self, progress: Progress) {
        self.situation.send_modify(|now| now.is_signing = progress.stage == Stage::Signing);
        // An order carries on if the window has gone.
        let _ = self.channel.send(Event::Progress(progress));
    }

    async fn ask(&self, question: Question) -> Option<Answer> {
        let (sender, receiver) = oneshot::channel();
        *lock(&self.awaited) = Some(sender);
        if self.situation.borrow().window_has_gone {
            return None;
        }
        self.channel.send(Event::Question(question)).ok()?;
        receiver.await.ok()
    }
}

struct Running {
    session: Session,
    dialogue: Arc<WindowDialogue>,
    is_guardians_stop: bool,
}

impl Running {
    fn cancel(&self) {
        self.session.cancel();
        lock(&self.dialogue.awaited).take();
    }
}

#[derive(Default)]
pub(crate) struct Sessions(Mutex<HashMap<u32, Running>>);

impl Sessions {
    /// Runs `operation` in a session that the web view can answer and cancel until it ends.
    pub(crate) async fn run<F: Future>(
        &self,
        channel: Channel<Event>,
        operation: impl FnOnce(Session) -> F,
    ) -> F::Output {
        self.run_as(false, channel, operation).await
    }

    /// As [`Self::run`], for a stop that uses no device.
    pub(crate) async fn run_stop<F: Future>(
        &self,
        channel: Channel<Event>,
        operation: impl FnOnce(Session) -> F,
    ) -> F::Output {
        self.run_as(true, channel, operation).await
    }

    /// Cancels whatever may be holding it. What an order has signed stays in the journal.
    pub(crate) fn free_the_device(&self) {
        lock(&self.0).values().filter(|running| !running.is_guardians_stop).for_each(Running::cancel);
    }

    async fn run_as<F: Future>(
        &self,
        is_guardians_stop: bool,
        channel: Channel<Event>,
        operation: impl FnOnce(Session) -> F,
    ) -> F::Output {
        let id = channel.id();
        let dialogue = Arc::new(WindowDialogue::new(channel));
        let session = Session::new(dialogue.clone());
        lock(&self.0)
            .insert(id, Running { session: session.clone(), dialogue: dialogue.clone(), is_guardians_stop });
        let mut work = Box::pin(operation(session.clone()));
        let result = tokio::select! {
            result = &mut work => result,
            () = dialogue.abandoned() => {
                session.cancel();
                work.await
            }
        };
        lock(&self.0).remove(&id);
        result
    }

    /// The window has gone. Each operation goes on as far as it can with its questions declined.
    pub(crate) fn leave_all(&self) {
        for Running { dialogue, .. } in lock(&self.0).values() {
            dialogue.situation.send_modify(|now| now.window_has_gone = true);
            lock(&dialogue.awaited).take();
        }
    }

    #[cfg(target_os = "linux")]
    pub(crate) fn are_running(&self) -> bool {
        !lock(&self.0).is_empty()
    }

    pub(crate) fn cancel_all(&self) {
        lock(&self.0).values().for_each(Running::cancel);
    }
}

crate::bridge::shell_commands!(
    async fn answer(shell: State<'_, Shell>, session: u32, reply: Reply) -> Result<(), Error> {
        let sessions = lock(&shell.sessions.0);
        let Some(sender) = sessions.get(&session).and_then(|running| lock(&running.dialogue.awaited).take())
        else {
            return Ok(());
        };
        // The question may have timed out meanwhile, and the operation then says so itself.
        let _ = sender.send(match reply {
            Reply::Text(text) => Answer::Text(text.into()),
            Reply::OnDevice => Answer::OnDevice,
        });
        Ok(())
    }

    async fn cancel(shell: State<'_, Shell>, session: u32) -> Result<(), Error> {
        if let Some(running) = lock(&shell.sessions.0).get(&session) {
            running.cancel();
        }
        Ok(())
    }
);

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn once_the_window_has_gone_questions_are_declined_and_the_work_goes_on() {
        let sessions = &Sessions::default();
        let work = sessions.run(Channel::new(|_| Ok(())), |session| async move {
            let dialogue = lock(&sessions.0).values().next().map(|running| running.dialogue.clone())?;
            let (open, ()) =
                tokio::join!(biased; dialogue.ask(Question::Pin), async { sessions.leave_all() });
            let later = dialogue.ask(Question::Pin).await;
            let goes_on = timeout(Duration::ZERO, session.cancelled()).await.is_err();
            Some([open.is_none(), later.is_none(), goes_on])
        });
        assert_eq!(timeout(DEVICE_PATIENCE, work).await, Ok(Some([true; 3])));
    }
}
