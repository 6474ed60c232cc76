//! The looks at accounts that emit none of our events. Each takes several requests, so they are rarer, and apart.

use std::collections::BTreeMap;
use std::time::Duration;

use aegis_store::journal::{ActivityKind, ActivityQuery};
use futures_util::future::join_all;
use jiff::Timestamp;
use tokio::time::{sleep, timeout};

use super::cursor::{Marks, Sight};
use super::rounds::Rounds;
use super::stray::Signs;
use crate::agent::Agent;
use crate::books::Effort;
use crate::error::Result;

const LOOKS_PER_TRAIL: u32 = 3;
/// Logs that take longer hold up no look at the counters.
const LOGS_PATIENCE: Duration = Duration::from_secs(15);

impl Rounds<'_> {
    pub(super) async fn trails(&self) {
        let mut has_trouble = false;
        loop {
            sleep(self.watcher.every * LOOKS_PER_TRAIL).await;
            let outcome = self.look_at_trails().await;
            if let Some(error) = outcome.as_ref().err().filter(|_| !has_trouble) {
                self.say(format!("Can't watch for now: {error}"));
            }
            has_trouble = outcome.is_err();
        }
    }

    pub(super) async fn look_at_trails(&self) -> Result<()> {
        let mut agents = self.followed();
        agents.retain(|agent| self.leaves_trail(agent) && agent.last_read.is_some());
        if agents.is_empty() {
            return Ok(());
        }
        let effort = Effort { limit: Some(Duration::ZERO), ..Effort::default() };
        // Whatever it fails to read shows as a gap.
        let reading = self.watcher.parts.books.index_transfers(&self.network, None, effort);
        let _ = timeout(LOGS_PATIENCE, Box::pin(reading)).await;
        let looks = agents.iter().map(|agent| async move {
            self.look_at_trail(agent).await.map_err(|it| it.and(&format!("That concerns {}.", agent.name)))
        });
        join_all(looks).await.into_iter().collect()
    }

    async fn look_at_trail(&self, agent: &Agent) -> Result<()> {
        let (parts, asked_at) = (self.watcher.parts, Timestamp::now());
        let actions =
            ActivityQuery { agent: Some(agent.id), kind: Some(ActivityKind::Action), ..Default::default() };
        let last_action = parts.records.journal().await?.activity(actions, 1).await?.pop();
        let mut link = parts.networks.reach(&self.network).await?;
        let trail = parts.accounts.of(agent.kind).trail(agent, &mut link).await?;
        let (mut signs, mut nonce) = (Signs::default(), 0);
        if let Some((key, balance)) = trail.key {
            let (has_code, mined) = tokio::try_join!(link.rpc.has_code(key), link.rpc.mined_nonce(key))?;
            (signs, nonce) = (Signs { key, balance, has_code }, mined);
        }
        let sight = Sight {
            // Asked last, so that nothing which the meters show is later.
            at: link.rpc.time().await?,
            created_at: Timestamp::UNIX_EPOCH,
            version: 0,
            is_stopped: false,
            usage: BTreeMap::new(),
            marks: Some(Marks { meters: trail.meters, last_action: last_action.map(|(_, row)| row.source) }),
            bounds: trail.bounds,
            signs,
            key_is_ours: false,
        };
        self.update(agent.id, |followed| {
            followed.see_nonce(nonce);
            followed.see(sight, asked_at, link.rpc.skew());
        });
        self.note_link(link);
        Ok(())
    }
}
