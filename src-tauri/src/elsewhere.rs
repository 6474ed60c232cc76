//! Commands for agents on other systems.

use aegis_owner_core::{Addition, AgentKind, AgentView, Error, OtherStop, PolicyFileView};
use tauri::ipc::Channel;
use tauri::{State, Window};

use crate::Shell;
use crate::files::{chosen, dialog};
use crate::sessions::Event;

/// With `from_file` the owner picks a handoff or a policy file. `None` if they close the dialog.
#[tauri::command]
pub(crate) async fn add_agent(
    shell: State<'_, Shell>,
    window: Window,
    addition: Addition,
    from_file: bool,
) -> Result<Option<AgentView>, Error> {
    let mut file = None;
    if from_file {
        let dialog = match addition.kind {
            AgentKind::Chaingpt => {
                dialog(&window, "Open ChainGPT's policy file").add_filter("Policy file", &["json"])
            }
            _ => dialog(&window, "Open the agent's handoff").add_filter("Handoff", &["zip"]),
        };
        let Some(path) = chosen(|done| dialog.pick_file(done)).await else { return Ok(None) };
        file = Some(path);
    }
    shell.owner().await?.add_agent(&addition, file.as_deref()).await.map(Some)
}

#[tauri::command]
pub(crate) async fn policy_file(shell: State<'_, Shell>, agent: String) -> Result<PolicyFileView, Error> {
    shell.owner().await?.policy_file(&agent).await
}

#[tauri::command]
pub(crate) async fn accept_policy_file(
    shell: State<'_, Shell>,
    agent: String,
    fingerprint: String,
) -> Result<(), Error> {
    shell.owner().await?.accept_policy_file(&agent, &fingerprint).await
}

#[tauri::command]
pub(crate) async fn stop_with_owner(
    shell: State<'_, Shell>,
    agent: String,
    channel: Channel<Event>,
) -> Result<OtherStop, Error> {
    // An order may be holding the device. What it has signed stays in the journal.
    shell.sessions.free_the_device();
    let owner = shell.owner().await?;
    shell.sessions.run(channel, |session| async move { owner.stop_with_owner(&agent, &session).await }).await
}
