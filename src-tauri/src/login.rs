//! Starting at login, so that tripwires are watched.

use std::path::{self, Path};

use aegis_owner_core::Error;
use tauri::plugin::TauriPlugin;
use tauri::{AppHandle, Wry};
use tauri_plugin_autostart::{Builder, ManagerExt};

/// The app starts with the data folder that it has now.
pub(crate) fn plugin(data_dir: Option<&Path>) -> TauriPlugin<Wry> {
    let builder = Builder::new().app_name("aegis-owner");
    let Some(dir) = data_dir.and_then(|dir| path::absolute(dir).ok()) else { return builder.build() };
    // Only on macOS are the arguments kept apart. Elsewhere they are joined into one line.
    let quote = if cfg!(target_os = "macos") { "" } else { "\"" };
    builder.args(["--data-dir".into(), format!("{quote}{}{quote}", dir.display())]).build()
}

#[tauri::command]
pub(crate) async fn starts_at_login(app: AppHandle) -> Result<bool, Error> {
    app.autolaunch().is_enabled().map_err(failure)
}

#[tauri::command]
pub(crate) async fn start_at_login(app: AppHandle, enabled: bool) -> Result<(), Error> {
    let launcher = app.autolaunch();
    if enabled { launcher.enable() } else { launcher.disable() }.map_err(failure)
}

fn failure(cause: tauri_plugin_autostart::Error) -> Error {
    Error::new(
        "login_item",
        format!("The system's list of programs to start at login can't be used: {cause}"),
    )
}
