//! The policy file's keys for budgets, prices and payees' names.

use aegis_codes::Code;
use alloy_primitives::{Address, U256};
use jiff::Timestamp;

use super::PolicyFile;
use super::resolve::{amount, limit, unused};
use crate::address::parse_address;
use crate::budget::Budget;
use crate::catalog::{Catalog, Feed};
use crate::dollars::Dollars;
use crate::error::{Result, refuse};
use crate::json::{Node, Object, Text};
use crate::period::Period;
use crate::permission::{Permission, counts_dollars, parse_payee_name, take_a_day};
use crate::policy::{Policy, Route};

pub(super) const ASSET_KEYS: [&str; 4] = ["maxHourly", "maxWeekly", "maxMonthly", "price"];

/// A policy file that may have budgets. Its shape is right, and its values are still to be read for a network.
#[derive(Debug, Clone)]
pub struct PermissionFile {
    policy: PolicyFile,
    additions: Additions,
}

/// What a [`PolicyFile`] has no room for.
#[derive(Debug, Clone, Default)]
pub(super) struct Additions {
    budgets: Vec<BudgetEntry>,
    /// An asset and its price.
    prices: Vec<(Text, Text)>,
    /// An address and its name.
    names: Vec<(Text, Text)>,
    gas_is_daily: bool,
}

#[derive(Debug, Clone)]
struct BudgetEntry {
    asset: Option<Text>,
    payee: Option<Text>,
    period: Period,
    cap: Text,
}

impl PermissionFile {
    /// Checks the file's size, syntax and keys.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let mut additions = Additions::default();
        let mut policy = PolicyFile::parse_with(bytes, Some(&mut additions))?;
        additions.gas_is_daily =
            policy.gas_budget.as_mut().is_some_and(|budget| take_a_day(&mut budget.text));
        Ok(Self { policy, additions })
    }

    /// The assets that the file lists by address, each once.
    pub fn token_addresses(&self) -> Vec<Address> {
        self.policy.token_addresses()
    }

    /// The route to check the file for when none was chosen: only a bundler needs a gas budget.
    pub fn implied_route(&self) -> Route {
        self.policy.implied_route()
    }

    /// The permission that the file describes on this network, or the first thing wrong with it.
    pub fn resolve(&self, catalog: &Catalog, route: Route, now: Timestamp) -> Result<Permission> {
        let mut policy = self.policy.read(catalog, route, now)?;
        let mut budgets = Vec::new();
        for entry in &self.additions.budgets {
            if let Some(budget) = entry.resolve(catalog)? {
                entry.cap.read(|_| budget.check(&policy, &budgets))?;
                budgets.push(budget);
            }
        }
        let dollars = counts_dollars(&budgets);
        for (asset, price) in &self.additions.prices {
            let asset = asset.read(|name| catalog.find_asset(name))?.address;
            price.read(|text| set_price(&mut policy, asset, text, dollars))?;
        }
        let policy = self.policy.settle(policy, dollars, catalog, route)?;
        let names = self.additions.names.iter().map(|(payee, name)| {
            Ok((payee.read(|text| parse_address(text, catalog))?, name.read(parse_payee_name)?))
        });
        let gas_is_daily = self.additions.gas_is_daily && !policy.gas_budget.units.is_zero();
        let permission = Permission::new(policy, budgets).map_err(|error| error.at("constraints"))?;
        Ok(permission.with_names(names.collect::<Result<Vec<_>>>()?).with_daily_gas(gas_is_daily))
    }
}

impl Additions {
    /// Takes an asset's new keys, and says whether one of them caps it.
    pub(super) fn asset(&mut self, entry: &mut Object, asset: &Text) -> Result<bool> {
        self.prices.extend(entry.optional_text("price")?.map(|price| (asset.clone(), price)));
        let caps = self.caps(entry, &[Period::Hour, Period::Week, Period::Month], Some(asset), None)?;
        Ok(caps.iter().any(|entry| !entry.cap.is("unlimited")))
    }

    pub(super) fn dollars(&mut self, parent: &mut Object, payee: Option<&Text>) -> Result<()> {
        let Some(node) = parent.optional("dollarLimits") else { return Ok(()) };
        self.some_caps(&mut node.object(&Period::ALL.map(Period::key))?, None, payee)
    }

    /// Takes a recipient's name and limits, and gives back its address.
    pub(super) fn payee(&mut self, node: Node) -> Result<Text> {
        let mut entry = node.object(&["address", "name", "limits", "dollarLimits"])?;
        let payee = entry.required("address")?.text()?;
        self.names.extend(entry.optional_text("name")?.map(|name| (payee.clone(), name)));
        let keys = [&["asset"][..], &Period::ALL.map(Period::key)].concat();
        if let Some(node) = entry.optional("limits") {
            let limits = node.list()?;
            if limits.is_empty() {
                let message =
                    "An empty list of limits could mean none or nothing. List some, or remove the key.";
                return payee.read(|_| refuse(Code::AmbiguousEmpty, message));
            }
            for node in limits {
                let mut limits = node.object(&keys)?;
                let asset = limits.required("asset")?.text()?;
                self.some_caps(&mut limits, Some(&asset), Some(&payee))?;
            }
        }
        self.dollars(&mut entry, Some(&payee))?;
        Ok(payee)
    }

    fn some_caps(&mut self, entry: &mut Object, asset: Option<&Text>, payee: Option<&Text>) -> Result<()> {
        if self.caps(entry, &Period::ALL, asset, payee)?.is_empty() {
            return Err(
                entry.missing("maxMonthly", "Give it, or maxPerTx, maxHourly, maxDaily or maxWeekly.")
            );
        }
        Ok(())
    }

    fn caps(
        &mut self,
        entry: &mut Object,
        periods: &[Period],
        asset: Option<&Text>,
        payee: Option<&Text>,
    ) -> Result<&[BudgetEntry]> {
        let first = self.budgets.len();
        for &period in periods {
            if let Some(cap) = entry.optional_text(period.key())? {
                self.budgets.push(BudgetEntry { asset: asset.cloned(), payee: payee.cloned(), period, cap });
            }
        }
        Ok(self.budgets.get(first..).unwrap_or_default())
    }
}

impl BudgetEntry {
    /// None if it is unlimited.
    fn resolve(&self, catalog: &Catalog) -> Result<Option<Budget>> {
        let asset = self.asset.as_ref().map(|name| name.read(|name| catalog.find_asset(name))).transpose()?;
        let payee = self.payee.as_ref().map(|to| to.read(|text| parse_address(text, catalog))).transpose()?;
        let cap = limit(&self.cap, |text| asset.map_or_else(|| dollars(text), |asset| amount(text, asset)))?;
        Ok(cap.cap().map(|cap| Budget::new(asset.cloned(), payee, self.period, cap)))
    }
}

/// Elsewhere in a file a bare number is in base units, so here it could be read two ways.
fn dollars(text: &str) -> Result<U256> {
    let millionths = Dollars::parse(text)?.millionths;
    if !millionths.is_zero() && !text.contains(|c: char| c == '$' || c.is_alphabetic()) {
        return refuse(
            Code::AmountNeedsSymbol,
            "Elsewhere in this file a bare number is in base units. Write dollars with their sign, like \"$400\".",
        );
    }
    Ok(millionths)
}

fn set_price(policy: &mut Policy, asset: Address, text: &str, counts_dollars: bool) -> Result<()> {
    if Dollars::parse(text)?.millionths != U256::from(1_000_000) {
        return refuse(Code::PriceInvalid, "The only fixed price is \"$1\". For any other, give a feed.");
    }
    if !counts_dollars {
        return unused("A price serves a limit in dollars, and this policy has none.");
    }
    let limits = policy.assets.iter_mut().find(|limits| limits.asset.address == asset);
    match limits.and_then(|limits| limits.feed.replace(Feed::ONE_DOLLAR)) {
        Some(_) => refuse(Code::PriceInvalid, "This asset has both a price and a feed. Keep one."),
        None => Ok(()),
    }
}
