use aegis_policy::{Budget, Period};
use alloy::primitives::U256;
use serde::Serialize;
use ts_rs::TS;

use super::{AgentView, HoldView, Money, Party};

/// An agent, with what release 0.1.0's [`AgentView`] has no room for.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct AgentStatus {
    #[serde(flatten)]
    pub view: AgentView,
    /// Empty when the state is unknown or revoked.
    pub budgets: Vec<BudgetView>,
    /// Whether the gateway is its bundler.
    pub relayed: bool,
}

impl From<AgentView> for AgentStatus {
    fn from(view: AgentView) -> Self {
        Self { view, budgets: Vec::new(), relayed: false }
    }
}

impl std::ops::Deref for AgentStatus {
    type Target = AgentView;

    fn deref(&self) -> &AgentView {
        &self.view
    }
}

/// A hold, with what release 0.1.0's [`HoldView`] has no room for.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct HoldStatus {
    #[serde(flatten)]
    pub view: HoldView,
    /// The agent's own words.
    pub memo: Option<String>,
    /// Whether approving it makes the address a recipient, and lets no action through. Its amount is then zero.
    pub adds_payee: bool,
}

impl From<HoldView> for HoldStatus {
    fn from(view: HoldView) -> Self {
        Self { view, memo: None, adds_payee: false }
    }
}

/// A limit by the hour, week or month, for one payee, or in dollars. The units of dollars are millionths.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct BudgetView {
    /// "200 USDC a month to The printer".
    pub text: String,
    /// The asset's address. `None` is dollars, across all assets.
    pub asset: Option<String>,
    /// `None` counts all spending.
    pub payee: Option<Party>,
    pub period: Period,
    pub cap: Money,
    pub spent: Money,
    pub left: Money,
    /// `None` for a limit on one transaction.
    pub resets_at: Option<String>,
    /// Whether it is what stops the agent first: no other limit on the same spending is known to leave less.
    pub binds: bool,
}

pub(crate) fn budget_money(budget: &Budget, units: U256) -> Money {
    Money { units: units.to_string(), text: budget.amount(units) }
}
