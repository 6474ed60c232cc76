//! How much is read of the token transfers of an account that emits none of our events, and what that leaves out.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use aegis_chain::{Block, Rpc};
use aegis_store::journal::{Bookmark, HistoryChange, Journal};
use alloy::primitives::Address;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::blocks::Blocks;
use super::coverage::Cause;
use super::gaps::{explain, never_read};
use crate::agent::Agent;
use crate::error::Result;
use crate::{GapReason, HistoryGap};

/// How far an RPC's index may be behind its newest block, in seconds and at least in blocks.
const LAG_SECONDS: u64 = 120;
const LAG_BLOCKS: u64 = 32;
const REORG_REACH: SignedDuration = SignedDuration::from_mins(20);

#[derive(Debug, Deserialize, Serialize)]
pub(super) struct Ledger {
    /// Nothing before this block is read.
    first: u64,
    since: Timestamp,
    pub(super) tip: Bookmark,
    /// By this computer's clock.
    pub(super) looked_at: Timestamp,
    /// Each that its limits have had.
    pub(super) tokens: BTreeSet<Address>,
    pub(super) unread: Blocks,
    /// The unread blocks are between these times.
    unread_between: (Timestamp, Timestamp),
    cause: Option<Cause>,
    #[serde(skip)]
    undone: Option<RangeInclusive<u64>>,
}

impl Ledger {
    /// From the first of this computer's orders for it, or from when it was listed, where its tripwires tell that.
    pub(super) async fn begin(journal: &Journal, rpc: &Rpc, agent: &Agent, head: Block) -> Result<Self> {
        let listed = match agent.watched_at {
            Some(at) => rpc.seek_block(at, head).await?.number(),
            None => head.number,
        };
        let orders = journal.order_blocks(agent.id, 1).await?;
        let first = orders.iter().map(|(block, _)| *block).fold(listed, u64::min).max(1);
        let since = rpc.kept_block(first).await?.map_or(head.at, |block| block.at);
        Ok(Self {
            first,
            since,
            tip: bookmark(head),
            looked_at: Timestamp::now(),
            tokens: BTreeSet::new(),
            unread: (first..=head.number).into(),
            unread_between: (since, head.at),
            cause: None,
            undone: None,
        })
    }

    /// Adds the blocks up to `head`, and again those before them that an index may have lacked: at most `width`.
    pub(super) async fn extend(&mut self, rpc: &Rpc, head: Block, width: u64) -> Result<()> {
        // This node is behind the last one.
        let Some(blocks) = head.number.checked_sub(self.tip.number) else { return Ok(()) };
        let seconds = head.at.duration_since(self.tip.at).as_secs().unsigned_abs().max(1);
        let lag = (blocks.saturating_mul(LAG_SECONDS) / seconds).max(LAG_BLOCKS).min(width);
        let (mut from, mut since) = (self.tip.number.saturating_add(1).saturating_sub(lag), self.tip.at);
        let there_now = if blocks == 0 { Some(head) } else { rpc.kept_block(self.tip.number).await? };
        if there_now.is_some_and(|block| block.hash != self.tip.hash) {
            since = since.saturating_sub(REORG_REACH).unwrap_or(since).max(self.since);
            from = from.min(rpc.seek_block(since, head).await?.number());
            self.undone = Some(from..=u64::MAX);
        }
        let earlier = if self.unread.is_empty() { since } else { self.unread_between.0.min(since) };
        self.unread.add(from.max(self.first)..=head.number);
        (self.unread_between, self.tip, self.cause) = ((earlier, head.at), bookmark(head), None);
        Ok(())
    }

    /// Whether all is read that can be for now.
    pub(super) fn is_at_rest(&self) -> bool {
        self.unread.is_empty() || self.cause.is_some()
    }

    pub(super) fn covers(&self, block: u64) -> bool {
        (self.first..=self.tip.number).contains(&block)
    }

    /// Notes where reading has stopped, and why.
    pub(super) async fn pause(&mut self, rpc: &Rpc, cause: Option<Cause>) {
        self.cause = cause;
        if let Some(newest) = self.unread.newest().filter(|newest| *newest < self.tip.number)
            && let Ok(Some(next)) = rpc.kept_block(newest + 1).await
        {
            self.unread_between.1 = next.at;
        }
    }

    pub(super) fn change(&mut self, agent: &Agent) -> Result<HistoryChange> {
        let mut change = HistoryChange::new(agent.id, serde_json::to_string(self)?, self.tip);
        change.undone = self.undone.take();
        Ok(change)
    }

    /// Those that touch a period, in seconds. The last is for what no log shows, so there always is one.
    pub(super) fn gaps(&self, agent: &Agent, since: i64, until: i64) -> Vec<HistoryGap> {
        let (first, last) = self.unread_between;
        let is_touched = !self.unread.is_empty() && first.as_second() <= until && last.as_second() >= since;
        let (reason, why, remedy) = explain(self.cause.as_ref());
        let blocks = self.tip.number.saturating_sub(self.first).saturating_add(1);
        let percent = blocks.saturating_sub(self.unread.count()).saturating_mul(100) / blocks;
        let unread = is_touched.then(|| HistoryGap {
            since: Some(first.to_string()),
            until: Some(last.to_string()),
            reason,
            percent_read: percent.try_into().unwrap_or(100),
            why,
            remedy: remedy.into(),
            ..never_read(agent)
        });
        let start = self.since.strftime("%Y-%m-%d %H:%M UTC");
        let unlogged = HistoryGap {
            since: None,
            reason: GapReason::Unlogged,
            what: format!("Missing: the network's coin, unknown tokens, and all before {start}."),
            why: "An account on another system is followed only by its transfers of known tokens.".into(),
            remedy: "A block explorer shows the rest.".into(),
            ..never_read(agent)
        };
        unread.into_iter().chain([unlogged]).collect()
    }
}

fn bookmark(Block { number, hash, at }: Block) -> Bookmark {
    Bookmark { number, hash, at }
}
