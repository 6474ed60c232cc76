//! What has happened: an account's events, and what a key has sent.

use std::collections::BTreeMap;

use alloy::eips::{BlockId, BlockNumberOrTag};
use alloy::primitives::{Address, B256, U64, U256};
use alloy::rpc::types::{Filter, Log};
use alloy::sol_types::SolEventInterface;
use jiff::Timestamp;
use serde::Deserialize;

use self::abi::Account::AccountEvents;
pub use self::abi::Operation;
use crate::terms::timestamp;
use crate::transaction::Head;
use crate::{Error, Rpc};

/// What public RPCs commonly allow. A node that allows less is asked for less.
const WIDEST_LOG_RANGE: u64 = 10_000;
const NARROWEST_LOG_RANGE: u64 = 5;

#[allow(unreachable_pub, missing_debug_implementations, reason = "sol! makes every item public")]
mod abi {
    alloy::sol! {
        /// What an agent's call did.
        #[derive(Debug, PartialEq, Eq)]
        enum Operation { Pay, Approve, Deposit, Wrap, Unwrap, Swap, AddLiquidity, ManagePosition, Supply, Redeem }

        interface Account {
            event Acted(
                Operation operation,
                address indexed counterparty,
                address indexed asset0,
                uint256 amount0,
                address asset1,
                uint256 amount1
            );
            event LimitsSet(uint40 version, address permissionData);
            event SignerSet(uint40 version, address indexed signer);
            event Frozen(uint40 version);
            event Unfrozen(uint40 version);
            event Revoked(uint40 version);
            event Withdrawn(address indexed asset, uint256 amount);
        }
    }
}

#[derive(Clone, Debug)]
pub enum Event {
    /// `spent` has each asset that left, with its amount.
    Acted {
        operation: Operation,
        party: Address,
        spent: Vec<(Address, U256)>,
    },
    LimitsSet,
    KeySet(Address),
    Frozen,
    Unfrozen,
    Revoked,
    /// The EntryPoint stands for the deposit.
    Withdrawn {
        asset: Address,
        amount: U256,
    },
}

#[derive(Clone, Debug)]
pub struct Happening {
    pub at: Timestamp,
    pub transaction: B256,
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

    /// Oldest first.
    pub async fn history(&self, account: Address, since: Timestamp) -> Result<Vec<Happening>, Error> {
        let last = self.block_number().await?;
        let (mut next, mut range, mut logs) =
            (self.first_block_since(since, last).await?, WIDEST_LOG_RANGE, Vec::new());
        while next <= last {
            let end = next.saturating_add(range - 1).min(last);
            let filter = Filter::new().address(account).from_block(next).to_block(end);
            match self.request::<_, Vec<Log>>("eth_getLogs", (filter,)).await {
                Ok(page) => {
                    logs.extend(page);
                    let Some(after) = end.checked_add(1) else { break };
                    next = after;
                }
                // Some nodes use their rate limit's code for a range that is too wide.
                Err(Error::Refused { .. } | Error::Throttled { .. }) if end - next >= NARROWEST_LOG_RANGE => {
                    range = ((end - next) / 4).max(NARROWEST_LOG_RANGE);
                }
                Err(error) => return Err(error),
            }
        }

        let (mut times, mut happenings) = (BTreeMap::new(), Vec::new());
        for log in logs.into_iter().filter(|log| log.address() == account && !log.removed) {
            let (Some(block), Some(transaction)) = (log.block_number, log.transaction_hash) else {
                return Err(Error::Nonsense("eth_getLogs"));
            };
            let Ok(event) = AccountEvents::decode_raw_log(log.topics(), &log.data().data) else { continue };
            let at = match log
                .block_timestamp
                .map(|at| timestamp(U256::from(at)))
                .or(times.get(&block).copied())
            {
                Some(at) => at,
                None => *times.entry(block).or_insert(self.time_of(block).await?),
            };
            happenings.push(Happening { at, transaction, event: event.into() });
        }
        Ok(happenings)
    }

    async fn first_block_since(&self, since: Timestamp, last: u64) -> Result<u64, Error> {
        let (mut low, mut high) = (0, last);
        while low < high {
            let middle = low.midpoint(high);
            if self.time_of(middle).await? < since {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        Ok(low)
    }

    async fn time_of(&self, block: u64) -> Result<Timestamp, Error> {
        let head: Head = self.request("eth_getBlockByNumber", (U64::from(block), false)).await?;
        Ok(timestamp(head.timestamp))
    }
}

impl From<AccountEvents> for Event {
    fn from(event: AccountEvents) -> Self {
        match event {
            AccountEvents::Acted(acted) => {
                let spent = [(acted.asset0, acted.amount0), (acted.asset1, acted.amount1)].into_iter();
                let spent = spent.filter(|(_, amount)| !amount.is_zero()).collect();
                Self::Acted { operation: acted.operation, party: acted.counterparty, spent }
            }
            AccountEvents::LimitsSet(_) => Self::LimitsSet,
            AccountEvents::SignerSet(set) => Self::KeySet(set.signer),
            AccountEvents::Frozen(_) => Self::Frozen,
            AccountEvents::Unfrozen(_) => Self::Unfrozen,
            AccountEvents::Revoked(_) => Self::Revoked,
            AccountEvents::Withdrawn(withdrawn) => {
                Self::Withdrawn { asset: withdrawn.asset, amount: withdrawn.amount }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use alloy_json_abi::JsonAbi;

    use super::*;

    #[test]
    fn the_events_match_the_compiled_account() {
        let artifact = include_str!("../../../contracts/artifacts/AgentAccount.json");
        let artifact: serde_json::Value = serde_json::from_str(artifact).unwrap();
        let abi: JsonAbi = serde_json::from_str(&artifact["abi"].to_string()).unwrap();
        for ours in AccountEvents::SELECTORS {
            assert!(abi.events().any(|event| event.selector() == ours));
        }
    }
}
