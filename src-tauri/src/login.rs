//! Starting at login, so that tripwires are watched.

use std::ffi::OsStr;
use std::path::{self, Path};
use std::sync::Arc;
use std::time::Duration;

use aegis_owner_core::{Code, Error, Session};
use tauri::plugin::TauriPlugin;
use tauri::{AppHandle, Env, Manager, State, Wry};
use tauri_plugin_autostart::{Builder, ManagerExt};
use tokio::time::{sleep, timeout};

use crate::incident::Unattended;
use crate::{Shell, renewal, tray, window};

/// The last argument of a login entry. One from 0.1.0 lacks it, and opens the window.
const FLAG: &str = "--at-login";
/// At login the panel may start after us.
const PANEL_PATIENCE: Duration = Duration::from_secs(10);
const PANEL_POLL: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Eq, PartialEq)]
pub(crate) enum Start {
    Window,
    AtLogin,
    /// In place of a process whose window was closed, so it opens none even where there is no tray.
    Renewed,
}

impl Start {
    /// Removes the last argument, if that says how to start.
    pub(crate) fn take_from(arguments: &mut Vec<impl AsRef<OsStr>>) -> Self {
        let mut ends_in =
            |flag: &str| arguments.pop_if(|last| AsRef::<OsStr>::as_ref(last) == flag).is_some();
        if ends_in(FLAG) {
            Self::AtLogin
        } else if ends_in(renewal::FLAG) {
            Self::Renewed
        } else {
            Self::Window
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Window => "window",
            Self::AtLogin => "at login",
            Self::Renewed => "renewed",
        }
    }
}

/// The app starts with the data folder that it has now.
pub(crate) fn plugin(data_dir: Option<&Path>) -> TauriPlugin<Wry> {
    let mut builder = Builder::new().app_name("aegis-owner");
    if let Some(dir) = data_dir.and_then(|dir| path::absolute(dir).ok()) {
        // Only on macOS are the arguments kept apart. Elsewhere they are joined into one line.
        let quote = if cfg!(target_os = "macos") { "" } else { "\"" };
        builder = builder.args(["--data-dir".into(), format!("{quote}{}{quote}", dir.display())]);
    }
    builder.arg(FLAG).build()
}

/// A restart repeats these arguments, and after an update the owner expects the window back.
pub(crate) fn env_for_restart() -> Env {
    let mut env = Env::default();
    Start::take_from(&mut env.args_os);
    env
}

/// Opens the window only if no tray turns up.
pub(crate) async fn start_in_tray(app: AppHandle) {
    let shell = app.state::<Shell>();
    let appear = async {
        let in_tray = async {
            while !tray::is_visible(&app).await {
                sleep(PANEL_POLL).await;
            }
        };
        if timeout(PANEL_PATIENCE, in_tray).await.is_err() {
            window::raise(&app);
        }
    };
    // A window tries again, and shows why it failed.
    let _ = tokio::join!(appear, start_practice_if_used(&shell));
}

async fn start_practice_if_used(shell: &Shell) -> Result<(), Error> {
    let owner = shell.owner().await?;
    if owner.duties().await?.agents > 0 && owner.uses_practice().await {
        owner.start_practice(None, &Session::new(Arc::new(Unattended))).await?;
    }
    Ok(())
}

crate::bridge::shell_commands!(
    /// True once, unless the app starts at login already.
    async fn offers_login(app: AppHandle, shell: State<'_, Shell>) -> Result<bool, Error> {
        let is_enabled = app.autolaunch().is_enabled().map_err(failure)?;
        Ok(shell.owner().await?.is_first_time("offered to start at login").await? && !is_enabled)
    }

    async fn starts_at_login(app: AppHandle) -> Result<bool, Error> {
        app.autolaunch().is_enabled().map_err(failure)
    }

    async fn start_at_login(app: AppHandle, enabled: bool) -> Result<(), Error> {
        let launcher = app.autolaunch();
        if enabled { launcher.enable() } else { launcher.disable() }.map_err(failure)
    }
);

fn failure(cause: tauri_plugin_autostart::Error) -> Error {
    Error::of(
        Code::LoginItem,
        format!("The system's list of programs to start at login can't be used: {cause}"),
    )
}
