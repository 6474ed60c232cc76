//! What waits for one channel, when it may go, and the codes of the buttons that went before.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::Announcement;
use crate::http::Failure;
use crate::token::digest;

const DAY: i64 = 86_400;
const MOST_WAITING: usize = 500;
const KEPT_FOR: i64 = DAY;
const CODE_LIFE: i64 = DAY;
/// A press made in time may be read this much later. No service keeps it for longer.
const PRESS_KEPT_FOR: i64 = DAY;
const MOST_CODES: usize = 1000;
const FIRST_RETRY: Duration = Duration::from_secs(2);
const LONGEST_RETRY: Duration = Duration::from_mins(5);
/// A time further off than any that we set means that the clock was put back.
const LONGEST_WAIT_MS: i64 = 3_700_000;

/// A service's limits. Urgent and ordinary news each have the whole of `burst` and `refill_ms`, so that
/// no number of notices can hold up a tripwire.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) struct Pace {
    gap_ms: i64,
    burst: i64,
    refill_ms: i64,
}

impl Pace {
    pub(crate) const ONE_A_SECOND: Self = Self { gap_ms: 1000, burst: 1, refill_ms: 0 };
    pub(crate) const THIRTY_A_MINUTE: Self = Self { gap_ms: 2000, burst: 1, refill_ms: 0 };
    /// A server's default is 60 requests at once, then one in 5 seconds. The button needs a few.
    pub(crate) const NTFY: Self = Self { gap_ms: 0, burst: 24, refill_ms: 15_000 };
    /// 240 a day, of the 250 allowed.
    pub(crate) const NTFY_SH: Self = Self { refill_ms: 900_000, ..Self::NTFY };
}

#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Outbox {
    urgent: Lane,
    ordinary: Lane,
    /// The service's wish, which nothing overrides.
    not_before_ms: i64,
    /// Our own back-off, which urgent news cuts short.
    retry_ms: i64,
    failures: u32,
    /// Each code's digest, and when it expires.
    codes: BTreeMap<String, i64>,
    pub(crate) sent_at: Option<Timestamp>,
    pub(crate) problem: Option<String>,
    pub(crate) button_problem: Option<String>,
}

#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
struct Lane {
    waiting: Vec<Announcement>,
    /// When its whole burst is there again.
    rested_ms: i64,
}

impl Outbox {
    pub(crate) fn len(&self) -> usize {
        self.urgent.waiting.len() + self.ordinary.waiting.len()
    }

    pub(crate) fn push(&mut self, news: Announcement) {
        if news.subject.is_urgent() {
            self.retry_ms = 0;
        }
        let waiting = &mut self.lane(&news).waiting;
        waiting.push(news);
        waiting.drain(..waiting.len().saturating_sub(MOST_WAITING));
    }

    pub(crate) fn expire(&mut self, now: i64) {
        for lane in [&mut self.urgent, &mut self.ordinary] {
            lane.waiting.retain(|news| now.saturating_sub(news.at) < KEPT_FOR);
        }
        self.codes.retain(|_, expiry| now.saturating_sub(*expiry) < PRESS_KEPT_FOR);
    }

    /// What may be sent now, as one message. Empty if nothing may.
    pub(crate) fn due(&self, pace: Pace, now_ms: i64) -> Vec<Announcement> {
        let has_come = |time: i64| !(1..=LONGEST_WAIT_MS).contains(&time.saturating_sub(now_ms));
        let is_ready = |lane: &&Lane| {
            !lane.waiting.is_empty()
                && has_come(lane.rested_ms.saturating_sub((pace.burst - 1) * pace.refill_ms))
        };
        let lane = [&self.urgent, &self.ordinary].into_iter().find(is_ready);
        let waiting = match lane {
            Some(lane) if has_come(self.not_before_ms) && has_come(self.retry_ms) => lane.waiting.as_slice(),
            _ => &[],
        };
        let is_like_first = |news: &&Announcement| {
            waiting.first().is_some_and(|first| first.subject == news.subject && first.title == news.title)
        };
        waiting.iter().filter(is_like_first).cloned().collect()
    }

    pub(crate) fn sent(&mut self, batch: &[Announcement], pace: Pace, now_ms: i64) {
        if let Some(lane) = batch.first().map(|first| self.lane(first)) {
            lane.waiting.retain(|news| !batch.iter().any(|sent| sent.key == news.key && sent.at == news.at));
            lane.rested_ms =
                lane.rested_ms.clamp(now_ms, now_ms + pace.burst * pace.refill_ms) + pace.refill_ms;
        }
        (self.failures, self.problem, self.not_before_ms) = (0, None, now_ms + pace.gap_ms);
        self.sent_at = Timestamp::from_millisecond(now_ms).ok();
    }

    pub(crate) fn failed(&mut self, failure: Failure, pace: Pace, now_ms: i64) {
        let after = |wait: Duration| now_ms.saturating_add(wait.as_millis().try_into().unwrap_or(0));
        self.not_before_ms = failure.wait.map_or(0, after).max(now_ms + pace.gap_ms);
        self.retry_ms =
            after(FIRST_RETRY.saturating_mul(2_u32.saturating_pow(self.failures)).min(LONGEST_RETRY));
        (self.failures, self.problem) = (self.failures.saturating_add(1), Some(failure.message));
    }

    pub(crate) fn has_codes(&self) -> bool {
        !self.codes.is_empty()
    }

    pub(crate) fn add_code(&mut self, code: &str, now: i64) {
        if self.codes.len() >= MOST_CODES
            && let Some((oldest, _)) = self.codes.iter().min_by_key(|(_, expiry)| **expiry)
        {
            self.codes.remove(&oldest.clone());
        }
        self.codes.insert(digest(code), now + CODE_LIFE);
    }

    pub(crate) fn accepts(&self, code: &str, pressed_at: i64) -> bool {
        self.codes.get(&digest(code)).is_some_and(|&expiry| pressed_at <= expiry)
    }

    pub(crate) fn drop_code(&mut self, code: &str) {
        self.codes.remove(&digest(code));
    }

    fn lane(&mut self, news: &Announcement) -> &mut Lane {
        if news.subject.is_urgent() { &mut self.urgent } else { &mut self.ordinary }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Subject;

    fn news(subject: Subject, text: impl ToString) -> Announcement {
        let text = text.to_string();
        Announcement { at: 0, ..Announcement::new(subject, "T", &text, &text, Duration::ZERO) }
    }

    fn texts(outbox: &Outbox, pace: Pace, now_ms: i64) -> Vec<String> {
        outbox.due(pace, now_ms).into_iter().map(|news| news.text).collect()
    }

    fn failure(wait: Option<u64>) -> Failure {
        Failure { message: "down".into(), wait: wait.map(Duration::from_secs), in_doubt: false }
    }

    #[test]
    fn urgent_news_goes_first_and_one_kind_goes_together() {
        let (mut outbox, pace) = (Outbox::default(), Pace::ONE_A_SECOND);
        for (subject, text) in
            [(Subject::Gas, "a"), (Subject::Hold, "b"), (Subject::Gas, "c"), (Subject::Tripwire, "d")]
        {
            outbox.push(news(subject, text));
        }
        for (now, expected) in [(0, &["d"][..]), (1000, &["a", "c"]), (2000, &["b"])] {
            assert_eq!(texts(&outbox, pace, now), expected);
            outbox.sent(&outbox.due(pace, now), pace, now);
            assert!(texts(&outbox, pace, now + 999).is_empty());
        }
    }

    #[test]
    fn retries_back_off_up_to_five_minutes() {
        let (mut outbox, pace) = (Outbox::default(), Pace::NTFY);
        outbox.push(news(Subject::Gas, "a"));
        let waits = (0..10).map(|_| {
            outbox.failed(failure(None), pace, 0);
            (0..999).find(|second| !texts(&outbox, pace, second * 1000).is_empty()).unwrap()
        });
        assert_eq!(waits.collect::<Vec<_>>(), [2, 4, 8, 16, 32, 64, 128, 256, 300, 300]);
    }

    #[test]
    fn urgent_news_cuts_our_back_off_short_but_not_the_services() {
        for (asked, expected) in [(None, 1), (Some(60), 0)] {
            let mut outbox = Outbox::default();
            outbox.failed(failure(asked), Pace::NTFY, 0);
            outbox.push(news(Subject::Tripwire, "a"));
            assert_eq!(texts(&outbox, Pace::NTFY, 1).len(), expected);
        }
    }

    #[test]
    fn a_day_of_endless_news_stays_within_the_public_servers_limit() {
        let (mut outbox, pace, mut sent) = (Outbox::default(), Pace::NTFY_SH, 0);
        for now in (0..DAY * 1000).step_by(20_000) {
            outbox.push(news(Subject::Hold, now));
            outbox.push(news(Subject::Tripwire, now));
            let batch = outbox.due(pace, now);
            if !batch.is_empty() {
                outbox.sent(&batch, pace, now);
                sent += 1;
            }
        }
        assert!((200..=240).contains(&sent), "{sent}");
    }

    #[test]
    fn notices_use_up_neither_a_tripwires_turn_nor_its_place() {
        let (mut outbox, pace) = (Outbox::default(), Pace::NTFY_SH);
        for number in 0..1000 {
            outbox.push(news(Subject::Hold, number));
            outbox.sent(&outbox.due(pace, 0), pace, 0);
        }
        outbox.push(news(Subject::Tripwire, "a"));
        assert_eq!((texts(&outbox, pace, 0), outbox.len()), (vec!["a".into()], MOST_WAITING + 1));
        outbox.expire(KEPT_FOR);
        assert_eq!(outbox.len(), 0);
    }

    #[test]
    fn a_code_is_stored_hashed_and_judged_by_when_it_was_pressed() {
        let mut outbox = Outbox::default();
        outbox.add_code("the-code", 0);
        assert!(!serde_json::to_string(&outbox).unwrap().contains("the-code"));
        outbox.expire(CODE_LIFE + 3600);
        assert!(outbox.accepts("the-code", CODE_LIFE));
        assert!(!outbox.accepts("the-code", CODE_LIFE + 1));
        assert!(!outbox.accepts(&digest("the-code"), 0));
        outbox.expire(CODE_LIFE + PRESS_KEPT_FOR);
        assert!(!outbox.has_codes());
    }
}
