//! Commands for living with agents: activity, the doctor, recipient lists and the gateway.

use std::path::PathBuf;
use std::time::Duration;

use aegis_owner_core::{
    ActivityFilter, ActivityPage, Connection, Diagnosis, Error, GatewayView, HistoryGap, Order,
    RecipientList, Spending,
};
use tauri::ipc::Channel;
use tauri::{AppHandle, Manager, State};

use crate::Shell;
use crate::sessions::Event;

/// One turn of reading, so that leaving the screen ends it. Returns whether that was all.
#[tauri::command]
pub(crate) async fn catch_up(
    shell: State<'_, Shell>,
    agent: Option<String>,
    retry: bool,
) -> Result<bool, Error> {
    shell.owner().await?.catch_up(agent.as_deref(), retry).await
}

#[tauri::command]
pub(crate) async fn history_gaps(
    shell: State<'_, Shell>,
    filter: ActivityFilter,
) -> Result<Vec<HistoryGap>, Error> {
    shell.owner().await?.history_gaps(&filter).await
}

#[tauri::command]
pub(crate) async fn spending_gaps(
    shell: State<'_, Shell>,
    agent: String,
    days: u16,
) -> Result<Vec<HistoryGap>, Error> {
    shell.owner().await?.spending_gaps(&agent, days).await
}

#[tauri::command]
pub(crate) async fn activity(
    shell: State<'_, Shell>,
    filter: ActivityFilter,
    most: u32,
) -> Result<ActivityPage, Error> {
    shell.owner().await?.activity(&filter, most).await
}

#[tauri::command]
pub(crate) async fn spending(
    shell: State<'_, Shell>,
    agent: String,
    days: u16,
) -> Result<Vec<Spending>, Error> {
    shell.owner().await?.spending(&agent, days).await
}

/// The web view names a transaction, never a URL.
#[tauri::command]
pub(crate) async fn open_explorer(
    shell: State<'_, Shell>,
    network: String,
    transaction: String,
) -> Result<(), Error> {
    let url = shell.owner().await?.transaction_url(&network, &transaction)?;
    open::that_detached(&url)
        .map_err(|_| Error::new("no_browser", format!("No browser could be opened for {url}")))
}

#[tauri::command]
pub(crate) async fn doctor(
    shell: State<'_, Shell>,
    agent: String,
    channel: Channel<Event>,
) -> Result<Diagnosis, Error> {
    let owner = shell.owner().await?;
    shell.sessions.run(channel, |session| async move { owner.doctor(&agent, &session).await }).await
}

#[tauri::command]
pub(crate) async fn connection(shell: State<'_, Shell>, agent: String) -> Result<Connection, Error> {
    shell.owner().await?.connection(&agent).await
}

#[tauri::command]
pub(crate) async fn delete_handoffs(shell: State<'_, Shell>, agent: String) -> Result<Vec<PathBuf>, Error> {
    shell.owner().await?.delete_handoffs(&agent).await
}

#[tauri::command]
pub(crate) async fn top_up_orders(shell: State<'_, Shell>, agents: Vec<String>) -> Result<Vec<Order>, Error> {
    shell.owner().await?.top_up_orders(&agents).await
}

#[tauri::command]
pub(crate) async fn lists(shell: State<'_, Shell>) -> Result<Vec<RecipientList>, Error> {
    shell.owner().await?.lists().await
}

/// Returns the orders that would give its agents those recipients.
#[tauri::command]
pub(crate) async fn save_list(
    shell: State<'_, Shell>,
    name: String,
    recipients: String,
    agents: Vec<String>,
) -> Result<Vec<Order>, Error> {
    let owner = shell.owner().await?;
    owner.save_list(&name, Some(&recipients), Some(&agents)).await?;
    owner.list_orders(&name).await
}

#[tauri::command]
pub(crate) async fn remove_list(shell: State<'_, Shell>, name: String) -> Result<(), Error> {
    shell.owner().await?.remove_list(&name).await
}

#[tauri::command]
pub(crate) async fn switch_gateway(
    shell: State<'_, Shell>,
    enabled: Option<bool>,
) -> Result<GatewayView, Error> {
    shell.owner().await?.switch_gateway(enabled).await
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
