//! Every order that an owner can give.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::elsewhere::{AgentKind, HostedSetup, SessionGrant, SessionModule};
use super::{Funding, HandoffTarget, Limits, Rotate, Setup};

/// Anything that the owner reviews before it is done.
#[derive(Clone, Debug, Deserialize, Serialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Order {
    /// Creates the account, mints its permission and funds it.
    Setup(Box<Setup>),
    Fund {
        agent: String,
        funding: Funding,
    },
    /// Replaces the limits and renews the gas budget. Today's usage and the handoff stay.
    ChangeLimits {
        agent: String,
        limits: Limits,
    },
    /// Moves the expiry, and renews the gas budget. Every other limit stays.
    Renew {
        agent: String,
        /// A date, a time or a span.
        until: String,
    },
    /// Gives agents that share a network and an owner exactly these recipients.
    SetRecipients {
        agents: Vec<String>,
        recipients: Vec<String>,
    },
    /// Gives agents that share a network and an owner gas for about fifty payments.
    TopUp {
        agents: Vec<String>,
    },
    Rotate(Box<Rotate>),
    /// Lets frozen agents act again with the keys that they have.
    Unfreeze {
        agents: Vec<String>,
    },
    /// Sends the guardian gas from the wallet `owner`. A blank amount fills it up.
    FundGuardian {
        network: String,
        owner: String,
        amount: String,
    },
    ReturnGuardianGas {
        network: String,
        owner: String,
    },
    /// Adds or removes a key that may freeze the owner's agents. A blank address is this computer's guardian.
    ChangeGuardians {
        network: String,
        owner: String,
        address: String,
        remove: bool,
    },
    /// Lets one held action through.
    Approve {
        hold: String,
    },
    /// Ends the permissions for good. The agents must share a network and an owner.
    Revoke {
        agents: Vec<String>,
        withdraw: bool,
    },
    /// Sends everything in the accounts, and their deposits, to the owner.
    Withdraw {
        agents: Vec<String>,
        /// Addresses of tokens to take too, that neither the limits nor the network list.
        #[serde(default)]
        #[ts(optional, as = "Option<_>")]
        tokens: Vec<String>,
    },
    Export {
        agent: String,
        handoff: HandoffTarget,
    },
    /// Has the hosted service make an agent, its account and its permission.
    CreateHosted(Box<HostedSetup>),
    /// The owner's next Nexus account, with no session yet.
    CreateNexus {
        name: String,
        network: String,
        owner: String,
    },
    /// A grant installs it by itself. This is for sessions that something else will grant.
    InstallModule {
        agent: String,
        module: SessionModule,
    },
    GrantSession(Box<SessionGrant>),
    RevokeSessions {
        agent: String,
        sessions: Vec<String>,
    },
    /// Changes a ChainGPT policy file, and signs nothing.
    EditPolicyFile {
        agent: String,
        /// Of the file as it was shown. Blank takes it as it is now.
        fingerprint: String,
        /// Each field's new text, by its key.
        fields: BTreeMap<String, String>,
    },
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Whom<'a> {
    /// One agent alone, of whatever kind.
    Agent(&'a str),
    Kind(AgentKind),
}

impl Order {
    pub(crate) const SETUP: &str = "setup";
    pub(crate) const ROTATE: &str = "rotate";
    pub(crate) const REVOKE: &str = "revoke";
    pub(crate) const WITHDRAW: &str = "withdraw";
    pub(crate) const EXPORT: &str = "export";
    pub(crate) const APPROVE: &str = "approve";

    /// It only takes power from agents, so giving it twice does no harm.
    pub(crate) fn is_stop(&self) -> bool {
        matches!(self, Self::Revoke { .. } | Self::Withdraw { .. } | Self::RevokeSessions { .. })
    }

    /// Whose kind of account has the say over it.
    pub(crate) fn whom(&self) -> Whom<'_> {
        match self {
            Self::CreateHosted(_) => Whom::Kind(AgentKind::Hosted),
            Self::CreateNexus { .. } => Whom::Kind(AgentKind::Nexus),
            Self::Fund { agent, .. }
            | Self::Export { agent, .. }
            | Self::InstallModule { agent, .. }
            | Self::RevokeSessions { agent, .. }
            | Self::EditPolicyFile { agent, .. } => Whom::Agent(agent),
            Self::GrantSession(grant) => Whom::Agent(&grant.agent),
            Self::Revoke { agents, .. } | Self::Withdraw { agents, .. } | Self::Unfreeze { agents }
                if let [agent] = agents.as_slice() =>
            {
                Whom::Agent(agent)
            }
            _ => Whom::Kind(AgentKind::Own),
        }
    }

    pub(crate) fn kind(&self) -> &'static str {
        match self {
            Self::Setup(_) | Self::CreateHosted(_) | Self::CreateNexus { .. } => Self::SETUP,
            Self::InstallModule { .. } => "install",
            Self::GrantSession(_) => "grant",
            Self::RevokeSessions { .. } => "revoke-sessions",
            Self::EditPolicyFile { .. } => "policy-file",
            Self::Fund { .. } => "fund",
            Self::ChangeLimits { .. } => "limits",
            Self::Renew { .. } => "renew",
            Self::SetRecipients { .. } => "recipients",
            Self::TopUp { .. } => "top-up",
            Self::Rotate(_) => Self::ROTATE,
            Self::Unfreeze { .. } => "unfreeze",
            Self::FundGuardian { .. } => "refill",
            Self::ReturnGuardianGas { .. } => "return",
            Self::ChangeGuardians { .. } => "guardians",
            Self::Approve { .. } => Self::APPROVE,
            Self::Revoke { .. } => Self::REVOKE,
            Self::Withdraw { .. } => Self::WITHDRAW,
            Self::Export { .. } => Self::EXPORT,
        }
    }
}
