//! An agent's name.

use std::fmt;
use std::str::FromStr;

use aegis_codes::Code;
use serde::{Deserialize, Serialize};

use crate::error::{InputError, Result, refuse};
use crate::secret::refuse_secret;

/// The agent's installer refuses a longer name.
const MAX_CHARS: usize = 200;

/// One line of text in any script. It is not escaped: whoever writes it somewhere quotes it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct AgentName(String);

impl AgentName {
    /// Takes the text without the spaces around it.
    pub fn parse(text: &str) -> Result<Self> {
        refuse_secret(text)?;
        let name = text.trim();
        if name.chars().all(|c| c.is_whitespace() || is_invisible(c)) {
            return refuse(Code::NameBlank, "Give the agent a name.");
        }
        let length = name.chars().count();
        if length > MAX_CHARS {
            return refuse(
                Code::NameTooLong,
                format!("A name can have {MAX_CHARS} characters, and this has {length}. Shorten it."),
            );
        }
        if let Some(c) = name.chars().find(|c| c.is_control() || disturbs_layout(*c)) {
            return refuse(
                Code::NameControlCharacter,
                format!(
                    "The name holds a hidden character (U+{:04X}) that breaks the line or reorders text. Type \
                     it again on one line.",
                    u32::from(c)
                ),
            );
        }
        Ok(Self(name.into()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// Line and paragraph separators, and bidirectional embeddings, overrides and isolates.
pub(crate) fn disturbs_layout(c: char) -> bool {
    matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// Zero-width characters, which come along when text is copied from a page or a chat.
pub(crate) fn is_invisible(c: char) -> bool {
    matches!(c, '\u{200B}'..='\u{200F}' | '\u{2060}' | '\u{FEFF}')
}

impl fmt::Display for AgentName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl FromStr for AgentName {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse(text)
    }
}

impl TryFrom<String> for AgentName {
    type Error = InputError;

    fn try_from(text: String) -> Result<Self> {
        Self::parse(&text)
    }
}
