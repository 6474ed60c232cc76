//! Stopping the agent whatever state its file is in.

use std::path::Path;

use crate::document::Json;
use crate::rules::KILL_SWITCH;
use crate::{Policy, PolicyError, State, disk};

/// The agent reads a file of any size, so a stop goes on where [`crate::open`] gives up.
const MAX_STOP_BYTES: u64 = 32 << 20;
/// In case another program writes at the same moment.
const ATTEMPTS: usize = 3;

/// Turns `killSwitch` on and changes nothing else, whatever has happened to the file since it was shown.
/// Returns a fresh read, whose [`State::is_stopped`] says whether that worked.
///
/// A missing file is created with nothing allowed, or the agent would write a running one. A file that
/// isn't JSON is left for its owner to mend, because the agent already refuses everything.
pub fn stop(path: &Path) -> Result<Policy, PolicyError> {
    let _turn = disk::take_turn();
    let mut policy = Policy::read(path, MAX_STOP_BYTES)?;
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
            // A stop counts even where no backup can be made.
            let _ = disk::back_up(&file, old);
        }
        policy = Policy::read(path, MAX_STOP_BYTES)?;
        match written {
            Err(_) if policy.state.is_stopped() => break,
            written => written?,
        }
    }
    Ok(policy)
}
