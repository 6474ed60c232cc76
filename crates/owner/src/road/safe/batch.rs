//! The calls that a Safe makes itself. The app hands them over, and later finds on the chain that they were made.

use std::collections::BTreeMap;
use std::ops::Range;

use aegis_chain::{Act, Assumptions, Call, Execution, Safe};
use aegis_codes::Code;
use aegis_store::journal::StepRecord;
use alloy::primitives::{Address, U256};
use serde::{Deserialize, Serialize};

use crate::error::{Result, refuse};
use crate::link::Link;
use crate::road::{Doing, Finding, Plan, Step, Turn, unknown_step};

/// Where the chain and the Safe stood when a batch was handed over, so that no earlier transaction passes for it.
/// The journal has it in a signature's place: from then on the calls may be made, whatever this computer does.
#[derive(Debug, Deserialize, Serialize)]
struct HandedOver {
    block: u64,
    nonce: u64,
}

impl HandedOver {
    fn of(record: &StepRecord) -> Result<Option<Self>> {
        Ok(record.signed.as_deref().map(serde_json::from_slice).transpose()?)
    }
}

fn safe_call(step: &Step) -> Option<&Call> {
    let Doing::SafeCall(call) = &step.action else { return None };
    Some(call)
}

impl Plan {
    /// An order has at most one.
    pub(super) fn batch(&self) -> Vec<Call> {
        self.steps.iter().filter_map(safe_call).cloned().collect()
    }

    fn batch_positions(&self) -> Range<usize> {
        let start = self.steps.iter().take_while(|step| safe_call(step).is_none()).count();
        start..start + self.batch().len()
    }

    pub(super) fn batch_is_handed_over(&self) -> bool {
        self.order.steps.get(self.batch_positions().start).is_some_and(|first| first.signed.is_some())
    }

    /// `None` until the Safe has run the batch.
    pub(super) async fn execution(&self) -> Result<Option<Execution>> {
        let first = self.order.steps.get(self.batch_positions().start).ok_or_else(unknown_step)?;
        let Some(since) = HandedOver::of(first)? else { return Ok(None) };
        let rpc = &self.link.rpc;
        let blocks = first.block.filter(|_| first.done).unwrap_or(since.block)..=rpc.block_number().await?;
        Ok(self.owning_safe()?.execution_of(rpc, &self.batch(), since.nonce, blocks).await?)
    }

    /// Checks that the Safe holds what the batch sends, and tries each call as the Safe.
    pub(in crate::road) async fn rehearse_safe_calls(&mut self) -> Result<()> {
        let is_handed_over = self.batch_is_handed_over();
        if self.batch().is_empty() || (is_handed_over && self.execution().await?.is_some()) {
            return Ok(());
        }
        // A stop of all, for one, voids a batch that waits.
        let way_out = "If the Safe can no longer run this batch, discard the order and give it again.";
        self.rehearse_batch().await.map_err(|error| if is_handed_over { error.and(way_out) } else { error })
    }

    async fn rehearse_batch(&mut self) -> Result<()> {
        let (safe, batch) = (self.order.owner, self.batch());
        let mut sent = BTreeMap::<Address, U256>::new();
        for step in &self.steps {
            let (asset, amount) = match (safe_call(step), step.act()?) {
                (None, _) => continue,
                (_, Some(Act::Send { asset, amount, .. })) => (asset, amount),
                (Some(call), _) => (Address::ZERO, call.value),
            };
            let sum = sent.entry(asset).or_default();
            *sum = sum.saturating_add(amount);
        }
        for (asset, amount) in sent {
            let held = self.link.rpc.holding(safe, asset).await?;
            if held < amount {
                let (held, amount) =
                    (self.link.amount(asset, held).await?, self.link.amount(asset, amount).await?);
                return refuse(
                    Code::InsufficientFunds,
                    format!("The Safe holds {held}, and this sends {amount}."),
                );
            }
        }
        let (link, fees) = (&self.link, self.link.rpc.fees().await?);
        for call in &batch {
            let deployed = if call.to == link.contracts.hub.address { link.missing.as_slice() } else { &[] };
            link.rpc.price(safe, call, 0, fees, &Assumptions { deployed, ..Assumptions::default() }).await?;
        }
        Ok(())
    }
}

impl Turn<'_> {
    /// `None` until the Safe has run the batch that this step is in.
    pub(in crate::road) async fn wait_for_safe(&mut self, act: Act) -> Result<Option<Finding>> {
        let plan = self.plan;
        if self.record.signed.is_none() {
            self.hand_over().await?;
        }
        let Some(Execution { transaction, receipt, .. }) = plan.execution().await? else { return Ok(None) };
        if self.outcome.transactions.last() != Some(&transaction.to_string()) {
            self.outcome.transactions.push(transaction.to_string());
        }
        let meaning = plan.meaning(act)?;
        meaning.on_signed(plan);
        meaning.read_back(plan, Some(&receipt)).await.map(Some)
    }

    async fn hand_over(&self) -> Result<()> {
        let plan = self.plan;
        let first = plan.order.steps.get(plan.batch_positions().start).and_then(|first| first.signed.clone());
        let since = match first {
            Some(since) => since,
            None => serde_json::to_vec(&HandedOver {
                block: plan.link.rpc.block_number().await?,
                nonce: plan.owning_safe()?.nonce,
            })?,
        };
        Ok(plan.journal().await?.note_signed(plan.order.id, self.position, &since).await?)
    }
}

/// Whether the block in which a step was seen still has it, as of the block `head` if one is given.
pub(in crate::road) async fn safe_still_has(
    link: &Link,
    safe: Address,
    record: &StepRecord,
    call: &Call,
    head: Option<u64>,
) -> Result<bool> {
    let (Some(since), Some(block)) = (HandedOver::of(record)?, record.block) else { return Ok(true) };
    if head.is_some_and(|head| block > head) {
        return Ok(true);
    }
    let Some(safe) = Safe::read(&link.rpc, safe).await? else { return Ok(false) };
    Ok(safe.execution_of(&link.rpc, std::slice::from_ref(call), since.nonce, block..=block).await?.is_some())
}
