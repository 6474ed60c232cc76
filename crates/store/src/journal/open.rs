//! Opening the database: owner-only, backed up before any migration, and never overwritten.

use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;
use sqlx::SqlitePool;
use sqlx::migrate::{MigrateError, Migrator};
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};

use super::{Journal, JournalError, Result};
use crate::data_dir::DataDir;
use crate::lock::Lock;
use crate::private_file::{self, Replace};

const LOCK_POLL: Duration = Duration::from_millis(20);

impl Journal {
    pub async fn open(dir: &DataDir) -> Result<Self> {
        Self::open_with(dir, &sqlx::migrate!()).await
    }

    async fn open_with(dir: &DataDir, migrations: &Migrator) -> Result<Self> {
        // sqlx takes no lock of its own for SQLite migrations.
        let _migrating = loop {
            match Lock::try_acquire(dir, "journal")? {
                Some(lock) => break lock,
                None => tokio::time::sleep(LOCK_POLL).await,
            }
        };
        let path = dir.path().join("journal.sqlite");
        if !path.exists() {
            // SQLite gives its side files the permissions of this one.
            private_file::write(&path, &[], Replace::No)?;
        }
        let options = SqliteConnectOptions::new()
            .filename(&path)
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(SqliteSynchronous::Full)
            .busy_timeout(Duration::from_secs(30));
        let unusable = |cause: MigrateError| match cause {
            MigrateError::Execute(cause) | MigrateError::ExecuteMigration(cause, _)
                if !is_corruption(&cause) =>
            {
                cause.into()
            }
            cause => JournalError::Unusable { path: path.clone(), cause },
        };
        let pool = SqlitePoolOptions::new().max_connections(1).connect_with(options).await;
        let pool = pool.map_err(|cause| unusable(cause.into()))?;
        let version = version(&pool).await.map_err(|cause| unusable(cause.into()))?;
        if version > 0 && migrations.iter().any(|migration| migration.version > version) {
            back_up(&pool, &path, version).await?;
        }
        migrations.run(&pool).await.map_err(unusable)?;
        Ok(Self { pool })
    }
}

/// SQLITE_CORRUPT or SQLITE_NOTADB. A full disk must not be taken for a reason to throw the journal away.
fn is_corruption(error: &sqlx::Error) -> bool {
    let code = error.as_database_error().and_then(|error| error.code()?.parse::<u32>().ok());
    matches!(code.map(|code| code & 0xff), Some(11 | 26))
}

/// Zero for a new database.
async fn version(pool: &SqlitePool) -> sqlx::Result<i64> {
    let is_new = "SELECT count(*) = 0 FROM sqlite_schema WHERE name = '_sqlx_migrations'";
    if sqlx::query_scalar(is_new).fetch_one(pool).await? {
        return Ok(0);
    }
    sqlx::query_scalar("SELECT coalesce(max(version), 0) FROM _sqlx_migrations").fetch_one(pool).await
}

async fn back_up(pool: &SqlitePool, database: &Path, version: i64) -> Result<()> {
    let name = format!("journal-v{version}-{}.sqlite", Timestamp::now().strftime("%Y%m%dT%H%M%S%.3fZ"));
    let backup = database.with_file_name(name);
    private_file::write(&backup, &[], Replace::No)?;
    sqlx::query("VACUUM INTO ?").bind(backup.to_string_lossy().into_owned()).execute(pool).await?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::PathBuf;

    use super::*;

    /// Today's migrations and one more, as a later release will have.
    async fn next_release(folder: &Path) -> Migrator {
        for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/migrations")).unwrap().flatten() {
            fs::copy(entry.path(), folder.join(entry.file_name())).unwrap();
        }
        fs::write(folder.join("9999_later.sql"), "DELETE FROM draft;").unwrap();
        Migrator::new(folder).await.unwrap()
    }

    fn backups(dir: &DataDir) -> Vec<PathBuf> {
        let paths = fs::read_dir(dir.path()).unwrap().flatten().map(|entry| entry.path());
        paths.filter(|path| path.file_name().unwrap().to_string_lossy().starts_with("journal-v")).collect()
    }

    async fn with_a_draft(folder: &Path) -> DataDir {
        let dir = DataDir::open(Some(folder.join("data"))).unwrap();
        let journal = Journal::open(&dir).await.unwrap();
        journal.set_draft(Some("typed")).await.unwrap();
        journal.pool.close().await;
        dir
    }

    #[tokio::test]
    async fn a_migration_is_preceded_by_an_owner_only_backup() {
        let folder = tempfile::tempdir().unwrap();
        let dir = with_a_draft(folder.path()).await;
        Journal::open(&dir).await.unwrap().pool.close().await;
        assert_eq!(backups(&dir).len(), 0);

        let migrated = Journal::open_with(&dir, &next_release(folder.path()).await).await.unwrap();
        assert_eq!(migrated.draft().await.unwrap(), None);
        let [backup] = backups(&dir).try_into().unwrap();
        #[cfg(unix)]
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&backup.metadata().unwrap()) & 0o777, 0o600);
        let restored = DataDir::open(Some(folder.path().join("restored"))).unwrap();
        fs::copy(backup, restored.path().join("journal.sqlite")).unwrap();
        assert_eq!(Journal::open(&restored).await.unwrap().draft().await.unwrap().as_deref(), Some("typed"));
    }

    #[tokio::test]
    async fn a_newer_or_corrupt_database_is_refused_and_left_as_it_is() {
        let folder = tempfile::tempdir().unwrap();
        let dir = with_a_draft(folder.path()).await;
        Journal::open_with(&dir, &next_release(folder.path()).await).await.unwrap().pool.close().await;
        let path = dir.path().join("journal.sqlite");
        for contents in [fs::read(&path).unwrap(), b"not a database".repeat(500)] {
            fs::write(&path, &contents).unwrap();
            assert_eq!(Journal::open(&dir).await.unwrap_err().code(), "journal_unusable");
            assert_eq!(fs::read(&path).unwrap(), contents);
        }
    }
}
