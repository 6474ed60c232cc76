use alloy_primitives::{Address, U256};
use jiff::Timestamp;
use sqlx::Row;
use sqlx::sqlite::SqliteRow;
use uuid::Uuid;

use super::{Journal, Result, parsed};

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
    pub asset: Address,
    pub amount: U256,
    /// The payee or protocol.
    pub party: Address,
    pub filed_at: Timestamp,
}

impl Journal {
    pub async fn add_hold(&self, hold: &HoldRecord) -> Result<()> {
        let query = "INSERT INTO holds (id, agent_id, asset, amount, party, state, filed_at) VALUES (?, ?, ?,
            ?, ?, 'waiting', ?)";
        sqlx::query(query)
            .bind(&hold.id)
            .bind(hold.agent.to_string())
            .bind(hold.asset.to_string())
            .bind(hold.amount.to_string())
            .bind(hold.party.to_string())
            .bind(hold.filed_at.to_string())
            .execute(&self.pool)
            .await?;
        Ok(())
    }

    /// Oldest first.
    pub async fn waiting_holds(&self) -> Result<Vec<HoldRecord>> {
        let read = |row: SqliteRow| {
            Ok(HoldRecord {
                id: row.try_get("id")?,
                agent: parsed(&row, "agent_id")?,
                asset: parsed(&row, "asset")?,
                amount: parsed(&row, "amount")?,
                party: parsed(&row, "party")?,
                filed_at: parsed(&row, "filed_at")?,
            })
        };
        let query = "SELECT * FROM holds WHERE state = 'waiting' ORDER BY rowid";
        Ok(sqlx::query(query).try_map(read).fetch_all(&self.pool).await?)
    }

    pub async fn settle_hold(&self, id: &str, state: HoldState) -> Result<()> {
        sqlx::query("UPDATE holds SET state = ? WHERE id = ? AND state = 'waiting'")
            .bind(state)
            .bind(id)
            .execute(&self.pool)
            .await?;
        Ok(())
    }
}
