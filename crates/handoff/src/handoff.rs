//! What goes in a handoff, and its way to a signed ZIP.

use aegis_policy::{AgentName, Permission, Policy};
use alloy::signers::local::PrivateKeySigner;
use alloy_primitives::{Address, B256, Signature, hex, keccak256};
use jiff::Timestamp;
use secrecy::{ExposeSecret, SecretSlice, SecretString};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::archive::{self, Files};
use crate::manifest::{self, Manifest, Paths, SignerType};
use crate::signature::{self, Comment};
use crate::urls::Urls;
use crate::{HandoffError, env_files, start_here};

const RUNTIME_KEY_PREFIX: &str = "aegisrt_";
const MAX_SLUG_LENGTH: usize = 40;

/// Everything that an agent is given. Equal values always give the same files, and so the same message to sign.
#[derive(Clone, Debug)]
pub struct Handoff<P = Policy> {
    pub uuid: Uuid,
    pub name: AgentName,
    pub created_at: Timestamp,
    /// The network's name as the owner sees it.
    pub network: String,
    pub practice: bool,
    pub chain_id: u64,
    pub owner: Address,
    pub account: Address,
    pub agent_id: B256,
    pub permission_id: B256,
    pub policy_id: B256,
    /// Counts from 1.
    pub policy_version: u64,
    pub signer: AgentSigner,
    pub route: AgentRoute,
    pub rpc_url: SecretString,
    pub gateway_url: String,
    /// From [`new_runtime_key`], or the hosted service's. Only a hosted account's may be empty.
    pub runtime_key: SecretString,
    pub entry_point: Address,
    pub enforcer: Address,
    pub resolver: Address,
    pub code_hashes: CodeHashes,
    pub policy: P,
    /// The owner's consent that the agent go on when the SDK's verdict is `unknown`, if a simulation passes.
    pub owner_allows_simulation: bool,
}

/// The limits of an account of the hosted service.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct HostedPolicy {
    /// The service's name for it.
    pub uuid: Uuid,
    /// As the chain has them.
    pub summary: String,
}

/// The agent's key.
#[derive(Clone, Debug)]
pub enum AgentSigner {
    /// Made by the app, and carried in the handoff.
    Generated(PrivateKeySigner),
    /// The agent holds its own.
    External(Address),
}

impl AgentSigner {
    pub(crate) fn address(&self) -> Address {
        match self {
            Self::Generated(key) => key.address(),
            Self::External(address) => *address,
        }
    }
}

/// How the agent's actions reach the chain.
#[derive(Clone, Debug)]
pub enum AgentRoute {
    Direct,
    /// Through the bundler at this HTTPS URL.
    Bundler(SecretString),
}

/// What the instructions open with: how to use `aegis-agent`.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Lead {
    Tool,
    /// The same, for an agent whose key holds no gas, since the owner's gateway relays for it.
    RelayedTool,
}

/// Hashes of the deployed code, which the agent's own check compares with the chain.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CodeHashes {
    pub account: B256,
    pub entry_point: B256,
    pub enforcer: B256,
    pub resolver: B256,
}

/// A fresh key for the agent's calls to the gateway.
pub fn new_runtime_key() -> Result<SecretString, HandoffError> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(HandoffError::cannot_build)?;
    Ok(format!("{RUNTIME_KEY_PREFIX}{}", hex::encode(bytes)).into())
}

impl Handoff {
    /// Builds every file, ready for the owner's signature.
    pub fn package(&self) -> Result<Unsigned, HandoffError> {
        self.package_with(&self.policy.clone().into(), Some(Lead::Tool))
    }

    /// The same, with the budgets that `permission` adds to the policy. Payees go by address alone. With no `lead`,
    /// the instructions are those of release 0.1.0.
    pub fn package_with(
        &self,
        permission: &Permission,
        lead: Option<Lead>,
    ) -> Result<Unsigned, HandoffError> {
        check_runtime_key(&self.runtime_key)?;
        let permission = permission.clone().without_names();
        // An agent has one policy, whose versions are counted.
        self.assemble(self.uuid, |paths, gateway| start_here::write(self, &permission, lead, paths, gateway))
    }
}

impl Handoff<HostedPolicy> {
    /// Builds every file, ready for the owner's signature.
    pub fn package(&self) -> Result<Unsigned, HandoffError> {
        if !self.runtime_key.expose_secret().is_empty() {
            check_runtime_key(&self.runtime_key)?;
        }
        self.assemble(self.policy.uuid, |paths, _| Ok(start_here::write_hosted(self, paths)))
    }
}

impl<P> Handoff<P> {
    fn assemble(
        &self,
        policy: Uuid,
        instructions: impl FnOnce(&Paths, &str) -> Result<String, HandoffError>,
    ) -> Result<Unsigned, HandoffError> {
        if self.chain_id == 0 || self.policy_version == 0 {
            return Err(HandoffError::cannot_build("the chain id and the policy's version count from 1"));
        }
        let urls = Urls::new(&self.rpc_url, &self.route, &self.gateway_url)?;
        let slug = self.slug();

        let mut files = Files::new();
        let mut add = |path: &str, text: String| files.insert(path.to_owned(), text.into_bytes().into());
        let mut paths = Paths {
            runtime_descriptor: format!("{slug}.runtime.env"),
            runtime_secrets: "secrets/runtime-secrets.env".into(),
            signer_secret: None,
            agent_readme: start_here::PATH.into(),
        };
        if let AgentSigner::Generated(key) = &self.signer {
            let path = paths.signer_secret.insert(format!("secrets/{slug}.signer.env"));
            add(path, env_files::signer_secret(self, key));
        }
        add(&paths.runtime_descriptor, env_files::descriptor(self, &paths, &urls));
        add(&paths.runtime_secrets, env_files::runtime_secrets(self, &urls));
        add(&paths.agent_readme, instructions(&paths, &urls.gateway)?);

        let manifest = self.manifest(policy, paths, &files);
        let json = serde_json::to_vec_pretty(&manifest).map_err(HandoffError::cannot_build)?;
        let message = signature::message(self.practice, &manifest.agent, &json);
        files.insert(manifest::PATH.into(), json.into());
        Ok(Unsigned { owner: self.owner, message, files })
    }

    /// A few lines for the owner to paste to the agent, with no secret. `zip_name` is the saved file's name or path.
    pub fn agent_message(&self, zip_name: &str) -> String {
        start_here::agent_message(self, zip_name)
    }

    /// Where the agent installs it. Names in other scripts share one slug, and the installer refuses a
    /// folder that exists, so each handoff has a suffix of its own.
    pub(crate) fn folder_name(&self) -> String {
        let identity =
            format!("{} {} {} {}", self.uuid, self.permission_id, self.signer.address(), self.created_at);
        format!("{}-{:.12}", self.slug(), hex::encode(keccak256(identity)))
    }

    fn slug(&self) -> String {
        let name = self.name.as_str().to_ascii_lowercase();
        let words: Vec<_> =
            name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let slug = if words.is_empty() { "agent".into() } else { words.join("-") };
        format!("{slug:.MAX_SLUG_LENGTH$}").trim_end_matches('-').to_owned()
    }

    fn manifest(&self, policy: Uuid, paths: Paths, files: &Files) -> Manifest {
        Manifest {
            schema_version: manifest::SCHEMA_VERSION.into(),
            // Python 3.10 can't read every fraction of a second.
            created_at: Timestamp::from_second(self.created_at.as_second()).unwrap_or(self.created_at),
            agent: manifest::Agent {
                uuid: self.uuid,
                name: self.name.as_str().into(),
                chain_id: self.chain_id,
                smart_account: self.account,
                onchain_agent_id: self.agent_id,
                permission_id: self.permission_id,
                signer_address: self.signer.address(),
                signer_type: match self.signer {
                    AgentSigner::Generated(_) => SignerType::Generated,
                    AgentSigner::External(_) => SignerType::External,
                },
            },
            policy: manifest::Policy {
                id: policy,
                name: if self.practice { "PRACTICE limits" } else { "Limits" }.into(),
                version: self.policy_version,
                onchain_id: self.policy_id,
            },
            files: paths,
            runbook_url: manifest::RUNBOOK_URL.into(),
            integrity: files
                .iter()
                .map(|(path, file)| (path.clone(), manifest::integrity(file.expose_secret())))
                .collect(),
        }
    }
}

fn check_runtime_key(key: &SecretString) -> Result<(), HandoffError> {
    let plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
    match key.expose_secret().strip_prefix(RUNTIME_KEY_PREFIX) {
        Some(rest) if !rest.is_empty() && rest.bytes().all(plain) => Ok(()),
        _ => {
            Err(HandoffError::cannot_build("the runtime key is not aegisrt_ followed by letters and digits"))
        }
    }
}

/// A finished package that waits for the owner's signature.
#[derive(Debug)]
pub struct Unsigned {
    owner: Address,
    message: String,
    files: Files,
}

impl Unsigned {
    /// What the owner signs, by EIP-191: one line of printable ASCII.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// For an owner that has no key, such as a Safe: one of its co-signers signs in its place.
    #[must_use]
    pub fn for_signer(self, cosigner: Address) -> Self {
        Self { owner: cosigner, ..self }
    }

    /// The ZIP's bytes, if `signer` is the account's owner and signed [`Self::message`].
    pub fn into_zip(self, signer: Address, signature: &Signature) -> Result<SecretSlice<u8>, HandoffError> {
        if signer != self.owner {
            return Err(HandoffError::NotTheOwner { signer, owner: self.owner });
        }
        let comment = Comment::new(signer, self.message, signature)?;
        let comment = serde_json::to_string(&comment).map_err(HandoffError::cannot_build)?;
        archive::write(&self.files, &comment).map_err(HandoffError::cannot_build)
    }
}
