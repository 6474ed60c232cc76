use serde::Serialize;
use ts_rs::TS;

use super::{Money, Party};

/// Who else acts for one owner on one network.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct TeamView {
    pub network: String,
    pub network_label: String,
    pub practice: bool,
    pub owner: String,
    pub members: Vec<MemberView>,
    /// The address that may ask for a new owner.
    pub recovery: Option<Party>,
    pub change: Option<OwnerChange>,
    /// Why none of that could be read. It is then unknown, not empty.
    pub problem: Option<crate::Error>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct MemberView {
    pub address: String,
    pub label: Option<String>,
    /// Whether it is this computer's guardian.
    pub this_computer: bool,
    pub freezes: bool,
    pub approves: Option<MemberLimits>,
}

/// What a member may approve, over all the owner's agents.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct MemberLimits {
    pub each: Money,
    pub daily: Money,
    pub left_today: Money,
}

/// A change of owner that stands.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct OwnerChange {
    pub to: Party,
    /// From when the new owner can take over.
    pub ready_at: String,
    /// Whether that time has come, by the chain's clock.
    pub ready: bool,
    pub accepted: bool,
    /// Whether the recovery address asked for it, and not the owner.
    pub by_recovery: bool,
}

/// That the agents of an owner on this computer are about to change hands, or have.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct OwnerNotice {
    pub network: String,
    /// As this computer lists them.
    pub owner: String,
    pub to: String,
    /// From when they can be taken over. `None` if they have been.
    pub from: Option<String>,
    pub message: String,
}
