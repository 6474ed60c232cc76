//! Every agent action, owner order and reported denial. These read the journal alone; `index` fills it.

mod audit;
mod blocks;
mod coverage;
mod export;
mod gaps;
mod history;
mod index;
mod ledger;
mod open_stretch;
mod pass;
mod recap;
mod recent;
mod survey;
mod tally;
mod transfers;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ops::RangeInclusive;

use aegis_chain::Network;
use aegis_codes::Code;
use aegis_policy::{Amount, without_secret};
use aegis_store::data_dir::DataDir;
use aegis_store::journal::{self, ActivityQuery, ActivityRecord, Place};
use alloy::primitives::{Address, U256};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;

pub(crate) use self::index::Effort;
pub use self::recap::{Recap, RecapPayee, Unusual, UnusualKind};
use crate::accounts::Accounts;
use crate::agent::Agent;
use crate::connection::Connections;
use crate::error::{Failure, Result, refuse};
use crate::look::Looks;
use crate::networks::Networks;
use crate::part::part;
use crate::records::{MAX_PAGE_ROWS, Names, Records, any_address};
use crate::time::DAY;
use crate::{ActivityEntry, ActivityFilter, ActivityKind, ActivityPage, ActivityRow, Spending, SpendingDay};

const MAX_SPENDING_DAYS: u16 = 366;

part! {
    Books { dir: DataDir, records: Records, networks: Networks, looks: Looks, connections: Connections, accounts: Accounts }
}

impl Books {
    pub(crate) async fn activity(&self, filter: &ActivityFilter, most: u32) -> Result<ActivityPage> {
        let (entries, next) = self.entries(filter, most).await?;
        Ok(ActivityPage { rows: entries.into_iter().map(|entry| entry.row).collect(), next })
    }

    /// With the filter's `before` for the next page.
    pub(crate) async fn entries(
        &self,
        filter: &ActivityFilter,
        most: u32,
    ) -> Result<(Vec<ActivityEntry>, Option<String>)> {
        if !(1..=MAX_PAGE_ROWS).contains(&most) {
            return refuse(Code::BadLimit, format!("A page has 1 to {MAX_PAGE_ROWS} rows. Export for more."));
        }
        let journal = self.records.journal().await?;
        let mut records = journal.activity(self.query(filter).await?, most + 1).await?;
        let has_more = records.len() > most as usize;
        records.truncate(most as usize);
        let next =
            records.last().filter(|_| has_more).map(|(place, _)| format!("{}.{}", place.second, place.id));

        let (agents, mut networks, mut rows) =
            (self.records.all_agents().await?, BTreeMap::new(), Vec::new());
        let mut memos = journal.memos(&Vec::from_iter(records.iter().map(|(place, _)| place.id))).await?;
        for (place, record) in records {
            let (network, names) = match networks.entry(record.network.clone()) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(unknown) => {
                    let network = self.networks.get(&record.network).ok();
                    let names = self.records.names(network.as_ref()).await?;
                    unknown.insert((network, names))
                }
            };
            let agent = agents.iter().find(|agent| Some(agent.id) == record.agent);
            let row = row(record, agent.map(|agent| agent.name.clone()), network.as_ref(), names);
            rows.push(ActivityEntry { row, memo: memos.remove(&place.id) });
        }
        Ok((rows, next))
    }

    pub(crate) async fn spending(&self, agent: &str, days: u16) -> Result<Vec<Spending>> {
        let agent = self.spender(agent).await?;
        let period = spending_period(&agent, days)?;
        let mut assets = BTreeMap::new();
        for (day, Amount { asset, units }) in
            self.records.journal().await?.spending(agent.id, *period.start()).await?
        {
            if !units.is_zero() {
                assets.entry(asset.address).or_insert((asset, BTreeMap::new())).1.insert(day, units);
            }
        }
        let series = assets.into_values().map(|(asset, by_day)| {
            let day = |day| {
                let date = Timestamp::from_second(day * DAY).ok()?.strftime("%F").to_string();
                Some(SpendingDay {
                    date,
                    spent: asset.amount(by_day.get(&day).copied().unwrap_or_default()).into(),
                })
            };
            Spending {
                asset: asset.address.to_string(),
                symbol: asset.symbol.clone(),
                days: period.clone().filter_map(day).collect(),
                total: asset.amount(by_day.values().copied().fold(U256::ZERO, U256::saturating_add)).into(),
            }
        });
        Ok(series.collect())
    }

    pub(crate) fn transaction_url(&self, network: &str, transaction: &str) -> Result<String> {
        let url =
            transaction.parse().ok().and_then(|hash| self.networks.get(network).ok()?.transaction_url(hash));
        url.ok_or_else(|| Failure::new(Code::NoExplorer, "No explorer is known for that transaction."))
    }

    /// One whose spending can be read.
    async fn spender(&self, name: &str) -> Result<Agent> {
        let agent = self.records.any_agent(name).await?;
        if agent.is_own() || self.accounts.of(agent.kind).leaves_trail() {
            Ok(agent)
        } else {
            Err(agent.unable())
        }
    }

    async fn query(&self, filter: &ActivityFilter) -> Result<ActivityQuery> {
        let (since, until) = (midnight(&filter.since)?, midnight(&filter.until)?);
        if since.zip(until).is_some_and(|(since, until)| since > until) {
            return refuse(Code::BadPeriod, "The first day is after the last.");
        }
        let day_after = until.map(|day| Place { second: day.as_second() + DAY, id: 0 });
        let before = filter.before.as_deref().map(place).transpose()?;
        Ok(ActivityQuery {
            agent: match filter.agent.trim() {
                "" => None,
                name => Some(self.records.any_agent(name).await?.id),
            },
            kind: filter.kind.map(|kind| match kind {
                ActivityKind::Action => journal::ActivityKind::Action,
                ActivityKind::Order => journal::ActivityKind::Order,
                ActivityKind::Denial => journal::ActivityKind::Denial,
            }),
            party: self.party(filter.party.trim()).await?,
            since,
            before: before.into_iter().chain(day_after).min(),
        })
    }

    async fn party(&self, text: &str) -> Result<Option<Address>> {
        if text.is_empty() {
            return Ok(None);
        }
        let contacts = self.records.journal().await?.contacts().await?;
        let mut labelled = contacts.iter().filter(|(_, label)| label.to_lowercase() == text.to_lowercase());
        match (labelled.next(), labelled.next()) {
            (Some((address, _)), None) => Ok(Some(*address)),
            (Some(_), Some(_)) => {
                refuse(Code::AmbiguousLabel, "Several addresses have that label. Give the address.")
            }
            (None, _) => any_address(text)
                .map(Some)
                .map_err(|error| error.and("Nor is it a label in the address book.")),
        }
    }
}

/// In UTC days since 1970.
fn spending_period(agent: &Agent, days: u16) -> Result<RangeInclusive<i64>> {
    if !(1..=MAX_SPENDING_DAYS).contains(&days) {
        return refuse(Code::BadPeriod, format!("Spending is shown for 1 to {MAX_SPENDING_DAYS} days."));
    }
    let now = agent.indexed_to.map_or(Timestamp::MIN, |bookmark| bookmark.at).max(Timestamp::now());
    Ok(now.as_second() / DAY + 1 - i64::from(days)..=now.as_second() / DAY)
}

fn row(
    record: ActivityRecord,
    agent: Option<String>,
    network: Option<&Network>,
    names: &Names,
) -> ActivityRow {
    ActivityRow {
        time: record.at.to_string(),
        agent,
        network: record.network,
        kind: match record.kind {
            journal::ActivityKind::Action => ActivityKind::Action,
            journal::ActivityKind::Order => ActivityKind::Order,
            journal::ActivityKind::Denial => ActivityKind::Denial,
        },
        what: record.what,
        text: record.text,
        party: record.party.map(|party| names.party(party)),
        amounts: record.amounts.iter().map(Into::into).collect(),
        transaction: record.transaction.map(|hash| hash.to_string()),
        link: network.zip(record.transaction).and_then(|(network, hash)| network.transaction_url(hash)),
    }
}

/// `None` if the field is blank.
fn midnight(date: &str) -> Result<Option<Timestamp>> {
    let date = date.trim();
    if date.is_empty() {
        return Ok(None);
    }
    let midnight = date.parse::<Date>().and_then(|date| Offset::UTC.to_timestamp(date.into()));
    let unread = |_| Failure::new(Code::BadDate, format!("Write {:?} as YYYY-MM-DD.", without_secret(date)));
    midnight.map(Some).map_err(unread)
}

fn place(text: &str) -> Result<Place> {
    let place = text
        .split_once('.')
        .and_then(|(second, id)| Some(Place { second: second.parse().ok()?, id: id.parse().ok()? }));
    place.ok_or_else(|| Failure::new(Code::BadPage, "To go on from a page, give its `next` as it is."))
}
