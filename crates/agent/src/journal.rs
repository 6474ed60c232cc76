//! Every action that was signed, by its idempotency key. It is written before anything leaves this computer.

use std::cmp::Reverse;
use std::path::PathBuf;

use aegis_chain::{Landmarks, UserOperation};
use aegis_policy::{Asset, Memo};
use aegis_store::data_dir::DataDir;
use aegis_store::private_file;
use alloy::primitives::{Address, B256, Bytes};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::files::{self, file_for};
use crate::outcome::Money;

const ACTIONS: &str = "actions";
/// Each names an action, so that these few are found without reading them all.
const OPEN: &str = "open";
const UNTOLD: &str = "untold";
const LANDMARKS: &str = "landmarks.json";

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Record {
    pub(crate) key: String,
    /// Whether the caller chose the key.
    pub(crate) is_keyed: bool,
    /// What was asked for, in a form that is equal for equal requests.
    pub(crate) wish: String,
    /// In words that follow "to": "pay 4.25 USDC to 0x…".
    pub(crate) what: String,
    /// One for each action that the account will log.
    pub(crate) memos: Vec<Memo>,
    /// The assets that it spends or brings.
    pub(crate) assets: Vec<Address>,
    pub(crate) brings: Option<Asset>,
    pub(crate) at: Timestamp,
    pub(crate) state: State,
    /// One of its attempts was sent and then lost sight of, so it may run though it counts as unsent.
    pub(crate) is_astray: bool,
    /// Those that may yet run. They share a sender and a nonce, so at most one ever does.
    pub(crate) attempts: Vec<Attempt>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum State {
    Sent,
    /// Nobody is known to have it, so the next action takes its nonce.
    Unsent,
    Done {
        transaction: B256,
        received: Option<Money>,
    },
    /// The chain shows that it moved nothing and never will, so its key is free again.
    Failed {
        reason: String,
    },
    /// Its nonce is used, and nothing shows by what. It is never signed again.
    Unknown,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Attempt {
    /// The key, or for an operation the account.
    pub(crate) sender: Address,
    pub(crate) nonce: u64,
    pub(crate) hash: B256,
    /// The chain's newest block before it was signed.
    pub(crate) block: u64,
    pub(crate) signed: Signed,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Signed {
    Transaction(Bytes),
    Operation { operation: Box<UserOperation>, carriers: Vec<B256> },
}

impl Record {
    pub(crate) fn is_open(&self) -> bool {
        matches!(self.state, State::Sent | State::Unsent)
    }

    pub(crate) fn is_done(&self) -> bool {
        matches!(self.state, State::Done { .. })
    }

    /// The sender and nonce of its attempts.
    pub(crate) fn slot(&self) -> Option<(Address, u64)> {
        self.attempts.last().map(|attempt| (attempt.sender, attempt.nonce))
    }

    pub(crate) fn hashes(&self) -> Vec<B256> {
        self.attempts.iter().map(|attempt| attempt.hash).collect()
    }

    /// Every transaction that is known to hold one of its attempts.
    pub(crate) fn transactions(&self) -> Vec<B256> {
        let holding = |attempt: &Attempt| match &attempt.signed {
            Signed::Transaction(_) => vec![attempt.hash],
            Signed::Operation { carriers, .. } => carriers.clone(),
        };
        self.attempts.iter().flat_map(holding).collect()
    }
}

#[derive(Debug)]
pub(crate) struct Journal(DataDir);

impl Journal {
    pub(crate) fn new(folder: DataDir) -> Self {
        Self(folder)
    }

    pub(crate) fn get(&self, key: &str) -> Result<Option<Record>> {
        files::load(&file_for(&self.0, ACTIONS, key)?)
    }

    /// A mark is made before its record says so and removed after, so a crash can only leave one too many.
    pub(crate) fn save(&self, record: &Record) -> Result<()> {
        let (open, untold) = (file_for(&self.0, OPEN, &record.key)?, file_for(&self.0, UNTOLD, &record.key)?);
        if record.is_open() && !open.exists() {
            files::save(&open, &record.key)?;
        }
        if record.is_done() && record.memos.iter().any(|it| !it.as_str().is_empty()) {
            files::save(&untold, &record.key)?;
        }
        files::save(&file_for(&self.0, ACTIONS, &record.key)?, record)?;
        if !record.is_open() {
            private_file::remove(&open)?;
        }
        Ok(())
    }

    /// Oldest first. It is for whoever holds the lock on sending.
    pub(crate) fn open_records(&self) -> Result<Vec<Record>> {
        let mut records = Vec::new();
        for mark in files::list(&self.0, OPEN)? {
            match self.marked(&mark)?.filter(Record::is_open) {
                Some(record) => records.push(record),
                None => private_file::remove(&mark)?,
            }
        }
        records.sort_by_key(|record| record.at);
        Ok(records)
    }

    /// Those whose memos the owner hasn't got yet, each with the mark to remove once they have.
    pub(crate) fn untold(&self) -> Result<impl Iterator<Item = (PathBuf, Record)>> {
        let marks = files::list(&self.0, UNTOLD)?.into_iter();
        Ok(marks.filter_map(|mark| Some((mark.clone(), self.marked(&mark).ok()??))))
    }

    pub(crate) fn newest(&self, most: usize) -> Result<Vec<Record>> {
        let mut paths = files::list(&self.0, ACTIONS)?;
        paths.sort_by_cached_key(|path| Reverse(path.metadata().and_then(|it| it.modified()).ok()));
        let records = paths.iter().take(most).filter_map(|path| files::load::<Record>(path).transpose());
        let mut records = records.collect::<Result<Vec<_>>>()?;
        records.sort_by_key(|record| Reverse(record.at));
        Ok(records)
    }

    pub(crate) fn landmarks(&self) -> Landmarks {
        files::load(&self.0.path().join(LANDMARKS)).ok().flatten().unwrap_or_default()
    }

    /// Without them, an RPC that is behind only costs a failed attempt.
    pub(crate) fn save_landmarks(&self, landmarks: &Landmarks) {
        let _ = files::save(&self.0.path().join(LANDMARKS), landmarks);
    }

    fn marked(&self, mark: &std::path::Path) -> Result<Option<Record>> {
        files::load::<String>(mark)?.map_or(Ok(None), |key| self.get(&key))
    }
}
