//! What the app does about the faults of version 1 of the contracts, which can't be patched. See docs/security.md.

use std::collections::BTreeMap;
use std::time::Duration;

use aegis_chain::Terms;
use aegis_policy::{Policy, Warning};
use alloy::eips::BlockId;
use alloy::primitives::Address;
use futures_util::future::join_all;
use tokio::time::timeout;

use crate::error::Result;
use crate::link::Link;
use crate::road::Plan;
use crate::view::warning;

/// A revocation must not wait for a warning.
const SWEEP_PATIENCE: Duration = Duration::from_secs(3);

pub(super) fn has_them(link: &Link) -> bool {
    link.contracts.version() == 1
}

/// For a new agent that is made on version 1 only because version 2 doesn't know something in its limits.
pub(super) fn older_contracts_warning(plan: &Plan, terms: &Terms) -> Result<Option<Warning>> {
    let newest = plan.means.networks.unchecked_link(&plan.order.network)?.contracts;
    let unknown = newest.unknown_code(plan.link.network.chain_id(), terms, None);
    Ok(unknown.first().filter(|_| has_them(&plan.link)).map(|code| {
        let message = format!(
            "The newest contracts don't know {}, so this agent gets version 1, which has known faults. To avoid that, \
             trust that address first (aegis-owner trust), and set the agent up 48 hours later.",
            code.address()
        );
        warning("older_contracts", message, false)
    }))
}

/// For an owner's first agent of version 2. The old hub can't stop it, and a transfer there succeeds all the same.
pub(super) async fn old_card_warning(plan: &Plan) -> Result<Option<Warning>> {
    let used = plan.means.records.deployments_of(&plan.order.network, plan.order.owner).await?;
    let is_first = !used.contains(&plan.link.deployment)
        && plan.link.deployment.predecessor().is_some_and(|old| used.contains(&old));
    let message = "This agent is on newer contracts than your others, so a stop card that you printed earlier doesn't reach it. \
                   Print a new card afterwards (aegis-owner card).";
    Ok(is_first.then(|| warning("old_stop_card", message.to_owned(), false)))
}

/// Another agent on the network that may pay `account`, where that would defeat its price floor.
pub(super) async fn payer_of(plan: &Plan, account: Address, policy: &Policy) -> Result<Option<String>> {
    if !has_them(&plan.link) || !policy.floor_can_be_fooled() {
        return Ok(None);
    }
    let mut others = plan.means.records.own_agents_on(&plan.order.network).await?;
    others.retain(|agent| agent.account != account && agent.last_read.is_some());
    let accounts: Vec<_> = others.iter().map(|agent| (agent.deployment, agent.account)).collect();
    let (states, mut link) =
        (plan.link.states_at(&accounts, BlockId::latest()).await.unwrap_or_default(), plan.link.clone());
    for (number, agent) in others.into_iter().enumerate() {
        let is_harmless = match states.get(number) {
            Some(Some(state)) => {
                state.revoked || link.policy(&state.terms).await.is_ok_and(|it| !it.may_pay(account))
            }
            // What can't be read may pay.
            _ => false,
        };
        if !is_harmless {
            return Ok(Some(agent.record.name));
        }
    }
    Ok(None)
}

/// An approval names no action, so one for a trade also covers a plain payment to the venue.
pub(super) async fn approval_warning(
    plan: &mut Plan,
    account: Address,
    party: Address,
) -> Result<Option<Warning>> {
    let terms = plan.link.state(account).await?.state.terms;
    let policy = plan.link.policy(&terms).await?;
    let Some(venue) = policy.venues.iter().find(|venue| venue.address == party && policy.may_pay(party))
    else {
        return Ok(None);
    };
    let message = format!(
        "{} may also pay {}, so it could spend this approval on a plain transfer there, which anyone can then take. \
         To rule that out, first limit its recipients to a list without that address.",
        plan.name_of(account),
        venue.label
    );
    Ok(Some(warning("approval_can_pay", message, true)))
}

/// A frozen agent's key can advance its version at will, and so make any call that names it revert. Each gets a call
/// of its own, after the others'.
pub(super) fn apart_if_frozen<T>(
    items: Vec<T>,
    is_frozen: impl Fn(&T) -> bool,
    at_once: usize,
) -> Vec<Vec<T>> {
    let (frozen, running): (Vec<_>, Vec<_>) = items.into_iter().partition(is_frozen);
    let mut running = running.into_iter().peekable();
    let batches =
        std::iter::from_fn(|| running.peek().is_some().then(|| running.by_ref().take(at_once).collect()));
    batches.chain(frozen.into_iter().map(|item| vec![item])).collect()
}

/// A revoked account sends only to its owner, so a token that refuses that would stay in it.
pub(super) async fn stranding_warnings(link: &Link, owner: Address, accounts: &[Address]) -> Vec<Warning> {
    let refused = async {
        let states = link.states(accounts, &[]).await.unwrap_or_default();
        // One holder stands for all, as it is the owner that a token blocks.
        let mut holdings = BTreeMap::new();
        for (&account, state) in accounts.iter().zip(&states) {
            let balances = state.iter().filter(|state| !state.revoked).flat_map(|state| &state.balances);
            let held = balances
                .filter_map(|(&token, &units)| Some((token, (account, units.filter(|it| !it.is_zero())?))));
            holdings.extend(held.filter(|(token, _)| !token.is_zero()));
        }
        let tries = holdings.into_iter().map(|(token, (account, units))| async move {
            link.rpc.refuses_transfer(token, account, owner, units).await.ok()?.then_some(token)
        });
        join_all(tries).await
    };
    let warn = |token: Address| {
        let name =
            link.catalog().asset(token).map_or_else(|| format!("The token {token}"), |it| it.symbol.clone());
        let message = format!(
            "{name} refuses to go to your wallet now. A revoked account can send nowhere else, so it could stay there for good. \
             To keep a way out, freeze instead. You can then give the agent a key of yours, and pay another address."
        );
        warning("token_stranded", message, true)
    };
    timeout(SWEEP_PATIENCE, refused).await.unwrap_or_default().into_iter().flatten().map(warn).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frozen_agents_come_last_and_alone() {
        let calls = apart_if_frozen(vec![1, 2, 3, 4, 5], |number| number % 2 == 0, 2);
        assert_eq!(calls, [vec![1, 3], vec![5], vec![2], vec![4]]);
    }
}
