//! The tray icon, with Stop all, and whether the desktop shows it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use tauri::menu::{Menu, MenuBuilder, MenuEvent, MenuItem, MenuItemKind};
use tauri::tray::TrayIconBuilder;
use tauri::{AppHandle, Wry};
use tokio::sync::{OnceCell, oneshot};

use crate::{closing, incident, renewal, window};

const STOP_ALL: &str = "stop-all";
const OPEN: &str = "open";
const QUIT: &str = "quit";
/// Making it takes the main thread, which the window needs first.
const AFTER: Duration = Duration::from_secs(1);

pub(crate) async fn show_soon(app: AppHandle) {
    tokio::time::sleep(AFTER).await;
    has_icon(&app).await;
}

/// Makes it, the first time.
async fn has_icon(app: &AppHandle) -> bool {
    static MADE: OnceCell<bool> = OnceCell::const_new();
    let make = async {
        let ((sender, made), handle) = (oneshot::channel(), app.clone());
        // Either fails only if the app is ending.
        let _ = app.run_on_main_thread(move || _ = sender.send(show_if_possible(&handle)));
        made.await.unwrap_or(false)
    };
    *MADE.get_or_init(|| make).await
}

/// On Linux the tray loads libayatana-appindicator3 at run time, and panics if that is missing.
fn show_if_possible(app: &AppHandle) -> bool {
    let is_shown = matches!(catch_unwind(AssertUnwindSafe(|| show(app))), Ok(Ok(())));
    if !is_shown {
        eprintln!("There is no tray icon on this desktop. The window's Stop all works without it.");
    }
    is_shown
}

fn show(app: &AppHandle) -> tauri::Result<()> {
    let menu = MenuBuilder::new(app)
        .text(OPEN, "Open Aegis Owner")
        .separator()
        .text(STOP_ALL, "Stop all agents")
        .separator()
        .text(QUIT, "Quit…")
        .build()?;
    let mut tray = TrayIconBuilder::with_id("aegis_owner").tooltip("Aegis Owner").menu(&menu);
    if let Some(icon) = app.default_window_icon() {
        tray = tray.icon(icon.clone());
    }
    tray.build(app).map(drop)
}

pub(crate) fn on_choice(app: &AppHandle, event: MenuEvent) {
    match event.id().as_ref() {
        STOP_ALL => carry_out(incident::stop_all(app.clone())),
        OPEN => window::raise(app),
        QUIT => carry_out(closing::quit(app.clone())),
        _ => {}
    }
}

fn carry_out(choice: impl Future<Output = ()> + Send + 'static) {
    let chosen = renewal::put_off();
    tauri::async_runtime::spawn(async move {
        choice.await;
        drop(chosen);
    });
}

/// The usual one of macOS, with our Quit: the system's own would end the app without a word.
pub(crate) fn menu_bar(app: &AppHandle) -> tauri::Result<Menu<Wry>> {
    let bar = Menu::default(app)?;
    if let Some(MenuItemKind::Submenu(first)) = bar.items()?.first() {
        first.remove_at(first.items()?.len().saturating_sub(1))?;
        first.append(&MenuItem::with_id(app, QUIT, "Quit Aegis Owner", true, Some("Cmd+Q"))?)?;
    }
    Ok(bar)
}

/// Asked each time, as a panel can come and go.
pub(crate) async fn is_visible(app: &AppHandle) -> bool {
    has_icon(app).await && has_host().await
}

/// The library makes an icon whether or not anything shows it, as on GNOME without an extension.
#[cfg(target_os = "linux")]
async fn has_host() -> bool {
    const WATCHER: &str = "org.kde.StatusNotifierWatcher";
    const PATIENCE: Duration = Duration::from_secs(2);
    let ask = async {
        let (bus, property) =
            (zbus::Connection::session().await?, (WATCHER, "IsStatusNotifierHostRegistered"));
        let interface = Some("org.freedesktop.DBus.Properties");
        let reply =
            bus.call_method(Some(WATCHER), "/StatusNotifierWatcher", interface, "Get", &property).await?;
        Ok::<_, zbus::Error>(bool::try_from(reply.body().deserialize::<zbus::zvariant::OwnedValue>()?)?)
    };
    matches!(tokio::time::timeout(PATIENCE, ask).await, Ok(Ok(true)))
}

#[cfg(not(target_os = "linux"))]
async fn has_host() -> bool {
    true
}
