//! The guardian's steps. None can take effect twice, so one that was lost or beaten is simply made again.

use aegis_chain::{Act, Assumptions, Call, Fees, Priced, Statement};
use aegis_codes::Code;
use alloy::eips::BlockId;
use alloy::primitives::{Address, Signature, U256};

use super::author::{Finding, Meaning};
use super::confirm::Settled;
use super::plan::Plan;
use super::price::gas_reserve;
use super::run::{Turn, sender_lock};
use crate::error::{Failure, Result, refuse};

impl Turn<'_> {
    /// `call` is given the guardian's address. `None` if the transaction is sent but not confirmed yet.
    pub(crate) async fn send_as_guardian(
        &mut self,
        act: Act,
        call: impl FnOnce(Address) -> Result<Call> + Send,
    ) -> Result<Option<Finding>> {
        let Self { plan, position, step, session, .. } = *self;
        let (journal, guardian) = (plan.journal().await?, plan.means.guardians.ready(&plan.link).await?);
        let meaning = plan.meaning(act)?;
        let by_a_rival = || async { meaning.read_back(plan, None).await.map(Some) };
        let _sender = session.lock(self.dir, &sender_lock(guardian.address(), &plan.order.network)).await?;
        let signed = match self.record.signed.clone() {
            Some(signed) => signed,
            None if step.has_run(&plan.link).await? => return by_a_rival().await,
            None => {
                let call = call(guardian.address())?;
                let pricing = self.priced_for(guardian.address(), &call, meaning.as_ref());
                let transaction = match session.unless_cancelled(pricing).await {
                    Ok(transaction) => transaction,
                    Err(error) if session.cancel.is_cancelled() => return Err(error),
                    Err(_) if step.has_run(&plan.link).await? => return by_a_rival().await,
                    Err(error) => return Err(error),
                };
                let signed = guardian.sign(transaction)?;
                journal.note_signed(plan.order.id, position, &signed).await?;
                signed
            }
        };

        let setback = match self.see_through(&signed, meaning.as_ref()).await? {
            Settled::Unconfirmed => return Ok(None),
            Settled::Succeeded(finding) => return Ok(Some(finding)),
            Settled::Cancelled => return Ok(Some(Finding::Cancelled)),
            Settled::Refused(error) => error,
            Settled::Reverted | Settled::Replaced => {
                Failure::stale("The guardian's transaction has failed or been displaced")
            }
        };
        if step.has_run(&plan.link).await? {
            return by_a_rival().await;
        }
        journal.restart_steps(plan.order.id, &[(position, step.unsigned()?.intent)]).await?;
        Err(setback)
    }

    async fn priced_for(
        &self,
        guardian: Address,
        call: &Call,
        meaning: &dyn Meaning,
    ) -> Result<alloy::consensus::TxEip1559> {
        let Self { plan, position, .. } = *self;
        let (link, rpc) = (&plan.link, &plan.link.rpc);
        let hub = self.step.contracts()?.hub;
        let has_target =
            async { Ok(call.to != hub.address || hub.is_deployed(rpc, BlockId::latest()).await?) };
        let (has_target, fees, nonce, balance) = tokio::try_join!(
            has_target,
            rpc.fees(),
            rpc.next_nonce(guardian),
            rpc.holding(guardian, Address::ZERO)
        )?;
        // A node that lags behind a rival's deployment would price this as a call to nothing.
        if !has_target {
            return Err(Failure::stale("The RPC has fallen behind"));
        }
        let assumptions =
            Assumptions { extra_gas: gas_reserve(link, meaning).await?, ..Assumptions::default() };
        let priced = rpc.price(guardian, call, nonce, fees, &assumptions).await?;
        let priced =
            within_review(priced, fees, plan.guardian_fees.get(&position).copied().unwrap_or_default())
                .ok_or_else(|| Failure::stale("The guardian's fee has risen"))?;
        if balance < priced.max_fee.saturating_add(call.value) {
            let message = format!(
                "The guardian holds {}, and this step may cost {}. Refill it (aegis-owner guardian fund). If the order has sent nothing, you can also give it again and choose \"Sign directly\" (--signing direct).",
                link.coin(balance),
                link.fee(priced.max_fee)
            );
            return refuse(Code::GuardianLow, message);
        }
        Ok(priced.transaction)
    }
}

impl Plan {
    /// From the journal, which has those of this run too.
    pub(super) async fn signatures(&self, statement: &Statement) -> Result<Vec<Signature>> {
        let damaged = || {
            Failure::new(Code::DamagedData, "A statement's signature in the journal is missing or malformed.")
        };
        let order = self.journal().await?.order(self.order.id).await?.ok_or_else(damaged)?;
        let parts = order
            .steps
            .iter()
            .zip(&self.steps)
            .filter(|(_, it)| !it.is_guardians() && it.statement() == Some(statement));
        parts
            .map(|(step, _)| {
                Signature::from_raw(step.signed.as_deref().unwrap_or_default()).map_err(|_| damaged())
            })
            .collect()
    }
}

/// Nobody is asked before the guardian signs, so its bid is cut to the fee that was reviewed.
/// `None` if that wouldn't get into the next block.
fn within_review(mut priced: Priced, fees: Fees, reviewed: U256) -> Option<Priced> {
    if priced.max_fee > reviewed {
        let transaction = &mut priced.transaction;
        let bid: u128 = (U256::from(transaction.max_fee_per_gas).saturating_mul(reviewed) / priced.max_fee)
            .saturating_to();
        if bid <= fees.base.saturating_add(fees.base / 8).saturating_add(fees.tip / 2) {
            return None;
        }
        transaction.max_fee_per_gas = bid;
        transaction.max_priority_fee_per_gas = transaction.max_priority_fee_per_gas.min(bid);
        priced.max_fee = reviewed;
    }
    Some(priced)
}
