//! The orders that it takes to do one thing to many agents.

use alloy::primitives::Address;

use super::Fleet;
use crate::agent::Agent;
use crate::error::Result;
use crate::records::{followers, grouped};
use crate::{AgentState, AgentView, Order, Rotate};

impl Fleet {
    pub(crate) async fn revocations(&self, names: &[String], withdraw: bool) -> Result<Vec<Order>> {
        let groups = if names.is_empty() {
            grouped(self.deployed_agents().await?)
        } else {
            self.records.group_agents(names).await?
        };
        Ok(groups.into_iter().map(|agents| Order::Revoke { agents, withdraw }).collect())
    }

    pub(crate) async fn withdrawals(&self, names: &[String], tokens: &[String]) -> Result<Vec<Order>> {
        let groups = if names.is_empty() {
            grouped(
                self.deployed_agents().await?.into_iter().filter(|agent| !agent.account.is_zero()).collect(),
            )
        } else {
            self.records.group_agents(names).await?
        };
        Ok(groups.into_iter().map(|agents| Order::Withdraw { agents, tokens: tokens.into() }).collect())
    }

    pub(crate) async fn unfreeze_orders(&self, names: &[String]) -> Result<Vec<Order>> {
        let groups = self.records.group_agents(names).await?;
        Ok(groups.into_iter().map(|agents| Order::Unfreeze { agents }).collect())
    }

    pub(crate) async fn rotations(&self, rotate: Rotate) -> Result<Vec<Order>> {
        let groups = self.records.group_agents(&rotate.agents).await?.into_iter();
        Ok(groups.map(|agents| Order::Rotate(Box::new(Rotate { agents, ..rotate.clone() }))).collect())
    }

    pub(crate) async fn top_up_orders(&self, names: &[String]) -> Result<Vec<Order>> {
        let mut names = names.to_vec();
        if names.is_empty() {
            // One that can't be read is included, so that its order says why.
            let needy = |agent: &AgentView| {
                agent.state == AgentState::Unknown || agent.gas.as_ref().is_some_and(|gas| gas.low)
            };
            let own = self.accounts.read(&self.records.own_agents().await?).await?;
            names.extend(own.into_iter().filter(needy).map(|agent| agent.name));
        }
        Ok(self
            .records
            .group_agents(&names)
            .await?
            .into_iter()
            .map(|agents| Order::TopUp { agents })
            .collect())
    }

    /// An agent that was never read may have reached the chain just before a crash, so the chain is asked.
    /// Where it can't be, the agent is included: "all" must not pass over one in silence.
    async fn deployed_agents(&self) -> Result<Vec<Agent>> {
        let mut deployed = Vec::new();
        for agent in self.records.all_agents().await? {
            let state = async || self.networks.link_to(&agent).await?.state_if_any(agent.account).await;
            if agent.last_read.is_some() || (agent.is_own() && !matches!(state().await, Ok(None))) {
                deployed.push(agent);
            }
        }
        Ok(deployed)
    }

    pub(crate) async fn list_orders(&self, name: &str) -> Result<Vec<Order>> {
        let (list, agents) = (self.records.list(name).await?, self.records.own_agents().await?);
        let agents: Vec<_> =
            followers(&agents, &list).filter(|agent| agent.last_read.is_some()).cloned().collect();
        let views = self.accounts.read(&agents).await?.into_iter();
        // An expired permission takes no change but a renewal, and would fail the order for all.
        let views = views.filter(|view| view.state != AgentState::Expired);
        let behind = views.filter(|view| view.list.as_ref().is_some_and(|list| list.current != Some(true)));
        let groups = self.records.group_agents(&behind.map(|view| view.name).collect::<Vec<_>>()).await?;
        let recipients: Vec<_> = list.addresses.iter().map(Address::to_string).collect();
        Ok(groups
            .into_iter()
            .map(|agents| Order::SetRecipients { agents, recipients: recipients.clone() })
            .collect())
    }
}
