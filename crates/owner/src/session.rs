//! How a long operation talks to the person who started it.

use std::fmt::Debug;
use std::sync::Arc;
use std::time::Duration;

use aegis_store::data_dir::DataDir;
use aegis_store::lock::Lock;
use aegis_wallets::Wallet;
use async_trait::async_trait;
use secrecy::SecretString;
use serde::Serialize;
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;
use ts_rs::TS;

use crate::error::{Failure, Result};

pub const DEFAULT_PATIENCE: Duration = Duration::from_secs(180);
pub(crate) const LOCK_POLL: Duration = Duration::from_millis(100);

/// The window or the terminal.
#[async_trait]
pub trait Dialogue: Debug + Send + Sync {
    fn progress(&self, progress: Progress);
    /// `None` if the owner declines, or can't be asked.
    async fn ask(&self, question: Question) -> Option<Answer>;
}

/// One operation's dialogue, and the means to cancel it.
#[derive(Clone, Debug)]
pub struct Session {
    pub(crate) dialogue: Arc<dyn Dialogue>,
    pub(crate) cancel: CancellationToken,
    pub(crate) patience: Duration,
    /// Kept for the whole session, so that the device is unlocked once.
    pub(crate) device: Arc<Mutex<Option<Device>>>,
}

impl Session {
    pub fn new(dialogue: Arc<dyn Dialogue>) -> Self {
        Self {
            dialogue,
            cancel: CancellationToken::new(),
            patience: DEFAULT_PATIENCE,
            device: Arc::default(),
        }
    }

    /// For work that nobody watches, and that can ask nothing.
    pub(crate) fn unattended() -> Self {
        Self::new(Arc::new(Nobody))
    }

    /// How long to wait for each transaction to be confirmed.
    #[must_use]
    pub fn with_patience(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    /// Stops waiting. What was already signed stays in the journal.
    pub fn cancel(&self) {
        self.cancel.cancel();
    }

    /// Resolves once the session is cancelled.
    pub async fn cancelled(&self) {
        self.cancel.cancelled().await;
    }

    pub(crate) fn report(&self, step: Option<usize>, stage: Stage, message: impl Into<String>) {
        self.dialogue.progress(Progress { step, stage, message: message.into() });
    }

    pub(crate) async fn unless_cancelled<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.cancel.run_until_cancelled(Box::pin(work)).await.ok_or_else(Failure::cancelled)?
    }

    /// A secret from the environment, or else from the owner.
    pub(crate) async fn secret(&self, variable: &str, question: Question) -> Option<SecretString> {
        match std::env::var(variable) {
            Ok(secret) => Some(secret.into()),
            Err(_) => self.dialogue.ask(question).await.and_then(Answer::into_text),
        }
    }

    /// Waits until no other window or command is using `what`.
    pub(crate) async fn lock(&self, dir: &DataDir, what: &str) -> Result<Lock> {
        if let Some(lock) = Lock::try_acquire(dir, what)? {
            return Ok(lock);
        }
        self.report(
            None,
            Stage::Preparing,
            format!("Waiting for another Aegis Owner to finish with {what}."),
        );
        self.unless_cancelled(wait_for_lock(dir, what)).await
    }
}

pub(crate) async fn wait_for_lock(dir: &DataDir, what: &str) -> Result<Lock> {
    loop {
        if let Some(lock) = Lock::try_acquire(dir, what)? {
            return Ok(lock);
        }
        tokio::time::sleep(LOCK_POLL).await;
    }
}

/// What an operation is waiting for.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Progress {
    /// An index into the review's steps.
    pub step: Option<usize>,
    pub stage: Stage,
    pub message: String,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Stage {
    Preparing,
    Signing,
    Sending,
    Confirming,
    Done,
}

#[derive(Clone, Copy, Debug, Serialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Question {
    /// A Trezor One's PIN, as positions on its scrambled keypad: 789 on top, 123 at the bottom.
    Pin,
    /// A Trezor's passphrase.
    WalletPassphrase { on_device_possible: bool },
    /// The passphrase that encrypts agent keys on this computer. Ask twice for a new one.
    KeyPassphrase { is_new: bool },
    /// For the hosted service. It is used, and never stored.
    ManagementKey,
    /// The hosted service's key for an agent's handoff. Blank is none.
    RuntimeKey,
}

#[derive(Debug)]
pub enum Answer {
    Text(SecretString),
    OnDevice,
}

impl Answer {
    pub(crate) fn into_text(self) -> Option<SecretString> {
        match self {
            Self::Text(text) => Some(text),
            Self::OnDevice => None,
        }
    }
}

/// A wallet that one session has to itself.
#[derive(Debug)]
pub(crate) struct Device {
    pub(crate) wallet: Arc<dyn Wallet>,
    pub(crate) may_be_emulated: bool,
    pub(crate) _exclusive: Lock,
}

/// Counts the orders and stops that this process is in the middle of.
#[derive(Debug, Default)]
pub(crate) struct Working(Arc<()>);

impl Working {
    /// It lasts as long as the result does.
    pub(crate) fn begin(&self) -> Arc<()> {
        self.0.clone()
    }

    pub(crate) fn is_under_way(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }
}

#[derive(Debug)]
struct Nobody;

#[async_trait]
impl Dialogue for Nobody {
    fn progress(&self, _: Progress) {}

    async fn ask(&self, _: Question) -> Option<Answer> {
        None
    }
}
