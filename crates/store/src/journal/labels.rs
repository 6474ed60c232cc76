use alloy_primitives::Address;
use sqlx::{Row, SqliteExecutor};
use uuid::Uuid;

use super::{Journal, Result, parsed};

impl Journal {
    pub async fn label_agent(&self, agent: Uuid, name: &str, note: &str) -> Result<()> {
        label_agent(&self.pool, agent, name, note).await
    }

    /// By label.
    pub async fn contacts(&self) -> Result<Vec<(Address, String)>> {
        let query = sqlx::query("SELECT * FROM contacts ORDER BY label COLLATE NOCASE");
        Ok(query
            .try_map(|row| Ok((parsed(&row, "address")?, row.try_get("label")?)))
            .fetch_all(&self.pool)
            .await?)
    }

    pub async fn set_contact(&self, address: Address, label: Option<&str>) -> Result<()> {
        set_contact(&self.pool, address, label).await
    }

    /// Each agent's name and note, and contacts: all or none.
    pub async fn restore_labels(
        &self,
        agents: &[(Uuid, String, String)],
        contacts: &[(Address, String)],
    ) -> Result<()> {
        let mut transaction = self.pool.begin().await?;
        // The old names go first, as two agents may swap theirs.
        for (agent, ..) in agents {
            label_agent(&mut *transaction, *agent, &agent.to_string(), "").await?;
        }
        for (agent, name, note) in agents {
            label_agent(&mut *transaction, *agent, name, note).await?;
        }
        for (address, label) in contacts {
            set_contact(&mut *transaction, *address, Some(label)).await?;
        }
        Ok(transaction.commit().await?)
    }
}

async fn label_agent(database: impl SqliteExecutor<'_>, agent: Uuid, name: &str, note: &str) -> Result<()> {
    sqlx::query("UPDATE agents SET name = ?, note = ? WHERE id = ?")
        .bind(name)
        .bind(note)
        .bind(agent.to_string())
        .execute(database)
        .await?;
    Ok(())
}

async fn set_contact(database: impl SqliteExecutor<'_>, address: Address, label: Option<&str>) -> Result<()> {
    let statement = match label {
        Some(label) => sqlx::query("REPLACE INTO contacts (label, address) VALUES (?, ?)").bind(label),
        None => sqlx::query("DELETE FROM contacts WHERE address = ?"),
    };
    statement.bind(address.to_string()).execute(database).await?;
    Ok(())
}
