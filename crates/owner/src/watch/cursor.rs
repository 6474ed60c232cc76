//! How far one agent has been followed. It is stored, so that a gap in the watch is only a long time between two
//! looks. Nothing here reads or waits.

use std::collections::{BTreeMap, BTreeSet};

use aegis_chain::Usage;
use aegis_policy::Recipients;
use aegis_store::journal::{ActivityKind, ActivityRecord};
use alloy::primitives::{Address, U256};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::burst::{Burst, Outflow};
use super::denials::Denials;
use super::payees::Payees;
use super::stray::{Sighting, Signs};
use crate::Response;
use crate::accounts::{Bounds, Meter};
use crate::entry::payments;
use crate::tripwires::{TripwireSettings, Wire};

/// An account that is no older than this when it gets tripwires is followed from its first day.
const NEWBORN: SignedDuration = SignedDuration::from_mins(10);
/// A freeze and an unfreezing each advance an account's version.
const THERE_AND_BACK: u64 = 2;

/// Lifetime outflow by asset, which no new day resets.
pub(super) type Totals = BTreeMap<Address, U256>;

/// What a look shows of an agent.
#[derive(Clone, Debug)]
pub(super) struct Sight {
    /// The block's time.
    pub(super) at: Timestamp,
    pub(super) created_at: Timestamp,
    pub(super) version: u64,
    /// Frozen or revoked.
    pub(super) is_stopped: bool,
    pub(super) usage: BTreeMap<Address, Usage>,
    /// In place of `usage`, for an account that keeps no lifetime totals.
    pub(super) marks: Option<Marks>,
    pub(super) bounds: Bounds,
    pub(super) signs: Signs,
    /// Whether this computer made the key, so that it began with no transactions.
    pub(super) key_is_ours: bool,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(super) struct Marks {
    pub(super) meters: Vec<Meter>,
    /// The source of its newest stored action.
    pub(super) last_action: Option<String>,
}

#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub(super) struct Alarm {
    pub(super) wire: Wire,
    /// In the past tense, with no subject.
    pub(super) what: String,
    /// False where the news is only that something couldn't be checked.
    pub(super) may_freeze: bool,
}

impl Alarm {
    pub(super) fn new(wire: Wire, what: String) -> Self {
        Self { wire, what, may_freeze: true }
    }

    pub(super) fn unchecked(wire: Wire, what: String) -> Self {
        Self { wire, what, may_freeze: false }
    }
}

/// An alarm whose freeze isn't confirmed.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(super) struct Owed {
    pub(super) alarm: Alarm,
    /// The account's, when the alarm was raised.
    pub(super) version: u64,
    /// Whether the owner has heard that it isn't frozen yet. From then on, the stop pursues itself.
    pub(super) is_told: bool,
    /// Whether this run of the watch has asked for the freeze.
    #[serde(skip)]
    pub(super) is_asked: bool,
}

impl Owed {
    pub(super) fn may_be_undone_by(&self, version: u64) -> bool {
        version >= self.version.saturating_add(THERE_AND_BACK)
    }
}

/// An agent's history from some time on.
#[derive(Debug, Default)]
pub(super) struct Past {
    /// Oldest first.
    pub(super) rows: Vec<ActivityRecord>,
    /// Those of their payees that were paid earlier too.
    pub(super) paid_before: BTreeSet<Address>,
    /// The counters that the rows account for. `None` if there is a gap.
    pub(super) counted: Option<Totals>,
    /// Whether it has only token transfers, from when the agent was listed.
    pub(super) is_partial: bool,
}

impl Past {
    pub(super) fn explains(&self, totals: &Totals) -> bool {
        let reaches = |counted: &Totals| {
            totals.iter().all(|(asset, total)| counted.get(asset).is_none_or(|counted| counted >= total))
        };
        self.counted.as_ref().is_some_and(reaches)
    }
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(super) struct Cursor {
    /// The block time of the latest look.
    pub(super) at: Timestamp,
    pub(super) version: u64,
    pub(super) totals: Totals,
    /// Whether `totals` are only a floor, as before the first look.
    is_guess: bool,
    #[serde(default)]
    marks: Option<Marks>,
    pays_anyone: bool,
    burst: Burst,
    payees: Payees,
    pub(super) denials: Denials,
    pub(super) key: Option<Sighting>,
    pub(super) owed: Vec<Owed>,
}

impl Cursor {
    /// For an agent that was never looked at, and has had its tripwires from `since` on: by this computer's clock,
    /// which `skew` turns into the chain's.
    pub(super) fn begin(since: Timestamp, skew: SignedDuration, sight: &Sight) -> Self {
        let denials = Denials::since(since.as_second());
        let since = since.saturating_add(skew).unwrap_or(since);
        let (is_newborn, is_guess) = (since.duration_since(sight.created_at) <= NEWBORN, since <= sight.at);
        let floor = |usage: &Usage| match (is_guess, is_newborn) {
            (false, _) => usage.total,
            (true, false) => usage.total.saturating_sub(usage.today),
            (true, true) => U256::ZERO,
        };
        let before = since.saturating_sub(SignedDuration::from_secs(1)).unwrap_or(since).min(sight.at);
        Self {
            at: before,
            version: sight.version,
            totals: sight.usage.iter().map(|(&asset, usage)| (asset, floor(usage))).collect(),
            is_guess,
            marks: None,
            pays_anyone: false,
            burst: Burst::after(before),
            payees: Payees::since(since),
            denials,
            key: (is_newborn && sight.key_is_ours)
                .then(|| Sighting::unused(sight.signs.key, sight.created_at)),
            owed: Vec::new(),
        }
    }

    /// Whether `sight` is from a node that lags behind an earlier one.
    pub(super) fn is_ahead_of(&self, sight: &Sight) -> bool {
        let is_lower =
            |(asset, usage): (_, &Usage)| self.totals.get(asset).is_some_and(|it| *it > usage.total);
        sight.at < self.at || sight.at == self.at && sight.usage.iter().any(is_lower)
    }

    /// Makes lifetime totals of a sight's meters. Gives whether they or its rows have moved. The rows show what a
    /// meter doesn't: spending before the first look, past the caps, or just before it started again.
    pub(super) fn count_marks(&mut self, sight: &mut Sight) -> bool {
        let Some(now) = &sight.marks else { return false };
        let then = self.marks.replace(now.clone());
        let mut has_moved = then.as_ref().and_then(|it| it.last_action.as_ref()) != now.last_action.as_ref();
        for &(asset, id, count) in &now.meters {
            let meters = then.as_ref().map_or(&now.meters, |then| &then.meters);
            let before = meters.iter().filter(|it| (it.0, it.1) == (asset, id)).map(|it| it.2).max();
            let units = count.saturating_sub(before.unwrap_or_default());
            let total = *self.totals.entry(asset).or_default();
            let usage =
                sight.usage.entry(asset).or_insert(Usage { today: U256::ZERO, count_today: 0, total });
            usage.total = usage.total.saturating_add(units);
            has_moved |= !units.is_zero();
        }
        has_moved
    }

    pub(super) fn observe(
        &mut self,
        sight: &Sight,
        has_moved: bool,
        settings: TripwireSettings,
    ) -> Option<Alarm> {
        let may_be_unfrozen = sight.version >= self.version.saturating_add(THERE_AND_BACK);
        if may_be_unfrozen {
            self.burst.distrust_times();
        }
        let (is_exact, mut outflows) = (!std::mem::take(&mut self.is_guess) && !may_be_unfrozen, Vec::new());
        for (&asset, usage) in &sight.usage {
            // An asset that is new in the limits may have been in them long ago.
            let before = self.totals.insert(asset, usage.total);
            let units = usage.total.saturating_sub(before.unwrap_or_default());
            let after = before.filter(|_| is_exact).map(|_| self.at);
            outflows.extend((!units.is_zero()).then_some(Outflow { asset, units, after, by: sight.at }));
        }
        let burst = self.burst.observe((self.at, sight.at), &outflows, &sight.bounds);
        if has_moved {
            self.burst.check_from(self.at);
        }
        if settings.burst == Response::Off || sight.is_stopped && self.burst.wants_history().is_none() {
            self.burst = Burst::after(sight.at);
        }

        let pays_anyone = sight.bounds.recipients == Recipients::Anyone;
        let may_have_strangers = std::mem::replace(&mut self.pays_anyone, pays_anyone) || pays_anyone;
        if settings.new_payee == Response::Off || !may_have_strangers && !self.payees.is_due {
            self.payees.skip_to(sight.at);
        } else {
            self.payees.observe(sight.at, has_moved || !outflows.is_empty());
        }

        if settings.stray == Response::Off {
            self.key = None;
        } else if self.key.is_some_and(|seen| seen.signs.key != sight.signs.key) {
            self.key = sight.key_is_ours.then(|| Sighting::unused(sight.signs.key, self.at));
        }
        (self.at, self.version) = (sight.at, sight.version);
        burst.map(|what| Alarm::new(Wire::Burst, what))
    }

    /// From when the history is needed, if it is.
    pub(super) fn wants_history(&self) -> Option<Timestamp> {
        self.burst.wants_history().into_iter().chain(self.payees.wants_history()).min()
    }

    pub(super) fn suspects_a_burst(&self) -> bool {
        self.burst.wants_history().is_some()
    }

    /// Judges what `past` shows, whole or not. What came before an unfreezing, the owner has judged.
    pub(super) fn read(&mut self, past: &Past, bounds: &Bounds) -> Vec<Alarm> {
        let is_unfreezing = |row: &ActivityRecord| {
            row.kind == ActivityKind::Order && row.what == "unfreeze" && row.block.is_some()
        };
        let pardoned = past.rows.iter().rposition(is_unfreezing).unwrap_or(0);
        let (earlier, rows) = past.rows.split_at_checked(pardoned).unwrap_or_default();
        let mut paid_before = past.paid_before.clone();
        paid_before.extend(payments(earlier).map(|(payee, _)| payee));

        let mut burst = self.burst.read(rows, self.at, bounds);
        let payee = self
            .payees
            .is_due
            .then(|| self.payees.read(rows, &paid_before, &bounds.recipients, past.is_partial));
        if past.explains(&self.totals) {
            if past.is_partial && self.burst.doubts_the_coin() {
                burst = self.burst.fail_closed(self.at);
            }
            self.burst.acquit();
            self.payees.advance(&past.rows);
            self.payees.is_due = false;
        }
        let burst = burst.map(|what| Alarm::new(Wire::Burst, what));
        burst.into_iter().chain(payee.flatten().map(|what| Alarm::new(Wire::NewPayee, what))).collect()
    }

    /// For a history whose gap can't be waited for.
    pub(super) fn give_up_on_history(&mut self, is_final: bool) -> Vec<Alarm> {
        let burst = self.burst.fail_closed(self.at).map(|what| Alarm::new(Wire::Burst, what));
        let payee = self.payees.give_up(self.at, is_final).map(|what| Alarm::unchecked(Wire::NewPayee, what));
        burst.into_iter().chain(payee).collect()
    }
}
