//! US dollars, in millionths, and the price that needs no feed.

use std::fmt;

use alloy_primitives::{Address, U256};

use crate::amount::{Amount, Asset};
use crate::catalog::{Catalog, Feed};
use crate::error::Result;
use crate::number;
use crate::secret::refuse_secret;

const DECIMALS: u8 = 6;

/// Millionths of a US dollar. It displays as `$400` or `$1,000.50`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Dollars {
    pub millionths: U256,
}

impl Dollars {
    pub fn new(millionths: U256) -> Self {
        Self { millionths }
    }

    /// Reads whole dollars as any amount is read: `$400`, `400 USD`, `400 dollars` or `400`.
    pub fn parse(text: &str) -> Result<Self> {
        refuse_secret(text)?;
        let text = text.trim();
        let text = ["US$", "USD "].iter().find_map(|sign| text.strip_prefix(sign)).unwrap_or(text);
        let text = [" dollars", " dollar"].iter().find_map(|word| text.strip_suffix(word)).unwrap_or(text);
        let unit = Asset { address: Feed::ONE_DOLLAR.address, symbol: "USD".into(), decimals: DECIMALS };
        Ok(Self::new(Amount::parse(text, &unit)?.units))
    }

    /// `$1000.50`: with nothing between the thousands, so that it always parses back.
    pub fn plain(self) -> String {
        with_cents(&number::plain(self.millionths, DECIMALS))
    }

    /// The most base units that this buys of an asset that counts as 1 dollar. Bills are rounded up.
    pub(crate) fn at_par(self, asset: &Asset) -> U256 {
        let unit = |decimals: u8| U256::from(10).saturating_pow(U256::from(decimals));
        self.millionths.saturating_mul(unit(asset.decimals)) / unit(DECIMALS)
    }
}

fn with_cents(number: &str) -> String {
    let tenths = number.split_once('.').is_some_and(|(_, fraction)| fraction.len() == 1);
    format!("${number}{}", if tenths { "0" } else { "" })
}

impl fmt::Display for Dollars {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&with_cents(&number::grouped(self.millionths, DECIMALS)))
    }
}

impl Feed {
    /// How the contracts are told that one whole token counts as 1 dollar.
    pub const ONE_DOLLAR: Self = Self { address: Address::with_last_byte(1), max_age: 0 };
}

impl Catalog {
    /// Whether the preset vouches for the asset as a stablecoin in dollars. One in euros is not.
    pub(crate) fn is_dollar_coin(&self, asset: Address) -> bool {
        let address = self.native_twin.filter(|_| asset.is_zero()).unwrap_or(asset);
        self.tokens.iter().any(|token| {
            token.asset.address == address && token.stablecoin && token.asset.symbol.contains("USD")
        })
    }
}
