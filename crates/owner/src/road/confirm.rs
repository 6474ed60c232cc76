//! Sends a signed transaction, and waits until the chain has settled it.

use std::time::Duration;

use aegis_chain::{Call, Fate, Refusal, Rpc};
use aegis_codes::Code;
use aegis_store::journal::StepRecord;
use alloy::consensus::{TxEip1559, TxEnvelope};
use alloy::eips::Decodable2718;
use alloy::primitives::{Address, B256, Bytes, U256};
use tokio::time::{Instant, sleep, timeout};

use super::author::{Finding, Meaning};
use super::run::Turn;
use crate::Stage;
use crate::error::{Failure, Result};

const FIRST_POLL: Duration = Duration::from_millis(100);
const SLOWEST_POLL: Duration = Duration::from_secs(2);
const RESEND_EVERY: Duration = Duration::from_secs(15);
const RESEND_WHEN_EARLY: Duration = Duration::from_secs(1);
/// How long a node may fail to see the money that our last transaction brought.
const BALANCE_LAG: Duration = Duration::from_secs(5);
/// How long a used nonce may go without our receipt before the transaction counts as replaced.
const RECEIPT_LAG: Duration = Duration::from_secs(30);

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
            let refusal = self.send(transaction).await?;
            let news = match refusal {
                Some((Refusal::NotItsTurn, _)) => {
                    "Waiting for the sender's earlier transaction to be mined.".into()
                }
                _ => format!("Waiting for {} to confirm it.", plan.link.network.label),
            };
            session.report(Some(position), Stage::Confirming, news);
            let settling = Box::pin(self.until_settled(transaction, meaning, refusal, &mut hash));
            timeout(session.patience, settling).await.unwrap_or(Ok(Settled::Unconfirmed))
        };
        let settled = session.cancel.run_until_cancelled(watch).await;
        self.outcome.transactions.push(hash.to_string());
        settled.unwrap_or(Ok(Settled::Unconfirmed))
    }

    /// Journals the attempt, and returns the node's refusal if it gave one. A lost reply is none.
    async fn send(&self, transaction: &SignedTransaction) -> Result<Option<(Refusal, Failure)>> {
        let Self { plan, position, .. } = *self;
        let failure = plan.link.rpc.broadcast(&transaction.bytes).await.err();
        let note = failure.as_ref().map(ToString::to_string);
        plan.journal()
            .await?
            .note_attempt(plan.order.id, position, transaction.hash, note.as_deref())
            .await?;
        Ok(failure.and_then(|error| {
            let by_status = matches!(error, aegis_chain::Error::Refused { .. }).then_some(Refusal::Other);
            Some((Refusal::of(&error).or(by_status)?, error.into()))
        }))
    }

    /// A read that fails is tried again: it says nothing about the transaction. `mined` becomes the hash of
    /// whichever of the step's transactions made it.
    async fn until_settled(
        &self,
        transaction: &SignedTransaction,
        meaning: &dyn Meaning,
        mut refusal: Option<(Refusal, Failure)>,
        mined: &mut B256,
    ) -> Result<Settled> {
        let (plan, rpc, hash) = (self.plan, &self.plan.link.rpc, transaction.hash);
        let earlier = SignedTransaction::all_of(self.record)?;
        let rivals: Vec<_> =
            std::iter::once(transaction).chain(earlier.iter().filter(|other| other.hash != hash)).collect();
        let hashes: Vec<_> = rivals.iter().map(|rival| rival.hash).collect();
        let (start, mut sent_at) = (Instant::now(), Instant::now());
        let (mut poll, mut nonce_used_since) = (FIRST_POLL, None);
        loop {
            match rpc.fate(&hashes, transaction.sender, transaction.nonce).await {
                Ok(Fate::Mined(winner, receipt)) => {
                    *mined = winner;
                    plan.means.networks.save_landmarks(&plan.link);
                    if rivals.iter().any(|rival| rival.hash == winner && rival.is_cancellation()) {
                        return Ok(Settled::Cancelled);
                    }
                    if !receipt.succeeded() {
                        return Ok(Settled::Reverted);
                    }
                    if let Ok(finding) = meaning.read_back(plan, Some(&receipt)).await {
                        return Ok(Settled::Succeeded(finding));
                    }
                }
                Ok(Fate::NonceUsed)
                    if nonce_used_since.get_or_insert_with(Instant::now).elapsed() > RECEIPT_LAG
                        && rpc.has_none_of(&hashes).await =>
                {
                    return Ok(Settled::Replaced);
                }
                // As when a stop has taken a relay's nonce.
                Ok(Fate::NonceUsed)
                    if rpc
                        .mined_with(transaction.sender, transaction.nonce)
                        .is_some_and(|ours| !hashes.contains(&ours)) =>
                {
                    return Ok(Settled::Replaced);
                }
                Ok(Fate::Waiting) => {
                    nonce_used_since = None;
                    let may_lag = rpc.floor().is_some() && start.elapsed() < BALANCE_LAG;
                    let resend_after = match refusal.clone() {
                        Some((Refusal::NotItsTurn, _)) => RESEND_WHEN_EARLY,
                        Some((Refusal::CannotPay, _)) if may_lag => RESEND_WHEN_EARLY,
                        // It may be this very transaction that has used the nonce.
                        None | Some((Refusal::Known | Refusal::NonceUsed, _)) => RESEND_EVERY,
                        // Clients have many words for "already known", so the node is asked whether it has it.
                        Some((_, error)) if matches!(rpc.knows(hash).await, Ok(false)) => {
                            return Ok(Settled::Refused(error));
                        }
                        Some(_) => {
                            refusal = None;
                            RESEND_EVERY
                        }
                    };
                    if sent_at.elapsed() > resend_after {
                        // The RPC that took it may have fallen behind since.
                        if resend_after == RESEND_EVERY {
                            rpc.choose_node().await;
                        }
                        let answer = self.send(transaction).await?;
                        // Once a node has taken it, it may be mined whatever another says.
                        (refusal, sent_at) =
                            (answer.filter(|_| resend_after == RESEND_WHEN_EARLY), Instant::now());
                    }
                }
                Ok(Fate::NonceUsed) | Err(_) => {}
            }
            sleep(poll).await;
            poll = (poll * 2).min(SLOWEST_POLL);
        }
    }
}
