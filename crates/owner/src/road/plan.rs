//! An order that is ready to be reviewed and carried out.

use std::collections::BTreeMap;
use std::sync::Arc;

use aegis_chain::{Act, Priced, Statement};
use aegis_codes::Code;
use aegis_policy::{Warning, joined};
use aegis_store::journal::{Journal, OrderRecord, StepRecord};
use alloy::primitives::{Address, U256};
use uuid::Uuid;

use super::author::{Author, Doer, Meaning, Means};
use super::safe::OwningSafe;
use super::step::{Step, unknown_step};
use super::stuck::Replacement;
use crate::agent::Agent;
use crate::error::{Failure, Result};
use crate::keyring::Secrets;
use crate::link::Link;
use crate::records::Enrolled;
use crate::view::line;
use crate::{Line, Remedy};

#[derive(Debug)]
pub(crate) struct Plan {
    pub(crate) means: Arc<Means>,
    pub(super) author: Arc<dyn Author>,
    /// It begins with the order's id.
    pub(super) review_id: String,
    pub(crate) order: OrderRecord,
    /// False until the owner accepts the review of a new order.
    pub(super) journaled: bool,
    pub(super) steps: Vec<Step>,
    /// By step: the owner's unsigned transactions, the messages of statements, and the guardian's fees.
    pub(super) priced: BTreeMap<usize, Priced>,
    pub(super) messages: BTreeMap<usize, String>,
    pub(super) guardian_fees: BTreeMap<usize, U256>,
    pub(crate) link: Link,
    /// `None` for a request to a service alone.
    pub(super) wallet: Option<Enrolled>,
    /// The owner, if that is a Safe. The wallet is then one of its co-signers.
    pub(super) safe: Option<OwningSafe>,
    pub(crate) agents: Vec<Agent>,
    pub(crate) secrets: Option<Secrets>,
    pub(super) replacement: Option<Replacement>,
    pub(super) warnings: Vec<Warning>,
}

impl Plan {
    pub(super) fn steps(&self) -> impl Iterator<Item = (usize, &StepRecord, &Step)> {
        self.order
            .steps
            .iter()
            .zip(&self.steps)
            .enumerate()
            .map(|(position, (record, step))| (position, record, step))
    }

    /// What its steps do, but for tasks.
    pub(crate) fn is_resumed(&self) -> bool {
        self.journaled
    }

    pub(crate) fn acts(&self) -> impl Iterator<Item = Act> {
        self.steps.iter().filter_map(|step| step.act().ok()?)
    }

    pub(super) fn meaning(&self, act: Act) -> Result<Box<dyn Meaning>> {
        self.author.meaning(self, act)
    }

    /// `None` for a task.
    pub(super) fn meaning_of(&self, step: &Step) -> Result<Option<Box<dyn Meaning>>> {
        step.act()?.map(|act| self.meaning(act)).transpose()
    }

    pub(super) async fn find_wallet(&mut self) -> Result<()> {
        self.wallet = match self.means.wallets.owner_on(&self.link, self.signer()).await {
            Err(_) if self.steps.iter().all(|step| step.doer() == Doer::Service) => None,
            wallet => Some(wallet?),
        };
        Ok(())
    }

    /// The address of the wallet that signs on this computer.
    pub(crate) fn signer(&self) -> Address {
        self.safe.as_ref().map_or(self.order.owner, |safe| safe.cosigner)
    }

    pub(super) fn wallet(&self) -> Result<&Enrolled> {
        self.wallet.as_ref().ok_or_else(unknown_step)
    }

    pub(crate) async fn journal(&self) -> Result<&Journal> {
        self.means.records.journal().await
    }

    pub(super) fn is_cancelling(&self) -> bool {
        self.replacement.as_ref().is_some_and(|replacement| replacement.remedy == Remedy::Cancel)
    }

    /// How many device messages a statement takes.
    pub(super) fn parts(&self, statement: &Statement) -> usize {
        self.steps.iter().filter(|step| !step.is_guardians() && step.statement() == Some(statement)).count()
    }

    /// Of an order that has only one.
    pub(crate) fn sole_agent(&self) -> Result<&Agent> {
        self.agents.first().ok_or_else(unknown_step)
    }

    /// The same as the journal has it now, which earlier steps may have changed.
    pub(crate) async fn sole_agent_now(&self) -> Result<Agent> {
        self.means.records.agents_by_id(&[self.sole_agent()?.id]).await?.pop().ok_or_else(unknown_step)
    }

    pub(crate) fn agent(&self, id: Uuid) -> Result<&Agent> {
        let agent = self.agents.iter().find(|agent| agent.id == id);
        agent
            .ok_or_else(|| Failure::new(Code::UnknownAgent, "This order's agent is gone. Discard the order."))
    }

    pub(crate) fn agent_at(&self, account: Address) -> Option<&Agent> {
        self.agents.iter().find(|agent| agent.account == account)
    }

    /// An agent's name, where the account is one of this order's.
    pub(crate) fn name_of(&self, account: Address) -> String {
        self.agent_at(account).map_or_else(|| account.to_string(), |agent| agent.name.clone())
    }

    pub(crate) fn accounts(&self, accounts: &[Address]) -> Vec<Line> {
        accounts.iter().map(|&account| line(self.name_of(account), account)).collect()
    }

    pub(crate) fn names_of(&self, accounts: &[Address]) -> String {
        joined(&accounts.iter().map(|&account| self.name_of(account)).collect::<Vec<_>>())
    }
}
