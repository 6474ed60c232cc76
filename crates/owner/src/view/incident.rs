use aegis_codes::Code;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::elsewhere::OtherStop;
use crate::error::Error;
use crate::tripwires::OWNER_ALARM;

#[derive(Clone, Debug, Serialize, TS)]
pub struct Freeze {
    pub stops: Vec<Stop>,
    pub others: Vec<OtherStop>,
}

impl Freeze {
    pub fn found_none(&self) -> bool {
        self.stops.is_empty() && self.others.is_empty()
    }

    /// Whether everything that it was for is known to be stopped.
    pub fn holds(&self) -> bool {
        self.stops.iter().all(Stop::holds) && self.others.iter().all(OtherStop::holds)
    }

    /// Each agent's name, and whether it is known to be stopped.
    pub fn agents(&self) -> impl Iterator<Item = (&str, bool)> {
        let own = self.stops.iter().flat_map(|stop| &stop.agents).map(|it| (it.name.as_str(), it.stopped));
        own.chain(self.others.iter().map(|other| (other.name.as_str(), other.holds())))
    }

    /// It can be empty though the freeze doesn't hold, as an owner may have agents that couldn't be listed.
    pub fn still_running(&self) -> Vec<&str> {
        self.agents().filter_map(|(name, stopped)| (!stopped).then_some(name)).collect()
    }
}

/// How a freeze went, for the agents of one owner on one network.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Stop {
    pub network: String,
    pub network_label: String,
    pub owner: String,
    /// A transfer of zero from the owner to this address freezes them all, from any wallet app.
    pub hub: Option<String>,
    pub agents: Vec<StoppedAgent>,
    /// Every attempt. They share a nonce, so at most one is mined.
    pub transactions: Vec<String>,
    pub confirmations: usize,
    /// Why not every agent is known to be stopped. The code "unconfirmed" means that the stop is sent.
    pub problem: Option<Error>,
    /// The guardian can't do it: go on with `Owner::stop_with_wallet`.
    pub needs_wallet: bool,
}

impl Stop {
    pub fn holds(&self) -> bool {
        self.problem.is_none() && self.agents.iter().all(|agent| agent.stopped)
    }
}

impl OtherStop {
    pub fn holds(&self) -> bool {
        self.problem.is_none() && self.stopped
    }
}

/// One result of a freeze.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum StopPart {
    Own(Stop),
    Other(OtherStop),
}

/// A stop of one owner's agents on one network that was asked for, and that the chain doesn't show yet.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct StandingStop {
    pub network: String,
    pub network_label: String,
    pub owner: String,
    /// Those on this computer that are waiting for it.
    pub agents: Vec<String>,
    pub everyone: bool,
    pub asked_at: String,
    /// Why the guardian couldn't send it, when this process last tried.
    pub problem: Option<String>,
    /// Of `agents`, in their order.
    #[serde(skip)]
    pub(crate) accounts: Vec<String>,
}

impl StandingStop {
    /// As the result of a freeze that the wallet has yet to finish.
    pub fn for_wallet(&self) -> Stop {
        let running = |(name, account)| StoppedAgent { name, account, stopped: false };
        let why = self.problem.as_deref().unwrap_or("The guardian’s stop hasn’t got through.");
        Stop {
            network: self.network.clone(),
            network_label: self.network_label.clone(),
            owner: self.owner.clone(),
            hub: None,
            agents: self.agents.iter().cloned().zip(self.accounts.clone()).map(running).collect(),
            transactions: Vec::new(),
            confirmations: 0,
            problem: Some(Error::of(Code::GuardianUnable, why)),
            needs_wallet: true,
        }
    }
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct StoppedAgent {
    pub name: String,
    pub account: String,
    /// True only if the chain says so.
    pub stopped: bool,
}

/// A tripwire that went off.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Alert {
    pub agent: String,
    pub network: String,
    pub account: String,
    /// "burst", "stray", "newPayee" or "denials". It is "stop" where the chain has undone a stop, and when that
    /// holds again, and where the watch has answered an old stop card. It is "owner" for a change of owner.
    pub tripwire: String,
    /// Whether the chain shows that the response froze the agent.
    pub frozen: bool,
    pub message: String,
}

impl Alert {
    /// For a notification.
    pub fn title(&self) -> &'static str {
        if self.tripwire == OWNER_ALARM { "Your agents are changing owner" } else { "A tripwire went off" }
    }
}

#[derive(Clone, Debug, Deserialize, Serialize, TS)]
pub struct Contact {
    pub address: String,
    pub label: String,
    /// Set if the address merely looks like another that this computer knows.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub warning: Option<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Restored {
    pub agents: usize,
    pub contacts: usize,
    /// Named in the file, but not recovered on this computer yet.
    pub not_listed: Vec<String>,
}
