//! All that a stop can see or touch.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::time::Duration;

use aegis_chain::{Deployment, Error, Footing};
use alloy::primitives::{Address, B256};
use async_trait::async_trait;
use jiff::Timestamp;
use uuid::Uuid;

use crate::freeze::{Attempt, Freeze};
use crate::intent::Mark;
use crate::{Bid, Intent, OwnerOnHub};

/// One network, as the guardian sees it.
#[async_trait]
pub(crate) trait Chain: Debug + Send + Sync {
    /// Why the guardian can sign nothing, if so.
    fn key_trouble(&self) -> Option<String>;
    /// With a prospect for each of `freezes`. A node that is behind may answer, unless `not_before` is given.
    async fn footing(&self, freezes: &[Freeze], not_before: Option<u64>) -> Result<Footing, Error>;
    /// Signs and sends them all at once. For each, its hash, and every refusal if no node took it.
    async fn send(&self, drafts: &[Draft]) -> Result<Vec<(B256, Vec<Error>)>, String>;
    async fn landing(&self, attempt: &Attempt) -> Option<Landing>;
    async fn observe(
        &self,
        deployment: Deployment,
        accounts: &[Address],
        not_before: u64,
    ) -> Result<Observation, Error>;
    async fn accounts_of(&self, whose: OwnerOnHub) -> Result<Vec<Address>, Error>;
    async fn is_canonical(&self, mark: Mark) -> Result<bool, Error>;
    /// `None` if the RPC doesn't say.
    async fn final_block(&self) -> Option<u64>;
    /// What this computer knows of the guardian's transactions, without asking.
    fn memory(&self) -> Memory;
    /// Holds back other requests for as long as the result lives.
    fn go_first(&self) -> Box<dyn Send + Sync>;
}

/// What every process that uses the data folder shares.
pub(crate) trait Notes: Debug + Send + Sync {
    fn intents(&self) -> Vec<Intent>;
    /// Changes one, if it is still there, and removes it once it is over.
    fn edit(&self, id: Uuid, change: &mut dyn FnMut(&mut Intent));
    fn attempts(&self) -> Vec<Attempt>;
    fn edit_attempts(&self, change: &mut dyn FnMut(&mut Vec<Attempt>));
}

#[async_trait]
pub(crate) trait Clock: Debug + Send + Sync {
    fn now(&self) -> Timestamp;
    async fn sleep(&self, duration: Duration);

    /// The clock may be set back.
    fn since(&self, then: Timestamp) -> Duration {
        self.now().duration_since(then).unsigned_abs()
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Draft {
    pub(crate) freeze: Freeze,
    pub(crate) nonce: u64,
    pub(crate) gas: u64,
    pub(crate) bid: Bid,
}

/// What a receipt says.
#[derive(Clone, Debug)]
pub(crate) struct Landing {
    pub(crate) mark: Mark,
    pub(crate) succeeded: bool,
    /// With the version that each has since.
    pub(crate) frozen: BTreeMap<Address, u64>,
    /// The owner's new one, if all their agents were stopped at once. No account is then named.
    pub(crate) epoch: Option<u64>,
}

/// Accounts at one block. Those that don't exist are left out.
#[derive(Clone, Debug)]
pub(crate) struct Observation {
    pub(crate) mark: Mark,
    pub(crate) standings: BTreeMap<Address, Standing>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Standing {
    pub(crate) frozen: bool,
    pub(crate) revoked: bool,
    pub(crate) version: u64,
    /// Its owner's, on a hub that has them.
    pub(crate) epoch: u64,
    /// Only a stop of all holds it, which the bundler route can't see, so that route can still spend its gas budget.
    pub(crate) leaks_gas: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Memory {
    /// The block of our last transaction, while a node may still be behind it.
    pub(crate) floor: Option<u64>,
    /// The nonce after the guardian's last transaction that was seen mined.
    pub(crate) next_nonce: u64,
    /// The highest nonce that the guardian has signed here, and its bid. That may be a relay which still waits.
    pub(crate) last_signed: Option<(u64, Bid)>,
}
