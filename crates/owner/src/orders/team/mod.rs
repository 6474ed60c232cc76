//! The orders about an owner's members, and about who the owner is.

mod as_member;
mod handover;
mod members;
mod succession;

use aegis_chain::LaterAct;
use aegis_codes::Code;
use aegis_policy::{Warning, parse_address};
use alloy::primitives::Address;

pub(super) use self::as_member::propose_approval;
pub(crate) use self::handover::follow_owner;
use crate::TeamOrder;
use crate::error::{Result, refuse};
use crate::link::check_not_well_known;
use crate::road::{Meaning, Means, Plan, Proposal, unknown_step};
use crate::team::{TeamHub, other_owner};
use crate::view::warning;

pub(super) async fn propose(
    means: &Means,
    network: &str,
    wallet: &str,
    order: &TeamOrder,
) -> Result<Proposal> {
    let network = means.networks.get(network)?;
    let wallet = parse_address(wallet, &network.catalog)?;
    let owner = match order {
        TeamOrder::FreezeAsMember { owner }
        | TeamOrder::RecoverOwner { owner, .. }
        | TeamOrder::AcceptChange { owner }
        | TeamOrder::TakeOver { owner } => other_owner(&means.records, &network, owner, wallet).await?,
        _ => wallet,
    };
    let hub = TeamHub::of(&means.records, &means.networks, network.name(), owner).await?;
    match order {
        TeamOrder::AddMember { address, freeze, each, daily } => {
            members::propose_adding(means, hub, address, *freeze, (each, daily)).await
        }
        TeamOrder::RemoveMember { address } => members::propose_removal(means, hub, address).await,
        TeamOrder::FreezeAsMember { .. } => as_member::propose_freeze(hub, wallet),
        TeamOrder::SetRecovery { address } => {
            succession::propose_recovery(means, hub, address.as_deref()).await
        }
        TeamOrder::ChangeOwner { to } | TeamOrder::RecoverOwner { to, .. } => {
            succession::propose_change(means, hub, wallet, to).await
        }
        TeamOrder::CancelChange => succession::propose_cancelling(hub),
        TeamOrder::AcceptChange { .. } => handover::propose_accepting(hub, wallet),
        TeamOrder::TakeOver { .. } => handover::propose(means, hub, wallet).await,
    }
}

pub(super) fn meaning(act: LaterAct) -> Result<Box<dyn Meaning>> {
    Ok(match act {
        LaterAct::SetMember { member, .. } => Box::new(members::SetMember(member)),
        LaterAct::RemoveMember(key) => Box::new(members::RemoveMember(key)),
        LaterAct::StopFor { owner } => Box::new(as_member::StopFor(owner)),
        LaterAct::SetRecovery { recovery, .. } => Box::new(succession::SetRecovery(recovery)),
        LaterAct::NameHeir { heir, .. } => Box::new(succession::NameHeir { heir, recovered: None }),
        LaterAct::Recover { owner, heir } => Box::new(succession::NameHeir { heir, recovered: Some(owner) }),
        LaterAct::CancelSuccession => Box::new(succession::Cancel),
        LaterAct::AcceptOwnership { owner } => Box::new(handover::Accept(owner)),
        LaterAct::HandOver { owner, count } => Box::new(handover::HandOver { owner, count }),
        _ => return Err(unknown_step()),
    })
}

/// An order of one act, which `wallet` signs.
fn proposal(title: &str, hub: TeamHub, wallet: Address, act: &LaterAct) -> Proposal {
    let acts = vec![hub.link.contracts.later(act)];
    Proposal::new(title.into(), hub.link, wallet, Vec::new(), acts)
}

/// An address that is to get some power over the owner's agents. `role` is as in "a member".
async fn outsider(means: &Means, hub: &TeamHub, text: &str, role: &str) -> Result<Address> {
    let address = parse_address(text, hub.link.catalog())?;
    check_not_well_known(address, &hub.link.network)?;
    let agents = means.records.all_agents().await?;
    let what = if address == hub.owner {
        "the owner's own address".into()
    } else if let Some(agent) = agents.iter().find(|agent| [agent.signer, agent.account].contains(&address)) {
        format!("the {} of {}", if agent.signer == address { "key" } else { "account" }, agent.name)
    } else {
        return Ok(address);
    };
    refuse(Code::UnfitForRole, format!("{address} is {what}, so it can't be {role}."))
}

/// For a key that lies unprotected on this computer, where an agent may read it.
fn check_not_guardian(means: &Means, hub: &TeamHub, address: Address, role: &str) -> Result<()> {
    if means.guardians.get(&hub.link.network)?.address() != address {
        return Ok(());
    }
    let message =
        format!("{address} is this computer's guardian, whose key has no passphrase, so it can't be {role}.");
    refuse(Code::UnfitForRole, message)
}

async fn lookalike(plan: &Plan, address: Address) -> Result<Option<Warning>> {
    let doubt = plan.means.records.names(Some(&plan.link.network)).await?.doubt(address);
    Ok(doubt.map(|doubt| warning("lookalike_address", doubt, true)))
}
