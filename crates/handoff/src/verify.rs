//! Who signed a handoff, and that nothing in it has changed since.

use std::collections::BTreeSet;

use aegis_policy::AgentName;
use alloy_primitives::{Address, B256};
use secrecy::ExposeSecret;
use serde::Serialize;
use uuid::Uuid;

use crate::HandoffError::{self, BadManifest, TooLarge};
use crate::archive::{self, FILE_TOO_LARGE, Files, MAX_README_BYTES, MAX_SETTINGS_BYTES};
use crate::manifest::{self, Manifest, Paths, checksummed};
use crate::signature::{self, Comment};

/// A handoff that is exactly as `signer` signed it. Anyone can sign one: the caller decides whom to trust.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Verified {
    #[serde(serialize_with = "checksummed")]
    pub signer: Address,
    pub agent: VerifiedAgent,
    /// Whether it was signed as a handoff for the practice network.
    pub practice: bool,
}

/// The agent that a verified handoff is for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct VerifiedAgent {
    pub uuid: Uuid,
    pub name: AgentName,
    pub chain_id: u64,
    #[serde(serialize_with = "checksummed")]
    pub account: Address,
    /// The address of the agent's key.
    #[serde(serialize_with = "checksummed")]
    pub signer: Address,
    pub permission_id: B256,
}

/// Checks a ZIP that may be hostile: its layout, its signature, and every file's digest.
pub fn verify(zip: &[u8]) -> Result<Verified, HandoffError> {
    Ok(verify_files(zip)?.0)
}

pub(crate) fn verify_files(zip: &[u8]) -> Result<(Verified, Paths, Files), HandoffError> {
    let (mut files, comment) = archive::read(zip)?;
    let comment = Comment::parse(&comment)?;

    let json = files.remove(manifest::PATH).ok_or(BadManifest("it has no handoff.json"))?;
    let json = json.expose_secret();
    let manifest = parse_manifest(json)?;
    let practice = [false, true]
        .into_iter()
        .find(|&practice| signature::message(practice, &manifest.agent, json) == comment.message)
        .ok_or(HandoffError::changed(manifest::PATH, "is different"))?;
    check_files(&manifest, &files)?;

    let agent = manifest.agent;
    let agent = VerifiedAgent {
        uuid: agent.uuid,
        name: agent.name.parse().map_err(|_| BadManifest("the agent's name is not a valid one"))?,
        chain_id: agent.chain_id,
        account: agent.smart_account,
        signer: agent.signer_address,
        permission_id: agent.permission_id,
    };
    Ok((Verified { signer: comment.signer, agent, practice }, manifest.files, files))
}

fn parse_manifest(json: &[u8]) -> Result<Manifest, HandoffError> {
    if json.len() > MAX_SETTINGS_BYTES {
        return Err(TooLarge("the limit for handoff.json is 256 KiB"));
    }
    // The parser's own message is dropped, because it can quote the file.
    let manifest: Manifest = serde_json::from_slice(json)
        .map_err(|_| BadManifest("handoff.json is not JSON, or has a missing, repeated or unknown field"))?;
    if manifest.schema_version != manifest::SCHEMA_VERSION {
        return Err(BadManifest("handoff.json has another schemaVersion"));
    }
    Ok(manifest)
}

fn check_files(manifest: &Manifest, files: &Files) -> Result<(), HandoffError> {
    let paths = &manifest.files;
    let named: BTreeSet<_> = [&paths.runtime_descriptor, &paths.runtime_secrets, &paths.agent_readme]
        .into_iter()
        .chain(&paths.signer_secret)
        .collect();
    if !named.into_iter().eq(manifest.integrity.keys()) {
        return Err(BadManifest("handoff.json doesn't give a digest for exactly the files that it names"));
    }
    if let Some(extra) = files.keys().find(|path| !manifest.integrity.contains_key(*path)) {
        return Err(HandoffError::changed(extra, "was added"));
    }

    for (path, digest) in &manifest.integrity {
        let path = archive::safe_path(path.as_bytes())?;
        let contents = files.get(&path).ok_or(HandoffError::changed(&path, "is missing"))?.expose_secret();
        let limit = if path == paths.agent_readme { MAX_README_BYTES } else { MAX_SETTINGS_BYTES };
        if contents.len() > limit {
            return Err(FILE_TOO_LARGE);
        }
        if manifest::integrity(contents) != *digest {
            return Err(HandoffError::changed(&path, "is different"));
        }
    }
    Ok(())
}
