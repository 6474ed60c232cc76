//! Agents that have moved to newer contracts. Each keeps its id, and with that its labels and its activity.

use std::collections::BTreeMap;

use alloy_primitives::Address;
use jiff::Timestamp;
use sqlx::Row;
use sqlx::sqlite::SqliteRow;
use uuid::Uuid;

use super::activity::insert;
use super::{ActivityRecord, AgentRecord, Bookmark, HistoryRecord, Journal, Result, from_json, parsed};

/// The account that an agent had before it moved.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FormerAccount {
    pub account: Address,
    pub deployment: String,
    /// By this computer's clock.
    pub noted_at: Timestamp,
    pub indexed_to: Option<Bookmark>,
    pub history: HistoryRecord,
}

impl FormerAccount {
    /// Ends the source of each row that is from a log of the account that came after it.
    pub const SUCCESSOR_MARK: &str = " successor";
}

impl Journal {
    /// By agent.
    pub async fn former_accounts(&self) -> Result<BTreeMap<Uuid, FormerAccount>> {
        let read = |row: SqliteRow| {
            let former = FormerAccount {
                account: parsed(&row, "account")?,
                deployment: row.try_get("deployment")?,
                noted_at: parsed(&row, "noted_at")?,
                indexed_to: from_json(&row, "indexed_to")?,
                history: HistoryRecord {
                    created_block: row.try_get("created_block")?,
                    coverage: row.try_get("coverage")?,
                },
            };
            Ok((parsed(&row, "agent_id")?, former))
        };
        let formers = sqlx::query("SELECT * FROM moves").try_map(read).fetch_all(&self.pool).await?;
        Ok(formers.into_iter().collect())
    }

    /// Gives the agent the account that `moved` has, on `deployment`, and adds `row` to its activity. All or nothing,
    /// and a second time nothing.
    pub async fn note_move(&self, moved: &AgentRecord, deployment: &str, row: &ActivityRecord) -> Result<()> {
        let (mut transaction, id) = (self.pool.begin().await?, moved.id.to_string());
        let query =
            "INSERT INTO moves (agent_id, account, deployment, noted_at, indexed_to, created_block, coverage)
            SELECT id, account, deployment, ?, indexed_to, created_block, coverage
            FROM agents LEFT JOIN histories ON agent_id = id WHERE id = ? AND account != ?";
        let noted = sqlx::query(query).bind(row.at.to_string()).bind(&id).bind(moved.account.to_string());
        if noted.execute(&mut *transaction).await?.rows_affected() == 0 {
            return Ok(());
        }
        for query in [
            // No key is an account, so these stop working at the gateway, and can still be found and deleted.
            "UPDATE handoffs SET signer = (SELECT account FROM agents WHERE id = ?1) WHERE agent_id = ?1",
            "DELETE FROM histories WHERE agent_id = ?",
            "DELETE FROM holds WHERE agent_id = ? AND state = 'waiting'",
        ] {
            sqlx::query(query).bind(&id).execute(&mut *transaction).await?;
        }
        // It has yet to show that it has its new handoff.
        let query =
            "UPDATE agents SET account = ?, deployment = ?, signer = ?, own_key = ?, indexed_to = NULL,
            last_known = NULL, proven_key = NULL, proven_at = NULL WHERE id = ?";
        sqlx::query(query)
            .bind(moved.account.to_string())
            .bind(deployment)
            .bind(moved.signer.to_string())
            .bind(moved.own_key)
            .bind(&id)
            .execute(&mut *transaction)
            .await?;
        insert(&mut transaction, row).await?;
        Ok(transaction.commit().await?)
    }
}
