//! How much of each account's history is read. It changes together with the rows, so a pass can end anywhere.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use alloy_primitives::Address;
use sqlx::sqlite::SqliteRow;
use sqlx::{Row, SqliteConnection};
use uuid::Uuid;

use super::index::{add_rows, drop_rows};
use super::{ActivityRecord, Bookmark, Journal, Result, json, parsed};

#[derive(Clone, Debug, Default, Eq, PartialEq)]
#[non_exhaustive]
pub struct HistoryRecord {
    pub created_block: Option<u64>,
    /// JSON. `None` until the first look.
    pub coverage: Option<String>,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HistoryChange {
    agent: Uuid,
    coverage: String,
    tip: Bookmark,
    /// Its rows from these blocks are dropped first.
    pub undone: Option<RangeInclusive<u64>>,
    /// Which of its accounts, should it have moved, even since this was read. `None` is the one that it has now.
    pub account: Option<Address>,
}

impl HistoryChange {
    pub fn new(agent: Uuid, coverage: String, tip: Bookmark) -> Self {
        Self { agent, coverage, tip, undone: None, account: None }
    }
}

impl Journal {
    pub async fn histories(&self) -> Result<BTreeMap<Uuid, HistoryRecord>> {
        let read = |row: SqliteRow| {
            let record = HistoryRecord {
                created_block: row.try_get("created_block")?,
                coverage: row.try_get("coverage")?,
            };
            Ok((parsed(&row, "agent_id")?, record))
        };
        let records = sqlx::query("SELECT * FROM histories").try_map(read).fetch_all(&self.pool).await?;
        Ok(records.into_iter().collect())
    }

    pub async fn note_creation(&self, agent: Uuid, block: u64) -> Result<()> {
        let query = "INSERT INTO histories (agent_id, created_block) SELECT id, ? FROM agents WHERE id = ?
            ON CONFLICT DO UPDATE SET created_block = excluded.created_block";
        sqlx::query(query).bind(block.cast_signed()).bind(agent.to_string()).execute(&self.pool).await?;
        Ok(())
    }

    /// The blocks from `first` on in which a step of one of the agent's orders was mined, each with the order's kind.
    pub async fn order_blocks(&self, agent: Uuid, first: u64) -> Result<Vec<(u64, String)>> {
        let query = "SELECT DISTINCT block, kind FROM order_agents JOIN steps USING (order_id)
            JOIN orders ON orders.id = order_id WHERE agent_id = ? AND block >= ? ORDER BY block";
        Ok(sqlx::query_as(query)
            .bind(agent.to_string())
            .bind(first.cast_signed())
            .fetch_all(&self.pool)
            .await?)
    }

    /// Makes the changes and adds `rows`, all or nothing. Returns the rows that were new.
    pub async fn save_histories<'a>(
        &self,
        changes: &[HistoryChange],
        rows: &'a [ActivityRecord],
    ) -> Result<Vec<&'a ActivityRecord>> {
        let (mut transaction, mut present) = (self.pool.begin().await?, BTreeSet::new());
        for change in changes {
            let query = "UPDATE moves SET coverage = ?, indexed_to = ? WHERE agent_id = ? AND account = ?";
            let former = sqlx::query(query).bind(&change.coverage).bind(json(change.tip));
            let former = former.bind(change.agent.to_string()).bind(change.account.map(|it| it.to_string()));
            if former.execute(&mut *transaction).await?.rows_affected() == 1 {
                present.insert(Some(change.agent));
                if let Some(blocks) = &change.undone {
                    drop_rows(&mut transaction, &[change.agent], blocks.clone(), false).await?;
                }
                continue;
            }
            let query = sqlx::query("UPDATE agents SET indexed_to = ? WHERE id = ?");
            let agent = query.bind(json(change.tip)).bind(change.agent.to_string());
            // The owner may have removed it meanwhile.
            if agent.execute(&mut *transaction).await?.rows_affected() == 0 {
                continue;
            }
            present.insert(Some(change.agent));
            let query = "INSERT INTO histories (agent_id, coverage) VALUES (?, ?)
                ON CONFLICT DO UPDATE SET coverage = excluded.coverage";
            sqlx::query(query)
                .bind(change.agent.to_string())
                .bind(&change.coverage)
                .execute(&mut *transaction)
                .await?;
            if let Some(blocks) = &change.undone {
                let moves =
                    sqlx::query("SELECT 1 FROM moves WHERE agent_id = ?").bind(change.agent.to_string());
                let has_moved = moves.fetch_optional(&mut *transaction).await?.is_some();
                drop_rows(&mut transaction, &[change.agent], blocks.clone(), has_moved).await?;
            }
        }
        let rows = rows.iter().filter(|row| present.contains(&row.agent)).collect();
        let added = add_rows(&mut transaction, rows).await?;
        let seconds: BTreeSet<_> = added.iter().map(|row| (&row.network, row.at.as_second())).collect();
        for (network, second) in seconds {
            put_in_chain_order(&mut transaction, network, second).await?;
        }
        transaction.commit().await?;
        Ok(added)
    }
}

/// Within a second, rows are listed by id. They may have arrived in any order, so they trade ids.
async fn put_in_chain_order(connection: &mut SqliteConnection, network: &str, second: i64) -> Result<()> {
    // A log's source ends with its place in its block, after "log" and the transaction's hash.
    let query = "SELECT id FROM activity WHERE at = ? AND network = ? AND block IS NOT NULL
        ORDER BY block, CAST(substr(source, 72) AS INTEGER), id";
    let ids: Vec<i64> =
        sqlx::query_scalar(query).bind(second).bind(network).fetch_all(&mut *connection).await?;
    if ids.is_sorted() {
        return Ok(());
    }
    let sorted: BTreeSet<_> = ids.iter().copied().collect();
    let aside = ids.iter().map(|&id| (id, -id));
    let moves: Vec<_> = aside.chain(ids.iter().zip(sorted).map(|(&id, place)| (-id, place))).collect();
    for (from, to) in moves {
        sqlx::query("UPDATE activity SET id = ? WHERE id = ?")
            .bind(to)
            .bind(from)
            .execute(&mut *connection)
            .await?;
    }
    Ok(())
}
