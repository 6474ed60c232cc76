//! An account's events in words, for the activity, the incident report and held actions.

use aegis_chain::{ENTRY_POINT, Event, Operation};
use aegis_policy::{Amount, capitalised};
use aegis_store::journal::{ActivityKind, ActivityRecord};
use alloy::primitives::Address;
use jiff::Timestamp;

use crate::error::Result;
use crate::link::Link;

/// Something that happened, as the activity lists it.
#[derive(Debug)]
pub(crate) struct Entry {
    /// For programs.
    pub(crate) what: &'static str,
    /// In the past tense, with no subject, and leading up to the party: "paid 10 USDC to".
    pub(crate) text: String,
    pub(crate) party: Option<Address>,
    pub(crate) amounts: Vec<Amount>,
}

impl Entry {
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

impl std::fmt::Display for Entry {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.text)?;
        self.party.iter().try_for_each(|party| write!(formatter, " {party}"))
    }
}

pub(crate) async fn entry_for(link: &mut Link, event: &Event) -> Result<Entry> {
    Ok(match *event {
        Event::Acted { operation, party, ref spent } => {
            let mut amounts = Vec::new();
            for &(asset, units) in spent {
                amounts.push(link.amount(asset, units).await?);
            }
            Entry { party: Some(party), ..action(operation, amounts) }
        }
        Event::Created(key) => Entry::new("create", "created its account, for the key").with(key),
        Event::LimitsSet => Entry::new("limits", "changed its limits"),
        Event::GasBudgetRenewed => Entry::new("gas_budget", "renewed its gas budget"),
        Event::GasFunded { key, deposit } => {
            let parts = [(key, "on its key"), (deposit, "in its deposit")].into_iter();
            let parts = parts.filter(|(units, _)| !units.is_zero());
            let parts: Vec<_> = parts.map(|(units, place)| format!("{} {place}", link.coin(units))).collect();
            Entry::new("gas", format!("put {}", parts.join(" and ")))
                .of(link.coin(key.saturating_add(deposit)))
        }
        Event::Approved { asset, amount, party } => {
            let amount = link.amount(asset, amount).await?;
            Entry::new("approve", format!("approved up to {amount}, once, for")).with(party).of(amount)
        }
        Event::KeySet(key) => Entry::new("rotate", "gave it the new key").with(key),
        Event::Frozen => Entry::new("freeze", "frozen"),
        Event::Unfrozen => Entry::new("unfreeze", "unfroze it"),
        Event::Revoked => Entry::new("revoke", "revoked for good"),
        Event::Withdrawn { asset: ENTRY_POINT, amount } => {
            Entry::new("withdraw", format!("withdrew the deposit of {}", link.coin(amount)))
                .of(link.coin(amount))
        }
        Event::Withdrawn { asset, amount } => {
            let amount = link.amount(asset, amount).await?;
            Entry::new("withdraw", format!("withdrew {amount}")).of(amount)
        }
        Event::NftWithdrawn { collection, id } => {
            Entry::new("withdraw", format!("withdrew position {id} of")).with(collection)
        }
    })
}

fn action(operation: Operation, amounts: Vec<Amount>) -> Entry {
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
    Entry { amounts, ..Entry::new(what, text) }
}

pub(crate) fn payments(rows: &[ActivityRecord]) -> impl Iterator<Item = (Address, &ActivityRecord)> {
    let payments = rows.iter().filter(|row| row.kind == ActivityKind::Action && row.what == "pay");
    payments.filter_map(|row| Some((row.party?, row)))
}
