//! The kinds of account. Each has one folder, and the rest of the core reaches it only through [`Account`].

mod chaingpt;
mod checks;
mod elsewhere;
mod hosted;
mod nexus;
mod own;
mod trail;

use std::collections::HashMap;
use std::fmt::Debug;
use std::path::Path;
use std::sync::Arc;

use aegis_chain::Act;
use aegis_policy::Warning;
use aegis_store::journal::OrderRecord;
use alloy::primitives::Address;
use async_trait::async_trait;
use futures_util::future::try_join_all;
use uuid::Uuid;

pub(crate) use self::chaingpt::CHANGED_ELSEWHERE;
pub(crate) use self::elsewhere::stop_result;
pub(crate) use self::nexus::APPROVALS_STAY;
pub(crate) use self::trail::{Bounds, Meter, Trail};
use crate::agent::Agent;
use crate::error::Result;
use crate::link::Link;
use crate::orders::{follow_owner, outdates, own_meaning, propose_later};
use crate::readings::Readings;

use crate::request::Whom;
use crate::road::{Author, LocalChange, Meaning, Means, Plan, Proposal, StoredStep, Task, Words};
use crate::tripwires::TripwireSettings;
use crate::{
    Addition, AgentKind, AgentStatus, AgentView, AnyOrder, Diagnosis, Order, OtherStop, Session, Signing,
};

#[async_trait]
pub(crate) trait Account: Debug + Send + Sync {
    /// By agent. One that can't be read is unknown, with its limits as they were last read.
    async fn read(&self, agents: &[&Agent]) -> Result<Vec<(Uuid, AgentView)>>;
    async fn diagnose(&self, agent: &Agent, session: &Session) -> Result<Diagnosis>;

    async fn statuses(&self, agents: &[&Agent]) -> Result<Vec<(Uuid, AgentStatus)>> {
        Ok(self.read(agents).await?.into_iter().map(|(id, view)| (id, view.into())).collect())
    }

    /// The strongest response that each tripwire can have.
    fn tripwires(&self) -> TripwireSettings {
        TripwireSettings::default()
    }

    /// Whether it is on a chain, and emits none of our events. Then the activity and the watch follow its trail.
    fn leaves_trail(&self) -> bool {
        false
    }

    async fn trail(&self, agent: &Agent, _: &mut Link) -> Result<Trail> {
        Err(agent.unable())
    }

    /// Whether anyone but its owner can move its money.
    async fn is_running(&self, agent: &Agent) -> Result<bool>;
    /// For Stop all. It asks nothing, and needs no database.
    async fn stop(&self, agent: &Agent, session: &Session) -> OtherStop;

    /// An agent that exists already, with no name yet.
    async fn adopt(&self, addition: &Addition, file: Option<&Path>) -> Result<Agent>;

    /// Whether `new` is on the list already, as `listed`.
    fn is_same(&self, new: &Agent, listed: &Agent) -> bool {
        (&listed.network, listed.account) == (&new.network, new.account)
    }

    /// The default is for an agent that goes on as it was.
    async fn check_may_remove(&self, _: &Agent) -> Result<()> {
        Ok(())
    }

    /// `agent` is the one that the order is for, if it names only one.
    async fn propose(
        &self,
        order: &Order,
        agent: Option<Agent>,
        signing: Option<Signing>,
        session: &Session,
    ) -> Result<Proposal>;

    /// These are as [`Author`]'s, for this kind.
    fn local_change(&self, _: &Order, _: Agent) -> Result<Option<Box<dyn LocalChange>>> {
        Ok(None)
    }

    fn meaning(&self, plan: &Plan, act: Act) -> Result<Box<dyn Meaning>> {
        own_meaning(plan, act)
    }

    fn task(&self, _step: &StoredStep) -> Result<Option<Arc<dyn Task>>> {
        Ok(None)
    }

    fn funding_warning(&self, _: &Plan, _: &Words) -> Option<Warning> {
        None
    }

    async fn still_stands(&self, _: &Agent) -> Result<bool> {
        Ok(true)
    }

    async fn check_may_discard(&self, _: &OrderRecord, _: &[Agent]) -> Result<()> {
        Ok(())
    }
}

const KINDS: [AgentKind; 4] = [AgentKind::Own, AgentKind::Hosted, AgentKind::Nexus, AgentKind::Chaingpt];

#[derive(Debug)]
pub(crate) struct Accounts {
    means: Arc<Means>,
    own: Arc<own::Own>,
    hosted: Arc<hosted::Hosted>,
    nexus: Arc<nexus::Nexus>,
    pub(crate) chaingpt: Arc<chaingpt::Chaingpt>,
}

impl Accounts {
    pub(crate) fn new(means: &Arc<Means>, readings: &Arc<Readings>) -> Arc<Self> {
        Arc::new(Self {
            means: means.clone(),
            own: own::Own::new(means, readings),
            hosted: hosted::Hosted::new(means, readings, &Arc::default()),
            nexus: nexus::Nexus::new(means, readings),
            chaingpt: chaingpt::Chaingpt::new(means, readings),
        })
    }

    pub(crate) fn of(&self, kind: AgentKind) -> &dyn Account {
        match kind {
            AgentKind::Own => self.own.as_ref(),
            AgentKind::Hosted => self.hosted.as_ref(),
            AgentKind::Nexus => self.nexus.as_ref(),
            AgentKind::Chaingpt => self.chaingpt.as_ref(),
        }
    }

    /// Every kind at once, in the order given.
    pub(crate) async fn read(&self, agents: &[Agent]) -> Result<Vec<AgentView>> {
        Ok(self.statuses(agents).await?.into_iter().map(|status| status.view).collect())
    }

    pub(crate) async fn statuses(&self, agents: &[Agent]) -> Result<Vec<AgentStatus>> {
        let by_kind =
            KINDS.map(|kind| (kind, Vec::from_iter(agents.iter().filter(|agent| agent.kind == kind))));
        let reads =
            try_join_all(by_kind.iter().map(|(kind, agents)| self.of(*kind).statuses(agents))).await?;
        let mut views: HashMap<_, _> = reads.into_iter().flatten().collect();
        Ok(agents.iter().filter_map(|agent| views.remove(&agent.id)).collect())
    }

    /// For agents of ours that the chain shows as `owner`'s, and the journal as another's.
    pub(crate) async fn follow_owner(&self, agents: &[Agent], owner: Address) -> Result<()> {
        follow_owner(&self.means, agents, owner).await
    }

    /// An order that names no agent is about our own contracts.
    fn of_first(&self, agents: &[Agent]) -> &dyn Account {
        self.of(agents.first().map_or(AgentKind::Own, |agent| agent.kind))
    }
}

#[async_trait]
impl Author for Accounts {
    async fn local_change(&self, order: &AnyOrder) -> Result<Option<Box<dyn LocalChange>>> {
        let (Whom::Agent(name), AnyOrder::First(order)) = (order.whom(), order) else { return Ok(None) };
        let agent = self.means.records.any_agent(name).await?;
        self.of(agent.kind).local_change(order, agent)
    }

    async fn propose(
        &self,
        order: &AnyOrder,
        signing: Option<Signing>,
        session: &Session,
    ) -> Result<Proposal> {
        let order = match order {
            AnyOrder::First(order) => order,
            AnyOrder::Later(order) => return Box::pin(propose_later(&self.means, order, session)).await,
        };
        let (kind, agent) = match order.whom() {
            Whom::Agent(name) => {
                self.means.records.any_agent(name).await.map(|agent| (agent.kind, Some(agent)))?
            }
            Whom::Kind(kind) => (kind, None),
        };
        self.of(kind).propose(order, agent, signing, session).await
    }

    fn meaning(&self, plan: &Plan, act: Act) -> Result<Box<dyn Meaning>> {
        self.of_first(&plan.agents).meaning(plan, act)
    }

    fn task(&self, step: &StoredStep) -> Result<Option<Arc<dyn Task>>> {
        KINDS.into_iter().find_map(|kind| self.of(kind).task(step).transpose()).transpose()
    }

    fn funding_warning(&self, plan: &Plan, words: &Words) -> Option<Warning> {
        self.of_first(&plan.agents).funding_warning(plan, words)
    }

    fn creates_agent(&self, order: &OrderRecord) -> bool {
        order.kind == Order::SETUP
    }

    fn outdates(&self, order: &OrderRecord, earlier: &OrderRecord) -> bool {
        outdates(order, earlier)
    }

    async fn still_stands(&self, agent: &Agent) -> Result<bool> {
        self.of(agent.kind).still_stands(agent).await
    }

    async fn check_may_discard(&self, order: &OrderRecord, agents: &[Agent]) -> Result<()> {
        self.of_first(agents).check_may_discard(order, agents).await
    }
}
