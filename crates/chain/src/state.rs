//! What the chain says of an account.

use std::collections::BTreeMap;

use alloy::eips::BlockId;
use alloy::primitives::{Address, B256, U256};
use futures_util::future::try_join_all;
use jiff::Timestamp;

use crate::abi::{self, Hub};
use crate::terms::timestamp;
use crate::{Contracts, Error, Rpc, Terms};

/// Keeps one call well inside the gas that public RPCs allow.
const ACCOUNTS_PER_CALL: usize = 50;

#[derive(Clone, Debug)]
pub struct AccountState {
    pub owner: Address,
    pub signer: Address,
    pub permission_id: B256,
    pub revoked: bool,
    pub frozen: bool,
    /// Advances with every change by the owner, and every freeze.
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

#[derive(Clone, Copy, Debug)]
pub struct Usage {
    pub today: U256,
    pub count_today: u32,
    pub total: U256,
}

impl Contracts {
    /// Oldest first. An owner has at most a thousand.
    pub async fn accounts_of(&self, rpc: &Rpc, owner: Address) -> Result<Vec<Address>, Error> {
        let call = Hub::accountsOfCall { owner, start: U256::ZERO, count: U256::MAX };
        Ok(rpc.view(self.hub.address, &call, BlockId::latest()).await?.accounts)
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
        let pages = accounts.chunks(ACCOUNTS_PER_CALL).map(|accounts| async move {
            let call = Hub::statesOfCall { accounts: accounts.to_vec(), extraTokens: tokens.to_vec() };
            let page = rpc.view(self.hub.address, &call, block).await?;
            let whole = |state: &abi::AccountState| state.usage.len() == state.permission.assets.len();
            if !page.states.iter().map(|state| &state.account).eq(accounts) || !page.states.iter().all(whole)
            {
                return Err(Error::Nonsense("a read of the accounts"));
            }
            let at = timestamp(page.timestamp);
            Ok(page.states.into_iter().map(move |state| state.exists.then(|| AccountState::new(state, at))))
        });
        Ok(try_join_all(pages).await?.into_iter().flatten().collect())
    }
}

impl AccountState {
    fn new(state: abi::AccountState, at: Timestamp) -> Self {
        let terms = Terms(state.permission);
        let usage = state.usage.iter().map(|usage| Usage {
            today: U256::from(usage.today),
            count_today: usage.countToday,
            total: U256::from(usage.total),
        });
        let balances = state.balances.iter().map(|held| (held.asset, held.readable.then_some(held.amount)));
        Self {
            owner: state.owner,
            number: state.number,
            created_at: timestamp(U256::from(state.createdAt)),
            signer: state.signer,
            permission_id: state.permissionId,
            revoked: state.revoked,
            frozen: state.frozen,
            version: state.version.to(),
            usage: terms.assets().zip(usage).collect(),
            terms,
            balances: balances.chain([(Address::ZERO, Some(state.nativeBalance))]).collect(),
            deposit: state.deposit,
            signer_balance: state.signerBalance,
            gas_budget_left: state.gasBudgetLeft,
            at,
        }
    }

    /// The account's own balance of the network's coin.
    pub fn coin(&self) -> U256 {
        self.balances.get(&Address::ZERO).copied().flatten().unwrap_or_default()
    }

    pub fn expired(&self) -> bool {
        self.at > self.terms.valid_until()
    }
}
