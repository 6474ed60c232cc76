use std::path::PathBuf;

use aegis_policy::Warning;
use serde::Serialize;
use ts_rs::TS;

use super::{Line, Money};
use crate::error::Error;
use crate::{AgentKind, SessionModule};

/// What only an agent on another system has.
#[derive(Clone, Debug, Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Elsewhere {
    /// What its kind can't do, or this app can't do for it.
    pub cannot: Vec<String>,
    pub warnings: Vec<Warning>,
    pub sessions: Vec<SessionView>,
    /// With the EntryPoint, for fees.
    pub deposit: Option<Money>,
    /// ChainGPT's policy file.
    pub file: Option<PathBuf>,
}

/// A Smart Session as the chain has it, whoever granted it.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SessionView {
    pub id: String,
    pub module: SessionModule,
    /// Whether its key can still do anything.
    pub live: bool,
    /// Whether the caps are the whole truth.
    pub capped: bool,
    pub summary: String,
    pub caps: Vec<Allowance>,
    pub details: Vec<Line>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Allowance {
    pub cap: Money,
    pub left: Money,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct SavedSession {
    pub id: String,
    pub path: PathBuf,
}

/// How a stop went for one agent on another system.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct OtherStop {
    pub name: String,
    pub kind: AgentKind,
    /// True only if the chain, or a fresh read of its policy file, says so.
    pub stopped: bool,
    /// It takes a device or a management key: go on with `Owner::stop_with_owner`.
    pub needs_owner: bool,
    /// Why it isn't known to be stopped.
    pub problem: Option<Error>,
    pub transactions: Vec<String>,
    pub confirmations: usize,
    /// What the stop doesn't end.
    pub warnings: Vec<Warning>,
}
