//! Signs a reviewed order step by step. Each signature is in the journal before it leaves the computer.

use std::sync::Arc;

use aegis_chain::{Call, Priced};
use aegis_store::journal::{OrderRecord, OrderState};
use aegis_wallets::{Request, Wallet};
use alloy::consensus::{SignableTransaction, TxEnvelope};
use alloy::eips::Encodable2718;
use alloy::primitives::Signature;

use super::confirm::SignedTransaction;
use super::read_back::Finding;
use super::{Intent, Plan, in_flight};
use crate::error::{Error, Result};
use crate::handoff::HandoffIntent;
use crate::{Order, Outcome, Owner, Session, Stage};

/// One order at a time uses a wallet's nonces on a network.
pub(super) fn sender_lock(order: &OrderRecord) -> String {
    format!("{} on {}", order.owner, order.network)
}

impl Owner {
    pub(super) async fn run(&self, mut plan: Plan, session: &Session) -> Result<Outcome> {
        let mut outcome =
            Outcome { confirmed: true, transactions: Vec::new(), confirmations: 0, handoff: None };
        if plan.order.state == OrderState::Done || plan.intents.is_empty() {
            return Ok(outcome);
        }
        let _sender = session.lock(&self.dir, &sender_lock(&plan.order)).await?;
        self.check_journal_unchanged(&plan).await?;
        let needs_secrets =
            plan.steps().any(|(_, step, intent)| !step.done && matches!(intent, Intent::Handoff(_)));
        if needs_secrets && plan.secrets.is_none() {
            plan.secrets = Some(self.secrets(&plan.link.network, session).await?);
        }
        if !plan.journaled {
            self.begin(&plan).await?;
        }

        let Err(error) = self.run_steps(&plan, &mut outcome, session).await else { return Ok(outcome) };
        // A new order that failed before its first signature leaves no trace.
        if !plan.journaled && outcome.confirmations == 0 {
            self.close(&plan.order, OrderState::Discarded).await?;
            return Err(error.and("Nothing was signed, and no money moved."));
        }
        let still_open = self
            .journal()
            .await?
            .order(plan.order.id)
            .await?
            .is_some_and(|order| order.state == OrderState::Open);
        Err(if still_open {
            error.and("What was done so far is kept, and the order can be resumed.")
        } else {
            error
        })
    }

    /// Another window or command may have worked on this order, or one just like it, since the review.
    async fn check_journal_unchanged(&self, plan: &Plan) -> Result<()> {
        let journal = self.journal().await?;
        let unchanged = if plan.journaled {
            journal.order(plan.order.id).await?.as_ref() == Some(&plan.order)
        } else {
            let twin = journal.latest_order_like(&plan.order.fingerprint).await?;
            twin.is_none_or(|twin| twin.state != OrderState::Open)
        };
        if unchanged { Ok(()) } else { Err(Error::stale("Another Aegis Owner has worked on this order")) }
    }

    /// The agent's key is saved before anything that names it can be signed.
    async fn begin(&self, plan: &Plan) -> Result<()> {
        if let Some(secrets) = &plan.secrets {
            secrets.save()?;
        }
        let new_agent = plan.agents.first().filter(|_| plan.order.kind == Order::SETUP);
        self.journal().await?.begin_order(&plan.order, new_agent).await?;
        if new_agent.is_some() {
            self.retire_outdated(&plan.order, |_, _| true).await?;
        }
        Ok(())
    }

    async fn run_steps(&self, plan: &Plan, outcome: &mut Outcome, session: &Session) -> Result<()> {
        let (journal, id) = (self.journal().await?, plan.order.id);
        for (position, step, intent) in plan.steps().filter(|(_, step, _)| !step.done) {
            let signed = match &step.signed {
                Some(signed) => signed.clone(),
                None => {
                    let signed = self.sign(plan, position, intent, session).await?;
                    journal.note_signed(id, position, &signed).await?;
                    outcome.confirmations += 1;
                    signed
                }
            };
            match intent {
                Intent::Handoff(handoff) => {
                    outcome.handoff = Some(self.deliver(plan, handoff, &signed).await?)
                }
                Intent::Call(_) => {
                    let transaction = SignedTransaction::decode(&signed)?;
                    outcome.transactions.push(transaction.hash.to_string());
                    match self.see_through(plan, position, &transaction, session).await? {
                        Some(Finding::Done) => {}
                        Some(Finding::Failed(error)) => {
                            self.close(&plan.order, OrderState::Failed).await?;
                            return Err(error);
                        }
                        None => {
                            outcome.confirmed = false;
                            return Ok(());
                        }
                    }
                }
            }
            journal.note_done(id, position).await?;
            session.report(Some(position), Stage::Done, "Done.");
        }
        self.close(&plan.order, OrderState::Done).await?;
        match plan.order.kind.as_str() {
            Order::REVOKE => {
                self.retire_outdated(&plan.order, |other, _| other.kind != Order::WITHDRAW).await
            }
            Order::EXPORT => {
                self.retire_outdated(&plan.order, |_, left| matches!(left, [Intent::Handoff(_)])).await
            }
            _ => Ok(()),
        }
    }

    async fn sign(
        &self,
        plan: &Plan,
        position: usize,
        intent: &Intent,
        session: &Session,
    ) -> Result<Vec<u8>> {
        let wallet = self.ready_wallet(plan, position, session).await?;
        let (account, device) = (&plan.owner.account, plan.owner.model.kind().label());
        let ask = || session.report(Some(position), Stage::Signing, format!("Confirm on the {device}."));
        match intent {
            Intent::Handoff(handoff) => {
                self.rebuilt(plan, handoff).await?;
                ask();
                Ok(wallet.sign_message(account, &handoff.message).await?.as_bytes().to_vec())
            }
            Intent::Call(call) => {
                let priced = session.unless_cancelled(still_current(plan, position, call)).await?;
                ask();
                let signature = wallet.sign_transaction(account, &priced.transaction).await?;
                Ok(TxEnvelope::from(priced.transaction.clone().into_signed(signature)).encoded_2718())
            }
        }
    }

    /// The wallet, if it won't refuse any of the steps still to come.
    async fn ready_wallet(&self, plan: &Plan, position: usize, session: &Session) -> Result<Arc<dyn Wallet>> {
        let wallet = self.wallet(plan.owner.model.kind(), !plan.link.network.real_money, session).await?;
        for (_, priced) in plan.priced.range(position..) {
            wallet.check(Request::Transaction(&priced.transaction)).await?;
        }
        Ok(wallet)
    }

    async fn deliver(
        &self,
        plan: &Plan,
        intent: &HandoffIntent,
        signed: &[u8],
    ) -> Result<crate::SavedHandoff> {
        let signature = Signature::from_raw(signed).map_err(|_| {
            Error::new("damaged_data", "The handoff's signature in the journal is malformed.")
        })?;
        self.save_handoff(&self.rebuilt(plan, intent).await?, &intent.target, &signature).await
    }

    /// A handoff that can't be built again ends its order, which could never finish.
    async fn rebuilt(&self, plan: &Plan, intent: &HandoffIntent) -> Result<aegis_handoff::Handoff> {
        let secrets =
            plan.secrets.as_ref().ok_or_else(|| Error::new("secret_lost", "The agents' keys are locked."))?;
        let handoff = intent.rebuild(plan.sole_agent()?, &plan.link, secrets);
        if handoff.is_err() {
            self.close(&plan.order, OrderState::Failed).await?;
        }
        handoff
    }

    /// Discards the other open orders for `order`'s agents whose remaining steps it has made pointless.
    async fn retire_outdated(
        &self,
        order: &OrderRecord,
        pointless: fn(&OrderRecord, &[Intent]) -> bool,
    ) -> Result<()> {
        for other in self.journal().await?.open_orders().await? {
            let left = other.steps.iter().zip(Intent::all_of(&other)?).filter(|(step, _)| !step.done);
            let left: Vec<_> = left.map(|(_, intent)| intent).collect();
            let same_agents =
                other.id != order.id && other.agents.iter().all(|agent| order.agents.contains(agent));
            if same_agents && pointless(&other, &left) && in_flight(&other)?.is_none() {
                self.close(&other, OrderState::Discarded).await?;
            }
        }
        Ok(())
    }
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
