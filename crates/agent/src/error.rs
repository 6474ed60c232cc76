//! What goes wrong: a stable code for programs, and a message that holds no secret.

use aegis_codes::Code;
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Clone, Debug, JsonSchema, Serialize)]
pub(crate) struct Error {
    pub(crate) code: &'static str,
    pub(crate) message: String,
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code: code.as_str(), message: message.into() }
    }

    pub(crate) fn is(&self, code: Code) -> bool {
        self.code == code.as_str()
    }

    /// Adds a sentence.
    pub(crate) fn and(mut self, more: &str) -> Self {
        self.message = format!("{} {more}", self.message);
        self
    }
}

pub(crate) fn refuse<T>(code: Code, message: impl Into<String>) -> Result<T> {
    Err(Error::new(code, message))
}

macro_rules! keeps_its_code {
    ($($source:ty),*) => {$(
        impl From<$source> for Error {
            fn from(error: $source) -> Self {
                // A key that was pasted in place of a path is quoted in the message.
                let message = Some(error.to_string()).filter(|it| !aegis_policy::looks_secret(it));
                let message = message.unwrap_or_else(|| "that file can't be used, and its name looks like a key".into());
                let stop = if message.ends_with('.') { "" } else { "." };
                Self::new(error.kind(), format!("{}{stop}", aegis_policy::capitalised(&message)))
            }
        }
    )*};
}

keeps_its_code!(
    aegis_handoff::HandoffError,
    aegis_store::data_dir::DataDirError,
    aegis_store::lock::LockError,
    aegis_store::private_file::FileError
);

impl From<aegis_chain::Error> for Error {
    fn from(error: aegis_chain::Error) -> Self {
        Self::new(error.kind(), error.to_string())
    }
}

impl From<aegis_policy::InputError> for Error {
    fn from(error: aegis_policy::InputError) -> Self {
        Self::new(error.kind(), error.to_string())
    }
}
