//! The one short cut: a freeze skips simulation, review and code checks, waits for no lock, and needs
//! no device, keychain or database.

use std::time::Duration;

use aegis_chain::{Call, Refusal};
use aegis_policy::without_secret;
use alloy::consensus::{SignableTransaction, TxEnvelope};
use alloy::eips::Encodable2718;
use alloy::primitives::{Address, Bytes, U256, keccak256};
use futures_util::future::join_all;
use tokio::time::timeout;

use super::bid::{Bid, gas_limit};
use super::race::{Finish, Race, Sent, firm, first_look, until_mined};
use super::roster::{Group, Roster};
use super::verdict::{Effort, conclude};
use crate::error::{Error, Result, refuse};
use crate::link::Link;
use crate::{Freeze, Owner, Session, Stage, Stop};

/// For a read that would help a stop, but that it can do without.
const SIDE_PATIENCE: Duration = Duration::from_secs(5);
/// Each takes a confirmation.
const WALLET_BIDS: usize = 3;
pub(crate) const JOURNAL_PATIENCE: Duration = Duration::from_secs(2);

impl Owner {
    /// Freezes the agents named, or with no names every agent, on all networks at once. One [`Stop`] for
    /// each owner on each network says how that went. Agents of other kinds are stopped where that needs no device.
    pub async fn freeze(&self, names: &[String], session: &Session) -> Result<Freeze> {
        let _working = self.working.clone();
        let Roster { mut groups, mut others } = self.roster().await?;
        let is = |agent: &str, name: &str| agent.eq_ignore_ascii_case(name.trim());
        let own = groups.iter().flat_map(|group| &group.agents).map(|agent| &agent.name);
        let all: Vec<_> = own.chain(others.iter().map(|other| &other.name)).collect();
        let known = |name: &&String| all.iter().any(|agent| is(agent, name));
        if let Some(name) = names.iter().find(|name| !known(name)) {
            return refuse(
                "unknown_agent",
                format!("There is no agent named {:?}. Nothing was frozen.", without_secret(name.trim())),
            );
        }
        let is_meant = |agent: &str| names.is_empty() || names.iter().any(|name| is(agent, name));
        for group in &mut groups {
            group.agents.retain(|agent| is_meant(&agent.name));
        }
        others.retain(|other| is_meant(&other.name));
        groups.retain(|group| !group.agents.is_empty());

        // The owners on one network share the guardian's nonces, so they take turns.
        groups.sort_by(|a, b| a.network.cmp(&b.network));
        let networks = groups.chunk_by(|a, b| a.network == b.network).map(|groups| async move {
            let mut stops = Vec::new();
            for group in groups {
                stops.push(Box::pin(self.freeze_group(group, names.is_empty(), session)).await);
            }
            stops
        });
        let others = others.iter().map(|other| Box::pin(self.stop_unasked(other, session)));
        let (stops, others) = tokio::join!(join_all(networks), join_all(others));
        let stops = stops.concat();
        self.journal_if_possible(&stops).await;
        Ok(Freeze { stops, others })
    }

    /// For when the guardian can't: the owner's plain transfer of nothing to the hub, which a device
    /// shows whole, freezes all their agents on the network.
    pub async fn freeze_with_wallet(&self, network: &str, owner: &str, session: &Session) -> Result<Stop> {
        let _working = self.working.clone();
        let is_it = |group: &Group| group.network == network && owner.parse() == Ok(group.owner);
        let group = self.roster().await?.groups.into_iter().find(is_it);
        let group =
            group.ok_or_else(|| Error::new("unknown_owner", "That owner has no agents on that network."))?;
        let link = self.unchecked_link(&group.network)?;
        let (signed, nonce, confirmations) = Box::pin(self.send_with_wallet(&group, &link, session)).await?;
        let rpc = link.rpc.urgent();
        let mined = timeout(session.patience, until_mined(&rpc, group.owner, nonce, &signed));
        let receipt = session.cancel.run_until_cancelled(mined).await.and_then(Result::ok);
        let effort = Effort {
            sent: vec![keccak256(&signed)],
            froze_all: receipt.as_ref().is_some_and(|receipt| receipt.succeeded()),
            outcome: receipt.as_ref().map(|_| Ok(())),
            receipts: receipt.into_iter().collect(),
        };
        self.save_landmarks(&link);
        let stop = conclude(&group, true, Some(&link), effort).await;
        self.journal_if_possible(std::slice::from_ref(&stop)).await;
        Ok(Stop { confirmations, needs_wallet: false, ..stop })
    }

    async fn freeze_group(&self, group: &Group, all: bool, session: &Session) -> Stop {
        let (link, mut effort, mut sent) =
            (self.unchecked_link(&group.network), Effort::default(), Vec::new());
        let races = async {
            let link = link.as_ref().map_err(Error::clone)?;
            self.race_in_parts(link, group, all, (&mut effort, &mut sent), session).await
        };
        let outcome =
            session.cancel.run_until_cancelled(timeout(session.patience, races)).await.and_then(Result::ok);
        link.iter().for_each(|link| self.save_landmarks(link));
        let effort = Effort { sent: sent.into_iter().map(|(hash, _)| hash).collect(), outcome, ..effort };
        conclude(group, all, link.as_ref().ok(), effort).await
    }

    /// One transaction, unless that would need more gas than a transaction may have.
    async fn race_in_parts(
        &self,
        link: &Link,
        group: &Group,
        all: bool,
        (effort, sent): (&mut Effort, &mut Vec<Sent>),
        session: &Session,
    ) -> Result<()> {
        let (guardian, urgent) =
            (self.guardian(&link.network)?, Link { rpc: link.rpc.urgent(), ..link.clone() });
        let listed: Vec<_> = group.agents.iter().map(|agent| agent.account).collect();
        let report =
            |news| session.report(None, Stage::Confirming, format!("{}: {news}", link.network.label));
        // `None` is all of the owner's.
        let mut parts: Vec<Option<Vec<Address>>> = vec![(!all).then(|| listed.clone())];
        while let Some(part) = parts.pop() {
            let agents = part.as_ref().unwrap_or(&listed).len() as u64;
            let call = link.contracts.freeze(group.owner, part.clone());
            match (Race { link: &urgent, guardian: &guardian, call, agents }).run(sent, report).await? {
                Finish::Mined(receipt) => {
                    effort.froze_all |= part.is_none() && receipt.succeeded();
                    effort.receipts.push(receipt);
                }
                Finish::NoAccounts => {}
                Finish::TooBig => {
                    let mut first = match part {
                        Some(accounts) => accounts,
                        None => {
                            let read =
                                timeout(SIDE_PATIENCE, link.contracts.accounts_of(&link.rpc, group.owner));
                            read.await.ok().and_then(Result::ok).unwrap_or_else(|| listed.clone())
                        }
                    };
                    let second = first.split_off(first.len() / 2);
                    parts.extend([Some(second), Some(first)]);
                }
            }
        }
        Ok(())
    }

    /// The signed stop, its nonce, and how many confirmations it took.
    async fn send_with_wallet(
        &self,
        group: &Group,
        link: &Link,
        session: &Session,
    ) -> Result<(Bytes, u64, usize)> {
        let (Link { network, contracts, .. }, rpc) = (link, &link.rpc.urgent());
        let hub = contracts.hub.address;
        let owner = group.wallet.as_ref().ok_or_else(|| {
            Error::new(
                "unknown_owner",
                format!("The wallet of {} was never connected to this computer.", group.owner),
            )
        })?;
        owner.check_may_own_on(network)?;
        let wallet = self.wallet(owner.model.kind(), !network.real_money, session).await?;
        let call = Call { to: hub, value: U256::ZERO, data: Bytes::new() };
        let footing = first_look(rpc, group.owner, &call).await?;
        let gas = gas_limit(&footing, group.agents.len() as u64);
        // A stale nonce would cost a confirmation.
        let nonce =
            timeout(SIDE_PATIENCE, link.rpc.correct_count(group.owner, footing.nonce, u64::MAX)).await;
        let mut nonce = nonce.unwrap_or(footing.nonce);
        let too_little = || {
            Error::new(
                "insufficient_funds",
                format!("Your wallet, {}, has too little for the fee on {}.", group.owner, network.label),
            )
        };
        let ask = format!(
            "Confirm on the {}: a transfer of 0 to {hub}. It freezes all your agents on {}.",
            owner.model.kind().label(),
            network.label
        );
        let (mut bid, mut confirmations) = (Bid::opening(&footing), 0);
        loop {
            let transaction =
                bid.within(&footing, gas).ok_or_else(too_little)?.transaction(rpc, nonce, gas, &call);
            session.report(None, Stage::Signing, &ask);
            let signature = wallet.sign_transaction(&owner.account, &transaction).await?;
            confirmations += 1;
            let signed = Bytes::from(TxEnvelope::from(transaction.into_signed(signature)).encoded_2718());
            let refusals = rpc.broadcast_everywhere(&signed).await.err().unwrap_or_default();
            if Refusal::NonceUsed.is_among(&refusals) && confirmations < WALLET_BIDS {
                session.report(None, Stage::Signing, "The RPC was behind. The stop has to be signed again.");
                nonce = nonce.saturating_add(1);
                continue;
            }
            if Refusal::Underpriced.is_among(&refusals) && confirmations < WALLET_BIDS {
                session.report(
                    None,
                    Stage::Signing,
                    "A transaction of yours is waiting. The stop needs a higher fee.",
                );
                bid = bid.raised().raised().raised();
                continue;
            }
            return match firm(refusals) {
                Some(refusal) if !rpc.knows(keccak256(&signed)).await.unwrap_or(true) => Err(refusal.into()),
                _ => Ok((signed, nonce, confirmations)),
            };
        }
    }

    async fn journal_if_possible(&self, stops: &[Stop]) {
        let note = async {
            for stop in stops {
                self.journal().await?.note_stop(&stop.network, &stop.owner, &stop.transactions).await?;
            }
            Ok::<_, Error>(())
        };
        let _ = timeout(JOURNAL_PATIENCE, note).await;
    }
}
