//! A first action that fits the limits and costs next to nothing.
//!
//! What the account holds, and which pools exist, is known only when the agent starts. So this writes a
//! script with several choices, and the account picks.

use aegis_policy::{Action, AssetLimits, Limit, Policy, Recipients, VenueKind};
use alloy_primitives::{Address, U256};

use crate::Handoff;

pub(super) struct FirstAction {
    pub(super) purpose: String,
    /// Python that saves the request as `first-action.json`.
    pub(super) script: String,
}

impl FirstAction {
    pub(super) fn for_handoff(handoff: &Handoff) -> Option<Self> {
        payment(handoff).or_else(|| trade(handoff))
    }

    fn new(purpose: String, preamble: &str, choices: &str) -> Option<Self> {
        let script = format!(
            "from account import call, first_that_passes, save\n{preamble}\n\n\
             def choices():\n{choices}\n\n\
             save(\"first-action.json\", first_that_passes(choices()))\n"
        );
        (!choices.is_empty()).then_some(Self { purpose, script })
    }
}

fn payment(handoff: &Handoff) -> Option<FirstAction> {
    let policy = &handoff.policy;
    if !policy.actions.contains(&Action::Transfer) {
        return None;
    }
    let (payee, who) = match &policy.recipients {
        Recipients::Anyone => (handoff.owner, "the owner"),
        Recipients::Only(listed) => (*listed.first()?, "a listed recipient"),
    };
    let choices: String = to_spare(policy)
        .map(|limits| match limits.asset.address {
            Address::ZERO => "    yield [call(PAYEE, value=1)]\n".into(),
            token => format!("    yield [call(\"{token}\", \"transfer(address,uint256)\", PAYEE, 1)]\n"),
        })
        .collect();
    let purpose = format!("This is a payment of one base unit, the least that there is, to {who}.");
    FirstAction::new(purpose, &format!("\nPAYEE = \"{payee}\"\n"), &choices)
}

fn trade(handoff: &Handoff) -> Option<FirstAction> {
    let policy = &handoff.policy;
    let mut venues: Vec<_> =
        policy.venues.iter().filter(|venue| policy.actions.contains(&venue.kind.action())).collect();
    // A swap shows the most, so it comes first.
    venues.sort_by_key(|venue| venue.kind.action());
    let choices: String = venues
        .into_iter()
        .flat_map(|venue| {
            to_spare(policy).filter_map(|limits| choice(policy, venue.kind, venue.address, limits))
        })
        .collect();

    let tokens = policy.assets.iter().filter(|limits| !limits.asset.is_native());
    let tokens: Vec<_> = tokens.map(|limits| format!("\"{}\"", limits.asset.address)).collect();
    let preamble = format!(
        "from time import time\n\nACCOUNT = \"{}\"\nTOKENS = [{}]\nDEADLINE = int(time()) + 3600\n",
        handoff.account,
        tokens.join(", "),
    );
    let purpose = "This is a small trade on a listed venue, whose proceeds stay in the account.";
    FirstAction::new(purpose.into(), &preamble, &choices)
}

fn choice(policy: &Policy, kind: VenueKind, venue: Address, limits: &AssetLimits) -> Option<String> {
    let (token, amount) = (limits.asset.address, trade_size(limits));
    let approve = format!("call(\"{token}\", \"approve(address,uint256)\", \"{venue}\", {amount})");
    let swap = |deadline_type, deadline| {
        format!(
            "    for bought in TOKENS:
        for fee in (500, 3000, 100, 2500, 10000):
            swap = (\"{token}\", bought, fee, ACCOUNT, {deadline}{amount}, 0, 0)
            yield [
                {approve},
                call(\"{venue}\", \"exactInputSingle((address,address,uint24,address,{deadline_type}uint256,uint256,uint160))\", swap),
            ]\n"
        )
    };
    // The swap names no minimum of its own, so only the price floor makes it safe.
    let has_floor = policy.max_slippage_bps != Limit::Unlimited;
    match kind {
        VenueKind::Weth if token.is_zero() => {
            Some(format!("    yield [call(\"{venue}\", \"deposit()\", value=1)]\n"))
        }
        VenueKind::Weth if token == venue => {
            Some(format!("    yield [call(\"{venue}\", \"withdraw(uint256)\", 1)]\n"))
        }
        _ if token.is_zero() => None,
        VenueKind::UniswapV3Router02 if has_floor => Some(swap("", "")),
        VenueKind::UniswapV3Router | VenueKind::PancakeV3Router if has_floor => {
            Some(swap("uint256,", "DEADLINE, "))
        }
        VenueKind::AaveV3Pool => Some(format!(
            "    yield [
        {approve},
        call(\"{venue}\", \"supply(address,uint256,address,uint16)\", \"{token}\", {amount}, ACCOUNT, 0),
    ]\n"
        )),
        _ => None,
    }
}

/// Assets of which a little can be spent without asking the owner, or using the day's only transaction.
fn to_spare(policy: &Policy) -> impl Iterator<Item = &AssetLimits> {
    policy.assets.iter().filter(|limits| {
        limits.tx_count.cap().is_none_or(|count| count > 1)
            && most_at_once(limits).is_none_or(|most| !most.is_zero())
    })
}

/// `None` is unlimited.
fn most_at_once(limits: &AssetLimits) -> Option<U256> {
    let unasked = limits.ask_from.map(|from| from.saturating_sub(U256::ONE));
    [limits.per_tx.cap(), limits.daily.cap(), limits.total.cap(), unasked].into_iter().flatten().min()
}

/// One base unit would round to nothing in a pool. So: a hundredth of the cap, and at most one token; with
/// no cap to show what is small, a thousandth of a token.
fn trade_size(limits: &AssetLimits) -> U256 {
    let one_token = U256::from(10).saturating_pow(U256::from(limits.asset.decimals));
    let size = match most_at_once(limits) {
        Some(most) => (most / U256::from(100)).min(one_token),
        None => one_token / U256::from(1000),
    };
    size.max(U256::ONE)
}
