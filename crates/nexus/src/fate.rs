//! What became of an operation, from the chain alone.

use aegis_chain::{Error as ChainError, Rpc};
use alloy::eips::BlockId;
use alloy::primitives::{Address, B256, U256};
use alloy::rpc::types::{Filter, Log};
use alloy::sol_types::SolEvent;

use crate::abi::EntryPoint::{UserOperationEvent, getNonceCall};
use crate::{ENTRY_POINT, Error, Operation};

const METHOD: &str = "eth_getLogs";
/// What public RPCs commonly allow. A node that allows less is asked for less.
const WIDEST_RANGE: u64 = 10_000;
const NARROWEST_RANGE: u64 = 5;
/// A reorg can put an operation in a block below the one that it was prepared at.
const REORG_DEPTH: u64 = 64;

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Fate {
    Waiting,
    Succeeded {
        block: u64,
        transaction: B256,
    },
    /// It ran and changed nothing, but the account paid its fee.
    Failed {
        block: u64,
        transaction: B256,
    },
    /// Its nonce is used but no log is its own: something else took it, or the node's logs lag.
    NonceUsed,
}

/// Whether an operation with this nonce could still run.
pub async fn is_unused(rpc: &Rpc, account: Address, nonce: U256) -> Result<bool, Error> {
    let next = getNonceCall { sender: account, key: (nonce >> 64usize).to() };
    Ok(rpc.view(ENTRY_POINT, &next, BlockId::latest()).await? <= nonce)
}

impl Operation {
    pub async fn fate(&self, rpc: &Rpc) -> Result<Fate, Error> {
        // The nonce is read first, so that being mined between the reads can't look like a replacement.
        if is_unused(rpc, self.account, self.nonce).await? {
            return Ok(Fate::Waiting);
        }
        let last = rpc.block_number().await?;
        let (mut first, mut range) = (self.prepared_at.saturating_sub(REORG_DEPTH), WIDEST_RANGE);
        while first <= last {
            let end = first.saturating_add(range - 1).min(last);
            let filter =
                Filter::new().address(ENTRY_POINT).event_signature(UserOperationEvent::SIGNATURE_HASH);
            let filter = filter.topic2(self.account.into_word()).from_block(first).to_block(end);
            match rpc.request::<_, Vec<Log>>(METHOD, (filter,)).await {
                Ok(logs) => match self.fate_in(&logs)? {
                    Some(fate) => return Ok(fate),
                    None if end == last => break,
                    None => first = end + 1,
                },
                Err(ChainError::Refused { .. } | ChainError::TooWide { .. })
                    if end - first >= NARROWEST_RANGE =>
                {
                    range = ((end - first) / 4).max(NARROWEST_RANGE);
                }
                Err(error) => return Err(error.into()),
            }
        }
        Ok(Fate::NonceUsed)
    }

    fn fate_in(&self, logs: &[Log]) -> Result<Option<Fate>, ChainError> {
        for log in logs.iter().filter(|log| log.address() == ENTRY_POINT && !log.removed) {
            let (Ok(event), Some(block), Some(transaction)) =
                (UserOperationEvent::decode_log_data(log.data()), log.block_number, log.transaction_hash)
            else {
                return Err(ChainError::Nonsense(METHOD));
            };
            if event.sender == self.account && event.nonce == self.nonce {
                return Ok(Some(match (event.hash == self.hash(), event.success) {
                    (true, true) => Fate::Succeeded { block, transaction },
                    (true, false) => Fate::Failed { block, transaction },
                    (false, _) => Fate::NonceUsed,
                }));
            }
        }
        Ok(None)
    }
}
