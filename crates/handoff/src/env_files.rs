//! The package's env files. No text that the owner chose goes in them, so a shell may source them.

use std::fmt::Display;

use alloy::signers::local::PrivateKeySigner;
use secrecy::ExposeSecret;

use crate::manifest::Paths;
use crate::urls::Urls;
use crate::{AgentRoute, Handoff};

const SECRET: &str = "Secret: never print, log, commit or send this file.";

/// Public settings. The RPC URL is never among them, because any part of one may be a credential.
pub(crate) fn descriptor<P>(handoff: &Handoff<P>, paths: &Paths, urls: &Urls) -> String {
    let hashes = &handoff.code_hashes;
    let route = match handoff.route {
        AgentRoute::Direct => "direct",
        AgentRoute::Bundler(_) => "bundler",
    };
    EnvFile::new(handoff, "The agent's settings. Nothing here is secret.")
        .set("AEGIS_AGENT_UUID", handoff.uuid)
        .set("AEGIS_CHAIN_ID", handoff.chain_id)
        .set("AEGIS_SMART_ACCOUNT_ADDRESS", handoff.account)
        .set("AEGIS_ONCHAIN_AGENT_ID", handoff.agent_id)
        .set("AEGIS_PERMISSION_ID", handoff.permission_id)
        .set("AEGIS_BOT_ADDRESS", handoff.signer.address())
        .set("AEGIS_ROUTE_MODE", route)
        .set("AEGIS_ENFORCEMENT_MODE", 0)
        .set("AEGIS_ENTRYPOINT_ADDRESS", handoff.entry_point)
        .set("AEGIS_ENFORCER_ADDRESS", handoff.enforcer)
        .set("AEGIS_SPEND_RESOLVER_ADDRESS", handoff.resolver)
        .set("AEGIS_ACCOUNT_RUNTIME_CODE_HASH", hashes.account)
        .set("AEGIS_ENTRYPOINT_RUNTIME_CODE_HASH", hashes.entry_point)
        .set("AEGIS_ENFORCER_RUNTIME_CODE_HASH", hashes.enforcer)
        .set("AEGIS_SPEND_RESOLVER_RUNTIME_CODE_HASH", hashes.resolver)
        .set("AEGIS_API_URL", &urls.gateway)
        .set("AEGIS_RUNTIME_SECRET_FILE", &paths.runtime_secrets)
        .set_some("AEGIS_SIGNER_SECRET_FILE", paths.signer_secret.as_ref())
        .0
}

pub(crate) fn runtime_secrets<P>(handoff: &Handoff<P>, urls: &Urls) -> String {
    EnvFile::new(handoff, SECRET)
        .set("AEGIS_RPC_URL", urls.rpc.expose_secret())
        .set_some("AEGIS_BUNDLER_URL", urls.bundler.as_ref().map(ExposeSecret::expose_secret))
        .set_some(
            "AEGIS_RUNTIME_API_KEY",
            Some(handoff.runtime_key.expose_secret()).filter(|key| !key.is_empty()),
        )
        .0
}

pub(crate) fn signer_secret<P>(handoff: &Handoff<P>, key: &PrivateKeySigner) -> String {
    EnvFile::new(handoff, SECRET)
        .set("AEGIS_BOT_ADDRESS", key.address())
        .set("AEGIS_SIGNER_PRIVATE_KEY", key.to_bytes())
        .0
}

struct EnvFile(String);

impl EnvFile {
    fn new<P>(handoff: &Handoff<P>, heading: &str) -> Self {
        let practice = if handoff.practice { "# PRACTICE network: no real money.\n" } else { "" };
        Self(format!("{practice}# {heading}\n"))
    }

    /// Quotes only where a shell needs it, because some readers of env files keep the quotes.
    fn set(self, name: &str, value: impl Display) -> Self {
        let value = value.to_string();
        let plain = value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b":/._-".contains(&byte));
        let quote = if plain { "" } else { "'" };
        Self(format!("{}{name}={quote}{value}{quote}\n", self.0))
    }

    fn set_some(self, name: &str, value: Option<impl Display>) -> Self {
        match value {
            Some(value) => self.set(name, value),
            None => self,
        }
    }
}
