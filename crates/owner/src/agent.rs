//! An agent as this computer lists it.

use aegis_chain::{Deployment, Snapshot};
use aegis_codes::Code;
use aegis_stop::OwnerOnHub;
use aegis_store::journal::{AgentRecord, FormerAccount};
use alloy::primitives::Address;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::AgentKind;
use crate::error::{Failure, Result};

/// In place of a route's name: the bundler route, with our gateway as the bundler.
pub(crate) const GATEWAY_ROUTE: &str = "gateway";

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Agent {
    pub(crate) record: AgentRecord,
    pub(crate) kind: AgentKind,
    /// The contracts that made its account. It means nothing for an agent on another system.
    pub(crate) deployment: Deployment,
}

/// How the journal keeps what only one kind of account has.
#[derive(Deserialize, Serialize)]
struct Tagged<T> {
    kind: AgentKind,
    #[serde(flatten)]
    details: T,
}

impl Agent {
    pub(crate) fn own(record: AgentRecord, deployment: Deployment) -> Self {
        Self { record, kind: AgentKind::Own, deployment }
    }

    /// Salts are counted, so a setup on another computer can take the address of one that is unfinished here.
    pub(crate) fn check_is_ours(&self, state: &Snapshot) -> Result<()> {
        if self.last_read.is_some() || state.signer == self.signer {
            return Ok(());
        }
        let message = format!(
            "Another setup of yours has taken the address that was meant for {}, with any coin that was sent ahead. \
             Discard this setup, remove the agent, and set it up again. `recover` lists the other one.",
            self.name
        );
        Err(Failure::new(Code::NoAccount, message))
    }

    pub(crate) fn elsewhere(kind: AgentKind, record: AgentRecord, details: &impl Serialize) -> Result<Self> {
        Self { kind, deployment: first_deployment(&record.network), record }.with_details(details)
    }

    pub(crate) fn stored(record: AgentRecord, deployment: Option<&str>) -> Result<Self> {
        let tag =
            record.elsewhere.as_deref().map(serde_json::from_str::<Tagged<serde_json::Value>>).transpose()?;
        let deployment = deployment.map_or_else(
            || first_deployment(&record.network),
            |text| text.parse().unwrap_or(Deployment::UNKNOWN),
        );
        Ok(Self { record, kind: tag.map_or(AgentKind::Own, |tag| tag.kind), deployment })
    }

    pub(crate) fn stored_deployment(&self) -> Option<String> {
        self.is_own().then(|| self.deployment.to_string())
    }

    pub(crate) fn is_own(&self) -> bool {
        self.kind == AgentKind::Own
    }

    pub(crate) fn is_relayed(&self) -> bool {
        self.route == GATEWAY_ROUTE
    }

    pub(crate) fn details<T: DeserializeOwned>(&self) -> Result<T> {
        Ok(serde_json::from_str(self.elsewhere.as_deref().ok_or_else(|| self.unable())?)?)
    }

    pub(crate) fn with_details(mut self, details: &impl Serialize) -> Result<Self> {
        self.elsewhere = Some(serde_json::to_string(&Tagged { kind: self.kind, details })?);
        Ok(self)
    }

    pub(crate) fn with_key(&self, signer: Address, own_key: bool) -> Self {
        Self { record: AgentRecord { signer, own_key, ..self.record.clone() }, ..*self }
    }

    /// With the account that it gets on `newer`. It stays as it is unless those contracts follow its own.
    pub(crate) fn moved_to(&self, newer: Deployment) -> Result<Self> {
        if !self.is_own() || newer.predecessor() != Some(self.deployment) {
            return Ok(self.clone());
        }
        let account = newer.contracts()?.successor_of(self.owner, self.account);
        Ok(Self::own(AgentRecord { account, ..self.record.clone() }, newer))
    }

    /// As it was before it moved.
    pub(crate) fn before_move(&self, former: &FormerAccount) -> Self {
        let record =
            AgentRecord { account: former.account, indexed_to: former.indexed_to, ..self.record.clone() };
        Self::own(record, former.deployment.parse().unwrap_or(Deployment::UNKNOWN))
    }

    pub(crate) fn whose(&self) -> OwnerOnHub {
        OwnerOnHub { owner: self.owner, deployment: self.deployment }
    }

    /// For anything that its kind doesn't have.
    pub(crate) fn unable(&self) -> Failure {
        let (what, can) = match self.kind {
            AgentKind::Own => {
                let message =
                    "That agent has an account of this app's, with no sessions and no ChainGPT file.";
                return Failure::new(Code::OtherKind, message);
            }
            AgentKind::Hosted => ("a hosted Aegis agent", "fund, withdraw, revoke and export a handoff"),
            AgentKind::Nexus => ("a Nexus account", "fund, withdraw, and grant and revoke sessions"),
            AgentKind::Chaingpt => ("a ChainGPT policy file", "edit it, and turn its kill switch on and off"),
        };
        Failure::new(
            Code::OtherKind,
            format!("{} is {what}, so this app can't do that. It can {can}.", self.name),
        )
    }
}

impl std::ops::Deref for Agent {
    type Target = AgentRecord;

    fn deref(&self) -> &AgentRecord {
        &self.record
    }
}

impl std::ops::DerefMut for Agent {
    fn deref_mut(&mut self) -> &mut AgentRecord {
        &mut self.record
    }
}

/// What release 0.1.0's data means, as it names no deployment.
pub(crate) fn first_deployment(network: &str) -> Deployment {
    Deployment::first(network == aegis_practice::catalog().name)
}

pub(crate) fn name_taken(agent: &AgentRecord) -> Failure {
    let place = if agent.network.is_empty() { String::new() } else { format!(", on {}", agent.network) };
    let message = format!("There is an agent named {:?} already{place}. Choose another name.", agent.name);
    Failure::new(Code::NameTaken, message)
}
