//! Limits before and after a change, with what got looser.

use serde::Serialize;
use ts_rs::TS;

use crate::amount::Limit;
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
        let mut changes = Changes::default();
        for action in Action::ALL {
            let allowed = [self, after].map(|policy| policy.actions.contains(&action));
            changes.allowed(capitalised(verb(action)), allowed);
        }
        changes.assets(self, after);
        changes.recipients(&self.recipients, &after.recipients);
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
        let more_hours = adds_hours(self.active_hours, after.active_hours);
        changes.add("Active hours", [self.hours(), after.hours()], more_hours);
        changes.add("Expires", [self.expiry(), after.expiry()], after.valid_until > self.valid_until);
        changes.0.sort_by_key(|change| !change.looser);
        changes.0
    }
}

impl Changes {
    fn assets(&mut self, before: &Policy, after: &Policy) {
        let added = after.assets.iter().filter(|new| limits_of(before, new).is_none());
        for listed in before.assets.iter().chain(added) {
            let found = [before, after].map(|policy| limits_of(policy, listed));
            self.allowed(words::asset(&listed.asset), found.map(|limits| limits.is_some()));
            if let [old, Some(new)] = found {
                let unlisted = AssetLimits::receive_only(new.asset.clone());
                self.limits(old.unwrap_or(&unlisted), new, before.has_price_floor());
            }
        }
    }

    fn limits(&mut self, old: &AssetLimits, new: &AssetLimits, had_floor: bool) {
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
            // Under a floor, an asset with no feed can't be traded at all.
            (None, new) => new.is_none() || !had_floor,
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
