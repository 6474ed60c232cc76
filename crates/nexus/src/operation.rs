//! One of the owner's UserOperations.

use aegis_chain::{Call, Rpc};
use alloy::eips::BlockId;
use alloy::primitives::aliases::U192;
use alloy::primitives::{Address, B256, Bytes, Signature, U64, U256, keccak256};
use alloy::rpc::types::TransactionRequest;
use alloy::sol_types::{SolCall, SolValue};
use serde::{Deserialize, Serialize};

use crate::abi::{EntryPoint, PackedOperation};
use crate::error::random;
use crate::{Bundler, Contract, Deed, ENTRY_POINT, Error, State, Withdrawal};

/// Grants and withdrawals share it, so that each new one replaces any that was signed and abandoned.
pub(crate) const ORDINARY_LANE: [u8; 3] = [0xae, 0x91, 0x59];
/// About twice what K1Validator and a new nonce key take.
const VERIFICATION_GAS: u64 = 150_000;
/// The transaction's own 21,000, and the EntryPoint's work outside the operation's limits.
const HANDLE_OPS_GAS: u64 = 100_000;
/// EIP-7623's floor, the most that a byte can cost.
const GAS_PER_BYTE: u64 = 40;
/// EIP-7825.
const MAX_TRANSACTION_GAS: u64 = 1 << 24;
/// Costs as much gas as the owner's signature, since K1Validator tries the EIP-191 form last.
pub(crate) const PLACEHOLDER: Signature =
    Signature::new(U256::from_be_bytes([0x11; 32]), U256::from_be_bytes([0x11; 32]), false);

#[derive(Clone, Copy, Debug)]
pub enum Road<'a> {
    /// The account pays the fee.
    Bundler(&'a Bundler),
    /// Any key sends `handleOps` and pays for it, so the account may be empty.
    HandleOps,
}

/// With no factory and no paymaster. Once signed it never expires: only using its nonce voids it.
#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Operation {
    pub chain_id: u64,
    pub account: Address,
    pub nonce: U256,
    pub call_data: Bytes,
    pub call_gas: u64,
    pub verification_gas: u64,
    pub pre_verification_gas: u64,
    pub max_fee_per_gas: u64,
    pub max_priority_fee_per_gas: u64,
    /// The newest block when it was prepared: where the search for its fate starts. Not signed.
    pub prepared_at: u64,
}

/// Nexus reads a key as three free bytes, a mode, and the validator to ask.
pub(crate) fn nonce_key(lane: [u8; 3], validator: Address) -> U192 {
    U192::from_be_slice(&[&lane[..], &[0], &validator[..]].concat())
}

pub(crate) fn owner_nonce_key(lane: [u8; 3]) -> U192 {
    nonce_key(lane, Contract::K1Validator.address())
}

impl Operation {
    /// Simulates `deed` and prices it.
    pub async fn prepare(rpc: &Rpc, account: Address, deed: &Deed, road: Road<'_>) -> Result<Self, Error> {
        // What can't be read back isn't offered for signing.
        Deed::decode(account, &deed.encode(account))?;
        let operation = Self::simulate(rpc, account, deed).await?;
        match road {
            Road::HandleOps => Ok(operation),
            Road::Bundler(bundler) => bundler.price(rpc, operation).await,
        }
    }

    /// Sends all that the account has to its owner. A bundler's fee is kept back, and what is left of that stays.
    pub async fn withdraw_all(rpc: &Rpc, state: &State, road: Road<'_>) -> Result<Self, Error> {
        let (account, mut all) = (state.account, state.withdrawal());
        // One token that refuses would fail the batch, so each is tried alone.
        let mut refusal = Error::NothingToWithdraw;
        for token in std::mem::take(&mut all.tokens) {
            let alone = Withdrawal { to: all.to, tokens: vec![token], ..Withdrawal::default() };
            match Self::simulate(rpc, account, &Deed::Withdraw(alone)).await {
                Ok(_) => all.tokens.push(token),
                Err(error @ Error::Chain(aegis_chain::Error::Reverted { .. })) => refusal = error,
                Err(error) => return Err(error),
            }
        }
        if all.is_empty() {
            return Err(refusal);
        }
        let whole = Self::prepare(rpc, account, &Deed::Withdraw(all.clone()), Road::HandleOps).await?;
        let Road::Bundler(bundler) = road else { return Ok(whole) };

        // The amounts depend on the fee, so it is found from an operation that withdraws nothing.
        let idle = Deed::Withdraw(Withdrawal::default()).encode(account).data;
        let sample = bundler.price(rpc, Self { call_data: idle, ..whole.clone() }).await?;
        let data_gas = GAS_PER_BYTE.saturating_mul(whole.call_data.len() as u64);
        let reserve =
            sample.max_cost().saturating_add(U256::from(data_gas) * U256::from(sample.max_fee_per_gas));
        let reserve = reserve.saturating_mul(U256::from(2));
        // The EntryPoint takes from the deposit first.
        let from_coin = reserve.saturating_sub(all.deposit);
        let (coin, deposit) = (all.coin.saturating_sub(from_coin), all.deposit.saturating_sub(reserve));
        let rest = Withdrawal { coin, deposit, ..all };
        if rest.is_empty() {
            return Err(Error::CannotPayFee);
        }
        let operation = Self::prepare(rpc, account, &Deed::Withdraw(rest), road).await?;
        if operation.max_cost() > reserve { Err(Error::CannotPayFee) } else { Ok(operation) }
    }

    async fn simulate(rpc: &Rpc, account: Address, deed: &Deed) -> Result<Self, Error> {
        let lane = match deed {
            Deed::Create { .. } | Deed::Deposit { .. } => return Err(Error::NotAnOperation),
            // A lane of its own, so that nothing can be ahead of it. The first bit keeps it off the ordinary one.
            Deed::Remove { .. } | Deed::RemoveAll { .. } => random().map(|[a, b, c]| [a & 0x7f, b, c])?,
            _ => ORDINARY_LANE,
        };
        let call_data = deed.encode(account).data;
        let request = TransactionRequest::default().from(ENTRY_POINT).to(account);
        let request = request.input(call_data.clone().into()).normalized_input();
        let next = EntryPoint::getNonceCall { sender: account, key: owner_nonce_key(lane) };
        let (estimate, nonce, prepared_at, exists, dearness) = tokio::try_join!(
            rpc.request::<_, U64>("eth_estimateGas", (request,)),
            rpc.view(ENTRY_POINT, &next, BlockId::latest()),
            rpc.block_number(),
            rpc.has_code(account),
            rpc.dearness(),
        )?;
        if !exists {
            return Err(Error::NoAccount(account));
        }
        let estimate: u64 = estimate.to();
        Ok(Self {
            chain_id: rpc.chain_id(),
            account,
            nonce,
            call_data,
            call_gas: estimate.saturating_add(estimate / 4),
            verification_gas: VERIFICATION_GAS * dearness,
            pre_verification_gas: 0,
            max_fee_per_gas: 0,
            max_priority_fee_per_gas: 0,
            prepared_at,
        })
    }

    pub fn deed(&self) -> Result<Deed, Error> {
        Deed::decode(self.account, &self.call())
    }

    /// What the EntryPoint then asks of the account.
    pub fn call(&self) -> Call {
        Call { to: self.account, value: U256::ZERO, data: self.call_data.clone() }
    }

    /// The owner signs these 32 bytes as an EIP-191 message. K1Validator doesn't accept their hex as text.
    pub fn hash(&self) -> B256 {
        let it = self.packed(Bytes::new());
        let (none, data) = (keccak256([]), keccak256(&it.callData));
        let fields = (it.sender, it.nonce, none, data, it.gasLimits, it.preVerificationGas, it.gasFees, none);
        keccak256((keccak256(fields.abi_encode()), ENTRY_POINT, self.chain_id).abi_encode())
    }

    /// The most that the account can be charged.
    pub fn max_cost(&self) -> U256 {
        let gas = [self.call_gas, self.verification_gas, self.pre_verification_gas].map(U256::from);
        gas.into_iter().sum::<U256>() * U256::from(self.max_fee_per_gas)
    }

    /// The transaction that runs it with no bundler. That succeeds even if the deed fails: ask [`Self::fate`].
    pub fn handle_ops(&self, signature: &Signature, sender: Address) -> Call {
        let operations = vec![self.packed(signature.as_bytes().into())];
        let data = EntryPoint::handleOpsCall { operations, beneficiary: sender }.abi_encode().into();
        Call { to: ENTRY_POINT, value: U256::ZERO, data }
    }

    /// A gas limit for [`Self::handle_ops`], known before anything is signed.
    pub fn handle_ops_gas(&self) -> u64 {
        let bytes = self.handle_ops(&PLACEHOLDER, self.account).data.len() as u64;
        // Each of two nested calls keeps a 64th back.
        let parts = [self.call_gas, self.call_gas / 31, self.verification_gas, HANDLE_OPS_GAS];
        parts
            .into_iter()
            .fold(bytes.saturating_mul(GAS_PER_BYTE), u64::saturating_add)
            .min(MAX_TRANSACTION_GAS)
    }

    fn packed(&self, signature: Bytes) -> PackedOperation {
        let pair = |high: u64, low: u64| B256::from((U256::from(high) << 128usize) | U256::from(low));
        PackedOperation {
            sender: self.account,
            nonce: self.nonce,
            callData: self.call_data.clone(),
            gasLimits: pair(self.verification_gas, self.call_gas),
            preVerificationGas: U256::from(self.pre_verification_gas),
            gasFees: pair(self.max_priority_fee_per_gas, self.max_fee_per_gas),
            signature,
            ..Default::default()
        }
    }
}
