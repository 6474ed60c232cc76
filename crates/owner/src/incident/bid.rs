//! What a stop offers for its place in a block.

use aegis_chain::{Call, Footing, Prospect, Rpc};
use alloy::consensus::TxEip1559;
use alloy::primitives::{TxKind, U256};

use crate::guardian::stop_gas;

/// Where nodes suggest no tip at all, a raise needs something to multiply.
const LEAST_TIP: u128 = 1_000;

#[derive(Clone, Copy, Debug)]
pub(super) struct Bid {
    pub(super) max_fee: u128,
    pub(super) tip: u128,
}

impl Bid {
    /// Enough for the next block even if this one and the next two are full, and for the front of it.
    pub(super) fn opening(footing: &Footing) -> Self {
        let fees = footing.fees;
        let tip = fees.tip.saturating_mul(3).max(fees.base / 4).max(LEAST_TIP);
        Self { max_fee: fees.base.saturating_mul(3).saturating_add(tip), tip }
    }

    pub(super) fn raised(self) -> Self {
        Self { max_fee: self.max_fee.saturating_mul(3) / 2, tip: self.tip.saturating_mul(3) / 2 }
    }

    pub(super) fn at_least(self, other: Self) -> Self {
        Self { max_fee: self.max_fee.max(other.max_fee), tip: self.tip.max(other.tip) }
    }

    /// `None` if the sender can't pay even the base fee.
    pub(super) fn within(self, footing: &Footing, gas: u64) -> Option<Self> {
        let max_fee = self.max_fee.min((spendable(footing) / U256::from(gas)).saturating_to());
        (max_fee > footing.fees.base).then_some(Self { max_fee, tip: self.tip.min(max_fee) })
    }

    pub(super) fn transaction(self, rpc: &Rpc, nonce: u64, gas_limit: u64, call: &Call) -> TxEip1559 {
        TxEip1559 {
            chain_id: rpc.chain_id(),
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

/// Unused gas isn't charged. So with no estimate, the limit is all that leaves room to double the bid.
pub(super) fn gas_limit(footing: &Footing, agents: u64) -> u64 {
    let wanted = match footing.prospect {
        // With room for an agent that is made meanwhile.
        Prospect::Takes { gas } => gas.saturating_add(gas / 4).saturating_add(gas / agents.max(2)),
        _ => (spendable(footing) / U256::from(Bid::opening(footing).max_fee) / U256::from(2)).saturating_to(),
    };
    wanted.max(stop_gas(agents)).min(Footing::MAX_GAS)
}
