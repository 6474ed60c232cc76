//! The few items of trezor-client that alloy-signer-trezor names, with no USB code behind them.
//!
//! Before every operation alloy's signer calls [`unique`]. In the real crate that probes the
//! emulator's UDP port and opens a device that has no timeout, can't be cancelled, and can't be
//! given a PIN or a passphrase. Here it returns the session that the caller has [`lend`]ed.

use std::{cell::RefCell, sync::Arc};

use client::{Session, Trezor};
use error::Error;

thread_local! {
    static LENT: RefCell<Option<Arc<dyn Session>>> = const { RefCell::new(None) };
}

/// Runs `work` with `session` as the only device that alloy's signer can find on this thread.
pub fn lend<T>(session: Arc<dyn Session>, work: impl FnOnce() -> T) -> T {
    let before = LENT.replace(Some(session));
    let result = work();
    LENT.set(before);
    result
}

pub fn unique(_debug: bool) -> Result<Trezor, Error> {
    let session = LENT.with_borrow(Clone::clone);
    session.map(Trezor).ok_or_else(|| Error("no device is searched for: use `lend`".into()))
}

pub mod error {
    /// Whatever the session failed with, for its owner to downcast.
    #[derive(Debug)]
    pub struct Error(pub Box<dyn std::error::Error + Send + Sync>);

    impl std::fmt::Display for Error {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            self.0.fmt(f)
        }
    }

    impl std::error::Error for Error {}
}

pub mod client;
