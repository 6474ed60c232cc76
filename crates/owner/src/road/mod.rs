//! The one road that every order takes:
//! plan → simulate → review → sign → journal → broadcast → confirm → read back.

mod author;
mod carried;
mod close;
mod confirm;
mod epoch;
mod plan;
mod price;
mod readable;
mod refill;
mod relay;
mod reorg;
mod review;
mod run;
mod safe;
mod sign;
mod step;
mod stuck;
mod words;

use std::collections::BTreeMap;

use aegis_chain::Act;
use aegis_codes::Code;
use aegis_policy::Warning;
use aegis_store::data_dir::DataDir;
use aegis_store::journal::{Journal, OrderRecord, OrderState, StepRecord};
use alloy::primitives::{Address, keccak256};
use jiff::Timestamp;
use tokio::sync::Mutex;
use uuid::Uuid;

pub(crate) use self::author::{
    Author, Doer, Finding, LocalChange, Meaning, Means, Proposal, Readably, Task, Trail,
};
pub(crate) use self::plan::Plan;
pub(crate) use self::refill::{RESERVES_PER_REFILL, coin_to};
pub(crate) use self::run::{Turn, sender_lock};
use self::safe::Cosigning;
pub(crate) use self::step::{Doing, StoredStep, unknown_step};
use self::step::{InFlight, Step, in_flight};
pub(crate) use self::words::{Payer, Signable, Words};
use crate::agent::Agent;
use crate::error::{Failure, Result, refuse};
use crate::link::Link;
use crate::look::Looks;
use crate::part::part;
use crate::session::Working;
use crate::{AnyOrder, OpenOrder, Order, Outcome, Review, Session, Signing};

/// What stands behind the latest review.
#[derive(Debug)]
enum Reviewed {
    Plan(Box<Plan>),
    Local(Box<dyn LocalChange>),
    Cosigning(Box<Cosigning>),
}

impl Reviewed {
    fn id_and_warnings(&self) -> (&str, &[Warning]) {
        match self {
            Self::Plan(plan) => (&plan.review_id, &plan.warnings),
            Self::Local(change) => (&change.review().id, &change.review().warnings),
            Self::Cosigning(it) => (&it.plan.review_id, &it.plan.warnings),
        }
    }
}

part! {
    Road { dir: DataDir, means: Means, author: dyn Author, looks: Looks, working: Working }
    state { reviewed: Mutex<Option<Reviewed>> }
}

impl Road {
    pub(crate) async fn plan(
        &self,
        order: Order,
        signing: Option<Signing>,
        session: &Session,
    ) -> Result<Review> {
        self.plan_any(order.into(), signing, session).await
    }

    pub(crate) async fn plan_any(
        &self,
        order: AnyOrder,
        signing: Option<Signing>,
        session: &Session,
    ) -> Result<Review> {
        let planning = async {
            if let Some((file, wallet)) = order.cosigning() {
                return Box::pin(self.plan_cosigning(file, wallet)).await;
            }
            if let Some(change) = self.author.local_change(&order).await? {
                let review = change.review().clone();
                *self.reviewed.lock().await = Some(Reviewed::Local(change));
                return Ok(review);
            }
            // Signed another way it is still the same order, and must not pay twice. Only a stop may be doubled.
            let identity = (&order, signing.filter(|_| order.is_stop()));
            let fingerprint = keccak256(serde_json::to_vec(&identity)?).to_string();
            let plan = match self.journal().await?.latest_order_like(&fingerprint).await? {
                Some(earlier) if !order.is_stop() && self.may_switch(&earlier, signing)? => {
                    self.switch(earlier, self.new_plan(&order, signing, fingerprint, session)).await?
                }
                Some(earlier) if earlier.state == OrderState::Open || self.still_stands(&earlier).await? => {
                    self.reopen(earlier).await?
                }
                _ => self.new_plan(&order, signing, fingerprint, session).await?,
            };
            self.present(plan).await
        };
        session.unless_cancelled(planning).await
    }

    pub(crate) async fn resume(&self, order_id: &str, session: &Session) -> Result<Review> {
        let planning = async { self.present(self.reopen(self.open_order(order_id).await?).await?).await };
        session.unless_cancelled(planning).await
    }

    pub(crate) async fn apply(
        &self,
        review_id: &str,
        acknowledged: &[String],
        session: &Session,
    ) -> Result<Outcome> {
        let _working = self.working.begin();
        let reviewed = {
            let mut reviewed = self.reviewed.lock().await;
            let unheeded =
                |warning: &&Warning| warning.must_acknowledge && !acknowledged.contains(&warning.code);
            if let Some(warning) = reviewed.iter().flat_map(|it| it.id_and_warnings().1).find(unheeded) {
                return refuse(
                    Code::NotAcknowledged,
                    format!("This has to be acknowledged first: {}", warning.message),
                );
            }
            reviewed.take_if(|it| it.id_and_warnings().0 == review_id)
        };
        match reviewed.ok_or_else(|| Failure::stale("Another order was planned"))? {
            Reviewed::Plan(plan) => Box::pin(self.run(*plan, session)).await,
            Reviewed::Cosigning(it) => Box::pin(self.cosign(*it, session)).await,
            Reviewed::Local(change) => change.make(&self.means).await.map(|()| Outcome::default()),
        }
    }

    pub(crate) async fn open_orders(&self) -> Result<Vec<OpenOrder>> {
        self.reopen_reorged().await?;
        let mut views = Vec::new();
        for order in self.journal().await?.open_orders().await? {
            views.push(OpenOrder {
                id: order.id.to_string(),
                waiting_transaction: self.in_flight(&order)?.map(|sent| sent.transaction.hash.to_string()),
                agents: self
                    .means
                    .records
                    .agents_by_id(&order.agents)
                    .await?
                    .into_iter()
                    .map(|agent| agent.record.name)
                    .collect(),
                title: order.title,
                network: order.network,
                started_at: order.created_at.to_string(),
            });
        }
        Ok(views)
    }

    async fn journal(&self) -> Result<&Journal> {
        self.means.records.journal().await
    }

    fn steps_of(&self, order: &OrderRecord) -> Result<Vec<Step>> {
        Step::all_of(order, self.author.as_ref())
    }

    fn in_flight(&self, order: &OrderRecord) -> Result<Option<InFlight>> {
        in_flight(order, &self.steps_of(order)?)
    }

    /// Whether an open order is asked for with the other way of signing, and has signed no transaction yet.
    fn may_switch(&self, order: &OrderRecord, signing: Option<Signing>) -> Result<bool> {
        if self.with_courier(order)?.is_some() {
            return Ok(order.state == OrderState::Open && signing == Some(Signing::Direct));
        }
        let steps = self.steps_of(order)?;
        let readable = steps.iter().any(|step| step.statement().is_some());
        let is_harmless = |(record, step): (&StepRecord, &Step)| {
            record.signed.is_none() || matches!(step.action, Doing::Statement { .. })
        };
        Ok(order.state == OrderState::Open
            && signing.is_some_and(|signing| (signing == Signing::Readable) != readable)
            && order.steps.iter().zip(&steps).all(is_harmless))
    }

    fn with_courier(&self, order: &OrderRecord) -> Result<Option<Step>> {
        let mut steps = order.steps.iter().zip(self.steps_of(order)?);
        Ok(steps.find(|(record, step)| !record.done && step.doer() == Doer::Courier).map(|(_, step)| step))
    }

    /// Drops `earlier` for the same order, signed another way.
    async fn switch(&self, earlier: OrderRecord, anew: impl Future<Output = Result<Plan>>) -> Result<Plan> {
        let Some(step) = self.with_courier(&earlier)? else {
            self.discard(&earlier.id.to_string()).await?;
            return Box::pin(anew).await;
        };
        // If it still waits after the planning, the new one has its nonce, and only one of them can run.
        let plan = Box::pin(anew).await?;
        if step.has_run(&plan.link).await? {
            return self.reopen(earlier).await;
        }
        self.discard(&earlier.id.to_string()).await.map(|()| plan)
    }

    /// Whether `order` made an agent that is still there, so that repeating it has nothing to do.
    async fn still_stands(&self, order: &OrderRecord) -> Result<bool> {
        if !self.author.creates_agent(order)
            || order.state != OrderState::Done
            || !self.steps_of(order)?.iter().filter_map(Step::task).all(Task::stands)
        {
            return Ok(false);
        }
        let Some(agent) = self.means.records.agents_by_id(&order.agents).await?.pop() else {
            return Ok(false);
        };
        self.author.still_stands(&agent).await
    }

    async fn new_plan(
        &self,
        order: &AnyOrder,
        signing: Option<Signing>,
        fingerprint: String,
        session: &Session,
    ) -> Result<Plan> {
        let Proposal { title, link, owner, agents, acts, on_other_hubs, then, secrets } =
            self.author.propose(order, signing, session).await?;
        // A stop waits for nothing. Anything else could take a signed transaction's nonce, or repeat it.
        let (is_stop, deployment) = (order.is_stop(), link.deployment);
        if !(is_stop || acts.is_empty() && on_other_hubs.is_empty()) {
            self.check_nothing_in_flight(link.network.name(), owner).await?;
        }
        let record = OrderRecord {
            id: Uuid::new_v4(),
            kind: order.kind().into(),
            fingerprint,
            title,
            network: link.network.name().into(),
            owner,
            agents: agents.iter().map(|agent| agent.id).collect(),
            state: OrderState::Open,
            created_at: Timestamp::now(),
            steps: Vec::new(),
        };
        let mut plan = Plan { journaled: false, secrets, ..self.assemble(record, link, agents)? };
        let acts = acts.into_iter().map(|act| (deployment, act)).chain(on_other_hubs).collect();
        plan.find_safe().await?;
        plan.steps = plan.steps_for(acts, signing).await?;
        plan.add_refill(is_stop).await?;
        let carried = then.iter().any(|it| matches!(it, Doing::Task(task) if task.doer() == Doer::Guardian));
        plan.steps.extend(then.into_iter().map(|action| Step { deployment, action }));
        if carried {
            plan.add_refill(is_stop).await?;
        }
        plan.arrange_for_safe();
        plan.order.steps = plan.steps.iter().map(Step::unsigned).collect::<Result<_>>()?;
        // What is reviewed and run is what the journal will hold.
        plan.steps = self.steps_of(&plan.order)?;
        plan.find_wallet().await?;
        Ok(plan)
    }

    async fn reopen(&self, order: OrderRecord) -> Result<Plan> {
        let agents = self.means.records.agents_by_id(&order.agents).await?;
        let newest = self.steps_of(&order)?.iter().map(|step| step.deployment).max();
        let deployment = newest.or(agents.first().map(|it| it.deployment)).ok_or_else(unknown_step)?;
        let link = self.means.networks.link_on(&order.network, deployment).await?;
        // An order that moves agents knows them by the accounts that it gives them.
        let agents = agents.iter().map(|agent| agent.moved_to(deployment)).collect::<Result<_>>()?;
        let mut plan = self.assemble(order, link, agents)?;
        plan.find_safe().await?;
        plan.find_wallet().await?;
        self.skip_deployed(&mut plan).await?;
        plan.renew_epochs().await?;
        plan.renew_statements().await?;
        Ok(plan)
    }

    fn assemble(&self, order: OrderRecord, link: Link, agents: Vec<Agent>) -> Result<Plan> {
        Ok(Plan {
            means: self.means.clone(),
            author: self.author.clone(),
            review_id: format!("{}/{}", order.id, Uuid::new_v4()),
            steps: self.steps_of(&order)?,
            wallet: None,
            safe: None,
            order,
            journaled: true,
            priced: BTreeMap::new(),
            messages: BTreeMap::new(),
            guardian_fees: BTreeMap::new(),
            link,
            agents,
            secrets: None,
            replacement: None,
            warnings: Vec::new(),
        })
    }

    async fn present(&self, mut plan: Plan) -> Result<Review> {
        if !plan.is_cancelling() {
            plan.write_messages().await?;
            plan.price().await?;
            plan.rehearse_safe_calls().await?;
            plan.price_guardian().await?;
        }
        let review = Box::pin(plan.review()).await?;
        plan.warnings.clone_from(&review.warnings);
        *self.reviewed.lock().await = Some(Reviewed::Plan(Box::new(plan)));
        Ok(review)
    }

    /// Anyone may deploy our contracts, and someone may have since this order was begun.
    async fn skip_deployed(&self, plan: &mut Plan) -> Result<()> {
        for (position, (record, step)) in plan.order.steps.iter_mut().zip(&plan.steps).enumerate() {
            if record.signed.is_none()
                && !record.done
                && let Some(Act::Deploy(contract)) = step.act()?
                && !plan.link.missing.contains(&contract)
            {
                self.journal().await?.note_done(plan.order.id, position, None).await?;
                record.done = true;
            }
        }
        Ok(())
    }

    async fn open_order(&self, id: &str) -> Result<OrderRecord> {
        let order =
            self.journal().await?.open_orders().await?.into_iter().find(|order| order.id.to_string() == id);
        order.ok_or_else(|| Failure::new(Code::UnknownOrder, "That order is finished, or was discarded."))
    }

    async fn check_nothing_in_flight(&self, network: &str, owner: Address) -> Result<()> {
        for order in self.journal().await?.open_orders().await? {
            if order.network == network && order.owner == owner && self.in_flight(&order)?.is_some() {
                let message = format!(
                    "The order \"{}\" has a signed transaction that isn't confirmed yet. Finish, speed up or cancel it first (aegis-owner resume).",
                    order.title
                );
                return refuse(Code::UnfinishedOrder, message);
            }
        }
        Ok(())
    }
}
