//! A bundler for EntryPoint v0.7. It prices and carries an operation; only the chain says what became of it.

use aegis_chain::{Endpoint, Error as ChainError, Rpc};
use alloy::eips::BlockId;
use alloy::primitives::{Address, B256, Signature, U64};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::abi::EntryPoint;
use crate::operation::PLACEHOLDER;
use crate::{ENTRY_POINT, Error, Operation};

const NO_PARAMS: [(); 0] = [];

#[derive(Clone, Debug)]
pub struct Bundler(Rpc);

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Estimate {
    pre_verification_gas: U64,
    verification_gas_limit: U64,
    call_gas_limit: U64,
}

#[derive(Debug, Default, Deserialize)]
struct Prices {
    fast: Price,
}

#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Price {
    max_fee_per_gas: U64,
    max_priority_fee_per_gas: U64,
}

impl Bundler {
    /// Checks that it serves this chain and EntryPoint.
    pub async fn connect(chain_id: u64, endpoint: &Endpoint) -> Result<Self, Error> {
        let rpc = Rpc::new(chain_id, std::slice::from_ref(endpoint))?;
        let served: Vec<Address> = rpc.request("eth_supportedEntryPoints", NO_PARAMS).await?;
        if served.contains(&ENTRY_POINT) {
            Ok(Self(rpc))
        } else {
            Err(Error::WrongBundler(endpoint.to_string()))
        }
    }

    pub(crate) async fn price(&self, rpc: &Rpc, mut operation: Operation) -> Result<Operation, Error> {
        let deposit = EntryPoint::balanceOfCall { account: operation.account };
        // Pimlico's bundlers refuse less than their own price. Others don't have the method.
        let asked = async { Ok(self.0.request("pimlico_getUserOperationGasPrice", NO_PARAMS).await.ok()) };
        let (fees, asked, coin, deposit) = tokio::try_join!(
            rpc.fees(),
            asked,
            rpc.holding(operation.account, Address::ZERO),
            rpc.view(ENTRY_POINT, &deposit, BlockId::latest()),
        )?;
        let Prices { fast } = Option::unwrap_or_default(asked);
        let narrow =
            |fee: u128| u64::try_from(fee).map_err(|_| ChainError::Nonsense("eth_maxPriorityFeePerGas"));
        operation.max_priority_fee_per_gas = narrow(fees.tip)?.max(fast.max_priority_fee_per_gas.to());
        operation.max_fee_per_gas = narrow(fees.max_per_gas())?
            .max(fast.max_fee_per_gas.to())
            .max(operation.max_priority_fee_per_gas);
        let affordable = |operation: Operation| match operation.max_cost() <= coin.saturating_add(deposit) {
            true => Ok(operation),
            false => Err(Error::CannotPayFee),
        };

        let mut operation = affordable(operation)?;
        let params = (wire(&operation, &PLACEHOLDER), ENTRY_POINT);
        let estimate: Estimate = self.0.request("eth_estimateUserOperationGas", params).await?;
        let with_headroom = |gas: U64| gas.saturating_add(gas / U64::from(4)).to();
        operation.pre_verification_gas = with_headroom(estimate.pre_verification_gas);
        // Some bundlers refuse a verification limit that is far above their estimate.
        operation.verification_gas = with_headroom(estimate.verification_gas_limit);
        operation.call_gas = operation.call_gas.max(estimate.call_gas_limit.to());
        affordable(operation)
    }

    /// Sending it again is harmless. After [`Error::ReplyLost`] it may still run; after [`Error::BundlerRefused`]
    /// this attempt won't, though an earlier one may.
    pub async fn send(&self, operation: &Operation, signature: &Signature) -> Result<(), Error> {
        const METHOD: &str = "eth_sendUserOperation";
        match self.0.request::<_, B256>(METHOD, (wire(operation, signature), ENTRY_POINT)).await {
            Ok(hash) if hash == operation.hash() => Ok(()),
            Ok(_) => Err(Error::ReplyLost(ChainError::Nonsense(METHOD))),
            Err(ChainError::Refused { message, .. }) if message.to_lowercase().contains("already known") => {
                Ok(())
            }
            Err(error) if is_refusal(&error) => Err(Error::BundlerRefused(error)),
            Err(error) => Err(Error::ReplyLost(error)),
        }
    }
}

/// A gateway's 5xx says nothing of what the bundler behind it did.
fn is_refusal(error: &ChainError) -> bool {
    match error {
        ChainError::Refused { message, .. } => !message.starts_with("HTTP status 5"),
        other => matches!(other, ChainError::Reverted { .. } | ChainError::Unsupported { .. }),
    }
}

fn wire(operation: &Operation, signature: &Signature) -> Value {
    json!({
        "sender": operation.account,
        "nonce": operation.nonce,
        "callData": operation.call_data,
        "callGasLimit": U64::from(operation.call_gas),
        "verificationGasLimit": U64::from(operation.verification_gas),
        "preVerificationGas": U64::from(operation.pre_verification_gas),
        "maxFeePerGas": U64::from(operation.max_fee_per_gas),
        "maxPriorityFeePerGas": U64::from(operation.max_priority_fee_per_gas),
        "signature": signature.to_string(),
    })
}
