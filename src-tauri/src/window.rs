//! The one window, which never shows anything but the embedded UI.

use std::sync::Mutex;

use tauri::webview::NewWindowResponse;
use tauri::{AppHandle, Manager, Url, WebviewUrl, WebviewWindowBuilder};

use crate::news::notify;
use crate::renewal;
use crate::sessions::lock;

const LABEL: &str = "main";
/// The answer then travels while the page's own script is still loading.
const ASK_EARLY: &str = "window.firstOverview = window.__TAURI_INTERNALS__.invoke('overview');";

pub(crate) fn open(app: &AppHandle) -> tauri::Result<()> {
    WebviewWindowBuilder::new(app, LABEL, WebviewUrl::default())
        .title("Aegis Owner")
        .inner_size(1100.0, 780.0)
        .min_inner_size(900.0, 600.0)
        .prevent_overflow()
        .center()
        // Typed RPC URLs and passphrases must not be remembered by the web view.
        .general_autofill_enabled(false)
        .initialization_script(ASK_EARLY)
        .on_navigation(is_embedded)
        .on_new_window(|_, _| NewWindowResponse::Deny)
        .on_download(|_, _| false)
        .build()?;
    Ok(())
}

/// Brings the window to the front, or makes a new one. It returns at once.
pub(crate) fn raise(app: &AppHandle) {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let (app, opening) = (app.clone(), renewal::put_off());
    // On Windows, making a web view inside an event's handler deadlocks.
    tauri::async_runtime::spawn_blocking(move || {
        let (_turn, _opening) = (lock(&ONE_AT_A_TIME), opening);
        if let Some(window) = app.get_webview_window(LABEL) {
            // A window manager may refuse, and then there is nothing more to do.
            let _ = window.unminimize().and_then(|()| window.set_focus());
        } else if let Err(error) = open(&app) {
            notify(&app, "The window couldn't open", &error.to_string());
        }
    });
}

#[cfg(target_os = "linux")]
pub(crate) fn exists(app: &AppHandle) -> bool {
    app.get_webview_window(LABEL).is_some()
}

/// Destroys the window, since a hidden one would keep its web view's memory.
pub(crate) fn release(app: &AppHandle) {
    if let Some(window) = app.get_webview_window(LABEL) {
        // It fails only if the window has gone already.
        let _ = window.destroy();
    }
}

fn is_embedded(url: &Url) -> bool {
    let (scheme, host) = if cfg!(windows) { ("http", "tauri.localhost") } else { ("tauri", "localhost") };
    url.scheme() == scheme && url.host_str() == Some(host) && url.port().is_none()
}
