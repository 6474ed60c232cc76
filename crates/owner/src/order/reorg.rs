//! Noticing that a reorg undid a step that was done.

use std::collections::{BTreeSet, HashMap};

use aegis_store::journal::StepRecord;
use alloy::primitives::Address;
use futures_util::future::join_all;
use jiff::{SignedDuration, Timestamp};

use super::confirm::SignedTransaction;
use super::plan::Intent;
use super::relay::rival_did_it;
use crate::Owner;
use crate::error::Result;
use crate::link::Link;

/// Longer than Ethereum takes to finalise a block.
pub(crate) const MAY_REORG: SignedDuration = SignedDuration::from_mins(20);

impl Owner {
    /// Reopens each recent order with a step that the chain no longer shows. Resuming sends the same bytes again.
    pub(super) async fn reopen_reorged(&self) -> Result<()> {
        let since = Timestamp::now().saturating_sub(MAY_REORG).unwrap_or(Timestamp::UNIX_EPOCH);
        let recent = self.journal().await?.orders_advanced_since(since).await?;
        let networks: BTreeSet<_> = recent.iter().map(|order| order.network.as_str()).collect();
        let on_network = async |network: &str| -> Result<()> {
            let (link, journal) = (self.unchecked_link(network)?, self.journal().await?);
            link.rpc.choose_node().await;
            let block = link.rpc.block_number().await?;
            let mut chain = Chain { link, block, nonces: HashMap::new() };
            for order in recent.iter().filter(|order| order.network == network) {
                let mut undone = Vec::new();
                for (position, (step, intent)) in order.steps.iter().zip(Intent::all_of(order)?).enumerate() {
                    if step.done && !chain.still_has(step, &intent).await? {
                        undone.push(position);
                    }
                }
                if !undone.is_empty() {
                    journal.reopen_order(order.id, &undone).await?;
                }
            }
            Ok(())
        };
        // A network that can't be read shows as unknown wherever its agents do.
        join_all(networks.into_iter().map(on_network)).await;
        Ok(())
    }
}

#[derive(Debug)]
struct Chain {
    link: Link,
    block: u64,
    /// One read for each sender settles all of its transactions.
    nonces: HashMap<Address, u64>,
}

impl Chain {
    async fn still_has(&mut self, step: &StepRecord, intent: &Intent) -> Result<bool> {
        let node_lags = step.block.is_some_and(|block| block > self.block);
        let leaves_no_trace = matches!(
            intent,
            Intent::Handoff(_)
                | Intent::Statement { .. }
                | Intent::Operation(_)
                | Intent::SessionFile(_)
                | Intent::Service { .. }
        );
        if node_lags || leaves_no_trace {
            return Ok(true);
        }
        // A relay's nonce proves nothing, as a stop takes it. The hub or the EntryPoint says whether it ran.
        let signed = step.signed.as_deref().filter(|_| matches!(intent, Intent::Call(_) | Intent::Errand(_)));
        if let Some(SignedTransaction { sender, nonce, .. }) =
            signed.map(SignedTransaction::decode).transpose()?
        {
            let mined = match self.nonces.get(&sender) {
                Some(&mined) => mined,
                None => self.link.rpc.nonce_at(sender, self.block).await?,
            };
            self.nonces.insert(sender, mined);
            if mined > nonce {
                return Ok(true);
            }
        }
        rival_did_it(&self.link, intent, intent.act(&self.link)?.as_ref()).await
    }
}
