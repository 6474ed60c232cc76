//! Cheques: authorisations by EIP-3009 that an account of version 2 has been billed for, and honours once each.

use aegis_policy::{Amount, Call as Deed};
use alloy::eips::BlockId;
use alloy::primitives::{Address, B256, Bytes, U256, keccak256};
use alloy::sol_types::{SolCall, SolValue};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::trades::deed;
use crate::{Call, Error, Rpc};

#[allow(
    unreachable_pub,
    missing_debug_implementations,
    clippy::too_many_arguments,
    reason = "sol! writes it"
)]
mod abi {
    alloy::sol! {
        function writeCheques(address payee, uint256 amount, uint256 count, uint256 validBefore, bytes32 anchor);
        function authorizationState(address payer, bytes32 nonce) external view returns (bool);
        function transferWithAuthorization(
            address from, address to, uint256 value, uint256 validAfter, uint256 validBefore, bytes32 nonce,
            uint8 v, bytes32 r, bytes32 s
        );
    }
}

/// The last byte of a signature. It only has to be one that a token passes on.
const V: u8 = 27;

/// Equal cheques to one payee. Whoever has it can hand them all out, to that payee alone.
#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ChequeBook {
    pub account: Address,
    pub payee: Address,
    pub each: Amount,
    pub count: u16,
    pub valid_before: Timestamp,
    /// The last cheque's link. Hashing a link gives the one before, so none gives away the next.
    pub seed: B256,
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Cheque {
    pub book: ChequeBook,
    /// From one.
    pub number: u16,
}

impl ChequeBook {
    pub const MOST_CHEQUES: u16 = 1_000;

    pub fn anchor(&self) -> B256 {
        self.link(0)
    }

    /// The agent's call that has the account judge and bill them all.
    pub fn writing(&self) -> Deed {
        let call = abi::writeChequesCall {
            payee: self.payee,
            amount: self.each.units,
            count: U256::from(self.count),
            validBefore: self.last_second(),
            anchor: self.anchor(),
        };
        deed(self.each.asset.address, &call)
    }

    fn link(&self, number: u16) -> B256 {
        (number..self.count).fold(self.seed, |link, _| keccak256(link))
    }

    fn last_second(&self) -> U256 {
        U256::from(self.valid_before.as_second().max(0))
    }
}

impl Cheque {
    pub fn nonce(&self) -> B256 {
        keccak256((self.book.anchor(), U256::from(self.number)).abi_encode())
    }

    pub fn signature(&self) -> Bytes {
        [(self.book.link(self.number), U256::from(self.number)).abi_encode(), vec![V]].concat().into()
    }
}

impl Rpc {
    /// Whether the token has paid it, and the time of the block that says so.
    pub async fn is_cashed(&self, cheque: &Cheque) -> Result<(bool, Timestamp), Error> {
        let (book, block) = (&cheque.book, self.latest_block().await?);
        let question = abi::authorizationStateCall { payer: book.account, nonce: cheque.nonce() };
        Ok((self.view(book.each.asset.address, &question, block.number.into()).await?, block.at))
    }

    /// Whether the token would pay it now. Asking shows it to the RPC, which can only pay the payee with it.
    pub async fn would_cash(&self, cheque: &Cheque) -> Result<bool, Error> {
        let book = &cheque.book;
        let cashing = abi::transferWithAuthorizationCall {
            from: book.account,
            to: book.payee,
            value: book.each.units,
            validAfter: U256::ZERO,
            validBefore: book.last_second(),
            nonce: cheque.nonce(),
            v: V,
            r: book.link(cheque.number),
            s: U256::from(cheque.number).into(),
        };
        let call = Call { to: book.each.asset.address, value: U256::ZERO, data: cashing.abi_encode().into() };
        match self.estimate(book.payee, &call, BlockId::latest(), Default::default()).await {
            Err(Error::Reverted { .. }) => Ok(false),
            estimate => estimate.map(|_| true),
        }
    }
}

impl std::fmt::Debug for ChequeBook {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} cheques of {} to {}", self.count, self.each, self.payee)
    }
}

impl std::fmt::Debug for Cheque {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "number {} of {:?}", self.number, self.book)
    }
}
