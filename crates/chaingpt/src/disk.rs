//! Where the file is, and how it is replaced and backed up.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use aegis_policy::MAX_FILE_BYTES;
use aegis_store::private_file::{self, FileError, Replace};
use alloy_primitives::hex;
use sha2::{Digest, Sha256};

/// Names the file in place of the usual one.
const PATH_VARIABLE: &str = "CHAINGPT_AGENT_POLICY_FILE";
/// Backups go in a folder beside the file, such as `policy.json.backups`. The newest are kept.
const MAX_BACKUPS: usize = 10;
const MAX_LINKS: usize = 40;

/// Where the agent looks, if it runs as this user and with this environment.
pub fn default_path() -> Option<PathBuf> {
    let named = std::env::var(PATH_VARIABLE).unwrap_or_default();
    match named.trim() {
        "" => Some(dirs::home_dir()?.join(".chaingpt-mcp").join("agent-wallet").join("policy.json")),
        path => Some(path.into()),
    }
}

/// Held while writing, so that a save that has passed its last check can't undo a stop.
pub(crate) fn take_turn() -> MutexGuard<'static, ()> {
    static WRITING: Mutex<()> = Mutex::new(());
    WRITING.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn read(path: &Path, max_bytes: u64) -> Result<Option<Vec<u8>>, FileError> {
    match private_file::read(path, max_bytes) {
        Err(FileError::NotFound(_)) => Ok(None),
        read => read.map(Some),
    }
}

pub(crate) fn too_large(path: &Path) -> FileError {
    FileError::TooLarge { path: path.to_owned(), max_bytes: MAX_FILE_BYTES as u64 }
}

pub(crate) fn fingerprint(bytes: Option<&[u8]>) -> String {
    bytes.map_or("missing".into(), |bytes| hex::encode(Sha256::digest(bytes)))
}

/// Where the links lead, even if nothing is there yet: the agent would create it there.
pub(crate) fn real_file(path: &Path) -> Result<PathBuf, FileError> {
    let mut file = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&file) else { return Ok(file) };
        file.pop();
        file.push(target);
    }
    Err(FileError::NotAFile(path.to_owned()))
}

pub(crate) fn replace(file: &Path, bytes: &[u8]) -> Result<(), FileError> {
    if let Some(folder) = file.parent().filter(|folder| !folder.as_os_str().is_empty()) {
        private_file::create_dir(folder)?;
    }
    private_file::write(file, bytes, Replace::Yes)
}

/// Not atomic, but it needs no room on the disk and no right to the folder.
pub(crate) fn overwrite(file: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = File::options().write(true).open(file)?;
    file.write_all(bytes)?;
    file.set_len(bytes.len() as u64)?;
    file.sync_all()
}

/// Backups are numbered, so that no clock can put them out of order.
pub(crate) fn back_up(file: &Path, bytes: &[u8]) -> Result<(), FileError> {
    let folder = file.with_added_extension("backups");
    private_file::create_dir(&folder)?;
    let listing = fs::read_dir(&folder).map_err(|cause| FileError::Io {
        action: "list",
        path: folder.clone(),
        cause,
    })?;
    let number = |entry: fs::DirEntry| entry.file_name().to_str()?.strip_suffix(".json")?.parse().ok();
    let mut numbers: Vec<u64> = listing.flatten().filter_map(number).collect();
    numbers.sort_unstable();

    let numbered = |number: u64| folder.join(format!("{number:06}.json"));
    let backup = numbered(numbers.last().map_or(1, |last| last.saturating_add(1)));
    private_file::write(&backup, bytes, Replace::No)?;
    for old in numbers.into_iter().rev().skip(MAX_BACKUPS - 1) {
        // One that can't be removed now is tried again next time.
        private_file::remove(&numbered(old)).ok();
    }
    Ok(())
}
