//! Setting an agent's tripwires, and saying whether they are being watched.

use serde::Serialize;
use ts_rs::TS;

use super::Watchman;
use crate::Tripwires;
use crate::agent::Agent;
use crate::error::Result;
use crate::tripwires::{TripwireSettings, unwatched_since};

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct WatchState {
    pub agent: String,
    pub tripwires: TripwireSettings,
    /// Whether a watch has caught up with it since this program started, and still keeps up.
    pub watched: bool,
}

impl Watchman {
    pub(crate) async fn tripwires(&self, agent: &str) -> Result<Tripwires> {
        self.tripwire_settings(agent).await.map(Tripwires::from)
    }

    pub(crate) async fn set_tripwires(&self, agent: &str, tripwires: Tripwires) -> Result<()> {
        let (Tripwires { burst, stray }, others) = (tripwires, self.tripwire_settings(agent).await?);
        self.set_tripwire_settings(agent, TripwireSettings { burst, stray, ..others }).await
    }

    pub(crate) async fn tripwire_settings(&self, agent: &str) -> Result<TripwireSettings> {
        TripwireSettings::of(&self.records.own_agent(agent).await?)
    }

    pub(crate) async fn set_tripwire_settings(&self, agent: &str, settings: TripwireSettings) -> Result<()> {
        let agent = self.records.own_agent(agent).await?;
        Ok(self.records.journal().await?.set_tripwires(agent.id, settings.stored()?.as_deref()).await?)
    }

    pub(crate) async fn watch_states(&self) -> Result<Vec<WatchState>> {
        let journal = self.records.journal().await?;
        let cursors = journal.watch_cursors().await?;
        let state = |agent: &Agent| {
            Ok(WatchState {
                agent: agent.name.clone(),
                tripwires: TripwireSettings::of(agent)?,
                watched: cursors.contains_key(&agent.id)
                    && agent.watched_at >= Some(*self.opened_at)
                    && unwatched_since(agent).is_none(),
            })
        };
        self.records.own_agents().await?.iter().map(state).collect()
    }
}
