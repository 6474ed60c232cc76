//! How long an agent's gas will last.

use aegis_chain::{AccountState, Fees};
use aegis_policy::Route;
use alloy::primitives::U256;

pub(crate) const LOW_OPERATIONS: u32 = 10;
pub(crate) const TOPPED_UP_OPERATIONS: u64 = 50;

/// The gas limit of one payment, which is what must be there for it to be taken.
pub(crate) fn operation_gas(route: Route) -> u64 {
    match route {
        Route::Direct => 100_000,
        Route::Bundler => 300_000,
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Runway {
    /// What can pay the fees.
    pub(crate) money: U256,
    /// What the account will still let them take. The direct route has no such limit.
    budget: Option<U256>,
    each: U256,
}

impl Runway {
    pub(crate) fn new(route: Route, state: &AccountState, fees: Fees) -> Self {
        let each = U256::from(fees.max_per_gas().max(1)) * U256::from(operation_gas(route));
        match route {
            Route::Direct => Self { money: state.signer_balance, budget: None, each },
            Route::Bundler => Self {
                money: state.deposit.saturating_add(state.coin()),
                budget: Some(state.gas_budget_left),
                each,
            },
        }
    }

    pub(crate) fn operations(self) -> u32 {
        (self.money.min(self.budget.unwrap_or(U256::MAX)) / self.each).saturating_to()
    }

    pub(crate) fn budget_is_low(self) -> bool {
        self.budget.is_some_and(|budget| budget / self.each < U256::from(LOW_OPERATIONS))
    }
}
