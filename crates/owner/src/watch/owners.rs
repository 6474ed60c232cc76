//! When a change of owner is news: when it is first seen, and then once a day for as long as it stands.

use std::collections::BTreeMap;

use alloy::primitives::Address;
use jiff::{SignedDuration, Timestamp};

use crate::team::Turnover;

const REMIND_EVERY: SignedDuration = SignedDuration::from_hours(24);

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
