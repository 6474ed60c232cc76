use std::path::PathBuf;

use aegis_policy::{Change, Echo, FieldError, Warning};
use aegis_wallets::Preview;
use serde::Serialize;
use ts_rs::TS;

use super::elsewhere::SavedSession;
use super::network::WalletView;
use super::{Line, Money};
use crate::{AgentKind, Signing};

/// An order as it will be signed, decoded from the bytes themselves.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Review {
    /// Names this review, and so these bytes, in `Owner::apply`.
    pub id: String,
    pub title: String,
    /// Blank for a change to a policy file.
    pub network_label: String,
    pub practice: bool,
    /// `None` where no wallet has a part in it.
    pub wallet: Option<WalletView>,
    /// `None` where there is no choice, as for a plain transfer.
    pub signing: Option<Signing>,
    /// How many times the owner has yet to approve on the wallet.
    pub confirmations: usize,
    pub steps: Vec<StepReview>,
    /// The most that the unsigned steps can cost in network fees.
    pub max_fee: Money,
    pub warnings: Vec<Warning>,
}

#[derive(Clone, Debug, Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct StepReview {
    pub title: String,
    pub sentence: String,
    /// For a step that sets limits: the most that the agent could cost.
    pub worst_case: Vec<String>,
    /// For a step that changes limits: before and after.
    pub comparison: Vec<Change>,
    /// Whose balance changes, and by how much: "+100 USDC".
    pub changes: Vec<Line>,
    pub details: Vec<Line>,
    pub max_fee: Option<Money>,
    /// What the wallet will show. `None` unless this step is a confirmation to come.
    pub device: Option<Preview>,
    /// For a token transfer: the address to which the token could be sent from another wallet instead.
    pub fund_from_elsewhere: Option<String>,
    /// Such a step needs nothing of the owner.
    pub by_guardian: bool,
    pub state: StepState,
}

#[derive(Clone, Copy, Debug, Default, Eq, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum StepState {
    #[default]
    Unsigned,
    Signed,
    Done,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    /// False if a transaction was sent but isn't confirmed yet: resume the order later.
    pub confirmed: bool,
    /// True if the owner's cancellation was mined, which ends the order.
    pub cancelled: bool,
    pub transactions: Vec<String>,
    /// How many times the owner approved on the wallet.
    pub confirmations: usize,
    pub handoffs: Vec<SavedHandoff>,
    pub sessions: Vec<SavedSession>,
}

impl Default for Outcome {
    /// Of an order with nothing to do.
    fn default() -> Self {
        Self {
            confirmed: true,
            cancelled: false,
            transactions: Vec::new(),
            confirmations: 0,
            handoffs: Vec::new(),
            sessions: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SavedHandoff {
    pub agent: String,
    pub kind: AgentKind,
    pub path: PathBuf,
    /// For the owner to paste to the agent. It holds no secret.
    pub message_for_agent: String,
}

/// An order that the journal holds unfinished.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct OpenOrder {
    pub id: String,
    pub title: String,
    pub network: String,
    pub agents: Vec<String>,
    pub started_at: String,
    /// Sent but not confirmed: it can be sped up or cancelled.
    pub waiting_transaction: Option<String>,
}

/// What typed fields were understood as. Fields are named by their path: "name", "funding.assets.0".
#[derive(Clone, Debug, Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct FieldCheck {
    pub echoes: Vec<Echo>,
    pub errors: Vec<FieldError>,
}

/// A policy file in words.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct PolicyCheck {
    pub summary: String,
    pub details: Vec<Line>,
    pub worst_case: Vec<String>,
    pub warnings: Vec<Warning>,
}
