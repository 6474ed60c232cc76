//! What a look leaves open: what a key has sent, and when and to whom money went. It is read beside the looks, for
//! each agent apart. One whose read fails stays due, and so is read again after the next look.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::time::Duration;

use aegis_chain::Block;
use aegis_codes::Code;
use aegis_policy::Route;
use aegis_store::journal::{ActivityKind, ActivityQuery};
use futures_util::future::join_all;
use jiff::Timestamp;
use tokio::time::timeout;

use super::cursor::{Alarm, Past, Sight, Totals};
use super::rounds::Rounds;
use super::stray::{KeyUse, Sighting, Signs, search};
use super::{Starting, patiently};
use crate::agent::Agent;
use crate::books::Effort;
use crate::entry::payments;
use crate::error::{Result, refuse};
use crate::link::Link;
use crate::tripwires::Wire;
use crate::{GapReason, HistoryGap};

/// Reading a history begins no other turn after this long, and is given up after twice that.
const READS_FOR: Duration = Duration::from_secs(15);

/// A key as a look showed it, and as it was seen before.
struct DueKey {
    agent: Agent,
    signs: Signs,
    then: Option<Sighting>,
    asked_at: Timestamp,
}

impl Rounds<'_> {
    pub(super) async fn check_keys(&self, mut starting: Starting) {
        loop {
            self.to_check_keys.notified().await;
            let mut due = Vec::new();
            for followed in self.board().agents.values().filter(|followed| followed.key_is_due()) {
                let (agent, then) = (followed.record.clone(), followed.sighting());
                let key =
                    |(sight, at): &(Sight, _)| DueKey { agent, signs: sight.signs, then, asked_at: *at };
                due.extend(followed.sight.as_ref().map(key));
            }
            if let Some(link) = self.link().filter(|_| !due.is_empty())
                && let Ok(head) = link.rpc.latest_block().await
            {
                join_all(due.iter().map(|key| self.check_key(&link, head, key))).await;
            }
            self.once_saved(starting.take());
        }
    }

    async fn check_key(&self, link: &Link, head: Block, due: &DueKey) -> Result<()> {
        let now = Sighting::read(link, head, due.signs).await?;
        // It may have sent to the account that it had before it moved.
        let former = patiently(self.watcher.parts.records.former_self(&due.agent)).await.flatten();
        let accounts = Vec::from_iter(former.iter().chain([&due.agent]).map(|agent| agent.account));
        let alarm = match due.then {
            // This node lags behind the last one.
            Some(then) if now.block < then.block && now.at <= then.at => return Ok(()),
            Some(then) => match search(link, &accounts, then, now).await? {
                KeyUse::Nothing => None,
                KeyUse::Stray(what) => Some(Alarm::new(Wire::Stray, what)),
                KeyUse::Unsearched(nonces, blocks) => {
                    Box::pin(self.account_for(&due.agent, nonces, blocks, then.at)).await?
                }
            },
            None => None,
        };
        self.update(due.agent.id, |followed| followed.see_key(now, alarm, due.asked_at));
        Ok(())
    }

    /// Where the chain's old state is gone, each nonce that a key used must show as an action of its account.
    async fn account_for(
        &self,
        agent: &Agent,
        nonces: u64,
        blocks: RangeInclusive<u64>,
        since: Timestamp,
    ) -> Result<Option<Alarm>> {
        let (mut explained, mut is_whole) = (BTreeSet::new(), true);
        // On the bundler route, the key sends none of them.
        if agent.route.parse() != Ok(Route::Bundler) {
            let (parts, effort) =
                (self.watcher.parts, Effort { is_asked: true, limit: Some(READS_FOR), session: None });
            parts.books.index_network(&self.network, Some(&agent.name), effort).await?;
            let recent = parts.books.recent_history(agent, since).await?;
            // The key stays due until the history is read.
            let may_close = |gap: &&HistoryGap| matches!(gap.reason, GapReason::Unread | GapReason::Failed);
            if let Some(gap) = recent.gaps.iter().find(may_close) {
                return refuse(Code::HistoryUnread, gap.to_string());
            }
            let actions = recent.rows.iter().filter(|row| row.kind == ActivityKind::Action);
            let actions = actions.filter(|row| row.block.is_some_and(|block| blocks.contains(&block)));
            (explained, is_whole) = (actions.map(|row| row.transaction).collect(), recent.gaps.is_empty());
        }
        let others = match nonces.saturating_sub(explained.len() as u64) {
            0 => return Ok(None),
            1 => "1 transaction".into(),
            others => format!("{others} transactions"),
        };
        Ok(Some(if is_whole {
            Alarm::new(Wire::Stray, format!("used its key for {others} that its account has no record of"))
        } else {
            Alarm::unchecked(Wire::Stray, format!("used its key for {others} that the RPC is unable to show"))
        }))
    }

    pub(super) async fn read_history(&self, mut starting: Starting) {
        loop {
            self.to_read_history.notified().await;
            let (mut due, mut is_asked) = (Vec::new(), false);
            for followed in self.board().agents.values() {
                let Some((cursor, (_, asked_at))) = followed.cursor.as_ref().zip(followed.sight.as_ref())
                else {
                    continue;
                };
                let wanted =
                    |since| (followed.record.clone(), since..=cursor.at, cursor.totals.clone(), *asked_at);
                due.extend(cursor.wants_history().map(wanted));
                is_asked |= cursor.suspects_a_burst()
                    || cursor.wants_history().is_some() && self.leaves_trail(&followed.record);
            }
            if !due.is_empty() {
                let only = due.first().filter(|_| due.len() == 1).map(|(agent, ..)| agent.name.as_str());
                let effort = Effort { is_asked, limit: Some(READS_FOR), session: None };
                // Whatever it fails to read shows as a gap, or as counters that the rows don't reach.
                let _ = timeout(
                    2 * READS_FOR,
                    Box::pin(self.watcher.parts.books.index_network(&self.network, only, effort)),
                )
                .await;
            }
            let mut pasts = Vec::new();
            for (agent, period, ..) in &due {
                pasts.push(self.past(agent, period).await.unwrap_or_default());
            }
            // Nothing is awaited in here, so that the alarms share one freeze.
            for ((agent, _, totals, asked_at), (past, is_final)) in due.iter().zip(pasts) {
                self.update(agent.id, |followed| followed.see_past(&past, (totals, *asked_at), is_final));
            }
            self.once_saved(starting.take());
        }
    }

    /// With whether it has a gap that no further reading will close.
    async fn past(&self, agent: &Agent, period: &RangeInclusive<Timestamp>) -> Result<(Past, bool)> {
        let (parts, since) = (self.watcher.parts, *period.start());
        let (recent, mut paid_before) = (parts.books.recent_history(agent, since).await?, BTreeSet::new());
        for payee in payments(&recent.rows).map(|(payee, _)| payee).collect::<BTreeSet<_>>() {
            let query =
                ActivityQuery { agent: Some(agent.id), party: Some(payee), ..ActivityQuery::default() };
            paid_before.extend(parts.records.acted_before(query, since).await?.then_some(payee));
        }
        let hiding: Vec<_> = recent
            .gaps
            .iter()
            .filter(|gap| gap.hides_spending && gap.reason != GapReason::Unlogged)
            .collect();
        let is_final = hiding.iter().any(|gap| matches!(gap.reason, GapReason::NoLogs | GapReason::Pruned));
        // No counter vouches for transfers. It is enough that they are read up to the look.
        let reached = recent.transfers_until.filter(|until| until >= period.end()).map(|_| Totals::new());
        let counted = recent.counted.or(reached).filter(|_| hiding.is_empty());
        Ok((Past { rows: recent.rows, paid_before, counted, is_partial: self.leaves_trail(agent) }, is_final))
    }
}
