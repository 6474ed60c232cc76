//! Agents on other systems. Each kind is read (`status`), stopped (`stop`) and given orders (`order`) through an
//! [`Other`], so that the overview and Stop all treat them like our own.

mod add;
mod hosted_view;
mod nexus_view;
mod policy_file;
mod sign_in;
mod status;
mod stop;

use std::path::PathBuf;

use aegis_hosted::Service;
use aegis_nexus::{Grant, Module};
use aegis_store::journal::AgentRecord;
use alloy::primitives::{Address, B256, U256};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

pub(crate) use self::hosted_view::{UNTRIED, limits_sentence};
pub(crate) use self::policy_file::{CHANGED_ELSEWHERE, FileChange};
pub(crate) use self::sign_in::SignIns;
pub(crate) use self::stop::APPROVALS_STAY;
use crate::error::{Error, Result};
use crate::link::{Link, listed_assets};
use crate::{AgentKind, Owner, ServiceChoice, SessionModule, SignIn};

/// All that it takes to read or stop an agent of another kind. The roster keeps a copy.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Other {
    pub(crate) id: Uuid,
    pub(crate) name: String,
    pub(crate) network: String,
    pub(crate) owner: Address,
    pub(crate) account: Address,
    pub(crate) details: Details,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub(crate) enum Details {
    Hosted(Hosted),
    /// The chain keeps only hashes of what a session may call, so ours are remembered.
    Nexus {
        grants: Vec<Grant>,
        /// The nonce of the latest grant that was put to the wallet. Until it is used, that grant may land.
        signed: Option<U256>,
    },
    /// `seen` is the file's fingerprint when the owner last saw or wrote it.
    Chaingpt {
        path: PathBuf,
        seen: String,
    },
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Hosted {
    pub(crate) api_url: String,
    pub(crate) sign_in: SignIn,
    /// `None` until the service has minted it.
    pub(crate) permission: Option<B256>,
    /// The service's names for the agent and its policy, which an address alone doesn't give.
    pub(crate) agent: Option<Uuid>,
    pub(crate) policy: Option<Uuid>,
}

impl Hosted {
    pub(crate) fn new(choice: &ServiceChoice) -> Result<Self> {
        let url = Some(choice.api_url.trim()).filter(|url| !url.is_empty());
        let api_url = Service::at(url.unwrap_or(aegis_hosted::DEFAULT_API_URL))?.origin();
        Ok(Self { api_url, sign_in: choice.sign_in, permission: None, agent: None, policy: None })
    }
}

impl Other {
    /// `None` for an agent of our own.
    pub(crate) fn of(agent: &AgentRecord) -> Result<Option<Self>> {
        let Some(details) = &agent.elsewhere else { return Ok(None) };
        Ok(Some(Self {
            id: agent.id,
            name: agent.name.clone(),
            network: agent.network.clone(),
            owner: agent.owner,
            account: agent.account,
            details: serde_json::from_str(details)?,
        }))
    }

    pub(crate) fn kind(&self) -> AgentKind {
        match self.details {
            Details::Hosted(_) => AgentKind::Hosted,
            Details::Nexus { .. } => AgentKind::Nexus,
            Details::Chaingpt { .. } => AgentKind::Chaingpt,
        }
    }

    /// For anything that its kind doesn't have.
    pub(crate) fn unable(&self) -> Error {
        let (what, can) = match self.kind() {
            AgentKind::Hosted => ("a hosted Aegis agent", "fund, withdraw, revoke and export a handoff"),
            AgentKind::Nexus => ("a Nexus account", "fund, withdraw, and grant and revoke sessions"),
            _ => ("a ChainGPT policy file", "edit it, and turn its kill switch on and off"),
        };
        Error::new("other_kind", format!("{} is {what}, so this app can't do that. It can {can}.", self.name))
    }

    pub(crate) async fn hosted_state(&self, link: &Link, also: &[Address]) -> Result<aegis_hosted::State> {
        let Details::Hosted(Hosted { permission: Some(permission), .. }) = self.details else {
            return Err(link.no_account(self.account));
        };
        // The twin's balance is the coin's.
        let tokens = listed_assets(link.catalog()).map(|asset| asset.address).chain(also.iter().copied());
        let tokens: Vec<_> = tokens.filter(|token| Some(*token) != link.catalog().native_twin).collect();
        Ok(aegis_hosted::State::read(&link.rpc, self.account, Some(permission), &tokens).await?)
    }

    pub(crate) async fn nexus_state(&self, link: &Link) -> Result<aegis_nexus::State> {
        let Details::Nexus { grants, .. } = &self.details else { return Err(self.unable()) };
        Ok(aegis_nexus::State::read(&link.rpc, self.account, link.catalog(), grants).await?)
    }

    pub(crate) async fn has_waiting_grant(&self, link: &Link) -> Result<bool> {
        let Details::Nexus { signed: Some(nonce), .. } = self.details else { return Ok(false) };
        Ok(aegis_nexus::is_unused(&link.rpc, self.account, nonce).await?)
    }
}

impl Owner {
    /// `None` for an agent of our own.
    pub(crate) async fn other(&self, name: &str) -> Result<Option<Other>> {
        Other::of(&self.any_agent(name).await?)
    }

    /// As the journal has it now, which an order's earlier steps may have changed.
    pub(crate) async fn other_by_id(&self, id: Uuid) -> Result<Option<Other>> {
        Ok(self.agents_by_id(&[id]).await?.first().map(Other::of).transpose()?.flatten())
    }

    /// After its setup, when the chain first shows it.
    pub(crate) async fn note_read(&self, other: &Other, summary: String) -> Result<()> {
        self.journal().await?.note_reads(&[(other.id, summary, None)]).await?;
        self.write_roster().await
    }

    pub(crate) async fn save_other(&self, other: &Other) -> Result<()> {
        let details = serde_json::to_string(&other.details)?;
        self.journal().await?.note_elsewhere(other.id, other.account, &details).await?;
        self.write_roster().await
    }
}

impl From<SessionModule> for Module {
    fn from(module: SessionModule) -> Self {
        if module == SessionModule::Older { Self::Older } else { Self::Newer }
    }
}

impl From<Module> for SessionModule {
    fn from(module: Module) -> Self {
        if module == Module::Older { Self::Older } else { Self::Newer }
    }
}
