//! The guardian: a key on this computer that relays what the owner signed, and can only freeze.
//!
//! A stop must work with no keychain and no database, so the key is an owner-only file with no
//! passphrase. It is treated as something that may get stolen.

use std::collections::BTreeSet;
use std::path::PathBuf;

use aegis_chain::Network;
use aegis_stop::{Bid, GuardianKey, least_gas};
use aegis_store::journal::AgentRecord;
use aegis_store::private_file::{self, FileError, Replace};
use alloy::consensus::{SignableTransaction, TxEip1559, TxEnvelope};
use alloy::eips::Encodable2718;
use alloy::primitives::{Address, Bytes, U256, hex};
use alloy::signers::SignerSync;
use alloy::signers::local::PrivateKeySigner;
use futures_util::future::join_all;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, refuse};
use crate::gas::Prices;
use crate::link::{Link, round_up};
use crate::{GuardianReport, GuardianView, Owner};

const MAX_FILE_BYTES: u64 = 1024;
/// A stop outbids everyone, perhaps several times over.
const STOP_FEE_MARGIN: u64 = 4;
/// A rollup's fee is tiny as a rule, and rises this many times over in a rush.
const ROLLUP_SPIKE: u64 = 100;
/// A few ordinary orders.
const RELAY_GAS: u64 = 1_000_000;

/// What the guardian should hold between orders: enough to stop every agent there, and to relay a little.
fn reserve(agents: &[AgentRecord], prices: Prices, link: &Link) -> U256 {
    // With the agent that is being set up.
    let stop = gas_to_stop(agents) + least_gas(1) - least_gas(0);
    let usual = prices.round_cost(STOP_FEE_MARGIN * stop + RELAY_GAS, &link.catalog().native);
    let in_a_spike =
        if prices.is_rollup { stop_cost(stop, prices) * U256::from(ROLLUP_SPIKE) } else { U256::ZERO };
    usual.max(round_up(in_a_spike, 1))
}

/// Each owner's agents take a transaction of their own.
fn gas_to_stop(agents: &[AgentRecord]) -> u64 {
    let owners = agents.iter().map(|agent| agent.owner).collect::<BTreeSet<_>>().len() as u64;
    least_gas(agents.len() as u64) + least_gas(0) * owners.saturating_sub(1)
}

/// What the guardian must hold to pay the present fee. A stop leaves a tenth of it for a rollup's other fees.
fn stop_cost(gas: u64, prices: Prices) -> U256 {
    (prices.present_cost(gas) * U256::from(10)).div_ceil(U256::from(9))
}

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
            signature.map_err(|_| Error::new("damaged_data", "The guardian's key can't sign."))?;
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
                "guardian_suspect",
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

impl Owner {
    /// One for each network that has agents, or for the one named.
    pub async fn guardians(&self, network: Option<&str>) -> Result<Vec<GuardianView>> {
        Ok(self.guardian_reports(network).await?.into_iter().map(|report| report.guardian).collect())
    }

    /// As [`Self::guardians`], with how far each one's gas goes.
    pub async fn guardian_reports(&self, network: Option<&str>) -> Result<Vec<GuardianReport>> {
        let mut names = match network {
            Some(name) => vec![name.to_owned()],
            None => self.journal().await?.agents().await?.into_iter().map(|agent| agent.network).collect(),
        };
        names.sort();
        names.dedup();
        join_all(names.iter().map(|name| self.guardian_view(name))).await.into_iter().collect()
    }

    /// Every key that may freeze `owner`'s agents, on this computer or elsewhere.
    pub async fn named_guardians(&self, network: &str, owner: &str) -> Result<Vec<String>> {
        let link = self.link(network).await?;
        let owner = aegis_policy::parse_address(owner, link.catalog())?;
        Ok(link.contracts.guardians(&link.rpc, owner).await?.iter().map(Address::to_string).collect())
    }

    /// Makes a new key for every network but practice. The old one is kept, with whatever gas it holds.
    pub async fn replace_guardian(&self) -> Result<String> {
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
    pub(crate) fn guardian(&self, network: &Network) -> Result<Guardian> {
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
            Error::new("damaged_data", format!("The guardian's key in {} is malformed.", path.display()))
        })?;
        let last_signed_file = path.with_file_name(format!("{}-{}.json", key.address(), network.chain_id()));
        Ok(Guardian { key, last_signed_file })
    }

    /// The guardian, ready to be paid and to sign. On the practice network its nonces are out of Sepolia's reach.
    pub(crate) async fn guardian_on(&self, link: &Link) -> Result<Guardian> {
        let guardian = self.guardian(&link.network)?;
        if link.network.practice {
            self.practice().set_apart(guardian.address()).await?;
        }
        Ok(guardian)
    }

    pub(crate) async fn guardian_reserve(&self, link: &Link) -> Result<U256> {
        let mut agents = self.journal().await?.agents().await?;
        agents.retain(|agent| agent.network == link.network.name());
        Ok(reserve(&agents, link.prices().await?, link))
    }

    fn guardian_file(&self, practice: bool) -> Result<PathBuf> {
        Ok(self.dir.subfolder("guardian")?.join(if practice { "practice.key" } else { "guardian.key" }))
    }

    async fn guardian_view(&self, name: &str) -> Result<GuardianReport> {
        let (network, mut covers) = (self.network(name)?, None);
        let mut view = GuardianView {
            network: network.name().into(),
            network_label: network.label.clone(),
            practice: network.practice,
            address: self.guardian(&network)?.address().to_string(),
            balance: None,
            reserve: None,
            low: false,
            suspicion: None,
            can_freeze: None,
            problem: None,
        };
        let read: Result<()> = async {
            let (look, guardian) = (self.recent_states(name).await?, self.guardian(&network)?);
            let (link, balance) = (&look.link, look.guardian_balance);
            let mut agents = self.journal().await?.agents().await?;
            agents.retain(|agent| agent.network == view.network);
            let prices = look.backdrop.prices.clone()?;
            let reserve = reserve(&agents, prices, link);
            covers = Some((balance / stop_cost(gas_to_stop(&agents), prices)).saturating_to());
            if !network.practice {
                let has_code = look.keys_with_code.contains(&guardian.address());
                view.suspicion = guardian.suspicion_from(has_code, look.backdrop.guardian_nonce.clone()?);
            }
            (view.balance, view.reserve) = (Some(link.coin(balance).into()), Some(link.coin(reserve).into()));
            view.low = balance < reserve;
            let is_named =
                |owner| look.guardians.get(owner).is_some_and(|all| all.contains(&guardian.address()));
            let deployed = agents.iter().filter(|agent| agent.last_read.is_some());
            view.can_freeze = deployed.map(|agent| is_named(&agent.owner)).reduce(|all, one| all && one);
            Ok(())
        }
        .await;
        Ok(GuardianReport {
            guardian: GuardianView { problem: read.err().map(|error| error.message), ..view },
            covers,
        })
    }
}
