//! A hosted account, for the doctor, the activity and the watch.

use aegis_hosted::{AssetLimits, State};
use aegis_policy::{Limit, Recipients};
use alloy::primitives::U256;
use jiff::Timestamp;

use super::UNKNOWN_CODE;
use crate::accounts::checks::{binding, expiry, funding};
use crate::accounts::{Bounds, Trail};
use crate::agent::Agent;
use crate::diagnosis::{fail, pass, warn};
use crate::error::Result;
use crate::link::Link;
use crate::{Diagnosis, Symptom};

pub(super) async fn diagnose(agent: &Agent, link: &mut Link, state: &State) -> Result<Diagnosis> {
    let holds = |asset| state.balances.get(asset) != Some(&Some(U256::ZERO));
    let is_limited = |asset| state.limits.is_empty() || state.limits.iter().any(|it| it.asset == asset);
    let has_money = state.balances.keys().any(|asset| is_limited(*asset) && holds(asset));
    let key_can_pay = state.takes_direct_calls && !state.signer_balance.is_zero();
    let has_gas = key_can_pay || !state.deposit.is_zero() || holds(&Default::default());
    Ok(Diagnosis::of(vec![
        warn("code", UNKNOWN_CODE, "Keep little in it."),
        binding(agent, state.owner),
        signer(agent, state),
        validity(state, link.now().await?),
        quota(link, state).await?,
        funding(has_money, has_gas),
    ]))
}

fn signer(agent: &Agent, state: &State) -> Symptom {
    if state.signer == agent.signer {
        return pass("signer", "The account has the key that it was listed with.");
    }
    let message = format!("The account's key was changed elsewhere, to {}.", state.signer);
    warn("signer", message, "If you didn't do that, revoke.")
}

fn validity(state: &State, now: Timestamp) -> Symptom {
    const ANEW: &str = "Grant another at the service, or set up a new agent.";
    match state.permission {
        it if it.revoked => fail("validity", "The permission is revoked for good.", ANEW),
        it if it.expired => fail("validity", "The permission has expired.", ANEW),
        _ if !state.active => {
            fail("validity", "The service has the agent switched off.", "Switch it on at the service.")
        }
        it => expiry("The permission", it.until, now, ANEW),
    }
}

async fn quota(link: &mut Link, state: &State) -> Result<Symptom> {
    let is_used_up = |it: &&AssetLimits| {
        it.daily <= Limit::Capped(it.spent_today) || it.count <= Limit::Capped(it.count_today)
    };
    let mut symbols = Vec::new();
    for limits in state.limits.iter().filter(is_used_up) {
        symbols.push(link.amount(limits.asset, U256::ZERO).await?.asset.symbol);
    }
    if symbols.is_empty() {
        return Ok(pass("quota", "No limit is used up."));
    }
    Ok(warn(
        "quota",
        format!("Today's limit is used up for {}.", symbols.join(", ")),
        "Wait for the next day.",
    ))
}

pub(super) async fn trail(link: &mut Link, state: &State) -> Result<Trail> {
    let mut caps = Vec::new();
    for (asset, cap) in state.limits.iter().filter_map(|it| Some((it.asset, it.daily.cap()?))) {
        caps.push(link.amount(asset, cap).await?);
    }
    let recipients = match state.recipients.as_slice() {
        [] => Recipients::Anyone,
        listed => Recipients::Only(listed.into()),
    };
    Ok(Trail {
        tokens: state.limits.iter().map(|it| it.asset).collect(),
        meters: state.limits.iter().map(|it| (it.asset, state.agent_id, it.spent_today)).collect(),
        bounds: Bounds::daily(caps, recipients),
        key: Some((state.signer, state.signer_balance)),
    })
}
