//! Everything that signing needs, in one round trip, and the choice of who sends it.

use aegis_chain::{Call, ENTRY_POINT, Error as ChainError, Fees, Rpc, Ruling, Snapshot, UserOperation};
use aegis_codes::Code;
use aegis_policy::{ActionRequest, Permission};
use alloy::eips::BlockId;
use alloy::primitives::{Bytes, U256, keccak256};
use alloy::signers::SignerSync;
use serde::Deserialize;

use super::transaction::signed_by;
use crate::agent::Agent;
use crate::error::{Error, Result, refuse};
use crate::journal::{Attempt, Record, Signed};

/// How many different amounts of spare gas tell keys apart.
const MARKS: u64 = 4_096;

#[derive(Debug)]
pub(crate) struct Look {
    pub(crate) state: Snapshot,
    pub(crate) ruling: Ruling,
    block: u64,
    fees: Fees,
    nonce: u64,
    /// These fail as the calls would, which the ruling explains better.
    gas_limit: Result<u64, ChainError>,
    draft: Option<Result<UserOperation, ChainError>>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct BundlersEstimate {
    pre_verification_gas: U256,
}

impl Agent {
    /// An RPC that isn't behind our last action is believed at once. Any other is waited for.
    pub(crate) async fn look(&self, request: &ActionRequest) -> Result<Look> {
        let is_current = |look: &Look| {
            let is_failed = |error: &ChainError| !matches!(error, ChainError::Reverted { .. });
            let has_next_nonce =
                |draft: &UserOperation| draft.nonce >= U256::from(self.rpc.known_count(request.account));
            self.rpc.floor().is_none_or(|floor| look.block >= floor)
                && look.nonce >= self.rpc.known_count(self.handoff.agent.signer)
                && !look.gas_limit.as_ref().is_err_and(is_failed)
                && look
                    .draft
                    .as_ref()
                    .is_none_or(|it| it.as_ref().map_or_else(|it| !is_failed(it), has_next_nonce))
        };
        match self.look_through(&self.rpc.hasty(), request).await {
            Ok(look) if is_current(&look) => Ok(look),
            _ => Ok(self.look_through(&self.rpc, request).await?),
        }
    }

    async fn look_through(&self, rpc: &Rpc, request: &ActionRequest) -> Result<Look, ChainError> {
        let (key, call) = (self.handoff.agent.signer, Call::as_agent(request));
        let is_drafted = self.facts.sends_operations || self.bundler.is_some();
        let draft = async { Ok(if is_drafted { Some(rpc.draft_operation(request).await) } else { None }) };
        let (state, ruling, block, fees, nonce, gas_limit, draft) = tokio::try_join!(
            self.state(rpc),
            rpc.ruling(request, BlockId::latest()),
            rpc.block_number(),
            rpc.fees(),
            rpc.mined_nonce(key),
            async { Ok(rpc.gas_limit(key, &call).await) },
            draft,
        )?;
        Ok(Look { state, ruling, block, fees, nonce, gas_limit, draft })
    }

    /// A key that can pay its own fee does, unless the handoff names a bundler. An `earlier` attempt's way is kept.
    pub(crate) async fn sign(
        &mut self,
        request: &ActionRequest,
        look: Look,
        permission: &Permission,
        (idempotency_key, earlier): (&str, Option<&Record>),
    ) -> Result<Attempt> {
        let (key, chain_id) = (self.key()?.address(), request.chain_id);
        // Otherwise equal calls under two keys could be the very same bytes, and one payment would pass for both.
        let mark = (U256::from_be_bytes(keccak256(idempotency_key).0) % U256::from(MARKS)).to::<u64>();
        let gas_limit = look.gas_limit?.saturating_add(mark);
        let transaction = Call::as_agent(request).transaction(chain_id, look.nonce, gas_limit, look.fees);
        let fee = U256::from(transaction.gas_limit).saturating_mul(U256::from(transaction.max_fee_per_gas));
        let (can_pay, has_budget) =
            (look.state.signer_balance >= fee, !permission.gas_budget.units.is_zero());
        let is_operation = match earlier.and_then(Record::slot) {
            Some((sender, _)) if sender == key || sender == request.account => sender == request.account,
            _ => has_budget && (self.bundler.is_some() || !can_pay),
        };
        if self.facts.sends_operations != is_operation {
            self.facts.sends_operations = is_operation;
            self.save_facts();
        }
        let coin = |units| self.catalog.native.amount(units);
        if !is_operation {
            if !can_pay {
                let (held, fee) = (coin(look.state.signer_balance), coin(fee));
                let message = format!(
                    "Your key {key} holds {held}, and the fee may be {fee}. Ask the owner to top up your gas."
                );
                return refuse(Code::NoGas, message);
            }
            return signed_by(self.key()?, transaction, look.block);
        }

        let mut operation = match look.draft {
            Some(draft) => draft?,
            None => self.rpc.draft_operation(request).await?,
        };
        operation.callGasLimit = operation.callGasLimit.saturating_add(U256::from(mark));
        if let Some(bundler) = &self.bundler {
            // Nothing that could run leaves before it is in the journal.
            let signature = self.signature(b"Only an estimate")?;
            let question = (UserOperation { signature, ..operation.clone() }, ENTRY_POINT);
            let estimate: BundlersEstimate =
                bundler.request("eth_estimateUserOperationGas", question).await?;
            operation.preVerificationGas = operation.preVerificationGas.max(estimate.pre_verification_gas);
        }
        let (cost, state) = (operation.max_cost(), &look.state);
        // The gateway renews a daily budget.
        if cost > state.gas_budget_left && !(permission.gas_is_daily() && self.bundler.is_none()) {
            let (left, cost) = (coin(state.gas_budget_left), coin(cost));
            let message = format!(
                "The fee may be {cost}, and {left} is left of the gas budget. Ask the owner to top up your gas."
            );
            return refuse(Code::NoGas, message);
        }
        let held = state.deposit.saturating_add(state.coin());
        if cost > held {
            let (held, cost) = (coin(held), coin(cost));
            let message = format!(
                "The fee may be {cost}, and the account has {held} for fees. Ask the owner to top up your gas."
            );
            return refuse(Code::NoGas, message);
        }
        let (nonce, hash) = (operation.nonce.saturating_to(), operation.hash(chain_id));
        let signed = Signed::Operation {
            operation: Box::new(UserOperation { signature: self.signature(hash.as_slice())?, ..operation }),
            carriers: Vec::new(),
        };
        Ok(Attempt { sender: request.account, nonce, hash, block: look.block, signed })
    }

    fn signature(&self, message: &[u8]) -> Result<Bytes> {
        let signature = self.key()?.sign_message_sync(message);
        let signature = signature.map_err(|_| Error::new(Code::InvalidKey, "The agent's key can't sign."))?;
        Ok(signature.as_bytes().into())
    }

    /// The earlier attempts that may still run, if none of them can run as well as `attempt`.
    pub(crate) async fn attempts_beside(&self, earlier: Record, attempt: &Attempt) -> Result<Vec<Attempt>> {
        let Some(last) = earlier.attempts.last() else { return Ok(Vec::new()) };
        if (last.sender, last.nonce) == (attempt.sender, attempt.nonce) {
            return Ok(earlier.attempts);
        }
        // A key or an account that has been replaced by this block can do nothing after it.
        if last.sender != attempt.sender && self.nonce_at(last, attempt.block.into()).await? <= last.nonce {
            return Ok(Vec::new());
        }
        refuse(Code::InFlight, "An earlier attempt's nonce has only just been used.")
    }
}
