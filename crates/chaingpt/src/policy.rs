//! A policy file as the agent's software takes it.

use std::fmt;
use std::path::{Path, PathBuf};

use aegis_policy::MAX_FILE_BYTES;
use aegis_store::private_file::FileError;
use serde::Serialize;
use ts_rs::TS;

use crate::document::Document;
use crate::rules::{Block, Effect, KILL_SWITCH, RULES, Rule};
use crate::setting::Setting;
use crate::{PolicyError, disk};

/// What a new file starts from. A field that is left out limits nothing, so each is spelled out.
const ALLOWS_NOTHING: &str = r#"{
  "version": 1,
  "killSwitch": true,
  "allowedChains": [],
  "allowedToAddresses": [],
  "maxTxValueWei": "0",
  "maxDailySpendWei": "0",
  "maxDailyTxCount": 0
}
"#;

/// What the agent's software makes of the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "ChainGptState")]
pub enum State {
    Running,
    KillSwitch,
    /// It refuses everything, until someone mends the file.
    Corrupt,
    /// It writes its own default policy, and runs under that.
    Missing,
}

impl State {
    pub fn is_stopped(self) -> bool {
        matches!(self, Self::KillSwitch | Self::Corrupt)
    }
}

/// A policy file at one moment.
pub struct Policy {
    pub(crate) path: PathBuf,
    /// None if there is no file.
    pub(crate) bytes: Option<Vec<u8>>,
    pub(crate) state: State,
    /// Why it is corrupt or missing, as a clause.
    pub(crate) problem: String,
    /// What an edit starts from. None if not even we can read the file.
    pub(crate) document: Option<Document>,
    pub(crate) settings: Vec<(&'static Rule, Setting)>,
}

/// Reads a file of at most 1 MB. One that is missing or corrupt is a [`State`], and no error.
pub fn open(path: &Path) -> Result<Policy, PolicyError> {
    Ok(Policy::read(path, MAX_FILE_BYTES as u64)?)
}

impl Policy {
    pub fn state(&self) -> State {
        self.state
    }

    /// Differs whenever the file's bytes do.
    pub fn fingerprint(&self) -> String {
        disk::fingerprint(self.bytes.as_deref())
    }

    /// Refuses unless this is the file that the owner was shown.
    pub fn unchanged_since(self, fingerprint: &str) -> Result<Self, PolicyError> {
        if self.fingerprint() == fingerprint { Ok(self) } else { Err(PolicyError::Changed(self.path)) }
    }

    pub(crate) fn read(path: &Path, max_bytes: u64) -> Result<Self, FileError> {
        Ok(Self::new(path, disk::read(path, max_bytes)?))
    }

    pub(crate) fn new(path: &Path, bytes: Option<Vec<u8>>) -> Self {
        let (state, problem, document) = match &bytes {
            Some(bytes) => judge(bytes),
            None => {
                (State::Missing, "there is no policy file".into(), Some(Document::new(ALLOWS_NOTHING.into())))
            }
        };
        let settings = document.iter().flat_map(|document| {
            RULES.iter().map(|rule| match rule.effect {
                // Whatever a corrupt file says, the agent's software acts as if it were on.
                Effect::KillSwitch => (rule, Setting::Switch(state != State::Running)),
                effect => (rule, Setting::from_json(effect, document.get(rule.block.object(), rule.name))),
            })
        });
        Self { path: path.to_owned(), settings: settings.collect(), bytes, state, problem, document }
    }

    pub(crate) fn in_block(&self, block: Block) -> impl Iterator<Item = &(&'static Rule, Setting)> {
        self.settings.iter().filter(move |(rule, _)| rule.block == block)
    }

    pub(crate) fn is_enabled(&self, block: Block) -> bool {
        block.object().is_none() || self.is_on(block, Effect::Enabled)
    }

    pub(crate) fn is_unrestricted(&self) -> bool {
        self.is_on(Block::General, Effect::Unrestricted)
    }

    /// Whether an empty allow list or a count of zero leaves nothing to sign.
    pub(crate) fn allows_nothing(&self, block: Block) -> bool {
        let shut = self.in_block(block).any(|(rule, setting)| match (rule.effect, setting) {
            (Effect::Allow(_), Setting::List(entries)) => entries.is_empty(),
            (Effect::Count, Setting::Cap(count)) => count.cap().is_some_and(|count| count.is_zero()),
            _ => false,
        });
        shut || (block == Block::Erc4337 && self.allows_nothing(Block::Evm))
    }

    fn is_on(&self, block: Block, effect: Effect) -> bool {
        self.in_block(block).any(|(rule, setting)| rule.effect == effect && *setting == Setting::Switch(true))
    }
}

fn judge(bytes: &[u8]) -> (State, String, Option<Document>) {
    let unmarked = bytes.strip_prefix("\u{FEFF}".as_bytes());
    let document = match Document::parse(unmarked.unwrap_or(bytes)) {
        Ok(document) => document,
        Err(problem) => return (State::Corrupt, problem, None),
    };
    let (state, problem) = match document.get(None, KILL_SWITCH.name) {
        _ if unmarked.is_some() => {
            (State::Corrupt, "the file begins with a byte order mark, which some Windows editors add")
        }
        Some("true") => (State::KillSwitch, ""),
        Some("false") => (State::Running, ""),
        _ => (State::Corrupt, "the file has no killSwitch that is true or false"),
    };
    (state, problem.into(), Some(document))
}

/// The file's notes may hold anything, so its contents are left out.
impl fmt::Debug for Policy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Policy").field("path", &self.path).field("state", &self.state).finish_non_exhaustive()
    }
}
