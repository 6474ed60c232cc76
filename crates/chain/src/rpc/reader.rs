//! Many reads of the chain's state in one `eth_call`.
//!
//! The call's state override puts a small program at an empty address, so this needs nothing on the chain. Unlike
//! Multicall3, it gives code hashes too.

use alloy::eips::BlockId;
use alloy::primitives::{Address, B256, Bytes, KECCAK256_EMPTY, U256, address, hex, keccak256};
use alloy::rpc::types::TransactionRequest;
use alloy::rpc::types::state::{AccountOverride, StateOverride};
use alloy::sol_types::SolCall;
use serde_json::value::RawValue;

use super::question::Question;
use crate::Error;
use crate::abi::AgentAccount;

pub(super) const SKILL: &str = "eth_call with state overrides";
/// About 300 accounts, which take some 20 million gas. Reads that run out of gas are made again alone.
pub(super) const BYTES_PER_CALL: usize = 12_000;
const ADDRESS: Address = address!("0x00000000000000000000000000000000000ae916");
const WORD: usize = 32;

/// Its input is, for each read, the words `address` and `length`, and then that much calldata. Its output is, for
/// each, the words `balance`, `code hash`, `success` and `length`, and then that much of an answer.
const PROGRAM: &[u8] = &hex!(
    "5f 5f"                      // 00: where to write, where to read
    "5b 80 36 11 60 0c 57"       // 02: while there is input, go to 0c
    "50 5f f3"                   // 09: return all that is written
    "5b 80 35"                   // 0c: take the address
    "80 31 83 52"                // 0f: write its balance
    "80 3f 83 60 20 01 52"       // 13: and its code hash
    "81 60 20 01 35 91 60 40 01" // 1a: take the length
    "82 81 85 60 80 01 37"       // 23: copy the calldata to where the answer will go
    "82 01 91"                   // 2a: the next read follows it
    "5f 5f 82 86 60 80 01"       // 2d: make a static call
    "81 15 15 86 02 5a fa"       // 34: of address zero, if there is no calldata
    "84 60 40 01 52 50 50"       // 3b: write whether it succeeded
    "3d 82 60 60 01 52"          // 42: the answer's length
    "3d 5f 83 60 80 01 3e"       // 48: and the answer
    "90 3d 01 60 80 01 90"       // 4f: write after that next
    "60 02 56"                   // 56: go to 02
);

#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub(super) enum Read {
    Call(Address, Bytes),
    Balance(Address),
    /// Answered with nothing where there is no code.
    CodeHash(Address),
}

impl Read {
    /// A measure of its gas, in bytes of calldata.
    pub(super) fn size(&self) -> usize {
        4 + self.parts().1.len()
    }

    /// An account's `simulate` writes and then undoes it, so in a static call its verdict would be wrong.
    pub(super) fn can_share_a_call(&self) -> bool {
        !self.parts().1.starts_with(&AgentAccount::simulateCall::SELECTOR)
    }

    fn parts(&self) -> (Address, &[u8]) {
        match self {
            Self::Call(to, data) => (*to, data),
            Self::Balance(address) | Self::CodeHash(address) => (*address, &[]),
        }
    }

    pub(super) fn alone(&self, block: BlockId) -> Result<Question, Error> {
        match self {
            Self::Call(to, data) => Question::new::<Bytes>("eth_call", (call(*to, data.clone()), block)),
            Self::Balance(address) => Question::new::<U256>("eth_getBalance", (address, block)),
            Self::CodeHash(address) => Question::new::<Bytes>("eth_getCode", (address, block)),
        }
    }

    /// From the answer to [`Self::alone`].
    pub(super) fn result(&self, answer: &RawValue) -> Result<Bytes, Error> {
        let bytes = || serde_json::from_str::<Bytes>(answer.get());
        let result = match self {
            Self::Call(..) => bytes(),
            Self::Balance(_) => serde_json::from_str::<U256>(answer.get()).map(|it| B256::from(it).into()),
            Self::CodeHash(_) => bytes().map(|code| hash_of_code(keccak256(code))),
        };
        result.map_err(|_| Error::Nonsense("a read of the chain"))
    }
}

fn call(to: Address, data: Bytes) -> TransactionRequest {
    TransactionRequest::default().to(to).input(data.into()).normalized_input()
}

fn hash_of_code(hash: B256) -> Bytes {
    if hash.is_zero() || hash == KECCAK256_EMPTY { Bytes::new() } else { hash.into() }
}

pub(super) fn together(reads: &[&Read], block: BlockId) -> Result<Question, Error> {
    let mut input = Vec::new();
    for (address, data) in reads.iter().map(|read| read.parts()) {
        input.extend(
            [address.into_word().as_slice(), &U256::from(data.len()).to_be_bytes::<WORD>(), data].concat(),
        );
    }
    let program = StateOverride::from_iter([(ADDRESS, AccountOverride::default().with_code(PROGRAM))]);
    let question = Question::new::<Bytes>("eth_call", (call(ADDRESS, input.into()), block, program))?;
    // An RPC that ignores the override calls an empty address.
    let fits = |answer: &RawValue| answer.get().starts_with("\"0x") && answer.get().len() > 8 * WORD;
    Ok(Question { skill: SKILL, fits, ..question })
}

/// One result for each read, from the answer to [`together`]: `None` where the call failed, or the answer ends.
pub(super) fn results(reads: &[&Read], answer: &RawValue) -> Vec<Option<Bytes>> {
    let output: Bytes = serde_json::from_str(answer.get()).unwrap_or_default();
    let mut rest: &[u8] = &output;
    let mut next = |read: &&Read| {
        let (words, after) = std::mem::take(&mut rest).split_first_chunk::<{ 4 * WORD }>()?;
        let [balance, code_hash, success, length] =
            <[_; 4]>::try_from(words.as_chunks::<WORD>().0).ok()?.map(B256::new);
        let (returned, after) = after.split_at_checked(U256::from_be_bytes(length.0).saturating_to())?;
        rest = after;
        match read {
            Read::Call(..) => (!success.is_zero()).then(|| Bytes::copy_from_slice(returned)),
            Read::Balance(_) => Some(balance.into()),
            Read::CodeHash(_) => Some(hash_of_code(code_hash)),
        }
    };
    reads.iter().map(&mut next).collect()
}
