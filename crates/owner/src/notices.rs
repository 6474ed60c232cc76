//! Keeps the activity current, and tells the owner of holds, denials, low gas and expiry, each once.

use std::collections::HashSet;

use aegis_chain::Endpoint;
use aegis_store::journal::{ActivityKind, ActivityQuery};
use jiff::Timestamp;
use secrecy::ExposeSecret;
use tokio::time::sleep;

use crate::elsewhere::CHANGED_ELSEWHERE;
use crate::error::Result;
use crate::status::DAY;
use crate::{AgentNotice, AgentState, NoticeKind, Owner, Session, Watch};

/// The journal is cheap to look at, and the chain isn't.
const LOOKS_PER_CHAIN_READ: u32 = 10;
/// An agent's denials are one piece of news in this many seconds.
const DENIALS_GROUPED: i64 = 600;
const DENIALS_PER_LOOK: u32 = 100;

/// What makes a notice the same as an earlier one, and the notice.
type Found = (String, AgentNotice);

impl Owner {
    /// Runs until the session is cancelled. `on_notices` gets what is new at a look, if anything is.
    /// What can't be read is tried again at the next look.
    pub async fn follow(
        &self,
        watch: Watch,
        on_notices: &(dyn Fn(&[AgentNotice]) + Sync),
        session: &Session,
    ) -> Result<()> {
        let webhook = watch.webhook.map(|url| Endpoint::parse(url.expose_secret())).transpose()?;
        let tell = async |told: &mut HashSet<String>, found: Result<Vec<Found>>| {
            let notices: Vec<_> = found
                .unwrap_or_default()
                .into_iter()
                .filter_map(|(key, notice)| told.insert(key).then_some(notice))
                .collect();
            if !notices.is_empty() {
                on_notices(&notices);
            }
            for notice in &notices {
                crate::watch::post(webhook.as_ref(), notice, session).await;
            }
        };
        let journal = async {
            let (mut told, since) = (HashSet::new(), Timestamp::now());
            loop {
                tell(&mut told, self.journal_notices(since).await).await;
                sleep(watch.every).await;
            }
        };
        let chain = async {
            let mut told = HashSet::new();
            loop {
                tell(&mut told, self.chain_notices().await).await;
                let _ = self.catch_up(None, false).await;
                sleep(watch.every * LOOKS_PER_CHAIN_READ).await;
            }
        };
        session.cancel.run_until_cancelled(Box::pin(async { tokio::join!(journal, chain) })).await;
        Ok(())
    }

    async fn journal_notices(&self, since: Timestamp) -> Result<Vec<Found>> {
        let mut found = Vec::new();
        for hold in self.holds().await? {
            let whom = hold.to_label.unwrap_or(hold.to);
            let message = format!("{} asks to spend {} with {whom}.", hold.agent, hold.amount.text);
            found.push((hold.id, AgentNotice { agent: hold.agent, kind: NoticeKind::Hold, message }));
        }
        let query = ActivityQuery {
            kind: Some(ActivityKind::Denial),
            since: Some(since),
            ..ActivityQuery::default()
        };
        let denials = self.journal().await?.activity(query, DENIALS_PER_LOOK).await?;
        let agents =
            self.agents_by_id(&denials.iter().filter_map(|(_, row)| row.agent).collect::<Vec<_>>()).await?;
        for (place, row) in denials.into_iter().rev() {
            let Some(agent) = agents.iter().find(|agent| Some(agent.id) == row.agent) else { continue };
            let notice = AgentNotice {
                agent: agent.name.clone(),
                kind: NoticeKind::Denial,
                message: format!("{}: {}", agent.name, row.text),
            };
            found.push((
                format!("{} {}", agent.id, (place.second - since.as_second()) / DENIALS_GROUPED),
                notice,
            ));
        }
        Ok(found)
    }

    async fn chain_notices(&self) -> Result<Vec<Found>> {
        let (mut found, today) = (Vec::new(), Timestamp::now().as_second() / DAY);
        for agent in self.agents().await? {
            let name = &agent.name;
            let mut add = |kind, occasion: String, message| {
                found.push((
                    format!("{} {occasion}", agent.account),
                    AgentNotice { agent: name.clone(), kind, message },
                ));
            };
            let warnings = agent.elsewhere.iter().flat_map(|elsewhere| &elsewhere.warnings);
            for changed in warnings.filter(|warning| warning.code == CHANGED_ELSEWHERE) {
                add(
                    NoticeKind::PolicyFile,
                    format!("{name} {:?}", agent.details),
                    format!("{name}: {}", changed.message),
                );
            }
            if let Some(left) = agent.gas.as_ref().filter(|gas| gas.low).and_then(|gas| gas.operations_left) {
                add(
                    NoticeKind::Gas,
                    format!("gas {today}"),
                    format!("{name} is low on gas. Payments left: about {left}."),
                );
            }
            let Some(expiry) = agent.expires_at.as_ref().and_then(|at| at.parse::<Timestamp>().ok()) else {
                continue;
            };
            let when = expiry.strftime("%H:%M UTC on %-d %B");
            if agent.expires_soon {
                add(
                    NoticeKind::Expiry,
                    format!("expires {expiry}"),
                    format!("The permission of {name} expires at {when}."),
                );
            } else if agent.state == AgentState::Expired && expiry.as_second() / DAY >= today - 1 {
                add(
                    NoticeKind::Expiry,
                    format!("expired {expiry}"),
                    format!("The permission of {name} expired at {when}."),
                );
            }
        }
        Ok(found)
    }
}
