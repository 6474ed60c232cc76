//! Activity that comes from the chain's logs: how far it is read, and its sums by day.

use std::ops::RangeInclusive;

use aegis_policy::Amount;
use alloy_primitives::{B256, U256};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sqlx::sqlite::SqliteRow;
use sqlx::{Row, SqliteConnection};
use uuid::Uuid;

use super::activity::{insert, read_row};
use super::{ActivityKind, ActivityRecord, Journal, Result, from_json, json};

const DAY: i64 = 86_400;

/// The last block whose logs were read.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
pub struct Bookmark {
    pub number: u64,
    pub hash: B256,
    pub at: Timestamp,
}

impl Journal {
    /// Adds `rows` and moves the agents' bookmark, unless another process has moved it first. Returns whether
    /// it did. Rows from the block `undone_from` on are dropped before that.
    pub async fn advance_index(
        &self,
        agents: &[Uuid],
        (from, to): (Option<Bookmark>, Bookmark),
        undone_from: Option<u64>,
        rows: &[ActivityRecord],
    ) -> Result<bool> {
        let mut transaction = self.pool.begin().await?;
        let query = "UPDATE agents SET indexed_to = ? WHERE indexed_to IS ? AND id IN (SELECT value FROM json_each(?))";
        let moved = sqlx::query(query).bind(json(to)).bind(from.map(json)).bind(json(agents));
        if moved.execute(&mut *transaction).await?.rows_affected() != agents.len() as u64 {
            return Ok(false);
        }
        if let Some(block) = undone_from {
            drop_rows(&mut transaction, agents, block..=u64::MAX, false).await?;
        }
        add_rows(&mut transaction, rows.iter().collect()).await?;
        transaction.commit().await?;
        Ok(true)
    }

    /// What an agent's actions spent of each asset on each UTC day since 1970, from `first_day` on.
    pub async fn spending(&self, agent: Uuid, first_day: i64) -> Result<Vec<(i64, Amount)>> {
        let query = sqlx::query("SELECT * FROM spending WHERE agent_id = ? AND day >= ? ORDER BY day");
        let read = |row: SqliteRow| Ok((row.try_get("day")?, from_json(&row, "amount")?));
        Ok(query.bind(agent.to_string()).bind(first_day).try_map(read).fetch_all(&self.pool).await?)
    }
}

/// Returns those that were new.
pub(super) async fn add_rows<'a>(
    connection: &mut SqliteConnection,
    rows: Vec<&'a ActivityRecord>,
) -> Result<Vec<&'a ActivityRecord>> {
    let mut added = Vec::new();
    for row in rows {
        if insert(connection, row).await? {
            count(connection, row, U256::saturating_add).await?;
            added.push(row);
        }
    }
    Ok(added)
}

/// An agent that has moved has rows of two accounts, and only one's are dropped.
pub(super) async fn drop_rows(
    connection: &mut SqliteConnection,
    agents: &[Uuid],
    blocks: RangeInclusive<u64>,
    of_successor: bool,
) -> Result<()> {
    let [first, last] =
        [*blocks.start(), *blocks.end()].map(|block| i64::try_from(block).unwrap_or(i64::MAX));
    let query =
        "DELETE FROM activity WHERE block BETWEEN ? AND ? AND agent_id IN (SELECT value FROM json_each(?))
        AND (source LIKE '% successor') = ? RETURNING *";
    let dropped =
        sqlx::query(query).bind(first).bind(last).bind(json(agents)).bind(of_successor).try_map(read_row);
    for (_, row) in dropped.fetch_all(&mut *connection).await? {
        count(connection, &row, U256::saturating_sub).await?;
    }
    Ok(())
}

/// SQLite's own sums are too narrow for token amounts.
async fn count(
    connection: &mut SqliteConnection,
    row: &ActivityRecord,
    apply: fn(U256, U256) -> U256,
) -> Result<()> {
    let (ActivityKind::Action, Some(agent)) = (row.kind, row.agent) else { return Ok(()) };
    for Amount { asset, units } in &row.amounts {
        let on_its_day = |sql: &'static str| {
            sqlx::query(sql)
                .bind(agent.to_string())
                .bind(row.at.as_second() / DAY)
                .bind(asset.address.to_string())
        };
        let earlier: Option<Amount> =
            on_its_day("SELECT amount FROM spending WHERE agent_id = ? AND day = ? AND asset = ?")
                .try_map(|row| from_json(&row, "amount"))
                .fetch_optional(&mut *connection)
                .await?;
        let sum = asset.amount(apply(earlier.map_or(U256::ZERO, |sum| sum.units), *units));
        on_its_day("REPLACE INTO spending (agent_id, day, asset, amount) VALUES (?, ?, ?, ?)")
            .bind(json(sum))
            .execute(&mut *connection)
            .await?;
    }
    Ok(())
}
