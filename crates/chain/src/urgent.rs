//! A stop's requests: to every RPC at once, so that a slow, throttled or wrong one costs no time.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use alloy::eips::BlockId;
use alloy::primitives::{Address, Bytes, U256};
use alloy::sol_types::SolCall;
use futures_util::FutureExt;
use futures_util::stream::{FuturesUnordered, StreamExt};
use tokio::time::{Instant, sleep, timeout_at};

use crate::abi::Hub;
use crate::{Call, Contracts, Error, Fees, Rpc};

const GRACE: Duration = Duration::from_millis(500);
/// Outlasts a limit that is counted by the minute.
const PATIENCE_WHEN_THROTTLED: Duration = Duration::from_secs(75);
const FIRST_PAUSE: Duration = Duration::from_millis(100);
/// Asking faster would keep a rate limit from lifting.
const LONGEST_PAUSE: Duration = Duration::from_secs(1);

/// Asks an urgent question again for as long as it is throttled.
pub(crate) async fn insist<T, F: Future<Output = Result<T, Error>>>(ask: impl Fn() -> F) -> Result<T, Error> {
    let (start, mut pause) = (Instant::now(), FIRST_PAUSE);
    loop {
        match ask().await {
            Err(Error::Throttled { .. }) if start.elapsed() < PATIENCE_WHEN_THROTTLED => sleep(pause).await,
            answer => return answer,
        }
        pause = (pause * 2).min(LONGEST_PAUSE);
    }
}

/// A sender's standing with the hub.
#[derive(Clone, Debug)]
pub struct Situation {
    /// The sender's first nonce that isn't mined. Whatever waits with it gets replaced.
    pub nonce: u64,
    pub balance: U256,
    pub fees: Fees,
    pub block: u64,
    /// How many accounts the owner has, including any made on another computer.
    pub accounts: u64,
    pub guardians: Vec<Address>,
}

impl Rpc {
    /// Asks every node, and returns at an answer that `settles` it, or shortly after the first. A node that
    /// lags may well be the quickest. Fails, with the last error, only if none answers.
    pub async fn gather<T, F>(
        &self,
        ask: impl Fn(Self) -> F,
        settles: impl Fn(&T) -> bool,
    ) -> Result<Vec<T>, Error>
    where
        F: Future<Output = Result<T, Error>>,
    {
        let mut asked: FuturesUnordered<_> = self.each_node().map(ask).collect();
        let mut failure = Error::BadUrl("the network has no RPC".into());
        let mut answers = loop {
            match asked.next().await {
                Some(Ok(answer)) => break vec![answer],
                Some(Err(error)) => failure = error,
                None => return Err(failure),
            }
        };
        let deadline = Instant::now() + GRACE;
        while !answers.last().is_some_and(&settles)
            && let Ok(Some(answer)) = timeout_at(deadline, asked.next()).await
        {
            answers.extend(answer);
        }
        Ok(answers)
    }

    /// Returns once one node has taken it, while the others go on receiving it. Otherwise, every refusal.
    pub async fn broadcast_everywhere(&self, signed: &Bytes) -> Result<(), Vec<Error>> {
        let taken = Arc::new(AtomicBool::new(false));
        let send = |node: Self| {
            let (signed, taken) = (signed.clone(), taken.clone());
            tokio::spawn(async move {
                // A throttled node is pressed only for as long as no other has it.
                let send = || {
                    node.broadcast(&signed)
                        .map(|sent| sent.or_else(|it| if taken.load(Relaxed) { Ok(()) } else { Err(it) }))
                };
                insist(send).await.inspect(|()| taken.store(true, Relaxed))
            })
        };
        let (mut sends, mut refusals): (FuturesUnordered<_>, _) =
            (self.urgent().each_node().map(send).collect(), Vec::new());
        let mut deadline = None;
        loop {
            let next = match deadline {
                Some(deadline) => timeout_at(deadline, sends.next()).await.unwrap_or_default(),
                None => sends.next().await,
            };
            let Some(sent) = next else { break };
            // One node that hangs must not hold up the answer to another's refusal.
            deadline.get_or_insert(Instant::now() + 4 * GRACE);
            match sent {
                Ok(Ok(())) => return Ok(()),
                Ok(Err(error)) => refusals.push(error),
                Err(_) => {}
            }
        }
        Err(refusals)
    }
}

impl Contracts {
    /// With no accounts given, all of the owner's.
    pub fn freeze(&self, owner: Address, accounts: Option<Vec<Address>>) -> Call {
        let data = match accounts {
            Some(accounts) => Hub::freezeCall { owner, accounts }.abi_encode(),
            None => Hub::freezeAllCall { owner }.abi_encode(),
        };
        Call { to: self.hub.address, value: U256::ZERO, data: data.into() }
    }

    /// In one round trip: the first that is `plausible`, or else the newest.
    pub async fn situation(
        &self,
        rpc: &Rpc,
        owner: Address,
        sender: Address,
        plausible: impl Fn(&Situation) -> bool,
    ) -> Result<Situation, Error> {
        let hub = self.hub.address;
        let ask = |node: Rpc| async move {
            let count = Hub::accountsOfCall { owner, start: U256::ZERO, count: U256::ZERO };
            let guardians = Hub::guardiansOfCall { owner };
            let (nonce, balance, (fees, block), accounts, guardians) = tokio::try_join!(
                node.nonce(sender, BlockId::latest()),
                node.holding(sender, Address::ZERO),
                node.fees_at_head(),
                node.view(hub, &count, BlockId::latest()),
                node.view(hub, &guardians, BlockId::latest()),
            )?;
            Ok(Situation { nonce, balance, fees, block, accounts: accounts.total.saturating_to(), guardians })
        };
        let newest =
            rpc.urgent().gather(ask, plausible).await?.into_iter().max_by_key(|situation| situation.block);
        newest.ok_or(Error::Nonsense("a read of the guardian"))
    }
}
