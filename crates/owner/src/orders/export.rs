//! Signing and saving a handoff. A setup and a rotation end with the same step.

use std::sync::Arc;

use aegis_codes::Code;
use aegis_store::journal::OrderRecord;
use async_trait::async_trait;

use super::agents::unrevoked;
use crate::agent::Agent;
use crate::entry::Entry;
use crate::error::{Failure, Result, refuse};
use crate::handoff::{HandoffPlan, check_target, save_handoff};
use crate::inventory::SecretId;
use crate::link::agent_rpc;
use crate::road::{
    Doer, Doing, Finding, Means, Plan, Proposal, Signable, StoredStep, Task, Trail, Turn, Words,
};
use crate::view::line;
use crate::{HandoffTarget, Session, StepState};

const KIND: &str = "handoff";

pub(super) async fn propose(
    means: &Means,
    agent: Agent,
    target: &HandoffTarget,
    session: &Session,
) -> Result<Proposal> {
    check_target(target)?;
    let (mut link, state) = unrevoked(means, &agent).await?;
    // A key that was set elsewhere is one that this computer never had.
    let own_key = if state.signer == agent.signer {
        agent.own_key
    } else {
        !means.inventory.has(SecretId::AgentKey(state.signer))?
    };
    let agent = agent.with_key(state.signer, own_key);
    if let Some(since) = agent.connected_at()
        && !own_key
        && !means.inventory.has(SecretId::AgentKey(agent.signer))?
    {
        let message = format!(
            "{} showed on {} that it holds its key, so this computer erased its own copy. A new handoff needs a new key: rotate it.",
            agent.name,
            since.strftime("%-d %B %Y")
        );
        return refuse(Code::KeyErased, message);
    }
    let policy = link.policy(&state.terms).await?;
    let mut secrets = means.keyring.secrets(&link.network, session).await?;
    let handoff = HandoffPlan::new(&agent, target, (policy, state.changes()), &link, &mut secrets)?;
    let proposal =
        Proposal::for_agent(format!("Save the handoff for {}", agent.name), link, agent, Vec::new());
    Ok(Proposal { then: vec![Doing::task(handoff)], secrets: Some(secrets), ..proposal })
}

pub(crate) fn handoff_task(step: &StoredStep) -> Result<Option<Arc<dyn Task>>> {
    Ok(step.read::<HandoffPlan>(KIND)?.map(|handoff| Arc::new(handoff) as _))
}

pub(super) fn only_a_handoff_is_left(order: &OrderRecord) -> bool {
    let left: Vec<_> = order.steps.iter().filter(|step| !step.done).collect();
    matches!(left.as_slice(), [last] if StoredStep::of(last).is_ok_and(|it| it.kind == KIND))
}

#[async_trait]
impl Task for HandoffPlan {
    fn stored(&self) -> Result<StoredStep> {
        StoredStep::new(KIND, self)
    }

    fn doer(&self) -> Doer {
        Doer::Signer
    }

    async fn words(&self, plan: &mut Plan, state: StepState) -> Result<Words> {
        let (agent, target) = (plan.agent(self.agent)?, &self.target);
        let holds = if self.own_key {
            "It holds no signing key"
        } else {
            "It holds the agent's key: give it to the agent only"
        };
        let sentence = format!(
            "Signs the handoff, which moves no money, and saves it as {}. {holds}.",
            target.path.display()
        );
        let instruction = if target.allow_simulation {
            "On your instruction, the agent simulates each action against its account where its tools say \"unknown\"."
        } else {
            "The agent's tools stop at \"unknown\", and you haven't told it to go on, so it won't pay by itself."
        };
        let details = vec![
            line("Message", &self.message),
            line("Agent's RPC", agent_rpc(&plan.link.network)?),
            line("Instruction", instruction),
        ];
        let warnings = if state == StepState::Unsigned { check_target(target)? } else { Vec::new() };
        Ok(Words {
            details,
            warnings,
            to_sign: Some(Signable::Message(self.message.clone())),
            ..Words::new(format!("Sign and save the handoff for {}", agent.name), sentence)
        })
    }

    async fn run(&self, turn: &mut Turn<'_>) -> Result<Option<Finding>> {
        let plan = turn.plan;
        let secrets = plan
            .secrets
            .as_ref()
            .ok_or_else(|| Failure::new(Code::SecretLost, "The agents' keys are locked."))?;
        // A handoff that can't be built again ends its order, which could never finish.
        let package = match self.rebuild(plan.agent(self.agent)?, &plan.link, secrets) {
            Ok(package) => package,
            Err(error) => return Ok(Some(Finding::Failed(error))),
        };
        let signature = turn.signature(&Signable::Message(self.message.clone())).await?;
        turn.outcome
            .handoffs
            .push(save_handoff(&plan.means.records, package, self, (plan.signer(), &signature)).await?);
        Ok(Some(Finding::Done(None)))
    }

    fn trail(&self, _: &Plan) -> Result<Option<Trail>> {
        Ok(Some((Some(self.agent), Entry::new("handoff", "signed and saved a handoff"))))
    }

    fn needs_secrets(&self) -> bool {
        true
    }

    fn spent_secret(&self) -> Option<SecretId> {
        Some(SecretId::RuntimeKey(self.id))
    }

    fn stands(&self) -> bool {
        self.target.path.exists()
    }
}
