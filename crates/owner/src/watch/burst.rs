//! Most of a day's cap going within minutes. The counters say how much left between two looks, which settles it
//! while looks are close together. Otherwise the history has to say when.

use aegis_policy::Amount;
use aegis_store::journal::{ActivityKind, ActivityRecord};
use alloy::primitives::{Address, U256};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::accounts::Bounds;

const WINDOW: SignedDuration = SignedDuration::from_mins(10);
const PERCENT: u64 = 75;

/// What left in the blocks between two times.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub(super) struct Outflow {
    pub(super) asset: Address,
    pub(super) units: U256,
    /// `None` if only the history can say whether it counts.
    pub(super) after: Option<Timestamp>,
    pub(super) by: Timestamp,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(super) struct Burst {
    /// What left until then is dealt with.
    counts_after: Timestamp,
    recent: Vec<Outflow>,
    /// Enough has left since then, but perhaps not within the window.
    doubt: Option<Doubt>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
struct Doubt {
    since: Timestamp,
    /// What to say if the history can't settle it. `None` where no counter gave cause for it.
    what: Option<String>,
    #[serde(default)]
    is_of_coin: bool,
}

impl Burst {
    pub(super) fn after(time: Timestamp) -> Self {
        Self { counts_after: time, recent: Vec::new(), doubt: None }
    }

    /// `outflows` are those between the looks at `then` and `now`.
    pub(super) fn observe(
        &mut self,
        (then, now): (Timestamp, Timestamp),
        outflows: &[Outflow],
        bounds: &Bounds,
    ) -> Option<String> {
        self.recent.retain(|outflow| then.duration_since(outflow.by) <= WINDOW);
        self.recent.extend(outflows);
        for cap in bounds.caps.iter().filter(|cap| outflows.iter().any(|it| it.asset == cap.asset.address)) {
            let of_asset = || self.recent.iter().filter(|outflow| outflow.asset == cap.asset.address);
            let is_in_window = |it: &&Outflow| it.after.is_some_and(|at| now.duration_since(at) <= WINDOW);
            let surely = sum(of_asset().filter(is_in_window).map(|outflow| outflow.units));
            if is_most_of(surely, cap) {
                *self = Self::after(now);
                return Some(within_window(surely, cap, bounds));
            }
            let perhaps = sum(of_asset().map(|outflow| outflow.units));
            if is_most_of(perhaps, cap) {
                let what = format!(
                    "spent {} of its {cap} {}, and its history can't be read to tell how quickly",
                    cap.asset.amount(perhaps),
                    bounds.span
                );
                let since = self.doubt.as_ref().map_or(then, |it| it.since);
                let is_of_coin = cap.asset.address.is_zero() || self.doubts_the_coin();
                self.doubt = Some(Doubt { since, what: Some(what), is_of_coin });
            }
        }
        None
    }

    /// Has the history looked through, though the counters show no burst.
    pub(super) fn check_from(&mut self, since: Timestamp) {
        self.doubt.get_or_insert(Doubt { since, what: None, is_of_coin: false });
    }

    pub(super) fn doubts_the_coin(&self) -> bool {
        self.doubt.as_ref().is_some_and(|doubt| doubt.is_of_coin)
    }

    /// For when the owner may have unfrozen the agent since the last look.
    pub(super) fn distrust_times(&mut self) {
        self.recent.iter_mut().for_each(|outflow| outflow.after = None);
    }

    /// From when the history is needed, if it is.
    pub(super) fn wants_history(&self) -> Option<Timestamp> {
        let since = self.doubt.as_ref()?.since;
        Some(since.saturating_sub(WINDOW).unwrap_or(since).max(self.counts_after))
    }

    /// Looks for a burst in `rows`, oldest first, which may be incomplete. `now` is the time of the latest look.
    pub(super) fn read(
        &mut self,
        rows: &[ActivityRecord],
        now: Timestamp,
        bounds: &Bounds,
    ) -> Option<String> {
        self.doubt.as_ref()?;
        let counts = |row: &&ActivityRecord| row.kind == ActivityKind::Action && row.at > self.counts_after;
        let actions: Vec<_> = rows.iter().filter(counts).collect();
        let what = bounds.caps.iter().find_map(|cap| {
            let spends = actions.iter().flat_map(|row| row.amounts.iter().map(|amount| (row.at, amount)));
            let spends = spends.filter(|(_, amount)| amount.asset.address == cap.asset.address);
            let (at, most) = busiest(&spends.map(|(at, amount)| (at, amount.units)).collect::<Vec<_>>())?;
            let when = at.strftime("%H:%M UTC on %-d %B");
            is_most_of(most, cap).then(|| format!("{}, up to {when}", within_window(most, cap, bounds)))
        })?;
        *self = Self::after(actions.last().map_or(now, |row| row.at.max(now)));
        Some(what)
    }

    /// The history is whole, and shows no burst.
    pub(super) fn acquit(&mut self) {
        self.doubt = None;
    }

    /// The history has a gap, so a doubt counts as a burst.
    pub(super) fn fail_closed(&mut self, now: Timestamp) -> Option<String> {
        let what = self.doubt.take()?.what?;
        *self = Self::after(now);
        Some(what)
    }
}

fn sum(units: impl Iterator<Item = U256>) -> U256 {
    units.fold(U256::ZERO, U256::saturating_add)
}

fn is_most_of(spent: U256, cap: &Amount) -> bool {
    !spent.is_zero() && spent.saturating_mul(U256::from(100)) >= cap.units.saturating_mul(U256::from(PERCENT))
}

fn within_window(spent: U256, cap: &Amount, Bounds { span, .. }: &Bounds) -> String {
    format!("spent {} of its {cap} {span} within {} minutes", cap.asset.amount(spent), WINDOW.as_mins())
}

/// The end of the window in which the most left, and how much.
fn busiest(spends: &[(Timestamp, U256)]) -> Option<(Timestamp, U256)> {
    let (mut oldest, mut total) = (spends.iter().peekable(), U256::ZERO);
    let windows = spends.iter().map(|&(end, units)| {
        total = total.saturating_add(units);
        while let Some((_, units)) = oldest.next_if(|(at, _)| end.duration_since(*at) > WINDOW) {
            total = total.saturating_sub(*units);
        }
        (end, total)
    });
    windows.max_by_key(|&(_, total)| total)
}
