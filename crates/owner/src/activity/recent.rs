//! The stored history from some time on, for the watch and for an incident. These read the journal alone.

use std::collections::BTreeMap;

use aegis_store::journal::{ActivityKind, ActivityQuery, ActivityRecord, AgentRecord, Place};
use alloy::primitives::{Address, U256};
use jiff::Timestamp;

use super::MAX_PAGE_ROWS;
use crate::error::Result;
use crate::{HistoryGap, Owner};

#[derive(Debug)]
pub(crate) struct Recent {
    /// Oldest first.
    pub(crate) rows: Vec<ActivityRecord>,
    pub(crate) gaps: Vec<HistoryGap>,
    /// What the account had ever spent of each asset where the history ends. `None` if it was never read.
    pub(crate) counted: Option<BTreeMap<Address, U256>>,
}

impl Owner {
    pub(crate) async fn recent_history(&self, agent: &AgentRecord, since: Timestamp) -> Result<Recent> {
        // In this order, a pass that runs meanwhile can't make the rows seem more complete than they are.
        let coverage = self.histories(Some(&agent.name)).await?.pop().and_then(|history| history.coverage);
        let gaps = self.gaps_between(Some(&agent.name), since.as_second(), i64::MAX).await?;
        let query = ActivityQuery { agent: Some(agent.id), since: Some(since), ..ActivityQuery::default() };
        let rows = self.all_activity(query).await?.into_iter().map(|(_, row)| row).collect();
        Ok(Recent { rows, gaps, counted: coverage.map(|coverage| coverage.tip.tally.spent) })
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
