//! Orders about who else acts for an owner, and who becomes the owner.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The wallet that signs is the owner's, unless a variant names the `owner` apart. Where that is blank, it is the one
/// other owner whose agents this computer lists on the network.
#[derive(Clone, Debug, Deserialize, Serialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
#[non_exhaustive]
pub enum TeamOrder {
    /// A power that the member has already, and that isn't named here, stays.
    AddMember {
        address: String,
        freeze: bool,
        /// The most for one approval, as in "200 USDC". Blank, with `daily`, for a member who approves nothing.
        each: String,
        daily: String,
    },
    /// Ends every power of theirs.
    RemoveMember {
        address: String,
    },
    /// By a member: freezes every agent of the owner's.
    FreezeAsMember {
        owner: String,
    },
    /// `None` is nobody.
    SetRecovery {
        address: Option<String>,
    },
    /// The new owner can take over after 2 days.
    ChangeOwner {
        to: String,
    },
    /// By the recovery address. The new owner can take over after 14 days.
    RecoverOwner {
        owner: String,
        to: String,
    },
    CancelChange,
    /// By the new owner, at any time.
    AcceptChange {
        owner: String,
    },
    /// By the new owner, once the delay is over: as many accounts as one transaction holds.
    TakeOver {
        owner: String,
    },
}

impl TeamOrder {
    pub(super) fn kind(&self) -> &'static str {
        match self {
            Self::AddMember { .. } | Self::RemoveMember { .. } => "members",
            Self::FreezeAsMember { .. } => "freeze",
            _ => "owner",
        }
    }

    /// It only takes power away, so it waits for no other order.
    pub(super) fn is_stop(&self) -> bool {
        matches!(self, Self::FreezeAsMember { .. } | Self::CancelChange)
    }
}
