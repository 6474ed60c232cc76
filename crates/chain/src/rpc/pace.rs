//! How fast one RPC may be asked for one method. Nothing is held back until the RPC first complains.

use std::time::Duration;

use tokio::time::Instant;

const NARROWEST_GAP: Duration = Duration::from_millis(500);
/// Below what public RPCs allow, even those that count the requests that they refuse.
const WIDEST_GAP: Duration = Duration::from_secs(2);
/// An RPC may ask for hours.
const LONGEST_REST: Duration = Duration::from_secs(30);

#[derive(Debug, Default)]
pub(super) struct Pace {
    gap: Duration,
    next: Option<Instant>,
}

impl Pace {
    pub(super) fn is_slowed(&self) -> bool {
        !self.gap.is_zero()
    }

    /// Takes the next turn, if it has come.
    pub(super) fn admit(&mut self, now: Instant) -> bool {
        let is_due = self.next.is_none_or(|next| next <= now);
        if is_due {
            self.next = Some(now + self.gap);
        }
        is_due
    }

    pub(super) fn refused(&mut self, now: Instant, retry_after: Duration) {
        self.gap = (self.gap * 2).clamp(NARROWEST_GAP, WIDEST_GAP);
        self.next = Some(now + self.gap.max(retry_after.min(LONGEST_REST)));
    }

    pub(super) fn served(&mut self) {
        self.gap = if self.gap > NARROWEST_GAP { self.gap / 2 } else { Duration::ZERO };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TICK: Duration = Duration::from_millis(50);

    /// How long it is until the next turn, which is then taken.
    fn wait(pace: &mut Pace, now: &mut Instant) -> Duration {
        let start = *now;
        while !pace.admit(*now) {
            *now += TICK;
        }
        *now - start
    }

    #[test]
    fn it_slows_with_each_refusal_and_recovers_with_each_answer() {
        let (mut pace, mut now, mut waits) = (Pace::default(), Instant::now(), Vec::new());
        for served in [true, false, false, false, false, true, true, true, true, true] {
            waits.push(wait(&mut pace, &mut now).as_millis());
            if served { pace.served() } else { pace.refused(now, Duration::ZERO) }
        }
        assert_eq!(waits, [0, 0, 500, 1000, 2000, 2000, 2000, 1000, 500, 0]);
    }

    #[test]
    fn retry_after_is_obeyed_within_reason() {
        for (asked, waited) in [(7, 7), (86_400, 30)] {
            let (mut pace, mut now) = (Pace::default(), Instant::now());
            pace.refused(now, Duration::from_secs(asked));
            assert_eq!(wait(&mut pace, &mut now), Duration::from_secs(waited));
        }
    }
}
