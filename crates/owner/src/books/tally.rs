//! An account's counters and balances at one block, and what the stored rows add up to.

use std::collections::{BTreeMap, BTreeSet};

use aegis_chain::Snapshot;
use aegis_policy::Catalog;
use aegis_store::journal::{ActivityKind, ActivityRecord};
use alloy::primitives::{Address, U256};
use serde::{Deserialize, Serialize};

use crate::time::DAY;

/// Begins the source of a row for a stop of all the owner's agents.
pub(super) const STOP_SOURCE: &str = "stop";

/// Base units by asset.
pub(super) type Sums = BTreeMap<Address, U256>;

pub(super) fn sum_of(sums: &Sums, asset: Address) -> U256 {
    sums.get(&asset).copied().unwrap_or_default()
}

/// The default is an account before its creation.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(super) struct Tally {
    pub(super) version: u64,
    /// How often its owner has stopped all their agents at once, on a hub that can, before its creation too.
    #[serde(default)]
    pub(super) stops: u64,
    #[serde(default)]
    pub(super) frozen: bool,
    #[serde(default)]
    pub(super) revoked: bool,
    /// Whose stops those are.
    #[serde(default)]
    pub(super) owner: Address,
    /// In the account's life, of each asset in its limits.
    pub(super) spent: Sums,
    /// The calls that spent each of those assets on `day`.
    pub(super) calls: BTreeMap<Address, u32>,
    pub(super) day: i64,
    /// Those that could be read.
    pub(super) balances: Sums,
    pub(super) deposit: U256,
    pub(super) key_gas: U256,
    pub(super) gas_budget_used: U256,
    /// Whether it may take back a loan or manage a position, which only its gas shows.
    pub(super) acts_uncounted: bool,
    /// A token that is the coin under another name, so that either balance falls with the other.
    pub(super) coin_twin: Option<Address>,
}

impl Tally {
    pub(super) fn of(state: &Snapshot, catalog: &Catalog) -> Self {
        Self {
            version: state.own_changes(),
            stops: state.stops(),
            frozen: state.frozen,
            revoked: state.revoked,
            owner: state.owner,
            spent: state.usage.iter().map(|(&asset, usage)| (asset, usage.total)).collect(),
            calls: state.usage.iter().map(|(&asset, usage)| (asset, usage.count_today)).collect(),
            day: state.at.as_second() / DAY,
            balances: state.balances.iter().filter_map(|(&asset, &held)| Some((asset, held?))).collect(),
            deposit: state.deposit,
            key_gas: state.signer_balance,
            gas_budget_used: state.terms.gas_budget().saturating_sub(state.gas_budget_left),
            acts_uncounted: state.terms.allows_uncounted_actions(),
            coin_twin: catalog.native_twin,
        }
    }

    /// Whether nothing shows that anything happened since `earlier`.
    pub(super) fn is_as(&self, earlier: &Self) -> bool {
        let agree = |ours: &Sums, theirs: &Sums| {
            ours.iter().all(|(asset, units)| theirs.get(asset).is_none_or(|other| other == units))
        };
        let plain = |it: &Self| {
            (it.version, (!it.revoked).then_some(it.stops), it.deposit, it.key_gas, it.gas_budget_used)
        };
        plain(self) == plain(earlier)
            && agree(&self.spent, &earlier.spent)
            && agree(&self.balances, &earlier.balances)
            && self.calls_since(earlier) == 0
    }

    /// Whether a counter that only rises is lower than in `earlier`.
    pub(super) fn undoes(&self, earlier: &Self) -> bool {
        self.version < earlier.version
            || self.spent.iter().any(|(&asset, &total)| total < sum_of(&earlier.spent, asset))
    }

    /// Whether the agent has acted since `earlier`, with the key that it has now.
    pub(super) fn shows_its_key_acting(&self, earlier: &Self) -> bool {
        self.version == earlier.version
            && self.spent.iter().any(|(&asset, &total)| total > sum_of(&earlier.spent, asset))
    }

    /// Of those on `day` only: the account forgets the other days' calls.
    pub(super) fn calls_since(&self, earlier: &Self) -> u64 {
        let since = |(asset, &calls): (&Address, &u32)| match earlier.calls.get(asset) {
            _ if earlier.day != self.day => calls,
            Some(&before) => calls.saturating_sub(before),
            None => 0,
        };
        self.calls.iter().map(since).map(u64::from).sum()
    }

    /// The counters as they were before `found`. The balances then aren't known.
    pub(super) fn before(mut self, found: &Found) -> Self {
        self.version = self.version.saturating_sub(found.versions);
        self.stops = self.stops.saturating_sub(found.stops);
        self.revoked &= found.versions == 0;
        self.spent
            .iter_mut()
            .for_each(|(&asset, total)| *total = total.saturating_sub(sum_of(&found.spent, asset)));
        Self { calls: BTreeMap::new(), balances: Sums::new(), ..self }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Found {
    pub(super) created: Option<u64>,
    /// Each advance of the account's version has one row.
    pub(super) versions: u64,
    /// From version 2 on, an approval advances none.
    pub(super) approvals_are_free: bool,
    /// Of all the owner's agents at once.
    pub(super) stops: u64,
    /// The block of each change of limits.
    pub(super) limits: Vec<u64>,
    pub(super) gas_budget_renewed: bool,
    pub(super) spent: Sums,
    /// By UTC day.
    pub(super) calls: BTreeMap<i64, u64>,
    pub(super) acted_uncounted: bool,
    /// The deposit counts as the coin.
    pub(super) withdrawn: Sums,
    pub(super) withdrawal_blocks: BTreeSet<u64>,
    /// Put on the key or in the deposit.
    pub(super) gas: U256,
    /// Put in the account by this computer's orders.
    pub(super) funded: Sums,
}

impl Found {
    /// A successor's counters begin with these, which its former account's rows explain.
    pub(super) fn inherit(&mut self, former: &Tally) {
        for (&asset, &total) in &former.spent {
            self.spent.insert(asset, sum_of(&self.spent, asset).saturating_add(total));
        }
        *self.calls.entry(former.day).or_default() +=
            former.calls.values().copied().map(u64::from).sum::<u64>();
    }

    pub(super) fn add(&mut self, row: &ActivityRecord) {
        let add_to = |sums: &mut Sums| {
            for amount in &row.amounts {
                let sum = sums.entry(amount.asset.address).or_default();
                *sum = sum.saturating_add(amount.units);
            }
        };
        let what = row.what.as_str();
        if matches!(what, "gas" | "deposit") {
            self.gas = row.amounts.iter().fold(self.gas, |sum, amount| sum.saturating_add(amount.units));
        }
        match (row.kind, row.block, what) {
            (ActivityKind::Order, None, "fund") => add_to(&mut self.funded),
            (_, None, _) | (ActivityKind::Denial, ..) => {}
            (ActivityKind::Action, _, "redeem" | "position") => self.acted_uncounted = true,
            (ActivityKind::Action, ..) => {
                add_to(&mut self.spent);
                // A payment of zero names no amount, and counts.
                *self.calls.entry(row.at.as_second() / DAY).or_default() += row.amounts.len().max(1) as u64;
            }
            (_, block, "create") => self.created = block,
            (_, Some(block), "withdraw") => {
                add_to(&mut self.withdrawn);
                self.withdrawal_blocks.insert(block);
            }
            (_, Some(block), "limits" | "gas_budget") => {
                self.limits.extend((what == "limits").then_some(block));
                self.gas_budget_renewed = true;
                self.versions += 1;
            }
            (.., "freeze") if row.source.starts_with(STOP_SOURCE) => self.stops += 1,
            (.., "approve") if self.approvals_are_free => {}
            (.., "approve" | "rotate" | "freeze" | "unfreeze" | "revoke") => self.versions += 1,
            _ => {}
        }
    }
}
