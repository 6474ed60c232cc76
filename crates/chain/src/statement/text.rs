//! Numbers, times and tokens in words, exactly as contracts/src/statements/Text.sol has them.

use alloy::primitives::{Address, U256};

use crate::terms::timestamp;

const MAX_DECIMALS: u8 = 36;
const MAX_SYMBOL_BYTES: usize = 11;
const LAST_DATE: u64 = 1 << 37;

/// What a token says of itself, as far as that is safe to show.
#[derive(Clone, Debug)]
pub(super) struct TokenName {
    pub(super) name: String,
    pub(super) decimals: u8,
}

impl TokenName {
    pub(super) fn new(decimals: Option<u8>, symbol: Option<&[u8]>) -> Self {
        let Some(decimals) = decimals.filter(|decimals| *decimals <= MAX_DECIMALS) else {
            return Self { name: "base units of a token".into(), decimals: 0 };
        };
        let plain = |symbol: &&[u8]| {
            (1..=MAX_SYMBOL_BYTES).contains(&symbol.len()) && symbol.iter().all(u8::is_ascii_alphanumeric)
        };
        Self {
            name: symbol
                .filter(plain)
                .map_or("the token".into(), |symbol| String::from_utf8_lossy(symbol).into()),
            decimals,
        }
    }
}

pub(super) fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

pub(super) fn addresses_or_nobody(addresses: &[Address]) -> String {
    if addresses.is_empty() { "nobody".into() } else { list(addresses) }
}

/// As in 1,250.5.
pub(super) fn amount(units: U256, decimals: u8) -> String {
    let (whole, fraction) = units.div_rem(U256::from(10).pow(U256::from(decimals)));
    let fraction = format!(".{:0>width$}", fraction.to_string(), width = usize::from(decimals));
    format!("{}{}", grouped(whole), fraction.trim_end_matches('0').trim_end_matches('.'))
}

pub(super) fn clock(second: u32) -> String {
    format!("{:02}:{:02}:{:02}", second / 3600, second / 60 % 60, second % 60)
}

pub(super) fn date(time: u64) -> String {
    if time > LAST_DATE {
        return format!("Unix time {time}");
    }
    timestamp(U256::from(time)).strftime("%Y-%m-%d %H:%M:%S UTC").to_string()
}

fn grouped(value: U256) -> String {
    match value.div_rem(U256::from(1000)) {
        (U256::ZERO, _) => value.to_string(),
        (thousands, rest) => format!("{},{:03}", grouped(thousands), rest.to::<u16>()),
    }
}
