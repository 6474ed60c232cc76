use aegis_policy::Amount;
use serde::Serialize;
use ts_rs::TS;

use super::{Money, Party};
use crate::ActivityKind;

#[derive(Clone, Debug, Serialize, TS)]
pub struct ActivityPage {
    /// Newest first.
    pub rows: Vec<ActivityRow>,
    /// The filter's `before` for the next page, if there is one.
    pub next: Option<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct ActivityRow {
    pub time: String,
    /// `None` for an order that concerns no one agent.
    pub agent: Option<String>,
    pub network: String,
    pub kind: ActivityKind,
    /// For programs: "pay", "swap", "freeze", or for a denial its rule.
    pub what: String,
    /// Words that lead up to the party: "Paid 10 USDC to".
    pub text: String,
    pub party: Option<Party>,
    pub amounts: Vec<Quantity>,
    pub transaction: Option<String>,
    /// The transaction's page, where the network has an explorer.
    pub link: Option<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Quantity {
    /// The zero address for the network's own coin.
    pub asset: String,
    pub symbol: String,
    /// In base units.
    pub units: String,
    /// In whole tokens: "1304.5".
    pub number: String,
}

impl From<&Amount> for Quantity {
    fn from(amount: &Amount) -> Self {
        Self {
            asset: amount.asset.address.to_string(),
            symbol: amount.asset.symbol.clone(),
            units: amount.units.to_string(),
            number: amount.number(),
        }
    }
}

/// What an agent spent of one asset.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Spending {
    pub asset: String,
    pub symbol: String,
    /// Every UTC day of the period, oldest first.
    pub days: Vec<SpendingDay>,
    pub total: Money,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct SpendingDay {
    pub date: String,
    pub spent: Money,
}
