//! What a command ends with: JSON for programs or text for people, and an exit status.

use std::io::Write;

use aegis_owner_core::Error;
use serde::Serialize;
use serde_json::{Value, json};

use crate::terminal::say;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Status {
    Done = 0,
    Failed = 1,
    WrongUsage = 2,
    Unconfirmed = 3,
}

#[derive(Debug)]
pub(crate) struct Report {
    pub(crate) status: Status,
    json: Value,
    text: String,
    error: Option<String>,
}

impl Report {
    pub(crate) fn new(json: impl Serialize, text: impl Into<String>) -> Self {
        Self { status: Status::Done, json: json!(json), text: text.into(), error: None }
    }

    /// For a command that has printed what it had to.
    pub(crate) fn silent() -> Self {
        Self::new(Value::Null, "")
    }

    pub(crate) fn failure(error: &Error) -> Self {
        Self::new(json!({}), "").failing(error)
    }

    /// Keeps what did succeed beside the error.
    pub(crate) fn failing(self, error: &Error) -> Self {
        Self { status: Status::Failed, error: Some(error.message.clone()), ..self.with("error", error) }
    }

    pub(crate) fn with(mut self, key: &str, value: impl Serialize) -> Self {
        if let Value::Object(fields) = &mut self.json {
            fields.insert(key.into(), json!(value));
        }
        self
    }

    pub(crate) fn followed_by(self, paragraph: &str) -> Self {
        Self { text: format!("{}\n\n{paragraph}", self.text), ..self }
    }

    pub(crate) fn print(&self, json: bool) {
        let output =
            if json && !self.json.is_null() { self.json.to_string() } else { self.text.trim_end().into() };
        if !output.is_empty() {
            // A closed pipe must not turn an order that was done into a panic.
            let _ = writeln!(std::io::stdout(), "{output}");
        }
        if let (Some(error), false) = (&self.error, json) {
            say(&format!("Error: {error}"));
        }
    }
}
