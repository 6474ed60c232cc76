//! The steps that revoke agents and bring their money home.

use std::collections::BTreeSet;

use aegis_chain::Act;
use aegis_store::journal::AgentRecord;
use alloy::primitives::{Address, U256};

use super::Proposal;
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
    pub(super) async fn propose_stop(
        &self,
        names: &[String],
        revoke: bool,
        withdraw: bool,
    ) -> Result<Proposal> {
        let agents = self.agents_named(names).await?;
        let first = agents.first().ok_or_else(|| Error::new("unknown_agent", "Name at least one agent."))?;
        if agents.iter().any(|agent| (&agent.network, agent.owner) != (&first.network, first.owner)) {
            return refuse("mixed_agents", "One order covers the agents of one owner on one network.");
        }
        let link = self.link(&first.network).await?;
        let accounts: Vec<_> = agents.iter().map(|agent| agent.account).collect();
        let states = link.states(&accounts, &[]).await?;
        if states.iter().all(Option::is_none) {
            return Err(link.no_account(first.account));
        }

        // An account that wasn't found stays in: the hub passes over it, and the read-back says so.
        let revoke = revoke && states.iter().any(|state| !state.as_ref().is_some_and(|state| state.revoked));
        let sweep = if withdraw { sweep(&link, &accounts, &states).await? } else { Sweep::default() };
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
        Ok(Proposal { title, link, owner: first.owner, agents, acts, handoff: None, secrets: None })
    }
}

async fn sweep(
    link: &Link,
    accounts: &[Address],
    states: &[Option<aegis_chain::AccountState>],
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
        for &token in &positions.receipt_tokens {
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

fn whom(agents: &[AgentRecord]) -> String {
    match agents {
        [agent] => agent.name.clone(),
        _ => format!("{} agents", agents.len()),
    }
}
