//! Stopping an agent on another system, where that takes its owner.

use aegis_codes::Code;

use crate::accounts::{APPROVALS_STAY, Accounts, stop_result};
use crate::error::{Result, refuse};
use crate::part::part;
use crate::records::Records;
use crate::road::Road;
use crate::session::Working;
use crate::{Order, OtherStop, Outcome, Session, Signing};

part! {
    Revocations { records: Records, accounts: Accounts, road: Road, working: Working }
}

impl Revocations {
    pub(crate) async fn stop_with_owner(&self, agent: &str, session: &Session) -> Result<OtherStop> {
        let _working = self.working.begin();
        let agent = self.records.any_agent(agent).await?;
        if agent.is_own() {
            return refuse(Code::OtherKind, "Freeze that agent instead.");
        }
        let order = Order::Revoke { agents: vec![agent.name.clone()], withdraw: false };
        let (mut outcome, mut warnings) = (Outcome::default(), Vec::new());
        let revocation = async {
            // A bundler may refuse or dawdle, and the guardian does neither.
            let review = self.road.plan(order, Some(Signing::Direct), session).await?;
            outcome = self.road.apply(&review.id, &[], session).await?;
            warnings.extend(review.warnings.into_iter().filter(|it| it.code == APPROVALS_STAY));
            match self.accounts.of(agent.kind).is_running(&agent).await? {
                true if !outcome.confirmed => refuse(
                    Code::Unconfirmed,
                    "Its revocation is sent, but the chain hasn't confirmed it yet.",
                ),
                true => refuse(
                    Code::StillRunning,
                    "Its sessions are revoked, but another module of its account can still spend. Withdraw its money.",
                ),
                false => Ok(()),
            }
        };
        let stop = stop_result(&agent, Box::pin(revocation).await);
        Ok(OtherStop {
            transactions: outcome.transactions,
            confirmations: outcome.confirmations,
            warnings,
            ..stop
        })
    }
}
