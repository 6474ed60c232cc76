//! Watches the agents that have tripwires, and notifies or freezes.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use aegis_chain::Endpoint;
use aegis_store::journal::AgentRecord;
use futures_util::future::join_all;
use secrecy::{ExposeSecret, SecretString};
use serde::Serialize;
use tokio::time::sleep;
use uuid::Uuid;

use super::tripwires::{Burst, Signs, Stray};
use crate::error::{Error, Result};
use crate::{Alert, Owner, Response, Session, Stage, Tripwires};

/// At every so many looks, one key's nonce is read though nothing shows that it was used.
const LOOKS_PER_SPOT_CHECK: usize = 12;

/// How to watch.
#[derive(Clone, Debug)]
pub struct Watch {
    pub every: Duration,
    /// Each alert is posted there, as JSON.
    pub webhook: Option<SecretString>,
}

#[derive(Debug, Default)]
struct Post {
    /// How many looks there have been, and how many times longer than usual the next is to be waited for.
    looks: usize,
    weight: u32,
    wires: HashMap<Uuid, (Burst, Stray)>,
    trouble: Option<String>,
    /// Alarms whose freeze has failed so far: which tripwire, and what was seen. Each counts as work
    /// under way, since a restart would forget it.
    owed: HashMap<Uuid, (&'static str, String, Arc<()>)>,
}

impl Owner {
    pub async fn tripwires(&self, agent: &str) -> Result<Tripwires> {
        Tripwires::of(&self.agent(agent).await?)
    }

    pub async fn set_tripwires(&self, agent: &str, tripwires: Tripwires) -> Result<()> {
        let agent = self.agent(agent).await?;
        let settings =
            (tripwires != Tripwires::default()).then(|| serde_json::to_string(&tripwires)).transpose()?;
        Ok(self.journal().await?.set_tripwires(agent.id, settings.as_deref()).await?)
    }

    /// Runs until the session is cancelled. `on_ready` gets the number of agents after the first look.
    pub async fn watch(
        &self,
        watch: Watch,
        on_ready: &(dyn Fn(usize) + Sync),
        on_alert: &(dyn Fn(&Alert) + Sync),
        session: &Session,
    ) -> Result<()> {
        let webhook = watch.webhook.map(|url| Endpoint::parse(url.expose_secret())).transpose()?;
        let (mut agents, mut posts) =
            (self.journal().await?.agents().await?, BTreeMap::<String, Post>::new());
        let watching = async {
            for round in 0_u64.. {
                agents.retain(|agent| agent.tripwires.is_some());
                for agent in &agents {
                    posts.entry(agent.network.clone()).or_default();
                }
                let looks = posts.iter_mut().map(|(network, post)| {
                    let (here, webhook): (Vec<_>, _) =
                        (agents.iter().filter(|agent| agent.network == *network).collect(), webhook.as_ref());
                    async move {
                        for alarm in self.look_patiently(post, &here, session).await {
                            let Some(alert) = self.respond(post, alarm, session).await else { continue };
                            on_alert(&alert);
                            self::post(webhook, &alert, session).await;
                        }
                    }
                });
                join_all(looks).await;
                if round == 0 {
                    on_ready(agents.len());
                }
                sleep(watch.every * posts.values().map(|post| post.weight).fold(1, u32::max)).await;
                // With the database in trouble, the agents known so far are still watched.
                if let Ok(journal) = self.journal().await
                    && let Ok(latest) = journal.agents().await
                {
                    agents = latest;
                }
            }
        };
        session.cancel.run_until_cancelled(Box::pin(watching)).await;
        Ok(())
    }

    /// Says once when a network can't be read, and tries again next time.
    async fn look_patiently<'a>(
        &self,
        post: &mut Post,
        agents: &[&'a AgentRecord],
        session: &Session,
    ) -> Vec<Alarm<'a>> {
        let mut alarms = Vec::new();
        let trouble =
            self.check_wires(post, agents, &mut alarms).await.err().map(|error: Error| error.message);
        if let Some(trouble) = trouble.as_ref().filter(|_| post.trouble.is_none()) {
            session.report(None, Stage::Preparing, format!("Can't watch for now: {trouble}"));
        }
        post.trouble = trouble;
        post.owed.retain(|id, _| agents.iter().any(|agent| agent.id == *id));
        for &agent in agents {
            if let Some((tripwire, what, _)) = post.owed.get(&agent.id) {
                alarms.push((agent, tripwire, Response::Freeze, what.clone()));
            }
        }
        alarms
    }

    async fn check_wires<'a>(
        &self,
        post: &mut Post,
        agents: &[&'a AgentRecord],
        alarms: &mut Vec<Alarm<'a>>,
    ) -> Result<()> {
        let Some(first) = agents.first() else { return Ok(()) };
        let look = self.look(&first.network, agents, true).await?;
        let (mut link, mut keys) = (look.link.clone(), Vec::new());
        (post.looks, post.weight) = (post.looks.wrapping_add(1), look.weight());
        let spot_check = (post.looks % LOOKS_PER_SPOT_CHECK == 0)
            .then_some(post.looks / LOOKS_PER_SPOT_CHECK % agents.len());
        for (index, &agent) in agents.iter().enumerate() {
            let Some(state) = look.state(agent.account).filter(|state| !state.revoked) else { continue };
            let (tripwires, (burst, stray)) =
                (Tripwires::of(agent)?, post.wires.entry(agent.id).or_default());
            if tripwires.burst != Response::Off {
                let totals = state.usage.iter().map(|(&asset, usage)| (asset, usage.total)).collect();
                let alarm = burst.observe(link.now_after(state), totals, &link.policy(&state.terms).await?);
                alarms.extend(alarm.map(|what| (agent, "burst", tripwires.burst, what)));
            }
            let has_code = look.keys_with_code.contains(&state.signer);
            let signs = Signs { key: state.signer, balance: state.signer_balance, has_code };
            if tripwires.stray != Response::Off && (stray.is_due(signs) || spot_check == Some(index)) {
                keys.push((agent, tripwires.stray, signs, std::mem::take(stray)));
            }
        }
        let (link, mut trouble) = (&link, Ok(()));
        let head = if keys.is_empty() { Ok(0) } else { link.rpc.block_number().await.map_err(Error::from) };
        let observe = |(agent, response, signs, mut stray): (&'a AgentRecord, _, _, Stray)| {
            let head = head.clone();
            async move {
                let alarm = async { stray.observe(link, head?, agent.account, signs).await }.await;
                (agent, response, stray, alarm)
            }
        };
        for (agent, response, stray, alarm) in join_all(keys.into_iter().map(observe)).await {
            post.wires.entry(agent.id).or_default().1 = stray;
            match alarm {
                Ok(alarm) => alarms.extend(alarm.map(|what| (agent, "stray", response, what))),
                Err(error) => trouble = Err(error),
            }
        }
        trouble?;
        if let Ok(journal) = self.journal().await {
            // Only a note: a full disk must not end the watch.
            let _ = journal.note_watched(&agents.iter().map(|agent| agent.id).collect::<Vec<_>>()).await;
        }
        Ok(())
    }

    /// The freeze comes first: nothing about telling the owner may delay it. One that fails is tried again
    /// at every look, and is news only the first time.
    async fn respond(&self, post: &mut Post, alarm: Alarm<'_>, session: &Session) -> Option<Alert> {
        let (agent, tripwire, response, what) = alarm;
        let (mut message, mut frozen) = (format!("{} {what}.", agent.name), false);
        if response == Response::Freeze {
            let stops = self.freeze(std::slice::from_ref(&agent.name), session).await;
            match stops.map_or_else(Some, |freeze| freeze.stops.into_iter().find_map(|stop| stop.problem)) {
                None => {
                    post.owed.remove(&agent.id);
                    (message, frozen) = (format!("{message} It is now frozen."), true);
                }
                Some(problem) => {
                    if post.owed.insert(agent.id, (tripwire, what, self.working.clone())).is_some() {
                        return None;
                    }
                    message = format!("{message} It is NOT frozen yet: {problem}");
                }
            }
        }
        let (network, account) = (agent.network.clone(), agent.account.to_string());
        Some(Alert {
            agent: agent.name.clone(),
            network,
            account,
            tripwire: tripwire.into(),
            frozen,
            message,
        })
    }
}

pub(crate) async fn post(webhook: Option<&Endpoint>, news: &impl Serialize, session: &Session) {
    if let Some(webhook) = webhook
        && let Err(error) = webhook.post(news).await
    {
        session.report(None, Stage::Preparing, format!("The webhook failed: {error}"));
    }
}

/// The agent, which tripwire, what the owner chose for it, and what was seen.
type Alarm<'a> = (&'a AgentRecord, &'static str, Response, String);

impl Tripwires {
    pub(crate) fn of(agent: &AgentRecord) -> Result<Self> {
        Ok(agent.tripwires.as_deref().map(serde_json::from_str).transpose()?.unwrap_or_default())
    }
}
