//! Sends a signed transaction, and waits until the chain has settled it.

use std::time::Duration;

use aegis_chain::{Call, Fate, Rpc};
use alloy::consensus::TxEnvelope;
use alloy::eips::Decodable2718;
use alloy::primitives::{Address, B256, Bytes};
use tokio::time::{Instant, sleep, timeout};

use super::Plan;
use super::read_back::Finding;
use crate::error::{Error, Result};
use crate::{Owner, Session, Stage};

const FIRST_POLL: Duration = Duration::from_millis(50);
const SLOWEST_POLL: Duration = Duration::from_secs(2);
const RESEND_EVERY: Duration = Duration::from_secs(15);
/// How long a used nonce may go without our receipt before the transaction counts as replaced.
const RECEIPT_LAG: Duration = Duration::from_secs(12);

#[derive(Debug)]
pub(super) struct SignedTransaction {
    pub(super) hash: B256,
    pub(super) nonce: u64,
    pub(super) call: Call,
    bytes: Bytes,
}

impl SignedTransaction {
    pub(super) fn decode(bytes: &[u8]) -> Result<Self> {
        let Ok(TxEnvelope::Eip1559(signed)) = TxEnvelope::decode_2718_exact(bytes) else {
            return Err(Error::new("damaged_data", "A signed transaction in the journal is malformed."));
        };
        let (hash, nonce, call) = (*signed.hash(), signed.tx().nonce, Call::of(signed.tx()));
        Ok(Self { hash, nonce, call, bytes: Bytes::copy_from_slice(bytes) })
    }

    /// Whether a node holds it, unmined.
    pub(super) async fn is_waiting(&self, rpc: &Rpc, sender: Address) -> Result<bool> {
        Ok(matches!(rpc.fate(self.hash, sender, self.nonce).await?, Fate::Waiting)
            && rpc.knows(self.hash).await?)
    }
}

impl Owner {
    /// `None` if the session's patience ran out, or it was cancelled, before the chain answered.
    pub(super) async fn see_through(
        &self,
        plan: &Plan,
        position: usize,
        transaction: &SignedTransaction,
        session: &Session,
    ) -> Result<Option<Finding>> {
        session.report(Some(position), Stage::Sending, format!("Sending {}.", transaction.hash));
        let refusal = self.send(plan, position, transaction).await?;
        session.report(
            Some(position),
            Stage::Confirming,
            format!("Waiting for {} to confirm it.", plan.link.network.label),
        );
        let watch = timeout(session.patience, self.watch(plan, position, transaction, refusal));
        session.cancel.run_until_cancelled(watch).await.and_then(Result::ok).transpose()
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
        self.journal().await?.note_attempt(plan.order.id, position, note.as_deref()).await?;
        Ok(failure.filter(|error| matches!(error, aegis_chain::Error::Refused { .. })).map(Error::from))
    }

    /// A read that fails is tried again: it says nothing about the transaction.
    async fn watch(
        &self,
        plan: &Plan,
        position: usize,
        transaction: &SignedTransaction,
        mut refusal: Option<Error>,
    ) -> Result<Finding> {
        let (rpc, hash) = (&plan.link.rpc, transaction.hash);
        let (mut poll, mut sent_at, mut nonce_used_since) = (FIRST_POLL, Instant::now(), None);
        loop {
            match rpc.fate(hash, plan.order.owner, transaction.nonce).await {
                Ok(Fate::Mined(receipt)) => {
                    if let Ok(finding) = self.read_back(plan, transaction, &receipt).await {
                        return Ok(finding);
                    }
                }
                Ok(Fate::NonceUsed)
                    if nonce_used_since.get_or_insert_with(Instant::now).elapsed() > RECEIPT_LAG =>
                {
                    let message = format!(
                        "Another transaction from your wallet seems to have taken the place of {hash}. \
                         Nothing is repeated by itself: check the agent, then give the order again if it is still needed."
                    );
                    return Ok(Finding::Failed(Error::new("replaced", message)));
                }
                Ok(Fate::Waiting) => {
                    nonce_used_since = None;
                    // "Already known" is a refusal too, so the node is asked whether it has the transaction.
                    if let Some(refusal) = refusal.take()
                        && matches!(rpc.knows(hash).await, Ok(false))
                    {
                        return Err(refusal);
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
