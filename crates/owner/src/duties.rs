//! What this process does for the agents, and so what stops when it ends.

use crate::error::Result;
use crate::records::Records;
use crate::{AgentState, LastKnown};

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

pub(crate) async fn duties(records: &Records, serves_gateway: bool, runs_practice: bool) -> Result<Duties> {
    let mut agents = records.all_agents().await?;
    agents.retain(|agent| {
        let known = agent.last_known.as_deref().and_then(|it| serde_json::from_str::<LastKnown>(it).ok());
        known.is_none_or(|known| known.state != AgentState::Revoked)
    });
    Ok(Duties {
        agents: agents.len(),
        watched: agents.into_iter().filter(|it| it.tripwires.is_some()).map(|it| it.record.name).collect(),
        serves_gateway,
        runs_practice,
    })
}
