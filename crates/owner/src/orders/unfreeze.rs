//! Letting frozen agents act again, with the keys that they have.

use aegis_chain::{Act, Receipt};
use aegis_codes::Code;
use alloy::primitives::Address;
use async_trait::async_trait;

use super::agents::{live_agents, whom};
use super::read_back::{release_from_stops, unless};
use crate::error::{Result, refuse};
use crate::link::Link;
use crate::road::{Finding, Meaning, Means, Payer, Plan, Proposal, Words};
use crate::view::warning;

const LEAKED_KEY: &str = "Unfreezing keeps the agent's key. If that key has leaked, whoever has it can spend again: rotate it instead.";

pub(super) async fn propose(means: &Means, names: &[String]) -> Result<Proposal> {
    let (link, owner, mut agents) = live_agents(means, names).await?;
    let awaited = awaiting_a_stop(means, &link, owner);
    agents.retain(|(agent, state)| state.frozen || awaited.contains(&agent.account));
    if agents.is_empty() {
        return refuse(Code::NotFrozen, "There is nothing to unfreeze: no agent named is frozen.");
    }
    let act = Act::Unfreeze(agents.iter().map(|(agent, state)| (agent.account, state.version)).collect());
    let agents: Vec<_> = agents.into_iter().map(|(agent, _)| agent).collect();
    Ok(Proposal::new(format!("Unfreeze {}", whom(&agents)), link, owner, agents, vec![act]))
}

/// Unfreezing is also how the owner calls off a stop that hasn't got through.
pub(super) fn awaiting_a_stop(means: &Means, link: &Link, owner: Address) -> Vec<Address> {
    let mut stops = means.stops.intents();
    stops.retain(|stop| stop.network == link.network.name() && stop.whose.owner == owner);
    stops.iter().flat_map(|stop| stop.wanted()).collect()
}

#[derive(Debug)]
pub(super) struct Unfreeze(pub(super) Vec<Address>);

#[async_trait]
impl Meaning for Unfreeze {
    async fn words(&self, plan: &mut Plan, _: Payer) -> Result<Words> {
        let sentence = format!("Lets {} act again, within the same limits.", plan.names_of(&self.0));
        let warnings = vec![warning("leaked_key", LEAKED_KEY, true)];
        Ok(Words { details: plan.accounts(&self.0), warnings, ..Words::new("Unfreeze", sentence) })
    }

    async fn read_back(&self, plan: &Plan, receipt: Option<&Receipt>) -> Result<Finding> {
        let mut left = self.0.clone();
        match receipt {
            Some(receipt) => left.retain(|&account| receipt.left_frozen(&plan.link.contracts, account)),
            None => {
                let mut states = plan.link.states(&self.0, &[]).await?.into_iter();
                left.retain(|_| states.next().flatten().is_none_or(|state| state.frozen));
            }
        }
        let problem = format!(
            "{} stayed frozen, after a freeze or a change since this was planned",
            plan.names_of(&left)
        );
        Ok(Finding::despite(unless(left.is_empty(), problem), receipt.map(Receipt::block)))
    }

    /// From here on a stop that waits would only get in its way.
    fn on_signed(&self, plan: &Plan) {
        release_from_stops(plan, &self.0);
    }
}
