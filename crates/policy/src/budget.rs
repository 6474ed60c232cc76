//! A limit by the hour, week or month, for one payee, or in dollars.

use aegis_codes::Code;
use alloy_primitives::{Address, U256};
use serde::{Deserialize, Serialize};

use crate::amount::{Asset, Limit, MAX_UNITS};
use crate::dollars::Dollars;
use crate::error::{Result, refuse};
use crate::period::Period;
use crate::policy::{Policy, Recipients};

pub const MAX_BUDGETS: usize = 128;

/// The most that may be spent in each period. It starts counting when it is first set.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Budget {
    /// None is dollars, across all assets.
    pub asset: Option<Asset>,
    /// With a payee, only payments to them count. With none, everything that the asset's caps bill.
    pub payee: Option<Address>,
    pub period: Period,
    /// In the asset's smallest unit, or millionths of a dollar. Inclusive; zero is nothing.
    pub cap: U256,
}

impl Budget {
    pub fn new(asset: Option<Asset>, payee: Option<Address>, period: Period, cap: U256) -> Self {
        Self { asset, payee, period, cap }
    }

    /// So much of what this budget counts: "200 USDC" or "$400".
    pub fn amount(&self, units: U256) -> String {
        match &self.asset {
            Some(asset) => asset.amount(units).to_string(),
            None => Dollars::new(units).to_string(),
        }
    }

    /// "200 USDC a month to The printer", or "$400 a day across all assets". A payee with no name goes by
    /// their address.
    pub fn words(&self, payee_name: Option<&str>) -> String {
        let across = if self.asset.is_none() { " across all assets" } else { "" };
        let to = self.payee_or(payee_name).map(|payee| format!(" to {payee}")).unwrap_or_default();
        format!("{} {}{across}{to}", self.amount(self.cap), self.period.words())
    }

    /// "a monthly limit for USDC".
    pub(crate) fn kind(&self, payee_name: Option<&str>) -> String {
        let limit = match self.period {
            Period::Action => "a per-transaction",
            Period::Hour => "an hourly",
            Period::Day => "a daily",
            Period::Week => "a weekly",
            Period::Month => "a monthly",
        };
        let of = self.asset.as_ref().map_or("in dollars".into(), |asset| format!("for {}", asset.symbol));
        let to = self.payee_or(payee_name).map(|payee| format!(" paid to {payee}")).unwrap_or_default();
        format!("{limit} limit {of}{to}")
    }

    fn payee_or(&self, name: Option<&str>) -> Option<String> {
        self.payee.map(|payee| name.map_or_else(|| payee.to_string(), Into::into))
    }

    /// The cap as it parses back.
    pub(crate) fn plain(&self) -> String {
        match &self.asset {
            Some(asset) => asset.amount(self.cap).plain(),
            None => Dollars::new(self.cap).plain(),
        }
    }

    pub(crate) fn limit_words(&self, limit: Limit<U256>) -> String {
        match limit {
            Limit::Unlimited => "Unlimited".into(),
            Limit::Capped(U256::ZERO) => "Nothing".into(),
            Limit::Capped(units) => self.amount(units),
        }
    }

    /// "USDC a month (UTC)".
    pub(crate) fn label(&self) -> String {
        let unit = self.asset.as_ref().map_or("Dollars", |asset| &asset.symbol);
        let to = self.payee.map(|payee| format!(" to {payee}")).unwrap_or_default();
        format!("{unit} {}{to}", self.period.label())
    }

    pub(crate) fn asset_address(&self) -> Option<Address> {
        self.asset.as_ref().map(|asset| asset.address)
    }

    /// Whether the two count the same spending over the same period.
    pub fn same_counter(&self, other: &Self) -> bool {
        (self.asset_address(), self.payee, self.period) == (other.asset_address(), other.payee, other.period)
    }

    /// The contracts' order: by payee with none first, then by asset with dollars last, then by period.
    pub(crate) fn place(&self, policy: &Policy) -> (Option<usize>, usize, Period) {
        let payee = policy.recipients.listed().iter().position(|payee| Some(*payee) == self.payee);
        let asset = policy.assets.iter().position(|l| Some(l.asset.address) == self.asset_address());
        (payee, asset.unwrap_or(usize::MAX), self.period)
    }

    /// Whether the contracts would take this beside the policy and the `earlier` budgets.
    pub(crate) fn check(&self, policy: &Policy, earlier: &[Self]) -> Result<()> {
        if let Some(asset) = &self.asset {
            let symbol = &asset.symbol;
            if !policy.assets.iter().any(|limits| limits.asset == *asset) {
                return refuse(
                    Code::BudgetAssetUnlisted,
                    format!("{symbol} is not one of the agent's assets. List it, or remove this limit."),
                );
            }
            if self.payee.is_none() && matches!(self.period, Period::Action | Period::Day) {
                return refuse(
                    Code::BudgetPeriodInvalid,
                    format!("{symbol} has its own limit {}. Set it there.", self.period.words()),
                );
            }
        }
        if let Some(payee) = self.payee.filter(|payee| !policy.recipients.listed().contains(payee)) {
            let message = match policy.recipients {
                Recipients::Anyone => {
                    "An agent that may pay anyone can get round a payee's limit with a new \
                    address. List the recipients, or remove this limit."
                        .into()
                }
                Recipients::Only(_) => format!("{payee} is not a recipient. List it, or remove this limit."),
            };
            return refuse(Code::BudgetPayeeUnlisted, message);
        }
        if self.cap > MAX_UNITS {
            return refuse(
                Code::AmountTooLarge,
                format!("This is more than the contract can store, which is {}.", self.amount(MAX_UNITS)),
            );
        }
        if earlier.iter().any(|other| self.same_counter(other)) {
            return refuse(Code::DuplicateBudget, format!("There is already {}. Keep one.", self.kind(None)));
        }
        Ok(())
    }
}

pub(crate) fn check_budget_count(count: usize) -> Result<()> {
    if count > MAX_BUDGETS {
        return refuse(
            Code::TooManyBudgets,
            format!(
                "A permission can have {MAX_BUDGETS} hourly, weekly, monthly, payee and dollar limits, and this \
                 has {count}. Remove some."
            ),
        );
    }
    Ok(())
}
