//! Why an agent with an account of ours can't work, or soon won't, and what mends it.

use aegis_chain::{Endpoint, check_bundler};
use aegis_codes::Code;
use aegis_policy::{Route, joined};
use alloy::primitives::{Address, U256};

use crate::agent::Agent;
use crate::error::Result;
use crate::link::{Link, agent_gas_warning, unsupported};
use crate::networks::check_agent_rpc;
use crate::readings::Reading;
use crate::time::DAY;
use crate::{AgentState, Diagnosis, Health, Holding, Money, Quota, Symptom};

pub(crate) const DISTRUST: &str =
    "Put no money in. Check the network with another RPC, and if it is the same there, revoke and withdraw.";

/// Without `bundler`, none is checked.
pub(crate) async fn diagnose(
    agent: &Agent,
    reading: &Reading,
    code: impl Future<Output = Result<Symptom>>,
    bundler: Option<Result<Endpoint>>,
) -> Result<Diagnosis> {
    let (code, route, funding) = tokio::join!(code, route(agent, reading, bundler), funding(reading));
    Ok(Diagnosis::of(vec![
        code?,
        binding(agent, reading),
        signer(agent, reading),
        validity(reading),
        quota(reading),
        route,
        funding,
    ]))
}

pub(crate) fn pass(code: &str, message: impl Into<String>) -> Symptom {
    Symptom { code: code.into(), status: Health::Pass, message: message.into(), remedy: None }
}

pub(crate) fn warn(code: &str, message: impl Into<String>, remedy: &str) -> Symptom {
    Symptom { status: Health::Warn, ..fail(code, message, remedy) }
}

pub(crate) fn fail(code: &str, message: impl Into<String>, remedy: &str) -> Symptom {
    Symptom { status: Health::Fail, remedy: Some(remedy.into()), ..pass(code, message) }
}

pub(crate) async fn check_code(agent: &Agent, reading: &Reading) -> Result<Symptom> {
    match reading.link.check_accounts(agent.owner, &[agent.account]).await {
        Ok(_) => {
            Ok(pass("code", "The account, the hub, the resolver and the EntryPoint have the expected code."))
        }
        Err(error) if matches!(error.code, Code::UnexpectedCode | Code::MissingContract) => {
            Ok(fail("code", error.message, DISTRUST))
        }
        Err(error) => Err(error),
    }
}

fn binding(agent: &Agent, Reading { link, state, .. }: &Reading) -> Symptom {
    let expected = aegis_chain::Contracts::permission_id(link.network.chain_id(), agent.account);
    if (state.owner, state.permission_id) == (agent.owner, expected) {
        return pass("binding", "The account is its owner's, and has the permission that handoffs name.");
    }
    fail(
        "binding",
        format!("The account belongs to {}, with the permission {}.", state.owner, state.permission_id),
        DISTRUST,
    )
}

fn signer(agent: &Agent, Reading { state, view, .. }: &Reading) -> Symptom {
    if view.connection.since.is_some() {
        pass("signer", "The agent has shown that it holds the account's key.")
    } else if state.signer != agent.signer {
        let message = format!(
            "The account's key was changed elsewhere, to {}. Handoffs from this computer don't work.",
            state.signer
        );
        warn(
            "signer",
            message,
            "If the owner didn't do that, revoke. Otherwise use the handoff that came with the new key.",
        )
    } else if !agent.handoff_saved {
        warn(
            "signer",
            "No handoff for the account's key was saved on this computer.",
            "Save a handoff, and give it to the agent.",
        )
    } else {
        let remedy = "Give it its handoff. Then let it act, or import its readiness report.";
        warn("signer", "The agent hasn't yet shown that it holds the account's key.", remedy)
    }
}

fn validity(Reading { link, state, policy, view }: &Reading) -> Symptom {
    let until = policy.valid_until.strftime("%H:%M UTC on %-d %B %Y");
    let second = (link.now_after(state).as_second() % DAY) as u32;
    match (view.state, policy.active_hours) {
        (AgentState::Revoked, _) => {
            fail("validity", "The permission is revoked for good.", "Set up a new agent.")
        }
        (AgentState::Frozen, _) => {
            fail("validity", "The agent is frozen.", "Rotate its key, or unfreeze it as it is.")
        }
        (AgentState::Expired, _) => fail(
            "validity",
            format!("The permission expired at {until}."),
            "Renew it. The handoff then works again.",
        ),
        _ if view.expires_soon => {
            warn("validity", format!("The permission expires at {until}."), "Renew it.")
        }
        (_, Some(hours)) if !hours.contains(second) => warn(
            "validity",
            format!("It acts only from {hours}, and so not now."),
            "Wait, or change its active hours.",
        ),
        _ if policy.expires() => pass("validity", format!("The permission is good until {until}.")),
        _ => pass("validity", "The permission never expires."),
    }
}

fn quota(reading: &Reading) -> Symptom {
    let Reading { view, policy, .. } = reading;
    let used_up = reading.budgets().into_iter().filter(|it| it.left.units == "0" && it.cap.units != "0");
    let budgets: Vec<_> = used_up.map(|budget| budget.text).collect();
    let is_zero = |left: &Option<Money>| left.as_ref().is_some_and(|left| left.units == "0");
    let limited = || {
        view.assets
            .iter()
            .zip(&policy.assets)
            .filter(|(_, limits)| limits.can_leave())
            .map(|(holding, _)| holding)
    };
    let symbols = |used_up: &dyn Fn(&Quota) -> bool| {
        let assets = limited().filter(|holding| holding.quota.as_ref().is_some_and(used_up));
        assets.map(|holding| holding.symbol.as_str()).collect::<Vec<_>>()
    };
    let for_good = symbols(&|quota| is_zero(&quota.left_in_total));
    let for_today = symbols(&|quota| is_zero(&quota.left_today) || quota.transactions_left_today == Some(0));
    if for_good.len() == limited().count() {
        fail("quota", "Its limits leave it nothing to spend.", "Change its limits.")
    } else if !for_good.is_empty() {
        warn(
            "quota",
            format!("The lifetime cap is used up for {}.", for_good.join(", ")),
            "Change its limits.",
        )
    } else if !budgets.is_empty() {
        warn(
            "quota",
            format!("Nothing is left of {}.", joined(&budgets)),
            "Wait until that starts afresh, or change its limits.",
        )
    } else if !for_today.is_empty() {
        warn(
            "quota",
            format!("Today's limit is used up for {}.", for_today.join(", ")),
            "Wait until 00:00 UTC, or change its limits.",
        )
    } else {
        pass("quota", "No limit is used up.")
    }
}

async fn route(
    agent: &Agent,
    Reading { link, view, .. }: &Reading,
    bundler: Option<Result<Endpoint>>,
) -> Symptom {
    if let Some(why) = unsupported(&link.network).filter(|_| !agent.is_relayed()) {
        return warn("route", why, "Use a network that the tools know.");
    }
    let remedy = "If that lasts, set another RPC for agents, and give the agent a new handoff.";
    let shortcoming = match check_agent_rpc(&link.network).await {
        Ok(shortcoming) => shortcoming,
        Err(error) => return fail("route", error.message, remedy),
    };
    if agent.is_relayed() {
        return pass("route", "The agent's RPC answers. It can pay while this computer's gateway runs.");
    }
    match (bundler_route(link, view.route, bundler).await, shortcoming) {
        (symptom, Some(it)) if symptom.status == Health::Pass => warn("route", it.sentences(), remedy),
        (symptom, _) => symptom,
    }
}

async fn bundler_route(link: &Link, route: Route, bundler: Option<Result<Endpoint>>) -> Symptom {
    match bundler {
        None if route == Route::Bundler => {
            pass("route", "The agent's RPC answers. Its bundler isn't checked from here.")
        }
        None => pass("route", "The agent's RPC answers, for the right chain."),
        Some(Err(error)) => warn(
            "route",
            format!("Its bundler wasn't checked. {error}"),
            "Check again on the computer that set it up, with the passphrase.",
        ),
        Some(Ok(bundler)) => match check_bundler(link.network.chain_id(), &bundler).await {
            Ok(()) => pass("route", "The agent's RPC and its bundler answer, for the right chain."),
            Err(error) => {
                fail("route", error.to_string(), "If that lasts, give the agent another bundler's URL.")
            }
        },
    }
}

async fn funding(Reading { link, state, view, policy }: &Reading) -> Symptom {
    let left = view.gas.as_ref().and_then(|gas| gas.operations_left);
    let top_up = match view.route {
        Route::Direct => "Top up its gas.",
        Route::Bundler => "Top up its gas. If the gas budget is what runs short, raise it with the limits.",
    };
    let has = |asset: Address| state.balances.get(&asset) != Some(&Some(U256::ZERO));
    let has_money = policy.assets.iter().any(|limits| limits.can_leave() && has(limits.asset.address));
    let unreadable = view.assets.iter().find(|holding| holding.balance.is_none());
    match left {
        None => warn("funding", "The network's fees couldn't be read.", "Check again."),
        Some(0) => fail("funding", "It has too little gas for one payment.", top_up),
        _ if !has_money => fail("funding", "The account holds nothing that the agent may spend.", "Fund it."),
        Some(left) if view.gas.as_ref().is_some_and(|gas| gas.low) => {
            warn("funding", format!("Its gas is running out. Payments left: about {left}."), top_up)
        }
        _ if view.route == Route::Direct
            && let Some(warning) = agent_gas_warning(link, state.signer_balance).await =>
        {
            fail("funding", warning.message, top_up)
        }
        _ if let Some(Holding { symbol, .. }) = unreadable => warn(
            "funding",
            format!("The account's balance of {symbol} can't be read."),
            "Check the token, or take it out of the limits.",
        ),
        Some(left) => pass("funding", format!("It has money to spend, and gas for about {left} payments.")),
    }
}
