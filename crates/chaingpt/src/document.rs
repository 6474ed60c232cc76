//! A JSON object that is read as `JSON.parse` reads it, and changed in place so that all else keeps its bytes.

use std::fmt;
use std::ops::Range;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

#[derive(Clone)]
pub(crate) struct Document {
    bytes: Vec<u8>,
    /// Node reads on past bytes that aren't UTF-8. Here each is a `?`, so that offsets hold for both.
    text: String,
}

/// The JSON of a new value.
pub(crate) enum Json {
    Scalar(String),
    List(Vec<String>),
}

struct Member {
    /// None if it holds half a surrogate pair, which JavaScript allows.
    key: Option<String>,
    /// The white space before the key.
    lead: Range<usize>,
    value: Range<usize>,
}

impl Member {
    fn is(&self, key: &str) -> bool {
        self.key.as_deref() == Some(key)
    }
}

impl Document {
    /// The error says what is wrong, and quotes nothing.
    pub(crate) fn parse(bytes: &[u8]) -> Result<Self, String> {
        let document = Self::new(bytes.to_vec());
        match serde_json::from_str::<&RawValue>(&document.text) {
            Ok(root) if root.get().starts_with('{') => Ok(document),
            Ok(_) => Err("the file is not an object in { }".into()),
            Err(_) if bytes.trim_ascii().is_empty() => Err("the file is empty".into()),
            Err(_) if bytes.contains(&0) => Err("the file is not saved as UTF-8 text".into()),
            Err(error) => Err(format!(
                "the file is not valid JSON, which allows no comments or trailing commas ({error})"
            )),
        }
    }

    pub(crate) fn new(bytes: Vec<u8>) -> Self {
        let mut text = String::with_capacity(bytes.len());
        for chunk in bytes.utf8_chunks() {
            text.push_str(chunk.valid());
            text.extend(chunk.invalid().iter().map(|_| '?'));
        }
        Self { bytes, text }
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// A value's JSON, from the top level or from an object there. Of repeated keys, the last counts.
    pub(crate) fn get(&self, block: Option<&str>, key: &str) -> Option<&str> {
        let members = self.members(self.object(block)?);
        Some(self.slice(members.into_iter().rfind(|member| member.is(key))?.value))
    }

    pub(crate) fn keys(&self, block: Option<&str>) -> Vec<String> {
        let members = self.object(block).map(|object| self.members(object)).unwrap_or_default();
        members.into_iter().map(|member| member.key.unwrap_or_default()).collect()
    }

    /// Replaces a value, or adds it at the end. A block that isn't there yet starts out switched off.
    pub(crate) fn set(&mut self, block: Option<&str>, key: &str, value: &Json) {
        if let Some(name) = block.filter(|_| self.object(block).is_none()) {
            self.put(None, name, |lead| laid_out('{', &["\"enabled\": false".into()], '}', lead));
        }
        self.put(block, key, |lead| match value {
            Json::Scalar(json) => json.clone(),
            Json::List(items) => laid_out('[', items, ']', lead),
        });
    }

    /// Removes every repeat of the key too, or an earlier one would take its place.
    pub(crate) fn remove(&mut self, block: Option<&str>, key: &str) {
        let members = self.object(block).map(|object| self.members(object)).unwrap_or_default();
        let (Some(first), Some(last)) = (members.first(), members.last()) else { return };
        let kept = members.iter().filter(|member| !member.is(key));
        let kept: Vec<_> = kept.filter_map(|it| self.bytes.get(it.lead.start..it.value.end)).collect();
        self.splice(first.lead.start..last.value.end, kept.join(&b','));
    }

    fn put(&mut self, block: Option<&str>, key: &str, json: impl FnOnce(&str) -> String) {
        let Some(object) = self.object(block) else { return };
        let members = self.members(object.clone());
        let (place, text) = match (members.iter().rfind(|member| member.is(key)), members.last()) {
            (Some(old), _) => (old.value.clone(), json(self.slice(old.lead.clone()))),
            (None, Some(last)) => {
                let lead = self.slice(last.lead.clone());
                (last.value.end..last.value.end, format!(",{lead}\"{key}\": {}", json(lead)))
            }
            (None, None) => (object, format!("{{ \"{key}\": {} }}", json(" "))),
        };
        self.splice(place, text.into_bytes());
    }

    fn splice(&mut self, place: Range<usize>, new: Vec<u8>) {
        let mut bytes = std::mem::take(&mut self.bytes);
        bytes.splice(place, new);
        *self = Self::new(bytes);
    }

    fn object(&self, block: Option<&str>) -> Option<Range<usize>> {
        let json = block.map_or(Some(self.text.trim_ascii()), |name| self.get(None, name))?;
        json.starts_with('{').then(|| self.place_of(json))
    }

    fn members(&self, object: Range<usize>) -> Vec<Member> {
        let pairs = serde_json::Deserializer::from_str(self.slice(object)).deserialize_map(Pairs);
        let member = |(key, value): (&RawValue, &RawValue)| {
            let start = self.place_of(key.get()).start;
            Member {
                key: serde_json::from_str(key.get()).ok(),
                lead: self.slice(0..start).trim_ascii_end().len()..start,
                value: self.place_of(value.get()),
            }
        };
        pairs.unwrap_or_default().into_iter().map(member).collect()
    }

    /// `part` is borrowed from the text.
    fn place_of(&self, part: &str) -> Range<usize> {
        let start = part.as_ptr().addr() - self.text.as_ptr().addr();
        start..start + part.len()
    }

    fn slice(&self, place: Range<usize>) -> &str {
        self.text.get(place).unwrap_or_default()
    }
}

/// An item a line where the file has a field a line, with the file's own line ends and indentation.
fn laid_out(open: char, items: &[String], close: char, lead: &str) -> String {
    match lead.rsplit_once('\n') {
        Some((above, indent)) if !items.is_empty() => {
            let line = format!("{}\n{indent}", if above.ends_with('\r') { "\r" } else { "" });
            let inner = format!("{line}{}", if indent.contains('\t') { "\t" } else { "  " });
            format!("{open}{inner}{}{line}{close}", items.join(&format!(",{inner}")))
        }
        _ => format!("{open}{}{close}", items.join(", ")),
    }
}

/// An object's keys and values in order, repeats included, with nothing decoded.
struct Pairs;

impl<'de> Visitor<'de> for Pairs {
    type Value = Vec<(&'de RawValue, &'de RawValue)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}
