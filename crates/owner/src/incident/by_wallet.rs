//! What to do when the guardian can't. It is decided here alone, and never freezes more than was asked for.

use std::collections::BTreeSet;
use std::time::Duration;

use aegis_chain::{Call, Footing, Prospect, Receipt, Refusal, Rpc};
use aegis_stop::{Bid, Intent, gas_limit, least_gas, receipt_of};
use alloy::consensus::{SignableTransaction, TxEnvelope};
use alloy::eips::Encodable2718;
use alloy::primitives::{Address, B256, Bytes, U256, keccak256};
use tokio::time::{sleep, timeout};

use super::roster::Group;
use super::verdict::{Effort, Ending, conclude};
use crate::error::{Error, Result, refuse};
use crate::gas::least_worth_sending;
use crate::link::{Link, round_up};
use crate::{Owner, Session, Stage, Stop};

/// For a read that would help a stop, but that it can do without.
const SIDE_PATIENCE: Duration = Duration::from_secs(5);
/// Each takes a confirmation.
const BIDS: usize = 3;
/// A refill pays for the stop at this many times its opening bid.
const REFILL_BIDS: u64 = 8;
const POLL: Duration = Duration::from_millis(250);
const POLLS_PER_RESEND: usize = 8;
const WAY_OUT: &str = "Stop all (freeze --all) needs only a plain transfer.";

#[derive(Debug)]
enum Way {
    /// A plain transfer of nothing to the hub, which freezes every agent of the owner's.
    Everyone,
    /// A plain transfer to the guardian, which then sends the stop.
    Refill(Address, U256),
    /// A call that names the accounts. A Ledger signs it only blind.
    Exactly(Vec<Address>),
}

impl Owner {
    /// Goes on with a [`Stop`] that `needs_wallet`, by the way that asks least of the owner and freezes no more
    /// than the standing stops of theirs on that network are for.
    pub async fn stop_with_wallet(&self, network: &str, owner: &str, session: &Session) -> Result<Stop> {
        let _working = self.working.clone();
        let (group, link) = (self.group(network, owner).await?, self.unchecked_link(network)?);
        let mut intents = self.stops.intents();
        intents.retain(|intent| intent.network == group.network && intent.owner == group.owner);
        let Some(newest) = intents.last().cloned() else {
            return refuse("nothing_to_do", "No stop is waiting there. Freeze the agents again.");
        };
        intents.retain(Intent::is_waiting);
        if intents.is_empty() {
            let effort = Effort { sent: Vec::new(), ending: Ending::Mined };
            return Ok(conclude(&group, &newest, (&link, &self.stops_on(&link), None), effort).await);
        }
        let way = self.choose_way(&link, group.owner, &intents).await;
        Box::pin(self.go(way, (&group, &link), (&newest, &intents), session)).await
    }

    /// The owner's plain transfer of nothing to the hub, which a device shows whole, freezes all their agents on
    /// the network.
    pub async fn freeze_with_wallet(&self, network: &str, owner: &str, session: &Session) -> Result<Stop> {
        let _working = self.working.clone();
        let (group, link) = (self.group(network, owner).await?, self.unchecked_link(network)?);
        group.wallet()?;
        let mut intents = self.stops.intents();
        intents.retain(|intent| intent.network == group.network && intent.owner == group.owner);
        // It stands only once the owner has confirmed it: a rejection on the device asks for nothing.
        let asked = Intent::new(&group.network, group.owner, group.agents.iter().map(|it| it.account), true);
        intents.push(asked.clone());
        Box::pin(self.go(Way::Everyone, (&group, &link), (&asked, &intents), session)).await
    }

    async fn group(&self, network: &str, owner: &str) -> Result<Group> {
        let is_it = |group: &Group| group.network == network && owner.parse() == Ok(group.owner);
        let group = self.roster().await?.groups.into_iter().find(is_it);
        group.ok_or_else(|| Error::new("unknown_owner", "That owner has no agents on that network."))
    }

    async fn choose_way(&self, link: &Link, owner: Address, intents: &[Intent]) -> Way {
        if intents.iter().any(Intent::is_for_everyone) {
            return Way::Everyone;
        }
        let wanted = Vec::from_iter(intents.iter().flat_map(Intent::wanted).collect::<BTreeSet<_>>());
        let (all, refill) = tokio::join!(
            timeout(SIDE_PATIENCE, link.contracts.accounts_of(&link.rpc, owner)),
            timeout(SIDE_PATIENCE, self.refill_for(link, owner, &wanted)),
        );
        match (all, refill) {
            (Ok(Ok(all)), _) if !all.is_empty() && all.iter().all(|account| wanted.contains(account)) => {
                Way::Everyone
            }
            (_, Ok(Some(refill))) => refill,
            _ => Way::Exactly(wanted),
        }
    }

    /// `None` unless gas is all that the guardian lacks.
    async fn refill_for(&self, link: &Link, owner: Address, accounts: &[Address]) -> Option<Way> {
        let (guardian, stop) =
            (self.guardian(&link.network).ok()?, [link.contracts.freeze(owner, Some(accounts.into()))]);
        let (footing, suspicion) =
            tokio::join!(link.rpc.footing(guardian.address(), &stop, None), guardian.suspicion(link));
        let footing = footing.ok()?;
        let gas = match footing.prospects.first()? {
            Prospect::NotGuardian => return None,
            &Prospect::Takes { gas } => gas.saturating_mul(2),
            _ => 0,
        };
        let cost = U256::from(Bid::opening(&footing).max_fee)
            * U256::from(gas.max(least_gas(accounts.len() as u64)));
        let amount =
            round_up(cost * U256::from(REFILL_BIDS), 2).max(least_worth_sending(&link.catalog().native));
        (suspicion.ok()?.is_none() && footing.balance < cost)
            .then_some(Way::Refill(guardian.address(), amount))
    }

    /// The result is that of the intent `asked`, and a freeze counts for all of `intents`.
    async fn go(
        &self,
        way: Way,
        (group, link): (&Group, &Link),
        (asked, intents): (&Intent, &[Intent]),
        session: &Session,
    ) -> Result<Stop> {
        let (hub, label) = (link.contracts.hub.address, &link.network.label);
        let transfer = |to, value| Call { to, value, data: Bytes::new() };
        let (call, agents, what) = match &way {
            Way::Everyone => {
                let what = format!("a transfer of 0 to {hub}. It freezes all your agents on {label}.");
                (transfer(hub, U256::ZERO), group.agents.len(), what)
            }
            &Way::Refill(guardian, amount) => {
                let what = format!(
                    "a transfer of {} to the guardian, {guardian}. It then sends the stop.",
                    link.coin(amount)
                );
                (transfer(guardian, amount), 0, what)
            }
            Way::Exactly(accounts) => {
                let what = format!("a call to the hub, {hub}. It freezes only the agents that you named.");
                (link.contracts.freeze(group.owner, Some(accounts.clone())), accounts.len(), what)
            }
        };
        let signing = Box::pin(self.send_from_wallet(group, link, (&call, agents, &what), session)).await;
        let (signed, nonce, confirmations) =
            signing.map_err(|it| if matches!(way, Way::Exactly(_)) { it.and(WAY_OUT) } else { it })?;
        if self.stops.intents().iter().all(|intent| intent.id != asked.id) {
            self.stops.add(asked.clone());
        }
        let mined = timeout(session.patience, until_mined(&link.rpc, group.owner, nonce, &signed));
        let (receipt, ()) = tokio::join!(session.cancel.run_until_cancelled(mined), self.save_stops());
        let (receipt, hash, stops) = (receipt.and_then(Result::ok), keccak256(&signed), self.stops_on(link));
        self.save_landmarks(link);
        let mut stop = match (&way, receipt) {
            (Way::Refill(..), Some(_)) => {
                let stops = self.stop_network(&[(group, asked.clone())], &|_| (), session).await.pop();
                let mut stop = stops.ok_or_else(Error::cancelled)?;
                stop.transactions.insert(0, hash.to_string());
                stop
            }
            (_, receipt) => {
                let accounts =
                    if let Way::Exactly(accounts) = &way { Some(accounts.as_slice()) } else { None };
                receipt.iter().for_each(|receipt| stops.credit(intents, accounts, receipt));
                let ending = match receipt {
                    Some(receipt) if receipt.succeeded() => Ending::Mined,
                    Some(_) => Ending::Hindered(aegis_stop::Hindrance::Reverted),
                    None => Ending::Waiting,
                };
                conclude(group, asked, (link, &stops, None), Effort { sent: vec![hash], ending }).await
            }
        };
        (stop.confirmations, stop.needs_wallet) = (confirmations, false);
        self.journal_if_possible(std::slice::from_ref(&stop)).await;
        Ok(stop)
    }

    /// For a call that freezes so many agents, and does `what`. Gives it signed, its nonce, and how many
    /// confirmations it took.
    async fn send_from_wallet(
        &self,
        group: &Group,
        link: &Link,
        (call, agents, what): (&Call, usize, &str),
        session: &Session,
    ) -> Result<(Bytes, u64, usize)> {
        let (owner, network, rpc) = (group.wallet()?, &link.network, &link.rpc.urgent());
        owner.check_may_own_on(network)?;
        let wallet = self.wallet(owner.model.kind(), !network.real_money, session).await?;
        let footing = session.unless_cancelled(footing(rpc, group.owner, call)).await?;
        let prospect = footing.prospects.first().copied().unwrap_or(Prospect::Unknown);
        let gas = gas_limit(&footing, prospect, agents as u64, 1);
        // A stale nonce would cost a confirmation.
        let nonce =
            timeout(SIDE_PATIENCE, link.rpc.correct_count(group.owner, footing.nonce, u64::MAX)).await;
        let (mut nonce, mut bid, mut confirmations) =
            (nonce.unwrap_or(footing.nonce), Bid::opening(&footing), 0);
        let too_little = || {
            let message =
                format!("Your wallet, {}, has too little for the fee on {}.", group.owner, network.label);
            Error::new("insufficient_funds", message)
        };
        loop {
            let transaction = bid.within(&footing, gas).ok_or_else(too_little)?.transaction(
                rpc.chain_id(),
                nonce,
                gas,
                call,
            );
            session.report(
                None,
                Stage::Signing,
                format!("Confirm on the {}: {what}", owner.model.kind().label()),
            );
            let signature = wallet.sign_transaction(&owner.account, &transaction).await?;
            confirmations += 1;
            let signed = Bytes::from(TxEnvelope::from(transaction.into_signed(signature)).encoded_2718());
            let refusals = rpc.broadcast_everywhere(&signed).await.err().unwrap_or_default();
            let may_try_again = |refusal: Refusal| confirmations < BIDS && refusal.is_among(&refusals);
            if may_try_again(Refusal::NonceUsed) {
                session.report(None, Stage::Signing, "The RPC was behind. The stop has to be signed again.");
                nonce = nonce.saturating_add(1);
            } else if may_try_again(Refusal::Underpriced) {
                session.report(
                    None,
                    Stage::Signing,
                    "A transaction of yours is waiting. The stop needs a higher fee.",
                );
                bid = bid.raised().raised().raised();
            } else {
                let is_firm =
                    |it: &_| !matches!(Refusal::of(it), None | Some(Refusal::Known | Refusal::NotItsTurn));
                return match refusals.into_iter().find(is_firm) {
                    Some(refusal) if !rpc.knows(keccak256(&signed)).await.unwrap_or(true) => {
                        Err(refusal.into())
                    }
                    _ => Ok((signed, nonce, confirmations)),
                };
            }
        }
    }
}

/// A lost reply costs no more than asking again.
async fn footing(rpc: &Rpc, owner: Address, call: &Call) -> Result<Footing> {
    let ask = || rpc.footing(owner, std::slice::from_ref(call), None);
    match ask().await {
        Ok(footing) => Ok(footing),
        Err(_) => Ok(ask().await?),
    }
}

/// Sends it again now and then, as no node may have got it.
async fn until_mined(rpc: &Rpc, sender: Address, nonce: u64, signed: &Bytes) -> Receipt {
    let hash: B256 = keccak256(signed);
    loop {
        for _ in 0..POLLS_PER_RESEND {
            if let Some(receipt) = receipt_of(rpc, sender, nonce, hash).await {
                return receipt;
            }
            sleep(POLL).await;
        }
        // "Already known" is the usual answer.
        let _ = rpc.broadcast_everywhere(signed).await;
    }
}
