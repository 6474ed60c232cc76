//! What each call for a Nexus account does: its words, and its read-back.

use aegis_chain::{Call, Receipt};
use aegis_nexus::{Contract, Deed, Fate, Module, Session, Withdrawal};
use alloy::primitives::Address;
use async_trait::async_trait;

use super::carry::operations_in;
use super::{APPROVALS_STAY, NexusDetails, nexus_state};
use crate::accounts::elsewhere::{deposit_entry, deposit_words, finding_for, still_held, withdrawal_words};
use crate::agent::Agent;
use crate::entry::Entry;
use crate::error::{Failure, Result};
use crate::link::Link;
use crate::road::{Finding, Meaning, Payer, Plan, Readably, Trail, Words, unknown_step};
use crate::view::{line, warning};

const STILL_APPROVED: &str =
    "A session here could approve spenders, and they can still take those tokens. Withdraw them.";
const SHARED_CHAIN_ID: &str =
    "The practice network has Sepolia's chain id, so this grant would hold for the same account there.";

#[derive(Debug)]
pub(super) struct NexusCall {
    agent: Agent,
    call: Call,
    deed: Deed,
}

impl NexusCall {
    pub(super) fn decode(plan: &Plan, call: Call) -> Result<Self> {
        let agent = plan.sole_agent()?.clone();
        Ok(Self {
            deed: Deed::decode(agent.account, &call).map_err(|cause| unknown_step().because(cause))?,
            agent,
            call,
        })
    }

    /// `handleOps` succeeds even where its operation fails, so the account itself is looked at.
    pub(super) async fn problems(&self, plan: &Plan) -> Result<Vec<String>> {
        let (deed, mut agent) = (&self.deed, plan.sole_agent_now().await?);
        let operation =
            operations_in(&plan.order).map(|(_, operation)| operation).find(|it| it.call() == self.call);
        if let Some(operation) = &operation
            && operation.fate(&plan.link.rpc).await? == Fate::Waiting
        {
            return Err(Failure::stale("The RPC has fallen behind"));
        }
        let mut details: NexusDetails = agent.details()?;
        if let Some((_, grant)) = deed.grant().filter(|(_, grant)| !details.grants.contains(grant)) {
            details.grants.push(grant.clone());
            agent = agent.with_details(&details)?;
            plan.means.roster.save_details(&agent).await?;
        }
        let mut link = plan.link.clone();
        if let Deed::Withdraw(withdrawal) = deed {
            link.learn_assets(withdrawal.tokens.iter().map(|(token, _)| *token).collect()).await;
        }
        let state = nexus_state(&agent, &link).await?;
        let (as_ordered, problem) = match deed {
            Deed::Create { owner, .. } => {
                plan.means.roster.note_created(&agent, String::new()).await?;
                (state.owner == *owner, "has another owner")
            }
            Deed::Deposit { .. } => (true, ""),
            Deed::Install { module, first: None } => {
                (state.modules.contains(module), "doesn't have the module")
            }
            Deed::Install { module, first: Some(grant) } | Deed::Enable { module, grant, .. } => {
                (state.session(*module, grant.permission_id()).is_some(), "doesn't have the session")
            }
            Deed::Remove { sessions } => (
                sessions.iter().all(|&(module, id)| state.session(module, id).is_none()),
                "still has the session",
            ),
            Deed::RemoveAll { .. } => (state.sessions.is_empty(), "still has sessions"),
            Deed::Withdraw(_) => {
                // What was kept back for a bundler's fee stays, as the review said.
                let paid_a_fee = match &operation {
                    Some(it) if !it.max_cost().is_zero() => {
                        matches!(it.fate(&link.rpc).await?, Fate::Succeeded { .. })
                    }
                    _ => false,
                };
                let coin = (!paid_a_fee).then_some((Address::ZERO, state.coin.saturating_add(state.deposit)));
                return Ok(still_held(
                    plan,
                    &agent,
                    &state.tokens.iter().copied().chain(coin).collect::<Vec<_>>(),
                )
                .await);
            }
        };
        Ok((!as_ordered).then(|| format!("{} {problem}", agent.name)).into_iter().collect())
    }

    pub(super) fn entry(&self, link: &Link) -> Trail {
        let entry = match &self.deed {
            Deed::Create { .. } => Entry::new("create", "created its account"),
            Deed::Deposit { amount } => deposit_entry(link, *amount),
            Deed::Install { first: None, .. } => Entry::new("install", "installed the session module"),
            Deed::Install { first: Some(grant), .. } | Deed::Enable { grant, .. } => {
                Entry::new("grant", "granted a session to the key").with(grant.key)
            }
            Deed::Remove { .. } => Entry::new("revoke", "revoked some of its sessions"),
            Deed::RemoveAll { .. } => Entry::new("revoke", "revoked all its sessions"),
            Deed::Withdraw(_) => Entry::new("withdraw", "emptied its account"),
        };
        (Some(self.agent.id), entry)
    }
}

#[async_trait]
impl Meaning for NexusCall {
    async fn words(&self, plan: &mut Plan, _: Payer) -> Result<Words> {
        let (agent, deed) = (&self.agent, self.deed.clone());
        let name = &agent.name;
        let module_line = |module: Module| line("Session module", module.address());
        let removes = matches!(deed, Deed::Remove { .. } | Deed::RemoveAll { .. });
        let mut words = match deed {
            Deed::Deposit { amount } => return Ok(deposit_words(plan, agent, amount)),
            Deed::Withdraw(Withdrawal { to, coin, tokens, deposit }) => {
                let amounts = [vec![(Address::ZERO, coin.saturating_add(deposit))], tokens].concat();
                return withdrawal_words(plan, agent, to, &amounts).await;
            }
            Deed::Create { owner, .. } => {
                let sentence =
                    "Creates a Nexus 1.0.2 account that only your wallet controls. It has no session yet.";
                Words { details: vec![line("Owner", owner)], ..Words::new("Create the account", sentence) }
            }
            Deed::Install { module, first: None } => {
                let sentence = format!("Lets {name} have sessions. It grants none.");
                Words { details: vec![module_line(module)], ..Words::new("Install the module", sentence) }
            }
            Deed::Install { module, first: Some(grant) } | Deed::Enable { module, grant, .. } => {
                plan.link.learn_assets(grant.caps.iter().map(|cap| cap.token).collect()).await;
                let catalog = plan.link.catalog();
                let mut warnings = grant.warnings(catalog, plan.link.now().await?);
                // The account's address and its operations' hashes are the same on every chain with this id.
                warnings.extend(
                    plan.link.network.practice.then(|| warning("valid_on_sepolia", SHARED_CHAIN_ID, false)),
                );
                Words {
                    details: [grant.details(catalog), vec![module_line(module)]].concat(),
                    warnings,
                    ..Words::new("Grant the session", grant.sentence(catalog))
                }
            }
            Deed::Remove { sessions } => Words {
                details: sessions.iter().map(|(_, id)| line("Session", id)).collect(),
                ..Words::new(
                    "Revoke",
                    format!("Ends {} of the sessions of {name}, for good.", sessions.len()),
                )
            },
            Deed::RemoveAll { .. } => Words::new(
                "Revoke",
                format!("Ends every session of {name}, for good. The money stays yours, in the account."),
            ),
        };
        if removes && nexus_state(agent, &plan.link).await?.sessions.iter().any(Session::approves) {
            words.warnings.push(warning(APPROVALS_STAY, STILL_APPROVED, false));
        }
        words.details.insert(0, line("Account", agent.account));
        Ok(words)
    }

    async fn read_back(&self, plan: &Plan, receipt: Option<&Receipt>) -> Result<Finding> {
        Ok(finding_for(plan, self.problems(plan).await?, receipt.map(Receipt::block)))
    }

    async fn trail(&self, plan: &Plan) -> Result<Option<Trail>> {
        Ok(Some(self.entry(&plan.link)))
    }

    /// Any key may ask the factory, and a device couldn't show that call.
    fn readably(&self, _: &Plan) -> Readably {
        if self.call.to == Contract::Factory.address() { Readably::ByGuardian } else { Readably::AsItIs }
    }
}
