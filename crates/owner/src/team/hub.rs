//! The hub that keeps an owner's team.

use std::collections::BTreeSet;

use aegis_chain::{Network, OwnerState, Succession};
use aegis_codes::Code;
use aegis_policy::parse_address;
use alloy::primitives::Address;

use super::in_words;
use crate::error::{Failure, Result, refuse};
use crate::link::Link;
use crate::networks::Networks;
use crate::records::Records;

#[derive(Debug)]
pub(crate) struct TeamHub {
    pub(crate) link: Link,
    pub(crate) owner: Address,
    pub(crate) known: OwnerState,
    /// With those that have gone to an heir, which come first.
    listed: Vec<Address>,
}

impl TeamHub {
    /// The newest on which this computer lists an agent of the owner's, or else the one that new agents get.
    pub(crate) async fn of(
        records: &Records,
        networks: &Networks,
        network: &str,
        owner: Address,
    ) -> Result<Self> {
        let used = records.deployments_of(networks.get(network)?.name(), owner).await?;
        let link = match used.last().filter(|deployment| deployment.version() > 1) {
            Some(&deployment) => networks.link_on(network, deployment).await?,
            None => networks.link(network).await?,
        };
        if link.contracts.version() > 1 && link.missing.is_empty() {
            let listing = async { Ok(link.contracts.accounts_of(&link.rpc, owner).await?) };
            let (known, listed) = tokio::try_join!(link.owner_state(owner), listing)?;
            if !listed.is_empty() {
                return Ok(Self { link, owner, known, listed });
            }
        }
        let label = &link.network.label;
        if used.is_empty() {
            let message = format!(
                "{owner} has no agents on the newest contracts on {label}. Set one up, or move older ones there (aegis-owner upgrade)."
            );
            return refuse(Code::NoAccount, message);
        }
        let message = format!(
            "The agents of {owner} on {label} are on version 1 of the contracts, which has no members and no change of owner. Move them to the newest first (aegis-owner upgrade)."
        );
        refuse(Code::NeedsUpgrade, message)
    }

    /// Those that are still the owner's.
    pub(crate) fn accounts(&self) -> &[Address] {
        self.listed.get(self.known.handed_over.into()..).unwrap_or_default()
    }

    pub(crate) fn change_to(&self, heir: Address) -> Result<Succession> {
        let owner = self.owner;
        let message = match self.known.succession {
            Some(change) if change.heir == heir => return Ok(change),
            Some(change) => {
                format!("The agents of {owner} are to go to {}, and this wallet is {heir}.", change.heir)
            }
            None => format!(
                "No change of owner stands for the agents of {owner}. It may have been cancelled. The owner or their recovery address asks for one (aegis-owner owner change)."
            ),
        };
        refuse(Code::NoOwnerChange, message)
    }

    pub(crate) async fn check_ready(&self, change: &Succession) -> Result<()> {
        if self.link.now().await? >= change.ready_at {
            return Ok(());
        }
        let message =
            format!("The delay isn't over. The agents can be taken over from {}.", in_words(change.ready_at));
        Err(Failure::new(Code::NotReady, message))
    }

    /// Whether the last account that the owner handed over is `heir`'s.
    pub(crate) async fn has_gone_to(&self, heir: Address) -> Result<bool> {
        let last =
            usize::from(self.known.handed_over).checked_sub(1).and_then(|index| self.listed.get(index));
        let Some(&account) = last else { return Ok(false) };
        Ok(self.link.state(account).await?.owner == heir)
    }
}

/// The owner for whom `wallet` acts. A blank is the one other owner that this computer lists on the network.
pub(crate) async fn other_owner(
    records: &Records,
    network: &Network,
    text: &str,
    wallet: Address,
) -> Result<Address> {
    if !text.trim().is_empty() {
        return Ok(parse_address(text, &network.catalog)?);
    }
    let agents = records.own_agents_on(network.name()).await?;
    let mut owners = BTreeSet::from_iter(agents.iter().map(|agent| agent.owner).filter(|&it| it != wallet));
    match (owners.pop_first(), owners.is_empty()) {
        (Some(owner), true) => Ok(owner),
        _ => refuse(
            Code::AddressMissing,
            "Say whose agents this is about: give the address of their owner (--owner).",
        ),
    }
}
