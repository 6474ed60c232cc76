//! Choosing a Safe as the owner, and the wallet that signs for it on this computer.

use aegis_chain::Safe;
use aegis_codes::Code;
use aegis_policy::parse_address;
use alloy::primitives::Address;

use crate::error::{Failure, Result, refuse};
use crate::link::Link;
use crate::networks::Networks;
use crate::part::part;
use crate::records::Records;
use crate::roster::Roster;
use crate::{KnownSafe, SafeView};

part! {
    Safes { records: Records, networks: Networks, roster: Roster }
}

impl Safes {
    pub(crate) async fn use_safe(&self, network: &str, safe: &str, wallet: &str) -> Result<SafeView> {
        let link = self.networks.link(network).await?;
        let wallet = self.records.enrolled(parse_address(wallet, link.catalog())?).await?;
        wallet.check_may_own_on(&link.network)?;
        let safe = read_safe(&link, parse_address(safe, link.catalog())?).await?;
        check_cosigner(&safe, wallet.account.address)?;
        self.records
            .journal()
            .await?
            .note_safe(link.network.name(), safe.address, wallet.account.address)
            .await?;
        self.roster.write().await?;
        view(&link, safe).await
    }

    pub(crate) async fn safe(&self, network: &str, safe: &str) -> Result<SafeView> {
        let link = self.networks.link(network).await?;
        view(&link, read_safe(&link, parse_address(safe, link.catalog())?).await?).await
    }

    pub(crate) async fn known(&self) -> Result<Vec<KnownSafe>> {
        let known = self.records.safes().await?.into_iter().map(|safe| KnownSafe {
            network: safe.network,
            address: safe.address.to_string(),
            wallet: safe.cosigner.to_string(),
        });
        Ok(known.collect())
    }
}

async fn view(link: &Link, safe: Safe) -> Result<SafeView> {
    Ok(SafeView {
        network: link.network.name().into(),
        address: safe.address.to_string(),
        cosigners: safe.cosigners.iter().map(Address::to_string).collect(),
        threshold: safe.threshold,
        enrolled: link.owner_state(safe.address).await?.is_safe,
        has_guard: safe.has_guard,
    })
}

pub(crate) async fn read_safe(link: &Link, address: Address) -> Result<Safe> {
    Safe::read(&link.rpc, address).await?.ok_or_else(|| {
        let message = format!(
            "{} has no Safe at {address}, or none of a release from 1.3 to 1.5. Check the address and the network.",
            link.network.label
        );
        Failure::new(Code::NotASafe, message)
    })
}

pub(crate) fn check_cosigner(safe: &Safe, wallet: Address) -> Result<()> {
    if safe.cosigners.contains(&wallet) {
        return Ok(());
    }
    let message = format!(
        "Your wallet, {wallet}, isn't a co-signer of the Safe {}. Try another wallet, or another account on it.",
        safe.address
    );
    refuse(Code::NotACosigner, message)
}
