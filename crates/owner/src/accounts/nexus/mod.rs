//! Smart Sessions on a Nexus account. The owner signs each operation's hash, and a bundler or the guardian carries it.

mod calls;
mod care;
mod carry;
mod orders;
mod session_file;
mod view;

use std::path::Path;
use std::sync::Arc;

use aegis_chain::Act;
use aegis_nexus::{Grant, State};
use aegis_store::journal::AgentRecord;
use alloy::primitives::U256;
use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use self::calls::NexusCall;
use self::carry::OperationStep;
use self::session_file::SessionFileStep;
use self::view::can_spend;
use super::elsewhere::{
    account_named, is_known_to_be_stopped, only_by_owner, read_each, stop_result, wrong_way_to_add,
};
use super::{Account, Trail};
use crate::Response;
use crate::agent::Agent;
use crate::error::Result;
use crate::link::Link;
use crate::orders::own_meaning;
use crate::part::part;
use crate::readings::Readings;
use crate::road::{Meaning, Means, Plan, Proposal, StoredStep, Task, unknown_step};
use crate::tripwires::TripwireSettings;
use crate::{Addition, AgentKind, AgentView, Diagnosis, Order, OtherStop, Session, Signing};

pub(crate) const APPROVALS_STAY: &str = "approvals_stay";

#[derive(Debug, Default, Deserialize, Serialize)]
struct NexusDetails {
    /// The chain keeps only hashes of what a session may call, so ours are remembered.
    grants: Vec<Grant>,
    /// The nonce of the latest grant that was put to the wallet. Until it is used, that grant may land.
    signed: Option<U256>,
}

part! {
    Nexus { means: Means, readings: Readings }
}

#[async_trait]
impl Account for Nexus {
    async fn read(&self, agents: &[&Agent]) -> Result<Vec<(Uuid, AgentView)>> {
        read_each(self, (&self.means, &self.readings), agents).await
    }

    async fn diagnose(&self, agent: &Agent, _: &Session) -> Result<Diagnosis> {
        let link = self.means.networks.reach(&agent.network).await?;
        Ok(care::diagnose(agent, &nexus_state(agent, &link).await?))
    }

    fn tripwires(&self) -> TripwireSettings {
        TripwireSettings { burst: Response::Notify, new_payee: Response::Notify, ..Default::default() }
    }

    fn leaves_trail(&self) -> bool {
        true
    }

    async fn trail(&self, agent: &Agent, link: &mut Link) -> Result<Trail> {
        let state = nexus_state(agent, link).await?;
        care::trail(link, &state).await
    }

    async fn is_running(&self, agent: &Agent) -> Result<bool> {
        let link = self.means.networks.reach(&agent.network).await?;
        Ok(has_waiting_grant(agent, &link).await? || can_spend(&nexus_state(agent, &link).await?))
    }

    async fn stop(&self, agent: &Agent, _: &Session) -> OtherStop {
        if is_known_to_be_stopped(self, agent).await {
            stop_result(agent, Ok(()))
        } else {
            only_by_owner(agent, "your wallet")
        }
    }

    async fn adopt(&self, addition: &Addition, file: Option<&Path>) -> Result<Agent> {
        if file.is_some() {
            return Err(wrong_way_to_add());
        }
        let (link, account) = account_named(&self.means.networks, addition).await?;
        let (owner, network) = (aegis_nexus::owner_of(&link.rpc, account).await?, link.network.name().into());
        let record = AgentRecord { network, owner, account, ..AgentRecord::default() };
        Agent::elsewhere(AgentKind::Nexus, record, &NexusDetails::default())
    }

    async fn propose(
        &self,
        order: &Order,
        agent: Option<Agent>,
        signing: Option<Signing>,
        session: &Session,
    ) -> Result<Proposal> {
        match (order, agent) {
            (Order::CreateNexus { name, network, owner }, _) => {
                self.propose_account(name, network, owner).await
            }
            (_, agent) => self.propose_for(order, &agent.ok_or_else(unknown_step)?, signing, session).await,
        }
    }

    fn meaning(&self, plan: &Plan, act: Act) -> Result<Box<dyn Meaning>> {
        let Act::Foreign(call) = act else { return own_meaning(plan, act) };
        Ok(Box::new(NexusCall::decode(plan, call)?))
    }

    fn task(&self, step: &StoredStep) -> Result<Option<Arc<dyn Task>>> {
        Ok(match OperationStep::read(step)? {
            Some(step) => Some(Arc::new(step)),
            None => SessionFileStep::read(step)?.map(|step| Arc::new(step) as _),
        })
    }
}

async fn nexus_state(agent: &Agent, link: &Link) -> Result<State> {
    Ok(State::read(&link.rpc, agent.account, link.catalog(), &agent.details::<NexusDetails>()?.grants)
        .await?)
}

async fn has_waiting_grant(agent: &Agent, link: &Link) -> Result<bool> {
    let Some(nonce) = agent.details::<NexusDetails>()?.signed else { return Ok(false) };
    Ok(aegis_nexus::is_unused(&link.rpc, agent.account, nonce).await?)
}
