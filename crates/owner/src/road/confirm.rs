//! Sends a signed transaction, and waits until the chain has settled it.

use aegis_chain::{Call, Fate, Flight, Rpc, Sight};
use aegis_codes::Code;
use aegis_store::journal::StepRecord;
use alloy::consensus::{TxEip1559, TxEnvelope};
use alloy::eips::Decodable2718;
use alloy::primitives::{Address, B256, Bytes, U256};
use tokio::time::timeout;

use super::author::{Finding, Meaning};
use super::run::Turn;
use crate::Stage;
use crate::error::{Failure, Result};

#[derive(Debug)]
pub(super) struct SignedTransaction {
    pub(super) hash: B256,
    pub(super) nonce: u64,
    pub(super) sender: Address,
    pub(super) transaction: TxEip1559,
    bytes: Bytes,
}

#[derive(Debug)]
pub(super) enum Settled {
    Succeeded(Finding),
    Reverted,
    Cancelled,
    /// Another transaction has its nonce.
    Replaced,
    /// No node took it.
    Refused(Failure),
    /// The session's patience ran out, or it was cancelled, before the chain answered.
    Unconfirmed,
}

impl SignedTransaction {
    pub(super) fn decode(bytes: &[u8]) -> Result<Self> {
        let damaged = || Failure::new(Code::DamagedData, "A signed transaction in the journal is malformed.");
        let Ok(TxEnvelope::Eip1559(signed)) = TxEnvelope::decode_2718_exact(bytes) else {
            return Err(damaged());
        };
        let sender = signed.recover_signer().map_err(|_| damaged())?;
        let (hash, nonce) = (*signed.hash(), signed.tx().nonce);
        Ok(Self {
            hash,
            nonce,
            sender,
            transaction: signed.strip_signature(),
            bytes: Bytes::copy_from_slice(bytes),
        })
    }

    /// Every transaction that was signed for a step.
    pub(super) fn all_of(step: &StepRecord) -> Result<Vec<Self>> {
        step.replaced.iter().chain(&step.signed).map(|bytes| Self::decode(bytes)).collect()
    }

    /// A transfer of nothing to oneself, which only uses up a nonce.
    pub(super) fn is_cancellation(&self) -> bool {
        Call::of(&self.transaction) == Call { to: self.sender, value: U256::ZERO, data: Bytes::new() }
    }

    /// Whether a node holds it, unmined.
    pub(super) async fn is_waiting(&self, rpc: &Rpc) -> Result<bool> {
        Ok(matches!(rpc.fate(&[self.hash], self.sender, self.nonce).await?, Fate::Waiting)
            && rpc.knows(self.hash).await?)
    }
}

impl Turn<'_> {
    pub(super) async fn see_through(&mut self, signed: &[u8], meaning: &dyn Meaning) -> Result<Settled> {
        let Self { plan, position, session, .. } = *self;
        let transaction = &SignedTransaction::decode(signed)?;
        session.report(Some(position), Stage::Sending, format!("Sending {}.", transaction.hash));
        let mut hash = transaction.hash;
        let watch = async {
            let earlier = SignedTransaction::all_of(self.record)?;
            let hashes = earlier.iter().map(|other| other.hash);
            let mut flight = Flight::new(transaction.sender, transaction.nonce, transaction.hash, hashes);
            flight.sent(self.send(transaction).await?);
            let news = if flight.waits_its_turn() {
                "Waiting for the sender's earlier transaction to be mined.".into()
            } else {
                format!("Waiting for {} to confirm it.", plan.link.network.label)
            };
            session.report(Some(position), Stage::Confirming, news);
            let settling = Box::pin(self.until_settled(flight, transaction, &earlier, meaning, &mut hash));
            timeout(session.patience, settling).await.unwrap_or(Ok(Settled::Unconfirmed))
        };
        let settled = session.cancel.run_until_cancelled(watch).await;
        self.outcome.transactions.push(hash.to_string());
        settled.unwrap_or(Ok(Settled::Unconfirmed))
    }

    /// Journals the attempt, and returns how it failed, if it did.
    async fn send(&self, transaction: &SignedTransaction) -> Result<Option<aegis_chain::Error>> {
        let Self { plan, position, .. } = *self;
        let failure = plan.link.rpc.broadcast(&transaction.bytes).await.err();
        let note = failure.as_ref().map(ToString::to_string);
        plan.journal()
            .await?
            .note_attempt(plan.order.id, position, transaction.hash, note.as_deref())
            .await?;
        Ok(failure)
    }

    /// `mined` becomes the hash of whichever of the step's transactions made it.
    async fn until_settled(
        &self,
        mut flight: Flight,
        transaction: &SignedTransaction,
        earlier: &[SignedTransaction],
        meaning: &dyn Meaning,
        mined: &mut B256,
    ) -> Result<Settled> {
        let plan = self.plan;
        loop {
            match flight.look(&plan.link.rpc).await {
                Sight::Mined(winner, receipt) => {
                    *mined = winner;
                    plan.means.networks.save_landmarks(&plan.link);
                    if earlier.iter().chain([transaction]).any(|it| it.hash == winner && it.is_cancellation())
                    {
                        return Ok(Settled::Cancelled);
                    }
                    if !receipt.succeeded() {
                        return Ok(Settled::Reverted);
                    }
                    if let Ok(finding) = meaning.read_back(plan, Some(&receipt)).await {
                        return Ok(Settled::Succeeded(finding));
                    }
                }
                Sight::Replaced => return Ok(Settled::Replaced),
                Sight::Refused(error) => return Ok(Settled::Refused(error.into())),
                Sight::SendAgain => flight.sent(self.send(transaction).await?),
                Sight::NonceUsed | Sight::Waiting => {}
            }
            flight.pause().await;
        }
    }
}
