//! `vault.json`: how the vault's key is made, and a way to tell a wrong passphrase. Written once.

use std::path::{Path, PathBuf};

use secrecy::SecretString;
use serde::{Deserialize, Serialize};

use super::SecretError;
use super::sealed::{Key, Sealed, Stretching, VERSION};

const VERIFIER: &str = "verifier";

/// Who knows the passphrase.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Source {
    Owner,
    Keychain,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Header {
    version: u32,
    pub(super) source: Source,
    argon2id: Stretching,
    verifier: Sealed,
}

impl Header {
    pub(super) fn path(folder: &Path) -> PathBuf {
        folder.join("vault.json")
    }

    pub(super) fn new(source: Source, passphrase: &SecretString) -> Result<(Self, Key), SecretError> {
        let argon2id = Stretching::new()?;
        let key = argon2id.key(passphrase)?;
        Ok((Self { version: VERSION, source, argon2id, verifier: key.seal(VERIFIER, &[])? }, key))
    }

    /// Of two processes that create a vault at once, exactly one gets `true`.
    pub(super) fn save_if_first(&self, folder: &Path) -> Result<bool, SecretError> {
        super::write_if_first(&Self::path(folder), self)
    }

    pub(super) fn unlock(&self, passphrase: &SecretString) -> Result<Key, SecretError> {
        let key = self.argon2id.key(passphrase)?;
        match (key.open(VERIFIER, &self.verifier), self.source) {
            (Some(_), _) => Ok(key),
            (None, Source::Owner) => Err(SecretError::WrongPassphrase),
            (None, Source::Keychain) => Err(SecretError::NotTheKeychainPassphrase),
        }
    }

    /// Named after the salt, so that no vault overwrites another's entry, and a moved one finds its own.
    pub(super) fn keychain_account(&self) -> String {
        format!("vault-{:x}", self.argon2id.salt)
    }
}
