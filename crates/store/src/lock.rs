//! Named locks, shared by every process that uses one data folder.

use std::fs::{File, TryLockError};
use std::io;

use aegis_codes::Code;
use alloy_primitives::keccak256;

use crate::data_dir::{DataDir, DataDirError};

/// Why it is unknown whether a lock is free.
#[derive(Debug, thiserror::Error)]
pub enum LockError {
    #[error(transparent)]
    DataDir(#[from] DataDirError),
    #[error("can't take a lock in the data folder: {0}")]
    Io(io::Error),
}

impl LockError {
    /// A stable name for scripts and the window.
    pub fn code(&self) -> &'static str {
        self.kind().as_str()
    }

    pub fn kind(&self) -> Code {
        match self {
            Self::DataDir(error) => error.kind(),
            Self::Io(_) => Code::LockFailed,
        }
    }
}

/// Held until it is dropped or its process ends, however that happens.
#[derive(Debug)]
#[must_use = "the lock is released when it is dropped"]
pub struct Lock(File);

impl Lock {
    /// Takes the lock without waiting. `None` means that it is held, by another process or by this one.
    pub fn try_acquire(data: &DataDir, name: &str) -> Result<Option<Self>, LockError> {
        // Hashed, so that any text is a file name. The file is never removed: two processes could
        // then lock different files of one name.
        let path = data.subfolder("locks")?.join(format!("{:x}.lock", keccak256(name)));
        let file =
            File::options().write(true).create(true).truncate(false).open(path).map_err(LockError::Io)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(LockError::Io(cause)),
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing isn't enough while a child that is being started still shares the descriptor.
        let _ = self.0.unlock();
    }
}
