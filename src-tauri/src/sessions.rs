//! Carries a long operation's progress and questions to the web view, and its answers back.
//!
//! The web view opens a channel for each operation. The channel's id names the session.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use aegis_owner_core::{Answer, Dialogue, Progress, Question, Session};
use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use tauri::State;
use tauri::ipc::Channel;
use tokio::sync::oneshot;

use crate::Shell;

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Event {
    Progress(Progress),
    Question(Question),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Reply {
    Text(String),
    OnDevice,
}

struct WindowDialogue {
    channel: Channel<Event>,
    awaited: Mutex<Option<oneshot::Sender<Answer>>>,
}

impl fmt::Debug for WindowDialogue {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("WindowDialogue").finish_non_exhaustive()
    }
}

#[async_trait]
impl Dialogue for WindowDialogue {
    fn progress(&self, progress: Progress) {
        // An order carries on if the window has gone.
        let _ = self.channel.send(Event::Progress(progress));
    }

    async fn ask(&self, question: Question) -> Option<Answer> {
        let (sender, receiver) = oneshot::channel();
        *lock(&self.awaited) = Some(sender);
        self.channel.send(Event::Question(question)).ok()?;
        receiver.await.ok()
    }
}

struct Running {
    session: Session,
    dialogue: Arc<WindowDialogue>,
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
        let id = channel.id();
        let dialogue = Arc::new(WindowDialogue { channel, awaited: Mutex::default() });
        let session = Session::new(dialogue.clone());
        lock(&self.0).insert(id, Running { session: session.clone(), dialogue });
        let result = operation(session).await;
        lock(&self.0).remove(&id);
        result
    }

    pub(crate) fn cancel_all(&self) {
        lock(&self.0).values().for_each(Running::cancel);
    }
}

#[tauri::command]
pub(crate) fn answer(shell: State<'_, Shell>, session: u32, reply: Reply) {
    let sessions = lock(&shell.sessions.0);
    let Some(sender) = sessions.get(&session).and_then(|running| lock(&running.dialogue.awaited).take())
    else {
        return;
    };
    // The question may have timed out meanwhile, and the operation then says so itself.
    let _ = sender.send(match reply {
        Reply::Text(text) => Answer::Text(text.into()),
        Reply::OnDevice => Answer::OnDevice,
    });
}

#[tauri::command]
pub(crate) fn cancel(shell: State<'_, Shell>, session: u32) {
    if let Some(running) = lock(&shell.sessions.0).get(&session) {
        running.cancel();
    }
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
