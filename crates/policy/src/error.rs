//! Why input was refused.

use std::fmt::Display;

use aegis_codes::Code;

use crate::secret::looks_secret;

/// Input that was refused. The message names the cause and the fix, and never repeats a secret.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct InputError {
    code: Code,
    message: String,
}

pub(crate) type Result<T, E = InputError> = std::result::Result<T, E>;

impl InputError {
    pub(crate) fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }

    /// A stable snake_case name for the cause.
    pub fn code(&self) -> &'static str {
        self.code.as_str()
    }

    pub fn kind(&self) -> Code {
        self.code
    }

    /// Says where the input was: a line, or a key of a file.
    pub(crate) fn at(self, place: impl Display) -> Self {
        Self { code: self.code, message: format!("{place}: {}", self.message) }
    }
}

pub(crate) fn refuse<T>(code: Code, message: impl Into<String>) -> Result<T> {
    Err(InputError::new(code, message))
}

/// The only way that raw input enters a message. Anything long enough to be a useful part of a key
/// or a seed phrase is left out, and control characters are escaped.
pub(crate) fn quoted(text: &str) -> String {
    let text = text.trim();
    let short = text.chars().count() <= 32 && text.split_whitespace().count() <= 3;
    if short && !looks_secret(text) {
        format!("\"{}\"", text.escape_debug().to_string().replace("\\'", "'"))
    } else {
        "(text not shown)".into()
    }
}
