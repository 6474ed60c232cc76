//! Signs a reviewed order step by step. Each signature is in the journal before it leaves the computer.

use std::sync::Arc;

use aegis_chain::{Act, Call, Priced};
use aegis_store::journal::OrderState;
use aegis_wallets::{Request, Wallet};
use alloy::consensus::{SignableTransaction, TxEnvelope};
use alloy::eips::{BlockId, Encodable2718};
use alloy::primitives::{Address, Signature};

use super::confirm::Settled;
use super::plan::{Intent, Plan};
use super::read_back::{Finding, incomplete};
use crate::error::{Error, Result, refuse};
use crate::handoff::{HandoffIntent, Package};
use crate::{Order, Outcome, Owner, SavedHandoff, Session, Stage};

/// One order at a time uses a key's nonces on a network.
pub(super) fn sender_lock(sender: Address, network: &str) -> String {
    format!("{sender} on {network}")
}

impl Owner {
    pub(super) async fn run(&self, mut plan: Plan, session: &Session) -> Result<Outcome> {
        let mut outcome = Outcome::default();
        if plan.order.state == OrderState::Done || plan.intents.is_empty() {
            return Ok(outcome);
        }
        let _sender = session.lock(&self.dir, &sender_lock(plan.order.owner, &plan.order.network)).await?;
        self.check_journal_unchanged(&plan).await?;
        let needs_secrets = plan.steps().any(|(_, step, intent)| {
            !step.done && matches!(intent, Intent::Handoff(_) | Intent::SessionFile(_))
        });
        if needs_secrets && plan.secrets.is_none() {
            plan.secrets = Some(self.secrets(&plan.link.network, session).await?);
        }
        if !plan.journaled {
            self.begin(&plan).await?;
        }

        self.replace(&mut plan, &mut outcome, session).await?;
        let Err(error) = self.run_steps(&plan, &mut outcome, session).await else { return Ok(outcome) };
        let Some(order) = self.journal().await?.order(plan.order.id).await? else { return Err(error) };
        // A new order that failed before its first signature leaves no trace.
        if !plan.journaled && order.steps.iter().all(|step| step.signed.is_none() && !step.done) {
            self.close(&order, OrderState::Discarded).await?;
            plan.secrets
                .iter()
                .flat_map(|secrets| secrets.added())
                .try_for_each(|id| self.erase_secret(id))?;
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
                    "ended_elsewhere",
                    "Another Aegis Owner has ended this order since the review. Nothing was repeated: check the agent.",
                );
            }
            current.as_ref() == Some(&plan.order)
        } else {
            let twin = journal.latest_order_like(&plan.order.fingerprint).await?;
            twin.is_none_or(|twin| twin.state != OrderState::Open)
        };
        if unchanged { Ok(()) } else { Err(Error::stale("Another Aegis Owner has worked on this order")) }
    }

    /// An agent's key is saved before anything that names it can be signed.
    async fn begin(&self, plan: &Plan) -> Result<()> {
        if let Some(secrets) = &plan.secrets {
            secrets.save()?;
        }
        let new_agent = plan.agents.first().filter(|_| plan.order.kind == Order::SETUP);
        self.journal().await?.begin_order(&plan.order, new_agent).await?;
        if new_agent.is_some() {
            self.write_roster().await?;
            self.retire_outdated(&plan.order).await?;
        }
        Ok(())
    }

    async fn run_steps(&self, plan: &Plan, outcome: &mut Outcome, session: &Session) -> Result<()> {
        let mut leftovers = Vec::new();
        for (position, _, intent) in plan.steps().filter(|(_, step, _)| !step.done) {
            let finding = match (intent, intent.act(&plan.link)?) {
                (Intent::Bundle(operation), _) => {
                    Box::pin(self.bundler_step(plan, position, operation, outcome, session)).await?
                }
                (Intent::Service { request }, _) => {
                    Box::pin(self.service_step(plan, position, request, outcome, session)).await?
                }
                (Intent::SessionFile(file), _) => {
                    outcome.sessions.push(file.save(plan)?);
                    Some(Finding::Done(None))
                }
                (_, Some(act)) if intent.is_guardians() => {
                    Box::pin(self.guardian_step(plan, position, intent, &act, outcome, session)).await?
                }
                (_, act) => Box::pin(self.owner_step(plan, position, intent, act, outcome, session)).await?,
            };
            match finding {
                Some(Finding::Done(block)) => {
                    self.leave_trail(plan, position, intent, block.and(outcome.transactions.last())).await?;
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
                return refuse("too_late", "The transaction was mined before its cancellation.");
            }
        }
        self.close(&plan.order, OrderState::Done).await?;
        if !leftovers.is_empty() {
            return Err(incomplete(&leftovers).and("All else that it was for is done."));
        }
        self.retire_outdated(&plan.order).await
    }

    /// `None` if a transaction is sent but not confirmed yet.
    async fn owner_step(
        &self,
        plan: &Plan,
        position: usize,
        intent: &Intent,
        act: Option<Act>,
        outcome: &mut Outcome,
        session: &Session,
    ) -> Result<Option<Finding>> {
        let signed = match plan.order.steps.get(position).and_then(|step| step.signed.clone()) {
            Some(signed) => signed,
            None => {
                let signed = self.sign(plan, position, intent, session).await?;
                self.journal().await?.note_signed(plan.order.id, position, &signed).await?;
                outcome.confirmations += 1;
                // From here on a stop that waits would only get in its way. A rotation must be mined first.
                if let Some(Act::Unfreeze(accounts)) = &act {
                    let (order, accounts) = (&plan.order, Vec::from_iter(accounts.iter().map(|it| it.0)));
                    self.stops.release(&order.network, order.owner, &accounts, order.created_at);
                }
                signed
            }
        };
        match (intent, act) {
            (Intent::Handoff(handoff), _) => {
                outcome.handoffs.push(self.deliver(plan, handoff, &signed).await?)
            }
            (Intent::Call(_), Some(act)) => {
                let settled = self.see_through(plan, position, &signed, &act, outcome, session).await?;
                return finding(plan, outcome.transactions.last().map_or("", String::as_str), &act, settled)
                    .await;
            }
            _ => {}
        }
        Ok(Some(Finding::Done(None)))
    }

    async fn sign(
        &self,
        plan: &Plan,
        position: usize,
        intent: &Intent,
        session: &Session,
    ) -> Result<Vec<u8>> {
        let wallet = self.ready_wallet(plan, position, session).await?;
        let (account, device) = (&plan.wallet()?.account, wallet.model().kind().label());
        let ask = || session.report(Some(position), Stage::Signing, format!("Confirm on the {device}."));
        let message = match intent {
            Intent::Call(call) => {
                let priced = session.unless_cancelled(still_current(plan, position, call)).await?;
                ask();
                let signature = wallet.sign_transaction(account, &priced.transaction).await?;
                return Ok(TxEnvelope::from(priced.transaction.clone().into_signed(signature)).encoded_2718());
            }
            Intent::Operation(operation) => {
                self.note_grant_signing(plan, operation).await?;
                let hash = operation.hash();
                session.report(
                    Some(position),
                    Stage::Signing,
                    format!("Confirm on the {device}, if it shows {hash}."),
                );
                return Ok(wallet.sign_hash(account, hash).await?.as_bytes().to_vec());
            }
            Intent::Handoff(handoff) => self.rebuilt(plan, handoff).await.map(|_| &handoff.message)?,
            _ => plan.messages.get(&position).ok_or_else(|| Error::stale("This step has changed"))?,
        };
        ask();
        Ok(wallet.sign_message(account, message).await?.as_bytes().to_vec())
    }

    /// The wallet, if it won't refuse any of the steps still to come.
    async fn ready_wallet(&self, plan: &Plan, position: usize, session: &Session) -> Result<Arc<dyn Wallet>> {
        let wallet = self.wallet(plan.wallet()?.model.kind(), !plan.link.network.real_money, session).await?;
        for (_, priced) in plan.priced.range(position..) {
            wallet.check(Request::Transaction(&priced.transaction)).await?;
        }
        Ok(wallet)
    }

    async fn deliver(&self, plan: &Plan, intent: &HandoffIntent, signed: &[u8]) -> Result<SavedHandoff> {
        let signature = Signature::from_raw(signed).map_err(|_| {
            Error::new("damaged_data", "The handoff's signature in the journal is malformed.")
        })?;
        self.save_handoff(self.rebuilt(plan, intent).await?, intent, (plan.order.owner, &signature)).await
    }

    /// A handoff that can't be built again ends its order, which could never finish.
    async fn rebuilt(&self, plan: &Plan, intent: &HandoffIntent) -> Result<Package> {
        let secrets =
            plan.secrets.as_ref().ok_or_else(|| Error::new("secret_lost", "The agents' keys are locked."))?;
        let handoff = intent.rebuild(plan.agent(intent.agent)?, &plan.link, secrets);
        if handoff.is_err() {
            self.close(&plan.order, OrderState::Failed).await?;
        }
        handoff
    }
}

/// What became of an owner's transaction. Unlike the guardian's, it is never made again unasked.
async fn finding(plan: &Plan, hash: &str, act: &Act, settled: Settled) -> Result<Option<Finding>> {
    let (code, message) = match settled {
        Settled::Unconfirmed => return Ok(None),
        Settled::Succeeded(finding) => return Ok(Some(finding)),
        Settled::Cancelled => return Ok(Some(Finding::Cancelled)),
        Settled::Refused(error) => return Err(error),
        // An agent that spends meanwhile can make a sweep revert. That must not spare it its revocation.
        Settled::Reverted if plan.order.kind == Order::REVOKE && matches!(act, Act::Foreign(_)) => {
            let problem = format!("its transaction {hash} failed, so give it again");
            return Ok(Some(Finding::Incomplete(None, vec![problem])));
        }
        Settled::Reverted => {
            ("reverted", format!("The transaction {hash} failed on the chain. Only its fee was spent."))
        }
        Settled::Replaced => (
            "replaced",
            format!(
                "Another transaction from your wallet seems to have taken the place of {hash}. \
                 Nothing is repeated by itself: check the agent, then give the order again if it is still needed."
            ),
        ),
    };
    // A rival's deployment makes ours revert, and serves just as well.
    if let Act::Deploy(contract) = act
        && contract.is_deployed(&plan.link.rpc, BlockId::latest()).await?
    {
        return Ok(Some(Finding::Done(None)));
    }
    Ok(Some(Finding::Failed(Error::new(code, message))))
}

/// The reviewed transaction, if the chain would still take it.
async fn still_current<'a>(plan: &'a Plan, position: usize, call: &Call) -> Result<&'a Priced> {
    let priced = plan.priced.get(&position).filter(|priced| Call::of(&priced.transaction) == *call);
    let priced = priced.ok_or_else(|| Error::stale("This step has changed"))?;
    let rpc = &plan.link.rpc;
    let (nonce, fees) = tokio::try_join!(rpc.next_nonce(plan.order.owner), rpc.fees())?;
    // A lower nonce only means that this node lags behind the step before.
    if nonce > priced.transaction.nonce {
        return Err(Error::stale("Your wallet has sent another transaction"));
    }
    if fees.base > priced.transaction.max_fee_per_gas {
        return Err(Error::stale("Network fees have more than doubled"));
    }
    Ok(priced)
}
