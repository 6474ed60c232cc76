//! Watches the agents that have tripwires, and notifies or freezes.
//!
//! `burst`, `payees`, `denials`, `cursor` and `board` decide, and do no I/O. Each network has its own loops, which
//! wait for none of the others: `rounds` looks, freezes and tells, and `inquiry` reads what a look leaves open.
//! `trails` looks at the accounts on other systems, and `cards` completes a stop that was made with a stop card.

mod board;
mod burst;
mod cards;
mod cursor;
mod denials;
mod inquiry;
mod owners;
mod payees;

mod rounds;
mod settings;
mod stray;
#[cfg(test)]
mod tests;
mod trails;
mod webhook;

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::time::Duration;

use aegis_chain::Endpoint;
use aegis_store::data_dir::DataDir;
use aegis_store::lock::Lock;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use jiff::Timestamp;
use secrecy::{ExposeSecret, SecretString};
use tokio::sync::mpsc;
use tokio::time::{sleep, timeout};

use self::rounds::Rounds;
pub use self::settings::WatchState;
use self::webhook::Webhook;
use crate::accounts::Accounts;
use crate::agent::Agent;
use crate::alerts::Channels;
use crate::books::Books;
use crate::error::{Failure, Result};
use crate::look::Looks;
use crate::networks::Networks;
use crate::part::part;
use crate::records::{Records, WATCH_PATIENCE};
use crate::session::Working;
use crate::stop::Stopper;
use crate::{Alert, Session};

/// How to watch.
#[derive(Clone, Debug)]
pub struct Watch {
    pub every: Duration,
    /// Each alert is posted there, as JSON.
    pub webhook: Option<SecretString>,
}

/// What the networks' loops share.
struct Watcher<'a> {
    parts: &'a Watchman,
    every: Duration,
    on_alert: &'a (dyn Fn(&Alert) + Sync),
    webhook: Option<&'a Webhook>,
    session: &'a Session,
}

/// The watch is ready once every clone is dropped.
type Starting = Option<mpsc::Sender<()>>;

part! {
    Watchman { dir: DataDir, records: Records, networks: Networks, accounts: Accounts, looks: Looks, books: Books, stopper: Stopper, channels: Channels, working: Working, opened_at: Timestamp }
}

impl Watchman {
    pub(crate) async fn watch(
        &self,
        watch: Watch,
        on_ready: &(dyn Fn(usize) + Sync),
        on_alert: &(dyn Fn(&Alert) + Sync),
        session: &Session,
    ) -> Result<()> {
        let endpoint =
            watch.webhook.as_ref().map(|url| Ok::<_, Failure>((Endpoint::parse(url.expose_secret())?, url)));
        let webhook = match endpoint.transpose()? {
            Some((endpoint, url)) => Some(Webhook::open(self.records.journal().await?, endpoint, url).await?),
            None => None,
        };
        let agents = self.wired_agents().await?;
        let (count, once) = (agents.len(), Once::new());
        let say_ready = || once.call_once(|| on_ready(count));
        let on_alert = |alert: &Alert| {
            say_ready();
            on_alert(alert);
        };
        let watcher = Watcher {
            parts: self,
            every: watch.every,
            on_alert: &on_alert,
            webhook: webhook.as_ref(),
            session,
        };
        let (starting, mut started) = mpsc::channel(1);
        let ready = async {
            started.recv().await;
            say_ready();
        };
        let watching = async {
            tokio::join!(
                watcher.networks(agents, Some(starting)),
                watcher.post_alerts(),
                Box::pin(watcher.complete_card_stops()),
                Box::pin(watcher.watch_unwired_owners()),
                ready,
                self.stopper.keep_stops(watch.every, &on_alert)
            )
        };
        session.cancel.run_until_cancelled(Box::pin(watching)).await;
        Ok(())
    }

    async fn wired_agents(&self) -> Result<Vec<Agent>> {
        let agents = self.records.all_agents().await?;
        Ok(agents.into_iter().filter(|agent| agent.tripwires.is_some()).collect())
    }
}

impl Watcher<'_> {
    /// Starts the loops of each network that has an agent with tripwires, now or later.
    async fn networks(&self, mut agents: Vec<Agent>, mut starting: Starting) {
        let (mut known, mut running) = (BTreeSet::new(), FuturesUnordered::new());
        loop {
            for agent in &agents {
                if known.insert(agent.network.clone()) {
                    let here =
                        agents.iter().filter(|other| other.network == agent.network).cloned().collect();
                    running
                        .push(Box::pin(Rounds::new(self, agent.network.clone()).run(here, starting.clone())));
                }
            }
            starting = None;
            let latest = async {
                sleep(self.every).await;
                patiently(self.parts.wired_agents()).await.unwrap_or_default()
            };
            let run = async {
                while running.next().await.is_some() {}
                std::future::pending().await
            };
            agents = tokio::select! { agents = latest => agents, agents = run => agents };
        }
    }

    /// Waits until no other process does `what`. Where locks fail, doing it twice is the lesser harm.
    async fn turn_to(&self, what: &str, mut on_wait: impl FnMut()) -> Option<Lock> {
        loop {
            match Lock::try_acquire(&self.parts.dir, what) {
                Ok(None) => on_wait(),
                taken => return taken.ok().flatten(),
            }
            sleep(self.every).await;
        }
    }
}

/// Nothing here panics while it holds a lock.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// `None` if the journal fails, or takes too long.
async fn patiently<T>(work: impl Future<Output = Result<T>>) -> Option<T> {
    timeout(WATCH_PATIENCE, work).await.ok()?.ok()
}
