//! The notes, as files in the data folder: one for each intent, and one for each network's attempts.
//!
//! A stop needs none of this to work. What can't be written stays in memory, and is pursued while this process runs.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use aegis_store::data_dir::DataDir;
use aegis_store::lock::Lock;
use aegis_store::private_file::{self, Replace};
use alloy::primitives::{Address, keccak256};
use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use uuid::Uuid;

use crate::freeze::Attempt;
use crate::world::Notes;
use crate::{Intent, OwnerOnHub, lock};

const FOLDER: &str = "stops";
const INTENT: &str = "stop";
const MAX_FILE_BYTES: u64 = 16 << 20;
/// A process holds the lock for one write. One that is suspended there must not hold up a stop.
const LOCK_PATIENCE: Duration = Duration::from_millis(250);
const LOCK_POLL: Duration = Duration::from_millis(2);

#[derive(Clone, Debug)]
pub struct Notebook {
    dir: DataDir,
    /// Newer than their files, if they have any.
    unsaved: Arc<Mutex<BTreeMap<Uuid, Intent>>>,
}

impl Notebook {
    pub fn new(dir: DataDir) -> Self {
        Self { dir, unsaved: Arc::default() }
    }

    /// This process sees it at once, and others after [`Self::save`].
    pub fn add(&self, intent: Intent) {
        lock(&self.unsaved).insert(intent.id, intent);
    }

    /// Waits for the disk. Returns whether everything is on it.
    pub fn save(&self) -> bool {
        loop {
            let Some(intent) = lock(&self.unsaved).values().next().cloned() else { return true };
            if !self.store(&intent) {
                return false;
            }
            // If it was changed meanwhile, it is written again.
            lock(&self.unsaved).retain(|_, unsaved| *unsaved != intent);
        }
    }

    pub fn is_saved(&self) -> bool {
        lock(&self.unsaved).is_empty()
    }

    /// On every network, oldest first. One for contracts that only a later release knows is left for that release.
    pub fn intents(&self) -> Vec<Intent> {
        // Read first: one that is saved in between is then found twice, and not missed.
        let unsaved = lock(&self.unsaved).clone();
        let files = std::fs::read_dir(self.dir.path().join(FOLDER)).into_iter().flatten().flatten();
        let files =
            files.map(|file| file.path()).filter(|path| path.extension().is_some_and(|it| it == INTENT));
        let mut all: BTreeMap<_, _> =
            files.filter_map(read::<Intent>).map(|intent| (intent.id, intent)).collect();
        all.extend(unsaved);
        let can_go_on = |intent: &Intent| !intent.is_over() && intent.whose.deployment.contracts().is_ok();
        let mut intents: Vec<_> = all.into_values().filter(can_go_on).collect();
        intents.sort_by_key(|intent| intent.asked_at);
        intents
    }

    /// The owner has let these accounts run, by an order given at `decided_at`. Any later stop still stands.
    pub fn release(&self, network: &str, whose: OwnerOnHub, accounts: &[Address], decided_at: Timestamp) {
        for intent in self.intents() {
            if intent.network == network && intent.whose == whose && intent.asked_at < decided_at {
                self.edit(intent.id, &mut |intent| {
                    accounts.iter().for_each(|&account| intent.spare(account))
                });
            }
        }
    }

    pub(crate) fn of(&self, network: &str, guardian: Option<Address>) -> impl Notes + use<> {
        let name = format!("{:x}.attempts", keccak256(format!("{network} {guardian:?}")));
        Page {
            notebook: self.clone(),
            network: network.into(),
            attempts: self.dir.path().join(FOLDER).join(name),
        }
    }

    pub(crate) fn edit(&self, id: Uuid, change: &mut dyn FnMut(&mut Intent)) {
        if let Some(unsaved) = lock(&self.unsaved).get_mut(&id) {
            return change(unsaved);
        }
        let _turn = self.turn();
        let Some(before) = read::<Intent>(self.file(id)) else { return };
        let mut after = before.clone();
        change(&mut after);
        if after != before && !self.store(&after) {
            self.add(after);
        }
    }

    fn store(&self, intent: &Intent) -> bool {
        let file = self.file(intent.id);
        if intent.is_over() {
            !file.exists() || private_file::remove(&file).is_ok()
        } else {
            self.write(file, intent)
        }
    }

    fn write(&self, file: PathBuf, contents: &impl Serialize) -> bool {
        self.dir.subfolder(FOLDER).is_ok()
            && serde_json::to_vec(contents)
                .is_ok_and(|json| private_file::write(&file, &json, Replace::Yes).is_ok())
    }

    fn file(&self, id: Uuid) -> PathBuf {
        self.dir.path().join(FOLDER).join(format!("{id}.{INTENT}"))
    }

    fn turn(&self) -> Option<Lock> {
        let start = Instant::now();
        loop {
            match Lock::try_acquire(&self.dir, "the stops") {
                Ok(None) if start.elapsed() < LOCK_PATIENCE => std::thread::sleep(LOCK_POLL),
                turn => return turn.ok().flatten(),
            }
        }
    }
}

fn read<T: DeserializeOwned>(file: PathBuf) -> Option<T> {
    serde_json::from_slice(&private_file::read(&file, MAX_FILE_BYTES).ok()?).ok()
}

#[derive(Debug)]
struct Page {
    notebook: Notebook,
    network: String,
    attempts: PathBuf,
}

impl Notes for Page {
    fn intents(&self) -> Vec<Intent> {
        self.notebook.intents().into_iter().filter(|intent| intent.network == self.network).collect()
    }

    fn edit(&self, id: Uuid, change: &mut dyn FnMut(&mut Intent)) {
        self.notebook.edit(id, change);
    }

    fn attempts(&self) -> Vec<Attempt> {
        read(self.attempts.clone()).unwrap_or_default()
    }

    fn edit_attempts(&self, change: &mut dyn FnMut(&mut Vec<Attempt>)) {
        let _turn = self.notebook.turn();
        let before = self.attempts();
        let mut after = before.clone();
        change(&mut after);
        if after != before {
            self.notebook.write(self.attempts.clone(), &after);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ACCOUNTS: [Address; 2] = [Address::repeat_byte(2), Address::repeat_byte(3)];

    fn owner() -> OwnerOnHub {
        OwnerOnHub { owner: Address::repeat_byte(1), deployment: aegis_chain::Deployment::first(false) }
    }

    fn notebook(folder: &tempfile::TempDir) -> Notebook {
        Notebook::new(DataDir::open(Some(folder.path().into())).unwrap())
    }

    #[test]
    fn another_process_sees_a_saved_intent_until_the_owner_has_released_it_all() {
        let folder = tempfile::tempdir().unwrap();
        let (ours, theirs, intent) =
            (notebook(&folder), notebook(&folder), Intent::new("base", owner(), ACCOUNTS, false));
        ours.add(intent.clone());
        assert!(ours.save());
        assert_eq!(theirs.intents(), std::slice::from_ref(&intent));

        theirs.release("base", owner(), &ACCOUNTS, intent.asked_at);
        theirs.release("sepolia", owner(), &ACCOUNTS, Timestamp::MAX);
        theirs.release("base", owner(), &ACCOUNTS[..1], Timestamp::MAX);
        assert_eq!(Vec::from_iter(ours.intents()[0].wanted()), ACCOUNTS[1..]);
        theirs.release("base", owner(), &ACCOUNTS[1..], Timestamp::MAX);
        assert_eq!(std::fs::read_dir(folder.path().join(FOLDER)).unwrap().count(), 0);
    }

    #[test]
    fn an_intent_that_cannot_be_written_still_stands_in_this_process() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(FOLDER), "in the way").unwrap();
        let ours = notebook(&folder);
        ours.add(Intent::new("base", owner(), ACCOUNTS, false));
        assert!(!ours.save());
        ours.release("base", owner(), &ACCOUNTS[..1], Timestamp::MAX);
        assert_eq!(Vec::from_iter(ours.intents()[0].wanted()), ACCOUNTS[1..]);
    }
}
