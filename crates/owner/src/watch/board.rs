//! What the watch knows of one network's agents, and what it has yet to freeze, save and tell. The loops in
//! `rounds` and `inquiry` bring it what they read. Nothing here reads or waits.

use std::collections::BTreeMap;

use aegis_store::journal::{AlarmRecord, Place, WatchChange};
use jiff::{SignedDuration, Timestamp};
use uuid::Uuid;

use super::cursor::{Alarm, Cursor, Owed, Past, Sight, Totals};
use super::owners::Reminders;
use super::stray::Sighting;
use crate::agent::Agent;
use crate::team::Turnover;
use crate::tripwires::{OWNER_ALARM, TripwireSettings, Wire};
use crate::{Alert, Response};

/// A cursor in which only the time has moved is saved this often.
const SAVE_IDLE_EVERY: SignedDuration = SignedDuration::from_mins(1);
/// How many times a history with a gap is read, before the watch does without it.
const HISTORY_TRIES: u8 = 3;

#[derive(Debug, Default)]
pub(super) struct Board {
    pub(super) agents: BTreeMap<Uuid, Followed>,
    reminders: Reminders,
}

#[derive(Debug)]
pub(super) struct Followed {
    pub(super) record: Agent,
    settings: TripwireSettings,
    pub(super) cursor: Option<Cursor>,
    /// The latest, and when it was asked for by this computer's clock.
    pub(super) sight: Option<(Sight, Timestamp)>,
    /// Up to when its key and its history are judged, in this run of the watch.
    key_through: Option<Timestamp>,
    history_through: Option<Timestamp>,
    /// Set by a nonce that moved while the key's signs didn't.
    key_is_suspect: bool,
    failed_reads: u8,
    saved_at: Option<Timestamp>,
    noted_through: Option<Timestamp>,
    news: Vec<AlarmRecord>,
}

impl Board {
    /// From now on these are the agents. `stored` has cursors for those that are new here.
    pub(super) fn enlist(&mut self, records: Vec<Agent>, stored: &mut BTreeMap<Uuid, String>) {
        let mut earlier = std::mem::take(&mut self.agents);
        for record in records {
            // Settings that can't be read were not "off".
            let settings = TripwireSettings::of(&record).unwrap_or(TripwireSettings::all(Response::Notify));
            let followed = match earlier.remove(&record.id) {
                Some(followed) => Followed { record, settings, ..followed },
                None => Followed {
                    cursor: stored.remove(&record.id).and_then(|it| serde_json::from_str(&it).ok()),
                    record,
                    settings,
                    sight: None,
                    key_through: None,
                    history_through: None,
                    key_is_suspect: false,
                    failed_reads: 0,
                    saved_at: None,
                    noted_through: None,
                    news: Vec::new(),
                },
            };
            self.agents.insert(followed.record.id, followed);
        }
    }

    /// A change of owner is news whatever the tripwires say, and a freeze wouldn't stop it.
    pub(super) fn see_turnovers(&mut self, found: Vec<Turnover>, now: Timestamp) {
        for turnover in self.reminders.due(found, now) {
            let mut news = AlarmRecord::default();
            (news.agent, news.tripwire) = (turnover.agent.id, OWNER_ALARM.into());
            (news.what, news.outcome) = (turnover.what(), turnover.advice());
            if let Some(followed) = self.agents.get_mut(&news.agent) {
                followed.news.push(news);
            }
        }
    }

    /// The agents to freeze, each once for each alarm.
    pub(super) fn take_freezes(&mut self) -> Vec<(Uuid, String)> {
        let mut due = Vec::new();
        // After a restart, a look first shows whether the freeze is still needed.
        for followed in self.agents.values_mut().filter(|followed| followed.sight.is_some()) {
            let owed = followed.cursor.iter_mut().flat_map(|cursor| &mut cursor.owed);
            if owed.filter(|owed| !owed.is_told && !owed.is_asked).map(|owed| owed.is_asked = true).count()
                > 0
            {
                due.push((followed.record.id, followed.record.name.clone()));
            }
        }
        due
    }

    pub(super) fn awaits_a_freeze(&self) -> bool {
        self.agents.values().flat_map(|followed| &followed.cursor).any(|cursor| !cursor.owed.is_empty())
    }

    /// What is new since the last call, and the alarms in it as alerts.
    pub(super) fn take_change(&mut self, now: Timestamp) -> (WatchChange, Vec<Alert>) {
        let (mut change, mut alerts) = (WatchChange::default(), Vec::new());
        for (&id, followed) in &mut self.agents {
            let is_stale = followed.saved_at.is_none_or(|at| now.duration_since(at).abs() >= SAVE_IDLE_EVERY);
            if let Some(cursor) = followed.cursor.as_ref().filter(|_| is_stale) {
                change.cursors.extend(serde_json::to_string(cursor).map(|json| (id, json)));
                followed.saved_at = Some(now);
            }
            let through = followed.key_through.min(followed.history_through);
            if let Some(at) = through.filter(|_| through != followed.noted_through) {
                change.watched.entry(at).or_default().push(id);
                followed.noted_through = through;
            }
            for mut alarm in followed.news.drain(..) {
                alarm.at = now;
                alerts.push(alert(&followed.record, &alarm));
                change.alarms.push(alarm);
            }
        }
        (change, alerts)
    }

    /// The journal didn't take the last change.
    pub(super) fn save_again(&mut self) {
        self.agents.values_mut().for_each(|followed| followed.saved_at = None);
    }
}

impl Followed {
    /// `asked_at` is by this computer's clock, and the chain's is `skew` ahead of that.
    pub(super) fn see(&mut self, mut sight: Sight, asked_at: Timestamp, skew: SignedDuration) {
        let since = self.record.watched_at.unwrap_or(asked_at);
        let cursor = self.cursor.get_or_insert_with(|| Cursor::begin(since, skew, &sight));
        if cursor.is_ahead_of(&sight) {
            return;
        }
        let before = (cursor.totals.clone(), cursor.version);
        let has_moved = cursor.count_marks(&mut sight);
        let alarm = cursor.observe(&sight, has_moved, self.settings);
        if has_moved || before != (cursor.totals.clone(), cursor.version) {
            self.saved_at = None;
        }
        if cursor.wants_history().is_none() {
            (self.history_through, self.failed_reads) = (Some(asked_at), 0);
        }
        let (is_stopped, version) = (sight.is_stopped, sight.version);
        self.sight = Some((sight, asked_at));
        if !self.key_is_due() {
            self.key_through = Some(asked_at);
        }
        if is_stopped {
            self.confirm_freeze();
        } else {
            self.drop_undone(version);
        }
        self.raise(alarm);
    }

    /// A revoked agent can do nothing more.
    pub(super) fn see_revoked(&mut self, asked_at: Timestamp) {
        self.confirm_freeze();
        (self.sight, self.key_through, self.history_through) = (None, Some(asked_at), Some(asked_at));
    }

    /// Whether its key may have been used since its nonce was last read. Every run of the watch reads it once.
    pub(super) fn key_is_due(&self) -> bool {
        let Some((cursor, (sight, _))) = self.cursor.as_ref().zip(self.sight.as_ref()) else { return false };
        let is_as_it_was = cursor.key.is_some_and(|seen| seen.signs == sight.signs);
        self.settings.stray != Response::Off
            && (!is_as_it_was || self.key_is_suspect || self.key_through.is_none())
    }

    pub(super) fn sighting(&self) -> Option<Sighting> {
        self.cursor.as_ref()?.key
    }

    pub(super) fn see_nonce(&mut self, nonce: u64) {
        self.key_is_suspect |= self.sighting().is_some_and(|seen| nonce > seen.nonce);
    }

    /// For the look that was asked for at `asked_at`.
    pub(super) fn see_key(&mut self, sighting: Sighting, alarm: Option<Alarm>, asked_at: Timestamp) {
        let is_current = self.sight.as_ref().is_some_and(|(sight, _)| sight.signs.key == sighting.signs.key);
        if let Some(cursor) = self.cursor.as_mut().filter(|_| is_current) {
            cursor.key = Some(sighting);
            (self.key_is_suspect, self.saved_at) = (false, None);
            self.key_through = self.key_through.max(Some(asked_at));
        }
        self.raise(alarm);
    }

    /// `totals` are those of the look that was asked for at `asked_at`. With `is_final`, no gap will close soon.
    pub(super) fn see_past(&mut self, past: &Past, (totals, asked_at): (&Totals, Timestamp), is_final: bool) {
        let Some((cursor, (sight, _))) = self.cursor.as_mut().zip(self.sight.as_ref()) else { return };
        let mut alarms = cursor.read(past, &sight.bounds);
        self.failed_reads = if past.explains(totals) { 0 } else { self.failed_reads.saturating_add(1) };
        if self.failed_reads >= if is_final { 1 } else { HISTORY_TRIES } {
            alarms.extend(cursor.give_up_on_history(is_final));
            self.failed_reads = 0;
        }
        if self.failed_reads == 0 {
            self.history_through = self.history_through.max(Some(asked_at));
        }
        self.saved_at = None;
        self.raise(alarms);
    }

    /// From which second on its denials are needed, if they are.
    pub(super) fn wants_denials(&self) -> Option<i64> {
        self.cursor.as_ref().filter(|_| self.sight.is_some()).map(|cursor| cursor.denials.since)
    }

    pub(super) fn see_denials(&mut self, denials: &[Place], now: i64) {
        let what = self.cursor.as_mut().and_then(|cursor| cursor.denials.observe(denials, now));
        self.raise(what.map(|what| Alarm::new(Wire::Denials, what)));
    }

    pub(super) fn confirm_freeze(&mut self) {
        for owed in self.cursor.as_mut().map(|cursor| std::mem::take(&mut cursor.owed)).unwrap_or_default() {
            self.tell(owed.alarm, "It is now frozen.", true);
        }
    }

    /// It is news only the first time.
    pub(super) fn freeze_is_late(&mut self, why: &str) {
        let mut late = Vec::new();
        for owed in self.cursor.iter_mut().flat_map(|cursor| &mut cursor.owed) {
            if owed.is_asked && !std::mem::replace(&mut owed.is_told, true) {
                late.push(owed.alarm.clone());
            }
        }
        late.into_iter().for_each(|alarm| self.tell(alarm, &format!("It is NOT frozen yet: {why}"), false));
    }

    /// Ends the alarms that were frozen for and unfrozen while nothing looked.
    fn drop_undone(&mut self, version: u64) {
        let Some(cursor) = &mut self.cursor else { return };
        let is_undone = |owed: &mut Owed| (owed.is_told || !owed.is_asked) && owed.may_be_undone_by(version);
        for owed in cursor.owed.extract_if(.., is_undone).collect::<Vec<_>>() {
            self.saved_at = None;
            if !owed.is_told {
                self.tell(owed.alarm, "It is NOT frozen, as you have unfrozen or changed it since.", false);
            }
        }
    }

    fn raise(&mut self, alarms: impl IntoIterator<Item = Alarm>) {
        for alarm in alarms {
            let is_stopped = self.sight.as_ref().is_none_or(|(sight, _)| sight.is_stopped);
            self.saved_at = None;
            match (self.settings.response(alarm.wire), &mut self.cursor) {
                (Response::Off, _) => {}
                (Response::Freeze, _) if is_stopped => self.tell(alarm, "It is stopped already.", true),
                (Response::Freeze, Some(cursor)) if alarm.may_freeze => {
                    cursor.owed.push(Owed {
                        alarm,
                        version: cursor.version,
                        is_told: false,
                        is_asked: false,
                    });
                }
                _ => self.tell(alarm, "", false),
            }
        }
    }

    fn tell(&mut self, alarm: Alarm, outcome: &str, frozen: bool) {
        let mut news = AlarmRecord::default();
        (news.agent, news.tripwire, news.what) = (self.record.id, alarm.wire.name().into(), alarm.what);
        (news.outcome, news.frozen) = (outcome.into(), frozen);
        self.news.push(news);
        self.saved_at = None;
    }
}

pub(super) fn alert(agent: &Agent, alarm: &AlarmRecord) -> Alert {
    Alert {
        agent: agent.name.clone(),
        network: agent.network.clone(),
        account: agent.account.to_string(),
        tripwire: alarm.tripwire.clone(),
        frozen: alarm.frozen,
        message: format!("{} {}. {}", agent.name, alarm.what, alarm.outcome).trim_end().into(),
    }
}
