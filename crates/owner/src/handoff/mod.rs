//! Building and saving an agent's handoff.

mod files;

use aegis_chain::{Contracts, ENTRY_POINT, ENTRY_POINT_CODE_HASH, Endpoint, Network, Terms};
use aegis_codes::Code;
use aegis_handoff::{
    AgentRoute, AgentSigner, CodeHashes, Handoff, HostedPolicy, Lead, MAX_ZIP_BYTES, Unsigned,
};
use aegis_policy::{AgentName, Permission, Route};
use aegis_store::private_file;
use alloy::primitives::{Address, B256, Signature};
use jiff::Timestamp;
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use uuid::Uuid;

pub(crate) use self::files::{
    check_target, file_name, suggested_handoff_path, suggested_session_path, verify_handoff,
};
use crate::agent::Agent;
use crate::error::{Failure, Result, refuse};
use crate::inventory::SecretId;
use crate::keyring::Secrets;
use crate::link::{Link, agent_rpc};
use crate::records::Records;
use crate::request::replacing;
use crate::{AgentKind, HandoffTarget, SavedHandoff};

/// All of a handoff but its secrets, so that after a crash the same bytes can be built for the same signature.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct HandoffPlan {
    pub(crate) id: Uuid,
    pub(crate) agent: Uuid,
    signer: Address,
    pub(crate) own_key: bool,
    pub(crate) target: HandoffTarget,
    subject: Subject,
    created_at: Timestamp,
    version: u64,
    /// Of an account that has changed hands.
    #[serde(default)]
    first_owner: Option<Address>,
    /// One that release 0.1.0 planned has none, and may have been signed so.
    #[serde(default)]
    lead: Option<Lead>,
    /// What the owner signs.
    pub(crate) message: String,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Subject {
    Own(Permission),
    Hosted(HostedAccount),
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct HostedAccount {
    pub(crate) agent: Uuid,
    pub(crate) policy: HostedPolicy,
    pub(crate) agent_id: B256,
    pub(crate) permission_id: B256,
    pub(crate) policy_id: B256,
    pub(crate) enforcer: Address,
    pub(crate) resolver: Address,
    pub(crate) code_hashes: CodeHashes,
    pub(crate) api_url: String,
    /// The service's own, whose URL holds no credential.
    pub(crate) bundler: Option<String>,
}

/// A handoff that waits for its signature.
#[derive(Debug)]
pub(crate) struct Package {
    unsigned: Unsigned,
    saved: SavedHandoff,
    gateway_key_sha256: B256,
}

impl HandoffPlan {
    pub(crate) fn new(
        agent: &Agent,
        target: &HandoffTarget,
        (policy, version): (Permission, u64),
        link: &Link,
        secrets: &mut Secrets,
    ) -> Result<Self> {
        let contents = (Subject::Own(policy), version, aegis_handoff::new_runtime_key()?);
        Self::of(agent, target, contents, link, secrets)
    }

    pub(crate) fn of(
        agent: &Agent,
        target: &HandoffTarget,
        (subject, version, runtime_key): (Subject, u64, SecretString),
        link: &Link,
        secrets: &mut Secrets,
    ) -> Result<Self> {
        let path = std::path::absolute(&target.path).map_err(|_| {
            Failure::new(Code::DestinationNotZip, "Say where to save the handoff, as in agent.zip.")
        })?;
        let mut plan = Self {
            id: Uuid::new_v4(),
            agent: agent.id,
            signer: agent.signer,
            own_key: agent.own_key,
            target: HandoffTarget { path, ..target.clone() },
            subject,
            created_at: Timestamp::now(),
            version,
            first_owner: link.first_owners.get(&agent.account).copied(),
            lead: Some(if agent.is_relayed() { Lead::RelayedTool } else { Lead::Tool }),
            message: String::new(),
        };
        secrets.add(SecretId::RuntimeKey(plan.id), runtime_key);
        plan.message = plan.build(agent, link, secrets)?.unsigned.message().into();
        Ok(plan)
    }

    /// The handoff that `message` describes.
    pub(crate) fn rebuild(&self, agent: &Agent, link: &Link, secrets: &Secrets) -> Result<Package> {
        let package = self.build(agent, link, secrets)?;
        if package.unsigned.message() != self.message {
            return refuse(
                Code::HandoffOutdated,
                "The network's settings or the app changed since this handoff was reviewed. Export it afresh.",
            );
        }
        Ok(package)
    }

    fn build(&self, agent: &Agent, link: &Link, secrets: &Secrets) -> Result<Package> {
        let file_name = self.target.path.file_name().unwrap_or_default().to_string_lossy();
        let (kind, unsigned, message_for_agent, key) = match self.subject.clone() {
            Subject::Own(permission) => {
                let (policy_id, policy) =
                    (Terms::of_permission(&permission)?.hash(), permission.policy().clone());
                let handoff = Handoff { policy_id, ..self.as_our_own(agent, link, secrets, policy)? };
                let unsigned = handoff.package_with(&permission, self.lead)?;
                (AgentKind::Own, unsigned, handoff.agent_message(&file_name), handoff.runtime_key)
            }
            Subject::Hosted(hosted) => {
                let handoff = self.as_our_own(agent, link, secrets, hosted.policy)?;
                let handoff = Handoff {
                    uuid: hosted.agent,
                    agent_id: hosted.agent_id,
                    permission_id: hosted.permission_id,
                    policy_id: hosted.policy_id,
                    route: hosted.bundler.map_or(AgentRoute::Direct, |url| AgentRoute::Bundler(url.into())),
                    gateway_url: hosted.api_url,
                    enforcer: hosted.enforcer,
                    resolver: hosted.resolver,
                    code_hashes: hosted.code_hashes,
                    ..handoff
                };
                // Our gateway must know no key of a hosted agent, so one that nobody has is noted.
                let unused = aegis_handoff::new_runtime_key()?;
                (AgentKind::Hosted, handoff.package()?, handoff.agent_message(&file_name), unused)
            }
        };
        let saved = SavedHandoff {
            agent: agent.name.clone(),
            kind,
            path: self.target.path.clone(),
            message_for_agent,
        };
        Ok(Package {
            unsigned,
            saved,
            gateway_key_sha256: B256::new(Sha256::digest(key.expose_secret()).into()),
        })
    }

    fn as_our_own<P>(&self, agent: &Agent, link: &Link, secrets: &Secrets, policy: P) -> Result<Handoff<P>> {
        let (network, contracts) = (&link.network, &link.contracts);
        let lost = |what| Failure::new(Code::SecretLost, format!("This computer no longer has {what}."));
        let signer = if self.own_key {
            AgentSigner::External(self.signer)
        } else {
            AgentSigner::Generated(secrets.agent_key(self.signer)?.ok_or_else(|| lost("the agent's key"))?)
        };
        let route = match agent.route.parse()? {
            Route::Direct => AgentRoute::Direct,
            Route::Bundler if agent.is_relayed() => AgentRoute::Direct,
            Route::Bundler => AgentRoute::Bundler(secret_url(&bundler_for(secrets, agent.id, network)?)),
        };
        let account_hash = contracts.account_code_hash(self.first_owner.unwrap_or(agent.owner));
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
            policy_id: B256::ZERO,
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
            policy,
            owner_allows_simulation: self.target.allow_simulation,
        })
    }
}

pub(crate) async fn save_handoff(
    records: &Records,
    package: Package,
    plan: &HandoffPlan,
    (signer, signature): (Address, &Signature),
) -> Result<SavedHandoff> {
    let target = &plan.target;
    let zip = package.unsigned.for_signer(signer).into_zip(signer, signature)?;
    // A crash may have come between writing the file and noting it.
    let written = private_file::read(&target.path, MAX_ZIP_BYTES).is_ok_and(|old| old == zip.expose_secret());
    if !written {
        check_target(target)?;
        private_file::write(&target.path, zip.expose_secret(), replacing(target.replace))?;
    }

    records
        .journal()
        .await?
        .note_handoff(plan.agent, plan.signer, package.gateway_key_sha256, &target.path.to_string_lossy())
        .await?;
    Ok(package.saved)
}

pub(crate) fn bundler_for(secrets: &Secrets, agent: Uuid, network: &Network) -> Result<Endpoint> {
    let own =
        secrets.get(SecretId::Bundler(agent))?.map(|url| Endpoint::parse(url.expose_secret())).transpose()?;
    own.or_else(|| network.bundler.clone()).ok_or_else(|| {
        Failure::new(Code::BundlerNeeded, "The bundler route needs a bundler's URL (--bundler-url).")
    })
}

pub(crate) fn secret_url(endpoint: &Endpoint) -> SecretString {
    endpoint.expose().as_str().into()
}
