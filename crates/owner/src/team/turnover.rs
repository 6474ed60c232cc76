//! Agents that are about to change hands, or have, as a look at their accounts shows.

use std::collections::BTreeMap;

use alloy::primitives::Address;
use jiff::Timestamp;

use crate::OwnerNotice;
use crate::agent::Agent;
use crate::look::Look;

/// One for all the agents of an owner's.
#[derive(Clone, Debug)]
pub(crate) struct Turnover {
    /// The first of them.
    pub(crate) agent: Agent,
    pub(crate) to: Address,
    /// `None` once they are the new owner's.
    pub(crate) from: Option<Timestamp>,
}

pub(crate) fn turnovers<'a>(look: &Look, agents: impl IntoIterator<Item = &'a Agent>) -> Vec<Turnover> {
    let mut found = BTreeMap::new();
    for agent in agents {
        let (to, from) = match look.state(agent.account).map(|state| (state.owner, state.heir)) {
            Some((owner, _)) if owner != agent.owner => (owner, None),
            Some((_, Some((heir, from)))) => (heir, Some(from)),
            _ => continue,
        };
        found.entry((agent.whose(), to, from)).or_insert_with(|| Turnover { agent: agent.clone(), to, from });
    }
    found.into_values().collect()
}

impl Turnover {
    /// It follows the agent's name.
    pub(crate) fn what(&self) -> String {
        let (owner, to) = (self.agent.owner, self.to);
        match self.from {
            Some(from) => format!(
                "and every other agent of {owner} can be taken over by {to}, with all their money, from {}",
                in_words(from)
            ),
            None => format!("has passed from {owner} to a new owner, {to}"),
        }
    }

    pub(crate) fn advice(&self) -> String {
        let Agent { record, deployment, .. } = &self.agent;
        if self.from.is_none() {
            return format!(
                "This computer can't stop or change it until it is listed under that owner (aegis-owner recover --network {} --owner {}).",
                record.network, self.to
            );
        }
        let stops = deployment.contracts().ok().and_then(|contracts| contracts.stops());
        let by_transfer = stops.map(|stops| {
            format!(
                " A transfer of 0 from the owner's wallet to {stops} cancels it too, and freezes every agent."
            )
        });
        format!(
            "If you didn't ask for that, cancel it with the owner's wallet (aegis-owner owner cancel).{} A guardian's stop, such as Stop all, doesn't cancel it.",
            by_transfer.unwrap_or_default()
        )
    }

    pub(super) fn notice(&self) -> OwnerNotice {
        OwnerNotice {
            network: self.agent.network.clone(),
            owner: self.agent.owner.to_string(),
            to: self.to.to_string(),
            from: self.from.map(|from| from.to_string()),
            message: format!("{} {}. {}", self.agent.name, self.what(), self.advice()),
        }
    }
}

pub(crate) fn in_words(time: Timestamp) -> String {
    time.strftime("%H:%M UTC on %-d %B %Y").to_string()
}
