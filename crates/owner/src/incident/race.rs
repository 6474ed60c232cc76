//! Gets a stop into a block: it outbids whatever has its nonce, and raises its own fee until it lands.

use std::time::Duration;

use aegis_chain::{Call, Footing, Prospect, Receipt, Refusal, Rpc};
use alloy::primitives::{Address, B256, Bytes, U256, keccak256};
use tokio::time::{Instant, sleep};

use super::bid::{Bid, gas_limit};
use crate::error::{Error, Result, refuse};
use crate::guardian::Guardian;
use crate::link::Link;

const FIRST_PAUSE: Duration = Duration::from_millis(100);
/// Asking faster would keep a rate limit from lifting.
const LONGEST_PAUSE: Duration = Duration::from_secs(1);
/// The fee also rises whenever a block goes by without the stop.
const RAISE_EVERY: Duration = Duration::from_secs(12);
const RESEND_EVERY: Duration = Duration::from_secs(2);
const OUTBID_PAUSE: Duration = Duration::from_millis(20);
const SOONEST_RAISE: Duration = Duration::from_secs(1);
/// Outlasts a limit that is counted by the minute.
const PATIENCE_WHEN_THROTTLED: Duration = Duration::from_secs(75);
const PATIENCE_WHEN_BEHIND: Duration = Duration::from_secs(15);
const PATIENCE_WHEN_UNANSWERED: Duration = Duration::from_secs(3);
/// One request that hangs outlasts any patience by itself.
const LEAST_TRIES: usize = 3;
/// A key whose nonces keep being taken is in someone else's hands too.
const NONCES_TO_TRY: usize = 4;

#[derive(Debug)]
pub(super) struct Race<'a> {
    /// Its RPC is an urgent one.
    pub(super) link: &'a Link,
    pub(super) guardian: &'a Guardian,
    pub(super) call: Call,
    /// How many it freezes, as far as this computer knows.
    pub(super) agents: u64,
}

#[derive(Debug)]
pub(super) enum Finish {
    Mined(Receipt),
    NoAccounts,
    /// Nothing was sent, as one transaction can't hold it.
    TooBig,
}

/// An attempt's hash, and its nonce.
pub(super) type Sent = (B256, u64);

impl Race<'_> {
    /// Runs until the stop is mined, or the guardian can't do it. Each attempt is added to `sent`.
    pub(super) async fn run(&self, sent: &mut Vec<Sent>, report: impl Fn(String)) -> Result<Finish> {
        let (rpc, address, earlier) = (&self.link.rpc, self.guardian.address(), sent.len());
        let mut precedence = Some(rpc.go_first());
        let mut footing = first_look(rpc, address, &self.call).await?;
        match footing.prospect {
            Prospect::NoAccounts => return Ok(Finish::NoAccounts),
            Prospect::TooBig if self.agents > 1 => return Ok(Finish::TooBig),
            Prospect::NotGuardian => {
                return unable(format!(
                    "This computer's guardian, {address}, isn't one of the owner's guardians."
                ));
            }
            _ => {}
        }
        let (gas, ours_up_to) = (gas_limit(&footing, self.agents), self.guardian.last_nonce());
        let (mut nonce, mut nonces, mut refused) = (footing.nonce, Vec::new(), 0);
        let mut bid = self.opening(&footing, nonce);
        loop {
            if !nonces.contains(&nonce) && ours_up_to.is_none_or(|ours| nonce > ours) {
                nonces.push(nonce);
            }
            if nonces.len() > NONCES_TO_TRY {
                return unable(format!("Someone else is sending with the guardian's key, {address}."));
            }
            let out_of_gas = || unable(format!("The guardian, {address}, has too little gas."));
            let Some(affordable) = bid.within(&footing, gas) else { return out_of_gas() };
            let transaction = affordable.transaction(rpc, nonce, gas, &self.call);
            let signed = Bytes::from(self.guardian.sign_unrecorded(transaction.clone())?);
            let refusals = rpc.broadcast_everywhere(&signed).await.err().unwrap_or_default();
            // After the broadcast, and whether or not it works: a slow or full disk must not hold up a stop.
            let _ = self.guardian.record(&transaction);

            let outbid = Refusal::Underpriced.is_among(&refusals);
            if outbid && affordable.max_fee >= bid.max_fee {
                sleep(OUTBID_PAUSE).await;
                bid = bid.raised();
                continue;
            }
            // A node that is behind a refill gets a few more chances.
            let may_lag = rpc.floor().is_some() && refused + 1 < LEAST_TRIES;
            if outbid || (Refusal::CannotPay.is_among(&refusals) && !may_lag) {
                return out_of_gas();
            }
            let tried_it = sent.iter().any(|(_, used)| *used == nonce);
            if Refusal::NonceUsed.is_among(&refusals) && !tried_it && !Refusal::Known.is_among(&refusals) {
                // The node's count was stale.
                nonce = nonce.saturating_add(1).max(ours_up_to.unwrap_or_default());
                bid = self.opening(&footing, nonce);
                continue;
            }
            let hash = keccak256(&signed);
            if !sent.contains(&(hash, nonce)) {
                sent.push((hash, nonce));
                report(format!("Sent {hash}."));
            }
            precedence.take_if(|_| refusals.is_empty());
            footing = match self.wait(sent.get(earlier..).unwrap_or_default(), &footing).await {
                Ok(receipt) => return Ok(Finish::Mined(receipt)),
                Err(changed) => changed,
            };
            let next = footing.nonce.max(nonce.saturating_add(Refusal::NonceUsed.is_among(&refusals).into()));
            // A bid that no node took wasn't too low. Raising it would only give the gas away.
            if refusals.is_empty() || rpc.knows(hash).await.unwrap_or(false) {
                bid = bid.raised();
            } else if let (Some(refusal), true) = (firm(refusals), next == nonce) {
                refused += 1;
                if refused >= LEAST_TRIES {
                    return unable(format!("The guardian's stop is refused. {refusal}"));
                }
            }
            (nonce, bid) = (next, bid.at_least(Bid::opening(&footing)));
        }
    }

    /// It outbids any transaction of ours that may be waiting with this nonce.
    fn opening(&self, footing: &Footing, nonce: u64) -> Bid {
        let waiting = self.guardian.waiting_bid(nonce).map(|(max_fee, tip)| Bid { max_fee, tip }.raised());
        waiting.into_iter().fold(Bid::opening(footing), Bid::at_least)
    }

    /// The receipt of any attempt; or, when it is time for another, how things then stand.
    async fn wait(&self, sent: &[Sent], before: &Footing) -> Result<Receipt, Footing> {
        let (rpc, sender) = (&self.link.rpc, self.guardian.address());
        let (start, mut pause) = (Instant::now(), FIRST_PAUSE);
        loop {
            // Read before the receipts, so that being mined in between can't look like being displaced.
            let now = match start.elapsed() > SOONEST_RAISE {
                true => rpc.footing(sender, None, None, |_| false).await.ok(),
                false => None,
            };
            match (mined(rpc, sender, sent).await, now) {
                (Ok(Some(receipt)), _) => return Ok(receipt),
                (Ok(None), Some(now))
                    if now.nonce > before.nonce
                        || now.block > before.block
                        || start.elapsed() > RAISE_EVERY =>
                {
                    return Err(now);
                }
                _ => rest(&mut pause).await,
            }
        }
    }
}

fn unable<T>(message: String) -> Result<T> {
    refuse("guardian_unable", message)
}

async fn rest(pause: &mut Duration) {
    sleep(*pause).await;
    *pause = (*pause * 2).min(LONGEST_PAUSE);
}

/// A stop doesn't give up at a dropped reply, outlasts a rate limit, and doesn't take a no from a node that may
/// not have seen our last transaction.
pub(super) async fn first_look(rpc: &Rpc, sender: Address, call: &Call) -> Result<Footing> {
    let (start, mut tries, mut pause, mut not_before) = (Instant::now(), 0, FIRST_PAUSE, None);
    let can_stop = |it: &Footing| {
        let least = it.fees.base.saturating_mul(u128::from(gas_limit(it, 1)));
        !matches!(it.prospect, Prospect::NoAccounts | Prospect::NotGuardian) && it.balance > U256::from(least)
    };
    loop {
        let error = match rpc.footing(sender, Some(call), not_before, can_stop).await {
            Ok(footing) if can_stop(&footing) || not_before == rpc.floor() => return Ok(footing),
            Ok(_) => {
                not_before = rpc.floor();
                continue;
            }
            Err(error) => error,
        };
        let patience = match error {
            aegis_chain::Error::Throttled { .. } => PATIENCE_WHEN_THROTTLED,
            aegis_chain::Error::Behind { .. } => PATIENCE_WHEN_BEHIND,
            _ => PATIENCE_WHEN_UNANSWERED,
        };
        tries += 1;
        if tries >= LEAST_TRIES && start.elapsed() > patience {
            return Err(error.into());
        }
        rest(&mut pause).await;
    }
}

/// Any node's receipt will do: one that lags only has none yet.
async fn mined(rpc: &Rpc, sender: Address, sent: &[Sent]) -> Result<Option<Receipt>, Error> {
    let search = |node: Rpc| async move {
        for &(hash, nonce) in sent.iter().rev() {
            if let Some(receipt) = node.receipt(hash).await? {
                node.note_mined(sender, nonce, hash, &receipt);
                return Ok(Some(receipt));
            }
        }
        Ok(None)
    };
    Ok(rpc.gather(search, Option::is_some).await?.into_iter().flatten().next())
}

/// Sends it again now and then, as no node may have got it.
pub(super) async fn until_mined(rpc: &Rpc, sender: Address, nonce: u64, signed: &Bytes) -> Receipt {
    let (mut sent_at, mut pause) = (Instant::now(), FIRST_PAUSE);
    loop {
        if let Ok(Some(receipt)) = mined(rpc, sender, &[(keccak256(signed), nonce)]).await {
            return receipt;
        }
        if sent_at.elapsed() > RESEND_EVERY {
            // "Already known" is the usual answer.
            let _ = rpc.broadcast_everywhere(signed).await;
            sent_at = Instant::now();
        }
        rest(&mut pause).await;
    }
}

/// A refusal that won't pass by itself.
pub(super) fn firm(refusals: Vec<aegis_chain::Error>) -> Option<aegis_chain::Error> {
    refusals
        .into_iter()
        .find(|error| !matches!(Refusal::of(error), None | Some(Refusal::Known | Refusal::NotItsTurn)))
}
