use std::io;
use std::path::{Path, PathBuf};

use aegis_codes::Code;
use aegis_store::data_dir::DataDirError;
use aegis_store::lock::LockError;
use aegis_store::private_file::FileError;

/// Why the practice network couldn't do what was asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Another process runs this folder's network. It can be used as it is.
    #[error("The practice network is already running in another window or terminal.")]
    AlreadyRunning,
    #[error("The practice network isn't running. Open the app, or run `aegis-owner practice up`.")]
    NotRunning,
    #[error(
        "The practice network can't listen on port {port}: {cause}. \
         Stop the program that uses it, or run `aegis-owner practice up --port N` with another port."
    )]
    PortTaken { port: u16, cause: io::Error },
    #[error(
        "The practice network needs `{0}`, which wasn't found. Install Node.js 20 or later with npm, and try again."
    )]
    NodeMissing(&'static str),
    #[error("The practice network's tools couldn't be installed: {0}")]
    Install(String),
    #[error(
        "The practice network stopped unexpectedly ({reason}). \
         If it won't start again, delete {} to start afresh.",
        folder.display()
    )]
    Exited { reason: String, folder: PathBuf },
    #[error("The practice network refused a request: {0}")]
    Refused(String),
    #[error("{} is damaged. Delete the folder that holds it to start afresh.", .0.display())]
    Damaged(PathBuf),
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    DataDir(#[from] DataDirError),
    #[error(transparent)]
    Lock(#[from] LockError),
}

impl Error {
    /// A stable name for scripts and the window.
    pub fn code(&self) -> &'static str {
        self.kind().as_str()
    }

    pub fn kind(&self) -> Code {
        match self {
            Self::AlreadyRunning => Code::PracticeAlreadyRunning,
            Self::NotRunning => Code::PracticeNotRunning,
            Self::PortTaken { .. } => Code::PortTaken,
            Self::NodeMissing(_) => Code::NpmMissing,
            Self::Install(_) => Code::PracticeInstallFailed,
            Self::Exited { .. } => Code::PracticeExited,
            Self::Refused(_) => Code::PracticeRefused,
            Self::Damaged(_) => Code::PracticeDamaged,
            Self::File(error) => error.kind(),
            Self::DataDir(error) => error.kind(),
            Self::Lock(error) => error.kind(),
        }
    }

    pub(crate) fn file(path: &Path) -> impl FnOnce(io::Error) -> Self {
        |cause| FileError::Io { action: "use", path: path.to_owned(), cause }.into()
    }

    pub(crate) fn launching(program: &'static str) -> impl FnOnce(io::Error) -> Self {
        move |cause| match cause.kind() {
            io::ErrorKind::NotFound => Self::NodeMissing(program),
            _ => FileError::Io { action: "run", path: program.into(), cause }.into(),
        }
    }
}

pub(crate) type Result<T> = std::result::Result<T, Error>;
