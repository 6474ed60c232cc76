//! Which agents should move to the newest contracts, why, and the orders that it takes.

use aegis_chain::Snapshot;
use aegis_codes::Code;
use aegis_policy::{Policy, joined};
use alloy::primitives::U256;
use futures_util::future::join_all;

use super::Fleet;
use crate::agent::Agent;
use crate::diagnosis::warn;
use crate::error::{Result, refuse};
use crate::link::Link;
use crate::{HandoffTarget, LaterOrder, Symptom, UpgradeAdvice};

const FOOLED_FLOOR: &str = "Its price floor can be fooled: a thief with its key can lose money that is paid to it \
    during a trade.";
const APPROVAL_CAN_PAY: &str =
    "A trade that you approve can be spent as a plain payment, which anyone can then take.";
const FOR_EVERY_AGENT: [&str; 2] = [
    "A token that blocks your wallet could stay in its account for good.",
    "It can have no limit by the hour, week or month, for one payee or in dollars.",
];

impl Fleet {
    /// Oldest first. One that can't be read is listed, with the reasons that hold for any.
    pub(crate) async fn upgrade_advice(&self, name: Option<&str>) -> Result<Vec<UpgradeAdvice>> {
        let mut agents = self.records.own_agents().await?;
        agents.retain(|agent| name.is_none_or(|name| agent.name.eq_ignore_ascii_case(name.trim())));
        Ok(join_all(agents.iter().map(|agent| self.advice_for(agent))).await.into_iter().flatten().collect())
    }

    async fn advice_for(&self, agent: &Agent) -> Option<UpgradeAdvice> {
        let newer = self.networks.newer_than(agent).ok()?.filter(|_| agent.last_read.is_some())?;
        let look = self.looks.recent_states(&agent.network).await.ok();
        let read = look.as_ref().and_then(|look| Some((&look.link, look.state(agent.account)?)));
        if read.is_some_and(|(_, state)| state.revoked) {
            return None;
        }
        let policy = read.and_then(|(link, state)| state.terms.policy(link.catalog()).ok());
        let risks = policy.as_ref().map(risks).unwrap_or_default();
        Some(UpgradeAdvice {
            agent: agent.name.clone(),
            at_risk: !risks.is_empty(),
            reasons: risks.into_iter().chain(FOR_EVERY_AGENT).map(Into::into).collect(),
            needs_trust: read.and_then(|(link, state)| unknown_code(&link.on(newer).ok()?, state)),
        })
    }

    /// With no names, for every agent that can move. A move that is unfinished is given as it was, and so resumed.
    pub(crate) async fn upgrade_orders(
        &self,
        names: &[String],
        handoff: HandoffTarget,
    ) -> Result<Vec<LaterOrder>> {
        let (all, named) = (self.records.own_agents().await?, self.records.agents_named(names).await?);
        let mut groups = Vec::new();
        for order in self.records.journal().await?.open_orders().await? {
            let is_meant = names.is_empty() || named.iter().any(|agent| order.agents.contains(&agent.id));
            if order.kind == LaterOrder::UPGRADE && is_meant {
                let its_own = all.iter().filter(|agent| order.agents.contains(&agent.id));
                groups.push(Vec::from_iter(its_own.map(|agent| agent.name.clone())));
            }
        }
        let mut rest: Vec<_> = match names {
            [] => self.upgrade_advice(None).await?.into_iter().map(|advice| advice.agent).collect(),
            _ => {
                all.into_iter().filter(|agent| named.contains(agent)).map(|agent| agent.record.name).collect()
            }
        };
        rest.retain(|name| !groups.iter().any(|group| group.contains(name)));
        groups.extend(self.records.group_agents(&rest).await?);
        if groups.iter().flatten().nth(1).is_some() && !handoff.path.is_dir() {
            let message = format!(
                "Each agent gets a handoff of its own, so {} must be a folder that exists.",
                handoff.path.display()
            );
            return refuse(Code::DestinationNoFolder, message);
        }
        Ok(groups
            .into_iter()
            .map(|agents| LaterOrder::Upgrade { agents, handoff: handoff.clone() })
            .collect())
    }

    pub(crate) async fn has_old_account(&self, name: &str) -> Result<bool> {
        Ok(self.records.former_self(&self.records.any_agent(name).await?).await?.is_some())
    }

    /// For the owner alone: the gateway's doctor doesn't tell an agent its faults.
    pub(super) async fn contracts_symptom(&self, agent: &Agent) -> Result<Option<Symptom>> {
        if let Some(advice) = self.upgrade_advice(Some(&agent.name)).await?.pop() {
            let message = format!("It is on version 1 of the contracts. {}", advice.reasons.join(" "));
            return Ok(Some(warn(
                "version",
                message,
                &advice.needs_trust.unwrap_or_else(|| "Upgrade it.".into()),
            )));
        }
        let Some(former) = self.records.former_self(agent).await? else { return Ok(None) };
        let mut link = self.networks.link_to(&former).await?;
        let (state, mut held) = (link.state(former.account).await?, Vec::new());
        for (&asset, &units) in &state.balances {
            if let Some(units) = units.filter(|units| *units != U256::ZERO) {
                held.push(link.amount_words(asset, units).await);
            }
        }
        let message = format!("Its old account {} holds {}.", former.account, joined(&held));
        Ok((!held.is_empty()).then(|| warn("version", message, "Withdraw from its old account.")))
    }
}

/// The faults of version 1 through which these limits can lose more than they say.
fn risks(policy: &Policy) -> Vec<&'static str> {
    let asks_first = policy.assets.iter().any(|limits| limits.ask_from.is_some());
    let pays_a_venue = policy.venues.iter().any(|venue| policy.may_pay(venue.address));
    let risks =
        [(policy.floor_can_be_fooled(), FOOLED_FLOOR), (asks_first && pays_a_venue, APPROVAL_CAN_PAY)];
    risks.into_iter().filter_map(|(applies, risk)| applies.then_some(risk)).collect()
}

fn unknown_code(newer: &Link, state: &Snapshot) -> Option<String> {
    let codes = newer.contracts.unknown_code(newer.network.chain_id(), &state.terms, None);
    let addresses = Vec::from_iter(codes.iter().map(|code| code.address().to_string()));
    (!codes.is_empty()).then(|| {
        format!(
            "The newest contracts don't know {}, so it can move only 48 hours after you trust that (aegis-owner trust).",
            joined(&addresses)
        )
    })
}
