//! What goes wrong. Inside the core it is a [`Failure`], which keeps its cause. Callers get an [`Error`], and the
//! log gets the cause.

use std::panic::Location;
use std::sync::Arc;

use aegis_codes::Code;
use aegis_policy::{FieldError, without_secret};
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

impl Error {
    pub fn new(code: &str, message: impl Into<String>) -> Self {
        Self { code: code.into(), message: message.into() }
    }

    pub fn of(code: Code, message: impl Into<String>) -> Self {
        Self::new(code.as_str(), message)
    }

    pub fn is(&self, code: Code) -> bool {
        self.code == code.as_str()
    }

    /// Adds a sentence.
    #[must_use]
    pub fn and(mut self, more: &str) -> Self {
        self.message = format!("{} {more}", self.message);
        self
    }
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub(crate) struct Failure {
    pub(crate) code: Code,
    pub(crate) message: String,
    #[source]
    cause: Option<Arc<dyn std::error::Error + Send + Sync>>,
    raised_at: &'static Location<'static>,
}

pub(crate) type Result<T, E = Failure> = std::result::Result<T, E>;

impl Failure {
    #[track_caller]
    pub(crate) fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), cause: None, raised_at: Location::caller() }
    }

    #[track_caller]
    pub(crate) fn cancelled() -> Self {
        Self::new(Code::Cancelled, "Cancelled.")
    }

    /// The chain or the journal moved on, so the reviewed bytes are no longer the ones to sign.
    #[track_caller]
    pub(crate) fn stale(what_changed: &str) -> Self {
        Self::new(Code::StaleReview, format!("{what_changed} since the review. Review the order again."))
    }

    /// The cause goes in the log, so it must quote no secret.
    pub(crate) fn because(self, cause: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self { cause: Some(Arc::new(cause)), ..self }
    }

    /// Adds a sentence.
    #[must_use]
    pub(crate) fn and(mut self, more: &str) -> Self {
        self.message = format!("{} {more}", self.message);
        self
    }

    pub(crate) fn at(self, field: impl Into<String>) -> FieldError {
        FieldError { field: field.into(), code: self.code.as_str().into(), message: self.message }
    }

    /// Those that the message doesn't give already, nearest first.
    fn causes(&self) -> Vec<String> {
        let causes = std::iter::successors(std::error::Error::source(self), |cause| cause.source());
        causes.map(ToString::to_string).filter(|cause| !self.message.contains(cause)).collect()
    }
}

#[track_caller]
pub(crate) fn refuse<T>(code: Code, message: impl Into<String>) -> Result<T> {
    Err(Failure::new(code, message))
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        let (code, at, causes) = (failure.code.as_str(), failure.raised_at, failure.causes());
        // A key that was pasted in place of a path is quoted in the message.
        let causes: Vec<_> = causes.iter().map(|cause| without_secret(cause)).collect();
        tracing::warn!(code, %at, ?causes, said = without_secret(&failure.message), "failed");
        Self::of(failure.code, failure.message)
    }
}

impl From<Vec<FieldError>> for Failure {
    #[track_caller]
    fn from(errors: Vec<FieldError>) -> Self {
        let messages: Vec<_> = errors.iter().map(|error| error.message.as_str()).collect();
        let code = errors.first().and_then(|error| Code::parse(&error.code));
        Self::new(code.unwrap_or(Code::InvalidInput), messages.join(" "))
    }
}

impl From<Vec<FieldError>> for Error {
    fn from(errors: Vec<FieldError>) -> Self {
        let code = errors.first().map(|error| error.code.clone());
        let error = Self::from(Failure::from(errors));
        Self { code: code.unwrap_or(error.code), ..error }
    }
}

impl From<serde_json::Error> for Failure {
    /// Only the place is kept: serde quotes values, and a settings file holds credentials.
    #[track_caller]
    fn from(error: serde_json::Error) -> Self {
        let (line, column) = (error.line(), error.column());
        Self::new(Code::DamagedData, format!("Saved data is malformed at line {line}, column {column}."))
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Failure::from(error).into()
    }
}

macro_rules! keeps_its_code {
    ($($source:ty),* $(,)?) => {$(
        impl From<$source> for Failure {
            #[track_caller]
            fn from(error: $source) -> Self {
                Self::new(error.kind(), error.to_string()).because(error)
            }
        }

        impl From<$source> for Error {
            fn from(error: $source) -> Self {
                Failure::from(error).into()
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_keeps_its_cause_and_its_place_and_an_error_shows_neither() {
        let failure =
            Failure::new(Code::FileIo, "It can't be saved.").because(std::io::Error::other("no space"));
        assert_eq!((failure.causes(), failure.raised_at.file()), (vec!["no space".to_owned()], file!()));
        let error = serde_json::to_value(Error::from(failure.and("Try again."))).unwrap();
        assert_eq!(
            error,
            serde_json::json!({ "code": "file_io", "message": "It can't be saved. Try again." })
        );
    }

    #[test]
    fn malformed_data_is_never_quoted() {
        let failure = Failure::from(serde_json::from_str::<u8>(r#""a credential""#).unwrap_err());
        assert!(!format!("{failure:?}").contains("credential"));
    }
}
