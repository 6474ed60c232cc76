//! A policy in plain words: one summary, and the details behind it.

use alloy_primitives::U256;
use jiff::Timestamp;
use serde::Serialize;
use ts_rs::TS;

use crate::amount::{Asset, Limit};
use crate::catalog::{Feed, Venue};
use crate::number;
use crate::period::Period;
use crate::permission::Permission;
use crate::policy::{Action, AssetLimits, Policy, Recipients};
use crate::time::{DAY, duration_in_words, in_utc};

/// More would bury the rest of the summary. The details have them all.
const PAYEE_BUDGETS_IN_SUMMARY: usize = 3;

/// One labelled fact. Labels may repeat.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct Line {
    pub label: String,
    pub text: String,
}

impl Line {
    pub(crate) fn new(label: impl Into<String>, text: impl Into<String>) -> Self {
        Self { label: label.into(), text: text.into() }
    }
}

impl Policy {
    /// "Can pay up to 10 USDC at a time and 30 a day, to 2 addresses, until 30 June 2027."
    pub fn summary(&self) -> String {
        Permission::from(self.clone()).summary()
    }

    /// Every limit, with every address whole.
    pub fn details(&self) -> Vec<Line> {
        Permission::from(self.clone()).details()
    }
}

impl Permission {
    /// "Can pay up to 2,500 USDC a month, to 2 addresses, until 30 June 2027. Spends at most $400 a day across
    /// all assets."
    pub fn summary(&self) -> String {
        let until = self.until();
        let caps: Vec<_> = self.spendable().map(|limits| caps(limits, self)).collect();
        let uses = self.uses();
        let mut sentences = vec![match (caps.join(", and ").as_str(), self.pays(), uses.is_empty()) {
            ("", ..) => format!("Can spend nothing, {until}."),
            (_, false, true) => format!("Can pay nobody, {until}."),
            (caps, true, true) => format!("Can pay {caps}, to {}, {until}.", payees(&self.recipients)),
            (caps, true, false) => format!("Can spend {caps}, {until}."),
            (caps, false, false) => format!("Can use {caps}, {until}."),
        }];
        if !uses.is_empty() {
            sentences.push(match self.pays() {
                true => format!("May pay {}, and {}.", payees(&self.recipients), joined(&uses)),
                false => format!("May {}, and can't pay anyone.", joined(&uses)),
            });
        }
        sentences.extend(self.budget_sentences());
        if self.trades() {
            let bought = self.assets.iter().filter(|limits| !limits.can_leave());
            let bought: Vec<_> = bought.map(|limits| limits.asset.symbol.clone()).collect();
            if !bought.is_empty() {
                sentences.push(format!("Can buy {}, but not spend it.", joined(&bought)));
            }
            sentences.push(format!("{}.", price_floor(self.max_slippage_bps)));
        }
        let asks: Vec<_> =
            self.spendable().filter_map(|l| Some(asked_amounts(l.ask_from?, &l.asset))).collect();
        if !asks.is_empty() {
            sentences.push(format!("Asks the owner first for {}.", joined(&asks)));
        }
        if let Some(hours) = self.active_hours {
            sentences.push(format!("Acts only from {hours}."));
        }
        if !self.gas_budget.units.is_zero() {
            let period = if self.gas_is_daily() { "a day" } else { "in all" };
            sentences.push(format!("May also spend {} {period} on network fees.", self.gas_budget));
        }
        sentences.join(" ")
    }

    /// Every limit, with every address whole.
    pub fn details(&self) -> Vec<Line> {
        let actions: Vec<_> = self.actions.iter().map(|action| verb(*action).to_owned()).collect();
        let mut lines = vec![Line::new("May", capitalised(&joined(&actions)))];
        for limits in &self.assets {
            asset_details(limits, self, &mut lines);
        }
        lines.push(Line::new("Other assets", "Can't leave the account"));
        lines.extend(self.budgets_of(None, None).map(|budget| {
            Line::new(
                budget.label(),
                format!("{} across all assets", budget.limit_words(Limit::Capped(budget.cap))),
            )
        }));
        match &self.recipients {
            _ if !self.pays() => lines.push(Line::new("Recipients", "Nobody")),
            Recipients::Anyone => lines.push(Line::new("Recipients", "Anyone")),
            Recipients::Only(list) => {
                for (n, to) in (1..).zip(list) {
                    lines.push(Line::new(format!("Recipient {n}"), to.to_string()));
                    let budgets = self.budgets().iter().filter(|budget| budget.payee == Some(*to));
                    lines.extend(
                        budgets.map(|b| Line::new(format!("Recipient {n} limit"), self.budget_words(b))),
                    );
                }
            }
        }
        lines.extend((1..).zip(&self.venues).map(|(n, v)| Line::new(format!("Protocol {n}"), venue(v))));
        if self.trades() {
            lines.push(Line::new("Price floor", price_floor(self.max_slippage_bps)));
        }
        let gas_budget = match self.gas_budget.units.is_zero() {
            true => "None: the account pays no network fees".into(),
            false if self.gas_is_daily() => {
                format!("{} a day: anyone may renew it once in each UTC day", self.gas_budget)
            }
            false => format!("{} in all, until the owner renews it", self.gas_budget),
        };
        lines.push(Line::new("Gas budget", gas_budget));
        lines.push(Line::new("Active hours", self.hours()));
        lines.push(Line::new("Expires", self.expiry()));
        lines
    }

    fn budget_sentences(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        let dollars = self.budgets_of(None, None);
        let dollars: Vec<_> = dollars.map(|b| format!("{} {}", b.amount(b.cap), b.period.words())).collect();
        if !dollars.is_empty() {
            sentences.push(format!("Spends at most {} across all assets.", joined(&dollars)));
        }
        let shares = self.budgets().iter().filter(|budget| budget.payee.is_some());
        let shares: Vec<_> = shares.map(|budget| self.budget_words(budget)).collect();
        match shares.len() {
            0 => {}
            1..=PAYEE_BUDGETS_IN_SUMMARY => sentences.push(format!("Pays at most {}.", joined(&shares))),
            count => sentences.push(format!("Has {count} more limits for single payees.")),
        }
        sentences
    }
}

impl Policy {
    pub(crate) fn expiry(&self) -> String {
        if self.expires() { in_utc(self.valid_until) } else { "Never".into() }
    }

    pub(crate) fn hours(&self) -> String {
        self.active_hours.map_or("All day".into(), |hours| hours.to_string())
    }

    pub fn expires(&self) -> bool {
        self.valid_until.as_second() < Timestamp::MAX.as_second()
    }

    fn until(&self) -> String {
        match self.valid_until {
            _ if !self.expires() => "with no expiry".into(),
            time if time.as_second() % i64::from(DAY) == 0 => format!("until {}", time.strftime("%-d %B %Y")),
            time => format!("until {}", in_utc(time)),
        }
    }

    /// What the agent may do at venues: "swap on Uniswap v3".
    fn uses(&self) -> Vec<String> {
        let at_venues = |action: &Action| {
            let venues = self.venues.iter().filter(|venue| venue.kind.action() == *action);
            let labels: Vec<_> = venues.map(|venue| venue.label.clone()).collect();
            let preposition = if *action == Action::Wrap { "with" } else { "on" };
            (!labels.is_empty()).then(|| format!("{} {preposition} {}", verb(*action), labels.join(" or ")))
        };
        self.actions.iter().filter_map(at_venues).collect()
    }
}

fn asset_details(limits: &AssetLimits, permission: &Permission, lines: &mut Vec<Line>) {
    let token = &limits.asset;
    let mut add = |label: &str, text: String| {
        lines.push(Line::new(format!("{} {label}", token.symbol).trim_end(), text));
    };
    add("", asset(token));
    if limits.can_leave() {
        for (period, limit) in by_period(limits, permission) {
            add(&period.label(), cap(limit, token));
        }
        add("in all", cap(limits.total, token));
        add("transactions", count(limits.tx_count));
        if let Some(units) = limits.ask_from {
            add("approval", asks(units, token));
        }
    } else {
        add("limit", "Nothing: it can be received, but can't leave".into());
    }
    if let Some(feed) = limits.feed {
        add("price feed", price_feed(feed));
    }
}

/// The asset's own two caps and its budgets, from the shortest period to the longest.
fn by_period(limits: &AssetLimits, permission: &Permission) -> Vec<(Period, Limit<U256>)> {
    let mut caps = vec![(Period::Action, limits.per_tx), (Period::Day, limits.daily)];
    let budgets = permission.budgets_of(Some(limits.asset.address), None);
    caps.extend(budgets.map(|budget| (budget.period, Limit::Capped(budget.cap))));
    caps.sort_unstable();
    caps
}

pub(crate) fn price_feed(feed: Feed) -> String {
    if feed == Feed::ONE_DOLLAR {
        return "Counts as 1 dollar".into();
    }
    format!("{}, at most {} old", feed.address, duration_in_words(feed.max_age))
}

/// "up to 10 USDC at a time and 30 a day": only the first amount carries the symbol.
fn caps(limits: &AssetLimits, permission: &Permission) -> String {
    let Asset { symbol, decimals, .. } = &limits.asset;
    let mut parts = Vec::new();
    let periods = by_period(limits, permission).into_iter().map(|(period, limit)| (limit, period.words()));
    for (limit, period) in periods.chain([(limits.total, "in all")]) {
        match limit.cap() {
            Some(units) if parts.is_empty() => {
                parts.push(format!("up to {} {period}", limits.asset.amount(units)))
            }
            Some(units) => parts.push(format!("{} {period}", number::grouped(units, *decimals))),
            None => {}
        }
    }
    let budgeted = permission.budgets_of(Some(limits.asset.address), None).next().is_some();
    let in_dollars = permission.budgets_of(None, None).any(|budget| budget.period != Period::Action);
    let amounts = match (parts.is_empty(), limits.daily.min(limits.total)) {
        (true, _) if in_dollars => symbol.clone(),
        (false, _) if budgeted || in_dollars => joined(&parts),
        (true, _) => format!("unlimited {symbol}"),
        (false, Limit::Unlimited) => format!("{} with no daily limit", joined(&parts)),
        (false, Limit::Capped(_)) => joined(&parts),
    };
    match limits.tx_count {
        Limit::Capped(count) => format!("{amounts} (at most {} a day)", counted(count.into(), "transaction")),
        Limit::Unlimited => amounts,
    }
}

pub(crate) fn verb(action: Action) -> &'static str {
    match action {
        Action::Transfer => "pay",
        Action::Swap => "swap",
        Action::Wrap => "wrap and unwrap",
        Action::Liquidity => "provide liquidity",
        Action::Lend => "lend",
    }
}

pub(crate) fn asset(asset: &Asset) -> String {
    match asset.is_native() {
        true => format!("{}, the network's own coin", asset.symbol),
        false => format!("{} at {}, with {} decimals", asset.symbol, asset.address, asset.decimals),
    }
}

pub(crate) fn cap(limit: Limit<U256>, asset: &Asset) -> String {
    match limit {
        Limit::Unlimited => "Unlimited".into(),
        Limit::Capped(U256::ZERO) => "Nothing".into(),
        Limit::Capped(units) => asset.amount(units).to_string(),
    }
}

pub(crate) fn count(limit: Limit<u32>) -> String {
    match limit {
        Limit::Unlimited => "Any number".into(),
        Limit::Capped(0) => "None".into(),
        Limit::Capped(count) => format!("{} a day", counted(count.into(), "transaction")),
    }
}

pub(crate) fn asks(units: U256, asset: &Asset) -> String {
    format!("Waits for the owner: {}", asked_amounts(units, asset))
}

fn asked_amounts(units: U256, asset: &Asset) -> String {
    match units.is_zero() {
        true => format!("any amount of {}", asset.symbol),
        false => format!("{} or more", asset.amount(units)),
    }
}

pub(crate) fn payees(recipients: &Recipients) -> String {
    match recipients {
        Recipients::Anyone => "anyone".into(),
        Recipients::Only(list) => match list.len() {
            0 => "nobody".into(),
            1 => "1 address".into(),
            count => format!("{count} addresses"),
        },
    }
}

pub(crate) fn venue(venue: &Venue) -> String {
    let address = venue.address.to_string();
    let place = match venue.label.contains(&address) {
        true => format!("{address} ({})", venue.kind.name()),
        false => format!("{} at {address}", venue.label),
    };
    format!("{place}: {}", venue.kind.recognises())
}

pub(crate) fn price_floor(max_slippage_bps: Limit<u16>) -> String {
    match max_slippage_bps {
        Limit::Capped(0) => "Trades at no worse than the market price".into(),
        Limit::Capped(bps) => format!("Trades at most {}% below the market price", number::percent(bps)),
        Limit::Unlimited => "Trades at any price, however bad".into(),
    }
}

pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", number::grouped(U256::from(count), 0), if count == 1 { "" } else { "s" })
}

/// "a", "a and b", "a, b and c".
pub fn joined(parts: &[String]) -> String {
    match parts {
        [] => "nothing".into(),
        [only] => only.clone(),
        [most @ .., last] => format!("{} and {last}", most.join(", ")),
    }
}

pub fn capitalised(text: &str) -> String {
    let mut chars = text.chars();
    chars.next().map(|first| first.to_uppercase().chain(chars).collect()).unwrap_or_default()
}
