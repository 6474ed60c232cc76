//! Swapping and lending, on the venues that the limits list.

use aegis_chain::{self as chain, loan, recall, wrapping};
use aegis_codes::Code;
use aegis_policy::{Action as Kind, Amount, Asset, Permission, Venue, VenueKind};
use alloy::primitives::U256;
use jiff::SignedDuration;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::act::{Action, Begun};
use crate::agent::Agent;
use crate::error::{Error, Result, refuse};
use crate::outcome::Outcome;
use crate::pay::memo;

/// How far below its quote a swap may land, in thousandths.
const SLIPPAGE: u64 = 5;
const SWAP_LASTS: SignedDuration = SignedDuration::from_mins(30);

#[derive(clap::Args, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Swap {
    /// What to sell, as in "10 USDC"
    #[arg(allow_hyphen_values = true)]
    amount: String,
    /// What to buy, as in "WETH"
    buy: String,
    /// The least to accept, as in "0.003 WETH". By default 0.5% below the quote
    #[arg(long, value_name = "AMOUNT")]
    at_least: Option<String>,
    /// What it is for. The owner sees it
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    memo: Option<String>,
    /// A call that repeats it never swaps again
    #[arg(long = "key", value_name = "KEY")]
    pub(crate) idempotency_key: Option<String>,
}

#[derive(clap::Args, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Lend {
    /// As in "100 USDC". A withdrawal also takes "all USDC"
    #[arg(allow_hyphen_values = true)]
    amount: String,
    /// Take it back from the lender instead
    #[arg(long)]
    #[serde(default)]
    withdraw: bool,
    /// What it is for. The owner sees it
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    memo: Option<String>,
    /// A call that repeats it never acts again
    #[arg(long = "key", value_name = "KEY")]
    pub(crate) idempotency_key: Option<String>,
}

impl Agent {
    pub(crate) async fn swap(&mut self, swap: Swap) -> Result<Outcome> {
        let (sold, bought) = (self.amount(&swap.amount).await?, self.asset(&swap.buy).await?);
        let least = swap.at_least.as_deref().map(|text| Amount::parse(text, &bought)).transpose()?;
        if sold.asset == bought {
            return refuse(Code::InvalidInput, "A swap needs two different assets.");
        }
        let memos = vec![memo(swap.memo.as_deref())?];
        let wish = format!("swap {} of {} for {}", sold.units, sold.asset.address, bought.address);
        let turn = match self.begin(wish, &memos, swap.idempotency_key.as_deref()).await? {
            Begun::Over(outcome) => return Ok(*outcome),
            Begun::Turn(turn) => *turn,
        };
        let (what, assets) =
            (format!("swap {sold} for {}", bought.symbol), vec![sold.asset.address, bought.address]);
        let action = Action { what, memos, assets, ..Action::default() };
        let action = self.swap_calls(action, sold, bought, least).await?;
        self.act(turn, action).await
    }

    async fn swap_calls(
        &mut self,
        action: Action,
        sold: Amount,
        bought: Asset,
        least: Option<Amount>,
    ) -> Result<Action> {
        let (state, permission) = self.standing().await?;
        if sold.asset.is_native() || bought.is_native() {
            let token = if bought.is_native() { &sold.asset } else { &bought };
            let is_its_own = |venue: &&Venue| venue.kind == VenueKind::Weth && venue.address == token.address;
            let weth = permission.venues.iter().find(is_its_own).ok_or_else(|| {
                let coin = &self.catalog.native.symbol;
                not_allowed(&format!(
                    "swap {coin} for anything but its own token, and that only if they list wrapping"
                ))
            })?;
            return Ok(Action { calls: vec![wrapping(weth.address, &sold)], ..action });
        }

        let routers = venues_for(&permission, Kind::Swap).ok_or_else(|| not_allowed("swap"))?;
        let held = state.balances.get(&sold.asset.address).copied().flatten();
        if let Some(held) = held.filter(|held| *held < sold.units) {
            return refuse(
                Code::InsufficientFunds,
                format!("The account holds only {}.", sold.asset.amount(held)),
            );
        }
        let now = state.at.max(self.rpc.now_unasked());
        let deadline = now.saturating_add(SWAP_LASTS).unwrap_or(now);
        let swap = chain::Swap { account: self.account(), sold, bought: bought.address, deadline };
        let quote = self.rpc.best_quote(&swap, &routers).await?.ok_or_else(|| {
            let message =
                format!("None of your venues has a pool that swaps {} for {}.", swap.sold, bought.symbol);
            Error::new(Code::NoPool, message)
        })?;
        let usual = quote.brings - quote.brings / U256::from(1_000) * U256::from(SLIPPAGE);
        let least = least.map_or(usual, |least| least.units);
        if quote.brings < least {
            let message = format!(
                "The best quote is {}, which is less than you asked for.",
                bought.amount(quote.brings)
            );
            return refuse(Code::PriceTooHigh, message);
        }
        let (calls, what) = (
            swap.calls(&quote.venue, quote.pool_fee, least).into(),
            format!("{} on {}", action.what, quote.venue.label),
        );
        Ok(Action { calls, what, brings: Some(bought), ..action })
    }

    pub(crate) async fn lend(&mut self, lend: Lend) -> Result<Outcome> {
        let all_of = lend.amount.trim().split_once(' ').filter(|(word, _)| word.eq_ignore_ascii_case("all"));
        let (amount, words) = match all_of.filter(|_| lend.withdraw) {
            Some((_, asset)) => {
                let asset = self.asset(asset).await?;
                (asset.amount(U256::MAX), format!("all {}", asset.symbol))
            }
            None => {
                let amount = self.amount(&lend.amount).await?;
                (amount.clone(), amount.to_string())
            }
        };
        let (verb, memos) =
            (if lend.withdraw { "take back" } else { "lend" }, vec![memo(lend.memo.as_deref())?]);
        let wish = format!("{verb} {} of {}", amount.units, amount.asset.address);
        let turn = match self.begin(wish, &memos, lend.idempotency_key.as_deref()).await? {
            Begun::Over(outcome) => return Ok(*outcome),
            Begun::Turn(turn) => *turn,
        };
        let (_, permission) = self.standing().await?;
        let pool = venues_for(&permission, Kind::Lend).and_then(|pools| pools.into_iter().next());
        let (pool, account) = (pool.ok_or_else(|| not_allowed("lend"))?.address, self.account());
        let action = Action {
            what: format!("{verb} {words}"),
            calls: if lend.withdraw {
                vec![recall(pool, account, &amount)]
            } else {
                loan(pool, account, &amount)
            },
            memos,
            assets: vec![amount.asset.address],
            brings: lend.withdraw.then_some(amount.asset),
            asks_for_payee: false,
        };
        self.act(turn, action).await
    }
}

/// `None` if there is none.
fn venues_for(permission: &Permission, kind: Kind) -> Option<Vec<Venue>> {
    let venues: Vec<_> =
        permission.venues.iter().filter(|venue| venue.kind.action() == kind).cloned().collect();
    (permission.actions.contains(&kind) && !venues.is_empty()).then_some(venues)
}

fn not_allowed(what: &str) -> Error {
    Error::new(Code::Denied, format!("Denied: your limits don't let you {what}."))
}
