//! The most that a hostile agent, or a thief with its key, could cost.

use alloy_primitives::U256;
use jiff::Timestamp;

use crate::amount::Limit;
use crate::number;
use crate::policy::{AssetLimits, BPS, Policy};
use crate::time::DAY;
use crate::words::{Line, capitalised, counted, joined};

const MONEY_DUE: &str = "The price floor doesn't protect a payment to this account that a thief can set off, such as a \
    customer's signed authorisation. About that much more can be lost, within the limits.";

impl Policy {
    /// The worst case from `now` on, for all assets together, as if nothing had been spent yet.
    pub fn worst_case(&self, now: Timestamp) -> Vec<Line> {
        self.worst_case_beside(None, now)
    }

    /// The same, where `payer` names another agent that may pay this one's account.
    pub fn worst_case_beside(&self, payer: Option<&str>, now: Timestamp) -> Vec<Line> {
        if now > self.valid_until {
            return vec![Line::new("From now on", "Nothing: the permission has expired.")];
        }
        // The last second counts, so a permission that ends at midnight reaches into that day.
        let day_of = |time: Timestamp| time.as_second().div_euclid(i64::from(DAY));
        let days = day_of(self.valid_until).abs_diff(day_of(now)) + 1;
        let days = if self.expires() { Limit::Capped(days) } else { Limit::Unlimited };
        let two_days = days.min(Limit::Capped(2));

        let outflow = |days| match self.pays() || !self.venues.is_empty() {
            true => capitalised(&self.together(|limits| most_in(limits, days))),
            false => "Nothing".into(),
        };
        let fate =
            if self.pays() || self.venues.is_empty() { "can leave" } else { "can go through the protocols" };
        let midnight = match two_days {
            Limit::Capped(2) => " Daily limits reset at 00:00 UTC, so 24 hours span two days' limits.",
            _ => "",
        };
        let span = days.cap().map(|days| format!(", over {}", counted(days, "UTC day"))).unwrap_or_default();
        let mut lines = vec![
            Line::new("In 24 hours", format!("{} {fate}.{midnight}", outflow(two_days))),
            Line::new("Until expiry", format!("{} {fate}{span}.", outflow(days))),
        ];
        if self.trades() {
            lines.push(Line::new("Bad trades", self.bad_trades(two_days, payer)));
        }
        if self.floor_can_be_fooled() {
            lines.push(Line::new("Money due to it", MONEY_DUE));
        }
        if !self.gas_budget.units.is_zero() {
            let text = format!(
                "{} on top, in all. An agent that runs its own bundler can keep it, at any hour.",
                self.gas_budget
            );
            lines.push(Line::new("Network fees", text));
        }
        if self.spendable().any(|limits| limits.ask_from.is_some_and(|units| units > U256::ONE)) {
            let text = "Smaller actions need no approval, and they still add up to the daily limit.";
            lines.push(Line::new("Asking first", text));
        }
        lines
    }

    fn bad_trades(&self, two_days: Limit<u64>, payer: Option<&str>) -> String {
        let payer = payer.filter(|_| self.floor_can_be_fooled());
        let bps = self.max_slippage_bps.cap().filter(|_| payer.is_none()).unwrap_or(BPS);
        let lost = |days| {
            self.together(|limits| {
                most_in(limits, days)
                    .map(|units| units.saturating_mul(U256::from(bps)).div_ceil(U256::from(BPS)))
            })
        };
        let reason = match self.max_slippage_bps {
            _ if let Some(payer) = payer => format!(
                "A thief who also has the key of {payer}, which may pay this account, can get a trade past the price floor and lose everything"
            ),
            Limit::Capped(bps) => {
                format!("Each trade can lose {}% against the price feeds", number::percent(bps))
            }
            Limit::Unlimited => "With no price floor, a trade can lose everything".into(),
        };
        format!(
            "{reason}. That can cost {} in one UTC day, and {} in 24 hours.",
            lost(Limit::Capped(1)),
            lost(two_days)
        )
    }

    /// "up to 60 USDC and 0.02 ETH": each asset has its own limits, so they add up.
    fn together(&self, most: impl Fn(&AssetLimits) -> Limit<U256>) -> String {
        let amounts = self.spendable().filter_map(|limits| match most(limits) {
            Limit::Capped(U256::ZERO) => None,
            Limit::Capped(units) => Some(limits.asset.amount(units).to_string()),
            Limit::Unlimited => Some(format!("all the {} in the account", limits.asset.symbol)),
        });
        match &amounts.collect::<Vec<_>>()[..] {
            [] => "nothing".into(),
            amounts => format!("up to {}", joined(amounts)),
        }
    }
}

fn most_in(limits: &AssetLimits, days: Limit<u64>) -> Limit<U256> {
    match (limits.most_in_a_day(), days) {
        (Limit::Capped(daily), Limit::Capped(days)) => {
            Limit::Capped(daily.saturating_mul(U256::from(days))).min(limits.total)
        }
        _ => limits.total,
    }
}
