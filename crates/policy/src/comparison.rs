//! Limits before and after a change, with what got looser.

use alloy_primitives::U256;
use serde::Serialize;
use ts_rs::TS;

use crate::amount::Limit;
use crate::budget::Budget;
use crate::permission::Permission;
use crate::policy::{Action, AssetLimits, Policy, Recipients};
use crate::time::{ActiveHours, DAY};
use crate::words::{self, capitalised, verb};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct Change {
    pub label: String,
    pub before: String,
    pub after: String,
    /// Whether the agent could then do something that it can't now. In doubt, it is.
    pub looser: bool,
}

#[derive(Default)]
struct Changes(Vec<Change>);

impl Policy {
    /// Every difference, the looser ones first.
    pub fn changes_to(&self, after: &Self) -> Vec<Change> {
        Permission::from(self.clone()).changes_to(&after.clone().into())
    }
}

impl Permission {
    /// Every difference, the looser ones first. A payee's name is none.
    pub fn changes_to(&self, after: &Self) -> Vec<Change> {
        let mut changes = Changes::default();
        for action in Action::ALL {
            let allowed = [self, after].map(|policy| policy.actions.contains(&action));
            changes.allowed(capitalised(verb(action)), allowed);
        }
        changes.assets(self, after);
        changes.recipients(&self.recipients, &after.recipients);
        changes.budgets(self, after);
        for venue in self.venues.iter().chain(&after.venues) {
            let listed = [self, after].map(|policy| policy.venues.contains(venue));
            changes.allowed(words::venue(venue), listed);
        }
        if after.trades() {
            let floors = [self.max_slippage_bps, after.max_slippage_bps];
            changes.ordered("Price floor", floors, words::price_floor);
        }
        let budgets = [self.gas_budget.units, after.gas_budget.units];
        changes.ordered("Gas budget", budgets, |units| after.gas_budget.asset.amount(units).to_string());
        changes.allowed("Renewing the gas budget daily".into(), [self.gas_is_daily(), after.gas_is_daily()]);
        let more_hours = adds_hours(self.active_hours, after.active_hours);
        changes.add("Active hours", [self.hours(), after.hours()], more_hours);
        changes.add("Expires", [self.expiry(), after.expiry()], after.valid_until > self.valid_until);
        changes.0.sort_by_key(|change| !change.looser);
        changes.0
    }
}

impl Changes {
    fn assets(&mut self, before: &Permission, after: &Permission) {
        let added = after.assets.iter().filter(|new| limits_of(before, new).is_none());
        for listed in before.assets.iter().chain(added) {
            let found = [before, after].map(|policy| limits_of(policy, listed));
            self.allowed(words::asset(&listed.asset), found.map(|limits| limits.is_some()));
            if let [old, Some(new)] = found {
                let unlisted = AssetLimits::receive_only(new.asset.clone());
                self.limits(
                    old.unwrap_or(&unlisted),
                    new,
                    before.has_price_floor() || before.counts_dollars(),
                );
            }
        }
    }

    fn budgets(&mut self, before: &Permission, after: &Permission) {
        let added =
            after.budgets().iter().filter(|new| !before.budgets().iter().any(|old| old.same_counter(new)));
        // A budget that goes with its payee or its asset frees nothing.
        for budget in before.budgets().iter().chain(added).filter(|budget| can_spend(after, budget)) {
            let caps = [before, after].map(|permission| {
                match permission.budgets().iter().find(|other| other.same_counter(budget)) {
                    _ if !can_spend(permission, budget) => Limit::Capped(U256::ZERO),
                    Some(found) => Limit::Capped(found.cap),
                    None => Limit::Unlimited,
                }
            });
            self.ordered(budget.label(), caps, |limit| budget.limit_words(limit));
        }
    }

    fn limits(&mut self, old: &AssetLimits, new: &AssetLimits, needed_feed: bool) {
        let label = |what: &str| format!("{} {what}", new.asset.symbol);
        let cap = |limit| words::cap(limit, &new.asset);
        self.ordered(label("at a time"), [old.per_tx, new.per_tx], cap);
        self.ordered(label("a day (UTC)"), [old.daily, new.daily], cap);
        self.ordered(label("in all"), [old.total, new.total], cap);
        self.ordered(label("transactions"), [old.tx_count, new.tx_count], words::count);
        let thresholds = [old, new].map(|limits| limits.ask_from.map_or(Limit::Unlimited, Limit::Capped));
        self.ordered(label("approval"), thresholds, |threshold| {
            threshold.cap().map_or("Never asks".into(), |units| words::asks(units, &new.asset))
        });
        let feeds = [old, new].map(|limits| limits.feed.map_or("None".into(), words::price_feed));
        let as_strict = match (old.feed, new.feed) {
            // With no feed, an asset can't be traded under a floor, or spent under a budget in dollars.
            (None, new) => new.is_none() || !needed_feed,
            (Some(old), new) => {
                new.is_some_and(|new| new.address == old.address && new.max_age <= old.max_age)
            }
        };
        self.add(label("price feed"), feeds, !as_strict);
    }

    fn recipients(&mut self, before: &Recipients, after: &Recipients) {
        if [before, after].contains(&&Recipients::Anyone) {
            let payees = [before, after].map(|recipients| capitalised(&words::payees(recipients)));
            return self.add("Recipients", payees, *after == Recipients::Anyone);
        }
        for address in before.listed().iter().chain(after.listed()) {
            let listed = [before, after].map(|recipients| recipients.listed().contains(address));
            self.allowed(format!("Paying {address}"), listed);
        }
    }

    fn allowed(&mut self, label: String, allowed: [bool; 2]) {
        self.ordered(label, allowed, |allowed| if allowed { "Allowed" } else { "Not allowed" }.into());
    }

    /// For a limit of which more is looser.
    fn ordered<T: Ord>(
        &mut self,
        label: impl Into<String>,
        [before, after]: [T; 2],
        words: impl Fn(T) -> String,
    ) {
        let looser = after > before;
        self.add(label, [words(before), words(after)], looser);
    }

    fn add(&mut self, label: impl Into<String>, [before, after]: [String; 2], looser: bool) {
        if before != after || looser {
            self.0.push(Change { label: label.into(), before, after, looser });
        }
    }
}

/// Whether the policy allows the budget's payee and lists its asset.
fn can_spend(policy: &Policy, budget: &Budget) -> bool {
    budget.payee.is_none_or(|payee| policy.may_pay(payee))
        && budget.asset_address().is_none_or(|asset| policy.assets.iter().any(|l| l.asset.address == asset))
}

fn limits_of<'a>(policy: &'a Policy, like: &AssetLimits) -> Option<&'a AssetLimits> {
    policy.assets.iter().find(|limits| limits.asset.address == like.asset.address)
}

/// Any time that is new begins where the new hours begin, or where the old ones end.
fn adds_hours(before: Option<ActiveHours>, after: Option<ActiveHours>) -> bool {
    match (before, after) {
        (None, _) => false,
        (Some(_), None) => true,
        (Some(old), Some(new)) => [new.from, old.until % DAY]
            .into_iter()
            .any(|second| new.contains(second) && !old.contains(second)),
    }
}
