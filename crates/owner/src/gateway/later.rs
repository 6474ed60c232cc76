//! What `aegis-agent` asks beyond the vendor's routes: payees' names, memos, relays and its own freeze.

use std::fmt::Debug;
use std::sync::Arc;

use aegis_chain::UserOperation;
use aegis_codes::Code;
use aegis_gateway::{LaterQuestion, Refusal, StatusCode};
use aegis_policy::{MAX_CALLS, Memo};
use alloy::primitives::{Address, B256};
use async_trait::async_trait;
use serde::Deserialize;
use serde_json::{Value, json};
use uuid::Uuid;

use super::desk::{FrontDesk, invalid, unavailable};
use crate::agent::Agent;
use crate::error::{Failure, Result};
use crate::readings::Reading;

/// For actions that the owner's app hasn't read from the chain, and that may never have happened.
const MAX_UNMATCHED_MEMOS: u32 = 10_000;
const RELAY_CALLS: usize = 1;
const MAX_CALL_DATA_BYTES: usize = 16 * 1024;

/// All that the gateway can have the guardian do. Neither gives it a key, or a transaction of its own choosing.
#[async_trait]
pub(crate) trait Relayer: Debug + Send + Sync {
    /// Gives the transactions that carry it. At most one of them is mined.
    async fn relay(self: Arc<Self>, reading: Reading, operation: UserOperation) -> Result<Vec<B256>>;
    /// Whether the chain shows it stopped. If not, the stop stands until it does.
    async fn freeze(self: Arc<Self>, agent: &Agent) -> Result<bool>;
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Memos {
    transaction: B256,
    memos: Vec<Memo>,
}

impl FrontDesk {
    pub(super) async fn later(
        &self,
        caller: (Uuid, Address),
        question: LaterQuestion,
    ) -> Result<Value, Refusal> {
        let (agent, reading) = self.admit(caller, false).await?;
        match question {
            LaterQuestion::Payees => self.payees(&reading).await.map_err(unavailable),
            LaterQuestion::Memos(body) => self.note_memos(&agent, &body).await,
            LaterQuestion::Relay(body) => self.relay(&agent, reading, &body).await,
            LaterQuestion::Freeze => {
                let is_stopped = self.is_frozen(&agent, &reading).await?
                    || self.relayer.clone().freeze(&agent).await.map_err(unavailable)?;
                Ok(json!({ "frozen": is_stopped }))
            }
            _ => Err(Refusal::no_such_route()),
        }
    }

    /// The shared look may be from before an unfreezing.
    async fn is_frozen(&self, agent: &Agent, reading: &Reading) -> Result<bool, Refusal> {
        if !reading.state.frozen {
            return Ok(false);
        }
        self.reads.charge(&reading.link, reading.state.signer, 1)?;
        Ok(reading.link.state(agent.account).await.map_err(unavailable)?.frozen)
    }

    /// Of the address book, an agent learns only the names of those whom it may pay.
    async fn payees(&self, reading: &Reading) -> Result<Value> {
        let (contacts, listed) =
            (self.records.journal().await?.contacts().await?, reading.policy.recipients.listed());
        let payees = contacts.into_iter().filter(|(address, _)| listed.contains(address));
        let payees = payees.map(|(address, name)| json!({ "address": address.to_string(), "name": name }));
        Ok(json!({ "payees": payees.collect::<Vec<_>>() }))
    }

    async fn note_memos(&self, agent: &Agent, body: &[u8]) -> Result<Value, Refusal> {
        let said = serde_json::from_slice::<Memos>(body).ok().filter(|said| said.memos.len() <= MAX_CALLS);
        let Memos { transaction, memos } = said.ok_or_else(|| {
            let most = Memo::MAX_CHARS;
            invalid(format!(
                "Give a `transaction`, and up to {MAX_CALLS} `memos` of up to {most} characters."
            ))
        })?;
        let noting = async {
            let journal = self.records.journal().await?;
            Ok(journal.note_memos(agent.id, transaction, &memos, MAX_UNMATCHED_MEMOS).await?)
        };
        if noting.await.map_err(unavailable)? {
            return Ok(json!({ "recorded": true }));
        }
        Err(said_to_agent(Failure::new(
            Code::TooManyMemos,
            "The owner's app has yet to read your earlier actions.",
        )))
    }

    async fn relay(&self, agent: &Agent, reading: Reading, body: &[u8]) -> Result<Value, Refusal> {
        let operation = serde_json::from_slice::<UserOperation>(body).ok();
        let operation = operation.filter(|it| it.is_plain() && it.callData.len() <= MAX_CALL_DATA_BYTES);
        let operation = operation.ok_or_else(|| {
            invalid("The body must be a signed UserOperation of v0.6, with no initCode or paymaster, and calls of at most 16 KB.")
        })?;
        if operation.sender != agent.account {
            return Err(Refusal::new(
                StatusCode::FORBIDDEN,
                "OTHER_AGENT",
                "This key is good for its own account only.",
            ));
        }
        self.reads.charge(&reading.link, reading.state.signer, RELAY_CALLS)?;
        if self.is_frozen(agent, &reading).await? {
            return Err(Refusal::new(StatusCode::CONFLICT, "FROZEN", "The agent is frozen."));
        }
        let transactions = self.relayer.clone().relay(reading, operation).await.map_err(said_to_agent)?;
        Ok(json!({ "transactions": transactions }))
    }
}

/// These name no RPC and no file.
fn said_to_agent(error: Failure) -> Refusal {
    match error.code {
        Code::RequestInvalid => invalid(error.message),
        Code::RelayBusy
        | Code::RelayUnderpaid
        | Code::GuardianLow
        | Code::NoGas
        | Code::WouldRevert
        | Code::TooManyMemos => {
            Refusal::new(StatusCode::CONFLICT, &error.code.as_str().to_uppercase(), error.message)
        }
        _ => unavailable(error),
    }
}
