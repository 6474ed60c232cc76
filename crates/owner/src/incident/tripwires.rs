//! Signs that an agent's key is in the wrong hands.

use std::collections::{BTreeMap, VecDeque};

use aegis_policy::{Limit, Policy};
use alloy::primitives::{Address, U256};
use jiff::{SignedDuration, Timestamp};

use crate::error::Result;
use crate::link::Link;

const BURST_WINDOW: SignedDuration = SignedDuration::from_mins(10);
const BURST_PERCENT: u64 = 75;
/// Of a busier key's transactions, only the latest are looked at.
const MOST_SEARCHED: u64 = 50;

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
    seen: Option<Sighting>,
}

#[derive(Clone, Copy, Debug)]
struct Sighting {
    signs: Signs,
    nonce: u64,
    block: u64,
}

/// What every look shows of a key. Using the key changes it, unless someone makes up the fee at once.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) struct Signs {
    pub(super) key: Address,
    pub(super) balance: U256,
    pub(super) has_code: bool,
}

impl Stray {
    /// Whether the key may have been used since it was last observed.
    pub(super) fn is_due(&self, signs: Signs) -> bool {
        self.seen.is_none_or(|seen| seen.signs != signs)
    }

    /// `block` is the newest.
    pub(super) async fn observe(
        &mut self,
        link: &Link,
        block: u64,
        account: Address,
        signs: Signs,
    ) -> Result<Option<String>> {
        let (nonce, balance) =
            tokio::try_join!(link.rpc.nonce_at(signs.key, block), link.rpc.balance_at(signs.key, block))?;
        // The balance is this block's, so that a node which is behind the look leaves the key due.
        let now = Sighting { signs: Signs { balance, ..signs }, nonce, block };
        let alarm = match self.seen.filter(|then| then.signs.key == signs.key) {
            // This node lags behind the last one.
            Some(then) if block < then.block => return Ok(None),
            Some(then) if nonce > then.nonce => search(link, account, then, now).await?,
            _ => None,
        };
        self.seen = Some(now);
        Ok(alarm)
    }
}

/// Looks at what the key sent between two sightings, newest first, as far back as the RPC has the state.
async fn search(link: &Link, account: Address, then: Sighting, now: Sighting) -> Result<Option<String>> {
    let (key, mut block, mut nonce) = (now.signs.key, now.block, now.nonce);
    while nonce > then.nonce && now.nonce - nonce < MOST_SEARCHED {
        let count_at = |block| link.rpc.nonce_at(key, block);
        let (used_in, before) = match last_change((then.block, then.nonce), (block, nonce), count_at).await {
            Err(aegis_chain::Error::Pruned { .. } | aegis_chain::Error::Refused { .. }) => break,
            found => found?,
        };
        let sent = link.rpc.sent_in_block(key, used_in).await?;
        if let Some(stray) = sent.iter().find(|sent| sent.to != Some(account)) {
            return Ok(Some(format!(
                "used its key for a transaction that isn't to its account: {}",
                stray.hash
            )));
        }
        // An EIP-7702 delegation uses a nonce without being a transaction.
        if (sent.len() as u64) < nonce - before {
            return Ok(Some("used its key to sign something that isn't a call to its account".into()));
        }
        (block, nonce) = (used_in - 1, before);
    }
    Ok(None)
}

/// Between two (block, count) pairs: the last block in which the count rose, and the count before it. It steps
/// back from the newer in growing strides, since nodes keep only recent state.
async fn last_change<E, F: Future<Output = Result<u64, E>>>(
    (mut low, mut before): (u64, u64),
    (mut high, count): (u64, u64),
    count_at: impl Fn(u64) -> F,
) -> Result<(u64, u64), E> {
    let mut stride = 1_u64;
    while high.saturating_sub(low) > 1 {
        let probe = high.saturating_sub(stride).max(low.midpoint(high));
        match count_at(probe).await? {
            found if found < count => (low, before) = (probe, found),
            _ => (high, stride) = (probe, stride.saturating_mul(4)),
        }
    }
    Ok((high.max(1), before))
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

    #[tokio::test]
    async fn a_keys_last_transaction_is_found_in_few_reads_of_recent_blocks() {
        const HEAD: u64 = 13_000_000;
        for age in [0, 1, 2, 25, 300] {
            let asked = std::sync::Mutex::new(Vec::new());
            let count_at = |block| {
                asked.lock().unwrap().push(block);
                std::future::ready(Ok::<_, ()>(if block >= HEAD - age { 9 } else { 7 }))
            };
            assert_eq!(last_change((5, 3), (HEAD, 9), count_at).await, Ok((HEAD - age, 7)));
            let asked = asked.into_inner().unwrap();
            assert!(asked.len() <= 14 && asked.iter().all(|block| HEAD - block <= 4 * age + 5), "{asked:?}");
        }
    }

    #[test]
    fn the_same_spending_spread_over_longer_does_not() {
        assert_eq!(alarms(&[(0, 0), (8, 40), (16, 80), (24, 100)]), [false; 4]);
    }
}
