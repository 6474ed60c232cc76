//! A transaction's life: priced, simulated, sent, and found again.

use alloy::consensus::TxEip1559;
use alloy::eips::{BlockId, BlockNumberOrTag};
use alloy::primitives::{Address, B256, Bytes, Log, TxKind, U64, U128, U256};
use alloy::rpc::types::TransactionRequest;
use alloy::rpc::types::state::{AccountOverride, StateOverride};
use futures_util::future::try_join_all;
use serde::{Deserialize, Serialize};

use crate::gas::with_headroom;
use crate::rpc::NO_PARAMS;
use crate::{Contract, Error, Rpc};

/// What a transaction does, before it has a nonce or a price.
#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub struct Call {
    pub to: Address,
    pub value: U256,
    pub data: Bytes,
}

impl Call {
    pub fn of(transaction: &TxEip1559) -> Self {
        let to = transaction.to.to().copied().unwrap_or_default();
        Self { to, value: transaction.value, data: transaction.input.clone() }
    }

    pub fn transaction(&self, chain_id: u64, nonce: u64, gas_limit: u64, fees: Fees) -> TxEip1559 {
        TxEip1559 {
            chain_id,
            nonce,
            gas_limit,
            max_fee_per_gas: fees.max_per_gas(),
            max_priority_fee_per_gas: fees.tip,
            to: TxKind::Call(self.to),
            value: self.value,
            input: self.data.clone(),
            access_list: Default::default(),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Fees {
    pub base: u128,
    pub tip: u128,
}

impl Fees {
    /// Outlasts six full blocks. Only the actual base fee is paid.
    pub fn max_per_gas(self) -> u128 {
        self.base.saturating_mul(2).saturating_add(self.tip)
    }
}

/// What earlier steps will have done by the time that a transaction runs.
#[derive(Clone, Copy, Debug, Default)]
pub struct Assumptions<'a> {
    pub deployed: &'a [Contract],
    pub balance: Option<(Address, U256)>,
    /// For what others can make dearer in the meantime.
    pub extra_gas: u64,
}

/// A transaction that is ready to sign.
#[derive(Clone, Debug)]
pub struct Priced {
    pub transaction: TxEip1559,
    /// With a rollup's L1 and operator fees.
    pub max_fee: U256,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Receipt {
    status: U64,
    block_number: U64,
    #[serde(default)]
    block_hash: Option<B256>,
    pub(crate) logs: Vec<Log>,
}

impl Receipt {
    pub fn block(&self) -> u64 {
        self.block_number.to()
    }

    /// Zero while the block is still being built.
    pub fn block_hash(&self) -> B256 {
        self.block_hash.unwrap_or_default()
    }

    pub fn succeeded(&self) -> bool {
        self.status == U64::ONE
    }
}

#[derive(Clone, Debug)]
pub enum Fate {
    Mined(B256, Receipt),
    Waiting,
    /// The nonce is used but there is no receipt: something else took it, or the node's receipts lag.
    NonceUsed,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Head {
    base_fee_per_gas: Option<U128>,
    pub(crate) hash: B256,
    pub(crate) number: U64,
    pub(crate) timestamp: U256,
}

impl Head {
    pub(crate) fn fees(&self, tip: U128) -> Result<Fees, Error> {
        let base = self.base_fee_per_gas.ok_or_else(|| {
            Error::Unsuitable("This network has no EIP-1559 fees, and the app sends no other kind.".into())
        })?;
        Ok(Fees { base: base.to(), tip: tip.to() })
    }

    pub(crate) fn number(&self) -> u64 {
        self.number.to()
    }
}

impl Rpc {
    pub(crate) async fn head(&self) -> Result<Head, Error> {
        self.request("eth_getBlockByNumber", (BlockNumberOrTag::Latest, false)).await
    }

    /// The receipt's block, unless no RPC has its state any more.
    pub async fn block_while_recent(&self, receipt: &Receipt) -> Result<Option<BlockId>, Error> {
        let block = receipt.block().into();
        match self.request::<_, U256>("eth_getBalance", (Address::ZERO, block)).await {
            Ok(_) => Ok(Some(block)),
            Err(Error::Pruned { .. }) => Ok(None),
            // Each client has its own words for it. Any refusal will do, unless it refuses the present too.
            Err(Error::Refused { .. } | Error::Behind { .. }) => {
                self.balance(Address::ZERO, BlockId::latest()).await.map(|_| None)
            }
            Err(error) => Err(error),
        }
    }

    pub async fn has_code(&self, address: Address) -> Result<bool, Error> {
        Ok(self.code_hash(address, BlockId::latest()).await?.is_some())
    }

    /// Whether a key with this balance can make the agent tools' dry run: a call with fees and no gas limit.
    pub async fn dry_runs_with(&self, balance: U256) -> Result<bool, Error> {
        let (fees, key) = (self.fees().await?, Address::repeat_byte(0xa9));
        let request = TransactionRequest::default()
            .from(key)
            .to(key)
            .max_fee_per_gas(fees.max_per_gas())
            .max_priority_fee_per_gas(fees.tip);
        let assumed = StateOverride::from_iter([with_balance((key, balance))]);
        match self.request::<_, Bytes>("eth_call", (request, BlockId::latest(), assumed)).await {
            Err(Error::Refused { message, .. }) if message.to_lowercase().contains("insufficient funds") => {
                Ok(false)
            }
            answer => answer.map(|_| true),
        }
    }

    pub async fn fees(&self) -> Result<Fees, Error> {
        Ok(self.fees_at_head().await?.0)
    }

    /// With the number of the block that they are from.
    pub(crate) async fn fees_at_head(&self) -> Result<(Fees, u64), Error> {
        let (head, tip) = tokio::try_join!(self.head(), self.tip())?;
        Ok((head.fees(tip)?, head.number()))
    }

    pub(crate) async fn tip(&self) -> Result<U128, Error> {
        self.request("eth_maxPriorityFeePerGas", NO_PARAMS).await
    }

    /// The nonce after everything that the node has from `sender`, mined or not.
    pub async fn next_nonce(&self, sender: Address) -> Result<u64, Error> {
        self.nonce(sender, BlockId::pending()).await
    }

    pub async fn balance_at(&self, holder: Address, block: u64) -> Result<U256, Error> {
        self.balance(holder, block.into()).await
    }

    /// The first of `sender`'s nonces that isn't mined.
    pub async fn mined_nonce(&self, sender: Address) -> Result<u64, Error> {
        self.nonce(sender, BlockId::latest()).await
    }

    pub(crate) async fn estimate(
        &self,
        sender: Address,
        call: &Call,
        block: BlockId,
        assumed: StateOverride,
    ) -> Result<u64, Error> {
        let request = TransactionRequest::default()
            .from(sender)
            .to(call.to)
            .value(call.value)
            .input(call.data.clone().into())
            .normalized_input();
        // Not every node takes overrides, so they are sent only when they matter.
        let estimate: U64 = match (assumed.is_empty(), block.is_latest()) {
            (true, true) => self.request("eth_estimateGas", (request,)).await?,
            (true, false) => self.request("eth_estimateGas", (request, block)).await?,
            (false, _) => self.request("eth_estimateGas", (request, block, assumed)).await?,
        };
        Ok(estimate.to())
    }

    /// Simulates `call`, and gives the gas to send it with.
    pub async fn gas_limit(&self, sender: Address, call: &Call) -> Result<u64, Error> {
        Ok(with_headroom(self.estimate(sender, call, BlockId::latest(), StateOverride::default()).await?, 0))
    }

    /// Simulates `call` and prices it.
    pub async fn price(
        &self,
        sender: Address,
        call: &Call,
        nonce: u64,
        fees: Fees,
        assumptions: &Assumptions<'_>,
    ) -> Result<Priced, Error> {
        let mut assumed = Contract::assume(assumptions.deployed);
        assumed.extend(assumptions.balance.map(with_balance));
        let (estimate, _) =
            tokio::try_join!(self.estimate(sender, call, BlockId::latest(), assumed), self.is_op_stack())?;
        let gas_limit = with_headroom(estimate, assumptions.extra_gas);
        let transaction = call.transaction(self.chain_id(), nonce, gas_limit, fees);
        self.with_max_fee(transaction).await
    }

    pub async fn with_max_fee(&self, transaction: TxEip1559) -> Result<Priced, Error> {
        let execution = U256::from(transaction.gas_limit) * U256::from(transaction.max_fee_per_gas);
        let max_fee = execution.saturating_add(self.rollup_fee(&transaction).await?);
        Ok(Priced { transaction, max_fee })
    }

    /// Sending the same bytes again is harmless.
    pub async fn broadcast(&self, signed: &Bytes) -> Result<(), Error> {
        self.request::<_, B256>("eth_sendRawTransaction", (signed.clone(),)).await.map(drop)
    }

    /// Whether the node has this transaction, mined or not.
    pub async fn knows(&self, hash: B256) -> Result<bool, Error> {
        let found: Option<serde_json::Value> = self.request("eth_getTransactionByHash", (hash,)).await?;
        Ok(found.is_some())
    }

    /// Whether nothing shows any of these transactions: no RPC that answers, and not our own landmarks.
    pub async fn has_none_of(&self, hashes: &[B256]) -> bool {
        let ask = |node: Self| async move { try_join_all(hashes.iter().map(|&hash| node.knows(hash))).await };
        let answers = self.gather(ask, |known| known.contains(&true)).await;
        !self.saw_mined(hashes) && answers.is_ok_and(|answers| !answers.concat().contains(&true))
    }

    pub async fn receipt(&self, hash: B256) -> Result<Option<Receipt>, Error> {
        self.request("eth_getTransactionReceipt", (hash,)).await
    }

    /// Of transactions that share a nonce, so that at most one is ever mined.
    pub async fn fate(&self, hashes: &[B256], sender: Address, nonce: u64) -> Result<Fate, Error> {
        let mined = async || {
            let receipts = try_join_all(hashes.iter().map(|&hash| self.receipt(hash))).await?;
            let found = hashes.iter().zip(receipts).find_map(|(&hash, receipt)| Some((hash, receipt?)));
            found.iter().for_each(|(hash, receipt)| self.note_mined(sender, nonce, *hash, receipt));
            Ok::<_, Error>(found.map(|(hash, receipt)| Fate::Mined(hash, receipt)))
        };
        // A count that is stale only means waiting a little longer, so it is taken from any node.
        let hasty = self.hasty();
        let (fate, count) = tokio::join!(mined(), hasty.mined_nonce(sender));
        match (fate?, count) {
            (Some(fate), _) => Ok(fate),
            (None, Ok(count)) if count <= nonce => Ok(Fate::Waiting),
            (None, Err(_)) if self.mined_nonce(sender).await? <= nonce => Ok(Fate::Waiting),
            // It may have been mined between the two reads.
            (None, _) => Ok(mined().await?.unwrap_or(Fate::NonceUsed)),
        }
    }
}

fn with_balance((address, balance): (Address, U256)) -> (Address, AccountOverride) {
    (address, AccountOverride::default().with_balance(balance))
}
