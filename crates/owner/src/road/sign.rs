//! Asking the owner's wallet. Each signature is in the journal before it leaves the computer.

use std::sync::Arc;

use aegis_chain::{Call, Priced};
use aegis_codes::Code;
use aegis_wallets::{Request, Wallet};
use alloy::consensus::{SignableTransaction, TxEnvelope};
use alloy::eips::Encodable2718;
use alloy::primitives::Signature;

use super::author::Meaning;
use super::plan::Plan;
use super::run::Turn;
use super::words::Signable;
use crate::Stage;
use crate::error::{Failure, Result};

impl Turn<'_> {
    /// The one that the journal has for this step, or else a new one.
    pub(crate) async fn signature(&mut self, what: &Signable) -> Result<Signature> {
        if let Some(signed) = &self.record.signed {
            let malformed = |_| Failure::new(Code::DamagedData, "A signature in the journal is malformed.");
            return Signature::from_raw(signed).map_err(malformed);
        }
        let wallet = self.ready_wallet().await?;
        let (account, device) = (&self.plan.wallet()?.account, wallet.model().kind().label());
        let signature = match what {
            Signable::Message(message) => {
                self.report(Stage::Signing, format!("Confirm on the {device}."));
                wallet.sign_message(account, message).await?
            }
            &Signable::Hash(hash) => {
                self.report(Stage::Signing, format!("Confirm on the {device}, if it shows {hash}."));
                wallet.sign_hash(account, hash).await?
            }
        };
        self.note_signed(&signature.as_bytes()).await.map(|()| signature)
    }

    pub(super) async fn signed_transaction(&mut self, call: &Call, meaning: &dyn Meaning) -> Result<Vec<u8>> {
        if let Some(signed) = &self.record.signed {
            return Ok(signed.clone());
        }
        let wallet = self.ready_wallet().await?;
        let priced = self.session.unless_cancelled(still_current(self.plan, self.position, call)).await?;
        self.report(Stage::Signing, format!("Confirm on the {}.", wallet.model().kind().label()));
        let signature = wallet.sign_transaction(&self.plan.wallet()?.account, &priced.transaction).await?;
        let signed = TxEnvelope::from(priced.transaction.clone().into_signed(signature)).encoded_2718();
        self.note_signed(&signed).await?;
        meaning.on_signed(self.plan);
        Ok(signed)
    }

    /// The wallet, if it won't refuse any of the steps still to come.
    pub(crate) async fn ready_wallet(&self) -> Result<Arc<dyn Wallet>> {
        let (plan, kind) = (self.plan, self.plan.wallet()?.model.kind());
        let wallet = plan.means.wallets.wallet(kind, !plan.link.network.real_money, self.session).await?;
        for (_, priced) in plan.priced.range(self.position..) {
            wallet.check(Request::Transaction(&priced.transaction)).await?;
        }
        Ok(wallet)
    }

    async fn note_signed(&mut self, signed: &[u8]) -> Result<()> {
        self.plan.journal().await?.note_signed(self.plan.order.id, self.position, signed).await?;
        self.outcome.confirmations += 1;
        Ok(())
    }
}

/// The reviewed transaction, if the chain would still take it.
async fn still_current<'a>(plan: &'a Plan, position: usize, call: &Call) -> Result<&'a Priced> {
    let priced = plan.priced.get(&position).filter(|priced| Call::of(&priced.transaction) == *call);
    let priced = priced.ok_or_else(|| Failure::stale("This step has changed"))?;
    if plan.is_amended(position).await? {
        return Err(Failure::stale("The amount to send on has changed"));
    }
    let rpc = &plan.link.rpc;
    let (nonce, fees) = tokio::try_join!(rpc.next_nonce(plan.signer()), rpc.fees())?;
    // A lower nonce only means that this node lags behind the step before.
    if nonce > priced.transaction.nonce {
        return Err(Failure::stale("Your wallet has sent another transaction"));
    }
    if fees.base > priced.transaction.max_fee_per_gas {
        return Err(Failure::stale("Network fees have more than doubled"));
    }
    Ok(priced)
}
