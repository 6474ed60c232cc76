//! Carries out a reviewed order, step by step.

use aegis_codes::Code;
use aegis_store::data_dir::DataDir;
use aegis_store::journal::{ActivityRecord, OrderState, StepRecord};
use alloy::primitives::Address;
use jiff::Timestamp;

use super::Road;
use super::author::{Finding, Meaning, Task, incomplete};
use super::confirm::Settled;
use super::plan::Plan;
use super::step::{Doing, Step, unknown_step};
use super::words::Signable;
use crate::agent::Agent;
use crate::error::{Failure, Result, refuse};
use crate::{Outcome, Session, Stage};

/// One order at a time uses a key's nonces on a network.
pub(crate) fn sender_lock(sender: Address, network: &str) -> String {
    format!("{sender} on {network}")
}

/// One step's turn to run.
#[derive(Debug)]
pub(crate) struct Turn<'a> {
    pub(super) dir: &'a DataDir,
    pub(crate) plan: &'a Plan,
    pub(crate) position: usize,
    pub(super) step: &'a Step,
    /// As it was when the order was reviewed.
    pub(crate) record: &'a StepRecord,
    pub(crate) outcome: &'a mut Outcome,
    pub(crate) session: &'a Session,
}

impl Road {
    pub(super) async fn run(&self, mut plan: Plan, session: &Session) -> Result<Outcome> {
        let mut outcome = Outcome::default();
        if plan.order.state == OrderState::Done || plan.steps.is_empty() {
            return Ok(outcome);
        }
        let _sender = session.lock(&self.dir, &sender_lock(plan.order.owner, &plan.order.network)).await?;
        let _cosigner = match &plan.safe {
            Some(safe) => {
                Some(session.lock(&self.dir, &sender_lock(safe.cosigner, &plan.order.network)).await?)
            }
            None => None,
        };
        self.check_journal_unchanged(&plan).await?;
        let needs_secrets = plan
            .steps()
            .any(|(_, record, step)| !record.done && step.task().is_some_and(Task::needs_secrets));
        if needs_secrets && plan.secrets.is_none() {
            plan.secrets = Some(self.means.keyring.secrets(&plan.link.network, session).await?);
        }
        if !plan.journaled {
            self.begin(&plan).await?;
        }

        plan.replace(&mut outcome, session).await?;
        let Err(error) = self.run_steps(&plan, &mut outcome, session).await else { return Ok(outcome) };
        let Some(order) = self.journal().await?.order(plan.order.id).await? else { return Err(error) };
        // A new order that failed before its first signature leaves no trace.
        if !plan.journaled && order.steps.iter().all(|step| step.signed.is_none() && !step.done) {
            self.close(&order, OrderState::Discarded).await?;
            plan.secrets
                .iter()
                .flat_map(|secrets| secrets.added())
                .try_for_each(|id| self.means.keyring.erase(id))?;
            return Err(error.and("Nothing was signed, and no money moved."));
        }
        let resumable = order.state == OrderState::Open;
        Err(if resumable {
            error.and("What was done so far is kept, and the order can be resumed.")
        } else {
            error
        })
    }

    /// Another window or command may have worked on this order, or one just like it, since the review.
    async fn check_journal_unchanged(&self, plan: &Plan) -> Result<()> {
        let journal = self.journal().await?;
        let unchanged = if plan.journaled {
            let current = journal.order(plan.order.id).await?;
            // Not stale: planned afresh, it would be done a second time.
            if current.as_ref().is_some_and(|order| order.state != OrderState::Open) {
                return refuse(
                    Code::EndedElsewhere,
                    "Another Aegis Owner has ended this order since the review. Nothing was repeated: check the agent.",
                );
            }
            current.as_ref() == Some(&plan.order)
        } else {
            let twin = journal.latest_order_like(&plan.order.fingerprint).await?;
            // Salts are counted, so two setups that are planned at once get one address.
            let others = self.means.records.own_agents_on(&plan.order.network).await?;
            let is_taken =
                |agent: &Agent| others.iter().any(|it| it.account == agent.account && it.id != agent.id);
            twin.is_none_or(|twin| twin.state != OrderState::Open) && !plan.agents.iter().any(is_taken)
        };
        if unchanged { Ok(()) } else { Err(Failure::stale("Another Aegis Owner has worked on this order")) }
    }

    /// An agent's key is saved before anything that names it can be signed.
    async fn begin(&self, plan: &Plan) -> Result<()> {
        if let Some(secrets) = &plan.secrets {
            secrets.save()?;
        }
        let new_agent = plan.agents.first().filter(|_| self.author.creates_agent(&plan.order));
        let deployment = new_agent.and_then(Agent::stored_deployment);
        self.journal()
            .await?
            .begin_order_on(&plan.order, new_agent.map(|it| &it.record), deployment.as_deref())
            .await?;
        tracing::info!(order = %plan.order.id, kind = plan.order.kind, network = plan.order.network, "order begun");
        if new_agent.is_some() {
            self.means.roster.write().await?;
            self.retire_outdated(&plan.order).await?;
        }
        Ok(())
    }

    async fn run_steps(&self, plan: &Plan, outcome: &mut Outcome, session: &Session) -> Result<()> {
        let mut leftovers = Vec::new();
        for (position, record, step) in plan.steps().filter(|(_, record, _)| !record.done) {
            let mut turn = Turn { dir: &self.dir, plan, position, step, record, outcome, session };
            let finding = match Box::pin(turn.take()).await {
                // A stale review is given again at once, and the next one wouldn't know of them.
                Err(error) if !leftovers.is_empty() => return Err(incomplete(&leftovers).and(&error.message)),
                finding => finding?,
            };
            tracing::info!(order = %plan.order.id, position, doer = ?step.doer(), last = ?outcome.transactions.last(), is_done = matches!(finding, Some(Finding::Done(_))), "step ended");
            match finding {
                Some(Finding::Done(block)) => {
                    leave_trail(plan, position, step, block.and(outcome.transactions.last())).await?;
                    self.journal().await?.note_done(plan.order.id, position, block).await?
                }
                Some(Finding::Incomplete(block, problems)) => {
                    leftovers.extend(problems);
                    self.journal().await?.note_done(plan.order.id, position, block).await?
                }
                Some(Finding::Cancelled) => {
                    outcome.cancelled = true;
                    return self.close(&plan.order, OrderState::Discarded).await;
                }
                Some(Finding::Failed(error)) => {
                    self.close(&plan.order, OrderState::Failed).await?;
                    return Err(error);
                }
                None => {
                    outcome.confirmed = false;
                    return Ok(());
                }
            }
            session.report(Some(position), Stage::Done, "Done.");
            if plan.is_cancelling() {
                return refuse(Code::TooLate, "The transaction was mined before its cancellation.");
            }
        }
        self.close(&plan.order, OrderState::Done).await?;
        if !leftovers.is_empty() {
            return Err(incomplete(&leftovers).and("All else that it was for is done."));
        }
        self.retire_outdated(&plan.order).await
    }
}

impl Turn<'_> {
    pub(crate) fn report(&self, stage: Stage, message: impl Into<String>) {
        self.session.report(Some(self.position), stage, message);
    }

    /// `None` if it is sent but not confirmed yet.
    async fn take(&mut self) -> Result<Option<Finding>> {
        let (plan, step) = (self.plan, self.step);
        if let Some(task) = step.task() {
            return task.run(self).await;
        }
        if let Doing::Cosigning = step.action {
            return self.wait_for_cosigners().await;
        }
        let act = step.act()?.ok_or_else(unknown_step)?;
        match &step.action {
            Doing::Call(call) => {
                let meaning = plan.meaning(act)?;
                let signed = self.signed_transaction(call, meaning.as_ref()).await?;
                let settled = self.see_through(&signed, meaning.as_ref()).await?;
                self.finding(meaning.as_ref(), settled).await
            }
            Doing::Statement { .. } => {
                if self.record.signed.is_none() {
                    let message = plan
                        .messages
                        .get(&self.position)
                        .ok_or_else(|| Failure::stale("This step has changed"))?;
                    self.signature(&Signable::Message(message.clone())).await?;
                    // One co-signer decides nothing.
                    if plan.safe.is_none() {
                        plan.meaning(act)?.on_signed(plan);
                    }
                }
                Ok(Some(Finding::Done(None)))
            }
            Doing::SafeCall(_) => Box::pin(self.wait_for_safe(act)).await,
            Doing::Relay { statement, page } if plan.safe.is_some() => {
                Box::pin(self.relay_cosigned(act, statement, page.as_ref().map(|page| page.end))).await
            }
            Doing::Relay { .. } => {
                let relay = plan.relay_of(step).await;
                self.send_as_guardian(act, |_| relay).await
            }
            Doing::Errand(call) => self.send_as_guardian(act, |_| Ok(call.clone())).await,
            Doing::Task(_) | Doing::Cosigning => Err(unknown_step()),
        }
    }

    /// What became of an owner's transaction. Unlike the guardian's, it is never made again unasked.
    async fn finding(&self, meaning: &dyn Meaning, settled: Settled) -> Result<Option<Finding>> {
        let hash = self.outcome.transactions.last().map_or("", String::as_str);
        let (code, message) = match settled {
            Settled::Unconfirmed => return Ok(None),
            Settled::Succeeded(finding) => return Ok(Some(finding)),
            Settled::Cancelled => return Ok(Some(Finding::Cancelled)),
            Settled::Refused(error) => return Err(error),
            Settled::Reverted if meaning.may_fail(self.plan) => {
                let problem = format!("its transaction {hash} failed, so give it again");
                return Ok(Some(Finding::Incomplete(None, vec![problem])));
            }
            Settled::Reverted => (
                Code::Reverted,
                format!("The transaction {hash} failed on the chain. Only its fee was spent."),
            ),
            Settled::Replaced => (
                Code::Replaced,
                format!(
                    "Another transaction from your wallet seems to have taken the place of {hash}. \
                 Nothing is repeated by itself: check the agent, then give the order again if it is still needed."
                ),
            ),
        };
        // A rival's deployment makes ours revert, and serves just as well.
        if self.step.has_run(&self.plan.link).await? {
            return Ok(Some(Finding::Done(None)));
        }
        Ok(Some(Finding::Failed(Failure::new(code, message))))
    }
}

async fn leave_trail(plan: &Plan, position: usize, step: &Step, hash: Option<&String>) -> Result<()> {
    let trail = match (&step.action, plan.meaning_of(step)?) {
        (Doing::Task(task), _) => task.trail(plan)?,
        (Doing::Statement { .. }, _) | (_, None) => None,
        (_, Some(meaning)) => meaning.trail(plan).await?,
    };
    let Some((agent, entry)) = trail else { return Ok(()) };
    let row = ActivityRecord {
        source: ActivityRecord::step_source(plan.order.id, position),
        agent,
        transaction: hash.and_then(|hash| hash.parse().ok()),
        ..entry.record(&plan.order.network, Timestamp::now())
    };
    Ok(plan.journal().await?.note_activity(&row).await?)
}
