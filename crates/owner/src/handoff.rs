//! Building, saving and verifying an agent's handoff.

use std::path::{Path, PathBuf};

use aegis_chain::{Contracts, ENTRY_POINT, ENTRY_POINT_CODE_HASH, Endpoint, Network, Terms};
use aegis_handoff::{AgentRoute, AgentSigner, CodeHashes, Handoff, MAX_ZIP_BYTES};
use aegis_policy::{AgentName, Catalog, Policy, Route, Warning, parse_address};
use aegis_store::destination;
use aegis_store::journal::AgentRecord;
use aegis_store::private_file::{self, Replace};
use aegis_wallets::Model;
use alloy::primitives::{Address, B256, Signature};

use jiff::Timestamp;
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use uuid::Uuid;

use crate::error::{Error, Result, refuse};
use crate::link::Link;
use crate::vault::{SecretId, Secrets};
use crate::{HandoffAgent, HandoffTarget, Owner, SavedHandoff, VerifiedHandoff, view};

/// All of a handoff but its secrets, so that after a crash the same bytes can be built for the same signature.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct HandoffIntent {
    pub(crate) id: Uuid,
    pub(crate) agent: Uuid,
    signer: Address,
    pub(crate) own_key: bool,
    pub(crate) target: HandoffTarget,
    policy: Policy,
    created_at: Timestamp,
    version: u64,
    /// What the owner signs.
    pub(crate) message: String,
}

impl HandoffIntent {
    pub(crate) fn new(
        agent: &AgentRecord,
        target: &HandoffTarget,
        (policy, version): (Policy, u64),
        link: &Link,
        secrets: &mut Secrets,
    ) -> Result<Self> {
        let path = std::path::absolute(&target.path).map_err(|_| {
            Error::new("destination_not_zip", "Say where to save the handoff, as in agent.zip.")
        })?;
        let mut intent = Self {
            id: Uuid::new_v4(),
            agent: agent.id,
            signer: agent.signer,
            own_key: agent.own_key,
            target: HandoffTarget { path, ..target.clone() },
            policy,
            created_at: Timestamp::now(),
            version,
            message: String::new(),
        };
        secrets.add(SecretId::RuntimeKey(intent.id), aegis_handoff::new_runtime_key()?);
        intent.message = intent.build(agent, link, secrets)?.package()?.message().into();
        Ok(intent)
    }

    /// The handoff that `message` describes.
    pub(crate) fn rebuild(&self, agent: &AgentRecord, link: &Link, secrets: &Secrets) -> Result<Handoff> {
        let handoff = self.build(agent, link, secrets)?;
        if handoff.package()?.message() != self.message {
            return refuse(
                "handoff_outdated",
                "The network's settings or the app changed since this handoff was reviewed. Export it afresh.",
            );
        }
        Ok(handoff)
    }

    fn build(&self, agent: &AgentRecord, link: &Link, secrets: &Secrets) -> Result<Handoff> {
        let (network, contracts) = (&link.network, &link.contracts);
        let lost = |what| Error::new("secret_lost", format!("This computer no longer has {what}."));
        let signer = if self.own_key {
            AgentSigner::External(self.signer)
        } else {
            AgentSigner::Generated(secrets.agent_key(self.signer)?.ok_or_else(|| lost("the agent's key"))?)
        };
        let route = match agent.route.parse()? {
            Route::Direct => AgentRoute::Direct,
            Route::Bundler => AgentRoute::Bundler(secret_url(&bundler(secrets, agent.id, network)?)),
        };
        let account_hash = contracts.account_code_hash(agent.owner);
        Ok(Handoff {
            uuid: agent.id,
            name: AgentName::parse(&agent.name)?,
            created_at: self.created_at,
            network: network.label.clone(),
            practice: network.practice,
            chain_id: network.chain_id(),
            owner: agent.owner,
            account: agent.account,
            agent_id: Contracts::agent_id(network.chain_id(), agent.account),
            permission_id: Contracts::permission_id(network.chain_id(), agent.account),
            policy_id: Terms::of(&self.policy)?.hash(),
            policy_version: self.version.max(1),
            signer,
            route,
            rpc_url: secret_url(agent_rpc(network)?),
            gateway_url: agent.gateway_url.clone(),
            runtime_key: secrets
                .get(SecretId::RuntimeKey(self.id))?
                .ok_or_else(|| lost("this handoff's API key"))?,
            entry_point: ENTRY_POINT,
            enforcer: agent.account,
            resolver: contracts.resolver.address,
            code_hashes: CodeHashes {
                account: account_hash,
                entry_point: ENTRY_POINT_CODE_HASH,
                enforcer: account_hash,
                resolver: contracts.resolver.code_hash(),
            },
            policy: self.policy.clone(),
            owner_allows_simulation: self.target.allow_simulation,
        })
    }
}

impl HandoffTarget {
    pub(crate) fn check(&self) -> Result<Vec<Warning>> {
        let warnings = destination::check(&self.path, self.replacement())?;
        Ok(warnings.iter().map(|warning| view::warning(warning.code(), warning.to_string(), true)).collect())
    }

    fn replacement(&self) -> Replace {
        if self.replace { Replace::Yes } else { Replace::No }
    }
}

impl Owner {
    pub fn suggested_handoff_path(&self, agent_name: &str) -> PathBuf {
        let folder = dirs::download_dir().filter(|folder| folder.is_dir()).or_else(dirs::home_dir);
        folder.unwrap_or_default().join(file_name(agent_name))
    }

    /// Anyone can sign a ZIP, so it passes only if signed by `owner` or, without one, by an enrolled owner.
    pub async fn verify_handoff(&self, path: &Path, owner: Option<&str>) -> Result<VerifiedHandoff> {
        let verified = aegis_handoff::verify(&private_file::read(path, MAX_ZIP_BYTES)?)?;
        let (signer, agent) = (verified.signer, verified.agent);
        let (trusted, whom) = match owner {
            Some(owner) => {
                let owner = parse_address(owner, &Catalog::bare("the handoff's network", agent.chain_id))?;
                (owner == signer, owner.to_string())
            }
            None => {
                // The practice wallet's key is on disk, so it vouches for practice handoffs only.
                let mut owners = self.enrolled_owners().await?.into_iter();
                let vouches = |model| verified.practice || model != Model::Practice;
                let trusted = owners.any(|owner| owner.account.address == signer && vouches(owner.model));
                (trusted, "an owner known to this computer".into())
            }
        };
        if !trusted {
            return refuse(
                "unknown_signer",
                format!("This handoff is signed by {signer}, not by {whom}. Don't use it."),
            );
        }
        Ok(VerifiedHandoff {
            signer: signer.to_string(),
            agent: HandoffAgent {
                uuid: agent.uuid.to_string(),
                name: agent.name.to_string(),
                chain_id: agent.chain_id,
                account: agent.account.to_string(),
                signer: agent.signer.to_string(),
                permission_id: agent.permission_id.to_string(),
            },
        })
    }

    pub(crate) async fn save_handoff(
        &self,
        handoff: &Handoff,
        intent: &HandoffIntent,
        signature: &Signature,
    ) -> Result<SavedHandoff> {
        let target = &intent.target;
        let zip = handoff.package()?.into_zip(handoff.owner, signature)?;
        // A crash may have come between writing the file and noting it.
        let written =
            private_file::read(&target.path, MAX_ZIP_BYTES).is_ok_and(|old| old == zip.expose_secret());
        if !written {
            target.check()?;
            private_file::write(&target.path, zip.expose_secret(), target.replacement())?;
        }
        let key_hash = B256::new(Sha256::digest(handoff.runtime_key.expose_secret()).into());
        self.journal()
            .await?
            .note_handoff(handoff.uuid, intent.signer, key_hash, &target.path.to_string_lossy())
            .await?;
        let file_name = target.path.file_name().unwrap_or_default().to_string_lossy();
        Ok(SavedHandoff {
            agent: handoff.name.to_string(),
            path: target.path.clone(),
            message_for_agent: handoff.agent_message(&file_name),
        })
    }
}

pub(crate) fn file_name(agent_name: &str) -> String {
    let words: Vec<_> =
        agent_name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let stem: String = words.join("-").to_lowercase().chars().take(40).collect();
    format!("{}-handoff.zip", if stem.is_empty() { "agent" } else { &stem })
}

pub(crate) fn agent_rpc(network: &Network) -> Result<&Endpoint> {
    network.agent_rpc.as_ref().ok_or_else(|| {
        let message = format!(
            "Your RPC URL for {} may hold a credential, so agents don't get it. Set an RPC for agents in the network's settings (--agent-rpc-url).",
            network.label
        );
        Error::new("agent_rpc_needed", message)
    })
}

pub(crate) fn bundler(secrets: &Secrets, agent: Uuid, network: &Network) -> Result<Endpoint> {
    let own =
        secrets.get(SecretId::Bundler(agent))?.map(|url| Endpoint::parse(url.expose_secret())).transpose()?;
    own.or_else(|| network.bundler.clone()).ok_or_else(|| {
        Error::new("bundler_needed", "The bundler route needs a bundler's URL (--bundler-url).")
    })
}

pub(crate) fn secret_url(endpoint: &Endpoint) -> SecretString {
    endpoint.expose().as_str().into()
}
