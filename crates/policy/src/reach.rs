//! The most that can be spent in a stretch of time, whichever limit binds first.

use alloy_primitives::{Address, U256};
use jiff::Timestamp;

use crate::amount::Limit;
use crate::catalog::Feed;
use crate::dollars::Dollars;
use crate::period::Period;
use crate::permission::Permission;
use crate::policy::{AssetLimits, Recipients};

const NOTHING: Limit<U256> = Limit::Capped(U256::ZERO);

#[derive(Clone, Copy)]
pub(crate) enum Stretch {
    One(Period),
    /// The worst 24 hours between this time and expiry.
    FullDay(Timestamp),
    UntilExpiry(Timestamp),
}

impl Permission {
    /// How many periods the stretch can reach into. The last second counts, so a permission that ends at
    /// midnight reaches into that day.
    pub(crate) fn periods(&self, period: Period, stretch: Stretch) -> Limit<u64> {
        let count = match stretch {
            Stretch::One(other) => period.most_in(other),
            Stretch::UntilExpiry(now) => period.touched(now, self.valid_until).filter(|_| self.expires()),
            Stretch::FullDay(now) => {
                let most = if period == Period::Hour { 25 } else { 2 };
                period.touched(now, self.valid_until).map(|left| left.min(most))
            }
        };
        count.map_or(Limit::Unlimited, Limit::Capped)
    }

    /// In the asset's smallest unit.
    pub(crate) fn most_of(&self, limits: &AssetLimits, stretch: Stretch) -> Limit<U256> {
        let actions = self.actions_in(limits, stretch);
        let days = self.periods(Period::Day, stretch).map(U256::from);
        let own = times(limits.most_in_a_day(), days).min(times(limits.per_tx, actions)).min(limits.total);
        own.min(self.with_payees(|payee| {
            let in_kind = self.tightest(Some(limits.asset.address), payee, stretch, actions);
            if limits.feed != Some(Feed::ONE_DOLLAR) {
                return in_kind;
            }
            let dollars = self.tightest(None, payee, stretch, actions);
            in_kind.min(dollars.map(|most| Dollars::new(most).at_par(&limits.asset)))
        }))
    }

    /// In millionths, as the account bills them.
    pub(crate) fn most_dollars(&self, stretch: Stretch) -> Limit<U256> {
        let actions = sum(self.spendable().map(|limits| self.actions_in(limits, stretch)));
        self.with_payees(|payee| self.tightest(None, payee, stretch, actions))
    }

    fn actions_in(&self, limits: &AssetLimits, stretch: Stretch) -> Limit<U256> {
        let by_count =
            times(limits.tx_count.map(U256::from), self.periods(Period::Day, stretch).map(U256::from));
        by_count.min(self.periods(Period::Action, stretch).map(U256::from))
    }

    /// Payees' budgets count payments only, so they bound the whole only if the agent does nothing else.
    fn with_payees(&self, most: impl Fn(Option<Address>) -> Limit<U256>) -> Limit<U256> {
        match &self.recipients {
            Recipients::Only(list) if !list.is_empty() && self.venues.is_empty() => {
                most(None).min(sum(list.iter().map(|payee| most(Some(*payee)))))
            }
            _ => most(None),
        }
    }

    fn tightest(
        &self,
        asset: Option<Address>,
        payee: Option<Address>,
        stretch: Stretch,
        actions: Limit<U256>,
    ) -> Limit<U256> {
        let bounds = self.budgets_of(asset, payee).map(|budget| {
            let count = match budget.period {
                Period::Action => actions,
                period => self.periods(period, stretch).map(U256::from),
            };
            times(Limit::Capped(budget.cap), count)
        });
        bounds.min().unwrap_or(Limit::Unlimited)
    }
}

fn times(each: Limit<U256>, count: Limit<U256>) -> Limit<U256> {
    match (each, count) {
        (Limit::Capped(each), Limit::Capped(count)) => Limit::Capped(each.saturating_mul(count)),
        _ if each == NOTHING || count == NOTHING => NOTHING,
        _ => Limit::Unlimited,
    }
}

fn sum(mut parts: impl Iterator<Item = Limit<U256>>) -> Limit<U256> {
    let total = parts.try_fold(U256::ZERO, |total, part| Some(total.saturating_add(part.cap()?)));
    total.map_or(Limit::Unlimited, Limit::Capped)
}
