//! Stopping agents, noticing that they need it, and saying afterwards what happened.

mod bid;
mod card;
mod freeze;
mod race;
mod report;
mod roster;
mod tripwires;
mod verdict;
mod watch;

pub(crate) use self::freeze::JOURNAL_PATIENCE;
pub use self::watch::Watch;
pub(crate) use self::watch::post;
