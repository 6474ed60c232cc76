//! What each agent did in the last day, and what was unusual, for an owner who decides what follows a stop.

use std::collections::{BTreeMap, BTreeSet};

use aegis_policy::{Amount, capitalised};
use aegis_store::journal::{ActivityKind, ActivityQuery, ActivityRecord, AlarmRecord};
use alloy::primitives::{Address, U256};
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use ts_rs::TS;

use super::Books;
use crate::agent::Agent;
use crate::entry::payments;
use crate::error::Result;
use crate::time::DAY;
use crate::tripwires::{OWNER_ALARM, Wire};
use crate::{HistoryGap, Money, Party};

/// What is usual is judged from this many earlier days, if the agent spent on a few of them.
const USUAL_DAYS: i64 = 30;
const FEWEST_USUAL_DAYS: usize = 3;
const FAR_ABOVE: u64 = 3;

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Recap {
    pub agent: String,
    pub since: String,
    /// Of each asset, in payments and all other actions.
    pub spent: Vec<Money>,
    pub actions: usize,
    /// The new ones first, then those paid most often.
    pub payees: Vec<RecapPayee>,
    pub denials: usize,
    /// Those that may hide spending. With any, the figures are only what could be read.
    pub gaps: Vec<HistoryGap>,
    pub unusual: Vec<Unusual>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct RecapPayee {
    pub party: Party,
    pub paid: Vec<Money>,
    pub payments: usize,
    /// Whether the stored history has no earlier payment to it.
    pub is_new: bool,
}

#[derive(Clone, Debug, Serialize, TS)]
#[non_exhaustive]
pub struct Unusual {
    pub kind: UnusualKind,
    /// A sentence.
    pub text: String,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum UnusualKind {
    Tripwire,
    NewPayees,
    HighSpending,
}

impl Books {
    pub(crate) async fn last_day(&self, agent: Option<&str>) -> Result<Vec<Recap>> {
        let journal = self.records.journal().await?;
        let agents = match agent {
            Some(name) => vec![self.records.own_agent(name).await?],
            None => self.records.own_agents().await?,
        };
        let (alarms, mut recaps) = (journal.alarms_since(day_before(Timestamp::now())).await?, Vec::new());
        for agent in agents.iter().filter(|agent| agent.last_read.is_some()) {
            recaps.push(self.recap(agent, &alarms).await?);
        }
        Ok(recaps)
    }

    async fn recap(&self, agent: &Agent, alarms: &[AlarmRecord]) -> Result<Recap> {
        let since = day_before(agent.indexed_to.map_or(Timestamp::MIN, |it| it.at).max(Timestamp::now()));
        let recent = self.recent_history(agent, since).await?;
        let names = self.records.names(self.networks.get(&agent.network).ok().as_ref()).await?;
        let its_own = ActivityQuery { agent: Some(agent.id), ..ActivityQuery::default() };

        let (mut by_payee, mut payees) = (BTreeMap::<Address, Vec<_>>::new(), Vec::new());
        payments(&recent.rows).for_each(|(payee, row)| by_payee.entry(payee).or_default().push(row));
        for (payee, rows) in by_payee {
            payees.push(RecapPayee {
                party: names.party(payee),
                paid: sums(&rows).into_iter().map(Money::from).collect(),
                payments: rows.len(),
                is_new: !self
                    .records
                    .acted_before(ActivityQuery { party: Some(payee), ..its_own }, since)
                    .await?,
            });
        }
        payees.sort_by_key(|payee| std::cmp::Reverse((payee.is_new, payee.payments)));

        let of_kind = |kind| recent.rows.iter().filter(|row| row.kind == kind).collect::<Vec<_>>();
        let (actions, first_day) = (of_kind(ActivityKind::Action), since.as_second() / DAY);
        let mut earlier = self.records.journal().await?.spending(agent.id, first_day - USUAL_DAYS).await?;
        earlier.retain(|(day, _)| *day < first_day);
        let (spent, alarms) = (
            sums(&actions),
            alarms.iter().filter(|alarm| alarm.agent == agent.id && alarm.tripwire != OWNER_ALARM),
        );

        let mut unusual = tripped(alarms.clone());
        // On an agent's first day every payee is new.
        if !alarms.clone().any(|it| it.tripwire == Wire::NewPayee.name())
            && self.records.acted_before(its_own, since).await?
        {
            unusual.extend(new_payees(&payees));
        }
        unusual.extend(spent.iter().filter_map(|spent| far_above_usual(spent, &earlier)));
        Ok(Recap {
            agent: agent.name.clone(),
            since: since.to_string(),
            spent: spent.into_iter().map(Money::from).collect(),
            actions: actions.len(),
            payees,
            denials: of_kind(ActivityKind::Denial).len(),
            gaps: recent.gaps.into_iter().filter(|gap| gap.hides_spending).collect(),
            unusual,
        })
    }
}

impl std::fmt::Display for Recap {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let list = |sums: &[Money]| match sums.iter().map(|sum| sum.text.as_str()).collect::<Vec<_>>() {
            sums if sums.is_empty() => "nothing".into(),
            sums => sums.join(" and "),
        };
        let caveat = if self.gaps.is_empty() { "" } else { ", as far as its history could be read" };
        write!(out, "In the last day, {} spent {}{caveat}.", self.agent, list(&self.spent))?;
        write!(out, " Actions: {}. Denials: {}.", self.actions, self.denials)?;
        for RecapPayee { party, paid, is_new, .. } in &self.payees {
            let label = party.label.as_ref().map(|label| format!(" ({label})")).unwrap_or_default();
            write!(
                out,
                "\n  Paid {} to {}{label}{}",
                list(paid),
                party.address,
                if *is_new { ", a new payee" } else { "" }
            )?;
        }
        self.unusual.iter().try_for_each(|unusual| write!(out, "\n  Unusual: {}", unusual.text))
    }
}

fn day_before(time: Timestamp) -> Timestamp {
    time.saturating_sub(SignedDuration::from_secs(DAY)).unwrap_or(time)
}

fn sums(rows: &[&ActivityRecord]) -> Vec<Amount> {
    let mut sums = BTreeMap::<_, Amount>::new();
    for amount in rows.iter().flat_map(|row| &row.amounts) {
        sums.entry(amount.asset.address)
            .and_modify(|sum| sum.units = sum.units.saturating_add(amount.units))
            .or_insert_with(|| amount.clone());
    }
    sums.into_values().collect()
}

/// For each tripwire, what first set it off.
fn tripped<'a>(alarms: impl Iterator<Item = &'a AlarmRecord>) -> Vec<Unusual> {
    let mut wires = BTreeMap::<_, (_, BTreeSet<_>)>::new();
    for alarm in alarms {
        // A slow freeze tells of one alarm twice.
        wires.entry(&alarm.tripwire).or_insert((&alarm.what, BTreeSet::new())).1.insert(&alarm.what);
    }
    let unusual = |(first, all): (&String, BTreeSet<_>)| {
        let again = if all.len() > 1 {
            format!(" That tripwire went off {} times.", all.len())
        } else {
            String::new()
        };
        Unusual { kind: UnusualKind::Tripwire, text: format!("{}.{again}", capitalised(first)) }
    };
    wires.into_values().map(unusual).collect()
}

fn new_payees(payees: &[RecapPayee]) -> Option<Unusual> {
    let text = match payees.iter().filter(|payee| payee.is_new).count() {
        0 => return None,
        1 => "Paid 1 address for the first time.".into(),
        count => format!("Paid {count} addresses for the first time."),
    };
    Some(Unusual { kind: UnusualKind::NewPayees, text })
}

/// Usual is the median of the days on which it spent that asset.
fn far_above_usual(spent: &Amount, earlier: &[(i64, Amount)]) -> Option<Unusual> {
    let of_asset = earlier.iter().filter(|(_, amount)| amount.asset.address == spent.asset.address);
    let mut days: Vec<_> =
        of_asset.map(|(_, amount)| amount.units).filter(|units| !units.is_zero()).collect();
    days.sort_unstable();
    let usual = *days.get(days.len() / 2).filter(|_| days.len() >= FEWEST_USUAL_DAYS)?;
    let times = spent.units.checked_div(usual).filter(|times| *times >= U256::from(FAR_ABOVE))?;
    let text = format!("Spent {spent}, {times} times its usual {} a day.", spent.asset.amount(usual));
    Some(Unusual { kind: UnusualKind::HighSpending, text })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn coin(units: u64) -> Amount {
        aegis_policy::Catalog::bare("test", 1).native.amount(U256::from(units))
    }

    #[test]
    fn far_above_usual_is_three_times_the_median_of_at_least_three_days() {
        let days = [(1, coin(10)), (2, coin(900)), (3, coin(12))];
        assert!(far_above_usual(&coin(36), &days).is_some());
        assert!(far_above_usual(&coin(35), &days).is_none());
        assert!(far_above_usual(&coin(9_000), days.split_at(2).0).is_none());
    }
}
