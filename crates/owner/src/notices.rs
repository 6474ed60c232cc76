//! Keeps the activity current, and tells the owner of holds, denials, low money, low gas and expiry, each once.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use aegis_alerts::{Announcement, Subject};
use aegis_chain::Endpoint;
use aegis_store::journal::{ActivityKind, ActivityQuery};
use alloy::primitives::U256;
use jiff::Timestamp;
use secrecy::ExposeSecret;
use serde::Serialize;
use tokio::sync::mpsc;
use tokio::time::sleep;

use crate::accounts::CHANGED_ELSEWHERE;
use crate::alerts::{Channels, STANDBY};
use crate::books::Books;
use crate::error::Result;
use crate::fleet::Fleet;
use crate::guardian::GuardianReports;
use crate::holds::Holds;
use crate::part::part;
use crate::records::Records;
use crate::time::DAY;
use crate::watch::Watch;
use crate::{AgentKind, AgentNotice, AgentState, AgentView, HoldStatus, Money, NoticeKind, Session, Stage};

/// The journal is cheap to look at, and the chain isn't.
const LOOKS_PER_CHAIN_READ: u32 = 10;
/// An agent's denials are one piece of news in this many seconds.
const DENIALS_GROUPED: i64 = 600;
const DENIALS_PER_LOOK: u32 = 100;
const USUAL_OVER_DAYS: u16 = 14;
/// How long the phone remembers a notice, across restarts.
const TOLD_FOR: Duration = Duration::from_hours(30 * 24);

/// What a look found. Each key is what makes a notice the same as an earlier one.
#[derive(Default)]
struct Found {
    notices: Vec<(String, AgentNotice)>,
    for_phone: Vec<(String, Announcement)>,
    /// Keys whose trouble is over.
    over: Vec<String>,
}

impl Found {
    fn add(&mut self, key: String, agent: &str, kind: NoticeKind, message: String) {
        let heading = match kind {
            NoticeKind::Hold => Some((Subject::Hold, "An action waits for you")),
            NoticeKind::Gas => Some((Subject::Gas, "Low on gas")),
            NoticeKind::Expiry => Some((Subject::Expiry, "A permission runs out")),
            NoticeKind::PolicyFile => Some((Subject::PolicyFile, "A policy file has changed")),
            // A limit that holds is no reason to ring a phone.
            NoticeKind::Denial => None,
        };
        if let Some((subject, title)) = heading {
            self.add_for_phone(key.clone(), subject, title, &message);
        }
        self.notices.push((key, AgentNotice { agent: agent.into(), kind, message }));
    }

    fn add_for_phone(&mut self, key: String, subject: Subject, title: &str, text: &str) {
        let announcement = Announcement::new(subject, title, text, &key, TOLD_FOR);
        self.for_phone.push((key, announcement));
    }
}

/// What this run has passed on.
#[derive(Default)]
struct Told {
    notices: HashSet<String>,
    /// Whether the phone's queue last heard that each key is in trouble, or that it is over.
    phone: BTreeMap<String, bool>,
}

part! {
    Notices { records: Records, fleet: Fleet, books: Books, holds: Holds, guardian_reports: GuardianReports, channels: Channels }
}

impl Notices {
    pub(crate) async fn follow(
        &self,
        watch: Watch,
        on_notices: &(dyn Fn(&[AgentNotice]) + Sync),
        session: &Session,
    ) -> Result<()> {
        let webhook = watch.webhook.map(|url| Endpoint::parse(url.expose_secret())).transpose()?;
        // A silent webhook must not hold up the next look.
        let (to_webhook, mut unposted) = mpsc::unbounded_channel();
        let posting = async {
            while let Some(notice) = unposted.recv().await {
                post(webhook.as_ref(), &notice, session).await;
            }
        };
        let tell = |told: &mut Told, found: Result<Found>| {
            let Found { notices, for_phone, over } = found.unwrap_or_default();
            self.tell_phone(&mut told.phone, for_phone, over);
            let notices: Vec<_> = notices
                .into_iter()
                .filter_map(|(key, notice)| told.notices.insert(key).then_some(notice))
                .collect();
            if !notices.is_empty() {
                on_notices(&notices);
            }
            for notice in notices {
                let _ = to_webhook.send(notice);
            }
        };
        let journal = async {
            let (mut told, since) = (Told::default(), Timestamp::now());
            loop {
                tell(&mut told, self.journal_notices(since).await);
                sleep(watch.every).await;
            }
        };
        let chain = async {
            let mut told = Told::default();
            loop {
                tell(&mut told, self.chain_notices().await);
                let _ = self.books.catch_up(None, false).await;
                sleep(watch.every * LOOKS_PER_CHAIN_READ).await;
            }
        };
        session.cancel.run_until_cancelled(Box::pin(async { tokio::join!(journal, chain, posting) })).await;
        Ok(())
    }

    pub(crate) async fn follow_for_alerts(&self, every: Duration, session: &Session) -> Result<()> {
        let until = |has_channels: bool| async move {
            while self.channels.alerts().has_channels() != has_channels {
                sleep(STANDBY).await;
            }
        };
        while session.cancel.run_until_cancelled(until(true)).await.is_some() {
            tokio::select! {
                ended = self.follow(Watch { every, webhook: None }, &|_| (), session) => return ended,
                () = until(false) => {}
            }
        }
        Ok(())
    }

    fn tell_phone(
        &self,
        told: &mut BTreeMap<String, bool>,
        found: Vec<(String, Announcement)>,
        mut over: Vec<String>,
    ) {
        let alerts = self.channels.alerts();
        if !alerts.has_channels() {
            return told.clear();
        }
        let (keys, news): (Vec<_>, Vec<_>) =
            found.into_iter().filter(|(key, _)| told.get(key) != Some(&true)).unzip();
        if !keys.is_empty() && alerts.announce(news).unwrap_or(false) {
            told.extend(keys.into_iter().map(|key| (key, true)));
        }
        over.retain(|key| told.get(key) != Some(&false));
        if !over.is_empty() && alerts.forget(&over).unwrap_or(false) {
            told.extend(over.into_iter().map(|key| (key, false)));
        }
    }

    async fn journal_notices(&self, since: Timestamp) -> Result<Found> {
        let mut found = Found::default();
        for HoldStatus { view: hold, adds_payee, .. } in self.holds.waiting().await? {
            let whom = hold.to_label.unwrap_or(hold.to);
            let message = if adds_payee {
                format!("{} asks you to let it pay {whom}.", hold.agent)
            } else {
                format!("{} asks to spend {} with {whom}.", hold.agent, hold.amount.text)
            };
            found.add(hold.id, &hold.agent, NoticeKind::Hold, message);
        }
        let query = ActivityQuery {
            kind: Some(ActivityKind::Denial),
            since: Some(since),
            ..ActivityQuery::default()
        };
        let denials = self.records.journal().await?.activity(query, DENIALS_PER_LOOK).await?;
        let agents = self
            .records
            .agents_by_id(&denials.iter().filter_map(|(_, row)| row.agent).collect::<Vec<_>>())
            .await?;
        for (place, row) in denials.into_iter().rev() {
            let Some(agent) = agents.iter().find(|agent| Some(agent.id) == row.agent) else { continue };
            let key = format!("{} {}", agent.id, (place.second - since.as_second()) / DENIALS_GROUPED);
            found.add(key, &agent.name, NoticeKind::Denial, format!("{}: {}", agent.name, row.text));
        }
        Ok(found)
    }

    async fn chain_notices(&self) -> Result<Found> {
        let (mut found, today) = (Found::default(), Timestamp::now().as_second() / DAY);
        let agents = self.fleet.agents().await?;
        for agent in &agents {
            let name = &agent.name;
            let mut add = |kind, occasion: String, message| {
                found.add(format!("{} {} {occasion}", agent.network, agent.account), name, kind, message);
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
        if self.channels.alerts().has_channels() {
            let active: Vec<_> = agents
                .iter()
                .filter(|it| it.kind == AgentKind::Own && it.state == AgentState::Active)
                .collect();
            for agent in &active {
                self.find_low_money(agent, &mut found).await;
            }
            self.find_low_guardians(&active, today, &mut found).await;
        }
        Ok(found)
    }

    async fn find_low_money(&self, agent: &AgentView, found: &mut Found) {
        let units = |money: &Money| money.units.parse::<U256>().ok();
        for spending in self.books.spending(&agent.name, USUAL_OVER_DAYS).await.unwrap_or_default() {
            let holding = agent.assets.iter().find(|it| it.spendable && it.address == spending.asset);
            let Some((Some(balance), Some(quota))) = holding.map(|it| (&it.balance, &it.quota)) else {
                continue;
            };
            let days = spending.days.iter().map(|day| &day.spent);
            let (Some(held), Some((day, usual))) =
                (units(balance), usual_day(days, quota.max_daily.as_ref()))
            else {
                continue;
            };
            let key = format!("{} {} money {}", agent.network, agent.account, spending.asset);
            if held < day {
                let text = format!(
                    "{} has {} left, and spends {} on a usual day.",
                    agent.name, balance.text, usual.text
                );
                found.add_for_phone(key, Subject::Money, "Low on money", &text);
            } else if held / U256::from(2) >= day {
                // The gap between the two keeps a balance that hovers from being news again and again.
                found.over.push(key);
            }
        }
    }

    async fn find_low_guardians(&self, active: &[&AgentView], today: i64, found: &mut Found) {
        for guardian in self.guardian_reports.views(None).await.unwrap_or_default() {
            let is_needed =
                guardian.can_freeze != Some(false) && active.iter().any(|it| it.network == guardian.network);
            if let (true, Some(has), Some(needs)) =
                (is_needed && guardian.low, guardian.balance, guardian.reserve)
            {
                let text = format!(
                    "The guardian on {}, which pays for stops, has {} and should have {}.",
                    guardian.network_label, has.text, needs.text
                );
                found.add_for_phone(
                    format!("guardian {} {today}", guardian.network),
                    Subject::Gas,
                    "Low on gas",
                    &text,
                );
            }
        }
    }
}

/// The middle one of the days with any spending, or the daily limit if that is now lower.
fn usual_day<'a>(
    days: impl Iterator<Item = &'a Money>,
    limit: Option<&'a Money>,
) -> Option<(U256, &'a Money)> {
    let with_units = |money: &'a Money| Some((money.units.parse::<U256>().ok()?, money));
    let mut days: Vec<_> = days.filter_map(with_units).filter(|(units, _)| !units.is_zero()).collect();
    days.sort_by_key(|&(units, _)| units);
    let middle = *days.get(days.len().checked_sub(1)? / 2)?;
    Some(limit.and_then(with_units).filter(|limit| limit.0 < middle.0).unwrap_or(middle))
}

async fn post(webhook: Option<&Endpoint>, news: &impl Serialize, session: &Session) {
    if let Some(webhook) = webhook
        && let Err(error) = webhook.post(news).await
    {
        session.report(None, Stage::Preparing, format!("The webhook failed: {error}"));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn usual(days: &[u32], limit: Option<u32>) -> Option<u32> {
        let money = |units: &u32| Money { units: units.to_string(), text: String::new() };
        let (days, limit): (Vec<_>, _) = (days.iter().map(money).collect(), limit.as_ref().map(money));
        usual_day(days.iter(), limit.as_ref()).map(|(units, _)| units.to())
    }

    #[test]
    fn a_usual_day_ignores_idle_days_and_one_large_one() {
        assert_eq!(usual(&[0, 0, 0, 10, 900, 12], Some(1000)), Some(12));
    }

    #[test]
    fn a_usual_day_is_no_more_than_the_limit() {
        assert_eq!(usual(&[50, 60], Some(20)), Some(20));
    }

    #[test]
    fn an_agent_that_spends_nothing_needs_nothing() {
        assert_eq!(usual(&[0, 0], Some(20)), None);
    }
}
