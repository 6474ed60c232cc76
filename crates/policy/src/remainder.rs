//! What the budgets leave now, and which of them stops the agent first.

use alloy_primitives::{Address, U256};
use jiff::Timestamp;

use crate::amount::Limit;
use crate::budget::Budget;
use crate::catalog::{Catalog, Feed};
use crate::dollars::Dollars;
use crate::period::Period;
use crate::permission::Permission;
use crate::policy::AssetLimits;
use crate::reach::Stretch;

/// A permission's budgets, beside what they have been billed. It knows no feed's price.
#[derive(Debug, Clone, Copy)]
pub struct Remainders<'a> {
    permission: &'a Permission,
    spent: &'a [U256],
}

impl<'a> Remainders<'a> {
    /// `spent` has a figure for each budget, in their order.
    pub fn new(permission: &'a Permission, spent: &'a [U256]) -> Self {
        Self { permission, spent }
    }

    /// Each budget, with what it has been billed in its present period and what it leaves.
    pub fn each(self) -> impl Iterator<Item = (&'a Budget, U256, U256)> {
        let billed = self.permission.budgets().iter().zip(self.spent);
        billed.map(|(budget, &spent)| (budget, spent, budget.cap.saturating_sub(spent)))
    }

    /// The most of an asset that the budgets let out from `now` until midnight. Dollars count only where that takes
    /// no feed: at a fixed price, or once they are used up.
    pub fn today(self, limits: &AssetLimits, now: Timestamp) -> Limit<U256> {
        let later_hours = U256::from(23 - now.as_second().div_euclid(3600).rem_euclid(24));
        let bounds = self.counting(limits, None).map(|(budget, left)| {
            let later = if budget.period == Period::Hour { later_hours } else { U256::ZERO };
            let left = left.saturating_add(budget.cap.saturating_mul(later));
            in_kind(budget, left, limits, limits.feed == Some(Feed::ONE_DOLLAR))
        });
        bounds.flatten().min().map_or(Limit::Unlimited, Limit::Capped)
    }

    /// Whether, for some asset that `budget` counts, no other limit is known to leave less than its `left`. `own` is
    /// what an asset's own caps leave today. For this comparison a dollar stablecoin is worth a dollar.
    pub fn binds(
        self,
        (budget, left): (&Budget, U256),
        own: impl Fn(&AssetLimits) -> Limit<U256>,
        catalog: &Catalog,
    ) -> bool {
        let is_tightest = |limits: &AssetLimits| {
            let at_par = is_about_a_dollar(limits, catalog);
            let others = || self.counting(limits, budget.payee);
            let least_in_kind = others().filter_map(|(other, left)| in_kind(other, left, limits, at_par));
            let least_in_kind = least_in_kind.chain(own(limits).cap()).min();
            match in_kind(budget, left, limits, at_par) {
                Some(left) => least_in_kind == Some(left),
                None => {
                    least_in_kind != Some(U256::ZERO)
                        && others().all(|(other, its)| other.asset.is_some() || its >= left)
                }
            }
        };
        budget.period != Period::Action
            && self.permission.spendable().filter(|limits| counts(budget, limits)).any(is_tightest)
    }

    /// The running budgets that a payment of this asset to `payee` is billed to, with what each leaves.
    fn counting(
        self,
        limits: &AssetLimits,
        payee: Option<Address>,
    ) -> impl Iterator<Item = (&'a Budget, U256)> {
        self.each().map(|(budget, _, left)| (budget, left)).filter(move |(budget, _)| {
            budget.period != Period::Action
                && counts(budget, limits)
                && (budget.payee.is_none() || budget.payee == payee)
        })
    }
}

impl Permission {
    /// An asset's daily cap, or what its budgets allow in a day if that is less. A dollar stablecoin is taken to be
    /// worth a dollar, so this is a yardstick and no promise.
    pub fn daily_yardstick(&self, limits: &AssetLimits, catalog: &Catalog) -> Limit<U256> {
        if self.budgets().is_empty() {
            return limits.daily;
        }
        let day = Stretch::One(Period::Day);
        let dollars =
            if is_about_a_dollar(limits, catalog) { self.most_dollars(day) } else { Limit::Unlimited };
        self.most_of(limits, day).min(dollars.map(|most| Dollars::new(most).at_par(&limits.asset)))
    }
}

fn counts(budget: &Budget, limits: &AssetLimits) -> bool {
    budget.asset_address().is_none_or(|asset| asset == limits.asset.address)
}

fn is_about_a_dollar(limits: &AssetLimits, catalog: &Catalog) -> bool {
    limits.feed == Some(Feed::ONE_DOLLAR) || catalog.is_dollar_coin(limits.asset.address)
}

/// None where it takes a price to say.
fn in_kind(budget: &Budget, left: U256, limits: &AssetLimits, at_par: bool) -> Option<U256> {
    match budget.asset {
        Some(_) => Some(left),
        None => (at_par || left.is_zero()).then(|| Dollars::new(left).at_par(&limits.asset)),
    }
}
