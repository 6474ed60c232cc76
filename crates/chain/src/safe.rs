//! A Safe: who its co-signers are, and which calls it has made.

use std::ops::{Range, RangeInclusive};

use alloy::primitives::{Address, B256, Bytes, Signature, U256, keccak256};
use alloy::rpc::types::{Filter, Log};
use alloy::sol_types::{SolCall, SolEvent, SolStruct, eip712_domain};
use serde::Deserialize;

use self::abi::{ExecutionSuccess, SafeTx, execTransactionCall, multiSendCall};
use crate::abi::Hub;
use crate::{Call, Contracts, Error, Receipt, Rpc, Statement};

#[allow(
    unreachable_pub,
    missing_debug_implementations,
    clippy::too_many_arguments,
    reason = "sol! writes it"
)]
mod abi {
    alloy::sol! {
        function VERSION() external view returns (string);
        function getOwners() external view returns (address[]);
        function getThreshold() external view returns (uint256);
        function nonce() external view returns (uint256);
        function getStorageAt(uint256 offset, uint256 length) external view returns (bytes);
        function execTransaction(
            address to, uint256 value, bytes data, uint8 operation, uint256 safeTxGas, uint256 baseGas,
            uint256 gasPrice, address gasToken, address refundReceiver, bytes signatures
        );
        function multiSend(bytes transactions);

        /// From release 1.4.0 on, the hash is indexed.
        event ExecutionSuccess(bytes32 txHash, uint256 payment);

        struct SafeTx {
            address to; uint256 value; bytes data; uint8 operation; uint256 safeTxGas; uint256 baseGas;
            uint256 gasPrice; address gasToken; address refundReceiver; uint256 nonce;
        }
    }
}

const RELEASES: [&str; 3] = ["1.3.", "1.4.", "1.5."];
const GUARD_SLOT: &str = "guard_manager.guard.address";
const PLAIN_CALL: u8 = 0;
/// Bounds the work that a lying RPC can cause.
const MOST_NONCES_TRIED: usize = 10_000;
const MOST_DECODED: usize = 32;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Safe {
    pub address: Address,
    pub cosigners: Vec<Address>,
    pub threshold: usize,
    /// Of its next transaction.
    pub nonce: u64,
    pub has_guard: bool,
}

/// One of a Safe's transactions, which succeeded.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Execution {
    pub transaction: B256,
    pub receipt: Receipt,
}

impl Safe {
    /// `None` unless the address answers as a Safe of a release from 1.3 to 1.5 does.
    pub async fn read(rpc: &Rpc, address: Address) -> Result<Option<Self>, Error> {
        let guard = abi::getStorageAtCall { offset: keccak256(GUARD_SLOT).into(), length: U256::ONE };
        let answers = tokio::try_join!(
            rpc.probe(address, &abi::VERSIONCall {}),
            rpc.probe(address, &abi::getOwnersCall {}),
            rpc.probe(address, &abi::getThresholdCall {}),
            rpc.probe(address, &abi::nonceCall {}),
            rpc.probe(address, &guard),
        )?;
        let (Some(release), Some(cosigners), Some(threshold), Some(nonce), Some(guard)) = answers else {
            return Ok(None);
        };
        let threshold = threshold.saturating_to();
        let is_safe = RELEASES.iter().any(|known| release.starts_with(known))
            && (1..=cosigners.len()).contains(&threshold);
        let has_guard = guard.iter().any(|&byte| byte != 0);
        Ok(is_safe.then(|| Self { address, cosigners, threshold, nonce: nonce.saturating_to(), has_guard }))
    }

    /// Its first transaction in `blocks`, from `first_nonce` on, that made every one of `calls`.
    pub async fn execution_of(
        &self,
        rpc: &Rpc,
        calls: &[Call],
        first_nonce: u64,
        blocks: RangeInclusive<u64>,
    ) -> Result<Option<Execution>, Error> {
        let filter = Filter::new().address(self.address).event_signature(ExecutionSuccess::SIGNATURE_HASH);
        let (nonces, mut pager, (mut from, to)) =
            (first_nonce..self.nonce, rpc.log_pager(), blocks.into_inner());
        while from <= to && !nonces.is_empty() {
            let page = pager.oldest(&filter, from..=to).await?;
            for log in &page.logs {
                if let Some(execution) = self.examine(rpc, log, calls, &nonces).await? {
                    return Ok(Some(execution));
                }
            }
            from = page.blocks.end().saturating_add(1);
        }
        Ok(None)
    }

    async fn examine(
        &self,
        rpc: &Rpc,
        log: &Log,
        wanted: &[Call],
        nonces: &Range<u64>,
    ) -> Result<Option<Execution>, Error> {
        #[derive(Debug, Deserialize)]
        struct Sent {
            input: Bytes,
        }
        let in_data = log.data().data.first_chunk::<32>().map(B256::from);
        let (Some(transaction), Some(signed)) =
            (log.transaction_hash, log.topics().get(1).copied().or(in_data))
        else {
            return Ok(None);
        };
        let behind = || Error::Behind { host: rpc.host() };
        let sent: Option<Sent> = rpc.request("eth_getTransactionByHash", (transaction,)).await?;
        let domain = eip712_domain! { chain_id: rpc.chain_id(), verifying_contract: self.address, };
        // Whoever sends a Safe's transaction can add any bytes to it. Only those that have the event's hash count.
        let ran = |mut candidate: SafeTx| {
            nonces.clone().take(MOST_NONCES_TRIED).any(|nonce| {
                candidate.nonce = U256::from(nonce);
                candidate.eip712_signing_hash(&domain) == signed
            })
        };
        let has_all =
            |it: &SafeTx| calls_of(it).is_some_and(|made| wanted.iter().all(|it| made.contains(it)));
        if !transactions_in(&sent.ok_or_else(behind)?.input).filter(has_all).any(ran) {
            return Ok(None);
        }
        Ok(Some(Execution { transaction, receipt: rpc.receipt(transaction).await?.ok_or_else(behind)? }))
    }
}

/// At any depth, since a relayer or another Safe may have wrapped it. Each has the nonce zero.
fn transactions_in(input: &[u8]) -> impl Iterator<Item = SafeTx> {
    let tails = (0..input.len()).filter_map(|start| input.get(start..));
    tails.filter(|tail| tail.starts_with(&execTransactionCall::SELECTOR)).take(MOST_DECODED).filter_map(
        |tail| {
            let it = execTransactionCall::abi_decode(tail).ok()?;
            Some(SafeTx {
                to: it.to,
                value: it.value,
                data: it.data,
                operation: it.operation,
                safeTxGas: it.safeTxGas,
                baseGas: it.baseGas,
                gasPrice: it.gasPrice,
                gasToken: it.gasToken,
                refundReceiver: it.refundReceiver,
                nonce: U256::ZERO,
            })
        },
    )
}

/// One call, or a batch in MultiSend's packing.
fn calls_of(transaction: &SafeTx) -> Option<Vec<Call>> {
    let SafeTx { to, value, data, operation, .. } = transaction;
    if *operation == PLAIN_CALL {
        return Some(vec![Call { to: *to, value: *value, data: data.clone() }]);
    }
    let packed = multiSendCall::abi_decode(data).ok()?.transactions;
    let (mut calls, mut rest) = (Vec::new(), &*packed.0);
    while let Some((&operation, after)) = rest.split_first() {
        let (to, after) = after.split_first_chunk::<20>()?;
        let (value, after) = after.split_first_chunk::<32>()?;
        let (length, after) = after.split_first_chunk::<32>()?;
        let (data, after) = after.split_at_checked(U256::from_be_bytes(*length).saturating_to())?;
        let call =
            Call { to: to.into(), value: U256::from_be_bytes(*value), data: Bytes::copy_from_slice(data) };
        calls.extend((operation == PLAIN_CALL).then_some(call));
        rest = after;
    }
    Some(calls)
}

impl Contracts {
    /// As [`Self::relay`], with several signatures for each part: in rising order of their signers, as a Safe wants.
    pub fn relay_cosigned(
        &self,
        statement: &Statement,
        parts: &[Vec<Signature>],
        up_to: Option<usize>,
    ) -> Call {
        let call = Hub::relayCall {
            statement: statement.encoded(),
            signatures: parts
                .iter()
                .map(|part| part.iter().flat_map(Signature::as_bytes).collect())
                .collect(),
            upTo: up_to.map_or(U256::MAX, U256::from),
        };
        Call { to: self.hub.address, value: U256::ZERO, data: call.abi_encode().into() }
    }
}
