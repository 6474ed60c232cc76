//! What agents and owners did, a page at a time. Every query walks an index, so its cost is the page's.

use aegis_policy::Amount;
use alloy_primitives::{Address, B256};
use jiff::Timestamp;
use sqlx::sqlite::SqliteRow;
use sqlx::{QueryBuilder, Row, Sqlite, SqliteConnection};
use uuid::Uuid;

use super::{Journal, Result, from_json, json, malformed, parsed_if_any};

#[derive(Clone, Copy, Debug, Eq, PartialEq, sqlx::Type)]
#[sqlx(rename_all = "lowercase")]
pub enum ActivityKind {
    Action,
    Order,
    Denial,
}

#[derive(Clone, Debug, Eq, PartialEq)]
pub struct ActivityRecord {
    /// The log, step or report that it came from. Another from the same source is ignored.
    pub source: String,
    pub network: String,
    pub agent: Option<Uuid>,
    pub at: Timestamp,
    /// Only for a row that was read from a log.
    pub block: Option<u64>,
    pub kind: ActivityKind,
    pub what: String,
    /// Words that lead up to the party.
    pub text: String,
    pub party: Option<Address>,
    pub amounts: Vec<Amount>,
    pub transaction: Option<B256>,
}

/// A row's place in time.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub struct Place {
    pub second: i64,
    pub id: i64,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct ActivityQuery {
    pub agent: Option<Uuid>,
    pub kind: Option<ActivityKind>,
    pub party: Option<Address>,
    pub since: Option<Timestamp>,
    pub before: Option<Place>,
}

impl ActivityRecord {
    pub fn step_source(order: Uuid, position: usize) -> String {
        format!("step {order} {position}")
    }
}

impl Journal {
    /// Newest first.
    pub async fn activity(&self, query: ActivityQuery, most: u32) -> Result<Vec<(Place, ActivityRecord)>> {
        let mut sql = QueryBuilder::<Sqlite>::new("SELECT * FROM activity");
        // Of several filters, a party is the one that leaves the fewest rows.
        sql.push(if query.party.is_some() {
            " INDEXED BY activity_by_party WHERE true"
        } else {
            " WHERE true"
        });
        if let Some(agent) = query.agent {
            sql.push(" AND agent_id = ").push_bind(agent.to_string());
        }
        if let Some(kind) = query.kind {
            sql.push(" AND kind = ").push_bind(kind);
        }
        if let Some(party) = query.party {
            sql.push(" AND party = ").push_bind(party.to_string());
        }
        if let Some(since) = query.since {
            sql.push(" AND at >= ").push_bind(since.as_second());
        }
        if let Some(Place { second, id }) = query.before {
            sql.push(" AND (at, id) < (").push_bind(second).push(", ").push_bind(id).push(")");
        }
        sql.push(" ORDER BY at DESC, id DESC LIMIT ").push_bind(most);
        Ok(sql.build().try_map(read_row).fetch_all(&self.pool).await?)
    }

    pub async fn note_activity(&self, row: &ActivityRecord) -> Result<()> {
        insert(&mut *self.pool.acquire().await?, row).await.map(drop)
    }

    /// Keeps only the agent's newest `most`.
    pub async fn note_denial(&self, row: &ActivityRecord, most: u32) -> Result<()> {
        let mut transaction = self.pool.begin().await?;
        insert(&mut transaction, row).await?;
        let query =
            "DELETE FROM activity WHERE id IN (SELECT id FROM activity WHERE agent_id = ? AND kind = 'denial'
            ORDER BY at DESC, id DESC LIMIT -1 OFFSET ?)";
        sqlx::query(query)
            .bind(row.agent.map(|agent| agent.to_string()))
            .bind(most)
            .execute(&mut *transaction)
            .await?;
        Ok(transaction.commit().await?)
    }

    /// The key that signed the agent's latest action: the last one that its account was given before it. One that has
    /// moved must have acted since.
    pub async fn latest_acting_key(&self, agent: Uuid) -> Result<Option<Address>> {
        let query = "SELECT party FROM activity WHERE agent_id = ?1 AND kind = 'order' AND what IN ('create', 'rotate')
            AND (at, id) < (SELECT at, id FROM activity WHERE agent_id = ?1 AND kind = 'action'
                AND (source LIKE '% successor' OR ?1 NOT IN (SELECT agent_id FROM moves)) ORDER BY at DESC, id DESC LIMIT 1)
            ORDER BY at DESC, id DESC LIMIT 1";
        let keys = sqlx::query(query).bind(agent.to_string()).try_map(|row| parsed_if_any(&row, "party"));
        Ok(keys.fetch_optional(&self.pool).await?.flatten())
    }
}

/// Whether the row is new.
pub(super) async fn insert(connection: &mut SqliteConnection, row: &ActivityRecord) -> Result<bool> {
    let query =
        "INSERT INTO activity (source, network, agent_id, at, block, kind, what, text, party, amounts, hash)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING";
    let written = sqlx::query(query)
        .bind(&row.source)
        .bind(&row.network)
        .bind(row.agent.map(|agent| agent.to_string()))
        .bind(row.at.as_second())
        .bind(row.block.map(u64::cast_signed))
        .bind(row.kind)
        .bind(&row.what)
        .bind(&row.text)
        .bind(row.party.map(|party| party.to_string()))
        .bind(json(&row.amounts))
        .bind(row.transaction.map(|hash| hash.to_string()))
        .execute(connection)
        .await?;
    Ok(written.rows_affected() == 1)
}

pub(super) fn read_row(row: SqliteRow) -> sqlx::Result<(Place, ActivityRecord)> {
    let place = Place { second: row.try_get("at")?, id: row.try_get("id")? };
    let record = ActivityRecord {
        source: row.try_get("source")?,
        network: row.try_get("network")?,
        agent: parsed_if_any(&row, "agent_id")?,
        at: Timestamp::from_second(place.second).map_err(|_| malformed("at"))?,
        block: row.try_get("block")?,
        kind: row.try_get("kind")?,
        what: row.try_get("what")?,
        text: row.try_get("text")?,
        party: parsed_if_any(&row, "party")?,
        amounts: from_json(&row, "amounts")?,
        transaction: parsed_if_any(&row, "hash")?,
    };
    Ok((place, record))
}
