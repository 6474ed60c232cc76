//! Assets, amounts of them, and limits.

use std::fmt;

use aegis_codes::Code;
use alloy_primitives::{Address, U256};
use serde::{Deserialize, Serialize};

use crate::address::is_address_like;
use crate::catalog::Catalog;
use crate::error::{InputError, Result, quoted, refuse};
use crate::number::{self, Decimal};
use crate::secret::refuse_secret;

/// The account stores amounts in 96 bits, and keeps the largest value to mean unlimited.
pub(crate) const MAX_UNITS: U256 = U256::from_limbs([u64::MAX - 1, u32::MAX as u64, 0, 0]);
/// With more, 96 bits could not hold even a hundred whole tokens.
const MAX_DECIMALS: u8 = 26;
const MAX_SYMBOL_LENGTH: usize = 12;

/// A network's own coin, or an ERC-20 token.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Asset {
    /// Zero for the network's own coin.
    pub address: Address,
    pub symbol: String,
    pub decimals: u8,
}

impl Asset {
    /// A token as it describes itself. Its symbol is hostile text: anything but a short, plain
    /// ticker becomes `TOKEN`. Tether's `USD₮0` becomes `USDT0`.
    pub fn from_chain(address: Address, symbol: &str, decimals: u8) -> Result<Self> {
        if decimals > MAX_DECIMALS {
            return refuse(
                Code::TokenUnsupported,
                format!("The token {address} has {decimals} decimals; limits work up to {MAX_DECIMALS}."),
            );
        }
        // A bare `USD₮` stays unread, since it would then pass for the USDT that a preset lists.
        let symbol = &match symbol.strip_prefix("USD₮") {
            Some(edition) if !edition.is_empty() => format!("USDT{edition}"),
            _ => symbol.to_owned(),
        };
        // A symbol follows a number in every sentence, so it must not be able to continue one.
        let digits = symbol.bytes().take_while(u8::is_ascii_digit).count();
        let plain = symbol.len() <= MAX_SYMBOL_LENGTH
            && digits <= 1
            && symbol.as_bytes().get(digits).is_some_and(u8::is_ascii_alphabetic)
            && symbol.bytes().all(|b| b.is_ascii_alphanumeric() || matches!(b, b'.' | b'-'))
            && !symbol.eq_ignore_ascii_case("native");
        Ok(Self { address, symbol: if plain { symbol.as_str() } else { "TOKEN" }.into(), decimals })
    }

    pub fn is_native(&self) -> bool {
        self.address.is_zero()
    }

    /// So many base units of this asset.
    pub fn amount(&self, units: U256) -> Amount {
        Amount { asset: self.clone(), units }
    }

    fn is_called(&self, name: &str) -> bool {
        let in_currency = |code| self.symbol.to_ascii_uppercase().contains(code);
        match name {
            "$" => in_currency("USD"),
            "€" => in_currency("EUR"),
            _ if name.eq_ignore_ascii_case("native") => self.is_native(),
            _ => name.eq_ignore_ascii_case(&self.symbol),
        }
    }
}

/// An exact quantity of one asset. It displays as `1,304.53 USDC`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Amount {
    pub asset: Asset,
    /// In the asset's smallest unit.
    pub units: U256,
}

impl Amount {
    /// Reads whole tokens of a known asset, with or without its symbol. Zero is an amount.
    pub fn parse(text: &str, asset: &Asset) -> Result<Self> {
        refuse_secret(text)?;
        let (number, unit) = split_unit(text, Some(asset))?;
        if let Some(unit) = unit.filter(|unit| !asset.is_called(unit)) {
            let symbol = &asset.symbol;
            return refuse(
                Code::AmountWrongAsset,
                format!("This is a {symbol} amount, but it says {}. Give it in {symbol}.", quoted(unit)),
            );
        }
        Self::from_whole_tokens(number, asset)
    }

    /// Reads an amount that names its asset: `100 USDC`, `0.5 native`, or `100` and a token's address.
    pub fn parse_any(text: &str, catalog: &Catalog) -> Result<Self> {
        refuse_secret(text)?;
        if let Some((number, name)) = text.trim().rsplit_once(char::is_whitespace)
            && (is_address_like(name) || catalog.find_asset(name).is_ok())
        {
            return Self::parse(number, catalog.find_asset(name)?);
        }
        match split_unit(text, None)? {
            (_, None | Some("$" | "€")) => refuse(
                Code::AmountNeedsAsset,
                format!("Say which asset {} is in, like \"0.5 {}\".", quoted(text), catalog.native.symbol),
            ),
            (number, Some(name)) => Self::from_whole_tokens(number, catalog.find_asset(name)?),
        }
    }

    /// `1304.53 USDC`: with nothing between the thousands, so that it always parses back.
    pub fn plain(&self) -> String {
        format!("{} {}", self.number(), self.asset.symbol)
    }

    /// In whole tokens, for a program to read: `1304.53`.
    pub fn number(&self) -> String {
        number::plain(self.units, self.asset.decimals)
    }

    /// Reads plain digits as the asset's smallest unit.
    pub(crate) fn from_base_units(digits: &str, asset: &Asset) -> Result<Self> {
        Self::storable(U256::from_str_radix(digits, 10).ok(), asset)
    }

    fn from_whole_tokens(number: &str, asset: &Asset) -> Result<Self> {
        let number = Decimal::parse(number)?;
        let Asset { symbol, decimals, .. } = asset;
        if number.decimals() > usize::from(*decimals) {
            return refuse(
                Code::AmountTooPrecise,
                format!("{symbol} has {decimals} decimals, and this has {}. Round it.", number.decimals()),
            );
        }
        Self::storable(number.scaled(*decimals), asset)
    }

    fn storable(units: Option<U256>, asset: &Asset) -> Result<Self> {
        units.filter(|units| *units <= MAX_UNITS).map(|units| asset.amount(units)).ok_or_else(|| {
            InputError::new(
                Code::AmountTooLarge,
                format!("This is more than the contract can store, which is {}.", asset.amount(MAX_UNITS)),
            )
        })
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", number::grouped(self.units, self.asset.decimals), self.asset.symbol)
    }
}

/// Separates the number from the currency sign or symbol around it.
fn split_unit<'a>(text: &'a str, expected: Option<&Asset>) -> Result<(&'a str, Option<&'a str>)> {
    let text = text.trim();
    if text.is_empty() {
        return refuse(Code::AmountMissing, "Type an amount.");
    }
    // Tried first, as a symbol may begin with a digit.
    if let Some((number, name)) = text.rsplit_once(char::is_whitespace)
        && expected.is_some_and(|asset| asset.is_called(name))
    {
        return split_unit_once(number).and_then(|split| match split {
            (number, None) => Ok((number, Some(name))),
            (_, Some("$" | "€")) => Ok(split),
            _ => Err(number::not_a_number(text)),
        });
    }
    split_unit_once(text)
}

fn split_unit_once(text: &str) -> Result<(&str, Option<&str>)> {
    for sign in ["$", "€"] {
        if let Some(number) = text.strip_prefix(sign).or_else(|| text.strip_suffix(sign)) {
            return refuse_shorthand(number).map(|()| (number, Some(sign)));
        }
    }
    refuse_shorthand(text)?;
    match text.find(char::is_alphabetic).map(|at| text.split_at(at)) {
        None => Ok((text, None)),
        Some(("", _)) => Err(number::not_a_number(text)),
        Some((number, unit)) => Ok((number, Some(unit))),
    }
}

fn refuse_shorthand(text: &str) -> Result<()> {
    let Some((number, rest)) = text.find(char::is_alphabetic).map(|at| text.split_at(at)) else {
        return Ok(());
    };
    let word = rest.split_whitespace().next().unwrap_or_default().to_ascii_lowercase();
    let exponent = word
        .strip_prefix('e')
        .is_some_and(|power| power.trim_start_matches(['+', '-']).starts_with(|c: char| c.is_ascii_digit()));
    if !number.is_empty() && (exponent || matches!(word.as_str(), "k" | "m" | "b" | "bn")) {
        return refuse(
            Code::AmountShorthand,
            format!("Shorthand such as {} is easy to misread. Write out every digit.", quoted(text)),
        );
    }
    Ok(())
}

/// A cap, or the deliberate absence of one. A cap of zero means nothing at all.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Limit<T> {
    Capped(T),
    /// Orders above every cap.
    Unlimited,
}

impl<T> Limit<T> {
    /// The cap, if there is one.
    pub fn cap(self) -> Option<T> {
        match self {
            Self::Capped(cap) => Some(cap),
            Self::Unlimited => None,
        }
    }

    pub fn map<U>(self, f: impl FnOnce(T) -> U) -> Limit<U> {
        self.cap().map_or(Limit::Unlimited, |cap| Limit::Capped(f(cap)))
    }
}
