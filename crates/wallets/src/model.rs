//! Which wallet, and which model of it.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum WalletKind {
    Practice,
    Ledger,
    Trezor,
}

impl WalletKind {
    /// The name in a sentence. `Display` gives the one for files and the command line.
    pub fn label(self) -> &'static str {
        match self {
            Self::Practice => "practice wallet",
            Self::Ledger => "Ledger",
            Self::Trezor => "Trezor",
        }
    }

    fn keyword(self) -> &'static str {
        match self {
            Self::Practice => "practice",
            Self::Ledger => "ledger",
            Self::Trezor => "trezor",
        }
    }
}

impl fmt::Display for WalletKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.keyword())
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("The wallet must be practice, ledger or trezor.")]
pub struct UnknownWalletKind;

impl FromStr for WalletKind {
    type Err = UnknownWalletKind;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        [Self::Practice, Self::Ledger, Self::Trezor]
            .into_iter()
            .find(|kind| text.trim().eq_ignore_ascii_case(kind.keyword()))
            .ok_or(UnknownWalletKind)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Model {
    Practice,
    LedgerNanoS,
    LedgerNanoSPlus,
    LedgerNanoX,
    LedgerStax,
    LedgerFlex,
    /// A Ledger that doesn't say which it is, such as an emulator, or one newer than this list.
    Ledger,
    TrezorOne,
    TrezorModelT,
    TrezorSafe3,
    TrezorSafe5,
    /// A Trezor newer than this list.
    Trezor,
}

impl Model {
    pub fn label(self) -> &'static str {
        match self {
            Self::Practice => "Practice wallet",
            Self::LedgerNanoS => "Ledger Nano S",
            Self::LedgerNanoSPlus => "Ledger Nano S Plus",
            Self::LedgerNanoX => "Ledger Nano X",
            Self::LedgerStax => "Ledger Stax",
            Self::LedgerFlex => "Ledger Flex",
            Self::Ledger => "Ledger",
            Self::TrezorOne => "Trezor Model One",
            Self::TrezorModelT => "Trezor Model T",
            Self::TrezorSafe3 => "Trezor Safe 3",
            Self::TrezorSafe5 => "Trezor Safe 5",
            Self::Trezor => "Trezor",
        }
    }

    pub fn kind(self) -> WalletKind {
        match self {
            Self::Practice => WalletKind::Practice,
            Self::LedgerNanoS
            | Self::LedgerNanoSPlus
            | Self::LedgerNanoX
            | Self::LedgerStax
            | Self::LedgerFlex
            | Self::Ledger => WalletKind::Ledger,
            Self::TrezorOne | Self::TrezorModelT | Self::TrezorSafe3 | Self::TrezorSafe5 | Self::Trezor => {
                WalletKind::Trezor
            }
        }
    }
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.label())
    }
}
