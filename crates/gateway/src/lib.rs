//! The API that an agent's tools call, on loopback.
//!
//! This crate is the door: who may ask, what, and how often. A [`Desk`] gives the answers. It depends on none of
//! the crates that hold a secret or a signer.

mod rates;
mod routes;
mod server;

use async_trait::async_trait;
pub use hyper::StatusCode;
use serde_json::Value;
use uuid::Uuid;

pub use self::server::Gateway;

/// Who knows the agents.
#[async_trait]
pub trait Desk: Send + Sync + 'static {
    /// What the desk needs to know again of whoever showed a key.
    type Caller: Send + Sync;

    /// The agent that was given the key with this SHA-256. It must be cheap, as no rate limits it.
    async fn identify(&self, key_sha256: [u8; 32]) -> Result<Option<(Uuid, Self::Caller)>, Refusal>;

    async fn answer(&self, caller: Self::Caller, question: Question) -> Result<Value, Refusal>;
}

/// One for each route. Everything in it is the agent's own text.
#[derive(Clone, Debug)]
pub enum Question {
    Doctor { permission_id: Option<String>, asset: Option<String> },
    Holdings,
    Explain(Vec<u8>),
    Denied(Vec<u8>),
}

/// The agent reads this.
#[derive(Clone, Debug)]
pub struct Refusal {
    pub status: StatusCode,
    pub code: String,
    pub message: String,
}

impl Refusal {
    pub fn new(status: StatusCode, code: &str, message: impl Into<String>) -> Self {
        Self { status, code: code.into(), message: message.into() }
    }
}
