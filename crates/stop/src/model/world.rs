//! The chain behind unreliable nodes, the notes and the clock, and the record by which a run is judged.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};
use std::task::Poll;
use std::time::Duration;

use aegis_chain::{Deployment, Error, Fees, Footing, Prospect};
use alloy::primitives::{Address, B256, U256, keccak256};
use async_trait::async_trait;
use futures_util::future::poll_fn;
use jiff::Timestamp;
use uuid::Uuid;

use super::Dice;
use super::chain::{self, Block, FULL_BALANCE, Transaction, USUAL_FEE, accounts_of, gas_for, has_epochs};
use crate::freeze::{Attempt, Freeze};
use crate::intent::Mark;
use crate::world::{Chain, Clock, Draft, Landing, Memory, Notes, Observation};
use crate::{Intent, OwnerOnHub, lock};

const STEP_MILLIS: i64 = 50;
pub(super) const MOST_LAG: u64 = 2;

#[derive(Debug)]
pub(super) struct World {
    pub(super) seed: u64,
    pub(super) dice: Dice,
    pub(super) chain: chain::Chain,
    pub(super) mines: bool,
    is_calm: bool,
    steps_per_block: u64,
    millis: i64,
    pub(super) intents: Vec<Intent>,
    attempts: Vec<Attempt>,
    pub(super) memory: Memory,
    /// Accounts that were asked to stop, and that the owner hasn't unfrozen since.
    pub(super) owed: BTreeSet<Address>,
    /// Accounts that a stop may still be signed for.
    pub(super) allowed: BTreeSet<Address>,
    /// Unfreezings that the owner has signed and someone holds back, with the version that each names, and whether
    /// no stop was asked for since.
    pub(super) withheld: Vec<(Address, u64, bool)>,
    /// When each account was last frozen in a block that some node could show.
    pub(super) seen_frozen: BTreeMap<Address, Timestamp>,
    pub(super) tally: BTreeMap<&'static str, u64>,
}

impl World {
    pub(super) fn new(seed: u64) -> Self {
        let mut dice = Dice(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) | 1);
        let room = if dice.one_in(5) && seed != 1 { 2 } else { usize::MAX };
        Self {
            seed,
            chain: chain::Chain::new(room),
            mines: true,
            is_calm: false,
            steps_per_block: [4, 20, 60][dice.below(3) as usize],
            millis: 0,
            intents: Vec::new(),
            attempts: Vec::new(),
            memory: Memory::default(),
            owed: BTreeSet::new(),
            allowed: BTreeSet::new(),
            withheld: Vec::new(),
            seen_frozen: BTreeMap::new(),
            tally: BTreeMap::new(),
            dice,
        }
    }

    pub(super) fn now(&self) -> Timestamp {
        Timestamp::from_millisecond(self.millis).unwrap()
    }

    pub(super) fn count(&mut self, what: &'static str) {
        *self.tally.entry(what).or_default() += 1;
    }

    pub(super) fn calm(&mut self) {
        (self.is_calm, self.mines, self.steps_per_block) = (true, true, 10);
        (self.chain.base_fee, self.chain.balance) = (USUAL_FEE, 1_000 * FULL_BALANCE);
    }

    pub(super) fn tick(&mut self) {
        self.millis += STEP_MILLIS;
        if self.mines && self.dice.one_in(self.steps_per_block) {
            self.chain.mine();
        }
        let (now, recent) = (self.now(), self.chain.blocks.iter().rev().take(MOST_LAG as usize + 1));
        let frozen = recent.flat_map(|block| &block.accounts).filter(|(_, it)| it.frozen);
        self.seen_frozen.extend(frozen.map(|(account, _)| (*account, now)));
    }

    /// The newest block of whichever node answers, if one does.
    fn node(&mut self, not_before: u64) -> Result<(u64, &Block), Error> {
        if !self.is_calm && self.dice.one_in(10) {
            return Err(Error::Unreachable { host: "node".into(), cause: "lost".into() });
        }
        let lag = if !self.is_calm && self.dice.one_in(3) { 1 + self.dice.below(MOST_LAG) } else { 0 };
        let number = self.chain.height().saturating_sub(lag).max(not_before);
        Ok((number, self.chain.blocks.get(number as usize).ok_or(Error::Behind { host: "node".into() })?))
    }

    fn take(&mut self, draft: &Draft) -> (B256, Vec<Error>) {
        let accounts = draft
            .freeze
            .accounts
            .clone()
            .unwrap_or_else(|| accounts_of(draft.freeze.whose).into_iter().collect());
        let by_epoch = draft.freeze.accounts.is_none() && has_epochs(draft.freeze.whose);
        let hash =
            keccak256(format!("{accounts:?} {by_epoch} {} {:?} {}", draft.nonce, draft.bid, draft.gas));
        let transaction =
            Transaction { hash, nonce: draft.nonce, bid: draft.bid, gas: draft.gas, accounts, by_epoch };
        if self.memory.last_signed.is_none_or(|(nonce, _)| nonce <= draft.nonce) {
            self.memory.last_signed = Some((draft.nonce, draft.bid));
        }
        let lost = || vec![Error::Unreachable { host: "node".into(), cause: "lost".into() }];
        let refused = |message: &str| vec![Error::Refused { host: "node".into(), message: message.into() }];
        let refusals = match if self.is_calm { u64::MAX } else { self.dice.below(16) } {
            0 => lost(),
            1 => self.chain.accept(transaction).map_or_else(|_| lost(), |()| lost()),
            // A node that takes it and tells nobody.
            2 => Vec::new(),
            _ => self.chain.accept(transaction).err().map(refused).unwrap_or_default(),
        };
        (hash, refusals)
    }
}

#[derive(Debug)]
pub(super) struct Simulation(pub(super) Arc<Mutex<World>>);

impl Simulation {
    /// The world moves on while a request travels, and again while its answer does.
    async fn ask<T: Send>(&self, answer: impl FnOnce(&mut World) -> T + Send) -> T {
        let delay = || Duration::from_millis(50 * lock(&self.0).dice.below(3));
        self.sleep(delay()).await;
        let answer = answer(&mut lock(&self.0));
        self.sleep(delay() + Duration::from_millis(50)).await;
        answer
    }
}

#[async_trait]
impl Chain for Simulation {
    fn key_trouble(&self) -> Option<String> {
        None
    }

    async fn footing(&self, freezes: &[Freeze], not_before: Option<u64>) -> Result<Footing, Error> {
        self.ask(|world| {
            world.count("footing");
            let (block, nonce) =
                world.node(not_before.unwrap_or_default()).map(|(number, it)| (number, it.nonce))?;
            let mut prospect = |freeze: &Freeze| match freeze
                .accounts
                .as_ref()
                .map_or(chain::ACCOUNTS_EACH.into(), BTreeSet::len)
            {
                _ if !world.is_calm && world.dice.one_in(6) => Prospect::Unknown,
                _ if freeze.accounts.is_none() && has_epochs(freeze.whose) => {
                    Prospect::Takes { gas: gas_for(1) }
                }
                accounts if accounts > world.chain.room => Prospect::TooBig,
                accounts => Prospect::Takes { gas: gas_for(accounts) },
            };
            let prospects = freezes.iter().map(&mut prospect).collect();
            let fees = Fees { base: world.chain.base_fee, tip: USUAL_FEE / 10 };
            Ok(Footing::new(nonce, U256::from(world.chain.balance), fees, block, prospects))
        })
        .await
    }

    async fn send(&self, drafts: &[Draft]) -> Result<Vec<(B256, Vec<Error>)>, String> {
        for Draft { freeze, .. } in drafts {
            let world = lock(&self.0);
            let accounts =
                freeze.accounts.clone().unwrap_or_else(|| accounts_of(freeze.whose).into_iter().collect());
            assert!(
                accounts.is_subset(&world.allowed),
                "seed {}: {freeze:?} is more than {:?}",
                world.seed,
                world.allowed
            );
        }
        self.ask(|world| {
            world.count("send");
            Ok(drafts.iter().map(|draft| world.take(draft)).collect())
        })
        .await
    }

    async fn landing(&self, attempt: &Attempt) -> Option<Landing> {
        self.ask(|world| {
            let (newest, now) = (world.node(0).ok()?.0, world.now());
            let landing = (0..=newest).rev().find_map(|number| {
                let block = &world.chain.blocks[number as usize];
                let (_, logs) = block.mined.iter().find(|(mined, _)| mined.hash == attempt.hash)?;
                // As from a node that answers while the block is still being built.
                let hash = if number == world.chain.height() && world.seed % 4 == 0 {
                    B256::ZERO
                } else {
                    block.hash
                };
                let mark = Mark { number, hash, seen_at: now };
                let succeeded = !logs.frozen.is_empty() || logs.epoch.is_some();
                Some(Landing { mark, succeeded, frozen: logs.frozen.clone(), epoch: logs.epoch })
            })?;
            world.memory.floor = world.memory.floor.max(Some(landing.mark.number));
            landing.epoch.iter().for_each(|_| world.count("epoch"));
            world.memory.next_nonce = attempt.nonce + 1;
            Some(landing)
        })
        .await
    }

    async fn observe(
        &self,
        _: Deployment,
        accounts: &[Address],
        not_before: u64,
    ) -> Result<Observation, Error> {
        self.ask(|world| {
            let seen_at = world.now();
            let (number, block) = world.node(not_before.max(world.memory.floor.unwrap_or_default()))?;
            let standings = accounts.iter().map(|account| (*account, block.accounts[account])).collect();
            Ok(Observation { mark: Mark { number, hash: block.hash, seen_at }, standings })
        })
        .await
    }

    async fn accounts_of(&self, owner: OwnerOnHub) -> Result<Vec<Address>, Error> {
        self.ask(|world| world.node(0).map(|_| accounts_of(owner))).await
    }

    async fn is_canonical(&self, mark: Mark) -> Result<bool, Error> {
        self.ask(|world| {
            world.node(mark.number)?;
            Ok(world.chain.blocks[mark.number as usize].hash == mark.hash)
        })
        .await
    }

    async fn final_block(&self) -> Option<u64> {
        self.ask(|world| world.node(0).is_ok().then_some(world.chain.final_block)).await
    }

    fn memory(&self) -> Memory {
        lock(&self.0).memory
    }

    fn go_first(&self) -> Box<dyn Send + Sync> {
        Box::new(())
    }
}

impl Notes for Simulation {
    fn intents(&self) -> Vec<Intent> {
        lock(&self.0).intents.clone()
    }

    fn edit(&self, id: Uuid, change: &mut dyn FnMut(&mut Intent)) {
        let intents = &mut lock(&self.0).intents;
        intents.iter_mut().filter(|intent| intent.id == id).for_each(change);
        intents.retain(|intent| !intent.is_over());
    }

    fn attempts(&self) -> Vec<Attempt> {
        lock(&self.0).attempts.clone()
    }

    fn edit_attempts(&self, change: &mut dyn FnMut(&mut Vec<Attempt>)) {
        change(&mut lock(&self.0).attempts);
    }
}

#[async_trait]
impl Clock for Simulation {
    fn now(&self) -> Timestamp {
        lock(&self.0).now()
    }

    async fn sleep(&self, duration: Duration) {
        let until = self.now() + duration;
        poll_fn(|context| {
            context.waker().wake_by_ref();
            if self.now() >= until { Poll::Ready(()) } else { Poll::Pending }
        })
        .await;
    }
}
