//! Asking for a new owner, the recovery address that may ask too, and the owner's veto.

use aegis_chain::LaterAct;
use aegis_codes::Code;
use aegis_policy::{Warning, joined};
use alloy::primitives::Address;
use async_trait::async_trait;

use super::{check_not_guardian, lookalike, outsider, proposal};
use crate::entry::Entry;
use crate::error::{Result, refuse};
use crate::road::{Meaning, Means, Payer, Plan, Proposal, Trail, Words};
use crate::team::TeamHub;
use crate::view::{line, warning};

const RECOVERYS_POWER: &str = "Whoever holds the recovery address's key can take all your agents and their money, \
    unless you cancel within 14 days. Keep it as safe as your own, and keep the app or `aegis-owner watch` running.";
const ALL_GOES: &str = "The new owner gets every agent on this network and all that their accounts hold, and the \
    present owner can then do nothing with them.";
const MAY_ASK_AGAIN: &str = "Your recovery address asked for this, and can ask again. If you didn't expect it, remove or replace that address next.";

pub(super) async fn propose_recovery(means: &Means, hub: TeamHub, address: Option<&str>) -> Result<Proposal> {
    let mut recovery = None;
    if let Some(text) = address {
        let address = outsider(means, &hub, text, "the recovery address").await?;
        check_not_guardian(means, &hub, address, "the recovery address")?;
        recovery = Some(address);
    }
    if recovery == hub.known.recovery {
        let message = recovery.map_or("There is no recovery address.".into(), |address| {
            format!("{address} is the recovery address already.")
        });
        return refuse(Code::NothingToDo, message);
    }
    let title = if recovery.is_some() { "Name a recovery address" } else { "Remove the recovery address" };
    let (owner, version) = (hub.owner, hub.known.team_version);
    Ok(proposal(
        title,
        hub,
        owner,
        &LaterAct::SetRecovery { version, recovery: recovery.unwrap_or_default() },
    ))
}

/// `wallet` is the owner's, or their recovery address.
pub(super) async fn propose_change(
    means: &Means,
    hub: TeamHub,
    wallet: Address,
    to: &str,
) -> Result<Proposal> {
    let (owner, by_recovery) = (hub.owner, wallet != hub.owner);
    if by_recovery && hub.known.recovery != Some(wallet) {
        return refuse(Code::NotRecovery, format!("{wallet} isn't the recovery address of {owner}."));
    }
    let heir = outsider(means, &hub, to, "the new owner").await?;
    check_not_guardian(means, &hub, heir, "the new owner")?;
    if hub.accounts().is_empty() {
        return refuse(Code::NoAccount, format!("{owner} has handed over all their agents already."));
    }
    // Asking again would only start the delay again.
    if hub.known.succession.is_some_and(|it| (it.heir, it.by_recovery) == (heir, by_recovery)) {
        let message =
            format!("{heir} is named already. That wallet goes on from here (aegis-owner owner accept).");
        return refuse(Code::NothingToDo, message);
    }
    let act = match by_recovery {
        true => LaterAct::Recover { owner, heir },
        false => LaterAct::NameHeir { version: hub.known.team_version, heir },
    };
    Ok(proposal("Name a new owner", hub, wallet, &act))
}

pub(super) fn propose_cancelling(hub: TeamHub) -> Result<Proposal> {
    let owner = hub.owner;
    if hub.known.succession.is_none() {
        return refuse(Code::NoOwnerChange, format!("No change of owner stands for the agents of {owner}."));
    }
    Ok(proposal("Cancel the change of owner", hub, owner, &LaterAct::CancelSuccession))
}

/// A change of owner leaves those behind.
async fn older_agents(plan: &Plan, owner: Address) -> Result<Option<Warning>> {
    let agents = plan.means.records.own_agents_on(&plan.order.network).await?.into_iter();
    let older = agents.filter(|agent| agent.owner == owner && agent.deployment != plan.link.deployment);
    let names: Vec<_> = older.map(|agent| agent.record.name).collect();
    let message = format!(
        "This doesn't cover agents on older contracts, which can never change owner: {}. The owner can move them first (aegis-owner upgrade).",
        joined(&names)
    );
    Ok((!names.is_empty()).then(|| warning("older_agents", message, true)))
}

/// Zero is nobody.
#[derive(Debug)]
pub(super) struct SetRecovery(pub(super) Address);

#[async_trait]
impl Meaning for SetRecovery {
    async fn words(&self, plan: &mut Plan, _: Payer) -> Result<Words> {
        if self.0.is_zero() {
            let sentence = "Nobody can then ask for a new owner but you, so a lost wallet loses the agents' money. \
                Any change that the recovery address asked for is cancelled.";
            return Ok(Words::new("Remove the recovery address", sentence));
        }
        let sentence = format!(
            "Lets {} name a new owner for all your agents on this network, should you lose your wallet. That takes 14 days, in which you can cancel it.",
            self.0
        );
        let mut words = Words::new("Name a recovery address", sentence);
        words.details.push(line("Recovery address", self.0));
        words.warnings.push(warning("recovery_power", RECOVERYS_POWER, true));
        words.warnings.extend(lookalike(plan, self.0).await?);
        words.warnings.extend(older_agents(plan, plan.order.owner).await?);
        Ok(words)
    }

    async fn trail(&self, _: &Plan) -> Result<Option<Trail>> {
        let entry = match self.0 {
            Address::ZERO => Entry::new("recovery", "removed the recovery address"),
            address => Entry::new("recovery", "named the recovery address").with(address),
        };
        Ok(Some((None, entry)))
    }
}

#[derive(Debug)]
pub(super) struct NameHeir {
    pub(super) heir: Address,
    /// The owner, where it is their recovery address that asks.
    pub(super) recovered: Option<Address>,
}

#[async_trait]
impl Meaning for NameHeir {
    async fn words(&self, plan: &mut Plan, _: Payer) -> Result<Words> {
        let (heir, owner) = (self.heir, self.recovered.unwrap_or(plan.order.owner));
        let days = if self.recovered.is_some() { 14 } else { 2 };
        let sentence = format!(
            "After {days} days, {heir} can take over all the agents of {owner}. That wallet has to accept. Until it takes over, the agents go on and the present owner can cancel."
        );
        let mut words = Words::new("Name a new owner", sentence);
        words.details = vec![line("New owner", heir), line("Present owner", owner)];
        words.warnings.push(warning("new_owner", ALL_GOES, true));
        words.warnings.extend(lookalike(plan, heir).await?);
        words.warnings.extend(older_agents(plan, owner).await?);
        if let Some(earlier) = plan.link.owner_state(owner).await?.succession {
            let message =
                format!("This replaces the change to {}, and the delay starts again.", earlier.heir);
            words.warnings.push(warning("replaces_change", message, false));
        }
        Ok(words)
    }

    async fn trail(&self, _: &Plan) -> Result<Option<Trail>> {
        Ok(Some((None, Entry::new("owner", "named the new owner").with(self.heir))))
    }
}

#[derive(Debug)]
pub(super) struct Cancel;

#[async_trait]
impl Meaning for Cancel {
    async fn words(&self, plan: &mut Plan, _: Payer) -> Result<Words> {
        let mut words =
            Words::new("Cancel the change of owner", "Your agents stay yours, and go on as they are.");
        if let Some(change) = plan.link.owner_state(plan.order.owner).await?.succession {
            words.details.push(line("They were to go to", change.heir));
            words.warnings.extend(change.by_recovery.then(|| warning("may_ask_again", MAY_ASK_AGAIN, false)));
        }
        Ok(words)
    }

    async fn trail(&self, _: &Plan) -> Result<Option<Trail>> {
        Ok(Some((None, Entry::new("owner", "cancelled the change of owner"))))
    }
}
