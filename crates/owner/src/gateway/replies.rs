//! The gateway's answers, as the agent's tools read them.

use aegis_chain::{Block, ENTRY_POINT};
use aegis_policy::{ActionRequest, Call};
use alloy::primitives::{B256, Bytes, keccak256};
use alloy::sol_types::SolValue;
use serde_json::{Value, json};
use uuid::Uuid;

use crate::diagnosis::{fail, pass};
use crate::readings::Reading;
use crate::{Diagnosis, Explanation, Holding};

/// What came of putting a request to the owner.
#[derive(Debug)]
pub(super) enum Hold {
    Waiting(String),
    Rejected,
    InboxFull,
}

impl Hold {
    pub(super) fn code(&self) -> &'static str {
        match self {
            Self::Waiting(_) => "NEEDS_APPROVAL",
            Self::Rejected => "OWNER_REJECTED",
            Self::InboxFull => "TOO_MANY_HOLDS",
        }
    }

    pub(super) fn json(&self) -> Value {
        match self {
            Self::Waiting(id) => {
                json!({ "id": id, "state": "waiting", "advice": "The owner has it. Ask again until it is allowed, then send it once." })
            }
            Self::Rejected => json!({ "state": "rejected", "advice": "The owner said no. That is final." }),
            Self::InboxFull => {
                json!({ "state": "not_filed", "advice": "Too many of your actions wait already." })
            }
        }
    }
}

pub(super) fn holdings(reading: &Reading) -> Value {
    let Reading { link, view, .. } = reading;
    let gas = view.gas.as_ref().map(|gas| {
        json!({
            "account": gas.account,
            "agentKey": gas.agent_key,
            "deposit": gas.deposit,
            "budgetLeft": gas.budget_left,
            "operationsLeft": gas.operations_left,
        })
    });
    json!({
        "chainId": link.network.chain_id(),
        "account": view.account,
        "state": view.state,
        "holdings": view.assets,
        "budgets": reading.budgets(),
        "resetsAt": view.resets_at,
        "gas": gas,
    })
}

pub(super) fn doctor(
    reading: &Reading,
    diagnosis: Diagnosis,
    permission_id: Option<&str>,
    asset: Option<&str>,
) -> Value {
    let (view, mut checks) = (&reading.view, diagnosis.checks);
    if permission_id.is_some_and(|id| id.parse::<B256>().ok() != Some(reading.state.permission_id)) {
        checks.push(fail(
            "permission",
            "That isn't this account's permission.",
            "Use AEGIS_PERMISSION_ID from the handoff.",
        ));
    }
    if let Some(asset) = asset {
        let is_asked = |holding: &&Holding| {
            let is_coin = asset.eq_ignore_ascii_case("native")
                && holding.address == alloy::primitives::Address::ZERO.to_string();
            is_coin || [&holding.address, &holding.symbol].iter().any(|name| name.eq_ignore_ascii_case(asset))
        };
        checks.push(match view.assets.iter().find(is_asked).filter(|holding| holding.spendable) {
            Some(holding) => pass("asset", format!("The agent may spend {}.", holding.symbol)),
            None => fail("asset", "The agent may not spend that asset.", "Only the owner can change that."),
        });
    }
    let Diagnosis { ready, checks } = Diagnosis::of(checks);
    json!({
        "ready": ready,
        "chainId": reading.link.network.chain_id(),
        "account": view.account,
        "permissionId": view.permission_id,
        "state": view.state,
        "summary": view.summary,
        "checks": checks,
    })
}

/// An `aegis.action-explanation.v1`.
pub(super) fn explanation(
    reading: &Reading,
    request: &ActionRequest,
    block: Block,
    explanation: Explanation,
    hold: Option<Hold>,
) -> Value {
    let rule = explanation.rule.as_deref().map(str::to_uppercase);
    // A request for a new payee is still denied by its own rule while it waits.
    let is_its_own = |hold: &&Hold| !matches!(hold, Hold::Waiting(_));
    let code =
        hold.as_ref().filter(is_its_own).map(Hold::code).or(rule.as_deref()).unwrap_or("POLICY_ALLOWED");
    // A call that fails by itself has broken no limit.
    let decision = if explanation.allowed || code == "CALL_FAILED" { "allowed" } else { "denied" };
    let verdict = json!({
        "code": code,
        "status": if explanation.allowed { "pass" } else { "fail" },
        "subject": "policy",
        "message": explanation.message,
        "attempted": explanation.attempted,
        "limit": explanation.limit,
        "resetsAt": explanation.resets_at,
        "hold": hold.as_ref().map(Hold::json),
    });
    let (readiness, gas) = match reading.view.gas.as_ref().and_then(|gas| gas.operations_left) {
        Some(0) => (
            "not_ready",
            json!({ "code": "GAS_LOW", "status": "fail", "subject": "funding", "message": "There is too little gas for one payment." }),
        ),
        Some(_) => (
            "ready",
            json!({ "code": "GAS_READY", "status": "pass", "subject": "funding", "message": "There is gas for a payment." }),
        ),
        None => (
            "unknown",
            json!({ "code": "GAS_UNKNOWN", "status": "unknown", "subject": "funding", "message": "The fees couldn't be read." }),
        ),
    };
    let trace = json!({ "decision": decision, "checkCodes": [code] });
    let action = |(index, call): (usize, &Call)| json!({ "index": index, "target": call.target, "value": call.value.to_string(), "selector": call.data.get(..4).map(Bytes::copy_from_slice) });
    let calls: Vec<_> =
        request.calls.iter().map(|call| (call.target, call.value, call.data.clone())).collect();
    let mut reply = json!({
        "schemaVersion": "aegis.action-explanation.v1",
        "correlationId": Uuid::new_v4(),
        "requestFingerprint": keccak256((request.chain_id, request.account, request.permission_id, calls).abi_encode()),
        "observedAt": { "chainId": request.chain_id, "blockNumber": block.number.to_string(), "blockHash": block.hash, "timestamp": block.at },
        "accountContext": {
            "account": reading.view.account,
            "generation": null,
            "enforcementMode": "policy_only",
            "evaluator": "account_simulation",
            "support": "supported",
            "entryPoint": ENTRY_POINT,
            "enforcer": reading.view.account,
            "spendResolver": reading.link.contracts.resolver.address,
        },
        "policyDecision": decision,
        "executionReadiness": if explanation.allowed { readiness } else { "not_ready" },
        "policyTraces": { "validation": trace, "execution": trace },
        "resolvedActions": request.calls.iter().enumerate().map(action).collect::<Vec<_>>(),
        "checks": [verdict, gas],
        "discrepancies": [],
    });
    if let (Value::Object(fields), false) = (&mut reply, explanation.allowed) {
        fields.insert("firstBindingCause".into(), verdict);
    }
    reply
}
