//! The one short cut: a freeze skips simulation, review and code checks, waits for no lock, and needs
//! no device, keychain or database.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use aegis_policy::without_secret;
use aegis_stop::{Intent, News, Stops};
use futures_util::future::join_all;
use tokio::sync::oneshot;
use tokio::time::timeout;

use super::roster::{Group, Roster};
use super::verdict::{Effort, Ending, conclude};
use crate::error::{Error, Result, refuse};
use crate::link::Link;
use crate::{Freeze, Owner, Session, Stage, Stop, StopPart};

pub(crate) const JOURNAL_PATIENCE: Duration = Duration::from_secs(2);

impl Owner {
    /// Freezes the agents named, or with no names every agent, on all networks at once. One [`Stop`] for
    /// each owner on each network says how that went. Agents of other kinds are stopped where that needs no device.
    ///
    /// A stop that doesn't get through stands, and is pursued by [`Self::keep_stops`].
    pub async fn freeze(&self, names: &[String], session: &Session) -> Result<Freeze> {
        self.freeze_each(names, &|_| (), session).await
    }

    /// As [`Self::freeze`], and `on_part` gets each result as soon as it is known.
    pub async fn freeze_each(
        &self,
        names: &[String],
        on_part: &(dyn Fn(StopPart) + Sync),
        session: &Session,
    ) -> Result<Freeze> {
        let _working = self.working.clone();
        let Roster { mut groups, others } = self.roster().await?.narrowed_to(names)?;
        groups.sort_by(|a, b| a.network.cmp(&b.network));
        let asked: Vec<_> =
            groups.iter().map(|group| (group, self.ask_stop(group, names.is_empty()))).collect();
        let networks = asked.chunk_by(|a, b| a.0.network == b.0.network);
        let networks = networks.map(|asked| Box::pin(self.stop_network(asked, on_part, session)));
        let others = others.iter().map(|other| async move {
            let stop = Box::pin(self.stop_unasked(other, session)).await;
            on_part(StopPart::Other(stop.clone()));
            stop
        });
        let (stops, others, ()) = tokio::join!(join_all(networks), join_all(others), self.save_stops());
        let stops = stops.concat();
        self.journal_if_possible(&stops).await;
        Ok(Freeze { stops, others })
    }

    pub(super) fn ask_stop(&self, group: &Group, everyone: bool) -> Intent {
        let intent =
            Intent::new(&group.network, group.owner, group.agents.iter().map(|it| it.account), everyone);
        self.stops.add(intent.clone());
        intent
    }

    /// Beside the stop, and not before it: a slow or full disk must not hold it up.
    pub(super) async fn save_stops(&self) {
        let notebook = self.stops.clone();
        let _ = timeout(JOURNAL_PATIENCE, tokio::task::spawn_blocking(move || notebook.save())).await;
    }

    pub(super) fn stops_on(&self, link: &Link) -> Stops {
        let key = self.guardian(&link.network).map(|key| Arc::new(key) as _).map_err(|error| error.message);
        Stops::new(&self.stops, link.network.name(), (link.rpc.clone(), link.contracts.clone()), key)
    }

    /// For groups on one network, whose transactions go out together.
    pub(super) async fn stop_network(
        &self,
        asked: &[(&Group, Intent)],
        on_part: &(dyn Fn(StopPart) + Sync),
        session: &Session,
    ) -> Vec<Stop> {
        let tell = |stop: Stop| {
            on_part(StopPart::Own(stop.clone()));
            stop
        };
        let link = match self.unchecked_link(asked.first().map_or("", |(group, _)| &group.network)) {
            Ok(link) => link,
            Err(error) => return asked.iter().map(|(group, _)| tell(group.failed(error.clone()))).collect(),
        };
        let (stops, goals) =
            (self.stops_on(&link), Vec::from_iter(asked.iter().map(|(_, intent)| intent.id)));
        let (efforts, endings): (HashMap<_, _>, Vec<_>) = goals
            .iter()
            .map(|&goal| {
                let (sender, receiver) = oneshot::channel();
                ((goal, (Vec::new(), sender)), receiver)
            })
            .unzip();
        let efforts = Mutex::new(efforts);
        let end = |goal, ending| {
            if let Some((sent, sender)) = efforts.lock().ok().and_then(|mut efforts| efforts.remove(&goal)) {
                let _ = sender.send(Effort { sent, ending });
            }
        };
        let hear = |news| match news {
            News::Sent { intent, hash } => {
                if let Ok(mut efforts) = efforts.lock()
                    && let Some((sent, _)) =
                        efforts.get_mut(&intent).filter(|(sent, _)| !sent.contains(&hash))
                {
                    sent.push(hash);
                    session.report(None, Stage::Confirming, format!("{}: Sent {hash}.", link.network.label));
                }
            }
            News::Ended { intent, hindrance } => {
                end(intent, hindrance.map_or(Ending::Mined, Ending::Hindered))
            }
            _ => {}
        };
        let pressing = async {
            session.cancel.run_until_cancelled(timeout(session.patience, stops.press(&goals, &hear))).await;
            goals.iter().for_each(|&goal| end(goal, Ending::Waiting));
        };
        let (link, stops, guardian) =
            (&link, &stops, self.guardian(&link.network).ok().map(|it| it.address()));
        let verdicts = asked.iter().zip(endings).map(|((group, intent), effort)| async move {
            let effort = effort.await.unwrap_or_default();
            self.save_landmarks(link);
            tell(conclude(group, intent, (link, stops, guardian), effort).await)
        });
        tokio::join!(pressing, join_all(verdicts)).1
    }

    pub(super) async fn journal_if_possible(&self, stops: &[Stop]) {
        let note = async {
            for stop in stops {
                self.journal().await?.note_stop(&stop.network, &stop.owner, &stop.transactions).await?;
            }
            Ok::<_, Error>(())
        };
        let _ = timeout(JOURNAL_PATIENCE, note).await;
    }
}

impl Roster {
    /// With no names, everything.
    fn narrowed_to(mut self, names: &[String]) -> Result<Self> {
        let is = |agent: &str, name: &str| agent.eq_ignore_ascii_case(name.trim());
        let own = self.groups.iter().flat_map(|group| &group.agents).map(|agent| &agent.name);
        let all: Vec<_> = own.chain(self.others.iter().map(|other| &other.name)).collect();
        if let Some(name) = names.iter().find(|name| !all.iter().any(|agent| is(agent, name))) {
            let name = without_secret(name.trim());
            return refuse("unknown_agent", format!("There is no agent named {name:?}. Nothing was frozen."));
        }
        if !names.is_empty() {
            let is_meant = |agent: &str| names.iter().any(|name| is(agent, name));
            self.groups.iter_mut().for_each(|group| group.agents.retain(|agent| is_meant(&agent.name)));
            self.groups.retain(|group| !group.agents.is_empty());
            self.others.retain(|other| is_meant(&other.name));
        }
        Ok(self)
    }
}
