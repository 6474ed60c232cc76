//! Ending an order, finished or not, without losing a key or any money.

use aegis_codes::Code;
use aegis_store::journal::{OrderRecord, OrderState};
use aegis_store::lock::Lock;

use super::Road;
use super::confirm::SignedTransaction;
use super::run::sender_lock;
use crate::error::{Failure, Result, refuse};
use crate::inventory::SecretId;

impl Road {
    pub(crate) async fn discard(&self, order_id: &str) -> Result<()> {
        let order = self.open_order(order_id).await?;
        let _not_running = Lock::try_acquire(&self.dir, &sender_lock(order.owner, &order.network))?
            .ok_or_else(|| {
                Failure::new(Code::Busy, "An order from this wallet is being carried out. Let it end first.")
            })?;
        let order = self.open_order(order_id).await?;
        let step = self.in_flight(&order)?.and_then(|in_flight| order.steps.get(in_flight.position));
        // A replacement that no node took leaves the original waiting.
        for sent in step.map(SignedTransaction::all_of).transpose()?.unwrap_or_default() {
            if sent.is_waiting(&self.means.networks.get(&order.network)?.rpc()?).await? {
                let hash = sent.hash;
                return refuse(
                    Code::InFlight,
                    format!(
                        "The transaction {hash} is sent and may yet be mined. Finish the order, or cancel the transaction."
                    ),
                );
            }
        }
        self.author.check_may_discard(&order, &self.means.records.agents_by_id(&order.agents).await?).await?;
        self.close(&order, OrderState::Discarded).await
    }

    /// Ends an order, and erases the secrets that nothing needs any more.
    pub(super) async fn close(&self, order: &OrderRecord, state: OrderState) -> Result<()> {
        let journal = self.journal().await?;
        journal.close_order(order.id, state).await?;
        tracing::info!(order = %order.id, ?state, "order ended");
        for secret in self.steps_of(order)?.iter().filter_map(|step| step.task()?.spent_secret()) {
            self.means.keyring.erase(secret)?;
        }
        if !self.author.creates_agent(order) {
            return Ok(());
        }
        let still_wanted: Vec<_> =
            journal.open_orders().await?.into_iter().flat_map(|order| order.agents).collect();
        for agent in self.means.records.agents_by_id(&order.agents).await? {
            if !still_wanted.contains(&agent.id) && journal.forget_unsigned_agent(agent.id).await? {
                if !agent.own_key {
                    self.means.keyring.erase(SecretId::AgentKey(agent.signer))?;
                }
                self.means.keyring.erase(SecretId::Bundler(agent.id))?;
                self.means.roster.write_without(Some(&agent)).await?;
            }
        }
        Ok(())
    }

    /// Discards the other open orders for `order`'s agents whose remaining steps it has made pointless.
    pub(super) async fn retire_outdated(&self, order: &OrderRecord) -> Result<()> {
        for other in self.journal().await?.open_orders().await? {
            let same_agents =
                !other.agents.is_empty() && other.agents.iter().all(|agent| order.agents.contains(agent));
            if other.id != order.id
                && same_agents
                && self.author.outdates(order, &other)
                && self.in_flight(&other)?.is_none()
            {
                self.close(&other, OrderState::Discarded).await?;
            }
        }
        Ok(())
    }
}
