//! What an agent says that a payment is for. It is hostile text, and is only ever shown as the agent's words.

use aegis_codes::Code;
use serde::{Deserialize, Serialize};

use crate::error::{InputError, Result, refuse};
use crate::name::disturbs_layout;

/// One line in any script. It is not escaped: whoever writes it somewhere quotes it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Memo(String);

impl Memo {
    pub const MAX_CHARS: usize = 280;

    /// Line breaks become spaces, and characters that reorder text or steer a terminal are left out.
    pub fn parse(text: &str) -> Result<Self> {
        let shown = |word: &str| word.replace(|it: char| it.is_control() || disturbs_layout(it), "");
        let words: Vec<_> = text.split_whitespace().map(shown).filter(|word| !word.is_empty()).collect();
        let memo = words.join(" ");
        let length = memo.chars().count();
        if length > Self::MAX_CHARS {
            let most = Self::MAX_CHARS;
            return refuse(
                Code::NoteTooLong,
                format!("A memo can have {most} characters, and this has {length}. Shorten it."),
            );
        }
        Ok(Self(memo))
    }

    /// It may be empty.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for Memo {
    type Error = InputError;

    fn try_from(text: String) -> Result<Self> {
        Self::parse(&text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_memo_is_one_line_that_reorders_nothing() {
        let memo = Memo::parse(" Invoice\r\n\t№ 7 \u{202E} \u{1b}[2J<b>\u{2028}請求書 ").unwrap();
        assert_eq!(memo.as_str(), "Invoice № 7 [2J<b> 請求書");
    }

    #[test]
    fn its_limit_counts_characters() {
        assert!(Memo::parse(&"é".repeat(280)).is_ok());
        assert_eq!(Memo::parse(&"é".repeat(281)).unwrap_err().code(), "note_too_long");
    }
}
