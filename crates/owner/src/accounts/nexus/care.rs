//! A Nexus account, for the doctor, the activity and the watch.

use std::collections::BTreeMap;

use aegis_nexus::{Safety, Session, State};
use aegis_policy::{Limit, Recipients};
use alloy::primitives::{Address, U256};

use super::view::{caps_of, has_spending_module};
use crate::accounts::checks::{binding, expiry, funding};
use crate::accounts::{Bounds, Trail};
use crate::agent::Agent;
use crate::diagnosis::{fail, pass, warn};
use crate::error::Result;
use crate::link::Link;
use crate::{Diagnosis, Symptom};

const GRANT: &str = "Grant a new session.";

pub(super) fn diagnose(agent: &Agent, state: &State) -> Diagnosis {
    let live: Vec<_> = state.sessions.iter().filter(|session| session.is_live(state.at)).collect();
    let mut checks = vec![binding(agent, state.owner)];
    let Some(until) = live.iter().map(|session| session.until).max() else {
        checks.push(fail("validity", "No session can spend from it.", GRANT));
        return Diagnosis::of(checks);
    };
    let is_capped = live.iter().all(|session| session.safety() == Safety::Capped);
    let is_capped_asset = |asset| live.iter().flat_map(|it| caps_of(it)).any(|(capped, _)| capped == asset);
    let mut held = state.tokens.iter().copied().chain([(Address::ZERO, state.coin)]);
    let has_money = held.any(|(asset, units)| !units.is_zero() && (!is_capped || is_capped_asset(asset)));
    checks.extend([
        expiry("Its longest session", until, state.at, GRANT),
        quota(&live, is_capped && !has_spending_module(state)),
        funding(has_money, !state.coin.is_zero() || !state.deposit.is_zero()),
    ]);
    Diagnosis::of(checks)
}

fn quota(live: &[&Session], is_capped: bool) -> Symptom {
    let left: Vec<_> = live.iter().flat_map(|session| caps_of(session)).map(|(_, cap)| cap.left).collect();
    if !is_capped {
        let message = "A session or a module can spend beyond the caps that this app can read.";
        warn("quota", message, "Its status says which. Revoke or remove any that you don't know.")
    } else if !left.iter().any(U256::is_zero) {
        pass("quota", "No cap is used up.")
    } else if left.iter().all(U256::is_zero) {
        fail("quota", "Its caps are used up, and never refill.", GRANT)
    } else {
        warn("quota", "One of its caps is used up, and never refills.", GRANT)
    }
}

pub(super) async fn trail(link: &mut Link, state: &State) -> Result<Trail> {
    let (mut meters, mut sums, mut caps) = (Vec::new(), BTreeMap::<_, U256>::new(), Vec::new());
    for session in &state.sessions {
        for (asset, remaining) in caps_of(session) {
            meters.push((asset, session.id, remaining.cap.saturating_sub(remaining.left)));
            // One that has no uses left still counts: a burst may have taken them.
            if session.until >= Limit::Capped(state.at) {
                let sum = sums.entry(asset).or_default();
                *sum = sum.saturating_add(remaining.cap);
            }
        }
    }
    for (asset, units) in sums {
        caps.push(link.amount(asset, units).await?);
    }
    let held = state.tokens.iter().map(|(token, _)| *token);
    Ok(Trail {
        tokens: held.chain(meters.iter().map(|(asset, ..)| *asset)).collect(),
        meters,
        bounds: Bounds { caps, span: "in session caps", recipients: Recipients::Anyone },
        key: None,
    })
}
