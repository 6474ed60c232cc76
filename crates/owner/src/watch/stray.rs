//! The agent's key sending anything but calls to its account.

use std::ops::RangeInclusive;

use alloy::primitives::{Address, U256};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::link::Link;

/// Of a busier key's transactions, the earlier ones are only counted against its history.
const MOST_SEARCHED: u64 = 50;

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub(super) struct Sighting {
    pub(super) signs: Signs,
    pub(super) nonce: u64,
    pub(super) block: u64,
    /// No later than that block.
    pub(super) at: Timestamp,
}

/// What every look shows of a key. Using the key changes it, unless someone makes up the fee at once.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
pub(super) struct Signs {
    pub(super) key: Address,
    pub(super) balance: U256,
    pub(super) has_code: bool,
}

#[derive(Debug)]
pub(super) enum KeyUse {
    Nothing,
    Stray(String),
    /// The key used this many nonces in these blocks, which the search didn't reach.
    Unsearched(u64, RangeInclusive<u64>),
}

impl Sighting {
    /// Of a key that was made after `time`, and so had sent nothing.
    pub(super) fn unused(key: Address, time: Timestamp) -> Self {
        Self { signs: Signs { key, ..Signs::default() }, nonce: 0, block: 0, at: time }
    }

    pub(super) async fn read(link: &Link, head: aegis_chain::Block, signs: Signs) -> Result<Self> {
        let (key, block) = (signs.key, head.number);
        let (nonce, balance) =
            tokio::try_join!(link.rpc.nonce_at(key, block), link.rpc.balance_at(key, block))?;
        // The balance is this block's, so that a node which is behind the look leaves the key due.
        Ok(Self { signs: Signs { balance, ..signs }, nonce, block, at: head.at })
    }
}

/// Looks at what the key sent between two sightings, newest first, as far back as the RPC has the state.
pub(super) async fn search(
    link: &Link,
    accounts: &[Address],
    then: Sighting,
    now: Sighting,
) -> Result<KeyUse> {
    let (key, mut block, mut nonce) = (now.signs.key, now.block, now.nonce);
    while nonce > then.nonce && now.nonce - nonce < MOST_SEARCHED {
        let count_at = |block| link.rpc.nonce_at(key, block);
        let (used_in, before) = match last_change((then.block, then.nonce), (block, nonce), count_at).await {
            Err(aegis_chain::Error::Pruned { .. } | aegis_chain::Error::Refused { .. }) => break,
            found => found?,
        };
        let sent = link.rpc.sent_in_block(key, used_in).await?;
        if let Some(stray) = sent.iter().find(|sent| sent.to.is_none_or(|to| !accounts.contains(&to))) {
            let what = format!("used its key for a transaction that isn't to its account: {}", stray.hash);
            return Ok(KeyUse::Stray(what));
        }
        // An EIP-7702 delegation uses a nonce without being a transaction.
        if (sent.len() as u64) < nonce - before {
            return Ok(KeyUse::Stray(
                "used its key to sign something that isn't a call to its account".into(),
            ));
        }
        (block, nonce) = (used_in - 1, before);
    }
    Ok(match nonce.saturating_sub(then.nonce) {
        0 => KeyUse::Nothing,
        count => KeyUse::Unsearched(count, then.block.saturating_add(1)..=block),
    })
}

/// Between two (block, count) pairs: the last block in which the count rose, and the count before it. It steps
/// back from the newer in growing strides, since nodes keep only recent state.
pub(super) async fn last_change<E, F: Future<Output = Result<u64, E>>>(
    (mut low, mut before): (u64, u64),
    (mut high, count): (u64, u64),
    count_at: impl Fn(u64) -> F,
) -> Result<(u64, u64), E> {
    let mut stride = 1_u64;
    while high.saturating_sub(low) > 1 {
        let probe = high.saturating_sub(stride).max(low.midpoint(high));
        match count_at(probe).await? {
            found if found < count => (low, before) = (probe, found),
            _ => (high, stride) = (probe, stride.saturating_mul(4)),
        }
    }
    Ok((high.max(1), before))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_keys_last_transaction_is_found_in_few_reads_of_recent_blocks() {
        const HEAD: u64 = 13_000_000;
        for age in [0, 1, 2, 25, 300] {
            let asked = std::sync::Mutex::new(Vec::new());
            let count_at = |block| {
                asked.lock().unwrap().push(block);
                std::future::ready(Ok::<_, ()>(if block >= HEAD - age { 9 } else { 7 }))
            };
            assert_eq!(last_change((5, 3), (HEAD, 9), count_at).await, Ok((HEAD - age, 7)));
            let asked = asked.into_inner().unwrap();
            assert!(asked.len() <= 14 && asked.iter().all(|block| HEAD - block <= 4 * age + 5), "{asked:?}");
        }
    }
}
