//! The orders that came after release 0.1.0, whose `Order` can gain no variant.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{AgentKind, HandoffTarget, Limits, Order, TeamOrder, Whom};

/// Any order.
#[derive(Clone, Debug, Deserialize, Serialize, TS)]
#[serde(untagged)]
#[non_exhaustive]
pub enum AnyOrder {
    First(Order),
    Later(LaterOrder),
}

/// These are for version 2 of the contracts.
#[derive(Clone, Debug, Deserialize, Serialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
#[non_exhaustive]
pub enum LaterOrder {
    /// Moves agents that share a network and an owner to the newest contracts. It is always signed in words.
    Upgrade {
        agents: Vec<String>,
        /// A file for one agent, or a folder.
        handoff: HandoffTarget,
    },
    /// Sends the owner everything in the account that an agent had before it moved.
    WithdrawFromOldAccount {
        agent: String,
        /// Addresses of tokens to take too, that neither the limits nor the network list.
        tokens: Vec<String>,
    },
    /// Lets limits rest, 48 hours later, on protocols and price feeds that the contracts don't know.
    Trust {
        network: String,
        owner: String,
        /// Without them, those of the owner's agents that are yet to move.
        limits: Option<Limits>,
    },
    /// Lets a Safe's co-signers give orders in words, or ends that.
    EnrollSafe { network: String, safe: String, enrolled: bool },
    /// Adds a wallet's signature to the order of a Safe's that is in a file.
    Cosign {
        file: PathBuf,
        /// The address of an enrolled wallet.
        wallet: String,
    },
    /// Sends the owner part of what an account holds.
    WithdrawAmount {
        agent: String,
        /// As in "50 USDC".
        amount: String,
    },
    Team {
        network: String,
        /// The address that signs.
        wallet: String,
        order: TeamOrder,
    },
    /// Lets one held action through, within what the owner lets the member `wallet` approve.
    ApproveAsMember { hold: String, wallet: String },
    /// Any call, from a revoked account. Either `value`, in the network's coin, or `data`, in hex, may be blank.
    Execute { agent: String, to: String, value: String, data: String },
}

impl From<Order> for AnyOrder {
    fn from(order: Order) -> Self {
        Self::First(order)
    }
}

impl From<LaterOrder> for AnyOrder {
    fn from(order: LaterOrder) -> Self {
        Self::Later(order)
    }
}

impl LaterOrder {
    pub(crate) const UPGRADE: &str = "upgrade";

    /// Where it saves a file. The window lets the web view name only a place that the owner chose.
    pub fn destination(&self) -> Option<&Path> {
        // Spelled out, so that a new kind of order can't pass unchecked.
        match self {
            Self::Upgrade { handoff, .. } => Some(&handoff.path),
            Self::WithdrawFromOldAccount { .. } | Self::Trust { .. } => None,
            Self::Cosign { file, .. } => Some(file),
            Self::EnrollSafe { .. } => None,
            Self::WithdrawAmount { .. } => None,
            Self::Team { .. } | Self::ApproveAsMember { .. } | Self::Execute { .. } => None,
        }
    }
}

impl AnyOrder {
    /// The file and the wallet, if it only adds a signature to someone else's order.
    pub(crate) fn cosigning(&self) -> Option<(&Path, &str)> {
        let Self::Later(LaterOrder::Cosign { file, wallet }) = self else { return None };
        Some((file, wallet))
    }

    pub(crate) fn is_stop(&self) -> bool {
        matches!(self, Self::First(order) if order.is_stop())
            || matches!(self, Self::Later(LaterOrder::Team { order, .. }) if order.is_stop())
    }

    pub(crate) fn whom(&self) -> Whom<'_> {
        match self {
            Self::First(order) => order.whom(),
            Self::Later(_) => Whom::Kind(AgentKind::Own),
        }
    }

    pub(crate) fn kind(&self) -> &'static str {
        match self {
            Self::First(order) => order.kind(),
            Self::Later(LaterOrder::Upgrade { .. }) => LaterOrder::UPGRADE,
            Self::Later(LaterOrder::WithdrawFromOldAccount { .. }) => Order::WITHDRAW,
            Self::Later(LaterOrder::Trust { .. }) => "trust",
            Self::Later(LaterOrder::EnrollSafe { .. } | LaterOrder::Cosign { .. }) => "safe",
            Self::Later(LaterOrder::WithdrawAmount { .. }) => Order::WITHDRAW,
            Self::Later(LaterOrder::Team { order, .. }) => order.kind(),
            Self::Later(LaterOrder::ApproveAsMember { .. }) => Order::APPROVE,
            Self::Later(LaterOrder::Execute { .. }) => "execute",
        }
    }
}
