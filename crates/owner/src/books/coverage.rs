//! How much of one account's history is known to be whole.
//!
//! Each look at the account ends a stretch of blocks. A stretch is open until the account's counters confirm its
//! rows, and is then forgotten. So every block up to the latest look is read, proven empty, or in an open stretch.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use aegis_policy::Amount;
use aegis_store::journal::Bookmark;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::blocks::Blocks;
use super::tally::Tally;

/// How far an RPC's index of logs may be behind its head.
const MAY_LAG: SignedDuration = SignedDuration::from_mins(10);
const SHORTEST_PAUSE: SignedDuration = SignedDuration::from_secs(5);
const LONGEST_PAUSE: SignedDuration = SignedDuration::from_hours(1);
/// A stretch that took more pages than this is read afresh at most once a day, and only when the owner asks.
const FEW_PAGES: u32 = 20;
const SWEEP_EVERY: SignedDuration = SignedDuration::from_hours(24);
const MOST_OPEN: usize = 16;

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(super) struct Mark {
    pub(super) block: Bookmark,
    pub(super) tally: Tally,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(super) struct Coverage {
    /// The latest look.
    pub(super) tip: Mark,
    /// The chain's time at a later read that showed no change, and named no block.
    pub(super) quiet_until: Option<Timestamp>,
    /// Oldest first.
    pub(super) open: Vec<Stretch>,
    /// The counters of the account that it took over from, which its own began with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) inherited: Option<Tally>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(super) struct Start {
    pub(super) block: u64,
    pub(super) at: Timestamp,
    /// `None` where the stretch starts with the account's creation.
    pub(super) tally: Option<Tally>,
    /// No RPC had the block of the creation, which may be older than `block`.
    pub(super) is_guess: bool,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(super) struct Stretch {
    pub(super) start: Start,
    pub(super) end: Mark,
    /// What no RPC has answered for.
    pub(super) unread: Blocks,
    /// What each host has answered for.
    pub(super) read: BTreeMap<String, Blocks>,
    /// Its balances can't be compared, so all of it must be read.
    pub(super) read_all: bool,
    /// Its last blocks have been read again since any index caught up with them.
    pub(super) has_settled: bool,
    pub(super) pages: u32,
    /// These two are by this computer's clock.
    pub(super) opened: Timestamp,
    pub(super) swept: Timestamp,
    /// `None` while there is more to try.
    pub(super) stall: Option<Stall>,
    pub(super) shortfall: Shortfall,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(super) struct Stall {
    pub(super) cause: Cause,
    pub(super) at: Timestamp,
    /// The network's RPCs then.
    pub(super) hosts: Vec<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(super) enum Cause {
    NoLogs,
    /// With the time from which an RPC has the logs, if that is known.
    Pruned(Option<Timestamp>),
    /// With the error's words.
    Failed(String),
    /// All of it was read, and the counters disagree.
    Unconfirmed,
    /// Nothing is known to be missing, but an index that lags could hide what no counter shows.
    Settling,
}

/// What the latest audit found missing, kept so that a gap can be shown with no network.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(super) struct Shortfall {
    /// Whether nothing is known or suspected to be missing.
    pub(super) is_none: bool,
    pub(super) creation: bool,
    pub(super) orders: u64,
    pub(super) calls: u64,
    pub(super) spent: Vec<Amount>,
    pub(super) withdrawn: Vec<Amount>,
    pub(super) surplus: bool,
    pub(super) spending_unsure: bool,
}

impl Coverage {
    pub(super) fn at(tip: Mark) -> Self {
        Self { tip, quiet_until: None, open: Vec::new(), inherited: None }
    }

    /// Where no RPC serves logs every look would add a stretch, so there the last one grows instead.
    pub(super) fn add(&mut self, stretch: Stretch) {
        let is_full = self.open.len() >= MOST_OPEN;
        let lacks_logs = |last: &Stretch| matches!(last.stall, Some(Stall { cause: Cause::NoLogs, .. }));
        match self.open.last_mut().filter(|last| is_full || lacks_logs(last)) {
            Some(last) => {
                stretch.unread.ranges().for_each(|blocks| last.unread.add(blocks));
                (last.end, last.opened) = (stretch.end, stretch.opened);
                (last.read_all, last.has_settled, last.stall) = (true, false, None);
                (last.shortfall.is_none, last.shortfall.spending_unsure) = (false, true);
            }
            None => self.open.push(stretch),
        }
    }
}

impl Stretch {
    pub(super) fn new(start: Start, end: Mark) -> Self {
        let now = Timestamp::now();
        Self {
            unread: (start.block..=end.block.number).into(),
            start,
            end,
            read: BTreeMap::new(),
            read_all: false,
            has_settled: false,
            pages: 0,
            opened: now,
            swept: now,
            stall: None,
            shortfall: Shortfall { spending_unsure: true, ..Shortfall::default() },
        }
    }

    pub(super) fn blocks(&self) -> RangeInclusive<u64> {
        self.start.block..=self.end.block.number
    }

    /// The blocks that an index may have lacked at the look, going by the stretch's own pace.
    pub(super) fn tail(&self) -> RangeInclusive<u64> {
        let (first, last) = self.blocks().into_inner();
        let seconds = self.end.block.at.duration_since(self.start.at).as_secs().max(1).unsigned_abs();
        let blocks =
            last.saturating_sub(first).saturating_mul(MAY_LAG.as_secs().unsigned_abs()).div_ceil(seconds);
        last.saturating_sub(blocks).max(first)..=last
    }

    pub(super) fn note_page(&mut self, host: &str, blocks: &RangeInclusive<u64>) {
        let ours = self.start.block.max(*blocks.start())..=self.end.block.number.min(*blocks.end());
        if !ours.is_empty() {
            self.unread.remove(&ours);
            self.read.entry(host.into()).or_default().add(ours);
            self.pages = self.pages.saturating_add(1);
        }
    }

    /// So that every RPC is asked for them again.
    pub(super) fn distrust_tail(&mut self) {
        let tail = self.tail();
        self.read.values_mut().for_each(|read| read.remove(&tail));
    }

    /// Unasked, each pause is as long as the stretch has been open.
    pub(super) fn is_due(&self, now: Timestamp, hosts: &[String]) -> bool {
        let Some(stall) = &self.stall else { return true };
        // A clock that was set back mustn't put it off.
        let waited = |since: Timestamp, pause| now.duration_since(since).abs() >= pause;
        match stall.cause {
            Cause::Settling => waited(self.opened, MAY_LAG),
            _ if stall.hosts != hosts => true,
            _ => waited(stall.at, stall.at.duration_since(self.opened).clamp(SHORTEST_PAUSE, LONGEST_PAUSE)),
        }
    }

    pub(super) fn retry(&mut self, now: Timestamp, is_asked: bool) {
        let Some(stall) = self.stall.take() else { return };
        if matches!(stall.cause, Cause::Settling) {
            self.unread.add(self.tail());
        }
        self.has_settled = now.duration_since(self.opened).abs() >= MAY_LAG;
        self.distrust_tail();
        if self.pages <= FEW_PAGES || (is_asked && now.duration_since(self.swept).abs() >= SWEEP_EVERY) {
            (self.read, self.pages, self.swept) = (BTreeMap::new(), 0, now);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MONTH: i64 = 30 * 86_400;

    fn time(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    /// With five blocks a second, opened at time zero.
    fn stretch(since: i64, until: i64) -> Stretch {
        let start =
            Start { block: since.unsigned_abs() * 5 + 1, at: time(since), tally: None, is_guess: false };
        let block = Bookmark { number: until.unsigned_abs() * 5, hash: Default::default(), at: time(until) };
        Stretch {
            opened: time(0),
            swept: time(0),
            ..Stretch::new(start, Mark { block, tally: Tally::default() })
        }
    }

    fn stalled(stretch: Stretch, cause: Cause, at: i64) -> Stretch {
        Stretch { stall: Some(Stall { cause, at: time(at), hosts: Vec::new() }), ..stretch }
    }

    #[test]
    fn a_long_stretch_is_retried_by_its_last_ten_minutes_until_a_day_has_passed() {
        let mut month = stretch(0, MONTH);
        (0..130).for_each(|page| month.note_page("a", &(page * 100_000..=page * 100_000 + 99_999)));
        let to_read_again = |at, is_asked| {
            let mut month = stalled(month.clone(), Cause::Unconfirmed, 0);
            month.retry(time(at), is_asked);
            Blocks::from(month.blocks()).without(&month.read.remove("a").unwrap_or_default()).count()
        };
        assert_eq!([to_read_again(60, true), to_read_again(MONTH, false)], [3_001, 3_001]);
        assert_eq!(to_read_again(86_400, true), 12_960_000);
    }

    #[test]
    fn pauses_grow_to_an_hour_unless_there_is_another_rpc() {
        for (tried, next) in [(0, 5), (100, 200), (MONTH, MONTH + 3_600)] {
            let gap = stalled(stretch(0, 10), Cause::NoLogs, tried);
            assert!(!gap.is_due(time(next - 1), &[]) && gap.is_due(time(next), &[]));
            assert!(gap.is_due(time(tried), &["new".into()]));
        }
    }

    #[test]
    fn without_logs_a_busy_agent_has_one_gap() {
        let mut coverage = Coverage::at(stretch(0, 10).end);
        coverage.add(stalled(stretch(0, 10), Cause::NoLogs, 0));
        coverage.add(stretch(20, 30));
        let [gap] = coverage.open.try_into().unwrap();
        assert_eq!((gap.blocks(), gap.unread), (1..=150, Blocks::from_iter([1..=50, 101..=150])));
    }
}
