//! BIP-32 derivation paths, as owners type them and devices take them.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

const HARDENED: u32 = 1 << 31;
/// A Trezor One takes no more.
const MAX_DEPTH: usize = 8;
const MIN_DEPTH: usize = 3;

/// Where a key is on a wallet, such as `m/44'/60'/0'/0/0`.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(try_from = "String", into = "String")]
#[ts(type = "string")]
pub struct DerivationPath(Vec<u32>);

/// How wallet apps number the accounts of one device.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum PathScheme {
    /// `m/44'/60'/N'/0/0`
    LedgerLive,
    /// `m/44'/60'/0'/0/N`, as in Trezor Suite and MetaMask.
    Bip44,
    /// `m/44'/60'/0'/N`, as in MyEtherWallet.
    Legacy,
}

impl PathScheme {
    pub const ALL: [Self; 3] = [Self::LedgerLive, Self::Bip44, Self::Legacy];

    /// The path of the account numbered `index`, from zero.
    pub fn path(self, index: u16) -> DerivationPath {
        let index = u32::from(index);
        let account: &[u32] = match self {
            Self::LedgerLive => &[HARDENED | index, 0, 0],
            Self::Bip44 => &[HARDENED, 0, index],
            Self::Legacy => &[HARDENED, index],
        };
        DerivationPath([&[HARDENED | 44, HARDENED | 60], account].concat())
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum PathError {
    #[error("A derivation path has {MIN_DEPTH} to {MAX_DEPTH} numbers, as in m/44'/60'/0'/0/0.")]
    Depth,
    // The text isn't repeated: it may be a secret pasted into the wrong field.
    #[error(
        "Part {0} of the derivation path must be a whole number up to 2147483647, with ' after it \
         if it is hardened, as in m/44'/60'/0'/0/0."
    )]
    Part(usize),
}

impl DerivationPath {
    pub(crate) fn indexes(&self) -> &[u32] {
        &self.0
    }
}

impl Default for DerivationPath {
    fn default() -> Self {
        PathScheme::Bip44.path(0)
    }
}

impl FromStr for DerivationPath {
    type Err = PathError;

    fn from_str(text: &str) -> Result<Self, PathError> {
        let text = text.trim();
        let text = text.strip_prefix("m/").or_else(|| text.strip_prefix("M/")).unwrap_or(text);
        let parts: Vec<_> = text.split('/').take(MAX_DEPTH + 1).collect();
        if !(MIN_DEPTH..=MAX_DEPTH).contains(&parts.len()) {
            return Err(PathError::Depth);
        }
        let indexes = parts.into_iter().zip(1..).map(|(part, n)| parse_index(part).ok_or(PathError::Part(n)));
        indexes.collect::<Result<_, _>>().map(Self)
    }
}

fn parse_index(part: &str) -> Option<u32> {
    let part = part.trim();
    // A path copied from a web page often has curly apostrophes.
    let (digits, hardened) = part.strip_suffix(['\'', '’', 'h', 'H']).map_or((part, 0), |d| (d, HARDENED));
    let index: u32 = digits.parse().ok()?;
    (index < HARDENED && !digits.starts_with('+')).then_some(index | hardened)
}

impl fmt::Display for DerivationPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("m")?;
        self.0.iter().try_for_each(|index| {
            write!(f, "/{}{}", index & !HARDENED, if index & HARDENED == 0 { "" } else { "'" })
        })
    }
}

impl TryFrom<String> for DerivationPath {
    type Error = PathError;

    fn try_from(text: String) -> Result<Self, PathError> {
        text.parse()
    }
}

impl From<DerivationPath> for String {
    fn from(path: DerivationPath) -> Self {
        path.to_string()
    }
}
