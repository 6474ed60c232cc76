//! The steps that the hosted service carries out. Each can be asked for again, and only the chain says that it is done.

use std::time::Duration;

use aegis_hosted::{Provisioning, Service, State};
use aegis_policy::Policy;
use alloy::primitives::B256;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tokio::time::{sleep, timeout};

use crate::activity::words::Deed;
use crate::elsewhere::{Details, Hosted, Other, UNTRIED, limits_sentence};
use crate::error::{Error, Result};
use crate::order::plan::{Intent, Plan, unknown_step};
use crate::order::read_back::Finding;
use crate::order::words::Words;
use crate::view::{line, warning, worst_case};
use crate::{Outcome, Owner, Session, Stage};

const POLL: Duration = Duration::from_millis(500);
/// In place of a signature. The sign-in's own is a credential, and stays out of the journal.
const BEGUN: &[u8] = b"begun";
const SERVICE_GRANTS: &str = "The service grants this permission, and can change it or grant more without you. Its contracts are closed.";

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::order) enum ServiceRequest {
    Provision(Box<Policy>),
    Revoke(Vec<B256>),
}

impl ServiceRequest {
    pub(in crate::order) fn deed(&self) -> Deed {
        match self {
            Self::Provision(_) => Deed::new("create", "had the service create its account"),
            Self::Revoke(_) => Deed::new("revoke", "had the service revoke its permission"),
        }
    }
}

impl Plan {
    fn hosted(&self) -> Result<(Other, Hosted)> {
        let other = self.other()?.ok_or_else(unknown_step)?;
        let Details::Hosted(hosted) = other.details.clone() else { return Err(unknown_step()) };
        Ok((other, hosted))
    }
}

impl Owner {
    /// `None` while the service, or the chain, has yet to show it.
    pub(in crate::order) async fn service_step(
        &self,
        plan: &Plan,
        position: usize,
        request: &ServiceRequest,
        outcome: &mut Outcome,
        session: &Session,
    ) -> Result<Option<Finding>> {
        let (other, hosted) = plan.hosted()?;
        let signing_in = self.sign_in((&hosted, plan.order.owner), &plan.link.network, position, session);
        let (service, confirmations) =
            session.unless_cancelled(signing_in).await.map_err(|error| match request {
                ServiceRequest::Revoke(_) => other.still_spending(error),
                ServiceRequest::Provision(_) => error,
            })?;
        outcome.confirmations += confirmations;
        let finding = match request {
            ServiceRequest::Revoke(permissions) => {
                session.report(
                    Some(position),
                    Stage::Confirming,
                    "Waiting for the chain to show the revocation.",
                );
                let revoked =
                    other.revoke_at_service(&plan.link, (&service, &hosted), permissions, session).await;
                Ok(Some(revoked.map_or_else(Finding::Failed, |()| Finding::Done(None))))
            }
            ServiceRequest::Provision(policy) => {
                // From here on the service may have an account for the agent's key, so both must be kept.
                if plan.order.steps.get(position).is_some_and(|step| step.signed.is_none()) {
                    self.journal().await?.note_signed(plan.order.id, position, BEGUN).await?;
                }
                let waiting = timeout(
                    session.patience,
                    Box::pin(self.provision(plan, position, policy, &service, session)),
                );
                session.cancel.run_until_cancelled(waiting).await.and_then(Result::ok).transpose()
            }
        };
        if matches!(&finding, Err(error) | Ok(Some(Finding::Failed(error))) if error.code == "sign_in_refused")
        {
            self.sign_out().await;
        }
        finding
    }

    async fn provision(
        &self,
        plan: &Plan,
        position: usize,
        policy: &Policy,
        service: &Service,
        session: &Session,
    ) -> Result<Finding> {
        let (other, hosted) = plan.hosted()?;
        let (owner, signer, mut link) = (plan.order.owner, plan.agent(other.id)?.signer, plan.link.clone());
        let order = Provisioning {
            id: other.id,
            name: &other.name,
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
            let message = format!(
                "The service made the account {} for another owner or key. Don't fund it.",
                made.account
            );
            return Ok(Finding::Failed(Error::new("service_failed", message)));
        }
        // It is listed whatever its limits are, so that it can be revoked.
        let hosted = Hosted {
            permission: Some(made.permission),
            agent: Some(made.agent),
            policy: Some(made.policy),
            ..hosted
        };
        let other = Other { account: made.account, details: Details::Hosted(hosted), ..other };
        self.save_other(&other).await?;
        self.note_read(&other, limits_sentence(&mut link, &state).await?).await?;
        // An earlier attempt with other limits may have got as far as its permission.
        if let Some(second) = state.live.iter().find(|it| it.id != made.permission) {
            let message = format!(
                "The service made {}, but it has a second permission, {}, with other limits. Don't fund it: revoke it.",
                other.name, second.id
            );
            return Ok(Finding::Failed(Error::new("limits_differ", message)));
        }
        let differences = aegis_hosted::differences(policy, &state);
        if differences.is_empty() {
            return Ok(Finding::Done(None));
        }
        let message = format!(
            "The service made {}, but on the chain its {} aren't as you gave them. Don't fund it: revoke it.",
            other.name,
            differences.join(" and ")
        );
        Ok(Finding::Failed(Error::new("limits_differ", message)))
    }

    /// The message that the wallet will be asked to sign, if this step asks it.
    pub(in crate::order) async fn sign_in_preview(
        &self,
        plan: &Plan,
        intent: &Intent,
    ) -> Result<Option<String>> {
        let Intent::Service { .. } = intent else { return Ok(None) };
        let ((_, hosted), owner) = (plan.hosted()?, plan.order.owner);
        let (service, chain_id) = (Service::at(&hosted.api_url)?, plan.link.network.chain_id());
        let wallet = self.sign_in_wallet(&hosted, owner).await?;
        Ok(wallet.map(|_| service.sign_in_message(owner, chain_id, "(the service's own)", Timestamp::now())))
    }

    pub(in crate::order) async fn service_words(
        &self,
        plan: &Plan,
        request: &ServiceRequest,
    ) -> Result<Words> {
        let (other, hosted) = plan.hosted()?;
        let mut words = match request {
            ServiceRequest::Provision(policy) => {
                let mut warnings = self.policy_warnings(&plan.link.network, policy).await?;
                warnings.extend([
                    warning("untried", UNTRIED, true),
                    warning("service_grants", SERVICE_GRANTS, true),
                ]);
                let parties =
                    [line("Owner", plan.order.owner), line("Agent key", plan.agent(other.id)?.signer)];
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
                    other.name
                );
                let details = permissions.iter().map(|id| line("Permission", id)).collect();
                Words { details, ..Words::new("Sign in, and have the service revoke", sentence) }
            }
        };
        words.details.insert(0, line("Service", hosted.api_url));
        Ok(words)
    }
}
