//! Whether a network's tokens, feeds and venues are what the app believes.

use aegis_policy::Policy;
use alloy::primitives::Address;
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, join_all, try_join_all};

use super::Link;
use crate::Check;
use crate::error::Result;

impl Link {
    /// Each token, feed and venue, all at once.
    pub(crate) async fn check_catalog(&self) -> Vec<Check> {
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
            checks.into_iter().map(|(name, address, asked)| asked.map(move |it| checked(name, it, address))),
        )
        .await
    }

    /// Checks every token, feed and venue that a policy relies on.
    pub(crate) async fn check_policy(&self, policy: &Policy) -> Result<()> {
        let feeds = policy.assets.iter().filter_map(|limits| limits.market_feed());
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

pub(crate) fn checked<T>(
    name: impl Into<String>,
    outcome: Result<T, impl ToString>,
    passed: impl ToString,
) -> Check {
    let ok = outcome.is_ok();
    Check {
        name: name.into(),
        ok,
        detail: outcome.map_or_else(|error| error.to_string(), |_| passed.to_string()),
    }
}
