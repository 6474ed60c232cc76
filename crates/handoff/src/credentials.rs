//! What an agent needs from its handoff in order to act.

use secrecy::{ExposeSecret, SecretString};

use crate::HandoffError::{self, BadField};
use crate::archive::Files;
use crate::manifest::Paths;
use crate::verify::{Verified, verify_files};

#[derive(Debug)]
#[non_exhaustive]
pub struct Credentials {
    pub handoff: Verified,
    pub rpc_url: SecretString,
    pub bundler_url: Option<SecretString>,
    pub gateway_url: SecretString,
    pub runtime_key: Option<SecretString>,
    /// `None` if the agent holds its own.
    pub agent_key: Option<SecretString>,
}

impl Credentials {
    /// Checks the ZIP as [`crate::verify`] does.
    pub fn read(zip: &[u8]) -> Result<Self, HandoffError> {
        let (handoff, paths, files) = verify_files(zip)?;
        let Paths { runtime_descriptor, runtime_secrets, signer_secret, .. } = &paths;
        let required = |path, field| {
            setting(&files, path, field).ok_or(BadField {
                file: "its settings",
                field,
                problem: "is missing",
            })
        };
        Ok(Self {
            handoff,
            rpc_url: required(runtime_secrets, "AEGIS_RPC_URL")?,
            bundler_url: setting(&files, runtime_secrets, "AEGIS_BUNDLER_URL"),
            gateway_url: required(runtime_descriptor, "AEGIS_API_URL")?,
            runtime_key: setting(&files, runtime_secrets, "AEGIS_RUNTIME_API_KEY"),
            agent_key: signer_secret
                .as_ref()
                .map(|path| required(path, "AEGIS_SIGNER_PRIVATE_KEY"))
                .transpose()?,
        })
    }
}

/// From a file as `env_files` writes it.
fn setting(files: &Files, path: &str, name: &str) -> Option<SecretString> {
    let mut lines = str::from_utf8(files.get(path)?.expose_secret()).ok()?.lines();
    let value = lines.find_map(|line| line.strip_prefix(name)?.strip_prefix('='))?;
    Some(value.trim_matches('\'').into())
}
