//! An agent's calls: payments, swaps, loans, and its own freeze.

use aegis_policy::{ActionRequest, Amount, Call as Deed, Venue, VenueKind};
use alloy::eips::BlockId;
use alloy::primitives::aliases::{U24, U160};
use alloy::primitives::{Address, Bytes, U256, hex};
use alloy::rpc::types::TransactionRequest;
use alloy::rpc::types::state::{AccountOverride, StateOverride};
use alloy::sol_types::{SolCall, SolEvent};
use jiff::Timestamp;

use crate::abi::{AgentAccount, Erc20};
use crate::verdict::simulation;
use crate::{Call, Error, Receipt, Rpc};

#[allow(unreachable_pub, missing_debug_implementations, reason = "sol! writes it")]
mod abi {
    alloy::sol! {
        function approve(address spender, uint256 amount);
        function executeAsAgent(address target, uint256 value, bytes data);
        function freeze();

        interface Weth {
            function deposit();
            function withdraw(uint256 amount);
        }

        interface Aave {
            function supply(address asset, uint256 amount, address holder, uint16 referral);
            function withdraw(address asset, uint256 amount, address to);
        }

        interface Router {
            function exactInputSingle((address, address, uint24, address, uint256, uint256, uint256, uint160) swap);
        }

        interface Router02 {
            function exactInputSingle((address, address, uint24, address, uint256, uint256, uint160) swap);
        }
    }
}

/// In hundredths of a basis point: those of Uniswap and PancakeSwap together.
const POOL_FEES: [u32; 5] = [100, 500, 2_500, 3_000, 10_000];
const WORD: usize = 32;

/// Stands in for an account's code. Its input is, for each trial, a length and then a token, the calldata of an
/// approval, a router and the calldata of a swap. Its output is a word for each: what the swap brought, or zero.
const TRIALS: &[u8] = &hex!(
    "33 30 14 60 3e 57"             // 00: called by itself, go to 3e
    "5f 5f"                         // 06: where to write, where to read
    "5b 80 36 11 60 12 57"          // 08: while there is input, go to 12
    "50 5f f3"                      // 0f: return all that is written
    "5b 80 35 90 60 20 01"          // 12: take the length
    "81 81 84 60 20 01 37"          // 19: copy the trial to just after where its answer will go
    "5f 83 52"                      // 20: which is zero unless there is one
    "60 20 83 83 81 60 20 01 5f 30" // 23: call this program with the trial
    "62 1e 84 80 f1 50"             // 2d: and two million gas
    "01 90 60 20 01 90"             // 33: the next trial follows, and so does its answer
    "60 08 56 00 00"                // 39: go to 08
    "5b 36 5f 5f 37"                // 3e: take the trial
    "5f 5f 60 44 60 20 5f 5f 51"    // 43: approve
    "5a f1 50"                      // 4c
    "60 20 5f 60 84 36 03 60 84 5f" // 4f: swap
    "60 64 51 5a f1"                // 59
    "60 20 02 5f fd"                // 5e: undo both, with the answer if it succeeded
);

impl Call {
    /// The transaction by which an agent's key makes a request's calls.
    pub fn as_agent(request: &ActionRequest) -> Self {
        let data = match request.calls.as_slice() {
            [call] => {
                let (target, value, data) = (call.target, call.value, call.enveloped(request.permission_id));
                abi::executeAsAgentCall { target, value, data }.abi_encode()
            }
            _ => {
                let calls = simulation(request);
                let (targets, values, datas) = (calls.targets, calls.values, calls.datas);
                AgentAccount::executeBatchAsAgentCall { targets, values, datas }.abi_encode()
            }
        };
        Self { to: request.account, value: U256::ZERO, data: data.into() }
    }

    /// The transaction by which an agent's key freezes its own account.
    pub fn self_freeze(account: Address) -> Self {
        Self { to: account, value: U256::ZERO, data: abi::freezeCall {}.abi_encode().into() }
    }
}

pub(crate) fn deed(target: Address, call: &impl SolCall) -> Deed {
    Deed { target, value: U256::ZERO, data: call.abi_encode().into() }
}

fn approval(spender: Address, amount: &Amount) -> Deed {
    deed(amount.asset.address, &abi::approveCall { spender, amount: amount.units })
}

pub fn payment(to: Address, amount: &Amount) -> Deed {
    if amount.asset.is_native() {
        return Deed { target: to, value: amount.units, data: Bytes::new() };
    }
    deed(amount.asset.address, &Erc20::transferCall { to, amount: amount.units })
}

/// Turns the coin into its token, or back.
pub fn wrapping(weth: Address, amount: &Amount) -> Deed {
    if amount.asset.is_native() {
        return Deed { value: amount.units, ..deed(weth, &abi::Weth::depositCall {}) };
    }
    deed(weth, &abi::Weth::withdrawCall { amount: amount.units })
}

pub fn loan(pool: Address, account: Address, amount: &Amount) -> Vec<Deed> {
    let supply = abi::Aave::supplyCall {
        asset: amount.asset.address,
        amount: amount.units,
        holder: account,
        referral: 0,
    };
    vec![approval(pool, amount), deed(pool, &supply)]
}

/// The greatest amount is all of it.
pub fn recall(pool: Address, account: Address, amount: &Amount) -> Deed {
    deed(pool, &abi::Aave::withdrawCall { asset: amount.asset.address, amount: amount.units, to: account })
}

/// A swap through one pool.
#[derive(Clone, Debug)]
pub struct Swap {
    pub account: Address,
    pub sold: Amount,
    pub bought: Address,
    pub deadline: Timestamp,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Quote {
    pub venue: Venue,
    pub pool_fee: u32,
    pub brings: U256,
}

impl Swap {
    pub fn calls(&self, venue: &Venue, pool_fee: u32, least: U256) -> [Deed; 2] {
        let (sold, bought, fee) = (self.sold.asset.address, self.bought, U24::saturating_from(pool_fee));
        let (to, units, deadline) =
            (self.account, self.sold.units, U256::from(self.deadline.as_second().max(0)));
        let swap = if venue.kind == VenueKind::UniswapV3Router02 {
            let swap = (sold, bought, fee, to, units, least, U160::ZERO);
            deed(venue.address, &abi::Router02::exactInputSingleCall { swap })
        } else {
            let swap = (sold, bought, fee, to, deadline, units, least, U160::ZERO);
            deed(venue.address, &abi::Router::exactInputSingleCall { swap })
        };
        [approval(venue.address, &self.sold), swap]
    }
}

impl Rpc {
    /// Tries every pool of the `routers` in one call, with the account's own money. `None` if no swap succeeds.
    pub async fn best_quote(&self, swap: &Swap, routers: &[Venue]) -> Result<Option<Quote>, Error> {
        let pools: Vec<_> = routers.iter().flat_map(|venue| POOL_FEES.map(|fee| (venue, fee))).collect();
        let mut input = Vec::new();
        for (venue, fee) in &pools {
            let calls = swap.calls(venue, *fee, U256::ZERO);
            let trial = calls.map(|call| [call.target.into_word().as_slice(), &call.data].concat()).concat();
            input.extend(U256::from(trial.len()).to_be_bytes::<WORD>());
            input.extend(trial);
        }
        let call = TransactionRequest::default().to(swap.account).input(input.into()).normalized_input();
        let program =
            StateOverride::from_iter([(swap.account, AccountOverride::default().with_code(TRIALS))]);
        let output: Bytes = self.request("eth_call", (call, BlockId::latest(), program)).await?;
        if output.len() != WORD * pools.len() {
            return Err(Error::Unsuitable("The RPC takes no state overrides, which a quote needs.".into()));
        }
        let quote = |((venue, pool_fee), word): ((&Venue, u32), &[u8; WORD])| Quote {
            venue: venue.clone(),
            pool_fee,
            brings: U256::from_be_bytes(*word),
        };
        let quotes = pools.into_iter().zip(output.as_chunks::<WORD>().0).map(quote);
        Ok(quotes.filter(|quote| !quote.brings.is_zero()).max_by_key(|quote| quote.brings))
    }
}

impl Receipt {
    /// How much of a token the transaction sent to `holder`, by that token's own logs.
    pub fn received(&self, token: Address, holder: Address) -> U256 {
        let logs = self.logs.iter().filter(|log| log.address == token);
        let transfers = logs.filter_map(|log| Erc20::Transfer::decode_log_data(log).ok());
        transfers.filter(|it| it.to == holder).fold(U256::ZERO, |sum, it| sum.saturating_add(it.amount))
    }
}
