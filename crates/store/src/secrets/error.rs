use std::path::PathBuf;

use aegis_codes::Code;

use super::{MAX_ID_LENGTH, MAX_SECRET_BYTES, PASSPHRASE_VARIABLE};
use crate::data_dir::DataDirError;
use crate::private_file::FileError;

/// Why a secret couldn't be saved or read. No variant holds a secret or a passphrase.
#[derive(Debug, thiserror::Error)]
pub enum SecretError {
    #[error("that is not the passphrase that your agents' keys were encrypted with; nothing was changed")]
    WrongPassphrase,
    #[error(
        "your agents' keys were encrypted with a passphrase kept in the system keychain, as \"aegis-owner\", \
         and this isn't it; if {PASSPHRASE_VARIABLE} is set, unset it"
    )]
    NotTheKeychainPassphrase,
    #[error("the passphrase can't be blank")]
    BlankPassphrase,
    #[error("{PASSPHRASE_VARIABLE} is not valid Unicode text")]
    PassphraseNotText,
    #[error("a secret's id is 1 to {MAX_ID_LENGTH} lower-case letters, digits and hyphens")]
    BadId,
    #[error("a secret is at most {MAX_SECRET_BYTES} bytes")]
    TooLarge,
    #[error("a different secret is already saved as {0}, and was kept")]
    Exists(String),
    #[error("{} is damaged, or was renamed or copied from another vault: restore it from a backup", .0.display())]
    Damaged(PathBuf),
    #[error("{} was written by another version of Aegis Owner: update the app", .0.display())]
    UnknownVersion(PathBuf),
    #[error(
        "{} is missing, and the keys beside it can't be read without it: restore it, or move its folder away \
         to start again",
        .0.display()
    )]
    HeaderMissing(PathBuf),
    #[error("encryption failed: {0}")]
    Encryption(String),
    #[error(transparent)]
    DataDir(#[from] DataDirError),
    #[error(transparent)]
    File(#[from] FileError),
}

impl SecretError {
    /// A stable name for scripts and the window.
    pub fn code(&self) -> &'static str {
        self.kind().as_str()
    }

    pub fn kind(&self) -> Code {
        match self {
            Self::WrongPassphrase | Self::NotTheKeychainPassphrase => Code::WrongPassphrase,
            Self::BlankPassphrase | Self::PassphraseNotText => Code::BadPassphrase,
            Self::BadId => Code::BadSecretId,
            Self::TooLarge => Code::SecretTooLarge,
            Self::Exists(_) => Code::SecretExists,
            Self::Damaged(_) | Self::HeaderMissing(_) => Code::VaultDamaged,
            Self::UnknownVersion(_) => Code::VaultVersionUnknown,
            Self::Encryption(_) => Code::EncryptionFailed,
            Self::DataDir(error) => error.kind(),
            Self::File(error) => error.kind(),
        }
    }
}
