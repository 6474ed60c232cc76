//! What the road asks of whoever wrote an order. It knows steps, and no kind of account or of order.

use std::fmt::Debug;
use std::sync::Arc;

use aegis_chain::{Act, Deployment, Receipt};
use aegis_codes::Code;
use aegis_policy::Warning;
use aegis_store::journal::OrderRecord;
use alloy::primitives::{Address, U256};
use async_trait::async_trait;
use uuid::Uuid;

use super::plan::Plan;
use super::run::Turn;
use super::step::{Doing, StoredStep};
use super::words::{Payer, Words};
use crate::agent::Agent;
use crate::entry::Entry;
use crate::error::{Failure, Result};
use crate::guardian::Guardians;
use crate::inventory::{Inventory, SecretId};
use crate::keyring::{Keyring, Secrets};
use crate::link::Link;
use crate::networks::Networks;
use crate::part::part;
use crate::records::Records;
use crate::roster::Roster;
use crate::wallets::Wallets;
use crate::{AnyOrder, Review, Session, Signing, StepState};

const GAS_PER_ACCOUNT: usize = 25_000;

part! {
    /// All that an order may touch.
    Means {
        pub(crate) records: Records,
        pub(crate) networks: Networks,
        pub(crate) inventory: Inventory,
        pub(crate) keyring: Keyring,
        pub(crate) roster: Roster,
        pub(crate) guardians: Guardians,
        pub(crate) wallets: Wallets,
        pub(crate) stops: aegis_stop::Notebook,
    }
}

#[async_trait]
pub(crate) trait Author: Debug + Send + Sync {
    /// `None` for an order that goes to a chain.
    async fn local_change(&self, order: &AnyOrder) -> Result<Option<Box<dyn LocalChange>>>;
    async fn propose(
        &self,
        order: &AnyOrder,
        signing: Option<Signing>,
        session: &Session,
    ) -> Result<Proposal>;
    /// Nothing is ever signed that this can't explain.
    fn meaning(&self, plan: &Plan, act: Act) -> Result<Box<dyn Meaning>>;
    /// `None` for a step that is one of the road's own.
    fn task(&self, step: &StoredStep) -> Result<Option<Arc<dyn Task>>>;
    /// For a step that puts the owner's money in.
    fn funding_warning(&self, plan: &Plan, words: &Words) -> Option<Warning>;
    fn creates_agent(&self, order: &OrderRecord) -> bool;
    /// Whether `order` makes what is left of `earlier`, for the same agents, pointless.
    fn outdates(&self, order: &OrderRecord, earlier: &OrderRecord) -> bool;
    /// Whether an agent that an order made is still as it was made, so that repeating that has nothing to do.
    async fn still_stands(&self, agent: &Agent) -> Result<bool>;
    async fn check_may_discard(&self, order: &OrderRecord, agents: &[Agent]) -> Result<()>;
}

/// An order with nothing to sign, and one write in place of a journal.
#[async_trait]
pub(crate) trait LocalChange: Debug + Send + Sync {
    fn review(&self) -> &Review;
    async fn make(self: Box<Self>, means: &Means) -> Result<()>;
}

/// What a new order does, before it is settled who signs what.
#[derive(Debug)]
pub(crate) struct Proposal {
    pub(crate) title: String,
    pub(crate) link: Link,
    pub(crate) owner: Address,
    pub(crate) agents: Vec<Agent>,
    /// With the link's contracts.
    pub(crate) acts: Vec<Act>,
    pub(crate) on_other_hubs: Vec<(Deployment, Act)>,
    /// Steps that follow the acts, however those are signed.
    pub(crate) then: Vec<Doing>,
    pub(crate) secrets: Option<Secrets>,
}

impl Proposal {
    pub(crate) fn new(title: String, link: Link, owner: Address, agents: Vec<Agent>, acts: Vec<Act>) -> Self {
        Self { title, link, owner, agents, acts, on_other_hubs: Vec::new(), then: Vec::new(), secrets: None }
    }

    pub(crate) fn for_agent(title: String, link: Link, agent: Agent, acts: Vec<Act>) -> Self {
        Self::new(title, link, agent.owner, vec![agent], acts)
    }
}

/// For the activity: whom it concerns, and what happened.
pub(crate) type Trail = (Option<Uuid>, Entry);

/// What one transaction does, decoded from its bytes.
#[async_trait]
pub(crate) trait Meaning: Debug + Send + Sync {
    async fn words(&self, plan: &mut Plan, payer: Payer) -> Result<Words>;

    /// The only source of "done". It has run by our transaction, or with no receipt by someone else's. An error
    /// means that the chain couldn't be read, not that the step failed.
    ///
    /// The default is for a call that reverts unless it does all that it says.
    async fn read_back(&self, _: &Plan, receipt: Option<&Receipt>) -> Result<Finding> {
        Ok(Finding::Done(receipt.map(Receipt::block)))
    }

    /// For a step that leaves no event in an account.
    async fn trail(&self, _: &Plan) -> Result<Option<Trail>> {
        Ok(None)
    }

    fn readably(&self, _: &Plan) -> Readably {
        Readably::Statement { prepaid: None }
    }

    /// How many accounts it works through, if it can be cut into pages, and how many assets it moves from each.
    fn spread(&self) -> Option<(usize, usize)> {
        None
    }

    /// What each of those accounts takes, besides its assets.
    fn gas_per_account(&self) -> usize {
        GAS_PER_ACCOUNT
    }

    /// A guardian that it names, which then needs gas.
    fn guardian(&self) -> Option<Address> {
        None
    }

    /// The owner's wallet has signed it, as a transaction or a statement.
    fn on_signed(&self, _: &Plan) {}

    /// Whether the order goes on if it reverts.
    fn may_fail(&self, _: &Plan) -> bool {
        false
    }
}

/// How a device can show an act whole.
#[derive(Debug)]
pub(crate) enum Readably {
    /// In words, for the guardian to relay. Any coin that it needs goes ahead to that account.
    Statement {
        prepaid: Option<(Address, U256)>,
    },
    /// In words, for the relay of a later statement to carry. Its order has no other way to be signed.
    Carried,
    /// As plain transfers of the coin.
    Transfers(Vec<(Address, U256)>),
    AsItIs,
    /// Any key may send it, so the device is spared.
    ByGuardian,
}

/// A step that is no transaction of the wallet's, and no statement.
#[async_trait]
pub(crate) trait Task: Debug + Send + Sync {
    fn stored(&self) -> Result<StoredStep>;
    fn doer(&self) -> Doer;
    async fn words(&self, plan: &mut Plan, state: StepState) -> Result<Words>;
    /// `None` if it is under way, but not confirmed yet.
    async fn run(&self, turn: &mut Turn<'_>) -> Result<Option<Finding>>;

    fn trail(&self, _: &Plan) -> Result<Option<Trail>> {
        Ok(None)
    }

    /// Whether the chain shows it. The default is for one that leaves no trace there.
    async fn has_run(&self, _: &Link) -> Result<bool> {
        Ok(true)
    }

    /// The most that the guardian pays for it.
    async fn guardians_fee(&self, _: &Link) -> Result<U256> {
        Ok(U256::ZERO)
    }

    /// The most that a courier can charge the account for it.
    fn couriers_fee(&self) -> Option<U256> {
        None
    }

    fn needs_secrets(&self) -> bool {
        false
    }

    /// A secret that nothing needs once the order has ended.
    fn spent_secret(&self) -> Option<SecretId> {
        None
    }

    /// Whether what it made is still there.
    fn stands(&self) -> bool {
        true
    }
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Doer {
    /// The owner signs something that isn't a transaction.
    Signer,
    /// The owner's wallet sends a transaction.
    Wallet,
    Guardian,
    /// Someone else sends what the owner signed, and the guardian could instead.
    Courier,
    /// It may need no wallet, and going on with it takes asking again.
    Service,
    ThisComputer,
    /// The Safe that is the owner, or its other co-signers, in their own time.
    Safe,
}

#[derive(Debug)]
pub(crate) enum Finding {
    /// In this block, if by a transaction of ours.
    Done(Option<u64>),
    /// Done but for these leftovers, which must not hold up the order's later steps.
    Incomplete(Option<u64>, Vec<String>),
    /// The owner's cancellation was mined in the step's place.
    Cancelled,
    Failed(Failure),
}

impl Finding {
    /// Any problem ends the order.
    pub(crate) fn unless(problems: Vec<String>, block: Option<u64>) -> Self {
        if problems.is_empty() {
            Self::Done(block)
        } else {
            Self::Failed(incomplete(&problems).and("The rest of it is dropped."))
        }
    }

    /// The order goes on whatever is left.
    pub(crate) fn despite(leftovers: Vec<String>, block: Option<u64>) -> Self {
        if leftovers.is_empty() { Self::Done(block) } else { Self::Incomplete(block, leftovers) }
    }
}

pub(super) fn incomplete(problems: &[String]) -> Failure {
    Failure::new(Code::Incomplete, format!("The order is on the chain, but {}.", problems.join("; ")))
}
