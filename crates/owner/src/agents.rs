//! Finding agents by name, and checking a new one's name and address.

use aegis_chain::Network;
use aegis_policy::{AgentName, parse_address, without_secret};
use aegis_store::journal::AgentRecord;
use alloy::primitives::Address;
use uuid::Uuid;

use crate::elsewhere::Other;
use crate::error::{Error, Result, refuse};
use crate::view::echo;
use crate::wallets::check_not_well_known;
use crate::{AgentKind, AgentState, AgentView, FieldCheck, Order, Owner};

impl Owner {
    pub async fn check_agent(&self, network: &str, name: &str, agent_address: &str) -> Result<FieldCheck> {
        let network = self.network(network)?;
        let mut check = FieldCheck::default();
        match self.check_name(name, &network, AgentKind::Own).await {
            Ok((name, _)) => check.echoes.push(echo("name", name)),
            Err(error) => check.errors.push(error.at("name")),
        }
        match self.check_agent_address(agent_address, &network).await {
            Ok(address) => check.echoes.extend(address.map(|address| echo("agentAddress", address))),
            Err(error) => check.errors.push(error.at("agentAddress")),
        }
        Ok(check)
    }

    /// Oldest first. It needs no network.
    pub async fn agent_names(&self) -> Result<Vec<String>> {
        Ok(self.journal().await?.agents().await?.into_iter().map(|agent| agent.name).collect())
    }

    /// Sorts agents into groups that one order can cover: our own with one network and one owner, and any other alone.
    pub async fn group_agents(&self, names: &[String]) -> Result<Vec<Vec<String>>> {
        let mut agents = Vec::new();
        for name in names {
            let agent = self.any_agent(name).await?;
            if !agents.contains(&agent) {
                agents.push(agent);
            }
        }
        Ok(grouped(agents))
    }

    /// With no names, for every agent.
    pub async fn revocations(&self, names: &[String], withdraw: bool) -> Result<Vec<Order>> {
        let groups = if names.is_empty() {
            grouped(self.deployed_agents().await?)
        } else {
            self.group_agents(names).await?
        };
        Ok(groups.into_iter().map(|agents| Order::Revoke { agents, withdraw }).collect())
    }

    /// With no names, for every agent that has an account.
    pub async fn withdrawals(&self, names: &[String], tokens: &[String]) -> Result<Vec<Order>> {
        let groups = if names.is_empty() {
            grouped(
                self.deployed_agents().await?.into_iter().filter(|agent| !agent.account.is_zero()).collect(),
            )
        } else {
            self.group_agents(names).await?
        };
        Ok(groups.into_iter().map(|agents| Order::Withdraw { agents, tokens: tokens.into() }).collect())
    }

    /// With no names, for every agent that is low on gas.
    pub async fn top_up_orders(&self, names: &[String]) -> Result<Vec<Order>> {
        let mut names = names.to_vec();
        if names.is_empty() {
            // One that can't be read is included, so that its order says why.
            let needy = |agent: &AgentView| {
                agent.state == AgentState::Unknown || agent.gas.as_ref().is_some_and(|gas| gas.low)
            };
            let own = self.read_agents(&self.journal().await?.agents().await?).await?;
            names.extend(own.into_iter().filter(needy).map(|agent| agent.name));
        }
        Ok(self.group_agents(&names).await?.into_iter().map(|agents| Order::TopUp { agents }).collect())
    }

    /// An agent that was never read may have reached the chain just before a crash, so the chain is asked.
    /// Where it can't be, the agent is included: "all" must not pass over one in silence.
    async fn deployed_agents(&self) -> Result<Vec<AgentRecord>> {
        let mut deployed = Vec::new();
        for agent in self.journal().await?.all_agents().await? {
            let state = async || self.link(&agent.network).await?.state_if_any(agent.account).await;
            if agent.last_read.is_some() || (agent.elsewhere.is_none() && !matches!(state().await, Ok(None)))
            {
                deployed.push(agent);
            }
        }
        Ok(deployed)
    }

    /// One of our own kind.
    pub(crate) async fn agent(&self, name: &str) -> Result<AgentRecord> {
        let agent = self.any_agent(name).await?;
        Other::of(&agent)?.map_or(Ok(agent), |other| Err(other.unable()))
    }

    pub(crate) async fn any_agent(&self, name: &str) -> Result<AgentRecord> {
        self.find_agent(name).await?.ok_or_else(|| {
            Error::new("unknown_agent", format!("There is no agent named {:?}.", without_secret(name.trim())))
        })
    }

    /// Each agent once.
    pub(crate) async fn agents_named(&self, names: &[String]) -> Result<Vec<AgentRecord>> {
        let mut agents = Vec::new();
        for name in names {
            let agent = self.agent(name).await?;
            if !agents.contains(&agent) {
                agents.push(agent);
            }
        }
        Ok(agents)
    }

    /// Of any kind.
    pub(crate) async fn agents_by_id(&self, ids: &[Uuid]) -> Result<Vec<AgentRecord>> {
        Ok(self
            .journal()
            .await?
            .all_agents()
            .await?
            .into_iter()
            .filter(|agent| ids.contains(&agent.id))
            .collect())
    }

    pub(crate) async fn find_agent(&self, name: &str) -> Result<Option<AgentRecord>> {
        let agents = self.journal().await?.all_agents().await?;
        Ok(agents.into_iter().find(|agent| agent.name.eq_ignore_ascii_case(name.trim())))
    }

    /// The name, and the agent that has it if that one's setup never reached this network.
    pub(crate) async fn check_name(
        &self,
        name: &str,
        network: &Network,
        kind: AgentKind,
    ) -> Result<(AgentName, Option<AgentRecord>)> {
        let name = AgentName::parse(name)?;
        match self.find_agent(name.as_str()).await? {
            Some(agent)
                if agent.last_read.is_some()
                    || agent.network != network.name()
                    || Other::of(&agent)?.map_or(AgentKind::Own, |other| other.kind()) != kind =>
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
            return refuse("agent_is_owner", "That is an owner's address. An agent needs a key of its own.");
        }
        Ok(Some(address))
    }
}

pub(crate) fn name_taken(agent: &AgentRecord) -> Error {
    let place = if agent.network.is_empty() { String::new() } else { format!(", on {}", agent.network) };
    let message = format!("There is an agent named {:?} already{place}. Choose another name.", agent.name);
    Error::new("name_taken", message)
}

fn grouped(agents: Vec<AgentRecord>) -> Vec<Vec<String>> {
    let mut groups = std::collections::BTreeMap::<_, Vec<_>>::new();
    for agent in agents {
        let alone = agent.elsewhere.map(|_| agent.id);
        groups.entry((alone, agent.network, agent.owner)).or_default().push(agent.name);
    }
    groups.into_values().collect()
}
