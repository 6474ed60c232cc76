//! The SQLite database: what was signed and sent, the owner's labels, and what the chain last said.

mod activity;
mod agents;
mod handoffs;
mod history;
mod holds;
mod index;
mod labels;
mod lists;
mod memos;
mod moves;
mod open;
mod orders;
mod safes;
mod watch;

use std::path::PathBuf;
use std::str::FromStr;

use aegis_codes::Code;
use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::sqlite::SqliteRow;
use sqlx::{Row, SqlitePool};

pub use self::activity::{ActivityKind, ActivityQuery, ActivityRecord, Place};
pub use self::agents::{AgentRecord, OwnerRecord};
pub use self::history::{HistoryChange, HistoryRecord};
pub use self::holds::{HoldNote, HoldRecord, HoldState};
pub use self::index::Bookmark;
pub use self::lists::ListRecord;
pub use self::moves::FormerAccount;
pub use self::orders::{OrderRecord, OrderState, StepRecord};
pub use self::safes::SafeRecord;
pub use self::watch::{AlarmRecord, WatchChange};
use crate::lock::LockError;
use crate::private_file::FileError;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum JournalError {
    #[error("The journal couldn't be read or written. Is the disk full? ({0})")]
    Database(#[from] sqlx::Error),
    #[error("The journal at {} is damaged or from a newer version, and was left as it is ({cause}). Freezing works without it. To go on, update the app, or move that file away and recover your agents from the chain.", path.display())]
    Unusable { path: PathBuf, cause: sqlx::migrate::MigrateError },
    #[error("Another aegis-owner changed this order meanwhile.")]
    Conflict,
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Lock(#[from] LockError),
}

impl JournalError {
    pub fn code(&self) -> &'static str {
        self.kind().as_str()
    }

    pub fn kind(&self) -> Code {
        match self {
            Self::Database(_) => Code::JournalFailed,
            Self::Unusable { .. } => Code::JournalUnusable,
            Self::Conflict => Code::JournalConflict,
            Self::File(error) => error.kind(),
            Self::Lock(error) => error.kind(),
        }
    }
}

type Result<T> = std::result::Result<T, JournalError>;

#[derive(Clone, Debug)]
pub struct Journal {
    pool: SqlitePool,
}

impl Journal {
    pub async fn setting<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let query = sqlx::query("SELECT value FROM settings WHERE name = ?").bind(name);
        let row = query.fetch_optional(&self.pool).await?;
        Ok(row.map(|row| from_json(&row, "value")).transpose()?)
    }

    pub async fn set_setting(&self, name: &str, value: impl Serialize) -> Result<()> {
        let query = sqlx::query("REPLACE INTO settings (name, value) VALUES (?, ?)");
        query.bind(name).bind(json(value)).execute(&self.pool).await?;
        Ok(())
    }

    pub async fn draft(&self) -> Result<Option<String>> {
        Ok(sqlx::query_scalar("SELECT answers FROM draft").fetch_optional(&self.pool).await?)
    }

    pub async fn set_draft(&self, answers: Option<&str>) -> Result<()> {
        let statement = match answers {
            Some(answers) => sqlx::query("REPLACE INTO draft (id, answers) VALUES (1, ?)").bind(answers),
            None => sqlx::query("DELETE FROM draft"),
        };
        statement.execute(&self.pool).await?;
        Ok(())
    }
}

fn now() -> String {
    Timestamp::now().to_string()
}

/// A column that holds a value as text.
fn parsed<T: FromStr>(row: &SqliteRow, column: &str) -> sqlx::Result<T> {
    row.try_get::<&str, _>(column)?.parse().map_err(|_| malformed(column))
}

fn parsed_if_any<T: FromStr>(row: &SqliteRow, column: &str) -> sqlx::Result<Option<T>> {
    row.try_get::<Option<&str>, _>(column)?.map(|_| parsed(row, column)).transpose()
}

fn json(value: impl Serialize) -> String {
    serde_json::json!(value).to_string()
}

/// SQL's null is JSON's.
fn from_json<T: DeserializeOwned>(row: &SqliteRow, column: &str) -> sqlx::Result<T> {
    serde_json::from_str(row.try_get::<Option<&str>, _>(column)?.unwrap_or("null"))
        .map_err(|_| malformed(column))
}

fn malformed(column: &str) -> sqlx::Error {
    sqlx::Error::Decode(format!("the column {column} holds a malformed value").into())
}
