//! Alerts on the phone. A secret goes in, and none comes back but a topic that was just made.

use std::time::Duration;

use aegis_owner_core::{AddedChannel, ChannelView, Error, NewChannel, Session};
use tauri::State;

use crate::Shell;

const RETRY_AFTER: Duration = Duration::from_secs(15);

#[tauri::command]
pub(crate) async fn alert_channels(shell: State<'_, Shell>) -> Result<Vec<ChannelView>, Error> {
    shell.owner().await?.alert_channels()
}

#[tauri::command]
pub(crate) async fn add_alert_channel(
    shell: State<'_, Shell>,
    to: NewChannel,
) -> Result<AddedChannel, Error> {
    shell.owner().await?.add_alert_channel(to).await
}

#[tauri::command]
pub(crate) async fn test_alert_channel(shell: State<'_, Shell>, name: String) -> Result<(), Error> {
    shell.owner().await?.test_alert_channel(&name).await
}

#[tauri::command]
pub(crate) async fn remove_alert_channel(shell: State<'_, Shell>, name: String) -> Result<(), Error> {
    shell.owner().await?.remove_alert_channel(&name)
}

/// Until the app ends.
pub(crate) async fn serve(shell: &Shell, session: &Session) {
    loop {
        if let Ok(owner) = shell.owner().await {
            return owner.serve_alerts(session).await;
        }
        tokio::time::sleep(RETRY_AFTER).await;
    }
}
