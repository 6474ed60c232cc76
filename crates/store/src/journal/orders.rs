use alloy_primitives::{Address, B256};
use jiff::Timestamp;
use sqlx::Row;
use sqlx::sqlite::{SqliteQueryResult, SqliteRow};
use uuid::Uuid;

use super::{ActivityRecord, AgentRecord, Journal, JournalError, Result, agents, now, parsed};

#[derive(Clone, Copy, Debug, Eq, PartialEq, sqlx::Type)]
#[sqlx(rename_all = "lowercase")]
pub enum OrderState {
    Open,
    Done,
    Failed,
    Discarded,
}

#[derive(Clone, Debug, Eq, PartialEq)]
pub struct OrderRecord {
    pub id: Uuid,
    pub kind: String,
    pub fingerprint: String,
    pub title: String,
    pub network: String,
    pub owner: Address,
    pub agents: Vec<Uuid>,
    pub state: OrderState,
    pub created_at: Timestamp,
    pub steps: Vec<StepRecord>,
}

#[derive(Clone, Debug, Default, Eq, PartialEq, sqlx::FromRow)]
pub struct StepRecord {
    pub intent: String,
    pub signed: Option<Vec<u8>>,
    /// Earlier transactions with the nonce of `signed`, oldest first.
    #[sqlx(skip)]
    pub replaced: Vec<Vec<u8>>,
    pub done: bool,
    /// Where its transaction was mined.
    pub block: Option<u64>,
}

impl Journal {
    /// Records an order with none of its steps signed, and with it the agent that it creates.
    pub async fn begin_order(&self, order: &OrderRecord, new_agent: Option<&AgentRecord>) -> Result<()> {
        self.begin_order_on(order, new_agent, None).await
    }

    /// As [`Self::begin_order`], and records which contracts make the new agent.
    pub async fn begin_order_on(
        &self,
        order: &OrderRecord,
        new_agent: Option<&AgentRecord>,
        deployment: Option<&str>,
    ) -> Result<()> {
        let id = order.id.to_string();
        let mut transaction = self.pool.begin().await?;
        if let Some(agent) = new_agent {
            agents::put(&mut transaction, agent, deployment).await?;
        }
        let query = "INSERT INTO orders (id, kind, fingerprint, title, network, owner, state, created_at)
            VALUES (?, ?, ?, ?, ?, ?, 'open', ?)";
        sqlx::query(query)
            .bind(&id)
            .bind(&order.kind)
            .bind(&order.fingerprint)
            .bind(&order.title)
            .bind(&order.network)
            .bind(order.owner.to_string())
            .bind(order.created_at.to_string())
            .execute(&mut *transaction)
            .await?;
        for agent in &order.agents {
            sqlx::query("INSERT INTO order_agents (order_id, agent_id) VALUES (?, ?)")
                .bind(&id)
                .bind(agent.to_string())
                .execute(&mut *transaction)
                .await?;
        }
        for (position, step) in order.steps.iter().enumerate() {
            sqlx::query("INSERT INTO steps (order_id, position, intent) VALUES (?, ?, ?)")
                .bind(&id)
                .bind(position as i64)
                .bind(&step.intent)
                .execute(&mut *transaction)
                .await?;
        }
        Ok(transaction.commit().await?)
    }

    /// A step is signed once: a second signature is a conflict, and must not be sent.
    pub async fn note_signed(&self, order: Uuid, position: usize, signed: &[u8]) -> Result<()> {
        let written = sqlx::query(
            "UPDATE steps SET signed = ? WHERE order_id = ? AND position = ? AND signed IS NULL
             AND order_id IN (SELECT id FROM orders WHERE state = 'open')",
        )
        .bind(signed)
        .bind(order.to_string())
        .bind(position as i64)
        .execute(&self.pool)
        .await?;
        exactly_one(&written)
    }

    /// Makes steps unsigned again, with these intents. Only for steps that can't take effect twice.
    pub async fn restart_steps(&self, order: Uuid, intents: &[(usize, String)]) -> Result<()> {
        let mut transaction = self.pool.begin().await?;
        for (position, intent) in intents {
            sqlx::query("DELETE FROM replaced WHERE order_id = ? AND position = ?")
                .bind(order.to_string())
                .bind(*position as i64)
                .execute(&mut *transaction)
                .await?;
            let query = "UPDATE steps SET intent = ?, signed = NULL, done_at = NULL WHERE order_id = ? AND
                position = ?";
            sqlx::query(query)
                .bind(intent)
                .bind(order.to_string())
                .bind(*position as i64)
                .execute(&mut *transaction)
                .await?;
        }
        sqlx::query("UPDATE orders SET restarts = restarts + 1 WHERE id = ?")
            .bind(order.to_string())
            .execute(&mut *transaction)
            .await?;
        Ok(transaction.commit().await?)
    }

    /// Puts another transaction with the same nonce in a step's place, and keeps the earlier one.
    pub async fn note_replacement(&self, order: Uuid, position: usize, signed: &[u8]) -> Result<()> {
        let mut transaction = self.pool.begin().await?;
        let query = "INSERT INTO replaced SELECT order_id, position, signed FROM steps WHERE order_id = ? AND
            position = ? AND done_at IS NULL";
        let kept = sqlx::query(query)
            .bind(order.to_string())
            .bind(position as i64)
            .execute(&mut *transaction)
            .await?;
        exactly_one(&kept)?;
        sqlx::query("UPDATE steps SET signed = ? WHERE order_id = ? AND position = ?")
            .bind(signed)
            .bind(order.to_string())
            .bind(position as i64)
            .execute(&mut *transaction)
            .await?;
        Ok(transaction.commit().await?)
    }

    /// After a reorg. The steps keep what was signed for them.
    pub async fn reopen_order(&self, order: Uuid, undone: &[usize]) -> Result<()> {
        let mut transaction = self.pool.begin().await?;
        for &position in undone {
            sqlx::query("UPDATE steps SET done_at = NULL WHERE order_id = ? AND position = ?")
                .bind(order.to_string())
                .bind(position as i64)
                .execute(&mut *transaction)
                .await?;
            sqlx::query("DELETE FROM activity WHERE source = ?")
                .bind(ActivityRecord::step_source(order, position))
                .execute(&mut *transaction)
                .await?;
        }
        sqlx::query("UPDATE orders SET state = 'open' WHERE id = ? AND state = 'done'")
            .bind(order.to_string())
            .execute(&mut *transaction)
            .await?;
        Ok(transaction.commit().await?)
    }

    pub async fn note_stop(&self, network: &str, owner: &str, hashes: &[String]) -> Result<()> {
        for hash in hashes {
            sqlx::query("INSERT INTO stops (network, owner, hash, noted_at) VALUES (?, ?, ?, ?)")
                .bind(network)
                .bind(owner)
                .bind(hash)
                .bind(now())
                .execute(&self.pool)
                .await?;
        }
        Ok(())
    }

    pub async fn note_attempt(
        &self,
        order: Uuid,
        position: usize,
        hash: B256,
        error: Option<&str>,
    ) -> Result<()> {
        let query = "INSERT INTO attempts (order_id, position, hash, sent_at, error) VALUES (?, ?, ?, ?, ?)";
        sqlx::query(query)
            .bind(order.to_string())
            .bind(position as i64)
            .bind(hash.to_string())
            .bind(now())
            .bind(error)
            .execute(&self.pool)
            .await?;
        Ok(())
    }

    /// Newest first, each as its time, its hash and why it failed.
    pub async fn failed_attempts(&self, most: u32) -> Result<Vec<String>> {
        let query = "SELECT concat_ws(' ', sent_at, hash, error) FROM attempts WHERE error IS NOT NULL
            ORDER BY rowid DESC LIMIT ?";
        Ok(sqlx::query_scalar(query).bind(most).fetch_all(&self.pool).await?)
    }

    pub async fn note_done(&self, order: Uuid, position: usize, block: Option<u64>) -> Result<()> {
        sqlx::query("UPDATE steps SET done_at = ?, block = ? WHERE order_id = ? AND position = ?")
            .bind(now())
            .bind(block.and_then(|block| i64::try_from(block).ok()))
            .bind(order.to_string())
            .bind(position as i64)
            .execute(&self.pool)
            .await?;
        Ok(())
    }

    pub async fn close_order(&self, order: Uuid, state: OrderState) -> Result<()> {
        sqlx::query("UPDATE orders SET state = ? WHERE id = ? AND state = 'open'")
            .bind(state)
            .bind(order.to_string())
            .execute(&self.pool)
            .await?;
        Ok(())
    }

    pub async fn order(&self, id: Uuid) -> Result<Option<OrderRecord>> {
        Ok(self.orders("SELECT * FROM orders WHERE id = ?", &id.to_string()).await?.pop())
    }

    /// Oldest first.
    pub async fn open_orders(&self) -> Result<Vec<OrderRecord>> {
        self.orders("SELECT * FROM orders WHERE state = ? ORDER BY rowid", "open").await
    }

    /// Open or finished orders that have a step done since then.
    pub async fn orders_advanced_since(&self, time: Timestamp) -> Result<Vec<OrderRecord>> {
        let query = "SELECT * FROM orders WHERE state IN ('open', 'done') AND id IN (SELECT order_id FROM steps WHERE done_at >= ?)";
        self.orders(query, &time.to_string()).await
    }

    pub async fn latest_order_like(&self, fingerprint: &str) -> Result<Option<OrderRecord>> {
        let query = "SELECT * FROM orders WHERE fingerprint = ? ORDER BY rowid DESC LIMIT 1";
        Ok(self.orders(query, fingerprint).await?.pop())
    }

    async fn orders(&self, query: &'static str, key: &str) -> Result<Vec<OrderRecord>> {
        let mut snapshot = self.pool.begin().await?;
        let mut orders = sqlx::query(query).bind(key).try_map(read_order).fetch_all(&mut *snapshot).await?;
        for order in &mut orders {
            order.agents = sqlx::query("SELECT agent_id FROM order_agents WHERE order_id = ? ORDER BY rowid")
                .bind(order.id.to_string())
                .try_map(|row| parsed(&row, "agent_id"))
                .fetch_all(&mut *snapshot)
                .await?;
            let query =
                "SELECT intent, signed, done_at IS NOT NULL AS done, block FROM steps WHERE order_id = ?
                ORDER BY position";
            order.steps = sqlx::query_as(query).bind(order.id.to_string()).fetch_all(&mut *snapshot).await?;
            let replaced: Vec<(u32, Vec<u8>)> =
                sqlx::query_as("SELECT position, signed FROM replaced WHERE order_id = ? ORDER BY rowid")
                    .bind(order.id.to_string())
                    .fetch_all(&mut *snapshot)
                    .await?;
            for (position, signed) in replaced {
                if let Some(step) = order.steps.get_mut(position as usize) {
                    step.replaced.push(signed);
                }
            }
        }
        Ok(orders)
    }
}

pub(super) fn exactly_one(written: &SqliteQueryResult) -> Result<()> {
    if written.rows_affected() == 1 { Ok(()) } else { Err(JournalError::Conflict) }
}

fn read_order(row: SqliteRow) -> sqlx::Result<OrderRecord> {
    Ok(OrderRecord {
        id: parsed(&row, "id")?,
        kind: row.try_get("kind")?,
        fingerprint: row.try_get("fingerprint")?,
        title: row.try_get("title")?,
        network: row.try_get("network")?,
        owner: parsed(&row, "owner")?,
        agents: Vec::new(),
        state: row.try_get("state")?,
        created_at: parsed(&row, "created_at")?,
        steps: Vec::new(),
    })
}
