//! What was asked for, and how far it has got.

use std::collections::{BTreeMap, BTreeSet};

use aegis_chain::Deployment;
use alloy::primitives::{Address, B256};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::world::Landing;

/// An owner's agents on one hub: what one transaction can freeze.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
pub struct OwnerOnHub {
    pub owner: Address,
    pub deployment: Deployment,
}

/// One request to stop agents of one owner on one hub.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Intent {
    pub id: Uuid,
    pub network: String,
    #[serde(flatten)]
    pub whose: OwnerOnHub,
    pub asked_at: Timestamp,
    /// Whether it is for all of the owner's agents, those made on another computer too.
    everyone: bool,
    /// Whether the owner may have accounts that it doesn't list yet.
    pub(crate) open: bool,
    pub(crate) accounts: BTreeMap<Address, Hold>,
    /// What holds the accounts that it doesn't list yet, after a stop that named none.
    #[serde(default)]
    pub(crate) unlisted: Option<Hold>,
    /// Accounts that it is done with, or that the owner has let go since. It never takes them up again.
    spared: BTreeSet<Address>,
    /// How many of its transactions have failed on the chain. Each cost the guardian gas.
    pub(crate) reverts: u32,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[serde(tag = "state", rename_all = "camelCase")]
pub(crate) enum Hold {
    /// With whether it was frozen when last seen. That isn't enough: only a freeze that is signed after the request
    /// is sure to void an unfreezing that was signed before.
    Wanted { frozen: bool },
    /// A stop would do nothing to it, as of that block: it is revoked, or doesn't exist.
    Passed { block: u64 },
    Held {
        version: u64,
        mark: Mark,
        /// Whether `version` is the owner's epoch, and not the account's version.
        by_epoch: bool,
        /// Whether it can still spend its gas budget on fees. A freeze by name ends that.
        leaks_gas: bool,
    },
}

/// The block in which something was seen.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Mark {
    pub(crate) number: u64,
    pub(crate) hash: B256,
    pub(crate) seen_at: Timestamp,
}

impl Intent {
    /// With `everyone`, `accounts` are only those that this computer knows.
    pub fn new(
        network: &str,
        whose: OwnerOnHub,
        accounts: impl IntoIterator<Item = Address>,
        everyone: bool,
    ) -> Self {
        Self {
            id: Uuid::new_v4(),
            network: network.into(),
            whose,
            asked_at: Timestamp::now(),
            everyone,
            open: everyone,
            accounts: accounts.into_iter().map(|account| (account, Hold::Wanted { frozen: false })).collect(),
            unlisted: None,
            spared: BTreeSet::new(),
            reverts: 0,
        }
    }

    /// Whether something is still to be sent for it.
    pub fn is_waiting(&self) -> bool {
        self.open || self.wanted().next().is_some()
    }

    /// The accounts that are still to be frozen, as far as they are known.
    pub fn wanted(&self) -> impl Iterator<Item = Address> {
        self.accounts
            .iter()
            .filter(|(_, hold)| matches!(hold, Hold::Wanted { .. } | Hold::Held { leaks_gas: true, .. }))
            .map(|(account, _)| *account)
    }

    /// Whether it waits only to keep stopped agents from spending on fees.
    pub fn only_leaks_gas(&self) -> bool {
        self.is_waiting() && !self.open && self.accounts.values().all(|it| !matches!(it, Hold::Wanted { .. }))
    }

    /// Whether an agent that it is for may be running.
    pub fn is_urgent(&self) -> bool {
        self.open || self.running().next().is_some()
    }

    /// Those of [`Self::wanted`] that nothing else is known to have frozen.
    pub fn running(&self) -> impl Iterator<Item = Address> {
        self.accounts
            .iter()
            .filter(|(_, hold)| **hold == Hold::Wanted { frozen: false })
            .map(|(account, _)| *account)
    }

    /// The accounts that the chain has shown as stopped, though not for good yet.
    pub fn held(&self) -> impl Iterator<Item = Address> {
        self.accounts
            .iter()
            .filter(|(_, hold)| matches!(hold, Hold::Held { .. }))
            .map(|(account, _)| *account)
    }

    /// Whether freezing every agent of the owner's would be no more than was asked for.
    pub fn is_for_everyone(&self) -> bool {
        self.everyone && self.spared.is_empty()
    }

    pub(crate) fn is_over(&self) -> bool {
        !self.lacks_list() && self.accounts.is_empty()
    }

    pub(crate) fn lacks_list(&self) -> bool {
        self.open || self.unlisted.is_some()
    }

    pub(crate) fn spare(&mut self, account: Address) {
        if self.accounts.remove(&account).is_some() || self.lacks_list() {
            self.spared.insert(account);
        }
    }

    /// Takes in the hub's list of the owner's accounts.
    pub(crate) fn list(&mut self, accounts: &[Address]) {
        let wanted = std::mem::take(&mut self.open).then_some(Hold::Wanted { frozen: false });
        if let Some(hold) = self.unlisted.take().or(wanted) {
            for account in accounts.iter().filter(|account| !self.spared.contains(*account)) {
                self.accounts.entry(*account).or_insert(hold);
            }
        }
    }

    /// For a transaction that was signed after this was asked for, and succeeded. `None` as its `scope` is all.
    pub(crate) fn credit(&mut self, scope: Option<&BTreeSet<Address>>, landing: &Landing) {
        let held = |version, by_epoch| Hold::Held { version, mark: landing.mark, by_epoch, leaks_gas: false };
        let by_epoch = landing.epoch.map(|epoch| held(epoch, true));
        if by_epoch.is_some() && std::mem::take(&mut self.open) {
            self.unlisted = by_epoch;
        } else if scope.is_none() && self.open {
            self.list(&landing.frozen.keys().copied().collect::<Vec<_>>());
        }
        for (account, hold) in &mut self.accounts {
            *hold = match (*hold, landing.frozen.get(account)) {
                (Hold::Held { leaks_gas: false, .. }, _) => continue,
                _ if let Some(held) = by_epoch => held,
                (_, Some(&version)) => held(version, false),
                _ if scope.is_none_or(|scope| scope.contains(account)) => {
                    Hold::Passed { block: landing.mark.number }
                }
                _ => continue,
            };
        }
    }
}
