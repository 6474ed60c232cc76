//! What makes a policy whole and consistent, whether it came from a file or from the form.

use aegis_codes::Code;
use alloy_primitives::Address;

use crate::catalog::{Catalog, Feed, VenueKind};
use crate::error::{InputError, Result, refuse};
use crate::policy::{Action, MAX_ASSETS, MAX_VENUES, Policy, Route};

/// The part of a policy that breaks a rule.
#[derive(Clone, Copy)]
pub(crate) enum Part {
    Actions,
    Assets,
    Venues,
    PriceFloor,
    GasBudget,
}

type Rule = fn(&Policy, &Catalog) -> Result<()>;

/// Gives each asset the price that the floor or a budget in `dollars` needs, and none if there is neither.
pub(crate) fn settle_feeds(policy: &mut Policy, dollars: bool, catalog: &Catalog) {
    let needed = dollars || policy.has_price_floor();
    for limits in &mut policy.assets {
        let asset = limits.asset.address;
        let at_par = (dollars && catalog.is_dollar_coin(asset)).then_some(Feed::ONE_DOLLAR);
        limits.feed = limits.feed.or_else(|| catalog.feed(asset)).or(at_par).filter(|_| needed);
    }
}

pub(crate) fn broken_rules(
    policy: &Policy,
    dollars: bool,
    catalog: &Catalog,
    route: Route,
) -> Vec<(Part, InputError)> {
    let rules: [(Part, Rule); 7] = [
        (Part::Actions, has_an_action),
        (Part::Assets, assets_are_distinct),
        (Part::Venues, venues_are_distinct),
        (Part::Venues, venues_match_actions),
        (Part::Assets, wrapping_has_both_assets),
        (Part::Assets, trading_has_a_pair),
        (Part::PriceFloor, floor_has_feeds),
    ];
    let results = rules.into_iter().map(|(part, rule)| (part, rule(policy, catalog)));
    let results = results.chain([(Part::GasBudget, gas_budget_fits(policy, route))]);
    let results = results.chain(dollars.then(|| (Part::Assets, spending_has_prices(policy, catalog))));
    results.filter_map(|(part, result)| Some((part, result.err()?))).collect()
}

pub(crate) fn check_asset_count(count: usize) -> Result<()> {
    if count > MAX_ASSETS {
        return refuse(
            Code::TooManyAssets,
            format!("A permission can list {MAX_ASSETS} assets, and this has {count}. Remove some."),
        );
    }
    Ok(())
}

pub(crate) fn check_venue_count(count: usize) -> Result<()> {
    if count > MAX_VENUES {
        return refuse(
            Code::TooManyProtocols,
            format!("A permission can list {MAX_VENUES} protocols, and this has {count}. Remove some."),
        );
    }
    Ok(())
}

fn lists(policy: &Policy, asset: Address) -> bool {
    policy.assets.iter().any(|limits| limits.asset.address == asset)
}

fn first_repeat<T>(items: &[T], key: impl Fn(&T) -> Address) -> Option<&T> {
    let mut seen = Vec::new();
    items.iter().find(|item| {
        let repeated = seen.contains(&key(item));
        seen.push(key(item));
        repeated
    })
}

fn has_an_action(policy: &Policy, _: &Catalog) -> Result<()> {
    if policy.actions.is_empty() {
        return refuse(Code::NoActions, "Choose at least one thing that the agent may do.");
    }
    Ok(())
}

fn assets_are_distinct(policy: &Policy, catalog: &Catalog) -> Result<()> {
    check_asset_count(policy.assets.len())?;
    if policy.assets.is_empty() {
        return refuse(
            Code::NoAssets,
            "List at least one asset: one that has no limit can't leave the account.",
        );
    }
    if let Some(limits) = first_repeat(&policy.assets, |limits| limits.asset.address) {
        return refuse(Code::DuplicateAsset, format!("{} is listed twice. Keep one.", limits.asset.symbol));
    }
    if lists(policy, Address::ZERO) && catalog.native_twin.is_some_and(|twin| lists(policy, twin)) {
        return refuse(
            Code::AssetsShareBalance,
            format!(
                "On {}, native {1} and the {1} token are one balance, so each limit would be a way round the \
                 other. List only one.",
                catalog.name, catalog.native.symbol
            ),
        );
    }
    Ok(())
}

fn venues_are_distinct(policy: &Policy, _: &Catalog) -> Result<()> {
    if let Some(venue) = first_repeat(&policy.venues, |venue| venue.address) {
        return refuse(Code::DuplicateProtocol, format!("This lists {} twice. Keep one.", venue.label));
    }
    match policy.venues.iter().find(|venue| venue.kind != VenueKind::Weth && lists(policy, venue.address)) {
        Some(venue) => refuse(
            Code::ProtocolIsAsset,
            format!("{} is listed as both a protocol and an asset. Remove one.", venue.address),
        ),
        None => Ok(()),
    }
}

fn venues_match_actions(policy: &Policy, catalog: &Catalog) -> Result<()> {
    if let Some(venue) = policy.venues.iter().find(|venue| !policy.actions.contains(&venue.kind.action())) {
        return refuse(
            Code::ProtocolWithoutAction,
            format!(
                "The agent could use {} only with the action \"{}\". Allow that action, or remove the protocol.",
                venue.label,
                venue.kind.action().name()
            ),
        );
    }
    let served =
        |action| action == Action::Transfer || policy.venues.iter().any(|v| v.kind.action() == action);
    let Some(&action) = policy.actions.iter().find(|action| !served(**action)) else { return Ok(()) };
    let offered: Vec<_> =
        catalog.venues.iter().filter(|venue| venue.kind.action() == action).map(|v| v.id.as_str()).collect();
    let advice = match offered[..] {
        [] => format!("{} lists none: give a contract's address and kind", catalog.name),
        _ => format!("Add {}", offered.join(" or ")),
    };
    refuse(
        Code::ActionWithoutProtocol,
        format!("The action \"{}\" needs a protocol. {advice}, or remove the action.", action.name()),
    )
}

fn wrapping_has_both_assets(policy: &Policy, catalog: &Catalog) -> Result<()> {
    let mut wrappers = policy.venues.iter().filter(|venue| venue.kind == VenueKind::Weth);
    match wrappers.find(|venue| !lists(policy, Address::ZERO) || !lists(policy, venue.address)) {
        Some(venue) => refuse(
            Code::WrapNeedsAssets,
            format!(
                "Wrapping turns {} into {} and back, so list both as assets.",
                catalog.native.symbol,
                catalog
                    .asset(venue.address)
                    .map_or_else(|| venue.address.to_string(), |a| catalog.name_of(a))
            ),
        ),
        None => Ok(()),
    }
}

fn trading_has_a_pair(policy: &Policy, _: &Catalog) -> Result<()> {
    if policy.trades() && policy.assets.len() == 1 {
        return refuse(
            Code::TradeNeedsAssets,
            "The agent can trade only between listed assets, so list two or more.",
        );
    }
    Ok(())
}

fn floor_has_feeds(policy: &Policy, catalog: &Catalog) -> Result<()> {
    let (priced, unpriced): (Vec<_>, Vec<_>) =
        policy.assets.iter().partition(|limits| limits.market_feed().is_some());
    if policy.has_price_floor() && policy.assets.len() > 1 && priced.len() < 2 {
        let symbols: Vec<_> = unpriced.iter().map(|limits| limits.asset.symbol.as_str()).collect();
        let lack = match unpriced.iter().find(|limits| limits.feed.is_some()) {
            Some(at_par) => {
                format!("counting {} as 1 dollar serves only limits in dollars", at_par.asset.symbol)
            }
            None => format!("{} lists none for {}", catalog.name, symbols.join(", ")),
        };
        return refuse(
            Code::FeedMissing,
            format!(
                "The price floor needs a price feed for both sides of a trade, and {lack}. Give a feed, or choose \
                 no price floor, with which the whole daily limit can be lost."
            ),
        );
    }
    Ok(())
}

fn spending_has_prices(policy: &Policy, catalog: &Catalog) -> Result<()> {
    match policy.spendable().find(|limits| limits.feed.is_none()) {
        Some(limits) => refuse(
            Code::PriceMissing,
            format!(
                "A limit in dollars needs a price for every asset that can leave, and {} lists none for {}. Give \
                 a feed, or count it as 1 dollar (\"price\": \"$1\").",
                catalog.name, limits.asset.symbol
            ),
        ),
        None => Ok(()),
    }
}

fn gas_budget_fits(policy: &Policy, route: Route) -> Result<()> {
    match (route, policy.gas_budget.units.is_zero()) {
        (Route::Bundler, true) => refuse(
            Code::GasBudgetMissing,
            "On the bundler route the account pays the fees, so with no gas budget the agent can do nothing. Set one.",
        ),
        (Route::Direct, false) => refuse(
            Code::GasBudgetUnused,
            "A gas budget is for the bundler route; on the direct route the agent key pays its own fees. Remove \
             it, or choose \"Through a bundler\" (--route bundler).",
        ),
        _ => Ok(()),
    }
}
