//! Budgets that can't bind, and prices that can't be trusted.

use alloy_primitives::U256;

use super::Warnings;
use crate::budget::Budget;
use crate::catalog::{Catalog, Feed};
use crate::period::Period;
use crate::permission::Permission;
use crate::words::joined;

impl Warnings {
    pub(super) fn budgets(&mut self, permission: &Permission) {
        let daily: Vec<_> = permission
            .spendable()
            .filter_map(|l| Some(Budget::new(Some(l.asset.clone()), None, Period::Day, l.daily.cap()?)))
            .collect();
        let all = || permission.budgets().iter().chain(&daily);
        for budget in all() {
            let tighter =
                all().find(|other| undercuts(other, budget)).map(|other| permission.budget_words(other));
            if let Some(tighter) = tighter.or_else(|| own_cap_below(permission, budget)) {
                let limit = permission.budget_words(budget);
                self.note(
                    "budget_above_another",
                    format!("The limit of {limit} is more than {tighter} leaves room for. Check both."),
                );
            }
        }
        for budget in permission.budgets().iter().filter(|budget| budget.cap.is_zero()) {
            let limit = permission.budget_words(budget);
            self.note("budget_is_nothing", format!("The limit of {limit} denies everything that it counts."));
        }
    }

    /// A payee's limit in one asset says nothing about the others.
    pub(super) fn payees(&mut self, permission: &Permission) {
        for &payee in permission.recipients.listed() {
            let capped = |asset| permission.budgets_of(asset, Some(payee)).next().is_some();
            let (held, free): (Vec<_>, Vec<_>) = permission
                .spendable()
                .map(|limits| &limits.asset)
                .partition(|asset| capped(Some(asset.address)));
            if !held.is_empty() && !free.is_empty() && !capped(None) {
                let free: Vec<_> = free.iter().map(|asset| asset.symbol.clone()).collect();
                self.note(
                    "payee_limit_partial",
                    format!(
                        "The limits for {payee} don't count payments in {}. Add one, or one in dollars.",
                        joined(&free)
                    ),
                );
            }
        }
    }

    pub(super) fn prices(&mut self, permission: &Permission, catalog: &Catalog) {
        let network = &catalog.name;
        for limits in &permission.assets {
            let (address, symbol) = (limits.asset.address, &limits.asset.symbol);
            match limits.feed {
                Some(Feed::ONE_DOLLAR) if catalog.is_dollar_coin(address) => {}
                Some(Feed::ONE_DOLLAR) => self.insist(
                    "price_assumed",
                    format!(
                        "{symbol} counts as 1 dollar, but {network} doesn't list it as a dollar stablecoin. If it \
                         is worth more, the agent can spend more than the limits in dollars say."
                    ),
                ),
                // Under a price floor, the floor's warning has said so.
                Some(feed)
                    if permission.counts_dollars()
                        && !permission.has_price_floor()
                        && catalog.feed(address).is_none_or(|preset| preset.address != feed.address) =>
                {
                    self.insist(
                        "feed_unlisted",
                        format!(
                            "{network} doesn't list the feed at {}. Unless it gives the true price of {symbol} in \
                             US dollars, the limits in dollars protect nothing.",
                            feed.address
                        ),
                    );
                }
                _ => {}
            }
        }
    }
}

/// Whether `other` counts all that `budget` does, and stops short of its cap. A week can straddle two months,
/// but a week's cap above a month's is still most likely a slip.
fn undercuts(other: &Budget, budget: &Budget) -> bool {
    let covers = other.asset_address() == budget.asset_address()
        && (other.payee.is_none() || other.payee == budget.payee);
    let count = if other.period >= budget.period { Some(1) } else { other.period.most_in(budget.period) };
    covers
        && !other.cap.is_zero()
        && count.is_some_and(|count| other.cap.saturating_mul(U256::from(count)) < budget.cap)
}

fn own_cap_below(permission: &Permission, budget: &Budget) -> Option<String> {
    let limits =
        permission.spendable().find(|limits| Some(limits.asset.address) == budget.asset_address())?;
    if budget.payee.is_none() && budget.period == Period::Day {
        return None;
    }
    let per_tx =
        limits.per_tx.cap().filter(|_| budget.period == Period::Action).map(|cap| (cap, "at a time"));
    let mut caps = per_tx.into_iter().chain(limits.total.cap().map(|cap| (cap, "in all")));
    caps.find(|(cap, _)| *cap < budget.cap).map(|(cap, when)| format!("{} {when}", budget.amount(cap)))
}
