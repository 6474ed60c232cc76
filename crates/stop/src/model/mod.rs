//! The real pursuit, in a simulated world: seeded runs of stops, reorgs, lost transactions, fee spikes, crashes,
//! lagging nodes and rival senders. No stop may be lost, widened or falsely reported.
//!
//! `AEGIS_MODEL_STEPS` and `AEGIS_MODEL_SEED` make it longer, or repeat a run.

mod chain;
mod events;
mod world;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::task::{Context, Waker};

use futures_util::future::BoxFuture;

use self::world::{Simulation, World};
use crate::{Stops, lock};

const QUICK_STEPS: u64 = 60_000;
const STEPS_PER_RUN: u64 = 1_000;
/// For everything to be sent and become final once the trouble has stopped.
const CALM_STEPS: u64 = 3_000;

/// A seeded xorshift.
#[derive(Debug)]
struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: u64) -> u64 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 >> 16) % bound
    }

    fn one_in(&mut self, times: u64) -> bool {
        self.below(times) == 0
    }
}

/// A world, and the processes that run in it. Dropping one is a crash.
struct Run {
    world: Arc<Mutex<World>>,
    stops: Stops,
    processes: Vec<BoxFuture<'static, ()>>,
}

impl Run {
    fn new(seed: u64) -> Self {
        let world = Arc::new(Mutex::new(World::new(seed)));
        let simulation = Arc::new(Simulation(world.clone()));
        let stops = Stops { chain: simulation.clone(), notes: simulation.clone(), clock: simulation };
        Self { world, stops, processes: Vec::new() }
    }

    fn step(&mut self) {
        lock(&self.world).tick();
        let mut context = Context::from_waker(Waker::noop());
        self.processes.retain_mut(|process| process.as_mut().poll(&mut context).is_pending());
    }

    /// With one process left to keep the stops, every one that is owed must come to hold, and then to be final.
    fn calm_down(&mut self) {
        lock(&self.world).calm();
        self.processes = vec![events::keeper(self.stops.clone(), self.world.clone())];
        for _ in 0..CALM_STEPS {
            self.step();
            let world = lock(&self.world);
            if world.intents.is_empty() {
                break;
            }
        }
        let world = lock(&self.world);
        for account in &world.owed {
            let standing = world.chain.head().accounts[account];
            assert!(standing.frozen, "seed {}: the stop of {account} was lost", world.seed);
            assert!(!standing.leaks_gas, "seed {}: {account} can still spend on fees", world.seed);
        }
        assert!(world.intents.is_empty(), "seed {}: never final: {:#?}", world.seed, world.intents);
    }
}

#[test]
fn no_stop_is_lost_widened_or_falsely_reported() {
    let number = |name, default| std::env::var(name).map_or(default, |text: String| text.parse().unwrap());
    let (steps, first_seed) = (number("AEGIS_MODEL_STEPS", QUICK_STEPS), number("AEGIS_MODEL_SEED", 1));
    let mut tally = BTreeMap::<_, u64>::new();
    for seed in first_seed..first_seed + steps.div_ceil(STEPS_PER_RUN) {
        let mut run = Run::new(seed);
        for _ in 0..STEPS_PER_RUN {
            run.disturb();
            run.step();
        }
        run.calm_down();
        lock(&run.world).tally.iter().for_each(|(what, count)| *tally.entry(*what).or_default() += count);
    }
    println!("{steps} steps: {tally:#?}");
    // Otherwise the runs would prove little.
    let expected = [
        "asked", "crash", "epoch", "hindered", "lost", "reorg", "reported", "rival", "spike", "undone",
        "unfrozen",
    ];
    for what in expected.into_iter().filter(|_| steps >= QUICK_STEPS) {
        assert!(tally.get(what).is_some_and(|&count| count >= 5), "too few of {what}: {tally:?}");
    }
}

#[test]
fn three_owners_stop_in_one_block_after_two_round_trips() {
    let mut run = Run::new(1);
    lock(&run.world).calm();
    lock(&run.world).mines = false;
    run.ask(&chain::OWNERS.map(|owner| (owner, None)));
    while lock(&run.world).chain.pool.len() < chain::OWNERS.len() {
        run.step();
    }
    let mut world = lock(&run.world);
    assert_eq!((world.tally["footing"], world.tally["send"]), (1, 1));
    world.chain.mine();
    assert!(world.chain.head().accounts.values().all(|account| account.frozen));
}

#[test]
fn processes_that_pursue_one_stop_do_not_bid_against_each_other() {
    let tip_after_five_blocks = |processes| {
        let mut run = Run::new(1);
        lock(&run.world).calm();
        lock(&run.world).mines = false;
        run.ask(&[(chain::OWNERS[0], None)]);
        run.processes.extend((1..processes).map(|_| events::keeper(run.stops.clone(), run.world.clone())));
        for _ in 0..5 {
            (0..60).for_each(|_| run.step());
            lock(&run.world).chain.mine_empty();
        }
        lock(&run.world).chain.pool[&0].bid.tip
    };
    assert_eq!(tip_after_five_blocks(4), tip_after_five_blocks(1));
}
