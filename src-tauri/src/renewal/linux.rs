//! By `exec`, so the process keeps its id. That closes its sockets and files, which frees its name on the
//! bus, its tray icon, the gateway's port and its locks for the new program.
#![expect(
    unsafe_code,
    reason = "the standard library can't reap a child that it didn't start, and see `exec`"
)]

use std::ffi::{CString, OsString};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{env, fs, io, ptr, thread};

use aegis_owner_core::Owner;
use tauri::async_runtime::{JoinHandle, spawn};
use tauri::{AppHandle, Manager};
use tokio::process::Command;
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};

use super::{FLAG, TRIAL_FLAG, WORK};
use crate::sessions::lock;
use crate::{Shell, login, window};

const USUAL_WAIT_SECONDS: u32 = 10;
const TRIAL_PATIENCE: Duration = Duration::from_secs(30);

/// Call it when the window has gone. After a failure the app works on, and tries again at the next closing.
pub(crate) fn when_idle(app: &AppHandle) {
    static WAITING: Mutex<Option<JoinHandle<()>>> = Mutex::new(None);
    let chosen = env::var("AEGIS_OWNER_RENEW_AFTER").ok().and_then(|seconds| seconds.parse().ok());
    let (app, wait) = (app.clone(), Duration::from_secs(chosen.unwrap_or(USUAL_WAIT_SECONDS).into()));
    if wait.is_zero() {
        return;
    }
    let waiting = spawn(async move {
        if let Err(cause) = keep_trying(&app, wait).await {
            tracing::warn!(%cause, "couldn't renew");
        }
    });
    if let Some(earlier) = lock(&WAITING).replace(waiting) {
        earlier.abort();
    }
}

/// Returns only if the window is back, or on a failure.
async fn keep_trying(app: &AppHandle, wait: Duration) -> io::Result<()> {
    let (shell, mut last_reason) = (app.state::<Shell>(), None);
    // As it was at the start: /proc names the file that an update has deleted.
    let program = tauri::utils::platform::current_exe().map_err(io::Error::other)?;
    loop {
        sleep(wait).await;
        if window::exists(app) {
            return Ok(());
        }
        let owner = shell.owner().await.map_err(|error| io::Error::other(error.to_string()))?;
        if let Some(reason) = reason_to_wait(&shell, owner).await {
            if last_reason.replace(reason) != Some(reason) {
                tracing::info!(reason, "renewal waits");
            }
            continue;
        }
        try_out(&program).await?;
        if reason_to_wait(&shell, owner).await.is_none() {
            replace_unless_busy(app, program.clone()).await?;
        }
    }
}

async fn reason_to_wait(shell: &Shell, owner: &Owner) -> Option<&'static str> {
    match owner.duties().await {
        Err(_) => Some("the journal can't be read"),
        Ok(duties) if duties.runs_practice => Some("the practice network runs here"),
        _ if !owner.standing_stops().await.is_empty() => Some("a stop stands"),
        _ if shell.news.has_unread() => Some("news waits for a window"),
        _ => is_busy(shell).then_some("work is under way"),
    }
}

fn is_busy(shell: &Shell) -> bool {
    Arc::strong_count(&WORK) > 1
        || shell.sessions.are_running()
        || shell.core.owner.get().is_none_or(Owner::is_working)
}

/// There is no way back from `exec`, and the file may by now be an older release, or half of a newer one.
async fn try_out(program: &Path) -> io::Result<()> {
    let mut trial = Command::new(program);
    trial.arg(TRIAL_FLAG).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).kill_on_drop(true);
    let status = timeout(TRIAL_PATIENCE, trial.status()).await??;
    if status.success() { Ok(()) } else { Err(io::Error::other(format!("its trial ended with {status}"))) }
}

/// The last look is on the main thread, so that no choice in the tray is taken between it and the end.
async fn replace_unless_busy(app: &AppHandle, program: PathBuf) -> io::Result<()> {
    let ((sender, outcome), handle) = (oneshot::channel(), app.clone());
    let last_step = move || {
        tracing::info!("renewing");
        aegis_log::flush();
        let shell = handle.state::<Shell>();
        let must_wait = is_busy(&shell) || window::exists(&handle) || shell.news.has_unread();
        let _ = sender.send(if must_wait { Ok(()) } else { exec(program) });
    };
    app.run_on_main_thread(last_step).map_err(io::Error::other)?;
    outcome.await.map_err(io::Error::other)?
}

/// Not the standard library's, which after a failure leaves a closed pipe able to end the process.
fn exec(program: PathBuf) -> io::Result<()> {
    let program = CString::new(program.into_os_string().into_vec())?;
    let words = login::env_for_restart().args_os.into_iter().chain([OsString::from(FLAG)]);
    let words = words.map(|word| CString::new(word.into_vec())).collect::<Result<Vec<_>, _>>()?;
    let pointers: Vec<_> = words.iter().map(|word| word.as_ptr()).chain([ptr::null()]).collect();
    // SAFETY: each string ends in NUL and outlives the call, and the list ends in a null pointer.
    unsafe { libc::execv(program.as_ptr(), pointers.as_ptr()) };
    Err(io::Error::last_os_error())
}

/// WebKit's network process ends with the old program, and is still our child. Call it before starting any other.
pub(crate) fn reap_orphans() {
    let children = fs::read_to_string("/proc/thread-self/children").unwrap_or_default();
    for child in children.split_whitespace().filter_map(|id| id.parse::<libc::pid_t>().ok()) {
        // SAFETY: the place for the status may be null.
        let _ = thread::Builder::new().spawn(move || unsafe { libc::waitpid(child, ptr::null_mut(), 0) });
    }
}
