//! The same recipients for several agents.

use aegis_chain::{Act, Receipt, Snapshot};
use aegis_codes::Code;
use aegis_policy::{Recipients, parse_recipients};
use aegis_store::journal::HoldState;
use alloy::primitives::Address;
use async_trait::async_trait;

use super::agents::{checked_agents, whom};
use super::known_faults::{apart_if_frozen, has_them};
use crate::agent::Agent;
use crate::error::{Result, refuse};
use crate::link::{Link, check_not_well_known};
use crate::road::{Finding, Meaning, Means, Payer, Plan, Proposal, Words};
use crate::view::{line, warning};

/// Leaves room, under a transaction's 16.7 million, for long limits and for the statement's wording.
const ORDER_GAS: usize = 10_000_000;
const GAS_PER_ACCOUNT: usize = 135_000;
const GAS_PER_RECIPIENT: usize = 5_500;

pub(super) async fn propose(means: &Means, names: &[String], recipients: &[String]) -> Result<Proposal> {
    let (link, owner, mut agents) = checked_agents(means, names).await?;
    let recipients = parse_recipients(&recipients.join("\n"), link.catalog())?;
    recipients.iter().try_for_each(|&recipient| check_not_well_known(recipient, &link.network))?;
    // In this order a statement names them by number.
    agents.sort_by_key(|(_, state)| state.number);
    let room = ORDER_GAS / link.rpc.dearness().await? as usize;
    let at_once = (room / (GAS_PER_ACCOUNT + GAS_PER_RECIPIENT * recipients.len())).max(1);
    let act = |agents: Vec<&(Agent, Snapshot)>| Act::SetRecipients {
        accounts: agents.iter().map(|(agent, _)| agent.account).collect(),
        version_sum: agents.iter().map(|(_, state)| state.version_in_a_sum()).sum(),
        recipients: recipients.clone(),
    };
    let acts =
        apart_if_frozen(agents.iter().collect(), |(_, state)| state.frozen && has_them(&link), at_once)
            .into_iter()
            .map(act)
            .collect();
    let agents: Vec<_> = agents.into_iter().map(|(agent, _)| agent).collect();
    Ok(Proposal::new(format!("Change whom {} may pay", whom(&agents)), link, owner, agents, acts))
}

/// For an agent that has asked for `payee`.
pub(super) async fn propose_one_more(
    mut link: Link,
    agent: Agent,
    state: &Snapshot,
    payee: Address,
) -> Result<Proposal> {
    check_not_well_known(payee, &link.network)?;
    let policy = link.policy(&state.terms).await?;
    let listed = policy.recipients.listed();
    if policy.recipients == Recipients::Anyone || listed.contains(&payee) {
        return refuse(
            Code::NothingToDo,
            format!("{} may pay that address already. Reject this request.", agent.name),
        );
    }
    let typed: Vec<_> = listed.iter().chain([&payee]).map(Address::to_string).collect();
    let recipients = parse_recipients(&typed.join("\n"), link.catalog())?;
    let act = Act::SetRecipients {
        accounts: vec![agent.account],
        version_sum: state.version_in_a_sum(),
        recipients,
    };
    Ok(Proposal::for_agent(format!("Let {} pay a new address", agent.name), link, agent, vec![act]))
}

#[derive(Debug)]
pub(super) struct SetRecipients {
    pub(super) accounts: Vec<Address>,
    pub(super) recipients: Vec<Address>,
}

#[async_trait]
impl Meaning for SetRecipients {
    async fn words(&self, plan: &mut Plan, _: Payer) -> Result<Words> {
        let Self { accounts, recipients } = self;
        let payees = match recipients.len() {
            0 => "nobody".into(),
            1 => "only 1 address".into(),
            count => format!("only these {count} addresses"),
        };
        let sentence = format!("Lets {} pay {payees}. Every other limit stays.", plan.names_of(accounts));
        let mut words = Words::new("New recipients", sentence);
        words
            .details
            .extend((1..).zip(recipients).map(|(number, to)| line(format!("Recipient {number}"), to)));
        words.details.extend(plan.accounts(accounts));
        let (catalog, known) =
            (plan.link.catalog().clone(), plan.means.records.names(None).await?.addresses());
        for state in plan.link.states(accounts, &[]).await?.into_iter().flatten() {
            let before = plan.link.policy(&state.terms).await?;
            let after = before.with_recipients(recipients.clone())?;
            for change in before.changes_to(&after) {
                if !words.comparison.contains(&change) {
                    words.comparison.push(change);
                }
            }
            for budget in before.budgets().iter().filter(|budget| !after.budgets().contains(budget)) {
                let message = format!(
                    "The limit of {} ends, as that payee is dropped. Listing them again won't bring it back.",
                    before.budget_words(budget)
                );
                let ended = warning("payee_budget_ends", message, false);
                if !words.warnings.contains(&ended) {
                    words.warnings.push(ended);
                }
            }
            let old = before.warnings(&catalog, &known, state.at);
            words.warnings.extend(
                after.warnings(&catalog, &known, state.at).into_iter().filter(|new| !old.contains(new)),
            );
        }
        words.comparison.sort_by_key(|change| !change.looser);
        Ok(words)
    }

    async fn read_back(&self, plan: &Plan, receipt: Option<&Receipt>) -> Result<Finding> {
        let journal = plan.journal().await?;
        let (agents, notes) =
            (self.accounts.iter().filter_map(|&it| plan.agent_at(it)), journal.hold_notes().await?);
        let agents: Vec<_> = agents.map(|agent| agent.id).collect();
        for hold in journal.waiting_holds().await? {
            let adds_payee = notes.get(&hold.id).is_some_and(|note| note.adds_payee);
            if adds_payee && agents.contains(&hold.agent) && self.recipients.contains(&hold.party) {
                journal.settle_hold(&hold.id, HoldState::Approved).await?;
            }
        }
        Ok(Finding::Done(receipt.map(Receipt::block)))
    }
}
