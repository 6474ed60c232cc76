//! Handoffs that were saved, and whether the agent has shown that it holds its key.

use std::path::PathBuf;

use alloy_primitives::{Address, B256};
use uuid::Uuid;

use super::{Journal, Result, now, parsed};

impl Journal {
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

    /// The agent that was given this API key, and the signing key that went with it.
    pub async fn handoff_with(&self, runtime_key_sha256: B256) -> Result<Option<(Uuid, Address)>> {
        let query = sqlx::query("SELECT * FROM handoffs WHERE runtime_key_sha256 = ?")
            .bind(runtime_key_sha256.to_string());
        let read = |row| Ok((parsed(&row, "agent_id")?, parsed(&row, "signer")?));
        Ok(query.try_map(read).fetch_optional(&self.pool).await?)
    }

    /// Where its handoffs were saved. The files may be gone, or be others by now.
    pub async fn handoff_paths(&self, agent: Uuid) -> Result<Vec<PathBuf>> {
        let query =
            sqlx::query("SELECT DISTINCT path FROM handoffs WHERE agent_id = ?").bind(agent.to_string());
        Ok(query.try_map(|row| parsed(&row, "path")).fetch_all(&self.pool).await?)
    }

    pub async fn note_proven_key(&self, agent: Uuid, key: Address) -> Result<()> {
        sqlx::query(
            "UPDATE agents SET proven_key = ?1, proven_at = ?2 WHERE id = ?3 AND proven_key IS NOT ?1",
        )
        .bind(key.to_string())
        .bind(now())
        .bind(agent.to_string())
        .execute(&self.pool)
        .await?;
        Ok(())
    }
}
