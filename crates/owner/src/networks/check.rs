//! Compares what the app believes of a network with what the chain says.

use aegis_chain::{Contracts, check_bundler};
use alloy::eips::BlockId;
use futures_util::future::join_all;

use super::Networks;
use super::rpc_check::{check_agent_rpc, check_clock, check_rpcs};
use crate::error::Result;
use crate::link::{Link, checked};
use crate::{NetworkCheck, NetworkReport};

impl Networks {
    pub(crate) async fn check_network(&self, name: &str) -> Result<NetworkCheck> {
        Ok(self.examine_network(name).await?.check)
    }

    pub(crate) async fn examine_network(&self, name: &str) -> Result<NetworkReport> {
        let link = self.reach(name).await?;
        let Link { network, rpc, contracts, .. } = &link;
        tokio::try_join!(rpc.fees(), rpc.now())?;
        let deployed = contracts.all().map(|contract| contract.is_deployed(rpc, BlockId::latest()));
        let ((mut checks, mut shortcomings), deployed, listed, agent_rpc) = tokio::join!(
            check_rpcs(network),
            join_all(deployed),
            link.check_catalog(),
            check_agent_rpc(network)
        );

        let first_use = deployed.iter().any(|deployed| matches!(deployed, Ok(false)));
        for (contract, deployed) in contracts.all().into_iter().zip(deployed) {
            let detail = match deployed {
                Ok(false) => format!("the first setup deploys it at {}", contract.address),
                _ => format!("{} has the expected code", contract.address),
            };
            checks.push(checked(contract.name, deployed, detail));
        }
        checks.push(checked(
            "EntryPoint",
            Contracts::check_foundations(rpc, first_use).await,
            "has the canonical code",
        ));
        checks.extend(listed);
        let shortcoming = agent_rpc.as_ref().ok().and_then(Clone::clone);
        let suits = if shortcoming.is_some() {
            "suits the agent's command and SDK"
        } else {
            "suits the agent's tools"
        };
        checks.push(checked("Agent's RPC", agent_rpc, suits));
        if let Some(bundler) = &network.bundler {
            let answer = check_bundler(network.chain_id(), bundler).await;
            checks.push(checked(
                format!("Bundler {bundler}"),
                answer,
                "serves this chain and EntryPoint v0.6",
            ));
        }
        shortcomings.extend(shortcoming.into_iter().chain(check_clock(&link)));
        let ok = checks.iter().all(|check| check.ok);
        Ok(NetworkReport {
            check: NetworkCheck { network: network.name().into(), ok, first_use, checks },
            shortcomings,
        })
    }
}
