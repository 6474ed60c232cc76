//! What the lists hold. No message repeats an entry, because Solana's and Tron's keys look much like them.

use aegis_codes::Code;
use aegis_policy::{Catalog, parse_address};
use alloy_primitives::{Address, FixedBytes, U256};
use sha2::{Digest, Sha256};

use crate::error::Refusal;

/// Beyond it, JavaScript rounds whole numbers.
pub(crate) const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;
const BASE58: &str = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";
const TRON_PREFIX: u8 = 0x41;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Entry {
    Chain,
    Address,
    Selector,
    Program,
    TronAddress,
    Host,
}

impl Entry {
    /// The one spelling of an entry, if the agent's software can match it.
    pub(crate) fn canonical(self, text: &str) -> Option<String> {
        let lower = text.to_ascii_lowercase();
        let hex = lower.strip_prefix("0x").filter(|digits| !digits.contains('x'));
        match self {
            Self::Chain => text
                .parse()
                .ok()
                .filter(|id| (1..=MAX_SAFE_INTEGER).contains(id))
                .map(|id: u64| id.to_string()),
            Self::Address => hex?.parse().ok().map(|address: Address| address.to_string()),
            Self::Selector => hex?.parse().ok().map(|selector: FixedBytes<4>| selector.to_string()),
            Self::Program => (base58(text)?.len() == 32).then(|| text.into()),
            Self::TronAddress => {
                let bytes = base58(text)?;
                let (address, checksum) = bytes.split_last_chunk::<4>()?;
                let summed = Sha256::digest(Sha256::digest(address)).starts_with(checksum);
                (summed && address.len() == 21 && address.starts_with(&[TRON_PREFIX])).then(|| text.into())
            }
            Self::Host => {
                let label = |label: &str| {
                    (1..64).contains(&label.len())
                        && label.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-')
                };
                (lower.len() <= 253 && lower.split('.').all(label)).then_some(lower)
            }
        }
    }

    /// As [`Self::canonical`], but an address must also pass its checksum.
    pub(crate) fn typed(self, word: &str) -> Result<String, Refusal> {
        let entry = self.canonical(word).ok_or_else(|| Refusal::new(Code::EntryInvalid, self.expected()))?;
        // The agent's own default blocks the zero address.
        if self == Self::Address && entry != Address::ZERO.to_string() {
            parse_address(word, &Catalog::bare("", 0))?;
        }
        Ok(entry)
    }

    pub(crate) fn json(self, entry: &str) -> String {
        if self == Self::Chain { entry.into() } else { format!("\"{entry}\"") }
    }

    fn expected(self) -> &'static str {
        match self {
            Self::Chain => "A network is given by its chain id, like 8453 for Base.",
            Self::Address => "An address is 0x and 40 characters from 0-9 and a-f, with no name or label.",
            Self::Selector => "A selector is 0x and 8 characters from 0-9 and a-f.",
            Self::Program => "A program's id is 32 to 44 letters and digits in base58. Copy it again.",
            Self::TronAddress => "This is not a Tron address, or it fails its checksum. Copy it again.",
            Self::Host => "Give only the bundler's host name, with no https://, port, path or *.",
        }
    }
}

/// Up to 32 bytes, after any zeros in front.
fn base58(text: &str) -> Option<Vec<u8>> {
    let number = text.chars().try_fold(U256::ZERO, |number, digit| {
        number.checked_mul(U256::from(BASE58.len()))?.checked_add(U256::from(BASE58.find(digit)?))
    })?;
    let zeros = text.bytes().take_while(|digit| *digit == b'1').map(|_| 0);
    Some(zeros.chain(number.to_be_bytes_trimmed_vec()).collect())
}
