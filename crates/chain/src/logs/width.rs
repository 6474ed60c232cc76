//! How many blocks of logs to ask an RPC for, learned from its refusals and kept for the life of the process.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use url::Url;

use super::count;
use crate::Rpc;

/// reth's cap. An RPC with none isn't asked for more, since it might take too long.
pub(super) const WIDEST: u64 = 100_000;
/// The caps that providers set.
const LADDER: [u64; 14] = [WIDEST, 50_000, 10_000, 5_000, 2_000, 1_000, 500, 200, 100, 50, 20, 10, 5, 1];
/// An RPC that doesn't answer for this many blocks isn't just slow.
const QUICK: u64 = 10_000;
const SHUNNED_FOR: Duration = Duration::from_secs(600);
/// A refusal with one of these is about how many logs there are, which changes from page to page.
const RESULT_WORDS: [&str; 3] = ["result", "response", "logs matched"];

#[derive(Clone, Debug)]
pub(super) struct Width {
    blocks: u64,
    /// The cap that it has named.
    ceiling: u64,
    /// Full pages since the width last changed.
    streak: u32,
    /// The streak after which a wider page is tried. It doubles whenever that fails.
    patience: u32,
    growing: bool,
    /// Until when it is asked last.
    shunned: Option<Instant>,
}

impl Default for Width {
    fn default() -> Self {
        Self { blocks: WIDEST, ceiling: WIDEST, streak: 0, patience: 2, growing: false, shunned: None }
    }
}

impl Width {
    pub(super) fn of<T>(node: &Rpc, with: impl FnOnce(&mut Self) -> T) -> T {
        static KNOWN: Mutex<BTreeMap<Option<Url>, Width>> = Mutex::new(BTreeMap::new());
        let url = node.endpoint().map(|endpoint| endpoint.expose().clone());
        with(KNOWN.lock().unwrap_or_else(PoisonError::into_inner).entry(url).or_default())
    }

    pub(super) fn blocks(&self) -> u64 {
        self.blocks
    }

    /// The RPC with the highest is asked first.
    pub(super) fn rank(&self) -> u64 {
        if self.shunned.is_some_and(|until| Instant::now() < until) { 0 } else { self.blocks }
    }

    /// What was learned from an RPC that refused even one block is worthless.
    pub(super) fn failed(&mut self, refuses_all: bool) {
        if refuses_all {
            *self = Self::default();
        }
        self.shunned = Instant::now().checked_add(SHUNNED_FOR);
    }

    pub(super) fn served(&mut self, blocks: u64) {
        self.shunned = None;
        if blocks < self.blocks {
            return;
        }
        if std::mem::take(&mut self.growing) {
            self.patience = 1;
        }
        self.streak = self.streak.saturating_add(1);
        if self.streak >= self.patience && self.blocks < self.ceiling {
            let wider = LADDER.into_iter().rfind(|&rung| rung > self.blocks).unwrap_or(WIDEST);
            (self.blocks, self.streak, self.growing) = (wider.min(self.ceiling), 0, true);
        }
    }

    /// Whether there is less to ask for.
    pub(super) fn refused(&mut self, asked: &RangeInclusive<u64>, words: &str) -> bool {
        let Some(rung) = LADDER.into_iter().find(|&rung| rung < count(asked)) else { return false };
        let named = named_cap(words, asked);
        self.ceiling = named.unwrap_or(self.ceiling);
        self.narrow(named.unwrap_or(rung));
        true
    }

    /// Whether less may be answered in time.
    pub(super) fn timed_out(&mut self, blocks: u64) -> bool {
        if blocks > QUICK {
            self.narrow(QUICK);
        }
        blocks > QUICK
    }

    fn narrow(&mut self, blocks: u64) {
        if std::mem::take(&mut self.growing) {
            self.patience = self.patience.saturating_mul(2);
        }
        (self.blocks, self.streak) = (blocks, 0);
    }
}

/// The cap on blocks that a refusal names. It is always less than what was asked for.
fn named_cap(words: &str, asked: &RangeInclusive<u64>) -> Option<u64> {
    let words = words.to_lowercase().replace(',', "");
    let says = |any: &[&str]| any.iter().any(|word| words.contains(word));
    if says(&RESULT_WORDS) || !says(&["range", "block"]) {
        return None;
    }
    let numbers = words.split(|character: char| !character.is_ascii_alphanumeric()).filter_map(|word| {
        match word.strip_suffix('k') {
            Some(thousands) => thousands.parse::<u64>().ok()?.checked_mul(1_000),
            None => word.parse().ok(),
        }
    });
    let (span, numbers) = (count(asked), numbers.collect::<Vec<_>>());
    // Many repeat the request. One that names only its size doesn't allow the cap itself.
    let echoes = [*asked.start(), *asked.end(), span - 1];
    let caps =
        numbers.iter().copied().filter(|number| (1..span).contains(number) && !echoes.contains(number));
    caps.max().or((span > 1 && numbers == [span] && LADDER.contains(&span)).then(|| span - 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The requests that reading `blocks` blocks takes, where `refusal` says no to some ranges.
    fn requests(blocks: u64, refusal: impl Fn(&RangeInclusive<u64>) -> Option<&'static str>) -> u64 {
        let (mut width, mut last, mut requests) = (Width::default(), blocks, 0);
        while last > 0 {
            let asked = last.saturating_sub(width.blocks()) + 1..=last;
            requests += 1;
            match refusal(&asked) {
                Some(words) => assert!(width.refused(&asked, words)),
                None => {
                    width.served(count(&asked));
                    last = asked.start() - 1;
                }
            }
        }
        requests
    }

    #[test]
    fn a_cap_is_read_from_the_refusal() {
        for (words, cap) in [
            ("eth_getLogs is limited to a 10,000 range", Some(10_000)),
            ("exceed maximum block range: 50000", Some(50_000)),
            ("ranges over 3000 blocks are not supported on free plan", Some(3_000)),
            ("up to a 10 block range. This block range should work: [0x7, 0x10].", Some(10)),
            ("requested too many blocks from 7001 to 107000, maximum is set to 2048", Some(2_048)),
            ("block range 99999 is over the limit of 2K", Some(2_000)),
            ("block range must be less than 100000", Some(99_999)),
            ("query returned more than 10000 results. Try with this block range [0x1, 0x2].", None),
            ("query exceeds max results 20000, retry with the range 7001-7050", None),
            ("Block range is too large", None),
            ("HTTP status 413.", None),
        ] {
            assert_eq!(named_cap(words, &(7_001..=107_000)), cap, "{words}");
        }
    }

    #[test]
    fn ten_million_blocks_cost_a_request_for_each_cap() {
        let capped = |words| requests(10_000_000, |asked| (count(asked) > 2_000).then_some(words));
        assert_eq!(capped("limited to a 2,000 range"), 5_001);
        assert!((5_001..5_020).contains(&capped("range too large")));
    }

    #[test]
    fn pages_grow_again_after_a_busy_period() {
        let busy = |asked: &RangeInclusive<u64>| *asked.end() > 9_999_900 && count(asked) > 20;
        assert!(requests(10_000_000, |asked| busy(asked).then_some("more than 10000 results")) < 140);
    }

    #[test]
    fn one_block_is_the_least_to_ask_for() {
        assert!(!Width::default().refused(&(5..=5), "limited to a 1 range"));
    }
}
