//! Reaching a network.

use aegis_chain::Deployment;

use super::Networks;
use crate::agent::Agent;
use crate::error::Result;
use crate::link::Link;

impl Networks {
    /// With the contracts that new agents get, checked.
    pub(crate) async fn link(&self, network: &str) -> Result<Link> {
        self.reach(network).await?.checked().await
    }

    /// With the agent's own contracts, checked.
    pub(crate) async fn link_to(&self, agent: &Agent) -> Result<Link> {
        self.link_on(&agent.network, agent.deployment).await
    }

    /// The contracts that the agent can move to.
    pub(crate) fn newer_than(&self, agent: &Agent) -> Result<Option<Deployment>> {
        if !agent.is_own() {
            return Ok(None);
        }
        let deployments = self.deployments(&self.get(&agent.network)?)?;
        Ok(deployments.into_iter().find(|it| it.predecessor() == Some(agent.deployment)))
    }

    pub(crate) async fn link_on(&self, network: &str, deployment: Deployment) -> Result<Link> {
        let link = self.unchecked_link(network)?.on(deployment)?;
        self.prepare(&link).await?;
        link.checked().await
    }

    /// For a caller that checks the contracts' code alongside its own reads, to save a round trip.
    pub(crate) async fn reach(&self, network: &str) -> Result<Link> {
        let link = self.unchecked_link(network)?;
        self.prepare(&link).await?;
        Ok(link)
    }

    pub(crate) async fn prepare(&self, link: &Link) -> Result<()> {
        if link.network.practice {
            self.equip_practice(&link.contracts).await?;
        }
        link.rpc.choose_node().await;
        Ok(())
    }

    /// Asks the chain nothing, and so knows nothing of what is deployed.
    pub(crate) fn unchecked_link(&self, network: &str) -> Result<Link> {
        let network = self.get(network)?;
        let rpc = network.rpc()?;
        rpc.add_landmarks(self.landmarks(network.name()));
        let is_usable = |deployment: &Deployment| deployment.contracts().is_ok();
        let newest = self.deployments(&network)?.into_iter().rfind(is_usable);
        let deployment = newest.unwrap_or_else(|| Deployment::first(network.practice));
        Ok(Link {
            rpc,
            deployment,
            contracts: deployment.contracts()?,
            network,
            missing: Vec::new(),
            first_owners: Default::default(),
        })
    }
}
