//! What to do when the guardian can't. It is decided here alone, and never freezes more than was asked for.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::time::Duration;

use aegis_chain::{Call, Deployment, Footing, Prospect, Receipt, Refusal, Rpc};
use aegis_codes::Code;
use aegis_stop::{Bid, Intent, Notebook, gas_limit, least_gas, receipt_of};
use alloy::consensus::{SignableTransaction, TxEnvelope};
use alloy::eips::Encodable2718;
use alloy::primitives::{Address, B256, Bytes, U256, keccak256};
use tokio::time::{sleep, timeout};

use super::Stopper;
use super::verdict::{Ending, Pursuit, conclude, failed, merged};
use crate::error::{Failure, Result, refuse};
use crate::guardian::Guardians;
use crate::link::{Link, least_worth_sending, round_up};
use crate::networks::Networks;
use crate::part::part;
use crate::roster::{Group, Roster};
use crate::session::Working;
use crate::wallets::Wallets;
use crate::{Session, Stage, Stop};

/// For a read that would help a stop, but that it can do without.
const SIDE_PATIENCE: Duration = Duration::from_secs(5);
/// Each takes a confirmation.
const BIDS: usize = 3;
/// A refill pays for the stop at this many times its opening bid.
const REFILL_BIDS: u64 = 8;
const POLL: Duration = Duration::from_millis(250);
const POLLS_PER_RESEND: usize = 8;
const ONLY_THE_SAFE: &str = "The owner is a Safe, so your wallet alone can't stop its agents. \
    Another of its guardians can, or the Safe itself.";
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

/// One owner at their wallet.
#[derive(Debug)]
struct Sitting<'a> {
    session: &'a Session,
    hubs: usize,
    /// So that one hub's stop never takes the place of another's that still waits.
    next_nonce: u64,
    /// Whether every agent of the owner's is to be stopped, on every hub.
    is_for_all: bool,
    /// A stop on version 2 that has frozen the owner's agents of version 1 too.
    reached: Option<(Deployment, B256, Receipt)>,
}

part! {
    WalletStops { networks: Networks, roster: Roster, guardians: Guardians, wallets: Wallets, stopper: Stopper, stops: Notebook, working: Working }
}

impl WalletStops {
    pub(crate) async fn stop_with_wallet(
        &self,
        network: &str,
        owner: &str,
        session: &Session,
    ) -> Result<Stop> {
        let mut groups = self.stopper.by_owner(self.groups(network, owner).await?, true);
        let is_for_all = groups.iter().all(|group| {
            group.agents.is_empty() || self.intents_of(group).iter().any(Intent::is_for_everyone)
        });
        groups.retain(|group| !self.intents_of(group).is_empty());
        self.on_each_hub(&groups, (false, is_for_all), session).await
    }

    pub(crate) async fn freeze_with_wallet(
        &self,
        network: &str,
        owner: &str,
        session: &Session,
    ) -> Result<Stop> {
        let mut groups = self.groups(network, owner).await?;
        for group in self.stopper.by_owner(groups.clone(), true) {
            if groups.iter().all(|it| it.whose() != group.whose()) && !self.is_empty(&group).await {
                groups.push(group);
            }
        }
        self.on_each_hub(&groups, (true, true), session).await
    }

    /// Whether the chain says that no other computer has made an agent on that hub.
    async fn is_empty(&self, group: &Group) -> bool {
        let Ok(link) = self.link_of(group) else { return false };
        let listed = timeout(SIDE_PATIENCE, self.stopper.stops_on(&link).accounts_of(group.whose())).await;
        matches!(listed, Ok(Ok(accounts)) if accounts.is_empty())
    }

    /// One hub's failure neither hides another's result, nor keeps it from being tried.
    async fn on_each_hub(
        &self,
        groups: &[Group],
        (everyone, is_for_all): (bool, bool),
        session: &Session,
    ) -> Result<Stop> {
        let (_working, mut stops) = (self.working.begin(), Vec::new());
        let hubs = groups
            .iter()
            .filter(|group| self.intents_of(group).iter().any(Intent::is_waiting) || everyone)
            .count();
        let mut sitting = Sitting { session, hubs, next_nonce: 0, is_for_all, reached: None };
        let mut groups: Vec<_> = groups.iter().collect();
        // The newest first, since its stop can reach the one before.
        groups.sort_by_key(|group| Reverse(group.whose().deployment.version()));
        for &group in &groups {
            stops.push(match Box::pin(self.on_hub(group, everyone, &mut sitting)).await {
                Err(error) if groups.len() > 1 => {
                    let hub = self.link_of(group).ok().map(|link| link.contracts.stop_address().to_string());
                    Stop { hub, ..failed(group, error) }
                }
                stop => stop?,
            });
        }
        merged(stops).ok_or_else(nothing_waits)
    }

    /// Without `everyone`, it goes on with the stops that stand.
    async fn on_hub(&self, group: &Group, everyone: bool, sitting: &mut Sitting<'_>) -> Result<Stop> {
        let (link, mut intents) = (self.link_of(group)?, self.intents_of(group));
        if everyone {
            group.wallet()?;
            // It stands only once the owner has confirmed it: a rejection on the device asks for nothing.
            intents.push(Intent::new(
                &group.network,
                group.whose(),
                group.agents.iter().map(|it| it.account),
                true,
            ));
        }
        let asked = intents.last().cloned().ok_or_else(nothing_waits)?;
        intents.retain(Intent::is_waiting);
        if intents.is_empty() {
            let pursuit = Pursuit { sent: Vec::new(), ending: Ending::Mined };
            return Ok(conclude(group, &asked, (&link, &self.stopper.stops_on(&link), None), pursuit).await);
        }
        if let Some((_, hash, receipt)) = sitting.reached.take_if(|(old, ..)| *old == link.deployment) {
            self.keep(&asked);
            let stops = self.stopper.stops_on(&link);
            stops.credit(&intents, None, &receipt);
            let stop = conclude(
                group,
                &asked,
                (&link, &stops, None),
                Pursuit { sent: vec![hash], ending: Ending::Mined },
            )
            .await;
            self.stopper.save_stops().await;
            return Ok(Stop { transactions: Vec::new(), ..stop });
        }
        let way = if group.is_a_safes() {
            let wanted = Vec::from_iter(intents.iter().flat_map(Intent::wanted).collect::<BTreeSet<_>>());
            let refill = timeout(SIDE_PATIENCE, self.refill_for(&link, group.owner, &wanted)).await;
            refill.ok().flatten().ok_or_else(|| Failure::new(Code::NeedsOwner, ONLY_THE_SAFE))?
        } else {
            self.choose_way(&link, group.owner, &intents).await
        };
        self.go(way, (group, &link), (&asked, &intents), sitting).await
    }

    /// One for each hub.
    async fn groups(&self, network: &str, owner: &str) -> Result<Vec<Group>> {
        let mut groups = self.roster.read().await?.groups;
        groups.retain(|group| group.network == network && owner.parse() == Ok(group.owner));
        if groups.is_empty() {
            refuse(Code::UnknownOwner, "That owner has no agents on that network.")
        } else {
            Ok(groups)
        }
    }

    fn keep(&self, asked: &Intent) {
        if self.stops.intents().iter().all(|intent| intent.id != asked.id) {
            self.stops.add(asked.clone());
        }
    }

    fn link_of(&self, group: &Group) -> Result<Link> {
        self.networks.unchecked_link(&group.network)?.on(group.whose().deployment)
    }

    fn intents_of(&self, group: &Group) -> Vec<Intent> {
        let mut intents = self.stops.intents();
        intents.retain(|intent| intent.network == group.network && intent.whose == group.whose());
        intents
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
            (self.guardians.get(&link.network).ok()?, [link.contracts.freeze(owner, Some(accounts.into()))]);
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
        sitting: &mut Sitting<'_>,
    ) -> Result<Stop> {
        let (hub, label, session) = (link.contracts.hub.address, &link.network.label, sitting.session);
        let transfer = |to, value| Call { to, value, data: Bytes::new() };
        let (call, agents, what) = match &way {
            Way::Everyone => {
                let stops = link.contracts.stops().filter(|_| sitting.is_for_all);
                let hub = stops.unwrap_or(hub);
                let whom = match sitting.hubs {
                    1 => format!("all your agents on {label}"),
                    _ if stops.is_some() => {
                        format!("your agents on {label}. Any that it can't reach take another")
                    }
                    hubs => format!("your agents on that hub, which is one of {hubs} on {label}"),
                };
                let what = format!("a transfer of 0 to {hub}. It freezes {whom}.");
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
        let signing = Box::pin(self.send_from_wallet(group, link, (&call, agents, &what), sitting)).await;
        let (signed, nonce, confirmations) =
            signing.map_err(|it| if matches!(way, Way::Exactly(_)) { it.and(WAY_OUT) } else { it })?;
        sitting.next_nonce = nonce.saturating_add(1);
        self.keep(asked);
        let sender = group.wallet()?.account.address;
        let mined = timeout(session.patience, until_mined(&link.rpc, sender, nonce, &signed));
        let (receipt, ()) =
            tokio::join!(session.cancel.run_until_cancelled(mined), self.stopper.save_stops());
        let (receipt, hash, stops) =
            (receipt.and_then(Result::ok), keccak256(&signed), self.stopper.stops_on(link));
        self.networks.save_landmarks(link);
        let mut stop = match (&way, receipt) {
            (Way::Refill(..), Some(_)) => {
                let stops =
                    self.stopper.stop_network(&[(group, asked.clone())], &|_| (), session).await.pop();
                let mut stop = stops.ok_or_else(Failure::cancelled)?;
                stop.transactions.insert(0, hash.to_string());
                stop
            }
            (_, receipt) => {
                let accounts =
                    if let Way::Exactly(accounts) = &way { Some(accounts.as_slice()) } else { None };
                receipt.iter().for_each(|receipt| stops.credit(intents, accounts, receipt));
                let reached = receipt.clone().filter(|it| accounts.is_none() && it.frozen().next().is_some());
                sitting.reached =
                    link.deployment.predecessor().zip(reached).map(|(old, receipt)| (old, hash, receipt));
                let ending = match receipt {
                    Some(receipt) if receipt.succeeded() => Ending::Mined,
                    Some(_) => Ending::Hindered(aegis_stop::Hindrance::Reverted),
                    None => Ending::Waiting,
                };
                conclude(group, asked, (link, &stops, None), Pursuit { sent: vec![hash], ending }).await
            }
        };
        (stop.confirmations, stop.needs_wallet) = (confirmations, false);
        self.stopper.journal_if_possible(std::slice::from_ref(&stop)).await;
        Ok(stop)
    }

    /// For a call that freezes so many agents, and does `what`. Gives it signed, its nonce, and how many
    /// confirmations it took.
    async fn send_from_wallet(
        &self,
        group: &Group,
        link: &Link,
        (call, agents, what): (&Call, usize, &str),
        &Sitting { session, next_nonce, .. }: &Sitting<'_>,
    ) -> Result<(Bytes, u64, usize)> {
        let (owner, network, rpc) = (group.wallet()?, &link.network, &link.rpc.urgent());
        owner.check_may_own_on(network)?;
        let wallet = self.wallets.wallet(owner.model.kind(), !network.real_money, session).await?;
        let sender = owner.account.address;
        let footing = session.unless_cancelled(footing(rpc, sender, call)).await?;
        let prospect = footing.prospects.first().copied().unwrap_or(Prospect::Unknown);
        let gas = gas_limit(&footing, prospect, agents as u64, 1);
        // A stale nonce would cost a confirmation.
        let nonce = timeout(SIDE_PATIENCE, link.rpc.correct_count(sender, footing.nonce, u64::MAX)).await;
        let (mut nonce, mut bid, mut confirmations) =
            (nonce.unwrap_or(footing.nonce).max(next_nonce), Bid::opening(&footing), 0);
        let too_little = || {
            let message = format!("Your wallet, {sender}, has too little for the fee on {}.", network.label);
            Failure::new(Code::InsufficientFunds, message)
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

fn nothing_waits() -> Failure {
    Failure::new(Code::NothingToDo, "No stop is waiting there. Freeze the agents again.")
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
