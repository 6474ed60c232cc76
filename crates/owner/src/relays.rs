//! What the guardian does at an agent's request: it sends the agent's operations, and freezes it.
//!
//! The EntryPoint repays the guardian out of the account. A stop always comes first: nothing is relayed while one waits,
//! or with the gas that one needs.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use aegis_chain::{Assumptions, Call, Fees, Flight, Priced, Refusal, Sight, UserOperation};
use aegis_codes::Code;
use aegis_stop::Notebook;
use aegis_store::data_dir::DataDir;
use aegis_store::lock::Lock;
use alloy::consensus::TxEip1559;
use alloy::primitives::{Address, B256, Bytes, U256, keccak256};
use async_trait::async_trait;
use jiff::{SignedDuration, Timestamp};
use tokio::sync::{Mutex as Queue, OwnedMutexGuard};
use tokio::time::{Instant, sleep, timeout};

use crate::agent::Agent;
use crate::error::{Failure, Result, refuse};
use crate::gateway::Relayer;
use crate::guardian::{Guardian, Guardians};
use crate::link::Link;
use crate::networks::Networks;
use crate::part::part;
use crate::readings::Reading;
use crate::road::sender_lock;
use crate::session::{LOCK_POLL, Session, wait_for_lock};
use crate::stop::Stopper;

/// Well within the time that an agent waits for an answer.
const QUEUE_PATIENCE: Duration = Duration::from_secs(8);
const FREEZE_PATIENCE: Duration = Duration::from_secs(10);
/// The owner's own orders wait behind a relay.
const LONGEST_FLIGHT: Duration = Duration::from_secs(90);
/// At Prague's prices: a batch of the most calls.
const MOST_GAS: u64 = 5_000_000;
const REMEMBERED: usize = 256;
/// One loss may be chance, as when the owner changes a limit at that moment.
const MOST_LOSSES: usize = 2;
const LOSS_COUNTS_FOR: Duration = Duration::from_hours(1);
/// The guardian keeps this many times a relay's fee, so that it can bid again.
const BIDS_AFFORDED: u64 = 2;
/// Well over the age of any look at the chain that doesn't show a stop yet.
const STOP_IS_NEWS_FOR: SignedDuration = SignedDuration::from_mins(1);

part! {
    Relays { dir: DataDir, networks: Networks, guardians: Guardians, stops: Notebook, stopper: Stopper }
    state {
        /// For relays by network, so that a stop has only one to outbid, and for freezes by agent.
        queues: Mutex<HashMap<String, Arc<Queue<()>>>>,
        /// The newest operations, each with a transaction that carries it.
        sent: Mutex<VecDeque<(B256, B256)>>,
        /// The accounts whose relays have reverted lately, which nobody repays.
        losses: Mutex<Vec<(Address, Instant)>>,
    }
}

/// The right to use the guardian's next nonce.
#[derive(Debug)]
struct Seat {
    among_agents: OwnedMutexGuard<()>,
    among_processes: Lock,
}

#[async_trait]
impl Relayer for Relays {
    async fn relay(self: Arc<Self>, reading: Reading, operation: UserOperation) -> Result<Vec<B256>> {
        // In a task of its own, so that an agent which hangs up leaves nothing half done.
        let relaying = tokio::spawn(async move { Box::pin(self.take(&reading, &operation)).await });
        relaying.await.map_err(|_| Failure::cancelled())?
    }

    async fn freeze(self: Arc<Self>, agent: &Agent) -> Result<bool> {
        let agent = agent.clone();
        let freezing = tokio::spawn(async move { Box::pin(self.freeze_once(&agent)).await });
        freezing.await.map_err(|_| Failure::cancelled())?
    }
}

impl Relays {
    /// Each new stop costs the guardian a fee, so an agent that asks again joins the one that stands.
    async fn freeze_once(&self, agent: &Agent) -> Result<bool> {
        let _turn = self.queue(format!("freeze {}", agent.id)).lock_owned().await;
        for stop in self.stops.intents().iter().filter(|stop| stop.network == agent.network) {
            if stop.wanted().any(|account| account == agent.account) {
                return Ok(false);
            }
            let is_news = Timestamp::now().duration_since(stop.asked_at) < STOP_IS_NEWS_FOR;
            if is_news && stop.held().any(|account| account == agent.account) {
                return Ok(true);
            }
        }
        let session = Session::unattended().with_patience(FREEZE_PATIENCE);
        Ok(self.stopper.freeze(std::slice::from_ref(&agent.name), &session).await?.holds())
    }

    async fn take(self: &Arc<Self>, reading: &Reading, operation: &UserOperation) -> Result<Vec<B256>> {
        let link = &reading.link;
        let hash = operation.hash(link.network.chain_id());
        let carriers = self.carriers(hash);
        if let Some(&newest) = carriers.last()
            && let (true, receipt) = tokio::try_join!(link.rpc.knows(newest), link.rpc.receipt(newest))?
            && receipt.is_none_or(|receipt| receipt.succeeded())
        {
            return Ok(carriers);
        }
        let guardian = self.guardians.ready(link).await?;
        let seat = timeout(QUEUE_PATIENCE, self.seat(link, guardian.address())).await;
        let seat = seat.map_err(|_| busy("is sending other transactions"))??;
        self.check_losses(operation.sender)?;

        let priced = self.price(link, &guardian, operation, &operation.carried_by(guardian.address())).await;
        let renews = priced.as_ref().is_err_and(|error| error.code == Code::WouldRevert)
            && reading.policy.gas_is_daily()
            && link.state(operation.sender).await?.gas_budget_left < operation.max_cost();
        let transaction = if renews { self.price_renewal(link, &guardian, operation).await } else { priced }?;
        let (carrier, signed) = self.sign(link, &guardian, &transaction)?;
        let failure = link.rpc.broadcast(&signed).await.err();
        if let Some(error) = &failure
            && Refusal::of(error).is_some_and(|it| !matches!(it, Refusal::Known | Refusal::NonceUsed))
            && !link.rpc.knows(carrier).await.unwrap_or(true)
        {
            return Err(busy("had its transaction refused"));
        }
        let carried = (!renews).then_some(hash);
        self.remember(carried, carrier);

        let (relays, link, account) = (self.clone(), link.clone(), operation.sender);
        tokio::spawn(async move {
            let landing = Box::pin(relays.see_through(&link, &guardian, transaction, signed, carried));
            if let Ok(Sight::Mined(_, receipt)) = timeout(LONGEST_FLIGHT, landing).await
                && !receipt.succeeded()
            {
                lock(&relays.losses).push((account, Instant::now()));
            }
            drop(seat.among_processes);
            // An order of the owner's that waits for the lock gets it before the next agent does.
            sleep(LOCK_POLL + LOCK_POLL / 2).await;
            drop(seat.among_agents);
        });
        if renews { Err(busy("is renewing today's gas budget")) } else { Ok(self.carriers(hash)) }
    }

    async fn seat(&self, link: &Link, guardian: Address) -> Result<Seat> {
        let network = link.network.name();
        let among_agents = self.queue(format!("relay {network}")).lock_owned().await;
        let among_processes = wait_for_lock(&self.dir, &sender_lock(guardian, network)).await?;
        Ok(Seat { among_agents, among_processes })
    }

    fn queue(&self, name: String) -> Arc<Queue<()>> {
        lock(&self.queues).entry(name).or_default().clone()
    }

    fn check_losses(&self, account: Address) -> Result<()> {
        let mut losses = lock(&self.losses);
        losses.retain(|(_, at)| at.elapsed() < LOSS_COUNTS_FOR);
        if losses.iter().filter(|(loser, _)| *loser == account).count() >= MOST_LOSSES {
            let message =
                "Your last relays failed at the guardian's cost, so it sends none of yours for an hour.";
            return refuse(Code::RelayUnderpaid, message);
        }
        Ok(())
    }

    /// It bids no more for gas than the operation repays.
    async fn price(
        &self,
        link: &Link,
        guardian: &Guardian,
        operation: &UserOperation,
        call: &Call,
    ) -> Result<TxEip1559> {
        let (rpc, sender) = (&link.rpc, guardian.address());
        let ((overhead, fees), dearness, mined, next) = tokio::try_join!(
            rpc.relay_overhead(operation),
            rpc.dearness(),
            rpc.mined_nonce(sender),
            rpc.next_nonce(sender),
        )?;
        if next > mined {
            return Err(busy("has a transaction that isn't mined yet"));
        }
        if operation.gas()
            > U256::from(MOST_GAS * dearness).saturating_add(overhead.saturating_mul(U256::from(2)))
        {
            return refuse(Code::RequestInvalid, "The operation asks for more gas than any batch needs.");
        }
        let tip = fees.tip.min(operation.maxPriorityFeePerGas.saturating_to());
        let simulated = rpc.price(sender, call, mined, Fees { tip, ..fees }, &Assumptions::default()).await;
        let Priced { mut transaction, max_fee } = simulated?;
        transaction.max_fee_per_gas = transaction.max_fee_per_gas.min(operation.maxFeePerGas.saturating_to());
        transaction.max_priority_fee_per_gas = tip.min(transaction.max_fee_per_gas);
        // With no room for fees to rise, the guardian would soon have to bid again at its own cost.
        let risen = Fees { base: fees.base.saturating_add(fees.base / 4), ..fees };
        if risen.outprice(&transaction) || operation.preVerificationGas < overhead - overhead / U256::from(8)
        {
            return refuse(Code::RelayUnderpaid, "The operation's fees wouldn't repay the guardian.");
        }
        self.check_spare(link, sender, max_fee.saturating_mul(U256::from(BIDS_AFFORDED))).await?;
        Ok(transaction)
    }

    /// It reverts if today's has been made already.
    async fn price_renewal(
        &self,
        link: &Link,
        guardian: &Guardian,
        operation: &UserOperation,
    ) -> Result<TxEip1559> {
        match self.price(link, guardian, operation, &operation.daily_renewal()).await {
            Err(error) if error.code == Code::WouldRevert => {
                refuse(Code::NoGas, "Today's gas budget is used up. It is renewed at midnight UTC.")
            }
            priced => priced,
        }
    }

    /// A reserve also has room for orders, and half of it still pays for a stop.
    async fn check_spare(&self, link: &Link, guardian: Address, fee: U256) -> Result<()> {
        let balance = async { Ok(link.rpc.holding(guardian, Address::ZERO).await?) };
        let (balance, reserve) = tokio::try_join!(balance, self.guardians.reserve(link))?;
        if balance < fee.saturating_add(reserve / U256::from(2)) {
            let message =
                "The owner's guardian needs the gas that it has for a stop. Ask the owner to refill it.";
            return refuse(Code::GuardianLow, message);
        }
        Ok(())
    }

    fn sign(&self, link: &Link, guardian: &Guardian, transaction: &TxEip1559) -> Result<(B256, Bytes)> {
        if self.stops.intents().iter().any(|stop| stop.network == link.network.name() && stop.is_waiting()) {
            return Err(busy("is stopping agents"));
        }
        let signed = guardian.sign(transaction.clone())?;
        Ok((keccak256(&signed), signed.into()))
    }

    /// Until the nonce is used, by whatever. If fees outgrow it, the guardian pays the difference to be free again.
    async fn see_through(
        &self,
        link: &Link,
        guardian: &Guardian,
        mut transaction: TxEip1559,
        mut signed: Bytes,
        operation: Option<B256>,
    ) -> Sight {
        let (rpc, sender, mut hashes) = (&link.rpc, guardian.address(), vec![keccak256(&signed)]);
        let mut flight = Flight::new(sender, transaction.nonce, keccak256(&signed), []);
        loop {
            match flight.look(rpc).await {
                Sight::Waiting => {}
                Sight::SendAgain => {
                    if let Ok(Some(dearer)) = self.dearer(link, sender, &transaction).await
                        && let Ok((hash, bytes)) = self.sign(link, guardian, &dearer)
                    {
                        (transaction, signed) = (dearer, bytes);
                        self.remember(operation, hash);
                        flight = Flight::new(sender, transaction.nonce, hash, hashes.clone());
                        hashes.push(hash);
                    }
                    flight.sent(rpc.broadcast(&signed).await.err());
                }
                end => {
                    self.networks.save_landmarks(link);
                    return end;
                }
            }
            flight.pause().await;
        }
    }

    /// `None` unless fees have outgrown it.
    async fn dearer(
        &self,
        link: &Link,
        guardian: Address,
        transaction: &TxEip1559,
    ) -> Result<Option<TxEip1559>> {
        let fees = link.rpc.fees().await?;
        if !fees.outprice(transaction) {
            return Ok(None);
        }
        let dearer = link.rpc.with_max_fee(fees.outbid(transaction.clone())).await?;
        self.check_spare(link, guardian, dearer.max_fee).await?;
        Ok(Some(dearer.transaction))
    }

    fn remember(&self, operation: Option<B256>, carrier: B256) {
        let mut sent = lock(&self.sent);
        sent.extend(operation.map(|operation| (operation, carrier)));
        if sent.len() > REMEMBERED {
            sent.pop_front();
        }
    }

    fn carriers(&self, operation: B256) -> Vec<B256> {
        lock(&self.sent).iter().filter(|(carried, _)| *carried == operation).map(|(_, hash)| *hash).collect()
    }
}

fn busy(why: &str) -> Failure {
    Failure::new(Code::RelayBusy, format!("The owner's guardian {why}."))
}

/// Nothing panics while it holds one of these.
fn lock<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
