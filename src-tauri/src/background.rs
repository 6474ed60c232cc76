//! What runs until the app ends, with or without a window: the watch, notices, alerts and the gateway.

use std::sync::Arc;
use std::time::Duration;

use aegis_owner_core::{AgentNotice, Alert, Session, Watch, follow_waits};
use tauri::{AppHandle, Manager};

use crate::Shell;
use crate::incident::Unattended;
use crate::news::{News, announce, notify};

/// Six looks in 30 seconds, where Base's public RPC allows about twenty calls.
const LOOK_EVERY: Duration = Duration::from_secs(5);
/// For notices that come from the journal.
const ATTEND_EVERY: Duration = Duration::from_secs(3);
const RETRY_AFTER: Duration = Duration::from_secs(15);

/// Watches the tripwires until the app ends. While it can't, the home screen says since when.
pub(crate) async fn watch(app: AppHandle) {
    let (shell, session) = (app.state::<Shell>(), Session::new(Arc::new(Unattended)));
    let on_alert = |alert: &Alert| {
        notify(&app, "A tripwire went off", &alert.message);
        shell.news.publish(News::Alert(alert.clone()));
    };
    let watching = async {
        loop {
            if let Ok(owner) = shell.owner().await {
                let watch = Watch { every: LOOK_EVERY, webhook: None };
                let _ = owner.watch(watch, &|_| (), &on_alert, &session).await;
            }
            tokio::time::sleep(RETRY_AFTER).await;
        }
    };
    // The first look erases the gaps.
    tell_of_gaps(&shell).await;
    let waits = follow_waits(|wait| shell.news.publish(News::Waiting(wait.map(String::from))));
    tokio::join!(watching, attend(&app, &session), waits, serve_alerts(&shell, &session));
}

/// Passes on what wants the owner's attention.
async fn attend(app: &AppHandle, session: &Session) {
    let shell = app.state::<Shell>();
    let on_notices = |notices: &[AgentNotice]| {
        announce(app, notices);
        shell.news.publish(News::Notices);
    };
    loop {
        if let Ok(owner) = shell.owner().await {
            // The overview has the network to itself first.
            tokio::time::sleep(ATTEND_EVERY).await;
            let _ = owner.follow(Watch { every: ATTEND_EVERY, webhook: None }, &on_notices, session).await;
        }
        tokio::time::sleep(RETRY_AFTER).await;
    }
}

async fn tell_of_gaps(shell: &Shell) {
    let Ok(owner) = shell.owner().await else { return };
    shell.news.publish(News::WentUnwatched(owner.unwatched_agents().await.unwrap_or_default()));
}

async fn serve_alerts(shell: &Shell, session: &Session) {
    loop {
        if let Ok(owner) = shell.owner().await {
            return owner.serve_alerts(session).await;
        }
        tokio::time::sleep(RETRY_AFTER).await;
    }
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
