//! What happens without the web view having asked: tripwires, notices, and a stop from the tray.

use std::sync::Mutex;

use aegis_owner_core::{AgentNotice, AgentView, Alert, Error, Freeze, NoticeKind};
use serde::Serialize;
use tauri::ipc::Channel;
use tauri::{AppHandle, State};
use tauri_plugin_notification::NotificationExt;

use crate::Shell;
use crate::sessions::lock;

/// More notices of one kind at once become one notification, so that a fleet doesn't bury the desktop.
const MOST_SHOWN_APART: usize = 3;

#[derive(Clone, Serialize)]
#[serde(tag = "kind", content = "what", rename_all = "camelCase")]
pub(crate) enum News {
    Alert(Alert),
    /// The screens should look again.
    Notices,
    /// Agents whose tripwires nothing watched while the app was closed.
    WentUnwatched(Vec<AgentView>),
    /// For which RPC the app is waiting, if any.
    Waiting(Option<String>),
    Stopping,
    Stopped(Freeze),
    StopFailed(Error),
}

#[derive(Default)]
pub(crate) struct Newsroom(Mutex<Delivery>);

#[derive(Default)]
struct Delivery {
    channel: Option<Channel<News>>,
    /// From before the web view was ready.
    waiting: Vec<News>,
}

impl Newsroom {
    pub(crate) fn publish(&self, news: News) {
        let mut delivery = lock(&self.0);
        if delivery.channel.as_ref().is_none_or(|channel| channel.send(news.clone()).is_err()) {
            delivery.waiting.push(news);
        }
    }
}

#[tauri::command]
pub(crate) fn follow_news(shell: State<'_, Shell>, channel: Channel<News>) {
    let mut delivery = lock(&shell.news.0);
    delivery.waiting.retain(|news| channel.send(news.clone()).is_err());
    delivery.channel = Some(channel);
}

pub(crate) fn announce(app: &AppHandle, notices: &[AgentNotice]) {
    let mut notices: Vec<_> = notices.iter().collect();
    notices.sort_by_key(|notice| notice.kind);
    for alike in notices.chunk_by(|one, next| one.kind == next.kind) {
        match alike {
            [first, others @ ..] if alike.len() > MOST_SHOWN_APART => {
                notify(app, title(first.kind), &format!("{} And {} more.", first.message, others.len()));
            }
            few => few.iter().for_each(|notice| notify(app, title(notice.kind), &notice.message)),
        }
    }
}

fn title(kind: NoticeKind) -> &'static str {
    match kind {
        NoticeKind::Hold => "An action waits for you",
        NoticeKind::Denial => "An action was denied",
        NoticeKind::PolicyFile => "A policy file has changed",
        NoticeKind::Gas => "An agent is low on gas",
        NoticeKind::Expiry => "A permission runs out",
    }
}

/// A desktop notification, where the desktop has them. The window shows the same news.
pub(crate) fn notify(app: &AppHandle, title: &str, body: &str) {
    // Linux desktops read a body as markup, and it may hold an agent's name.
    let body = if cfg!(target_os = "linux") {
        body.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
    } else {
        body.to_owned()
    };
    let _ = app.notification().builder().title(title).body(body).show();
}
