use serde::Serialize;
use ts_rs::TS;

use super::Review;

/// The label of the detail that names the owner, in each step that is a Safe's.
pub(crate) const SAFE: &str = "Safe that owns it";

impl Review {
    /// The owner's address, if it is a Safe that has a part in this order. The wallet is then a co-signer's.
    pub fn safe(&self) -> Option<&str> {
        self.steps
            .iter()
            .flat_map(|step| &step.details)
            .find(|it| it.label == SAFE)
            .map(|it| it.text.as_str())
    }
}

/// A Safe as the chain has it.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SafeView {
    pub network: String,
    pub address: String,
    pub cosigners: Vec<String>,
    /// How many of them must sign.
    pub threshold: usize,
    /// Whether they may give orders in words.
    pub enrolled: bool,
    pub has_guard: bool,
}

#[derive(Clone, Debug, Serialize, TS)]
#[non_exhaustive]
pub struct KnownSafe {
    pub network: String,
    pub address: String,
    /// The co-signer that signs on this computer.
    pub wallet: String,
}

/// An open order that can't go on without a Safe.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SafeWait {
    pub order: String,
    pub title: String,
    pub safe: String,
    pub network_label: String,
    /// A name for its file.
    pub file_name: String,
    /// `None` where it waits for the Safe to run a batch from its Transaction Builder.
    pub signatures: Option<Signatures>,
    /// Whether the Safe has done its part, so that resuming the order takes it further.
    pub is_ready: bool,
}

/// Who has signed an order of a Safe's.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Signatures {
    pub signed: Vec<String>,
    /// The Safe's other co-signers.
    pub unsigned: Vec<String>,
    /// How many more it takes.
    pub missing: usize,
    /// When the order becomes void.
    pub deadline: String,
}

/// An order's file, checked against the chain.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct OrderFileView {
    pub network: String,
    pub safe: String,
    pub signatures: Signatures,
}
