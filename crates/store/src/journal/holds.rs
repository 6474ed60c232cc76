use std::collections::BTreeMap;

use aegis_policy::Amount;
use alloy_primitives::Address;
use jiff::Timestamp;
use sqlx::Row;
use sqlx::sqlite::SqliteRow;
use uuid::Uuid;

use super::{Journal, Result, from_json, json, parsed};

#[derive(Clone, Copy, Debug, Eq, PartialEq, sqlx::Type)]
#[sqlx(rename_all = "lowercase")]
pub enum HoldState {
    Approved,
    Rejected,
}

/// An action that waits for the owner.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct HoldRecord {
    pub id: String,
    pub agent: Uuid,
    pub amount: Amount,
    /// The payee or protocol.
    pub party: Address,
    /// What simulating it showed, in our words.
    pub effects: Vec<String>,
    pub filed_at: Timestamp,
}

/// What release 0.1.0's [`HoldRecord`] has no room for.
#[derive(Clone, Debug, Default, Eq, PartialEq)]
pub struct HoldNote {
    /// The agent's own words.
    pub memo: Option<String>,
    /// Whether it asks for its party to be made a recipient, and not for one action.
    pub adds_payee: bool,
}

impl Journal {
    /// Does nothing if the like of it waits already, or if the agent has `most` waiting.
    pub async fn add_hold(&self, hold: &HoldRecord, request: &[u8], most: u32) -> Result<()> {
        self.add_noted_hold(hold, &HoldNote::default(), request, most).await
    }

    /// The same, with a note.
    pub async fn add_noted_hold(
        &self,
        hold: &HoldRecord,
        note: &HoldNote,
        request: &[u8],
        most: u32,
    ) -> Result<()> {
        let query =
            "INSERT OR IGNORE INTO holds (id, agent_id, amount, party, request, effects, state, filed_at, memo, adds_payee)
            SELECT ?1, ?2, ?3, ?4, ?5, ?6, 'waiting', ?7, ?9, ?10
            WHERE (SELECT count(*) FROM holds WHERE agent_id = ?2 AND state = 'waiting') < ?8";
        sqlx::query(query)
            .bind(&hold.id)
            .bind(hold.agent.to_string())
            .bind(json(&hold.amount))
            .bind(hold.party.to_string())
            .bind(request)
            .bind(json(&hold.effects))
            .bind(hold.filed_at.to_string())
            .bind(most)
            .bind(&note.memo)
            .bind(note.adds_payee)
            .execute(&self.pool)
            .await?;
        Ok(())
    }

    /// Oldest first.
    pub async fn waiting_holds(&self) -> Result<Vec<HoldRecord>> {
        let query = "SELECT id, agent_id, amount, party, effects, filed_at FROM holds WHERE state = 'waiting' ORDER BY rowid";
        Ok(sqlx::query(query).try_map(read_hold).fetch_all(&self.pool).await?)
    }

    /// Of those that wait, by their ids.
    pub async fn hold_notes(&self) -> Result<BTreeMap<String, HoldNote>> {
        let query = sqlx::query_as("SELECT id, memo, adds_payee FROM holds WHERE state = 'waiting'");
        let rows: Vec<(String, Option<String>, bool)> = query.fetch_all(&self.pool).await?;
        Ok(rows.into_iter().map(|(id, memo, adds_payee)| (id, HoldNote { memo, adds_payee })).collect())
    }

    pub async fn rejected_holds(&self, agent: Uuid, since: Timestamp) -> Result<Vec<HoldRecord>> {
        let query =
            sqlx::query("SELECT * FROM holds WHERE agent_id = ? AND state = 'rejected' AND settled >= ?");
        Ok(query
            .bind(agent.to_string())
            .bind(since.as_second())
            .try_map(read_hold)
            .fetch_all(&self.pool)
            .await?)
    }

    /// Empty once the hold is settled.
    pub async fn held_request(&self, id: &str) -> Result<Vec<u8>> {
        Ok(sqlx::query_scalar("SELECT request FROM holds WHERE id = ?")
            .bind(id)
            .fetch_one(&self.pool)
            .await?)
    }

    /// For when the key that filed them has ended.
    pub async fn drop_waiting_holds(&self, agent: Uuid) -> Result<()> {
        let query = sqlx::query("DELETE FROM holds WHERE agent_id = ? AND state = 'waiting'");
        query.bind(agent.to_string()).execute(&self.pool).await?;
        Ok(())
    }

    pub async fn settle_hold(&self, id: &str, state: HoldState) -> Result<()> {
        sqlx::query("UPDATE holds SET state = ?, settled = unixepoch(), request = x'' WHERE id = ? AND state = 'waiting'")
            .bind(state)
            .bind(id)
            .execute(&self.pool)
            .await?;
        Ok(())
    }
}

fn read_hold(row: SqliteRow) -> sqlx::Result<HoldRecord> {
    Ok(HoldRecord {
        id: row.try_get("id")?,
        agent: parsed(&row, "agent_id")?,
        amount: from_json(&row, "amount")?,
        party: parsed(&row, "party")?,
        effects: from_json(&row, "effects")?,
        filed_at: parsed(&row, "filed_at")?,
    })
}
