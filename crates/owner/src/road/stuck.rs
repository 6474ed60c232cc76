//! Speeding up or cancelling a transaction that is stuck.

use aegis_chain::Priced;
use aegis_codes::Code;
use alloy::consensus::{SignableTransaction, TxEnvelope};
use alloy::eips::Encodable2718;
use alloy::primitives::{Bytes, TxKind, U256};

use super::Road;
use super::plan::Plan;
use super::step::in_flight;
use crate::error::{Failure, Result, refuse};
use crate::{Outcome, Remedy, Review, Session, Stage};

/// A transaction with the nonce of a stuck one, and a higher fee.
#[derive(Clone, Debug)]
pub(super) struct Replacement {
    pub(super) position: usize,
    pub(super) remedy: Remedy,
    pub(super) priced: Priced,
    pub(super) from_owner: bool,
}

impl Road {
    pub(crate) async fn unstick(&self, order_id: &str, remedy: Remedy, session: &Session) -> Result<Review> {
        let planning = async {
            let mut plan = self.reopen(self.open_order(order_id).await?).await?;
            let stuck = in_flight(&plan.order, &plan.steps)?;
            let stuck = stuck.ok_or_else(|| {
                Failure::new(Code::NotStuck, "This order has no transaction that waits to be mined.")
            })?;
            let (rpc, old) = (&plan.link.rpc, &stuck.transaction);
            if rpc.nonce_at(old.sender, rpc.block_number().await?).await? > old.nonce {
                return refuse(
                    Code::NotStuck,
                    "This order's transaction isn't waiting any more. Resume the order to see how it went.",
                );
            }
            let mut transaction = rpc.fees().await?.outbid(old.transaction.clone());
            if remedy == Remedy::Cancel {
                (transaction.to, transaction.value, transaction.input) =
                    (TxKind::Call(old.sender), U256::ZERO, Bytes::new());
            }
            let remedy = if old.is_cancellation() { Remedy::Cancel } else { remedy };
            let priced = rpc.with_max_fee(transaction).await?;
            plan.replacement =
                Some(Replacement { position: stuck.position, remedy, priced, from_owner: stuck.from_owner });
            self.present(plan).await
        };
        session.unless_cancelled(planning).await
    }
}

impl Plan {
    /// Signs and journals the plan's replacement, which its step then sends.
    pub(super) async fn replace(&mut self, outcome: &mut Outcome, session: &Session) -> Result<()> {
        let Some(Replacement { position, priced, from_owner, .. }) = self.replacement.clone() else {
            return Ok(());
        };
        let signed = if from_owner {
            let kind = self.wallet()?.model.kind();
            let wallet = self.means.wallets.wallet(kind, !self.link.network.real_money, session).await?;
            session.report(Some(position), Stage::Signing, format!("Confirm on the {}.", kind.label()));
            let signature = wallet.sign_transaction(&self.wallet()?.account, &priced.transaction).await?;
            outcome.confirmations += 1;
            TxEnvelope::from(priced.transaction.into_signed(signature)).encoded_2718()
        } else {
            self.means.guardians.get(&self.link.network)?.sign(priced.transaction)?
        };
        self.journal().await?.note_replacement(self.order.id, position, &signed).await?;
        if let Some(step) = self.order.steps.get_mut(position) {
            step.replaced.extend(step.signed.replace(signed));
        }
        Ok(())
    }
}
