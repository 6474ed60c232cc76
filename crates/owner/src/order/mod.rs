//! The one road that every order takes:
//! plan → simulate → review → sign → journal → broadcast → confirm → read back.

mod confirm;
mod price;
mod propose;
mod read_back;
mod review;
mod run;
mod setup;
mod stop;

use std::collections::BTreeMap;

use aegis_chain::{Act, Call, Priced};
use aegis_policy::Warning;
use aegis_store::journal::{AgentRecord, OrderRecord, OrderState, StepRecord};
use alloy::primitives::{Address, keccak256};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use self::confirm::SignedTransaction;
use crate::error::{Error, Result, refuse};
use crate::handoff::HandoffIntent;
use crate::link::Link;
use crate::vault::{SecretId, Secrets};
use crate::wallets::Enrolled;
use crate::{OpenOrder, Order, Outcome, Owner, Review, Session};

/// What one step has the owner sign, as the journal keeps it.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
enum Intent {
    Call(Call),
    Handoff(Box<HandoffIntent>),
}

impl Intent {
    fn all_of(order: &OrderRecord) -> Result<Vec<Self>> {
        order.steps.iter().map(|step| Ok(serde_json::from_str(&step.intent)?)).collect()
    }
}

/// A new order's steps, before any is priced.
#[derive(Debug)]
struct Proposal {
    title: String,
    link: Link,
    owner: Address,
    agents: Vec<AgentRecord>,
    acts: Vec<Act>,
    /// Signed last, with the secrets that it needs.
    handoff: Option<HandoffIntent>,
    secrets: Option<Secrets>,
}

#[derive(Debug)]
pub(crate) struct Plan {
    review_id: String,
    order: OrderRecord,
    /// False until the owner accepts the review of a new order.
    journaled: bool,
    intents: Vec<Intent>,
    /// The unsigned transactions, by their step.
    priced: BTreeMap<usize, Priced>,
    link: Link,
    owner: Enrolled,
    agents: Vec<AgentRecord>,
    secrets: Option<Secrets>,
    warnings: Vec<Warning>,
}

impl Plan {
    fn steps(&self) -> impl Iterator<Item = (usize, &StepRecord, &Intent)> {
        self.order
            .steps
            .iter()
            .zip(&self.intents)
            .enumerate()
            .map(|(position, (step, intent))| (position, step, intent))
    }

    /// What the journal holds is only ever signed as something that the review can put into words.
    fn act(&self, call: &Call) -> Result<Act> {
        self.link.contracts.decode(call).ok_or_else(|| {
            Error::new(
                "unknown_step",
                "This order has a step that the app can't explain, so it won't be signed. Discard it.",
            )
        })
    }

    fn sole_agent(&self) -> Result<&AgentRecord> {
        self.agents
            .first()
            .ok_or_else(|| Error::new("unknown_agent", "This order's agent is gone. Discard the order."))
    }

    /// An agent's name, where the account is one of this order's.
    fn name_of(&self, account: Address) -> String {
        let agent = self.agents.iter().find(|agent| agent.account == account);
        agent.map_or_else(|| account.to_string(), |agent| agent.name.clone())
    }
}

impl Owner {
    /// Checks and simulates an order, and signs nothing. Planning an unfinished order again resumes it.
    pub async fn plan(&self, order: Order, session: &Session) -> Result<Review> {
        let planning = async {
            let fingerprint = keccak256(serde_json::to_vec(&order)?).to_string();
            let plan = match self.journal().await?.latest_order_like(&fingerprint).await? {
                Some(earlier) if earlier.state == OrderState::Open || self.still_stands(&earlier).await? => {
                    self.reopen(earlier).await?
                }
                _ => self.new_plan(&order, fingerprint, session).await?,
            };
            self.present(plan).await
        };
        session.unless_cancelled(planning).await
    }

    /// Reviews what is left of an unfinished order.
    pub async fn resume(&self, order_id: &str, session: &Session) -> Result<Review> {
        session
            .unless_cancelled(async {
                self.present(self.reopen(self.open_order(order_id).await?).await?).await
            })
            .await
    }

    /// Carries out the latest review. `acknowledged` are the codes of the warnings that the owner accepted.
    pub async fn apply(
        &self,
        review_id: &str,
        acknowledged: &[String],
        session: &Session,
    ) -> Result<Outcome> {
        let plan = {
            let mut reviewed = self.reviewed.lock().await;
            let unheeded =
                |warning: &&Warning| warning.must_acknowledge && !acknowledged.contains(&warning.code);
            if let Some(warning) = reviewed.iter().flat_map(|plan| &plan.warnings).find(unheeded) {
                return refuse(
                    "not_acknowledged",
                    format!("This has to be acknowledged first: {}", warning.message),
                );
            }
            reviewed.take_if(|plan| plan.review_id == review_id)
        };
        Box::pin(self.run(plan.ok_or_else(|| Error::stale("Another order was planned"))?, session)).await
    }

    /// Oldest first.
    pub async fn open_orders(&self) -> Result<Vec<OpenOrder>> {
        let mut views = Vec::new();
        for order in self.journal().await?.open_orders().await? {
            views.push(OpenOrder {
                id: order.id.to_string(),
                agents: self.agents_by_id(&order.agents).await?.into_iter().map(|agent| agent.name).collect(),
                title: order.title,
                network: order.network,
                started_at: order.created_at.to_string(),
            });
        }
        Ok(views)
    }

    /// Drops the rest of an order. A transaction that is waiting to be mined can't be dropped.
    pub async fn discard(&self, order_id: &str) -> Result<()> {
        let order = self.open_order(order_id).await?;
        let _not_running = aegis_store::lock::Lock::try_acquire(&self.dir, &run::sender_lock(&order))?
            .ok_or_else(|| {
                Error::new("busy", "An order from this wallet is being carried out. Let it end first.")
            })?;
        let order = self.open_order(order_id).await?;
        if let Some(sent) = in_flight(&order)?
            && sent.is_waiting(&self.network(&order.network)?.rpc()?, order.owner).await?
        {
            let hash = sent.hash;
            return refuse(
                "in_flight",
                format!("The transaction {hash} is sent and may yet be mined. Finish the order."),
            );
        }
        self.close(&order, OrderState::Discarded).await
    }

    async fn new_plan(&self, order: &Order, fingerprint: String, session: &Session) -> Result<Plan> {
        let Proposal { title, link, owner, agents, acts, handoff, secrets } =
            self.propose(order, session).await?;
        // A stop waits for nothing. Anything else could take a signed transaction's nonce, or repeat it.
        if !acts.is_empty() && !matches!(order, Order::Revoke { .. } | Order::Withdraw { .. }) {
            self.check_nothing_in_flight(link.network.name(), owner).await?;
        }
        let calls = acts.iter().map(|act| Intent::Call(link.contracts.encode(act)));
        let intents: Vec<_> = calls.chain(handoff.map(Box::new).map(Intent::Handoff)).collect();
        let unsigned =
            |intent| Ok(StepRecord { intent: serde_json::to_string(intent)?, signed: None, done: false });
        let order = OrderRecord {
            id: Uuid::new_v4(),
            kind: order.kind().into(),
            fingerprint,
            title,
            network: link.network.name().into(),
            owner,
            agents: agents.iter().map(|agent| agent.id).collect(),
            state: OrderState::Open,
            created_at: Timestamp::now(),
            steps: intents.iter().map(unsigned).collect::<Result<_>>()?,
        };
        Ok(Plan { journaled: false, secrets, ..self.assemble(order, link, agents).await? })
    }

    async fn reopen(&self, order: OrderRecord) -> Result<Plan> {
        let (link, agents) = (self.link(&order.network).await?, self.agents_by_id(&order.agents).await?);
        self.assemble(order, link, agents).await
    }

    async fn assemble(&self, order: OrderRecord, link: Link, agents: Vec<AgentRecord>) -> Result<Plan> {
        Ok(Plan {
            review_id: Uuid::new_v4().to_string(),
            intents: Intent::all_of(&order)?,
            owner: self.owner_on(&link, order.owner).await?,
            order,
            journaled: true,
            priced: BTreeMap::new(),
            link,
            agents,
            secrets: None,
            warnings: Vec::new(),
        })
    }

    async fn present(&self, mut plan: Plan) -> Result<Review> {
        self.skip_deployed(&mut plan).await?;
        plan.price().await?;
        let review = self.review(&mut plan).await?;
        plan.warnings.clone_from(&review.warnings);
        *self.reviewed.lock().await = Some(plan);
        Ok(review)
    }

    /// Anyone may deploy our contracts, and someone may have since this order was begun.
    async fn skip_deployed(&self, plan: &mut Plan) -> Result<()> {
        for (position, (step, intent)) in plan.order.steps.iter_mut().zip(&plan.intents).enumerate() {
            if let (None, false, Intent::Call(call)) = (&step.signed, step.done, intent)
                && let Some(Act::Deploy(contract)) = plan.link.contracts.decode(call)
                && !plan.link.missing.contains(&contract)
            {
                self.journal().await?.note_done(plan.order.id, position).await?;
                step.done = true;
            }
        }
        Ok(())
    }

    /// An enrolled owner, ready to sign on this network.
    pub(crate) async fn owner_on(&self, link: &Link, address: Address) -> Result<Enrolled> {
        let owner = self.enrolled(address).await?;
        owner.check_may_own_on(&link.network)?;
        if link.network.practice {
            self.practice().welcome(address).await?;
        }
        Ok(owner)
    }

    async fn open_order(&self, id: &str) -> Result<OrderRecord> {
        let order =
            self.journal().await?.open_orders().await?.into_iter().find(|order| order.id.to_string() == id);
        order.ok_or_else(|| Error::new("unknown_order", "That order is finished, or was discarded."))
    }

    async fn check_nothing_in_flight(&self, network: &str, owner: Address) -> Result<()> {
        for order in self.journal().await?.open_orders().await? {
            if order.network == network && order.owner == owner && in_flight(&order)?.is_some() {
                let message = format!(
                    "The order \"{}\" has a signed transaction that isn't confirmed yet. Finish it first (aegis-owner resume).",
                    order.title
                );
                return refuse("unfinished_order", message);
            }
        }
        Ok(())
    }

    /// Ends an order, and erases the secrets that nothing needs any more.
    async fn close(&self, order: &OrderRecord, state: OrderState) -> Result<()> {
        let journal = self.journal().await?;
        journal.close_order(order.id, state).await?;
        for intent in Intent::all_of(order)? {
            if let Intent::Handoff(handoff) = intent {
                self.erase_secret(SecretId::RuntimeKey(handoff.id))?;
            }
        }
        let still_wanted: Vec<_> =
            journal.open_orders().await?.into_iter().flat_map(|order| order.agents).collect();
        for &agent in
            order.agents.iter().filter(|agent| order.kind == Order::SETUP && !still_wanted.contains(agent))
        {
            if journal.forget_unsigned_agent(agent).await? {
                self.erase_secret(SecretId::AgentKey(agent))?;
                self.erase_secret(SecretId::Bundler(agent))?;
            }
        }
        Ok(())
    }
}

/// The transaction that is signed but not yet read back. Steps run in turn, so there is at most one.
fn in_flight(order: &OrderRecord) -> Result<Option<SignedTransaction>> {
    for (step, intent) in order.steps.iter().zip(Intent::all_of(order)?) {
        if let (Some(signed), false, Intent::Call(_)) = (&step.signed, step.done, intent) {
            return SignedTransaction::decode(signed).map(Some);
        }
    }
    Ok(None)
}
