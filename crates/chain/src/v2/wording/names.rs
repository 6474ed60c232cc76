//! Numbers, times, tokens and venues in words, as Text.sol and Names.sol have them.

use std::collections::BTreeMap;

use alloy::primitives::aliases::U40;
use alloy::primitives::{Address, U256};

use crate::abi::v2::Hub::Code;
use crate::statement::text::{self, LAST_DATE, TokenName, when};
use crate::terms::timestamp;
use crate::v2::known::{Kind, Known};

pub(super) const TAKES_ALL: &str = ", which can TAKE ALL that it may spend or has deposited";
const COIN_DECIMALS: u8 = 18;
const VERBS: [&str; 4] = ["swap", "wrap", "provide liquidity", "lend"];

#[derive(Debug)]
pub(super) struct Names<'a> {
    pub(super) known: &'a Known,
    pub(super) chain_id: u64,
    /// Those that aren't known.
    pub(super) tokens: BTreeMap<Address, TokenName>,
}

impl Names<'_> {
    pub(super) fn chain(&self) -> String {
        let entry = self.known.find(Kind::Chain, self.chain_id, Address::ZERO);
        entry.map_or_else(|| format!("chain {}", self.chain_id), |entry| entry.name.clone())
    }

    /// Its name, and the decimals in which its amounts are given.
    pub(super) fn asset(&self, token: Address) -> Option<(String, u8)> {
        if let Some(entry) = self.known.find(Kind::Asset, self.chain_id, token) {
            return Some((entry.name.clone(), entry.detail.try_into().ok()?));
        }
        if token.is_zero() {
            return Some((format!("coins of chain {}", self.chain_id), COIN_DECIMALS));
        }
        Some(match self.tokens.get(&token)? {
            TokenName { decimals: None, .. } => (format!("token {token} (base units)"), 0),
            TokenName { decimals: Some(decimals), symbol } => {
                let symbol = symbol.as_ref().map(|symbol| format!("{symbol}, ")).unwrap_or_default();
                (format!("token {token} ({symbol}{decimals} decimals)"), *decimals)
            }
        })
    }

    pub(super) fn amount(&self, token: Address, units: U256) -> Option<String> {
        self.asset(token).map(|(name, decimals)| format!("{} {name}", amount(units, decimals)))
    }

    /// For an asset of which no amount is given.
    pub(super) fn brief(&self, token: Address) -> String {
        let has_name = token.is_zero() || self.known.find(Kind::Asset, self.chain_id, token).is_some();
        self.asset(token).filter(|_| has_name).map_or_else(|| token.to_string(), |(name, _)| name)
    }

    pub(super) fn venue(&self, venue: &Code) -> Option<String> {
        let verb = VERBS.get(usize::from(venue.action))?;
        Some(match self.known.venue(self.chain_id, venue) {
            Some(entry) => format!("{verb} on {}", entry.name),
            None => {
                let reader = when(!venue.partner.is_zero(), format!(" read by {}", venue.partner));
                format!("{verb} on UNKNOWN CODE {}{reader}{TAKES_ALL}", venue.target)
            }
        })
    }
}

pub(super) fn amount(units: U256, decimals: u8) -> String {
    format!("[{}]", text::amount(units, decimals))
}

pub(super) fn clock(second: u32) -> String {
    let seconds = when(!second.is_multiple_of(60), format!(":{:02}", second % 60));
    format!("{:02}:{:02}{seconds}", second / 3600, second / 60 % 60)
}

pub(super) fn date(time: u64) -> String {
    if time > LAST_DATE {
        return text::date(time);
    }
    format!("{} {} UTC", timestamp(U256::from(time)).strftime("%Y-%m-%d"), clock((time % 86_400) as u32))
}

pub(super) fn epoch(number: U40) -> String {
    when(!number.is_zero(), format!("Epoch {number}. "))
}

pub(super) fn version(number: U40) -> String {
    when(!number.is_zero(), format!(" (version {number})"))
}

pub(super) fn account(account: Address, number: U40) -> String {
    format!("account {account}{}", version(number))
}
