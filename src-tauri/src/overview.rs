//! All that the home screen lists, in one answer.

use std::sync::Mutex;

use aegis_owner_core::{Code, Draft, Error, NetworkView, OpenOrder};
use serde::Serialize;
use tauri::State;
use tauri::async_runtime::{JoinHandle, spawn};
use ts_rs::TS;

use crate::sessions::lock;
use crate::shown::{AgentView, StandingStop, all};
use crate::{Core, Shell};

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Overview {
    agents: Vec<AgentView>,
    orders: Vec<OpenOrder>,
    standing_stops: Vec<StandingStop>,
    draft: Option<Draft>,
    networks: Vec<NetworkView>,
}

/// The first overview, which is read while the web view is still starting.
#[derive(Default)]
pub(crate) struct HeadStart(Mutex<Option<JoinHandle<Result<Overview, Error>>>>);

impl HeadStart {
    pub(crate) fn new(core: Core) -> Self {
        Self(Mutex::new(Some(spawn(async move { read(&core).await }))))
    }

    /// It would be stale by the time that a window asks.
    pub(crate) fn discard(&self) {
        lock(&self.0).take();
    }
}

crate::bridge::shell_commands!(
    async fn overview(shell: State<'_, Shell>) -> Result<Overview, Error> {
        let head_start = lock(&shell.head_start.0).take();
        match head_start {
            Some(reading) => reading.await.map_err(|cause| Error::of(Code::Window, cause.to_string()))?,
            None => read(&shell.core).await,
        }
    }
);

async fn read(core: &Core) -> Result<Overview, Error> {
    let owner = core.owner().await?;
    let (agents, orders, draft, networks) =
        tokio::try_join!(owner.statuses(None), owner.open_orders(), owner.draft(), owner.networks())?;
    Ok(Overview {
        agents: all(agents),
        orders,
        standing_stops: all(owner.standing_stops().await),
        draft,
        networks,
    })
}
