//! Finds a block by its time, back from a later one. It never starts at block 0, which few nodes still have.

use jiff::Timestamp;

use crate::{Block, Error, Rpc};

/// In blocks: enough to tell the chain's pace, and few enough for any node to have kept.
const FIRST_STEP: u64 = 100;
/// After this many pruned blocks, what is sought is taken to be among them.
const PRUNED_TRIES: u32 = 5;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Sought {
    At(u64),
    /// The RPCs no longer have this block, and what was sought may be older still.
    Pruned(u64),
}

impl Sought {
    pub fn number(self) -> u64 {
        let (Self::At(number) | Self::Pruned(number)) = self;
        number
    }
}

impl Rpc {
    /// The first block from `since` on, and at most `last`.
    pub async fn seek_block(&self, since: Timestamp, last: Block) -> Result<Sought, Error> {
        let mut search = Search::new(since, last);
        while let Some(number) = search.next() {
            search.learn(number, self.kept_block(number).await?.map(|block| block.at));
        }
        Ok(search.result())
    }

    /// At most `last`. Where the RPCs have pruned it, one of the blocks that they no longer have.
    pub async fn first_block_since(&self, since: Timestamp, last: u64) -> Result<u64, Error> {
        Ok(self.seek_block(since, self.block(last).await?).await?.number())
    }
}

/// A block's number, and its time in seconds.
type Point = (u64, i64);

#[derive(Debug)]
struct Search {
    since: i64,
    last: Point,
    /// The oldest block known not to be too old.
    high: Point,
    /// The newest block known to be too old.
    low: Option<Point>,
    /// The newest block known to be pruned, and how many were.
    pruned: Option<(u64, u32)>,
    /// The latest two blocks asked for, if they are on the same side. Their pace is the nearest to what is sought.
    nearby: Option<(Point, Point)>,
    latest: Point,
    /// Guesses in a row that didn't halve what is left.
    poor_guesses: u32,
}

impl Search {
    fn new(since: Timestamp, last: Block) -> Self {
        let since = since.as_second() + i64::from(since.subsec_nanosecond() > 0);
        let last = (last.number, last.at.as_second());
        Self { since, last, high: last, low: None, pruned: None, nearby: None, latest: last, poor_guesses: 0 }
    }

    /// The oldest block that is still in question.
    fn floor(&self) -> u64 {
        let known = self.low.map(|(number, _)| number).max(self.pruned.map(|(number, _)| number));
        known.map_or(0, |number| number + 1)
    }

    fn next(&self) -> Option<u64> {
        let (floor, (high, high_at)) = (self.floor(), self.high);
        let gives_up = self.low.is_none() && self.pruned.is_some_and(|(_, tries)| tries >= PRUNED_TRIES);
        if floor >= high || high_at < self.since || gives_up {
            return None;
        }
        let guess = match self.low {
            Some(_) if self.poor_guesses >= 3 => floor.midpoint(high),
            Some(low) => {
                let nearby = self.nearby.map(|(older, newer)| self.on_line(older, newer));
                nearby.filter(|guess| (floor..high).contains(guess)).unwrap_or(self.on_line(low, self.high))
            }
            None if high_at >= self.last.1 => {
                high.saturating_sub(FIRST_STEP.max((self.last.0 - high).saturating_mul(4)))
            }
            None => {
                // A little too far is best, since the next guess then has a block on each side.
                let step = high.saturating_sub(self.on_line(self.high, self.last));
                let step = step.saturating_add(step / 16 + 1).saturating_mul(1 << self.poor_guesses.min(16));
                high.saturating_sub(step)
            }
        };
        let guess = if guess < floor && self.pruned.is_some() { floor.midpoint(high) } else { guess };
        // Block 0's time is often arbitrary, and would mislead the next guess.
        Some(guess.max(floor).max(1).min(high - 1))
    }

    /// Where `since` falls on the line through two blocks. Times are rounded down, by half a second on average.
    fn on_line(&self, (older, older_at): Point, (newer, newer_at): Point) -> u64 {
        let [since, older_at, newer_at] = [self.since, older_at, newer_at].map(i128::from);
        let offset =
            (2 * (since - older_at) - 1) * i128::from(newer - older) / (2 * (newer_at - older_at)).max(1);
        u64::try_from((i128::from(older) + offset).max(0)).unwrap_or(u64::MAX)
    }

    /// `None` for a block that is pruned.
    fn learn(&mut self, number: u64, at: Option<Timestamp>) {
        let (left, was_first) = (self.high.0 - self.floor(), self.high == self.last);
        match at.map(Timestamp::as_second) {
            Some(at) if at < self.since => self.low = Some((number, at)),
            Some(at) => self.high = (number, at),
            None => self.pruned = Some((number, self.pruned.map_or(1, |(_, tries)| tries + 1))),
        }
        if let Some(point) = at.map(|at| (number, at.as_second())) {
            let (older, newer) = (point.min(self.latest), point.max(self.latest));
            let is_one_sided = (older.1 < self.since) == (newer.1 < self.since);
            self.nearby = (is_one_sided && older.1 + 1 < newer.1).then_some((older, newer));
            self.latest = point;
        }
        let is_poor = !was_first && self.high.0.saturating_sub(self.floor()) > left / 2;
        self.poor_guesses = if is_poor { self.poor_guesses + 1 } else { 0 };
    }

    fn result(&self) -> Sought {
        match (self.low, self.pruned) {
            (None, Some((number, _))) => Sought::Pruned(number),
            // Between a block that is too old and one that isn't, the older side is the safe one.
            (Some((low, _)), Some((pruned, _))) if pruned > low => Sought::At(low + 1),
            _ => Sought::At(self.high.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HEAD: u64 = 60_000_000;

    /// Two seconds a block, and from block 40 million five blocks a second.
    fn base(number: u64) -> i64 {
        let fast = number.saturating_sub(40_000_000);
        (1_600_000_000 + (number - fast) * 2 + fast / 5).cast_signed()
    }

    /// What is found, and the blocks that were asked for.
    fn seek(time_of: impl Fn(u64) -> i64, head: u64, since: i64, oldest_kept: u64) -> (Sought, Vec<u64>) {
        let time = |second| Timestamp::from_second(second).unwrap();
        let last = Block { number: head, hash: Default::default(), at: time(time_of(head)) };
        let (mut search, mut asked) = (Search::new(time(since), last), Vec::new());
        while let Some(number) = search.next() {
            asked.push(number);
            search.learn(number, (number >= oldest_kept).then(|| time(time_of(number))));
        }
        (search.result(), asked)
    }

    #[test]
    fn the_first_of_the_blocks_that_share_a_second_is_found_in_a_few_requests() {
        for block in [HEAD - 5, HEAD - 3_000, HEAD - 432_000, HEAD - 13_000_000] {
            let (found, asked) = seek(base, HEAD, base(block + 3), 0);
            assert_eq!(found, Sought::At(block));
            assert!(asked.len() <= 8, "{asked:?}");
        }
    }

    #[test]
    fn a_change_of_pace_costs_a_few_more() {
        for block in [39_999_000, 30_000_000, 1_000] {
            let (found, asked) = seek(base, HEAD, base(block), 0);
            assert_eq!(found, Sought::At(block));
            assert!(asked.len() <= 18 && !asked.contains(&0), "{asked:?}");
        }
    }

    #[test]
    fn a_pruned_node_finds_what_it_has_and_says_when_it_has_not() {
        let oldest = HEAD - 1_000_000;
        assert_eq!(seek(base, HEAD, base(oldest + 5_000), oldest).0, Sought::At(oldest + 5_000));
        let (found, asked) = seek(base, HEAD, base(HEAD - 13_000_000), oldest);
        assert!(matches!(found, Sought::Pruned(number) if number < oldest) && asked.len() <= 10, "{asked:?}");
    }

    #[test]
    fn any_time_is_found_on_a_chain_that_makes_blocks_on_demand() {
        let times: Vec<i64> = (0..300).map(|it| it / 7 + it / 40 * 86_400 + it / 290 * 9_000_000).collect();
        for since in times.iter().flat_map(|&at| [at, at + 1]) {
            let expected = times.iter().position(|&at| at >= since).unwrap_or(299) as u64;
            assert_eq!(seek(|number| times[number as usize], 299, since, 0).0, Sought::At(expected));
        }
    }
}
