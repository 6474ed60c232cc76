//! Freezing, guardians and tripwires.

use std::sync::Arc;
use std::time::Duration;

use aegis_owner_core::{
    AgentNotice, Alert, Answer, Dialogue, Error, Freeze, GuardianReport, Progress, Question, Recap, Session,
    Stop, StopPart, TripwireSettings, Watch, WatchState, follow_waits,
};
use async_trait::async_trait;
use tauri::ipc::Channel;
use tauri::{AppHandle, Manager, State};

use crate::news::{News, announce, notify};
use crate::sessions::Event;
use crate::{Shell, window};

/// Six looks in 30 seconds, where Base's public RPC allows about twenty calls.
const LOOK_EVERY: Duration = Duration::from_secs(5);
/// For notices that come from the journal.
const ATTEND_EVERY: Duration = Duration::from_secs(3);
const RETRY_WATCH_AFTER: Duration = Duration::from_secs(15);

/// With no names, every agent.
#[tauri::command]
pub(crate) async fn freeze(
    shell: State<'_, Shell>,
    agents: Vec<String>,
    channel: Channel<Event>,
    parts: Channel<StopPart>,
) -> Result<Freeze, Error> {
    let owner = shell.owner().await?;
    // The whole result follows, if the web view is still there.
    let on_part = move |part| drop(parts.send(part));
    let freeze = |session| async move { owner.freeze_each(&agents, &on_part, &session).await };
    shell.sessions.run_stop(channel, freeze).await
}

#[tauri::command]
pub(crate) async fn stop_with_wallet(
    shell: State<'_, Shell>,
    network: String,
    owner: String,
    channel: Channel<Event>,
) -> Result<Stop, Error> {
    shell.sessions.free_the_device();
    let core = shell.owner().await?;
    let stop = |session| async move { core.stop_with_wallet(&network, &owner, &session).await };
    shell.sessions.run(channel, stop).await
}

#[tauri::command]
pub(crate) async fn freeze_with_wallet(
    shell: State<'_, Shell>,
    network: String,
    owner: String,
    channel: Channel<Event>,
) -> Result<Stop, Error> {
    shell.sessions.free_the_device();
    let core = shell.owner().await?;
    let freeze = |session| async move { core.freeze_with_wallet(&network, &owner, &session).await };
    shell.sessions.run(channel, freeze).await
}

#[tauri::command]
pub(crate) async fn guardians(
    shell: State<'_, Shell>,
    network: Option<String>,
) -> Result<Vec<GuardianReport>, Error> {
    shell.owner().await?.guardian_reports(network.as_deref()).await
}

#[tauri::command]
pub(crate) async fn named_guardians(
    shell: State<'_, Shell>,
    network: String,
    owner: String,
) -> Result<Vec<String>, Error> {
    shell.owner().await?.named_guardians(&network, &owner).await
}

#[tauri::command]
pub(crate) async fn replace_guardian(shell: State<'_, Shell>) -> Result<String, Error> {
    shell.owner().await?.replace_guardian().await
}

#[tauri::command]
pub(crate) async fn set_tripwires(
    shell: State<'_, Shell>,
    agent: String,
    tripwires: TripwireSettings,
) -> Result<(), Error> {
    shell.owner().await?.set_tripwire_settings(&agent, tripwires).await
}

#[tauri::command]
pub(crate) async fn watch_states(shell: State<'_, Shell>) -> Result<Vec<WatchState>, Error> {
    shell.owner().await?.watch_states().await
}

#[tauri::command]
pub(crate) async fn last_day(shell: State<'_, Shell>) -> Result<Vec<Recap>, Error> {
    shell.owner().await?.last_day(None).await
}

/// The tray's Stop all. It works even if the web view doesn't, which only shows how it went.
pub(crate) async fn stop_all(app: AppHandle) {
    let shell = app.state::<Shell>();
    shell.news.publish(News::Stopping);
    window::raise(&app);
    let stops = async { shell.owner().await?.freeze(&[], &Session::new(Arc::new(Unattended))).await }.await;
    match &stops {
        Ok(Freeze { stops, others }) if stops.is_empty() && others.is_empty() => {
            notify(&app, "Nothing to stop", "There are no agents on this computer.")
        }
        Ok(Freeze { stops, others })
            if stops.iter().all(|stop| stop.problem.is_none())
                && others.iter().all(|other| other.stopped) =>
        {
            notify(&app, "Every agent is stopped", "That is confirmed.");
        }
        _ => notify(&app, "Some agents may still be running", "Aegis Owner shows what to do next."),
    }
    shell.news.publish(stops.map_or_else(News::StopFailed, News::Stopped));
}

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
            tokio::time::sleep(RETRY_WATCH_AFTER).await;
        }
    };
    // The first look erases the gaps.
    tell_of_gaps(&shell).await;
    let waits = follow_waits(|wait| shell.news.publish(News::Waiting(wait.map(String::from))));
    tokio::join!(watching, attend(&app, &session), waits, crate::alerts::serve(&shell, &session));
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
        tokio::time::sleep(RETRY_WATCH_AFTER).await;
    }
}

async fn tell_of_gaps(shell: &Shell) {
    let Ok(owner) = shell.owner().await else { return };
    shell.news.publish(News::WentUnwatched(owner.unwatched_agents().await.unwrap_or_default()));
}

/// For work that the guardian does alone.
#[derive(Debug)]
pub(crate) struct Unattended;

#[async_trait]
impl Dialogue for Unattended {
    fn progress(&self, _: Progress) {}

    async fn ask(&self, _: Question) -> Option<Answer> {
        None
    }
}
