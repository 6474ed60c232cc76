//! What the window and the command line show. Amounts are text, and no secret is in any of it.

mod activity;
mod agent;
mod alerts;
mod care;
mod elsewhere;
mod incident;
mod network;
mod order;
mod safe;
mod status;
mod team;
#[cfg(test)]
mod tests;
mod upgrade;
mod ways_on;

use aegis_policy::{Amount, Echo, Policy, Warning};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use aegis_policy::Line;

pub use self::team::*;
pub use self::upgrade::UpgradeAdvice;
pub use self::{
    activity::*, agent::*, alerts::*, care::*, elsewhere::*, incident::*, network::*, order::*, safe::*,
    status::*, ways_on::*,
};

#[derive(Clone, Debug, Deserialize, Serialize, TS)]
pub struct Money {
    /// In base units: "10500000".
    pub units: String,
    /// In words: "10.5 USDC".
    pub text: String,
}

impl Money {
    fn is_zero(&self) -> bool {
        self.units == "0"
    }
}

impl From<Amount> for Money {
    fn from(amount: Amount) -> Self {
        Self { units: amount.units.to_string(), text: amount.to_string() }
    }
}

/// An address, and what this computer knows it as.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Party {
    pub address: String,
    pub label: Option<String>,
}

pub(crate) fn line(label: impl Into<String>, text: impl ToString) -> Line {
    Line { label: label.into(), text: text.to_string() }
}

pub(crate) fn worst_case(policy: &Policy, now: Timestamp) -> Vec<String> {
    as_sentences(policy.worst_case(now))
}

pub(crate) fn as_sentences(lines: Vec<Line>) -> Vec<String> {
    lines.into_iter().map(|line| format!("{}: {}", line.label, line.text)).collect()
}

pub(crate) fn warning(code: &str, message: impl Into<String>, must_acknowledge: bool) -> Warning {
    Warning { code: code.into(), message: message.into(), must_acknowledge }
}

pub(crate) fn echo(field: impl Into<String>, text: impl ToString) -> Echo {
    Echo { field: field.into(), text: text.to_string() }
}
