//! Once its window has closed, the app replaces itself with one that has never had a window.
//!
//! WebKitGTK keeps its network process and much of its memory for as long as our process lives. The watch's
//! cursors, stops and the alerts' queue are all stored, so the new program goes on where this one left off.

#[cfg(target_os = "linux")]
mod linux;

use std::sync::{Arc, LazyLock};

#[cfg(target_os = "linux")]
pub(crate) use self::linux::{reap_orphans, when_idle};

/// The last argument of the new program.
pub(crate) const FLAG: &str = "--renewed";
/// As the only argument, asks whether a program starts and knows [`FLAG`].
pub(crate) const TRIAL_FLAG: &str = "--can-renew";

static WORK: LazyLock<Arc<()>> = LazyLock::new(Arc::default);

/// The app isn't replaced while this lives.
#[must_use = "the delay ends when this is dropped"]
pub(crate) fn put_off() -> Arc<()> {
    WORK.clone()
}

/// Elsewhere the web view is the system's, and no gain has been measured.
#[cfg(not(target_os = "linux"))]
pub(crate) fn when_idle(_: &tauri::AppHandle) {}

#[cfg(not(target_os = "linux"))]
pub(crate) fn reap_orphans() {}
