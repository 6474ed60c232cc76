//! Stopping the agent whatever state its file is in, and starting it again.

use std::path::{Path, PathBuf};

use aegis_store::private_file::FileError;

use crate::document::Json;
use crate::rules::KILL_SWITCH;
use crate::{Policy, PolicyError, State, disk};

/// The agent reads a file of any size, so a stop goes on where [`crate::open`] gives up.
const MAX_STOP_BYTES: u64 = 32 << 20;
/// In case another program writes at the same moment.
const ATTEMPTS: usize = 3;

/// What a fresh read of the file showed afterwards.
#[derive(Debug)]
pub struct Switched {
    /// [`State::is_stopped`] says whether the agent is stopped.
    pub state: State,
    pub summary: String,
    pub fingerprint: String,
    /// Where the old file is kept, or why it isn't. None if nothing was replaced.
    pub backup: Option<Result<PathBuf, FileError>>,
}

/// Changes `killSwitch` and nothing else, whatever has happened to the file since it was shown.
///
/// To stop, a missing file is created with nothing allowed, or the agent would write a running one. A
/// file that isn't JSON is left for its owner to mend, because the agent already refuses everything.
/// Only a sound file can be started again.
pub fn set_kill_switch(path: &Path, on: bool) -> Result<Switched, PolicyError> {
    if on {
        return Ok(stop(path)?);
    }
    let policy = crate::open(path)?;
    if matches!(policy.state, State::Corrupt | State::Missing) {
        return Err(PolicyError::CannotResume(policy.problem));
    }
    let saved = policy.edit(&[(KILL_SWITCH.key(), "off".into())].into())?.save()?;
    Ok(Switched::new(&saved.policy, saved.backup.map(Ok)))
}

fn stop(path: &Path) -> Result<Switched, FileError> {
    let _turn = disk::take_turn();
    let mut policy = Policy::read(path, MAX_STOP_BYTES)?;
    let mut backup = None;
    for _ in 0..ATTEMPTS {
        let Some(mut document) = policy.document.clone().filter(|_| policy.state != State::KillSwitch) else {
            break;
        };
        document.set(None, KILL_SWITCH.name, &Json::Scalar("true".into()));
        let file = disk::real_file(path)?;
        // A locked folder or a full disk allows no new file. Half a file would stop the agent too.
        let written = disk::replace(&file, document.bytes())
            .or_else(|error| disk::overwrite(&file, document.bytes()).map_err(|_| error));
        if let (Ok(()), Some(old)) = (&written, &policy.bytes) {
            backup = Some(disk::back_up(&file, old));
        }
        policy = Policy::read(path, MAX_STOP_BYTES)?;
        match written {
            Err(_) if policy.state.is_stopped() => break,
            written => written?,
        }
    }
    Ok(Switched::new(&policy, backup))
}

impl Switched {
    fn new(policy: &Policy, backup: Option<Result<PathBuf, FileError>>) -> Self {
        Self { state: policy.state, summary: policy.summary(), fingerprint: policy.fingerprint(), backup }
    }
}
