//! Decimal numbers as people write them, to and from integers.

use std::fmt::Display;

use aegis_codes::Code;
use alloy_primitives::U256;

use crate::error::{InputError, Result, quoted, refuse};
use crate::secret::refuse_secret;

/// A non-negative decimal, as its digits.
pub(crate) struct Decimal {
    whole: String,
    /// With no trailing zeros.
    fraction: String,
}

impl Decimal {
    /// Reads digits with a point or a comma as the decimal mark, grouped in threes or not at all.
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let text = text.trim();
        if text.starts_with(['-', '−', '–']) {
            return refuse(Code::AmountNegative, "This can't be negative.");
        }
        let marked: String = text
            .chars()
            .map(|c| if c.is_whitespace() || matches!(c, '\'' | '’') { ' ' } else { c })
            .collect();
        let unreadable = || not_a_number(text);
        let (whole, fraction) = split_at_decimal_mark(&marked)?;
        let whole = ungrouped(whole).ok_or_else(unreadable)?;
        if !is_digits(fraction) || (whole.is_empty() && fraction.is_empty()) {
            return Err(unreadable());
        }
        Ok(Self { whole, fraction: fraction.trim_end_matches('0').into() })
    }

    pub(crate) fn decimals(&self) -> usize {
        self.fraction.len()
    }

    /// The number times 10^`decimals`; nothing if that is fractional or overflows.
    pub(crate) fn scaled(&self, decimals: u8) -> Option<U256> {
        let padding = usize::from(decimals).checked_sub(self.fraction.len())?;
        U256::from_str_radix(&format!("0{}{}{}", self.whole, self.fraction, "0".repeat(padding)), 10).ok()
    }
}

pub(crate) fn not_a_number(text: &str) -> InputError {
    InputError::new(
        Code::AmountInvalid,
        format!("Can't read {} as a number. Write it in digits, like 10 or 1304.53.", quoted(text)),
    )
}

pub(crate) fn is_digits(text: &str) -> bool {
    text.bytes().all(|b| b.is_ascii_digit())
}

fn split_at_decimal_mark(text: &str) -> Result<(&str, &str)> {
    let Some(mark) = text.chars().rfind(|c| matches!(c, '.' | ',')) else { return Ok((text, "")) };
    match text.rsplit_once(mark) {
        Some((whole, fraction)) if !whole.contains(mark) => {
            // A lone point is always the decimal mark: it is how we print, and the smaller reading.
            if mark == ',' && leads_groups(whole) && fraction.len() == 3 && is_digits(fraction) {
                return refuse(
                    Code::AmountAmbiguous,
                    format!(
                        "Is {text} meant as {whole}{fraction} or {whole}.{fraction}? Write one of those."
                    ),
                );
            }
            Ok((whole, fraction))
        }
        _ => Ok((text, "")),
    }
}

fn leads_groups(text: &str) -> bool {
    (1..=3).contains(&text.len()) && is_digits(text) && !text.starts_with('0')
}

fn ungrouped(whole: &str) -> Option<String> {
    let Some(separator) = whole.chars().find(|c| matches!(c, ' ' | ',' | '.')) else {
        return is_digits(whole).then(|| whole.into());
    };
    let mut groups = whole.split(separator);
    let in_threes = groups.next().is_some_and(leads_groups) && groups.all(|g| g.len() == 3 && is_digits(g));
    in_threes.then(|| whole.replace(separator, ""))
}

/// `units` / 10^`decimals`, exactly, with nothing between the thousands.
pub(crate) fn plain(units: U256, decimals: u8) -> String {
    let digits = format!("{:0>width$}", units.to_string(), width = usize::from(decimals) + 1);
    let (whole, fraction) = digits.split_at(digits.len() - usize::from(decimals));
    match fraction.trim_end_matches('0') {
        "" => whole.into(),
        fraction => format!("{whole}.{fraction}"),
    }
}

/// As [`plain`], with commas between the thousands.
pub(crate) fn grouped(units: U256, decimals: u8) -> String {
    let mut text = plain(units, decimals);
    let whole_digits = text.find('.').unwrap_or(text.len());
    for position in (1..whole_digits).rev().skip(2).step_by(3) {
        text.insert(position, ',');
    }
    text
}

/// A whole number from 0 to `most`.
pub(crate) fn parse_whole<T: TryFrom<U256> + PartialOrd + Display>(text: &str, most: T) -> Result<T> {
    refuse_secret(text)?;
    let number = Decimal::parse(text)?;
    // "1.000" is a thousand to many, and nobody writes a count with decimals.
    if number.decimals() > 0 || text.trim().rsplit_once('.').is_some_and(|(_, end)| end.len() == 3) {
        return refuse(Code::NumberNotWhole, "Write a whole number in plain digits, like 20 or 1000.");
    }
    match number.scaled(0).and_then(|n| T::try_from(n).ok()) {
        Some(n) if n <= most => Ok(n),
        _ => refuse(Code::NumberTooLarge, format!("This can be at most {most}.")),
    }
}

/// Basis points as a percentage, without the sign.
pub(crate) fn percent(bps: u16) -> String {
    plain(U256::from(bps), 2)
}
