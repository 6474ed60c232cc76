//! An order's steps, and how the journal keeps them.

use std::ops::Range;
use std::sync::Arc;

use aegis_chain::{Act, Call, Contracts, Deployment, Statement};
use aegis_codes::Code;
use aegis_store::journal::{OrderRecord, StepRecord};
use alloy::eips::BlockId;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::author::{Author, Doer, Task};
use super::confirm::SignedTransaction;
use crate::agent::first_deployment;
use crate::error::{Failure, Result};
use crate::link::Link;

#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub(super) deployment: Deployment,
    pub(super) action: Doing,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub(crate) enum Doing {
    /// A transaction from the owner's wallet.
    Call(Call),
    /// The owner signs one device message of a statement.
    Statement { statement: Statement, part: usize },
    /// The guardian sends a statement, with the signatures of the steps before.
    Relay {
        statement: Statement,
        /// Which of the order's accounts, where they are too many for one transaction.
        page: Option<Range<usize>>,
    },
    /// A transaction of the guardian's own.
    Errand(Call),
    /// A Safe's other co-signers sign the statements before it.
    Cosigning,
    /// A call of a Safe's own. Those that stand together are one batch for its Transaction Builder.
    SafeCall(Call),
    #[serde(skip)]
    Task(Arc<dyn Task>),
}

/// A step as the journal keeps it.
#[derive(Debug, Deserialize, Serialize)]
pub(crate) struct StoredStep {
    pub(crate) kind: String,
    /// `None` in an order of release 0.1.0's.
    deployment: Option<Deployment>,
    #[serde(flatten)]
    fields: Value,
}

impl StoredStep {
    pub(crate) fn new(kind: &str, fields: &impl Serialize) -> Result<Self> {
        Ok(Self { kind: kind.into(), deployment: None, fields: serde_json::to_value(fields)? })
    }

    pub(crate) fn of(record: &StepRecord) -> Result<Self> {
        Ok(serde_json::from_str(&record.intent)?)
    }

    /// `None` if it is of another kind.
    pub(crate) fn read<T: DeserializeOwned>(&self, kind: &str) -> Result<Option<T>> {
        Ok((self.kind == kind).then(|| T::deserialize(&self.fields)).transpose()?)
    }
}

impl Doing {
    pub(crate) fn task(task: impl Task + 'static) -> Self {
        Self::Task(Arc::new(task))
    }
}

impl Step {
    pub(super) fn all_of(order: &OrderRecord, author: &dyn Author) -> Result<Vec<Self>> {
        let read = |record: &StepRecord| {
            let stored = StoredStep::of(record)?;
            let action = match author.task(&stored)? {
                Some(task) => Doing::Task(task),
                None => serde_json::from_str(&record.intent)?,
            };
            Ok(Self {
                deployment: stored.deployment.unwrap_or_else(|| first_deployment(&order.network)),
                action,
            })
        };
        order.steps.iter().map(read).collect()
    }

    pub(super) fn unsigned(&self) -> Result<StepRecord> {
        let stored = match &self.action {
            Doing::Task(task) => task.stored()?,
            action => serde_json::from_value(serde_json::to_value(action)?)?,
        };
        let intent = serde_json::to_string(&StoredStep { deployment: Some(self.deployment), ..stored })?;
        Ok(StepRecord { intent, ..StepRecord::default() })
    }

    pub(super) fn contracts(&self) -> Result<Contracts> {
        Ok(self.deployment.contracts()?)
    }

    pub(super) fn doer(&self) -> Doer {
        match &self.action {
            Doing::Call(_) => Doer::Wallet,
            Doing::Statement { .. } => Doer::Signer,
            Doing::Relay { .. } | Doing::Errand(_) => Doer::Guardian,
            Doing::Cosigning | Doing::SafeCall(_) => Doer::Safe,
            Doing::Task(task) => task.doer(),
        }
    }

    pub(super) fn is_guardians(&self) -> bool {
        self.doer() == Doer::Guardian
    }

    pub(super) fn task(&self) -> Option<&dyn Task> {
        let Doing::Task(task) = &self.action else { return None };
        Some(task.as_ref())
    }

    pub(super) fn statement(&self) -> Option<&Statement> {
        let (Doing::Statement { statement, .. } | Doing::Relay { statement, .. }) = &self.action else {
            return None;
        };
        Some(statement)
    }

    /// From the bytes to be signed. `None` for a task, and for the wait for co-signers.
    pub(super) fn act(&self) -> Result<Option<Act>> {
        let contracts = self.contracts()?;
        let act = match &self.action {
            Doing::Call(call) | Doing::Errand(call) | Doing::SafeCall(call) => {
                contracts.decode(call).or_else(|| Some(Act::Foreign(call.clone())))
            }
            Doing::Statement { statement, .. } => contracts.stated_act(statement),
            Doing::Relay { statement, page } => {
                contracts.stated_act(statement).and_then(|act| contracts.page_of(&act, page.as_ref()))
            }
            Doing::Task(_) | Doing::Cosigning => return Ok(None),
        };
        act.map(Some).ok_or_else(unknown_step)
    }

    /// Whether the chain shows it, whoever sent it. Anyone may relay a statement or deploy our contracts, and that
    /// serves just as well.
    pub(super) async fn has_run(&self, link: &Link) -> Result<bool> {
        match (&self.action, self.act()?) {
            (Doing::Relay { statement, page }, _) => Ok(self
                .contracts()?
                .has_run(&link.rpc, statement, page.as_ref().map(|page| page.end))
                .await?),
            (Doing::Task(task), _) => task.has_run(link).await,
            (_, Some(Act::Deploy(contract))) => {
                Ok(contract.is_deployed(&link.rpc, BlockId::latest()).await?)
            }
            _ => Ok(false),
        }
    }
}

pub(crate) fn unknown_step() -> Failure {
    Failure::new(
        Code::UnknownStep,
        "This order has a step that the app can't explain, so it won't be signed. Discard it.",
    )
}

/// A transaction that is signed but not yet read back.
#[derive(Debug)]
pub(super) struct InFlight {
    pub(super) position: usize,
    pub(super) transaction: SignedTransaction,
    pub(super) from_owner: bool,
}

/// Steps run in turn, so an order has at most one.
pub(super) fn in_flight(order: &OrderRecord, steps: &[Step]) -> Result<Option<InFlight>> {
    for (position, (record, step)) in order.steps.iter().zip(steps).enumerate() {
        if let (Some(signed), false, doer @ (Doer::Wallet | Doer::Guardian)) =
            (&record.signed, record.done, step.doer())
        {
            let transaction = SignedTransaction::decode(signed)?;
            return Ok(Some(InFlight { position, transaction, from_owner: doer == Doer::Wallet }));
        }
    }
    Ok(None)
}
