use aegis_policy::FieldError;
use serde::Serialize;
use ts_rs::TS;

/// A stable code for programs, and a message for the owner that holds no secret.
#[derive(Clone, Debug, Serialize, TS, thiserror::Error)]
#[error("{message}")]
#[ts(rename = "OwnerError")]
pub struct Error {
    pub code: String,
    pub message: String,
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub fn new(code: &str, message: impl Into<String>) -> Self {
        Self { code: code.into(), message: message.into() }
    }

    pub(crate) fn cancelled() -> Self {
        Self::new("cancelled", "Cancelled.")
    }

    /// The chain or the journal moved on, so the reviewed bytes are no longer the ones to sign.
    pub(crate) fn stale(what_changed: &str) -> Self {
        Self::new("stale_review", format!("{what_changed} since the review. Review the order again."))
    }

    /// Adds a sentence.
    #[must_use]
    pub fn and(mut self, more: &str) -> Self {
        self.message = format!("{} {more}", self.message);
        self
    }

    pub(crate) fn at(self, field: impl Into<String>) -> FieldError {
        FieldError { field: field.into(), code: self.code, message: self.message }
    }
}

pub(crate) fn refuse<T>(code: &str, message: impl Into<String>) -> Result<T> {
    Err(Error::new(code, message))
}

impl From<Vec<FieldError>> for Error {
    fn from(errors: Vec<FieldError>) -> Self {
        let messages: Vec<_> = errors.iter().map(|error| error.message.as_str()).collect();
        Self::new(errors.first().map_or("invalid_input", |error| &error.code), messages.join(" "))
    }
}

impl From<serde_json::Error> for Error {
    /// Only the place is given: serde quotes values, and a settings file holds credentials.
    fn from(error: serde_json::Error) -> Self {
        let (line, column) = (error.line(), error.column());
        Self::new("damaged_data", format!("Saved data is malformed at line {line}, column {column}."))
    }
}

macro_rules! keeps_its_code {
    ($($source:ty),* $(,)?) => {$(
        impl From<$source> for Error {
            fn from(error: $source) -> Self {
                Self::new(error.code(), error.to_string())
            }
        }
    )*};
}

keeps_its_code!(
    aegis_alerts::Error,
    aegis_chain::Error,
    aegis_chaingpt::PolicyError,
    aegis_handoff::HandoffError,
    aegis_hosted::Error,
    aegis_nexus::Error,
    aegis_policy::InputError,
    aegis_practice::Error,
    aegis_store::data_dir::DataDirError,
    aegis_store::destination::DestinationError,
    aegis_store::journal::JournalError,
    aegis_store::lock::LockError,
    aegis_store::private_file::FileError,
    aegis_store::secrets::SecretError,
    aegis_wallets::WalletError,
);
