//! How much of a network's RPC the agents' questions may use. The rest is for the owner's view, the watch and a stop.

use std::collections::{HashMap, VecDeque};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use aegis_chain::Throttling;
use aegis_gateway::BUDGET_WINDOW;
use alloy::primitives::Address;

/// How long a complaint keeps the budget tight.
const TIGHT_FOR: Duration = Duration::from_mins(10);
/// While every RPC refuses, each turn that it gives is the owner's.
const SILENT_FOR: Duration = Duration::from_secs(5);

/// Calls in one window. A public RPC may allow only 20, of which the watch takes 6.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Allowance {
    each: usize,
    all: usize,
}

impl Allowance {
    /// The practice network's own node, for which the routes' rates are enough.
    const LOCAL: Self = Self { each: usize::MAX, all: usize::MAX };
    /// No one key can bring on the first complaint, which would blind the watch for a while.
    const USUAL: Self = Self { each: 10, all: 120 };
    const TIGHT: Self = Self { each: 3, all: 8 };
    const NONE: Self = Self { each: 0, all: 0 };

    pub(super) fn of(throttling: Throttling, is_practice: bool) -> Self {
        let within = |ago: Option<Duration>, span| ago.is_some_and(|ago| ago < span);
        if within(throttling.by_all, SILENT_FOR) {
            Self::NONE
        } else if within(throttling.by_any, TIGHT_FOR) {
            Self::TIGHT
        } else if is_practice {
            Self::LOCAL
        } else {
            Self::USUAL
        }
    }

    /// For what is only nice to have, so that it leaves room for a verdict.
    pub(super) fn halved(self) -> Self {
        Self { each: self.each / 2, all: self.all / 2 }
    }
}

/// When each call was made, and for which agent key, oldest first.
type Calls = VecDeque<(Instant, Address)>;

/// By network.
#[derive(Debug, Default)]
pub(super) struct Budget(Mutex<HashMap<String, Calls>>);

impl Budget {
    /// Takes `cost` calls, or none. Half of the whole is kept for keys that haven't asked yet.
    pub(super) fn spend(
        &self,
        network: &str,
        key: Address,
        cost: usize,
        allowance: Allowance,
        now: Instant,
    ) -> bool {
        let mut networks = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let calls = networks.entry(network.into()).or_default();
        while calls.pop_front_if(|(at, _)| now.duration_since(*at) >= BUDGET_WINDOW).is_some() {}
        let own = calls.iter().filter(|(_, spender)| *spender == key).count();
        let room = if own == 0 { allowance.all } else { allowance.all / 2 };
        let fits = own + cost <= allowance.each && calls.len() + cost <= room;
        if fits {
            calls.extend(std::iter::repeat_n((now, key), cost));
        }
        fits
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flood(budget: &Budget, key: u8, allowance: Allowance, now: Instant) -> usize {
        (0..100).filter(|_| budget.spend("base", Address::repeat_byte(key), 1, allowance, now)).count()
    }

    #[test]
    fn greedy_keys_leave_a_turn_for_others_and_together_stay_within_the_whole() {
        let (budget, now) = (Budget::default(), Instant::now());
        let served: Vec<_> = (0..8).map(|key| flood(&budget, key, Allowance::TIGHT, now)).collect();
        assert_eq!(served, [3, 1, 1, 1, 1, 1, 0, 0]);
        assert!(budget.spend("another", Address::ZERO, 1, Allowance::TIGHT, now));
        assert_eq!(flood(&budget, 0, Allowance::TIGHT, now + BUDGET_WINDOW / 2), 0);
        assert_eq!(flood(&budget, 0, Allowance::TIGHT, now + BUDGET_WINDOW), 3);
    }

    #[test]
    fn a_dozen_agents_can_each_ask_five_times_at_once() {
        let (budget, now) = (Budget::default(), Instant::now());
        assert!((0..60).all(|turn| budget.spend(
            "base",
            Address::repeat_byte(turn % 12),
            1,
            Allowance::USUAL,
            now
        )));
    }

    #[test]
    fn it_tightens_when_an_rpc_complains_and_loosens_later() {
        let after = |any: Option<u64>, all: Option<u64>| {
            let mut throttling = Throttling::default();
            (throttling.by_any, throttling.by_all) =
                (any.map(Duration::from_secs), all.map(Duration::from_secs));
            Allowance::of(throttling, false)
        };
        assert_eq!(after(None, None), Allowance::USUAL);
        assert_eq!(after(Some(1), Some(1)), Allowance::NONE);
        assert_eq!([after(Some(1), None), after(Some(60), Some(60))], [Allowance::TIGHT; 2]);
        assert_eq!(after(Some(600), Some(600)), Allowance::USUAL);
    }
}
