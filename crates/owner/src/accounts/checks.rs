//! The doctor's checks that accounts on other systems share.

use aegis_policy::Limit;
use alloy::primitives::Address;
use jiff::Timestamp;

use crate::Symptom;
use crate::agent::Agent;
use crate::diagnosis::{fail, pass, warn};
use crate::readings::RENEW_WITHIN;

pub(super) fn binding(agent: &Agent, owner: Address) -> Symptom {
    if owner == agent.owner {
        return pass("binding", "The account names the owner that it was listed with.");
    }
    let remedy = "Put no money in. If you changed its owner, remove it from the list and add it again.";
    fail("binding", format!("The account now belongs to {owner}."), remedy)
}

/// For `what` that is in force.
pub(super) fn expiry(what: &str, until: Limit<Timestamp>, now: Timestamp, remedy: &str) -> Symptom {
    let Some(until) = until.cap() else { return pass("validity", format!("{what} never expires.")) };
    let when = until.strftime("%H:%M UTC on %-d %B %Y");
    if until.duration_since(now) < RENEW_WITHIN {
        warn("validity", format!("{what} expires at {when}."), remedy)
    } else {
        pass("validity", format!("{what} is good until {when}."))
    }
}

pub(super) fn funding(has_money: bool, has_gas: bool) -> Symptom {
    match (has_money, has_gas) {
        (false, _) => fail("funding", "The account holds nothing that the agent may spend.", "Fund it."),
        (_, false) => fail("funding", "It has nothing to pay network fees with.", "Fund its deposit."),
        _ => pass("funding", "It has money to spend, and something for network fees."),
    }
}
