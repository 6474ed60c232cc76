//! The stored history from some time on, for the watch and for an incident. These read the journal alone.

use std::collections::BTreeMap;

use aegis_store::journal::{ActivityQuery, ActivityRecord};
use alloy::primitives::{Address, U256};
use jiff::Timestamp;

use super::Books;
use crate::HistoryGap;
use crate::agent::Agent;
use crate::error::Result;

#[derive(Debug)]
pub(crate) struct Recent {
    /// Oldest first.
    pub(crate) rows: Vec<ActivityRecord>,
    pub(crate) gaps: Vec<HistoryGap>,
    /// What the account had ever spent of each asset where the history ends. `None` if it was never read.
    pub(crate) counted: Option<BTreeMap<Address, U256>>,
    /// Where the history ends, for one that has only token transfers, and so no such count.
    pub(crate) transfers_until: Option<Timestamp>,
}

impl Books {
    pub(crate) async fn recent_history(&self, agent: &Agent, since: Timestamp) -> Result<Recent> {
        // In this order, a pass that runs meanwhile can't make the rows seem more complete than they are.
        let coverage = self.histories(Some(&agent.name)).await?.pop().and_then(|history| history.coverage);
        let ledger = self.ledgers(Some(&agent.name)).await?.pop().and_then(|(_, ledger)| ledger);
        let gaps = self.gaps_between(Some(&agent.name), since.as_second(), i64::MAX).await?;
        let query = ActivityQuery { agent: Some(agent.id), since: Some(since), ..ActivityQuery::default() };
        let rows = self.records.all_activity(query).await?.into_iter().map(|(_, row)| row).collect();
        Ok(Recent {
            rows,
            gaps,
            counted: coverage.map(|coverage| coverage.tip.tally.spent),
            transfers_until: ledger.map(|ledger| ledger.tip.at),
        })
    }
}
