//! Argon2id and XChaCha20-Poly1305, as version 1 of the vault's files uses them.

use std::sync::Arc;

use alloy_primitives::{B256, Bytes, FixedBytes, hex};
use argon2::{Algorithm, Argon2, Params, Version};
use chacha20poly1305::XChaCha20Poly1305;
use chacha20poly1305::aead::{Aead, KeyInit, Payload};
use secrecy::{ExposeSecret, ExposeSecretMut, SecretBox, SecretSlice, SecretString};
use serde::{Deserialize, Serialize};

use super::SecretError;

pub(super) const VERSION: u32 = 1;

/// How a passphrase is stretched into a key.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", try_from = "UncheckedStretching")]
pub(super) struct Stretching {
    memory_kib: u32,
    passes: u32,
    lanes: u32,
    pub(super) salt: FixedBytes<16>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct UncheckedStretching {
    memory_kib: u32,
    passes: u32,
    lanes: u32,
    salt: FixedBytes<16>,
}

impl TryFrom<UncheckedStretching> for Stretching {
    type Error = &'static str;

    /// Bounded, so that a changed file can't make the app hang or run out of memory.
    fn try_from(read: UncheckedStretching) -> Result<Self, Self::Error> {
        let UncheckedStretching { memory_kib, passes, lanes, salt } = read;
        let bounded = (19 * 1024..=512 * 1024).contains(&memory_kib)
            && (2..=10).contains(&passes)
            && (1..=8).contains(&lanes);
        bounded.then_some(Self { memory_kib, passes, lanes, salt }).ok_or("out of bounds")
    }
}

impl Stretching {
    /// RFC 9106's second recommended setting, with a fresh salt.
    pub(super) fn new() -> Result<Self, SecretError> {
        Ok(Self { memory_kib: 64 * 1024, passes: 3, lanes: 4, salt: random()? })
    }

    pub(super) fn key(&self, passphrase: &SecretString) -> Result<Key, SecretError> {
        let params = Params::new(self.memory_kib, self.passes, self.lanes, None).map_err(failed)?;
        let mut key = SecretBox::<[u8; 32]>::default();
        Argon2::new(Algorithm::Argon2id, Version::V0x13, params)
            .hash_password_into(
                passphrase.expose_secret().as_bytes(),
                self.salt.as_slice(),
                key.expose_secret_mut(),
            )
            .map_err(failed)?;
        Ok(Key(key.into()))
    }
}

/// Encrypted bytes, which open only for the purpose that they were sealed with.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Sealed {
    version: u32,
    nonce: FixedBytes<24>,
    ciphertext: Bytes,
}

#[derive(Clone, Debug)]
pub(super) struct Key(Arc<SecretBox<[u8; 32]>>);

impl Key {
    pub(super) fn practice() -> Self {
        Self(Arc::default())
    }

    pub(super) fn seal(&self, purpose: &str, plain: &[u8]) -> Result<Sealed, SecretError> {
        let (nonce, aad) = (random::<24>()?, associated_data(purpose));
        let payload = Payload { msg: plain, aad: aad.as_bytes() };
        let ciphertext = self.cipher().encrypt(&nonce.0.into(), payload).map_err(failed)?;
        Ok(Sealed { version: VERSION, nonce, ciphertext: ciphertext.into() })
    }

    pub(super) fn open(&self, purpose: &str, sealed: &Sealed) -> Option<SecretSlice<u8>> {
        let aad = associated_data(purpose);
        let payload = Payload { msg: &sealed.ciphertext, aad: aad.as_bytes() };
        self.cipher().decrypt(&sealed.nonce.0.into(), payload).ok().map(Into::into)
    }

    fn cipher(&self) -> XChaCha20Poly1305 {
        XChaCha20Poly1305::new(self.0.expose_secret().into())
    }
}

pub(super) fn random_passphrase() -> Result<SecretString, SecretError> {
    random().map(|bytes: B256| hex::encode(bytes).into())
}

fn associated_data(purpose: &str) -> String {
    format!("aegis-owner vault v{VERSION} {purpose}")
}

fn random<const N: usize>() -> Result<FixedBytes<N>, SecretError> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(failed)?;
    Ok(bytes.into())
}

fn failed(cause: impl ToString) -> SecretError {
    SecretError::Encryption(cause.to_string())
}
