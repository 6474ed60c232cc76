//! An open stretch while it is read: what its rows add up to so far, and which blocks it still wants.

use aegis_store::journal::{ActivityRecord, Journal};
use jiff::Timestamp;

use super::audit::Audit;
use super::blocks::Blocks;
use super::coverage::{Shortfall, Stretch};
use super::history::History;
use super::tally::Found;
use crate::Order;
use crate::error::Result;
use crate::link::Link;

/// With no more pages than this left, a stretch is read to its start even once the counters are explained.
const CHEAP_PAGES: u64 = 4;

/// The rounds of a pass, in order.
#[derive(Clone, Debug, Eq, PartialEq)]
pub(super) enum Round {
    /// The blocks of this computer's own orders, which may explain everything at once.
    Orders,
    Unread,
    /// What the counters still don't confirm, from this host.
    Again(String),
}

#[derive(Debug)]
pub(super) struct OpenStretch {
    pub(super) stretch: Stretch,
    pub(super) found: Found,
    audit: Audit,
    /// Where this computer's orders were mined.
    orders: Blocks,
    /// Those of them that withdraw, which no counter shows.
    withdrawals: Blocks,
}

impl OpenStretch {
    pub(super) async fn new(journal: &Journal, history: &History, stretch: Stretch) -> Result<Self> {
        // This computer's own rows carry its clock's time, which may be on either side of the chain's.
        let since = if stretch.start.tally.is_some() { stretch.start.at } else { Timestamp::UNIX_EPOCH };
        let mut found = history
            .found(journal, stretch.blocks(), (since, stretch.end.block.at.max(stretch.opened)))
            .await?;
        if stretch.start.tally.is_none() {
            history.coverage.iter().flat_map(|it| &it.inherited).for_each(|former| found.inherit(former));
        }
        let mut steps = journal.order_blocks(history.agent.id, stretch.start.block).await?;
        steps.retain(|(block, _)| stretch.blocks().contains(block));
        let withdrawals =
            steps.iter().filter(|(_, kind)| kind == Order::WITHDRAW).map(|&(block, _)| block..=block);
        let withdrawals = withdrawals.collect();
        let orders = steps.iter().map(|&(block, _)| block).chain(history.created_block);
        let orders = orders.map(|block| block..=block).collect();
        let mut task = Self { stretch, found, audit: Audit::default(), orders, withdrawals };
        task.add(&[]);
        Ok(task)
    }

    pub(super) fn add(&mut self, rows: &[&ActivityRecord]) {
        let stretch = &mut self.stretch;
        let ours = rows.iter().filter(|row| row.block.is_some_and(|block| stretch.blocks().contains(&block)));
        ours.for_each(|row| self.found.add(row));
        if let Some(created) = self.found.created {
            (stretch.start.block, stretch.start.is_guess) = (created, false);
            stretch.unread = stretch.unread.within(&stretch.blocks().into());
        }
        self.audit = Audit::of(stretch.start.tally.as_ref(), &stretch.end.tally, &self.found);
    }

    /// `width` is how many blocks a page may have.
    pub(super) fn wants(&self, round: &Round, width: u64) -> Blocks {
        let Stretch { unread, read, .. } = &self.stretch;
        let is_cheap =
            unread.hull().is_none_or(|it| it.end() - it.start() < width.saturating_mul(CHEAP_PAGES));
        match round {
            Round::Orders if is_cheap => Blocks::default(),
            Round::Orders => unread.within(&self.orders),
            Round::Unread if is_cheap => unread.clone(),
            Round::Unread => self.needs(),
            Round::Again(_) if self.audit.confirms() => Blocks::default(),
            Round::Again(host) => {
                // While a part can't be read at all, that is most likely where the rest is.
                let blocks = if unread.is_empty() { self.stretch.blocks() } else { self.stretch.tail() };
                Blocks::from(blocks).without(unread).without(read.get(host).unwrap_or(&Blocks::default()))
            }
        }
    }

    /// The unread blocks that the counters don't vouch for.
    pub(super) fn needs(&self) -> Blocks {
        if !self.audit.confirms() || self.audit.doubt || self.stretch.read_all {
            return self.stretch.unread.clone();
        }
        let uncounted = self.audit.uncounted_through.map(|last| 0..=last);
        self.stretch.unread.within(&self.withdrawals.ranges().chain(uncounted).collect())
    }

    pub(super) fn is_whole(&self) -> bool {
        self.audit.confirms() && self.needs().is_empty()
    }

    /// Whether an index that lags could be hiding something that no counter would miss.
    pub(super) fn must_settle(&self) -> bool {
        let has_no_row = |block| !self.found.withdrawal_blocks.contains(&block);
        !self.stretch.has_settled && (self.audit.doubt || self.withdrawals.ranges().flatten().any(has_no_row))
    }

    pub(super) async fn note_shortfall(&mut self, link: &mut Link) -> Result<()> {
        let (audit, mut amounts) = (&self.audit, [Vec::new(), Vec::new()]);
        for (sums, amounts) in [&audit.spent, &audit.withdrawn].into_iter().zip(&mut amounts) {
            for (&asset, &units) in sums {
                amounts.push(link.amount(asset, units).await?);
            }
        }
        let [spent, withdrawn] = amounts;
        self.stretch.shortfall = Shortfall {
            is_none: self.is_whole(),
            creation: audit.lacks_creation,
            orders: audit.orders,
            calls: audit.calls,
            spent,
            withdrawn,
            surplus: audit.surplus,
            spending_unsure: audit.spending_unsure,
        };
        Ok(())
    }
}
