//! Which address a new account gets. Salts are counted, so that coin which was sent ahead of an account is never lost
//! with this computer: the owner's next setup takes that address.

use alloy::primitives::{Address, B256, U256, keccak256};

use crate::agent::Agent;
use crate::error::Result;
use crate::link::Link;
use crate::road::{Means, unknown_step};

/// Twice what a hub allows an owner, for setups that never reached the chain.
const SALTS: u64 = 2_000;

/// `pending` is an earlier attempt at the same agent, at whose address money may wait.
pub(super) async fn salt_for(
    means: &Means,
    link: &Link,
    owner: Address,
    pending: Option<&Agent>,
) -> Result<B256> {
    let address = |salt: &B256| link.contracts.account_address(owner, *salt);
    let mut counted = (0..SALTS).map(|number| B256::from(U256::from(number)));
    if let Some(agent) = pending {
        // Release 0.1.0 drew it from the agent's id.
        let mut salts = [keccak256(agent.id)].into_iter().chain(counted);
        return salts.find(|salt| address(salt) == agent.account).ok_or_else(unknown_step);
    }
    let mut taken = if link.missing.is_empty() {
        link.contracts.accounts_of(&link.rpc, owner).await?
    } else {
        Vec::new()
    };
    taken.extend(means.records.own_agents_on(link.network.name()).await?.iter().map(|agent| agent.account));
    counted.find(|salt| !taken.contains(&address(salt))).ok_or_else(unknown_step)
}
