//! Each order in words, exactly as version 1 of the contracts has them.

use std::collections::BTreeMap;

use alloy::primitives::aliases::{U40, U96};
use alloy::primitives::{Address, U256};

use super::Statement;
use super::text::{TokenName, accounts, addresses_or_nobody, amount, clock, date, list, when};
use crate::Contracts;
use crate::abi::{AccountAt, AssetLimit, Hub::HubCalls, Permission};
use crate::terms::seconds;

const ARC_TESTNET: u64 = 5_042_002;
const COIN_DECIMALS: u8 = 18;
const ACTIONS: [&str; 8] = ["pay", "swap", "wrap", "provide liquidity", "lend", "do 32", "do 64", "do 128"];
const SWAP_OR_LIQUIDITY: u8 = 0b1010;
const USUAL_SLIPPAGE_BPS: u16 = 300;
const NO_PRICE_FLOOR: u16 = 10_000;
const VENUES: [&str; 6] = [
    "WETH",
    "a Uniswap v3 router",
    "a Uniswap v3 Router02",
    "a PancakeSwap v3 router",
    "a Uniswap v3 position manager",
    "an Aave v3 pool",
];

/// The tokens whose amounts an order gives, and how many accounts it lists together.
pub(super) fn needs(order: &HubCalls) -> (Vec<Address>, usize) {
    let assets =
        |permission: &Permission| permission.assets.iter().map(|limit| limit.asset).collect::<Vec<_>>();
    let (mut tokens, accounts) = match order {
        HubCalls::create(order) => (assets(&order.permission), 0),
        HubCalls::setLimits(order) => {
            (order.changes.iter().flat_map(|change| assets(&change.permission)).collect(), 0)
        }
        HubCalls::setRecipients(order) => (Vec::new(), order.accounts.len()),
        HubCalls::approve(order) => (vec![order.approval.asset], 0),
        HubCalls::revoke(order) => (Vec::new(), order.accounts.len()),
        HubCalls::withdraw(order) => (Vec::new(), order.accounts.len()),
        _ => (Vec::new(), 0),
    };
    tokens.retain(|token| !token.is_zero());
    (tokens, accounts)
}

/// What the wording depends on besides the order.
#[derive(Debug)]
pub(super) struct Wording<'a> {
    pub(super) contracts: &'a Contracts,
    pub(super) owner: Address,
    pub(super) chain_id: u64,
    pub(super) tokens: BTreeMap<Address, TokenName>,
    /// The owner's accounts, in the hub's order.
    pub(super) listed: Vec<Address>,
}

impl Wording<'_> {
    /// `None` for an order that is empty, or can't be relayed.
    pub(super) fn statement(&self, order: &HubCalls, statement: &Statement) -> Option<String> {
        let order = self.order(order).filter(|words| !words.is_empty())?;
        let (hub, deadline) = (self.contracts.hub.address, date(seconds(statement.deadline).to()));
        Some(format!(
            "{order}Chain {}, hub {hub}, order {}, void after {deadline}.",
            self.chain_id, statement.nonce
        ))
    }

    fn order(&self, order: &HubCalls) -> Option<String> {
        let each = |verb: &str, accounts: &[AccountAt]| {
            accounts.iter().map(|it| format!("{verb}{}. ", at(it.account, it.version))).collect()
        };
        Some(match order {
            HubCalls::create(order) => {
                let account = self.contracts.account_address(self.owner, order.salt);
                let pays = !order.agentGas.is_zero() || !order.deposit.is_zero();
                format!(
                    "Create account {account} for agent key {}.{}{}{} ",
                    order.signer,
                    self.permission(&order.permission)?,
                    when(pays, format!(" It pays {}", self.gas(order.agentGas, order.deposit))),
                    when(
                        !order.guardian.is_zero(),
                        format!(" Guardian {} may freeze my agents.", order.guardian)
                    ),
                )
            }
            HubCalls::fund(order) => {
                format!("Have account {} pay {} ", order.account, self.gas(order.agentGas, order.deposit))
            }
            HubCalls::setLimits(order) => {
                let changes = order.changes.iter().map(|change| {
                    let (account, permission) =
                        (at(change.account, change.version), self.permission(&change.permission)?);
                    let renewal = when(change.renewGasBudget, " Its gas budget starts afresh.");
                    Some(format!("Replace the limits of {account}.{permission}{renewal} "))
                });
                changes.collect::<Option<_>>()?
            }
            HubCalls::setRecipients(order) => {
                format!(
                    "Let {} (versions adding up to {}) pay only: {}. ",
                    accounts(&order.accounts, &self.listed),
                    order.versionSum,
                    addresses_or_nobody(&order.recipients)
                )
            }
            HubCalls::renewGasBudget(order) => each("Renew the gas budget of ", &order.accounts),
            HubCalls::unfreeze(order) => each("Unfreeze, with the same key, ", &order.accounts),
            HubCalls::approve(order) => {
                let (approval, (asset, decimals)) = (&order.approval, self.asset(order.approval.asset)?);
                format!(
                    "Let {} spend {asset} once: up to {} to {}, until {}. ",
                    at(order.account, order.version),
                    amount(U256::from(approval.maxAmount), decimals),
                    approval.counterparty,
                    date(approval.validUntil.to()),
                )
            }
            HubCalls::rotate(order) => {
                let rotations = order.rotations.iter().map(|it| {
                    format!(
                        "Give {} the new agent key {}{}. ",
                        at(it.account, it.version),
                        it.signer,
                        when(it.unfreeze, ", and unfreeze it")
                    )
                });
                rotations.collect()
            }
            HubCalls::revoke(order) => {
                let money = match order.sweep {
                    true => format!("Send me all {} there. ", self.sweep(&order.tokens)),
                    false => when(!order.tokens.is_empty(), format!("Leave {}. ", list(&order.tokens))),
                };
                format!("Revoke for good {}. {money}", accounts(&order.accounts, &self.listed))
            }
            HubCalls::withdraw(order) => {
                format!(
                    "Send me all {} in {}. ",
                    self.sweep(&order.tokens),
                    accounts(&order.accounts, &self.listed)
                )
            }
            HubCalls::withdrawNfts(order) => {
                format!(
                    "Send me from account {} these NFTs of {}: {}. ",
                    order.account,
                    order.collection,
                    list(&order.ids)
                )
            }
            HubCalls::setGuardians(order) => {
                format!(
                    "Let only these guardians freeze my agents: {}. ",
                    addresses_or_nobody(&order.guardians)
                )
            }
            _ => return None,
        })
    }

    fn permission(&self, permission: &Permission) -> Option<String> {
        let actions =
            (0..).zip(ACTIONS).filter(|(bit, _)| permission.actions >> bit & 1 == 1).map(|(_, name)| name);
        let mut text = format!(" It may {}{}.", when(permission.actions == 0, "do nothing"), list(actions));
        for limit in &permission.assets {
            text += &self.limits(limit)?;
        }
        let recipients = match permission.anyRecipient {
            true => list(
                std::iter::once("ANYONE".into()).chain(permission.recipients.iter().map(Address::to_string)),
            ),
            false => addresses_or_nobody(&permission.recipients),
        };
        text += &format!(" Recipients: {recipients}.");
        for venue in &permission.venues {
            text += &format!(" It may call {} as {}.", venue.target, VENUES.get(venue.kind as usize)?);
        }
        text += &match permission.maxSlippageBps {
            USUAL_SLIPPAGE_BPS if permission.actions & SWAP_OR_LIQUIDITY == 0 => String::new(),
            NO_PRICE_FLOOR => " Trades have NO price floor.".into(),
            bps => format!(" Trades may lose up to {}%.", amount(U256::from(bps), 2)),
        };
        text += &when(
            !permission.gasBudget.is_zero(),
            format!(" Gas budget: {}.", self.coins(U256::from(permission.gasBudget))),
        );
        let (from, until) = (permission.activeFrom, permission.activeUntil);
        text +=
            &when((from, until) != (0, 0), format!(" Active from {} to {} UTC.", clock(from), clock(until)));
        Some(match permission.validUntil {
            U40::MAX => format!("{text} It NEVER expires."),
            time => format!("{text} It expires {}.", date(time.to())),
        })
    }

    fn limits(&self, limit: &AssetLimit) -> Option<String> {
        let (asset, decimals) = self.asset(limit.asset)?;
        let cap =
            |cap: U96| if cap == U96::MAX { "UNLIMITED".into() } else { amount(U256::from(cap), decimals) };
        let has_feed = !limit.feed.is_zero() || limit.feedMaxAge != 0;
        Some(format!(
            " Limits for {asset}: {} at a time, {} a day{}{}{}{}.",
            cap(limit.maxPerTx),
            cap(limit.maxDaily),
            when(limit.maxTxCount != u32::MAX, format!(", {} transactions a day", limit.maxTxCount)),
            when(limit.maxTotal != U96::MAX, format!(", {} in all", cap(limit.maxTotal))),
            when(limit.askFrom != U96::MAX, format!(", ask me from {}", cap(limit.askFrom))),
            when(has_feed, format!(", priced by {} within {} seconds", limit.feed, limit.feedMaxAge)),
        ))
    }

    /// Its name, and the decimals in which its amounts are given.
    fn asset(&self, address: Address) -> Option<(String, u8)> {
        if address.is_zero() {
            return Some((self.coin().into(), COIN_DECIMALS));
        }
        let token = self.tokens.get(&address)?;
        let name = token
            .decimals
            .map_or("base units of a token", |_| token.symbol.as_deref().unwrap_or("the token"));
        Some((format!("{name} at {address}"), token.decimals.unwrap_or_default()))
    }

    fn sweep(&self, tokens: &[Address]) -> String {
        match tokens {
            [] => format!("{} and gas deposits", self.coin()),
            _ => format!("{}, gas deposits and the tokens {}", self.coin(), list(tokens)),
        }
    }

    fn gas(&self, agent_gas: U256, deposit: U256) -> String {
        format!("{} to its key and {} to its gas deposit.", self.coins(agent_gas), self.coins(deposit))
    }

    fn coins(&self, units: U256) -> String {
        format!("{} {}", amount(units, COIN_DECIMALS), self.coin())
    }

    fn coin(&self) -> &'static str {
        if self.chain_id == ARC_TESTNET { "native USDC" } else { "ETH" }
    }
}

fn at(account: Address, version: U40) -> String {
    format!("account {account} (version {version})")
}
