//! The guardian: a key on this computer that relays what the owner signed, and can only freeze.
//!
//! A stop must work with no keychain and no database, so the key is an owner-only file with no
//! passphrase. It is treated as something that may get stolen.

mod reports;
mod reserve;

use std::path::PathBuf;

use aegis_chain::Network;
use aegis_codes::Code;
use aegis_stop::{Bid, GuardianKey};
use aegis_store::data_dir::DataDir;
use aegis_store::private_file::{self, FileError, Replace};
use alloy::consensus::{SignableTransaction, TxEip1559, TxEnvelope};
use alloy::eips::Encodable2718;
use alloy::primitives::{Address, Bytes, U256, hex};
use alloy::signers::SignerSync;
use alloy::signers::local::PrivateKeySigner;
use serde::{Deserialize, Serialize};

pub(crate) use self::reports::GuardianReports;
use self::reserve::reserve;
use crate::error::{Failure, Result, refuse};
use crate::link::Link;
use crate::look::NamesGuardian;
use crate::networks::Networks;
use crate::part::part;
use crate::records::Records;

const MAX_FILE_BYTES: u64 = 1024;

#[derive(Clone, Debug)]
pub(crate) struct Guardian {
    key: PrivateKeySigner,
    last_signed_file: PathBuf,
}

/// The transaction with the highest nonce that this computer has signed on one chain.
#[derive(Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct LastSigned {
    nonce: u64,
    max_fee: u128,
    tip: u128,
    /// Whether someone else ever used a nonce, which later transactions of ours must not cover up.
    after_a_gap: bool,
}

impl Guardian {
    pub(crate) fn address(&self) -> Address {
        self.key.address()
    }

    /// It is recorded first, so that no transaction of ours can look like a thief's.
    pub(crate) fn sign(&self, transaction: TxEip1559) -> Result<Vec<u8>> {
        self.record(&transaction)?;
        self.sign_unrecorded(transaction)
    }

    fn record(&self, transaction: &TxEip1559) -> Result<()> {
        if self.last_signed().is_some_and(|last| last.nonce > transaction.nonce) {
            return Ok(());
        }
        let last = LastSigned {
            nonce: transaction.nonce,
            max_fee: transaction.max_fee_per_gas,
            tip: transaction.max_priority_fee_per_gas,
            after_a_gap: self.has_gap_before(transaction.nonce),
        };
        Ok(private_file::write(&self.last_signed_file, &serde_json::to_vec(&last)?, Replace::Yes)?)
    }

    fn sign_unrecorded(&self, transaction: TxEip1559) -> Result<Vec<u8>> {
        let signature = self.key.sign_hash_sync(&transaction.signature_hash());
        let signature =
            signature.map_err(|_| Failure::new(Code::DamagedData, "The guardian's key can't sign."))?;
        Ok(TxEnvelope::from(transaction.into_signed(signature)).encoded_2718())
    }

    /// Why someone else may hold this key.
    pub(crate) async fn suspicion(&self, link: &Link) -> Result<Option<String>> {
        if link.network.practice {
            return Ok(None);
        }
        let address = self.address();
        let (has_code, nonce) = tokio::try_join!(link.rpc.has_code(address), link.rpc.next_nonce(address))?;
        Ok(self.suspicion_from(has_code, nonce))
    }

    fn suspicion_from(&self, has_code: bool, nonce: u64) -> Option<String> {
        let sign = match (has_code, self.has_gap_before(nonce)) {
            (true, _) => "has code",
            (_, true) => "has sent transactions that this computer didn't sign",
            _ => return None,
        };
        Some(format!("The guardian {} {sign}, so its key may be stolen.", self.address()))
    }

    pub(crate) async fn check_may_refill(&self, link: &Link) -> Result<()> {
        match self.suspicion(link).await? {
            None => Ok(()),
            Some(why) => refuse(
                Code::GuardianSuspect,
                format!(
                    "{why} It gets no more gas. Choose \"Sign directly\" (--signing direct), or make a new one (aegis-owner guardian replace)."
                ),
            ),
        }
    }

    fn has_gap_before(&self, nonce: u64) -> bool {
        self.last_signed().map_or(nonce > 0, |last| last.after_a_gap || nonce > last.nonce.saturating_add(1))
    }

    /// A record that can't be read explains no transaction.
    fn last_signed(&self) -> Option<LastSigned> {
        serde_json::from_slice(&private_file::read(&self.last_signed_file, MAX_FILE_BYTES).ok()?).ok()
    }
}

impl GuardianKey for Guardian {
    fn address(&self) -> Address {
        self.key.address()
    }

    fn sign(&self, transaction: TxEip1559) -> Result<Bytes, String> {
        self.sign_unrecorded(transaction).map(Bytes::from).map_err(|error| error.message)
    }

    fn record(&self, transaction: &TxEip1559) {
        // The stop is out already. Without the record, it will look like a thief's.
        let _ = Self::record(self, transaction);
    }

    fn last_signed(&self) -> Option<(u64, Bid)> {
        Self::last_signed(self).map(|last| (last.nonce, Bid::new(last.max_fee, last.tip)))
    }
}

part! {
    Guardians { dir: DataDir, records: Records, networks: Networks }
}

impl Guardians {
    pub(crate) async fn replace(&self) -> Result<String> {
        let (folder, path) = (self.dir.subfolder("guardian")?, self.guardian_file(false)?);
        if let Ok(old) = private_file::read(&path, MAX_FILE_BYTES) {
            let retired = format!("retired-{}.key", jiff::Timestamp::now().as_millisecond());
            private_file::write(&folder.join(retired), &old, Replace::No)?;
        }
        let key = PrivateKeySigner::random();
        private_file::write(&path, hex::encode_prefixed(key.to_bytes()).as_bytes(), Replace::Yes)?;
        Ok(key.address().to_string())
    }

    /// Made on first need. Practice has its own, as what it signs there would be valid on Sepolia.
    pub(crate) fn get(&self, network: &Network) -> Result<Guardian> {
        let path = self.guardian_file(network.practice)?;
        if !path.exists() {
            let key = hex::encode_prefixed(PrivateKeySigner::random().to_bytes());
            match private_file::write(&path, key.as_bytes(), Replace::No) {
                Ok(()) | Err(FileError::Exists(_)) => {}
                Err(error) => return Err(error.into()),
            }
        }
        let key = String::from_utf8_lossy(&private_file::read(&path, MAX_FILE_BYTES)?).trim().parse();
        let key: PrivateKeySigner = key.map_err(|_| {
            Failure::new(Code::DamagedData, format!("The guardian's key in {} is malformed.", path.display()))
        })?;
        let last_signed_file = path.with_file_name(format!("{}-{}.json", key.address(), network.chain_id()));
        Ok(Guardian { key, last_signed_file })
    }

    /// The guardian, ready to be paid and to sign. On the practice network its nonces are out of Sepolia's reach.
    pub(crate) async fn ready(&self, link: &Link) -> Result<Guardian> {
        let guardian = self.get(&link.network)?;
        self.networks.set_apart(&link.network, guardian.address()).await?;
        Ok(guardian)
    }

    pub(crate) async fn reserve(&self, link: &Link) -> Result<U256> {
        let agents = self.records.own_agents_on(link.network.name()).await?;
        Ok(reserve(&agents, link.prices().await?, link))
    }

    fn guardian_file(&self, practice: bool) -> Result<PathBuf> {
        Ok(self.dir.subfolder("guardian")?.join(if practice { "practice.key" } else { "guardian.key" }))
    }
}

impl NamesGuardian for Guardians {
    fn guardian_address(&self, network: &Network) -> Option<Address> {
        self.get(network).ok().map(|guardian| guardian.address())
    }
}
