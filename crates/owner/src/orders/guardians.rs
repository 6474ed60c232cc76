//! Who may freeze an owner's agents. Each hub keeps its own list.

use aegis_chain::{Act, Deployment, OwnerState};
use aegis_codes::Code;
use aegis_policy::{joined, parse_address};
use alloy::primitives::Address;
use async_trait::async_trait;

use crate::entry::Entry;
use crate::error::{Result, refuse};
use crate::link::Link;
use crate::road::{Meaning, Means, Payer, Plan, Proposal, Trail, Words};
use crate::view::line;

pub(super) const MAX_GUARDIANS: usize = 8;
const ONE_STOP: &str = "the stop of the newer contracts, so that one transfer to it stops all your agents";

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
    let used = deployments.clone();
    deployments.extend(means.networks.deployments(&link.network)?);
    for deployment in deployments {
        let hub = link.on(deployment)?.checked().await?;
        // A hub where the owner has nothing would only cost a confirmation.
        if hub.missing.is_empty()
            && (used.contains(&deployment)
                || (used.is_empty() && deployment == link.deployment)
                || !hub.contracts.accounts_of(&hub.rpc, owner).await?.is_empty())
        {
            hubs.push(hub);
        }
    }

    if hubs.is_empty() {
        return refuse(Code::NoAccount, format!("Set up an agent on {} first.", link.network.label));
    }
    let address = match address.trim() {
        "" => means.guardians.get(&link.network)?.address(),
        text => parse_address(text, link.catalog())?,
    };
    let mut changes = Vec::new();
    for hub in hubs {
        let (mut guardians, known) = tokio::try_join!(
            async { Ok(hub.contracts.guardians(&hub.rpc, owner).await?) },
            hub.owner_state(owner)
        )?;
        if guardians.contains(&address) == remove {
            guardians.retain(|guardian| *guardian != address);
            guardians.extend((!remove).then_some(address));
            changes.push((hub.deployment, hub.contracts.pinned(Act::SetGuardians(guardians), &known.pins)));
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

/// For an owner with agents of version 1 who is getting one of version 2. Their guardians there become guardians here,
/// and the stop of version 2 becomes one there, so that one transfer stops them all. Gives the act for `link`'s hub,
/// and those for the old one.
pub(super) async fn guard_both_versions(
    means: &Means,
    link: &Link,
    owner: Address,
    known: &OwnerState,
) -> Result<(Option<Act>, Vec<(Deployment, Act)>)> {
    let (Some(old), Some(stops)) = (link.deployment.predecessor(), link.contracts.stops()) else {
        return Ok((None, Vec::new()));
    };
    let agents = means.records.own_agents_on(link.network.name()).await?;
    if !agents
        .iter()
        .any(|agent| (agent.owner, agent.deployment) == (owner, old) && agent.last_read.is_some())
    {
        return Ok((None, Vec::new()));
    }
    let mut theirs = old.contracts()?.guardians(&link.rpc, owner).await?;
    let ours = means.guardians.get(&link.network)?.address();
    let others = Vec::from_iter(theirs.iter().copied().filter(|guardian| ![ours, stops].contains(guardian)));
    // Only the first time: a list that the owner has changed since is as they want it. A creation adds our own.
    let here = (known.pins.guardians == 0 && !others.is_empty() && others.len() < MAX_GUARDIANS)
        .then(|| link.contracts.pinned(Act::SetGuardians(others), &known.pins));
    let is_to_be_named = !theirs.contains(&stops) && theirs.len() < MAX_GUARDIANS;
    theirs.insert(0, stops);
    Ok((here, Vec::from_iter(is_to_be_named.then_some((old, Act::SetGuardians(theirs))))))
}

#[derive(Debug)]
pub(super) struct SetGuardians(pub(super) Vec<Address>);

#[async_trait]
impl Meaning for SetGuardians {
    async fn words(&self, plan: &mut Plan, _: Payer) -> Result<Words> {
        let guardians = &self.0;
        let keys: Vec<_> = guardians.iter().map(Address::to_string).collect();
        let sentence = match keys.len() {
            0 => "Leaves no guardian: only you, with your wallet, can then freeze your agents.".into(),
            _ => format!(
                "Besides you, only {} can then freeze your agents. A guardian can do nothing else.",
                joined(&keys)
            ),
        };
        let stops = Deployment::second(plan.link.network.practice).contracts()?.stops();
        let detail = |&guardian: &Address| match Some(guardian) == stops {
            true => line("Guardian", format!("{guardian}, {ONE_STOP}")),
            false => line("Guardian", guardian),
        };
        let details = guardians.iter().map(detail).collect();
        Ok(Words { details, ..Words::new("Set the guardians", sentence) })
    }

    async fn trail(&self, _: &Plan) -> Result<Option<Trail>> {
        Ok(Some((None, Entry::new("guardians", "changed the guardians"))))
    }

    fn guardian(&self) -> Option<Address> {
        self.0.last().copied()
    }
}
