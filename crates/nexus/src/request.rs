//! A grant as an owner types it.

use aegis_codes::Code;
use aegis_policy::{Amount, Catalog, looks_secret, parse_address, parse_expiry};
use alloy::primitives::{Address, Selector};
use alloy_json_abi::Function;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::error::{random, refuse};
use crate::grant::{MAX_CAPS, MAX_TARGETS};
use crate::grant::{bad_uses, repeated_cap, too_large};
use crate::{Error, Grant, Spending, Target, TokenCap};

const MAX_SIGNATURE_BYTES: usize = 1024;
const MAX_SIGNATURE_TUPLES: usize = 32;

/// Blank fields and entries count as left out.
#[derive(Clone, Debug, Default, Deserialize, Eq, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct GrantRequest {
    pub key: String,
    /// `100 USDC` or `100 0x…`. One may be for the network's coin: `0.1 ETH`.
    pub caps: Vec<String>,
    /// `30d` or `2027-06-30`.
    pub until: String,
    pub uses: String,
    /// `0x…:deposit(uint256)`, `0x…:0xb6b55f25`, or an address alone for a payee of the coin.
    /// `USDC:approve(address,uint256)` makes that token's cap one on approvals instead of transfers.
    pub targets: Vec<String>,
}

impl GrantRequest {
    /// The tokens that caps name by address, which the catalog must know before [`Self::resolve`].
    pub fn token_addresses(&self) -> Vec<Address> {
        filled(&self.caps)
            .take(MAX_CAPS + 1)
            .filter_map(|cap| Self::by_address(cap)?.1.parse().ok())
            .collect()
    }

    fn by_address(cap: &str) -> Option<(&str, &str)> {
        cap.rsplit_once(' ').filter(|(_, token)| token.starts_with("0x"))
    }

    /// Each call makes a new session, with a salt of its own.
    pub fn resolve(&self, catalog: &Catalog, now: Timestamp) -> Result<Grant, Error> {
        if filled(&self.caps).count() > MAX_CAPS + 1 || filled(&self.targets).count() > MAX_CAPS + MAX_TARGETS
        {
            return Err(too_large());
        }
        let mut grant = Grant {
            key: parse_address(&self.key, catalog)?,
            salt: random()?.into(),
            caps: Vec::new(),
            until: parse_expiry(&self.until, now)?,
            uses: match self.uses.trim() {
                "" => None,
                uses => Some(uses.parse().map_err(|_| bad_uses())?),
            },
            native_cap: None,
            targets: Vec::new(),
        };
        for text in filled(&self.targets) {
            let target = parse_target(text, catalog)?;
            if !grant.targets.contains(&target) {
                grant.targets.push(target);
            }
        }
        for text in filled(&self.caps) {
            let Amount { asset, units } = match Self::by_address(text) {
                Some((amount, token)) => Amount::parse(amount, catalog.find_asset(token)?)?,
                None => Amount::parse_any(text, catalog)?,
            };
            if !asset.is_native() {
                let spending = take_spending(&mut grant.targets, asset.address).unwrap_or(Spending::Transfer);
                grant.caps.push(TokenCap { token: asset.address, units, spending });
            } else if grant.native_cap.replace(units).is_some() {
                return Err(repeated_cap(asset.symbol));
            }
        }
        grant.check(catalog)?;
        Ok(grant)
    }
}

fn filled(texts: &[String]) -> impl Iterator<Item = &str> {
    texts.iter().map(|text| text.trim()).filter(|text| !text.is_empty())
}

/// Removes the first target that says how `token` is spent.
fn take_spending(targets: &mut Vec<Target>, token: Address) -> Option<Spending> {
    let spends = |target: &Target| target.address == token && Spending::of(target.selector).is_some();
    let index = targets.iter().position(spends)?;
    Spending::of(targets.remove(index).selector)
}

fn parse_target(text: &str, catalog: &Catalog) -> Result<Target, Error> {
    // An address may have a colon of its own, as in `base:0x…`.
    let is_address = |text: &str| text.len() > 40 && !text.contains('(');
    let (place, function) = match text.rsplit_once(':') {
        Some((place, function)) if !is_address(function) => (place, Some(function.trim())),
        _ => (text, None),
    };
    let address = match catalog.find_asset(place) {
        Ok(asset) if !asset.is_native() => asset.address,
        _ => parse_address(place, catalog)?,
    };
    match function.map_or(Some(Target::PAYMENT), parse_function) {
        Some(selector) => Ok(Target { address, selector }),
        None => refuse(
            Code::GrantFunctionInvalid,
            format!(
                "After {address} and the colon, give a function with its types, like deposit(uint256), or its \
                 selector, like 0xb6b55f25."
            ),
        ),
    }
}

fn parse_function(text: &str) -> Option<Selector> {
    if text.len() > MAX_SIGNATURE_BYTES
        || text.matches('(').count() > MAX_SIGNATURE_TUPLES
        || looks_secret(text)
    {
        return None;
    }
    if text.starts_with("0x") {
        return text.parse().ok();
    }
    let function = Function::parse(text).ok()?;
    // A mistyped type would silently give another selector.
    let signature = function.signature();
    let mut types = signature.split_once('(')?.1.split(['(', ')', ',', '[', ']']);
    types.all(is_type_or_length).then(|| function.selector())
}

fn is_type_or_length(word: &str) -> bool {
    let (stem, digits) = word.split_at(word.trim_end_matches(|c: char| c.is_ascii_digit()).len());
    match (stem, digits.parse::<u16>()) {
        ("int" | "uint", Ok(bits @ 8..=256)) => bits % 8 == 0,
        ("bytes", Ok(1..=32)) | ("", _) => true,
        ("address" | "bool" | "bytes" | "function" | "string", _) => digits.is_empty(),
        _ => false,
    }
}
