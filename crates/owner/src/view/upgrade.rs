use serde::Serialize;
use ts_rs::TS;

/// Why an agent should move to the newest contracts.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct UpgradeAdvice {
    pub agent: String,
    /// Whether a known fault lets it lose more than its limits say.
    pub at_risk: bool,
    /// Sentences, the gravest first.
    pub reasons: Vec<String>,
    /// A sentence, if its limits rest on a protocol or a price feed that those contracts don't know.
    pub needs_trust: Option<String>,
}
