//! The worst case's words, against an agent that spends all it can in every hour.

use std::collections::HashMap;

use aegis_policy::{Amount, Budget, Faults, Feed, Limit, Period, Permission};
use alloy_primitives::U256;
use jiff::ToSpan;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::*;

/// What leaves in each clock hour from `start` on. A unit of USDC is billed as a millionth of a dollar.
fn spend(permission: &Permission, start: Timestamp) -> Vec<u64> {
    let limits = &permission.assets[0];
    let mut budgets = permission.budgets().to_vec();
    budgets.push(Budget::new(None, None, Period::Day, limits.daily.cap().unwrap()));
    let mut used = HashMap::new();
    let mut calls = HashMap::new();
    let mut hours = Vec::new();
    let mut time = start;
    while time <= permission.valid_until {
        let starts = Period::ALL.map(|period| period.around(time).map(|range| range.start));
        let calls = calls.entry(starts[Period::Day as usize]).or_insert(0);
        let mut spent = 0;
        for payee in permission.recipients.listed().iter().cycle().take(6) {
            let counters = budgets.iter().enumerate().filter(|(_, b)| b.payee.is_none_or(|p| p == *payee));
            let counters = counters.map(|(i, b)| ((i, starts[b.period as usize]), b.cap.to::<u64>()));
            let amount = counters.clone().map(|(key, cap)| cap - used.get(&key).unwrap_or(&0)).min().unwrap();
            if amount > 0 && Limit::Capped(*calls) < limits.tx_count {
                for (key, _) in counters.filter(|(key, _)| key.1.is_some()) {
                    *used.entry(key).or_insert(0) += amount;
                }
                *calls += 1;
                spent += amount;
            }
        }
        hours.push(spent);
        time = Period::Hour.around(time).unwrap().end;
    }
    hours
}

/// The least of the amounts that a line states, in millionths.
fn stated(text: &str, usdc: &Asset) -> u64 {
    let bound = text.split(" can leave").next().unwrap().replace(['$', ','], "");
    let amounts = bound.split(' ').filter_map(|word| Amount::parse(word, usdc).ok());
    amounts.map(|amount| amount.units.to()).min().unwrap_or(0)
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        cases: 128,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_worst_case_is_never_below_what_a_greedy_agent_spends(
        rows in prop::collection::vec((any::<bool>(), 0..3_usize, 0..5_usize, 0..60_u64), 1..7),
        (daily, count, at_par) in (1..2000_u64, prop::option::of(1..40_u32), any::<bool>()),
        (offset, life, wait) in (0..60 * 86_400_i64, 1..20 * 86_400_i64, 0..100_i64),
    ) {
        let start = now() + offset.seconds();
        let mut policy = read(&payer()).unwrap();
        policy.valid_until = start + life.seconds();
        let limits = &mut policy.assets[0];
        (limits.per_tx, limits.daily) = (Limit::Unlimited, Limit::Capped(U256::from(daily)));
        limits.tx_count = count.map_or(Limit::Unlimited, Limit::Capped);
        limits.feed = at_par.then_some(Feed::ONE_DOLLAR);
        let mut permission = Permission::from(policy.clone());
        for (dollars, payee, period, cap) in rows {
            let asset = (!dollars).then(|| policy.assets[0].asset.clone());
            let payee = policy.recipients.listed().get(payee).copied();
            let budget = Budget::new(asset, payee, Period::ALL[period], U256::from(cap));
            let budgets = [permission.budgets(), &[budget]].concat();
            permission = Permission::new(policy.clone(), budgets).unwrap_or(permission);
        }
        let usdc = &policy.assets[0].asset;
        let lines = permission.worst_case(Faults::None, start);
        // An agent that waits has fresh limits on both sides of a boundary.
        for begin in [start, start + (life * wait / 100).seconds()] {
            let hours = spend(&permission, begin);
            let busiest = hours.windows(hours.len().min(25)).map(|day| day.iter().sum::<u64>()).max().unwrap();
            prop_assert!(busiest <= stated(&lines[0].text, usdc), "{busiest}: {lines:?}");
            prop_assert!(hours.iter().sum::<u64>() <= stated(&lines[1].text, usdc), "{hours:?}: {lines:?}");
        }
    }
}
