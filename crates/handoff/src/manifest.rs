//! `handoff.json`. The agent's installer requires exactly these fields.

use std::collections::BTreeMap;

use alloy_primitives::{Address, B256, hex};
use jiff::Timestamp;
use serde::{Deserialize, Serialize, Serializer};
use sha2::{Digest, Sha256};
use uuid::Uuid;

pub(crate) const PATH: &str = "handoff.json";
pub(crate) const SCHEMA_VERSION: &str = "aegis.handoff.v1";
pub(crate) const RUNBOOK_URL: &str = "https://app.projectaegis.ai/docs/agent-golden-path";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Manifest {
    pub(crate) schema_version: String,
    pub(crate) created_at: Timestamp,
    pub(crate) agent: Agent,
    pub(crate) policy: Policy,
    pub(crate) files: Paths,
    pub(crate) runbook_url: String,
    /// Every other file's digest, by path.
    pub(crate) integrity: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Agent {
    pub(crate) uuid: Uuid,
    pub(crate) name: String,
    pub(crate) chain_id: u64,
    #[serde(serialize_with = "checksummed")]
    pub(crate) smart_account: Address,
    pub(crate) onchain_agent_id: B256,
    pub(crate) permission_id: B256,
    #[serde(serialize_with = "checksummed")]
    pub(crate) signer_address: Address,
    pub(crate) signer_type: SignerType,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum SignerType {
    Generated,
    External,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Policy {
    pub(crate) id: Uuid,
    pub(crate) name: String,
    pub(crate) version: u64,
    pub(crate) onchain_id: B256,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Paths {
    pub(crate) runtime_descriptor: String,
    pub(crate) runtime_secrets: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) signer_secret: Option<String>,
    pub(crate) agent_readme: String,
}

pub(crate) fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// A digest as `integrity` gives it.
pub(crate) fn integrity(bytes: &[u8]) -> String {
    format!("sha256:{}", sha256(bytes))
}

/// `Address` itself serializes in lower case.
pub(crate) fn checksummed<S: Serializer>(address: &Address, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(address)
}
