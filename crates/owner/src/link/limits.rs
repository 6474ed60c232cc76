//! Limits as the owner gave them, resolved for one network.

use aegis_chain::Network;
use aegis_policy::{Permission, PermissionFile, Recipients, Route};
use alloy::primitives::Address;
use jiff::Timestamp;

use super::network::check_not_well_known;
use super::{Link, learn_token};
use crate::Limits;
use crate::error::Result;
use crate::request::GivenLimits;

impl Link {
    /// Limits for an order. Their durations count from the chain's time.
    pub(crate) async fn resolve(&mut self, limits: &Limits, route: Route) -> Result<Permission> {
        self.now().await?;
        resolve_limits(&mut self.network, limits, route).await
    }
}

/// A form is checked with no request, so this is the chain's time only if something has asked it before.
pub(crate) fn now_on(network: &Network) -> Result<Timestamp> {
    Ok(network.rpc()?.now_unasked())
}

pub(crate) async fn resolve_limits(
    network: &mut Network,
    limits: &Limits,
    route: Route,
) -> Result<Permission> {
    let policy = match limits.given() {
        GivenLimits::Form(form) => {
            learn_tokens(network, form.token_addresses()).await?;
            form.resolve(&network.catalog, route, now_on(network)?)?
        }
        GivenLimits::File(bytes) => {
            let file = PermissionFile::parse(bytes)?;
            learn_tokens(network, file.token_addresses()).await?;
            file.resolve(&network.catalog, route, now_on(network)?)?
        }
    };
    if let Recipients::Only(recipients) = &policy.recipients {
        recipients.iter().try_for_each(|&recipient| check_not_well_known(recipient, network))?;
    }
    Ok(policy)
}

/// Learns every token that it can, and returns the first failure.
pub(crate) async fn learn_tokens(network: &mut Network, addresses: Vec<Address>) -> Result<()> {
    let mut outcome = Ok(());
    for address in addresses {
        if network.catalog.asset(address).is_none() {
            let rpc = network.rpc()?;
            outcome = outcome.and(learn_token(network, &rpc, address).await.map(drop));
        }
    }
    outcome
}
