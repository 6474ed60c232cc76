//! Reads the logs that open stretches want, newest first, for many accounts at once. Each page is saved as it comes.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use aegis_chain::{Error as ChainError, Event, Happening, LogPage, LogPager};
use aegis_store::journal::{ActivityKind, ActivityRecord, HistoryChange, Journal};
use alloy::primitives::Address;
use alloy::rpc::types::Filter;
use jiff::Timestamp;

use super::blocks::Blocks;
use super::coverage::{Cause, Coverage, Stall};
use super::history::History;
use super::open_stretch::{OpenStretch, Round};
use super::tally::STOP_SOURCE;
use crate::entry::{Entry, entry_for};
use crate::error::Result;
use crate::link::Link;
use crate::{Session, Stage};

/// A pass with no more pages than this has nothing to report.
const QUICK_PAGES: u64 = 5;
const REPORT_EVERY: Duration = Duration::from_secs(5);

/// One network's reading, which may go on for several turns.
#[derive(Debug)]
pub(super) struct Pass<'a> {
    journal: &'a Journal,
    pub(super) link: Link,
    pager: LogPager,
    session: Option<&'a Session>,
    /// The round that is being reported, the blocks that it began with, and the last percentage and when.
    progress: Option<(Round, u64, u64, Instant)>,
}

/// An agent whose stretches with work to do are out of its coverage, as tasks.
#[derive(Debug)]
struct Underway<'a> {
    history: &'a mut History,
    tasks: Vec<OpenStretch>,
}

impl Underway<'_> {
    fn coverage(&self) -> Option<Coverage> {
        let mut coverage = self.history.coverage.clone()?;
        coverage.open.extend(self.tasks.iter().map(|task| task.stretch.clone()));
        coverage.open.sort_by_key(|stretch| stretch.end.block.number);
        Some(coverage)
    }
}

impl<'a> Pass<'a> {
    pub(super) fn new(journal: &'a Journal, link: Link, session: Option<&'a Session>) -> Self {
        Self { journal, pager: link.rpc.log_pager(), link, session, progress: None }
    }

    /// Works on every stretch that isn't stalled, for one page at least. Returns whether it got to the end.
    pub(super) async fn read(&mut self, histories: Vec<&mut History>, deadline: Instant) -> Result<bool> {
        let mut readings = Vec::new();
        for history in histories {
            let Some(coverage) = &mut history.coverage else { continue };
            let (open, mut tasks): (Vec<_>, _) =
                (coverage.open.extract_if(.., |it| it.stall.is_none()).collect(), Vec::new());
            for stretch in open {
                tasks.push(OpenStretch::new(self.journal, history, stretch).await?);
            }
            readings.push(Underway { history, tasks });
        }
        self.save(&mut readings, &[]).await?;

        let (mut refusal, hosts) = (None, self.pager.hosts());
        for round in [Round::Orders, Round::Unread].into_iter().chain(hosts.iter().cloned().map(Round::Again))
        {
            while let Some(page) = self.next_page(&readings, &round).await {
                match page {
                    Ok((page, accounts)) => self.take(&mut readings, &round, &page, &accounts).await?,
                    Err(error) => {
                        refusal = (round == Round::Unread).then_some(error).or(refusal);
                        break;
                    }
                }
                if Instant::now() >= deadline {
                    return Ok(false);
                }
            }
        }
        let failure = self.conclude(&mut readings, refusal, hosts).await?;
        self.save(&mut readings, &[]).await?;
        for reading in readings {
            reading.history.coverage = reading.coverage();
        }
        failure.map_or(Ok(true), |error| Err(error.into()))
    }

    /// With the accounts that it is for. `None` when the round has no more to ask.
    async fn next_page(
        &mut self,
        readings: &[Underway<'_>],
        round: &Round,
    ) -> Option<Result<(LogPage, Vec<Address>), ChainError>> {
        let host = if let Round::Again(host) = round { Some(host.as_str()) } else { None };
        let (width, mut wanted) = (self.pager.width(host), Blocks::default());
        for task in readings.iter().flat_map(|reading| &reading.tasks) {
            task.wants(round, width).ranges().for_each(|blocks| wanted.add(blocks));
        }
        let newest = wanted.newest()?;
        self.report(round, wanted.count(), width);
        let blocks = wanted.within(&(newest.saturating_sub(width - 1)..=newest).into()).hull()?;
        let accounts: Vec<_> = readings.iter().map(|reading| reading.history.agent.account).collect();
        let sources = accounts.iter().copied().chain(stops_of(readings)).collect::<Vec<_>>();
        let page = self.pager.newest(&Filter::new().address(sources), blocks, host).await;
        Some(page.map(|page| (page, accounts)))
    }

    async fn take(
        &mut self,
        readings: &mut [Underway<'_>],
        round: &Round,
        page: &LogPage,
        accounts: &[Address],
    ) -> Result<()> {
        let mut rows = Vec::new();
        for happening in self.link.rpc.happenings(page, accounts).await? {
            let is_its = |history: &&History| {
                let tip = history.coverage.as_ref().map(|coverage| coverage.tip.block.number);
                history.agent.account == happening.account && Some(happening.block) <= tip
            };
            if let Some(history) = readings.iter().map(|reading| &*reading.history).find(is_its) {
                rows.push(record(history, &happening, entry_for(&mut self.link, &happening.event).await?));
            }
        }
        rows.extend(self.stop_rows(readings, page, &rows).await?);
        for task in readings.iter_mut().flat_map(|reading| &mut reading.tasks) {
            let was_unread = !task.stretch.unread.is_empty();
            task.stretch.note_page(&page.host, &page.blocks);
            // An index that lagged at the first page has had the other pages' time to catch up.
            if *round == Round::Unread
                && was_unread
                && task.stretch.unread.is_empty()
                && task.stretch.pages > 1
            {
                task.stretch.distrust_tail();
            }
        }
        let added = self.save(readings, &rows).await?;
        for Underway { history, tasks } in readings.iter_mut() {
            let own: Vec<_> = added.iter().copied().filter(|row| history.owns(row)).collect();
            tasks.iter_mut().for_each(|task| task.add(&own));
        }
        if !added.is_empty() {
            self.save(readings, &[]).await?;
        }
        Ok(())
    }

    /// A stop of all an owner's agents is one log, and a row for each that was at work. `rows` are the page's others.
    async fn stop_rows(
        &self,
        readings: &[Underway<'_>],
        page: &LogPage,
        rows: &[ActivityRecord],
    ) -> Result<Vec<ActivityRecord>> {
        let (owners, mut found) =
            (Vec::from_iter(readings.iter().map(|it| it.history.agent.owner)), Vec::new());
        for stops in stops_of(readings) {
            for stop in self.link.rpc.stops_in(page, stops, &owners).await? {
                let was_there = |reading: &&Underway<'_>| {
                    let agent = &reading.history.agent;
                    let row = |what: &str| {
                        rows.iter()
                            .find(|row| reading.history.owns(row) && row.what == what)
                            .and_then(|row| row.block)
                    };
                    let is_in = |it: &OpenStretch| {
                        it.stretch.blocks().contains(&stop.block)
                            && it.stretch.start.tally.as_ref().is_none_or(|it| !it.revoked)
                    };
                    agent.owner == stop.account
                        && agent.deployment.contracts().is_ok_and(|it| it.stops() == Some(stops))
                        && reading.tasks.iter().any(is_in)
                        && row("create").is_none_or(|block| block < stop.block)
                        && row("revoke").is_none_or(|block| block >= stop.block)
                };
                found.extend(readings.iter().filter(was_there).map(|Underway { history, .. }| {
                    ActivityRecord {
                        source: format!(
                            "{STOP_SOURCE} {} {} {}{}",
                            stop.transaction,
                            stop.index,
                            history.agent.account,
                            history.mark()
                        ),
                        ..record(history, &stop, Entry::new("freeze", "frozen"))
                    }
                }));
            }
        }
        Ok(found)
    }

    /// Forgets each stretch that is whole, and notes why the others aren't. Gives an error that may pass.
    async fn conclude(
        &self,
        readings: &mut [Underway<'_>],
        refusal: Option<ChainError>,
        hosts: Vec<String>,
    ) -> Result<Option<ChainError>> {
        let (mut failure, mut kept_since) = (None, None);
        for Underway { tasks, .. } in readings {
            tasks.retain(|task| !task.is_whole() || task.must_settle());
            for task in tasks {
                let cause = match (&refusal, task.needs().newest()) {
                    _ if task.is_whole() => Cause::Settling,
                    (Some(ChainError::Pruned { .. }), Some(lost)) if lost < task.stretch.end.block.number => {
                        if kept_since.is_none_or(|(block, _)| block != lost) {
                            let next = self.link.rpc.kept_block(lost + 1).await.ok().flatten();
                            kept_since = Some((lost, next.map(|block| block.at)));
                        }
                        Cause::Pruned(kept_since.and_then(|(_, at)| at))
                    }
                    (Some(ChainError::Pruned { .. }), Some(_)) => Cause::Pruned(None),
                    (Some(error), Some(_)) if error.refuses_logs() => Cause::NoLogs,
                    (Some(error), Some(_)) => Cause::Failed(failure.insert(error.clone()).to_string()),
                    // What was found since made it want more. The next turn reads that.
                    (None, Some(_)) => continue,
                    (_, None) if self.pager.is_refused() => Cause::NoLogs,
                    (_, None) if task.stretch.start.is_guess => Cause::Pruned(None),
                    (_, None) => Cause::Unconfirmed,
                };
                task.stretch.stall = Some(Stall { cause, at: Timestamp::now(), hosts: hosts.clone() });
            }
        }
        Ok(failure)
    }

    /// Gives the rows that were new.
    async fn save<'r>(
        &mut self,
        readings: &mut [Underway<'_>],
        rows: &'r [ActivityRecord],
    ) -> Result<Vec<&'r ActivityRecord>> {
        let mut changes = Vec::new();
        for reading in readings {
            for task in &mut reading.tasks {
                task.note_shortfall(&mut self.link).await?;
                if let Some(block) =
                    task.found.created.filter(|&it| Some(it) != reading.history.created_block)
                {
                    if !reading.history.is_former() {
                        self.journal.note_creation(reading.history.agent.id, block).await?;
                    }
                    reading.history.created_block = Some(block);
                }
            }
            if let Some(coverage) = reading.coverage() {
                let json = serde_json::to_string(&coverage)?;
                let mut change = HistoryChange::new(reading.history.agent.id, json, coverage.tip.block);
                (change.undone, change.account) =
                    (reading.history.undone.take(), Some(reading.history.agent.account));
                changes.push(change);
            }
        }
        Ok(self.journal.save_histories(&changes, rows).await?)
    }

    /// At every tenth of the way, and every few seconds in between.
    fn report(&mut self, round: &Round, left: u64, width: u64) {
        let Some(session) = self.session else { return };
        let (total, percent) = match &self.progress {
            Some((reported, total, last, at)) if reported == round => {
                let percent = total.saturating_sub(left).saturating_mul(100) / total;
                if percent / 10 == last / 10 && at.elapsed() < REPORT_EVERY {
                    return;
                }
                (*total, percent)
            }
            _ if left / width < QUICK_PAGES => return,
            _ => (left, 0),
        };
        self.progress = Some((round.clone(), total, percent, Instant::now()));
        let doing = match round {
            Round::Again(host) => format!("Asking {host} for what is still missing"),
            _ => format!("Reading the history on {}, newest first", self.link.network.label),
        };
        let hint = if percent == 0 { " If you stop, the next look goes on from there." } else { "" };
        session.report(None, Stage::Preparing, format!("{doing}: {percent}%.{hint}"));
    }
}

fn record(history: &History, happening: &Happening, entry: Entry) -> ActivityRecord {
    let (agent, is_action) = (&history.agent, matches!(happening.event, Event::Acted { .. }));
    ActivityRecord {
        source: format!("log {} {}{}", happening.transaction, happening.index, history.mark()),
        agent: Some(agent.id),
        block: Some(happening.block),
        kind: if is_action { ActivityKind::Action } else { ActivityKind::Order },
        transaction: Some(happening.transaction),
        ..entry.record(&agent.network, happening.at)
    }
}

fn stops_of(readings: &[Underway<'_>]) -> BTreeSet<Address> {
    let deployments = BTreeSet::from_iter(readings.iter().map(|reading| reading.history.agent.deployment));
    deployments.into_iter().filter_map(|deployment| deployment.contracts().ok()?.stops()).collect()
}
