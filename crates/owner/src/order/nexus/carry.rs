//! Getting a signed operation onto the chain, and reading back what it did.

use std::time::Duration;

use aegis_chain::Call;
use aegis_nexus::{Bundler, Deed, Fate, Operation};
use alloy::consensus::TxEip1559;
use alloy::primitives::{Address, Signature, U256};
use tokio::time::{sleep, timeout};

use crate::elsewhere::Details;
use crate::error::{Error, Result, refuse};
use crate::link::Link;
use crate::order::plan::{Intent, Plan, unknown_step};
use crate::order::read_back::Finding;
use crate::{Outcome, Owner, Session, Stage};

const POLL: Duration = Duration::from_millis(500);
const WITHOUT_IT: &str =
    "To have the guardian carry it, choose \"Send it with no bundler\" (--signing direct).";

/// The most that the guardian will pay. With no signature yet, the transaction can't be simulated.
pub(in crate::order) async fn carrying_fee(link: &Link, operation: &Operation) -> Result<U256> {
    let gas = operation.handle_ops_gas();
    let transaction = TxEip1559 {
        gas_limit: gas.saturating_add(gas / 4),
        max_fee_per_gas: link.rpc.fees().await?.max_per_gas(),
        input: operation.call_data.clone(),
        ..TxEip1559::default()
    };
    Ok(link.rpc.with_max_fee(transaction).await?.max_fee)
}

impl Owner {
    /// Before it is signed, so that a stop knows to void it even if its order is discarded.
    pub(in crate::order) async fn note_grant_signing(
        &self,
        plan: &Plan,
        operation: &Operation,
    ) -> Result<()> {
        let mut other =
            self.other_by_id(plan.other()?.ok_or_else(unknown_step)?.id).await?.ok_or_else(unknown_step)?;
        if let (Some(_), Details::Nexus { signed, .. }) = (operation.deed()?.grant(), &mut other.details) {
            *signed = Some(operation.nonce);
            self.save_other(&other).await?;
        }
        Ok(())
    }

    /// From the journal, which has those of this run too.
    pub(in crate::order) async fn operation_signature(
        &self,
        plan: &Plan,
        operation: &Operation,
    ) -> Result<Signature> {
        let steps =
            self.journal().await?.order(plan.order.id).await?.map(|order| order.steps).unwrap_or_default();
        let signs_it = |intent: &Intent| matches!(intent, Intent::Operation(it) if **it == *operation);
        let signed = steps.iter().zip(&plan.intents).find(|(_, intent)| signs_it(intent));
        let signature = signed.and_then(|(step, _)| Signature::from_raw(step.signed.as_deref()?).ok());
        signature.ok_or_else(|| {
            Error::new("damaged_data", "An operation's signature in the journal is missing or malformed.")
        })
    }

    /// `None` if it is sent but not confirmed yet.
    pub(in crate::order) async fn bundler_step(
        &self,
        plan: &Plan,
        position: usize,
        operation: &Operation,
        outcome: &mut Outcome,
        session: &Session,
    ) -> Result<Option<Finding>> {
        let (rpc, signature) = (&plan.link.rpc, self.operation_signature(plan, operation).await?);
        if operation.fate(rpc).await? == Fate::Waiting {
            session.report(Some(position), Stage::Sending, "Sending it to the bundler.");
            let Some(url) = &plan.link.network.bundler else {
                return refuse(
                    "bundler_refused",
                    format!("The network has no bundler any more. {WITHOUT_IT}"),
                );
            };
            let sent =
                async { Bundler::connect(rpc.chain_id(), url).await?.send(operation, &signature).await };
            match sent.await {
                Ok(()) | Err(aegis_nexus::Error::ReplyLost(_)) => {}
                Err(_) if operation.fate(rpc).await? != Fate::Waiting => {}
                Err(error) => return refuse("bundler_refused", format!("{error} {WITHOUT_IT}")),
            }
        }
        session.report(
            Some(position),
            Stage::Confirming,
            format!("Waiting for {} to confirm it.", plan.link.network.label),
        );
        let settled = async {
            loop {
                let mined = match operation.fate(rpc).await {
                    Ok(Fate::Succeeded { block, transaction } | Fate::Failed { block, transaction }) => {
                        Some(Some((block, transaction)))
                    }
                    Ok(Fate::NonceUsed) => Some(None),
                    Ok(Fate::Waiting) | Err(_) => None,
                };
                if let Some(mined) = mined
                    && let Ok(finding) =
                        self.read_back_foreign(plan, &operation.call(), mined.map(|it| it.0)).await
                {
                    outcome.transactions.extend(mined.map(|(_, transaction)| transaction.to_string()));
                    return finding;
                }
                sleep(POLL).await;
            }
        };
        Ok(session
            .cancel
            .run_until_cancelled(timeout(session.patience, Box::pin(settled)))
            .await
            .and_then(Result::ok))
    }

    /// `handleOps` succeeds even where its operation fails, so the account itself is looked at.
    pub(in crate::order) async fn nexus_problems(
        &self,
        plan: &Plan,
        deed: &Deed,
        call: &Call,
    ) -> Result<Vec<String>> {
        let id = plan.other()?.ok_or_else(unknown_step)?.id;
        let mut other = self.other_by_id(id).await?.ok_or_else(unknown_step)?;
        let operation = plan.intents.iter().find_map(|intent| match intent {
            Intent::Operation(operation) if operation.call() == *call => Some(operation),
            _ => None,
        });
        if let Some(operation) = operation
            && operation.fate(&plan.link.rpc).await? == Fate::Waiting
        {
            return Err(Error::stale("The RPC has fallen behind"));
        }
        if let (Some((_, grant)), Details::Nexus { grants, .. }) = (deed.grant(), &mut other.details)
            && !grants.contains(grant)
        {
            grants.push(grant.clone());
            self.save_other(&other).await?;
        }
        let mut link = plan.link.clone();
        if let Deed::Withdraw(withdrawal) = deed {
            link.learn_assets(withdrawal.tokens.iter().map(|(token, _)| *token).collect()).await;
        }
        let state = other.nexus_state(&link).await?;
        let (as_ordered, problem) = match deed {
            Deed::Create { owner, .. } => {
                self.note_read(&other, String::new()).await?;
                (state.owner == *owner, "has another owner")
            }
            Deed::Deposit { .. } => (true, ""),
            Deed::Install { module, first: None } => {
                (state.modules.contains(module), "doesn't have the module")
            }
            Deed::Install { module, first: Some(grant) } | Deed::Enable { module, grant, .. } => {
                (state.session(*module, grant.permission_id()).is_some(), "doesn't have the session")
            }
            Deed::Remove { sessions } => (
                sessions.iter().all(|&(module, id)| state.session(module, id).is_none()),
                "still has the session",
            ),
            Deed::RemoveAll { .. } => (state.sessions.is_empty(), "still has sessions"),
            Deed::Withdraw(_) => {
                // What was kept back for a bundler's fee stays, as the review said.
                let paid_a_fee = match operation {
                    Some(it) if !it.max_cost().is_zero() => {
                        matches!(it.fate(&link.rpc).await?, Fate::Succeeded { .. })
                    }
                    _ => false,
                };
                let coin = (!paid_a_fee).then_some((Address::ZERO, state.coin.saturating_add(state.deposit)));
                return Ok(plan
                    .still_held(&other, &state.tokens.iter().copied().chain(coin).collect::<Vec<_>>())
                    .await);
            }
        };
        Ok((!as_ordered).then(|| format!("{} {problem}", other.name)).into_iter().collect())
    }
}
