//! The activity of accounts that emit none of our events: the tokens that leave them, in one pass for a network.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use aegis_chain::{Block, Error as ChainError, LogPage, LogPager};
use aegis_store::journal::{ActivityKind, ActivityQuery, ActivityRecord};
use alloy::primitives::Address;
use alloy::rpc::types::Filter;
use alloy::sol;
use alloy::sol_types::SolEvent;
use futures_util::future::join_all;
use jiff::{SignedDuration, Timestamp};
use tokio::time::sleep;

use super::blocks::Blocks;
use super::coverage::Cause;
use super::index::{ACCOUNTS_PER_FILTER, BETWEEN_TURNS, TURN};
use super::ledger::Ledger;
use super::{Books, Effort};
use crate::Stage;
use crate::agent::Agent;
use crate::entry::Entry;
use crate::error::{Failure, Result};
use crate::link::{Link, listed_assets};
use crate::session::wait_for_lock;

/// Nothing cheaper than its logs shows that such an account was quiet, so unasked they are read this seldom.
const UNASKED_EVERY: SignedDuration = SignedDuration::from_secs(30);

sol! {
    event Transfer(address indexed from, address indexed to, uint256 units);
}

type Open = (Agent, Ledger);

impl Books {
    /// One agent or all, if they leave a trail. Each has no ledger until its first look.
    pub(super) async fn ledgers(&self, agent: Option<&str>) -> Result<Vec<(Agent, Option<Ledger>)>> {
        let mut agents = match agent {
            Some(name) => vec![self.records.any_agent(name).await?],
            None => self.records.all_agents().await?,
        };
        agents.retain(|agent| agent.last_read.is_some() && self.accounts.of(agent.kind).leaves_trail());
        if agents.is_empty() {
            return Ok(Vec::new());
        }
        let stored = self.records.journal().await?.histories().await?;
        let ledger = |agent: &Agent| serde_json::from_str(stored.get(&agent.id)?.coverage.as_ref()?).ok();
        Ok(agents.into_iter().map(|agent| (ledger(&agent), agent)).map(|(it, agent)| (agent, it)).collect())
    }

    /// Returns whether it got to the end.
    pub(crate) async fn index_transfers(
        &self,
        network: &str,
        agent: Option<&str>,
        effort: Effort<'_>,
    ) -> Result<bool> {
        let began = Instant::now();
        while self.ledgers(agent).await?.iter().any(|(agent, _)| agent.network == network) {
            if self.take_turn(network, agent, effort.is_asked).await? {
                break;
            }
            sleep(BETWEEN_TURNS).await;
            if effort.limit.is_some_and(|limit| began.elapsed() >= limit) {
                return Ok(false);
            }
            if let Some(session) = effort.session {
                let news =
                    format!("Reading transfers on {network}, newest first. If you stop, nothing is lost.");
                session.report(None, Stage::Preparing, news);
            }
        }
        Ok(true)
    }

    async fn take_turn(&self, network: &str, agent: Option<&str>, is_asked: bool) -> Result<bool> {
        let _lock = wait_for_lock(&self.dir, &format!("the transfers on {network}")).await?;
        let mut ledgers = self.ledgers(agent).await?;
        ledgers.retain(|(agent, _)| agent.network == network);
        let can_wait = |it: &Ledger| {
            it.is_at_rest() && Timestamp::now().duration_since(it.looked_at).abs() < UNASKED_EVERY
        };
        if !is_asked && ledgers.iter().all(|(_, ledger)| ledger.as_ref().is_some_and(can_wait)) {
            return Ok(true);
        }
        let mut link = self.networks.reach(network).await?;
        let (head, mut pager) = (link.rpc.latest_block().await?, link.rpc.log_pager());
        let opening = ledgers.into_iter().map(|it| self.open(link.clone(), it, head, pager.width(None)));
        let (mut open, mut outcome) = (Vec::new(), Ok(true));
        // One agent that can't be read holds up no other.
        for opened in join_all(opening).await {
            match opened {
                Ok(opened) => open.push(opened),
                Err(error) => outcome = Err(error),
            }
        }
        for group in open.chunks_mut(ACCOUNTS_PER_FILTER) {
            let is_done = self.read_transfers(&mut link, &mut pager, group).await?;
            outcome = outcome.map(|all| all && is_done);
        }
        outcome
    }

    async fn open(
        &self,
        mut link: Link,
        (agent, ledger): (Agent, Option<Ledger>),
        head: Block,
        width: u64,
    ) -> Result<Open> {
        let trail = self.accounts.of(agent.kind).trail(&agent, &mut link).await?;
        let mut ledger = match ledger {
            Some(mut ledger) => ledger.extend(&link.rpc, head, width).await.map(|()| ledger)?,
            None => Ledger::begin(self.records.journal().await?, &link.rpc, &agent, head).await?,
        };
        ledger.tokens.extend(listed_assets(link.catalog()).map(|asset| asset.address).chain(trail.tokens));
        ledger.tokens.remove(&Address::ZERO);
        ledger.looked_at = Timestamp::now();
        // A filter with no address would ask for every contract's logs.
        if ledger.tokens.is_empty() {
            ledger.unread = Blocks::default();
        }
        Ok((agent, ledger))
    }

    /// Newest first, for one turn. What no RPC can give is a gap, and no error.
    async fn read_transfers(&self, link: &mut Link, pager: &mut LogPager, open: &mut [Open]) -> Result<bool> {
        let tokens: BTreeSet<_> = open.iter().flat_map(|(_, ledger)| ledger.tokens.iter().copied()).collect();
        let senders: Vec<_> = open.iter().map(|(agent, _)| agent.account.into_word()).collect();
        let filter = Filter::new().address(Vec::from_iter(tokens));
        let filter = filter.event_signature(Transfer::SIGNATURE_HASH).topic1(senders);
        let deadline = Instant::now() + TURN;
        let (cause, outcome) = loop {
            let unread: Blocks = open.iter().flat_map(|(_, ledger)| ledger.unread.ranges()).collect();
            let Some(blocks) = unread.ranges().last() else { break (None, Ok(true)) };
            if Instant::now() >= deadline {
                break (None, Ok(false));
            }
            let page = match pager.newest(&filter, blocks, None).await {
                Ok(page) => page,
                Err(ChainError::Pruned { .. }) => break (Some(Cause::Pruned(None)), Ok(true)),
                Err(error) if error.refuses_logs() => break (Some(Cause::NoLogs), Ok(true)),
                Err(error) => break (Some(Cause::Failed(error.to_string())), Err(Failure::from(error))),
            };
            let mut rows = Vec::new();
            for (agent, ledger) in open.iter_mut() {
                rows.extend(self.rows_of(link, &page, agent, ledger).await?);
                ledger.unread.remove(&page.blocks);
            }
            self.save_ledgers(open, &rows).await?;
        };
        for (_, ledger) in open.iter_mut() {
            ledger.pause(&link.rpc, cause.clone()).await;
        }
        self.save_ledgers(open, &[]).await.and(outcome)
    }

    async fn save_ledgers(&self, open: &mut [Open], rows: &[ActivityRecord]) -> Result<()> {
        let changes =
            open.iter_mut().map(|(agent, ledger)| ledger.change(agent)).collect::<Result<Vec<_>>>()?;
        Ok(self.records.journal().await?.save_histories(&changes, rows).await.map(drop)?)
    }

    async fn rows_of(
        &self,
        link: &mut Link,
        page: &LogPage,
        agent: &Agent,
        ledger: &Ledger,
    ) -> Result<Vec<ActivityRecord>> {
        let logs = page.logs.iter().filter(|log| ledger.tokens.contains(&log.address()));
        let transfers = logs.filter_map(|log| Some((log, Transfer::decode_log_data(log.data()).ok()?)));
        // Anyone can make a token log a transfer of nothing from any account, to plant a look-alike payee.
        let transfers: Vec<_> =
            transfers.filter(|(_, it)| it.from == agent.account && !it.units.is_zero()).collect();
        if transfers.is_empty() {
            return Ok(Vec::new());
        }
        let orders =
            ActivityQuery { agent: Some(agent.id), kind: Some(ActivityKind::Order), ..Default::default() };
        let orders = self.records.all_activity(orders).await?.into_iter().map(|(_, row)| row);
        let ours: BTreeSet<_> =
            orders.filter(|it| it.block.is_none()).filter_map(|it| it.transaction).collect();

        let (mut rows, mut times) = (Vec::new(), BTreeMap::new());
        for (log, Transfer { to, units, .. }) in transfers {
            let (Some(block), Some(transaction), Some(index)) =
                (log.block_number, log.transaction_hash, log.log_index)
            else {
                return Err(ChainError::Nonsense("eth_getLogs").into());
            };
            let (is_ours, is_home) = (ours.contains(&transaction), to == agent.owner);
            // The order has a row of its own.
            if is_ours && is_home || !ledger.covers(block) {
                continue;
            }
            let given = log.block_timestamp.and_then(|at| Timestamp::from_second(at.try_into().ok()?).ok());
            let at = match given.filter(|at| at.as_second() > 0).or(times.get(&block).copied()) {
                Some(at) => at,
                None => *times.entry(block).or_insert(link.rpc.block(block).await?.at),
            };
            let amount = link.amount(log.address(), units).await?;
            let (kind, what, text) = match (is_ours, is_home) {
                (_, true) => (ActivityKind::Order, "withdraw", format!("{amount} went back to")),
                (true, _) => (ActivityKind::Order, "fee", format!("along with your order, {amount} went to")),
                _ => (ActivityKind::Action, "pay", format!("sent {amount} to")),
            };
            rows.push(ActivityRecord {
                source: format!("log {transaction} {index}"),
                agent: Some(agent.id),
                block: Some(block),
                kind,
                transaction: Some(transaction),
                ..Entry::new(what, text).with(to).of(amount).record(&agent.network, at)
            });
        }
        Ok(rows)
    }
}
