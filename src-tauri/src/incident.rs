//! Stopping agents, from the window or the tray.

use std::sync::Arc;

use aegis_owner_core::{Answer, Dialogue, Error, Owner, Progress, Question, Session};
use async_trait::async_trait;
use tauri::ipc::Channel;
use tauri::{AppHandle, Manager, State};

use crate::news::{News, notify};
use crate::sessions::Event;
use crate::shown::{Freeze, OtherStop, Stop, StopPart};
use crate::{Shell, window};

crate::bridge::shell_commands!(
    /// With no names, every agent.
    async fn freeze(
        shell: State<'_, Shell>,
        agents: Vec<String>,
        channel: Channel<Event>,
        parts: Channel<StopPart>,
    ) -> Result<Freeze, Error> {
        let owner = shell.owner().await?;
        // The whole result follows, if the web view is still there.
        let on_part = move |part| drop(StopPart::of(part).map(|part| parts.send(part)));
        let freeze = |session| async move { owner.freeze_each(&agents, &on_part, &session).await };
        shell.sessions.run_stop(channel, freeze).await.map(Freeze::from)
    }

    async fn stop_with_wallet(
        shell: State<'_, Shell>,
        network: String,
        owner: String,
        channel: Channel<Event>,
    ) -> Result<Stop, Error> {
        shell.sessions.free_the_device();
        let core = shell.owner().await?;
        let stop = |session| async move { core.stop_with_wallet(&network, &owner, &session).await };
        shell.sessions.run(channel, stop).await.map(Stop::from)
    }

    async fn freeze_with_wallet(
        shell: State<'_, Shell>,
        network: String,
        owner: String,
        channel: Channel<Event>,
    ) -> Result<Stop, Error> {
        shell.sessions.free_the_device();
        let core = shell.owner().await?;
        let freeze = |session| async move { core.freeze_with_wallet(&network, &owner, &session).await };
        shell.sessions.run(channel, freeze).await.map(Stop::from)
    }

    async fn stop_with_owner(
        shell: State<'_, Shell>,
        agent: String,
        channel: Channel<Event>,
    ) -> Result<OtherStop, Error> {
        // An order may be holding the device. What it has signed stays in the journal.
        shell.sessions.free_the_device();
        let owner = shell.owner().await?;
        let stop = |session| async move { owner.stop_with_owner(&agent, &session).await };
        shell.sessions.run(channel, stop).await.map(OtherStop::from)
    }

    /// A failed stop shows one, so it doesn't depend on the data folder.
    async fn address_code(address: String) -> Result<Vec<Vec<bool>>, Error> {
        Owner::address_code(&address)
    }
);

/// The tray's Stop all. It works even if the web view doesn't, which only shows how it went.
pub(crate) async fn stop_all(app: AppHandle) {
    let shell = app.state::<Shell>();
    shell.news.publish(News::Stopping);
    window::raise(&app);
    let stops = async { shell.owner().await?.freeze(&[], &Session::new(Arc::new(Unattended))).await }.await;
    match &stops {
        Ok(freeze) if freeze.found_none() => {
            notify(&app, "Nothing to stop", "There are no agents on this computer.")
        }
        Ok(freeze) if freeze.holds() => notify(&app, "Every agent is stopped", "That is confirmed."),
        _ => notify(&app, "Some agents may still be running", "Aegis Owner shows what to do next."),
    }
    shell.news.publish(stops.map(Freeze::from).map_or_else(News::StopFailed, News::Stopped));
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
