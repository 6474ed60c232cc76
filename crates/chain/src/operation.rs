//! UserOperations of ERC-4337 v0.6: an agent's calls, which someone else sends and the account pays for.

use aegis_policy::ActionRequest;
use alloy::consensus::TxEip1559;
use alloy::eips::BlockId;
use alloy::primitives::aliases::U192;
use alloy::primitives::{Address, B256, Bytes, U256, keccak256};
use alloy::rpc::types::{Filter, Log};
use alloy::sol_types::{SolCall, SolEvent, SolValue};

pub use self::abi::UserOperation;
use self::abi::{UserOperationEvent, executeBatchCall, getNonceCall, handleOpsCall, renewDailyGasCall};
use crate::abi::AgentAccount::Unfrozen;
use crate::verdict::simulation;
use crate::{Call, ENTRY_POINT, Error, Fees, Receipt, Rpc};

#[allow(unreachable_pub, missing_debug_implementations, reason = "sol! writes it")]
mod abi {
    alloy::sol! {
        #[derive(Debug, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
        struct UserOperation {
            address sender; uint256 nonce; bytes initCode; bytes callData; uint256 callGasLimit;
            uint256 verificationGasLimit; uint256 preVerificationGas; uint256 maxFeePerGas;
            uint256 maxPriorityFeePerGas; bytes paymasterAndData; bytes signature;
        }

        function handleOps(UserOperation[] operations, address beneficiary);
        function getNonce(address sender, uint192 key) external view returns (uint256);
        function executeBatch(address[] targets, uint256[] values, bytes[] datas);
        function renewDailyGas();

        event UserOperationEvent(
            bytes32 indexed hash, address indexed sender, address indexed paymaster, uint256 nonce, bool success,
            uint256 actualGasCost, uint256 actualGasUsed
        );
    }
}

/// At Prague's prices, for an account's very first operation.
const VERIFICATION_GAS: u64 = 130_000;
/// What the EntryPoint spends outside the work that it meters, at Prague's prices.
const UNMETERED_GAS: u64 = 20_000;
const SIGNATURE_BYTES: usize = 65;
/// It has no code, so a call to it costs only what a transaction's bytes do.
const NOBODY: Address = Address::repeat_byte(0xa9);
const MOST_LOG_PAGES: usize = 20;

impl UserOperation {
    /// What the agent signs, as a message of 32 bytes.
    pub fn hash(&self, chain_id: u64) -> B256 {
        let fields = (
            (self.sender, self.nonce, keccak256(&self.initCode), keccak256(&self.callData)),
            (self.callGasLimit, self.verificationGasLimit, self.preVerificationGas),
            (self.maxFeePerGas, self.maxPriorityFeePerGas, keccak256(&self.paymasterAndData)),
        );
        keccak256((keccak256(fields.abi_encode()), ENTRY_POINT, U256::from(chain_id)).abi_encode())
    }

    pub fn gas(&self) -> U256 {
        self.callGasLimit.saturating_add(self.verificationGasLimit).saturating_add(self.preVerificationGas)
    }

    /// What the account must hold, and what its gas budget is charged.
    pub fn max_cost(&self) -> U256 {
        self.gas().saturating_mul(self.maxFeePerGas)
    }

    /// Whether it has the shape that an account of ours takes.
    pub fn is_plain(&self) -> bool {
        self.initCode.is_empty()
            && self.paymasterAndData.is_empty()
            && self.signature.len() == SIGNATURE_BYTES
    }

    /// The transaction that carries it. The EntryPoint repays `relayer` out of the account.
    pub fn carried_by(&self, relayer: Address) -> Call {
        let data = handleOpsCall { operations: vec![self.clone()], beneficiary: relayer }.abi_encode();
        Call { to: ENTRY_POINT, value: U256::ZERO, data: data.into() }
    }

    /// The call that makes its account's daily gas budget whole again, which anyone may send.
    pub fn daily_renewal(&self) -> Call {
        Call { to: self.sender, value: U256::ZERO, data: renewDailyGasCall {}.abi_encode().into() }
    }
}

impl Receipt {
    /// Whether the operation's calls succeeded. `None` if this transaction didn't run it.
    pub fn operation_result(&self, hash: B256) -> Option<bool> {
        let logs = self.logs.iter().filter(|log| log.address == ENTRY_POINT);
        let mut events = logs.filter_map(|log| UserOperationEvent::decode_log_data(log).ok());
        events.find(|event| event.hash == hash).map(|event| event.success)
    }
}

impl Rpc {
    /// The first of an account's operations that hasn't run.
    pub async fn operation_nonce(&self, account: Address, block: BlockId) -> Result<u64, Error> {
        let nonce = self.view(ENTRY_POINT, &getNonceCall { sender: account, key: U192::ZERO }, block).await?;
        nonce.try_into().map_err(|_| Error::Nonsense("the account's nonce"))
    }

    /// Ready to sign. It fails as the calls would.
    pub async fn draft_operation(&self, request: &ActionRequest) -> Result<UserOperation, Error> {
        let calls = simulation(request);
        let calls = executeBatchCall { targets: calls.targets, values: calls.values, datas: calls.datas };
        let call = Call { to: request.account, value: U256::ZERO, data: calls.abi_encode().into() };
        let draft = UserOperation {
            sender: request.account,
            nonce: U256::ZERO,
            initCode: Bytes::new(),
            callData: call.data.clone(),
            callGasLimit: U256::ZERO,
            verificationGasLimit: U256::ZERO,
            preVerificationGas: U256::ZERO,
            maxFeePerGas: U256::ZERO,
            maxPriorityFeePerGas: U256::ZERO,
            paymasterAndData: Bytes::new(),
            signature: vec![0xff; SIGNATURE_BYTES].into(),
        };
        let (nonce, call_gas, dearness, (overhead, fees)) = tokio::try_join!(
            self.operation_nonce(request.account, BlockId::latest()),
            self.gas_limit(ENTRY_POINT, &call),
            self.dearness(),
            self.relay_overhead(&draft),
        )?;
        Ok(UserOperation {
            nonce: U256::from(nonce),
            callGasLimit: U256::from(call_gas),
            verificationGasLimit: U256::from(VERIFICATION_GAS * dearness),
            preVerificationGas: overhead,
            maxFeePerGas: U256::from(fees.max_per_gas()),
            maxPriorityFeePerGas: U256::from(fees.tip),
            ..draft
        })
    }

    /// The `preVerificationGas` that makes a relayer whole, with the fees that it is reckoned at.
    pub async fn relay_overhead(&self, operation: &UserOperation) -> Result<(U256, Fees), Error> {
        let call = Call { to: NOBODY, ..operation.carried_by(NOBODY) };
        let (for_bytes, dearness, fees, _) = tokio::try_join!(
            self.estimate(NOBODY, &call, BlockId::latest(), Default::default()),
            self.dearness(),
            self.fees(),
            self.is_op_stack(),
        )?;
        let transaction = TxEip1559 {
            gas_limit: for_bytes,
            to: ENTRY_POINT.into(),
            input: call.data,
            ..Default::default()
        };
        let price = U256::from(fees.base.saturating_add(fees.tip).max(1));
        let outside_gas = self.rollup_fee(&transaction).await?.div_ceil(price);
        let gas = U256::from(for_bytes.saturating_add(UNMETERED_GAS * dearness));
        Ok((gas.saturating_add(outside_gas), fees))
    }

    /// The hash of the operation that used an account's nonce after block `since`, and its transaction.
    pub async fn find_operation(
        &self,
        account: Address,
        nonce: u64,
        since: u64,
    ) -> Result<Option<(B256, B256)>, Error> {
        let filter = Filter::new().address(ENTRY_POINT).event_signature(UserOperationEvent::SIGNATURE_HASH);
        let read = |log: &Log| {
            let event = UserOperationEvent::decode_log_data(log.data()).ok()?;
            let is_it =
                (log.address(), event.sender, event.nonce) == (ENTRY_POINT, account, U256::from(nonce));
            Some((event.hash, log.transaction_hash.filter(|_| is_it)?))
        };
        self.first_log(&filter.topic2(account.into_word()), since, read).await
    }

    /// Whether the first unfreezing after block `since` used up that nonce, as each does in version 2.
    pub async fn unfreezing_used(&self, account: Address, nonce: u64, since: u64) -> Result<bool, Error> {
        let filter = Filter::new().address(account).event_signature(Unfrozen::SIGNATURE_HASH);
        let read = |log: &Log| log.block_number.filter(|_| log.address() == account);
        let Some(block) = self.first_log(&filter, since.saturating_add(1), read).await? else {
            return Ok(false);
        };
        let (before, after) = tokio::try_join!(
            self.operation_nonce(account, block.saturating_sub(1).into()),
            self.operation_nonce(account, block.into())
        )?;
        Ok((before, after) == (nonce, nonce.saturating_add(1)))
    }

    async fn first_log<T>(
        &self,
        filter: &Filter,
        since: u64,
        read: impl Fn(&Log) -> Option<T>,
    ) -> Result<Option<T>, Error> {
        let (mut pager, mut first, last) = (self.log_pager(), since, self.block_number().await?);
        for _ in 0..MOST_LOG_PAGES {
            if first > last {
                break;
            }
            let page = pager.oldest(filter, first..=last).await?;
            if let Some(found) = page.logs.iter().find_map(&read) {
                return Ok(Some(found));
            }
            first = page.blocks.end().saturating_add(1);
        }
        Ok(None)
    }
}
