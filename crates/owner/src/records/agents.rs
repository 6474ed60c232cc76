//! Finding agents by name, and checking a new one's name and address.

use std::collections::{BTreeMap, BTreeSet};

use aegis_chain::{Deployment, Network};
use aegis_codes::Code;
use aegis_policy::{AgentName, parse_address, without_secret};
use aegis_store::journal::AgentRecord;
use alloy::primitives::Address;
use uuid::Uuid;

use super::Records;
use crate::AgentKind;
use crate::agent::{Agent, name_taken};
use crate::error::{Failure, Result, refuse};
use crate::link::check_not_well_known;

impl Records {
    pub(crate) async fn agent_names(&self) -> Result<Vec<String>> {
        Ok(self.own_agents().await?.into_iter().map(|agent| agent.record.name).collect())
    }

    pub(crate) async fn group_agents(&self, names: &[String]) -> Result<Vec<Vec<String>>> {
        let mut agents = Vec::new();
        for name in names {
            let agent = self.any_agent(name).await?;
            if !agents.contains(&agent) {
                agents.push(agent);
            }
        }
        Ok(grouped(agents))
    }

    /// Of every kind, oldest first.
    pub(crate) async fn all_agents(&self) -> Result<Vec<Agent>> {
        self.agents_where(|_| true).await
    }

    /// Only those are read, so that a damaged row stands in no other agent's way.
    async fn agents_where(&self, is_wanted: impl Fn(&AgentRecord) -> bool) -> Result<Vec<Agent>> {
        let stored = self.journal().await?.agents_with_deployments().await?.into_iter();
        let wanted = stored.filter(|(record, _)| is_wanted(record));
        wanted.map(|(record, deployment)| Agent::stored(record, deployment.as_deref())).collect()
    }

    /// Those with accounts of ours, oldest first.
    pub(crate) async fn own_agents(&self) -> Result<Vec<Agent>> {
        self.agents_where(|agent| agent.elsewhere.is_none()).await
    }

    pub(crate) async fn own_agents_on(&self, network: &str) -> Result<Vec<Agent>> {
        self.agents_where(|agent| agent.elsewhere.is_none() && agent.network == network).await
    }

    /// The deployments on which `owner` has agents, in order.
    pub(crate) async fn deployments_of(&self, network: &str, owner: Address) -> Result<BTreeSet<Deployment>> {
        let agents = self.own_agents_on(network).await?.into_iter();
        Ok(agents.filter(|it| it.owner == owner && it.last_read.is_some()).map(|it| it.deployment).collect())
    }

    pub(crate) async fn add(&self, agent: &Agent) -> Result<()> {
        Ok(self.journal().await?.add_agent_on(agent, agent.stored_deployment().as_deref()).await?)
    }

    pub(crate) async fn own_agent(&self, name: &str) -> Result<Agent> {
        let agent = self.any_agent(name).await?;
        if agent.is_own() { Ok(agent) } else { Err(agent.unable()) }
    }

    /// The agent with the account that it had before it moved, if it has.
    pub(crate) async fn former_self(&self, agent: &Agent) -> Result<Option<Agent>> {
        Ok(self
            .journal()
            .await?
            .former_accounts()
            .await?
            .get(&agent.id)
            .map(|former| agent.before_move(former)))
    }

    pub(crate) async fn check_no_open_order(&self, agent: &Agent) -> Result<()> {
        if self.journal().await?.open_orders().await?.iter().any(|order| order.agents.contains(&agent.id)) {
            let message = format!("{} has an unfinished order. Finish or discard it first.", agent.name);
            return refuse(Code::UnfinishedOrder, message);
        }
        Ok(())
    }

    pub(crate) async fn any_agent(&self, name: &str) -> Result<Agent> {
        self.find_agent(name).await?.ok_or_else(|| {
            Failure::new(
                Code::UnknownAgent,
                format!("There is no agent named {:?}.", without_secret(name.trim())),
            )
        })
    }

    /// Each agent once.
    pub(crate) async fn agents_named(&self, names: &[String]) -> Result<Vec<Agent>> {
        let mut agents = Vec::new();
        for name in names {
            let agent = self.own_agent(name).await?;
            if !agents.contains(&agent) {
                agents.push(agent);
            }
        }
        Ok(agents)
    }

    /// Of any kind.
    pub(crate) async fn agents_by_id(&self, ids: &[Uuid]) -> Result<Vec<Agent>> {
        self.agents_where(|agent| ids.contains(&agent.id)).await
    }

    pub(crate) async fn find_agent(&self, name: &str) -> Result<Option<Agent>> {
        Ok(self.agents_where(|agent| agent.name.eq_ignore_ascii_case(name.trim())).await?.pop())
    }

    /// The name, and the agent that has it if that one's setup never reached this network.
    pub(crate) async fn check_name(
        &self,
        name: &str,
        network: &Network,
        kind: AgentKind,
    ) -> Result<(AgentName, Option<Agent>)> {
        let name = AgentName::parse(name)?;
        match self.find_agent(name.as_str()).await? {
            Some(agent)
                if agent.last_read.is_some() || agent.network != network.name() || agent.kind != kind =>
            {
                Err(name_taken(&agent))
            }
            pending => Ok((name, pending)),
        }
    }

    /// `None` if the field is blank.
    pub(crate) async fn check_agent_address(&self, text: &str, network: &Network) -> Result<Option<Address>> {
        if text.trim().is_empty() {
            return Ok(None);
        }
        let address = parse_address(text, &network.catalog)?;
        check_not_well_known(address, network)?;
        if self.enrolled_owners().await?.iter().any(|owner| owner.account.address == address) {
            return refuse(
                Code::AgentIsOwner,
                "That is an owner's address. An agent needs a key of its own.",
            );
        }
        Ok(Some(address))
    }
}

/// Groups that one order can cover: our own with one network, one owner and one hub, and any other alone.
pub(crate) fn grouped(agents: Vec<Agent>) -> Vec<Vec<String>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for agent in agents {
        let group = ((!agent.is_own()).then_some(agent.id), agent.network.clone(), agent.whose());
        groups.entry(group).or_default().push(agent.record.name);
    }
    groups.into_values().collect()
}
