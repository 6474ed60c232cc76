//! Stopping agents, and saying afterwards what happened.

mod bid;
mod card;
mod freeze;
mod race;
mod report;
mod roster;
mod verdict;

pub(crate) use self::freeze::JOURNAL_PATIENCE;
