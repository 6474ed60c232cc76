//! Named values from a file, each taken once and checked as the installer does. No error quotes the file.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use url::Url;

use crate::HandoffError::{self, BadField, BadFile};

const CREDENTIAL_WORDS: [&str; 7] =
    ["apikey", "api_key", "api-key", "token", "secret", "password", "credential"];

/// The values of an env file, or the JSON of an object's.
pub(super) struct Fields<'a> {
    file: &'static str,
    values: BTreeMap<String, &'a str>,
}

impl<'a> Fields<'a> {
    pub(super) fn new(file: &'static str, pairs: Vec<(String, &'a str)>) -> Result<Self, HandoffError> {
        let count = pairs.len();
        let values = BTreeMap::from_iter(pairs);
        if values.len() < count {
            return Err(BadFile { file, problem: "gives a field twice" });
        }
        Ok(Self { file, values })
    }

    pub(super) fn from_json(file: &'static str, json: &'a str) -> Result<Self, HandoffError> {
        let Pairs(pairs) = serde_json::from_str(json)
            .map_err(|_| BadFile { file, problem: "is not JSON of the right shape" })?;
        Self::new(file, pairs)
    }

    pub(super) fn optional<T>(
        &mut self,
        field: &'static str,
        read: impl FnOnce(&'a str) -> Option<T>,
    ) -> Result<Option<T>, HandoffError> {
        let invalid = self.bad(field, "is not valid");
        self.values.remove(field).map(|value| read(value).ok_or(invalid)).transpose()
    }

    pub(super) fn required<T>(
        &mut self,
        field: &'static str,
        read: impl FnOnce(&'a str) -> Option<T>,
    ) -> Result<T, HandoffError> {
        self.optional(field, read)?.ok_or(self.bad(field, "is missing"))
    }

    /// A field that repeats what handoff.json says.
    pub(super) fn matching<T: PartialEq>(
        &mut self,
        field: &'static str,
        read: impl FnOnce(&'a str) -> Option<T>,
        expected: Option<T>,
    ) -> Result<(), HandoffError> {
        if self.optional(field, read)? == expected {
            Ok(())
        } else {
            Err(self.bad(field, "doesn't match handoff.json"))
        }
    }

    pub(super) fn object(&mut self, field: &'static str) -> Result<Self, HandoffError> {
        Self::from_json(self.file, self.required(field, Some)?)
    }

    pub(super) fn into_rest(self) -> BTreeMap<String, &'a str> {
        self.values
    }

    pub(super) fn finish(self) -> Result<(), HandoffError> {
        let problem = "has a field that doesn't belong there";
        if self.values.is_empty() { Ok(()) } else { Err(BadFile { file: self.file, problem }) }
    }

    fn bad(&self, field: &'static str, problem: &'static str) -> HandoffError {
        BadField { file: self.file, field, problem }
    }
}

pub(super) fn text<'a>(file: &'static str, bytes: &'a [u8]) -> Result<&'a str, HandoffError> {
    str::from_utf8(bytes).map_err(|_| BadFile { file, problem: "is not UTF-8 text" })
}

/// The text of a file that a program parses.
pub(super) fn unmarked_text<'a>(file: &'static str, bytes: &'a [u8]) -> Result<&'a str, HandoffError> {
    match text(file, bytes)? {
        text if text.starts_with('\u{FEFF}') => Err(BadFile {
            file,
            problem: "begins with a byte order mark, which the agent's installer refuses",
        }),
        text => Ok(text),
    }
}

/// Reads a JSON string with a reader of plain text.
pub(super) fn string<T>(read: impl FnOnce(&str) -> Option<T>) -> impl FnOnce(&str) -> Option<T> {
    |json| read(&serde_json::from_str::<String>(json).ok()?)
}

/// An address or 32 bytes, in either case and with no checksum.
pub(super) fn hex<T: FromStr>(text: &str) -> Option<T> {
    text.strip_prefix("0x").filter(|digits| digits.bytes().all(|b| b.is_ascii_hexdigit()))?.parse().ok()
}

pub(super) fn positive(text: &str) -> Option<u64> {
    text.parse().ok().filter(|number| *number > 0)
}

/// With an offset, and with nothing that only our parser knows, such as a zone's name.
pub(super) fn timestamp(text: &str) -> Option<Timestamp> {
    let plain = text.starts_with(|c: char| c.is_ascii_digit()) && !text.contains(['[', 'z']);
    text.parse().ok().filter(|_| plain && !text.contains(":60"))
}

/// A web address with nothing in it that may be a credential.
pub(super) fn public_url(text: &str) -> Option<Url> {
    let lower = text.to_ascii_lowercase();
    let rest = lower.strip_prefix("https://").or(lower.strip_prefix("http://"))?.trim_end_matches(['?', '#']);
    let (host, path) = rest.split_once('/').unwrap_or((rest, ""));
    let hides = rest.contains(['?', '#'])
        || host.contains('@')
        || CREDENTIAL_WORDS.iter().any(|it| path.contains(it));
    // Parsers differ over what these mean.
    let unclear = host.is_empty() || text.contains(|c: char| c == '\\' || c.is_control());
    Url::parse(text).ok().filter(|_| !hides && !unclear)
}

/// Python counts the four separator controls too.
pub(super) fn is_space(c: char) -> bool {
    c.is_whitespace() || ('\x1c'..='\x1f').contains(&c)
}

/// An object's entries, repeats included.
struct Pairs<'a>(Vec<(String, &'a str)>);

impl<'de> Deserialize<'de> for Pairs<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Pairs(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Pairs<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((key, value)) = map.next_entry::<_, &RawValue>()? {
            self.0.push((key, value.get()));
        }
        Ok(self)
    }
}
