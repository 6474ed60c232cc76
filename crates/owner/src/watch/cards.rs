//! What a stop card can't do by itself. The old hub's reaches no agent on the newer contracts, and a stop there leaves
//! UserOperations their gas budget until it is copied into the account. The guardian does both.

use std::collections::{BTreeMap, BTreeSet};

use aegis_chain::Deployment;
use aegis_policy::Route;
use aegis_stop::OwnerOnHub;
use alloy::eips::BlockId;
use alloy::primitives::Address;
use futures_util::future::join_all;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tokio::time::sleep;

use super::stray::last_change;
use super::{Watcher, patiently};
use crate::Alert;
use crate::agent::Agent;
use crate::alerts::Announcement;
use crate::error::Result;
use crate::link::Link;

/// Of a busier wallet's blocks, the older ones are passed over.
const MOST_BLOCKS_SEARCHED: usize = 50;
const TRIPWIRE: &str = "stop";

/// An owner's count of transactions at a block, up to which they are searched.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
struct Seen {
    block: u64,
    nonce: u64,
}

/// An owner's agents on newer contracts, if they have had any on the older.
#[derive(Debug)]
struct Moved {
    network: String,
    whose: OwnerOnHub,
    older: Deployment,
    agents: Vec<Agent>,
}

impl Watcher<'_> {
    pub(super) async fn complete_card_stops(&self) {
        let _turn = self.turn_to("the watch of stop cards", || ()).await;
        tokio::join!(self.answer_old_cards(), self.copy_stops());
    }

    async fn answer_old_cards(&self) {
        let mut seen = BTreeMap::new();
        loop {
            let owners = patiently(self.owners_with_old_cards()).await.unwrap_or_default();
            let looks =
                owners.iter().map(|moved| {
                    let key = format!("old card of {} on {}", moved.whose.owner, moved.network);
                    let then = seen.get(&key).copied();
                    async move {
                        Box::pin(self.answer_old_card(moved, &key, then)).await.ok().map(|now| (key, now))
                    }
                });
            // One that fails is searched again, from where it was.
            let now = join_all(Vec::from_iter(looks)).await;
            seen.extend(now.into_iter().flatten());
            sleep(self.every).await;
        }
    }

    async fn owners_with_old_cards(&self) -> Result<Vec<Moved>> {
        let records = &self.parts.records;
        let (mut agents, formers) =
            (records.own_agents().await?, records.journal().await?.former_accounts().await?);
        agents.retain(|agent| agent.last_read.is_some());
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        agents
            .into_iter()
            .for_each(|it| groups.entry((it.network.clone(), it.whose())).or_default().push(it));
        let moved = |((network, whose), agents): (&(String, OwnerOnHub), &Vec<Agent>)| {
            let older = whose.deployment.predecessor()?;
            let had_any = groups.contains_key(&(network.clone(), OwnerOnHub { deployment: older, ..*whose }))
                || agents.iter().any(|agent| formers.contains_key(&agent.id));
            had_any.then(|| Moved { network: network.clone(), whose: *whose, older, agents: agents.clone() })
        };
        Ok(groups.iter().filter_map(moved).collect())
    }

    /// Revoked accounts show nothing of a stop, so it is sought among the owner's own transactions.
    async fn answer_old_card(&self, moved: &Moved, key: &str, then: Option<Seen>) -> Result<Seen> {
        let (records, owner) = (&self.parts.records, moved.whose.owner);
        let link = self.parts.networks.unchecked_link(&moved.network)?;
        let stored = || patiently(async { Ok(records.journal().await?.setting::<Seen>(key).await?) });
        let then = if then.is_some() { then } else { stored().await.flatten() };
        let nonce = link.rpc.mined_nonce(owner).await?;
        if let Some(then) = then.filter(|then| nonce <= then.nonce) {
            return Ok(then);
        }
        let block = link.rpc.block_number().await?;
        let now = Seen { block, nonce: link.rpc.nonce_at(owner, block).await? };
        if let Some(then) = then
            && sent_card(&link, owner, moved.older.contracts()?.hub.address, then, now).await?
        {
            self.stop_moved(moved, &link).await;
        }
        patiently(async { Ok(records.journal().await?.set_setting(key, now).await?) }).await;
        Ok(now)
    }

    async fn stop_moved(&self, moved: &Moved, link: &Link) {
        let accounts = Vec::from_iter(moved.agents.iter().map(|it| (it.deployment, it.account)));
        // What can't be read may be running.
        let states = link.states_at(&accounts, BlockId::latest()).await.unwrap_or_default();
        let is_stopped =
            |place: usize| matches!(states.get(place), Some(Some(state)) if state.frozen || state.revoked);
        let running =
            Vec::from_iter(moved.agents.iter().enumerate().filter(|(place, _)| !is_stopped(*place)));
        if running.is_empty() {
            return;
        }
        let stops =
            self.parts.stopper.stop_hub(&moved.network, moved.whose, &moved.agents, self.session).await;
        for (_, agent) in running {
            let frozen =
                stops.iter().flat_map(|stop| &stop.agents).any(|it| it.name == agent.name && it.stopped);
            let outcome =
                if frozen { "The guardian has frozen it." } else { "It is NOT frozen yet: use Stop all." };
            let message =
                format!("Your old stop card can't reach {}. {outcome} Print a new card.", agent.name);
            let (network, account) = (moved.network.clone(), agent.account.to_string());
            let key = format!("old card {account} {}", Timestamp::now().as_second() / 60);
            self.parts.channels.announce(Announcement::urgent("Your old stop card was used", &message, &key));
            let (agent, tripwire) = (agent.name.clone(), TRIPWIRE.into());
            (self.on_alert)(&Alert { agent, network, account, tripwire, frozen, message });
        }
    }

    /// A freeze of its own does that. It is asked for once, since a stop pursues itself.
    async fn copy_stops(&self) {
        loop {
            sleep(self.every).await;
            let mut agents = patiently(self.parts.records.own_agents()).await.unwrap_or_default();
            agents
                .retain(|agent| agent.deployment.version() > 1 && agent.route.parse() == Ok(Route::Bundler));
            let mut leaking = Vec::new();
            for network in BTreeSet::from_iter(agents.iter().map(|agent| agent.network.clone())) {
                let Ok(look) = self.parts.looks.recent_states(&network).await else { continue };
                let pursued = self.parts.stopper.pursued_on(&network);
                let leaks = |agent: &&Agent| {
                    agent.network == network
                        && look.state(agent.account).is_some_and(|state| state.leaks_gas())
                        && !pursued.contains(&agent.account)
                };
                leaking.extend(agents.iter().filter(leaks).map(|agent| agent.name.clone()));
            }
            if !leaking.is_empty() {
                // The stop stands, and shows as one that waits, whatever comes of this attempt.
                let _ = Box::pin(self.parts.stopper.freeze(&leaking, self.session)).await;
            }
        }
    }
}

/// Newest first, as far back as the RPC has the state.
async fn sent_card(link: &Link, owner: Address, hub: Address, then: Seen, mut now: Seen) -> Result<bool> {
    for _ in 0..MOST_BLOCKS_SEARCHED {
        if now.nonce <= then.nonce {
            break;
        }
        let count_at = |block| link.rpc.nonce_at(owner, block);
        let (block, nonce) =
            match last_change((then.block, then.nonce), (now.block, now.nonce), count_at).await {
                Err(aegis_chain::Error::Pruned { .. } | aegis_chain::Error::Refused { .. }) => break,
                found => found?,
            };
        if link.rpc.sent_card_in(owner, hub, block).await? {
            return Ok(true);
        }
        now = Seen { block: block - 1, nonce };
    }
    Ok(false)
}
