//! One agent's coverage, as it is loaded from the journal and saved to it.

use std::ops::RangeInclusive;

use aegis_store::journal::{
    ActivityQuery, ActivityRecord, FormerAccount, HistoryChange, HistoryRecord, Journal, Place,
};
use jiff::Timestamp;

use super::coverage::Coverage;
use super::tally::Found;
use crate::agent::Agent;
use crate::error::Result;
use crate::records::MAX_PAGE_ROWS;

/// An agent that has moved has a history for each account. They share its rows, and each counts its own.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum Tenure {
    Only,
    /// Each with when this computer noted the move.
    Former(Timestamp),
    Successor(Timestamp),
}

#[derive(Debug)]
pub(super) struct History {
    pub(super) agent: Agent,
    pub(super) tenure: Tenure,
    pub(super) created_block: Option<u64>,
    /// `None` until the first look.
    pub(super) coverage: Option<Coverage>,
    /// Rows to drop when it is next saved.
    pub(super) undone: Option<RangeInclusive<u64>>,
}

impl History {
    /// Of those among `agents` that have an account of ours. A former account's comes before its successor's.
    pub(super) async fn of_all(journal: &Journal, agents: Vec<Agent>) -> Result<Vec<Self>> {
        let (mut records, formers) = (journal.histories().await?, journal.former_accounts().await?);
        let ours = agents.into_iter().filter(|agent| agent.last_read.is_some() && agent.is_own());
        let history = |agent, tenure, record: HistoryRecord| {
            // Without it the stored rows are checked from the creation on, so nothing is lost.
            let coverage = record.coverage.and_then(|coverage| serde_json::from_str(&coverage).ok());
            Self { agent, tenure, created_block: record.created_block, coverage, undone: None }
        };
        let mut histories = Vec::new();
        for agent in ours {
            let mut tenure = Tenure::Only;
            if let Some(former) = formers.get(&agent.id) {
                histories.push(history(
                    agent.before_move(former),
                    Tenure::Former(former.noted_at),
                    former.history.clone(),
                ));
                // It has moved since `agents` was read.
                if former.account == agent.account {
                    continue;
                }
                tenure = Tenure::Successor(former.noted_at);
            }
            let record = records.remove(&agent.id).unwrap_or_default();
            histories.push(history(agent, tenure, record));
        }
        Ok(histories)
    }

    pub(super) fn is_former(&self) -> bool {
        matches!(self.tenure, Tenure::Former(_))
    }

    /// What ends the source of each row from its logs.
    pub(super) fn mark(&self) -> &'static str {
        if matches!(self.tenure, Tenure::Successor(_)) { FormerAccount::SUCCESSOR_MARK } else { "" }
    }

    pub(super) fn owns(&self, row: &ActivityRecord) -> bool {
        let is_later = |moved: Timestamp| match row.block {
            Some(_) => row.source.ends_with(FormerAccount::SUCCESSOR_MARK),
            None => row.at.as_second() >= moved.as_second(),
        };
        row.agent == Some(self.agent.id)
            && match self.tenure {
                Tenure::Only => true,
                Tenure::Former(moved) => !is_later(moved),
                Tenure::Successor(moved) => is_later(moved),
            }
    }

    fn change(&mut self) -> Result<Option<HistoryChange>> {
        let Some(coverage) = &self.coverage else { return Ok(None) };
        let mut change =
            HistoryChange::new(self.agent.id, serde_json::to_string(coverage)?, coverage.tip.block);
        (change.undone, change.account) = (self.undone.take(), Some(self.agent.account));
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
            rows.iter()
                .filter(|(_, row)| self.owns(row) && row.block.is_none_or(stays))
                .for_each(|(_, row)| found.add(row));
            query.before = rows.get(MAX_PAGE_ROWS as usize - 1).map(|(place, _)| *place);
        }
        Ok(found)
    }
}
