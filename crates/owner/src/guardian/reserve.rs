//! How much gas the guardian should hold.

use std::collections::BTreeSet;

use aegis_stop::least_gas;
use alloy::primitives::U256;

use crate::agent::Agent;
use crate::link::{Link, Prices, round_up};

/// A stop outbids everyone, perhaps several times over.
const STOP_FEE_MARGIN: u64 = 4;
/// A rollup's fee is tiny as a rule, and rises this many times over in a rush.
const ROLLUP_SPIKE: u64 = 100;
/// A few ordinary orders.
const RELAY_GAS: u64 = 1_000_000;

/// What the guardian should hold between orders: enough to stop every agent there, and to relay a little.
pub(super) fn reserve(agents: &[Agent], prices: Prices, link: &Link) -> U256 {
    // With the agent that is being set up.
    let stop = gas_to_stop(agents) + least_gas(1) - least_gas(0);
    let usual = prices.round_cost(STOP_FEE_MARGIN * stop + RELAY_GAS, &link.catalog().native);
    let in_a_spike =
        if prices.is_rollup { stop_cost(stop, prices) * U256::from(ROLLUP_SPIKE) } else { U256::ZERO };
    usual.max(round_up(in_a_spike, 1))
}

/// Each owner's agents on each hub take a transaction of their own.
pub(super) fn gas_to_stop(agents: &[Agent]) -> u64 {
    let owners = agents.iter().map(|agent| agent.whose()).collect::<BTreeSet<_>>().len() as u64;
    least_gas(agents.len() as u64) + least_gas(0) * owners.saturating_sub(1)
}

/// What the guardian must hold to pay the present fee. A stop leaves a tenth of it for a rollup's other fees.
pub(super) fn stop_cost(gas: u64, prices: Prices) -> U256 {
    (prices.present_cost(gas) * U256::from(10)).div_ceil(U256::from(9))
}
