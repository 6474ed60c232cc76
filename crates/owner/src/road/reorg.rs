//! Noticing that a reorg undid a step that was done.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering;

use aegis_store::journal::{OrderRecord, StepRecord};
use futures_util::future::{join_all, try_join_all};
use jiff::Timestamp;

use super::Road;
use super::confirm::SignedTransaction;
use super::safe::safe_still_has;
use super::step::{Doing, Step};
use crate::error::{Failure, Result};
use crate::link::Link;
use crate::time::MAY_REORG;

impl Road {
    /// Reopens each recent order with a step that the chain no longer shows. Resuming sends the same bytes again.
    pub(super) async fn reopen_reorged(&self) -> Result<()> {
        let since = Timestamp::now().saturating_sub(MAY_REORG).unwrap_or(Timestamp::UNIX_EPOCH);
        let recent = self.journal().await?.orders_advanced_since(since).await?;
        let networks: BTreeSet<_> = recent.iter().map(|order| order.network.as_str()).collect();
        let on_network = async |network: &str| -> Result<()> {
            let look = self.looks.recent_states(network).await?;
            if look.backdrop.checked_for_reorgs.load(Ordering::Relaxed) {
                return Ok(());
            }
            let orders = recent.iter().filter(|order| order.network == network);
            let orders =
                orders.map(|order| Ok((order, self.steps_of(order)?))).collect::<Result<Vec<_>>>()?;
            // One quick request as a rule. Only what it misses is worth a careful second look.
            let quick = Link { rpc: look.link.rpc.hasty(), ..look.link.clone() };
            let missed =
                try_join_all(orders.iter().map(|(order, steps)| undone(&quick, order, steps, None))).await?;
            for ((order, steps), _) in orders.iter().zip(missed).filter(|(_, missed)| !missed.is_empty()) {
                let head = look.link.rpc.block_number().await?;
                let undone = undone(&look.link, order, steps, Some(head)).await?;
                if !undone.is_empty() {
                    self.journal().await?.reopen_order(order.id, &undone).await?;
                }
            }
            look.backdrop.checked_for_reorgs.store(true, Ordering::Relaxed);
            Ok(())
        };
        // A network that can't be read shows as unknown wherever its agents do.
        join_all(networks.into_iter().map(on_network)).await;
        Ok(())
    }
}

/// The positions of the finished steps that the chain doesn't show, at the block `head` if one is given.
async fn undone(link: &Link, order: &OrderRecord, steps: &[Step], head: Option<u64>) -> Result<Vec<usize>> {
    let steps = order.steps.iter().zip(steps).enumerate().filter(|(_, (record, _))| record.done);
    let checks = steps.map(|(position, (record, step))| async move {
        let stands = match &step.action {
            Doing::SafeCall(call) => safe_still_has(link, order.owner, record, call, head).await?,
            _ => still_has(link, record, step, head).await?,
        };
        Ok::<_, Failure>((!stands).then_some(position))
    });
    Ok(try_join_all(checks).await?.into_iter().flatten().collect())
}

async fn still_has(link: &Link, record: &StepRecord, step: &Step, head: Option<u64>) -> Result<bool> {
    let node_lags = record.block.zip(head).is_some_and(|(block, head)| block > head);
    if node_lags || matches!(step.action, Doing::Statement { .. } | Doing::Cosigning) {
        return Ok(true);
    }
    // A relay's nonce proves nothing, as a stop takes it. The hub or the EntryPoint says whether it ran.
    let signed =
        record.signed.as_deref().filter(|_| matches!(step.action, Doing::Call(_) | Doing::Errand(_)));
    if let Some(SignedTransaction { sender, nonce, .. }) =
        signed.map(SignedTransaction::decode).transpose()?
    {
        let mined = match head {
            Some(head) => link.rpc.nonce_at(sender, head).await?,
            None => link.rpc.mined_nonce(sender).await?,
        };
        if mined > nonce {
            return Ok(true);
        }
    }
    step.has_run(link).await
}
