//! Signs that an agent's key is in the wrong hands.

use std::collections::{BTreeMap, VecDeque};

use aegis_chain::AccountState;
use aegis_policy::{Limit, Policy};
use alloy::primitives::{Address, U256};
use jiff::{SignedDuration, Timestamp};

use crate::error::Result;
use crate::link::Link;

const BURST_WINDOW: SignedDuration = SignedDuration::from_mins(10);
const BURST_PERCENT: u64 = 75;
/// After a longer gap, as when the computer slept, only the latest are searched.
const BLOCKS_TO_SEARCH: u64 = 300;

/// Most of a day's cap going within minutes.
#[derive(Debug, Default)]
pub(super) struct Burst {
    /// Lifetime outflow by asset, which no new day resets. The oldest is the baseline.
    samples: VecDeque<(Timestamp, BTreeMap<Address, U256>)>,
}

impl Burst {
    pub(super) fn observe(
        &mut self,
        now: Timestamp,
        totals: BTreeMap<Address, U256>,
        policy: &Policy,
    ) -> Option<String> {
        self.samples.retain(|(at, _)| now.duration_since(*at) <= BURST_WINDOW);
        let alarm = policy.assets.iter().find_map(|limits| {
            let (Limit::Capped(cap), asset) = (limits.daily, &limits.asset) else { return None };
            let before = self.samples.iter().find_map(|(_, totals)| totals.get(&asset.address))?;
            let spent = totals.get(&asset.address)?.saturating_sub(*before);
            (!spent.is_zero() && spent * U256::from(100) >= cap * U256::from(BURST_PERCENT)).then(|| {
                format!(
                    "spent {} of its {} a day within {} minutes",
                    asset.amount(spent),
                    asset.amount(cap),
                    BURST_WINDOW.as_mins()
                )
            })
        });
        if alarm.is_some() {
            self.samples.clear();
        }
        self.samples.push_back((now, totals));
        alarm
    }
}

/// The agent's key sending anything but calls to its account.
#[derive(Debug, Default)]
pub(super) struct Stray {
    /// The key, and its nonce at a block.
    seen: Option<(Address, u64, u64)>,
}

impl Stray {
    pub(super) async fn observe(
        &mut self,
        link: &Link,
        block: u64,
        account: Address,
        state: &AccountState,
    ) -> Result<Option<String>> {
        let (key, nonce) = (state.signer, link.rpc.nonce_at(state.signer, block).await?);
        let mut alarm = None;
        match self.seen.filter(|(earlier, ..)| *earlier == key) {
            // This node lags behind the last one.
            Some((_, _, then)) if block < then => return Ok(None),
            Some((_, before, then)) if nonce > before => {
                let mut unexplained = nonce - before;
                for number in (then.saturating_add(1)..=block).rev().take(BLOCKS_TO_SEARCH as usize) {
                    if unexplained == 0 {
                        break;
                    }
                    for sent in link.rpc.sent_in_block(key, number).await? {
                        unexplained = unexplained.saturating_sub(1);
                        if sent.to != Some(account) {
                            alarm = Some(format!(
                                "used its key for a transaction that isn't to its account: {}",
                                sent.hash
                            ));
                        }
                    }
                }
                // An EIP-7702 delegation uses a nonce without being a transaction.
                if unexplained > 0 && block - then <= BLOCKS_TO_SEARCH {
                    alarm.get_or_insert_with(|| {
                        "used its key to sign something that isn't a call to its account".into()
                    });
                }
            }
            _ => {}
        }
        self.seen = Some((key, nonce, block));
        Ok(alarm)
    }
}

#[cfg(test)]
mod tests {
    use aegis_policy::{Catalog, PolicyFile, Route};

    use super::*;

    /// Whether each of these (minute, lifetime total) sets off a watch on a cap of 100 a day.
    fn alarms(observations: &[(i64, u64)]) -> Vec<bool> {
        let file = br#"{"actions": ["transfer"], "assets": {"tokens": ["native"]},
            "constraints": {"assetLimits": [{"asset": "native", "maxPerTx": "100", "maxDaily": "100"}]}}"#;
        let start = Timestamp::from_second(1_800_000_000).unwrap();
        let policy = PolicyFile::parse(file)
            .unwrap()
            .resolve(&Catalog::bare("test", 1), Route::Direct, start)
            .unwrap();
        let mut burst = Burst::default();
        let observe = |&(minute, total): &(i64, u64)| {
            let totals = BTreeMap::from([(Address::ZERO, U256::from(total))]);
            burst.observe(start + SignedDuration::from_mins(minute), totals, &policy).is_some()
        };
        observations.iter().map(observe).collect()
    }

    #[test]
    fn three_quarters_of_the_cap_within_the_window_trips_once() {
        assert_eq!(alarms(&[(0, 500), (4, 574), (9, 575), (10, 580)]), [false, false, true, false]);
    }

    #[test]
    fn the_same_spending_spread_over_longer_does_not() {
        assert_eq!(alarms(&[(0, 0), (8, 40), (16, 80), (24, 100)]), [false; 4]);
    }
}
