//! Tells whoever listens which RPC this process is waiting for.

use std::sync::LazyLock;

use tokio::sync::watch;

use crate::Error;

/// A sentence for each request that waits, oldest first.
static WAITS: LazyLock<watch::Sender<Vec<String>>> = LazyLock::new(watch::Sender::default);

/// Never returns. `on_change` gets a sentence when a wait begins, and `None` when nothing waits any more.
pub async fn follow_waits(on_change: impl Fn(Option<&str>)) {
    let (mut waits, mut told) = (WAITS.subscribe(), None);
    loop {
        let current = waits.borrow_and_update().first().cloned();
        if current != told {
            on_change(current.as_deref());
            told = current;
        }
        // The sender is static, so it never closes.
        let _ = waits.changed().await;
    }
}

/// A wait is shown for as long as this lives.
#[derive(Debug)]
pub(super) struct Notice(String);

impl Notice {
    pub(super) fn of(cause: &Error) -> Option<Self> {
        let sentence = match cause {
            Error::Throttled { host } => {
                format!("Waiting for the RPC at {host}, which is limiting requests.")
            }
            Error::Behind { host } => format!("Waiting for the RPC at {host}, which is behind the chain."),
            _ => return None,
        };
        WAITS.send_modify(|waits| waits.push(sentence.clone()));
        Some(Self(sentence))
    }
}

impl Drop for Notice {
    fn drop(&mut self) {
        WAITS.send_modify(|waits| {
            if let Some(position) = waits.iter().position(|sentence| *sentence == self.0) {
                waits.remove(position);
            }
        });
    }
}
