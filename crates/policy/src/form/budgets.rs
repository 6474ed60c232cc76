//! The wizard's form, with rows for budgets.

use std::collections::BTreeMap;

use alloy_primitives::{Address, U256};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::read::{Reader, units};
use super::{FieldError, FormCheck, PolicyForm};
use crate::address::parse_address;
use crate::amount::Limit;
use crate::budget::{Budget, check_budget_count};
use crate::catalog::{Catalog, Feed};
use crate::dollars::Dollars;
use crate::period::Period;
use crate::permission::{Permission, parse_payee_name, take_a_day};
use crate::policy::{Action, Route};
use crate::secret::looks_secret;
use crate::words;
use crate::worst_case::Faults;

/// A permission as the owner is typing it. A [`PolicyForm`]'s JSON reads as one.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
// The window has one form. Sharing the name makes its generator refuse a command that would drop the budgets.
#[ts(rename = "PolicyForm")]
#[non_exhaustive]
pub struct PermissionForm {
    #[serde(flatten)]
    pub policy: PolicyForm,
    #[serde(default)]
    pub budgets: Vec<BudgetForm>,
    /// The assets that count as 1 dollar, whatever their feed. Read only with a budget in dollars.
    #[serde(default)]
    pub one_dollar: Vec<String>,
    /// Payees' names, by address.
    #[serde(default)]
    pub names: BTreeMap<String, String>,
}

/// One budget. A payee's is read only if the agent may pay.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
#[non_exhaustive]
pub struct BudgetForm {
    /// A symbol, `native`, or a token's address. Null is dollars across all assets.
    pub asset: Option<String>,
    /// A recipient's address. Null counts all spending.
    pub payee: Option<String>,
    pub period: Period,
    /// In whole tokens or dollars. Blank is nothing.
    pub amount: String,
}

impl BudgetForm {
    pub fn new(
        asset: Option<String>,
        payee: Option<String>,
        period: Period,
        amount: impl Into<String>,
    ) -> Self {
        Self { asset, payee, period, amount: amount.into() }
    }
}

impl From<PolicyForm> for PermissionForm {
    fn from(policy: PolicyForm) -> Self {
        Self { policy, ..Self::default() }
    }
}

impl PermissionForm {
    /// The form that reads back as this permission.
    pub fn from_permission(permission: &Permission, catalog: &Catalog) -> Self {
        let budgets = permission.budgets().iter().map(|budget| {
            let asset = budget.asset.as_ref().map(|asset| catalog.name_of(asset));
            BudgetForm::new(asset, budget.payee.map(|payee| payee.to_string()), budget.period, budget.plain())
        });
        let at_par = permission.assets.iter().filter(|limits| limits.feed == Some(Feed::ONE_DOLLAR));
        let mut policy = PolicyForm::from_policy(permission, catalog);
        policy.gas_budget = permission.plain_gas_budget().unwrap_or(policy.gas_budget);
        Self {
            policy,
            budgets: budgets.collect(),
            one_dollar: at_par.map(|limits| catalog.name_of(&limits.asset)).collect(),
            names: permission.names().iter().map(|(payee, name)| (payee.to_string(), name.clone())).collect(),
        }
    }

    /// The assets that the form lists by address, each once.
    pub fn token_addresses(&self) -> Vec<Address> {
        self.policy.token_addresses()
    }

    /// The form with anything like a private key or a seed phrase taken out, fit to be saved as a draft.
    #[must_use]
    pub fn without_secrets(&self) -> Self {
        let mut form = Self { policy: self.policy.without_secrets(), ..self.clone() };
        let rows = form.budgets.iter_mut();
        let texts = rows.flat_map(|row| row.asset.iter_mut().chain(&mut row.payee).chain([&mut row.amount]));
        texts.filter(|text| looks_secret(text)).for_each(String::clear);
        form.one_dollar.retain(|asset| !looks_secret(asset));
        form.names.retain(|payee, name| !looks_secret(payee) && !looks_secret(name));
        form
    }

    /// The permission that the form describes on this network, or at least one error.
    pub fn resolve(
        &self,
        catalog: &Catalog,
        route: Route,
        now: Timestamp,
    ) -> Result<Permission, Vec<FieldError>> {
        let zone = TimeZone::UTC;
        let mut reader = Reader::new(catalog, now, &zone);
        reader.permission(self, route).ok_or(reader.found.errors)
    }

    /// Reads the form as it stands. `known` are addresses that a recipient might be imitating.
    pub fn check(
        &self,
        catalog: &Catalog,
        route: Route,
        faults: Faults<'_>,
        known: &[Address],
        now: Timestamp,
        zone: &TimeZone,
    ) -> FormCheck {
        let mut reader = Reader::new(catalog, now, zone);
        let Some(permission) = reader.permission(self, route) else { return reader.found };
        FormCheck {
            summary: Some(permission.summary()),
            details: permission.details(),
            worst_case: permission.worst_case(faults, now),
            warnings: permission.warnings(catalog, known, now),
            ..reader.found
        }
    }
}

impl Reader<'_> {
    fn permission(&mut self, form: &PermissionForm, route: Route) -> Option<Permission> {
        let pays = form.policy.actions.contains(&Action::Transfer);
        let rows: Vec<_> =
            form.budgets.iter().enumerate().filter(|(_, row)| pays || row.payee.is_none()).collect();
        let dollars = rows.iter().any(|(_, row)| row.asset.is_none());
        let at_par = dollars.then(|| self.at_par(form));
        let mut typed = form.policy.clone();
        let gas_is_daily = take_a_day(&mut typed.gas_budget);
        let policy = self.policy(&typed, at_par.as_deref(), route);
        let names = self.names(form);
        self.accept("budgets", check_budget_count(rows.len()))?;
        let mut budgets = Vec::new();
        for (index, row) in rows {
            let Some(budget) = self.budget(index, row) else { continue };
            if let Some(policy) = &policy {
                self.accept(&format!("budgets.{index}"), budget.check(policy, &budgets));
            }
            budgets.push(budget);
        }
        let policy = policy.filter(|_| self.found.errors.is_empty())?;
        let gas_is_daily = gas_is_daily && !policy.gas_budget.units.is_zero();
        let permission = self.accept("budgets", Permission::new(policy, budgets))?;
        Some(permission.with_names(names).with_daily_gas(gas_is_daily))
    }

    fn at_par(&mut self, form: &PermissionForm) -> Vec<Address> {
        let catalog = self.catalog;
        let assets =
            form.one_dollar.iter().filter_map(|name| self.accept("oneDollar", catalog.find_asset(name)));
        assets.map(|asset| asset.address).collect()
    }

    fn names(&mut self, form: &PermissionForm) -> Vec<(Address, String)> {
        let named = form.names.iter().filter(|(_, name)| !name.trim().is_empty());
        let read = named.filter_map(|(payee, name)| {
            let payee = self.accept("names", parse_address(payee, self.catalog))?;
            Some((payee, self.accept(&format!("names.{payee}"), parse_payee_name(name))?))
        });
        read.collect()
    }

    fn budget(&mut self, index: usize, row: &BudgetForm) -> Option<Budget> {
        let path = |name| format!("budgets.{index}.{name}");
        let catalog = self.catalog;
        let payee = row.payee.as_ref().map_or(Some(None), |text| {
            self.field(&path("payee"), parse_address(text, catalog), Address::to_string).map(Some)
        });
        let asset = row.asset.as_ref().map_or(Some(None), |name| {
            self.field(&path("asset"), catalog.find_asset(name), |asset| words::asset(asset)).map(Some)
        })?;
        let cap = match asset {
            Some(asset) => units(&row.amount, asset),
            None if row.amount.trim().is_empty() => Ok(U256::ZERO),
            None => Dollars::parse(&row.amount).map(|dollars| dollars.millionths),
        };
        let budget = cap.map(|cap| Budget::new(asset.cloned(), payee.flatten(), row.period, cap));
        let budget = self.field(&path("amount"), budget, |budget| {
            format!("{} {}", budget.limit_words(Limit::Capped(budget.cap)), budget.period.words())
        });
        payee.and(budget)
    }
}
