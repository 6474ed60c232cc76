//! What a stop offers for its place in a block.

use aegis_chain::{Call, Footing, Prospect};
use alloy::consensus::TxEip1559;
use alloy::primitives::{TxKind, U256};
use serde::{Deserialize, Serialize};

/// Where nodes suggest no tip at all, a raise needs something to multiply.
const LEAST_TIP: u128 = 1_000;
/// A stop that this many opening tips don't get in is held up by something else, and the next stop needs gas too.
const MOST_TIPS: u128 = 64;

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Bid {
    pub max_fee: u128,
    pub tip: u128,
}

impl Bid {
    pub fn new(max_fee: u128, tip: u128) -> Self {
        Self { max_fee, tip }
    }

    /// Enough for the next block even if this one and the next two are full, and for the front of it.
    pub fn opening(footing: &Footing) -> Self {
        let fees = footing.fees;
        let tip = fees.tip.saturating_mul(3).max(fees.base / 4).max(LEAST_TIP);
        Self { max_fee: fees.base.saturating_mul(3).saturating_add(tip), tip }
    }

    #[must_use]
    pub fn raised(self) -> Self {
        Self { max_fee: self.max_fee.saturating_mul(3) / 2, tip: self.tip.saturating_mul(3) / 2 }
    }

    /// For a bid that a block has passed by.
    pub(crate) fn next(self, opening: Self) -> Self {
        let is_ample = self.tip >= opening.tip.saturating_mul(MOST_TIPS) && self.max_fee >= opening.max_fee;
        if is_ample { self } else { self.raised().at_least(opening) }
    }

    pub(crate) fn at_least(self, other: Self) -> Self {
        Self { max_fee: self.max_fee.max(other.max_fee), tip: self.tip.max(other.tip) }
    }

    /// `None` if the sender can't pay even the base fee for that much gas.
    pub fn within(self, footing: &Footing, gas: u64) -> Option<Self> {
        let max_fee = self.max_fee.min((spendable(footing) / U256::from(gas.max(1))).saturating_to());
        (max_fee > footing.fees.base).then_some(Self { max_fee, tip: self.tip.min(max_fee) })
    }

    pub fn transaction(self, chain_id: u64, nonce: u64, gas_limit: u64, call: &Call) -> TxEip1559 {
        TxEip1559 {
            chain_id,
            nonce,
            gas_limit,
            max_fee_per_gas: self.max_fee,
            max_priority_fee_per_gas: self.tip,
            to: TxKind::Call(call.to),
            value: call.value,
            input: call.data.clone(),
            access_list: Default::default(),
        }
    }
}

/// A tenth is left for a rollup's other fees.
fn spendable(footing: &Footing) -> U256 {
    footing.balance / U256::from(10) * U256::from(9)
}

/// The least that a freeze is given, whatever a node estimates: one that is behind may miss an agent.
pub fn least_gas(agents: u64) -> u64 {
    agents.saturating_mul(20_000).saturating_add(80_000)
}

/// For one of the `transactions` that are sent together. Unused gas isn't charged, so with no estimate the limit
/// is its share of all that leaves room to double the bid.
pub fn gas_limit(footing: &Footing, prospect: Prospect, agents: u64, transactions: usize) -> u64 {
    let wanted = match prospect {
        // With room for an agent that is made meanwhile.
        Prospect::Takes { gas } => gas.saturating_add(gas / 4).saturating_add(gas / agents.max(2)),
        _ => {
            let price = U256::from(Bid::opening(footing).max_fee) * U256::from(2 * transactions.max(1));
            (spendable(footing) / price).saturating_to()
        }
    };
    wanted.max(least_gas(agents)).min(Footing::MAX_GAS)
}
