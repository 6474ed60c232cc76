//! When a change of owner is news: when it is first seen, and then once a day for as long as it stands.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use alloy::primitives::Address;
use jiff::{SignedDuration, Timestamp};
use tokio::time::sleep;

use super::{Watcher, patiently};
use crate::Alert;
use crate::alerts::Announcement;
use crate::team::{Turnover, turnovers};
use crate::tripwires::OWNER_ALARM;

const REMIND_EVERY: SignedDuration = SignedDuration::from_hours(24);
/// A change takes days.
const LOOK_EVERY: Duration = Duration::from_secs(600);

/// In this run of the watch, so a restart tells again.
#[derive(Debug, Default)]
pub(super) struct Reminders(BTreeMap<(Address, Address, Option<Timestamp>), Timestamp>);

impl Reminders {
    /// Keeps those that are due, and notes them as told.
    pub(super) fn due(&mut self, mut found: Vec<Turnover>, now: Timestamp) -> Vec<Turnover> {
        self.0.retain(|_, told| now.duration_since(*told).abs() < REMIND_EVERY);
        found.retain(|it| {
            let key = (it.agent.owner, it.to, it.from);
            !self.0.contains_key(&key) && self.0.insert(key, now).is_none()
        });
        found
    }
}

impl Watcher<'_> {
    /// For owners none of whose agents has a tripwire. The rounds tell the others.
    pub(super) async fn watch_unwired_owners(&self) {
        let (_turn, mut reminders) = (self.turn_to("the watch of owners", || ()).await, Reminders::default());
        loop {
            let mut agents = patiently(self.parts.records.own_agents()).await.unwrap_or_default();
            agents.retain(|agent| agent.deployment.version() > 1 && agent.last_read.is_some());
            let wired = agents.iter().filter(|agent| agent.tripwires.is_some());
            let wired = BTreeSet::from_iter(wired.map(|agent| (agent.network.clone(), agent.whose())));
            agents.retain(|agent| !wired.contains(&(agent.network.clone(), agent.whose())));
            for network in BTreeSet::from_iter(agents.iter().map(|agent| &agent.network)) {
                let Ok(look) = self.parts.looks.recent_states(network).await else { continue };
                let found = turnovers(&look, agents.iter().filter(|agent| agent.network == *network));
                reminders.due(found, Timestamp::now()).iter().for_each(|turnover| self.tell_of(turnover));
            }
            sleep(LOOK_EVERY).await;
        }
    }

    fn tell_of(&self, turnover: &Turnover) {
        let agent = &turnover.agent;
        let message = format!("{} {}. {}", agent.name, turnover.what(), turnover.advice());
        let key = format!("owner {} {} {}", agent.owner, turnover.to, Timestamp::now().as_second() / 3_600);
        self.parts.channels.announce(Announcement::urgent("A change of owner", &message, &key));
        (self.on_alert)(&Alert {
            agent: agent.name.clone(),
            network: agent.network.clone(),
            account: agent.account.to_string(),
            tripwire: OWNER_ALARM.into(),
            frozen: false,
            message,
        });
    }
}

#[cfg(test)]
mod tests {
    use aegis_chain::Deployment;

    use super::*;
    use crate::agent::Agent;

    #[test]
    fn a_change_is_told_once_a_day_and_another_heir_at_once() {
        let (mut reminders, agent) =
            (Reminders::default(), Agent::own(Default::default(), Deployment::second(true)));
        let mut is_due = |heir, hour| {
            let change =
                Turnover { agent: agent.clone(), to: Address::repeat_byte(heir), from: Some(Timestamp::MAX) };
            !reminders.due(vec![change], Timestamp::UNIX_EPOCH + SignedDuration::from_hours(hour)).is_empty()
        };
        let told = [(1, 0), (1, 23), (2, 23), (1, 24), (1, 25)].map(|(heir, hour)| is_due(heir, hour));
        assert_eq!(told, [true, false, true, true, false]);
    }
}
