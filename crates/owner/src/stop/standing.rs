//! Stops that stand: those still to be sent, and those that a reorg could undo.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use aegis_policy::Route;
use aegis_stop::{Intent, News, Stops};
use alloy::primitives::Address;
use futures_util::future::join_all;
use futures_util::stream::{FuturesUnordered, StreamExt};
use jiff::{SignedDuration, Timestamp};
use tokio::time::{Instant, sleep, timeout};

use super::Stopper;
use super::verdict::explain;
use crate::alerts::Announcement;
use crate::link::Link;
use crate::roster::Group;
use crate::{Alert, StandingStop};

/// For finality, and for accounts that the shared look doesn't have.
const REVIEW_EVERY: Duration = Duration::from_secs(60);
const READ_PATIENCE: Duration = Duration::from_secs(15);
const PRESS_PATIENCE: Duration = Duration::from_secs(30);
/// For a command that has other things to do.
const BRIEF_PATIENCE: Duration = Duration::from_secs(4);
/// While the guardian can't.
const RETRY_EVERY: Duration = Duration::from_secs(10);
/// Until then, whoever asked for it is pursuing it.
const FRESH: SignedDuration = SignedDuration::from_secs(3);
const OVERDUE: SignedDuration = SignedDuration::from_hours(2);
const TRIPWIRE: &str = "stop";

/// Why the guardian last couldn't, by network and owner.
#[derive(Debug, Default)]
pub(crate) struct Hindrances(Mutex<BTreeMap<(String, Address), String>>);

/// What is kept between two turns on one network.
#[derive(Debug, Default)]
struct Keeper {
    reviewed_at: Option<Instant>,
    retry_at: Option<Instant>,
    /// Accounts whose stop was undone, until it holds again.
    undone: BTreeSet<Address>,
}

impl Stopper {
    pub(crate) async fn standing_stops(&self) -> Vec<StandingStop> {
        let (mut waiting, names) = (BTreeMap::<_, Vec<_>>::new(), self.names_by_account().await);
        for intent in self.stops.intents().into_iter().filter(Intent::is_urgent) {
            waiting.entry((intent.network.clone(), intent.whose.owner)).or_default().push(intent);
        }
        let view = |(key, intents): ((String, Address), Vec<Intent>)| {
            let accounts: BTreeSet<_> = intents.iter().flat_map(Intent::running).collect();
            let named = |it: Address| Some((names.get(&(key.0.clone(), it))?.clone(), it.to_string()));
            let (agents, accounts) = accounts.into_iter().filter_map(named).unzip();
            StandingStop {
                network_label: self
                    .networks
                    .get(&key.0)
                    .map_or_else(|_| key.0.clone(), |network| network.label),
                owner: key.1.to_string(),
                agents,
                accounts,
                everyone: intents.iter().any(Intent::is_for_everyone),
                asked_at: intents.iter().map(|intent| intent.asked_at).min().unwrap_or_default().to_string(),
                problem: self.hindrances.0.lock().ok().and_then(|known| known.get(&key).cloned()),
                network: key.0,
            }
        };
        waiting.into_iter().map(view).collect()
    }

    pub(crate) fn stops_are_saved(&self) -> bool {
        self.stops.is_saved()
    }

    pub(crate) async fn keep_stops(&self, every: Duration, on_alert: &(dyn Fn(&Alert) + Sync)) {
        let (mut kept, mut keepers) = (BTreeSet::new(), FuturesUnordered::new());
        self.roster.mark_owners().await;
        loop {
            for network in self.networks_with_stops() {
                if kept.insert(network.clone()) {
                    keepers.push(Box::pin(self.keep_network(network, every, on_alert)));
                }
            }
            tokio::select! {
                Some(network) = keepers.next() => drop(kept.remove(&network)),
                () = sleep(every) => self.save_stops().await,
            }
        }
    }

    pub(crate) async fn tend_stops(&self, on_alert: &(dyn Fn(&Alert) + Sync)) {
        self.roster.mark_owners().await;
        let is_overdue = |it: &Intent| Timestamp::now().duration_since(it.asked_at) > OVERDUE;
        let reviewed_at = (!self.stops.intents().iter().any(is_overdue)).then(Instant::now);
        let turns = self.networks_with_stops().into_iter().map(|network| async move {
            let mut keeper = Keeper { reviewed_at, ..Keeper::default() };
            let _ =
                timeout(BRIEF_PATIENCE, Box::pin(self.keepers_turn(&network, &mut keeper, on_alert))).await;
        });
        join_all(turns).await;
    }

    /// Straight after a Stop all, which the bundler route of version 2 can't see.
    pub(super) async fn close_gas_leaks(&self) {
        let closing = async {
            let mut agents = self.records.own_agents().await.unwrap_or_default();
            agents.retain(|it| it.deployment.version() > 1 && it.route.parse() == Ok(Route::Bundler));
            let networks = BTreeSet::from_iter(agents.iter().map(|agent| &agent.network));
            let turns = networks.into_iter().map(|network| async move {
                Box::pin(self.keepers_turn(network, &mut Keeper::default(), &|_| ())).await;
            });
            join_all(turns).await
        };
        let _ = timeout(BRIEF_PATIENCE, closing).await;
    }

    fn networks_with_stops(&self) -> BTreeSet<String> {
        self.stops.intents().into_iter().map(|intent| intent.network).collect()
    }

    fn intents_on(&self, network: &str) -> Vec<Intent> {
        self.stops.intents().into_iter().filter(|intent| intent.network == network).collect()
    }

    /// Until no stop stands there.
    async fn keep_network(
        &self,
        network: String,
        every: Duration,
        on_alert: &(dyn Fn(&Alert) + Sync),
    ) -> String {
        let mut keeper = Keeper::default();
        loop {
            let intents = self.intents_on(&network);
            let is_fresh = |it: &Intent| Timestamp::now().duration_since(it.asked_at).abs() < FRESH;
            if intents.is_empty() {
                return network;
            } else if !intents.iter().all(is_fresh) {
                Box::pin(self.keepers_turn(&network, &mut keeper, on_alert)).await;
            }
            sleep(every).await;
        }
    }

    async fn keepers_turn(&self, network: &str, keeper: &mut Keeper, on_alert: &(dyn Fn(&Alert) + Sync)) {
        let (Ok(link), intents) = (self.networks.unchecked_link(network), self.intents_on(network)) else {
            return;
        };
        let may_retry = keeper.retry_at.is_none_or(|at| at <= Instant::now());
        let is_due = keeper.reviewed_at.is_none_or(|at| at.elapsed() > REVIEW_EVERY)
            || (may_retry && intents.iter().any(Intent::is_waiting));
        if !is_due && self.all_hold(network, &intents).await {
            return;
        }
        let (stops, names) = (self.stops_on(&link), self.names_by_account().await);
        let alert = |account: Address, frozen, what: &str| {
            let agent = name_of(&names, network, account);
            let (message, network, account) =
                (format!("{agent} {what}"), network.into(), account.to_string());
            let alert = Alert { agent, network, account, tripwire: TRIPWIRE.into(), frozen, message };
            let key = format!("{} {frozen} {}", alert.account, Timestamp::now().as_second() / 60);
            self.channels.announce(Announcement::urgent(
                if frozen { "A stop holds again" } else { "A stop was undone" },
                &alert.message,
                &key,
            ));
            on_alert(&alert);
        };
        let reviews = join_all(intents.iter().map(|intent| timeout(READ_PATIENCE, stops.review(intent))));
        // A stop that waits is sent at once, whatever holds up the review. One that holds may have been ended since.
        let is_owed = intents.iter().any(|it| it.is_waiting() && !it.only_leaks_gas());
        let pressing = async { may_retry && is_owed && self.press_waiting(&link, &stops).await };
        let (reviews, mut is_hindered) = tokio::join!(reviews, pressing);
        keeper.reviewed_at = Some(Instant::now());
        let undone: BTreeSet<_> =
            reviews.into_iter().flatten().flatten().flat_map(|verdict| verdict.undone).collect();
        for &account in undone.difference(&keeper.undone) {
            alert(
                account,
                false,
                "is running again: the chain has undone its stop. The stop is being sent again.",
            );
        }
        keeper.undone.extend(&undone);

        if !undone.is_empty() || (may_retry && self.intents_on(network).iter().any(Intent::only_leaks_gas)) {
            is_hindered = self.press_waiting(&link, &stops).await;
        }
        if is_hindered {
            keeper.retry_at = Some(Instant::now() + RETRY_EVERY);
        }
        let held: BTreeSet<_> = self.intents_on(network).iter().flat_map(Intent::held).collect();
        for account in keeper.undone.extract_if(.., |account| held.contains(account)) {
            alert(account, true, "is frozen again.");
        }
    }

    /// Returns whether the guardian couldn't send one of them.
    async fn press_waiting(&self, link: &Link, stops: &Stops) -> bool {
        let waiting: Vec<_> =
            self.intents_on(link.network.name()).into_iter().filter(Intent::is_waiting).collect();
        if waiting.is_empty() {
            return false;
        }
        let (_working, is_hindered) = (self.working.begin(), AtomicBool::new(false));
        let guardian = self.guardians.get(&link.network).ok().map(|guardian| guardian.address());
        let hear = |news| {
            let News::Ended { intent, hindrance } = news else { return };
            let Some(intent) = waiting.iter().find(|it| it.id == intent) else { return };
            let why = hindrance.map(|it| explain(it, guardian).message);
            is_hindered.fetch_or(why.is_some(), Ordering::Relaxed);
            if let Some(why) = why.as_ref().filter(|_| intent.is_urgent()) {
                let text = format!("Agents on {} may still be running. {why}", link.network.label);
                self.channels.announce(Announcement::urgent(
                    "A stop hasn't got through",
                    &text,
                    &intent.id.to_string(),
                ));
            }
            self.hindrances.note(intent, why);
        };
        let goals: Vec<_> = waiting.iter().map(|intent| intent.id).collect();
        let _ = timeout(PRESS_PATIENCE, stops.press(&goals, &hear)).await;
        self.networks.save_landmarks(link);
        is_hindered.into_inner()
    }

    /// By the shared look, which costs nothing where the watch or a screen has just taken one.
    async fn all_hold(&self, network: &str, intents: &[Intent]) -> bool {
        let Ok(Ok(look)) = timeout(READ_PATIENCE, self.looks.recent_states(network)).await else {
            return true;
        };
        let spends = |account| {
            look.state(account).is_some_and(|state| (!state.frozen && !state.revoked) || state.leaks_gas())
        };
        let known: BTreeSet<_> = intents.iter().flat_map(Intent::wanted).collect();
        !intents.iter().flat_map(Intent::held).filter(|account| !known.contains(account)).any(spends)
    }

    async fn names_by_account(&self) -> BTreeMap<(String, Address), String> {
        let groups = self.roster.read().await.map(|roster| roster.groups).unwrap_or_default();
        let named = |group: &Group| {
            Vec::from_iter(
                group.agents.iter().map(|it| ((group.network.clone(), it.account), it.name.clone())),
            )
        };
        groups.iter().flat_map(named).collect()
    }
}

impl Hindrances {
    fn note(&self, intent: &Intent, why: Option<String>) {
        let (Ok(mut known), key) = (self.0.lock(), (intent.network.clone(), intent.whose.owner)) else {
            return;
        };
        match why {
            Some(why) => known.insert(key, why),
            None => known.remove(&key),
        };
    }
}

fn name_of(names: &BTreeMap<(String, Address), String>, network: &str, account: Address) -> String {
    names.get(&(network.into(), account)).cloned().unwrap_or_else(|| account.to_string())
}
