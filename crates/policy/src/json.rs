//! Strict JSON: bounded, with numbers kept as their digits, and no key repeated or ignored.

use std::collections::BTreeSet;
use std::fmt;

use aegis_codes::Code;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::error::{InputError, Result, quoted, refuse};
use crate::secret::looks_secret;

/// The most that a policy file or an action request may hold. Read no more than one byte past it.
pub const MAX_FILE_BYTES: usize = 1 << 20;
const MAX_DEPTH: usize = 8;
const MAX_ENTRIES: usize = 1000;

/// A value and its place in the file, such as `constraints.assetLimits[0].maxPerTx`.
pub(crate) struct Node {
    path: String,
    value: Value,
}

enum Value {
    Null,
    Bool(bool),
    Number(String),
    Text(String),
    List(Vec<Node>),
    Object(Vec<(String, Node)>),
}

/// A string or a number as it was written, and its place in the file.
#[derive(Clone)]
pub(crate) struct Text {
    pub(crate) path: String,
    pub(crate) text: String,
}

impl Text {
    /// Runs a parser on the text, and says in its error where the text was.
    pub(crate) fn read<T>(&self, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
        parse(self.text.trim()).map_err(|error| error.at(&self.path))
    }

    pub(crate) fn is(&self, word: &str) -> bool {
        self.text.trim().eq_ignore_ascii_case(word)
    }
}

/// The text may be a pasted secret, so only its place is printed.
impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.path)
    }
}

pub(crate) fn parse(bytes: &[u8]) -> Result<Node> {
    if bytes.len() > MAX_FILE_BYTES {
        return refuse(
            Code::FileTooLarge,
            "The file is larger than the limit of 1 MB. Is it the right file?",
        );
    }
    let text = str::from_utf8(bytes)
        .map_err(|_| InputError::new(Code::FileNotUtf8, "The file is not UTF-8 text. Save it as UTF-8."))?;
    let text = text.trim_start_matches('\u{FEFF}');
    if text.trim().is_empty() {
        return refuse(Code::FileEmpty, "The file is empty.");
    }
    build(decode(text)?, String::new(), 0)
}

fn decode<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T> {
    // Each value is asked for as the type that it has, so these errors give a position and quote nothing.
    serde_json::from_str(text).map_err(|error| {
        InputError::new(
            Code::FileNotJson,
            format!("The file is not valid JSON, which allows no comments or trailing commas: {error}."),
        )
    })
}

fn build(raw: &RawValue, path: String, depth: usize) -> Result<Node> {
    let raw = raw.get();
    let bounded = |entries: usize| match entries {
        _ if depth == MAX_DEPTH => refuse(
            Code::FileTooDeep,
            format!("The file is nested deeper than the limit of {MAX_DEPTH} levels."),
        ),
        0..=MAX_ENTRIES => Ok(()),
        _ => refuse(
            Code::FileTooManyEntries,
            format!("{} has {entries} entries, and the limit is {MAX_ENTRIES}.", place(&path)),
        ),
    };
    let value = match raw.bytes().next() {
        Some(b'{') => {
            let Entries(entries) = decode(raw)?;
            bounded(entries.len())?;
            Value::Object(build_entries(entries, &path, depth)?)
        }
        Some(b'[') => {
            let items: Vec<&RawValue> = decode(raw)?;
            bounded(items.len())?;
            let items = items.into_iter().enumerate();
            Value::List(
                items
                    .map(|(i, item)| build(item, format!("{path}[{i}]"), depth + 1))
                    .collect::<Result<_>>()?,
            )
        }
        Some(b'"') => Value::Text(decode(raw).map_err(|error| error.at(place(&path)))?),
        Some(b't' | b'f') => Value::Bool(raw == "true"),
        Some(b'n') => Value::Null,
        _ => Value::Number(raw.into()),
    };
    Ok(Node { path, value })
}

fn build_entries(
    entries: Vec<(String, &RawValue)>,
    parent: &str,
    depth: usize,
) -> Result<Vec<(String, Node)>> {
    let mut seen = BTreeSet::new();
    let mut nodes = Vec::new();
    for (key, raw) in entries {
        let path = child_path(parent, &key);
        if !seen.insert(key.clone()) {
            return refuse(Code::DuplicateKey, format!("{path} appears twice. Keep one."));
        }
        nodes.push((key, build(raw, path, depth + 1)?));
    }
    Ok(nodes)
}

fn child_path(parent: &str, key: &str) -> String {
    let plain = (1..=32).contains(&key.len()) && key.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_');
    let key = if plain && !looks_secret(key) { key.into() } else { quoted(key) };
    if parent.is_empty() { key } else { format!("{parent}.{key}") }
}

fn place(path: &str) -> &str {
    if path.is_empty() { "The file" } else { path }
}

impl Node {
    pub(crate) fn is_list(&self) -> bool {
        matches!(self.value, Value::List(_))
    }

    pub(crate) fn is_object(&self) -> bool {
        matches!(self.value, Value::Object(_))
    }

    pub(crate) fn text(self) -> Result<Text> {
        match self.value {
            Value::Text(text) | Value::Number(text) => Ok(Text { path: self.path, text }),
            _ => self.wrong_type("text or a number"),
        }
    }

    pub(crate) fn flag(self) -> Result<bool> {
        match &self.value {
            Value::Bool(flag) => Ok(*flag),
            _ => self.wrong_type("true or false"),
        }
    }

    pub(crate) fn list(self) -> Result<Vec<Node>> {
        match self.value {
            Value::List(items) => Ok(items),
            _ => self.wrong_type("a list in [ ]"),
        }
    }

    pub(crate) fn texts(self) -> Result<Vec<Text>> {
        self.list()?.into_iter().map(Node::text).collect()
    }

    /// An object that has no keys but these.
    pub(crate) fn object(self, keys: &[&str]) -> Result<Object> {
        let Value::Object(entries) = self.value else { return self.wrong_type("an object in { }") };
        if let Some((_, node)) = entries.iter().find(|(key, _)| !keys.contains(&key.as_str())) {
            return refuse(
                Code::UnknownKey,
                format!(
                    "{} is not a key that Aegis Owner knows, so it can't be enforced. Remove it. The keys there \
                     are {}.",
                    node.path,
                    keys.join(", ")
                ),
            );
        }
        Ok(Object { path: self.path, entries })
    }

    fn wrong_type<T>(&self, expected: &str) -> Result<T> {
        let not_null = if matches!(self.value, Value::Null) { ", not null" } else { "" };
        refuse(Code::WrongType, format!("{} must be {expected}{not_null}.", place(&self.path)))
    }
}

#[derive(Default)]
pub(crate) struct Object {
    path: String,
    entries: Vec<(String, Node)>,
}

impl Object {
    pub(crate) fn optional(&mut self, key: &str) -> Option<Node> {
        let index = self.entries.iter().position(|(name, _)| name == key)?;
        Some(self.entries.swap_remove(index).1)
    }

    pub(crate) fn required(&mut self, key: &str) -> Result<Node> {
        self.optional(key).ok_or_else(|| self.missing(key, "Add it."))
    }

    pub(crate) fn optional_text(&mut self, key: &str) -> Result<Option<Text>> {
        self.optional(key).map(Node::text).transpose()
    }

    pub(crate) fn missing(&self, key: &str, advice: &str) -> InputError {
        InputError::new(Code::MissingKey, format!("{} is missing. {advice}", child_path(&self.path, key)))
    }
}

/// An object's entries in order, repeats included: a map would silently keep the last.
struct Entries<'a>(Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Entries<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Entries(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Entries<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}
