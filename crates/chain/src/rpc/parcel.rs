//! Gathers what a caller asks at once, as by `join!`, into one request.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use alloy::eips::BlockId;
use alloy::primitives::{Bytes, U64};
use alloy::sol_types::SolCall;
use tokio::sync::OnceCell;
use tokio::time::Instant;

use super::question::{Answer, Question};
use super::reader::{self, Read};
use super::{Manner, NO_PARAMS, Rpc, lock};
use crate::Error;
use crate::abi::{Erc20, GasPriceOracle};

/// A head that was read longer ago than this is read again.
const HEAD_LASTS: Duration = Duration::from_secs(1);
const MISSING: Error = Error::Nonsense("a batch");

#[derive(Debug, Default)]
pub(super) struct Outbox {
    open: Mutex<Arc<Parcel>>,
    /// Answers that are good for as long as this lives.
    constants: Mutex<HashMap<Read, Bytes>>,
    /// Spares the next parcel a request.
    head: Mutex<Option<(u64, Instant)>>,
}

#[derive(Debug, Default)]
struct Parcel {
    contents: Mutex<Contents>,
    callers: AtomicUsize,
    delivery: OnceCell<Result<Delivery, Error>>,
}

#[derive(Clone, Debug, Default)]
struct Contents {
    questions: Vec<Question>,
    reads: Vec<(Read, BlockId)>,
}

/// In the order of the contents.
#[derive(Debug)]
struct Delivery {
    answers: Vec<Answer>,
    results: Vec<Result<Bytes, Error>>,
}

impl Outbox {
    pub(super) fn saw_head(&self, number: u64) {
        *lock(&self.head) = Some((number, Instant::now()));
    }
}

impl Rpc {
    pub(super) async fn ask(&self, question: Question) -> Answer {
        if !question.is_light() || self.manner == Manner::Urgent {
            return Box::pin(self.settle_one(question)).await;
        }
        let same = |other: &Question| (other.method, &other.params) == (question.method, &question.params);
        let (parcel, index) = self.pack(|contents| place(&mut contents.questions, same, question.clone()));
        self.send(&parcel).await?.answers.get(index).cloned().unwrap_or(Err(MISSING))
    }

    pub(super) async fn read(&self, read: Read, block: BlockId) -> Result<Bytes, Error> {
        if let Some(known) = lock(&self.outbox.constants).get(&read) {
            return Ok(known.clone());
        }
        if self.manner == Manner::Urgent {
            return read.result(&self.ask(read.alone(block)?).await?);
        }
        let item = (read.clone(), block);
        let (parcel, index) =
            self.pack(|contents| place(&mut contents.reads, |it| *it == item, item.clone()));
        let result = self.send(&parcel).await?.results.get(index).cloned().unwrap_or(Err(MISSING))?;
        if is_constant(&read) && !result.is_empty() {
            lock(&self.outbox.constants).insert(read, result.clone());
        }
        Ok(result)
    }

    fn pack(&self, add: impl FnOnce(&mut Contents) -> usize) -> (Arc<Parcel>, usize) {
        let open = lock(&self.outbox.open);
        open.callers.fetch_add(1, Ordering::Relaxed);
        (open.clone(), add(&mut lock(&open.contents)))
    }

    /// The first of a parcel's callers to come back sends it. If that one is cancelled, the next does.
    async fn send<'a>(&self, parcel: &'a Arc<Parcel>) -> Result<&'a Delivery, Error> {
        // Futures that are joined with this one add their part meanwhile. Many of them take several turns, and
        // `join!` varies their order, so one quiet turn proves nothing.
        let (mut callers, mut quiet_turns) = (parcel.callers.load(Ordering::Relaxed), 0);
        while quiet_turns < 2 {
            tokio::task::yield_now().await;
            let now = parcel.callers.load(Ordering::Relaxed);
            (callers, quiet_turns) = (now, if now == callers { quiet_turns + 1 } else { 0 });
        }
        let deliver = || {
            let mut open = lock(&self.outbox.open);
            if Arc::ptr_eq(&open, parcel) {
                *open = Arc::default();
            }
            let contents = lock(&parcel.contents).clone();
            Box::pin(self.deliver(contents))
        };
        parcel.delivery.get_or_init(deliver).await.as_ref().map_err(Error::clone)
    }

    async fn deliver(&self, contents: Contents) -> Result<Delivery, Error> {
        let reads_latest = contents.questions.iter().any(Question::reads_latest)
            || contents.reads.iter().any(|(_, block)| block.is_latest());
        let pin = if reads_latest { self.pin().await? } else { None };
        let delivery = self.deliver_at(contents.clone(), pin).await?;
        let errors = delivery.answers.iter().filter_map(|it| it.as_ref().err());
        let mut errors = errors.chain(delivery.results.iter().filter_map(|it| it.as_ref().err()));
        // A fast chain's node can drop a block's state while a read of it waits out a rate limit.
        if pin.is_some() && errors.any(|error| matches!(error, Error::Pruned { .. })) {
            return self.deliver_at(contents, self.pin().await?).await;
        }
        Ok(delivery)
    }

    async fn deliver_at(
        &self,
        Contents { mut questions, reads }: Contents,
        pin: Option<u64>,
    ) -> Result<Delivery, Error> {
        if let Some(block) = pin {
            questions.iter_mut().for_each(|question| question.pin(block));
        }
        let pinned = |block: BlockId| pin.filter(|_| block.is_latest()).map_or(block, BlockId::number);
        let reads: Vec<_> = reads.iter().map(|(read, block)| (read, pinned(*block))).collect();

        let mut results = vec![None; reads.len()];
        let groups = self.groups(&reads);
        let answers = self.read_groups(questions, &groups, &mut results).await?;
        // Alone, a call that failed says why, and has all the gas.
        let failed = reads.iter().zip(&results).enumerate().filter(|(_, (_, result))| result.is_none());
        let again: Vec<_> =
            failed.map(|(index, (&(read, block), _))| Group::of(index, read, block)).collect();
        self.read_groups(Vec::new(), &again, &mut results).await?;
        Ok(Delivery { answers, results: results.into_iter().map(|it| it.unwrap_or(Err(MISSING))).collect() })
    }

    /// The block that stands for "latest", while a node may still be behind our last transaction.
    async fn pin(&self) -> Result<Option<u64>, Error> {
        let Some(floor) = self.floor().filter(|_| self.manner == Manner::Patient) else { return Ok(None) };
        let seen =
            lock(&self.outbox.head).take().filter(|(head, at)| *head >= floor && at.elapsed() < HEAD_LASTS);
        if let Some((head, _)) = seen {
            return Ok(Some(head));
        }
        let question =
            Question { at_least: Some(floor), ..Question::new::<U64>("eth_blockNumber", NO_PARAMS)? };
        let head = self.settle_one(question).await?;
        Ok(Some(serde_json::from_str::<U64>(head.get()).map_err(|_| MISSING)?.to()))
    }

    fn groups<'a>(&self, reads: &[(&'a Read, BlockId)]) -> Vec<Group<'a>> {
        // Public RPCs limit `eth_call` most, so a few balances or codes don't become one.
        let worth_it = reads.len() > 4 || reads.iter().any(|(read, _)| matches!(read, Read::Call(..)));
        let merges = worth_it && !self.nodes.iter().all(|node| node.lacks(reader::SKILL));
        let mut groups = Vec::<Group<'_>>::new();
        for (index, &(read, block)) in reads.iter().enumerate() {
            let has_room = |group: &&mut Group<'_>| {
                let both_can = group.reads.first().into_iter().chain([&read]).all(|it| it.can_share_a_call());
                merges
                    && both_can
                    && group.block == block
                    && group.size + read.size() <= reader::BYTES_PER_CALL
            };
            match groups.iter_mut().find(has_room) {
                Some(group) => group.add(index, read),
                None => groups.push(Group::of(index, read, block)),
            }
        }
        groups
    }

    /// Fills in what the groups' reads gave, and returns the answers to the `questions` that went along.
    async fn read_groups(
        &self,
        mut questions: Vec<Question>,
        groups: &[Group<'_>],
        results: &mut [Option<Result<Bytes, Error>>],
    ) -> Result<Vec<Answer>, Error> {
        let others = questions.len();
        for group in groups {
            questions.push(match group.reads.as_slice() {
                [read] => read.alone(group.block)?,
                reads => reader::together(reads, group.block)?,
            });
        }
        let mut answers = self.settle(&questions).await;
        for (group, answer) in groups.iter().zip(answers.split_off(others)) {
            let outcomes = match (group.reads.as_slice(), answer) {
                ([read], answer) => vec![Some(answer.and_then(|answer| read.result(&answer)))],
                (reads, Ok(answer)) => {
                    reader::results(reads, &answer).into_iter().map(|it| it.map(Ok)).collect()
                }
                (reads, Err(error)) if would_fail_alone(&error) => vec![Some(Err(error)); reads.len()],
                (_, Err(_)) => Vec::new(),
            };
            for (&index, outcome) in group.indices.iter().zip(outcomes) {
                results.get_mut(index).into_iter().for_each(|result| result.clone_from(&outcome));
            }
        }
        Ok(answers)
    }
}

/// Reads that make one call, with their places in the parcel.
#[derive(Debug)]
struct Group<'a> {
    block: BlockId,
    reads: Vec<&'a Read>,
    indices: Vec<usize>,
    size: usize,
}

impl<'a> Group<'a> {
    fn of(index: usize, read: &'a Read, block: BlockId) -> Self {
        Self { block, reads: vec![read], indices: vec![index], size: read.size() }
    }

    fn add(&mut self, index: usize, read: &'a Read) {
        self.reads.push(read);
        self.indices.push(index);
        self.size += read.size();
    }
}

/// Adds `item` unless one like it is there, and returns its index.
fn place<T>(items: &mut Vec<T>, same: impl Fn(&T) -> bool, item: T) -> usize {
    items.iter().position(same).unwrap_or_else(|| {
        items.push(item);
        items.len() - 1
    })
}

/// A token's name doesn't change, and a rollup's fees change less during an order than is allowed for them.
fn is_constant(read: &Read) -> bool {
    let selectors = [
        Erc20::decimalsCall::SELECTOR,
        Erc20::symbolCall::SELECTOR,
        GasPriceOracle::getL1FeeUpperBoundCall::SELECTOR,
        GasPriceOracle::getOperatorFeeCall::SELECTOR,
    ];
    matches!(read, Read::Call(_, data) if selectors.iter().any(|selector| data.starts_with(selector)))
}

fn would_fail_alone(error: &Error) -> bool {
    matches!(
        error,
        Error::Throttled { .. }
            | Error::Unreachable { .. }
            | Error::WrongChain { .. }
            | Error::Behind { .. }
            | Error::Pruned { .. }
    )
}
