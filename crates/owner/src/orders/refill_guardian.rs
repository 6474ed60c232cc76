//! Gas for the guardian, by a plain transfer.

use aegis_codes::Code;
use aegis_policy::{Amount, parse_address};
use alloy::primitives::{Address, U256};

use crate::error::{Result, refuse};
use crate::link::round_up;
use crate::road::{Means, Proposal, RESERVES_PER_REFILL, coin_to};

/// A blank amount tops the guardian up to what a refill would.
pub(super) async fn propose(means: &Means, network: &str, owner: &str, amount: &str) -> Result<Proposal> {
    let link = means.networks.link(network).await?;
    let (owner, guardian) = (parse_address(owner, link.catalog())?, means.guardians.ready(&link).await?);
    guardian.check_may_refill(&link).await?;
    let amount = if amount.trim().is_empty() {
        let full = means.guardians.reserve(&link).await?.saturating_mul(U256::from(RESERVES_PER_REFILL));
        round_up(full.saturating_sub(link.rpc.holding(guardian.address(), Address::ZERO).await?), 2)
    } else {
        Amount::parse(amount, &link.catalog().native)?.units
    };
    if amount.is_zero() {
        return refuse(
            Code::NothingToSend,
            "The guardian has all the gas that it needs. Give an amount to send more.",
        );
    }
    Ok(Proposal::new(
        "Refill the guardian".into(),
        link,
        owner,
        Vec::new(),
        vec![coin_to(guardian.address(), amount)],
    ))
}
