use aegis_policy::Amount;
use jiff::Timestamp;
use serde::Serialize;
use ts_rs::TS;

use super::{Money, Party};
use crate::ActivityKind;

/// Rows, and the periods that may have more.
#[derive(Clone, Debug, Serialize, TS)]
#[non_exhaustive]
pub struct ActivityReport {
    /// Newest first.
    pub rows: Vec<ActivityEntry>,
    /// The filter's `before` for the next page, if there is one.
    pub next: Option<String>,
    pub gaps: Vec<HistoryGap>,
}

/// A row, with what release 0.1.0's [`ActivityRow`] has no room for.
#[derive(Clone, Debug, Serialize, TS)]
#[non_exhaustive]
pub struct ActivityEntry {
    #[serde(flatten)]
    pub row: ActivityRow,
    /// The agent's own words.
    pub memo: Option<String>,
}

/// With no gaps, the spending is exact.
#[derive(Clone, Debug, Serialize, TS)]
#[non_exhaustive]
pub struct SpendingReport {
    pub spending: Vec<Spending>,
    pub gaps: Vec<HistoryGap>,
}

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

/// A period in which the stored activity lacks something, or may.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct HistoryGap {
    pub agent: String,
    pub network: String,
    /// `None` is from the account's creation.
    pub since: Option<String>,
    /// `None` is until now: the account hasn't been looked at, so the amounts aren't known either.
    pub until: Option<String>,
    pub reason: GapReason,
    /// What the account's counters say that the agent spent, beyond the rows.
    pub spent: Vec<Quantity>,
    /// What left the account otherwise, beyond the rows.
    pub withdrawn: Vec<Quantity>,
    /// How many of the owner's orders, and freezes, have no row.
    pub orders: u32,
    /// Whether the spending by day may be wrong in this period.
    pub hides_spending: bool,
    /// Of the period's blocks.
    pub percent_read: u8,
    /// In sentences: what is missing, why, and how to get it.
    pub what: String,
    pub why: String,
    pub remedy: String,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum GapReason {
    Unread,
    /// The RPCs couldn't be reached, or were limiting requests.
    Failed,
    NoLogs,
    Pruned,
    /// The logs were read, and the account's counters disagree with them.
    Unconfirmed,
    /// The account is on another system, and the chain logs only some of what it does. Nothing fills this one.
    Unlogged,
}

impl HistoryGap {
    /// "from 2027-01-03 09:15 to 2027-01-20 18:00 UTC".
    pub fn period(&self) -> String {
        let minute = |time: &Option<String>| {
            Some(time.as_ref()?.parse::<Timestamp>().ok()?.strftime("%Y-%m-%d %H:%M").to_string())
        };
        match (minute(&self.since), minute(&self.until)) {
            (Some(since), Some(until)) if since == until => format!("at {since} UTC"),
            (Some(since), Some(until)) => format!("from {since} to {until} UTC"),
            (Some(since), None) => format!("since {since} UTC"),
            (None, _) => "since its creation".into(),
        }
    }
}

impl std::fmt::Display for HistoryGap {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { agent, what, why, remedy, .. } = self;
        write!(formatter, "The history of {agent} has a gap {}. {what} {why} {remedy}", self.period())
    }
}
