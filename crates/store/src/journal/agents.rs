use alloy_primitives::Address;
use jiff::Timestamp;
use sqlx::sqlite::SqliteRow;
use sqlx::{Row, SqliteConnection};
use uuid::Uuid;

use super::{Bookmark, Journal, Result, from_json, json, now, parsed, parsed_if_any};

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
    /// Its state, balances and gas when it was last read, as JSON.
    pub last_known: Option<String>,
    /// Whether our copy of its key stays once the agent has shown that it holds it.
    pub keep_key: bool,
    pub on_server: bool,
    /// The latest key that the agent has shown that it holds, and when it first did.
    pub proven: Option<(Address, Timestamp)>,
    /// The recipient list that it follows.
    pub list: Option<String>,
    pub indexed_to: Option<Bookmark>,
    /// For an agent on another system: its kind and what only that kind has, as JSON.
    pub elsewhere: Option<String>,
}

impl AgentRecord {
    /// When it first showed that it holds the key that it has now.
    pub fn connected_at(&self) -> Option<Timestamp> {
        self.proven.filter(|(key, _)| *key == self.signer).map(|(_, at)| at)
    }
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

    /// Those with accounts of ours, oldest first.
    pub async fn agents(&self) -> Result<Vec<AgentRecord>> {
        Ok(self.all_agents().await?.into_iter().filter(|agent| agent.elsewhere.is_none()).collect())
    }

    /// Of every kind, oldest first.
    pub async fn all_agents(&self) -> Result<Vec<AgentRecord>> {
        Ok(self.agents_with_deployments().await?.into_iter().map(|(agent, _)| agent).collect())
    }

    /// As [`Self::all_agents`], each with the contracts that made it, where those are recorded.
    pub async fn agents_with_deployments(&self) -> Result<Vec<(AgentRecord, Option<String>)>> {
        let query =
            "SELECT *, (id, signer) IN (SELECT agent_id, signer FROM handoffs) AS handoff_saved FROM agents
            ORDER BY rowid";
        let read = |row: SqliteRow| Ok((read_agent(&row)?, row.try_get("deployment")?));
        Ok(sqlx::query(query).try_map(read).fetch_all(&self.pool).await?)
    }

    /// Notes, for each agent, the limits that the chain gave just now, and any more that is known.
    pub async fn note_reads(&self, reads: &[(Uuid, String, Option<String>)]) -> Result<()> {
        let mut transaction = self.pool.begin().await?;
        for (agent, summary, last_known) in reads {
            sqlx::query("UPDATE agents SET read_at = ?, summary = ?, last_known = ? WHERE id = ?")
                .bind(now())
                .bind(summary)
                .bind(last_known)
                .bind(agent.to_string())
                .execute(&mut *transaction)
                .await?;
        }
        Ok(transaction.commit().await?)
    }

    pub async fn note_elsewhere(&self, agent: Uuid, account: Address, elsewhere: &str) -> Result<()> {
        let query = sqlx::query("UPDATE agents SET account = ?, elsewhere = ? WHERE id = ?");
        query.bind(account.to_string()).bind(elsewhere).bind(agent.to_string()).execute(&self.pool).await?;
        Ok(())
    }

    /// After a change of owner.
    pub async fn note_owner(&self, agents: &[Uuid], owner: Address) -> Result<()> {
        let query = sqlx::query("UPDATE agents SET owner = ? WHERE id IN (SELECT value FROM json_each(?))");
        query.bind(owner.to_string()).bind(json(agents)).execute(&self.pool).await?;
        Ok(())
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

    /// Every agent's, oldest first.
    pub async fn old_keys(&self) -> Result<Vec<(Uuid, Address)>> {
        let read = |row| Ok((parsed(&row, "agent_id")?, parsed(&row, "address")?));
        Ok(sqlx::query("SELECT * FROM old_keys ORDER BY rowid").try_map(read).fetch_all(&self.pool).await?)
    }

    pub async fn add_agent(&self, agent: &AgentRecord) -> Result<()> {
        self.add_agent_on(agent, None).await
    }

    pub async fn add_agent_on(&self, agent: &AgentRecord, deployment: Option<&str>) -> Result<()> {
        put(&mut *self.pool.acquire().await?, agent, deployment).await
    }

    pub async fn remove_agent(&self, agent: Uuid) -> Result<()> {
        sqlx::query("DELETE FROM agents WHERE id = ?").bind(agent.to_string()).execute(&self.pool).await?;
        Ok(())
    }

    /// An agent that gets its first tripwires has gone unwatched since now. One that has none left loses its cursor.
    pub async fn set_tripwires(&self, agent: Uuid, tripwires: Option<&str>) -> Result<()> {
        let query = "UPDATE agents SET watched_at = iif(tripwires IS NULL, ?, watched_at), tripwires = ?
            WHERE id = ?";
        let mut transaction = self.pool.begin().await?;
        sqlx::query(query)
            .bind(now())
            .bind(tripwires)
            .bind(agent.to_string())
            .execute(&mut *transaction)
            .await?;
        if tripwires.is_none() {
            let query = sqlx::query("DELETE FROM watch_cursors WHERE agent_id = ?");
            query.bind(agent.to_string()).execute(&mut *transaction).await?;
        }
        Ok(transaction.commit().await?)
    }

    pub async fn note_watched(&self, agents: &[Uuid]) -> Result<()> {
        sqlx::query("UPDATE agents SET watched_at = ? WHERE id IN (SELECT value FROM json_each(?))")
            .bind(now())
            .bind(json(agents))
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
}

/// Adds an agent, or replaces one whose setup never reached the chain.
pub(super) async fn put(
    connection: &mut SqliteConnection,
    agent: &AgentRecord,
    deployment: Option<&str>,
) -> Result<()> {
    let written = sqlx::query(
        "INSERT INTO agents (id, name, network, owner, account, signer, own_key, route, gateway_url, created_at,
             read_at, summary, keep_key, on_server, elsewhere, tripwires, watched_at, deployment)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
         ON CONFLICT (id) DO UPDATE SET
             name = excluded.name, network = excluded.network, owner = excluded.owner, account = excluded.account,
             signer = excluded.signer, own_key = excluded.own_key, route = excluded.route, gateway_url = excluded.gateway_url,
             keep_key = excluded.keep_key, on_server = excluded.on_server, elsewhere = excluded.elsewhere,
             deployment = excluded.deployment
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
    .bind(now())
    .bind(agent.last_read.as_ref().map(|(at, _)| at.to_string()))
    .bind(agent.last_read.as_ref().map(|(_, summary)| summary))
    .bind(agent.keep_key)
    .bind(agent.on_server)
    .bind(&agent.elsewhere)
    .bind(&agent.tripwires)
    .bind(agent.tripwires.as_ref().map(|_| now())).bind(deployment).execute(connection)
    .await?;
    super::orders::exactly_one(&written)
}

fn read_agent(row: &SqliteRow) -> sqlx::Result<AgentRecord> {
    let last_read = match row.try_get("summary")? {
        Some(summary) => Some((parsed(row, "read_at")?, summary)),
        None => None,
    };
    Ok(AgentRecord {
        id: parsed(row, "id")?,
        name: row.try_get("name")?,
        note: row.try_get("note")?,
        tripwires: row.try_get("tripwires")?,
        watched_at: parsed_if_any(row, "watched_at")?,
        last_known: row.try_get("last_known")?,
        keep_key: row.try_get("keep_key")?,
        on_server: row.try_get("on_server")?,
        proven: parsed_if_any(row, "proven_key")?.zip(parsed_if_any(row, "proven_at")?),
        list: row.try_get("list")?,
        elsewhere: row.try_get("elsewhere")?,
        indexed_to: from_json(row, "indexed_to")?,
        network: row.try_get("network")?,
        owner: parsed(row, "owner")?,
        account: parsed(row, "account")?,
        signer: parsed(row, "signer")?,
        own_key: row.try_get("own_key")?,
        route: row.try_get("route")?,
        gateway_url: row.try_get("gateway_url")?,
        last_read,
        handoff_saved: row.try_get("handoff_saved")?,
    })
}
