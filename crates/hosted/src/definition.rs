//! An owner's limits as the service takes them, and whether the chain then has them.

use std::collections::BTreeSet;

use aegis_policy::{Action, AssetLimits, Limit, Policy, Recipients};
use alloy::primitives::U256;
use serde_json::{Value, json};

use crate::{Error, State};

/// Refuses, by name, a limit that the service would drop or take for its opposite.
pub fn definition(policy: &Policy) -> Result<Value, Error> {
    let any = |has: fn(&AssetLimits) -> bool| policy.assets.iter().any(has);
    let trades = policy.actions.contains(&Action::Swap) || policy.actions.contains(&Action::Liquidity);
    let pays = policy.actions.contains(&Action::Transfer);
    let unenforceable = [
        (any(|limits| limits.ask_from.is_some()), "asking you first (askFrom)"),
        (any(|limits| limits.total != Limit::Unlimited), "a cap for the permission's whole life (maxTotal)"),
        (any(|limits| !limits.can_leave()), "a cap of nothing, which it takes for no cap"),
        (policy.active_hours.is_some(), "active hours"),
        (trades && policy.max_slippage_bps != Limit::Unlimited, "a price floor (maxSlippageBps)"),
        (
            pays && policy.recipients == Recipients::NOBODY,
            "an empty recipient list, which it takes for anyone",
        ),
    ];
    if let Some((_, limit)) = unenforceable.into_iter().find(|(found, _)| *found) {
        return Err(Error::Unenforceable(limit));
    }

    let name =
        |it: &AssetLimits| if it.asset.is_native() { "native".into() } else { it.asset.address.to_string() };
    let units = |cap: Limit<U256>| cap.cap().unwrap_or_default().to_string();
    let limits = policy.assets.iter().map(|limits| {
        json!({
            "asset": name(limits),
            "decimals": limits.asset.decimals,
            "maxPerTx": units(limits.per_tx),
            "maxDaily": units(limits.daily),
            "maxTxCount": limits.tx_count.cap().unwrap_or_default(),
        })
    });
    Ok(json!({
        "actions": policy.actions,
        "assets": {
            "tokens": policy.assets.iter().map(name).collect::<Value>(),
            "protocols": policy.venues.iter().map(|venue| venue.address.to_string()).collect::<Value>(),
        },
        "constraints": {
            "assetLimits": limits.collect::<Value>(),
            "allowUnlistedAssets": false,
            "allowedRecipients": policy.recipients.listed(),
        },
        "duration": if policy.expires() { json!({ "validUntil": policy.valid_until }) } else { json!({}) },
    }))
}

/// What the chain has otherwise than `policy` says. It has no view of the actions or the protocols.
pub fn differences(policy: &Policy, state: &State) -> Vec<&'static str> {
    let asked = policy.assets.iter().map(|it| (it.asset.address, it.per_tx, it.daily, it.tx_count));
    let found = state.limits.iter().map(|it| (it.asset, it.per_tx, it.daily, it.count));
    let until = policy.expires().then_some(policy.valid_until.as_second());
    let compared = [
        (BTreeSet::from_iter(asked) == BTreeSet::from_iter(found), "caps"),
        (
            BTreeSet::from_iter(policy.recipients.listed()) == BTreeSet::from_iter(&state.recipients),
            "recipients",
        ),
        (until == state.permission.until.cap().map(|until| until.as_second()), "expiry"),
    ];
    compared.into_iter().filter(|(same, _)| !same).map(|(_, what)| what).collect()
}
