//! Moving agents here from version 1.

use std::ops::Range;

use alloy::eips::BlockNumberOrTag;
use alloy::primitives::aliases::U40;
use alloy::primitives::{Address, Bytes, Signature, U256};
use alloy::sol_types::SolCall;
use serde::Deserialize;

use super::{LaterAct, Pins};
use crate::abi::AgentAccount::{Revoked, Withdrawn};
use crate::abi::v2::Hub;
use crate::terms::seconds;
use crate::{AccountState, Act, Call, Contracts, ENTRY_POINT, Error, Funds, Receipt, Rpc, Statement};

impl Contracts {
    /// The one account on this hub that `former` can move to.
    pub fn successor_of(&self, owner: Address, former: Address) -> Address {
        self.account_address(owner, former.into_word())
    }

    /// The epoch and the accounts of a move.
    pub fn as_move(&self, act: &Act) -> Option<(u64, Vec<Address>)> {
        let Act::Foreign(call) = act else { return None };
        let LaterAct::Migrate { epoch, accounts } = self.decode_later(call)? else { return None };
        Some((epoch, accounts))
    }

    /// As [`Act::page`], and for a move too.
    pub fn page_of(&self, act: &Act, range: Option<&Range<usize>>) -> Option<Act> {
        let Some(((epoch, accounts), range)) = self.as_move(act).zip(range) else { return act.page(range) };
        Some(self.later(&LaterAct::Migrate { epoch, accounts: accounts.get(range.clone())?.to_vec() }))
    }

    /// Relays both in one transaction. An account that was revoked any earlier would come back frozen.
    pub fn relay_move(
        &self,
        revocation: (&Statement, &[Signature]),
        migration: (&Statement, &[Signature]),
        up_to: Option<usize>,
    ) -> Call {
        let encoded = |(statement, signatures): (&Statement, &[Signature])| {
            let Statement { owner, ref order, nonce, deadline } = *statement;
            let signatures: Vec<_> = signatures.iter().map(|signature| signature.as_bytes().into()).collect();
            (Hub::Statement { owner, order: order.clone(), nonce, deadline: seconds(deadline) }, signatures)
        };
        let ((revocation, its_signatures), (migration, signatures)) =
            (encoded(revocation), encoded(migration));
        let up_to = up_to.map_or(U256::MAX, U256::from);
        let call = Hub::moveCall::new((revocation, its_signatures, migration, signatures, up_to));
        Call { to: self.hub.address, value: U256::ZERO, data: call.abi_encode().into() }
    }

    /// A move can't be simulated before its revocation is signed. This creation, sent by the owner, makes the same
    /// account and meets the same checks. It is never signed.
    pub fn trial_of_move(&self, epoch: u64, former: Address, state: &AccountState) -> Call {
        let mut terms = state.terms.clone();
        // An expired permission can move, though none can be created.
        terms.base.validUntil = U40::MAX;
        let (salt, signer) = (former.into_word(), state.signer);
        let create = Act::Create { salt, signer, guardian: None, terms, funds: Funds::default() };
        self.encode(&self.pinned(create, &Pins { epoch, ..Pins::default() }))
    }
}

impl Receipt {
    pub fn revoked(&self, account: Address) -> bool {
        self.events::<Revoked>(account).next().is_some()
    }

    /// What `account` sent its owner of an asset. The deposit counts as the coin.
    pub fn withdrawn(&self, account: Address, asset: Address) -> U256 {
        let counts = |it: &Withdrawn| it.asset == asset || (asset.is_zero() && it.asset == ENTRY_POINT);
        self.events::<Withdrawn>(account)
            .filter(counts)
            .fold(U256::ZERO, |sum, it| sum.saturating_add(it.amount))
    }
}

#[derive(Debug, Deserialize)]
struct Transactions {
    transactions: Vec<Transaction>,
}

#[derive(Debug, Deserialize)]
struct Transaction {
    from: Address,
    to: Option<Address>,
    #[serde(default)]
    value: U256,
    #[serde(default)]
    input: Bytes,
}

impl Rpc {
    /// Whether `owner` sent `hub` the transfer of a stop card in that block. Revoked accounts show nothing of it.
    pub async fn sent_card_in(&self, owner: Address, hub: Address, block: u64) -> Result<bool, Error> {
        let number = BlockNumberOrTag::Number(block);
        let block: Transactions = self.request("eth_getBlockByNumber", (number, true)).await?;
        let is_card = |it: &Transaction| {
            (it.from, it.to) == (owner, Some(hub)) && it.value.is_zero() && it.input.is_empty()
        };
        Ok(block.transactions.iter().any(is_card))
    }
}
