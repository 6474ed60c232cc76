//! `handoff.json` in every form that the installer takes, which is more than we write.

use std::collections::BTreeMap;

use aegis_policy::AgentName;
use uuid::Uuid;

use super::Foreign;
use super::container::normal_path;
use super::fields::{self, Fields, hex, is_space, positive, public_url, string, timestamp};
use crate::HandoffError::{self, BadField, BadManifest};
use crate::manifest::{PATH, SCHEMA_VERSION};

const MAX_NAME_CHARS: usize = 200;
const BAD_DIGESTS: HandoffError =
    BadManifest("handoff.json doesn't give a digest for exactly the files that it names");

pub(super) struct Manifest {
    pub(super) facts: Foreign,
    /// The descriptor must spell it the same way.
    pub(super) uuid: String,
    pub(super) descriptor: Listed,
    pub(super) runtime_secrets: Listed,
    pub(super) signer_secret: Option<Listed>,
    pub(super) first_action: Option<Listed>,
    pub(super) readme: Listed,
}

/// A file that the manifest names.
pub(super) struct Listed {
    /// What errors call it, since its path may be hostile.
    pub(super) role: &'static str,
    pub(super) path: String,
    pub(super) digest: String,
}

impl Manifest {
    pub(super) fn parse(bytes: &[u8]) -> Result<Self, HandoffError> {
        let mut root = Fields::from_json(PATH, fields::unmarked_text(PATH, bytes)?)?;
        if !root.required("schemaVersion", string(|version| Some(version == SCHEMA_VERSION)))? {
            return Err(BadManifest("handoff.json has another schemaVersion"));
        }
        root.required("createdAt", string(timestamp))?;
        root.required("runbookUrl", string(|url| public_url(url).filter(|url| url.scheme() == "https")))?;

        let (mut agent, mut policy) = (root.object("agent")?, root.object("policy")?);
        let (uuid, spelling) =
            agent.required("uuid", string(|text| Some((text.parse().ok()?, text.to_owned()))))?;
        let facts = Foreign {
            uuid,
            name: agent.required("name", string(name))?,
            chain_id: agent.required("chainId", positive)?,
            account: agent.required("smartAccount", string(hex))?,
            agent_id: agent.required("onchainAgentId", string(hex))?,
            permission_id: agent.required("permissionId", string(hex))?,
            signer: agent.required("signerAddress", string(hex))?,
            policy_uuid: policy.required("id", string(|text| Uuid::parse_str(text).ok()))?,
            policy_id: policy.required("onchainId", string(hex))?,
            api_url: None,
        };
        let carries_key = agent.required("signerType", string(carries_key))?;
        policy.required("name", string(|name| (!name.chars().all(is_space)).then_some(())))?;
        policy.required("version", positive)?;

        let mut files = Files { paths: root.object("files")?, digests: digests(root.object("integrity")?)? };
        let manifest = Self {
            facts,
            uuid: spelling,
            descriptor: files.required("runtimeDescriptor", super::descriptor::FILE)?,
            runtime_secrets: files.required("runtimeSecrets", "the file of runtime secrets")?,
            signer_secret: files.optional("signerSecret", "the file with the agent's key")?,
            first_action: files.optional("firstAction", super::first_action::FILE)?,
            readme: files.required("agentReadme", "the file of instructions")?,
        };
        [root, agent, policy, files.paths].into_iter().try_for_each(Fields::finish)?;
        if !files.digests.is_empty() {
            return Err(BAD_DIGESTS);
        }
        if carries_key != manifest.signer_secret.is_some() {
            return Err(BadField {
                file: PATH,
                field: "signerSecret",
                problem: "doesn't fit the signerType",
            });
        }
        Ok(manifest)
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &str> {
        let optional = self.signer_secret.iter().chain(&self.first_action);
        [&self.descriptor, &self.runtime_secrets, &self.readme]
            .into_iter()
            .chain(optional)
            .map(|it| it.path.as_str())
    }
}

/// Each digest is taken once, so that no two roles can share a file.
struct Files<'a> {
    paths: Fields<'a>,
    digests: BTreeMap<String, String>,
}

impl Files<'_> {
    fn optional(&mut self, field: &'static str, role: &'static str) -> Result<Option<Listed>, HandoffError> {
        let path = |json| if json == "null" { Some(None) } else { string(normal_path)(json).map(Some) };
        let Some(path) = self.paths.optional(field, path)?.flatten() else { return Ok(None) };
        Ok(Some(Listed { role, digest: self.digests.remove(&path).ok_or(BAD_DIGESTS)?, path }))
    }

    fn required(&mut self, field: &'static str, role: &'static str) -> Result<Listed, HandoffError> {
        self.optional(field, role)?.ok_or(BadField { file: PATH, field, problem: "is missing" })
    }
}

fn digests(integrity: Fields<'_>) -> Result<BTreeMap<String, String>, HandoffError> {
    let mut digests = BTreeMap::new();
    for (path, json) in integrity.into_rest() {
        let path = normal_path(&path).filter(|path| path != PATH).ok_or(BAD_DIGESTS)?;
        let digest = string(|text| text.starts_with("sha256:").then(|| text.to_ascii_lowercase()))(json);
        if digests.insert(path, digest.ok_or(BAD_DIGESTS)?).is_some() {
            return Err(BAD_DIGESTS);
        }
    }
    Ok(digests)
}

fn name(text: &str) -> Option<Option<AgentName>> {
    let installs =
        !text.chars().all(is_space) && text.chars().count() <= MAX_NAME_CHARS && !text.contains(|c| c < ' ');
    installs.then(|| text.parse().ok())
}

fn carries_key(signer_type: &str) -> Option<bool> {
    matches!(signer_type, "generated" | "wallet" | "external").then_some(signer_type == "generated")
}
