use serde::Serialize;
use ts_rs::TS;

use super::Party;

/// Whether an agent can work, check by check.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Diagnosis {
    /// Whether every check passed, or only warned.
    pub ready: bool,
    pub checks: Vec<Symptom>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Symptom {
    /// "code", "binding", "signer", "validity", "quota", "route" or "funding". "version" is there only
    /// as a warning.
    pub code: String,
    pub status: Health,
    pub message: String,
    pub remedy: Option<String>,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Health {
    Pass,
    Warn,
    Fail,
}

/// Something that wants the owner's attention, short of a tripwire.
#[derive(Clone, Debug, Serialize)]
pub struct AgentNotice {
    pub agent: String,
    pub kind: NoticeKind,
    pub message: String,
}

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum NoticeKind {
    Hold,
    Denial,
    Gas,
    Expiry,
    /// Something else has changed a ChainGPT policy file.
    PolicyFile,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct RecipientList {
    pub name: String,
    pub recipients: Vec<Party>,
    /// The agents that follow it.
    pub agents: Vec<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct GatewayView {
    /// Whether the app serves it while it is open.
    pub enabled: bool,
    pub url: String,
    /// Why it isn't running, though it is enabled.
    pub problem: Option<String>,
}

impl Diagnosis {
    pub(crate) fn of(checks: Vec<Symptom>) -> Self {
        Self { ready: checks.iter().all(|check| check.status != Health::Fail), checks }
    }
}
