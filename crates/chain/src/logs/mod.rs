//! Logs a page at a time, from whichever RPC gives the most at once.

mod reach;
#[cfg(test)]
mod tests;
mod width;

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use alloy::rpc::types::{Filter, Log};

pub use self::reach::LogReach;
use self::width::Width;
use crate::{Error, Rpc};

const METHOD: &str = "eth_getLogs";

/// One RPC's answer for `blocks`. An RPC whose index lags, or that has pruned them, may leave logs out and not say so.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LogPage {
    pub host: String,
    pub blocks: RangeInclusive<u64>,
    /// Oldest first.
    pub logs: Vec<Log>,
}

#[derive(Debug)]
pub struct LogPager {
    sources: Vec<Source>,
}

#[derive(Debug)]
struct Source {
    node: Rpc,
    /// It has said that it no longer has this block, and so none before it.
    pruned_through: Option<u64>,
    /// It isn't asked again, so that an RPC which hangs is waited for once.
    failure: Option<Error>,
}

/// The end of a range that a page is taken from.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
enum End {
    Oldest,
    Newest,
}

impl End {
    /// At least one block, and at most `count`.
    fn take(self, count: u64, blocks: &RangeInclusive<u64>) -> RangeInclusive<u64> {
        let (first, last, more) = (*blocks.start(), *blocks.end(), count.saturating_sub(1));
        match self {
            Self::Oldest => first..=first.saturating_add(more).min(last),
            Self::Newest => last.saturating_sub(more).max(first)..=last,
        }
    }
}

fn count(blocks: &RangeInclusive<u64>) -> u64 {
    blocks.end().saturating_sub(*blocks.start()).saturating_add(1)
}

impl Rpc {
    pub fn log_pager(&self) -> LogPager {
        LogPager { sources: self.each_node().map(Source::new).collect() }
    }
}

impl LogPager {
    /// The newest of `blocks` that an RPC gives at once. With `host`, no other RPC is asked.
    pub async fn newest(
        &mut self,
        filter: &Filter,
        blocks: RangeInclusive<u64>,
        host: Option<&str>,
    ) -> Result<LogPage, Error> {
        self.page(filter, blocks, End::Newest, host).await
    }

    /// The oldest of `blocks` that an RPC gives at once.
    pub async fn oldest(&mut self, filter: &Filter, blocks: RangeInclusive<u64>) -> Result<LogPage, Error> {
        self.page(filter, blocks, End::Oldest, None).await
    }

    /// In the owner's order of preference.
    pub fn hosts(&self) -> Vec<String> {
        self.sources.iter().map(|source| source.node.host()).collect()
    }

    /// Whether every RPC has turned out to serve no logs.
    pub fn is_refused(&self) -> bool {
        self.sources.iter().all(|source| source.failure.as_ref().is_some_and(Error::refuses_logs))
    }

    /// How many blocks the next page may have, from `host` or from any RPC.
    pub fn width(&self, host: Option<&str>) -> u64 {
        let usable = self.sources.iter().filter(|source| source.failure.is_none() && source.is(host));
        let first =
            usable.map(|source| Width::of(&source.node, |width| (width.rank(), width.blocks()))).max();
        first.map_or(1, |(_, blocks)| blocks)
    }

    async fn page(
        &mut self,
        filter: &Filter,
        blocks: RangeInclusive<u64>,
        end: End,
        host: Option<&str>,
    ) -> Result<LogPage, Error> {
        let mut sources: Vec<_> = self.sources.iter_mut().filter(|source| source.is(host)).collect();
        sources.sort_by_cached_key(|source| Reverse(Width::of(&source.node, |width| width.rank())));
        // No RPC is waited for while another would answer at once.
        let mut errors = Vec::new();
        for hasty in [true, false].into_iter().skip(usize::from(sources.len() < 2)) {
            errors.clear();
            for source in &mut sources {
                match source.page_in_manner(filter, blocks.clone(), end, hasty).await {
                    Ok(page) => return Ok(page),
                    Err(error) => errors.push(error),
                }
            }
        }
        // That one RPC serves no logs matters least when another would have.
        let telling = errors.into_iter().min_by_key(|error| match error {
            Error::Pruned { .. } => 0,
            error if error.refuses_logs() => 2,
            _ => 1,
        });
        Err(telling.unwrap_or_else(|| Error::BadUrl("the network has no RPC".into())))
    }
}

impl Error {
    /// For an error from a [`LogPager`]: whether the RPC gives no logs, however few are asked for.
    pub fn refuses_logs(&self) -> bool {
        match self {
            Self::Refused { message, .. } => !message.starts_with("HTTP status 5"),
            error => matches!(error, Self::Unsupported { .. } | Self::TooWide { .. }),
        }
    }
}

impl Source {
    fn new(node: Rpc) -> Self {
        Self { node, pruned_through: None, failure: None }
    }

    fn is(&self, host: Option<&str>) -> bool {
        host.is_none_or(|host| host == self.node.host())
    }

    async fn page(
        &mut self,
        filter: &Filter,
        blocks: RangeInclusive<u64>,
        end: End,
    ) -> Result<LogPage, Error> {
        self.page_in_manner(filter, blocks, end, false).await
    }

    async fn page_in_manner(
        &mut self,
        filter: &Filter,
        blocks: RangeInclusive<u64>,
        end: End,
        hasty: bool,
    ) -> Result<LogPage, Error> {
        if let Some(failure) = &self.failure {
            return Err(failure.clone());
        }
        let node = if hasty { self.node.hasty() } else { self.node.clone() };
        let page = self.negotiate(&node, filter, blocks, end).await;
        let may_pass = |error: &&Error| match error {
            Error::Throttled { .. } | Error::Behind { .. } => hasty,
            Error::Refused { .. } => hasty && !error.refuses_logs(),
            _ => matches!(error, Error::Pruned { .. }),
        };
        self.failure = page.as_ref().err().filter(|error| !may_pass(error)).cloned();
        if let Some(failure) = &self.failure {
            Width::of(&self.node, |width| width.failed(failure.refuses_logs()));
        }
        page
    }

    /// Asks for less until it is given.
    async fn negotiate(
        &mut self,
        node: &Rpc,
        filter: &Filter,
        blocks: RangeInclusive<u64>,
        end: End,
    ) -> Result<LogPage, Error> {
        let (edge, mut serves) = (end.take(1, &blocks), false);
        loop {
            let mut asked = end.take(Width::of(&self.node, |width| width.blocks()), &blocks);
            if let Some(pruned) = self.pruned_through.filter(|pruned| pruned >= asked.start()) {
                if pruned >= *edge.start() {
                    return Err(Error::Pruned { host: self.node.host() });
                }
                // Halving finds where its history starts.
                asked = end.take((asked.end() - pruned).div_ceil(2), &blocks);
            }
            let error = match self.ask(node, filter, &asked).await {
                Ok(logs) => {
                    Width::of(&self.node, |width| width.served(count(&asked)));
                    return Ok(LogPage { host: self.node.host(), blocks: asked, logs });
                }
                Err(error) => error,
            };
            // One block tells an RPC that has nothing to give from one that was asked for too much.
            let is_unclear = matches!(error, Error::Pruned { .. } | Error::Refused { .. });
            if is_unclear && !serves && asked != edge {
                self.ask(node, filter, &edge).await?;
                serves = true;
            }
            let narrowed = match &error {
                Error::Pruned { .. } => true,
                Error::TooWide { message, .. } | Error::Refused { message, .. } => {
                    Width::of(&self.node, |width| width.refused(&asked, message))
                }
                Error::Unreachable { .. } => Width::of(&self.node, |width| width.timed_out(count(&asked))),
                _ => false,
            };
            if !narrowed {
                return Err(error);
            }
        }
    }

    async fn ask(
        &mut self,
        node: &Rpc,
        filter: &Filter,
        blocks: &RangeInclusive<u64>,
    ) -> Result<Vec<Log>, Error> {
        let filter = filter.clone().from_block(*blocks.start()).to_block(*blocks.end());
        let answer = node.request::<_, Vec<Log>>(METHOD, (filter,)).await;
        if let Err(Error::Pruned { .. }) = answer {
            self.pruned_through = self.pruned_through.max(Some(*blocks.start()));
        }
        let mut logs = answer?;
        logs.retain(|log| !log.removed);
        if !logs.iter().all(|log| log.block_number.is_some_and(|block| blocks.contains(&block))) {
            return Err(Error::Nonsense(METHOD));
        }
        logs.sort_by_key(|log| (log.block_number, log.log_index));
        Ok(logs)
    }
}
