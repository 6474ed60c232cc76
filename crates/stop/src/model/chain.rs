//! A chain with a hub, a guardian and a pool of waiting transactions.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use aegis_chain::Deployment;
use alloy::primitives::{Address, B256, U256, keccak256};

use crate::world::Standing;
use crate::{Bid, OwnerOnHub};

pub(super) const ACCOUNTS_EACH: u8 = 3;
pub(super) const USUAL_FEE: u128 = 1_000_000;
/// A stop of everything at some thousand times the usual fee.
pub(super) const FULL_BALANCE: u128 = 1_000_000_000_000_000;
/// No reorg is deeper.
pub(super) const FINAL_AFTER: u64 = 6;

/// The first has agents on both versions of the contracts.
pub(super) static OWNERS: LazyLock<[OwnerOnHub; 3]> = LazyLock::new(|| {
    [(1, Deployment::first(false)), (1, Deployment::second(false)), (2, Deployment::first(false))]
        .map(|(owner, deployment)| OwnerOnHub { owner: Address::repeat_byte(owner), deployment })
});

/// Whether a stop of all changes the owner's epoch, and touches no account.
pub(super) fn has_epochs(whose: OwnerOnHub) -> bool {
    whose.deployment.version() == 2
}

/// On version 2: a count of changes, then bits of a block's hash. So a reorg can make it lower or higher.
fn advanced(serial: u64, hash: B256) -> u64 {
    let [high, middle, low, ..] = keccak256(hash).0;
    ((serial >> 24) + 1) << 24 | u64::from_be_bytes([0, 0, 0, 0, 0, high, middle, low & 0xfe])
}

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
    /// Whether it stops them by their owner's epoch.
    pub(super) by_epoch: bool,
}

/// What a transaction's receipt says. Empty if it failed.
#[derive(Clone, Debug, Default)]
pub(super) struct Logs {
    /// With the version that it left each at.
    pub(super) frozen: BTreeMap<Address, u64>,
    pub(super) epoch: Option<u64>,
}

#[derive(Clone, Debug)]
pub(super) struct Block {
    pub(super) hash: B256,
    pub(super) accounts: BTreeMap<Address, Standing>,
    /// The guardian's.
    pub(super) nonce: u64,
    pub(super) mined: Vec<(Transaction, Logs)>,
}

impl Block {
    /// Gives the account's new version.
    pub(super) fn set_frozen(&mut self, account: Address, frozen: bool) -> u64 {
        let has_epochs = OWNERS.iter().any(|&it| has_epochs(it) && accounts_of(it).contains(&account));
        let standing = self.accounts.get_mut(&account).unwrap();
        let changes = standing.version - standing.epoch;
        standing.version =
            standing.epoch + if has_epochs { advanced(changes, self.hash) } else { changes + 1 };
        (standing.frozen, standing.leaks_gas) = (frozen, false);
        standing.version
    }

    /// Gives the owner's new epoch. Their first account has a gas budget.
    fn stop_by_epoch(&mut self, accounts: &BTreeSet<Address>) -> u64 {
        let epoch = advanced(self.accounts[accounts.first().unwrap()].epoch, self.hash);
        for account in accounts {
            let standing = self.accounts.get_mut(account).unwrap();
            standing.leaks_gas |= !standing.frozen && accounts.first() == Some(account);
            (standing.frozen, standing.version) = (true, standing.version - standing.epoch + epoch);
            standing.epoch = epoch;
        }
        epoch
    }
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
            let touched = if transaction.by_epoch { 1 } else { transaction.accounts.len() };
            let (needed, accounts) = (gas_for(touched), &transaction.accounts);
            let mut logs = Logs::default();
            match transaction.gas >= needed && touched <= self.room {
                true if transaction.by_epoch => logs.epoch = Some(block.stop_by_epoch(accounts)),
                true => logs.frozen.extend(accounts.iter().map(|&it| (it, block.set_frozen(it, true)))),
                false => {}
            }
            let price = transaction.bid.max_fee.min(self.base_fee + transaction.bid.tip);
            self.balance -= price * u128::from(needed.min(transaction.gas));
            block.nonce += 1;
            block.mined.push((transaction, logs));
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
