//! What the journal knows: agents, owners, names and settings. None of it is a secret.

mod agents;
mod lists;
mod names;
mod owners;
mod payees;
mod safes;
mod settings;

use std::time::Duration;

use aegis_store::data_dir::DataDir;
use aegis_store::journal::{ActivityKind, ActivityQuery, ActivityRecord, Journal, Place};
use jiff::Timestamp;
use tokio::sync::OnceCell;

pub(crate) use self::agents::grouped;
pub(crate) use self::lists::{followers, read_recipients};
pub(crate) use self::names::{Names, any_address};
pub(crate) use self::owners::{Enrolled, parse_path};
pub(crate) use self::settings::needs_gateway;
use crate::error::Result;
use crate::part::part;

pub(crate) const MAX_PAGE_ROWS: u32 = 1_000;
/// With the database in trouble, the agents known so far are still watched.
pub(crate) const WATCH_PATIENCE: Duration = Duration::from_secs(5);
/// A stop notes what it did if it can, and never waits long for that.
pub(crate) const STOP_PATIENCE: Duration = Duration::from_secs(2);

part! {
    Records { dir: DataDir }
    state {
        /// Opened on first need, so that a damaged one stands in the way of as little as possible.
        journal: OnceCell<Journal>,
    }
}

impl Records {
    pub(crate) async fn journal(&self) -> Result<&Journal> {
        Ok(self.journal.get_or_try_init(|| Journal::open(&self.dir)).await?)
    }

    /// Every page, oldest first.
    pub(crate) async fn all_activity(
        &self,
        mut query: ActivityQuery,
    ) -> Result<Vec<(Place, ActivityRecord)>> {
        let mut rows = Vec::new();
        loop {
            let page = self.journal().await?.activity(query, MAX_PAGE_ROWS).await?;
            query.before = page.get(MAX_PAGE_ROWS as usize - 1).map(|(place, _)| *place);
            rows.extend(page);
            if query.before.is_none() {
                rows.reverse();
                return Ok(rows);
            }
        }
    }

    /// Whether an action before `time` fits `query`.
    pub(crate) async fn acted_before(&self, query: ActivityQuery, time: Timestamp) -> Result<bool> {
        let before = Some(Place { second: time.as_second(), id: 0 });
        let query = ActivityQuery { kind: Some(ActivityKind::Action), before, ..query };
        Ok(!self.journal().await?.activity(query, 1).await?.is_empty())
    }
}
