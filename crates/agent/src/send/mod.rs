//! Getting a signed action into a block: as the key's own transaction, or as an operation that someone else sends.

mod fate;
mod operation;
mod sign;
mod transaction;

use jiff::{SignedDuration, Timestamp};

use self::fate::Fate;
pub(crate) use self::transaction::signed_by;
use crate::agent::Agent;
use crate::error::Result;
use crate::journal::{Record, Signed, State};

/// For this long after an action is signed, its receipt may only be late.
const RECENT: SignedDuration = SignedDuration::from_mins(10);

impl Agent {
    /// Sends the record's newest attempt, and waits for as long as it takes. The caller's patience ends that.
    pub(crate) async fn see_through(&mut self, record: &mut Record, may_be_out: bool) -> Result<()> {
        match record.attempts.last().map(|attempt| &attempt.signed) {
            Some(Signed::Transaction(_)) => self.push_transaction(record, may_be_out).await,
            Some(Signed::Operation { .. }) => self.push_operation(record, may_be_out).await,
            None => Ok(()),
        }
    }

    /// For an action that an earlier call left. One that waits for a block is seen through. One that nobody has isn't
    /// sent behind the back of whoever was told that it failed.
    pub(crate) async fn catch_up(&mut self, record: &mut Record) -> Result<()> {
        if record.attempts.is_empty() {
            return Ok(());
        }
        let is_recent = record.is_open() && Timestamp::now().duration_since(record.at) < RECENT;
        match self.fate(record).await? {
            // A node that lags can't make it a thing to sign again.
            Fate::Unused if !record.is_open() => return Ok(()),
            Fate::Unused if !self.is_waiting(record).await? => {
                record.is_astray |= matches!(record.state, State::Sent);
                return self.note(record, State::Unsent);
            }
            Fate::Unused => drop(self.speed_up(record).await?),
            Fate::Unclear if is_recent => {}
            fate => return self.settle(record, fate),
        }
        self.note(record, State::Sent)?;
        self.see_through(record, true).await
    }

    /// Saves a state that changes.
    fn note(&self, record: &mut Record, state: State) -> Result<()> {
        if std::mem::discriminant(&record.state) == std::mem::discriminant(&state) {
            return Ok(());
        }
        record.state = state;
        self.journal.save(record)
    }
}
