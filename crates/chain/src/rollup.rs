//! Rollups, and what an OP Stack chain charges outside the gas limit.

use alloy::consensus::{SignableTransaction, TxEip1559};
use alloy::primitives::{Address, U256, address};

use crate::abi::GasPriceOracle::{getL1FeeCall, getL1FeeUpperBoundCall, getOperatorFeeCall};
use crate::{Error, Rpc};

const ORACLE: Address = address!("0x420000000000000000000000000000000000000F");
const ARB_SYS: Address = address!("0x0000000000000000000000000000000000000064");
const SIZE_STEP: usize = 256;

impl Rpc {
    /// No signature caps it, so the fee for data counts double. The figures are rounded up, so that pricing the
    /// same transaction again asks nothing new.
    pub(crate) async fn rollup_fee(&self, transaction: &TxEip1559) -> Result<U256, Error> {
        if !self.is_op_stack().await? {
            return Ok(U256::ZERO);
        }
        let encoded = transaction.encoded_for_signing();
        let size = getL1FeeUpperBoundCall { size: U256::from(encoded.len().next_multiple_of(SIZE_STEP)) };
        let gas = transaction.gas_limit.checked_next_power_of_two().unwrap_or(u64::MAX);
        let operator = getOperatorFeeCall { gasUsed: U256::from(gas) };
        let (data_fee, operator_fee) =
            tokio::try_join!(self.probe(ORACLE, &size), self.probe(ORACLE, &operator))?;
        let data_fee = match data_fee {
            Some(fee) => fee,
            // A chain from before the Fjord upgrade wants the whole transaction.
            None => self.probe(ORACLE, &getL1FeeCall { data: encoded.into() }).await?.unwrap_or_default(),
        };
        Ok(data_fee.saturating_mul(U256::from(2)).saturating_add(operator_fee.unwrap_or_default()))
    }

    pub(crate) async fn is_op_stack(&self) -> Result<bool, Error> {
        Ok(self.stack().await? == Stack::Op)
    }

    /// Whether the chain is built on the OP Stack or on Arbitrum's.
    pub async fn is_rollup(&self) -> Result<bool, Error> {
        Ok(self.stack().await? != Stack::Other)
    }

    async fn stack(&self) -> Result<Stack, Error> {
        if let Some(known) = self.measures(|_| ()).stack {
            return Ok(known);
        }
        let stack = match tokio::try_join!(self.has_code(ORACLE), self.has_code(ARB_SYS))? {
            (true, _) => Stack::Op,
            (_, true) => Stack::Arbitrum,
            _ => Stack::Other,
        };
        self.measures(|measures| measures.stack = Some(stack));
        Ok(stack)
    }
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Stack {
    Op,
    Arbitrum,
    Other,
}
