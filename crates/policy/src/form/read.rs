//! Reads the form: every field's error at once, and what was understood from the rest.

use std::collections::BTreeSet;

use aegis_codes::Code;
use alloy_primitives::{Address, U256};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Serialize;
use ts_rs::TS;

use super::{AssetForm, CapForm, PermissionForm, PolicyForm};
use crate::address::{parse_address, parse_recipients};
use crate::amount::{Amount, Asset, Limit};
use crate::catalog::{Catalog, Feed, Venue};
use crate::error::{InputError, Result, refuse};
use crate::number::{Decimal, parse_whole};
use crate::policy::{
    Action, AssetLimits, DEFAULT_SLIPPAGE_BPS, MAX_COUNT, MAX_SLIPPAGE_BPS, Policy, Recipients, Route, trades,
};
use crate::rules::{Part, broken_rules, check_asset_count, check_venue_count, settle_feeds};
use crate::secret::refuse_secret;
use crate::time::{self, ActiveHours};
use crate::warnings::Warning;
use crate::words::{self, Line};
use crate::worst_case::Faults;

/// What is wrong with one field.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct FieldError {
    /// The field's path in the form, such as `assets.0.perTx`.
    pub field: String,
    pub code: String,
    pub message: String,
}

/// What was understood from one field.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, TS)]
pub struct Echo {
    /// The field's path in the form, such as `assets.0.perTx`.
    pub field: String,
    pub text: String,
}

/// All that the wizard shows while the owner types. While there are errors, only echoes come with them.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct FormCheck {
    pub summary: Option<String>,
    pub details: Vec<Line>,
    pub worst_case: Vec<Line>,
    pub echoes: Vec<Echo>,
    pub errors: Vec<FieldError>,
    pub warnings: Vec<Warning>,
}

impl PolicyForm {
    /// The policy that the form describes on this network, or at least one error.
    pub fn resolve(
        &self,
        catalog: &Catalog,
        route: Route,
        now: Timestamp,
    ) -> Result<Policy, Vec<FieldError>> {
        let zone = TimeZone::UTC;
        let mut reader = Reader::new(catalog, now, &zone);
        reader.policy(self, None, route).ok_or(reader.found.errors)
    }

    /// Reads the form as it stands. `known` are addresses that a recipient might be imitating.
    pub fn check(
        &self,
        catalog: &Catalog,
        route: Route,
        known: &[Address],
        now: Timestamp,
        zone: &TimeZone,
    ) -> FormCheck {
        PermissionForm::from(self.clone()).check(
            catalog,
            route,
            Faults::Version1 { payer: None },
            known,
            now,
            zone,
        )
    }
}

/// Each method reads all of its fields before it gives up, and records an error whenever it does.
pub(super) struct Reader<'a> {
    pub(super) catalog: &'a Catalog,
    now: Timestamp,
    zone: &'a TimeZone,
    pub(super) found: FormCheck,
}

impl<'a> Reader<'a> {
    pub(super) fn new(catalog: &'a Catalog, now: Timestamp, zone: &'a TimeZone) -> Self {
        Self { catalog, now, zone, found: FormCheck::default() }
    }

    /// `at_par` is given if there is a budget in dollars, and holds the assets that count as 1 dollar.
    pub(super) fn policy(
        &mut self,
        form: &PolicyForm,
        at_par: Option<&[Address]>,
        route: Route,
    ) -> Option<Policy> {
        let dollars = at_par.is_some();
        let actions: BTreeSet<_> = form.actions.iter().copied().collect();
        let assets = self.assets(
            form,
            dollars || (trades(&actions) && !form.no_price_floor),
            at_par.unwrap_or_default(),
        );
        let recipients = self.recipients(form, &actions);
        let venues = self.venues(form, &actions);
        let max_slippage_bps = self.max_slippage_bps(form, &actions);
        let gas_budget = self.gas_budget(form, route);
        let active_hours = if form.limit_hours { self.active_hours(form).map(Some) } else { Some(None) };
        let zone = self.zone;
        let valid_until = self.field("expiry", time::parse_expiry(&form.expiry, self.now), |expiry| {
            format!("{}, which is {}", time::in_utc(*expiry), time::in_local_time(*expiry, zone))
        });
        let mut policy = Policy {
            actions,
            assets: assets?,
            recipients: recipients?,
            venues: venues?,
            max_slippage_bps: max_slippage_bps?,
            gas_budget: gas_budget?,
            active_hours: active_hours?,
            valid_until: valid_until?,
        };
        settle_feeds(&mut policy, dollars, self.catalog);
        for (part, error) in broken_rules(&policy, dollars, self.catalog, route) {
            self.fail(field_of(part), &error);
        }
        self.found.errors.is_empty().then_some(policy)
    }

    fn assets(
        &mut self,
        form: &PolicyForm,
        needs_feeds: bool,
        at_par: &[Address],
    ) -> Option<Vec<AssetLimits>> {
        self.accept("assets", check_asset_count(form.assets.len()))?;
        let rows: Vec<_> =
            form.assets.iter().enumerate().map(|(i, row)| self.asset(i, row, needs_feeds, at_par)).collect();
        rows.into_iter().collect()
    }

    fn asset(
        &mut self,
        index: usize,
        row: &AssetForm,
        needs_feed: bool,
        at_par: &[Address],
    ) -> Option<AssetLimits> {
        let path = |name| format!("assets.{index}.{name}");
        let catalog = self.catalog;
        let asset =
            self.field(&path("asset"), catalog.find_asset(&row.asset), |asset| words::asset(asset))?;
        let mut amount_cap = |name, cap| {
            let limit = read_cap(cap, |text| Ok(Amount::parse(text, asset)?.units));
            self.field(&path(name), limit, |limit| words::cap(*limit, asset))
        };
        let per_tx = amount_cap("perTx", &row.per_tx);
        let daily = amount_cap("daily", &row.daily);
        let total = amount_cap("total", &row.total);
        let tx_count = read_cap(&row.tx_count, |text| parse_whole(text, MAX_COUNT));
        let tx_count = self.field(&path("txCount"), tx_count, |limit| words::count(*limit));
        let ask_from = match row.ask_first {
            true => self
                .field(&path("askFrom"), units(&row.ask_from, asset), |u| words::asks(*u, asset))
                .map(Some),
            false => Some(None),
        };
        let feed = match needs_feed && !(row.feed.trim().is_empty() && row.feed_max_age.trim().is_empty()) {
            _ if at_par.contains(&asset.address) => Some(Some(Feed::ONE_DOLLAR)),
            true => self.feed(row, &path("feed"), &path("feedMaxAge")).map(Some),
            false => Some(None),
        };
        Some(AssetLimits {
            asset: asset.clone(),
            per_tx: per_tx?,
            daily: daily?,
            total: total?,
            tx_count: tx_count?,
            ask_from: ask_from?,
            feed: feed?,
        })
    }

    fn feed(&mut self, row: &AssetForm, address_path: &str, age_path: &str) -> Option<Feed> {
        let address = self.field(address_path, parse_address(&row.feed, self.catalog), Address::to_string);
        let max_age =
            self.field(age_path, time::parse_max_age(&row.feed_max_age), |s| time::duration_in_words(*s));
        Some(Feed { address: address?, max_age: max_age? })
    }

    fn recipients(&mut self, form: &PolicyForm, actions: &BTreeSet<Action>) -> Option<Recipients> {
        let recipients = match (actions.contains(&Action::Transfer), form.anyone) {
            (false, _) => Ok(Recipients::NOBODY),
            (true, true) => Ok(Recipients::Anyone),
            (true, false) => parse_recipients(&form.recipients, self.catalog).map(Recipients::Only),
        };
        self.field("recipients", recipients, |recipients| words::capitalised(&words::payees(recipients)))
    }

    fn venues(&mut self, form: &PolicyForm, actions: &BTreeSet<Action>) -> Option<Vec<Venue>> {
        self.accept("venues", check_venue_count(form.venues.len()))?;
        if actions.iter().all(|action| *action == Action::Transfer) {
            return Some(Vec::new());
        }
        let mut read = Vec::new();
        for (i, row) in form.venues.iter().enumerate() {
            let venue = self.catalog.find_venue(&row.venue, row.kind);
            if venue.as_ref().ok().is_none_or(|venue| actions.contains(&venue.kind.action())) {
                read.push(self.field(&format!("venues.{i}"), venue, words::venue));
            }
        }
        read.into_iter().collect()
    }

    fn max_slippage_bps(&mut self, form: &PolicyForm, actions: &BTreeSet<Action>) -> Option<Limit<u16>> {
        if !trades(actions) {
            return Some(Limit::Capped(DEFAULT_SLIPPAGE_BPS));
        }
        let cap = CapForm { text: form.max_slippage.clone(), unlimited: form.no_price_floor };
        self.field("maxSlippage", read_cap(&cap, parse_percent), |limit| words::price_floor(*limit))
    }

    fn gas_budget(&mut self, form: &PolicyForm, route: Route) -> Option<Amount> {
        let native = &self.catalog.native;
        if route == Route::Direct {
            return Some(native.amount(U256::ZERO));
        }
        let budget = units(&form.gas_budget, native).map(|units| native.amount(units));
        self.field("gasBudget", budget, Amount::to_string)
    }

    fn active_hours(&mut self, form: &PolicyForm) -> Option<ActiveHours> {
        let from = self.accept("activeFrom", time::parse_time_of_day(&form.active_from));
        let until = self.accept("activeUntil", time::parse_time_of_day(&form.active_until));
        let (now, zone) = (self.now, self.zone);
        self.field("activeUntil", ActiveHours::new(from?, until?), |hours| {
            format!("{hours}, which today is {}", hours.in_local_time(now, zone))
        })
    }

    pub(super) fn field<T>(
        &mut self,
        field: &str,
        result: Result<T>,
        echo: impl FnOnce(&T) -> String,
    ) -> Option<T> {
        let value = self.accept(field, result)?;
        self.found.echoes.push(Echo { field: field.into(), text: echo(&value) });
        Some(value)
    }

    pub(super) fn accept<T>(&mut self, field: &str, result: Result<T>) -> Option<T> {
        result.inspect_err(|error| self.fail(field, error)).ok()
    }

    fn fail(&mut self, field: &str, error: &InputError) {
        let (code, message) = (error.code().into(), error.to_string());
        self.found.errors.push(FieldError { field: field.into(), code, message });
    }
}

fn field_of(part: Part) -> &'static str {
    match part {
        Part::Actions => "actions",
        Part::Assets => "assets",
        Part::Venues => "venues",
        Part::PriceFloor => "maxSlippage",
        Part::GasBudget => "gasBudget",
    }
}

fn read_cap<T: Default>(cap: &CapForm, parse: impl FnOnce(&str) -> Result<T>) -> Result<Limit<T>> {
    match cap.text.trim() {
        _ if cap.unlimited => Ok(Limit::Unlimited),
        "" => Ok(Limit::Capped(T::default())),
        text => parse(text).map(Limit::Capped),
    }
}

pub(super) fn units(text: &str, asset: &Asset) -> Result<U256> {
    if text.trim().is_empty() { Ok(U256::ZERO) } else { Ok(Amount::parse(text, asset)?.units) }
}

fn parse_percent(text: &str) -> Result<u16> {
    refuse_secret(text)?;
    let bps = Decimal::parse(text.trim_end_matches('%'))?.scaled(2).and_then(|bps| u16::try_from(bps).ok());
    match bps {
        Some(bps) if bps <= MAX_SLIPPAGE_BPS => Ok(bps),
        _ => refuse(
            Code::SlippageInvalid,
            "Give a percentage below 100 with at most two decimals, like 3 or 0.5.",
        ),
    }
}
