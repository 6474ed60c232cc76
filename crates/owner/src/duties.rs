//! What this process does for the agents, and so what stops when it ends.

use crate::error::Result;
use crate::{AgentState, LastKnown, Owner};

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Duties {
    /// Of every kind, but for those that are known to be revoked.
    pub agents: usize,
    /// The names of those that have tripwires.
    pub watched: Vec<String>,
    pub serves_gateway: bool,
    pub runs_practice: bool,
}

impl Owner {
    /// It needs no network, and waits for nothing but the journal.
    pub async fn duties(&self) -> Result<Duties> {
        let mut agents = self.journal().await?.all_agents().await?;
        agents.retain(|agent| {
            let known = agent.last_known.as_deref().and_then(|it| serde_json::from_str::<LastKnown>(it).ok());
            known.is_none_or(|known| known.state != AgentState::Revoked)
        });
        Ok(Duties {
            agents: agents.len(),
            watched: agents.into_iter().filter(|it| it.tripwires.is_some()).map(|it| it.name).collect(),
            // Each is locked while it starts.
            serves_gateway: self.gateway.try_lock().map_or(true, |gateway| gateway.is_some()),
            runs_practice: self.practice_network.try_lock().map_or(true, |network| network.is_some()),
        })
    }

    /// True once for each `occasion` and data folder, for what the owner should hear only once.
    pub async fn is_first_time(&self, occasion: &str) -> Result<bool> {
        let (journal, setting) = (self.journal().await?, format!("once: {occasion}"));
        let is_first = journal.setting::<bool>(&setting).await?.is_none();
        if is_first {
            journal.set_setting(&setting, true).await?;
        }
        Ok(is_first)
    }
}
