//! What runs until the app ends, with or without a window: the watch, notices, alerts and the gateway.

use std::sync::Arc;
use std::time::Duration;

use aegis_owner_core::{AgentNotice, Alert, Session, Vigil, Watch, defaults, follow_waits};
use tauri::{AppHandle, Manager};

use crate::incident::Unattended;
use crate::news::{News, announce, notify};
use crate::{Shell, shown};

const RETRY_AFTER: Duration = Duration::from_secs(15);

/// Watches the tripwires until the app ends. While it can't, the home screen says since when.
pub(crate) async fn watch(app: AppHandle) {
    let (shell, session) = (app.state::<Shell>(), Session::new(Arc::new(Unattended)));
    let on_alert = |alert: &Alert| {
        notify(&app, alert.title(), &alert.message);
        shell.news.publish(News::Alert(alert.clone()));
    };
    let on_notices = |notices: &[AgentNotice]| {
        announce(&app, notices);
        shell.news.publish(News::Notices);
    };
    let watch = Watch { every: Duration::from_secs(defaults::LOOK_EVERY_SECONDS), webhook: None };
    let vigil = Vigil { watch, on_alert: &on_alert, on_notices: Some(&on_notices) };
    let watching = async {
        loop {
            if let Ok(owner) = shell.owner().await {
                return vigil.keep_trying(owner, RETRY_AFTER, &session).await;
            }
            tokio::time::sleep(RETRY_AFTER).await;
        }
    };
    // The first look erases the gaps.
    tell_of_gaps(&shell).await;
    let waits = follow_waits(|wait| shell.news.publish(News::Waiting(wait.map(String::from))));
    tokio::join!(watching, waits);
}

async fn tell_of_gaps(shell: &Shell) {
    let Ok(owner) = shell.owner().await else { return };
    shell.news.publish(News::WentUnwatched(shown::all(owner.unwatched_agents().await.unwrap_or_default())));
}

/// Keeps the gateway as its switch says, which a new agent or another process can change at any time.
pub(crate) async fn serve_agents(app: AppHandle) {
    const CHECK_EVERY: Duration = Duration::from_secs(3);
    let shell = app.state::<Shell>();
    loop {
        if let Ok(owner) = shell.owner().await {
            // Settings shows why, if it doesn't start.
            let _ = owner.switch_gateway(None).await;
        }
        tokio::time::sleep(CHECK_EVERY).await;
    }
}
