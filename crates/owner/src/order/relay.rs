//! The guardian's steps. None can take effect twice, so one that was lost or beaten is simply made again.

use aegis_chain::{Act, Assumptions, Call, Fees, Priced, Statement};
use alloy::eips::BlockId;
use alloy::primitives::{Address, Signature, U256};

use super::confirm::Settled;
use super::plan::{Intent, Plan};
use super::price::gas_reserve;
use super::read_back::Finding;
use super::run::sender_lock;
use crate::error::{Error, Result, refuse};
use crate::link::Link;
use crate::{Outcome, Owner, Session};

impl Owner {
    /// `None` if the transaction is sent but not confirmed yet.
    pub(super) async fn guardian_step(
        &self,
        plan: &Plan,
        position: usize,
        intent: &Intent,
        act: &Act,
        outcome: &mut Outcome,
        session: &Session,
    ) -> Result<Option<Finding>> {
        let (journal, guardian) = (self.journal().await?, self.guardian_on(&plan.link).await?);
        let _sender = session.lock(&self.dir, &sender_lock(guardian.address(), &plan.order.network)).await?;
        let signed = match plan.order.steps.get(position).and_then(|step| step.signed.clone()) {
            Some(signed) => signed,
            None if rival_did_it(&plan.link, intent, Some(act)).await? => {
                return self.read_back(plan, act, None).await.map(Some);
            }
            None => {
                let call = match intent {
                    Intent::Relay { statement, page } => {
                        let signatures = self.signatures(plan, statement).await?;
                        plan.link.contracts.relay(statement, &signatures, page.as_ref().map(|page| page.end))
                    }
                    Intent::Carry(operation) => operation
                        .handle_ops(&self.operation_signature(plan, operation).await?, guardian.address()),
                    _ => plan.link.contracts.encode(act),
                };
                let transaction = match session
                    .unless_cancelled(priced_for(plan, position, guardian.address(), &call, act))
                    .await
                {
                    Ok(transaction) => transaction,
                    Err(error) if session.cancel.is_cancelled() => return Err(error),
                    Err(_) if rival_did_it(&plan.link, intent, Some(act)).await? => {
                        return self.read_back(plan, act, None).await.map(Some);
                    }
                    Err(error) => return Err(error),
                };
                let signed = guardian.sign(transaction)?;
                journal.note_signed(plan.order.id, position, &signed).await?;
                signed
            }
        };

        let setback = match self.see_through(plan, position, &signed, act, outcome, session).await? {
            Settled::Unconfirmed => return Ok(None),
            Settled::Succeeded(finding) => return Ok(Some(finding)),
            Settled::Cancelled => return Ok(Some(Finding::Cancelled)),
            Settled::Refused(error) => error,
            Settled::Reverted | Settled::Replaced => {
                Error::stale("The guardian's transaction has failed or been displaced")
            }
        };
        if rival_did_it(&plan.link, intent, Some(act)).await? {
            return self.read_back(plan, act, None).await.map(Some);
        }
        journal.restart_steps(plan.order.id, &[(position, intent.unsigned()?.intent)]).await?;
        Err(setback)
    }

    /// From the journal, which has those of this run too.
    async fn signatures(&self, plan: &Plan, statement: &Statement) -> Result<Vec<Signature>> {
        let damaged =
            || Error::new("damaged_data", "A statement's signature in the journal is missing or malformed.");
        let order = self.journal().await?.order(plan.order.id).await?.ok_or_else(damaged)?;
        let parts = order
            .steps
            .iter()
            .zip(&plan.intents)
            .filter(|(_, it)| !it.is_guardians() && it.statement() == Some(statement));
        parts
            .map(|(step, _)| {
                Signature::from_raw(step.signed.as_deref().unwrap_or_default()).map_err(|_| damaged())
            })
            .collect()
    }
}

/// Anyone may relay a statement or deploy our contracts, and that serves just as well.
pub(super) async fn rival_did_it(link: &Link, intent: &Intent, act: Option<&Act>) -> Result<bool> {
    match (intent, act) {
        (Intent::Relay { statement, page }, _) => {
            Ok(link.contracts.has_run(&link.rpc, statement, page.as_ref().map(|page| page.end)).await?)
        }
        (Intent::Carry(operation) | Intent::Bundle(operation), _) => {
            Ok(operation.fate(&link.rpc).await? != aegis_nexus::Fate::Waiting)
        }
        (_, Some(Act::Deploy(contract))) => Ok(contract.is_deployed(&link.rpc, BlockId::latest()).await?),
        _ => Ok(false),
    }
}

async fn priced_for(
    plan: &Plan,
    position: usize,
    guardian: Address,
    call: &Call,
    act: &Act,
) -> Result<alloy::consensus::TxEip1559> {
    let (link, rpc) = (&plan.link, &plan.link.rpc);
    let hub = &link.contracts.hub;
    let has_target = async { Ok(call.to != hub.address || hub.is_deployed(rpc, BlockId::latest()).await?) };
    let (has_target, fees, nonce, balance) = tokio::try_join!(
        has_target,
        rpc.fees(),
        rpc.next_nonce(guardian),
        rpc.holding(guardian, Address::ZERO)
    )?;
    // A node that lags behind a rival's deployment would price this as a call to nothing.
    if !has_target {
        return Err(Error::stale("The RPC has fallen behind"));
    }
    let assumptions =
        Assumptions { extra_gas: gas_reserve(link, Some(act)).await?, ..Assumptions::default() };
    let priced = rpc.price(guardian, call, nonce, fees, &assumptions).await?;
    let priced = within_review(priced, fees, plan.guardian_fees.get(&position).copied().unwrap_or_default())
        .ok_or_else(|| Error::stale("The guardian's fee has risen"))?;
    if balance < priced.max_fee.saturating_add(call.value) {
        let message = format!(
            "The guardian holds {}, and this step may cost {}. Refill it (aegis-owner guardian fund). If the order has sent nothing, you can also give it again and choose \"Sign directly\" (--signing direct).",
            link.coin(balance),
            link.fee(priced.max_fee)
        );
        return refuse("guardian_low", message);
    }
    Ok(priced.transaction)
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
