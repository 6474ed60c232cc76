//! The one road that every order takes:
//! plan → simulate → review → sign → journal → broadcast → confirm → read back.

mod close;
mod confirm;
mod foreign;
mod hosted;
mod nexus;
mod plan;
mod price;
mod propose;
mod read_back;
mod readable;
mod refill;
mod relay;
mod reorg;
mod review;
mod rotate;
mod run;
mod setup;
mod stop;
mod stuck;
mod trail;
mod upkeep;
mod upkeep_words;
mod words;

use std::collections::BTreeMap;

use aegis_chain::Act;
use aegis_nexus::Operation;
use aegis_policy::Warning;
use aegis_store::journal::{AgentRecord, OrderRecord, OrderState};
use aegis_wallets::Model;
use alloy::primitives::{Address, keccak256};
use jiff::Timestamp;
use uuid::Uuid;

use self::plan::{Intent, Plan, Proposal, in_flight};
pub(crate) use self::reorg::MAY_REORG;
use crate::elsewhere::{FileChange, Other};
use crate::error::{Error, Result, refuse};
use crate::link::Link;
use crate::wallets::Enrolled;
use crate::{AgentKind, OpenOrder, Order, Outcome, Owner, Review, Session, Signing};

/// What stands behind the latest review.
#[derive(Debug)]
pub(crate) enum Reviewed {
    Plan(Box<Plan>),
    File(Box<FileChange>),
}

impl Reviewed {
    fn id_and_warnings(&self) -> (&str, &[Warning]) {
        match self {
            Self::Plan(plan) => (&plan.review_id, &plan.warnings),
            Self::File(change) => (&change.review.id, &change.review.warnings),
        }
    }
}

impl Owner {
    /// Checks and simulates an order, and signs nothing. Planning an unfinished order again resumes it.
    /// Unless `signing` says otherwise, a hardware wallet signs readably.
    pub async fn plan(&self, order: Order, signing: Option<Signing>, session: &Session) -> Result<Review> {
        let planning = async {
            if let Some(other) = self.other_in(&order).await?.filter(|it| it.kind() == AgentKind::Chaingpt) {
                let change = other.plan_file_change(&order)?;
                let review = change.review.clone();
                *self.reviewed.lock().await = Some(Reviewed::File(Box::new(change)));
                return Ok(review);
            }
            // Signed another way it is still the same order, and must not pay twice. Only a stop may be doubled.
            let identity = (&order, signing.filter(|_| order.is_stop()));
            let fingerprint = keccak256(serde_json::to_vec(&identity)?).to_string();
            let plan = match self.journal().await?.latest_order_like(&fingerprint).await? {
                Some(earlier) if !order.is_stop() && may_switch(&earlier, signing)? => {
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

    /// Reviews what is left of an unfinished order.
    pub async fn resume(&self, order_id: &str, session: &Session) -> Result<Review> {
        let planning = async { self.present(self.reopen(self.open_order(order_id).await?).await?).await };
        session.unless_cancelled(planning).await
    }

    /// Carries out the latest review. `acknowledged` are the codes of the warnings that the owner accepted.
    pub async fn apply(
        &self,
        review_id: &str,
        acknowledged: &[String],
        session: &Session,
    ) -> Result<Outcome> {
        let _working = self.working.clone();
        let reviewed = {
            let mut reviewed = self.reviewed.lock().await;
            let unheeded =
                |warning: &&Warning| warning.must_acknowledge && !acknowledged.contains(&warning.code);
            if let Some(warning) = reviewed.iter().flat_map(|it| it.id_and_warnings().1).find(unheeded) {
                return refuse(
                    "not_acknowledged",
                    format!("This has to be acknowledged first: {}", warning.message),
                );
            }
            reviewed.take_if(|it| it.id_and_warnings().0 == review_id)
        };
        match reviewed.ok_or_else(|| Error::stale("Another order was planned"))? {
            Reviewed::Plan(plan) => Box::pin(self.run(*plan, session)).await,
            Reviewed::File(change) => self.change_file(*change).await,
        }
    }

    /// Oldest first.
    pub async fn open_orders(&self) -> Result<Vec<OpenOrder>> {
        self.reopen_reorged().await?;
        let mut views = Vec::new();
        for order in self.journal().await?.open_orders().await? {
            views.push(OpenOrder {
                id: order.id.to_string(),
                waiting_transaction: in_flight(&order)?.map(|sent| sent.transaction.hash.to_string()),
                agents: self.agents_by_id(&order.agents).await?.into_iter().map(|agent| agent.name).collect(),
                title: order.title,
                network: order.network,
                started_at: order.created_at.to_string(),
            });
        }
        Ok(views)
    }

    /// Drops `earlier` for the same order, signed another way.
    async fn switch(&self, earlier: OrderRecord, anew: impl Future<Output = Result<Plan>>) -> Result<Plan> {
        let Some(operation) = at_bundler(&earlier)? else {
            self.discard(&earlier.id.to_string()).await?;
            return Box::pin(anew).await;
        };
        // If it still waits after the planning, the new operation has its nonce, and only one of them can run.
        let plan = Box::pin(anew).await?;
        if !aegis_nexus::is_unused(&plan.link.rpc, operation.account, operation.nonce).await? {
            return self.reopen(earlier).await;
        }
        self.discard(&earlier.id.to_string()).await.map(|()| plan)
    }

    async fn other_in(&self, order: &Order) -> Result<Option<Other>> {
        let Some(name) = order.sole_agent() else { return Ok(None) };
        self.other(name).await
    }

    async fn new_plan(
        &self,
        order: &Order,
        signing: Option<Signing>,
        fingerprint: String,
        session: &Session,
    ) -> Result<Plan> {
        let Proposal { title, link, owner, agents, acts, then, secrets } =
            Box::pin(self.propose(order, signing, session)).await?;
        // A stop waits for nothing. Anything else could take a signed transaction's nonce, or repeat it.
        let is_stop = order.is_stop();
        if !acts.is_empty() && !is_stop {
            self.check_nothing_in_flight(link.network.name(), owner).await?;
        }
        let has_screen = self.enrolled(owner).await.is_ok_and(|owner| owner.model != Model::Practice);
        // What one transaction can't hold still takes one confirmation as a statement.
        let dearness = if acts.is_empty() { 1 } else { link.rpc.dearness().await? };
        let readable = has_screen || acts.iter().any(|act| readable::pages(act, dearness).len() > 1);
        let mut intents = if signing.map_or(readable, |signing| signing == Signing::Readable) {
            readable::steps(&link, owner, &agents, acts).await?
        } else {
            let pages = |act| readable::pages(act, dearness).into_iter();
            let parts = acts.iter().flat_map(|act| pages(act).filter_map(|page| act.page(page.as_ref())));
            parts.map(|act| Intent::Call(link.contracts.encode(&act))).collect()
        };
        self.add_refill(&link, &mut intents, is_stop).await?;
        let carried = then.iter().any(|intent| matches!(intent, Intent::Carry(_)));
        intents.extend(then);
        if carried {
            self.add_refill(&link, &mut intents, is_stop).await?;
        }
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
            steps: intents.iter().map(Intent::unsigned).collect::<Result<_>>()?,
        };
        Ok(Plan { journaled: false, secrets, ..self.assemble(order, link, agents).await? })
    }

    async fn reopen(&self, order: OrderRecord) -> Result<Plan> {
        let (link, agents) = (self.link(&order.network).await?, self.agents_by_id(&order.agents).await?);
        let mut plan = self.assemble(order, link, agents).await?;
        self.skip_deployed(&mut plan).await?;
        self.renew_statements(&mut plan).await?;
        Ok(plan)
    }

    async fn assemble(&self, order: OrderRecord, link: Link, agents: Vec<AgentRecord>) -> Result<Plan> {
        let intents = Intent::all_of(&order)?;
        let wallet = match self.owner_on(&link, order.owner).await {
            Err(_) if intents.iter().all(|intent| matches!(intent, Intent::Service { .. })) => None,
            wallet => Some(wallet?),
        };
        Ok(Plan {
            review_id: Uuid::new_v4().to_string(),
            intents,
            wallet,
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
            self.price_guardian(&mut plan).await?;
        }
        let review = Box::pin(self.review(&mut plan)).await?;
        plan.warnings.clone_from(&review.warnings);
        *self.reviewed.lock().await = Some(Reviewed::Plan(Box::new(plan)));
        Ok(review)
    }

    /// Anyone may deploy our contracts, and someone may have since this order was begun.
    async fn skip_deployed(&self, plan: &mut Plan) -> Result<()> {
        for (position, (step, intent)) in plan.order.steps.iter_mut().zip(&plan.intents).enumerate() {
            if step.signed.is_none()
                && !step.done
                && let Some(Act::Deploy(contract)) = intent.act(&plan.link)?
                && !plan.link.missing.contains(&contract)
            {
                self.journal().await?.note_done(plan.order.id, position, None).await?;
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
                    "The order \"{}\" has a signed transaction that isn't confirmed yet. Finish, speed up or cancel it first (aegis-owner resume).",
                    order.title
                );
                return refuse("unfinished_order", message);
            }
        }
        Ok(())
    }
}

/// Whether an open order is asked for with the other way of signing, and has signed no transaction yet.
fn may_switch(order: &OrderRecord, signing: Option<Signing>) -> Result<bool> {
    if at_bundler(order)?.is_some() {
        return Ok(order.state == OrderState::Open && signing == Some(Signing::Direct));
    }
    let intents = Intent::all_of(order)?;
    let readable = intents.iter().any(|intent| intent.statement().is_some());
    let mut steps = order.steps.iter().zip(&intents);
    Ok(order.state == OrderState::Open
        && signing.is_some_and(|signing| (signing == Signing::Readable) != readable)
        && steps.all(|(step, intent)| step.signed.is_none() || matches!(intent, Intent::Statement { .. })))
}

fn at_bundler(order: &OrderRecord) -> Result<Option<Box<Operation>>> {
    Ok(order.steps.iter().zip(Intent::all_of(order)?).find_map(|(step, intent)| match intent {
        Intent::Bundle(operation) if !step.done => Some(operation),
        _ => None,
    }))
}
