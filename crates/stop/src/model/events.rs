//! What owners, processes, thieves and the chain do to a run.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use alloy::primitives::Address;
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, join_all, select};
use uuid::Uuid;

use super::Run;
use super::chain::{FINAL_AFTER, FULL_BALANCE, OWNERS, Transaction, USUAL_FEE, accounts_of};
use super::world::World;
use crate::{Bid, Intent, News, OwnerOnHub, Stops, lock};

const MOST_PROCESSES: usize = 5;
const PATIENCE: Duration = Duration::from_secs(20);

impl Run {
    pub(super) fn disturb(&mut self) {
        let shared = self.world.clone();
        let mut world = lock(&shared);
        let owner = OWNERS[world.dice.below(3) as usize];
        let account = accounts_of(owner)[world.dice.below(3) as usize];
        let has_room = self.processes.len() < MOST_PROCESSES;
        match world.dice.below(1_000) {
            choice @ 0..12 if has_room => {
                drop(world);
                self.ask(&match choice {
                    0..2 => OWNERS.map(|owner| (owner, None)).into(),
                    2..4 => vec![(owner, None)],
                    _ => vec![(owner, Some(account))],
                });
            }
            12..17 if has_room => self.processes.push(keeper(self.stops.clone(), shared.clone())),
            17..25 if !self.processes.is_empty() => {
                let victim = world.dice.below(self.processes.len() as u64);
                world.count("crash");
                drop(world);
                drop(self.processes.swap_remove(victim as usize));
            }
            25..35 => world.reorg(),
            35..42 if !world.chain.pool.is_empty() => {
                let nonce = world.chain.head().nonce + world.dice.below(2);
                world.chain.pool.remove(&nonce);
                world.count("lost");
            }
            42..45 => {
                world.chain.base_fee = USUAL_FEE * [10, 100, 5_000][world.dice.below(3) as usize];
                world.count("spike");
            }
            45..55 => world.chain.base_fee = USUAL_FEE,
            55..57 => world.chain.balance = 0,
            57..65 => world.chain.balance = FULL_BALANCE,
            65..70 => world.rival(),
            choice @ 70..110 => world.unfreeze(account, owner, choice % 2 == 0),
            110..130 if world.chain.head().accounts[&account].frozen => {
                let version = world.chain.head().accounts[&account].version;
                // It is the owner's say over every stop so far, and over none to come.
                world.withheld.push((account, version, true));
            }
            130..145 => world.play_withheld(),
            _ => {}
        }
    }

    /// For each owner, one account or all. This computer knows all but the last of an owner's.
    pub(super) fn ask(&mut self, whom: &[(OwnerOnHub, Option<Address>)]) {
        let mut world = lock(&self.world);
        let intents = Vec::from_iter(whom.iter().map(|&(owner, account)| {
            let meant = account.map_or_else(|| accounts_of(owner), |account| vec![account]);
            world.owed.extend(&meant);
            world
                .withheld
                .iter_mut()
                .for_each(|(account, _, is_meant)| *is_meant &= !meant.contains(account));
            world.allowed.extend(&meant);
            world.count("asked");
            let (id, known) = (Uuid::from_u128(world.tally["asked"].into()), meant.into_iter().take(2));
            let mut intent = Intent::new("model", owner, known, account.is_none());
            (intent.id, intent.asked_at) = (id, world.now());
            intent
        }));
        world.intents.extend(intents.clone());
        self.processes.push(run_stop(self.stops.clone(), self.world.clone(), intents).boxed());
    }
}

impl World {
    fn reorg(&mut self) {
        let depth = 1 + self.dice.below(FINAL_AFTER - 2);
        for transaction in self.chain.reorg(depth) {
            if self.dice.one_in(3) {
                let _ = self.chain.accept(transaction);
            }
        }
        self.count("reorg");
    }

    /// Someone else who holds the guardian's key.
    fn rival(&mut self) {
        let fee = self.chain.base_fee * [2, 8, 40][self.dice.below(3) as usize];
        let (hash, nonce) = (self.chain.new_hash(), self.chain.head().nonce);
        let rivals = Transaction {
            hash,
            nonce,
            bid: Bid::new(fee, fee / 2),
            gas: 30_000,
            accounts: [].into(),
            by_epoch: false,
        };
        if self.chain.accept(rivals).is_ok() {
            self.count("rival");
        }
    }

    /// The owner's own order, from this computer or another.
    fn unfreeze(&mut self, account: Address, owner: OwnerOnHub, here: bool) {
        if !self.chain.head().accounts[&account].frozen {
            return;
        }
        self.chain.mine_empty().set_frozen(account, false);
        self.owed.remove(&account);
        self.count("unfrozen");
        if here {
            self.intents
                .iter_mut()
                .filter(|intent| intent.whose == owner)
                .for_each(|intent| intent.spare(account));
            self.intents.retain(|intent| !intent.is_over());
            self.allowed.remove(&account);
            self.memory.floor = Some(self.chain.height());
        }
        // What the owner signed before is void, or in a reorg would be the owner's own wish.
        self.withheld.retain(|(other, ..)| *other != account);
    }

    /// An unfreezing that was signed earlier ends no later stop. It works only on the version that it names.
    fn play_withheld(&mut self) {
        let Some((account, version, is_meant)) = self.withheld.pop() else { return };
        if self.chain.head().accounts[&account].version == version {
            self.chain.mine_empty().set_frozen(account, false);
            self.owed.retain(|owed| !is_meant || *owed != account);
            self.count("withheld");
        }
    }
}

/// As the `freeze` command does. What it reports as stopped must have been so since it was asked.
async fn run_stop(stops: Stops, world: Arc<Mutex<World>>, intents: Vec<Intent>) {
    let mined = press(&stops, &world, &intents).await;
    for intent in &intents {
        let verdict = stops.verdict(intent).await;
        let mut world = lock(&world);
        for (account, _) in verdict.stopped.iter().filter(|(_, stopped)| **stopped == Some(true)) {
            let since = |record: Option<&jiff::Timestamp>| record.is_some_and(|at| *at >= intent.asked_at);
            assert!(
                since(world.seen_frozen.get(account)),
                "seed {}: {account} was falsely reported",
                world.seed
            );
            world.count("reported");
        }
        if verdict.is_whole && mined.contains(&intent.id) && intent.is_for_everyone() {
            // A stop by the epoch holds even those whose names couldn't be read.
            let is_stopped = |it| world.seen_frozen.get(it).is_some_and(|at| *at >= intent.asked_at);
            let accounts = accounts_of(intent.whose);
            let untold = accounts.iter().find(|it| {
                world.owed.contains(*it) && !verdict.stopped.contains_key(*it) && !is_stopped(*it)
            });
            let is_gone = world.intents.iter().all(|it| it.id != intent.id || !it.is_for_everyone());
            assert!(untold.is_none() || is_gone, "seed {}: all, without {untold:?}", world.seed);
        }
    }
}

/// As the watch does.
pub(super) fn keeper(stops: Stops, world: Arc<Mutex<World>>) -> BoxFuture<'static, ()> {
    Box::pin(async move {
        loop {
            let intents = stops.notes.intents();
            for verdict in
                join_all(intents.iter().map(|intent| stops.review(intent))).await.into_iter().flatten()
            {
                verdict.undone.iter().for_each(|_| lock(&world).count("undone"));
            }
            let waiting = Vec::from_iter(stops.notes.intents().into_iter().filter(Intent::is_waiting));
            press(&stops, &world, &waiting).await;
            stops.clock.sleep(Duration::from_secs(1)).await;
        }
    })
}

/// Returns those that ended with no hindrance.
async fn press(stops: &Stops, world: &Mutex<World>, intents: &[Intent]) -> Vec<Uuid> {
    let (goals, mined) = (Vec::from_iter(intents.iter().map(|intent| intent.id)), Mutex::new(Vec::new()));
    let hear = |news| match news {
        News::Ended { intent, hindrance: None } => lock(&mined).push(intent),
        News::Ended { .. } => lock(world).count("hindered"),
        News::Sent { .. } | News::Vacant { .. } => {}
    };
    select(Box::pin(stops.press(&goals, &hear)), stops.clock.sleep(PATIENCE)).await;
    lock(&mined).clone()
}
