//! All that delivery remembers. It is one file, written only by the process that delivers, and has no secret.

use std::collections::BTreeMap;

use aegis_codes::Code;
use serde::{Deserialize, Serialize};

use crate::inbox::Letter;
use crate::outbox::Outbox;
use crate::{Alerts, Result};

pub(crate) const QUEUE: &str = "queue.json";
const MOST_KEYS: usize = 10_000;

#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Queue {
    /// By the channel's id.
    pub(crate) outboxes: BTreeMap<String, Outbox>,
    /// Until when each key's repeats are dropped.
    told: BTreeMap<String, i64>,
    /// Presses whose stop hasn't yet run to its end.
    pub(crate) stops_owed: u32,
}

impl Queue {
    /// Whether that changed anything.
    pub(crate) fn keep_only(&mut self, channels: &[&str]) -> bool {
        let before = self.outboxes.len();
        self.outboxes.retain(|id, _| channels.contains(&id.as_str()));
        let kept = self.outboxes.len();
        if kept == 0 {
            self.told.clear();
        }
        for &id in channels {
            self.outboxes.entry(id.into()).or_default();
        }
        kept != before || kept != self.outboxes.len()
    }

    pub(crate) fn take_in(&mut self, letter: Letter) {
        match letter {
            Letter::Forget(keys) => self.told.retain(|key, _| !keys.contains(key)),
            Letter::Tell(announcements) => {
                for news in announcements {
                    if self.told.get(&news.key).is_none_or(|&until| until < news.at) {
                        self.told.insert(news.key.clone(), news.quiet_until);
                        self.outboxes.values_mut().for_each(|outbox| outbox.push(news.clone()));
                    }
                }
            }
        }
    }

    pub(crate) fn expire(&mut self, now: i64) {
        self.outboxes.values_mut().for_each(|outbox| outbox.expire(now));
        let mut oldest_kept = now;
        if self.told.len() > MOST_KEYS {
            let mut times: Vec<_> = self.told.values().copied().collect();
            times.sort_unstable();
            oldest_kept = times.get(times.len() - MOST_KEYS).map_or(now, |&time| time.max(now));
        }
        self.told.retain(|_, until| *until >= oldest_kept);
    }
}

impl Alerts {
    /// A damaged one starts afresh, as it must not silence what comes next.
    pub(crate) fn load_queue(&self) -> Result<Queue> {
        if self.files(QUEUE)?.is_empty() {
            return Ok(Queue::default());
        }
        self.load(QUEUE)
            .or_else(|error| if error.code == Code::DamagedData { Ok(Queue::default()) } else { Err(error) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::token::digest;
    use crate::{Announcement, Subject};

    fn waiting_after(queue: &mut Queue, at: i64) -> Vec<usize> {
        let news = Announcement::new(Subject::Money, "T", "text", "key", std::time::Duration::ZERO);
        queue.take_in(Letter::Tell(vec![Announcement { at, quiet_until: at + 100, ..news }]));
        queue.outboxes.values().map(Outbox::len).collect()
    }

    #[test]
    fn a_repeat_is_dropped_until_its_time_is_up_or_it_is_forgotten() {
        let mut queue = Queue::default();
        queue.keep_only(&["a", "b"]);
        assert_eq!([0, 100, 101].map(|at| waiting_after(&mut queue, at)), [[1, 1], [1, 1], [2, 2]]);
        queue.take_in(Letter::Forget(vec![digest("key")]));
        assert_eq!(waiting_after(&mut queue, 102), [3, 3]);
    }

    #[test]
    fn a_removed_channel_takes_its_queue_with_it() {
        let mut queue = Queue::default();
        queue.keep_only(&["a", "b"]);
        waiting_after(&mut queue, 0);
        assert!(queue.keep_only(&["b", "c"]) && !queue.keep_only(&["b", "c"]));
        assert_eq!(waiting_after(&mut queue, 0), [1, 0]);
    }
}
