//! The tray icon, with Stop all.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use tauri::AppHandle;
use tauri::menu::MenuBuilder;
use tauri::tray::TrayIconBuilder;

use crate::{incident, window};

const STOP_ALL: &str = "stop-all";
const OPEN: &str = "open";
const QUIT: &str = "quit";
/// Making it takes the main thread, which the window needs first.
const AFTER: Duration = Duration::from_secs(1);

pub(crate) async fn show_soon(app: AppHandle) {
    tokio::time::sleep(AFTER).await;
    // It fails only if the app is ending.
    let _ = app.clone().run_on_main_thread(move || show_if_possible(&app));
}

/// On Linux the tray loads libayatana-appindicator3 at run time, and panics if that is missing.
fn show_if_possible(app: &AppHandle) {
    if !matches!(catch_unwind(AssertUnwindSafe(|| show(app))), Ok(Ok(()))) {
        eprintln!("There is no tray icon on this desktop. The window's Stop all works without it.");
    }
}

fn show(app: &AppHandle) -> tauri::Result<()> {
    let menu = MenuBuilder::new(app)
        .text(OPEN, "Open Aegis Owner")
        .separator()
        .text(STOP_ALL, "Stop all agents")
        .separator()
        .text(QUIT, "Quit")
        .build()?;
    let mut tray = TrayIconBuilder::with_id("aegis_owner").tooltip("Aegis Owner").menu(&menu);
    if let Some(icon) = app.default_window_icon() {
        tray = tray.icon(icon.clone());
    }
    tray.on_menu_event(|app, event| match event.id().as_ref() {
        STOP_ALL => drop(tauri::async_runtime::spawn(incident::stop_all(app.clone()))),
        OPEN => window::raise(app),
        QUIT => app.exit(0),
        _ => {}
    })
    .build(app)?;
    Ok(())
}
