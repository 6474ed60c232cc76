//! Reads a policy file's values for one network.

use std::collections::BTreeSet;

use aegis_codes::Code;
use alloy_primitives::U256;
use jiff::Timestamp;

use super::{LimitsEntry, PolicyFile, ProtocolEntry, RecipientsEntry, empty_recipients};
use crate::address::{add_recipient, parse_address};
use crate::amount::{Amount, Asset, Limit};
use crate::catalog::{Catalog, Feed, Venue, VenueKind};
use crate::error::{InputError, Result, quoted, refuse};
use crate::json::Text;
use crate::number::{is_digits, parse_whole};
use crate::policy::{
    Action, AssetLimits, DEFAULT_SLIPPAGE_BPS, MAX_COUNT, MAX_SLIPPAGE_BPS, Policy, Recipients, Route, trades,
};
use crate::rules::{Part, broken_rules, settle_feeds};
use crate::secret::refuse_secret;
use crate::time::{ActiveHours, DEFAULT_EXPIRY, expiry_at, parse_expiry, parse_max_age, parse_time_of_day};

impl PolicyFile {
    /// The policy that the file describes on this network, or the first thing wrong with it.
    pub fn resolve(&self, catalog: &Catalog, route: Route, now: Timestamp) -> Result<Policy> {
        self.settle(self.read(catalog, route, now)?, false, catalog, route)
    }

    /// Each value by itself.
    pub(super) fn read(&self, catalog: &Catalog, route: Route, now: Timestamp) -> Result<Policy> {
        let actions = self.actions.iter().map(|name| name.read(action)).collect::<Result<BTreeSet<_>>>()?;
        if actions.is_empty() {
            return refuse(
                Code::AmbiguousEmpty,
                format!("actions: An empty list could mean all or none. List some of {}.", action_names()),
            );
        }
        Ok(Policy {
            assets: self.assets(catalog)?,
            recipients: self.recipients(&actions, catalog)?,
            venues: self.protocols.iter().map(|entry| entry.resolve(catalog)).collect::<Result<_>>()?,
            max_slippage_bps: self.max_slippage_bps(&actions)?,
            gas_budget: self.gas_budget(catalog, route)?,
            active_hours: self.active_hours()?,
            valid_until: match &self.valid_until {
                Some(text) => text.read(|text| expiry(text, now))?,
                None => parse_expiry(DEFAULT_EXPIRY, now)?,
            },
            actions,
        })
    }

    /// Fills in the feeds, and checks the values against each other. `dollars` is whether a budget counts them.
    pub(super) fn settle(
        &self,
        mut policy: Policy,
        dollars: bool,
        catalog: &Catalog,
        route: Route,
    ) -> Result<Policy> {
        if !dollars
            && !policy.has_price_floor()
            && let Some((address, _)) = self.limits.iter().find_map(|entry| entry.feed.as_ref())
        {
            return address.read(|_| unused("A feed serves the price floor, and this policy has none."));
        }
        settle_feeds(&mut policy, dollars, catalog);
        match broken_rules(&policy, dollars, catalog, route).into_iter().next() {
            Some((part, error)) => Err(error.at(key_of(part))),
            None => Ok(policy),
        }
    }

    fn assets(&self, catalog: &Catalog) -> Result<Vec<AssetLimits>> {
        let mut assets =
            self.limits.iter().map(|entry| entry.resolve(catalog)).collect::<Result<Vec<_>>>()?;
        let Some(names) = &self.tokens else { return Ok(assets) };
        let tokens = names
            .iter()
            .map(|name| name.read(|name| catalog.find_asset(name)))
            .collect::<Result<Vec<_>>>()?;
        if let Some(limits) = assets.iter().find(|l| !l.asset.is_native() && !tokens.contains(&&l.asset)) {
            return refuse(
                Code::AssetNotInTokens,
                format!(
                    "assets.tokens: {} has limits but isn't in this list. Add it, or remove its limits.",
                    catalog.name_of(&limits.asset)
                ),
            );
        }
        for token in tokens {
            if !assets.iter().any(|limits| limits.asset == *token) {
                assets.push(AssetLimits::receive_only(token.clone()));
            }
        }
        Ok(assets)
    }

    fn recipients(&self, actions: &BTreeSet<Action>, catalog: &Catalog) -> Result<Recipients> {
        let transfers = actions.contains(&Action::Transfer);
        let recipients = match &self.recipients {
            None if transfers => Recipients::Anyone,
            None => Recipients::NOBODY,
            Some(RecipientsEntry::Word(word)) if word.is("anyone") => Recipients::Anyone,
            Some(RecipientsEntry::Word(word)) if word.is("nobody") => Recipients::NOBODY,
            Some(RecipientsEntry::Word(word)) if word.is("") => {
                return word.read(|_| Err(empty_recipients()));
            }
            Some(RecipientsEntry::Word(address)) => addresses(std::slice::from_ref(address), catalog)?,
            Some(RecipientsEntry::List(list)) => addresses(list, catalog)?,
        };
        if !transfers && recipients != Recipients::NOBODY {
            return unused("Without the action \"transfer\" the agent can pay nobody.")
                .map_err(|error| error.at("constraints.allowedRecipients"));
        }
        Ok(recipients)
    }

    fn max_slippage_bps(&self, actions: &BTreeSet<Action>) -> Result<Limit<u16>> {
        let Some(text) = &self.max_slippage_bps else { return Ok(Limit::Capped(DEFAULT_SLIPPAGE_BPS)) };
        if !trades(actions) {
            return text.read(|_| unused("The price floor is for the actions \"swap\" and \"liquidity\"."));
        }
        limit(text, |text| parse_whole(text, MAX_SLIPPAGE_BPS))
    }

    fn gas_budget(&self, catalog: &Catalog, route: Route) -> Result<Amount> {
        let units = match (&self.gas_budget, route) {
            (None, Route::Bundler) => return Ok(catalog.default_gas_budget()),
            (None, Route::Direct) => U256::ZERO,
            (Some(text), _) => text.read(|text| match text.to_ascii_lowercase().as_str() {
                "unlimited" => refuse(
                    Code::UnenforceableLimit,
                    "An agent can pocket its gas budget, so it can't be unlimited. Give an amount.",
                ),
                "nothing" => Ok(U256::ZERO),
                _ => amount(text, &catalog.native),
            })?,
        };
        Ok(catalog.native.amount(units))
    }

    fn active_hours(&self) -> Result<Option<ActiveHours>> {
        let Some((from, until)) = &self.active_hours else { return Ok(None) };
        ActiveHours::new(from.read(parse_time_of_day)?, until.read(parse_time_of_day)?)
            .map(Some)
            .map_err(|error| error.at("constraints.activeHours"))
    }
}

impl LimitsEntry {
    fn resolve(&self, catalog: &Catalog) -> Result<AssetLimits> {
        let asset = self.asset.read(|name| catalog.find_asset(name))?;
        if let Some(decimals) = &self.decimals {
            decimals.read(|text| check_decimals(text, asset))?;
        }
        let cap = |text: &Text| limit(text, |text| amount(text, asset));
        let feed = |(address, max_age): &(Text, Text)| {
            let address = address.read(|text| parse_address(text, catalog))?;
            Ok(Feed { address, max_age: max_age.read(parse_max_age)? })
        };
        Ok(AssetLimits {
            asset: asset.clone(),
            per_tx: cap(&self.per_tx)?,
            daily: cap(&self.daily)?,
            total: self.total.as_ref().map_or(Ok(Limit::Unlimited), cap)?,
            tx_count: match &self.tx_count {
                Some(text) => limit(text, |text| parse_whole(text, MAX_COUNT))?,
                None => Limit::Unlimited,
            },
            ask_from: self
                .ask_from
                .as_ref()
                .map_or(Ok(None), |text| text.read(|text| ask_from(text, asset)))?,
            feed: self.feed.as_ref().map(feed).transpose()?,
        })
    }
}

impl ProtocolEntry {
    fn resolve(&self, catalog: &Catalog) -> Result<Venue> {
        let kind = self.kind.as_ref().map(|kind| kind.read(venue_kind)).transpose()?;
        self.name.read(|name| catalog.find_venue(name, kind))
    }
}

fn key_of(part: Part) -> &'static str {
    match part {
        Part::Actions => "actions",
        Part::Assets => "constraints.assetLimits",
        Part::Venues => "assets.protocols",
        Part::PriceFloor => "constraints.maxSlippageBps",
        Part::GasBudget => "constraints.gasBudget",
    }
}

pub(super) fn unused<T>(reason: &str) -> Result<T> {
    refuse(Code::SettingUnused, format!("{reason} This would have no effect: remove it."))
}

fn action_names() -> String {
    Action::ALL.map(Action::name).join(", ")
}

fn action(text: &str) -> Result<Action> {
    Action::ALL.into_iter().find(|action| action.name().eq_ignore_ascii_case(text)).ok_or_else(|| {
        let message = format!(
            "{} is not an action that the account can enforce. Use {}.",
            quoted(text),
            action_names()
        );
        InputError::new(Code::UnknownAction, message)
    })
}

fn venue_kind(text: &str) -> Result<VenueKind> {
    VenueKind::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(text)).ok_or_else(|| {
        let kinds = VenueKind::ALL.map(VenueKind::name).join(", ");
        InputError::new(
            Code::UnknownProtocol,
            format!("{} is not a kind of protocol. Use {kinds}.", quoted(text)),
        )
    })
}

fn addresses(list: &[Text], catalog: &Catalog) -> Result<Recipients> {
    let mut addresses = Vec::new();
    for entry in list {
        entry.read(|text| add_recipient(&mut addresses, parse_address(text, catalog)?))?;
    }
    Ok(Recipients::Only(addresses))
}

pub(super) fn limit<T: Default + PartialEq>(
    text: &Text,
    parse: impl FnOnce(&str) -> Result<T>,
) -> Result<Limit<T>> {
    if text.is("unlimited") {
        return Ok(Limit::Unlimited);
    }
    if text.is("nothing") {
        return Ok(Limit::Capped(T::default()));
    }
    text.read(|text| match if text.is_empty() { T::default() } else { parse(text)? } {
        zero if zero == T::default() => refuse(
            Code::AmbiguousZero,
            "Zero or blank means unlimited to some tools and nothing to others. Write \"unlimited\" or \"nothing\".",
        ),
        cap => Ok(Limit::Capped(cap)),
    })
}

/// Bare digits are base units; with a symbol, the number is in whole tokens.
pub(super) fn amount(text: &str, asset: &Asset) -> Result<U256> {
    refuse_secret(text)?;
    if !text.is_empty() && is_digits(text) {
        return Ok(Amount::from_base_units(text, asset)?.units);
    }
    let whole_tokens = Amount::parse(text, asset);
    let bare = text.chars().all(|c| c.is_ascii_digit() || c.is_whitespace() || ".,'’".contains(c));
    if bare && !whole_tokens.as_ref().is_ok_and(|amount| amount.units.is_zero()) {
        return refuse(
            Code::AmountNeedsSymbol,
            format!(
                "A bare number is in base units and must be plain digits, which {} is not. For whole tokens add \
                 the symbol, like \"10.5 {}\".",
                quoted(text),
                asset.symbol
            ),
        );
    }
    Ok(whole_tokens?.units)
}

fn ask_from(text: &str, asset: &Asset) -> Result<Option<U256>> {
    match text.to_ascii_lowercase().as_str() {
        "never" | "unlimited" => Ok(None),
        "always" => Ok(Some(U256::ZERO)),
        _ => match amount(text, asset)? {
            U256::ZERO => refuse(
                Code::AmbiguousZero,
                "Zero could mean always ask or never. Write \"always\" or \"never\".",
            ),
            units => Ok(Some(units)),
        },
    }
}

fn check_decimals(text: &str, asset: &Asset) -> Result<()> {
    let stated = parse_whole(text, u8::MAX)?;
    if stated != asset.decimals {
        return refuse(
            Code::DecimalsMismatch,
            format!(
                "The file says {stated}, but {} has {} decimals, so its amounts may be off by powers of ten. Check \
                 them, and correct this.",
                asset.symbol, asset.decimals
            ),
        );
    }
    Ok(())
}

/// As typed, or Unix seconds, which scripts write.
fn expiry(text: &str, now: Timestamp) -> Result<Timestamp> {
    match text.parse() {
        Ok(second) if text.len() == 10 => expiry_at(second, now),
        _ => parse_expiry(text, now),
    }
}
