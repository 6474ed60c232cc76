//! What happens without the web view having asked: tripwires, notices, and a stop from the tray.

use std::mem::discriminant;
use std::sync::Mutex;

use aegis_owner_core::{AgentNotice, Alert, Error, NoticeKind};
use serde::Serialize;
use tauri::ipc::Channel;
use tauri::{AppHandle, State};
use tauri_plugin_notification::NotificationExt;
use ts_rs::TS;

use crate::Shell;
use crate::sessions::lock;
use crate::shown::{AgentView, Freeze};

/// More notices of one kind at once become one notification, so that a fleet doesn't bury the desktop.
const MOST_SHOWN_APART: usize = 3;
/// The window may stay closed for months.
const MOST_KEPT: usize = 50;

#[derive(Clone, Serialize, TS)]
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
    /// From while there was no web view, oldest first.
    waiting: Vec<News>,
    /// The tray's stops that have begun and not ended.
    stops_under_way: usize,
}

impl Newsroom {
    pub(crate) fn publish(&self, news: News) {
        let mut delivery = lock(&self.0);
        match news {
            News::Stopping => delivery.stops_under_way += 1,
            News::Stopped(_) | News::StopFailed(_) => {
                delivery.stops_under_way = delivery.stops_under_way.saturating_sub(1);
            }
            _ => {}
        }
        if delivery.channel.as_ref().is_none_or(|channel| channel.send(news.clone()).is_err()) {
            delivery.keep(news);
        }
    }

    /// Whether the next window is owed anything that it wouldn't find by looking.
    #[cfg(any(target_os = "linux", test))]
    pub(crate) fn has_unread(&self) -> bool {
        lock(&self.0).waiting.iter().any(|news| match news {
            News::Notices | News::Waiting(_) => false,
            News::WentUnwatched(agents) => !agents.is_empty(),
            News::Alert(_) | News::Stopping | News::Stopped(_) | News::StopFailed(_) => true,
        })
    }

    /// Keeps the news for the next window. A channel doesn't notice that its web view has gone.
    pub(crate) fn hold_back(&self) {
        let mut delivery = lock(&self.0);
        if delivery.channel.take().is_some() {
            // A window shows how a stop ended only if it heard it begin.
            (0..delivery.stops_under_way).for_each(|_| delivery.keep(News::Stopping));
        }
    }
}

impl Delivery {
    fn keep(&mut self, news: News) {
        if matches!(news, News::Notices | News::Waiting(_)) {
            self.waiting.retain(|older| discriminant(older) != discriminant(&news));
        }
        if self.waiting.len() >= MOST_KEPT {
            let oldest_alert = self.waiting.iter().position(|older| matches!(older, News::Alert(_)));
            self.waiting.remove(oldest_alert.unwrap_or(0));
        }
        self.waiting.push(news);
    }
}

crate::bridge::shell_commands!(
    async fn follow_news(shell: State<'_, Shell>, channel: Channel<News>) -> Result<(), Error> {
        let mut delivery = lock(&shell.news.0);
        delivery.waiting.retain(|news| channel.send(news.clone()).is_err());
        delivery.channel = Some(channel);
        Ok(())
    }
);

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

#[cfg(test)]
mod tests {
    use aegis_owner_core::Code;

    use super::*;

    #[test]
    fn what_waits_for_a_window_is_bounded_and_chatter_crowds_nothing_out() {
        let room = Newsroom::default();
        room.publish(News::Stopping);
        for _ in 0..1000 {
            room.publish(News::Notices);
            room.publish(News::Waiting(Some("an RPC".into())));
            room.publish(News::Waiting(None));
        }
        assert!(matches!(lock(&room.0).waiting[..], [News::Stopping, News::Notices, News::Waiting(None)]));
        (0..1000).for_each(|_| room.publish(News::WentUnwatched(Vec::new())));
        assert_eq!(lock(&room.0).waiting.len(), MOST_KEPT);
    }

    #[test]
    fn a_failed_stop_is_unread_news_and_chatter_is_not() {
        let room = Newsroom::default();
        for news in [News::Notices, News::Waiting(None), News::WentUnwatched(Vec::new())] {
            room.publish(news);
        }
        assert!(!room.has_unread());
        room.publish(News::StopFailed(Error::of(Code::RpcUnreachable, "No answer.")));
        assert!(room.has_unread());
    }

    #[test]
    fn the_next_window_hears_of_a_stop_that_began_in_the_last() {
        let room = Newsroom::default();
        lock(&room.0).channel = Some(Channel::new(|_| Ok(())));
        room.publish(News::Stopping);
        room.hold_back();
        room.publish(News::StopFailed(Error::of(Code::RpcUnreachable, "No answer.")));
        assert!(matches!(lock(&room.0).waiting[..], [News::Stopping, News::StopFailed(_)]));
    }
}
