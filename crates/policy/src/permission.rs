//! A policy with its budgets: all that an account enforces.

use std::collections::BTreeMap;
use std::ops::Deref;

use aegis_codes::Code;
use alloy_primitives::Address;
use serde::{Deserialize, Serialize};

use crate::budget::{Budget, check_budget_count};
use crate::catalog::Feed;
use crate::error::{InputError, Result, refuse};
use crate::name::AgentName;
use crate::policy::{Policy, Recipients};

/// What follows the amount of a gas budget that is daily.
const A_DAY: &str = " a day";

/// A [`Policy`], its budgets, and what the owner calls its payees. A policy's JSON reads as one.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "Stored")]
pub struct Permission {
    #[serde(flatten)]
    policy: Policy,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    budgets: Vec<Budget>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    names: BTreeMap<Address, String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    gas_is_daily: bool,
}

#[derive(Deserialize)]
struct Stored {
    #[serde(flatten)]
    policy: Policy,
    #[serde(default)]
    budgets: Vec<Budget>,
    #[serde(default)]
    names: BTreeMap<Address, String>,
    #[serde(default)]
    gas_is_daily: bool,
}

impl Permission {
    /// Puts the budgets in the contracts' order, and refuses any that doesn't fit the policy.
    pub fn new(policy: Policy, budgets: Vec<Budget>) -> Result<Self> {
        check_budget_count(budgets.len())?;
        let mut checked = Vec::new();
        for budget in budgets {
            budget.check(&policy, &checked)?;
            checked.push(budget);
        }
        checked.sort_by_key(|budget| budget.place(&policy));
        Ok(Self { budgets: checked, ..policy.into() })
    }

    /// Whether anyone may renew the gas budget, once in each UTC day.
    #[must_use]
    pub fn with_daily_gas(self, gas_is_daily: bool) -> Self {
        Self { gas_is_daily, ..self }
    }

    /// Fit for the agent's eyes.
    #[must_use]
    pub fn without_names(self) -> Self {
        Self { names: BTreeMap::new(), ..self }
    }

    /// Adds names for the words to use. Those of addresses that aren't recipients are left out.
    #[must_use]
    pub fn with_names(mut self, names: impl IntoIterator<Item = (Address, String)>) -> Self {
        let listed = self.policy.recipients.listed();
        self.names.extend(names.into_iter().filter(|(payee, _)| listed.contains(payee)));
        self
    }

    /// With other recipients, as the contracts change them: a payee's budgets stay for as long as the payee does.
    pub fn with_recipients(&self, recipients: Vec<Address>) -> Result<Self> {
        let mut budgets = self.budgets.clone();
        budgets.retain(|budget| budget.payee.is_none_or(|payee| recipients.contains(&payee)));
        let policy = Policy { recipients: Recipients::Only(recipients), ..self.policy.clone() };
        Ok(Self::new(policy, budgets)?.with_names(self.names.clone()).with_daily_gas(self.gas_is_daily))
    }

    /// Without the budgets, so its words can understate the limits.
    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// In the contracts' order.
    pub fn budgets(&self) -> &[Budget] {
        &self.budgets
    }

    pub fn gas_is_daily(&self) -> bool {
        self.gas_is_daily
    }

    /// The gas budget as it parses back.
    pub(crate) fn plain_gas_budget(&self) -> Option<String> {
        let period = if self.gas_is_daily { A_DAY } else { "" };
        (!self.gas_budget.units.is_zero()).then(|| format!("{}{period}", self.gas_budget.plain()))
    }

    /// They stay on this computer.
    pub fn names(&self) -> &BTreeMap<Address, String> {
        &self.names
    }

    /// The first thing here that a version 1 account can't enforce: "a monthly limit for USDC".
    pub fn beyond_version_1(&self) -> Option<String> {
        let at_par = self.assets.iter().find(|limits| limits.feed == Some(Feed::ONE_DOLLAR));
        let budget = self.budgets.first().map(|budget| budget.kind(self.payee_name(budget)));
        budget
            .or_else(|| at_par.map(|limits| format!("a price of 1 dollar for {}", limits.asset.symbol)))
            .or_else(|| self.gas_is_daily.then(|| "a daily gas budget".into()))
    }

    /// "200 USDC a month to The printer".
    pub fn budget_words(&self, budget: &Budget) -> String {
        budget.words(self.payee_name(budget))
    }

    fn payee_name(&self, budget: &Budget) -> Option<&str> {
        self.names.get(&budget.payee?).map(String::as_str)
    }

    /// The budgets of one asset, or of dollars, for one payee or for none.
    pub(crate) fn budgets_of(
        &self,
        asset: Option<Address>,
        payee: Option<Address>,
    ) -> impl Iterator<Item = &Budget> {
        self.budgets.iter().filter(move |budget| budget.asset_address() == asset && budget.payee == payee)
    }

    /// Whether any budget is in dollars.
    pub fn counts_dollars(&self) -> bool {
        counts_dollars(&self.budgets)
    }
}

pub(crate) fn counts_dollars(budgets: &[Budget]) -> bool {
    budgets.iter().any(|budget| budget.asset.is_none())
}

/// Leaves only the amount of a gas budget's text, and says whether it was daily.
pub(crate) fn take_a_day(gas_budget: &mut String) -> bool {
    let length = gas_budget.trim_end().strip_suffix(A_DAY).map(str::len);
    length.inspect(|length| gas_budget.truncate(*length)).is_some()
}

/// A payee's name obeys the rules of an agent's.
pub(crate) fn parse_payee_name(text: &str) -> Result<String> {
    match AgentName::parse(text) {
        Err(error) if error.kind() == Code::NameBlank => {
            refuse(Code::NameBlank, "This name is blank. Give one, or remove it.")
        }
        name => Ok(name?.as_str().into()),
    }
}

/// Equal as the chain sees them: names don't count.
impl PartialEq for Permission {
    fn eq(&self, other: &Self) -> bool {
        (&self.policy, &self.budgets, self.gas_is_daily)
            == (&other.policy, &other.budgets, other.gas_is_daily)
    }
}

impl Eq for Permission {}

impl Deref for Permission {
    type Target = Policy;

    fn deref(&self) -> &Policy {
        &self.policy
    }
}

impl From<Policy> for Permission {
    fn from(policy: Policy) -> Self {
        Self { policy, budgets: Vec::new(), names: BTreeMap::new(), gas_is_daily: false }
    }
}

impl TryFrom<Stored> for Permission {
    type Error = InputError;

    fn try_from(stored: Stored) -> Result<Self> {
        Ok(Self::new(stored.policy, stored.budgets)?
            .with_names(stored.names)
            .with_daily_gas(stored.gas_is_daily))
    }
}
