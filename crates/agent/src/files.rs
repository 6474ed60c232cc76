//! Owner-only JSON files, each written whole or not at all, and locks between processes.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use aegis_codes::Code;
use aegis_store::data_dir::DataDir;
use aegis_store::lock::Lock;
use aegis_store::private_file::{self, FileError, Replace};
use alloy::primitives::{hex, keccak256};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};

const MAX_FILE_BYTES: u64 = 16 * 1024 * 1024;
const LOCK_POLL: Duration = Duration::from_millis(25);

/// Hashed, so that any text is a file name. A whole hash would look like a key in a message.
pub(crate) fn file_for(dir: &DataDir, folder: &str, name: &str) -> Result<PathBuf> {
    Ok(dir.subfolder(folder)?.join(format!("{:.40}.json", hex::encode(keccak256(name)))))
}

/// `None` only if there is no such file. One that is damaged may have recorded a payment, so it is an error.
pub(crate) fn load<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let bytes = match private_file::read(path, MAX_FILE_BYTES) {
        Err(FileError::NotFound(_)) => return Ok(None),
        bytes => bytes?,
    };
    let damaged = |_| Error::new(Code::DamagedData, format!("{} is damaged.", path.display()));
    serde_json::from_slice(&bytes).map(Some).map_err(damaged)
}

pub(crate) fn save(path: &Path, value: &impl Serialize) -> Result<()> {
    Ok(private_file::write(path, serde_json::json!(value).to_string().as_bytes(), Replace::Yes)?)
}

/// Without the drafts that a crash has left.
pub(crate) fn list(dir: &DataDir, folder: &str) -> Result<Vec<PathBuf>> {
    let folder = dir.path().join(folder);
    let entries = match std::fs::read_dir(&folder) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.and_then(Iterator::collect::<std::io::Result<Vec<_>>>),
    };
    let entries = entries.map_err(|cause| FileError::Io { action: "read", path: folder, cause })?;
    let kept = entries.into_iter().filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    Ok(kept.map(|entry| entry.path()).collect())
}

pub(crate) async fn lock(dir: &DataDir, name: &str) -> Result<Lock> {
    loop {
        if let Some(lock) = Lock::try_acquire(dir, name)? {
            return Ok(lock);
        }
        tokio::time::sleep(LOCK_POLL).await;
    }
}
