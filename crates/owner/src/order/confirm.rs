//! Sends a signed transaction, and waits until the chain has settled it.

use std::time::Duration;

use aegis_chain::{Act, Call, Fate, Rpc};
use aegis_store::journal::StepRecord;
use alloy::consensus::{TxEip1559, TxEnvelope};
use alloy::eips::Decodable2718;
use alloy::primitives::{Address, B256, Bytes, U256};
use tokio::time::{Instant, sleep, timeout};

use super::plan::Plan;
use super::read_back::Finding;
use crate::error::{Error, Result};
use crate::{Outcome, Owner, Session, Stage};

const FIRST_POLL: Duration = Duration::from_millis(50);
const SLOWEST_POLL: Duration = Duration::from_secs(2);
const RESEND_EVERY: Duration = Duration::from_secs(15);
/// How long a used nonce may go without our receipt before the transaction counts as replaced.
const RECEIPT_LAG: Duration = Duration::from_secs(12);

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
    Refused(Error),
    /// The session's patience ran out, or it was cancelled, before the chain answered.
    Unconfirmed,
}

impl SignedTransaction {
    pub(super) fn decode(bytes: &[u8]) -> Result<Self> {
        let damaged = || Error::new("damaged_data", "A signed transaction in the journal is malformed.");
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

impl Owner {
    pub(super) async fn see_through(
        &self,
        plan: &Plan,
        position: usize,
        signed: &[u8],
        act: &Act,
        outcome: &mut Outcome,
        session: &Session,
    ) -> Result<Settled> {
        let transaction = &SignedTransaction::decode(signed)?;
        session.report(Some(position), Stage::Sending, format!("Sending {}.", transaction.hash));
        let refusal = self.send(plan, position, transaction).await?;
        session.report(
            Some(position),
            Stage::Confirming,
            format!("Waiting for {} to confirm it.", plan.link.network.label),
        );
        let mut hash = transaction.hash;
        let watch = timeout(
            session.patience,
            Box::pin(self.until_settled(plan, position, transaction, act, refusal, &mut hash)),
        );
        let settled = session.cancel.run_until_cancelled(watch).await.and_then(Result::ok);
        outcome.transactions.push(hash.to_string());
        settled.unwrap_or(Ok(Settled::Unconfirmed))
    }

    /// Journals the attempt, and returns the node's refusal if it gave one. A lost reply is none.
    async fn send(
        &self,
        plan: &Plan,
        position: usize,
        transaction: &SignedTransaction,
    ) -> Result<Option<Error>> {
        let failure = plan.link.rpc.broadcast(&transaction.bytes).await.err();
        let note = failure.as_ref().map(ToString::to_string);
        self.journal()
            .await?
            .note_attempt(plan.order.id, position, transaction.hash, note.as_deref())
            .await?;
        Ok(failure.filter(|error| matches!(error, aegis_chain::Error::Refused { .. })).map(Error::from))
    }

    /// A read that fails is tried again: it says nothing about the transaction. `mined` becomes the hash of
    /// whichever of the step's transactions made it.
    async fn until_settled(
        &self,
        plan: &Plan,
        position: usize,
        transaction: &SignedTransaction,
        act: &Act,
        mut refusal: Option<Error>,
        mined: &mut B256,
    ) -> Result<Settled> {
        let (rpc, hash) = (&plan.link.rpc, transaction.hash);
        let earlier =
            plan.order.steps.get(position).map(SignedTransaction::all_of).transpose()?.unwrap_or_default();
        let rivals: Vec<_> =
            std::iter::once(transaction).chain(earlier.iter().filter(|other| other.hash != hash)).collect();
        let hashes: Vec<_> = rivals.iter().map(|rival| rival.hash).collect();
        let (mut poll, mut sent_at, mut nonce_used_since) = (FIRST_POLL, Instant::now(), None);
        loop {
            match rpc.fate(&hashes, transaction.sender, transaction.nonce).await {
                Ok(Fate::Mined(winner, receipt)) => {
                    *mined = winner;
                    if rivals.iter().any(|rival| rival.hash == winner && rival.is_cancellation()) {
                        return Ok(Settled::Cancelled);
                    }
                    if !receipt.succeeded() {
                        return Ok(Settled::Reverted);
                    }
                    if let Ok(finding) = self.read_back(plan, act, Some(&receipt)).await {
                        return Ok(Settled::Succeeded(finding));
                    }
                }
                Ok(Fate::NonceUsed)
                    if nonce_used_since.get_or_insert_with(Instant::now).elapsed() > RECEIPT_LAG =>
                {
                    return Ok(Settled::Replaced);
                }
                Ok(Fate::Waiting) => {
                    nonce_used_since = None;
                    // "Already known" is a refusal too, so the node is asked whether it has the transaction.
                    if let Some(refusal) = refusal.take()
                        && matches!(rpc.knows(hash).await, Ok(false))
                    {
                        return Ok(Settled::Refused(refusal));
                    }
                    if sent_at.elapsed() > RESEND_EVERY {
                        self.send(plan, position, transaction).await?;
                        sent_at = Instant::now();
                    }
                }
                Ok(Fate::NonceUsed) | Err(_) => {}
            }
            sleep(poll).await;
            poll = (poll * 2).min(SLOWEST_POLL);
        }
    }
}
