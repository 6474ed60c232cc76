//! One network's loops: the looks, the freezes that they call for, and the alerts.

use std::collections::BTreeMap;
use std::pin::pin;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use aegis_chain::Snapshot;
use aegis_store::journal::{ActivityKind, ActivityQuery, Place};
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use jiff::Timestamp;
use tokio::sync::Notify;
use tokio::time::{sleep, timeout};
use uuid::Uuid;

use super::board::{Board, Followed, alert};
use super::cursor::Sight;
use super::stray::Signs;
use super::{Starting, Watcher, lock, patiently};
use crate::accounts::Bounds;
use crate::agent::Agent;
use crate::alerts::Announcement;
use crate::error::{Failure, Result};
use crate::link::Link;
use crate::look::{Look, Purpose};
use crate::team::turnovers;
use crate::{Alert, Stage};

/// At every so many looks, one key's nonce is read though nothing shows that it was used.
const LOOKS_PER_SPOT_CHECK: usize = 12;
const FIRST_TRAILS_WAIT: Duration = Duration::from_secs(5);
/// An alert waits this long to say that its freeze holds: over a block of Ethereum's.
const ALERT_WAITS: Duration = Duration::from_secs(15);

pub(super) struct Rounds<'a> {
    pub(super) watcher: &'a Watcher<'a>,
    pub(super) network: String,
    board: Mutex<Board>,
    /// That of the latest look.
    link: Mutex<Option<Link>>,
    /// Dropped after the next save.
    started: Mutex<Vec<Starting>>,
    pub(super) to_check_keys: Notify,
    pub(super) to_read_history: Notify,
    to_freeze: Notify,
    to_tell: Notify,
}

impl<'a> Rounds<'a> {
    pub(super) fn new(watcher: &'a Watcher<'a>, network: String) -> Self {
        Self {
            watcher,
            network,
            board: Mutex::default(),
            link: Mutex::default(),
            started: Mutex::default(),
            to_check_keys: Notify::new(),
            to_read_history: Notify::new(),
            to_freeze: Notify::new(),
            to_tell: Notify::new(),
        }
    }

    pub(super) async fn run(self, agents: Vec<Agent>, mut starting: Starting) {
        let (parts, mut has_waited) = (self.watcher.parts, false);
        let stand_by = || {
            if !std::mem::replace(&mut has_waited, true) {
                self.say(format!(
                    "Another Aegis Owner is watching {}. This one takes over if it ends.",
                    self.network
                ));
            }
            starting = None;
        };
        let _turn = self.watcher.turn_to(&format!("the watch of {}", self.network), stand_by).await;
        // The other may have taken on more agents meanwhile.
        let agents = self.agents().await.unwrap_or(agents);
        let stored = patiently(async { Ok(parts.records.journal().await?.watch_cursors().await?) }).await;
        self.board().enlist(agents, &mut stored.unwrap_or_default());
        let (keys, history) = (self.check_keys(starting.clone()), self.read_history(starting));
        tokio::join!(self.looks(), Box::pin(self.trails()), keys, history, self.freezes(), self.tell());
    }

    pub(super) fn board(&self) -> MutexGuard<'_, Board> {
        lock(&self.board)
    }

    pub(super) fn link(&self) -> Option<Link> {
        lock(&self.link).clone()
    }

    pub(super) fn note_link(&self, link: Link) {
        *lock(&self.link) = Some(link);
    }

    pub(super) fn followed(&self) -> Vec<Agent> {
        self.board().agents.values().map(|followed| followed.record.clone()).collect()
    }

    pub(super) fn leaves_trail(&self, agent: &Agent) -> bool {
        self.watcher.parts.accounts.of(agent.kind).leaves_trail()
    }

    /// Changes what is known of an agent that is still watched, and acts on that.
    pub(super) fn update(&self, agent: Uuid, change: impl FnOnce(&mut Followed)) {
        if let Some(followed) = self.board().agents.get_mut(&agent) {
            change(followed);
        }
        self.to_freeze.notify_one();
        self.to_tell.notify_one();
    }

    /// A watch that has said that it is ready may be ended at once, and must have left its cursors.
    pub(super) fn once_saved(&self, starting: Starting) {
        if starting.is_some() {
            lock(&self.started).push(starting);
            self.to_tell.notify_one();
        }
    }

    pub(super) fn say(&self, message: String) {
        self.watcher.session.report(None, Stage::Preparing, message);
    }

    async fn agents(&self) -> Option<Vec<Agent>> {
        let agents = patiently(self.watcher.parts.wired_agents()).await?;
        Some(agents.into_iter().filter(|agent| agent.network == self.network).collect())
    }

    async fn looks(&self) {
        let (mut weight, mut has_trouble) = (1, false);
        for count in 1_usize.. {
            if let Some(agents) = self.agents().await {
                self.board().enlist(agents, &mut BTreeMap::new());
            }
            let outcome = self.look(count).await;
            if count == 1 {
                // So that a watch which says that it is ready has seen these too.
                let _ = timeout(FIRST_TRAILS_WAIT, Box::pin(self.look_at_trails())).await;
            }
            if let Some(error) = outcome.as_ref().err().filter(|_| !has_trouble) {
                self.say(format!("Can't watch for now: {error}"));
            }
            (has_trouble, weight) = (outcome.is_err(), outcome.unwrap_or(weight));
            self.to_check_keys.notify_one();
            self.to_read_history.notify_one();
            patiently(self.count_denials()).await;
            sleep(self.watcher.every * weight).await;
        }
    }

    /// Gives how many times longer than usual to wait for the next.
    async fn look(&self, count: usize) -> Result<u32> {
        let mut agents = self.followed();
        agents.retain(|agent| !self.leaves_trail(agent));
        if agents.is_empty() {
            return Ok(1);
        }
        let spot_check = count.is_multiple_of(LOOKS_PER_SPOT_CHECK).then(|| {
            let board = self.board();
            let keys: Vec<_> =
                board.agents.iter().filter_map(|(&id, it)| Some((id, it.sighting()?.signs.key))).collect();
            keys.get((count / LOOKS_PER_SPOT_CHECK).checked_rem(keys.len())?).copied()
        });
        let (spot_check, asked_at) = (spot_check.flatten(), Timestamp::now());
        let purpose = Purpose::Watch { nonce_of: spot_check.map(|(_, key)| key) };
        let look =
            self.watcher.parts.looks.look(&self.network, &agents.iter().collect::<Vec<_>>(), purpose).await?;
        self.note_link(look.link.clone());
        if let Some(((agent, _), nonce)) = spot_check.zip(look.nonce) {
            self.update(agent, |followed| followed.see_nonce(nonce));
        }
        self.board().see_turnovers(turnovers(&look, &agents), asked_at);
        // Nothing is awaited in here, so that all of a look's alarms share one freeze.
        let mut outcome = Ok(look.weight());
        for agent in &agents {
            match look.state(agent.account).map(|state| (state.revoked, sight(&look, agent, state))) {
                None if let Err(error) = look.link_to(agent) => outcome = Err(error),
                None => {}
                Some((true, _)) => self.update(agent.id, |followed| followed.see_revoked(asked_at)),
                Some((_, Ok(sight))) => {
                    self.update(agent.id, |it| it.see(sight, asked_at, look.link.rpc.skew()))
                }
                Some((_, Err(error))) => outcome = Err(error.and(&format!("That concerns {}.", agent.name))),
            }
        }
        outcome
    }

    async fn count_denials(&self) -> Result<()> {
        let wanted: Vec<_> =
            self.board().agents.iter().filter_map(|(&id, it)| Some((id, it.wants_denials()?))).collect();
        let Some(since) = wanted.iter().map(|&(_, since)| since).min() else { return Ok(()) };
        let (now, since) = (Timestamp::now().as_second(), Timestamp::from_second(since).ok());
        let query = ActivityQuery { kind: Some(ActivityKind::Denial), since, ..ActivityQuery::default() };
        let mut denials = BTreeMap::<_, Vec<Place>>::new();
        // A frozen agent is denied everything, which says nothing about it.
        for (place, row) in self.watcher.parts.records.all_activity(query).await? {
            if row.what != "frozen" {
                denials.entry(row.agent).or_default().push(place);
            }
        }
        for (agent, _) in wanted {
            self.update(agent, |it| it.see_denials(&denials.remove(&Some(agent)).unwrap_or_default(), now));
        }
        Ok(())
    }

    async fn freezes(&self) {
        let mut running = FuturesUnordered::new();
        loop {
            tokio::select! {
                () = self.to_freeze.notified() => {
                    let agents = self.board().take_freezes();
                    if !agents.is_empty() {
                        running.push(Box::pin(self.freeze(agents)));
                    }
                }
                Some(()) = running.next() => {}
            }
        }
    }

    /// Asks once: a stop pursues itself, and a later look shows when it holds.
    async fn freeze(&self, agents: Vec<(Uuid, String)>) {
        let names: Vec<_> = agents.iter().map(|(_, name)| name.clone()).collect();
        let mut freeze = pin!(self.watcher.parts.stopper.freeze(&names, self.watcher.session));
        let outcome = match timeout(ALERT_WAITS, &mut freeze).await {
            Ok(outcome) => outcome,
            Err(_) => {
                for (agent, _) in &agents {
                    self.update(*agent, |followed| followed.freeze_is_late("the stop is on its way."));
                }
                freeze.await
            }
        };
        for (agent, name) in &agents {
            let stops = outcome.iter().flat_map(|freeze| &freeze.stops);
            let mut results = stops.flat_map(|stop| stop.agents.iter().map(move |result| (stop, result)));
            let (problem, is_stopped) = match results.find(|(_, result)| result.name == *name) {
                Some((stop, result)) => (stop.problem.as_ref().map(|it| it.message.as_str()), result.stopped),
                None => (outcome.as_ref().err().map(|it| it.message.as_str()), false),
            };
            let why = problem.unwrap_or("the chain doesn't confirm the stop.");
            self.update(*agent, |it| if is_stopped { it.confirm_freeze() } else { it.freeze_is_late(why) });
        }
    }

    /// Saves, tells, and notes that it has told: a crash in between repeats an alert rather than lose it.
    async fn tell(&self) {
        let parts = self.watcher.parts;
        let untold = patiently(async { Ok(parts.records.journal().await?.untold_alarms().await?) }).await;
        let (mut ids, mut alerts) = (Vec::new(), Vec::new());
        for alarm in untold.unwrap_or_default() {
            if let Some(followed) = self.board().agents.get(&alarm.agent) {
                ids.push(alarm.id);
                alerts.push(alert(&followed.record, &alarm));
            }
        }
        self.pass_on(&alerts, Some(ids)).await;

        let mut _working: Option<Arc<()>>;
        loop {
            // The window doesn't restart for an update while a freeze is awaited.
            _working = self.board().awaits_a_freeze().then(|| parts.working.begin());
            self.to_tell.notified().await;
            let _started = std::mem::take(&mut *lock(&self.started));
            let (change, alerts) = self.board().take_change(Timestamp::now());
            if change.cursors.is_empty() && change.watched.is_empty() && alerts.is_empty() {
                continue;
            }
            let ids =
                patiently(async { Ok(parts.records.journal().await?.save_watch(&change).await?) }).await;
            if ids.is_none() {
                self.board().save_again();
            }
            self.pass_on(&alerts, ids).await;
        }
    }

    /// `ids` is `None` if the alerts couldn't be saved.
    async fn pass_on(&self, alerts: &[Alert], ids: Option<Vec<i64>>) {
        let Watcher { parts, on_alert, webhook, .. } = self.watcher;
        if alerts.is_empty() {
            return;
        }
        for alert in alerts {
            on_alert(alert);
            parts.channels.announce(Announcement::tripwire(alert));
        }
        if let Some(webhook) = webhook {
            webhook.wake(if ids.is_none() { alerts } else { &[] });
        }
        if let Some(ids) = ids {
            patiently(async { Ok(parts.records.journal().await?.note_told(&ids).await?) }).await;
        }
    }
}

fn sight(look: &Look, agent: &Agent, state: &Snapshot) -> Result<Sight> {
    let catalog = look.link.catalog();
    Ok(Sight {
        at: state.at,
        created_at: state.created_at,
        version: state.changes(),
        is_stopped: state.frozen,
        usage: state.usage.clone(),
        marks: None,
        bounds: Bounds::of(&state.terms.permission(catalog).map_err(Failure::from)?, catalog),
        signs: Signs {
            key: state.signer,
            balance: state.signer_balance,
            has_code: look.keys_with_code.contains(&state.signer),
        },
        key_is_ours: !agent.own_key && agent.signer == state.signer,
    })
}
