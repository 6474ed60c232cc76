//! New keys for agents.

use std::path::PathBuf;

use aegis_chain::{Act, Pins, Receipt, Rotation};
use aegis_codes::Code;
use aegis_policy::{Amount, Route};
use alloy::primitives::Address;
use async_trait::async_trait;

use super::agents::{live_agents, whom};
use super::read_back::{Afterwards, release_from_stops};
use super::unfreeze::awaiting_a_stop;
use crate::agent::Agent;
use crate::error::{Result, refuse};
use crate::handoff::{HandoffPlan, check_target, file_name};
use crate::inventory::SecretId;
use crate::link::suggested_agent_gas;
use crate::road::{Doing, Finding, Meaning, Means, Payer, Plan, Proposal, Words};
use crate::view::line;
use crate::{HandoffTarget, Rotate, Session};

pub(super) async fn propose(means: &Means, rotate: &Rotate, session: &Session) -> Result<Proposal> {
    let (mut link, owner, agents) = live_agents(means, &rotate.agents).await?;
    let own_key = means.records.check_agent_address(&rotate.agent_address, &link.network).await?;
    if own_key.is_some() && agents.len() > 1 {
        return refuse(
            Code::SharedAgentKey,
            "Each agent needs a key of its own. Give an address for one agent at a time.",
        );
    }
    let gas = match &rotate.agent_gas {
        Some(text) if text.trim().is_empty() => Default::default(),
        Some(text) => Amount::parse(text, &link.catalog().native)?.units,
        None => suggested_agent_gas(&link).await?.units,
    };
    let mut secrets = means.keyring.secrets(&link.network, session).await?;
    let (mut rotations, mut gas_transfers, mut handoffs, mut paths) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    if rotate.handoff.is_some() && link.contracts.version() > 1 {
        let accounts: Vec<_> = agents.iter().map(|(agent, _)| agent.account).collect();
        link.first_owners = link.check_accounts(owner, &accounts).await?;
    }
    let awaited = awaiting_a_stop(means, &link, owner);
    for (agent, state) in &agents {
        let signer = own_key.unwrap_or_else(|| secrets.generate_agent_key());
        let unfreeze = rotate.unfreeze && (state.frozen || awaited.contains(&agent.account));
        rotations.push(Rotation { account: agent.account, signer, unfreeze, version: state.version });
        if agent.route.parse::<Route>()? == Route::Direct && !gas.is_zero() {
            gas_transfers.push(Act::Send { asset: Address::ZERO, to: signer, amount: gas });
        }
        if let Some(target) = &rotate.handoff {
            let target = target_for(target, agent, agents.len(), &mut paths)?;
            let rotated = agent.with_key(signer, own_key.is_some());
            let terms = (link.policy(&state.terms).await?, state.changes() + 1);
            handoffs.push(Doing::task(HandoffPlan::new(&rotated, &target, terms, &link, &mut secrets)?));
        }
    }
    let mut pins = Pins::default();
    pins.replaced = agents.iter().map(|(_, state)| state.signer).collect();
    let agents: Vec<_> = agents.into_iter().map(|(agent, _)| agent).collect();
    let acts =
        [link.contracts.pinned(Act::Rotate(rotations), &pins)].into_iter().chain(gas_transfers).collect();
    let proposal = Proposal::new(format!("Rotate the key of {}", whom(&agents)), link, owner, agents, acts);
    Ok(Proposal { then: handoffs, secrets: Some(secrets), ..proposal })
}

/// For several agents, or where it is one, the path is a folder.
pub(super) fn target_for(
    target: &HandoffTarget,
    agent: &Agent,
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
    check_target(&target)?;
    Ok(target)
}

#[derive(Debug)]
pub(super) struct NewKeys(pub(super) Vec<Rotation>);

#[async_trait]
impl Meaning for NewKeys {
    async fn words(&self, plan: &mut Plan, _: Payer) -> Result<Words> {
        let rotations = &self.0;
        let accounts: Vec<_> = rotations.iter().map(|rotation| rotation.account).collect();
        let mut sentence = format!(
            "Gives {} a new key. The old key and its handoff stop working; the limits and today's usage stay.",
            plan.names_of(&accounts)
        );
        if rotations.iter().any(|rotation| rotation.unfreeze) {
            sentence.push_str(" It also ends the freeze, unless another comes first.");
        }
        let details = rotations
            .iter()
            .flat_map(|it| [line(plan.name_of(it.account), it.account), line("New key", it.signer)]);
        Ok(Words { details: details.collect(), ..Words::new("Rotate", sentence) })
    }

    async fn read_back(&self, plan: &Plan, receipt: Option<&Receipt>) -> Result<Finding> {
        let (afterwards, journal, mut problems) =
            (Afterwards::of(plan, receipt).await?, plan.journal().await?, Vec::new());
        for it in &self.0 {
            // Its handoff must still be saved, so a freeze that came in between is no failure here.
            problems.extend(
                afterwards.problems(it.account, |state| state.signer == it.signer, "has another key").await?,
            );
        }
        // Only now: until the new key is mined, a stop that waits is still needed.
        release_from_stops(
            plan,
            &Vec::from_iter(self.0.iter().filter(|it| it.unfreeze).map(|it| it.account)),
        );
        for rotation in &self.0 {
            let Some(agent) = plan.agent_at(rotation.account) else { continue };
            let own_key = !plan.means.inventory.has(SecretId::AgentKey(rotation.signer))?;
            journal.note_signer(agent.id, rotation.signer, own_key).await?;
            journal.drop_waiting_holds(agent.id).await?;
        }
        Ok(Finding::unless(problems, receipt.map(Receipt::block)))
    }
}
