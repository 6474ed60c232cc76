//! Whether a handoff may be saved at a path. Asked before anything is signed.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use aegis_codes::Code;

use crate::private_file::{self, Replace};

/// Folder names, in lower case, and the service that each belongs to.
const SYNCED_FOLDERS: &[(&str, &str)] = &[
    ("dropbox", "Dropbox"),
    ("onedrive", "OneDrive"),
    ("google drive", "Google Drive"),
    ("googledrive", "Google Drive"),
    ("my drive", "Google Drive"),
    ("mobile documents", "iCloud"),
    ("icloud drive", "iCloud"),
    ("iclouddrive", "iCloud"),
    ("nextcloud", "Nextcloud"),
    ("owncloud", "ownCloud"),
    ("pclouddrive", "pCloud"),
    ("proton drive", "Proton Drive"),
    ("box sync", "Box"),
    ("cloudstorage", "a cloud service"),
];

/// Why a handoff can't be saved there.
#[derive(Debug, thiserror::Error)]
pub enum DestinationError {
    #[error("{} must end in .zip, or the agent's installer won't open it", .0.display())]
    NotZip(PathBuf),
    #[error("there is no folder {}: create it, or choose another", .0.display())]
    NoFolder(PathBuf),
    #[error("can't write {}: {cause}", path.display())]
    NotWritable { path: PathBuf, cause: io::Error },
    #[error("{} already exists: choose another name, or ask to replace it", .0.display())]
    Exists(PathBuf),
    #[error("{} is a folder or a link, and is never replaced: choose another name", .0.display())]
    NotAFile(PathBuf),
    #[error(
        "{} is a Git work tree, where the agent's key could be committed by accident: choose a folder outside it",
        .0.display()
    )]
    InGitWorkTree(PathBuf),
}

impl DestinationError {
    /// A stable name for scripts and the window.
    pub fn code(&self) -> &'static str {
        self.kind().as_str()
    }

    pub fn kind(&self) -> Code {
        match self {
            Self::NotZip(_) => Code::DestinationNotZip,
            Self::NoFolder(_) => Code::DestinationNoFolder,
            Self::NotWritable { .. } => Code::DestinationNotWritable,
            Self::Exists(_) => Code::DestinationExists,
            Self::NotAFile(_) => Code::DestinationNotAFile,
            Self::InGitWorkTree(_) => Code::DestinationInGit,
        }
    }
}

/// Something that the owner should know about a usable destination.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Warning {
    /// Judged by the folders' names alone.
    CloudSynced { service: &'static str },
    /// The file system keeps no permissions, as on most memory sticks.
    NotPrivate,
}

impl Warning {
    /// A stable name for scripts and the window.
    pub fn code(&self) -> &'static str {
        match self {
            Self::CloudSynced { .. } => "destination_cloud_synced",
            Self::NotPrivate => "destination_not_private",
        }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::CloudSynced { service } => {
                write!(
                    f,
                    "This folder seems to be synced with {service}, which would upload the handoff's secrets."
                )
            }
            Self::NotPrivate => {
                f.write_str("This disk can't keep a file private: other users can read the handoff.")
            }
        }
    }
}

/// Checks `path` as the place for a handoff, and leaves nothing behind.
pub fn check(path: &Path, replace: Replace) -> Result<Vec<Warning>, DestinationError> {
    // `extension` alone would pass "agent.zip/".
    let text = path.to_string_lossy().to_ascii_lowercase();
    if !text.ends_with(".zip") || path.extension().is_none() {
        return Err(DestinationError::NotZip(path.to_owned()));
    }
    check_private(path, replace)
}

/// The same, for a file of any name that holds an agent's key.
pub fn check_private(path: &Path, replace: Replace) -> Result<Vec<Warning>, DestinationError> {
    let not_writable = |cause| DestinationError::NotWritable { path: path.to_owned(), cause };
    let folder = private_file::folder_of(path);
    let real_folder = match folder.canonicalize() {
        Ok(real) if real.is_dir() => real,
        Err(cause) if cause.kind() != ErrorKind::NotFound => return Err(not_writable(cause)),
        _ => return Err(DestinationError::NoFolder(folder.to_owned())),
    };
    // In a linked work tree or a submodule, `.git` is a file.
    if let Some(root) = real_folder.ancestors().find(|above| above.join(".git").exists()) {
        return Err(DestinationError::InGitWorkTree(root.to_owned()));
    }

    match fs::symlink_metadata(path) {
        Ok(found) if !found.is_file() => return Err(DestinationError::NotAFile(path.to_owned())),
        Ok(_) if replace == Replace::No => return Err(DestinationError::Exists(path.to_owned())),
        Err(cause) if cause.kind() != ErrorKind::NotFound => return Err(not_writable(cause)),
        _ => {}
    }

    let mut warnings = Vec::new();
    if let Some(service) = sync_service(&real_folder).or_else(|| sync_service(folder)) {
        warnings.push(Warning::CloudSynced { service });
    }
    if !try_writing(folder).map_err(not_writable)? {
        warnings.push(Warning::NotPrivate);
    }
    Ok(warnings)
}

/// Only a real write shows a read-only or full disk. Returns whether the file stayed private.
fn try_writing(folder: &Path) -> io::Result<bool> {
    let mut probe = private_file::draft_in(folder)?;
    probe.write_all(b"\n")?;
    #[cfg(unix)]
    let private = std::os::unix::fs::MetadataExt::mode(&probe.as_file().metadata()?) & 0o077 == 0;
    #[cfg(not(unix))]
    let private = true;
    Ok(private)
}

fn sync_service(folder: &Path) -> Option<&'static str> {
    folder.iter().rev().find_map(|name| {
        let name = name.to_string_lossy().to_lowercase();
        SYNCED_FOLDERS.iter().find_map(|(known, service)| {
            // Services add the account's name: "OneDrive - Work", "Dropbox (Personal)".
            let rest = name.strip_prefix(known)?;
            (rest.is_empty() || rest.starts_with([' ', '-'])).then_some(*service)
        })
    })
}
