//! Waiting intents, joined into as few transactions as will do.

use std::collections::{BTreeMap, BTreeSet};

use alloy::primitives::{Address, B256};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::{Bid, Intent, OwnerOnHub};

/// What one transaction freezes.
#[derive(Clone, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
pub(crate) struct Freeze {
    pub(crate) whose: OwnerOnHub,
    /// It counts for these alone. A later intent needs a later freeze.
    pub(crate) intents: BTreeSet<Uuid>,
    /// `None` is all of the owner's.
    pub(crate) accounts: Option<BTreeSet<Address>>,
    /// How many it freezes, as far as is known.
    pub(crate) agents: u64,
}

/// A freeze that was signed and sent, by this process or another.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub(crate) struct Attempt {
    pub(crate) freeze: Freeze,
    pub(crate) nonce: u64,
    pub(crate) bid: Bid,
    pub(crate) hash: B256,
    pub(crate) at: Timestamp,
    /// The newest block at the time.
    pub(crate) block: u64,
    pub(crate) reception: Reception,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Reception {
    Taken,
    /// Another transaction has its nonce, and a higher fee.
    Outbid,
    /// No node said that it took it, though one may have.
    Doubtful,
}

impl Freeze {
    pub(crate) fn covers(&self, other: &Self) -> bool {
        self.whose == other.whose
            && self.intents.is_superset(&other.intents)
            && match (&self.accounts, &other.accounts) {
                (None, _) => true,
                (Some(ours), Some(theirs)) => ours.is_superset(theirs),
                (Some(_), None) => false,
            }
    }
}

/// One freeze for each owner on each hub, or several where `most` limits an owner's. The oldest request comes first, so that
/// every process gives a freeze the same nonce.
pub(crate) fn join(intents: &[Intent], most: &BTreeMap<OwnerOnHub, usize>) -> Vec<Freeze> {
    let mut waiting: Vec<_> = intents.iter().filter(|intent| intent.is_waiting()).collect();
    waiting.sort_by_key(|intent| (intent.asked_at, intent.id));
    let mut freezes = Vec::new();
    while let Some(whose) = waiting.first().map(|intent| intent.whose) {
        let owners: Vec<_> = waiting.extract_if(.., |intent| intent.whose == whose).collect();
        let intents: BTreeSet<_> = owners.iter().map(|intent| intent.id).collect();
        let wanted =
            Vec::from_iter(owners.iter().flat_map(|intent| intent.wanted()).collect::<BTreeSet<_>>());
        let most = most.get(&whose).copied();
        if most.is_none() && owners.iter().any(|intent| intent.open && intent.is_for_everyone()) {
            freezes.push(Freeze { whose, intents, accounts: None, agents: wanted.len() as u64 });
            continue;
        }
        freezes.extend(wanted.chunks(most.unwrap_or(usize::MAX).max(1)).map(|part| Freeze {
            whose,
            intents: intents.clone(),
            accounts: Some(part.iter().copied().collect()),
            agents: part.len() as u64,
        }));
    }
    freezes
}
