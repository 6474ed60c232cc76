//! What a stop reads before it is signed, and after it is mined. None of it is an `eth_call`, which public
//! RPCs limit most.

use std::time::Duration;

use alloy::eips::{BlockId, BlockNumberOrTag};
use alloy::primitives::{Address, B256, U256, keccak256};
use alloy::sol_types::{SolEvent, SolInterface};
use futures_util::FutureExt;
use futures_util::future::join_all;
use tokio::time::timeout;

use crate::abi::AgentAccount::Frozen;
use crate::abi::Hub::HubErrors;
use crate::abi::v2::Stops::{OldHubNotReached, Stopped, StopsErrors};
use crate::gas::MAX_TRANSACTION_GAS;
use crate::transaction::Head;
use crate::urgent::insist;
use crate::{Call, Contracts, Error, Fees, Receipt, Rpc};

/// How much longer than the other answers an estimate may take.
const ESTIMATE_GRACE: Duration = Duration::from_secs(1);
const PRESENCE_PATIENCE: Duration = Duration::from_secs(3);
/// No hub does anything for as little.
const GAS_OF_A_CALL_TO_NOTHING: u64 = 23_000;

/// All that a stop needs to know before it is signed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Footing {
    /// The sender's first nonce that isn't mined. Whatever waits with it gets replaced.
    pub nonce: u64,
    pub balance: U256,
    pub fees: Fees,
    pub block: u64,
    /// One for each stop that was asked about.
    pub prospects: Vec<Prospect>,
}

/// What the hub would do with a stop.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum Prospect {
    Takes {
        gas: u64,
    },
    /// The RPC gave no estimate in time.
    Unknown,
    /// It has more agents than one transaction can freeze.
    TooBig,
    NoAccounts,
    NotGuardian,
    /// The owner has no account there, and none was expected.
    Vacant,
}

/// A word of storage that is zero while an owner has no account on a hub. Unlike a call, no RPC rations it.
#[derive(Clone, Copy, Debug)]
pub struct Presence {
    contract: Address,
    slot: B256,
}

impl Contracts {
    /// The first mapping of the old hub is its owners' accounts, and that of `Stops` its owners' records.
    pub fn presence_of(&self, owner: Address) -> Presence {
        Presence { contract: self.stop_address(), slot: keccak256([owner.into_word(), B256::ZERO].concat()) }
    }
}

impl Footing {
    /// The most gas that a stop can be given.
    pub const MAX_GAS: u64 = MAX_TRANSACTION_GAS;

    pub fn new(nonce: u64, balance: U256, fees: Fees, block: u64, prospects: Vec<Prospect>) -> Self {
        Self { nonce, balance, fees, block, prospects }
    }

    /// Whether nothing in it says no.
    pub fn is_promising(&self) -> bool {
        let says_no = |it: &Prospect| matches!(it, Prospect::NoAccounts | Prospect::NotGuardian);
        !self.balance.is_zero() && !self.prospects.iter().any(says_no)
    }
}

impl Rpc {
    /// From every RPC, in one round trip: the first that is promising, or else the newest. With `not_before`, it
    /// takes a second round trip, and no earlier block will do.
    pub async fn footing(
        &self,
        sender: Address,
        stops: &[Call],
        not_before: Option<u64>,
    ) -> Result<Footing, Error> {
        let stops = Vec::from_iter(stops.iter().map(|stop| (stop.clone(), None)));
        self.footing_with_guesses(sender, &stops, not_before).await
    }

    /// A stop with a [`Presence`] is for a hub where its owner may have no account.
    pub async fn footing_with_guesses(
        &self,
        sender: Address,
        stops: &[(Call, Option<Presence>)],
        not_before: Option<u64>,
    ) -> Result<Footing, Error> {
        let ask = |node: Self| async move {
            let at = match not_before {
                Some(least) => BlockId::number(insist(|| node.block_number()).await?.max(least)),
                None => BlockId::latest(),
            };
            // Each is asked for again by itself, since a tight limit never lets all four through together.
            let facts = async {
                let (nonce, balance, head, tip) = tokio::try_join!(
                    insist(|| node.nonce(sender, at)),
                    insist(|| node.balance(sender, at)),
                    insist(|| node.head()),
                    insist(|| node.tip()),
                )?;
                Ok::<_, Error>((nonce, balance, (head.fees(tip)?, head.number())))
            };
            let estimates = join_all(
                stops
                    .iter()
                    .map(|(stop, _)| node.estimate(sender, stop, at, Default::default()).map(prospect)),
            );
            let vacant = join_all(stops.iter().map(|(_, presence)| node.is_vacant(*presence, at)));
            let facts = async { tokio::try_join!(facts, vacant.map(Ok)) };
            let unknown = |_| vec![Prospect::Unknown; stops.len()];
            tokio::pin!(facts, estimates);
            let (((nonce, balance, (fees, block)), vacant), prospects) = tokio::select! {
                prospects = &mut estimates => (facts.await?, prospects),
                facts = &mut facts => (facts?, timeout(ESTIMATE_GRACE, estimates).await.unwrap_or_else(unknown)),
            };
            let or_vacant = |(prospect, is_vacant)| if is_vacant { Prospect::Vacant } else { prospect };
            let prospects = prospects.into_iter().zip(vacant).map(or_vacant).collect();
            Ok(Footing { nonce, balance, fees, block, prospects })
        };
        // Once a stop is out, there is time to hear which node is newest.
        let settles = |footing: &Footing| !stops.is_empty() && footing.is_promising();
        let answers = self.urgent().gather(ask, settles).await?.into_iter();
        answers
            .max_by_key(|it| (it.is_promising(), it.block))
            .ok_or(Error::Nonsense("a read of the guardian"))
    }

    async fn is_vacant(&self, presence: Option<Presence>, at: BlockId) -> bool {
        let Some(Presence { contract, slot }) = presence else { return false };
        let word = insist(|| self.request::<_, U256>("eth_getStorageAt", (contract, slot, at)));
        matches!(timeout(PRESENCE_PATIENCE, word).await, Ok(Ok(U256::ZERO)))
    }

    /// Any node's receipt will do: one that lags only has none yet.
    pub async fn receipt_anywhere(&self, hash: B256) -> Option<Receipt> {
        let ask = |node: Self| async move { insist(|| node.receipt(hash)).await };
        self.urgent().gather(ask, Option::is_some).await.ok()?.into_iter().flatten().next()
    }

    /// `None` if no RPC says at once.
    pub async fn final_block(&self) -> Option<u64> {
        let head = self
            .hasty()
            .request::<_, Head>("eth_getBlockByNumber", (BlockNumberOrTag::Finalized, false))
            .await;
        head.ok().map(|head| head.number())
    }
}

fn prospect(estimate: Result<u64, Error>) -> Prospect {
    match estimate {
        // A freeze creates no state, so all of its gas counts against the cap.
        Ok(gas) if gas > MAX_TRANSACTION_GAS => Prospect::TooBig,
        Ok(gas) if gas < GAS_OF_A_CALL_TO_NOTHING => Prospect::NoAccounts,
        Ok(gas) => Prospect::Takes { gas },
        Err(Error::Reverted { data, .. })
            if matches!(StopsErrors::abi_decode(&data), Ok(StopsErrors::OnlyOldAccounts(_))) =>
        {
            Prospect::NoAccounts
        }
        Err(Error::Reverted { data, .. }) => match HubErrors::abi_decode(&data) {
            Ok(HubErrors::NoAccounts(_)) => Prospect::NoAccounts,
            Ok(HubErrors::NotGuardian(_)) => Prospect::NotGuardian,
            // An account that runs out of gas gives no reason.
            _ if data.is_empty() => Prospect::TooBig,
            _ => Prospect::Unknown,
        },
        Err(Error::Refused { message, .. })
            if ["gas required exceeds", "out of gas"]
                .iter()
                .any(|words| message.to_lowercase().contains(words)) =>
        {
            Prospect::TooBig
        }
        Err(_) => Prospect::Unknown,
    }
}

impl Receipt {
    /// The owner's new epoch, if this stopped all their agents on that hub at once. No account then says anything.
    pub fn stopped(&self, contracts: &Contracts, owner: Address) -> Option<u64> {
        self.events::<Stopped>(contracts.stops()?)
            .find(|stop| stop.owner == owner)
            .map(|stop| stop.epoch.to())
    }

    /// Whether a stop left the owner's agents of version 1 running.
    pub fn missed_old_hub(&self, contracts: &Contracts) -> bool {
        contracts.stops().is_some_and(|stops| self.events::<OldHubNotReached>(stops).next().is_some())
    }

    /// The accounts that say they were frozen, and the version that each has since.
    pub fn frozen(&self) -> impl Iterator<Item = (Address, u64)> {
        self.logs
            .iter()
            .filter_map(|log| Some((log.address, Frozen::decode_log_data(log).ok()?.version.to())))
    }
}
