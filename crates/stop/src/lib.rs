//! A stop is a standing intent. It is written to a file, joined with any other that waits, and pursued by whichever
//! process runs, until it is final on the chain or the owner unfreezes.
//!
//! This crate reaches no journal, keychain or device, and no key but the guardian's. Its logic sees the chain, the
//! files and the clock only through the traits in `world`, so that `model` can run it against simulated ones.

mod bid;
mod freeze;
mod intent;
#[cfg(test)]
mod model;
mod notebook;
mod on_rpc;
mod press;
mod review;
mod send;
mod world;

use std::sync::Arc;

pub use self::bid::{Bid, gas_limit, least_gas};
pub use self::intent::{Intent, OwnerOnHub};
pub use self::notebook::Notebook;
pub use self::on_rpc::{GuardianKey, receipt_of};
pub use self::press::{Hindrance, News};
pub use self::review::Verdict;
use self::world::{Chain, Clock, Notes};

/// The stops on one network.
#[derive(Clone, Debug)]
pub struct Stops {
    chain: Arc<dyn Chain>,
    notes: Arc<dyn Notes>,
    clock: Arc<dyn Clock>,
}

/// Nothing here panics while it holds a lock.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
