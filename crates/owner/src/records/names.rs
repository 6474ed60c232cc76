//! What this computer knows addresses as.

use std::collections::BTreeMap;

use aegis_chain::{ENTRY_POINT, Network};
use aegis_policy::{Catalog, Permission, Warning, look_alike, parse_address};
use alloy::primitives::Address;

use super::Records;
use crate::Party;
use crate::error::Result;
use crate::link::now_on;

#[derive(Debug)]
pub(crate) struct Names(BTreeMap<Address, String>);

impl Names {
    pub(crate) fn addresses(&self) -> Vec<Address> {
        self.0.keys().copied().collect()
    }

    pub(crate) fn party(&self, address: Address) -> Party {
        Party { address: address.to_string(), label: self.0.get(&address).cloned() }
    }

    pub(crate) fn knows(&self, address: Address) -> bool {
        self.0.contains_key(&address)
    }

    /// For the owner's eyes only. A name here counts over one that came with the limits.
    pub(crate) fn on(&self, permission: Permission) -> Permission {
        permission.with_names(self.0.clone())
    }

    /// A warning, if `address` merely looks like a known one.
    pub(crate) fn doubt(&self, address: Address) -> Option<String> {
        let (other, label) = self.0.iter().find(|(other, _)| look_alike(&address, other))?;
        Some(format!(
            "This address starts and ends like {label} ({other}), but is a different one. Compare every character."
        ))
    }

    /// Puts an address's label after `label`, if `text` is or ends in a known address.
    pub(crate) fn annotate(&self, label: &mut String, text: &str) {
        let known = text.rsplit(' ').next().and_then(|word| self.0.get(&word.parse::<Address>().ok()?));
        label.extend(known.map(|known| format!(" ({known})")));
    }
}

impl Records {
    /// The owner's own label counts over any other.
    pub(crate) async fn names(&self, network: Option<&Network>) -> Result<Names> {
        let (journal, mut names) = (self.journal().await?, BTreeMap::new());
        if let Some(Network { catalog, .. }) = network {
            names.insert(ENTRY_POINT, "the EntryPoint".to_owned());
            names.extend(catalog.venues.iter().map(|venue| (venue.address, venue.label.clone())));
        }
        let formers = journal.former_accounts().await?;
        for agent in journal.all_agents().await? {
            if !agent.account.is_zero() && network.is_none_or(|network| network.name() == agent.network) {
                names.insert(agent.account, format!("the account of {}", agent.name));
                names.extend(
                    formers
                        .get(&agent.id)
                        .map(|it| (it.account, format!("the old account of {}", agent.name))),
                );
            }
        }
        names.extend(journal.owners().await?.into_iter().map(|owner| (owner.address, "your wallet".into())));
        names.extend(journal.contacts().await?);
        Ok(Names(names))
    }

    pub(crate) async fn policy_warnings(
        &self,
        network: &Network,
        policy: &Permission,
    ) -> Result<Vec<Warning>> {
        Ok(policy.warnings(&network.catalog, &self.known_addresses().await?, now_on(network)?))
    }

    /// Addresses that a look-alike might imitate.
    pub(crate) async fn known_addresses(&self) -> Result<Vec<Address>> {
        Ok(self.names(None).await?.addresses())
    }
}

pub(crate) fn any_address(text: &str) -> Result<Address> {
    Ok(parse_address(text, &Catalog::bare("the address book", 0))?)
}
