//! The API that an agent's tools call, on loopback.
//!
//! This crate is the door: who may ask, what, and how often. A [`Desk`] gives the answers. It depends on none of
//! the crates that hold a secret or a signer.

mod rates;
mod routes;
mod seats;
mod server;

use std::time::Duration;

use async_trait::async_trait;
pub use hyper::StatusCode;
use serde_json::Value;
use uuid::Uuid;

pub use self::server::Gateway;

/// The span over which a desk counts what it asks of an RPC.
pub const BUDGET_WINDOW: Duration = Duration::from_secs(30);
const OVER_BUDGET: &str = "RPC_BUDGET";
const NO_SEAT: &str = "TOO_MANY_CONNECTIONS";
const RETRY_FOR_A_SEAT: Duration = Duration::from_secs(5);

/// Who knows the agents.
#[async_trait]
pub trait Desk: Send + Sync + 'static {
    /// What the desk needs to know again of whoever showed a key.
    type Caller: Send + Sync;

    /// The agent that was given the key with this SHA-256. It must be cheap, as no rate limits it.
    async fn identify(&self, key_sha256: [u8; 32]) -> Result<Option<(Uuid, Self::Caller)>, Refusal>;

    async fn answer(&self, caller: Self::Caller, question: Question) -> Result<Value, Refusal>;

    async fn answer_later(&self, _: Self::Caller, _: LaterQuestion) -> Result<Value, Refusal> {
        Err(Refusal::no_such_route())
    }
}

/// One for each route. Everything in it is the agent's own text.
#[derive(Clone, Debug)]
pub enum Question {
    Doctor { permission_id: Option<String>, asset: Option<String> },
    Holdings,
    Explain(Vec<u8>),
    Denied(Vec<u8>),
}

/// The routes that came after release 0.1.0, whose [`Question`] can gain no variant.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum LaterQuestion {
    Payees,
    Memos(Vec<u8>),
    Relay(Vec<u8>),
    Freeze,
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

    /// For a question that would take more than its key's share of the owner's RPC.
    pub fn over_budget() -> Self {
        Self::new(
            StatusCode::TOO_MANY_REQUESTS,
            OVER_BUDGET,
            "The owner's RPC has no more room for this key just now.",
        )
    }

    pub fn no_such_route() -> Self {
        let message = "Aegis Owner serves only doctor, holdings, payees, memos, relay, freeze, validate/explain and \
            audit/denied. Everything else takes the owner's wallet.";
        Self::new(StatusCode::NOT_FOUND, "NO_SUCH_ROUTE", message)
    }

    fn no_seat() -> Self {
        Self::new(StatusCode::TOO_MANY_REQUESTS, NO_SEAT, "This key has too many requests open.")
    }

    fn retry_after(&self) -> Option<Duration> {
        (self.status == StatusCode::TOO_MANY_REQUESTS).then_some(match self.code.as_str() {
            OVER_BUDGET => BUDGET_WINDOW,
            NO_SEAT => RETRY_FOR_A_SEAT,
            _ => rates::WINDOW,
        })
    }
}
