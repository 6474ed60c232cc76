//! Runs blocking device I/O off the async runtime, one operation per device at a time.

use std::{
    collections::HashMap,
    net::SocketAddr,
    sync::{Arc, LazyLock, PoisonError},
    thread,
    time::Duration,
};

use futures_util::future::BoxFuture;
use tokio::{
    runtime::Handle,
    sync::{Mutex, oneshot},
    time::timeout,
};
use tokio_util::sync::CancellationToken;

use crate::{Options, Prompts, WalletError, WalletKind};

/// For a reply that needs nothing from the owner.
pub(crate) const REPLY_TIMEOUT: Duration = Duration::from_secs(20);
/// How long an abandoned operation may take to let go of the device.
const RELEASE_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Port {
    Usb,
    Emulator(SocketAddr),
}

/// A Ledger can't be told to stop, so the thread of a cancelled operation keeps the device until
/// the owner answers. It then swallows the late reply, which another connection would take for its own.
type Claim = Arc<Mutex<()>>;

static CLAIMS: LazyLock<std::sync::Mutex<HashMap<(WalletKind, Port), Claim>>> =
    LazyLock::new(Default::default);

#[derive(Debug)]
pub(crate) struct Worker {
    kind: WalletKind,
    port: Port,
    options: Options,
    claim: Claim,
    /// One wallet's calls wait for one another, however long the owner takes.
    queue: Mutex<()>,
}

impl Worker {
    pub(crate) fn new(kind: WalletKind, port: Port, options: Options) -> Self {
        let claim =
            CLAIMS.lock().unwrap_or_else(PoisonError::into_inner).entry((kind, port)).or_default().clone();
        Self { kind, port, options, claim, queue: Mutex::default() }
    }

    pub(crate) async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(Job) -> Result<T, WalletError> + Send + 'static,
    ) -> Result<T, WalletError> {
        tokio::select! {
            // Cancel wins even over a signature that has just arrived.
            biased;
            () = self.options.cancel.cancelled() => {}
            result = self.run_in_turn(work) => return result,
        }
        // A program that exits now would leave the request on the screen.
        if self.kind == WalletKind::Trezor {
            let _ = timeout(RELEASE_TIMEOUT, self.claim.lock()).await;
        }
        Err(WalletError::Cancelled)
    }

    async fn run_in_turn<T: Send + 'static>(
        &self,
        work: impl FnOnce(Job) -> Result<T, WalletError> + Send + 'static,
    ) -> Result<T, WalletError> {
        let kind = self.kind;
        let _turn = self.queue.lock().await;
        let claim = timeout(RELEASE_TIMEOUT, self.claim.clone().lock_owned())
            .await
            .map_err(|_| WalletError::RequestOpen(kind))?;

        let abandoned = CancellationToken::new();
        let _abandon_on_drop = abandoned.clone().drop_guard();
        let operation = Job {
            port: self.port,
            abandoned,
            prompts: self.options.prompts.clone(),
            runtime: Handle::current(),
        };
        let (reply, result) = oneshot::channel();
        // Not `spawn_blocking`: the runtime would wait for the owner before letting the program exit.
        thread::Builder::new()
            .name(kind.to_string())
            .spawn(move || {
                let result = work(operation);
                drop(claim);
                // With nobody waiting any more, this is where a late signature is thrown away.
                let _ = reply.send(result);
            })
            .map_err(|error| WalletError::unreachable(kind, error))?;

        let result = timeout(self.options.timeout, result).await.map_err(|_| WalletError::TimedOut(kind))?;
        result.map_err(|_| WalletError::unreachable(kind, "its driver stopped"))?
    }
}

/// What the thread of one operation knows of its caller.
pub(crate) struct Job {
    pub(crate) port: Port,
    abandoned: CancellationToken,
    prompts: Arc<dyn Prompts>,
    runtime: Handle,
}

impl Job {
    /// Fails once the caller has cancelled, timed out or gone.
    pub(crate) fn still_wanted(&self) -> Result<(), WalletError> {
        if self.abandoned.is_cancelled() { Err(WalletError::Cancelled) } else { Ok(()) }
    }

    pub(crate) fn ask<T>(
        &self,
        question: impl for<'a> FnOnce(&'a dyn Prompts) -> BoxFuture<'a, Option<T>>,
    ) -> Result<T, WalletError> {
        let answer = self.abandoned.run_until_cancelled(question(&*self.prompts));
        self.runtime.block_on(answer).flatten().ok_or(WalletError::Cancelled)
    }
}

impl std::fmt::Debug for Job {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Operation").field("port", &self.port).finish_non_exhaustive()
    }
}
