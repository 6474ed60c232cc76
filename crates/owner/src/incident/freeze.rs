//! The one short cut: a freeze skips simulation, review and code checks, waits for no lock, and needs
//! no device, keychain or database.

use std::time::Duration;

use aegis_chain::{AccountState, Call, Receipt, Rpc};
use aegis_policy::without_secret;
use alloy::consensus::{SignableTransaction, TxEnvelope};
use alloy::eips::{BlockId, Encodable2718};
use alloy::primitives::{B256, Bytes, U256, keccak256};
use futures_util::future::join_all;
use tokio::time::{sleep, timeout};

use super::race::{Bid, Race, firm, say, until_mined};
use super::roster::{Group, Member, Roster};
use crate::error::{Error, Result, refuse};
use crate::guardian::stop_gas;
use crate::link::Link;
use crate::{Freeze, Owner, Session, Stage, Stop, StoppedAgent};

const READ_BACK_TRIES: usize = 10;
const READ_BACK_PAUSE: Duration = Duration::from_millis(500);
const READ_BACK_PATIENCE: Duration = Duration::from_secs(60);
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
        let (signed, confirmations) = Box::pin(self.send_with_wallet(&group, &link, session)).await?;
        let mined = timeout(session.patience, until_mined(&link.rpc, &signed));
        let outcome = session
            .cancel
            .run_until_cancelled(mined)
            .await
            .and_then(Result::ok)
            .map(|receipt| Ok(Some(receipt)));
        let stop = conclude(&group, true, Ok(&link), vec![keccak256(&signed)], outcome).await;
        self.journal_if_possible(std::slice::from_ref(&stop)).await;
        Ok(Stop { confirmations, needs_wallet: false, ..stop })
    }

    async fn freeze_group(&self, group: &Group, all: bool, session: &Session) -> Stop {
        let (link, mut sent) = (self.unchecked_link(&group.network), Vec::new());
        let race = async {
            let Link { network, rpc, contracts, .. } = link.as_ref().map_err(Error::clone)?;
            let accounts = (!all).then(|| group.agents.iter().map(|agent| agent.account).collect());
            let race =
                Race { rpc, contracts, guardian: &self.guardian(network)?, owner: group.owner, accounts };
            race.run(&mut sent, |news| {
                session.report(None, Stage::Confirming, format!("{}: {news}", network.label))
            })
            .await
        };
        let outcome =
            session.cancel.run_until_cancelled(timeout(session.patience, race)).await.and_then(Result::ok);
        conclude(group, all, link.as_ref(), sent, outcome).await
    }

    /// The signed stop, and how many confirmations it took.
    async fn send_with_wallet(
        &self,
        group: &Group,
        link: &Link,
        session: &Session,
    ) -> Result<(Bytes, usize)> {
        let Link { network, rpc, contracts, .. } = link;
        let hub = contracts.hub.address;
        let owner = group.wallet.as_ref().ok_or_else(|| {
            Error::new(
                "unknown_owner",
                format!("The wallet of {} was never connected to this computer.", group.owner),
            )
        })?;
        owner.check_may_own_on(network)?;
        let wallet = self.wallet(owner.model.kind(), !network.real_money, session).await?;
        let situation = contracts.situation(rpc, group.owner, group.owner, |_| false).await?;
        let gas = stop_gas(situation.accounts.max(group.agents.len() as u64));
        let call = Call { to: hub, value: U256::ZERO, data: Bytes::new() };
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
        let (mut bid, mut confirmations) = (Bid::opening(&situation), 0);
        loop {
            let transaction = bid.within(&situation, gas).ok_or_else(too_little)?.transaction(
                rpc,
                situation.nonce,
                gas,
                &call,
            );
            session.report(None, Stage::Signing, &ask);
            let signature = wallet.sign_transaction(&owner.account, &transaction).await?;
            confirmations += 1;
            let signed = Bytes::from(TxEnvelope::from(transaction.into_signed(signature)).encoded_2718());
            let refusals = rpc.broadcast_everywhere(&signed).await.err().unwrap_or_default();
            if say(&refusals, "underpriced") && confirmations < WALLET_BIDS {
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
                _ => Ok((signed, confirmations)),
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

/// `outcome` is `None` if the wait ended first. Whatever it says, only the chain's word makes an agent stopped.
async fn conclude(
    group: &Group,
    all: bool,
    link: Result<&Link, &Error>,
    sent: Vec<B256>,
    outcome: Option<Result<Option<Receipt>>>,
) -> Stop {
    let receipt = outcome.as_ref().and_then(|outcome| outcome.as_ref().ok()?.as_ref());
    let receipt = receipt.filter(|receipt| receipt.succeeded());
    let read = async {
        let (link, mut members) = (link.ok()?, group.agents.clone());
        // With no stop mined, "all" is true only if it holds for agents made on another computer too.
        if all && receipt.is_none() {
            let accounts = link.contracts.accounts_of(&link.rpc, group.owner).await.ok()?.into_iter();
            let unlisted =
                accounts.filter(|account| group.agents.iter().all(|agent| agent.account != *account));
            members.extend(unlisted.map(|account| Member {
                name: account.to_string(),
                account,
                created: true,
            }));
        }
        Some((read_stopped(link, &members, receipt).await?, members))
    };
    let (stopped, members) = timeout(READ_BACK_PATIENCE, read)
        .await
        .unwrap_or_default()
        .unwrap_or_else(|| (vec![Some(false); group.agents.len()], group.agents.clone()));
    let all_stopped = !stopped.contains(&Some(false));
    let problem = match outcome {
        _ if all_stopped => None,
        Some(Err(error)) => Some(error),
        None if sent.is_empty() => Some(Error::new("rpc_unreachable", "No RPC answered in time.")),
        None => Some(Error::new("unconfirmed", "The stop is sent, but the chain hasn't confirmed it yet.")),
        Some(Ok(Some(receipt))) if !receipt.succeeded() => {
            Some(Error::new("guardian_unable", "The stop failed on the chain."))
        }
        Some(Ok(_)) => Some(Error::new("unconfirmed", "The chain doesn't show every agent as stopped yet.")),
    };
    let agents = members.iter().zip(stopped).filter_map(|(agent, stopped)| Some((agent, stopped?)));
    Stop {
        network: group.network.clone(),
        network_label: link.map_or(&group.network, |link| &link.network.label).clone(),
        owner: group.owner.to_string(),
        hub: link.ok().map(|link| link.contracts.hub.address.to_string()),
        agents: agents
            .map(|(it, stopped)| StoppedAgent {
                name: it.name.clone(),
                account: it.account.to_string(),
                stopped,
            })
            .collect(),
        transactions: sent.iter().map(B256::to_string).collect(),
        confirmations: 0,
        needs_wallet: problem
            .as_ref()
            .is_some_and(|it| matches!(it.code.as_str(), "guardian_unable" | "damaged_data" | "file_io")),
        problem,
    }
}

/// For each agent, whether it is stopped; `None` for one whose setup never reached the chain. It is read at
/// the stop's own block, which a node that lags can't answer for, or else from the newest node.
async fn read_stopped(link: &Link, agents: &[Member], stop: Option<&Receipt>) -> Option<Vec<Option<bool>>> {
    let accounts: &Vec<_> = &agents.iter().map(|agent| agent.account).collect();
    let block = stop.map_or(BlockId::latest(), |receipt| receipt.block().into());
    let read = |node: Rpc| async move { link.contracts.states(&node, accounts, &[], block).await };
    for _ in 0..if stop.is_some() { READ_BACK_TRIES } else { 1 } {
        let answers = link.rpc.gather(read, |_| stop.is_some()).await.unwrap_or_default();
        if let Some(states) =
            answers.into_iter().max_by_key(|states| states.iter().flatten().map(|state| state.at).max())
        {
            let stopped = |(agent, state): (&Member, Option<AccountState>)| match state {
                Some(state) => Some(state.frozen || state.revoked),
                None => agent.created.then_some(false),
            };
            return Some(agents.iter().zip(states).map(stopped).collect());
        }
        sleep(READ_BACK_PAUSE).await;
    }
    None
}
