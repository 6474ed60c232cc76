use std::path::PathBuf;

use aegis_codes::Code;
use aegis_policy::{FieldError, InputError};
use aegis_store::private_file::FileError;

/// Why a policy file couldn't be read or changed. No variant holds any of its contents.
#[derive(Debug, thiserror::Error)]
pub enum PolicyError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error("nothing was changed, because no backup could be made: {0}")]
    NoBackup(FileError),
    #[error("something else has changed {} since it was opened, so it was left as it is: open it again", .0.display())]
    Changed(PathBuf),
    #[error("this policy can't be changed here until it is mended in a text editor, because {0}")]
    Corrupt(String),
    #[error("{}", each_field(.0))]
    Invalid(Vec<FieldError>),
}

impl PolicyError {
    /// A stable name for scripts and the window.
    pub fn code(&self) -> &'static str {
        self.kind().as_str()
    }

    pub fn kind(&self) -> Code {
        match self {
            Self::File(error) => error.kind(),
            Self::NoBackup(_) => Code::ChaingptNoBackup,
            Self::Changed(_) => Code::ChaingptChanged,
            Self::Corrupt(_) => Code::ChaingptCorrupt,
            Self::Invalid(_) => Code::ChaingptInvalid,
        }
    }
}

fn each_field(errors: &[FieldError]) -> String {
    errors.iter().map(|error| format!("{}: {}", error.field, error.message)).collect::<Vec<_>>().join("\n")
}

/// Why typed text was refused, before it is known for which field.
pub(crate) struct Refusal {
    pub(crate) code: Code,
    pub(crate) message: String,
}

impl Refusal {
    pub(crate) fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }

    pub(crate) fn in_field(self, field: &str) -> FieldError {
        FieldError { field: field.into(), code: self.code.as_str().into(), message: self.message }
    }
}

impl From<InputError> for Refusal {
    fn from(error: InputError) -> Self {
        Self::new(error.kind(), error.to_string())
    }
}
