//! Orders that the owner signs as text. The hub builds the same text again, and acts only if it matches.

#[cfg(test)]
pub(crate) mod rig;
#[cfg(test)]
mod tests;
pub(crate) mod text;
mod wording;

use std::collections::BTreeMap;

use alloy::eips::BlockId;
use alloy::primitives::{Address, Bytes, Signature, U256, keccak256};
use alloy::sol_types::{SolCall, SolInterface};
use futures_util::future::try_join_all;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use self::text::TokenName;
use self::wording::Wording;
use crate::abi::{self, Erc20, Hub, Hub::HubCalls, RawToken};
use crate::terms::seconds;
use crate::{Act, Call, Contracts, Error, Rpc};

/// A Trezor One shows anything longer as hex.
const MAX_MESSAGE_BYTES: usize = 1024;
/// Leaves room for a part's number and the whole text's hash.
const MAX_PART_BYTES: usize = 900;
pub(crate) const MOST_ACCOUNTS_BY_ADDRESS: usize = 3;

#[derive(Clone, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub struct Statement {
    pub owner: Address,
    /// The calldata with which the owner could have called the hub themselves.
    pub order: Bytes,
    pub nonce: u64,
    pub deadline: Timestamp,
}

impl Statement {
    pub(crate) fn encoded(&self) -> abi::Statement {
        abi::Statement {
            owner: self.owner,
            order: self.order.clone(),
            nonce: self.nonce,
            deadline: seconds(self.deadline),
        }
    }
}

impl Contracts {
    /// A relay carries no value, so an account pays the agent's gas and its deposit itself.
    pub fn stated_act(&self, statement: &Statement) -> Option<Act> {
        let value = match HubCalls::abi_decode(&statement.order) {
            _ if self.parts().is_some() => Self::second_value(&statement.order)?,
            Ok(HubCalls::create(order)) => order.agentGas.checked_add(order.deposit)?,
            Ok(HubCalls::fund(order)) => order.agentGas.checked_add(order.deposit)?,
            _ => U256::ZERO,
        };
        let call = Call { to: self.hub.address, value, data: statement.order.clone() };
        self.decode(&call).or_else(|| self.decode_later(&call).map(|_| Act::Foreign(call)))
    }

    /// What the owner signs, in order. It is worded here, so it needs no contract of ours on the chain yet.
    pub async fn sentences(&self, rpc: &Rpc, statement: &Statement) -> Result<Vec<String>, Error> {
        self.sentences_of(rpc, statement, false).await
    }

    /// The same, for an owner that may have enrolled as a Safe.
    pub async fn sentences_of(
        &self,
        rpc: &Rpc,
        statement: &Statement,
        is_safe: bool,
    ) -> Result<Vec<String>, Error> {
        if let Some(parts) = self.parts() {
            return Ok(split(parts.text(self, rpc, statement, is_safe).await?));
        }
        let order = HubCalls::abi_decode(&statement.order).map_err(|_| unworded())?;
        let (tokens, accounts) = wording::needs(&order);
        let names = try_join_all(tokens.iter().map(|&token| token_name(rpc, token))).await?;
        let wording = Wording {
            contracts: self,
            owner: statement.owner,
            chain_id: rpc.chain_id(),
            tokens: tokens.into_iter().zip(names).collect::<BTreeMap<_, _>>(),
            listed: if accounts > MOST_ACCOUNTS_BY_ADDRESS {
                self.accounts_of(rpc, statement.owner).await?
            } else {
                Vec::new()
            },
        };
        Ok(split(wording.statement(&order, statement).ok_or_else(unworded)?))
    }

    /// A revocation or withdrawal stops before its account number `up_to`, if one is given.
    pub fn relay(&self, statement: &Statement, signatures: &[Signature], up_to: Option<usize>) -> Call {
        let call = Hub::relayCall {
            statement: statement.encoded(),
            signatures: signatures.iter().map(|signature| signature.as_bytes().into()).collect(),
            upTo: up_to.map_or(U256::MAX, U256::from),
        };
        Call { to: self.hub.address, value: U256::ZERO, data: call.abi_encode().into() }
    }

    /// A relay with placeholder signatures, which passes, at the same cost, when the owner is its sender.
    pub fn rehearse(&self, statement: &Statement, parts: usize, up_to: Option<usize>) -> Call {
        self.relay(statement, &vec![Signature::test_signature(); parts], up_to)
    }

    /// Whether the statement has run: whole, or as far as `up_to`.
    pub async fn has_run(
        &self,
        rpc: &Rpc,
        statement: &Statement,
        up_to: Option<usize>,
    ) -> Result<bool, Error> {
        let call = Hub::progressOfCall { owner: statement.owner, nonce: statement.nonce };
        let (deployed, progress) = tokio::join!(
            self.hub.is_deployed(rpc, BlockId::latest()),
            rpc.view(self.hub.address, &call, BlockId::latest())
        );
        Ok(deployed? && progress? >= up_to.map_or(U256::MAX, U256::from))
    }
}

pub(crate) fn unworded() -> Error {
    Error::Unsuitable("This order can't be put into words.".into())
}

pub(crate) async fn token_name(rpc: &Rpc, token: Address) -> Result<TokenName, Error> {
    let (decimals, symbol) = tokio::try_join!(
        rpc.probe(token, &Erc20::decimalsCall {}),
        rpc.probe(token, &RawToken::symbolCall {})
    )?;
    let symbol = symbol.filter(|reply| reply.offset == U256::from(32));
    Ok(TokenName::new(
        decimals,
        symbol.as_ref().and_then(|reply| reply.start.get(..reply.length.saturating_to::<usize>())),
    ))
}

/// At spaces. Each part names the whole text's hash, so it is of no use beside the parts of any other.
fn split(whole: String) -> Vec<String> {
    if whole.len() <= MAX_MESSAGE_BYTES {
        return vec![whole];
    }
    let mut parts: Vec<String> = Vec::new();
    for word in whole.split(' ') {
        match parts.last_mut() {
            Some(part) if part.len() + 1 + word.len() <= MAX_PART_BYTES => part.extend([" ", word]),
            _ => parts.push(word.into()),
        }
    }
    let (count, hash) = (parts.len(), keccak256(&whole));
    (1..).zip(parts).map(|(number, part)| format!("Part {number} of {count}: {part} [of {hash}]")).collect()
}
