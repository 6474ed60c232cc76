//! What an agent may ask of its owner's app. Nothing here signs or changes a limit.

use std::sync::Arc;

use aegis_chain::{Rule, Verdict};
use aegis_codes::Code;
use aegis_gateway::{Desk, LaterQuestion, Question, Refusal, StatusCode};
use aegis_policy::{ActionRequest, Recipients};
use aegis_store::journal::{ActivityKind, ActivityRecord, HoldNote};
use alloy::eips::BlockId;
use alloy::primitives::{Address, B256, keccak256};
use async_trait::async_trait;
use jiff::Timestamp;
use serde_json::{Value, json};
use uuid::Uuid;

use super::later::Relayer;
use super::reads::Reads;
use super::replies::{self, Hold};
use crate::agent::Agent;
use crate::entry::Entry;
use crate::error::{Failure, Result};
use crate::holds::{Held, Holds, MAX_WAITING, explanation, judge, memo_in, own_explanation};
use crate::readings::Reading;
use crate::records::Records;

const MAX_DENIALS: u32 = 1_000;
/// Reports fill only half the inbox, so that a request which the agent puts to its owner finds room.
const MAX_REPORTED_HOLDS: u32 = MAX_WAITING / 2;
/// The same denial is entered once in this many seconds.
const DENIALS_MERGED: i64 = 600;
/// The code, and a trial of the agent's own RPC, which may be the owner's too.
const DOCTOR_CALLS: usize = 2;
const VERDICT_CALLS: usize = 1;

#[derive(Debug)]
pub(super) struct FrontDesk {
    pub(super) records: Arc<Records>,
    pub(super) holds: Arc<Holds>,
    pub(super) reads: Arc<Reads>,
    pub(super) relayer: Arc<dyn Relayer>,
}

#[async_trait]
impl Desk for FrontDesk {
    /// The agent, and the signing key that its handoff was for.
    type Caller = (Uuid, Address);

    async fn identify(&self, key_sha256: [u8; 32]) -> Result<Option<(Uuid, Self::Caller)>, Refusal> {
        let handoff = async { Ok(self.records.journal().await?.handoff_with(B256::new(key_sha256)).await?) };
        Ok(handoff.await.map_err(unavailable)?.map(|caller| (caller.0, caller)))
    }

    async fn answer(&self, (agent, signer): Self::Caller, question: Question) -> Result<Value, Refusal> {
        // A verdict is always the chain's newest, whatever the state's age.
        let newest = matches!(question, Question::Holdings | Question::Doctor { .. });
        let (agent, mut reading) = self.admit((agent, signer), newest).await?;
        match question {
            Question::Holdings => Ok(replies::holdings(&reading)),
            Question::Doctor { permission_id, asset } => {
                self.reads.charge(&reading.link, signer, DOCTOR_CALLS)?;
                let diagnosis = Box::pin(self.reads.diagnose(&agent, &reading)).await.map_err(unavailable)?;
                Ok(replies::doctor(&reading, diagnosis, permission_id.as_deref(), asset.as_deref()))
            }
            Question::Explain(body) => {
                let request = ActionRequest::parse(&body).map_err(|error| invalid(error.to_string()))?;
                check_its_own(&request, &reading, &agent)?;
                self.reads.charge(&reading.link, signer, VERDICT_CALLS)?;
                Box::pin(self.explain(&agent, &mut reading, &request, &body)).await.map_err(unavailable)
            }
            Question::Denied(body) => {
                let report: Value =
                    serde_json::from_slice(&body).map_err(|_| invalid("The body must be JSON."))?;
                let action = report.get("action").filter(|action| action.is_object());
                let action = action.ok_or_else(|| {
                    invalid("`action` must be a JSON object: best of all, the action request.")
                })?;
                let request = as_request(action, &reading, &agent);
                self.reads.charge(&reading.link, signer, VERDICT_CALLS)?;
                Box::pin(self.note_denial(&agent, &mut reading, &request)).await.map_err(unavailable)
            }
        }
    }

    async fn answer_later(&self, caller: Self::Caller, question: LaterQuestion) -> Result<Value, Refusal> {
        Box::pin(self.later(caller, question)).await
    }
}

impl FrontDesk {
    /// The caller's agent, unless its key has ended.
    pub(super) async fn admit(
        &self,
        (agent, signer): (Uuid, Address),
        newest: bool,
    ) -> Result<(Agent, Reading), Refusal> {
        let ended = |why| {
            Refusal::new(StatusCode::FORBIDDEN, "KEY_ENDED", format!("This key has stopped working: {why}."))
        };
        let agent = self
            .records
            .agents_by_id(&[agent])
            .await
            .map_err(unavailable)?
            .pop()
            .ok_or_else(|| ended("its agent was removed"))?;
        let reading = Box::pin(self.reads.agent(&agent, signer, newest)).await.map_err(unavailable)?;
        match &reading.state {
            state if state.revoked => return Err(ended("the permission is revoked")),
            state if state.expired() => return Err(ended("the permission has expired")),
            state if state.signer != signer => return Err(ended("the agent has a newer handoff")),
            _ => {}
        }
        Ok((agent, reading))
    }

    async fn explain(
        &self,
        agent: &Agent,
        reading: &mut Reading,
        request: &ActionRequest,
        body: &[u8],
    ) -> Result<Value> {
        let block = reading.link.rpc.latest_block().await?;
        let verdict = judge(&reading.link, agent, &reading.state, request, block.number.into()).await?;
        let hold = self.put_to_owner(agent, reading, &verdict, body, MAX_WAITING).await?;
        let explanation =
            explanation(&mut reading.link, &verdict, &reading.policy, request.calls.len()).await;
        Ok(replies::explanation(reading, request, block, explanation, hold))
    }

    /// The report only says what to look at. What is kept is the account's own verdict, in our words.
    async fn note_denial(&self, agent: &Agent, reading: &mut Reading, body: &[u8]) -> Result<Value> {
        let request =
            ActionRequest::parse(body).ok().filter(|request| check_its_own(request, reading, agent).is_ok());
        let (mut what, mut text) =
            ("unexplained".to_owned(), "Reported a denial, with no action that could be checked.".to_owned());
        let mut party = None;
        if let Some(request) = request {
            let verdict = judge(&reading.link, agent, &reading.state, &request, BlockId::latest()).await?;
            let explanation =
                own_explanation(&mut reading.link, &verdict, &reading.policy, request.calls.len()).await;
            if let Some(hold) = self.put_to_owner(agent, reading, &verdict, body, MAX_REPORTED_HOLDS).await? {
                return Ok(
                    json!({ "recorded": false, "code": hold.code(), "message": explanation.message, "hold": hold.json() }),
                );
            }
            (what, text) = match explanation.rule {
                Some(rule) => (rule, explanation.message),
                None => ("would_pass".into(), "Reported a denial of an action that would pass now.".into()),
            };
            party = Some(verdict.party).filter(|party| !party.is_zero());
        }
        let now = Timestamp::now();
        let row = ActivityRecord {
            source: format!(
                "denial {} {} {}",
                agent.id,
                now.as_second() / DENIALS_MERGED,
                keccak256(format!("{text}{party:?}"))
            ),
            agent: Some(agent.id),
            kind: ActivityKind::Denial,
            what,
            party,
            ..Entry::new("", text).record(&agent.network, now)
        };
        self.records.journal().await?.note_denial(&row, MAX_DENIALS).await?;
        Ok(json!({ "recorded": true, "code": row.what.to_uppercase(), "message": row.text }))
    }

    /// `None` for a probe, and unless the request lacks the owner's approval, or a recipient that it asks for.
    async fn put_to_owner(
        &self,
        agent: &Agent,
        reading: &mut Reading,
        verdict: &Verdict,
        request: &[u8],
        most: u32,
    ) -> Result<Option<Hold>> {
        let body = serde_json::from_slice::<Value>(request).unwrap_or_default();
        let says = |flag| body.pointer(flag) == Some(&Value::Bool(true));
        let adds_payee = says("/metadata/asksForPayee")
            && verdict.rule == Rule::RecipientNotAllowed
            && matches!(reading.policy.recipients, Recipients::Only(_));
        if says("/metadata/probe") || !(adds_payee || verdict.rule == Rule::NeedsApproval) {
            return Ok(None);
        }
        let most = if adds_payee { MAX_REPORTED_HOLDS } else { most };
        let note = HoldNote { memo: memo_in(request), adds_payee };
        let held = Held { agent, state: &reading.state, verdict, request, note };
        if self.holds.was_rejected(&held).await? {
            return Ok(Some(Hold::Rejected));
        }
        match self.holds.file_hold(&mut reading.link, &held, most).await {
            Err(error) if error.code == Code::TooManyHolds => Ok(Some(Hold::InboxFull)),
            hold => Ok(Some(Hold::Waiting(hold?.id))),
        }
    }
}

/// A reported action may be a whole request, its `calls`, or one call.
fn as_request(action: &Value, reading: &Reading, agent: &Agent) -> Vec<u8> {
    if action.get("account").is_some() {
        return action.to_string().into();
    }
    let field = |names: &[&str], otherwise: &str| {
        names.iter().find_map(|name| action.get(name)).cloned().unwrap_or(otherwise.into())
    };
    let one_call = json!([{ "target": field(&["target", "to"], ""), "value": field(&["value"], "0"), "data": field(&["data"], "0x") }]);
    let request = json!({
        "chainId": reading.link.network.chain_id(),
        "account": agent.account,
        "permissionId": reading.state.permission_id,
        "calls": action.get("calls").unwrap_or(&one_call),
    });
    request.to_string().into()
}

fn check_its_own(request: &ActionRequest, reading: &Reading, agent: &Agent) -> Result<(), Refusal> {
    if (request.chain_id, request.account) == (reading.link.network.chain_id(), agent.account) {
        return Ok(());
    }
    Err(Refusal::new(
        StatusCode::FORBIDDEN,
        "OTHER_AGENT",
        "This key is good for its own account and chain only.",
    ))
}

pub(super) fn invalid(message: impl Into<String>) -> Refusal {
    Refusal::new(StatusCode::BAD_REQUEST, "REQUEST_INVALID", message)
}

/// The message may name the owner's RPC or files, so the agent gets only the code.
pub(super) fn unavailable(error: Failure) -> Refusal {
    let message =
        "The owner's app can't answer right now. That is no verdict: try again, or ask the account itself.";
    Refusal::new(StatusCode::SERVICE_UNAVAILABLE, &error.code.as_str().to_uppercase(), message)
}
