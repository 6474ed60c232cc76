//! An agent may have moved to newer contracts without this computer's knowing. Its old account is then revoked, and a
//! stop of that alone would give false comfort.

use std::sync::{Mutex, PoisonError};

use aegis_stop::{News, OwnerOnHub, Stops};
use alloy::primitives::Address;
use tokio::time::timeout;

use super::Stopper;
use super::verdict::{Ending, Pursuit, conclude};
use crate::link::Link;
use crate::roster::{Group, Member};
use crate::{Session, Stop};

impl Stopper {
    /// `None` if none of the group's `revoked` accounts has a successor.
    pub(super) async fn stop_successors(
        &self,
        group: &Group,
        revoked: &[Address],
        means @ (link, stops, _): (&Link, &Stops, Option<Address>),
        session: &Session,
    ) -> Option<Stop> {
        let mut deployments = self.networks.deployments(&link.network).ok()?.into_iter();
        let deployment = deployments.find(|it| it.predecessor() == Some(group.whose().deployment))?;
        let (contracts, whose) =
            (deployment.contracts().ok()?, OwnerOnHub { owner: group.owner, deployment });
        let mut successors = Group::unlisted((group.network.clone(), whose), group.wallet.as_slice());
        for agent in group.agents.iter().filter(|agent| revoked.contains(&agent.account)) {
            let account = contracts.successor_of(group.owner, agent.account);
            if link.rpc.has_code(account).await.unwrap_or(true) {
                successors.agents.push(Member { name: agent.name.clone(), account, created: false });
            }
        }
        if successors.agents.is_empty() {
            return None;
        }
        let (intent, pursuit) = (self.ask_stop(&successors, false), Mutex::new(Pursuit::default()));
        let hear = |news| {
            let mut pursuit = pursuit.lock().unwrap_or_else(PoisonError::into_inner);
            match news {
                News::Sent { hash, .. } if !pursuit.sent.contains(&hash) => pursuit.sent.push(hash),
                News::Ended { intent: ended, hindrance } if ended == intent.id => {
                    pursuit.ending = hindrance.map_or(Ending::Mined, Ending::Hindered);
                }
                _ => {}
            }
        };
        let goals = [intent.id];
        let pressing =
            session.cancel.run_until_cancelled(timeout(session.patience, stops.press(&goals, &hear)));
        tokio::join!(pressing, self.save_stops());
        let pursuit = pursuit.into_inner().unwrap_or_else(PoisonError::into_inner);
        Some(conclude(&successors, &intent, means, pursuit).await)
    }
}
