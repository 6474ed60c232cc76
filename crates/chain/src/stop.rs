//! What a stop reads before it is signed, and after it is mined. None of it is an `eth_call`, which public
//! RPCs limit most.

use std::time::Duration;

use alloy::eips::BlockId;
use alloy::primitives::{Address, U256};
use alloy::sol_types::SolInterface;
use tokio::time::timeout;

use crate::abi::Hub::HubErrors;
use crate::gas::MAX_TRANSACTION_GAS;
use crate::{Call, Error, Event, Fees, Receipt, Rpc};

/// How much longer than the other answers an estimate may take.
const ESTIMATE_GRACE: Duration = Duration::from_secs(1);

/// All that a stop needs to know before it is signed.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Footing {
    /// The sender's first nonce that isn't mined. Whatever waits with it gets replaced.
    pub nonce: u64,
    pub balance: U256,
    pub fees: Fees,
    pub block: u64,
    pub prospect: Prospect,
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
}

impl Footing {
    /// The most gas that a stop can be given.
    pub const MAX_GAS: u64 = MAX_TRANSACTION_GAS;
}

impl Rpc {
    /// From every RPC, in one round trip: the first that is `plausible`, or else the newest. Without `stop`,
    /// its prospect is unknown. With `not_before`, it takes a second round trip, and no earlier block will do.
    pub async fn footing(
        &self,
        sender: Address,
        stop: Option<&Call>,
        not_before: Option<u64>,
        plausible: impl Fn(&Footing) -> bool,
    ) -> Result<Footing, Error> {
        let ask = |node: Self| async move {
            let at = match not_before {
                Some(least) => BlockId::number(node.block_number().await?.max(least)),
                None => BlockId::latest(),
            };
            let facts = async {
                tokio::try_join!(node.nonce(sender, at), node.balance(sender, at), node.fees_at_head())
            };
            let estimate = async {
                let Some(stop) = stop else { return Prospect::Unknown };
                prospect(node.estimate(sender, stop, at, Default::default()).await)
            };
            tokio::pin!(facts, estimate);
            let ((nonce, balance, (fees, block)), prospect) = tokio::select! {
                prospect = &mut estimate => (facts.await?, prospect),
                facts = &mut facts => (facts?, timeout(ESTIMATE_GRACE, estimate).await.unwrap_or(Prospect::Unknown)),
            };
            Ok(Footing { nonce, balance, fees, block, prospect })
        };
        let answers = self.urgent().gather(ask, &plausible).await?.into_iter();
        answers.max_by_key(|it| (plausible(it), it.block)).ok_or(Error::Nonsense("a read of the guardian"))
    }
}

fn prospect(estimate: Result<u64, Error>) -> Prospect {
    match estimate {
        // A freeze creates no state, so all of its gas counts against the cap.
        Ok(gas) if gas > MAX_TRANSACTION_GAS => Prospect::TooBig,
        Ok(gas) => Prospect::Takes { gas },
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
    /// The accounts that say they were frozen.
    pub fn frozen(&self) -> impl Iterator<Item = Address> {
        let says_so = |log: &&alloy::primitives::Log| matches!(Event::decode(log), Some(Event::Frozen));
        self.logs.iter().filter(says_so).map(|log| log.address)
    }
}
