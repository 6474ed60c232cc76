use aegis_policy::Route;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::elsewhere::Elsewhere;
use super::{Line, Money};
use crate::{AgentKind, Tripwires};

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct AgentView {
    pub name: String,
    pub kind: AgentKind,
    /// `None` for our own kind.
    pub elsewhere: Option<Elsewhere>,
    /// What an agent's kind doesn't have is blank: a policy file has no network, and sessions no one signer.
    pub network: String,
    pub network_label: String,
    pub practice: bool,
    pub owner: String,
    pub account: String,
    /// Its place in the owner's list, from one, by which a statement on many agents names it.
    pub number: Option<u32>,
    pub signer: String,
    pub permission_id: String,
    pub route: Route,
    pub state: AgentState,
    /// The limits as a sentence, as of `read_at`.
    pub summary: Option<String>,
    pub details: Vec<Line>,
    /// What the agent may spend, then whatever else the account holds. Empty when the state is unknown.
    pub assets: Vec<Holding>,
    pub gas: Option<GasMoney>,
    /// When the daily limits start afresh.
    pub resets_at: Option<String>,
    /// `None` for never, or unknown.
    pub expires_at: Option<String>,
    /// Whether it is time to renew.
    pub expires_soon: bool,
    pub handoff_saved: bool,
    pub connection: Connection,
    pub list: Option<Membership>,
    pub note: String,
    pub tripwires: Tripwires,
    /// Set if it has tripwires that nothing on this computer is watching.
    pub unwatched_since: Option<String>,
    /// When the chain last answered for this agent.
    pub read_at: Option<String>,
    /// Why the state is unknown.
    pub problem: Option<String>,
    /// Only while the state is unknown: how things stood at `read_at`.
    pub last_known: Option<LastKnown>,
}

impl AgentView {
    /// Whether its key had gas, when it was last read, that nobody is known to be able to move.
    pub fn gas_is_stranded(&self) -> bool {
        let last_known = self.last_known.as_ref().map(|known| (&known.gas, known.state));
        let read = self.gas.as_ref().map(|gas| (gas, self.state)).or(last_known);
        read.is_some_and(|(gas, state)| gas.is_stranded(state, self.connection.since.is_some()))
    }
}

#[derive(Clone, Debug, Deserialize, Serialize, TS)]
pub struct LastKnown {
    pub state: AgentState,
    pub assets: Vec<Holding>,
    pub gas: GasMoney,
}

/// Whether the agent has taken up its handoff.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Connection {
    /// When it first showed that it holds its present key.
    pub since: Option<String>,
    /// Whether this computer holds that key too.
    pub key_held: bool,
    /// Once it is connected: its handoffs that are still where they were saved.
    pub leftover_handoffs: Vec<String>,
    /// For an agent on a server: the command that lets it reach the gateway.
    pub tunnel: Option<String>,
}

/// The recipient list that an agent follows.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Membership {
    pub name: String,
    /// Whether the chain has the list's addresses. `None` if it couldn't be read.
    pub current: Option<bool>,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum AgentState {
    /// Its account isn't on the chain yet.
    Pending,
    Active,
    Frozen,
    Revoked,
    Expired,
    Unknown,
}

#[derive(Clone, Debug, Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Holding {
    pub symbol: String,
    /// The zero address for the network's own coin.
    pub address: String,
    pub decimals: u8,
    /// `None` if it couldn't be read.
    pub balance: Option<Money>,
    /// `None` if the agent may not spend this asset.
    pub quota: Option<Quota>,
    /// Whether the agent is active, and its limits let this asset leave.
    pub spendable: bool,
}

/// In each limit and each remainder, `None` is unlimited.
#[derive(Clone, Debug, Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Quota {
    pub max_per_tx: Option<Money>,
    pub max_daily: Option<Money>,
    pub spent_today: Money,
    pub left_today: Option<Money>,
    pub left_in_total: Option<Money>,
    pub transactions_left_today: Option<u32>,
}

#[derive(Clone, Debug, Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct GasMoney {
    /// The account's own coin, which pays the fees on the bundler route once the deposit is gone.
    pub account: Money,
    /// Pays the fees on the direct route.
    pub agent_key: Money,
    /// Whether this computer still holds that key.
    pub agent_key_held: bool,
    /// Keys that were rotated out with gas left on them.
    pub old_keys: Vec<OldKey>,
    /// The account's EntryPoint deposit, which pays them on the bundler route.
    pub deposit: Money,
    /// The most that the bundler route may still cost. `None` on the direct route.
    pub budget_left: Option<Money>,
    /// Roughly how many payments that is good for, at today's fees. `None` if they couldn't be read.
    pub operations_left: Option<u32>,
    pub low: bool,
}

impl GasMoney {
    /// A working agent is meant to be its key's only holder.
    pub(super) fn is_stranded(&self, state: AgentState, is_connected: bool) -> bool {
        let is_in_use = is_connected && state != AgentState::Revoked;
        !self.agent_key_held && !is_in_use && !self.agent_key.is_zero()
    }
}

#[derive(Clone, Debug, Deserialize, Serialize, TS)]
pub struct OldKey {
    pub address: String,
    pub gas: Money,
    /// Whether this computer still holds it. If not, only whoever has the key can move the gas.
    pub held: bool,
}

/// Whether an agent's request would pass, according to its account.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Explanation {
    pub allowed: bool,
    /// The rule that stops it.
    pub rule: Option<String>,
    pub message: String,
    pub attempted: Option<Money>,
    pub limit: Option<Money>,
    pub resets_at: Option<String>,
}

/// An action that waits for the owner.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct HoldView {
    pub id: String,
    pub agent: String,
    pub amount: Money,
    /// The payee or protocol.
    pub to: String,
    pub to_label: Option<String>,
    /// What simulating it showed when it was filed.
    pub effects: Vec<String>,
    pub warning: Option<String>,
    pub filed_at: String,
}

/// A handoff whose signature holds.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct VerifiedHandoff {
    pub signer: String,
    pub agent: HandoffAgent,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct HandoffAgent {
    pub uuid: String,
    pub name: String,
    #[ts(type = "number")]
    pub chain_id: u64,
    pub account: String,
    pub signer: String,
    pub permission_id: String,
}
