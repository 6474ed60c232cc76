//! The watch's cursors and alarms. They are saved together, so a crash loses no alarm and repeats none.

use std::collections::BTreeMap;

use jiff::Timestamp;
use sqlx::Row;
use sqlx::sqlite::SqliteRow;
use uuid::Uuid;

use super::{Journal, Result, json, malformed, parsed};

#[derive(Clone, Debug, Default, Eq, PartialEq)]
#[non_exhaustive]
pub struct AlarmRecord {
    /// Zero until it is saved. A later alarm's is higher.
    pub id: i64,
    pub agent: Uuid,
    pub at: Timestamp,
    pub tripwire: String,
    /// What the agent did: "spent 299 USDC of its 300 USDC a day within 10 minutes".
    pub what: String,
    /// What became of it, in sentences. It may be empty.
    pub outcome: String,
    pub frozen: bool,
    pub told: bool,
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct WatchChange {
    /// JSON, by agent.
    pub cursors: Vec<(Uuid, String)>,
    pub alarms: Vec<AlarmRecord>,
    /// The agents of which everything up to each time has been judged.
    pub watched: BTreeMap<Timestamp, Vec<Uuid>>,
}

impl Journal {
    pub async fn watch_cursors(&self) -> Result<BTreeMap<Uuid, String>> {
        let read = |row: SqliteRow| Ok((parsed(&row, "agent_id")?, row.try_get("cursor")?));
        let cursors = sqlx::query("SELECT * FROM watch_cursors").try_map(read).fetch_all(&self.pool).await?;
        Ok(cursors.into_iter().collect())
    }

    /// All or nothing. Returns the alarms' ids. What concerns an agent that was removed meanwhile is left out.
    pub async fn save_watch(&self, change: &WatchChange) -> Result<Vec<i64>> {
        let (mut transaction, mut ids) = (self.pool.begin().await?, Vec::new());
        for (agent, cursor) in &change.cursors {
            let query = "REPLACE INTO watch_cursors (agent_id, cursor)
                SELECT id, ? FROM agents WHERE id = ? AND tripwires IS NOT NULL";
            sqlx::query(query).bind(cursor).bind(agent.to_string()).execute(&mut *transaction).await?;
        }
        for alarm in &change.alarms {
            let query = "INSERT INTO alarms (agent_id, at, tripwire, what, outcome, frozen)
                SELECT id, ?, ?, ?, ?, ? FROM agents WHERE id = ? RETURNING id";
            let id = sqlx::query_scalar::<_, i64>(query)
                .bind(alarm.at.as_second())
                .bind(&alarm.tripwire)
                .bind(&alarm.what)
                .bind(&alarm.outcome)
                .bind(alarm.frozen)
                .bind(alarm.agent.to_string());
            ids.extend(id.fetch_all(&mut *transaction).await?);
        }
        for (at, agents) in &change.watched {
            sqlx::query("UPDATE agents SET watched_at = ? WHERE id IN (SELECT value FROM json_each(?))")
                .bind(at.to_string())
                .bind(json(agents))
                .execute(&mut *transaction)
                .await?;
        }
        transaction.commit().await?;
        Ok(ids)
    }

    /// Oldest first.
    pub async fn alarms_since(&self, since: Timestamp) -> Result<Vec<AlarmRecord>> {
        let query = sqlx::query("SELECT * FROM alarms WHERE at >= ? ORDER BY id").bind(since.as_second());
        Ok(query.try_map(read_alarm).fetch_all(&self.pool).await?)
    }

    /// Those with a higher id, oldest first.
    pub async fn alarms_after(&self, id: i64) -> Result<Vec<AlarmRecord>> {
        let query = sqlx::query("SELECT * FROM alarms WHERE id > ? ORDER BY id").bind(id);
        Ok(query.try_map(read_alarm).fetch_all(&self.pool).await?)
    }

    /// Zero if there is none.
    pub async fn last_alarm_id(&self) -> Result<i64> {
        Ok(sqlx::query_scalar("SELECT coalesce(max(id), 0) FROM alarms").fetch_one(&self.pool).await?)
    }

    /// Oldest first.
    pub async fn untold_alarms(&self) -> Result<Vec<AlarmRecord>> {
        let query = sqlx::query("SELECT * FROM alarms WHERE NOT told ORDER BY id");
        Ok(query.try_map(read_alarm).fetch_all(&self.pool).await?)
    }

    pub async fn note_told(&self, alarms: &[i64]) -> Result<()> {
        let query = sqlx::query("UPDATE alarms SET told = 1 WHERE id IN (SELECT value FROM json_each(?))");
        query.bind(json(alarms)).execute(&self.pool).await?;
        Ok(())
    }
}

fn read_alarm(row: SqliteRow) -> sqlx::Result<AlarmRecord> {
    Ok(AlarmRecord {
        id: row.try_get("id")?,
        agent: parsed(&row, "agent_id")?,
        at: Timestamp::from_second(row.try_get("at")?).map_err(|_| malformed("at"))?,
        tripwire: row.try_get("tripwire")?,
        what: row.try_get("what")?,
        outcome: row.try_get("outcome")?,
        frozen: row.try_get("frozen")?,
        told: row.try_get("told")?,
    })
}
