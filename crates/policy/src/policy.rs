//! What an agent may do: the owner's side of a permission.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use aegis_codes::Code;
use alloy_primitives::{Address, U256};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::amount::{Amount, Asset, Limit};
use crate::catalog::{Feed, Venue};
use crate::error::{InputError, Result, quoted, refuse};
use crate::time::ActiveHours;

pub const MAX_ASSETS: usize = 16;
pub const MAX_RECIPIENTS: usize = 200;
pub const MAX_VENUES: usize = 16;

/// The account stores counts in 32 bits, and keeps the largest value to mean unlimited.
pub(crate) const MAX_COUNT: u32 = u32::MAX - 1;
pub(crate) const BPS: u16 = 10_000;
/// The account reads 100% as no floor, which must be chosen by name.
pub(crate) const MAX_SLIPPAGE_BPS: u16 = BPS - 1;
pub(crate) const DEFAULT_SLIPPAGE_BPS: u16 = 300;

/// The limits that the account enforces on its agent.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Policy {
    pub actions: BTreeSet<Action>,
    /// An asset that isn't here can't leave the account, and can't be bought.
    pub assets: Vec<AssetLimits>,
    pub recipients: Recipients,
    pub venues: Vec<Venue>,
    /// The price floor: how far below the feeds' price a trade may be. Unlimited is no floor.
    pub max_slippage_bps: Limit<u16>,
    /// The network fees that the agent may make the account pay, in all. Zero on the direct route.
    pub gas_budget: Amount,
    /// None is all day.
    pub active_hours: Option<ActiveHours>,
    /// The last second at which the agent may act. [`Timestamp::MAX`] is no expiry.
    pub valid_until: Timestamp,
}

impl Policy {
    /// Whether the agent can do anything that the price floor guards.
    pub(crate) fn trades(&self) -> bool {
        trades(&self.actions)
    }

    pub(crate) fn has_price_floor(&self) -> bool {
        self.trades() && self.max_slippage_bps != Limit::Unlimited
    }

    /// Whether there is anyone whom the agent can pay.
    pub(crate) fn pays(&self) -> bool {
        self.actions.contains(&Action::Transfer) && self.recipients != Recipients::NOBODY
    }

    pub fn may_pay(&self, address: Address) -> bool {
        self.pays() && (self.recipients == Recipients::Anyone || self.recipients.listed().contains(&address))
    }

    /// The floor is judged from balances, so money that arrives during a swap counts as its output.
    pub fn floor_can_be_fooled(&self) -> bool {
        self.actions.contains(&Action::Swap) && self.has_price_floor()
    }

    pub(crate) fn spendable(&self) -> impl Iterator<Item = &AssetLimits> {
        self.assets.iter().filter(|limits| limits.can_leave())
    }
}

pub(crate) fn trades(actions: &BTreeSet<Action>) -> bool {
    actions.contains(&Action::Swap) || actions.contains(&Action::Liquidity)
}

/// One asset's limits, in its smallest unit. Caps are inclusive, and days are UTC days.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AssetLimits {
    pub asset: Asset,
    pub per_tx: Limit<U256>,
    pub daily: Limit<U256>,
    /// For the permission's whole life.
    pub total: Limit<U256>,
    /// Transactions a day.
    pub tx_count: Limit<u32>,
    /// This amount or more waits for the owner.
    pub ask_from: Option<U256>,
    /// Set only where the price floor or a budget in dollars needs it.
    pub feed: Option<Feed>,
}

impl AssetLimits {
    /// An asset that the agent may receive, and never spend.
    pub(crate) fn receive_only(asset: Asset) -> Self {
        let nothing = Limit::Capped(U256::ZERO);
        Self {
            asset,
            per_tx: nothing,
            daily: nothing,
            total: Limit::Unlimited,
            tx_count: Limit::Unlimited,
            ask_from: None,
            feed: None,
        }
    }

    /// The most that can leave in one UTC day, whichever limit binds first.
    pub(crate) fn most_in_a_day(&self) -> Limit<U256> {
        let by_count = match (self.per_tx, self.tx_count) {
            (Limit::Capped(U256::ZERO), _) | (_, Limit::Capped(0)) => Limit::Capped(U256::ZERO),
            (Limit::Capped(each), Limit::Capped(count)) => {
                Limit::Capped(each.saturating_mul(U256::from(count)))
            }
            _ => Limit::Unlimited,
        };
        by_count.min(self.daily).min(self.total)
    }

    /// The feed that a price floor can rest on. Counting as 1 dollar serves only budgets.
    pub fn market_feed(&self) -> Option<Feed> {
        self.feed.filter(|feed| *feed != Feed::ONE_DOLLAR)
    }

    pub fn can_leave(&self) -> bool {
        self.most_in_a_day() != Limit::Capped(U256::ZERO)
    }
}

/// Whom the agent may pay.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Recipients {
    Anyone,
    /// An empty list is nobody.
    Only(Vec<Address>),
}

impl Recipients {
    pub const NOBODY: Self = Self::Only(Vec::new());

    pub fn listed(&self) -> &[Address] {
        match self {
            Self::Anyone => &[],
            Self::Only(addresses) => addresses,
        }
    }
}

/// A kind of thing that an agent may do.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Action {
    Transfer,
    Swap,
    Wrap,
    Liquidity,
    Lend,
}

impl Action {
    pub(crate) const ALL: [Self; 5] = [Self::Transfer, Self::Swap, Self::Wrap, Self::Liquidity, Self::Lend];

    /// As in a policy file.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Transfer => "transfer",
            Self::Swap => "swap",
            Self::Wrap => "wrap",
            Self::Liquidity => "liquidity",
            Self::Lend => "lend",
        }
    }
}

/// How the agent's actions reach the chain.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Route {
    /// The agent key sends transactions, and pays their fees.
    Direct,
    /// The agent hands UserOperations to a bundler, and the account pays.
    Bundler,
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Direct => "direct",
            Self::Bundler => "bundler",
        })
    }
}

impl FromStr for Route {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self> {
        match text.trim().to_ascii_lowercase().as_str() {
            "direct" => Ok(Self::Direct),
            // The owner's gateway then acts as the bundler.
            "bundler" | "gateway" => Ok(Self::Bundler),
            _ => refuse(
                Code::UnknownRoute,
                format!("{} is not a route. Use direct, gateway or bundler.", quoted(text)),
            ),
        }
    }
}
