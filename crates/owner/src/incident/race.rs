//! Gets a stop into a block: it outbids whatever has its nonce, and raises its own fee until it lands.

use std::time::Duration;

use aegis_chain::{Call, Contracts, Receipt, Rpc, Situation};
use alloy::consensus::TxEip1559;
use alloy::primitives::{Address, B256, Bytes, TxKind, U256, keccak256};
use tokio::time::{Instant, sleep};

use crate::error::{Error, Result, refuse};
use crate::guardian::{Guardian, stop_gas};

const POLL: Duration = Duration::from_millis(200);
/// The fee also rises whenever a block goes by without the stop.
const RAISE_EVERY: Duration = Duration::from_secs(12);
const RESEND_EVERY: Duration = Duration::from_secs(2);
const OUTBID_PAUSE: Duration = Duration::from_millis(20);
const SOONEST_RAISE: Duration = Duration::from_secs(1);
const PATIENCE_WHEN_THROTTLED: Duration = Duration::from_secs(60);
const PATIENCE_WHEN_UNANSWERED: Duration = Duration::from_secs(3);
/// One request that hangs outlasts any patience by itself.
const LEAST_TRIES: usize = 3;
/// A key whose nonces keep being taken is in someone else's hands too.
const NONCES_TO_TRY: usize = 4;
/// Where nodes suggest no tip at all, a raise needs something to multiply.
const LEAST_TIP: u128 = 1_000;

#[derive(Clone, Copy, Debug)]
pub(super) struct Bid {
    max_fee: u128,
    tip: u128,
}

impl Bid {
    /// Enough for the next block even if this one and the next two are full, and for the front of it.
    pub(super) fn opening(situation: &Situation) -> Self {
        let fees = situation.fees;
        let tip = fees.tip.saturating_mul(3).max(fees.base / 4).max(LEAST_TIP);
        Self { max_fee: fees.base.saturating_mul(3).saturating_add(tip), tip }
    }

    pub(super) fn raised(self) -> Self {
        Self { max_fee: self.max_fee.saturating_mul(3) / 2, tip: self.tip.saturating_mul(3) / 2 }
    }

    fn at_least(self, other: Self) -> Self {
        Self { max_fee: self.max_fee.max(other.max_fee), tip: self.tip.max(other.tip) }
    }

    /// `None` if the sender can't pay even the base fee. A tenth is left for a rollup's other fees.
    pub(super) fn within(self, situation: &Situation, gas: u64) -> Option<Self> {
        let ceiling: u128 =
            (situation.balance / U256::from(10) * U256::from(9) / U256::from(gas)).saturating_to();
        let max_fee = self.max_fee.min(ceiling);
        (max_fee > situation.fees.base).then_some(Self { max_fee, tip: self.tip.min(max_fee) })
    }

    pub(super) fn transaction(self, rpc: &Rpc, nonce: u64, gas_limit: u64, call: &Call) -> TxEip1559 {
        TxEip1559 {
            chain_id: rpc.chain_id(),
            nonce,
            gas_limit,
            max_fee_per_gas: self.max_fee,
            max_priority_fee_per_gas: self.tip,
            to: TxKind::Call(call.to),
            value: call.value,
            input: call.data.clone(),
            access_list: Default::default(),
        }
    }
}

#[derive(Debug)]
pub(super) struct Race<'a> {
    pub(super) rpc: &'a Rpc,
    pub(super) contracts: &'a Contracts,
    pub(super) guardian: &'a Guardian,
    pub(super) owner: Address,
    /// `None` is all of the owner's.
    pub(super) accounts: Option<Vec<Address>>,
}

impl Race<'_> {
    /// Runs until the stop is mined, or the guardian can't do it. `sent` collects each attempt's hash.
    /// `None` if the owner has no account here.
    pub(super) async fn run(&self, sent: &mut Vec<B256>, report: impl Fn(String)) -> Result<Option<Receipt>> {
        let (address, mut nonces, mut refused) = (self.guardian.address(), Vec::new(), 0);
        let mut situation = self.first_look().await?;
        if situation.accounts == 0 {
            return Ok(None);
        }
        if !situation.guardians.contains(&address) {
            return refuse(
                "guardian_unable",
                format!("This computer's guardian, {address}, isn't one of the owner's guardians."),
            );
        }
        let call = self.contracts.freeze(self.owner, self.accounts.clone());
        let gas =
            stop_gas(self.accounts.as_ref().map_or(situation.accounts, |accounts| accounts.len() as u64));
        let mut bid = Bid::opening(&situation);
        if let Some((max_fee, tip)) = self.guardian.waiting_bid(situation.nonce) {
            bid = bid.at_least(Bid { max_fee, tip }.raised());
        }

        loop {
            if !nonces.contains(&situation.nonce) {
                nonces.push(situation.nonce);
            }
            if nonces.len() > NONCES_TO_TRY {
                return refuse(
                    "guardian_unable",
                    format!("Someone else is sending with the guardian's key, {address}."),
                );
            }
            let out_of_gas =
                || Error::new("guardian_unable", format!("The guardian, {address}, has too little gas."));
            let affordable = bid.within(&situation, gas).ok_or_else(out_of_gas)?;
            let transaction = affordable.transaction(self.rpc, situation.nonce, gas, &call);
            let signed = Bytes::from(self.guardian.sign_unrecorded(transaction.clone())?);
            let broadcast = self.rpc.broadcast_everywhere(&signed).await;
            // After the broadcast, and whether or not it works: a slow or full disk must not hold up a stop.
            let _ = self.guardian.record(&transaction);

            let refusals = broadcast.err().unwrap_or_default();
            let outbid = say(&refusals, "underpriced");
            if say(&refusals, "insufficient funds") || (outbid && affordable.max_fee < bid.max_fee) {
                return Err(out_of_gas());
            }
            if outbid {
                sleep(OUTBID_PAUSE).await;
            } else {
                let hash = keccak256(&signed);
                if !sent.contains(&hash) {
                    sent.push(hash);
                    report(format!("Sent {hash}."));
                }
                let nonce = situation.nonce;
                match self.wait(sent, &situation).await {
                    Ok(receipt) => return Ok(Some(receipt)),
                    Err(changed) => situation = changed,
                }
                // A bid that no node took wasn't too low. Raising it would only give the gas away.
                if !refusals.is_empty() && !self.rpc.knows(hash).await.unwrap_or(false) {
                    if let (Some(refusal), true) = (firm(refusals), nonce == situation.nonce) {
                        refused += 1;
                        if refused >= LEAST_TRIES {
                            return refuse(
                                "guardian_unable",
                                format!("The guardian's stop is refused. {refusal}"),
                            );
                        }
                    }
                    bid = bid.at_least(Bid::opening(&situation));
                    continue;
                }
            }
            bid = bid.raised().at_least(Bid::opening(&situation));
        }
    }

    /// A stop doesn't give up at a dropped reply, and outlasts a rate limit.
    async fn first_look(&self) -> Result<Situation> {
        let (address, start, mut tries) = (self.guardian.address(), Instant::now(), 0);
        let can_stop =
            |it: &Situation| it.accounts > 0 && it.guardians.contains(&address) && !it.balance.is_zero();
        loop {
            let error = match self.contracts.situation(self.rpc, self.owner, address, can_stop).await {
                Ok(situation) => return Ok(situation),
                Err(error) => error,
            };
            let throttled = matches!(error, aegis_chain::Error::Throttled { .. });
            let patience = if throttled { PATIENCE_WHEN_THROTTLED } else { PATIENCE_WHEN_UNANSWERED };
            tries += 1;
            if tries >= LEAST_TRIES && start.elapsed() > patience {
                return Err(error.into());
            }
            sleep(POLL).await;
        }
    }

    /// The receipt of any attempt; or, when it is time for another, how things then stand.
    async fn wait(&self, sent: &[B256], before: &Situation) -> Result<Receipt, Situation> {
        let start = Instant::now();
        loop {
            // Read before the receipts, so that being mined in between can't look like being displaced.
            let now =
                self.contracts.situation(self.rpc, self.owner, self.guardian.address(), |_| false).await;
            let receipt = mined(self.rpc, sent).await;
            match (receipt, now) {
                (Ok(Some(receipt)), _) => return Ok(receipt),
                (Ok(None), Ok(now))
                    if start.elapsed() > SOONEST_RAISE
                        && (now.nonce > before.nonce
                            || now.block > before.block
                            || start.elapsed() > RAISE_EVERY) =>
                {
                    return Err(now);
                }
                _ => {}
            }
            sleep(POLL).await;
        }
    }
}

/// Any node's receipt will do: one that lags only has none yet.
pub(super) async fn mined(rpc: &Rpc, sent: &[B256]) -> Result<Option<Receipt>> {
    let search = |node: Rpc| async move {
        for &hash in sent.iter().rev() {
            if let Some(receipt) = node.receipt(hash).await? {
                return Ok(Some(receipt));
            }
        }
        Ok(None)
    };
    Ok(rpc.gather(search, Option::is_some).await?.into_iter().flatten().next())
}

/// Sends it again now and then, as no node may have got it.
pub(super) async fn until_mined(rpc: &Rpc, signed: &Bytes) -> Receipt {
    let mut sent_at = Instant::now();
    loop {
        if let Ok(Some(receipt)) = mined(rpc, &[keccak256(signed)]).await {
            return receipt;
        }
        if sent_at.elapsed() > RESEND_EVERY {
            // "Already known" is the usual answer.
            let _ = rpc.broadcast_everywhere(signed).await;
            sent_at = Instant::now();
        }
        sleep(POLL).await;
    }
}

pub(super) fn say(refusals: &[aegis_chain::Error], words: &str) -> bool {
    refusals.iter().any(|error| error.to_string().to_lowercase().contains(words))
}

/// A node's own refusal. Any other failure may be a lost reply, or pass by itself.
pub(super) fn firm(refusals: Vec<aegis_chain::Error>) -> Option<aegis_chain::Error> {
    refusals.into_iter().find(
        |error| matches!(error, aegis_chain::Error::Refused { message, .. } if !message.starts_with("HTTP status")),
    )
}
