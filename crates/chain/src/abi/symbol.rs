//! A token's `symbol()`, which is a `string` by the standard and a `bytes32` in early tokens such as MKR.

use alloy::sol_types::{Result, SolCall};

use super::Erc20::symbolCall;

/// The standard call, with an answer that is read either way.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SymbolCall;

impl SolCall for SymbolCall {
    type Parameters<'a> = ();
    type Token<'a> = ();
    type Return = String;
    type ReturnTuple<'a> = <symbolCall as SolCall>::ReturnTuple<'a>;
    type ReturnToken<'a> = <symbolCall as SolCall>::ReturnToken<'a>;

    const SIGNATURE: &'static str = symbolCall::SIGNATURE;
    const SELECTOR: [u8; 4] = symbolCall::SELECTOR;

    fn new((): ()) -> Self {
        Self
    }

    fn tokenize(&self) {}

    fn tokenize_returns(symbol: &String) -> Self::ReturnToken<'_> {
        symbolCall::tokenize_returns(symbol)
    }

    fn abi_decode_returns(data: &[u8]) -> Result<String> {
        // A string takes two words at least.
        if data.len() == 32 {
            return Ok(String::from_utf8_lossy(data).trim_end_matches('\0').into());
        }
        symbolCall::abi_decode_returns_validate(data)
    }
}
