//! A look at the accounts at the chain's head. Where one has changed, it opens a stretch of blocks to read.

use std::collections::{BTreeMap, BTreeSet};

use aegis_chain::{Block, Snapshot, Sought};
use aegis_store::journal::{Bookmark, Journal};
use alloy::primitives::{Address, U256};
use futures_util::future::try_join_all;
use jiff::Timestamp;

use super::coverage::{Coverage, Mark, Start, Stretch};
use super::history::History;
use super::tally::{Tally, sum_of};
use crate::Order;
use crate::error::Result;
use crate::link::Link;
use crate::time::MAY_REORG;

/// Fewer blocks than this cost less to read than to search.
const WORTH_A_SEARCH: u64 = 10_000;

#[derive(Debug)]
pub(super) struct Survey<'a> {
    journal: &'a Journal,
    link: &'a Link,
    head: Block,
    /// The earlier looks' blocks that are no longer on the chain.
    undone: BTreeSet<Bookmark>,
    /// When the oldest account that has no coverage was created. One search serves them all.
    oldest_creation: Option<Timestamp>,
    sought: BTreeMap<Timestamp, Sought>,
}

impl<'a> Survey<'a> {
    /// Brings each coverage up to the head. Gives each key that the counters show to have acted, by agent.
    pub(super) async fn at_head(
        journal: &'a Journal,
        link: &'a Link,
        histories: &mut [History],
    ) -> Result<Vec<Option<Address>>> {
        let head = link.rpc.latest_block().await?;
        let accounts: Vec<_> = histories.iter().map(|it| (it.agent.deployment, it.agent.account)).collect();
        let tips: BTreeSet<_> = histories.iter().filter_map(History::tip).collect();
        let undone = try_join_all(tips.into_iter().map(|tip| undone(link, tip, head)));
        let (states, undone) = tokio::try_join!(link.states_at(&accounts, head.number), undone)?;

        let new = histories.iter().zip(&states).filter(|(history, _)| history.coverage.is_none());
        let oldest_creation = new.filter_map(|(_, state)| Some(state.as_ref()?.created_at)).min();
        let undone = undone.into_iter().flatten().collect();
        let mut survey = Self { journal, link, head, undone, oldest_creation, sought: BTreeMap::new() };
        let mut keys = Vec::new();
        let mut inheritances = BTreeMap::new();
        for (history, state) in histories.iter_mut().zip(states) {
            let Some(state) = state else {
                keys.push(None);
                continue;
            };
            let has_acted = survey.advance(history, &state, inheritances.remove(&history.agent.id)).await?;
            if history.is_former() {
                inheritances.insert(history.agent.id, Tally::of(&state, link.catalog()));
            }
            keys.push((has_acted && !history.is_former()).then_some(state.signer));
        }
        Ok(keys)
    }

    /// Whether the counters show its present key acting.
    async fn advance(
        &mut self,
        history: &mut History,
        state: &Snapshot,
        inherited: Option<Tally>,
    ) -> Result<bool> {
        let (tip, head) = (history.tip(), self.head);
        let was_undone = tip.is_some_and(|tip| self.undone.contains(&tip));
        if !was_undone && tip.is_some_and(|tip| tip.number > head.number) {
            // This node lags.
            return Ok(false);
        }
        let block = Bookmark { number: head.number, hash: head.hash, at: head.at };
        let mut end = Mark { block, tally: Tally::of(state, self.link.catalog()) };
        let at_birth = || Tally {
            spent: inherited.iter().flat_map(|it| it.spent.clone()).collect(),
            ..Tally::default()
        };
        let earlier = history.coverage.as_ref().map_or_else(at_birth, |coverage| coverage.tip.tally.clone());
        let has_acted = end.tally.shows_its_key_acting(&earlier);
        self.count_dropped_assets(history.agent.account, &earlier, &mut end.tally).await?;

        let undone_from = match tip.filter(|_| was_undone || end.tally.undoes(&earlier)) {
            Some(tip) => Some(self.seek(before_reorgs(tip.at)).await?.number().min(tip.number)),
            None => None,
        };
        let (mut coverage, stretch) = match (history.coverage.take(), undone_from) {
            (Some(mut coverage), Some(from)) => {
                let stretch = self.after_reorg(history, &mut coverage, from, state, &end).await?;
                (coverage, Some(stretch))
            }
            (Some(coverage), None) => {
                let stretch = self.since_tip(history, &coverage, &end).await?;
                (coverage, stretch)
            }
            (None, _) => {
                let mut stretch = self.since_creation(history, state, &end).await?;
                // An earlier release read this far.
                let read = tip.map(|tip| undone_from.map_or(tip.number, |from| from.saturating_sub(1)));
                read.into_iter().for_each(|last| stretch.unread.remove(&(0..=last)));
                history.undone = undone_from.map(|from| from..=u64::MAX);
                (Coverage { inherited, ..Coverage::at(end.clone()) }, Some(stretch))
            }
        };
        if let Some(stretch) = stretch {
            coverage.add(stretch);
            self.count_new_assets(history, &mut coverage).await?;
        }
        history.coverage = Some(Coverage { tip: end, quiet_until: None, ..coverage });
        Ok(has_acted)
    }

    /// `None` if nothing happened.
    async fn since_tip(
        &mut self,
        history: &History,
        coverage: &Coverage,
        end: &Mark,
    ) -> Result<Option<Stretch>> {
        let Mark { block: tip, tally } = coverage.tip.clone();
        if tip.number >= end.block.number || history.is_quiet(self.journal, &coverage.tip, &end.tally).await?
        {
            return Ok(None);
        }
        let mut start = Start { block: tip.number + 1, at: tip.at, tally: Some(tally), is_guess: false };
        if let Some(quiet) = coverage.quiet_until.map(before_reorgs).filter(|&quiet| quiet > tip.at) {
            start.at = quiet;
            if end.block.number - tip.number > WORTH_A_SEARCH
                && let Sought::At(block) = self.seek(quiet).await?
            {
                start.block = start.block.max(block);
            }
        }
        Ok(Some(Stretch::new(start, end.clone())))
    }

    async fn since_creation(&mut self, history: &History, state: &Snapshot, end: &Mark) -> Result<Stretch> {
        let steps = self.journal.order_blocks(history.agent.id, 0).await?;
        let setup = steps.into_iter().find(|(_, kind)| kind == Order::SETUP).map(|(block, _)| block);
        let mut known = history.created_block.or(setup).filter(|&block| block <= self.head.number);
        // A reorg may have moved the creation, or someone else may have sent it before our steps.
        if let Some(block) = known
            && self.link.rpc.kept_block(block).await?.is_some_and(|block| block.at > state.created_at)
        {
            known = None;
        }
        let first = match known {
            Some(block) => Sought::At(block),
            None => self.seek(self.oldest_creation.unwrap_or(Timestamp::MAX).min(state.created_at)).await?,
        };
        let is_guess = matches!(first, Sought::Pruned(_));
        let start = Start { block: first.number(), at: state.created_at, tally: None, is_guess };
        Ok(Stretch { read_all: setup.is_none(), ..Stretch::new(start, end.clone()) })
    }

    /// Drops the rows from the block `from` on, and the open stretches that reach it. One stretch replaces them.
    async fn after_reorg(
        &mut self,
        history: &mut History,
        coverage: &mut Coverage,
        mut from: u64,
        state: &Snapshot,
        end: &Mark,
    ) -> Result<Stretch> {
        let kept = coverage.open.partition_point(|stretch| stretch.end.block.number < from);
        let (dropped, Mark { block: tip, tally }) = (coverage.open.split_off(kept), coverage.tip.clone());
        let after_tip = Start { block: tip.number + 1, at: tip.at, tally: Some(tally), is_guess: false };
        let mut start = dropped.first().map_or(after_tip, |stretch| stretch.start.clone());
        if start.block > from {
            // The rows in between were confirmed, so they tell what the counters were.
            let at = self.link.rpc.kept_block(from.min(self.head.number)).await?.map(|block| block.at);
            let at = at.unwrap_or(Timestamp::UNIX_EPOCH).min(before_reorgs(tip.at));
            let found = history.found(self.journal, from..=start.block - 1, (at, tip.at)).await?;
            let tally = start.tally.filter(|_| found.created.is_none()).map(|tally| tally.before(&found));
            start = Start { block: from, at: at.max(state.created_at), tally, is_guess: false };
        }
        if start.tally.as_ref().is_some_and(|tally| end.tally.undoes(tally)) {
            // More was undone than any reorg undoes, as when a test chain is put back.
            (start, from, coverage.open) =
                (self.since_creation(history, state, end).await?.start, 0, Vec::new());
        }
        let mut stretch = Stretch { read_all: true, ..Stretch::new(start, end.clone()) };
        if let Some(last_kept) = from.checked_sub(1) {
            let unread = dropped.iter().flat_map(|stretch| stretch.unread.ranges());
            stretch.unread = stretch.unread.within(&unread.chain([last_kept + 1..=u64::MAX]).collect());
        }
        history.undone = Some(from..=u64::MAX);
        Ok(stretch)
    }

    /// A state has the totals of the listed assets only. One that was dropped may have been spent before that.
    async fn count_dropped_assets(&self, account: Address, earlier: &Tally, tally: &mut Tally) -> Result<()> {
        if tally.version != earlier.version {
            let dropped: Vec<_> =
                earlier.spent.keys().filter(|it| !tally.spent.contains_key(*it)).copied().collect();
            let totals =
                dropped.iter().map(|&asset| self.link.rpc.total_spent(account, asset, self.head.number));
            let totals = try_join_all(totals).await?;
            tally.spent.extend(dropped.into_iter().zip(totals));
        }
        Ok(())
    }

    /// An asset that is new in the limits may have been in them once before. Its total starts from those rows.
    async fn count_new_assets(&self, history: &History, coverage: &mut Coverage) -> Result<()> {
        let Some(Stretch { start: Start { block, tally: Some(tally), .. }, end, .. }) =
            coverage.open.last_mut()
        else {
            return Ok(());
        };
        let new: Vec<_> =
            end.tally.spent.keys().filter(|it| !tally.spent.contains_key(*it)).copied().collect();
        if !new.is_empty() {
            let period = (Timestamp::UNIX_EPOCH, end.block.at);
            let earlier = history.found(self.journal, 0..=block.saturating_sub(1), period).await?;
            let total =
                |asset| -> U256 { sum_of(&earlier.spent, asset).min(sum_of(&end.tally.spent, asset)) };
            tally.spent.extend(new.into_iter().map(|asset| (asset, total(asset))));
        }
        Ok(())
    }

    async fn seek(&mut self, since: Timestamp) -> Result<Sought> {
        if let Some(&sought) = self.sought.get(&since) {
            return Ok(sought);
        }
        let sought = self.link.rpc.seek_block(since, self.head).await?;
        self.sought.insert(since, sought);
        Ok(sought)
    }
}

impl History {
    fn tip(&self) -> Option<Bookmark> {
        self.coverage.as_ref().map(|coverage| coverage.tip.block).or(self.agent.indexed_to)
    }

    /// An order of this computer's may leave every figure as it was: a withdrawal of a position does.
    pub(super) async fn is_quiet(&self, journal: &Journal, tip: &Mark, now: &Tally) -> Result<bool> {
        let after_tip = tip.block.number.saturating_add(1);
        Ok(now.is_as(&tip.tally) && journal.order_blocks(self.agent.id, after_tip).await?.is_empty())
    }
}

/// `tip`, if it is no longer on the chain.
async fn undone(link: &Link, tip: Bookmark, head: Block) -> Result<Option<Bookmark>> {
    let is_undone = match tip.number.cmp(&head.number) {
        // A node that only lags has an older head too.
        std::cmp::Ordering::Greater => head.at > tip.at,
        std::cmp::Ordering::Equal => head.hash != tip.hash,
        std::cmp::Ordering::Less => {
            link.rpc.kept_block(tip.number).await?.is_some_and(|it| it.hash != tip.hash)
        }
    };
    Ok(is_undone.then_some(tip))
}

/// What was on the chain by this time was final at `time`.
fn before_reorgs(time: Timestamp) -> Timestamp {
    time.saturating_sub(MAY_REORG).unwrap_or(Timestamp::UNIX_EPOCH)
}
