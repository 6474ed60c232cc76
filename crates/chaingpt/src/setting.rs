//! A field's value: from the file as the agent takes it, from what the owner types, and back to both.

use std::collections::BTreeSet;

use aegis_codes::Code;
use aegis_policy::{Amount, Asset, Limit, looks_secret};
use alloy_primitives::{Address, U256};
use serde_json::value::RawValue;

use crate::document::Json;
use crate::entry::{Entry, MAX_SAFE_INTEGER};
use crate::error::Refusal;
use crate::rules::{Effect, Rule};

const MAX_ENTRIES: usize = 5000;

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Setting {
    Switch(bool),
    Cap(Limit<U256>),
    /// An allow list that is absent.
    Any,
    List(Vec<String>),
    /// The agent may ignore it, fail on it or refuse everything. It holds a list's entries, fit to show.
    Invalid(Vec<String>),
}

impl Setting {
    pub(crate) fn from_json(effect: Effect, json: Option<&str>) -> Self {
        match (effect, json) {
            (Effect::KillSwitch, _) => Self::Switch(json != Some("false")),
            (Effect::Enabled, _) => Self::Switch(json == Some("true")),
            (Effect::Unrestricted | Effect::RequireMemo, _) => Self::Switch(json.is_some_and(is_truthy)),
            (Effect::Allow(_), None) => Self::Any,
            (Effect::Deny(_), None | Some("null")) => Self::List(Vec::new()),
            (Effect::Allow(entry) | Effect::Deny(entry), Some(json)) => list_in_file(entry, json),
            (_, None) => Self::Cap(Limit::Unlimited),
            (_, Some(json)) => {
                cap_in_file(json).map_or(Self::Invalid(Vec::new()), |cap| Self::Cap(Limit::Capped(cap)))
            }
        }
    }

    pub(crate) fn from_text(rule: &Rule, text: &str) -> Result<Self, Refusal> {
        let says = |words: &[&str]| words.iter().any(|word| text.trim().eq_ignore_ascii_case(word));
        match rule.effect {
            Effect::KillSwitch | Effect::Enabled | Effect::Unrestricted | Effect::RequireMemo => {
                match (says(&["on", "yes", "true"]), says(&["off", "no", "false"])) {
                    (false, false) => {
                        Err(Refusal::new(Code::SwitchInvalid, "This is a switch: write \"on\" or \"off\"."))
                    }
                    (on, _) => Ok(Self::Switch(on)),
                }
            }
            Effect::Allow(_) if says(&["any"]) => Ok(Self::Any),
            Effect::Allow(_) | Effect::Deny(_) if says(&["none"]) => Ok(Self::List(Vec::new())),
            Effect::Allow(entry) | Effect::Deny(entry) => typed_list(entry, text).map(Self::List),
            _ if says(&["unlimited"]) => Ok(Self::Cap(Limit::Unlimited)),
            _ => typed_cap(rule, text).map(|cap| Self::Cap(Limit::Capped(cap))),
        }
    }

    /// None where the field is left out. Amounts are strings, which is how the agent keeps every digit.
    pub(crate) fn json(&self, effect: Effect) -> Option<Json> {
        match (self, effect) {
            (Self::Switch(on), _) => Some(Json::Scalar(on.to_string())),
            (Self::Cap(Limit::Capped(count)), Effect::Count) => Some(Json::Scalar(count.to_string())),
            (Self::Cap(Limit::Capped(cap)), _) => Some(Json::Scalar(format!("\"{cap}\""))),
            (Self::List(entries), Effect::Allow(kind) | Effect::Deny(kind)) => {
                Some(Json::List(entries.iter().map(|entry| kind.json(entry)).collect()))
            }
            _ => None,
        }
    }

    /// As the owner would type it.
    pub(crate) fn text(&self, rule: &Rule) -> String {
        match self {
            Self::Switch(on) => if *on { "on" } else { "off" }.into(),
            Self::Cap(Limit::Unlimited) => "unlimited".into(),
            Self::Cap(Limit::Capped(cap)) if matches!(rule.effect, Effect::Gas | Effect::Count) => {
                cap.to_string()
            }
            Self::Cap(Limit::Capped(cap)) => rule.block.coin().amount(*cap).plain(),
            Self::Any => "any".into(),
            Self::List(entries) if entries.is_empty() => "none".into(),
            Self::List(entries) | Self::Invalid(entries) => entries.join("\n"),
        }
    }

    /// On one line.
    pub(crate) fn words(&self, rule: &Rule) -> String {
        match self {
            Self::Invalid(_) => "Not valid".into(),
            Self::List(entries) if !entries.is_empty() => entries.join(", "),
            _ => aegis_policy::capitalised(&self.text(rule)),
        }
    }
}

/// By JavaScript's rule, under which the string "false" is true.
fn is_truthy(json: &str) -> bool {
    !matches!(json, "false" | "null" | "\"\"") && json.parse::<f64>() != Ok(0.0)
}

fn cap_in_file(json: &str) -> Option<U256> {
    let digits = |text: &str, radix: u8| {
        let plain = !text.is_empty() && text.chars().all(|c| c.is_digit(radix.into()));
        U256::from_str_radix(text, radix.into()).ok().filter(|_| plain)
    };
    match serde_json::from_str::<String>(json) {
        Ok(text) => {
            let text = text.trim_ascii();
            text.strip_prefix("0x").map_or_else(|| digits(text, 10), |hex| digits(hex, 16))
        }
        // The agent rounds a bare number to a double, so the cap in force is that double's exact value.
        Err(_) => digits(&format!("{:.0}", json.parse::<f64>().ok().filter(|cap| cap.fract() == 0.0)?), 10),
    }
}

fn list_in_file(kind: Entry, json: &str) -> Setting {
    let items: Option<Vec<&RawValue>> = serde_json::from_str(json).ok();
    let mut valid = items.is_some();
    let items = items.map_or(vec![json], |items| items.into_iter().map(RawValue::get).collect());
    let entries = items.into_iter().map(|item| {
        let string = serde_json::from_str::<String>(item).ok();
        let text = string.as_deref().unwrap_or(item);
        // A chain id in quotes matches no network.
        let entry = kind.canonical(text).filter(|_| string.is_none() == (kind == Entry::Chain));
        valid &= entry.is_some();
        entry.unwrap_or_else(|| shown(text))
    });
    let entries = distinct(entries);
    if valid { Setting::List(entries) } else { Setting::Invalid(entries) }
}

/// Text from outside, unless it is long enough to be a key.
pub(crate) fn shown(text: &str) -> String {
    if text.len() > 48 || looks_secret(text) {
        "(not shown)".into()
    } else {
        text.escape_default().to_string()
    }
}

fn distinct(entries: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut seen = BTreeSet::new();
    entries.into_iter().filter(|entry| seen.insert(entry.clone())).collect()
}

fn typed_cap(rule: &Rule, text: &str) -> Result<U256, Refusal> {
    let too_large =
        || Refusal::new(Code::AmountTooLarge, "This is too large. For no cap, write \"unlimited\".");
    if matches!(rule.effect, Effect::Gas | Effect::Count) {
        let not_whole =
            || Refusal::new(Code::NumberNotWhole, "Write a whole number in plain digits, or \"unlimited\".");
        // "1.000" is a thousand to many.
        if text.contains('.') {
            return Err(not_whole());
        }
        let ones = Asset { address: Address::ZERO, symbol: "gas".into(), decimals: 0 };
        let number = Amount::parse(text, &ones).map_err(|_| not_whole())?.units;
        return if number > U256::from(MAX_SAFE_INTEGER) { Err(too_large()) } else { Ok(number) };
    }
    match Amount::parse(text, &rule.block.coin()) {
        Err(error) if error.kind() == Code::AmountTooLarge => Err(too_large()),
        parsed => Ok(parsed?.units),
    }
}

fn typed_list(kind: Entry, text: &str) -> Result<Vec<String>, Refusal> {
    if looks_secret(text) {
        let message = "This looks like a private key or a seed phrase. Remove it, and clear your clipboard.";
        return Err(Refusal::new(Code::SecretPasted, message));
    }
    let separates = |c: char| c.is_whitespace() || ",;\"'[]\u{200B}\u{FEFF}".contains(c);
    let words = text.split(separates).filter(|word| !word.is_empty());
    if words.clone().nth(MAX_ENTRIES).is_some() {
        return Err(Refusal::new(Code::ListTooLarge, format!("A list can have {MAX_ENTRIES} entries.")));
    }
    let entries = (1..).zip(words).map(|(number, word)| {
        kind.typed(word).map_err(|it| Refusal::new(it.code, format!("Entry {number}: {}", it.message)))
    });
    entries.collect::<Result<Vec<_>, _>>().map(distinct)
}
