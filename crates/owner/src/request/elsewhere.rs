//! What an owner asks for an agent on another system.

use std::path::PathBuf;

use aegis_nexus::Module;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Limits;

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum AgentKind {
    /// With an account of this app's.
    Own,
    Hosted,
    /// Smart Sessions on a Nexus account.
    Nexus,
    /// ChainGPT's agent wallet, by its policy file.
    Chaingpt,
}

/// An agent that exists already. What its kind doesn't need stays blank.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Addition {
    pub name: String,
    pub kind: AgentKind,
    /// With a handoff, blank is whichever network has its account.
    pub network: String,
    pub account: String,
    /// Blank is a hosted account's newest, where the chain lists them.
    pub permission: String,
    pub service: ServiceChoice,
}

/// How to reach the hosted service.
#[derive(Clone, Debug, Default, Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ServiceChoice {
    /// Blank is the vendor's.
    pub api_url: String,
    pub sign_in: SignIn,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum SignIn {
    #[default]
    Wallet,
    /// A management key, which is asked for each time.
    Key,
}

#[derive(Clone, Debug, Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct HostedSetup {
    pub name: String,
    pub network: String,
    /// The address of an enrolled wallet.
    pub owner: String,
    /// The agent's own address. Blank has a key generated.
    pub agent_address: String,
    pub limits: Limits,
    pub service: ServiceChoice,
}

/// The two deployments of SmartSession.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum SessionModule {
    /// The one that ChainGPT's agent uses.
    Older,
    Newer,
}

#[derive(Clone, Debug, Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SessionGrant {
    pub agent: String,
    pub module: SessionModule,
    /// The agent's own address. Blank has a key generated, which goes in the file.
    pub agent_address: String,
    /// For the session's whole life: "100 USDC", "0.1 ETH".
    pub caps: Vec<String>,
    pub until: String,
    /// Blank is no limit.
    pub uses: String,
    /// An address to pay the coin to, or a function: "0x…:deposit(uint256)".
    pub targets: Vec<String>,
    /// Where to save the session's file.
    pub path: PathBuf,
    pub replace: bool,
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
