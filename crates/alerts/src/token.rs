//! Unguessable words, and the digests that are stored in their place.

use aegis_codes::Code;
use sha2::{Digest, Sha256};

use crate::{Error, Result};

/// 128 random bits, in hex.
pub(crate) fn random() -> Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|cause| {
        Error::new(Code::NoRandomness, format!("The system gave no random bytes: {cause}."))
    })?;
    Ok(format!("{:032x}", u128::from_be_bytes(bytes)))
}

pub(crate) fn digest(text: &str) -> String {
    format!("{:x}", Sha256::digest(text))
}
