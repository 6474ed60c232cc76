//! Our own latest transactions. An RPC that doesn't show them yet is behind, and isn't believed.

use std::collections::BTreeMap;

use alloy::eips::BlockId;
use alloy::primitives::{Address, B256, U64};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{Manner, Rpc, lock};
use crate::{Error, Receipt};

/// A node that is further behind than this is caught by the age of its newest block.
const FLOOR_LASTS: SignedDuration = SignedDuration::from_mins(1);
const NONCE_LASTS: SignedDuration = SignedDuration::from_mins(20);

/// Each sender's latest transaction. It can be saved, so that the next process knows them too.
#[derive(Clone, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Landmarks(BTreeMap<Address, Landmark>);

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
struct Landmark {
    nonce: u64,
    hash: B256,
    block: u64,
    /// By this computer's clock, which may be set back.
    seen_at: Timestamp,
}

impl Landmark {
    fn is_newer_than(&self, age: SignedDuration) -> bool {
        Timestamp::now().duration_since(self.seen_at).abs() < age
    }
}

#[derive(Debug, Deserialize)]
struct Hashes {
    transactions: Vec<B256>,
}

impl Rpc {
    pub fn landmarks(&self) -> Landmarks {
        lock(&self.landmarks).clone()
    }

    pub fn add_landmarks(&self, more: Landmarks) {
        let known = &mut lock(&self.landmarks).0;
        for (sender, landmark) in more.0 {
            if known.get(&sender).is_none_or(|other| other.seen_at <= landmark.seen_at) {
                known.insert(sender, landmark);
            }
        }
        known.retain(|_, landmark| landmark.is_newer_than(NONCE_LASTS));
    }

    pub fn note_mined(&self, sender: Address, nonce: u64, hash: B256, receipt: &Receipt) {
        let landmark = Landmark { nonce, hash, block: receipt.block(), seen_at: Timestamp::now() };
        self.add_landmarks(Landmarks(BTreeMap::from([(sender, landmark)])));
    }

    /// How many of `sender`'s transactions were last seen mined. Zero if none was, of late.
    pub fn known_count(&self, sender: Address) -> u64 {
        lock(&self.landmarks).0.get(&sender).map_or(0, |landmark| landmark.nonce.saturating_add(1))
    }

    /// The transaction of ours that was seen mined with this nonce, if it is `sender`'s latest.
    pub fn mined_with(&self, sender: Address, nonce: u64) -> Option<B256> {
        lock(&self.landmarks)
            .0
            .get(&sender)
            .filter(|landmark| landmark.nonce == nonce)
            .map(|landmark| landmark.hash)
    }

    pub(crate) fn saw_mined(&self, hashes: &[B256]) -> bool {
        lock(&self.landmarks).0.values().any(|landmark| hashes.contains(&landmark.hash))
    }

    /// The block that "latest" must have reached.
    pub fn floor(&self) -> Option<u64> {
        let known = lock(&self.landmarks);
        known.0.values().filter(|it| it.is_newer_than(FLOOR_LASTS)).map(|it| it.block).max()
    }

    /// The node's count of `sender`'s transactions, or ours where the node's is stale.
    pub(crate) async fn nonce(&self, sender: Address, block: BlockId) -> Result<u64, Error> {
        let counted = self.request::<_, U64>("eth_getTransactionCount", (sender, block)).await?.to();
        // A stop is quicker to try the node's nonce, and be told that it is too low.
        if self.manner == Manner::Urgent {
            return Ok(counted);
        }
        Ok(self.correct_count(sender, counted, block.as_u64().unwrap_or(u64::MAX)).await)
    }

    /// `counted` is what a node says of `sender` at `block`. It asks nothing unless that misses a transaction of ours.
    pub async fn correct_count(&self, sender: Address, counted: u64, block: u64) -> u64 {
        let last = lock(&self.landmarks).0.get(&sender).copied();
        let Some(missed) = last.filter(|it| it.nonce >= counted && it.block <= block) else {
            return counted;
        };
        // After a reorg the node is right, and a higher nonce would leave a gap. A fresh block is waited for.
        let rpc = if missed.is_newer_than(FLOOR_LASTS) { self.clone() } else { self.hasty() };
        let is_there =
            match rpc.request::<_, Hashes>("eth_getBlockByNumber", (U64::from(missed.block), false)).await {
                Ok(block) => block.transactions.contains(&missed.hash),
                Err(error) => !matches!(error, Error::Behind { .. }),
            };
        if is_there { missed.nonce.saturating_add(1) } else { counted }
    }
}
