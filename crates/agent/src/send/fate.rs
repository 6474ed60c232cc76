//! What the chain shows of a signed action. That it can never run takes proof, not just an RPC's silence.

use aegis_chain::{self as chain, Receipt};
use alloy::eips::BlockId;
use alloy::primitives::B256;
use futures_util::future::try_join_all;
use serde_json::Value;

use crate::agent::Agent;
use crate::error::Result;
use crate::journal::{Attempt, Record, Signed, State};

#[derive(Debug)]
pub(super) enum Fate {
    Ran {
        hash: B256,
        receipt: Receipt,
        succeeded: bool,
    },
    /// Something else has used its nonce.
    Void,
    Unused,
    /// Its nonce is used, and nothing shows by what.
    Unclear,
}

impl Agent {
    pub(super) async fn fate(&self, record: &Record) -> Result<Fate> {
        let Some(first) = record.attempts.first() else { return Ok(Fate::Unused) };
        if matches!(first.signed, Signed::Operation { .. }) {
            return self.operations_fate(record, first).await;
        }
        let hashes = record.hashes();
        Ok(match self.rpc.fate(&hashes, first.sender, first.nonce).await? {
            chain::Fate::Mined(hash, receipt) => Fate::Ran { hash, succeeded: receipt.succeeded(), receipt },
            chain::Fate::Waiting => Fate::Unused,
            chain::Fate::NonceUsed => {
                match self.rpc.users_of_nonce(first.sender, first.nonce, first.block).await {
                    Ok(users) if !users.iter().any(|user| hashes.contains(user)) => Fate::Void,
                    _ => Fate::Unclear,
                }
            }
        })
    }

    async fn operations_fate(&self, record: &Record, first: &Attempt) -> Result<Fate> {
        let mut carriers = record.transactions();
        let (ran, nonce) =
            tokio::try_join!(self.carried(record, &carriers), self.nonce_at(first, BlockId::latest()))?;
        if let Some(ran) = ran {
            return Ok(ran);
        }
        if nonce <= first.nonce {
            return Ok(Fate::Unused);
        }
        for receipt in self.ask_bundler("eth_getUserOperationReceipt", record).await.unwrap_or_default() {
            let hash = receipt.pointer("/receipt/transactionHash").and_then(Value::as_str);
            carriers.extend(hash.and_then(|hash| hash.parse::<B256>().ok()));
        }
        if let Some(ran) = self.carried(record, &carriers).await? {
            return Ok(ran);
        }
        Ok(match self.rpc.find_operation(first.sender, first.nonce, first.block).await {
            Ok(Some((user, _))) if !record.hashes().contains(&user) => Fate::Void,
            Ok(Some((_, carrier))) => self.carried(record, &[carrier]).await?.unwrap_or(Fate::Unclear),
            _ if self.nonce_at(first, first.block.into()).await.is_ok_and(|it| it > first.nonce) => {
                Fate::Void
            }
            _ if self.contracts.version() > 1
                && self
                    .rpc
                    .unfreezing_used(first.sender, first.nonce, first.block)
                    .await
                    .unwrap_or(false) =>
            {
                Fate::Void
            }
            _ => Fate::Unclear,
        })
    }

    /// `None` unless one of these transactions ran one of the record's operations.
    pub(super) async fn carried(&self, record: &Record, carriers: &[B256]) -> Result<Option<Fate>> {
        let receipts = try_join_all(carriers.iter().map(|&hash| self.rpc.receipt(hash))).await?;
        Ok(carriers.iter().zip(receipts).find_map(|(&hash, receipt)| {
            let receipt = receipt?;
            let succeeded = record.attempts.iter().find_map(|it| receipt.operation_result(it.hash))?;
            Some(Fate::Ran { hash, receipt, succeeded })
        }))
    }

    /// The next nonce of the attempt's sender.
    pub(super) async fn nonce_at(&self, attempt: &Attempt, block: BlockId) -> Result<u64> {
        Ok(match (&attempt.signed, block.as_u64()) {
            (Signed::Operation { .. }, _) => self.rpc.operation_nonce(attempt.sender, block).await?,
            (Signed::Transaction(_), Some(block)) => self.rpc.nonce_at(attempt.sender, block).await?,
            (Signed::Transaction(_), None) => self.rpc.mined_nonce(attempt.sender).await?,
        })
    }

    /// Whether a node or the bundler holds it, unmined.
    pub(super) async fn is_waiting(&self, record: &Record) -> Result<bool> {
        for hash in record.transactions() {
            let (is_known, receipt) = tokio::try_join!(self.rpc.knows(hash), self.rpc.receipt(hash))?;
            if is_known && receipt.is_none_or(|it| it.succeeded()) {
                return Ok(true);
            }
        }
        Ok(!self.ask_bundler("eth_getUserOperationByHash", record).await?.is_empty())
    }

    /// Its answers that aren't null, about each of the record's operations.
    async fn ask_bundler(&self, method: &'static str, record: &Record) -> Result<Vec<Value>> {
        let Some(bundler) = &self.bundler else { return Ok(Vec::new()) };
        let operations = record.attempts.iter().filter(|it| matches!(it.signed, Signed::Operation { .. }));
        let asking = operations.map(|it| bundler.request::<_, Option<Value>>(method, (it.hash,)));
        Ok(try_join_all(asking).await?.into_iter().flatten().collect())
    }

    /// One that is unclear keeps its attempts, so that asking again looks again.
    pub(super) fn settle(&self, record: &mut Record, fate: Fate) -> Result<()> {
        let void = || State::Failed { reason: "another transaction took its place.".into() };
        let Fate::Ran { hash, receipt, succeeded } = fate else {
            if matches!(fate, Fate::Void) {
                record.attempts.clear();
                return self.note(record, void());
            }
            return self.note(record, State::Unknown);
        };
        let slot = record.slot();
        if let Some((sender, nonce)) = slot {
            self.rpc.note_mined(sender, nonce, hash, &receipt);
            self.journal.save_landmarks(&self.rpc.landmarks());
        }
        let brought =
            record.brings.as_ref().map(|it| it.amount(receipt.received(it.address, self.account())));
        let state = if succeeded {
            State::Done { transaction: hash, received: brought.as_ref().map(Into::into) }
        } else {
            State::Failed { reason: format!("the chain refused it in {hash}, as something had changed.") }
        };
        record.attempts.clear();
        self.note(record, state)?;
        for mut rival in self.journal.open_records()?.into_iter().filter(|rival| rival.slot() == slot) {
            rival.attempts.clear();
            self.note(&mut rival, void())?;
        }
        Ok(())
    }
}
