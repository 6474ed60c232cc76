//! A handoff that someone else wrote, held to the rules of the agent's installer.
//!
//! The secret files are measured and hashed, and never parsed. So unlike the installer, this doesn't
//! notice a wrong key in one, which changes none of the facts that it gives.

mod container;
mod descriptor;
mod fields;
mod first_action;
mod manifest;

use aegis_policy::AgentName;
use alloy_primitives::{Address, B256};
use secrecy::ExposeSecret;
use serde::Serialize;
use uuid::Uuid;

use self::container::Container;
use self::manifest::{Listed, Manifest};
use crate::HandoffError::{self, BadFile};
use crate::archive::{MAX_README_BYTES, MAX_SETTINGS_BYTES};
use crate::manifest::{PATH, checksummed, integrity};

/// What a handoff says of itself. Nobody vouches for it: only the chain can say that it is true.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Foreign {
    pub uuid: Uuid,
    /// None if it isn't safe to show, as when it reorders text.
    pub name: Option<AgentName>,
    pub chain_id: u64,
    #[serde(serialize_with = "checksummed")]
    pub account: Address,
    pub agent_id: B256,
    pub permission_id: B256,
    /// The address of the agent's key.
    #[serde(serialize_with = "checksummed")]
    pub signer: Address,
    pub policy_uuid: Uuid,
    pub policy_id: B256,
    /// Chosen by whoever wrote the file, so send it no credential until the owner has seen it.
    pub api_url: Option<String>,
}

/// Reads the public facts from a ZIP that may be hostile. It needs no signature, and checks none.
pub fn inspect(zip: &[u8]) -> Result<Foreign, HandoffError> {
    let mut zip = Container::open(zip)?;
    let manifest = Manifest::parse(zip.read(PATH, MAX_SETTINGS_BYTES)?.expose_secret())?;
    if !zip.holds_only(manifest.paths().chain([PATH])) {
        return Err(BadFile { file: PATH, problem: "doesn't name exactly the files that are in the ZIP" });
    }
    let mut read = |file: &Listed, max_bytes| {
        let contents = zip.read(&file.path, max_bytes)?;
        if integrity(contents.expose_secret()) != file.digest {
            return Err(BadFile { file: file.role, problem: "has been changed since the handoff was made" });
        }
        Ok(contents)
    };

    let settings =
        descriptor::check(read(&manifest.descriptor, MAX_SETTINGS_BYTES)?.expose_secret(), &manifest)?;
    for secret in manifest.signer_secret.iter().chain([&manifest.runtime_secrets]) {
        read(secret, MAX_SETTINGS_BYTES)?;
    }
    fields::text(manifest.readme.role, read(&manifest.readme, MAX_README_BYTES)?.expose_secret())?;
    if let Some(file) = &manifest.first_action {
        first_action::check(read(file, MAX_README_BYTES)?.expose_secret(), &manifest.facts, settings.route)?;
    }
    Ok(Foreign { api_url: settings.api_url, ..manifest.facts })
}
