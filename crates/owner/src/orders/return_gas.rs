//! The guardian's gas, sent back to the owner.

use aegis_chain::Assumptions;
use aegis_codes::Code;
use aegis_policy::parse_address;
use alloy::primitives::{Address, U256};

use crate::error::{Result, refuse};
use crate::road::{Doing, Means, Proposal, coin_to};

/// What the fee doesn't use of its allowance stays behind.
pub(super) async fn propose(means: &Means, network: &str, owner: &str) -> Result<Proposal> {
    let link = means.networks.link(network).await?;
    let (owner, guardian) =
        (parse_address(owner, link.catalog())?, means.guardians.ready(&link).await?.address());
    let balance = link.rpc.holding(guardian, Address::ZERO).await?;
    let call = link.contracts.encode(&coin_to(owner, U256::ZERO));
    let fee =
        link.rpc.price(guardian, &call, 0, link.rpc.fees().await?, &Assumptions::default()).await?.max_fee;
    let amount = balance.saturating_sub(fee.saturating_mul(U256::from(2)));
    if amount.is_zero() {
        return refuse(
            Code::NothingToSend,
            format!("The guardian holds {}, too little to send.", link.coin(balance)),
        );
    }
    let then = vec![Doing::Errand(link.contracts.encode(&coin_to(owner, amount)))];
    Ok(Proposal {
        then,
        ..Proposal::new("Return the guardian's gas".into(), link, owner, Vec::new(), Vec::new())
    })
}
