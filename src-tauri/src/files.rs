//! Commands that open a native file dialog, and give `None` if the owner closes it, or the browser.

use std::path::PathBuf;

use aegis_owner_core::{
    ActivityFilter, Addition, AgentKind, Code, Connection, Error, ExportFormat, HoldView, PermissionForm,
    Restored, Route,
};
use tauri::{State, Window, Wry};
use tauri_plugin_dialog::{DialogExt, FileDialogBuilder, FilePath};
use tokio::sync::oneshot;

use crate::Shell;
use crate::shown::AgentView;

crate::bridge::shell_commands!(
    async fn load_policy(
        shell: State<'_, Shell>,
        window: Window,
        network: String,
        route: Route,
    ) -> Result<Option<PermissionForm>, Error> {
        let dialog = dialog(&window, "Load a policy file").add_filter("Policy file", &["json"]);
        let Some(path) = chosen(|done| dialog.pick_file(done)).await else { return Ok(None) };
        shell.owner().await?.load_permission(&network, route, &path).await.map(Some)
    }

    async fn save_policy(
        shell: State<'_, Shell>,
        window: Window,
        network: String,
        route: Route,
        form: PermissionForm,
    ) -> Result<Option<PathBuf>, Error> {
        let dialog = dialog(&window, "Save the policy file")
            .add_filter("Policy file", &["json"])
            .set_file_name("policy.json");
        let Some(path) = chosen(|done| dialog.save_file(done)).await else { return Ok(None) };
        shell.owner().await?.save_permission(&network, route, &form, &path).await?;
        Ok(Some(path))
    }

    async fn add_hold(shell: State<'_, Shell>, window: Window) -> Result<Option<HoldView>, Error> {
        let dialog = dialog(&window, "Open an agent's request").add_filter("Request", &["json"]);
        let Some(path) = chosen(|done| dialog.pick_file(done)).await else { return Ok(None) };
        shell.owner().await?.add_hold(&path).await.map(Some)
    }

    async fn import_readiness(
        shell: State<'_, Shell>,
        window: Window,
        agent: String,
    ) -> Result<Option<Connection>, Error> {
        let dialog = dialog(&window, "Open a readiness report").add_filter("Report", &["json"]);
        let Some(path) = chosen(|done| dialog.pick_file(done)).await else { return Ok(None) };
        shell.owner().await?.import_readiness(&agent, &path).await.map(Some)
    }

    async fn export_activity(
        shell: State<'_, Shell>,
        window: Window,
        filter: ActivityFilter,
        format: ExportFormat,
    ) -> Result<Option<PathBuf>, Error> {
        let name = if format == ExportFormat::Csv { "activity.csv" } else { "activity.json" };
        let Some(path) = save_as(&window, "Export the activity", name).await else { return Ok(None) };
        shell.owner().await?.export_activity(&filter, format, &path, true).await?;
        Ok(Some(path))
    }

    async fn save_stop_card(shell: State<'_, Shell>, window: Window) -> Result<Option<PathBuf>, Error> {
        let Some(path) = save_as(&window, "Save the stop card", "stop-card.html").await else {
            return Ok(None);
        };
        shell.owner().await?.save_stop_card(&path, true).await?;
        Ok(Some(path))
    }

    async fn save_report(
        shell: State<'_, Shell>,
        window: Window,
        agent: String,
        days: u32,
    ) -> Result<Option<PathBuf>, Error> {
        let Some(path) = save_as(&window, "Save the report", "incident-report.txt").await else {
            return Ok(None);
        };
        shell.owner().await?.save_report(&agent, days, &path, true).await?;
        Ok(Some(path))
    }

    async fn save_support_bundle(shell: State<'_, Shell>, window: Window) -> Result<Option<PathBuf>, Error> {
        let Some(path) = save_as(&window, "Save the support bundle", "aegis-owner-support.json").await else {
            return Ok(None);
        };
        shell.owner().await?.save_support_bundle(&path, true).await?;
        Ok(Some(path))
    }

    async fn export_labels(shell: State<'_, Shell>, window: Window) -> Result<Option<PathBuf>, Error> {
        let Some(path) = save_as(&window, "Export names and notes", "labels.json").await else {
            return Ok(None);
        };
        shell.owner().await?.export_labels(&path, true).await?;
        Ok(Some(path))
    }

    async fn restore_labels(shell: State<'_, Shell>, window: Window) -> Result<Option<Restored>, Error> {
        let dialog = dialog(&window, "Restore names and notes").add_filter("Labels", &["json"]);
        let Some(path) = chosen(|done| dialog.pick_file(done)).await else { return Ok(None) };
        shell.owner().await?.restore_labels(&path).await.map(Some)
    }

    /// With `from_file` the owner picks a handoff or a policy file. `None` if they close the dialog.
    async fn add_agent(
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
        Ok(Some(shell.owner().await?.add_agent(&addition, file.as_deref()).await?.into()))
    }

    /// The web view names a transaction, never a URL.
    async fn open_explorer(
        shell: State<'_, Shell>,
        network: String,
        transaction: String,
    ) -> Result<(), Error> {
        let url = shell.owner().await?.transaction_url(&network, &transaction)?;
        open::that_detached(&url)
            .map_err(|_| Error::of(Code::NoBrowser, format!("No browser could be opened for {url}")))
    }
);

/// The dialog itself asks before it gives the path of a file that exists.
async fn save_as(window: &Window, title: &str, name: &str) -> Option<PathBuf> {
    let dialog = dialog(window, title).set_file_name(name);
    chosen(|done| dialog.save_file(done)).await
}

pub(crate) fn dialog(window: &Window, title: &str) -> FileDialogBuilder<Wry> {
    window.dialog().file().set_parent(window).set_title(title)
}

pub(crate) async fn chosen(show: impl FnOnce(Box<dyn FnOnce(Option<FilePath>) + Send>)) -> Option<PathBuf> {
    let ((sender, receiver), _open) = (oneshot::channel(), crate::renewal::put_off());
    show(Box::new(|path| drop(sender.send(path))));
    receiver.await.ok()??.into_path().ok()
}
