//! The tripwires' logic, on a board with no chain behind it.

use std::collections::BTreeMap;

use aegis_chain::Usage;
use aegis_policy::{Amount, Catalog, PolicyFile, Recipients, Route};
use aegis_store::journal::{ActivityKind, ActivityRecord, AgentRecord, Place};
use alloy::primitives::{Address, U256};
use jiff::{SignedDuration, Timestamp};
use uuid::Uuid;

use super::board::{Board, Followed};
use super::cursor::{Marks, Past, Sight, Totals};
use super::stray::Signs;
use crate::accounts::Bounds;
use crate::agent::Agent;
use crate::entry::Entry;
use crate::{Response, TripwireSettings};

const LISTED: Address = Address::repeat_byte(1);
const STRANGER: Address = Address::repeat_byte(2);

fn at(minute: i64) -> Timestamp {
    Timestamp::from_second(1_800_000_000 + minute * 60).unwrap()
}

fn coin(units: u64) -> Amount {
    Catalog::bare("test", 1).native.amount(U256::from(units))
}

fn totals(total: u64) -> Totals {
    BTreeMap::from([(Address::ZERO, U256::from(total))])
}

/// Of an old account with a cap of 100 a day.
fn sight(minute: i64, total: u64) -> Sight {
    let file = br#"{"actions": ["transfer"], "assets": {"tokens": ["native"]},
        "constraints": {"assetLimits": [{"asset": "native", "maxPerTx": "100", "maxDaily": "100"}]}}"#;
    let mut policy =
        PolicyFile::parse(file).unwrap().resolve(&Catalog::bare("test", 1), Route::Direct, at(0)).unwrap();
    policy.recipients = Recipients::Only(vec![LISTED]);
    let usage = Usage { today: U256::ZERO, count_today: 0, total: U256::from(total) };
    Sight {
        at: at(minute),
        created_at: at(-100_000),
        version: 0,
        is_stopped: false,
        usage: BTreeMap::from([(Address::ZERO, usage)]),
        marks: None,
        bounds: Bounds::of(&policy.into(), &Catalog::bare("test", 1)),
        signs: Signs::default(),
        key_is_ours: false,
    }
}

fn paying_anyone(minute: i64, total: u64) -> Sight {
    let mut sight = sight(minute, total);
    sight.bounds.recipients = Recipients::Anyone;
    sight
}

fn paid(minute: i64, units: u64, payee: Address) -> ActivityRecord {
    let row = Entry::new("pay", "paid").with(payee).of(coin(units)).record("test", at(minute));
    ActivityRecord { kind: ActivityKind::Action, block: Some(1), ..row }
}

/// One agent with tripwires from minute 0, and what a journal would have of it.
struct Rig {
    board: Board,
    record: Agent,
    stored: BTreeMap<Uuid, String>,
    watched: Option<Timestamp>,
}

impl Rig {
    fn new(response: Response) -> Self {
        let settings = TripwireSettings { stray: Response::Off, ..TripwireSettings::all(response) };
        let tripwires = Some(serde_json::to_string(&settings).unwrap());
        let record =
            AgentRecord { name: "a".into(), tripwires, watched_at: Some(at(0)), ..AgentRecord::default() };
        let record = Agent::stored(record, None).unwrap();
        let mut rig = Self { board: Board::default(), record, stored: BTreeMap::new(), watched: None };
        rig.restart();
        rig
    }

    fn restart(&mut self) {
        self.board = Board::default();
        self.board.enlist(vec![self.record.clone()], &mut self.stored.clone());
    }

    /// Gives the alerts that follow.
    fn after(&mut self, change: impl FnOnce(&mut Followed)) -> Vec<String> {
        change(self.board.agents.values_mut().next().unwrap());
        let (change, alerts) = self.board.take_change(at(0));
        self.stored.extend(change.cursors);
        self.watched = change.watched.into_keys().next().or(self.watched);
        alerts.into_iter().map(|alert| alert.message).collect()
    }

    fn see(&mut self, sight: Sight) -> Vec<String> {
        let asked_at = sight.at;
        self.after(|it| it.see(sight, asked_at, SignedDuration::ZERO))
    }

    /// `counted` is `None` for a history with a gap.
    fn read(&mut self, rows: &[ActivityRecord], counted: Option<u64>) -> Vec<String> {
        let past = Past { rows: rows.to_vec(), counted: counted.map(totals), ..Past::default() };
        self.after(|it| {
            let (totals, asked_at) =
                (it.cursor.as_ref().unwrap().totals.clone(), it.sight.as_ref().unwrap().1);
            it.see_past(&past, (&totals, asked_at), false);
        })
    }

    fn freezes(&mut self) -> usize {
        self.board.take_freezes().len()
    }
}

fn counts(alerts: impl IntoIterator<Item = Vec<String>>) -> Vec<usize> {
    alerts.into_iter().map(|alerts| alerts.len()).collect()
}

#[test]
fn three_quarters_of_the_cap_within_the_window_trips_once() {
    let mut rig = Rig::new(Response::Notify);
    let looks =
        [(0, 500), (4, 574), (9, 575), (10, 580)].map(|(minute, total)| rig.see(sight(minute, total)));
    assert_eq!(counts(looks), [0, 0, 1, 0]);
}

#[test]
fn the_same_spending_spread_over_longer_does_not() {
    let mut rig = Rig::new(Response::Notify);
    assert_eq!(counts((0..40).map(|minute| rig.see(sight(minute, 5 * minute.cast_unsigned())))), [0; 40]);
    assert_eq!(rig.watched, Some(at(39)));
}

#[test]
fn a_burst_across_a_restart_trips_and_the_next_restart_does_not_repeat_it() {
    let mut rig = Rig::new(Response::Notify);
    rig.see(sight(0, 0));
    rig.see(sight(1, 40));
    rig.restart();
    assert_eq!(rig.see(sight(2, 80)).len(), 1);
    rig.restart();
    assert_eq!(rig.see(sight(3, 81)).len(), 0);
}

#[test]
fn after_a_long_gap_the_history_decides_and_only_then_is_the_agent_watched() {
    for (second_payment, alerts) in [(108, 1), (111, 0)] {
        let mut rig = Rig::new(Response::Notify);
        rig.see(sight(0, 0));
        rig.restart();
        assert_eq!((rig.see(sight(600, 80)).len(), rig.watched), (0, Some(at(0))));
        let rows = [paid(100, 40, LISTED), paid(second_payment, 40, LISTED)];
        assert_eq!((rig.read(&rows, Some(80)).len(), rig.watched), (alerts, Some(at(600))));
    }
}

#[test]
fn a_history_that_has_a_gap_or_lags_fails_closed() {
    for counted in [None, Some(40)] {
        let mut rig = Rig::new(Response::Notify);
        rig.see(sight(0, 0));
        rig.see(sight(600, 80));
        assert_eq!(counts([(); 4].map(|()| rig.read(&[paid(100, 40, LISTED)], counted))), [0, 0, 1, 0]);
    }
}

#[test]
fn a_new_agent_that_was_drained_before_the_first_look_is_caught() {
    let mut rig = Rig::new(Response::Notify);
    rig.see(Sight { created_at: at(0), ..sight(3_000, 99) });
    assert_eq!(rig.read(&[paid(5, 99, LISTED)], Some(99)).len(), 1);
}

#[test]
fn a_node_that_lags_makes_no_burst_of_old_spending() {
    let mut rig = Rig::new(Response::Notify);
    let looks = [(0, 90), (-1, 0), (0, 0), (1, 90)].map(|(minute, total)| rig.see(sight(minute, total)));
    assert_eq!(counts(looks), [0; 4]);
}

#[test]
fn what_came_before_an_unfreezing_does_not_trip() {
    let mut seen = Rig::new(Response::Notify);
    seen.see(sight(0, 0));
    seen.see(Sight { version: 1, is_stopped: true, ..sight(1, 70) });
    assert_eq!(seen.see(Sight { version: 2, ..sight(2, 80) }).len(), 0);

    let mut missed = Rig::new(Response::Notify);
    missed.see(sight(0, 0));
    assert_eq!(missed.see(Sight { version: 2, ..sight(3, 80) }).len(), 0);
    let unfrozen = ActivityRecord { block: Some(2), ..Entry::new("unfreeze", "").record("test", at(2)) };
    assert_eq!(missed.read(&[paid(1, 80, LISTED), unfrozen], Some(80)).len(), 0);
    assert_eq!(missed.watched, Some(at(3)));
}

#[test]
fn a_freeze_is_asked_for_once_and_survives_a_crash_before_that() {
    let mut rig = Rig::new(Response::Freeze);
    rig.see(sight(0, 0));
    assert_eq!(rig.see(sight(1, 80)).len(), 0);
    rig.restart();
    rig.see(sight(2, 80));
    assert_eq!([rig.freezes(), rig.freezes()], [1, 0]);
    assert!(rig.after(|it| it.freeze_is_late("no gas.")).concat().ends_with("It is NOT frozen yet: no gas."));

    rig.restart();
    assert_eq!((rig.see(sight(3, 80)).len(), rig.freezes()), (0, 0));
    let frozen = Sight { version: 1, is_stopped: true, ..sight(4, 80) };
    assert!(rig.see(frozen.clone()).concat().ends_with("It is now frozen."));
    assert_eq!(rig.see(frozen).len(), 0);
}

#[test]
fn an_alarm_from_before_a_crash_does_not_undo_the_owners_unfreezing() {
    let mut rig = Rig::new(Response::Freeze);
    rig.see(sight(0, 0));
    rig.see(sight(1, 80));
    rig.restart();
    assert_eq!((rig.see(Sight { version: 2, ..sight(2, 80) }).len(), rig.freezes()), (1, 0));
}

#[test]
fn only_a_first_payment_to_a_stranger_is_news() {
    let mut rig = Rig::new(Response::Notify);
    rig.see(paying_anyone(0, 0));
    let mut rows = Vec::new();
    let mut pays = |minute, payee| {
        rows.push(paid(minute, 1, payee));
        rig.restart();
        rig.see(paying_anyone(minute, rows.len() as u64));
        rig.read(&rows, Some(rows.len() as u64))
    };
    let other = Address::repeat_byte(3);
    assert_eq!(
        counts([pays(1, STRANGER), pays(1, STRANGER), pays(1, other), pays(2, other), pays(3, STRANGER)]),
        [1, 0, 1, 0, 0]
    );
}

#[test]
fn an_agent_with_a_list_needs_no_history_read_for_its_payees() {
    let mut rig = Rig::new(Response::Notify);
    rig.see(sight(0, 0));
    rig.see(sight(1, 1));
    assert_eq!((rig.watched, rig.read(&[paid(1, 1, LISTED)], Some(1)).len()), (Some(at(1)), 0));
}

#[test]
fn payees_that_cannot_be_read_are_told_of_once_and_freeze_nothing() {
    let mut rig = Rig::new(Response::Freeze);
    rig.see(paying_anyone(0, 0));
    let mut pays = |minute: i64| {
        rig.see(paying_anyone(minute, minute.cast_unsigned()));
        [(); 3].map(|()| rig.read(&[], None)).concat()
    };
    assert_eq!(counts([pays(1), pays(2)]), [1, 0]);
    assert_eq!(rig.freezes(), 0);
}

#[test]
fn a_payee_whose_log_comes_late_is_judged_then() {
    let mut rig = Rig::new(Response::Freeze);
    rig.see(paying_anyone(0, 0));
    rig.see(paying_anyone(1, 1));
    assert_eq!(counts([(); 3].map(|()| rig.read(&[], None))), [0, 0, 1]);
    rig.see(paying_anyone(2, 1));
    rig.read(&[paid(1, 1, STRANGER)], Some(1));
    assert_eq!(rig.freezes(), 1);
}

#[test]
fn five_denials_within_ten_minutes_trip_once() {
    for (minutes, alerts) in [([1, 2, 3, 4, 11], 1), ([1, 2, 3, 4, 12], 0)] {
        let mut rig = Rig::new(Response::Notify);
        rig.see(sight(0, 0));
        let denials: Vec<_> =
            minutes.into_iter().map(|id| Place { second: at(id).as_second(), id }).collect();
        let looks = [(); 2].map(|()| rig.after(|it| it.see_denials(&denials, at(11).as_second())));
        assert_eq!(counts(looks), [alerts, 0]);
    }
}

/// Of an account that has only a meter of the coin.
fn metered(minute: i64, count: u64) -> Sight {
    let meters = vec![(Address::ZERO, Default::default(), U256::from(count))];
    Sight { usage: BTreeMap::new(), marks: Some(Marks { meters, last_action: None }), ..sight(minute, 0) }
}

#[test]
fn a_meter_counts_from_its_first_reading_and_goes_on_when_it_starts_again() {
    let mut rig = Rig::new(Response::Notify);
    let looks = [(0, 90), (1, 95), (2, 0), (3, 69), (4, 70)].map(|(minute, it)| rig.see(metered(minute, it)));
    assert_eq!(counts(looks), [0, 0, 0, 0, 1]);
}

#[test]
fn transfers_of_tokens_do_not_acquit_the_coin() {
    let mut rig = Rig::new(Response::Notify);
    assert_eq!(counts([rig.see(metered(0, 0)), rig.see(metered(60, 80))]), [0, 0]);
    let past = Past { counted: Some(Totals::new()), is_partial: true, ..Past::default() };
    let alerts = rig.after(|it| it.see_past(&past, (&totals(80), at(60)), false));
    assert!(alerts.concat().contains("can't be read to tell how quickly"), "{alerts:?}");
}
