//! How a stop went. Whatever was sent, only the chain's word makes an agent stopped.

use std::time::Duration;

use aegis_stop::{Hindrance, Intent, Stops};
use alloy::primitives::{Address, B256};
use tokio::time::timeout;

use super::roster::Group;
use crate::error::Error;
use crate::link::Link;
use crate::{Stop, StoppedAgent};

const READ_BACK_PATIENCE: Duration = Duration::from_secs(60);
/// With nothing mined, the owner is waiting to hear what to do instead.
const PATIENCE_AFTER_FAILURE: Duration = Duration::from_secs(8);
const GUARDIAN_UNABLE: &str = "guardian_unable";

/// What was done to stop one group.
#[derive(Debug, Default)]
pub(super) struct Effort {
    pub(super) sent: Vec<B256>,
    pub(super) ending: Ending,
}

#[derive(Debug, Default)]
pub(super) enum Ending {
    Mined,
    Hindered(Hindrance),
    /// The wait ended first.
    #[default]
    Waiting,
}

/// The address is the guardian's.
pub(super) async fn conclude(
    group: &Group,
    intent: &Intent,
    (link, stops, guardian): (&Link, &Stops, Option<Address>),
    effort: Effort,
) -> Stop {
    let patience =
        if matches!(effort.ending, Ending::Mined) { READ_BACK_PATIENCE } else { PATIENCE_AFTER_FAILURE };
    let verdict =
        timeout(patience, stops.verdict(intent)).await.unwrap_or_else(|_| stops.verdict_so_far(intent));
    let listed = group.agents.iter().filter_map(|agent| {
        // An agent whose setup never reached the chain is left out.
        let stopped = verdict.stopped.get(&agent.account)?.or(agent.created.then_some(false))?;
        Some((agent.name.clone(), agent.account, stopped))
    });
    let made_elsewhere = verdict.stopped.iter().filter_map(|(&account, &stopped)| {
        let is_listed = group.agents.iter().any(|agent| agent.account == account);
        (!is_listed).then_some((account.to_string(), account, stopped?))
    });
    let view = |(name, account, stopped): (_, Address, _)| StoppedAgent {
        name,
        account: account.to_string(),
        stopped,
    };
    let agents: Vec<_> = listed.chain(made_elsewhere).map(view).collect();
    let problem = match effort.ending {
        _ if verdict.is_whole && agents.iter().all(|agent| agent.stopped) => None,
        Ending::Hindered(hindrance) => Some(explain(hindrance, guardian)),
        Ending::Waiting if effort.sent.is_empty() => {
            Some(Error::new("rpc_unreachable", "No RPC answered in time."))
        }
        Ending::Waiting => {
            Some(Error::new("unconfirmed", "The stop is sent, but the chain hasn't confirmed it yet."))
        }
        Ending::Mined => {
            Some(Error::new("unconfirmed", "The chain doesn't show every agent as stopped yet."))
        }
    };
    Stop {
        network: group.network.clone(),
        network_label: link.network.label.clone(),
        owner: group.owner.to_string(),
        hub: Some(link.contracts.hub.address.to_string()),
        agents,
        transactions: effort.sent.iter().map(B256::to_string).collect(),
        confirmations: 0,
        needs_wallet: problem.as_ref().is_some_and(|problem| problem.code == GUARDIAN_UNABLE),
        problem,
    }
}

pub(super) fn explain(hindrance: Hindrance, guardian: Option<Address>) -> Error {
    let guardian = guardian.unwrap_or_default();
    let unable = match hindrance {
        Hindrance::NoAnswer(error) => return error.into(),
        Hindrance::NoAccounts => {
            return Error::new("no_account", "The RPC shows no account of this owner's.");
        }
        Hindrance::Unlisted => {
            return Error::new("rpc_unreachable", "The owner's accounts couldn't be listed.");
        }
        Hindrance::NotGuardian => {
            format!("This computer's guardian, {guardian}, isn't one of the owner's guardians.")
        }
        Hindrance::TooLittleGas => format!("The guardian, {guardian}, has too little gas."),
        Hindrance::Rival => format!("Someone else is sending with the guardian's key, {guardian}."),
        Hindrance::Refused(refusal) => format!("The guardian's stop is refused. {refusal}"),
        Hindrance::NoKey(why) => why,
        _ => "The stop failed on the chain.".into(),
    };
    Error::new(GUARDIAN_UNABLE, unable)
}

impl Group {
    /// For when not even its network's settings can be read.
    pub(super) fn failed(&self, problem: Error) -> Stop {
        let running = |name: &str, account: Address| StoppedAgent {
            name: name.into(),
            account: account.to_string(),
            stopped: false,
        };
        Stop {
            network: self.network.clone(),
            network_label: self.network.clone(),
            owner: self.owner.to_string(),
            hub: None,
            agents: self.agents.iter().map(|agent| running(&agent.name, agent.account)).collect(),
            transactions: Vec::new(),
            confirmations: 0,
            problem: Some(problem),
            needs_wallet: false,
        }
    }
}
