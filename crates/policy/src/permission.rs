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
use crate::policy::Policy;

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
}

#[derive(Deserialize)]
struct Stored {
    #[serde(flatten)]
    policy: Policy,
    #[serde(default)]
    budgets: Vec<Budget>,
    #[serde(default)]
    names: BTreeMap<Address, String>,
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
        Ok(Self { policy, budgets: checked, names: BTreeMap::new() })
    }

    /// Adds names for the words to use. Those of addresses that aren't recipients are left out.
    #[must_use]
    pub fn with_names(mut self, names: impl IntoIterator<Item = (Address, String)>) -> Self {
        let listed = self.policy.recipients.listed();
        self.names.extend(names.into_iter().filter(|(payee, _)| listed.contains(payee)));
        self
    }

    /// Without the budgets, so its words can understate the limits.
    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// In the contracts' order.
    pub fn budgets(&self) -> &[Budget] {
        &self.budgets
    }

    /// They stay on this computer.
    pub fn names(&self) -> &BTreeMap<Address, String> {
        &self.names
    }

    /// The first thing here that a version 1 account can't enforce: "a monthly limit for USDC".
    pub fn beyond_version_1(&self) -> Option<String> {
        let at_par = self.assets.iter().find(|limits| limits.feed == Some(Feed::ONE_DOLLAR));
        let budget = self.budgets.first().map(|budget| budget.kind(self.payee_name(budget)));
        budget.or_else(|| at_par.map(|limits| format!("a price of 1 dollar for {}", limits.asset.symbol)))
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

    pub(crate) fn counts_dollars(&self) -> bool {
        counts_dollars(&self.budgets)
    }
}

pub(crate) fn counts_dollars(budgets: &[Budget]) -> bool {
    budgets.iter().any(|budget| budget.asset.is_none())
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
        self.policy == other.policy && self.budgets == other.budgets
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
        Self { policy, budgets: Vec::new(), names: BTreeMap::new() }
    }
}

impl TryFrom<Stored> for Permission {
    type Error = InputError;

    fn try_from(stored: Stored) -> Result<Self> {
        Ok(Self::new(stored.policy, stored.budgets)?.with_names(stored.names))
    }
}
