//! Ledger, Trezor and the practice wallet behind one trait.

mod connect;
mod erc20;
mod error;
mod hardware;
mod ledger;
mod model;
mod path;
mod practice;
mod preview;
mod signing;
mod trezor;
mod worker;

use alloy::{
    consensus::TxEip1559,
    primitives::{Address, B256, Signature},
};
use async_trait::async_trait;
use secrecy::SecretString;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use connect::{DEFAULT_TIMEOUT, Emulator, Options, connect, connect_emulator};
pub use error::WalletError;
pub use model::{Model, UnknownWalletKind, WalletKind};
pub use path::{DerivationPath, PathError, PathScheme};
pub use practice::PracticeWallet;
pub use preview::{Preview, PreviewLine, hides_token, preview};

/// The rules that let a Linux user reach the devices, for `/etc/udev/rules.d/70-aegis-owner.rules`.
pub const UDEV_RULES: &str = include_str!("../udev/70-aegis-owner.rules");

/// An owner as enrolled: where the key is on the wallet, and the address that it must have.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Account {
    pub path: DerivationPath,
    #[ts(type = "string")]
    pub address: Address,
}

/// Something to sign.
#[derive(Debug, Clone, Copy)]
pub enum Request<'a> {
    Transaction(&'a TxEip1559),
    /// Signed as an EIP-191 personal message.
    Message(&'a str),
    /// Its 32 bytes, signed as such a message. No device can say what it stands for.
    Hash(B256),
}

/// The owner's wallet. Keep one for a whole order: it holds the device's unlock.
///
/// A signature is returned only if the wallet had the account's address before it was asked, and
/// the signature recovers to that address. Dropping a call's future cancels the call.
#[async_trait]
pub trait Wallet: std::fmt::Debug + Send + Sync {
    fn model(&self) -> Model;

    /// Reads an address, with nothing to confirm on the device.
    async fn address(&self, path: &DerivationPath) -> Result<Address, WalletError>;

    /// Shows the account's address on the device, and waits until the owner confirms it.
    async fn show_address(&self, account: &Account) -> Result<(), WalletError>;

    /// Fails if the wallet is certain to refuse `request`, as a Ledger with blind signing off
    /// refuses a contract call. The owner is asked nothing.
    async fn check(&self, request: Request<'_>) -> Result<(), WalletError>;

    async fn sign_transaction(&self, account: &Account, tx: &TxEip1559) -> Result<Signature, WalletError>;

    async fn sign_message(&self, account: &Account, message: &str) -> Result<Signature, WalletError>;

    async fn sign_hash(&self, account: &Account, hash: B256) -> Result<Signature, WalletError>;
}

/// What a Trezor asks through the computer. `None` cancels the operation.
#[async_trait]
pub trait Prompts: Send + Sync {
    /// The positions of the PIN's digits in the grid that a Trezor One shows, numbered like a
    /// numeric keypad: 7 8 9 on top, 1 2 3 at the bottom.
    async fn pin(&self) -> Option<SecretString>;

    async fn passphrase(&self, on_device_possible: bool) -> Option<Passphrase>;
}

#[derive(Debug)]
pub enum Passphrase {
    /// Typed on the computer. Empty opens the standard wallet.
    Host(SecretString),
    OnDevice,
}
