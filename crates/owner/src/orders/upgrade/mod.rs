//! Moving agents to the newest contracts. One transaction revokes their accounts, sends the money to the wallet and
//! makes their successors. The wallet then sends the money on.

mod arrival;
mod departure;

use aegis_chain::{Act, Contracts, Deployment, LaterAct, OwnerState, Snapshot};
use aegis_codes::Code;
use alloy::primitives::{Address, U256};

pub(super) use self::arrival::Migrate;
pub(crate) use self::arrival::note_finished_moves;
pub(super) use self::departure::Retire;
use super::agents::{checked_agents, whom};
use super::guardians::MAX_GUARDIANS;
use super::limits::check_trusted;
use super::rotate::target_for;
use super::unfreeze::awaiting_a_stop;
use super::withdraw::Leaving;
use crate::agent::Agent;
use crate::error::{Failure, Result, refuse};
use crate::handoff::HandoffPlan;
use crate::inventory::SecretId;
use crate::link::Link;
use crate::road::{Doing, Means, Proposal};
use crate::{HandoffTarget, Session};

pub(super) async fn propose(
    means: &Means,
    names: &[String],
    target: &HandoffTarget,
    session: &Session,
) -> Result<Proposal> {
    let newer = check_may_move(means, &means.records.agents_named(names).await?).await?;
    let (old, owner, agents) = checked_agents(means, names).await?;
    let mut link = means.networks.link_on(old.network.name(), newer).await?;
    Contracts::check_foundations(&link.rpc, !link.missing.is_empty()).await?;
    let (awaited, known) = (awaiting_a_stop(means, &old, owner), link.owner_state(owner).await?);
    let mut secrets = means.keyring.secrets(&link.network, session).await?;

    let (mut successors, mut handoffs, mut transfers, mut paths) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (agent, state) in &agents {
        if !state.frozen && awaited.contains(&agent.account) {
            let message =
                format!("A stop of {} hasn't got through yet. Freeze or unfreeze it first.", agent.name);
            return refuse(Code::UnfinishedOrder, message);
        }
        let concerns = |error: Failure| error.and(&format!("Until then, {} can't move.", agent.name));
        check_trusted(&link, owner, &state.terms, None).await.map_err(concerns)?;
        let has_key = means.inventory.has(SecretId::AgentKey(state.signer))?;
        let successor = agent.with_key(state.signer, !has_key).moved_to(newer)?;
        let target = target_for(target, agent, agents.len(), &mut paths)?;
        let terms = (link.policy(&state.terms).await?, 1);
        handoffs.push(Doing::task(HandoffPlan::new(&successor, &target, terms, &link, &mut secrets)?));
        let send = |(asset, amount)| Act::Send { asset, to: successor.account, amount };
        let sends = sent_on(&link, state).into_iter().map(send);
        transfers.extend(sends.map(|act| Doing::Call(link.contracts.encode(&act))));
        successors.push(successor);
    }

    let leaving = Leaving::among(old.clone(), owner, agents);
    let (accounts, sweep) = (leaving.accounts(), leaving.sweep(&[]).await?);
    let guardians = guardians_to_name(means, (&old, &link), owner, &known, &accounts).await?;
    let revocation = Act::Revoke { accounts: accounts.clone(), sweep: Some(Vec::from_iter(sweep.tokens)) };
    let migration = link.contracts.later(&LaterAct::Migrate { epoch: known.pins.epoch, accounts });
    let positions = sweep.positions.into_iter().map(|act| (old.deployment, act));
    let on_other_hubs = guardians
        .into_iter()
        .chain([(old.deployment, revocation), (newer, migration)])
        .chain(positions)
        .collect();
    let first_use = link.missing.iter().cloned().map(Act::Deploy).collect();
    let proposal =
        Proposal::new(format!("Upgrade {}", whom(&successors)), link, owner, successors, first_use);
    // The money comes first, since a handoff that can't be built again ends its order.
    let then = transfers.into_iter().chain(handoffs).collect();
    Ok(Proposal { on_other_hubs, then, secrets: Some(secrets), ..proposal })
}

/// Gives the contracts that the first of them would move to.
async fn check_may_move(means: &Means, agents: &[Agent]) -> Result<Deployment> {
    let mut newer = None;
    for agent in agents {
        let Some(deployment) = means.networks.newer_than(agent)? else {
            return refuse(Code::NothingToDo, format!("{} has no newer contracts to move to.", agent.name));
        };
        // What is left of it would go to an account that is revoked by then.
        means.records.check_no_open_order(agent).await?;
        newer = newer.or(Some(deployment));
    }
    if let Some(agent) = note_finished_moves(means, agents).await?.first() {
        let message = format!(
            "{} had moved already, and this computer now follows its new account. It may still need its handoff \
             (aegis-owner export) and its money (aegis-owner fund).",
            agent.name
        );
        return refuse(Code::NothingToDo, message);
    }
    newer.ok_or_else(|| Failure::new(Code::UnknownAgent, "Name at least one agent."))
}

/// What the wallet sends on to the successor: the tokens in the limits, and the coin with the deposit. An account
/// pays its fees from either of those two, so the deposit needs no confirmation of its own.
fn sent_on(link: &Link, state: &Snapshot) -> Vec<(Address, U256)> {
    let tokens = state.terms.assets().filter(|asset| !asset.is_zero());
    let mut sent = Vec::from_iter(tokens.filter_map(|token| Some((token, (*state.balances.get(&token)?)?))));
    let is_sent_as_token = sent.iter().any(|(token, _)| link.catalog().native_twin == Some(*token));
    let coin = if is_sent_as_token { U256::ZERO } else { state.coin() };
    sent.insert(0, (Address::ZERO, coin.saturating_add(state.deposit)));
    sent.retain(|(_, units)| !units.is_zero());
    sent
}

/// Whoever can freeze the agents now must be able to freeze their successors. If others stay behind, one transfer must
/// stop them all.
async fn guardians_to_name(
    means: &Means,
    (old, link): (&Link, &Link),
    owner: Address,
    known: &OwnerState,
    moving: &[Address],
) -> Result<Vec<(Deployment, Act)>> {
    let (ours, stops) = (means.guardians.ready(link).await?, link.contracts.stops().unwrap_or_default());
    let (mut theirs, mut named) = (old.contracts.guardians(&old.rpc, owner).await?, known.guardians.clone());
    // Ours is last, so that the order gives it gas.
    let wanted = theirs.iter().copied().filter(|guardian| ![stops, ours.address()].contains(guardian));
    for guardian in wanted.chain(ours.suspicion(link).await?.is_none().then(|| ours.address())) {
        if !named.contains(&guardian) {
            named.push(guardian);
        }
    }
    if named.len() > MAX_GUARDIANS {
        let message = format!(
            "With this computer's, you would have {} guardians, and the most is {MAX_GUARDIANS}. Remove one first \
             (aegis-owner guardian remove).",
            named.len()
        );
        return refuse(Code::Unsuitable, message);
    }
    let mut acts = Vec::new();
    if named != known.guardians {
        acts.push((link.deployment, link.contracts.pinned(Act::SetGuardians(named), &known.pins)));
    }
    if !theirs.contains(&stops) && theirs.len() < MAX_GUARDIANS {
        let mut others = old.contracts.accounts_of(&old.rpc, owner).await?;
        others.retain(|account| !moving.contains(account));
        if old.states(&others, &[]).await?.into_iter().flatten().any(|state| !state.revoked) {
            theirs.insert(0, stops);
            acts.push((old.deployment, Act::SetGuardians(theirs)));
        }
    }
    Ok(acts)
}

/// For what reaches an agent's old account after it has moved, or couldn't leave with it.
pub(super) async fn propose_withdrawal(means: &Means, name: &str, unlisted: &[String]) -> Result<Proposal> {
    let agent = means.records.own_agent(name).await?;
    let Some(former) = means.records.former_self(&agent).await? else {
        return refuse(Code::NoAccount, format!("{} has never moved, so it has no old account.", agent.name));
    };
    let link = means.networks.link_to(&former).await?;
    let state = link.state(former.account).await?;
    let mut proposal = Leaving::among(link, agent.owner, vec![(former, state)]).withdrawal(unlisted).await?;
    proposal.title.push_str("'s old account");
    Ok(proposal)
}
