//! What the kinds of account on other systems have in common.

use std::time::Duration;

use aegis_chain::{Act, Call};
use aegis_codes::Code;
use aegis_policy::parse_address;
use alloy::primitives::{Address, U256};
use async_trait::async_trait;
use futures_util::future::try_join_all;
use jiff::Timestamp;
use tokio::time::timeout;
use uuid::Uuid;

use super::Account;
use crate::agent::Agent;
use crate::entry::Entry;
use crate::error::{Failure, Result, refuse};
use crate::funding::Transfers;
use crate::link::Link;
use crate::networks::Networks;
use crate::readings::Readings;
use crate::road::{Finding, Means, Plan, Proposal, Words, unknown_step};
use crate::{Addition, AgentState, AgentView, Elsewhere, Funding, Order, OtherStop};

pub(super) const ONLY_TRANSFERS: &str = "Its activity has only transfers of known tokens, from when it was listed, \
    and never the network's coin. Its tripwires can only notify, and it has no holds.";
/// A slow network must not hold back the news of the other agents.
const LOOK_PATIENCE: Duration = Duration::from_secs(4);

#[async_trait]
pub(super) trait Shown: Sync {
    /// What its kind can't do, or this app can't do for it.
    const CANNOT: &[&str];

    async fn fill(&self, agent: &Agent, view: &mut AgentView, elsewhere: &mut Elsewhere) -> Result<()>;
}

/// In the same view as our own.
pub(super) async fn read_each<K: Shown>(
    kind: &K,
    (means, readings): (&Means, &Readings),
    agents: &[&Agent],
) -> Result<Vec<(Uuid, AgentView)>> {
    try_join_all(agents.iter().map(|agent| read_one(kind, (means, readings), agent))).await
}

async fn read_one<K: Shown>(
    kind: &K,
    (means, readings): (&Means, &Readings),
    agent: &Agent,
) -> Result<(Uuid, AgentView)> {
    let shown = |address: Address| if address.is_zero() { String::new() } else { address.to_string() };
    let mut view = AgentView {
        owner: shown(agent.owner),
        account: shown(agent.account),
        signer: shown(agent.signer),
        permission_id: String::new(),
        ..readings.unread(agent, means.networks.get(&agent.network).ok().as_ref()).await?
    };
    let cannot = K::CANNOT.iter().map(|&limit| limit.into()).collect();
    let mut elsewhere = Elsewhere { cannot, ..Elsewhere::default() };
    if agent.last_read.is_none() {
        view.state = AgentState::Pending;
    } else if let Err(error) = kind.fill(agent, &mut view, &mut elsewhere).await {
        (view.state, view.problem) = (AgentState::Unknown, Some(error.message));
    } else {
        view.read_at = Some(Timestamp::now().to_string());
        let read = [(agent.id, view.summary.clone().unwrap_or_default(), None)];
        // Only a cache: a full disk must not hide what was read.
        let _ = means.records.journal().await?.note_reads(&read).await;
    }
    Ok((agent.id, AgentView { elsewhere: Some(elsewhere), ..view }))
}

pub(super) async fn is_known_to_be_stopped(kind: &dyn Account, agent: &Agent) -> bool {
    matches!(timeout(LOOK_PATIENCE, kind.is_running(agent)).await, Ok(Ok(false)))
}

/// `needs` says what could stop it.
pub(super) fn only_by_owner(agent: &Agent, needs: &str) -> OtherStop {
    OtherStop {
        needs_owner: true,
        ..stop_result(agent, refuse(Code::NeedsOwner, format!("Only {needs} can stop it.")))
    }
}

pub(crate) fn stop_result(agent: &Agent, result: Result<()>) -> OtherStop {
    OtherStop {
        name: agent.name.clone(),
        kind: agent.kind,
        stopped: result.is_ok(),
        needs_owner: false,
        problem: result.err().map(Into::into),
        transactions: Vec::new(),
        confirmations: 0,
        warnings: Vec::new(),
    }
}

pub(super) fn wrong_way_to_add() -> Failure {
    Failure::new(Code::OtherKind, "Add a Nexus account by its address, and recover our own kind.")
}

pub(super) async fn account_named(networks: &Networks, addition: &Addition) -> Result<(Link, Address)> {
    if addition.network.trim().is_empty() || addition.account.trim().is_empty() {
        return refuse(Code::AccountNeeded, "Give the network and the account's address.");
    }
    let link = networks.reach(&addition.network).await?;
    let account = parse_address(&addition.account, link.catalog())?;
    Ok((link, account))
}

/// One to fill in, for an order about this agent.
pub(super) async fn blank_proposal(means: &Means, agent: &Agent) -> Result<Proposal> {
    Ok(Proposal::for_agent(String::new(), means.networks.link_to(agent).await?, agent.clone(), Vec::new()))
}

/// What a revocation or a withdrawal leaves must not hold up the rest of it.
pub(super) fn finding_for(plan: &Plan, problems: Vec<String>, block: Option<u64>) -> Finding {
    match plan.order.kind.as_str() {
        Order::REVOKE | Order::WITHDRAW => Finding::despite(problems, block),
        _ => Finding::unless(problems, block),
    }
}

pub(super) fn deposit_entry(link: &Link, units: U256) -> Entry {
    Entry::new("gas", format!("put {} in its deposit", link.coin(units))).of(link.coin(units))
}

pub(super) fn deposit_words(plan: &Plan, agent: &Agent, units: U256) -> Words {
    let amount = plan.link.coin(units);
    let sentence =
        format!("Sends {amount} to the EntryPoint, which pays the network fees of {} from it.", agent.name);
    let mut words = Words::new(format!("Deposit {amount}"), sentence);
    words.moves("Your wallet", '−', amount.clone());
    words.moves("The EntryPoint deposit", '+', amount);
    Words { details: plan.accounts(&[agent.account]), ..words }
}

/// `amounts` has the coin and the deposit under the zero address.
pub(super) async fn withdrawal_words(
    plan: &mut Plan,
    agent: &Agent,
    to: Address,
    amounts: &[(Address, U256)],
) -> Result<Words> {
    // Whatever the account says of its owner, money goes only to the wallet that signs.
    if to != plan.order.owner {
        return Err(unknown_step());
    }
    let mut words =
        Words::new("Withdraw", format!("Sends what the account of {} holds to your wallet.", agent.name));
    for &(asset, units) in amounts {
        words.moves("Your wallet", '+', plan.link.amount(asset, units).await?);
    }
    Ok(Words { details: plan.accounts(&[agent.account]), ..words })
}

pub(super) async fn still_held(plan: &Plan, agent: &Agent, held: &[(Address, U256)]) -> Vec<String> {
    let (mut link, mut problems) = (plan.link.clone(), Vec::new());
    for &(asset, units) in held.iter().filter(|(_, units)| !units.is_zero()) {
        problems.push(format!(
            "{} is still in the account of {}",
            link.amount_words(asset, units).await,
            agent.name
        ));
    }
    problems
}

/// Plain transfers, and `deposit`'s call. `key` is the agent's, where it has one key.
pub(super) async fn funding_acts(
    link: &mut Link,
    funding: &Funding,
    (account, key): (Address, Option<Address>),
    deposit: impl FnOnce(U256) -> Call,
) -> Result<Vec<Act>> {
    let transfers = Transfers::parse(link, funding).await?;
    let funds = transfers.funds;
    if key.is_none() && !funds.agent_gas.is_zero() {
        return refuse(
            Code::OtherKind,
            "A session's fees are paid by the account, so there is no key to send gas to.",
        );
    }
    let coin = [(account, funds.account), (key.unwrap_or_default(), funds.agent_gas)].into_iter();
    let coin = coin.filter(|(_, amount)| !amount.is_zero()).map(|(to, amount)| Act::Send {
        asset: Address::ZERO,
        to,
        amount,
    });
    let deposit = (!funds.deposit.is_zero()).then(|| Act::Foreign(deposit(funds.deposit)));
    let acts: Vec<_> = coin.chain(deposit).chain(transfers.token_acts(account)).collect();
    if acts.is_empty() {
        return refuse(Code::NothingToSend, "Give an amount to send: for the account, or for its deposit.");
    }
    Ok(acts)
}
