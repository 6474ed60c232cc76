//! Compares the rows of a period with how the account's counters and balances changed in it.

const COIN: Address = Address::ZERO;
/// In base units. A token that keeps shares may move a little more than it is told to.
const ROUNDING: u64 = 10;

#[derive(Clone, Debug, Default, Eq, PartialEq)]
pub(super) struct Audit {
    pub(super) lacks_creation: bool,
    /// Changes by the owner, and freezes, that have no row.
    pub(super) orders: u64,
    pub(super) calls: u64,
    pub(super) spent: Sums,
    /// What left the account, and not by the agent's doing.
    pub(super) withdrawn: Sums,
    /// The rows show more than happened.
    pub(super) surplus: bool,
    /// Something may have happened that can't be counted, so only reading every block tells.
    pub(super) doubt: bool,
    /// Up to this block the limits may have had an asset that neither tally counts.
    pub(super) uncounted_through: Option<u64>,
    /// Whether more may have been spent than `spent` says.
    pub(super) spending_unsure: bool,
}

impl Audit {
    /// Without `before`, the period starts with the account's creation.
    pub(super) fn of(before: Option<&Tally>, after: &Tally, found: &Found) -> Self {
        let (is_birth, nothing) = (before.is_none(), Tally::default());
        let before = before.unwrap_or(&nothing);
        let versions = after.version.saturating_sub(before.version);
        // The tallies count the assets of the first limits and the last. There is no tally of a creation's.
        let changes_seen = u64::from(!is_birth);
        let calls = found.calls.get(&after.day).copied().unwrap_or_default();
        let mut audit = Self {
            lacks_creation: is_birth && found.created.is_none(),
            orders: versions.saturating_sub(found.versions),
            calls: after.calls_since(before).saturating_sub(calls),
            surplus: found.versions > versions,
            uncounted_through: found
                .limits
                .iter()
                .copied()
                .max()
                .filter(|_| found.limits.len() as u64 > changes_seen),
            ..Self::default()
        };
        audit.spending_unsure =
            audit.uncounted_through.is_some() || (audit.orders > 0 && versions > changes_seen);
        let stops = after.stops.saturating_sub(before.stops).saturating_sub(found.stops);
        if is_birth || after.revoked || after.owner != before.owner {
            // The owner's count has those from before the account was theirs, and after its end too.
            audit.doubt = stops > 0 && !before.revoked && (after.frozen || versions > 0);
        } else {
            audit.orders += stops;
        }
        audit.check_spending(before, after, found);
        audit.check_balances(before, after, found);
        audit.check_gas(before, after, found);
        if is_birth {
            // With no earlier balance, only what this computer put in can show a withdrawal.
            let put_in = Tally { balances: found.funded.clone(), ..nothing.clone() };
            let mut funded = Self { spent: audit.spent.clone(), ..Self::default() };
            funded.check_balances(&put_in, after, found);
            audit.doubt |= funded.doubt || !funded.withdrawn.is_empty();
        }
        audit
    }

    /// Whether the counters find nothing wrong with the rows.
    pub(super) fn confirms(&self) -> bool {
        !self.lacks_creation
            && !self.surplus
            && (self.orders, self.calls) == (0, 0)
            && self.spent.is_empty()
            && self.withdrawn.is_empty()
    }

    fn check_spending(&mut self, before: &Tally, after: &Tally, found: &Found) {
        for (&asset, &total) in &after.spent {
            let (counted, rows) =
                (total.saturating_sub(sum_of(&before.spent, asset)), sum_of(&found.spent, asset));
            if counted > rows {
                self.spent.insert(asset, counted - rows);
            }
            // A total stops at its type's maximum.
            if total >= U256::from(U96::MAX) {
                (self.doubt, self.spending_unsure) = (true, true);
            } else {
                self.surplus |= rows > counted;
            }
        }
    }

    /// Anyone can send money in, so only a fall needs explaining.
    fn check_balances(&mut self, before: &Tally, after: &Tally, found: &Found) {
        for (&asset, &held) in &before.balances {
            let Some(&holds) = after.balances.get(&asset) else { continue };
            let mut gone = vec![holds, U256::from(ROUNDING)];
            gone.extend([&found.spent, &self.spent, &found.withdrawn].map(|sums| sum_of(sums, asset)));
            let mut held = held;
            if asset == COIN {
                // Operations are paid from either, and cost at most what the gas budget was billed.
                held = held.saturating_add(before.deposit);
                gone.extend([after.deposit, fees(before, after)]);
            }
            let unexplained = gone.into_iter().fold(held, U256::saturating_sub);
            if unexplained.is_zero() {
                continue;
            }
            let has_twin = after.coin_twin.is_some_and(|twin| asset == twin || asset == COIN);
            let is_uncounted = match asset {
                COIN => found.gas_budget_renewed,
                // A loan's own token goes when the loan is taken back.
                token => found.acted_uncounted && !after.spent.contains_key(&token),
            };
            if has_twin || is_uncounted {
                self.doubt = true;
            } else {
                self.withdrawn.insert(asset, unexplained.saturating_add(U256::from(ROUNDING)));
            }
        }
    }

    fn check_gas(&mut self, before: &Tally, after: &Tally, found: &Found) {
        let expected = before.key_gas.saturating_add(before.deposit).saturating_add(found.gas);
        let gas = after.key_gas.saturating_add(after.deposit);
        let was_funded = gas > expected.saturating_add(fees(before, after));
        let was_used = gas != expected || after.gas_budget_used != before.gas_budget_used;
        self.doubt |= was_funded || (was_used && (before.acts_uncounted || after.acts_uncounted));
    }
}

fn fees(before: &Tally, after: &Tally) -> U256 {
    after.gas_budget_used.saturating_sub(before.gas_budget_used)
}

#[cfg(test)]
mod tests;

use alloy::primitives::aliases::U96;
use alloy::primitives::{Address, U256};

use super::tally::{Found, Sums, Tally, sum_of};
