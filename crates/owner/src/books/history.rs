//! One agent's coverage, as it is loaded from the journal and saved to it.

use std::ops::RangeInclusive;

use aegis_store::journal::{ActivityQuery, HistoryChange, Journal, Place};
use jiff::Timestamp;

use super::coverage::Coverage;
use super::tally::Found;
use crate::agent::Agent;
use crate::error::Result;
use crate::records::MAX_PAGE_ROWS;

#[derive(Debug)]
pub(super) struct History {
    pub(super) agent: Agent,
    pub(super) created_block: Option<u64>,
    /// `None` until the first look.
    pub(super) coverage: Option<Coverage>,
    /// Rows to drop when it is next saved.
    pub(super) undone: Option<RangeInclusive<u64>>,
}

impl History {
    /// Of those among `agents` that have an account of ours.
    pub(super) async fn of_all(journal: &Journal, agents: Vec<Agent>) -> Result<Vec<Self>> {
        let mut records = journal.histories().await?;
        let ours = agents.into_iter().filter(|agent| agent.last_read.is_some() && agent.is_own());
        let history = |agent: Agent| {
            let record = records.remove(&agent.id).unwrap_or_default();
            // Without it the stored rows are checked from the creation on, so nothing is lost.
            let coverage = record.coverage.and_then(|coverage| serde_json::from_str(&coverage).ok());
            Self { agent, created_block: record.created_block, coverage, undone: None }
        };
        Ok(ours.map(history).collect())
    }

    fn change(&mut self) -> Result<Option<HistoryChange>> {
        let Some(coverage) = &self.coverage else { return Ok(None) };
        let mut change =
            HistoryChange::new(self.agent.id, serde_json::to_string(coverage)?, coverage.tip.block);
        change.undone = self.undone.take();
        Ok(Some(change))
    }

    pub(super) async fn save(journal: &Journal, histories: Vec<&mut Self>) -> Result<()> {
        let changes =
            histories.into_iter().filter_map(|it| it.change().transpose()).collect::<Result<Vec<_>>>()?;
        if !changes.is_empty() {
            journal.save_histories(&changes, &[]).await?;
        }
        Ok(())
    }

    /// Adds up its rows from `blocks`, and this computer's own rows, of a period.
    pub(super) async fn found(
        &self,
        journal: &Journal,
        blocks: RangeInclusive<u64>,
        (since, until): (Timestamp, Timestamp),
    ) -> Result<Found> {
        let before = Some(Place { second: until.as_second(), id: i64::MAX });
        let mut query =
            ActivityQuery { agent: Some(self.agent.id), since: Some(since), before, ..Default::default() };
        let mut found = Found { approvals_are_free: self.agent.deployment.version() > 1, ..Found::default() };
        let stays =
            |block| blocks.contains(&block) && !self.undone.as_ref().is_some_and(|it| it.contains(&block));
        while query.before.is_some() {
            let rows = journal.activity(query, MAX_PAGE_ROWS).await?;
            rows.iter().filter(|(_, row)| row.block.is_none_or(stays)).for_each(|(_, row)| found.add(row));
            query.before = rows.get(MAX_PAGE_ROWS as usize - 1).map(|(place, _)| *place);
        }
        Ok(found)
    }
}
