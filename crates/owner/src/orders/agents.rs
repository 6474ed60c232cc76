//! The agents that an order is for, as the chain has them.

use aegis_chain::Snapshot;
use aegis_codes::Code;
use alloy::primitives::Address;

use crate::agent::Agent;
use crate::error::{Failure, Result, refuse};
use crate::link::Link;
use crate::road::Means;

/// For an order that puts money in or widens anything, so all the code involved is checked first.
pub(super) async fn unrevoked(means: &Means, agent: &Agent) -> Result<(Link, Snapshot)> {
    let mut link = means.networks.link_to(agent).await?;
    link.first_owners = link.check_accounts(agent.owner, &[agent.account]).await?;
    let state = link.state(agent.account).await?;
    agent.check_is_ours(&state)?;
    check_unrevoked(agent, &state)?;
    Ok((link, state))
}

/// Agents of one owner on one hub, with their states, in the order of the hub's list.
pub(super) async fn one_group(
    means: &Means,
    names: &[String],
) -> Result<(Link, Address, Vec<(Agent, Option<Snapshot>)>)> {
    let agents = means.records.agents_named(names).await?;
    let first = agents.first().ok_or_else(|| Failure::new(Code::UnknownAgent, "Name at least one agent."))?;
    if agents.iter().any(|agent| (&agent.network, agent.owner) != (&first.network, first.owner)) {
        return refuse(Code::MixedAgents, "One order covers the agents of one owner on one network.");
    }
    if agents.iter().any(|agent| agent.deployment != first.deployment) {
        return refuse(
            Code::MixedAgents,
            "These agents are on different hubs, and one order covers those of one. Give it for each.",
        );
    }
    let (link, owner) = (means.networks.link_to(first).await?, first.owner);
    let states = link.states(&agents.iter().map(|agent| agent.account).collect::<Vec<_>>(), &[]).await?;
    let mut group: Vec<_> = agents.into_iter().zip(states).collect();
    for (agent, state) in &group {
        state.iter().try_for_each(|state| agent.check_is_ours(state))?;
    }
    group.sort_by_key(|(_, state)| (state.is_none(), state.as_ref().map(|state| state.number)));
    Ok((link, owner, group))
}

/// Agents of one owner on one hub, none of them revoked, with their states.
pub(super) async fn live_agents(
    means: &Means,
    names: &[String],
) -> Result<(Link, Address, Vec<(Agent, Snapshot)>)> {
    let (link, owner, agents) = one_group(means, names).await?;
    let mut live = Vec::new();
    for (agent, state) in agents {
        let state = state.ok_or_else(|| link.no_account(agent.account))?;
        check_unrevoked(&agent, &state)?;
        live.push((agent, state));
    }
    Ok((link, owner, live))
}

pub(super) async fn checked_agents(
    means: &Means,
    names: &[String],
) -> Result<(Link, Address, Vec<(Agent, Snapshot)>)> {
    let (link, owner, agents) = live_agents(means, names).await?;
    link.check_accounts(owner, &agents.iter().map(|(agent, _)| agent.account).collect::<Vec<_>>()).await?;
    Ok((link, owner, agents))
}

/// `to` is what was asked for, as in "have a monthly limit".
pub(super) fn check_version_2(agent: &Agent, to: &str) -> Result<()> {
    if agent.deployment.version() > 1 {
        return Ok(());
    }
    let message = format!(
        "{} is on version 1 of the contracts. To {to}, move it to the newest first (aegis-owner upgrade).",
        agent.name
    );
    refuse(Code::NeedsUpgrade, message)
}

pub(super) fn whom(agents: &[Agent]) -> String {
    match agents {
        [agent] => agent.name.clone(),
        _ => format!("{} agents", agents.len()),
    }
}

pub(super) fn check_still_theirs(agent: &Agent, state: &Snapshot) -> Result<()> {
    if state.owner == agent.owner {
        return Ok(());
    }
    let message = format!(
        "{} has passed to a new owner, {1}. List it under that owner first (aegis-owner recover --network {2} --owner {1}).",
        agent.name, state.owner, agent.network
    );
    refuse(Code::OwnerChanged, message)
}

fn check_unrevoked(agent: &Agent, state: &Snapshot) -> Result<()> {
    check_still_theirs(agent, state)?;
    if state.revoked {
        return refuse(
            Code::Revoked,
            format!("{} is revoked for good. Withdraw what it holds, or set up a new agent.", agent.name),
        );
    }
    Ok(())
}
