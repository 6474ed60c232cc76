//! Compares what the app believes of a network with what the chain says.

use aegis_chain::{Contracts, check_bundler};
use aegis_policy::Policy;
use alloy::eips::BlockId;
use alloy::primitives::Address;
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, join_all, try_join_all};

use crate::error::Result;
use crate::link::Link;
use crate::rpc_check::{check_agent_rpc, check_clock, check_rpcs};
use crate::{Check, NetworkCheck, NetworkReport, Owner};

impl Owner {
    /// Fails outright only if no RPC serves the right chain.
    pub async fn check_network(&self, name: &str) -> Result<NetworkCheck> {
        Ok(self.examine_network(name).await?.check)
    }

    /// [`Self::check_network`], and what falls short without standing in the way.
    pub async fn examine_network(&self, name: &str) -> Result<NetworkReport> {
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
            checks.push(check(contract.name, deployed, detail));
        }
        checks.push(check(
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
        checks.push(check("Agent's RPC", agent_rpc, suits));
        if let Some(bundler) = &network.bundler {
            let answer = check_bundler(network.chain_id(), bundler).await;
            checks.push(check(format!("Bundler {bundler}"), answer, "serves this chain and EntryPoint v0.6"));
        }
        shortcomings.extend(shortcoming.into_iter().chain(check_clock(&link)));
        let ok = checks.iter().all(|check| check.ok);
        Ok(NetworkReport {
            check: NetworkCheck { network: network.name().into(), ok, first_use, checks },
            shortcomings,
        })
    }
}

fn check<T>(name: impl Into<String>, outcome: Result<T, impl ToString>, passed: impl ToString) -> Check {
    let ok = outcome.is_ok();
    Check {
        name: name.into(),
        ok,
        detail: outcome.map_or_else(|error| error.to_string(), |_| passed.to_string()),
    }
}

impl Link {
    /// Each token, feed and venue, all at once.
    async fn check_catalog(&self) -> Vec<Check> {
        let (catalog, rpc) = (self.catalog(), &self.rpc);
        let mut checks: Vec<(String, Address, BoxFuture<'_, _>)> = Vec::new();
        for token in &catalog.tokens {
            checks.push((
                token.asset.symbol.clone(),
                token.asset.address,
                rpc.check_token(&token.asset).boxed(),
            ));
        }
        let token_feeds = catalog.tokens.iter().map(|token| (&token.asset, token.feed));
        for (asset, feed) in token_feeds.chain([(&catalog.native, catalog.native_feed)]) {
            let name = format!("{} price feed", asset.symbol);
            checks.extend(feed.map(|feed| (name, feed.address, rpc.check_feed(feed).boxed())));
        }
        for venue in &catalog.venues {
            checks.push((venue.label.clone(), venue.address, rpc.check_venue(venue).boxed()));
        }
        join_all(
            checks.into_iter().map(|(name, address, asked)| asked.map(move |it| check(name, it, address))),
        )
        .await
    }

    /// Checks every token, feed and venue that a policy relies on.
    pub(crate) async fn check_policy(&self, policy: &Policy) -> Result<()> {
        let feeds = policy.assets.iter().filter_map(|limits| limits.feed);
        let (assets, feeds, venues) = tokio::join!(
            try_join_all(policy.assets.iter().map(|limits| self.check_asset(limits.asset.address))),
            try_join_all(feeds.map(|feed| self.rpc.check_feed(feed))),
            try_join_all(policy.venues.iter().map(|venue| self.rpc.check_venue(venue))),
        );
        assets?;
        Ok(feeds.and(venues).map(drop)?)
    }

    /// Only a preset's token needs it: any other was described by the chain itself.
    pub(crate) async fn check_asset(&self, address: Address) -> Result<()> {
        match self.catalog().tokens.iter().find(|token| token.asset.address == address) {
            Some(token) => Ok(self.rpc.check_token(&token.asset).await?),
            None => Ok(()),
        }
    }
}
