//! Setting an agent's tripwires, and saying whether they are being watched.

use aegis_codes::Code;
use serde::Serialize;
use ts_rs::TS;

use super::Watchman;
use crate::agent::Agent;
use crate::error::{Result, refuse};
use crate::tripwires::{TripwireSettings, Wire, unwatched_since};
use crate::{Response, Tripwires};

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct WatchState {
    pub agent: String,
    pub tripwires: TripwireSettings,
    /// The strongest response that each can have. Off is a tripwire that its kind of account lacks.
    pub strongest: TripwireSettings,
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
        TripwireSettings::of(&self.watchable(agent).await?)
    }

    pub(crate) async fn set_tripwire_settings(&self, agent: &str, settings: TripwireSettings) -> Result<()> {
        let agent = self.watchable(agent).await?;
        for wire in [Wire::Burst, Wire::Stray, Wire::NewPayee, Wire::Denials] {
            let why = match (settings.response(wire), self.strongest(&agent).response(wire)) {
                (Response::Freeze, Response::Notify) => {
                    "can't be frozen, and a revocation is for good, so its tripwires can only notify".into()
                }
                (Response::Notify | Response::Freeze, Response::Off) => {
                    format!(
                        "has no {} tripwire: this app can't see that for its kind of account",
                        wire.name()
                    )
                }
                _ => continue,
            };
            return refuse(Code::OtherKind, format!("{} {why}.", agent.name));
        }
        Ok(self.records.journal().await?.set_tripwires(agent.id, settings.stored()?.as_deref()).await?)
    }

    pub(crate) async fn watch_states(&self) -> Result<Vec<WatchState>> {
        let journal = self.records.journal().await?;
        let cursors = journal.watch_cursors().await?;
        let state = |agent: &Agent| {
            Ok(WatchState {
                agent: agent.name.clone(),
                tripwires: TripwireSettings::of(agent)?,
                strongest: self.strongest(agent),
                watched: cursors.contains_key(&agent.id)
                    && agent.watched_at >= Some(*self.opened_at)
                    && unwatched_since(agent).is_none(),
            })
        };
        let agents = self.records.all_agents().await?;
        agents.iter().filter(|agent| self.can_watch(agent)).map(state).collect()
    }

    fn strongest(&self, agent: &Agent) -> TripwireSettings {
        self.accounts.of(agent.kind).tripwires()
    }

    fn can_watch(&self, agent: &Agent) -> bool {
        self.strongest(agent) != TripwireSettings::default()
    }

    async fn watchable(&self, name: &str) -> Result<Agent> {
        let agent = self.records.any_agent(name).await?;
        if self.can_watch(&agent) { Ok(agent) } else { Err(agent.unable()) }
    }
}
