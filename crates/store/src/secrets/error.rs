use std::path::PathBuf;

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
        match self {
            Self::WrongPassphrase | Self::NotTheKeychainPassphrase => "wrong_passphrase",
            Self::BlankPassphrase | Self::PassphraseNotText => "bad_passphrase",
            Self::BadId => "bad_secret_id",
            Self::TooLarge => "secret_too_large",
            Self::Exists(_) => "secret_exists",
            Self::Damaged(_) | Self::HeaderMissing(_) => "vault_damaged",
            Self::UnknownVersion(_) => "vault_version_unknown",
            Self::Encryption(_) => "encryption_failed",
            Self::DataDir(error) => error.code(),
            Self::File(error) => error.code(),
        }
    }
}
