//! Keeps the stored activity up with the chain: a look at each network's accounts, then the logs that it calls for.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use aegis_chain::{Block, Sought};
use futures_util::future::join_all;
use jiff::{SignedDuration, Timestamp};
use tokio::time::sleep;

use super::Books;
use super::coverage::Stretch;
use super::history::History;
use super::pass::Pass;
use super::survey::Survey;
use super::tally::Tally;
use crate::error::Result;
use crate::link::Link;
use crate::session::wait_for_lock;
use crate::{Connection, Session};

/// RPCs cap a filter's addresses at 100, and the stop contract takes one.
pub(super) const ACCOUNTS_PER_FILTER: usize = 99;
/// A long read lets other windows and commands have their turn this often.
pub(super) const TURN: Duration = Duration::from_secs(10);
/// Long enough for one that waits to take the lock.
pub(super) const BETWEEN_TURNS: Duration = Duration::from_millis(150);
/// That nothing happened is written down no more often than this.
const NOTE_QUIET_EVERY: SignedDuration = SignedDuration::from_mins(5);

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Effort<'a> {
    /// The owner asked, so gaps are tried again at once, and a recent read of the accounts won't do.
    pub(crate) is_asked: bool,
    /// After this long, no other turn is begun.
    pub(crate) limit: Option<Duration>,
    pub(crate) session: Option<&'a Session>,
}

impl Books {
    pub(crate) async fn index_activity(&self, agent: Option<&str>) -> Result<()> {
        self.index(agent, Effort::default()).await.map(drop)
    }

    pub(crate) async fn read_history(&self, agent: Option<&str>, session: &Session) -> Result<()> {
        let effort = Effort { is_asked: true, limit: None, session: Some(session) };
        session.unless_cancelled(self.index(agent, effort)).await.map(drop)
    }

    pub(crate) async fn catch_up(&self, agent: Option<&str>, retry: bool) -> Result<bool> {
        self.index(agent, Effort { is_asked: retry, limit: Some(Duration::ZERO), session: None }).await
    }

    pub(crate) async fn connection(&self, agent: &str) -> Result<Connection> {
        self.catch_up(Some(agent), false).await?;
        self.connections.connection_of(agent).await
    }

    pub(crate) async fn index(&self, agent: Option<&str>, effort: Effort<'_>) -> Result<bool> {
        let (histories, ledgers) = (self.histories(agent).await?, self.ledgers(agent).await?);
        let agents = histories.iter().map(|it| &it.agent).chain(ledgers.iter().map(|(agent, _)| agent));
        let networks: BTreeSet<_> = agents.map(|agent| agent.network.as_str()).collect();
        let passes = networks.into_iter().map(|network| Box::pin(self.index_network(network, agent, effort)));
        join_all(passes).await.into_iter().try_fold(true, |all, done| Ok(done? && all))
    }

    pub(super) async fn histories(&self, agent: Option<&str>) -> Result<Vec<History>> {
        let journal = self.records.journal().await?;
        let agents = match agent {
            Some(name) => vec![self.records.any_agent(name).await?],
            None => self.records.own_agents().await?,
        };
        History::of_all(journal, agents).await
    }

    pub(crate) async fn index_network(
        &self,
        network: &str,
        agent: Option<&str>,
        effort: Effort<'_>,
    ) -> Result<bool> {
        let (events, transfers) = tokio::join!(
            Box::pin(self.index_events(network, agent, effort)),
            Box::pin(self.index_transfers(network, agent, effort))
        );
        Ok(events? & transfers?)
    }

    async fn index_events(&self, network: &str, agent: Option<&str>, effort: Effort<'_>) -> Result<bool> {
        if !self.histories(agent).await?.iter().any(|history| history.agent.network == network) {
            return Ok(true);
        }
        let (journal, began) = (self.records.journal().await?, Instant::now());
        let mut pass = Pass::new(journal, self.networks.unchecked_link(network)?, effort.session);
        let (what, mut is_first_turn) = (format!("the history of {}", pass.link.network.label), true);
        loop {
            let lock = match effort.session.filter(|_| is_first_turn) {
                Some(session) => session.lock(&self.dir, &what).await?,
                None => wait_for_lock(&self.dir, &what).await?,
            };
            let mut histories = self.histories(agent).await?;
            histories.retain(|history| history.agent.network == network);
            if std::mem::take(&mut is_first_turn) {
                self.take_stock(&pass.link, &mut histories, effort.is_asked).await?;
            }
            let (deadline, mut is_done) = (Instant::now() + TURN, true);
            let mut with_work: Vec<_> = histories.iter_mut().filter(|history| history.has_work()).collect();
            while is_done && !with_work.is_empty() {
                let group = with_work.drain(..with_work.len().min(ACCOUNTS_PER_FILTER)).collect();
                is_done = pass.read(group, deadline).await?;
            }
            drop(lock);
            if is_done && !histories.iter().any(History::has_work) {
                return self.note_acting_keys(&histories).await.map(|()| true);
            }
            sleep(BETWEEN_TURNS).await;
            if effort.limit.is_some_and(|limit| began.elapsed() >= limit) {
                return Ok(false);
            }
        }
    }

    /// Opens a stretch for each account that has changed, and takes up the stalled ones that are due.
    async fn take_stock(&self, link: &Link, histories: &mut [History], is_asked: bool) -> Result<()> {
        let journal = self.records.journal().await?;
        if is_asked || !self.are_quiet(link, histories).await? {
            self.networks.prepare(link).await?;
            let keys = Survey::at_head(journal, link, histories).await?;
            History::save(journal, histories.iter_mut().collect()).await?;
            for (agent, key) in
                histories.iter().zip(keys).filter_map(|(it, key)| Some((&it.agent, key?))).collect::<Vec<_>>()
            {
                self.connections.note_connected(agent, key).await?;
            }
        }
        let (now, hosts) = (Timestamp::now(), link.rpc.log_pager().hosts());
        for history in histories.iter_mut() {
            let Some(coverage) = &mut history.coverage else { continue };
            for stretch in &mut coverage.open {
                let Some(stall) = stretch.stall.as_ref().filter(|_| is_asked || stretch.is_due(now, &hosts))
                else {
                    continue;
                };
                if stretch.start.is_guess && (is_asked || stall.hosts != hosts) {
                    seek_creation(link, stretch).await?;
                }
                // Rows that the counters don't know came from a node on another fork.
                if stretch.shortfall.surplus && history.undone.is_none() {
                    stretch.unread.add(stretch.tail());
                    history.undone = Some(stretch.tail());
                }
                stretch.retry(now, is_asked);
            }
        }
        History::save(journal, histories.iter_mut().filter(|history| history.has_work()).collect()).await
    }

    /// Whether a read that this process has made anyway shows every account as it was at its latest look.
    async fn are_quiet(&self, link: &Link, histories: &mut [History]) -> Result<bool> {
        if histories.iter().any(|history| history.coverage.is_none()) {
            return Ok(false);
        }
        let (journal, look) =
            (self.records.journal().await?, self.looks.recent_states(link.network.name()).await?);
        let mut noted = Vec::new();
        for history in histories {
            let (Some(coverage), Some(state)) = (&history.coverage, look.state(history.agent.account)) else {
                continue;
            };
            if !history.is_quiet(journal, &coverage.tip, &Tally::of(state, link.catalog())).await? {
                return Ok(false);
            }
            if state.at.duration_since(coverage.quiet_until.unwrap_or(coverage.tip.block.at))
                >= NOTE_QUIET_EVERY
            {
                history.coverage.iter_mut().for_each(|coverage| coverage.quiet_until = Some(state.at));
                noted.push(history);
            }
        }
        History::save(journal, noted).await.map(|()| true)
    }

    async fn note_acting_keys(&self, histories: &[History]) -> Result<()> {
        let journal = self.records.journal().await?;
        for History { agent, coverage, .. } in histories.iter().filter(|it| !it.is_former()) {
            // Where a new key's row is missing, an action would be put down to the key before it.
            let lacks_orders = coverage.iter().flat_map(|it| &it.open).any(|it| it.shortfall.orders > 0);
            let key = match agent.connected_at() {
                Some(_) => Some(agent.signer),
                None if lacks_orders => None,
                None => journal.latest_acting_key(agent.id).await?,
            };
            if let Some(key) = key {
                self.connections.note_connected(agent, key).await?;
            }
        }
        Ok(())
    }
}

impl History {
    fn has_work(&self) -> bool {
        self.coverage.iter().flat_map(|coverage| &coverage.open).any(|stretch| stretch.stall.is_none())
    }
}

/// Another RPC may have the blocks that the first search couldn't get.
async fn seek_creation(link: &Link, stretch: &mut Stretch) -> Result<()> {
    let end = stretch.end.block;
    let last = Block { number: end.number, hash: end.hash, at: end.at };
    if let Sought::At(first) = link.rpc.seek_block(stretch.start.at, last).await? {
        stretch.unread.add(first..=stretch.start.block);
        (stretch.start.block, stretch.start.is_guess) = (first, false);
        stretch.unread = stretch.unread.within(&stretch.blocks().into());
    }
    Ok(())
}
