//! The steps that give agents new keys, let frozen ones act again, and name guardians.

use std::path::PathBuf;

use aegis_chain::{AccountState, Act, Rotation};
use aegis_policy::{Amount, Route, parse_address};
use aegis_store::journal::AgentRecord;
use alloy::primitives::Address;

use super::plan::{Intent, Proposal};
use super::stop::whom;
use crate::error::{Result, refuse};
use crate::funding::suggested_agent_gas;
use crate::handoff::{HandoffIntent, file_name};
use crate::link::Link;
use crate::{HandoffTarget, Owner, Rotate, Session};

impl Owner {
    pub(super) async fn propose_rotation(&self, rotate: &Rotate, session: &Session) -> Result<Proposal> {
        let (mut link, owner, agents) = self.live_agents(&rotate.agents).await?;
        let own_key = self.check_agent_address(&rotate.agent_address, &link.network).await?;
        if own_key.is_some() && agents.len() > 1 {
            return refuse(
                "shared_agent_key",
                "Each agent needs a key of its own. Give an address for one agent at a time.",
            );
        }
        let gas = match &rotate.agent_gas {
            Some(text) if text.trim().is_empty() => Default::default(),
            Some(text) => Amount::parse(text, &link.catalog().native)?.units,
            None => suggested_agent_gas(&link).await?.units,
        };
        let mut secrets = self.secrets(&link.network, session).await?;
        let (mut rotations, mut gas_transfers, mut handoffs, mut paths) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let awaited = self.awaiting_a_stop(&link, owner);
        for (agent, state) in &agents {
            let signer = own_key.unwrap_or_else(|| secrets.generate_agent_key());
            let unfreeze = rotate.unfreeze && (state.frozen || awaited.contains(&agent.account));
            rotations.push(Rotation { account: agent.account, signer, unfreeze, version: state.version });
            if agent.route.parse::<Route>()? == Route::Direct && !gas.is_zero() {
                gas_transfers.push(Act::Send { asset: Address::ZERO, to: signer, amount: gas });
            }
            if let Some(target) = &rotate.handoff {
                let target = target_for(target, agent, agents.len(), &mut paths)?;
                let rotated = AgentRecord { signer, own_key: own_key.is_some(), ..agent.clone() };
                let terms = (link.policy(&state.terms).await?, state.version + 1);
                handoffs.push(Intent::Handoff(Box::new(HandoffIntent::new(
                    &rotated,
                    &target,
                    terms,
                    &link,
                    &mut secrets,
                )?)));
            }
        }
        let agents: Vec<_> = agents.into_iter().map(|(agent, _)| agent).collect();
        let acts = [Act::Rotate(rotations)].into_iter().chain(gas_transfers).collect();
        let proposal =
            Proposal::new(format!("Rotate the key of {}", whom(&agents)), link, owner, agents, acts);
        Ok(Proposal { then: handoffs, secrets: Some(secrets), ..proposal })
    }

    pub(super) async fn propose_unfreeze(&self, names: &[String]) -> Result<Proposal> {
        let (link, owner, mut agents) = self.live_agents(names).await?;
        let awaited = self.awaiting_a_stop(&link, owner);
        agents.retain(|(agent, state)| state.frozen || awaited.contains(&agent.account));
        if agents.is_empty() {
            return refuse("not_frozen", "There is nothing to unfreeze: no agent named is frozen.");
        }
        let act = Act::Unfreeze(agents.iter().map(|(agent, state)| (agent.account, state.version)).collect());
        let agents: Vec<_> = agents.into_iter().map(|(agent, _)| agent).collect();
        Ok(Proposal::new(format!("Unfreeze {}", whom(&agents)), link, owner, agents, vec![act]))
    }

    /// Unfreezing is also how the owner calls off a stop that hasn't got through.
    fn awaiting_a_stop(&self, link: &Link, owner: Address) -> Vec<Address> {
        let mut stops = self.stops.intents();
        stops.retain(|stop| stop.network == link.network.name() && stop.owner == owner);
        stops.iter().flat_map(|stop| stop.wanted()).collect()
    }

    /// A blank address is this computer's guardian.
    pub(super) async fn propose_guardians(
        &self,
        network: &str,
        owner: &str,
        address: &str,
        remove: bool,
    ) -> Result<Proposal> {
        let link = self.link(network).await?;
        let owner = parse_address(owner, link.catalog())?;
        if !link.missing.is_empty() {
            return refuse("no_account", format!("Set up an agent on {} first.", link.network.label));
        }
        let address = match address.trim() {
            "" => self.guardian(&link.network)?.address(),
            text => parse_address(text, link.catalog())?,
        };
        let mut guardians = link.contracts.guardians(&link.rpc, owner).await?;
        if guardians.contains(&address) != remove {
            let standing =
                if remove { "isn't one of this owner's guardians" } else { "is a guardian already" };
            return refuse("nothing_to_do", format!("{address} {standing}."));
        }
        guardians.retain(|guardian| *guardian != address);
        guardians.extend((!remove).then_some(address));
        let title = if remove { "Remove a guardian" } else { "Add a guardian" };
        Ok(Proposal::new(title.into(), link, owner, Vec::new(), vec![Act::SetGuardians(guardians)]))
    }

    /// Agents of one owner on one network, none of them revoked, with their states.
    pub(super) async fn live_agents(
        &self,
        names: &[String],
    ) -> Result<(Link, Address, Vec<(AgentRecord, AccountState)>)> {
        let (link, owner, agents) = self.one_group(names).await?;
        let mut live = Vec::new();
        for (agent, state) in agents {
            let state = state.ok_or_else(|| link.no_account(agent.account))?;
            super::propose::check_unrevoked(&agent, &state)?;
            live.push((agent, state));
        }
        Ok((link, owner, live))
    }
}

/// For several agents, or where it is one, the path is a folder.
fn target_for(
    target: &HandoffTarget,
    agent: &AgentRecord,
    agents: usize,
    taken: &mut Vec<PathBuf>,
) -> Result<HandoffTarget> {
    let mut path = target.path.clone();
    if agents > 1 || path.is_dir() {
        path.push(file_name(&agent.name));
    }
    if taken.contains(&path) {
        path.set_file_name(file_name(&agent.id.to_string()));
    }
    taken.push(path.clone());
    let target = HandoffTarget { path, ..target.clone() };
    target.check()?;
    Ok(target)
}
