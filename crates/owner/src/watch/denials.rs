//! An agent that keeps trying what its limits forbid, as the gateway records it.

use aegis_store::journal::Place;
use serde::{Deserialize, Serialize};

const WINDOW_SECONDS: i64 = 600;
const TOO_MANY: usize = 5;

/// Its times are this computer's, in seconds, as the gateway's are.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub(super) struct Denials {
    /// Earlier ones can't be part of a new alarm.
    pub(super) since: i64,
    /// Nor can this row, or any before it.
    last_id: i64,
}

impl Denials {
    pub(super) fn since(second: i64) -> Self {
        Self { since: second, last_id: 0 }
    }

    /// `denials` are all of the agent's from `since` to `now`, oldest first.
    pub(super) fn observe(&mut self, denials: &[Place], now: i64) -> Option<String> {
        let counts = |place: &&Place| place.second >= self.since && place.id > self.last_id;
        let denials: Vec<_> = denials.iter().filter(counts).collect();
        self.since = self.since.max(now - WINDOW_SECONDS);
        let is_close =
            |run: &[&Place]| matches!(run, [first, .., last] if last.second - first.second <= WINDOW_SECONDS);
        denials.windows(TOO_MANY).any(is_close).then(|| {
            self.last_id = denials.iter().map(|place| place.id).fold(self.last_id, i64::max);
            format!("was denied {TOO_MANY} times within {} minutes", WINDOW_SECONDS / 60)
        })
    }
}
