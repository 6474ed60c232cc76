//! The steps that the hosted service carries out. Each can be asked for again, and only the chain says that it is done.

use std::sync::Arc;
use std::time::Duration;

use aegis_codes::Code;
use aegis_hosted::{Provisioning, Service, State};
use aegis_policy::Policy;
use alloy::primitives::B256;
use async_trait::async_trait;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tokio::time::{sleep, timeout};

use super::revoke::{revoke_at_service, still_spending};
use super::view::{UNTRIED, limits_sentence};
use super::{Hosted, HostedDetails};
use crate::entry::Entry;
use crate::error::{Failure, Result};
use crate::road::{Doer, Doing, Finding, Plan, Signable, StoredStep, Task, Trail, Turn, Words};
use crate::view::{line, warning, worst_case};
use crate::{Session, Stage, StepState};

const KIND: &str = "service";
const POLL: Duration = Duration::from_millis(500);
/// In place of a signature. The sign-in's own is a credential, and stays out of the journal.
const BEGUN: &[u8] = b"begun";
const SERVICE_GRANTS: &str = "The service grants this permission, and can change it or grant more without you. Its contracts are closed.";

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum ServiceRequest {
    Provision(Box<Policy>),
    Revoke(Vec<B256>),
}

#[derive(Deserialize, Serialize)]
struct Asked {
    request: ServiceRequest,
}

#[derive(Debug)]
pub(super) struct ServiceStep {
    kind: Hosted,
    request: ServiceRequest,
}

impl Hosted {
    pub(super) fn asking(&self, request: ServiceRequest) -> Doing {
        Doing::task(ServiceStep { kind: self.clone(), request })
    }
}

impl ServiceStep {
    pub(super) fn read(kind: &Hosted, step: &StoredStep) -> Result<Option<Arc<dyn Task>>> {
        Ok(step.read(KIND)?.map(|Asked { request }| Arc::new(Self { kind: kind.clone(), request }) as _))
    }
}

#[async_trait]
impl Task for ServiceStep {
    fn stored(&self) -> Result<StoredStep> {
        StoredStep::new(KIND, &Asked { request: self.request.clone() })
    }

    fn doer(&self) -> Doer {
        Doer::Service
    }

    async fn words(&self, plan: &mut Plan, _: StepState) -> Result<Words> {
        let (agent, hosted) = (plan.sole_agent()?, plan.sole_agent()?.details::<HostedDetails>()?);
        let mut words = match &self.request {
            ServiceRequest::Provision(policy) => {
                let permission = Policy::clone(policy).into();
                let mut warnings =
                    plan.means.records.policy_warnings(&plan.link.network, &permission).await?;
                warnings.extend([
                    warning("untried", UNTRIED, true),
                    warning("service_grants", SERVICE_GRANTS, true),
                ]);
                let parties = [line("Owner", plan.order.owner), line("Agent key", agent.signer)];
                Words {
                    worst_case: worst_case(policy, plan.link.rpc.now_unasked()),
                    details: parties.into_iter().chain(policy.details()).collect(),
                    warnings,
                    ..Words::new(
                        "Sign in, and have the service create the account and its permission",
                        policy.summary(),
                    )
                }
            }
            ServiceRequest::Revoke(permissions) => {
                let sentence = format!(
                    "Ends the permission of {} for good. It counts only once the chain shows it.",
                    agent.name
                );
                let details = permissions.iter().map(|id| line("Permission", id)).collect();
                Words { details, ..Words::new("Sign in, and have the service revoke", sentence) }
            }
        };
        let (owner, chain_id, service) =
            (plan.order.owner, plan.link.network.chain_id(), Service::at(&hosted.api_url)?);
        let message = |_| service.sign_in_message(owner, chain_id, "(the service's own)", Timestamp::now());
        words.to_sign = self.kind.sign_in_wallet(&hosted, owner).await?.map(message).map(Signable::Message);
        words.details.insert(0, line("Service", hosted.api_url));
        Ok(words)
    }

    async fn run(&self, turn: &mut Turn<'_>) -> Result<Option<Finding>> {
        let (plan, position, session, request) = (turn.plan, turn.position, turn.session, &self.request);
        let (agent, hosted) = (plan.sole_agent()?, plan.sole_agent()?.details::<HostedDetails>()?);
        let signing_in =
            self.kind.sign_in((&hosted, plan.order.owner), &plan.link.network, position, session);
        let (service, confirmations) =
            session.unless_cancelled(signing_in).await.map_err(|error| match request {
                ServiceRequest::Revoke(_) => still_spending(agent, error),
                ServiceRequest::Provision(_) => error,
            })?;
        turn.outcome.confirmations += confirmations;
        let finding = match request {
            ServiceRequest::Revoke(permissions) => {
                session.report(
                    Some(position),
                    Stage::Confirming,
                    "Waiting for the chain to show the revocation.",
                );
                let revoked =
                    revoke_at_service(agent, &plan.link, (&service, &hosted), permissions, session).await;
                Ok(Some(revoked.map_or_else(Finding::Failed, |()| Finding::Done(None))))
            }
            ServiceRequest::Provision(policy) => {
                // From here on the service may have an account for the agent's key, so both must be kept.
                if turn.record.signed.is_none() {
                    plan.journal().await?.note_signed(plan.order.id, position, BEGUN).await?;
                }
                let waiting =
                    timeout(session.patience, Box::pin(provision(plan, position, policy, &service, session)));
                session.cancel.run_until_cancelled(waiting).await.and_then(Result::ok).transpose()
            }
        };
        if matches!(&finding, Err(error) | Ok(Some(Finding::Failed(error))) if error.code == Code::SignInRefused)
        {
            self.kind.sign_out().await;
        }
        finding
    }

    fn trail(&self, plan: &Plan) -> Result<Option<Trail>> {
        let entry = match self.request {
            ServiceRequest::Provision(_) => Entry::new("create", "had the service create its account"),
            ServiceRequest::Revoke(_) => Entry::new("revoke", "had the service revoke its permission"),
        };
        Ok(Some((Some(plan.sole_agent()?.id), entry)))
    }
}

async fn provision(
    plan: &Plan,
    position: usize,
    policy: &Policy,
    service: &Service,
    session: &Session,
) -> Result<Finding> {
    let (agent, hosted) = (plan.sole_agent()?, plan.sole_agent()?.details::<HostedDetails>()?);
    let (owner, signer, mut link) = (plan.order.owner, agent.signer, plan.link.clone());
    let order = Provisioning {
        id: agent.id,
        name: &agent.name,
        chain_id: link.network.chain_id(),
        owner,
        signer,
        policy,
    };
    let report = |news: &str| session.report(Some(position), Stage::Confirming, news);
    let made = service.provision(order, &report).await?;

    report("Waiting for the chain to show it.");
    let state = loop {
        match State::read(&link.rpc, made.account, Some(made.permission), &[]).await {
            Ok(state) => break state,
            Err(_) => sleep(POLL).await,
        }
    };
    if (state.owner, state.signer) != (owner, signer) {
        let message =
            format!("The service made the account {} for another owner or key. Don't fund it.", made.account);
        return Ok(Finding::Failed(Failure::new(Code::ServiceFailed, message)));
    }
    // It is listed whatever its limits are, so that it can be revoked.
    let hosted = HostedDetails {
        permission: Some(made.permission),
        agent: Some(made.agent),
        policy: Some(made.policy),
        ..hosted
    };
    let mut agent = agent.clone().with_details(&hosted)?;
    agent.account = made.account;
    plan.means.roster.save_details(&agent).await?;
    plan.means.roster.note_created(&agent, limits_sentence(&mut link, &state).await?).await?;
    // An earlier attempt with other limits may have got as far as its permission.
    if let Some(second) = state.live.iter().find(|it| it.id != made.permission) {
        let message = format!(
            "The service made {}, but it has a second permission, {}, with other limits. Don't fund it: revoke it.",
            agent.name, second.id
        );
        return Ok(Finding::Failed(Failure::new(Code::LimitsDiffer, message)));
    }
    let differences = aegis_hosted::differences(policy, &state);
    if differences.is_empty() {
        return Ok(Finding::Done(None));
    }
    let message = format!(
        "The service made {}, but on the chain its {} aren't as you gave them. Don't fund it: revoke it.",
        agent.name,
        differences.join(" and ")
    );
    Ok(Finding::Failed(Failure::new(Code::LimitsDiffer, message)))
}
