//! An account of the hosted service, which grants and revokes its permissions.

mod adopt;
mod calls;
mod care;
mod orders;
mod revoke;
mod service;
mod sign_in;
mod view;

use std::path::Path;
use std::sync::Arc;

use aegis_chain::Act;
use aegis_hosted::{Deed, Service, State};
use aegis_policy::Warning;
use alloy::primitives::{Address, B256};
use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;
use uuid::Uuid;

use self::calls::HostedCall;
use self::service::ServiceStep;
use self::sign_in::SignIns;
use super::elsewhere::{is_known_to_be_stopped, only_by_owner, read_each, stop_result};
use super::{Account, Trail};
use crate::Response;
use crate::agent::Agent;
use crate::error::Result;
use crate::link::{Link, listed_assets};
use crate::orders::own_meaning;
use crate::part::part;
use crate::readings::Readings;
use crate::road::{Meaning, Means, Plan, Proposal, StoredStep, Task, Words, unknown_step};
use crate::tripwires::TripwireSettings;
use crate::view::warning;
use crate::{Addition, AgentView, Diagnosis, Order, OtherStop, ServiceChoice, Session, SignIn, Signing};

const UNKNOWN_CODE: &str = "This app doesn't know the code of hosted accounts, so it can't check that this one is genuine, \
    or that you can get the money back. Compare its address with the service's dashboard.";

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct HostedDetails {
    api_url: String,
    sign_in: SignIn,
    /// `None` until the service has minted it.
    permission: Option<B256>,
    /// The service's names for the agent and its policy, which an address alone doesn't give.
    agent: Option<Uuid>,
    policy: Option<Uuid>,
}

impl HostedDetails {
    fn new(choice: &ServiceChoice) -> Result<Self> {
        let url = Some(choice.api_url.trim()).filter(|url| !url.is_empty());
        let api_url = Service::at(url.unwrap_or(aegis_hosted::DEFAULT_API_URL))?.origin();
        Ok(Self { api_url, sign_in: choice.sign_in, permission: None, agent: None, policy: None })
    }
}

part! {
    #[derive(Clone)]
    Hosted { means: Means, readings: Readings, sign_ins: Mutex<SignIns> }
}

#[async_trait]
impl Account for Hosted {
    async fn read(&self, agents: &[&Agent]) -> Result<Vec<(Uuid, AgentView)>> {
        read_each(self, (&self.means, &self.readings), agents).await
    }

    async fn diagnose(&self, agent: &Agent, _: &Session) -> Result<Diagnosis> {
        let mut link = self.means.networks.reach(&agent.network).await?;
        let state = hosted_state(agent, &link, &[]).await?;
        care::diagnose(agent, &mut link, &state).await
    }

    fn tripwires(&self) -> TripwireSettings {
        TripwireSettings { denials: Response::Off, ..TripwireSettings::all(Response::Notify) }
    }

    fn leaves_trail(&self) -> bool {
        true
    }

    async fn trail(&self, agent: &Agent, link: &mut Link) -> Result<Trail> {
        let state = hosted_state(agent, link, &[]).await?;
        care::trail(link, &state).await
    }

    async fn is_running(&self, agent: &Agent) -> Result<bool> {
        let link = self.means.networks.reach(&agent.network).await?;
        Ok(!hosted_state(agent, &link, &[]).await?.live.is_empty())
    }

    async fn stop(&self, agent: &Agent, session: &Session) -> OtherStop {
        if is_known_to_be_stopped(self, agent).await {
            return stop_result(agent, Ok(()));
        }
        if let Ok(details) = agent.details()
            && let Ok(Some(service)) = self.service_at_hand(&details, agent.owner).await
        {
            return self.stop_at_service(agent, (&service, &details), session).await;
        }
        only_by_owner(agent, "your wallet or a management key")
    }

    async fn adopt(&self, addition: &Addition, handoff: Option<&Path>) -> Result<Agent> {
        match handoff {
            Some(handoff) => self.in_handoff(addition, handoff).await,
            None => self.at_address(addition).await,
        }
    }

    async fn propose(
        &self,
        order: &Order,
        agent: Option<Agent>,
        _: Option<Signing>,
        session: &Session,
    ) -> Result<Proposal> {
        match (order, agent) {
            (Order::CreateHosted(setup), _) => self.propose_setup(setup, session).await,
            (_, agent) => self.propose_for(order, &agent.ok_or_else(unknown_step)?, session).await,
        }
    }

    fn meaning(&self, plan: &Plan, act: Act) -> Result<Box<dyn Meaning>> {
        let Act::Foreign(call) = act else { return own_meaning(plan, act) };
        let agent = plan.sole_agent()?.clone();
        Ok(Box::new(HostedCall { deed: Deed::decode(agent.account, &call).ok_or_else(unknown_step)?, agent }))
    }

    fn task(&self, step: &StoredStep) -> Result<Option<Arc<dyn Task>>> {
        ServiceStep::read(self, step)
    }

    fn funding_warning(&self, _: &Plan, words: &Words) -> Option<Warning> {
        (!words.refills_guardian).then(|| warning("unknown_code", UNKNOWN_CODE, true))
    }
}

async fn hosted_state(agent: &Agent, link: &Link, also: &[Address]) -> Result<State> {
    let permission =
        agent.details::<HostedDetails>()?.permission.ok_or_else(|| link.no_account(agent.account))?;
    // The twin's balance is the coin's.
    let tokens = listed_assets(link.catalog()).map(|asset| asset.address).chain(also.iter().copied());
    let tokens: Vec<_> = tokens.filter(|token| Some(*token) != link.catalog().native_twin).collect();
    Ok(State::read(&link.rpc, agent.account, Some(permission), &tokens).await?)
}
