//! What agents say that their actions are for.

use std::collections::BTreeMap;

use aegis_policy::Memo;
use alloy_primitives::B256;
use uuid::Uuid;

use super::{Journal, Result, json};

impl Journal {
    /// One for each of a transaction's actions, in order. What was said first stays. False, with nothing kept, if the
    /// agent already has `most` for which no action has been read.
    pub async fn note_memos(
        &self,
        agent: Uuid,
        transaction: B256,
        memos: &[Memo],
        most: u32,
    ) -> Result<bool> {
        let query = "SELECT CASE WHEN (SELECT count(*) FROM memos WHERE agent_id = ?1) < ?2 THEN true
            ELSE (SELECT count(*) FROM memos WHERE agent_id = ?1 AND hash NOT IN
                (SELECT hash FROM activity WHERE agent_id = ?1 AND kind = 'action' AND hash NOT NULL)) < ?2 END";
        let has_room = sqlx::query_scalar::<_, bool>(query).bind(agent.to_string()).bind(most);
        if !has_room.fetch_one(&self.pool).await? {
            return Ok(false);
        }
        let query = "INSERT OR IGNORE INTO memos SELECT ?, ?, key, value FROM json_each(?) WHERE value != ''";
        let insert = sqlx::query(query).bind(agent.to_string()).bind(transaction.to_string());
        insert.bind(json(memos)).execute(&self.pool).await?;
        Ok(true)
    }

    /// Of those rows of the activity that have one, by their ids.
    pub async fn memos(&self, rows: &[i64]) -> Result<BTreeMap<i64, String>> {
        // A source is "log HASH INDEX", and the hash has 66 characters.
        let query = "SELECT it.id, memos.text FROM json_each(?) AS asked
            CROSS JOIN activity AS it ON it.id = asked.value AND it.kind = 'action'
            CROSS JOIN memos ON (memos.agent_id, memos.hash) = (it.agent_id, it.hash)
            WHERE memos.position = (SELECT count(*) FROM activity AS other
                WHERE (other.agent_id, other.kind, other.at, other.hash) = (it.agent_id, it.kind, it.at, it.hash)
                AND CAST(substr(other.source, 72) AS INTEGER) < CAST(substr(it.source, 72) AS INTEGER))";
        let found: Vec<(i64, String)> = sqlx::query_as(query).bind(json(rows)).fetch_all(&self.pool).await?;
        Ok(found.into_iter().collect())
    }
}
