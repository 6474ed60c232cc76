//! What the stored activity lacks, why, and how to get it. These read the journal alone.

use aegis_policy::Amount;
use jiff::Timestamp;

use super::coverage::{Cause, Shortfall, Stretch};
use super::history::History;
use super::{Books, midnight, spending_period};
use crate::agent::Agent;
use crate::error::Result;
use crate::time::DAY;
use crate::{ActivityFilter, ActivityKind, GapReason, HistoryGap};

impl Books {
    pub(crate) async fn history_gaps(&self, filter: &ActivityFilter) -> Result<Vec<HistoryGap>> {
        if filter.kind == Some(ActivityKind::Denial) {
            return Ok(Vec::new());
        }
        let since = midnight(&filter.since)?.map_or(i64::MIN, Timestamp::as_second);
        let until = midnight(&filter.until)?.map_or(i64::MAX, |day| day.as_second() + DAY - 1);
        self.gaps_between(Some(filter.agent.trim()).filter(|name| !name.is_empty()), since, until).await
    }

    pub(crate) async fn spending_gaps(&self, agent: &str, days: u16) -> Result<Vec<HistoryGap>> {
        let period = spending_period(&self.spender(agent).await?, days)?;
        let gaps = self.gaps_between(Some(agent), period.start() * DAY, i64::MAX).await?;
        Ok(gaps.into_iter().filter(|gap| gap.hides_spending).collect())
    }

    /// The period is in seconds.
    pub(crate) async fn gaps_between(
        &self,
        agent: Option<&str>,
        since: i64,
        until: i64,
    ) -> Result<Vec<HistoryGap>> {
        let mut gaps = Vec::new();
        for history in self.histories(agent).await? {
            let Some(coverage) = &history.coverage else {
                gaps.push(never_read(&history.agent));
                continue;
            };
            for stretch in coverage.open.iter().rev().filter(|stretch| !stretch.shortfall.is_none) {
                if stretch.start.at.as_second() <= until && end_of(stretch).as_second() >= since {
                    gaps.push(gap(&history, stretch));
                }
            }
        }
        for (agent, ledger) in self.ledgers(agent).await? {
            gaps.extend(ledger.map_or_else(|| vec![never_read(&agent)], |it| it.gaps(&agent, since, until)));
        }
        Ok(gaps)
    }
}

fn end_of(stretch: &Stretch) -> Timestamp {
    match stretch.stall.as_ref().map(|stall| &stall.cause) {
        // Until it has settled, what is missing may also be a fresh payment that the index has yet to show.
        Some(&Cause::Pruned(Some(kept_since))) if stretch.has_settled => kept_since,
        _ => stretch.end.block.at,
    }
}

pub(super) fn never_read(agent: &Agent) -> HistoryGap {
    let (reason, why, remedy) = explain(None);
    HistoryGap {
        agent: agent.name.clone(),
        network: agent.network.clone(),
        since: agent.indexed_to.map(|bookmark| bookmark.at.to_string()),
        until: None,
        reason,
        spent: Vec::new(),
        withdrawn: Vec::new(),
        orders: 0,
        hides_spending: true,
        percent_read: 0,
        what: "What is missing isn't known yet.".into(),
        why,
        remedy: remedy.into(),
    }
}

fn gap(history: &History, stretch: &Stretch) -> HistoryGap {
    let (reason, why, remedy) = explain(stretch.stall.as_ref().map(|stall| &stall.cause));
    let (shortfall, (first, last)) = (&stretch.shortfall, stretch.blocks().into_inner());
    let blocks = last.saturating_sub(first).saturating_add(1);
    let percent = blocks.saturating_sub(stretch.unread.count()).saturating_mul(100) / blocks;
    HistoryGap {
        since: Some(stretch.start.at.to_string()),
        until: Some(end_of(stretch).to_string()),
        reason,
        spent: shortfall.spent.iter().map(Into::into).collect(),
        withdrawn: shortfall.withdrawn.iter().map(Into::into).collect(),
        orders: shortfall.orders.try_into().unwrap_or(u32::MAX),
        hides_spending: !shortfall.spent.is_empty() || shortfall.spending_unsure || shortfall.surplus,
        percent_read: percent.try_into().unwrap_or(100),
        what: missing(shortfall),
        why,
        remedy: remedy.into(),
        ..never_read(&history.agent)
    }
}

fn missing(shortfall: &Shortfall) -> String {
    let sums = |amounts: &[Amount], what: &str| {
        let sums: Vec<_> = amounts.iter().map(Amount::to_string).collect();
        (!sums.is_empty()).then(|| format!("{} {what}", sums.join(" and ")))
    };
    let counted = |count: u64, one: &str, many: &str| {
        (count > 0).then(|| format!("{count} {}", if count == 1 { one } else { many }))
    };
    let parts = [
        sums(&shortfall.spent, "that it spent").or(counted(shortfall.calls, "action", "actions")),
        sums(&shortfall.withdrawn, "that was taken out"),
        counted(shortfall.orders, "order or freeze", "orders or freezes"),
        shortfall.creation.then(|| "its creation".into()),
    ];
    match parts.into_iter().flatten().collect::<Vec<_>>() {
        parts if !parts.is_empty() => format!("Missing: {}.", parts.join(", ")),
        _ if shortfall.surplus => "The rows show more than the account has counted.".into(),
        _ if shortfall.spending_unsure => "The account's counters can't tell what is missing.".into(),
        _ => {
            "No payment is missing, but a withdrawal, a top-up or an action that spent nothing may be.".into()
        }
    }
}

/// Why, and what to do.
pub(super) fn explain(cause: Option<&Cause>) -> (GapReason, String, &'static str) {
    match cause {
        None | Some(Cause::Settling) => (
            GapReason::Unread,
            "It hasn't been read yet.".into(),
            "Reading goes on at the next look at the activity.",
        ),
        Some(Cause::Failed(error)) => (GapReason::Failed, error.clone(), "What was read so far is kept."),
        Some(Cause::NoLogs) => (
            GapReason::NoLogs,
            "None of the network's RPCs serves logs, which the history is read from.".into(),
            "To fill it, give the network an RPC that serves eth_getLogs.",
        ),
        Some(Cause::Pruned(_)) => (
            GapReason::Pruned,
            "The network's RPCs no longer keep logs that old.".into(),
            "To fill it, give the network an RPC that keeps the whole history, often called an archive node.",
        ),
        Some(Cause::Unconfirmed) => (
            GapReason::Unconfirmed,
            "The RPCs' logs don't match the account's own counters: they may be behind, or have dropped old logs."
                .into(),
            "Look again in a minute. If it stays, give the network an RPC that keeps the whole history.",
        ),
    }
}
