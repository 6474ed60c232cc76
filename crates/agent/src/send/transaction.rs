//! The key sends its own transaction, and pays the fee.

use aegis_chain::{Flight, Sight};
use aegis_codes::Code;
use alloy::consensus::{SignableTransaction, TxEip1559, TxEnvelope};
use alloy::eips::{Decodable2718, Encodable2718};
use alloy::primitives::{Bytes, keccak256};
use alloy::signers::SignerSync;
use alloy::signers::local::PrivateKeySigner;

use super::fate::Fate;
use crate::agent::Agent;
use crate::error::{Error, Result};
use crate::journal::{Attempt, Record, Signed, State};

pub(crate) fn signed_by(key: &PrivateKeySigner, transaction: TxEip1559, block: u64) -> Result<Attempt> {
    let signature = key.sign_hash_sync(&transaction.signature_hash());
    let signature = signature.map_err(|_| Error::new(Code::InvalidKey, "The agent's key can't sign."))?;
    let nonce = transaction.nonce;
    let bytes = Bytes::from(TxEnvelope::from(transaction.into_signed(signature)).encoded_2718());
    Ok(Attempt {
        sender: key.address(),
        nonce,
        hash: keccak256(&bytes),
        block,
        signed: Signed::Transaction(bytes),
    })
}

impl Attempt {
    pub(crate) fn bytes(&self) -> Option<&Bytes> {
        let Signed::Transaction(bytes) = &self.signed else { return None };
        Some(bytes)
    }

    pub(crate) fn transaction(&self) -> Option<TxEip1559> {
        Some(TxEnvelope::decode_2718_exact(self.bytes()?).ok()?.as_eip1559()?.tx().clone())
    }
}

impl Agent {
    pub(super) async fn push_transaction(&mut self, record: &mut Record, mut may_be_out: bool) -> Result<()> {
        while let Some(newest) = record.attempts.last().cloned()
            && let Some(bytes) = newest.bytes()
        {
            let mut flight = Flight::new(newest.sender, newest.nonce, newest.hash, record.hashes());
            flight.sent(self.rpc.broadcast(bytes).await.err());
            loop {
                match flight.look(&self.rpc).await {
                    Sight::Mined(hash, receipt) => {
                        let succeeded = receipt.succeeded();
                        return self.settle(record, Fate::Ran { hash, receipt, succeeded });
                    }
                    Sight::NonceUsed
                        if let Ok(fate @ (Fate::Ran { .. } | Fate::Void)) = self.fate(record).await =>
                    {
                        return self.settle(record, fate);
                    }
                    Sight::Replaced => {
                        let fate = self.fate(record).await?;
                        return self.settle(record, fate);
                    }
                    Sight::Refused(error) => {
                        // It may be only a dearer copy that was refused.
                        if !self.is_waiting(record).await? {
                            record.is_astray |= may_be_out;
                            self.note(record, State::Unsent)?;
                        }
                        return Err(error.into());
                    }
                    Sight::SendAgain => {
                        if self.speed_up(record).await.unwrap_or(false) {
                            may_be_out = true;
                            break;
                        }
                        flight.sent(self.rpc.broadcast(bytes).await.err());
                    }
                    Sight::NonceUsed | Sight::Waiting => {}
                }
                flight.pause().await;
            }
        }
        Ok(())
    }

    /// Journals a dearer copy, if fees have outgrown the newest attempt.
    pub(super) async fn speed_up(&self, record: &mut Record) -> Result<bool> {
        let newest = record.attempts.last().filter(|it| it.sender == self.handoff.agent.signer);
        let Some((block, transaction)) = newest.and_then(|it| Some((it.block, it.transaction()?))) else {
            return Ok(false);
        };
        let fees = self.rpc.fees().await?;
        if !fees.outprice(&transaction) {
            return Ok(false);
        }
        let mut dearer = record.clone();
        dearer.attempts.push(signed_by(self.key()?, fees.outbid(transaction), block)?);
        self.journal.save(&dearer)?;
        *record = dearer;
        Ok(true)
    }
}
