//! The desktop shell: one window, and commands that only call the owner crate.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod commands;
mod files;
mod sessions;
mod window;

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use aegis_owner_core::{Error, Owner};
use tauri::{Manager, RunEvent};
use tokio::sync::OnceCell;

use crate::sessions::Sessions;

const USAGE: &str = "Usage: aegis-owner-desktop [--data-dir DIR]";

/// What every command works on.
struct Shell {
    data_dir: Option<PathBuf>,
    owner: OnceCell<Owner>,
    sessions: Sessions,
}

impl Shell {
    /// Opened on first use, so that the window can show why it failed and try again.
    async fn owner(&self) -> Result<&Owner, Error> {
        self.owner.get_or_try_init(|| Owner::open(self.data_dir.clone())).await
    }

    async fn close(&self) {
        self.sessions.cancel_all();
        if let Some(owner) = self.owner.get() {
            owner.stop_practice().await;
        }
    }
}

fn main() -> ExitCode {
    let arguments: Vec<OsString> = env::args_os().skip(1).collect();
    let data_dir = match arguments.as_slice() {
        [] => env::var_os("AEGIS_OWNER_DATA_DIR").filter(|dir| !dir.is_empty()).map(PathBuf::from),
        [flag, dir] if flag == "--data-dir" => Some(PathBuf::from(dir)),
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    match run(data_dir) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("The window couldn't open: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(data_dir: Option<PathBuf>) -> tauri::Result<()> {
    // The web view is granted no capability: it can call our commands, and nothing of Tauri's or a plugin's.
    let app = tauri::Builder::default()
        .plugin(tauri_plugin_single_instance::init(|app, _, _| window::raise(app)))
        .plugin(tauri_plugin_dialog::init())
        .manage(Shell { data_dir, owner: OnceCell::new(), sessions: Sessions::default() })
        .invoke_handler(tauri::generate_handler![
            commands::start_practice,
            commands::networks,
            commands::add_network,
            commands::set_network,
            commands::check_network,
            commands::wallets,
            commands::connect_wallet,
            commands::role_form,
            commands::check_form,
            commands::check_agent,
            commands::check_funding,
            commands::funding_advice,
            commands::draft,
            commands::save_draft,
            commands::suggested_handoff_path,
            commands::plan,
            commands::apply,
            commands::open_orders,
            commands::resume,
            commands::discard,
            commands::agents,
            files::load_policy,
            files::save_policy,
            files::choose_handoff_path,
            sessions::answer,
            sessions::cancel,
        ])
        .setup(|app| Ok(window::open(app.handle())?))
        .build(tauri::generate_context!())?;
    app.run(|app, event| {
        if let RunEvent::Exit = event {
            tauri::async_runtime::block_on(app.state::<Shell>().close());
        }
    });
    Ok(())
}
