//! A set of block numbers, kept as ranges.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

/// Each range's first and last block, oldest first. No two ranges touch.
#[derive(Clone, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
pub(super) struct Blocks(Vec<(u64, u64)>);

impl Blocks {
    pub(super) fn ranges(&self) -> impl Iterator<Item = RangeInclusive<u64>> + '_ {
        self.0.iter().map(|&(first, last)| first..=last)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn count(&self) -> u64 {
        let counts = self.0.iter().map(|&(first, last)| last.saturating_sub(first).saturating_add(1));
        counts.fold(0, u64::saturating_add)
    }

    pub(super) fn newest(&self) -> Option<u64> {
        self.0.last().map(|&(_, last)| last)
    }

    /// The least range that has them all.
    pub(super) fn hull(&self) -> Option<RangeInclusive<u64>> {
        Some(self.0.first()?.0..=self.newest()?)
    }

    pub(super) fn add(&mut self, blocks: RangeInclusive<u64>) {
        if blocks.is_empty() {
            return;
        }
        let (mut first, mut last) = blocks.into_inner();
        self.0.retain(|&(start, end)| {
            let is_apart = end.saturating_add(1) < first || last.saturating_add(1) < start;
            if !is_apart {
                (first, last) = (first.min(start), last.max(end));
            }
            is_apart
        });
        self.0.insert(self.0.partition_point(|&(start, _)| start < first), (first, last));
    }

    pub(super) fn remove(&mut self, blocks: &RangeInclusive<u64>) {
        if blocks.is_empty() {
            return;
        }
        let (first, last) = (*blocks.start(), *blocks.end());
        let sides = |&(start, end): &(u64, u64)| {
            [
                (start < first).then(|| (start, end.min(first - 1))),
                (end > last).then(|| (start.max(last + 1), end)),
            ]
        };
        self.0 = self.0.iter().flat_map(sides).flatten().collect();
    }

    pub(super) fn without(mut self, other: &Self) -> Self {
        other.ranges().for_each(|blocks| self.remove(&blocks));
        self
    }

    pub(super) fn within(&self, other: &Self) -> Self {
        self.clone().without(&self.clone().without(other))
    }
}

impl From<RangeInclusive<u64>> for Blocks {
    fn from(blocks: RangeInclusive<u64>) -> Self {
        Self::from_iter([blocks])
    }
}

impl FromIterator<RangeInclusive<u64>> for Blocks {
    fn from_iter<T: IntoIterator<Item = RangeInclusive<u64>>>(ranges: T) -> Self {
        let mut all = Self::default();
        ranges.into_iter().for_each(|blocks| all.add(blocks));
        all
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn it_agrees_with_a_plain_set_whatever_is_added_and_removed() {
        let ranges = || (0..6).flat_map(|first| (0..6).map(move |last| first..=last));
        for (a, b, c) in ranges()
            .flat_map(|a| ranges().map(move |b| (a.clone(), b)))
            .flat_map(|(a, b)| ranges().map(move |c| (a.clone(), b.clone(), c)))
        {
            let (both, cut) = (Blocks::from_iter([a.clone(), b.clone()]), Blocks::from(c.clone()));
            let (inside, outside): (BTreeSet<u64>, _) = a.chain(b).partition(|block| c.contains(block));
            for (blocks, plain) in [(both.within(&cut), inside), (both.without(&cut), outside)] {
                assert!(blocks.ranges().flatten().eq(plain.iter().copied()));
                assert_eq!((blocks.count(), blocks.newest()), (plain.len() as u64, plain.last().copied()));
                assert!(blocks.0.windows(2).all(|pair| pair[0].1 + 1 < pair[1].0));
            }
        }
    }

    #[test]
    fn the_ends_of_the_numbers_dont_overflow() {
        let mut all = Blocks::from(0..=u64::MAX);
        assert_eq!(all.count(), u64::MAX);
        all.remove(&(0..=u64::MAX));
        assert!(all.is_empty());
    }
}
