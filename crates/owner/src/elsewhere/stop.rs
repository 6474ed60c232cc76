//! Stopping agents of other kinds: at once where that needs no device, and then with the owner.

use std::time::Duration;

use aegis_hosted::Service;
use alloy::primitives::B256;
use tokio::time::{sleep, timeout};

use super::{Details, Hosted, Other, nexus_view};
use crate::error::{Error, Result, refuse};
use crate::link::Link;
use crate::{Order, OtherStop, Outcome, Owner, Session, Signing};

pub(crate) const APPROVALS_STAY: &str = "approvals_stay";
/// A slow network must not hold back the news of the other agents.
const LOOK_PATIENCE: Duration = Duration::from_secs(4);
/// The money can be swept meanwhile, so the owner hears of a failure soon.
const SERVICE_PATIENCE: Duration = Duration::from_secs(45);
const POLL: Duration = Duration::from_millis(500);

impl Owner {
    /// Revokes with no review, since the device or the key is the owner's consent. There is no undoing it.
    pub async fn stop_with_owner(&self, agent: &str, session: &Session) -> Result<OtherStop> {
        let _working = self.working.clone();
        let other =
            self.other(agent).await?.ok_or_else(|| Error::new("other_kind", "Freeze that agent instead."))?;
        let order = Order::Revoke { agents: vec![other.name.clone()], withdraw: false };
        let (mut outcome, mut warnings) = (Outcome::default(), Vec::new());
        let revocation = async {
            // A bundler may refuse or dawdle, and the guardian does neither.
            let review = self.plan(order, Some(Signing::Direct), session).await?;
            outcome = self.apply(&review.id, &[], session).await?;
            warnings.extend(review.warnings.into_iter().filter(|it| it.code == APPROVALS_STAY));
            match self.is_running(&other).await? {
                true if !outcome.confirmed => {
                    refuse("unconfirmed", "Its revocation is sent, but the chain hasn't confirmed it yet.")
                }
                true => refuse(
                    "still_running",
                    "Its sessions are revoked, but another module of its account can still spend. Withdraw its money.",
                ),
                false => Ok(()),
            }
        };
        let stop = other.stop(Box::pin(revocation).await);
        Ok(OtherStop {
            transactions: outcome.transactions,
            confirmations: outcome.confirmations,
            warnings,
            ..stop
        })
    }

    /// Asks nothing, and needs no database.
    pub(crate) async fn stop_unasked(&self, other: &Other, session: &Session) -> OtherStop {
        let hosted = match &other.details {
            Details::Chaingpt { .. } => return other.stop(self.kill(other).await),
            Details::Hosted(hosted) => Some(hosted),
            Details::Nexus { .. } => None,
        };
        if let Ok(Ok(false)) = timeout(LOOK_PATIENCE, Box::pin(self.is_running(other))).await {
            return other.stop(Ok(()));
        }
        if let Some(hosted) = hosted
            && let Ok(Some(service)) = self.service_at_hand(hosted, other.owner).await
        {
            return Box::pin(self.stop_at_service(other, (&service, hosted), session)).await;
        }
        let needs = if hosted.is_some() { "your wallet or a management key" } else { "your wallet" };
        OtherStop {
            needs_owner: true,
            ..other.stop(refuse("needs_owner", format!("Only {needs} can stop it.")))
        }
    }

    async fn stop_at_service(&self, other: &Other, at: (&Service, &Hosted), session: &Session) -> OtherStop {
        let mut owners_own = false;
        let revocation = async {
            let link = self.reach(&other.network).await?;
            // With the RPC down, the service can still be asked for the permission that we know of.
            let Ok(state) = other.hosted_state(&link, &[]).await else {
                return other.revoke_at_service(&link, at, at.1.permission.as_slice(), session).await;
            };
            let granted = state.live.iter().filter(|it| it.grantor != state.owner);
            let granted: Vec<_> = granted.map(|it| it.id).collect();
            owners_own = granted.len() < state.live.len();
            other.revoke_at_service(&link, at, &granted, session).await?;
            if owners_own {
                refuse("needs_owner", "Only your wallet can revoke what it granted.")
            } else {
                Ok(())
            }
        };
        let stop = other.stop(revocation.await);
        let refused = stop.problem.as_ref().is_some_and(|problem| problem.code == "sign_in_refused");
        if refused {
            self.sign_out().await;
        }
        OtherStop { needs_owner: refused || owners_own, ..stop }
    }

    async fn is_running(&self, other: &Other) -> Result<bool> {
        let link = self.reach(&other.network).await?;
        Ok(match other.details {
            Details::Hosted(_) => !other.hosted_state(&link, &[]).await?.live.is_empty(),
            _ => {
                other.has_waiting_grant(&link).await?
                    || nexus_view::can_spend(&other.nexus_state(&link).await?)
            }
        })
    }
}

impl Other {
    /// Done only when the chain shows it, whatever the service says.
    pub(crate) async fn revoke_at_service(
        &self,
        link: &Link,
        (service, hosted): (&Service, &Hosted),
        permissions: &[B256],
        session: &Session,
    ) -> Result<()> {
        let is_revoked = async || {
            let state = self.hosted_state(link, &[]).await;
            state.is_ok_and(|state| !state.live.iter().any(|live| permissions.contains(&live.id)))
        };
        let mut failure = None;
        let revocation = async {
            for &permission in permissions {
                // Its reply may be lost after it has acted, and the others must still be asked for.
                failure =
                    service.revoke(hosted.agent, permission).await.err().map(Error::from).or(failure.take());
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
            Error::new("service_failed", "The service was asked to revoke, but the chain doesn't show it.")
        };
        Err(self.still_spending(failure.unwrap_or_else(silent)))
    }

    pub(crate) fn still_spending(&self, error: Error) -> Error {
        error.and(&format!(
            "{} can still spend. You can take its money without the service: withdraw.",
            self.name
        ))
    }

    fn stop(&self, result: Result<()>) -> OtherStop {
        OtherStop {
            name: self.name.clone(),
            kind: self.kind(),
            stopped: result.is_ok(),
            needs_owner: false,
            problem: result.err(),
            transactions: Vec::new(),
            confirmations: 0,
            warnings: Vec::new(),
        }
    }
}
