//! A first payment to an address that the owner never named. One on the agent's own list is no news: the owner
//! confirmed it on the device, and an agent that is set to freeze would be stopped by doing its job.

use std::collections::BTreeSet;

use aegis_policy::Recipients;
use aegis_store::journal::ActivityRecord;
use alloy::primitives::Address;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::entry::payments;

/// That payees can't be read is said no more often than this.
const BLIND_NEWS_EVERY: SignedDuration = SignedDuration::from_hours(24);
const RETRY_AFTER: SignedDuration = SignedDuration::from_mins(1);

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(super) struct Payees {
    /// Earlier payments are dealt with.
    since: Timestamp,
    /// Those paid from then on that are dealt with too.
    judged: BTreeSet<Address>,
    pub(super) is_due: bool,
    said_blind_at: Option<Timestamp>,
    /// When to read a history again whose gap may close.
    retry_at: Option<Timestamp>,
}

impl Payees {
    pub(super) fn since(time: Timestamp) -> Self {
        Self { since: time, judged: BTreeSet::new(), is_due: false, said_blind_at: None, retry_at: None }
    }

    pub(super) fn wants_history(&self) -> Option<Timestamp> {
        self.is_due.then_some(self.since)
    }

    pub(super) fn observe(&mut self, now: Timestamp, has_spent: bool) {
        self.is_due |= self.retry_at.take_if(|at| *at <= now).is_some() || has_spent;
    }

    /// Nothing up to `now` needs judging.
    pub(super) fn skip_to(&mut self, now: Timestamp) {
        (self.since, self.is_due) = (now, false);
        self.judged.clear();
    }

    /// `rows` are oldest first. `paid_before` has those of their payees that were paid before them.
    pub(super) fn read(
        &mut self,
        rows: &[ActivityRecord],
        paid_before: &BTreeSet<Address>,
        recipients: &Recipients,
        is_partial: bool,
    ) -> Option<String> {
        let (mut known, mut firsts) = (paid_before.clone(), Vec::new());
        known.extend(recipients.listed());
        for (payee, row) in payments(rows) {
            if known.insert(payee) && row.at >= self.since && self.judged.insert(payee) {
                firsts.push((payee, row));
            }
        }
        let ((payee, row), others) = firsts.split_first()?;
        let amount = row.amounts.first().map_or_else(|| "nothing".into(), ToString::to_string);
        let more = match others.len() {
            0 => String::new(),
            1 => ", and 1 more new payee".into(),
            more => format!(", and {more} more new payees"),
        };
        let never = if is_partial { "not paid since it was listed" } else { "never paid" };
        Some(format!("paid {amount} to {payee}, whom it had {never}{more}"))
    }

    /// `rows` were the whole history. More may yet come in the second of the last.
    pub(super) fn advance(&mut self, rows: &[ActivityRecord]) {
        self.since = payments(rows).last().map_or(self.since, |(_, row)| row.at.max(self.since));
        self.judged =
            payments(rows).filter(|(_, row)| row.at >= self.since).map(|(payee, _)| payee).collect();
    }

    /// The history has a gap. It is read again with the next payment, and unless the gap `is_final`, soon.
    pub(super) fn give_up(&mut self, now: Timestamp, is_final: bool) -> Option<String> {
        self.retry_at = now.checked_add(RETRY_AFTER).ok().filter(|_| self.is_due && !is_final);
        let is_news = self.said_blind_at.is_none_or(|at| now.duration_since(at) >= BLIND_NEWS_EVERY);
        (std::mem::take(&mut self.is_due) && is_news).then(|| {
            self.said_blind_at = Some(now);
            "spent money, and its history can't be read to tell whether the payee is new".into()
        })
    }
}
