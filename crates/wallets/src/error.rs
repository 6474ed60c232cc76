//! The states in which a wallet can't sign, each with its next step.

use aegis_codes::Code;
use alloy::primitives::Address;

use crate::WalletKind;

/// Why a wallet gave no address or signature. After any of these, nothing was signed.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum WalletError {
    #[error("No {} was found. Plug it in with a cable that carries data, unlock it, and try again.", .0.label())]
    Unplugged(WalletKind),
    #[error("The {} was disconnected. Plug it in again, unlock it, and try again.", .0.label())]
    Disconnected(WalletKind),
    #[error("The Ledger is locked. Enter its PIN on the device, and try again.")]
    Locked,
    #[error("The Ledger isn't in its Ethereum app. Open Ethereum on the device, and try again.")]
    WrongApp,
    #[error(
        "Another program is using the {}. Close {} and any browser wallet, and try again.",
        .0.label(), maker_app(*.0)
    )]
    Busy(WalletKind),
    #[error("The {} is still showing an earlier request. Reject it on the device, and try again.", .0.label())]
    RequestOpen(WalletKind),
    #[error(
        "The {} is plugged in, but your user may not open it. Copy 70-aegis-owner.rules to \
         /etc/udev/rules.d/, run `sudo udevadm control --reload`, and plug it in again.",
        .0.label()
    )]
    NoUdevRule(WalletKind),
    #[error("More than one {} is plugged in. Unplug all but the owner's, and try again.", .0.label())]
    SeveralDevices(WalletKind),
    #[error("The {} isn't ready for use. Finish its setup or update in {}, and try again.", .0.label(), maker_app(*.0))]
    NotSetUp(WalletKind),
    /// The ways round it depend on the order, so whoever shows this adds them.
    #[error(
        "The Ledger can't show a step of this order, and refuses it while Blind signing is off in its \
         Ethereum app's settings."
    )]
    BlindSigningOff,
    #[error(
        "This Ledger's Ethereum app doesn't accept our description of {0}, so it can't show the amount and \
         the recipient. Leave {0} out of the order, and send it to the account with Ledger Live."
    )]
    TokenNotShown(&'static str),
    #[error("The request was rejected on the {}. Try again when you are ready.", .0.label())]
    Rejected(WalletKind),
    #[error(
        "The Trezor says that the PIN is wrong. Its grid changes every time, so look at the device \
         again. It erases itself after 16 wrong PINs in a row."
    )]
    WrongPin,
    #[error(
        "Enter the PIN as 1 to 50 positions in the Trezor's grid, each from 1 to 9. Nothing was \
         sent, so this didn't count as an attempt."
    )]
    InvalidPin,
    #[error("A Trezor's passphrase is at most 50 bytes long. Check it, and try again.")]
    PassphraseTooLong,
    #[error(
        "This wallet's address is {found}, but the owner is {expected}. Check \
         that it is the right device and, if you use a passphrase, enter it again."
    )]
    OtherAccount { expected: Address, found: Address },
    #[error(
        "The wallet's signature isn't the owner's signature of this request, so it was thrown \
         away. Reconnect the device, and try again."
    )]
    WrongSignature,
    #[error("{0}")]
    Unsupported(&'static str),
    #[error("The {} refused: {reason}.", .kind.label())]
    Refused { kind: WalletKind, reason: String },
    #[error(
        "The {} didn't answer in time. If it still shows the request, reject it there; then try again.",
        .0.label()
    )]
    TimedOut(WalletKind),
    #[error(
        "Cancelled. If the device still shows the request, reject it there: a late signature is thrown away."
    )]
    Cancelled,
    #[error(
        "The {} sent a reply that makes no sense. Close other wallet programs, plug it in again, \
         and try again.",
        .0.label()
    )]
    BadReply(WalletKind),
    #[error("The {} couldn't be reached: {reason}. Plug it in again, and try again.", .kind.label())]
    Unreachable { kind: WalletKind, reason: String },
    #[error("{0} is set, but an emulator may only be used on a test network. Unset it to use a real device.")]
    EmulatorNotAllowed(&'static str),
    #[error("{variable} must be {expected}. Correct it, or unset it to use a real device.")]
    InvalidEmulator { variable: &'static str, expected: &'static str },
    #[error("The practice wallet's key is damaged. Reset the practice network.")]
    InvalidKey,
}

impl WalletError {
    /// A name for programs to match on. It never changes.
    pub fn code(&self) -> &'static str {
        self.kind().as_str()
    }

    pub fn kind(&self) -> Code {
        match self {
            Self::Unplugged(_) => Code::Unplugged,
            Self::Disconnected(_) => Code::Disconnected,
            Self::Locked => Code::Locked,
            Self::WrongApp => Code::WrongApp,
            Self::Busy(_) => Code::Busy,
            Self::RequestOpen(_) => Code::RequestOpen,
            Self::NoUdevRule(_) => Code::NoUdevRule,
            Self::SeveralDevices(_) => Code::SeveralDevices,
            Self::NotSetUp(_) => Code::NotSetUp,
            Self::BlindSigningOff => Code::BlindSigningOff,
            Self::TokenNotShown(_) => Code::TokenNotShown,
            Self::Rejected(_) => Code::Rejected,
            Self::WrongPin => Code::WrongPin,
            Self::InvalidPin => Code::InvalidPin,
            Self::PassphraseTooLong => Code::PassphraseTooLong,
            Self::OtherAccount { .. } => Code::OtherAccount,
            Self::WrongSignature => Code::WrongSignature,
            Self::Unsupported(_) => Code::Unsupported,
            Self::Refused { .. } => Code::Refused,
            Self::TimedOut(_) => Code::TimedOut,
            Self::Cancelled => Code::Cancelled,
            Self::BadReply(_) => Code::BadReply,
            Self::Unreachable { .. } => Code::Unreachable,
            Self::EmulatorNotAllowed(_) => Code::EmulatorNotAllowed,
            Self::InvalidEmulator { .. } => Code::InvalidEmulator,
            Self::InvalidKey => Code::InvalidKey,
        }
    }

    pub(crate) fn unreachable(kind: WalletKind, reason: impl ToString) -> Self {
        Self::Unreachable { kind, reason: reason.to_string() }
    }
}

fn maker_app(kind: WalletKind) -> &'static str {
    if kind == WalletKind::Trezor { "Trezor Suite" } else { "Ledger Live" }
}
