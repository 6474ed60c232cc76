//! An account's events in words, for the activity, the incident report and held actions.

use aegis_chain::{ENTRY_POINT, Event, Operation};
use aegis_policy::{Amount, capitalised};
use aegis_store::journal::{ActivityKind, ActivityRecord};
use alloy::primitives::Address;
use jiff::Timestamp;

use crate::error::Result;
use crate::link::Link;

#[derive(Debug)]
pub(crate) struct Deed {
    /// For programs.
    pub(crate) what: &'static str,
    /// In the past tense, with no subject, and leading up to the party: "paid 10 USDC to".
    pub(crate) text: String,
    pub(crate) party: Option<Address>,
    pub(crate) amounts: Vec<Amount>,
}

impl Deed {
    pub(crate) fn new(what: &'static str, text: impl Into<String>) -> Self {
        Self { what, text: text.into(), party: None, amounts: Vec::new() }
    }

    pub(crate) fn with(self, party: Address) -> Self {
        Self { party: Some(party), ..self }
    }

    pub(crate) fn of(self, amount: Amount) -> Self {
        Self { amounts: vec![amount], ..self }
    }

    /// As an order of no agent's, from no source yet.
    pub(crate) fn record(self, network: &str, at: Timestamp) -> ActivityRecord {
        ActivityRecord {
            source: String::new(),
            network: network.into(),
            agent: None,
            at,
            block: None,
            kind: ActivityKind::Order,
            what: self.what.into(),
            text: capitalised(&self.text),
            party: self.party,
            amounts: self.amounts,
            transaction: None,
        }
    }
}

impl std::fmt::Display for Deed {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.text)?;
        self.party.iter().try_for_each(|party| write!(formatter, " {party}"))
    }
}

impl Link {
    pub(crate) async fn deed(&mut self, event: &Event) -> Result<Deed> {
        Ok(match *event {
            Event::Acted { operation, party, ref spent } => {
                let mut amounts = Vec::new();
                for &(asset, units) in spent {
                    amounts.push(self.amount(asset, units).await?);
                }
                Deed { party: Some(party), ..action(operation, amounts) }
            }
            Event::Created(key) => Deed::new("create", "created its account, for the key").with(key),
            Event::LimitsSet => Deed::new("limits", "changed its limits"),
            Event::GasBudgetRenewed => Deed::new("gas_budget", "renewed its gas budget"),
            Event::GasFunded { key, deposit } => {
                let parts = [(key, "on its key"), (deposit, "in its deposit")].into_iter();
                let parts = parts.filter(|(units, _)| !units.is_zero());
                let parts: Vec<_> =
                    parts.map(|(units, place)| format!("{} {place}", self.coin(units))).collect();
                Deed::new("gas", format!("put {}", parts.join(" and ")))
                    .of(self.coin(key.saturating_add(deposit)))
            }
            Event::Approved { asset, amount, party } => {
                let amount = self.amount(asset, amount).await?;
                Deed::new("approve", format!("approved up to {amount}, once, for")).with(party).of(amount)
            }
            Event::KeySet(key) => Deed::new("rotate", "gave it the new key").with(key),
            Event::Frozen => Deed::new("freeze", "frozen"),
            Event::Unfrozen => Deed::new("unfreeze", "unfroze it"),
            Event::Revoked => Deed::new("revoke", "revoked for good"),
            Event::Withdrawn { asset: ENTRY_POINT, amount } => {
                Deed::new("withdraw", format!("withdrew the deposit of {}", self.coin(amount)))
                    .of(self.coin(amount))
            }
            Event::Withdrawn { asset, amount } => {
                let amount = self.amount(asset, amount).await?;
                Deed::new("withdraw", format!("withdrew {amount}")).of(amount)
            }
            Event::NftWithdrawn { collection, id } => {
                Deed::new("withdraw", format!("withdrew position {id} of")).with(collection)
            }
        })
    }
}

fn action(operation: Operation, amounts: Vec<Amount>) -> Deed {
    let sums: Vec<_> = amounts.iter().map(Amount::to_string).collect();
    let sums = if sums.is_empty() { "nothing".into() } else { sums.join(" and ") };
    let (what, text) = match operation {
        Operation::Pay => ("pay", format!("paid {sums} to")),
        Operation::Deposit => ("deposit", format!("deposited {sums} for gas at")),
        Operation::Wrap => ("wrap", format!("wrapped {sums} at")),
        Operation::Unwrap => ("unwrap", format!("unwrapped {sums} at")),
        Operation::Swap => ("swap", format!("swapped {sums} at")),
        Operation::AddLiquidity => ("liquidity", format!("added {sums} to a position at")),
        Operation::Supply => ("lend", format!("lent {sums} at")),
        Operation::Redeem => ("redeem", "took back a loan from".into()),
        Operation::ManagePosition => ("position", "managed a position at".into()),
        Operation::Approve | Operation::__Invalid => ("call", "called".into()),
    };
    Deed { amounts, ..Deed::new(what, text) }
}
