//! Commands that open a native file dialog. Each gives `None` if the owner closes it.

use std::path::PathBuf;

use aegis_owner_core::{Error, PolicyForm, Route};
use tauri::{State, Window, Wry};
use tauri_plugin_dialog::{DialogExt, FileDialogBuilder, FilePath};
use tokio::sync::oneshot;

use crate::Shell;

#[tauri::command]
pub(crate) async fn load_policy(
    shell: State<'_, Shell>,
    window: Window,
    network: String,
    route: Route,
) -> Result<Option<PolicyForm>, Error> {
    let dialog = dialog(&window, "Load a policy file").add_filter("Policy file", &["json"]);
    let Some(path) = chosen(|done| dialog.pick_file(done)).await else { return Ok(None) };
    shell.owner().await?.load_policy(&network, route, &path).await.map(Some)
}

#[tauri::command]
pub(crate) async fn save_policy(
    shell: State<'_, Shell>,
    window: Window,
    network: String,
    route: Route,
    form: PolicyForm,
) -> Result<Option<PathBuf>, Error> {
    let dialog = dialog(&window, "Save the policy file")
        .add_filter("Policy file", &["json"])
        .set_file_name("policy.json");
    let Some(path) = chosen(|done| dialog.save_file(done)).await else { return Ok(None) };
    shell.owner().await?.save_policy(&network, route, &form, &path).await?;
    Ok(Some(path))
}

#[tauri::command]
pub(crate) async fn choose_handoff_path(window: Window, current: PathBuf) -> Option<PathBuf> {
    let mut dialog = dialog(&window, "Save the handoff").add_filter("Handoff", &["zip"]);
    if let (Some(folder), Some(name)) = (current.parent(), current.file_name()) {
        dialog = dialog.set_directory(folder).set_file_name(name.to_string_lossy());
    }
    chosen(|done| dialog.save_file(done)).await
}

fn dialog(window: &Window, title: &str) -> FileDialogBuilder<Wry> {
    window.dialog().file().set_parent(window).set_title(title)
}

async fn chosen(show: impl FnOnce(Box<dyn FnOnce(Option<FilePath>) + Send>)) -> Option<PathBuf> {
    let (sender, receiver) = oneshot::channel();
    show(Box::new(|path| drop(sender.send(path))));
    receiver.await.ok()??.into_path().ok()
}
