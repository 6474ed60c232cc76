//! What the chain says of an account.

use std::collections::BTreeMap;

use aegis_policy::{AssetLimits, Limit};
use alloy::eips::BlockId;
use alloy::primitives::{Address, B256, U256};
use alloy::sol_types::SolCall;
use futures_util::future::try_join_all;
use jiff::Timestamp;

use crate::abi::{Hub, v2};
use crate::terms::timestamp;
use crate::v2::count_in;
use crate::{Contracts, Error, Pins, Rpc, Terms};

/// Keeps one call well inside the gas that public RPCs allow.
const ACCOUNTS_PER_CALL: usize = 50;

#[derive(Clone, Debug)]
pub struct AccountState {
    pub owner: Address,
    pub signer: Address,
    pub permission_id: B256,
    pub revoked: bool,
    pub frozen: bool,
    /// What an order names. It grows with every change by the owner, and every freeze.
    pub version: u64,
    /// Its place in the owner's list, from zero.
    pub number: u16,
    pub created_at: Timestamp,
    pub terms: Terms,
    /// For each of the terms' assets.
    pub usage: BTreeMap<Address, Usage>,
    /// The coin, the terms' assets and the tokens asked for. `None` couldn't be read.
    pub balances: BTreeMap<Address, Option<U256>>,
    pub deposit: U256,
    pub signer_balance: U256,
    pub gas_budget_left: U256,
    /// The time of the block that this was read from.
    pub at: Timestamp,
}

/// An account's state, with what only version 2 has.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Snapshot {
    pub state: AccountState,
    /// The owner's. `None` on version 1.
    pub epoch: Option<u64>,
    /// What each of the terms' budgets has been billed in its present period.
    pub budgets_spent: Vec<U256>,
    /// A stop holds it, but UserOperations can still spend its gas budget.
    pub stop_uncopied: bool,
    /// Who is to become its owner, and from when.
    pub heir: Option<(Address, Timestamp)>,
}

impl std::ops::Deref for Snapshot {
    type Target = AccountState;

    fn deref(&self) -> &AccountState {
        &self.state
    }
}

impl Snapshot {
    /// How many times it has been changed or frozen. Each of those left an event in the account.
    pub fn own_changes(&self) -> u64 {
        self.epoch.map_or(self.version, |epoch| count_in(self.version.wrapping_sub(epoch)))
    }

    /// How many times its owner has stopped all their agents at once, before its creation too.
    pub fn stops(&self) -> u64 {
        self.epoch.map_or(0, count_in)
    }

    /// Whether UserOperations can still spend its gas budget, though it is stopped.
    pub fn leaks_gas(&self) -> bool {
        self.stop_uncopied && !self.revoked && !self.gas_budget_left.is_zero()
    }

    pub fn changes(&self) -> u64 {
        self.own_changes().saturating_add(self.stops())
    }

    /// For an act that concerns this account alone.
    pub fn pins(&self) -> Pins {
        Pins { epoch: self.epoch.unwrap_or_default(), guardians: 0, replaced: vec![self.signer] }
    }

    /// Its share in the sum of versions that a change of recipients names.
    pub fn version_in_a_sum(&self) -> u64 {
        if self.epoch.is_some() { self.version & !1 } else { self.version }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Usage {
    pub today: U256,
    pub count_today: u32,
    pub total: U256,
}

impl Usage {
    /// What the asset's daily and lifetime caps leave.
    pub fn left_of(&self, limits: &AssetLimits) -> Limit<U256> {
        let in_total = limits.total.map(|cap| cap.saturating_sub(self.total));
        limits.daily.map(|cap| cap.saturating_sub(self.today)).min(in_total)
    }
}

/// The two versions' bindings have a type each for these same fields.
macro_rules! account_state {
    ($state:ident, $terms:expr, $time:expr) => {{
        let terms: Terms = $terms;
        let usage = $state.usage.iter().map(|usage| Usage {
            today: U256::from(usage.today),
            count_today: usage.countToday,
            total: U256::from(usage.total),
        });
        let balances = $state.balances.iter().map(|held| (held.asset, held.readable.then_some(held.amount)));
        AccountState {
            owner: $state.owner,
            number: $state.number,
            created_at: timestamp(U256::from($state.createdAt)),
            signer: $state.signer,
            permission_id: $state.permissionId,
            revoked: $state.revoked,
            frozen: $state.frozen,
            version: $state.version.to(),
            usage: terms.assets().zip(usage).collect(),
            terms,
            balances: balances.chain([(Address::ZERO, Some($state.nativeBalance))]).collect(),
            deposit: $state.deposit,
            signer_balance: $state.signerBalance,
            gas_budget_left: $state.gasBudgetLeft,
            at: timestamp($time),
        }
    }};
}

impl Contracts {
    /// Oldest first. An owner has at most a thousand.
    pub async fn accounts_of(&self, rpc: &Rpc, owner: Address) -> Result<Vec<Address>, Error> {
        accounts_on(rpc, self.hub.address, owner).await
    }

    pub async fn guardians(&self, rpc: &Rpc, owner: Address) -> Result<Vec<Address>, Error> {
        rpc.view(self.hub.address, &Hub::guardiansOfCall { owner }, BlockId::latest()).await
    }

    /// One state for each account, in order: `None` where the hub has created none.
    pub async fn states(
        &self,
        rpc: &Rpc,
        accounts: &[Address],
        tokens: &[Address],
        block: BlockId,
    ) -> Result<Vec<Option<AccountState>>, Error> {
        let snapshots = self.snapshots(rpc, accounts, tokens, block).await?;
        Ok(snapshots.into_iter().map(|it| it.map(|it| it.state)).collect())
    }

    /// The same, with what only version 2 has.
    pub async fn snapshots(
        &self,
        rpc: &Rpc,
        accounts: &[Address],
        tokens: &[Address],
        block: BlockId,
    ) -> Result<Vec<Option<Snapshot>>, Error> {
        let pages =
            accounts.chunks(ACCOUNTS_PER_CALL).map(|accounts| self.page(rpc, accounts, tokens, block));
        Ok(try_join_all(pages).await?.into_iter().flatten().collect())
    }

    async fn page(
        &self,
        rpc: &Rpc,
        accounts: &[Address],
        tokens: &[Address],
        block: BlockId,
    ) -> Result<Vec<Option<Snapshot>>, Error> {
        let (hub, arguments) = (self.hub.address, (accounts.to_vec(), tokens.to_vec()));
        let Some(parts) = self.parts() else {
            let page = rpc.view(hub, &Hub::statesOfCall::new(arguments), block).await?;
            check_page(
                accounts,
                page.states.iter().map(|it| (it.account, it.usage.len() == it.permission.assets.len())),
            )?;
            let snapshot = |it: Hub::AccountState| Snapshot {
                state: account_state!(it, Terms::from(it.permission), page.timestamp),
                epoch: None,
                budgets_spent: Vec::new(),
                stop_uncopied: false,
                heir: None,
            };
            return Ok(page.states.into_iter().map(|it| it.exists.then(|| snapshot(it))).collect());
        };
        let page = rpc.view(hub, &v2::Hub::statesOfCall::new(arguments), block).await?;
        let is_whole = |it: &v2::Hub::AccountState| {
            (it.usage.len(), it.budgetsSpent.len())
                == (it.permission.assets.len(), it.permission.budgets.len())
        };
        check_page(accounts, page.states.iter().map(|it| (it.account, is_whole(it))))?;
        let snapshot = |it: v2::Hub::AccountState| Snapshot {
            state: account_state!(it, parts.known.terms(it.permission), page.timestamp),
            epoch: Some(it.epoch.to()),
            budgets_spent: it.budgetsSpent,
            stop_uncopied: it.stopUncopied,
            heir: (!it.heir.is_zero()).then(|| (it.heir, timestamp(U256::from(it.handoverAt)))),
        };
        Ok(page.states.into_iter().map(|it| it.exists.then(|| snapshot(it))).collect())
    }
}

pub(crate) async fn accounts_on(rpc: &Rpc, hub: Address, owner: Address) -> Result<Vec<Address>, Error> {
    let call = Hub::accountsOfCall { owner, start: U256::ZERO, count: U256::MAX };
    Ok(rpc.view(hub, &call, BlockId::latest()).await?.accounts)
}

/// `given` has each account of the reply, and whether its lists agree in length.
fn check_page(asked: &[Address], given: impl Iterator<Item = (Address, bool)>) -> Result<(), Error> {
    let is_sound = given.eq(asked.iter().map(|&account| (account, true)));
    if is_sound { Ok(()) } else { Err(Error::Nonsense("a read of the accounts")) }
}

impl AccountState {
    /// The account's own balance of the network's coin.
    pub fn coin(&self) -> U256 {
        self.balances.get(&Address::ZERO).copied().flatten().unwrap_or_default()
    }

    pub fn expired(&self) -> bool {
        self.at > self.terms.valid_until()
    }
}
