//! What an owner asks for, as typed. Nothing here has been checked yet.

mod elsewhere;
mod later;
mod limits;
mod order;
mod relayed;
mod team;

use std::path::PathBuf;

use aegis_policy::Route;
use aegis_store::private_file::Replace;
use aegis_wallets::WalletKind;
use secrecy::SecretString;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use self::elsewhere::*;
pub use self::later::*;
pub use self::limits::*;
pub use self::order::*;
pub use self::team::*;

#[derive(Clone, Debug, Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Setup {
    pub name: String,
    pub network: String,
    /// The address of an enrolled wallet.
    pub owner: String,
    /// The agent's own address. Blank has a key generated.
    pub agent_address: String,
    /// Whether this computer keeps its copy of a generated key once the agent has shown that it holds it.
    #[serde(default)]
    pub keep_key: bool,
    /// Whether the agent runs on another machine, and so needs a tunnel to the gateway.
    #[serde(default)]
    pub on_server: bool,
    pub limits: Limits,
    pub route: Route,
    pub funding: Funding,
    /// Where to save the handoff. Without it, export the handoff afterwards.
    pub handoff: Option<HandoffTarget>,
    /// In place of the network's bundler. JSON says only whether it is the gateway: see [`Setup::relayed`].
    #[serde(rename = "relayed", default, with = "relayed", skip_serializing_if = "relayed::is_not")]
    #[ts(as = "Option<bool>", optional)]
    pub bundler_url: Option<SecretString>,
    /// In place of the default gateway address.
    #[serde(skip)]
    pub gateway_url: Option<String>,
}

/// New keys for agents that share a network and an owner. Their old keys and handoffs stop working.
#[derive(Clone, Debug, Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Rotate {
    pub agents: Vec<String>,
    /// One agent's own new address. Blank has keys generated.
    pub agent_address: String,
    /// Whether frozen agents may then act again.
    pub unfreeze: bool,
    /// For each new key on the direct route. Blank is none, and `None` the suggested amount.
    pub agent_gas: Option<String>,
    /// A file for one agent, or a folder. Without it, export the handoffs afterwards.
    pub handoff: Option<HandoffTarget>,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Signing {
    /// The device shows the order in words, and the guardian relays it.
    Readable,
    /// One transaction from the wallet, which a device shows only as data or a hash.
    Direct,
}

/// What to do about a stuck transaction.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, TS)]
#[serde(rename_all = "camelCase")]
pub enum Remedy {
    SpeedUp,
    Cancel,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq, Serialize, TS)]
pub struct Tripwires {
    /// Three quarters of a day's cap going within ten minutes.
    pub burst: Response,
    /// The agent's key sending a transaction that isn't to its account.
    pub stray: Response,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Response {
    #[default]
    Off,
    Notify,
    Freeze,
}

/// Money to send from the owner's wallet.
#[derive(Clone, Debug, Default, Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Funding {
    /// For the account to spend.
    pub assets: Vec<Payment>,
    /// For the agent key's network fees. Blank is none; at setup, `None` is the suggested amount.
    pub agent_gas: Option<String>,
    /// For the account's EntryPoint deposit. Blank is none.
    pub deposit: String,
}

#[derive(Clone, Debug, Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Payment {
    /// A symbol or a token's address. Blank if `amount` names it, as in "100 USDC".
    pub asset: String,
    /// Blank is none.
    pub amount: String,
}

#[derive(Clone, Debug, Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct HandoffTarget {
    pub path: PathBuf,
    /// Whether a file already at `path` may be replaced.
    pub replace: bool,
    /// The owner's consent that the agent checks each action against the account itself, where its
    /// tools would stop at "unknown".
    pub allow_simulation: bool,
}

#[derive(Clone, Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct WalletChoice {
    pub kind: WalletKind,
    /// A derivation path. Blank is the first account.
    pub path: String,
}

/// A network to add, or the settings of one to change. What is left out stays as it is.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct NetworkSettings {
    pub name: String,
    /// The owner's RPC, then its fallbacks.
    #[ts(type = "string[]")]
    pub rpc_urls: Vec<SecretString>,
    /// The RPC that handoffs give to agents.
    #[ts(type = "string | null")]
    pub agent_rpc_url: Option<SecretString>,
    #[ts(type = "string | null")]
    pub bundler_url: Option<SecretString>,
}

/// Which activity to show. What is blank leaves nothing out.
#[derive(Clone, Debug, Default, Deserialize, TS)]
pub struct ActivityFilter {
    pub agent: String,
    pub kind: Option<ActivityKind>,
    /// An address, or its label in the address book.
    pub party: String,
    /// The first and the last UTC day, as 2027-06-30.
    pub since: String,
    pub until: String,
    /// An earlier page's `next`.
    pub before: Option<String>,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum ActivityKind {
    /// By the agent.
    Action,
    /// By the owner or a guardian, or the agent freezing itself.
    Order,
    /// As the agent reported it.
    Denial,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, TS)]
#[serde(rename_all = "camelCase")]
pub enum ExportFormat {
    Csv,
    Json,
}

/// The wizard's answers so far, kept across a restart.
#[derive(Clone, Debug, Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Draft {
    /// The wizard's own name for the step that was open.
    pub step: String,
    pub setup: Setup,
}

pub(crate) fn replacing(replace: bool) -> Replace {
    if replace { Replace::Yes } else { Replace::No }
}
