//! What happens without the web view having asked: tripwires, notices, and a stop from the tray.

use std::sync::Mutex;

use aegis_owner_core::{AgentNotice, AgentView, Alert, Error, Freeze};
use serde::Serialize;
use tauri::ipc::Channel;
use tauri::{AppHandle, State};
use tauri_plugin_notification::NotificationExt;

use crate::Shell;
use crate::sessions::lock;

#[derive(Clone, Serialize)]
#[serde(tag = "kind", content = "what", rename_all = "camelCase")]
pub(crate) enum News {
    Alert(Alert),
    Notice(AgentNotice),
    /// Agents whose tripwires nothing watched while the app was closed.
    WentUnwatched(Vec<AgentView>),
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
