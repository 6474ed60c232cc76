//! Which tripwires an agent has, and whether they are being watched.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::agent::Agent;
use crate::error::Result;
use crate::{Response, Tripwires};

const UNWATCHED_AFTER: SignedDuration = SignedDuration::from_mins(1);
/// In place of a tripwire's name, for a change of owner.
pub(crate) const OWNER_ALARM: &str = "owner";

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

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub(crate) enum Wire {
    Burst,
    Stray,
    NewPayee,
    Denials,
}

impl Wire {
    pub(crate) fn name(self) -> &'static str {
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

    pub(crate) fn of(agent: &Agent) -> Result<Self> {
        Ok(agent.tripwires.as_deref().map(serde_json::from_str).transpose()?.unwrap_or_default())
    }

    /// As the journal has them.
    pub(crate) fn for_new_agent() -> Result<Option<String>> {
        Self::all(Response::Notify).stored()
    }

    pub(crate) fn stored(self) -> Result<Option<String>> {
        Ok((self != Self::default()).then(|| serde_json::to_string(&self)).transpose()?)
    }

    pub(crate) fn response(self, wire: Wire) -> Response {
        match wire {
            Wire::Burst => self.burst,
            Wire::Stray => self.stray,
            Wire::NewPayee => self.new_payee,
            Wire::Denials => self.denials,
        }
    }
}

/// `None` if it is watched, or has no tripwires or no account yet.
pub(crate) fn unwatched_since(agent: &Agent) -> Option<Timestamp> {
    let needs_watching = agent.tripwires.is_some() && agent.last_read.is_some();
    agent.watched_at.filter(|at| needs_watching && Timestamp::now().duration_since(*at) > UNWATCHED_AFTER)
}

impl From<TripwireSettings> for Tripwires {
    fn from(TripwireSettings { burst, stray, .. }: TripwireSettings) -> Self {
        Self { burst, stray }
    }
}
