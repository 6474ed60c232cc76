//! The desktop shell: one window, and commands that only call the owner crate.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]
// Showing that the watch's future is `Send` goes deeper than the default, and a rebuild then crashes the compiler.
#![recursion_limit = "256"]

mod background;
mod bridge;
mod clients;
mod closing;
mod commands;
mod destinations;
mod files;
mod incident;
mod login;
mod news;
mod overview;
mod renewal;
mod safe;
mod sessions;
mod shown;
mod tray;
#[cfg(test)]
mod typescript;
mod updates;
mod window;

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use aegis_owner_core::{Error, Owner};
use tauri::{AppHandle, Manager, RunEvent, WindowEvent};
use tokio::sync::OnceCell;

use crate::destinations::Destinations;
use crate::login::Start;
use crate::news::Newsroom;
use crate::overview::HeadStart;
use crate::sessions::Sessions;
use crate::updates::Updates;

const USAGE: &str = "Usage: aegis-owner-desktop [--data-dir DIR] [--at-login]";

/// Opened on first use, so that the window can show why it failed and try again.
#[derive(Clone)]
struct Core {
    data_dir: Option<PathBuf>,
    owner: Arc<OnceCell<Owner>>,
}

impl Core {
    async fn owner(&self) -> Result<&Owner, Error> {
        self.owner
            .get_or_try_init(async || Ok(Owner::open(self.data_dir.clone()).await?.sharing_reads()))
            .await
    }
}

/// What every command works on.
struct Shell {
    core: Core,
    head_start: HeadStart,
    sessions: Sessions,
    destinations: Destinations,
    news: Newsroom,
    updates: Updates,
}

impl Shell {
    fn new(data_dir: Option<PathBuf>, start: Start) -> Self {
        let core = Core { data_dir, owner: Arc::default() };
        Self {
            head_start: if start == Start::Window {
                HeadStart::new(core.clone())
            } else {
                HeadStart::default()
            },
            core,
            sessions: Sessions::default(),
            destinations: Destinations::default(),
            news: Newsroom::default(),
            updates: Updates::default(),
        }
    }

    async fn owner(&self) -> Result<&Owner, Error> {
        self.core.owner().await
    }

    fn lose_window(&self) {
        self.head_start.discard();
        self.news.hold_back();
        self.sessions.leave_all();
    }

    async fn close(&self) {
        self.sessions.cancel_all();
        if let Some(owner) = self.core.owner.get() {
            owner.stop_practice().await;
        }
    }
}

fn main() -> ExitCode {
    // The page computes little, so WebKitGTK's compiler would only cost memory, and make some of it executable.
    #[cfg(target_os = "linux")]
    #[expect(unsafe_code, reason = "the environment is the only switch")]
    // SAFETY: no other thread exists yet.
    unsafe {
        env::set_var("JSC_useJIT", "false");
    }
    let mut arguments: Vec<OsString> = env::args_os().skip(1).collect();
    if arguments == [renewal::TRIAL_FLAG] {
        return ExitCode::SUCCESS;
    }
    let start = Start::take_from(&mut arguments);
    let data_dir = match arguments.as_slice() {
        [] => env::var_os("AEGIS_OWNER_DATA_DIR").filter(|dir| !dir.is_empty()).map(PathBuf::from),
        [flag, dir] if flag == "--data-dir" => Some(PathBuf::from(dir)),
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    aegis_log::start(data_dir.clone(), env!("CARGO_PKG_NAME"), start.name());
    if start == Start::Renewed {
        renewal::reap_orphans();
    }
    match run(data_dir, start) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("The window couldn't open: {error}");
            aegis_log::finish(1);
            ExitCode::FAILURE
        }
    }
}

fn run(data_dir: Option<PathBuf>, start: Start) -> tauri::Result<()> {
    let shell = Shell::new(data_dir.clone(), start);
    let context = tauri::generate_context!();
    let mut builder =
        tauri::Builder::default().plugin(tauri_plugin_single_instance::init(|app, mut arguments, _| {
            if Start::take_from(&mut arguments) == Start::Window {
                window::raise(app);
            }
        }));
    if cfg!(target_os = "macos") {
        builder = builder.menu(tray::menu_bar);
    }
    if updates::are_on(context.config()) {
        builder = builder.plugin(tauri_plugin_updater::Builder::new().build());
    }
    // The web view is granted no capability: it can call our commands, and nothing of Tauri's or a plugin's.
    let app = builder
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_notification::init())
        .plugin(login::plugin(data_dir.as_deref()))
        .manage(shell)
        .manage(login::env_for_restart())
        .on_menu_event(tray::on_choice)
        .invoke_handler(bridge::handle)
        .setup(move |app| {
            match start {
                Start::Window => window::open(app.handle())?,
                Start::AtLogin => {
                    drop(tauri::async_runtime::spawn(login::start_in_tray(app.handle().clone())))
                }
                Start::Renewed => {}
            }
            tauri::async_runtime::spawn(tray::show_soon(app.handle().clone()));
            tauri::async_runtime::spawn(background::serve_agents(app.handle().clone()));
            tauri::async_runtime::spawn(background::watch(app.handle().clone()));
            Ok(())
        })
        .build(context)?;
    app.run(on_event);
    Ok(())
}

fn on_event(app: &AppHandle, event: RunEvent) {
    match event {
        RunEvent::WindowEvent { event: WindowEvent::CloseRequested { api, .. }, .. } => {
            api.prevent_close();
            tauri::async_runtime::spawn(closing::close(app.clone()));
        }
        RunEvent::WindowEvent { event: WindowEvent::Destroyed, .. } => {
            app.state::<Shell>().lose_window();
            renewal::when_idle(app);
        }
        // Only the last window's going has no code.
        RunEvent::ExitRequested { code: None, api, .. } => api.prevent_exit(),
        #[cfg(target_os = "macos")]
        RunEvent::Reopen { .. } => window::raise(app),
        RunEvent::Exit => {
            tauri::async_runtime::block_on(app.state::<Shell>().close());
            aegis_log::finish(0);
        }
        _ => {}
    }
}
