//! The new owner's part: accepting, and taking the accounts over once the delay has passed.

use aegis_chain::{Act, LaterAct, Receipt, Snapshot};
use aegis_codes::Code;
use alloy::primitives::{Address, U256};
use async_trait::async_trait;
use jiff::Timestamp;

use super::proposal;
use crate::agent::Agent;
use crate::entry::Entry;
use crate::error::{Result, refuse};
use crate::orders::guardians::MAX_GUARDIANS;
use crate::orders::read_back::{Afterwards, unless};
use crate::road::{Finding, Meaning, Means, Payer, Plan, Proposal, Readably, Trail, Words};
use crate::team::{ACCOUNTS_PER_HANDOVER, TeamHub, in_words};
use crate::view::{line, warning};

const WHAT_STAYS: &str = "The old owner's members, recovery address and guardians don't come along. Each agent keeps \
    its key: if someone else may hold that, rotate it and don't just unfreeze it. Print a new stop card.";

pub(super) fn propose_accepting(hub: TeamHub, heir: Address) -> Result<Proposal> {
    if hub.change_to(heir)?.accepted {
        return refuse(Code::NothingToDo, "This wallet has accepted already.");
    }
    let owner = hub.owner;
    Ok(proposal("Agree to become the owner", hub, heir, &LaterAct::AcceptOwnership { owner }))
}

/// It also names this computer's guardian, without which Stop all would need the device.
pub(super) async fn propose(means: &Means, hub: TeamHub, heir: Address) -> Result<Proposal> {
    let change = hub.change_to(heir)?;
    if !change.accepted {
        return refuse(Code::NotReady, "This wallet has to accept first (aegis-owner owner accept).");
    }
    hub.check_ready(&change).await?;
    let (ours, theirs) =
        (means.guardians.get(&hub.link.network)?.address(), hub.link.owner_state(heir).await?);
    let naming = (!theirs.guardians.contains(&ours) && theirs.guardians.len() < MAX_GUARDIANS).then(|| {
        hub.link
            .contracts
            .pinned(Act::SetGuardians([theirs.guardians.as_slice(), &[ours]].concat()), &theirs.pins)
    });
    let act = LaterAct::HandOver { owner: hub.owner, count: U256::from(ACCOUNTS_PER_HANDOVER) };
    let mut proposal = proposal("Take over the agents", hub, heir, &act);
    proposal.acts.splice(..0, naming);
    Ok(proposal)
}

/// For agents that the chain shows as `heir`'s. Their names, keys and history stay as they are.
pub(crate) async fn follow_owner(means: &Means, agents: &[Agent], heir: Address) -> Result<()> {
    // Even with none: a crash may have come between the journal and the roster.
    let ids: Vec<_> = agents.iter().map(|agent| agent.id).collect();
    means.records.journal().await?.note_owner(&ids, heir).await?;
    // A stop in the old owner's name can't hold them any more, and would be sent again and again.
    for agent in agents {
        means.stops.release(&agent.network, agent.whose(), &[agent.account], Timestamp::now());
    }
    means.roster.write().await
}

#[derive(Debug)]
pub(super) struct Accept(pub(super) Address);

#[async_trait]
impl Meaning for Accept {
    async fn words(&self, plan: &mut Plan, _: Payer) -> Result<Words> {
        let sentence = format!(
            "Agrees that this wallet becomes the owner of all the agents of {}. They change hands in a step of their own, once the delay is over.",
            self.0
        );
        let mut words = Words::new("Agree to become the owner", sentence);
        words.details.push(line("Present owner", self.0));
        let change = plan.link.owner_state(self.0).await?.succession;
        words.details.extend(change.map(|change| line("The delay ends", in_words(change.ready_at))));
        Ok(words)
    }

    async fn trail(&self, _: &Plan) -> Result<Option<Trail>> {
        Ok(Some((None, Entry::new("owner", "agreed to take over the agents of").with(self.0))))
    }
}

#[derive(Debug)]
pub(super) struct HandOver {
    pub(super) owner: Address,
    pub(super) count: U256,
}

#[async_trait]
impl Meaning for HandOver {
    async fn words(&self, plan: &mut Plan, _: Payer) -> Result<Words> {
        let (link, owner) = (&plan.link, self.owner);
        let left = async { Ok(link.contracts.accounts_still_of(&link.rpc, owner).await?.len()) };
        let (known, left) = tokio::try_join!(link.owner_state(owner), left)?;
        let which = if U256::from(left) > self.count {
            format!("{} of the {left}", self.count)
        } else {
            "all the".into()
        };
        let sentence = format!(
            "Hands {which} agents of {owner} to their new owner. Each arrives frozen, at the same address, with its money and limits."
        );
        let mut words = Words::new("Take over the agents", sentence);
        words.details.extend(known.succession.map(|change| line("New owner", change.heir)));
        words.warnings.push(warning("after_handover", WHAT_STAYS, false));
        Ok(words)
    }

    async fn read_back(&self, plan: &Plan, receipt: Option<&Receipt>) -> Result<Finding> {
        let (link, heir) = (&plan.link, plan.order.owner);
        let accounts = link.contracts.accounts_of(&link.rpc, self.owner).await?;
        let states = Afterwards::of(plan, receipt).await?.states(&accounts).await?;
        let is_theirs = |(account, state): (Address, Option<Snapshot>)| {
            state.filter(|state| state.owner == heir).map(|_| account)
        };
        let arrived: Vec<_> = accounts.into_iter().zip(states).filter_map(is_theirs).collect();
        let mut agents = plan.means.records.own_agents_on(&plan.order.network).await?;
        agents.retain(|agent| agent.owner != heir && arrived.contains(&agent.account));
        follow_owner(&plan.means, &agents, heir).await?;
        let problems = unless(!arrived.is_empty(), format!("no agent of {} is this wallet's", self.owner));
        Ok(Finding::unless(problems, receipt.map(Receipt::block)))
    }

    async fn trail(&self, _: &Plan) -> Result<Option<Trail>> {
        Ok(Some((None, Entry::new("owner", "took over agents of").with(self.owner))))
    }

    fn readably(&self, _: &Plan) -> Readably {
        Readably::ByGuardian
    }
}
