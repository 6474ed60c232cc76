//! What gas will cost before it can be estimated, and how long an agent's will last.
//!
//! Every gas figure in this crate is for Prague's prices. Each is multiplied by how much dearer the chain is.

use aegis_chain::{Fees, Rpc, Snapshot};
use aegis_policy::{Amount, Asset, Route, Warning};
use alloy::primitives::U256;

use super::{Link, round_up};
use crate::error::Result;
use crate::view::warning;

pub(crate) const LOW_OPERATIONS: u32 = 10;
pub(crate) const TOPPED_UP_OPERATIONS: u64 = 50;
/// What RPCs give a call that names no gas limit: about a block of Ethereum's, or at some providers ten times that.
const UNLIMITED_CALL_GAS: [u64; 2] = [60_000_000, 600_000_000];

/// The gas limit of one payment, which is what must be there for it to be taken.
pub(crate) fn operation_gas(route: Route) -> u64 {
    match route {
        Route::Direct => 100_000,
        Route::Bundler => 300_000,
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Prices {
    fees: Fees,
    dearness: u64,
    pub(crate) is_rollup: bool,
}

impl Link {
    pub(crate) async fn prices(&self) -> Result<Prices> {
        let (fees, dearness, is_rollup) =
            tokio::try_join!(self.rpc.fees(), self.rpc.dearness(), self.rpc.is_rollup())?;
        Ok(Prices { fees, dearness, is_rollup })
    }

    pub(crate) async fn cost_of(&self, gas: u64) -> Result<U256> {
        Ok(self.prices().await?.round_cost(gas, &self.catalog().native))
    }
}

impl Prices {
    fn cost(self, gas: u64) -> U256 {
        U256::from(self.fees.max_per_gas().max(1)) * U256::from(gas) * U256::from(self.dearness)
    }

    /// With no room for the fee to rise. Never zero.
    pub(crate) fn present_cost(self, gas: u64) -> U256 {
        U256::from(self.fees.base.saturating_add(self.fees.tip).max(1))
            * U256::from(gas)
            * U256::from(self.dearness)
    }

    /// What `gas` may cost, as a round figure.
    pub(crate) fn round_cost(self, gas: u64, coin: &Asset) -> U256 {
        round_up(self.cost(gas), 1).max(least_worth_sending(coin))
    }
}

/// On a rollup most of a fee isn't gas, so no gas money is less than this.
pub(crate) fn least_worth_sending(coin: &Asset) -> U256 {
    U256::from(10).saturating_pow(U256::from(coin.decimals.saturating_sub(4)))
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
    pub(crate) fn new(route: Route, state: &Snapshot, prices: Prices) -> Self {
        let each = prices.cost(operation_gas(route));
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

pub(crate) async fn suggested_agent_gas(link: &Link) -> Result<Amount> {
    let usual = link.cost_of(TOPPED_UP_OPERATIONS * operation_gas(Route::Direct)).await?;
    Ok(link.coin(if agent_can_dry_run(link, usual).await { usual } else { dry_run_balance(link).await? }))
}

/// What a key must hold where the agent's RPC wants a dry run to be paid for.
async fn dry_run_balance(link: &Link) -> Result<U256> {
    let per_gas = U256::from(link.rpc.fees().await?.max_per_gas());
    let [less, more] = UNLIMITED_CALL_GAS.map(|gas| round_up(per_gas * U256::from(gas), 1));
    Ok(if agent_can_dry_run(link, less).await { less } else { more })
}

pub(crate) async fn agent_gas_warning(link: &Link, agent_gas: U256) -> Option<Warning> {
    let message = if agent_gas.is_zero() {
        "The agent's key gets no gas, so on the direct route it can't act until you send it some.".into()
    } else if agent_can_dry_run(link, agent_gas).await {
        return None;
    } else {
        format!(
            "The agent's tools try each action with no gas limit, and its RPC refuses that unless the key could pay for \
             a whole block: about {}. Give it that much, another RPC, or the bundler route.",
            link.coin(dry_run_balance(link).await.ok()?)
        )
    };
    Some(warning("agent_gas_low", message, false))
}

/// An RPC that can't be asked gets the benefit of the doubt.
async fn agent_can_dry_run(link: &Link, balance: U256) -> bool {
    let rpc = link
        .network
        .agent_rpc
        .as_ref()
        .map(|url| Rpc::new(link.network.chain_id(), std::slice::from_ref(url)));
    let Some(Ok(rpc)) = rpc else { return true };
    rpc.dry_runs_with(balance).await.unwrap_or(true)
}
