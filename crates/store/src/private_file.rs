//! Files and folders that only their owner can read.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use aegis_codes::Code;
use tempfile::NamedTempFile;

#[cfg_attr(unix, path = "private_file/unix.rs")]
#[cfg_attr(windows, path = "private_file/windows.rs")]
mod os;

/// Whether a write may take the place of an existing file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Replace {
    Yes,
    No,
}

/// Why a file couldn't be read or written. No variant holds any of its contents.
#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("{} doesn't exist", .0.display())]
    NotFound(PathBuf),
    #[error("{} already exists, and was left as it is", .0.display())]
    Exists(PathBuf),
    #[error("{} is not an ordinary file", .0.display())]
    NotAFile(PathBuf),
    #[error("{} is larger than the limit of {max_bytes} bytes", path.display())]
    TooLarge { path: PathBuf, max_bytes: u64 },
    #[error("can't {action} {}: {cause}", path.display())]
    Io { action: &'static str, path: PathBuf, cause: io::Error },
}

impl FileError {
    /// A stable name for scripts and the window.
    pub fn code(&self) -> &'static str {
        self.kind().as_str()
    }

    pub fn kind(&self) -> Code {
        match self {
            Self::NotFound(_) => Code::FileNotFound,
            Self::Exists(_) => Code::FileExists,
            Self::NotAFile(_) => Code::NotAFile,
            Self::TooLarge { .. } => Code::FileTooLarge,
            Self::Io { .. } => Code::FileIo,
        }
    }

    pub(crate) fn io(action: &'static str, path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Io { action, path: path.to_owned(), cause }
    }
}

/// Writes a whole file or nothing, and returns once it is on disk. A link at `path` is never followed.
pub fn write(path: &Path, bytes: &[u8], replace: Replace) -> Result<(), FileError> {
    let mut file = NewFile::begin(path)?;
    file.append(bytes)?;
    file.finish(replace)
}

/// As [`write`], a piece at a time. Nothing is at the path until it is finished.
#[derive(Debug)]
pub struct NewFile<'a> {
    path: &'a Path,
    draft: NamedTempFile,
}

impl<'a> NewFile<'a> {
    pub fn begin(path: &'a Path) -> Result<Self, FileError> {
        Ok(Self { path, draft: draft_in(folder_of(path)).map_err(FileError::io("write", path))? })
    }

    pub fn append(&mut self, bytes: &[u8]) -> Result<(), FileError> {
        self.draft.write_all(bytes).map_err(FileError::io("write", self.path))
    }

    pub fn finish(self, replace: Replace) -> Result<(), FileError> {
        let Self { path, draft } = self;
        let failed = FileError::io("write", path);
        draft.as_file().sync_all().map_err(&failed)?;
        let placed = match replace {
            Replace::Yes => draft.persist(path),
            Replace::No => draft.persist_noclobber(path),
        };
        placed.map_err(|refusal| match refusal.error.kind() {
            ErrorKind::AlreadyExists => FileError::Exists(path.to_owned()),
            _ => failed(refusal.error),
        })?;
        os::sync_folder(folder_of(path)).map_err(failed)
    }
}

/// Adds to the end of a file, which is created owner-only if need be. It doesn't wait for the disk.
pub fn append(path: &Path, bytes: &[u8]) -> Result<(), FileError> {
    // If this fails and the file isn't there already, opening it fails too.
    drop(os::create_file(path));
    let file = File::options().append(true).open(path);
    file.and_then(|mut file| file.write_all(bytes)).map_err(FileError::io("write", path))
}

/// Creates a folder and its missing parents, each owner-only. One that exists keeps its permissions.
pub fn create_dir(path: &Path) -> Result<(), FileError> {
    if path.is_dir() {
        return Ok(());
    }
    let parent = folder_of(path);
    if parent != path && !parent.exists() {
        create_dir(parent)?;
    }
    match os::create_folder(path) {
        // Another process got there first.
        Err(_) if path.is_dir() => Ok(()),
        created => created.and_then(|()| os::sync_folder(parent)),
    }
    .map_err(FileError::io("create the folder", path))
}

/// Reads an ordinary file of at most `max_bytes`.
pub fn read(path: &Path, max_bytes: u64) -> Result<Vec<u8>, FileError> {
    let failed = |cause: io::Error| match cause.kind() {
        ErrorKind::NotFound => FileError::NotFound(path.to_owned()),
        _ => FileError::io("read", path)(cause),
    };
    // Checked before opening, because opening a pipe waits for a writer.
    if !fs::metadata(path).map_err(failed)?.is_file() {
        return Err(FileError::NotAFile(path.to_owned()));
    }
    let mut bytes = Vec::new();
    let file = File::open(path).map_err(failed)?;
    file.take(max_bytes.saturating_add(1)).read_to_end(&mut bytes).map_err(failed)?;
    if bytes.len() as u64 > max_bytes {
        return Err(FileError::TooLarge { path: path.to_owned(), max_bytes });
    }
    Ok(bytes)
}

/// Removes a file for good. One that is already gone is no error.
pub fn remove(path: &Path) -> Result<(), FileError> {
    match fs::remove_file(path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.and_then(|()| os::sync_folder(folder_of(path))),
    }
    .map_err(FileError::io("remove", path))
}

/// An empty owner-only file that disappears unless it is persisted.
pub(crate) fn draft_in(folder: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().prefix(".aegis-owner-").make_in(folder, os::create_file)
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
