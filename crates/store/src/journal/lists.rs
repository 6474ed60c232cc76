use alloy_primitives::Address;
use sqlx::Row;
use sqlx::sqlite::SqliteRow;
use uuid::Uuid;

use super::{Journal, Result, from_json, json};

/// Recipients that agents share.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct ListRecord {
    pub name: String,
    pub addresses: Vec<Address>,
}

impl Journal {
    /// By name.
    pub async fn lists(&self) -> Result<Vec<ListRecord>> {
        let read = |row: SqliteRow| {
            Ok(ListRecord { name: row.try_get("name")?, addresses: from_json(&row, "addresses")? })
        };
        Ok(sqlx::query("SELECT * FROM recipient_lists ORDER BY name")
            .try_map(read)
            .fetch_all(&self.pool)
            .await?)
    }

    /// Afterwards exactly `agents` follow it.
    pub async fn save_list(&self, list: &ListRecord, agents: &[Uuid]) -> Result<()> {
        let mut transaction = self.pool.begin().await?;
        // Replacing the row lets go of the agents that followed it.
        sqlx::query("REPLACE INTO recipient_lists (name, addresses) VALUES (?, ?)")
            .bind(&list.name)
            .bind(json(&list.addresses))
            .execute(&mut *transaction)
            .await?;
        sqlx::query("UPDATE agents SET list = ? WHERE id IN (SELECT value FROM json_each(?))")
            .bind(&list.name)
            .bind(json(agents))
            .execute(&mut *transaction)
            .await?;
        Ok(transaction.commit().await?)
    }

    pub async fn remove_list(&self, name: &str) -> Result<()> {
        sqlx::query("DELETE FROM recipient_lists WHERE name = ?").bind(name).execute(&self.pool).await?;
        Ok(())
    }
}
