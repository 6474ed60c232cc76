use alloy_primitives::{Address, B256};
use jiff::Timestamp;
use sqlx::sqlite::SqliteRow;
use sqlx::{Row, SqliteConnection};
use uuid::Uuid;

use super::{Journal, Result, now, parsed};

/// An enrolled wallet account.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct OwnerRecord {
    pub address: Address,
    pub model: String,
    pub path: String,
}

#[derive(Clone, Debug, Default, Eq, PartialEq)]
pub struct AgentRecord {
    pub id: Uuid,
    pub name: String,
    pub note: String,
    pub network: String,
    pub owner: Address,
    pub account: Address,
    pub signer: Address,
    /// Whether the key is the agent's own, which this computer never had.
    pub own_key: bool,
    pub route: String,
    pub gateway_url: String,
    /// When the chain last answered for it, and its limits in words then. `None` until it is deployed.
    pub last_read: Option<(Timestamp, String)>,
    /// For the key that it has now.
    pub handoff_saved: bool,
    pub tripwires: Option<String>,
    pub watched_at: Option<Timestamp>,
}

impl Journal {
    pub async fn enroll(&self, owner: &OwnerRecord) -> Result<()> {
        let query = "INSERT INTO owners (address, model, path, enrolled_at) VALUES (?, ?, ?, ?) ON CONFLICT
            (address) DO UPDATE SET model = excluded.model, path = excluded.path";
        sqlx::query(query)
            .bind(owner.address.to_string())
            .bind(&owner.model)
            .bind(&owner.path)
            .bind(now())
            .execute(&self.pool)
            .await?;
        Ok(())
    }

    pub async fn owners(&self) -> Result<Vec<OwnerRecord>> {
        let read = |row: SqliteRow| {
            Ok(OwnerRecord {
                address: parsed(&row, "address")?,
                model: row.try_get("model")?,
                path: row.try_get("path")?,
            })
        };
        Ok(sqlx::query("SELECT * FROM owners ORDER BY rowid").try_map(read).fetch_all(&self.pool).await?)
    }

    /// Oldest first.
    pub async fn agents(&self) -> Result<Vec<AgentRecord>> {
        Ok(sqlx::query(
            "SELECT *, (id, signer) IN (SELECT agent_id, signer FROM handoffs) AS handoff_saved FROM agents ORDER BY rowid",
        )
        .try_map(read_agent)
        .fetch_all(&self.pool)
        .await?)
    }

    /// Notes, for each agent, the limits that the chain gave just now.
    pub async fn note_reads(&self, summaries: &[(Uuid, String)]) -> Result<()> {
        let mut transaction = self.pool.begin().await?;
        for (agent, summary) in summaries {
            sqlx::query("UPDATE agents SET read_at = ?, summary = ? WHERE id = ?")
                .bind(now())
                .bind(summary)
                .bind(agent.to_string())
                .execute(&mut *transaction)
                .await?;
        }
        Ok(transaction.commit().await?)
    }

    /// After a rotation.
    pub async fn note_signer(&self, agent: Uuid, signer: Address, own_key: bool) -> Result<()> {
        let mut transaction = self.pool.begin().await?;
        let query = "REPLACE INTO old_keys (agent_id, address) SELECT id, signer FROM agents WHERE id = ? AND
            signer != ?";
        sqlx::query(query)
            .bind(agent.to_string())
            .bind(signer.to_string())
            .execute(&mut *transaction)
            .await?;
        sqlx::query("UPDATE agents SET signer = ?, own_key = ? WHERE id = ?")
            .bind(signer.to_string())
            .bind(own_key)
            .bind(agent.to_string())
            .execute(&mut *transaction)
            .await?;
        Ok(transaction.commit().await?)
    }

    /// Oldest first.
    pub async fn old_keys(&self, agent: Uuid) -> Result<Vec<Address>> {
        let query = sqlx::query("SELECT address FROM old_keys WHERE agent_id = ? ORDER BY rowid")
            .bind(agent.to_string());
        Ok(query.try_map(|row| parsed(&row, "address")).fetch_all(&self.pool).await?)
    }

    pub async fn add_agent(&self, agent: &AgentRecord) -> Result<()> {
        put(&mut *self.pool.acquire().await?, agent).await
    }

    pub async fn remove_agent(&self, agent: Uuid) -> Result<()> {
        sqlx::query("DELETE FROM agents WHERE id = ?").bind(agent.to_string()).execute(&self.pool).await?;
        Ok(())
    }

    /// An agent that gets its first tripwires has gone unwatched since now.
    pub async fn set_tripwires(&self, agent: Uuid, tripwires: Option<&str>) -> Result<()> {
        let query = "UPDATE agents SET watched_at = iif(tripwires IS NULL, ?, watched_at), tripwires = ?
            WHERE id = ?";
        sqlx::query(query).bind(now()).bind(tripwires).bind(agent.to_string()).execute(&self.pool).await?;
        Ok(())
    }

    pub async fn note_watched(&self, agents: &[Uuid]) -> Result<()> {
        sqlx::query("UPDATE agents SET watched_at = ? WHERE id IN (SELECT value FROM json_each(?))")
            .bind(now())
            .bind(serde_json::json!(agents).to_string())
            .execute(&self.pool)
            .await?;
        Ok(())
    }

    /// Removes an agent for which nothing was ever signed. Returns whether it did.
    pub async fn forget_unsigned_agent(&self, agent: Uuid) -> Result<bool> {
        let removed = sqlx::query(
            "DELETE FROM agents WHERE id = ? AND read_at IS NULL AND id NOT IN
             (SELECT agent_id FROM order_agents JOIN steps USING (order_id) JOIN orders ON orders.id = order_id
              WHERE signed IS NOT NULL OR restarts > 0)",
        )
        .bind(agent.to_string())
        .execute(&self.pool)
        .await?;
        Ok(removed.rows_affected() == 1)
    }

    pub async fn note_handoff(
        &self,
        agent: Uuid,
        signer: Address,
        runtime_key_sha256: B256,
        path: &str,
    ) -> Result<()> {
        let query = "REPLACE INTO handoffs (runtime_key_sha256, agent_id, signer, path, saved_at) VALUES (?,
            ?, ?, ?, ?)";
        sqlx::query(query)
            .bind(runtime_key_sha256.to_string())
            .bind(agent.to_string())
            .bind(signer.to_string())
            .bind(path)
            .bind(now())
            .execute(&self.pool)
            .await?;
        Ok(())
    }
}

/// Adds an agent, or replaces one whose setup never reached the chain.
pub(super) async fn put(connection: &mut SqliteConnection, agent: &AgentRecord) -> Result<()> {
    let written = sqlx::query(
        "INSERT INTO agents (id, name, network, owner, account, signer, own_key, route, gateway_url, created_at, read_at, summary)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
         ON CONFLICT (id) DO UPDATE SET
             name = excluded.name, network = excluded.network, owner = excluded.owner, account = excluded.account,
             signer = excluded.signer, own_key = excluded.own_key, route = excluded.route, gateway_url = excluded.gateway_url
         WHERE read_at IS NULL
         ON CONFLICT (name) DO NOTHING",
    )
    .bind(agent.id.to_string())
    .bind(&agent.name)
    .bind(&agent.network)
    .bind(agent.owner.to_string())
    .bind(agent.account.to_string())
    .bind(agent.signer.to_string())
    .bind(agent.own_key)
    .bind(&agent.route)
    .bind(&agent.gateway_url)
    .bind(now()).bind(agent.last_read.as_ref().map(|(at, _)| at.to_string())).bind(agent.last_read.as_ref().map(|(_, summary)| summary)).execute(connection)
    .await?;
    super::orders::exactly_one(&written)
}

fn read_agent(row: SqliteRow) -> sqlx::Result<AgentRecord> {
    let last_read = match row.try_get("summary")? {
        Some(summary) => Some((parsed(&row, "read_at")?, summary)),
        None => None,
    };
    Ok(AgentRecord {
        id: parsed(&row, "id")?,
        name: row.try_get("name")?,
        note: row.try_get("note")?,
        tripwires: row.try_get("tripwires")?,
        watched_at: row
            .try_get::<Option<&str>, _>("watched_at")?
            .map(|_| parsed(&row, "watched_at"))
            .transpose()?,
        network: row.try_get("network")?,
        owner: parsed(&row, "owner")?,
        account: parsed(&row, "account")?,
        signer: parsed(&row, "signer")?,
        own_key: row.try_get("own_key")?,
        route: row.try_get("route")?,
        gateway_url: row.try_get("gateway_url")?,
        last_read,
        handoff_saved: row.try_get("handoff_saved")?,
    })
}
