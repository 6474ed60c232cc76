//! How a stop went. Whatever was sent, only the chain's word makes an agent stopped.

use std::mem::swap;
use std::time::Duration;

use aegis_codes::Code;
use aegis_stop::{Hindrance, Intent, Stops, Verdict};
use alloy::primitives::{Address, B256};
use tokio::time::timeout;

use crate::error::Failure;
use crate::link::Link;
use crate::roster::Group;
use crate::{Stop, StoppedAgent};

const READ_BACK_PATIENCE: Duration = Duration::from_secs(60);
/// With nothing mined, the owner is waiting to hear what to do instead.
const PATIENCE_AFTER_FAILURE: Duration = Duration::from_secs(8);

/// What was done to stop one group.
#[derive(Debug, Default)]
pub(super) struct Pursuit {
    pub(super) sent: Vec<B256>,
    pub(super) ending: Ending,
}

#[derive(Debug, Default)]
pub(super) enum Ending {
    Mined,
    /// The owner has no account on that hub.
    Vacant,
    Hindered(Hindrance),
    /// The wait ended first.
    #[default]
    Waiting,
}

/// The address is the guardian's.
pub(super) async fn conclude(
    group: &Group,
    intent: &Intent,
    means: (&Link, &Stops, Option<Address>),
    pursuit: Pursuit,
) -> Stop {
    judge(group, intent, means, pursuit).await.0
}

/// Also gives the accounts that were stopped already because they are revoked.
pub(super) async fn judge(
    group: &Group,
    intent: &Intent,
    (link, stops, guardian): (&Link, &Stops, Option<Address>),
    pursuit: Pursuit,
) -> (Stop, Vec<Address>) {
    let hub = match group.whose().deployment.contracts() {
        Ok(contracts) => contracts.stop_address(),
        Err(error) => return (failed(group, error.into()), Vec::new()),
    };
    let patience =
        if matches!(pursuit.ending, Ending::Mined) { READ_BACK_PATIENCE } else { PATIENCE_AFTER_FAILURE };
    let verdict = match pursuit.ending {
        Ending::Vacant => Verdict::default(),
        _ => timeout(patience, stops.verdict(intent)).await.unwrap_or_else(|_| stops.verdict_so_far(intent)),
    };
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
    let problem = match pursuit.ending {
        _ if verdict.is_whole && agents.iter().all(|agent| agent.stopped) => None,
        Ending::Vacant => None,
        Ending::Hindered(hindrance) => Some(explain(hindrance, guardian)),
        Ending::Waiting if pursuit.sent.is_empty() => {
            Some(Failure::new(Code::RpcUnreachable, "No RPC answered in time."))
        }
        Ending::Waiting => {
            Some(Failure::new(Code::Unconfirmed, "The stop is sent, but the chain hasn't confirmed it yet."))
        }
        Ending::Mined => {
            Some(Failure::new(Code::Unconfirmed, "The chain doesn't show every agent as stopped yet."))
        }
    };
    tracing::info!(stop = %intent.id, sent = ?pursuit.sent, holds = problem.is_none(), "stop ended");
    let stop = Stop {
        network: group.network.clone(),
        network_label: link.network.label.clone(),
        owner: group.owner.to_string(),
        hub: Some(hub.to_string()),
        agents,
        transactions: pursuit.sent.iter().map(B256::to_string).collect(),
        confirmations: 0,
        needs_wallet: problem.as_ref().is_some_and(|problem| problem.code == Code::GuardianUnable),
        problem: problem.map(Into::into),
    };
    (stop, verdict.revoked)
}

pub(super) fn explain(hindrance: Hindrance, guardian: Option<Address>) -> Failure {
    let guardian = guardian.unwrap_or_default();
    let unable = match hindrance {
        Hindrance::NoAnswer(error) => return error.into(),
        Hindrance::NoAccounts => {
            return Failure::new(Code::NoAccount, "The RPC shows no account of this owner's.");
        }
        Hindrance::Unlisted => {
            return Failure::new(Code::RpcUnreachable, "The owner's accounts couldn't be listed.");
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
    Failure::new(Code::GuardianUnable, unable)
}

/// For when nothing could be sent.
pub(super) fn failed(group: &Group, problem: Failure) -> Stop {
    let running = |name: &str, account: Address| StoppedAgent {
        name: name.into(),
        account: account.to_string(),
        stopped: false,
    };
    Stop {
        network: group.network.clone(),
        network_label: group.network.clone(),
        owner: group.owner.to_string(),
        hub: None,
        agents: group.agents.iter().map(|agent| running(&agent.name, agent.account)).collect(),
        transactions: Vec::new(),
        confirmations: 0,
        problem: Some(problem.into()),
        needs_wallet: false,
    }
}

/// One owner's results from several hubs, as one. Its hub and its problem are those that need the owner most.
pub(super) fn merged(stops: impl IntoIterator<Item = Stop>) -> Option<Stop> {
    let gravity =
        |stop: &Stop| (stop.needs_wallet, stop.problem.as_ref().map(|it| !it.is(Code::Unconfirmed)));
    stops.into_iter().reduce(|mut all, mut next| {
        if gravity(&next) > gravity(&all) {
            swap(&mut all.hub, &mut next.hub);
            swap(&mut all.problem, &mut next.problem);
            all.needs_wallet = next.needs_wallet;
        }
        if let Some(hub) = next.hub.filter(|_| next.problem.is_some()) {
            let also =
                format!("Some of these agents are on a second hub, {hub}, which needs a stop of its own.");
            all.problem = all.problem.map(|problem| problem.and(&also));
        }
        all.agents.extend(next.agents);
        all.transactions.extend(next.transactions);
        all.confirmations += next.confirmations;
        all
    })
}
