//! Which tripwires an agent has, and whether they are being watched.

use aegis_store::journal::AgentRecord;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::error::Result;
use crate::{Owner, Response, Tripwires};

const UNWATCHED_AFTER: SignedDuration = SignedDuration::from_mins(1);

/// Every tripwire. [`Tripwires`] has the first two. The default is all off.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq, Serialize, TS)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct TripwireSettings {
    /// Three quarters of a day's cap going within ten minutes.
    pub burst: Response,
    /// The agent's key sending a transaction that isn't to its account.
    pub stray: Response,
    /// A first payment to an address that the agent's limits don't name.
    pub new_payee: Response,
    /// Five denials that the gateway records within ten minutes.
    pub denials: Response,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct WatchState {
    pub agent: String,
    pub tripwires: TripwireSettings,
    /// Whether a watch has caught up with it since this program started, and still keeps up.
    pub watched: bool,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub(super) enum Wire {
    Burst,
    Stray,
    NewPayee,
    Denials,
}

impl Wire {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Burst => "burst",
            Self::Stray => "stray",
            Self::NewPayee => "newPayee",
            Self::Denials => "denials",
        }
    }
}

impl TripwireSettings {
    pub fn all(response: Response) -> Self {
        Self { burst: response, stray: response, new_payee: response, denials: response }
    }

    pub(crate) fn of(agent: &AgentRecord) -> Result<Self> {
        Ok(agent.tripwires.as_deref().map(serde_json::from_str).transpose()?.unwrap_or_default())
    }

    /// As the journal has them.
    pub(crate) fn for_new_agent() -> Result<Option<String>> {
        Self::all(Response::Notify).stored()
    }

    fn stored(self) -> Result<Option<String>> {
        Ok((self != Self::default()).then(|| serde_json::to_string(&self)).transpose()?)
    }

    pub(super) fn response(self, wire: Wire) -> Response {
        match wire {
            Wire::Burst => self.burst,
            Wire::Stray => self.stray,
            Wire::NewPayee => self.new_payee,
            Wire::Denials => self.denials,
        }
    }
}

impl Tripwires {
    pub(crate) fn of(agent: &AgentRecord) -> Result<Self> {
        TripwireSettings::of(agent).map(|TripwireSettings { burst, stray, .. }| Self { burst, stray })
    }
}

/// `None` if it is watched, or has no tripwires or no account yet.
pub(crate) fn unwatched_since(agent: &AgentRecord) -> Option<Timestamp> {
    let needs_watching = agent.tripwires.is_some() && agent.last_read.is_some();
    agent.watched_at.filter(|at| needs_watching && Timestamp::now().duration_since(*at) > UNWATCHED_AFTER)
}

impl Owner {
    pub async fn tripwires(&self, agent: &str) -> Result<Tripwires> {
        Tripwires::of(&self.agent(agent).await?)
    }

    /// The agent's other tripwires stay as they are.
    pub async fn set_tripwires(&self, agent: &str, tripwires: Tripwires) -> Result<()> {
        let (Tripwires { burst, stray }, others) = (tripwires, self.tripwire_settings(agent).await?);
        self.set_tripwire_settings(agent, TripwireSettings { burst, stray, ..others }).await
    }

    pub async fn tripwire_settings(&self, agent: &str) -> Result<TripwireSettings> {
        TripwireSettings::of(&self.agent(agent).await?)
    }

    pub async fn set_tripwire_settings(&self, agent: &str, settings: TripwireSettings) -> Result<()> {
        let agent = self.agent(agent).await?;
        Ok(self.journal().await?.set_tripwires(agent.id, settings.stored()?.as_deref()).await?)
    }

    /// Of each agent with an account of ours. It reads the journal alone.
    pub async fn watch_states(&self) -> Result<Vec<WatchState>> {
        let journal = self.journal().await?;
        let cursors = journal.watch_cursors().await?;
        let state = |agent: &AgentRecord| {
            Ok(WatchState {
                agent: agent.name.clone(),
                tripwires: TripwireSettings::of(agent)?,
                watched: cursors.contains_key(&agent.id)
                    && agent.watched_at >= Some(self.opened_at)
                    && unwatched_since(agent).is_none(),
            })
        };
        journal.agents().await?.iter().map(state).collect()
    }
}
