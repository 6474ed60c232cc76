//! Numbers, times and tokens in words, exactly as version 1 of the contracts has them.

use alloy::primitives::{Address, U256};

use super::MOST_ACCOUNTS_BY_ADDRESS;
use crate::terms::timestamp;

const MAX_DECIMALS: u8 = 36;
const MAX_SYMBOL_BYTES: usize = 11;
pub(crate) const LAST_DATE: u64 = 1 << 37;

/// What a token says of itself, as far as that is safe to show.
#[derive(Clone, Debug)]
pub(crate) struct TokenName {
    pub(crate) symbol: Option<String>,
    pub(crate) decimals: Option<u8>,
}

impl TokenName {
    pub(crate) fn new(decimals: Option<u8>, symbol: Option<&[u8]>) -> Self {
        let plain = |symbol: &&[u8]| {
            (1..=MAX_SYMBOL_BYTES).contains(&symbol.len()) && symbol.iter().all(u8::is_ascii_alphanumeric)
        };
        Self {
            symbol: symbol.filter(plain).map(|symbol| String::from_utf8_lossy(symbol).into()),
            decimals: decimals.filter(|decimals| *decimals <= MAX_DECIMALS),
        }
    }
}

pub(crate) fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

pub(crate) fn addresses_or_nobody(addresses: &[Address]) -> String {
    if addresses.is_empty() { "nobody".into() } else { list(addresses) }
}

/// As in 1,250.5.
pub(crate) fn amount(units: U256, decimals: u8) -> String {
    let (whole, fraction) = units.div_rem(U256::from(10).pow(U256::from(decimals)));
    let fraction = format!(".{:0>width$}", fraction.to_string(), width = usize::from(decimals));
    format!("{}{}", grouped(whole), fraction.trim_end_matches('0').trim_end_matches('.'))
}

pub(crate) fn clock(second: u32) -> String {
    format!("{:02}:{:02}:{:02}", second / 3600, second / 60 % 60, second % 60)
}

pub(crate) fn date(time: u64) -> String {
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

/// By their numbers in `listed`, if they are many and in its order.
pub(crate) fn accounts(accounts: &[Address], listed: &[Address]) -> String {
    let mut listed = (1_usize..).zip(listed);
    let numbers =
        accounts.iter().map(|account| listed.find(|(_, other)| *other == account).map(|(number, _)| number));
    let numbers =
        numbers.collect::<Option<Vec<_>>>().filter(|numbers| numbers.len() > MOST_ACCOUNTS_BY_ADDRESS);
    let Some(numbers) = numbers else {
        return format!("account{} {}", when(accounts.len() != 1, "s"), list(accounts));
    };
    let runs = numbers.chunk_by(|before, after| before + 1 == *after).map(|run| match run {
        [first, .., last] => format!("{first} to {last}"),
        single => list(single),
    });
    format!("my agents number {}", list(runs))
}

pub(crate) fn when(condition: bool, words: impl Into<String>) -> String {
    if condition { words.into() } else { String::new() }
}
