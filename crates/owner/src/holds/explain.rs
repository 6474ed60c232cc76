//! Says in plain words whether an agent's request would pass, and which rule stops it.

use std::path::Path;

use aegis_chain::{Rule, Ruling, Snapshot};
use aegis_codes::Code;
use aegis_policy::{ActionRequest, MAX_FILE_BYTES, Permission, Route};
use aegis_store::private_file;
use alloy::eips::BlockId;
use alloy::primitives::U256;

use super::Holds;
use crate::agent::Agent;
use crate::error::{Result, refuse};
use crate::link::Link;
use crate::{Explanation, Money};

impl Holds {
    pub(crate) async fn explain(&self, agent: &str, request_file: &Path) -> Result<Explanation> {
        let (agent, request) =
            (self.records.own_agent(agent).await?, ActionRequest::parse(&read_request(request_file)?)?);
        let mut link = self.networks.link_to(&agent).await?;
        let state = link.state(agent.account).await?;
        let verdict = judge(&link, &agent, &state, &request, BlockId::latest()).await?;
        let permission = self.records.names(None).await?.on(link.policy(&state.terms).await?);
        Ok(explanation(&mut link, &verdict, &permission, request.calls.len()).await)
    }
}

pub(crate) async fn judge(
    link: &Link,
    agent: &Agent,
    state: &Snapshot,
    request: &ActionRequest,
    block: BlockId,
) -> Result<Ruling> {
    if (request.chain_id, request.account) != (link.network.chain_id(), agent.account) {
        return refuse(
            Code::OtherAccount,
            format!(
                "This request is for {} on chain {}, but {}'s account is {} on chain {}.",
                request.account,
                request.chain_id,
                agent.name,
                agent.account,
                link.network.chain_id()
            ),
        );
    }
    let mut ruling = link.rpc.ruling(request, block).await?;
    if let (Some(rule), Rule::None) = (validation_refusal(request, state), ruling.rule) {
        ruling.verdict.rule = rule;
    }
    Ok(ruling)
}

pub(crate) fn read_request(path: &Path) -> Result<Vec<u8>> {
    Ok(private_file::read(path, MAX_FILE_BYTES as u64)?)
}

/// For text that is kept, or shown unasked. The target may be the agent's own contract, so its words are left out.
pub(crate) async fn own_explanation(
    link: &mut Link,
    ruling: &Ruling,
    permission: &Permission,
    calls: usize,
) -> Explanation {
    let mut ruling = ruling.clone();
    ruling.verdict.target_said = "its target refuses it".into();
    explanation(link, &ruling, permission, calls).await
}

/// What stops a UserOperation before its calls are looked at.
fn validation_refusal(request: &ActionRequest, state: &Snapshot) -> Option<Rule> {
    if request.uses_paymaster {
        return Some(Rule::PaymasterRefused);
    }
    (request.route == Some(Route::Bundler) && state.gas_budget_left.is_zero()).then_some(Rule::GasBudget)
}

pub(crate) async fn explanation(
    link: &mut Link,
    verdict: &Ruling,
    permission: &Permission,
    calls: usize,
) -> Explanation {
    if !verdict.is_over_budget() {
        // One that can't be learned comes in base units.
        let _ = link.asset(verdict.asset).await;
    }
    let reason = verdict.in_words(link.catalog(), permission, calls);
    let money = |(units, text): (U256, String)| Money { units: units.to_string(), text };
    let (attempted, limit) =
        reason.amounts.map(|(attempted, limit)| (money(attempted), money(limit))).unzip();
    Explanation {
        allowed: reason.rule.is_none(),
        rule: reason.rule,
        message: reason.message,
        attempted,
        limit,
        resets_at: verdict.retry_at.map(|at| at.to_string()),
    }
}
