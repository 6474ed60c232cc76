//! Stopping agents, and saying afterwards what happened.

mod by_wallet;
mod card;
mod freeze;
mod report;
mod roster;
mod standing;
mod verdict;

pub(crate) use self::freeze::JOURNAL_PATIENCE;
pub(crate) use self::standing::Hindrances;
