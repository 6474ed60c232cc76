//! The steps that revoke agents and bring their money home.

use std::collections::BTreeSet;

use aegis_chain::{AccountState, Act};
use aegis_policy::parse_address;
use aegis_store::journal::AgentRecord;
use alloy::primitives::{Address, U256};

use super::plan::Proposal;
use crate::Owner;
use crate::error::{Error, Result, refuse};
use crate::link::Link;

#[derive(Debug, Default)]
struct Sweep {
    tokens: BTreeSet<Address>,
    positions: Vec<Act>,
    finds_anything: bool,
}

impl Owner {
    /// `withdraw` has the tokens to take besides the listed ones.
    pub(super) async fn propose_stop(
        &self,
        names: &[String],
        revoke: bool,
        withdraw: Option<&[String]>,
    ) -> Result<Proposal> {
        let (link, owner, agents) = self.one_group(names).await?;
        let (agents, states): (Vec<_>, Vec<_>) = agents.into_iter().unzip();
        let accounts: Vec<_> = agents.iter().map(|agent| agent.account).collect();
        if let (true, Some(&first)) = (states.iter().all(Option::is_none), accounts.first()) {
            return Err(link.no_account(first));
        }

        // An account that wasn't found stays in: the hub passes over it, and the read-back says so.
        let revoke = revoke && states.iter().any(|state| !state.as_ref().is_some_and(|state| state.revoked));
        let unlisted = withdraw.into_iter().flatten().map(|token| parse_address(token, link.catalog()));
        let (unlisted, withdraw) = (unlisted.collect::<Result<Vec<_>, _>>()?, withdraw.is_some());
        let sweep =
            if withdraw { sweep(&link, &accounts, &states, &unlisted).await? } else { Sweep::default() };
        let tokens: Vec<_> = sweep.tokens.into_iter().collect();
        let main = if revoke {
            Some(Act::Revoke { accounts, sweep: withdraw.then_some(tokens) })
        } else {
            sweep.finds_anything.then_some(Act::Withdraw { accounts, tokens })
        };
        let acts: Vec<_> = main.into_iter().chain(sweep.positions).collect();
        let whom = whom(&agents);
        let title = match (revoke, withdraw, acts.is_empty()) {
            (true, true, _) => format!("Revoke {whom} and withdraw"),
            (true, false, _) => format!("Revoke {whom}"),
            (false, true, false) => format!("Withdraw from {whom}"),
            (false, true, true) => format!("Nothing to withdraw from {whom}"),
            (false, false, _) => format!("Revoked already: {whom}"),
        };
        Ok(Proposal::new(title, link, owner, agents, acts))
    }

    /// Agents of one owner on one network, with their states, in the order of the hub's list.
    pub(super) async fn one_group(
        &self,
        names: &[String],
    ) -> Result<(Link, Address, Vec<(AgentRecord, Option<AccountState>)>)> {
        let agents = self.agents_named(names).await?;
        let first = agents.first().ok_or_else(|| Error::new("unknown_agent", "Name at least one agent."))?;
        if agents.iter().any(|agent| (&agent.network, agent.owner) != (&first.network, first.owner)) {
            return refuse("mixed_agents", "One order covers the agents of one owner on one network.");
        }
        let (link, owner) = (self.link(&first.network).await?, first.owner);
        let states = link.states(&agents.iter().map(|agent| agent.account).collect::<Vec<_>>(), &[]).await?;
        let mut group: Vec<_> = agents.into_iter().zip(states).collect();
        group.sort_by_key(|(_, state)| (state.is_none(), state.as_ref().map(|state| state.number)));
        Ok((link, owner, group))
    }
}

async fn sweep(
    link: &Link,
    accounts: &[Address],
    states: &[Option<AccountState>],
    unlisted: &[Address],
) -> Result<Sweep> {
    let mut sweep = Sweep::default();
    for (&account, state) in accounts.iter().zip(states) {
        let Some(state) = state else { continue };
        let held = state
            .balances
            .iter()
            .filter(|(_, balance)| **balance != Some(U256::ZERO))
            .map(|(&asset, _)| asset);
        let mut held: Vec<_> = held.collect();
        let positions = link.rpc.positions(account, &state.terms).await?;
        for &token in positions.receipt_tokens.iter().chain(unlisted) {
            if !matches!(link.rpc.holding(account, token).await, Ok(U256::ZERO)) {
                held.push(token);
            }
        }
        sweep.finds_anything |= !held.is_empty() || !state.deposit.is_zero();
        sweep.tokens.extend(held);
        // Until this lands, the agent can still move the money into any of its assets.
        if !state.revoked {
            sweep.tokens.extend(state.terms.assets().chain(positions.receipt_tokens));
        }
        let nfts = positions.nfts.into_iter();
        sweep.positions.extend(nfts.map(|(collection, ids)| Act::WithdrawPositions {
            account,
            collection,
            ids,
        }));
    }
    sweep.tokens.remove(&Address::ZERO);
    Ok(sweep)
}

pub(super) fn whom(agents: &[AgentRecord]) -> String {
    match agents {
        [agent] => agent.name.clone(),
        _ => format!("{} agents", agents.len()),
    }
}
