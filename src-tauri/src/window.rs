//! The one window, which never shows anything but the embedded UI.

use tauri::webview::NewWindowResponse;
use tauri::{AppHandle, Manager, Url, WebviewUrl, WebviewWindowBuilder};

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

pub(crate) fn raise(app: &AppHandle) {
    if let Some(window) = app.get_webview_window(LABEL) {
        // A window manager may refuse, and then there is nothing more to do.
        let _ = window.unminimize().and_then(|()| window.set_focus());
    }
}

fn is_embedded(url: &Url) -> bool {
    let (scheme, host) = if cfg!(windows) { ("http", "tauri.localhost") } else { ("tauri", "localhost") };
    url.scheme() == scheme && url.host_str() == Some(host) && url.port().is_none()
}
