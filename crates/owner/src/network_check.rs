//! Compares what the app believes of a network with what the chain says.

use aegis_chain::{Contracts, Network, Rpc, check_bundler};
use aegis_policy::Policy;
use alloy::eips::BlockId;
use alloy::primitives::Address;

use crate::error::{Error, Result};
use crate::link::Link;
use crate::{Check, NetworkCheck, Owner};

impl Owner {
    /// Fails outright only if no RPC serves the right chain.
    pub async fn check_network(&self, name: &str) -> Result<NetworkCheck> {
        let Link { network, rpc, contracts, .. } = self.unchecked_link(name)?;
        if network.practice {
            self.equip_practice(&contracts).await?;
        }
        rpc.fees().await?;

        let mut checks = Vec::new();
        let mut note = |name: String, outcome: Result<String>| {
            checks.push(Check {
                name,
                ok: outcome.is_ok(),
                detail: outcome.unwrap_or_else(|error| error.message),
            });
        };
        for url in &network.rpc_urls {
            let answer = Rpc::new(network.chain_id(), std::slice::from_ref(url))?.fees().await;
            note(format!("RPC {url}"), passed(answer, format!("serves chain {}", network.chain_id())));
        }
        let mut first_use = false;
        for contract in contracts.all() {
            let deployed = contract.is_deployed(&rpc, BlockId::latest()).await;
            let detail = match deployed {
                Ok(false) => format!("the first setup deploys it at {}", contract.address),
                _ => format!("{} has the expected code", contract.address),
            };
            first_use |= matches!(deployed, Ok(false));
            note(contract.name.into(), passed(deployed, detail));
        }
        note(
            "EntryPoint".into(),
            passed(Contracts::check_foundations(&rpc, first_use).await, "has the canonical code"),
        );

        let catalog = &network.catalog;
        for token in &catalog.tokens {
            note(
                token.asset.symbol.clone(),
                passed(rpc.check_token(&token.asset).await, token.asset.address),
            );
        }
        let token_feeds = catalog.tokens.iter().map(|token| (&token.asset, token.feed));
        for (asset, feed) in token_feeds.chain([(&catalog.native, catalog.native_feed)]) {
            if let Some(feed) = feed {
                note(
                    format!("{} price feed", asset.symbol),
                    passed(rpc.check_feed(feed).await, feed.address),
                );
            }
        }
        for venue in &catalog.venues {
            note(venue.label.clone(), passed(rpc.check_venue(venue).await, venue.address));
        }
        note(
            "Agent's RPC".into(),
            check_agent_rpc(&network).await.map(|()| "suits the agent's tools".into()),
        );
        if let Some(bundler) = &network.bundler {
            let answer = check_bundler(network.chain_id(), bundler).await;
            note(format!("Bundler {bundler}"), passed(answer, "serves this chain and EntryPoint v0.6"));
        }
        Ok(NetworkCheck {
            network: network.name().into(),
            ok: checks.iter().all(|check| check.ok),
            first_use,
            checks,
        })
    }
}

fn passed<T>(outcome: Result<T, aegis_chain::Error>, detail: impl ToString) -> Result<String> {
    Ok(outcome.map(|_| detail.to_string())?)
}

pub(crate) async fn check_agent_rpc(network: &Network) -> Result<()> {
    let rpc = Rpc::new(network.chain_id(), std::slice::from_ref(crate::handoff::agent_rpc(network)?))?;
    rpc.check_hashing()
        .await
        .map_err(|error| Error::from(error).and("(This is the RPC that agents are given.)"))
}

impl Link {
    /// Checks every token, feed and venue that a policy relies on.
    pub(crate) async fn check_policy(&self, policy: &Policy) -> Result<()> {
        for limits in &policy.assets {
            self.check_asset(limits.asset.address).await?;
            if let Some(feed) = limits.feed {
                self.rpc.check_feed(feed).await?;
            }
        }
        for venue in &policy.venues {
            self.rpc.check_venue(venue).await?;
        }
        Ok(())
    }

    /// Only a preset's token needs it: any other was described by the chain itself.
    pub(crate) async fn check_asset(&self, address: Address) -> Result<()> {
        match self.catalog().tokens.iter().find(|token| token.asset.address == address) {
            Some(token) => Ok(self.rpc.check_token(&token.asset).await?),
            None => Ok(()),
        }
    }
}
