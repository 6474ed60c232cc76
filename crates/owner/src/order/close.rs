//! Ending an order, finished or not, without losing a key or any money.

use aegis_store::journal::{OrderRecord, OrderState};
use aegis_store::lock::Lock;
use alloy::primitives::Address;

use super::confirm::SignedTransaction;
use super::plan::{Intent, in_flight};
use super::run::sender_lock;
use crate::error::{Error, Result, refuse};
use crate::vault::SecretId;
use crate::{Order, Owner};

impl Owner {
    /// Drops the rest of an order. A transaction that is waiting to be mined can't be dropped.
    pub async fn discard(&self, order_id: &str) -> Result<()> {
        let order = self.open_order(order_id).await?;
        let _not_running = Lock::try_acquire(&self.dir, &sender_lock(order.owner, &order.network))?
            .ok_or_else(|| {
                Error::new("busy", "An order from this wallet is being carried out. Let it end first.")
            })?;
        let order = self.open_order(order_id).await?;
        let step = in_flight(&order)?.and_then(|in_flight| order.steps.get(in_flight.position));
        // A replacement that no node took leaves the original waiting.
        for sent in step.map(SignedTransaction::all_of).transpose()?.unwrap_or_default() {
            if sent.is_waiting(&self.network(&order.network)?.rpc()?).await? {
                let hash = sent.hash;
                return refuse(
                    "in_flight",
                    format!(
                        "The transaction {hash} is sent and may yet be mined. Finish the order, or cancel the transaction."
                    ),
                );
            }
        }
        self.check_nothing_stranded(&order).await?;
        self.close(&order, OrderState::Discarded).await
    }

    /// A readable setup sends the coin ahead of the account, and only the account can send it back.
    async fn check_nothing_stranded(&self, order: &OrderRecord) -> Result<()> {
        let agents = self.agents_by_id(&order.agents).await?;
        let Some(agent) = agents.iter().find(|agent| agent.last_read.is_none() && agent.elsewhere.is_none())
        else {
            return Ok(());
        };
        if order.steps.iter().all(|step| step.signed.is_none()) {
            return Ok(());
        }
        let link = self.link(&order.network).await?;
        let held = link.rpc.holding(agent.account, Address::ZERO).await?;
        if held.is_zero() || link.state_if_any(agent.account).await?.is_some() {
            return Ok(());
        }
        let message = format!(
            "{} waits at the address of {}'s account, which isn't created yet. Finish the setup, or set the agent up afresh \
             under that name; then you can withdraw.",
            link.coin(held),
            agent.name
        );
        refuse("funds_waiting", message)
    }

    /// Ends an order, and erases the secrets that nothing needs any more.
    pub(super) async fn close(&self, order: &OrderRecord, state: OrderState) -> Result<()> {
        let journal = self.journal().await?;
        journal.close_order(order.id, state).await?;
        for intent in Intent::all_of(order)? {
            if let Intent::Handoff(handoff) = intent {
                self.erase_secret(SecretId::RuntimeKey(handoff.id))?;
            } else if let Intent::SessionFile(file) = intent
                && !file.own_key
            {
                self.erase_secret(SecretId::AgentKey(file.grant.key))?;
            }
        }
        if order.kind != Order::SETUP {
            return Ok(());
        }
        let still_wanted: Vec<_> =
            journal.open_orders().await?.into_iter().flat_map(|order| order.agents).collect();
        for agent in self.agents_by_id(&order.agents).await? {
            if !still_wanted.contains(&agent.id) && journal.forget_unsigned_agent(agent.id).await? {
                if !agent.own_key {
                    self.erase_secret(SecretId::AgentKey(agent.signer))?;
                }
                self.erase_secret(SecretId::Bundler(agent.id))?;
                self.write_roster_without(Some(&agent)).await?;
            }
        }
        Ok(())
    }

    /// Discards the other open orders for `order`'s agents whose remaining steps it has made pointless.
    pub(super) async fn retire_outdated(&self, order: &OrderRecord) -> Result<()> {
        for other in self.journal().await?.open_orders().await? {
            let left = other.steps.iter().zip(Intent::all_of(&other)?).filter(|(step, _)| !step.done);
            let left: Vec<_> = left.map(|(_, intent)| intent).collect();
            let pointless = match order.kind.as_str() {
                Order::SETUP | Order::ROTATE => other.kind == order.kind,
                Order::REVOKE => other.kind != Order::WITHDRAW,
                Order::EXPORT => matches!(left.as_slice(), [Intent::Handoff(_)]),
                _ => false,
            };
            let same_agents =
                !other.agents.is_empty() && other.agents.iter().all(|agent| order.agents.contains(agent));
            if other.id != order.id && same_agents && pointless && in_flight(&other)?.is_none() {
                self.close(&other, OrderState::Discarded).await?;
            }
        }
        Ok(())
    }
}
