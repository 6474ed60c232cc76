//! The most that a hostile agent, or a thief with its key, could cost.

use alloy_primitives::U256;
use jiff::Timestamp;

use crate::amount::Limit;
use crate::dollars::Dollars;
use crate::number;
use crate::period::Period;
use crate::permission::Permission;
use crate::policy::{BPS, Policy};
use crate::reach::Stretch;
use crate::words::{Line, capitalised, counted, joined};

const MONEY_DUE: &str = "The price floor doesn't protect a payment to this account that a thief can set off, such as a \
    customer's signed authorisation. About that much more can be lost, within the limits.";

/// The known faults of the contracts that hold a permission.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Faults<'a> {
    /// Version 2.
    None,
    /// `payer` names another agent that may pay this one's account.
    Version1 { payer: Option<&'a str> },
}

impl Policy {
    /// The worst case from `now` on, for all assets together, as if nothing had been spent yet.
    pub fn worst_case(&self, now: Timestamp) -> Vec<Line> {
        self.worst_case_beside(None, now)
    }

    /// The same, where `payer` names another agent that may pay this one's account.
    pub fn worst_case_beside(&self, payer: Option<&str>, now: Timestamp) -> Vec<Line> {
        Permission::from(self.clone()).worst_case(Faults::Version1 { payer }, now)
    }
}

impl Permission {
    /// The worst case from `now` on, for all assets together, as if nothing had been spent yet.
    pub fn worst_case(&self, faults: Faults<'_>, now: Timestamp) -> Vec<Line> {
        if now > self.valid_until {
            return vec![Line::new("From now on", "Nothing: the permission has expired.")];
        }
        let (full_day, life) = (Stretch::FullDay(now), Stretch::UntilExpiry(now));
        let days = self.periods(Period::Day, life);
        let budgeted = !self.budgets().is_empty();

        let outflow = |stretch| match self.pays() || !self.venues.is_empty() {
            true => capitalised(&self.together(stretch, BPS)),
            false => "Nothing".into(),
        };
        let fate =
            if self.pays() || self.venues.is_empty() { "can leave" } else { "can go through the protocols" };
        let midnight = match self.periods(Period::Day, full_day) {
            Limit::Capped(2) if budgeted => {
                " Limits reset by the UTC calendar, so 24 hours can span two days, weeks or months, and 25 clock hours."
            }
            Limit::Capped(2) => " Daily limits reset at 00:00 UTC, so 24 hours span two days' limits.",
            _ => "",
        };
        let span = days.cap().map(|days| format!(", over {}", counted(days, "UTC day"))).unwrap_or_default();
        let mut lines = vec![
            Line::new("In 24 hours", format!("{} {fate}.{midnight}", outflow(full_day))),
            Line::new("Until expiry", format!("{} {fate}{span}.", outflow(life))),
        ];
        if self.trades() {
            lines.push(Line::new("Bad trades", self.bad_trades(full_day, faults)));
        }
        if faults != Faults::None && self.floor_can_be_fooled() {
            lines.push(Line::new("Money due to it", MONEY_DUE));
        }
        if !self.gas_budget.units.is_zero() {
            let text =
                format!("{}. An agent that runs its own bundler can keep it, at any hour.", self.fees(days));
            lines.push(Line::new("Network fees", text));
        }
        if self.spendable().any(|limits| limits.ask_from.is_some_and(|units| units > U256::ONE)) {
            let limit = if budgeted { "limits" } else { "daily limit" };
            let text = format!("Smaller actions need no approval, and they still add up to the {limit}.");
            lines.push(Line::new("Asking first", text));
        }
        lines
    }

    /// `days` are those until expiry.
    fn fees(&self, days: Limit<u64>) -> String {
        let budget = &self.gas_budget;
        if !self.gas_is_daily() {
            return format!("{budget} on top, in all");
        }
        let times = |count: u64| budget.asset.amount(budget.units.saturating_mul(U256::from(count)));
        // A day's renewal can be put off, so 24 hours can hold an earlier day's budget and two renewals.
        let in_24_hours = times(days.cap().map_or(3, |days| days.min(3)));
        let in_all = days.cap().map(|days| format!(", and {} until expiry", times(days))).unwrap_or_default();
        format!("{budget} a day on top: up to {in_24_hours} in 24 hours{in_all}")
    }

    fn bad_trades(&self, full_day: Stretch, faults: Faults<'_>) -> String {
        let payer = match faults {
            Faults::Version1 { payer } if self.floor_can_be_fooled() => payer,
            _ => None,
        };
        let bps = self.max_slippage_bps.cap().filter(|_| payer.is_none()).unwrap_or(BPS);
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
            self.together(Stretch::One(Period::Day), bps),
            self.together(full_day, bps)
        )
    }

    /// "up to 60 USDC and 0.02 ETH": `bps` of what can be spent. Each asset has its own limits, so they add up.
    fn together(&self, stretch: Stretch, bps: u16) -> String {
        let share = |units: U256| units.saturating_mul(U256::from(bps)).div_ceil(U256::from(BPS));
        let amounts = self.spendable().filter_map(|limits| match self.most_of(limits, stretch).map(share) {
            Limit::Capped(U256::ZERO) => None,
            Limit::Capped(units) => Some(limits.asset.amount(units).to_string()),
            Limit::Unlimited => Some(format!("all the {} in the account", limits.asset.symbol)),
        });
        match (&amounts.collect::<Vec<_>>()[..], self.most_dollars(stretch).map(share)) {
            ([], _) | (_, Limit::Capped(U256::ZERO)) => "nothing".into(),
            (amounts, Limit::Unlimited) => format!("up to {}", joined(amounts)),
            (amounts, Limit::Capped(most)) => {
                format!("up to {} (but no more than {} in all)", joined(amounts), Dollars::new(most))
            }
        }
    }
}
