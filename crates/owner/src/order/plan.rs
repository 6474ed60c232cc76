//! An order's steps, as the journal keeps them and as they are ready to be carried out.

use std::collections::BTreeMap;
use std::ops::Range;

use aegis_chain::{Act, Call, Priced, Statement};
use aegis_nexus::Operation;
use aegis_policy::Warning;
use aegis_store::journal::{AgentRecord, OrderRecord, StepRecord};
use alloy::primitives::{Address, U256};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::confirm::SignedTransaction;
use super::hosted::ServiceRequest;
use super::nexus::SessionFileIntent;
use super::stuck::Replacement;
use crate::Remedy;
use crate::elsewhere::Other;
use crate::error::{Error, Result};
use crate::handoff::HandoffIntent;
use crate::link::Link;
use crate::vault::Secrets;
use crate::wallets::Enrolled;

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub(super) enum Intent {
    /// A transaction from the owner's wallet.
    Call(Call),
    /// The owner signs one device message of a statement.
    Statement {
        statement: Statement,
        part: usize,
    },
    /// The guardian sends a statement, with the signatures of the steps before.
    Relay {
        statement: Statement,
        /// Which of the order's accounts, where they are too many for one transaction.
        page: Option<Range<usize>>,
    },
    /// A transaction of the guardian's own.
    Errand(Call),
    Handoff(Box<HandoffIntent>),
    /// The owner signs the hash of a Nexus account's operation.
    Operation(Box<Operation>),
    /// The guardian runs that operation, through `handleOps`.
    Carry(Box<Operation>),
    /// The network's bundler runs it.
    Bundle(Box<Operation>),
    SessionFile(Box<SessionFileIntent>),
    /// The hosted service is asked, after signing in.
    Service {
        request: ServiceRequest,
    },
}

impl Intent {
    pub(super) fn all_of(order: &OrderRecord) -> Result<Vec<Self>> {
        order.steps.iter().map(|step| Ok(serde_json::from_str(&step.intent)?)).collect()
    }

    pub(super) fn unsigned(&self) -> Result<StepRecord> {
        Ok(StepRecord { intent: serde_json::to_string(self)?, ..StepRecord::default() })
    }

    pub(super) fn is_guardians(&self) -> bool {
        matches!(self, Self::Relay { .. } | Self::Errand(_) | Self::Carry(_))
    }

    /// The most that a bundler can charge the account for this step.
    pub(super) fn bundlers_fee(&self) -> Option<U256> {
        let Self::Bundle(operation) = self else { return None };
        Some(operation.max_cost())
    }

    pub(super) fn statement(&self) -> Option<&Statement> {
        match self {
            Self::Statement { statement, .. } | Self::Relay { statement, .. } => Some(statement),
            _ => None,
        }
    }

    /// `None` for a step with no transaction. Nothing is ever signed that the review can't put into words.
    pub(super) fn act(&self, link: &Link) -> Result<Option<Act>> {
        let act = match self {
            Self::Call(call) | Self::Errand(call) => {
                link.contracts.decode(call).or_else(|| Some(Act::Foreign(call.clone())))
            }
            Self::Carry(operation) => Some(Act::Foreign(operation.call())),
            Self::Statement { statement, .. } => link.contracts.stated_act(statement),
            Self::Relay { statement, page } => {
                link.contracts.stated_act(statement).and_then(|act| act.page(page.as_ref()))
            }
            Self::Handoff(_)
            | Self::Operation(_)
            | Self::Bundle(_)
            | Self::SessionFile(_)
            | Self::Service { .. } => {
                return Ok(None);
            }
        };
        act.map(Some).ok_or_else(unknown_step)
    }
}

pub(super) fn unknown_step() -> Error {
    Error::new(
        "unknown_step",
        "This order has a step that the app can't explain, so it won't be signed. Discard it.",
    )
}

/// What a new order does, before it is settled who signs what.
#[derive(Debug)]
pub(super) struct Proposal {
    pub(super) title: String,
    pub(super) link: Link,
    pub(super) owner: Address,
    pub(super) agents: Vec<AgentRecord>,
    pub(super) acts: Vec<Act>,
    /// Steps that follow the acts, however those are signed.
    pub(super) then: Vec<Intent>,
    pub(super) secrets: Option<Secrets>,
}

impl Proposal {
    pub(super) fn new(
        title: String,
        link: Link,
        owner: Address,
        agents: Vec<AgentRecord>,
        acts: Vec<Act>,
    ) -> Self {
        Self { title, link, owner, agents, acts, then: Vec::new(), secrets: None }
    }
}

#[derive(Debug)]
pub(crate) struct Plan {
    pub(super) review_id: String,
    pub(super) order: OrderRecord,
    /// False until the owner accepts the review of a new order.
    pub(super) journaled: bool,
    pub(super) intents: Vec<Intent>,
    /// By step: the owner's unsigned transactions, the messages of statements, and the guardian's fees.
    pub(super) priced: BTreeMap<usize, Priced>,
    pub(super) messages: BTreeMap<usize, String>,
    pub(super) guardian_fees: BTreeMap<usize, U256>,
    pub(super) link: Link,
    /// `None` for a request to the hosted service alone, which a management key can make.
    pub(super) wallet: Option<Enrolled>,
    pub(super) agents: Vec<AgentRecord>,
    pub(super) secrets: Option<Secrets>,
    pub(super) replacement: Option<Replacement>,
    pub(super) warnings: Vec<Warning>,
}

impl Plan {
    pub(super) fn steps(&self) -> impl Iterator<Item = (usize, &StepRecord, &Intent)> {
        self.order
            .steps
            .iter()
            .zip(&self.intents)
            .enumerate()
            .map(|(position, (step, intent))| (position, step, intent))
    }

    pub(super) fn wallet(&self) -> Result<&Enrolled> {
        self.wallet.as_ref().ok_or_else(unknown_step)
    }

    /// The order's agent, if that is of another kind.
    pub(super) fn other(&self) -> Result<Option<Other>> {
        Ok(self.agents.first().map(Other::of).transpose()?.flatten())
    }

    pub(super) fn is_cancelling(&self) -> bool {
        self.replacement.as_ref().is_some_and(|replacement| replacement.remedy == Remedy::Cancel)
    }

    /// How many device messages a statement takes.
    pub(super) fn parts(intents: &[Intent], statement: &Statement) -> usize {
        intents
            .iter()
            .filter(|intent| !intent.is_guardians() && intent.statement() == Some(statement))
            .count()
    }

    pub(super) fn agent(&self, id: Uuid) -> Result<&AgentRecord> {
        let agent = self.agents.iter().find(|agent| agent.id == id);
        agent.ok_or_else(|| Error::new("unknown_agent", "This order's agent is gone. Discard the order."))
    }

    pub(super) fn agent_at(&self, account: Address) -> Option<&AgentRecord> {
        self.agents.iter().find(|agent| agent.account == account)
    }

    /// Now, or once this order has rotated it.
    pub(super) fn agent_with_key(&self, key: Address) -> Option<&AgentRecord> {
        let rotated = |intent: &Intent| match intent.act(&self.link) {
            Ok(Some(Act::Rotate(rotations))) => {
                self.agent_at(rotations.iter().find(|it| it.signer == key)?.account)
            }
            _ => None,
        };
        self.agents.iter().find(|agent| agent.signer == key).or_else(|| self.intents.iter().find_map(rotated))
    }

    /// An agent's name, where the account is one of this order's.
    pub(super) fn name_of(&self, account: Address) -> String {
        self.agent_at(account).map_or_else(|| account.to_string(), |agent| agent.name.clone())
    }
}

/// A transaction that is signed but not yet read back.
#[derive(Debug)]
pub(super) struct InFlight {
    pub(super) position: usize,
    pub(super) transaction: SignedTransaction,
    pub(super) from_owner: bool,
}

/// Steps run in turn, so an order has at most one.
pub(super) fn in_flight(order: &OrderRecord) -> Result<Option<InFlight>> {
    for (position, (step, intent)) in order.steps.iter().zip(Intent::all_of(order)?).enumerate() {
        if let (
            Some(signed),
            false,
            Intent::Call(_) | Intent::Relay { .. } | Intent::Errand(_) | Intent::Carry(_),
        ) = (&step.signed, step.done, &intent)
        {
            return Ok(Some(InFlight {
                position,
                transaction: SignedTransaction::decode(signed)?,
                from_owner: !intent.is_guardians(),
            }));
        }
    }
    Ok(None)
}
