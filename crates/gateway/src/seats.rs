//! Who may hold a connection open. Nobody's connections can take the place of another agent's.
//!
//! A connection waits in the lobby until it has shown a key, and then takes one of that key's seats.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio_util::sync::CancellationToken;

const LOBBY: usize = 128;
/// A key always has this many.
const OWN_SEATS: usize = 4;
const MOST_SEATS: usize = 32;
/// What keys share beyond their own. Sockets are limited, and a stop needs some.
const SPARE_SEATS: usize = 64;

#[derive(Debug, Default)]
pub(crate) struct Seats(Mutex<Hall>);

#[derive(Debug, Default)]
struct Hall {
    arrivals: u64,
    /// By arrival.
    lobby: BTreeMap<u64, Guest>,
    seated: HashMap<[u8; 32], usize>,
}

#[derive(Debug)]
struct Guest {
    has_spoken: bool,
    evicted: CancellationToken,
}

/// One connection's place, which is free again when this is dropped.
#[derive(Debug)]
pub(crate) struct Place {
    seats: Arc<Seats>,
    arrival: u64,
    key: Mutex<Option<[u8; 32]>>,
    pub(crate) evicted: CancellationToken,
}

impl Seats {
    /// A full lobby loses whoever has been silent longest: an honest caller sends its request at once.
    /// `None` while everyone there has spoken, and waits only for its key to be looked up.
    pub(crate) fn enter(self: &Arc<Self>) -> Option<Place> {
        let mut hall = lock(&self.0);
        if hall.lobby.len() >= LOBBY {
            let (&silent, _) = hall.lobby.iter().find(|(_, guest)| !guest.has_spoken)?;
            hall.lobby.remove(&silent)?.evicted.cancel();
        }
        hall.arrivals += 1;
        let (arrival, evicted) = (hall.arrivals, CancellationToken::new());
        hall.lobby.insert(arrival, Guest { has_spoken: false, evicted: evicted.clone() });
        Some(Place { seats: self.clone(), arrival, key: Mutex::default(), evicted })
    }
}

impl Place {
    /// Its request's head has come.
    pub(crate) fn speak(&self) {
        if let Some(guest) = lock(&self.seats.0).lobby.get_mut(&self.arrival) {
            guest.has_spoken = true;
        }
    }

    /// False if the key has its share already.
    pub(crate) fn sit(&self, key: [u8; 32]) -> bool {
        let mut hall = lock(&self.seats.0);
        let taken = hall.seated.get(&key).copied().unwrap_or(0);
        let spares_taken: usize = hall.seated.values().map(|taken| taken.saturating_sub(OWN_SEATS)).sum();
        if taken >= MOST_SEATS || (taken >= OWN_SEATS && spares_taken >= SPARE_SEATS) {
            return false;
        }
        hall.lobby.remove(&self.arrival);
        hall.seated.insert(key, taken + 1);
        *lock(&self.key) = Some(key);
        true
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        let mut hall = lock(&self.seats.0);
        hall.lobby.remove(&self.arrival);
        if let Some(taken) = lock(&self.key).and_then(|key| hall.seated.get_mut(&key)) {
            *taken = taken.saturating_sub(1);
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn take_all(seats: &Arc<Seats>, key: u8) -> Vec<Place> {
        (0..130).filter_map(|_| seats.enter()).filter(|place| place.sit([key; 32])).collect()
    }

    #[test]
    fn however_many_keys_are_greedy_each_has_its_own_seats() {
        let seats = Arc::default();
        let held: Vec<_> = (0..5).map(|key| take_all(&seats, key)).collect();
        assert_eq!(held.iter().map(Vec::len).collect::<Vec<_>>(), [32, 32, 12, 4, 4]);
        drop(held);
        assert_eq!(take_all(&seats, 4).len(), MOST_SEATS);
    }

    #[test]
    fn a_full_lobby_loses_the_longest_silent_and_never_one_that_has_spoken() {
        let seats = Arc::<Seats>::default();
        let honest = seats.enter().unwrap();
        honest.speak();
        let silent: Vec<_> = (0..1000).map(|_| seats.enter().unwrap()).collect();
        let (gone, left) = silent.split_at(1000 - (LOBBY - 1));
        assert!(gone.iter().all(|place| place.evicted.is_cancelled()));
        assert!(left.iter().chain([&honest]).all(|place| !place.evicted.is_cancelled()));

        left.iter().for_each(Place::speak);
        assert!(seats.enter().is_none());
        assert!(honest.sit([1; 32]) && seats.enter().is_some());
    }
}
