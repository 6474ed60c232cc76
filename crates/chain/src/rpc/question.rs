//! One JSON-RPC call, before it is known which RPC will get it.

use alloy::primitives::U64;
use alloy::rpc::json_rpc::{RpcRecv, RpcSend};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::Error;

pub(super) type Answer = Result<Box<RawValue>, Error>;

#[derive(Clone, Debug)]
pub(super) struct Question {
    pub(super) method: &'static str,
    pub(super) params: Value,
    /// What an RPC must be able to do: the method, unless the call needs more than that.
    pub(super) skill: &'static str,
    /// An answer that doesn't fit is no answer, and the next RPC is asked.
    pub(super) fits: fn(&RawValue) -> bool,
    /// For a block number: an RPC that answers with less is behind.
    pub(super) at_least: Option<u64>,
}

impl Question {
    pub(super) fn new<R: RpcRecv>(method: &'static str, params: impl RpcSend) -> Result<Self, Error> {
        Ok(Self {
            method,
            params: serde_json::to_value(params).map_err(|_| Error::Nonsense(method))?,
            skill: method,
            fits: |answer| serde_json::from_str::<R>(answer.get()).is_ok(),
            at_least: None,
        })
    }

    /// Whether it is quick and changes nothing, so that it can share a request with others.
    pub(super) fn is_light(&self) -> bool {
        self.block_position().is_some()
            || matches!(
                self.method,
                "eth_chainId" | "eth_blockNumber" | "eth_maxPriorityFeePerGas" | "eth_getTransactionReceipt"
            )
    }

    pub(super) fn reads_latest(&self) -> bool {
        self.block_position()
            .is_some_and(|position| self.params.get(position).is_none_or(|it| it == "latest"))
    }

    /// Turns "latest" into a number, which a node that is behind can't answer for.
    pub(super) fn pin(&mut self, block: u64) {
        if let (true, Some(position), Value::Array(params)) =
            (self.reads_latest(), self.block_position(), &mut self.params)
        {
            params.resize(params.len().max(position + 1), Value::Null);
            params.splice(position..=position, [serde_json::json!(U64::from(block))]);
        }
    }

    fn block_position(&self) -> Option<usize> {
        match self.method {
            "eth_getBlockByNumber" => Some(0),
            "eth_call" | "eth_estimateGas" | "eth_getBalance" | "eth_getCode" | "eth_getTransactionCount" => {
                Some(1)
            }
            "eth_getStorageAt" => Some(2),
            _ => None,
        }
    }
}
