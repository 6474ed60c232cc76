//! A chain with a hub, a guardian and a pool of waiting transactions.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use aegis_chain::Deployment;
use alloy::primitives::{Address, B256, U256};

use crate::world::Standing;
use crate::{Bid, OwnerOnHub};

pub(super) const ACCOUNTS_EACH: u8 = 3;
pub(super) const USUAL_FEE: u128 = 1_000_000;
/// A stop of everything at some thousand times the usual fee.
pub(super) const FULL_BALANCE: u128 = 1_000_000_000_000_000;
/// No reorg is deeper.
pub(super) const FINAL_AFTER: u64 = 6;

/// The first has agents on two hubs.
pub(super) static OWNERS: LazyLock<[OwnerOnHub; 3]> = LazyLock::new(|| {
    [(1, false), (1, true), (2, false)].map(|(owner, other_hub)| OwnerOnHub {
        owner: Address::repeat_byte(owner),
        deployment: Deployment::first(other_hub),
    })
});

pub(super) fn accounts_of(whose: OwnerOnHub) -> Vec<Address> {
    let first = 0xa0 + 0x10 * OWNERS.iter().position(|it| *it == whose).unwrap() as u8;
    (1..=ACCOUNTS_EACH).map(|number| Address::repeat_byte(first + number)).collect()
}

pub(super) fn gas_for(accounts: usize) -> u64 {
    30_000 + 13_000 * accounts as u64
}

#[derive(Clone, Debug)]
pub(super) struct Transaction {
    pub(super) hash: B256,
    pub(super) nonce: u64,
    pub(super) bid: Bid,
    pub(super) gas: u64,
    /// None, for a rival's.
    pub(super) accounts: BTreeSet<Address>,
}

#[derive(Clone, Debug)]
pub(super) struct Block {
    pub(super) hash: B256,
    pub(super) accounts: BTreeMap<Address, Standing>,
    /// The guardian's.
    pub(super) nonce: u64,
    /// Each with the versions that it left its accounts at.
    pub(super) mined: Vec<(Transaction, BTreeMap<Address, u64>)>,
}

#[derive(Debug)]
pub(super) struct Chain {
    pub(super) blocks: Vec<Block>,
    /// By nonce.
    pub(super) pool: BTreeMap<u64, Transaction>,
    pub(super) base_fee: u128,
    pub(super) balance: u128,
    /// How many accounts one transaction can freeze.
    pub(super) room: usize,
    pub(super) final_block: u64,
    hashes: u64,
}

impl Chain {
    pub(super) fn new(room: usize) -> Self {
        let accounts = OWNERS.into_iter().flat_map(accounts_of).map(|it| (it, Standing::default())).collect();
        let blocks = vec![Block { hash: B256::repeat_byte(1), accounts, nonce: 0, mined: Vec::new() }];
        Self {
            blocks,
            pool: BTreeMap::new(),
            base_fee: USUAL_FEE,
            balance: FULL_BALANCE,
            room,
            final_block: 0,
            hashes: 0,
        }
    }

    pub(super) fn head(&self) -> &Block {
        self.blocks.last().unwrap()
    }

    pub(super) fn height(&self) -> u64 {
        self.blocks.len() as u64 - 1
    }

    pub(super) fn new_hash(&mut self) -> B256 {
        self.hashes += 1;
        U256::from(self.hashes).into()
    }

    /// As geth's pool does, and in its words.
    pub(super) fn accept(&mut self, transaction: Transaction) -> Result<(), &'static str> {
        let outbids = |old: &Transaction| {
            transaction.bid.max_fee * 10 >= old.bid.max_fee * 11
                && transaction.bid.tip * 10 >= old.bid.tip * 11
        };
        match self.pool.get(&transaction.nonce) {
            _ if transaction.nonce < self.head().nonce => Err("nonce too low"),
            Some(old) if old.hash == transaction.hash => Err("already known"),
            _ if transaction.bid.max_fee * u128::from(transaction.gas) > self.balance => {
                Err("insufficient funds")
            }
            Some(old) if !outbids(old) => Err("replacement transaction underpriced"),
            _ => {
                self.pool.insert(transaction.nonce, transaction);
                Ok(())
            }
        }
    }

    pub(super) fn mine_empty(&mut self) -> &mut Block {
        let block = Block { hash: self.new_hash(), mined: Vec::new(), ..self.head().clone() };
        self.blocks.push(block);
        self.final_block = self.final_block.max(self.height().saturating_sub(FINAL_AFTER));
        self.blocks.last_mut().unwrap()
    }

    pub(super) fn mine(&mut self) {
        self.mine_empty();
        let block = self.blocks.last_mut().unwrap();
        while let Some(next) = self.pool.get(&block.nonce)
            && next.bid.max_fee >= self.base_fee
            && next.bid.max_fee * u128::from(next.gas) <= self.balance
        {
            let transaction = self.pool.remove(&block.nonce).unwrap();
            let (needed, mut frozen) = (gas_for(transaction.accounts.len()), BTreeMap::new());
            let succeeds = transaction.gas >= needed && transaction.accounts.len() <= self.room;
            for account in transaction.accounts.iter().filter(|_| succeeds) {
                let standing = block.accounts.get_mut(account).unwrap();
                (standing.frozen, standing.version) = (true, standing.version + 1);
                frozen.insert(*account, standing.version);
            }
            let price = transaction.bid.max_fee.min(self.base_fee + transaction.bid.tip);
            self.balance -= price * u128::from(needed.min(transaction.gas));
            block.nonce += 1;
            block.mined.push((transaction, frozen));
        }
    }

    /// Replaces the last blocks by as many empty ones and one more. Returns what they held.
    pub(super) fn reorg(&mut self, depth: u64) -> Vec<Transaction> {
        let kept = self.height().saturating_sub(depth).max(self.final_block);
        let undone = self.blocks.split_off(kept as usize + 1);
        for _ in 0..=undone.len() {
            self.mine_empty();
        }
        undone.into_iter().flat_map(|block| block.mined).map(|(transaction, _)| transaction).collect()
    }
}
