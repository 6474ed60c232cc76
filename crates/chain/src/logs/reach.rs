//! What one RPC can do with logs, for a check of the network.

use std::ops::RangeInclusive;

use alloy::primitives::U64;
use alloy::rpc::types::Filter;
use jiff::{SignedDuration, Timestamp};
use serde::de::IgnoredAny;

use super::width::{WIDEST, Width};
use super::{End, Source, count};
use crate::{Block, ENTRY_POINT, Error, Rpc};

/// In days. These are the ages of the blocks that are asked for, oldest first.
const DEPTHS: [i64; 4] = [365, 30, 7, 1];
const DAY: i64 = 86_400;
/// In blocks: enough to tell the chain's pace, and few enough for any node to have kept.
const RECENT: u64 = 100;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct LogReach {
    /// The most blocks that it gives at once. `None` if it gave all that was asked for.
    pub range: Option<u64>,
    /// `None` if it seems to have a year of history, or the whole chain. Otherwise it has about this much at
    /// least, and zero is less than a day.
    pub keeps: Option<SignedDuration>,
}

impl Rpc {
    /// For the first RPC, in about five requests. `None` if it serves no logs.
    pub async fn log_reach(&self) -> Result<Option<LogReach>, Error> {
        let Some(node) = self.each_node().next() else { return Ok(None) };
        let head = node.latest_block().await?;
        // The EntryPoint's logs all have a topic, and none has this one: no cap on results gets in the way.
        let filter = Filter::new().address(ENTRY_POINT).event_signature(ENTRY_POINT.into_word());
        // Behind a load balancer, the next node may not have the head yet.
        let blocks = End::Newest.take(WIDEST, &(0..=head.number.saturating_sub(1)));
        let mut source = Source::new(node);
        let page = match source.page(&filter, blocks.clone(), End::Newest).await {
            Err(error) if error.refuses_logs() || matches!(error, Error::Pruned { .. }) => return Ok(None),
            page => page?,
        };
        let width = match source.pruned_through {
            Some(_) => Width::of(&source.node, |width| width.blocks()),
            None => count(&page.blocks),
        };
        let range = (width < count(&blocks)).then_some(width);
        Ok(Some(LogReach { range, keeps: source.keeps(&filter, head).await? }))
    }
}

impl Source {
    async fn keeps(&mut self, filter: &Filter, head: Block) -> Result<Option<SignedDuration>, Error> {
        let Some(recent) = self.node.kept_block(head.number.saturating_sub(RECENT)).await? else {
            return Ok(Some(SignedDuration::ZERO));
        };
        let mut lacks = None;
        for days in DEPTHS {
            let block = blocks_ago(days * DAY, recent.number..=head.number, (recent.at, head.at));
            let block = head.number.saturating_sub(block).max(head.number.min(1));
            if lacks != Some(block) && self.has(filter, block).await? {
                return Ok(lacks.map(|_| SignedDuration::from_secs(days * DAY)));
            }
            lacks = Some(block);
        }
        Ok(Some(SignedDuration::ZERO))
    }

    async fn has(&mut self, filter: &Filter, block: u64) -> Result<bool, Error> {
        match self.ask(&self.node.clone(), filter, &(block..=block)).await {
            Err(error) if error.refuses_logs() || matches!(error, Error::Pruned { .. }) => return Ok(false),
            logs => logs?,
        };
        // Older reth gives an empty list for the logs that it has pruned, but no list of receipts.
        let receipts =
            self.node.request::<_, Option<IgnoredAny>>("eth_getBlockReceipts", (U64::from(block),));
        Ok(!matches!(receipts.await, Ok(None) | Err(Error::Pruned { .. })))
    }
}

/// How many blocks are made in `seconds`, at the pace of `blocks`.
fn blocks_ago(seconds: i64, blocks: RangeInclusive<u64>, (since, until): (Timestamp, Timestamp)) -> u64 {
    let took = (until.as_second() - since.as_second()).max(1).unsigned_abs();
    seconds.unsigned_abs().saturating_mul(count(&blocks) - 1) / took
}
