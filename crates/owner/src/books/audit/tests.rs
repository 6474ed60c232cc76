use aegis_policy::Asset;
use aegis_store::journal::{ActivityKind, ActivityRecord};
use jiff::Timestamp;

use super::*;
use crate::entry::Entry;

const USDC: Address = Address::repeat_byte(1);

fn units(units: u64) -> U256 {
    U256::from(units)
}

/// It holds 1,000 of the coin and of the token, has spent 50, and has 500 on its key.
fn before() -> Tally {
    Tally {
        version: 3,
        spent: [(USDC, units(50))].into(),
        calls: [(USDC, 1)].into(),
        balances: [(COIN, units(1_000)), (USDC, units(1_000))].into(),
        key_gas: units(500),
        ..Tally::default()
    }
}

fn after(change: impl FnOnce(&mut Tally)) -> Tally {
    let mut tally = before();
    change(&mut tally);
    tally
}

fn pay(tally: &mut Tally, amount: u64) {
    *tally.spent.get_mut(&USDC).unwrap() += units(amount);
    *tally.balances.get_mut(&USDC).unwrap() -= units(amount);
    *tally.calls.get_mut(&USDC).unwrap() += 1;
    tally.key_gas -= units(1);
}

fn found(rows: &[(&'static str, Address, u64)]) -> Found {
    let mut found = Found::default();
    for (block, &(what, address, amount)) in (1..).zip(rows) {
        let asset = Asset { address, symbol: String::new(), decimals: 0 };
        let amounts = (amount > 0).then(|| asset.amount(units(amount))).into_iter().collect();
        found.add(&ActivityRecord {
            block: (what != "fund").then_some(block),
            kind: if matches!(what, "pay" | "redeem") { ActivityKind::Action } else { ActivityKind::Order },
            ..Entry { amounts, ..Entry::new(what, "") }.record("", Timestamp::UNIX_EPOCH)
        });
    }
    found
}

fn audit(after: &Tally, rows: &[(&'static str, Address, u64)]) -> Audit {
    Audit::of(Some(&before()), after, &found(rows))
}

#[test]
fn a_payment_without_a_row_is_missing_by_its_amount() {
    let after = after(|it| [30, 12].into_iter().for_each(|amount| pay(it, amount)));
    let lacking = Audit { spent: [(USDC, units(12))].into(), calls: 1, ..Audit::default() };
    assert_eq!(audit(&after, &[("pay", USDC, 30)]), lacking);
    assert_eq!(audit(&after, &[("pay", USDC, 30), ("pay", USDC, 12)]), Audit::default());
    assert!(audit(&after, &[("pay", USDC, 30), ("pay", USDC, 30)]).surplus);
}

#[test]
fn a_payment_of_nothing_shows_in_the_days_count() {
    let after = after(|it| pay(it, 0));
    assert_eq!(audit(&after, &[]).calls, 1);
    assert_eq!(audit(&after, &[("pay", USDC, 0)]), Audit::default());
}

#[test]
fn midnight_changes_nothing() {
    assert!(after(|it| (it.day, it.calls) = (30, [(USDC, 0)].into())).is_as(&before()));
    assert!(!after(|it| it.day = 30).is_as(&before()));
}

#[test]
fn each_version_needs_a_row() {
    let after = after(|it| it.version += 2);
    assert_eq!(audit(&after, &[("freeze", COIN, 0)]).orders, 1);
    assert_eq!(audit(&after, &[("freeze", COIN, 0), ("unfreeze", COIN, 0)]), Audit::default());
}

#[test]
fn between_two_changes_of_limits_an_asset_may_have_come_and_gone() {
    let limits = ("limits", COIN, 0);
    assert_eq!(audit(&after(|it| it.version += 1), &[limits]).uncounted_through, None);
    assert_eq!(audit(&after(|it| it.version += 2), &[limits, limits]).uncounted_through, Some(2));
}

#[test]
fn money_that_comes_in_needs_no_row_and_money_that_leaves_does() {
    let holding = |amount| after(|it| it.balances.extend([(USDC, units(amount))]));
    assert_eq!(audit(&holding(1_001), &[]), Audit::default());
    assert_eq!(audit(&holding(600), &[]).withdrawn, [(USDC, units(400))].into());
    assert_eq!(audit(&holding(599), &[("withdraw", USDC, 400)]), Audit::default());
}

#[test]
fn an_operations_fee_is_no_withdrawal() {
    let billed = |fee| {
        after(|it| {
            it.balances.insert(COIN, units(900));
            (it.deposit, it.gas_budget_used) = (units(30), units(fee));
        })
    };
    assert_eq!(audit(&billed(100), &[]), Audit::default());
    assert_eq!(audit(&billed(40), &[]).withdrawn, [(COIN, units(30))].into());
}

#[test]
fn gas_shows_what_no_counter_does() {
    let with_gas = |gas, lends| after(|it| (it.key_gas, it.acts_uncounted) = (units(gas), lends));
    assert!(audit(&with_gas(700, false), &[]).doubt);
    assert!(!audit(&with_gas(700, false), &[("gas", COIN, 200)]).doubt);
    assert!(!audit(&with_gas(499, false), &[]).doubt);
    assert!(audit(&with_gas(499, true), &[("redeem", USDC, 0)]).doubt);
}

#[test]
fn a_total_that_has_stopped_proves_nothing() {
    let full = after(|it| it.spent.extend([(USDC, U256::from(U96::MAX))]));
    let audit = Audit::of(Some(&full), &full, &found(&[("pay", USDC, 5)]));
    assert!(audit.confirms() && audit.doubt && audit.spending_unsure);
}

#[test]
fn a_new_account_needs_its_creation_and_what_was_put_in() {
    let new = |holds| Tally { balances: [(USDC, units(holds))].into(), ..Tally::default() };
    let rows = [("fund", USDC, 100), ("create", COIN, 0)];
    assert!(Audit::of(None, &new(100), &found(&rows[..1])).lacks_creation);
    assert_eq!(Audit::of(None, &new(100), &found(&rows)), Audit::default());
    assert!(Audit::of(None, &new(0), &found(&rows)).doubt);
}

#[test]
fn a_stop_of_all_is_looked_for_wherever_it_may_have_found_the_account_at_work() {
    let stopped = after(|it| (it.stops, it.frozen) = (1, true));
    assert_eq!(audit(&stopped, &[]).orders, 1);

    let ended = after(|it| (it.stops, it.revoked, it.version) = (1, true, 4));
    assert!(audit(&ended, &[("revoke", COIN, 0)]).doubt);
    let later = Tally { stops: 2, ..ended.clone() };
    assert_eq!(Audit::of(Some(&ended), &later, &found(&[])), Audit::default());

    let born = |frozen| {
        Audit::of(None, &Tally { stops: 1, frozen, ..Tally::default() }, &found(&[("create", COIN, 0)]))
    };
    assert_eq!([born(true).doubt, born(false).doubt], [true, false]);
}
