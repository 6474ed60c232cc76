//! What became of an operation, from the chain alone.

use std::ops::RangeInclusive;

use aegis_chain::{Error as ChainError, LogPager, Rpc};
use alloy::eips::BlockId;
use alloy::primitives::{Address, B256, U256};
use alloy::rpc::types::{Filter, Log};
use alloy::sol_types::SolEvent;
use jiff::{SignedDuration, Timestamp};

use crate::abi::EntryPoint::{UserOperationEvent, getNonceCall};
use crate::{ENTRY_POINT, Error, Operation};

const METHOD: &str = "eth_getLogs";
/// A reorg can put an operation in a block below the one that it was prepared at. Ethereum finalises sooner.
const MAY_REORG: SignedDuration = SignedDuration::from_mins(20);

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
        let (mut pager, last) = (rpc.log_pager(), rpc.block_number().await?);
        if let Some(fate) = self.fate_among(&mut pager, self.prepared_at..=last).await? {
            return Ok(fate);
        }
        let Some(prepared) = rpc.kept_block(self.prepared_at.min(last)).await? else {
            return Ok(Fate::NonceUsed);
        };
        let since = prepared.at.saturating_sub(MAY_REORG).unwrap_or(Timestamp::UNIX_EPOCH);
        let first = rpc.seek_block(since, prepared).await?.number();
        match self.fate_among(&mut pager, first..=prepared.number).await {
            Err(ChainError::Pruned { .. }) => Ok(Fate::NonceUsed),
            fate => Ok(fate?.unwrap_or(Fate::NonceUsed)),
        }
    }

    async fn fate_among(
        &self,
        pager: &mut LogPager,
        blocks: RangeInclusive<u64>,
    ) -> Result<Option<Fate>, ChainError> {
        let filter = Filter::new().address(ENTRY_POINT).event_signature(UserOperationEvent::SIGNATURE_HASH);
        let (filter, (mut first, last)) = (filter.topic2(self.account.into_word()), blocks.into_inner());
        while first <= last {
            let page = pager.oldest(&filter, first..=last).await?;
            match (self.fate_in(&page.logs)?, page.blocks.end().checked_add(1)) {
                (None, Some(next)) => first = next,
                (fate, _) => return Ok(fate),
            }
        }
        Ok(None)
    }

    fn fate_in(&self, logs: &[Log]) -> Result<Option<Fate>, ChainError> {
        for log in logs.iter().filter(|log| log.address() == ENTRY_POINT) {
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
