//! How often an agent may ask. Each key has its own allowance on each route, so a flood of one kind of request
//! holds up no other, and a stolen key doesn't hold up its successor.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::routes::Route;

pub(crate) const WINDOW: Duration = Duration::from_secs(60);

#[derive(Debug, Default)]
pub(crate) struct Rates(Mutex<HashMap<([u8; 32], Route), Window>>);

/// When it began, and the requests since.
type Window = (Instant, u32);

impl Rates {
    /// Counts a request, and says whether it is within the allowance.
    pub(crate) fn admit(&self, key_sha256: [u8; 32], route: Route, now: Instant) -> bool {
        let mut windows = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (began, count) = windows.entry((key_sha256, route)).or_insert((now, 0));
        if now.duration_since(*began) >= WINDOW {
            (*began, *count) = (now, 0);
        }
        *count = count.saturating_add(1);
        *count <= route.most_a_minute()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_allowance_is_one_keys_on_one_route_for_one_minute() {
        let (rates, now) = (Rates::default(), Instant::now());
        let (noisy, quiet) = ([1; 32], [2; 32]);
        assert_eq!((0..100).filter(|_| rates.admit(noisy, Route::Denied, now)).count(), 30);
        assert!(rates.admit(noisy, Route::Explain, now));
        assert!(rates.admit(quiet, Route::Denied, now));
        assert!(!rates.admit(noisy, Route::Denied, now + WINDOW / 2));
        assert!(rates.admit(noisy, Route::Denied, now + WINDOW));
    }
}
