//! How a stop went. Whatever was sent, only the chain's word makes an agent stopped.

use std::collections::BTreeSet;
use std::time::Duration;

use aegis_chain::{AccountState, Receipt, Rpc};
use alloy::eips::BlockId;
use alloy::primitives::B256;
use tokio::time::timeout;

use super::roster::{Group, Member};
use crate::error::{Error, Result};
use crate::link::Link;
use crate::{Stop, StoppedAgent};

const READ_BACK_PATIENCE: Duration = Duration::from_secs(60);
/// With nothing mined, the owner is waiting to hear what to do instead.
const PATIENCE_AFTER_FAILURE: Duration = Duration::from_secs(8);

/// What was done to stop one group.
#[derive(Debug, Default)]
pub(super) struct Effort {
    pub(super) sent: Vec<B256>,
    pub(super) receipts: Vec<Receipt>,
    /// Whether one of them froze all of the owner's accounts, whoever made them.
    pub(super) froze_all: bool,
    /// `None` if the wait ended first.
    pub(super) outcome: Option<Result<()>>,
}

pub(super) async fn conclude(group: &Group, all: bool, link: Option<&Link>, effort: Effort) -> Stop {
    let frozen: BTreeSet<_> = effort.receipts.iter().flat_map(Receipt::frozen).collect();
    let mut agents: Vec<_> =
        group.agents.iter().map(|agent| (agent.clone(), Some(frozen.contains(&agent.account)))).collect();
    let block = effort.receipts.iter().filter(|receipt| receipt.succeeded()).map(Receipt::block).max();
    let read = async {
        let link = link?;
        // "All" is true only if it holds for agents made on another computer too.
        if all && !effort.froze_all {
            for account in link.contracts.accounts_of(&link.rpc, group.owner).await.ok()? {
                if group.agents.iter().all(|agent| agent.account != account) {
                    let unlisted = Member { name: account.to_string(), account, created: true };
                    agents.push((unlisted, Some(frozen.contains(&account))));
                }
            }
        }
        read_the_rest(link, &mut agents, block).await
    };
    let patience = if block.is_some() { READ_BACK_PATIENCE } else { PATIENCE_AFTER_FAILURE };
    let was_read = matches!(timeout(patience, read).await, Ok(Some(())));
    let problem = match effort.outcome {
        _ if was_read && agents.iter().all(|(_, stopped)| *stopped != Some(false)) => None,
        Some(Err(error)) => Some(error),
        None if effort.sent.is_empty() => Some(Error::new("rpc_unreachable", "No RPC answered in time.")),
        None => Some(Error::new("unconfirmed", "The stop is sent, but the chain hasn't confirmed it yet.")),
        Some(Ok(())) if !effort.receipts.iter().all(Receipt::succeeded) => {
            Some(Error::new("guardian_unable", "The stop failed on the chain."))
        }
        Some(Ok(())) => Some(Error::new("unconfirmed", "The chain doesn't show every agent as stopped yet.")),
    };
    let view = |(agent, stopped): (Member, Option<bool>)| {
        Some(StoppedAgent { name: agent.name, account: agent.account.to_string(), stopped: stopped? })
    };
    Stop {
        network: group.network.clone(),
        network_label: link.map_or(&group.network, |link| &link.network.label).clone(),
        owner: group.owner.to_string(),
        hub: link.map(|link| link.contracts.hub.address.to_string()),
        agents: agents.into_iter().filter_map(view).collect(),
        transactions: effort.sent.iter().map(B256::to_string).collect(),
        confirmations: 0,
        needs_wallet: problem
            .as_ref()
            .is_some_and(|it| matches!(it.code.as_str(), "guardian_unable" | "damaged_data" | "file_io")),
        problem,
    }
}

/// Asks about the agents that no receipt shows as frozen. One whose setup never reached the chain becomes `None`.
/// They are read at the stop's own block, which a node that lags can't answer for, or else from the newest node.
async fn read_the_rest(link: &Link, agents: &mut [(Member, Option<bool>)], block: Option<u64>) -> Option<()> {
    let mut rest: Vec<_> = agents.iter_mut().filter(|(_, stopped)| *stopped == Some(false)).collect();
    if rest.is_empty() {
        return Some(());
    }
    let accounts: &Vec<_> = &rest.iter().map(|(agent, _)| agent.account).collect();
    let at = block.map_or(BlockId::latest(), BlockId::number);
    let read = |node: Rpc| async move { link.contracts.states(&node, accounts, &[], at).await };
    let newest = |states: &Vec<Option<AccountState>>| states.iter().flatten().map(|state| state.at).max();
    let states = link.rpc.gather(read, |_| block.is_some()).await.ok()?.into_iter().max_by_key(newest)?;
    for ((agent, stopped), state) in rest.iter_mut().zip(states) {
        *stopped = state.map(|state| state.frozen || state.revoked).or(agent.created.then_some(false));
    }
    Some(())
}
