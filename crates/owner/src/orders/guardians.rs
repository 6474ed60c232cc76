//! Who may freeze an owner's agents. Each hub keeps its own list.

use aegis_chain::Act;
use aegis_codes::Code;
use aegis_policy::{joined, parse_address};
use alloy::primitives::Address;
use async_trait::async_trait;

use crate::entry::Entry;
use crate::error::{Result, refuse};
use crate::road::{Meaning, Means, Payer, Plan, Proposal, Trail, Words};
use crate::view::line;

/// A blank address is this computer's guardian.
pub(super) async fn propose(
    means: &Means,
    network: &str,
    owner: &str,
    address: &str,
    remove: bool,
) -> Result<Proposal> {
    let link = means.networks.reach(network).await?;
    let owner = parse_address(owner, link.catalog())?;
    let (mut hubs, mut deployments) =
        (Vec::new(), means.records.deployments_of(link.network.name(), owner).await?);
    deployments.extend(means.networks.deployments(&link.network)?);
    for deployment in deployments {
        hubs.push(link.on(deployment)?.checked().await?);
    }
    hubs.retain(|hub| hub.missing.is_empty());
    if hubs.is_empty() {
        return refuse(Code::NoAccount, format!("Set up an agent on {} first.", link.network.label));
    }
    let address = match address.trim() {
        "" => means.guardians.get(&link.network)?.address(),
        text => parse_address(text, link.catalog())?,
    };
    let mut changes = Vec::new();
    for hub in hubs {
        let mut guardians = hub.contracts.guardians(&hub.rpc, owner).await?;
        if guardians.contains(&address) == remove {
            guardians.retain(|guardian| *guardian != address);
            guardians.extend((!remove).then_some(address));
            changes.push((hub.deployment, Act::SetGuardians(guardians)));
        }
    }
    let mut changes = changes.into_iter();
    let Some((first, act)) = changes.next() else {
        let standing = if remove { "isn't one of this owner's guardians" } else { "is a guardian already" };
        return refuse(Code::NothingToDo, format!("{address} {standing}."));
    };
    let title = if remove { "Remove a guardian" } else { "Add a guardian" };
    let proposal = Proposal::new(title.into(), link.on(first)?, owner, Vec::new(), vec![act]);
    Ok(Proposal { on_other_hubs: changes.collect(), ..proposal })
}

#[derive(Debug)]
pub(super) struct SetGuardians(pub(super) Vec<Address>);

#[async_trait]
impl Meaning for SetGuardians {
    async fn words(&self, _: &mut Plan, _: Payer) -> Result<Words> {
        let guardians = &self.0;
        let keys: Vec<_> = guardians.iter().map(Address::to_string).collect();
        let sentence = match keys.len() {
            0 => "Leaves no guardian: only you, with your wallet, can then freeze your agents.".into(),
            _ => format!(
                "Besides you, only {} can then freeze your agents. A guardian can do nothing else.",
                joined(&keys)
            ),
        };
        let details = guardians.iter().map(|guardian| line("Guardian", guardian)).collect();
        Ok(Words { details, ..Words::new("Set the guardians", sentence) })
    }

    async fn trail(&self, _: &Plan) -> Result<Option<Trail>> {
        Ok(Some((None, Entry::new("guardians", "changed the guardians"))))
    }

    fn guardian(&self) -> Option<Address> {
        self.0.last().copied()
    }
}
