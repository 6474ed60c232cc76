//! Agents' keys: one encrypted, owner-only file each, outside the database.

mod error;
mod header;
mod keychain;
mod sealed;

use std::path::{Path, PathBuf};
use std::{env, fmt, fs};

use secrecy::{ExposeSecret, SecretSlice, SecretString};

pub use self::error::SecretError;
use self::header::{Header, Source};
use self::keychain::{Keychain, SystemKeychain};
use self::sealed::{Key, Sealed};
use crate::data_dir::DataDir;
use crate::private_file::{self, FileError, Replace};

/// The environment variable that gives the passphrase.
pub const PASSPHRASE_VARIABLE: &str = "AEGIS_OWNER_PASSPHRASE";

const FOLDER: &str = "secrets";
const PRACTICE_FOLDER: &str = "practice-secrets";
const EXTENSION: &str = "secret";
const MAX_ID_LENGTH: usize = 100;
const MAX_SECRET_BYTES: usize = 16 * 1024;
const MAX_FILE_BYTES: u64 = 64 * 1024;

/// The outcome of opening the vault without asking the owner.
#[derive(Debug)]
pub enum Access {
    Open(Vault),
    /// Ask, then call [`Vault::unlock`].
    NeedsPassphrase(Prompt),
}

/// What to ask the owner for. Displays as the sentence to show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prompt {
    /// There is no vault yet, so nothing can catch a typo: ask twice.
    New,
    Existing,
    /// The passphrase is in a keychain that can't be read from here.
    KeychainUnavailable,
}

impl fmt::Display for Prompt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::New => "Choose a passphrase to encrypt your agents' keys on this computer.",
            Self::Existing => "Enter the passphrase that encrypts your agents' keys on this computer.",
            Self::KeychainUnavailable => {
                "The passphrase for your agents' keys is in the system keychain, which can't be read from here. \
                 Try again from your desktop, or paste the password of the keychain's \"aegis-owner\" entry."
            }
        })
    }
}

/// An unlocked store of secrets. Opening one blocks for a moment, to stretch the passphrase.
#[derive(Clone, Debug)]
pub struct Vault {
    folder: PathBuf,
    key: Key,
}

impl Vault {
    /// Opens the vault, or creates it, with [`PASSPHRASE_VARIABLE`], else with the system keychain.
    pub fn open(data: &DataDir) -> Result<Access, SecretError> {
        match env::var(PASSPHRASE_VARIABLE) {
            Ok(text) if !text.is_empty() => Self::unlock(data, &text.into()).map(Access::Open),
            Err(env::VarError::NotUnicode(_)) => Err(SecretError::PassphraseNotText),
            _ => Self::open_with_keychain(data, &SystemKeychain),
        }
    }

    /// Opens the vault with a passphrase. The first one given becomes the vault's; any other is refused.
    pub fn unlock(data: &DataDir, passphrase: &SecretString) -> Result<Self, SecretError> {
        let folder = data.subfolder(FOLDER)?;
        if let Some(header) = read_header(&folder)? {
            return Ok(Self { key: header.unlock(passphrase)?, folder });
        }
        if passphrase.expose_secret().trim().is_empty() {
            return Err(SecretError::BlankPassphrase);
        }
        let (header, key) = Header::new(Source::Owner, passphrase)?;
        if header.save_if_first(&folder)? { Ok(Self { folder, key }) } else { Self::unlock(data, passphrase) }
    }

    /// A separate vault for the practice network. Its key is public, so it hides nothing.
    pub fn practice(data: &DataDir) -> Result<Self, SecretError> {
        Ok(Self { folder: data.subfolder(PRACTICE_FOLDER)?, key: Key::practice() })
    }

    /// Saves a secret. Saving the same one again is fine; a different one never replaces it.
    pub fn put(&self, id: &str, secret: &SecretSlice<u8>) -> Result<(), SecretError> {
        let (path, secret) = (secret_path(&self.folder, id)?, secret.expose_secret());
        if secret.len() > MAX_SECRET_BYTES {
            return Err(SecretError::TooLarge);
        }
        if write_if_first(&path, &self.key.seal(&purpose(id), secret)?)? {
            return Ok(());
        }
        match self.get(id)? {
            Some(saved) if saved.expose_secret() == secret => Ok(()),
            _ => Err(SecretError::Exists(id.to_owned())),
        }
    }

    /// The secret saved as `id`, or `None` if there is none.
    pub fn get(&self, id: &str) -> Result<Option<SecretSlice<u8>>, SecretError> {
        let path = secret_path(&self.folder, id)?;
        let Some(sealed) = read_json::<Sealed>(&path)? else { return Ok(None) };
        self.key.open(&purpose(id), &sealed).map(Some).ok_or(SecretError::Damaged(path))
    }

    fn open_with_keychain(data: &DataDir, keychain: &impl Keychain) -> Result<Access, SecretError> {
        let folder = data.subfolder(FOLDER)?;
        match read_header(&folder)? {
            Some(header) if header.source == Source::Owner => Ok(Access::NeedsPassphrase(Prompt::Existing)),
            Some(header) => match keychain.get(&header.keychain_account()) {
                Some(passphrase) => Ok(Access::Open(Self { key: header.unlock(&passphrase)?, folder })),
                None => Ok(Access::NeedsPassphrase(Prompt::KeychainUnavailable)),
            },
            None => {
                let passphrase = sealed::random_passphrase()?;
                let (header, key) = Header::new(Source::Keychain, &passphrase)?;
                // The keychain comes first: a crash in between leaves a stray entry, never a vault
                // that nobody can open.
                let account = header.keychain_account();
                if !keychain.set(&account, &passphrase) {
                    return Ok(Access::NeedsPassphrase(Prompt::New));
                }
                if header.save_if_first(&folder)? {
                    return Ok(Access::Open(Self { folder, key }));
                }
                keychain.delete(&account);
                Self::open_with_keychain(data, keychain)
            }
        }
    }
}

/// Whether the vault or the practice vault holds `id`. Needs no passphrase.
pub fn exists(data: &DataDir, id: &str) -> Result<bool, SecretError> {
    for folder in [FOLDER, PRACTICE_FOLDER] {
        let path = secret_path(&data.path().join(folder), id)?;
        if path.try_exists().map_err(FileError::io("read", &path))? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Deletes `id` from the vault and the practice vault, if it is there. Needs no passphrase.
pub fn erase(data: &DataDir, id: &str) -> Result<(), SecretError> {
    for folder in [FOLDER, PRACTICE_FOLDER] {
        private_file::remove(&secret_path(&data.path().join(folder), id)?)?;
    }
    Ok(())
}

/// `None` only for a vault with nothing in it: a new header would strand any secrets there.
fn read_header(folder: &Path) -> Result<Option<Header>, SecretError> {
    // Listed first, because another process may be saving a header and then a secret.
    let has_secrets = fs::read_dir(folder)
        .map_err(FileError::io("read", folder))?
        .flatten()
        .any(|entry| entry.path().extension().is_some_and(|extension| extension == EXTENSION));
    let path = Header::path(folder);
    match read_json(&path)? {
        // A dangling link reads as absent, yet no header can be saved in its place.
        None if has_secrets || path.is_symlink() => Err(SecretError::HeaderMissing(path)),
        header => Ok(header),
    }
}

/// Lower case only, because on macOS and Windows two ids that differ in case would be one file.
fn secret_path(folder: &Path, id: &str) -> Result<PathBuf, SecretError> {
    let plain = id.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
    if id.is_empty() || id.len() > MAX_ID_LENGTH || !plain {
        return Err(SecretError::BadId);
    }
    Ok(folder.join(id).with_extension(EXTENSION))
}

fn purpose(id: &str) -> String {
    format!("secret {id}")
}

fn read_json<T: serde::de::DeserializeOwned>(path: &Path) -> Result<Option<T>, SecretError> {
    #[derive(serde::Deserialize)]
    struct Versioned {
        version: u32,
    }

    let bytes = match private_file::read(path, MAX_FILE_BYTES) {
        Err(FileError::NotFound(_)) => return Ok(None),
        read => read?,
    };
    let damaged = |_| SecretError::Damaged(path.to_owned());
    if serde_json::from_slice::<Versioned>(&bytes).map_err(damaged)?.version != sealed::VERSION {
        return Err(SecretError::UnknownVersion(path.to_owned()));
    }
    serde_json::from_slice(&bytes).map(Some).map_err(damaged)
}

/// Returns false, and changes nothing, if the file exists.
fn write_if_first(path: &Path, value: &impl serde::Serialize) -> Result<bool, SecretError> {
    let json =
        serde_json::to_vec_pretty(value).map_err(|error| FileError::io("write", path)(error.into()))?;
    match private_file::write(path, &json, Replace::No) {
        Ok(()) => Ok(true),
        Err(FileError::Exists(_)) => Ok(false),
        Err(error) => Err(error.into()),
    }
}

#[cfg(test)]
mod tests;
