//! The real world: a network's RPCs, the guardian's key and this computer's clock.

use std::fmt::Debug;
use std::sync::Arc;
use std::time::Duration;

use aegis_chain::{Deployment, Error, Footing, Receipt, Rpc};
use alloy::consensus::TxEip1559;
use alloy::eips::BlockId;
use alloy::primitives::{Address, B256, Bytes, keccak256};
use async_trait::async_trait;
use futures_util::future::join_all;
use jiff::Timestamp;
use tokio::time::timeout;

use crate::freeze::{Attempt, Freeze};
use crate::intent::Mark;
use crate::world::{Chain, Clock, Draft, Landing, Memory, Observation, Standing};
use crate::{Bid, Notebook, OwnerOnHub, Stops};

/// The accounts that are known are frozen first, and others wait behind this.
const LIST_PATIENCE: Duration = Duration::from_secs(10);
const RECORD_PATIENCE: Duration = Duration::from_secs(1);

/// The one key that a stop signs with.
pub trait GuardianKey: Debug + Send + Sync {
    fn address(&self) -> Address;
    fn sign(&self, transaction: TxEip1559) -> Result<Bytes, String>;
    /// Notes a transaction that was sent, so that it isn't taken for a thief's.
    fn record(&self, transaction: &TxEip1559);
    /// The highest nonce that was noted, and its bid.
    fn last_signed(&self) -> Option<(u64, Bid)>;
}

#[derive(Debug)]
struct OnRpc {
    rpc: Rpc,

    /// Or why there is none. The chain can still be asked.
    key: Result<Arc<dyn GuardianKey>, String>,
}

impl Stops {
    pub fn new(
        notebook: &Notebook,
        network: &str,
        rpc: Rpc,
        key: Result<Arc<dyn GuardianKey>, String>,
    ) -> Self {
        let notes = Arc::new(notebook.of(network, key.as_ref().ok().map(|key| key.address())));
        Self { chain: Arc::new(OnRpc { rpc, key }), notes, clock: Arc::new(SystemClock) }
    }

    /// For a freeze that the owner's wallet has sent for these intents. With no `accounts`, it froze all.
    pub fn credit(&self, intents: &[crate::Intent], accounts: Option<&[Address]>, receipt: &Receipt) {
        let scope = accounts.map(|accounts| accounts.iter().copied().collect());
        for intent in intents.iter().filter(|_| receipt.succeeded()) {
            let landing = landing(receipt, intent.whose);
            self.notes.edit(intent.id, &mut |intent| intent.credit(scope.as_ref(), &landing));
        }
    }
}

/// Of a transaction of ours, which then serves as a landmark.
pub async fn receipt_of(rpc: &Rpc, sender: Address, nonce: u64, hash: B256) -> Option<Receipt> {
    let receipt = rpc.receipt_anywhere(hash).await?;
    rpc.note_mined(sender, nonce, hash, &receipt);
    Some(receipt)
}

fn landing(receipt: &Receipt, whose: OwnerOnHub) -> Landing {
    let epoch =
        whose.deployment.contracts().ok().and_then(|contracts| receipt.stopped(&contracts, whose.owner));
    let mark = Mark { number: receipt.block(), hash: receipt.block_hash(), seen_at: Timestamp::now() };
    Landing { mark, succeeded: receipt.succeeded(), frozen: receipt.frozen().collect(), epoch }
}

impl OnRpc {
    fn sender(&self) -> Address {
        self.key.as_ref().map(|key| key.address()).unwrap_or_default()
    }
}

#[async_trait]
impl Chain for OnRpc {
    fn key_trouble(&self) -> Option<String> {
        self.key.as_ref().err().cloned()
    }

    async fn footing(&self, freezes: &[Freeze], not_before: Option<u64>) -> Result<Footing, Error> {
        let guess = |it: &Freeze| {
            let presence = it.whose.deployment.contracts()?.presence_of(it.whose.owner);
            Ok((call(it)?, (it.agents == 0).then_some(presence)))
        };
        let calls = freezes.iter().map(guess).collect::<Result<Vec<_>, Error>>()?;
        self.rpc.footing_with_guesses(self.sender(), &calls, not_before).await
    }

    async fn send(&self, drafts: &[Draft]) -> Result<Vec<(B256, Vec<Error>)>, String> {
        let key = self.key.as_ref().map_err(String::clone)?;
        let transaction =
            |it: &Draft| Ok(it.bid.transaction(self.rpc.chain_id(), it.nonce, it.gas, &call(&it.freeze)?));
        let transactions = drafts
            .iter()
            .map(transaction)
            .collect::<Result<Vec<_>, Error>>()
            .map_err(|error| error.to_string())?;
        let signed = transactions.iter().map(|it| key.sign(it.clone())).collect::<Result<Vec<_>, _>>()?;
        // Beside the broadcast: a slow disk must not hold it up, and it goes on even if nobody waits for it.
        let key = key.clone();
        let recording =
            tokio::task::spawn_blocking(move || transactions.iter().for_each(|it| key.record(it)));
        let answers = join_all(signed.iter().map(|bytes| self.rpc.broadcast_everywhere(bytes))).await;
        let _ = timeout(RECORD_PATIENCE, recording).await;
        Ok(signed
            .iter()
            .zip(answers)
            .map(|(bytes, answer)| (keccak256(bytes), answer.err().unwrap_or_default()))
            .collect())
    }

    async fn landing(&self, attempt: &Attempt) -> Option<Landing> {
        let receipt = receipt_of(&self.rpc, self.sender(), attempt.nonce, attempt.hash).await?;
        Some(landing(&receipt, attempt.freeze.whose))
    }

    async fn observe(
        &self,
        deployment: Deployment,
        accounts: &[Address],
        not_before: u64,
    ) -> Result<Observation, Error> {
        self.rpc.choose_node().await;
        let head = match self.rpc.latest_block().await? {
            head if head.number < not_before => self.rpc.block(not_before).await?,
            head => head,
        };
        let (contracts, at) = (deployment.contracts()?, BlockId::number(head.number));
        let states = match contracts.snapshots(&self.rpc, accounts, &[], at).await {
            Err(Error::Nonsense(_)) if !contracts.hub.is_deployed(&self.rpc, at).await? => Vec::new(),
            states => states?,
        };
        let standing = |(account, state): (&Address, Option<aegis_chain::Snapshot>)| {
            state.map(|it| {
                let (epoch, leaks_gas) = (it.epoch.unwrap_or_default(), it.leaks_gas());
                (
                    *account,
                    Standing {
                        frozen: it.frozen,
                        revoked: it.revoked,
                        version: it.version,
                        epoch,
                        leaks_gas,
                    },
                )
            })
        };
        Ok(Observation {
            mark: Mark { number: head.number, hash: head.hash, seen_at: Timestamp::now() },
            standings: accounts.iter().zip(states).filter_map(standing).collect(),
        })
    }

    async fn accounts_of(&self, whose: OwnerOnHub) -> Result<Vec<Address>, Error> {
        let contracts = whose.deployment.contracts()?;
        let list = async {
            self.rpc.choose_node().await;
            match contracts.accounts_still_of(&self.rpc, whose.owner).await {
                Err(Error::Nonsense(_))
                    if !contracts.hub.is_deployed(&self.rpc, BlockId::latest()).await? =>
                {
                    Ok(Vec::new())
                }
                accounts => accounts,
            }
        };
        timeout(LIST_PATIENCE, list).await.unwrap_or_else(|_| Err(Error::Throttled { host: self.rpc.host() }))
    }

    async fn is_canonical(&self, mark: Mark) -> Result<bool, Error> {
        match self.rpc.block(mark.number).await {
            Ok(block) => Ok(block.hash == mark.hash),
            // It is old, and nothing showed that it was undone.
            Err(Error::Pruned { .. }) => Ok(true),
            Err(error) => Err(error),
        }
    }

    async fn final_block(&self) -> Option<u64> {
        self.rpc.final_block().await
    }

    fn memory(&self) -> Memory {
        Memory {
            floor: self.rpc.floor(),
            next_nonce: self.rpc.known_count(self.sender()),
            last_signed: self.key.as_ref().ok().and_then(|key| key.last_signed()),
        }
    }

    fn go_first(&self) -> Box<dyn Send + Sync> {
        Box::new(self.rpc.go_first())
    }
}

#[derive(Debug)]
struct SystemClock;

#[async_trait]
impl Clock for SystemClock {
    fn now(&self) -> Timestamp {
        Timestamp::now()
    }

    async fn sleep(&self, duration: Duration) {
        tokio::time::sleep(duration).await;
    }
}

fn call(freeze: &Freeze) -> Result<aegis_chain::Call, Error> {
    let accounts = freeze.accounts.as_ref().map(|accounts| accounts.iter().copied().collect());
    Ok(freeze.whose.deployment.contracts()?.freeze(freeze.whose.owner, accounts))
}
