//! Commands on the list of agents, their labels and their holds. None needs a signature.

use aegis_owner_core::{AgentView, Contact, Error, HoldView};
use tauri::State;

use crate::Shell;

#[tauri::command]
pub(crate) async fn agents(shell: State<'_, Shell>) -> Result<Vec<AgentView>, Error> {
    shell.owner().await?.agents().await
}

#[tauri::command]
pub(crate) async fn agent_status(shell: State<'_, Shell>, agent: String) -> Result<Vec<AgentView>, Error> {
    shell.owner().await?.agent_status(&agent).await
}

#[tauri::command]
pub(crate) async fn agent_names(shell: State<'_, Shell>) -> Result<Vec<String>, Error> {
    shell.owner().await?.agent_names().await
}

#[tauri::command]
pub(crate) async fn recover(
    shell: State<'_, Shell>,
    network: String,
    owner: String,
) -> Result<Vec<AgentView>, Error> {
    shell.owner().await?.recover(&network, &owner).await
}

#[tauri::command]
pub(crate) async fn remove_agent(shell: State<'_, Shell>, agent: String) -> Result<(), Error> {
    shell.owner().await?.remove_agent(&agent).await
}

#[tauri::command]
pub(crate) async fn rename_agent(shell: State<'_, Shell>, agent: String, name: String) -> Result<(), Error> {
    shell.owner().await?.rename_agent(&agent, &name).await
}

#[tauri::command]
pub(crate) async fn set_note(shell: State<'_, Shell>, agent: String, note: String) -> Result<(), Error> {
    shell.owner().await?.set_note(&agent, &note).await
}

#[tauri::command]
pub(crate) async fn address_book(shell: State<'_, Shell>) -> Result<Vec<Contact>, Error> {
    shell.owner().await?.address_book().await
}

#[tauri::command]
pub(crate) async fn set_contact(
    shell: State<'_, Shell>,
    address: String,
    label: Option<String>,
) -> Result<Option<String>, Error> {
    shell.owner().await?.set_contact(&address, label.as_deref()).await
}

#[tauri::command]
pub(crate) async fn holds(shell: State<'_, Shell>) -> Result<Vec<HoldView>, Error> {
    shell.owner().await?.holds().await
}

#[tauri::command]
pub(crate) async fn reject_hold(shell: State<'_, Shell>, hold: String) -> Result<HoldView, Error> {
    shell.owner().await?.reject_hold(&hold).await
}
