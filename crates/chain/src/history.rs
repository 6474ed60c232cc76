//! What has happened: accounts' logs, a page at a time, and what a key has sent.

use std::collections::BTreeMap;

use aegis_policy::VenueKind;
use alloy::eips::{BlockId, BlockNumberOrTag};
use alloy::primitives::{Address, B256, U64, U256};
use alloy::rpc::types::{Filter, Log};
use alloy::sol_types::SolEvent;
use jiff::Timestamp;
use serde::Deserialize;

use crate::abi::AgentAccount::usageOfCall;
use crate::abi::v2::Stops::Stopped;
use crate::terms::timestamp;
use crate::transaction::Head;
use crate::{Error, Event, LogPage, LogPager, Rpc, Terms};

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

    /// For a block that the chain has had for a while. `None` if the RPCs no longer keep it.
    pub async fn kept_block(&self, number: u64) -> Result<Option<Block>, Error> {
        match self.request::<_, Option<Head>>("eth_getBlockByNumber", (U64::from(number), false)).await {
            Err(Error::Pruned { .. }) => Ok(None),
            head => Ok(head?.map(Block::from)),
        }
    }

    /// What an account has ever spent of an asset, even one that its limits no longer list.
    pub async fn total_spent(&self, account: Address, asset: Address, block: u64) -> Result<U256, Error> {
        Ok(U256::from(self.view(account, &usageOfCall { asset }, block.into()).await?.total))
    }

    pub fn read_logs(&self, accounts: Vec<Address>, first: u64, last: Block) -> LogReader {
        LogReader { rpc: self.clone(), pager: self.log_pager(), accounts, next: Some(first), last }
    }

    /// The events of `accounts` in a page, oldest first.
    pub async fn happenings(&self, page: &LogPage, accounts: &[Address]) -> Result<Vec<Happening>, Error> {
        let (mut happenings, mut times, mut limits_set) = (Vec::new(), BTreeMap::new(), None);
        for log in page.logs.iter().filter(|log| accounts.contains(&log.address())) {
            let account = log.address();
            let Some(event) = Event::decode(log.data()) else { continue };
            // New limits may come with a new gas budget. Both start with the same version, and are one piece of news.
            let change = Some((account, log.data().data.first_chunk::<32>()));
            match event {
                Event::LimitsSet => limits_set = change,
                Event::GasBudgetRenewed if limits_set == change => continue,
                _ => {}
            }
            happenings.push(self.happening(log, account, event, &mut times).await?);
        }
        Ok(happenings)
    }

    /// Each time in a page that one of `owners` had all their agents stopped on `stops`. `account` is then the owner.
    pub async fn stops_in(
        &self,
        page: &LogPage,
        stops: Address,
        owners: &[Address],
    ) -> Result<Vec<Happening>, Error> {
        let (mut happenings, mut times) = (Vec::new(), BTreeMap::new());
        for log in page.logs.iter().filter(|log| log.address() == stops) {
            if let Some(stop) =
                Stopped::decode_log_data(log.data()).ok().filter(|it| owners.contains(&it.owner))
            {
                happenings.push(self.happening(log, stop.owner, Event::Frozen, &mut times).await?);
            }
        }
        Ok(happenings)
    }

    async fn happening(
        &self,
        log: &Log,
        account: Address,
        event: Event,
        times: &mut BTreeMap<u64, Timestamp>,
    ) -> Result<Happening, Error> {
        let (Some(block), Some(transaction), Some(index)) =
            (log.block_number, log.transaction_hash, log.log_index)
        else {
            return Err(Error::Nonsense("eth_getLogs"));
        };
        // Some nodes give a log a time of zero.
        let given = log.block_timestamp.filter(|&at| at > 0).map(|at| timestamp(U256::from(at)));
        let at = match given.or(times.get(&block).copied()) {
            Some(at) => at,
            None => *times.entry(block).or_insert(self.block(block).await?.at),
        };
        Ok(Happening { account, at, block, transaction, index, event })
    }
}

impl Terms {
    /// Whether the agent may take back a loan or manage a position, which no counter of its account shows.
    pub fn allows_uncounted_actions(&self) -> bool {
        self.venues(VenueKind::AaveV3Pool).chain(self.venues(VenueKind::UniswapV3Positions)).next().is_some()
    }
}

/// Accounts' events, oldest first.
#[derive(Debug)]
pub struct LogReader {
    rpc: Rpc,
    pager: LogPager,
    accounts: Vec<Address>,
    next: Option<u64>,
    last: Block,
}

impl LogReader {
    /// The next range's events, oldest first, and the block that ends it. That block is read first, so after a
    /// reorg in between it is the one that is stale.
    pub async fn page(&mut self) -> Result<Option<(Vec<Happening>, Block)>, Error> {
        let Some(mut first) = self.next.filter(|&next| next <= self.last.number) else { return Ok(None) };
        let end = match first.saturating_add(self.pager.width(None) - 1) {
            end if end < self.last.number => Block { number: end, ..self.rpc.block(end).await? },
            _ => self.last,
        };
        let (filter, mut happenings) = (Filter::new().address(self.accounts.clone()), Vec::new());
        loop {
            let page = self.pager.oldest(&filter, first..=end.number).await?;
            happenings.extend(self.rpc.happenings(&page, &self.accounts).await?);
            if *page.blocks.end() == end.number {
                self.next = end.number.checked_add(1);
                return Ok(Some((happenings, end)));
            }
            first = page.blocks.end() + 1;
        }
    }
}

impl From<Head> for Block {
    fn from(head: Head) -> Self {
        Self { number: head.number.to(), hash: head.hash, at: timestamp(head.timestamp) }
    }
}
