//! An operation's steps: the owner signs it, and then the guardian or a bundler gets it onto the chain.

use std::time::Duration;

use aegis_chain::Act;
use aegis_codes::Code;
use aegis_nexus::{Bundler, Deed, Fate, Operation};
use aegis_store::journal::{OrderRecord, StepRecord};
use alloy::consensus::TxEip1559;
use alloy::primitives::{Signature, U256};
use async_trait::async_trait;
use tokio::time::{sleep, timeout};

use super::NexusDetails;
use super::calls::NexusCall;
use crate::accounts::elsewhere::finding_for;
use crate::error::{Failure, Result, refuse};
use crate::link::Link;
use crate::road::{
    Doer, Doing, Finding, Meaning, Payer, Plan, Signable, StoredStep, Task, Trail, Turn, Words, unknown_step,
};
use crate::view::line;
use crate::{Stage, StepState};

const POLL: Duration = Duration::from_millis(500);
const WITHOUT_IT: &str =
    "To have the guardian carry it, choose \"Send it with no bundler\" (--signing direct).";
const CARRIES: &str =
    "It goes straight to the EntryPoint, with no bundler. The guardian pays the fee, and can change nothing.";

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum Leg {
    Sign,
    /// By the guardian, through `handleOps`.
    Carry,
    Bundle,
}

impl Leg {
    fn kind(self) -> &'static str {
        match self {
            Self::Sign => "operation",
            Self::Carry => "carry",
            Self::Bundle => "bundle",
        }
    }
}

#[derive(Debug)]
pub(super) struct OperationStep {
    leg: Leg,
    operation: Box<Operation>,
}

impl OperationStep {
    pub(super) fn read(step: &StoredStep) -> Result<Option<Self>> {
        let read = |leg: Leg| Ok(step.read(leg.kind())?.map(|operation| Self { leg, operation }));
        [Leg::Sign, Leg::Carry, Leg::Bundle].into_iter().find_map(|leg| read(leg).transpose()).transpose()
    }
}

pub(super) fn signed_then(leg: Leg, operation: Box<Operation>) -> Vec<Doing> {
    [Leg::Sign, leg].map(|leg| Doing::task(OperationStep { leg, operation: operation.clone() })).into()
}

/// Each with the step that signs it.
pub(super) fn operations_in(order: &OrderRecord) -> impl Iterator<Item = (&StepRecord, Box<Operation>)> {
    order
        .steps
        .iter()
        .filter_map(|record| Some((record, StoredStep::of(record).ok()?.read(Leg::Sign.kind()).ok()??)))
}

#[async_trait]
impl Task for OperationStep {
    fn stored(&self) -> Result<StoredStep> {
        StoredStep::new(self.leg.kind(), &self.operation)
    }

    fn doer(&self) -> Doer {
        match self.leg {
            Leg::Sign => Doer::Signer,
            Leg::Carry => Doer::Guardian,
            Leg::Bundle => Doer::Courier,
        }
    }

    async fn words(&self, plan: &mut Plan, _: StepState) -> Result<Words> {
        match self.leg {
            Leg::Sign => operation_words(plan, &self.operation).await,
            Leg::Carry => Ok(Words::new("The guardian sends it", CARRIES)),
            Leg::Bundle => Ok(bundler_words(plan, &self.operation)),
        }
    }

    async fn run(&self, turn: &mut Turn<'_>) -> Result<Option<Finding>> {
        let operation = &self.operation;
        match self.leg {
            Leg::Sign => sign(turn, operation).await.map(|()| Some(Finding::Done(None))),
            Leg::Carry => {
                let signature = signature_of(turn.plan, operation).await;
                let call = |guardian| Ok(operation.handle_ops(&signature?, guardian));
                turn.send_as_guardian(Act::Foreign(operation.call()), call).await
            }
            Leg::Bundle => bundle(turn, operation).await,
        }
    }

    fn trail(&self, plan: &Plan) -> Result<Option<Trail>> {
        let call = NexusCall::decode(plan, self.operation.call())?;
        Ok((self.leg != Leg::Sign).then(|| call.entry(&plan.link)))
    }

    async fn has_run(&self, link: &Link) -> Result<bool> {
        Ok(self.leg == Leg::Sign
            || !aegis_nexus::is_unused(&link.rpc, self.operation.account, self.operation.nonce).await?)
    }

    /// With no signature yet, the transaction can't be simulated.
    async fn guardians_fee(&self, link: &Link) -> Result<U256> {
        let gas = self.operation.handle_ops_gas();
        let transaction = TxEip1559 {
            gas_limit: gas.saturating_add(gas / 4),
            max_fee_per_gas: link.rpc.fees().await?.max_per_gas(),
            input: self.operation.call_data.clone(),
            ..TxEip1559::default()
        };
        Ok(link.rpc.with_max_fee(transaction).await?.max_fee)
    }

    fn couriers_fee(&self) -> Option<U256> {
        (self.leg == Leg::Bundle).then(|| self.operation.max_cost())
    }
}

async fn operation_words(plan: &mut Plan, operation: &Operation) -> Result<Words> {
    if operation.chain_id != plan.link.network.chain_id() {
        return Err(unknown_step());
    }
    let mut words = NexusCall::decode(plan, operation.call())?.words(plan, Payer::Account).await?;
    words.details.push(line("Operation's hash", operation.hash()));
    if matches!(operation.deed()?, Deed::Withdraw(_)) && !operation.max_cost().is_zero() {
        words
            .sentence
            .push_str(" A little is kept back for the bundler's fee, and what that doesn't use stays.");
    }
    Ok(Words { to_sign: Some(Signable::Hash(operation.hash())), ..words })
}

fn bundler_words(plan: &Plan, operation: &Operation) -> Words {
    let sentence = format!("The account pays its fee: at most {}.", plan.link.fee(operation.max_cost()));
    let details = plan.link.network.bundler.iter().map(|host| line("Bundler", host)).collect();
    Words { details, ..Words::new("The bundler sends it", sentence) }
}

async fn sign(turn: &mut Turn<'_>, operation: &Operation) -> Result<()> {
    // A grant is noted before it is signed, so that a stop knows to void it even if its order is discarded.
    if turn.record.signed.is_none() && operation.deed()?.grant().is_some() {
        turn.ready_wallet().await?;
        let agent = turn.plan.sole_agent_now().await?;
        let details = NexusDetails { signed: Some(operation.nonce), ..agent.details()? };
        turn.plan.means.roster.save_details(&agent.with_details(&details)?).await?;
    }
    turn.signature(&Signable::Hash(operation.hash())).await.map(drop)
}

/// From the journal, which has those of this run too.
async fn signature_of(plan: &Plan, operation: &Operation) -> Result<Signature> {
    let order = plan.journal().await?.order(plan.order.id).await?;
    let signed = order.iter().flat_map(operations_in).find(|(_, signed)| **signed == *operation);
    let signature = signed.and_then(|(record, _)| Signature::from_raw(record.signed.as_deref()?).ok());
    signature.ok_or_else(|| {
        Failure::new(Code::DamagedData, "An operation's signature in the journal is missing or malformed.")
    })
}

/// `None` if it is sent but not confirmed yet.
async fn bundle(turn: &mut Turn<'_>, operation: &Operation) -> Result<Option<Finding>> {
    let (plan, position, session) = (turn.plan, turn.position, turn.session);
    let call = NexusCall::decode(plan, operation.call())?;
    let (rpc, signature) = (&plan.link.rpc, signature_of(plan, operation).await?);
    if operation.fate(rpc).await? == Fate::Waiting {
        session.report(Some(position), Stage::Sending, "Sending it to the bundler.");
        let Some(url) = &plan.link.network.bundler else {
            return refuse(
                Code::BundlerRefused,
                format!("The network has no bundler any more. {WITHOUT_IT}"),
            );
        };
        let sent = async { Bundler::connect(rpc.chain_id(), url).await?.send(operation, &signature).await };
        match sent.await {
            Ok(()) | Err(aegis_nexus::Error::ReplyLost(_)) => {}
            Err(_) if operation.fate(rpc).await? != Fate::Waiting => {}
            Err(error) => return refuse(Code::BundlerRefused, format!("{error} {WITHOUT_IT}")),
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
                && let Ok(problems) = call.problems(plan).await
            {
                turn.outcome.transactions.extend(mined.map(|(_, transaction)| transaction.to_string()));
                return finding_for(plan, problems, mined.map(|it| it.0));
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
