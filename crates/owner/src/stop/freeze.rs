//! The one short cut: a freeze skips simulation, review and code checks, waits for no lock, and needs
//! no device, keychain or database.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use aegis_stop::{Hindrance, Intent, News, OwnerOnHub, Stops};
use alloy::primitives::Address;
use futures_util::FutureExt;
use futures_util::future::join_all;
use tokio::sync::oneshot;
use tokio::time::timeout;

use super::Stopper;
use super::verdict::{Ending, Pursuit, explain, failed, judge, merged};
use crate::agent::Agent;
use crate::error::{Failure, Result};
use crate::link::Link;
use crate::records::STOP_PATIENCE;
use crate::roster::{Copied, Group, Listing, Member};
use crate::{Freeze, OtherStop, Session, Stage, Stop, StopPart};

impl Stopper {
    pub(crate) async fn freeze(&self, names: &[String], session: &Session) -> Result<Freeze> {
        self.freeze_each(names, &|_| (), session).await
    }

    pub(crate) async fn freeze_each(
        &self,
        names: &[String],
        on_part: &(dyn Fn(StopPart) + Sync),
        session: &Session,
    ) -> Result<Freeze> {
        let _working = self.working.begin();
        let Listing { groups, others } = self.roster.read().await?.narrowed_to(names)?;
        let groups = self.by_owner(groups, names.is_empty());
        let others = others.into_iter().map(Copied::into_agent).collect::<Result<Vec<_>>>()?;
        let asked: Vec<_> =
            groups.iter().map(|group| (group, self.ask_stop(group, names.is_empty()))).collect();
        let networks = asked.chunk_by(|a, b| a.0.network == b.0.network);
        let networks = networks.map(|asked| Box::pin(self.stop_network(asked, on_part, session)));
        let others = others.iter().map(|agent| async move {
            let stop = self.stop_elsewhere(agent, session).await;
            on_part(StopPart::Other(stop.clone()));
            stop
        });
        let (stops, others, ()) = tokio::join!(join_all(networks), join_all(others), self.save_stops());
        let stops = stops.concat();
        self.journal_if_possible(&stops).await;
        if names.is_empty() && stops.iter().any(Stop::holds) {
            self.close_gas_leaks().await;
        }
        Ok(Freeze { stops, others })
    }

    /// Stops all of an owner's agents on one hub, of which `listed` are those that this computer knows.
    pub(crate) async fn stop_hub(
        &self,
        network: &str,
        whose: OwnerOnHub,
        listed: &[Agent],
        session: &Session,
    ) -> Vec<Stop> {
        let _working = self.working.begin();
        let member =
            |agent: &Agent| Member { name: agent.name.clone(), account: agent.account, created: true };
        let mut group = Group::unlisted((network.into(), whose), &[]);
        group.agents = listed.iter().map(member).collect();
        let asked = [(&group, self.ask_stop(&group, true))];
        let (stops, ()) =
            tokio::join!(Box::pin(self.stop_network(&asked, &|_| (), session)), self.save_stops());
        self.journal_if_possible(&stops).await;
        stops
    }

    /// The accounts that a standing stop is for.
    pub(crate) fn pursued_on(&self, network: &str) -> Vec<Address> {
        let intents = self.stops.intents();
        intents
            .iter()
            .filter(|it| it.network == network)
            .flat_map(|it| it.wanted().chain(it.held()))
            .collect()
    }

    /// By network, with each owner's hubs side by side. With `everyone`, also the hubs where an owner may have
    /// agents that were made on another computer.
    pub(super) fn by_owner(&self, mut groups: Vec<Group>, everyone: bool) -> Vec<Group> {
        let listed = groups.clone();
        for group in listed.iter().filter(|_| everyone) {
            let known = self.networks.get(&group.network).and_then(|it| self.networks.deployments(&it));
            for deployment in known.unwrap_or_default() {
                let whose = OwnerOnHub { owner: group.owner, deployment };
                if !groups.iter().any(|it| it.network == group.network && it.whose() == whose) {
                    groups.push(Group::unlisted((group.network.clone(), whose), group.wallet.as_slice()));
                }
            }
        }
        groups
            .sort_by_key(|it| (it.network.clone(), listed.iter().position(|first| first.owner == it.owner)));
        groups
    }

    /// `agent` is the roster's copy. If that is damaged, the journal's may be sound.
    async fn stop_elsewhere(&self, agent: &Agent, session: &Session) -> OtherStop {
        let stop = self.accounts.of(agent.kind).stop(agent, session).await;
        let details = |agent: &Agent| agent.details::<serde_json::Value>().ok();
        if !stop.stopped
            && let Ok(Ok(journalled)) = timeout(STOP_PATIENCE, self.records.agents_by_id(&[agent.id])).await
            && let Some(sound) = journalled.first().filter(|it| details(it) != details(agent))
        {
            return self.accounts.of(sound.kind).stop(sound, session).await;
        }
        stop
    }

    pub(super) fn ask_stop(&self, group: &Group, everyone: bool) -> Intent {
        let intent =
            Intent::new(&group.network, group.whose(), group.agents.iter().map(|it| it.account), everyone);
        tracing::info!(stop = %intent.id, network = group.network, agents = group.agents.len(), everyone, "stop asked");
        self.stops.add(intent.clone());
        intent
    }

    /// Beside the stop, and not before it: a slow or full disk must not hold it up.
    pub(super) async fn save_stops(&self) {
        let notebook = self.stops.clone();
        let _ = timeout(STOP_PATIENCE, tokio::task::spawn_blocking(move || notebook.save())).await;
    }

    pub(super) fn stops_on(&self, link: &Link) -> Stops {
        let key =
            self.guardians.get(&link.network).map(|key| Arc::new(key) as _).map_err(|error| error.message);
        Stops::new(&self.stops, link.network.name(), link.rpc.clone(), key)
    }

    /// For groups on one network, whose transactions go out together.
    pub(super) async fn stop_network(
        &self,
        asked: &[(&Group, Intent)],
        on_part: &(dyn Fn(StopPart) + Sync),
        session: &Session,
    ) -> Vec<Stop> {
        let by_owner = || asked.chunk_by(|a, b| a.0.owner == b.0.owner);
        let tell = |stop: Stop| {
            on_part(StopPart::Own(stop.clone()));
            stop
        };
        let link = match self.networks.unchecked_link(asked.first().map_or("", |(group, _)| &group.network)) {
            Ok(link) => link,
            Err(error) => {
                let fail = |hubs: &[(&Group, Intent)]| {
                    merged(hubs.iter().map(|(group, _)| failed(group, error.clone())))
                };
                return by_owner().filter_map(fail).map(tell).collect();
            }
        };
        let (stops, goals) =
            (self.stops_on(&link), Vec::from_iter(asked.iter().map(|(_, intent)| intent.id)));
        let (pursuits, endings): (HashMap<_, _>, Vec<_>) = goals
            .iter()
            .map(|&goal| {
                let (sender, receiver) = oneshot::channel();
                ((goal, (Vec::new(), sender)), receiver)
            })
            .unzip();
        let pursuits = Mutex::new(pursuits);
        let end = |goal, ending| {
            if let Some((sent, sender)) = pursuits.lock().ok().and_then(|mut pursuits| pursuits.remove(&goal))
            {
                let _ = sender.send(Pursuit { sent, ending });
            }
        };
        let hear = |news| match news {
            News::Sent { intent, hash } => {
                if let Ok(mut pursuits) = pursuits.lock()
                    && let Some((sent, _)) =
                        pursuits.get_mut(&intent).filter(|(sent, _)| !sent.contains(&hash))
                {
                    sent.push(hash);
                    session.report(None, Stage::Confirming, format!("{}: Sent {hash}.", link.network.label));
                }
            }
            News::Ended { intent, hindrance } => {
                end(intent, hindrance.map_or(Ending::Mined, Ending::Hindered))
            }
            News::Vacant { intent } => end(intent, Ending::Vacant),
            _ => {}
        };
        let pressing = async {
            session.cancel.run_until_cancelled(timeout(session.patience, stops.press(&goals, &hear))).await;
            goals.iter().for_each(|&goal| end(goal, Ending::Waiting));
        };
        let (link, stops, guardian) =
            (&link, &stops, self.guardians.get(&link.network).ok().map(|it| it.address()));
        let mut endings = endings.into_iter();
        let verdicts = by_owner().map(|hubs| {
            let on_hubs = hubs.iter().zip(&mut endings).map(|((group, intent), pursuit)| async move {
                let pursuit = pursuit.await.unwrap_or_default();
                self.networks.save_landmarks(link);
                let means = (link, stops, guardian);
                let (stop, mut revoked) = judge(group, intent, means, pursuit).await;
                // A stop of all goes to the newer hub anyway.
                revoked.retain(|_| !intent.is_for_everyone());
                [Some(stop), Box::pin(self.stop_successors(group, &revoked, means, session)).await]
            });
            // With no list to check it against, "none" from an RPC is no comfort.
            let doubt_none = |mut stop: Stop| {
                if stop.agents.is_empty() && hubs.iter().all(|(group, _)| group.agents.is_empty()) {
                    stop.problem.get_or_insert_with(|| explain(Hindrance::NoAccounts, None).into());
                }
                stop
            };
            join_all(on_hubs)
                .map(move |stops| merged(stops.into_iter().flatten().flatten()).map(doubt_none).map(tell))
        });
        let verdicts = join_all(verdicts);
        tokio::join!(pressing, verdicts).1.into_iter().flatten().collect()
    }

    pub(super) async fn journal_if_possible(&self, stops: &[Stop]) {
        let note = async {
            for stop in stops {
                self.records
                    .journal()
                    .await?
                    .note_stop(&stop.network, &stop.owner, &stop.transactions)
                    .await?;
            }
            Ok::<_, Failure>(())
        };
        let _ = timeout(STOP_PATIENCE, note).await;
    }
}
