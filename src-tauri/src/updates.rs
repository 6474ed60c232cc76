//! Signed updates. The web view says when, and never what: it installs only what the endpoint offered.

use std::env;
use std::fs::File;
use std::sync::Mutex;
use std::time::Duration;

use aegis_owner_core::{Code, Error, Owner};
use serde::Serialize;
use tauri::ipc::Channel;
use tauri::{AppHandle, Config, State};
use tauri_plugin_updater::{Error as UpdaterError, Update, UpdaterExt};
use tempfile::tempfile_in;
use tokio::sync::Notify;
use ts_rs::TS;

use crate::Shell;
use crate::sessions::{Event, lock};

const CHECK_PATIENCE: Duration = Duration::from_secs(30);
const MAX_NOTES_CHARS: usize = 20_000;
const MAX_DOWNLOAD_BYTES: u64 = 512 << 20;

#[derive(Default)]
pub(crate) struct Updates {
    offered: Mutex<Option<Update>>,
    verified: Mutex<Option<(Update, Vec<u8>)>>,
}

#[derive(Serialize, TS)]
pub(crate) struct About {
    version: String,
    /// Whether it looks for updates by itself. `None` where the build has none.
    checks: Option<bool>,
}

#[derive(Serialize, TS)]
#[ts(rename = "UpdateOffer")]
pub(crate) struct Offer {
    version: String,
    notes: String,
}

/// A release sets the endpoint and the public key.
pub(crate) fn are_on(config: &Config) -> bool {
    config.plugins.0.contains_key("updater")
}

crate::bridge::shell_commands!(
    async fn about(app: AppHandle, shell: State<'_, Shell>, checks: Option<bool>) -> Result<About, Error> {
        let checks = match (are_on(app.config()), checks) {
            (false, _) => None,
            // An update may be what mends a database that doesn't open.
            (true, None) => Some(shell.owner().await?.update_checks(None).await.unwrap_or(false)),
            (true, wanted) => Some(shell.owner().await?.update_checks(wanted).await?),
        };
        Ok(About { version: app.package_info().version.to_string(), checks })
    }

    /// `None` if there is nothing newer.
    async fn find_update(app: AppHandle, shell: State<'_, Shell>) -> Result<Option<Offer>, Error> {
        if !are_on(app.config()) {
            return Err(Error::of(Code::UpdatesOff, "Updates are off in this build."));
        }
        // The plugin's own hook hides the window for good, even if Windows then refuses to start the installer.
        let updater = app.updater_builder().timeout(CHECK_PATIENCE).on_before_exit(|| ());
        let check = async { updater.build()?.check().await };
        let update = check.await.map_err(|cause| {
            Error::of(Code::UpdateUnreachable, format!("The update server gave no usable answer: {cause}"))
        })?;
        let offer = update.as_ref().map(|update| Offer {
            version: update.version.clone(),
            notes: update.body.iter().flat_map(|notes| notes.chars()).take(MAX_NOTES_CHARS).collect(),
        });
        *lock(&shell.updates.offered) = update;
        Ok(offer)
    }

    /// Downloads the offer and checks its signature. `percent` gets the progress, where the size is known.
    async fn download_update(
        shell: State<'_, Shell>,
        version: String,
        percent: Channel<u8>,
        channel: Channel<Event>,
    ) -> Result<(), Error> {
        let update = lock(&shell.updates.offered)
            .clone()
            .filter(|update| update.version == version)
            .ok_or_else(no_offer)?;
        let (too_large, mut received, mut shown) = (Notify::new(), 0, None);
        let on_chunk = |length: usize, total: Option<u64>| {
            received += length as u64;
            if received.max(total.unwrap_or(0)) > MAX_DOWNLOAD_BYTES {
                too_large.notify_one();
            }
            let now = total.and_then(|total| u8::try_from((received * 100).checked_div(total)?).ok());
            if let Some(now) = now.filter(|now| shown.replace(*now) != Some(*now)) {
                let _ = percent.send(now);
            }
        };
        let (download, too_large) = (update.download(on_chunk, || ()), too_large.notified());
        let bytes = shell.sessions.run(channel, |session| async move {
            tokio::select! {
                biased;
                () = session.cancelled() => Err(Error::of(Code::Cancelled, "Cancelled.")),
                () = too_large => Err(Error::of(Code::UpdateRefused, format!("The update is larger than the limit of {} MiB. Nothing was installed.", MAX_DOWNLOAD_BYTES >> 20))),
                bytes = download => bytes.map_err(refusal),
            }
        });
        let bytes = bytes.await?;
        *lock(&shell.updates.verified) = Some((update, bytes));
        Ok(())
    }

    /// Installs what was downloaded. A stop never waits for this, so the restart is a step of its own.
    async fn install_update(shell: State<'_, Shell>) -> Result<(), Error> {
        let owner = shell.owner().await?;
        refuse_while_working(owner)?;
        // Windows' installer ends this process, and can't replace a program that runs.
        if cfg!(windows) {
            owner.stop_practice().await;
            refuse_while_working(owner)?;
        }
        let (update, bytes) = lock(&shell.updates.verified).take().ok_or_else(no_offer)?;
        refuse_unless_replaceable()?;
        let _installing = crate::renewal::put_off();
        let installing = tauri::async_runtime::spawn_blocking(move || update.install(bytes));
        installing.await.unwrap_or_else(|cause| Err(cause.into())).map_err(|cause| {
            Error::of(Code::UpdateFailed, format!("The update couldn't be installed: {cause}"))
        })
    }

    async fn restart(app: AppHandle, shell: State<'_, Shell>) -> Result<(), Error> {
        let owner = shell.owner().await?;
        refuse_while_working(owner)?;
        app.request_restart();
        Ok(())
    }
);

fn refuse_while_working(owner: &Owner) -> Result<(), Error> {
    if owner.is_working() {
        return Err(Error::of(Code::Busy, "An order or a stop is under way. Try again once it has ended."));
    }
    Ok(())
}

/// Windows' installer finds a locked file only after the app has gone. On macOS the plugin would ask for an
/// administrator on the main thread, and Stop all would wait for the answer.
fn refuse_unless_replaceable() -> Result<(), Error> {
    let Ok(program) = env::current_exe() else { return Ok(()) };
    let is_locked = |name| File::options().append(true).open(program.with_file_name(name)).is_err();
    let mut bundle_and_its_folder = program.ancestors().skip(3).take(2);
    let why = if cfg!(windows) && is_locked("aegis-owner.exe") {
        "The command line is running, or its file can't be written. End every aegis-owner command, and try again."
    } else if cfg!(target_os = "macos") && bundle_and_its_folder.any(|dir| tempfile_in(dir).is_err()) {
        "This user can't replace the app. Install the new release from its disk image."
    } else {
        return Ok(());
    };
    Err(Error::of(Code::UpdateFailed, why))
}

fn no_offer() -> Error {
    Error::of(Code::StaleUpdate, "That update isn't on offer any more. Look for updates again.")
}

fn refusal(cause: UpdaterError) -> Error {
    let why = match cause {
        UpdaterError::SignedVersionMismatch { signed, announced } => {
            format!("The download was offered as version {announced}, but is signed as {signed}.")
        }
        UpdaterError::Minisign(_)
        | UpdaterError::Base64(_)
        | UpdaterError::SignatureUtf8(_)
        | UpdaterError::MissingSignedVersion => {
            "The download isn't what the makers of Aegis Owner signed.".into()
        }
        cause => return Error::of(Code::UpdateUnreachable, format!("The download failed: {cause}")),
    };
    Error::of(Code::UpdateRefused, format!("{why} Nothing was installed."))
}
