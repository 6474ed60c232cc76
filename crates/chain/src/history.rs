//! What has happened: accounts' logs, a page at a time, and what a key has sent.

use std::collections::BTreeMap;

use alloy::eips::{BlockId, BlockNumberOrTag};
use alloy::primitives::{Address, B256, U64, U256};
use alloy::rpc::types::{Filter, Log};
use jiff::Timestamp;
use serde::Deserialize;

use crate::terms::timestamp;
use crate::transaction::Head;
use crate::{Error, Event, Rpc};

/// What public RPCs commonly allow. A node that allows less is asked for less.
const WIDEST_LOG_RANGE: u64 = 10_000;
const NARROWEST_LOG_RANGE: u64 = 5;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub struct Block {
    pub number: u64,
    pub hash: B256,
    pub at: Timestamp,
}

#[derive(Clone, Debug)]
pub struct Happening {
    pub account: Address,
    pub at: Timestamp,
    pub block: u64,
    pub transaction: B256,
    /// Its place among its block's logs.
    pub index: u64,
    pub event: Event,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Sent {
    pub hash: B256,
    from: Address,
    pub to: Option<Address>,
}

#[derive(Debug, Deserialize)]
struct FullBlock {
    transactions: Vec<Sent>,
}

impl Rpc {
    pub async fn block_number(&self) -> Result<u64, Error> {
        Ok(self.head().await?.number.to())
    }

    pub async fn nonce_at(&self, sender: Address, block: u64) -> Result<u64, Error> {
        self.nonce(sender, BlockId::number(block)).await
    }

    pub async fn sent_in_block(&self, sender: Address, block: u64) -> Result<Vec<Sent>, Error> {
        let block: FullBlock =
            self.request("eth_getBlockByNumber", (BlockNumberOrTag::Number(block), true)).await?;
        Ok(block.transactions.into_iter().filter(|sent| sent.from == sender).collect())
    }

    pub async fn latest_block(&self) -> Result<Block, Error> {
        Ok(self.head().await?.into())
    }

    pub async fn block(&self, number: u64) -> Result<Block, Error> {
        Ok(self.request::<_, Head>("eth_getBlockByNumber", (U64::from(number), false)).await?.into())
    }

    /// At most `last`.
    pub async fn first_block_since(&self, since: Timestamp, last: u64) -> Result<u64, Error> {
        let (mut low, mut high) = (0, last);
        while low < high {
            let middle = low.midpoint(high);
            if self.block(middle).await?.at < since {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        Ok(low)
    }

    pub fn read_logs(&self, accounts: Vec<Address>, first: u64, last: Block) -> LogReader {
        LogReader { rpc: self.clone(), accounts, next: Some(first), last, range: WIDEST_LOG_RANGE }
    }
}

#[derive(Debug)]
pub struct LogReader {
    rpc: Rpc,
    accounts: Vec<Address>,
    next: Option<u64>,
    last: Block,
    range: u64,
}

impl LogReader {
    /// The next range's events, oldest first, and the block that ends it. That block is read first, so after a
    /// reorg in between it is the one that is stale.
    pub async fn page(&mut self) -> Result<Option<(Vec<Happening>, Block)>, Error> {
        let Some(first) = self.next.filter(|&next| next <= self.last.number) else { return Ok(None) };
        loop {
            let end = match first.saturating_add(self.range - 1) {
                end if end < self.last.number => self.rpc.block(end).await?,
                _ => self.last,
            };
            let span = end.number.checked_sub(first).ok_or(Error::Nonsense("eth_getBlockByNumber"))?;
            let filter = Filter::new().address(self.accounts.clone()).from_block(first).to_block(end.number);
            match self.rpc.request("eth_getLogs", (filter,)).await {
                Ok(logs) => {
                    self.next = end.number.checked_add(1);
                    return Ok(Some((self.decode(logs).await?, end)));
                }
                Err(Error::Refused { .. } | Error::TooWide { .. })
                    if span.min(self.range) > NARROWEST_LOG_RANGE =>
                {
                    self.range = (span.min(self.range) / 4).max(NARROWEST_LOG_RANGE);
                }
                Err(error) => return Err(error),
            }
        }
    }

    async fn decode(&self, logs: Vec<Log>) -> Result<Vec<Happening>, Error> {
        let (mut times, mut happenings) = (BTreeMap::new(), Vec::<Happening>::new());
        for log in logs.into_iter().filter(|log| self.accounts.contains(&log.address()) && !log.removed) {
            let (Some(block), Some(transaction), Some(index)) =
                (log.block_number, log.transaction_hash, log.log_index)
            else {
                return Err(Error::Nonsense("eth_getLogs"));
            };
            let Some(event) = Event::decode(log.data()) else { continue };
            // New limits come with a new gas budget, and are one piece of news.
            let follows_limits =
                |last: &Happening| last.transaction == transaction && matches!(last.event, Event::LimitsSet);
            if matches!(event, Event::GasBudgetRenewed) && happenings.last().is_some_and(follows_limits) {
                continue;
            }
            let at = match log
                .block_timestamp
                .map(|at| timestamp(U256::from(at)))
                .or(times.get(&block).copied())
            {
                Some(at) => at,
                None => *times.entry(block).or_insert(self.rpc.block(block).await?.at),
            };
            happenings.push(Happening { account: log.address(), at, block, transaction, index, event });
        }
        Ok(happenings)
    }
}

impl From<Head> for Block {
    fn from(head: Head) -> Self {
        Self { number: head.number.to(), hash: head.hash, at: timestamp(head.timestamp) }
    }
}
