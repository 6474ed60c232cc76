//! Having the service revoke a permission.

use std::time::Duration;

use aegis_codes::Code;
use aegis_hosted::Service;
use alloy::primitives::B256;
use tokio::time::{sleep, timeout};

use super::{Hosted, HostedDetails, hosted_state};
use crate::accounts::elsewhere::stop_result;
use crate::agent::Agent;
use crate::error::{Failure, Result, refuse};
use crate::link::Link;
use crate::{OtherStop, Session};

/// The money can be swept meanwhile, so the owner hears of a failure soon.
const SERVICE_PATIENCE: Duration = Duration::from_secs(45);
const POLL: Duration = Duration::from_millis(500);

impl Hosted {
    pub(super) async fn stop_at_service(
        &self,
        agent: &Agent,
        at: (&Service, &HostedDetails),
        session: &Session,
    ) -> OtherStop {
        let mut owners_own = false;
        let revocation = async {
            let link = self.means.networks.reach(&agent.network).await?;
            // With the RPC down, the service can still be asked for the permission that we know of.
            let Ok(state) = hosted_state(agent, &link, &[]).await else {
                return revoke_at_service(agent, &link, at, at.1.permission.as_slice(), session).await;
            };
            let granted = state.live.iter().filter(|it| it.grantor != state.owner);
            let granted: Vec<_> = granted.map(|it| it.id).collect();
            owners_own = granted.len() < state.live.len();
            revoke_at_service(agent, &link, at, &granted, session).await?;
            if owners_own {
                refuse(Code::NeedsOwner, "Only your wallet can revoke what it granted.")
            } else {
                Ok(())
            }
        };
        let stop = stop_result(agent, revocation.await);
        let refused = stop.problem.as_ref().is_some_and(|problem| problem.is(Code::SignInRefused));
        if refused {
            self.sign_out().await;
        }
        OtherStop { needs_owner: refused || owners_own, ..stop }
    }
}

/// Done only when the chain shows it, whatever the service says.
pub(super) async fn revoke_at_service(
    agent: &Agent,
    link: &Link,
    (service, hosted): (&Service, &HostedDetails),
    permissions: &[B256],
    session: &Session,
) -> Result<()> {
    let is_revoked = async || {
        let state = hosted_state(agent, link, &[]).await;
        state.is_ok_and(|state| !state.live.iter().any(|live| permissions.contains(&live.id)))
    };
    let mut failure = None;
    let revocation = async {
        for &permission in permissions {
            // Its reply may be lost after it has acted, and the others must still be asked for.
            failure =
                service.revoke(hosted.agent, permission).await.err().map(Failure::from).or(failure.take());
        }
        while !is_revoked().await {
            if failure.is_some() {
                return false;
            }
            sleep(POLL).await;
        }
        true
    };
    let waiting = timeout(session.patience.min(SERVICE_PATIENCE), Box::pin(revocation));
    if let Some(Ok(true)) = session.cancel.run_until_cancelled(waiting).await {
        return Ok(());
    }
    let silent = || {
        Failure::new(Code::ServiceFailed, "The service was asked to revoke, but the chain doesn't show it.")
    };
    Err(still_spending(agent, failure.unwrap_or_else(silent)))
}

pub(super) fn still_spending(agent: &Agent, error: Failure) -> Failure {
    error.and(&format!(
        "{} can still spend. You can take its money without the service: withdraw.",
        agent.name
    ))
}
