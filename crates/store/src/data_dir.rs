//! The folder that holds everything the app keeps.

use std::path::{Path, PathBuf};

use aegis_codes::Code;

use crate::private_file::{self, FileError};

/// Why the data folder can't be used.
#[derive(Debug, thiserror::Error)]
pub enum DataDirError {
    #[error("this system names no folder for app data: choose one with --data-dir")]
    NoDefault,
    #[error("the data folder can't be used: {0}")]
    Unusable(#[from] FileError),
}

impl DataDirError {
    /// A stable name for scripts and the window.
    pub fn code(&self) -> &'static str {
        self.kind().as_str()
    }

    pub fn kind(&self) -> Code {
        match self {
            Self::NoDefault => Code::DataDirUnknown,
            Self::Unusable(_) => Code::DataDirUnusable,
        }
    }
}

/// A data folder that exists.
#[derive(Clone, Debug)]
pub struct DataDir(PathBuf);

impl DataDir {
    /// Opens `chosen`, or `aegis-owner` in the system's local data folder, creating it owner-only if need be.
    pub fn open(chosen: Option<PathBuf>) -> Result<Self, DataDirError> {
        let path = chosen
            .or_else(|| Some(dirs::data_local_dir()?.join("aegis-owner")))
            .ok_or(DataDirError::NoDefault)?;
        let path = std::path::absolute(&path).map_err(FileError::io("find", &path))?;
        private_file::create_dir(&path)?;
        Ok(Self(path))
    }

    /// The folder's absolute path.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// A folder inside this one, created owner-only if need be.
    pub fn subfolder(&self, name: &str) -> Result<PathBuf, DataDirError> {
        let path = self.0.join(name);
        private_file::create_dir(&path)?;
        Ok(path)
    }
}
