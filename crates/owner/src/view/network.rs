use std::collections::BTreeMap;

use aegis_policy::{Asset, Role};
use aegis_wallets::{PathScheme, WalletKind};
use serde::Serialize;
use ts_rs::TS;

use super::Money;

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct NetworkView {
    pub name: String,
    pub label: String,
    #[ts(type = "number")]
    pub chain_id: u64,
    pub practice: bool,
    pub real_money: bool,
    /// Hosts only: the rest of a URL may be a credential.
    pub rpc_hosts: Vec<String>,
    pub agent_rpc_host: Option<String>,
    pub bundler_host: Option<String>,
    /// The network's own coin, then its known tokens.
    pub assets: Vec<AssetView>,
    pub venues: Vec<VenueView>,
    pub roles: Vec<Role>,
    /// Why the agent's released tools can't execute here.
    pub unsupported: Option<String>,
    /// Why they can't use the bundler route here.
    pub bundler_unsupported: Option<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct AssetView {
    pub symbol: String,
    pub address: String,
    pub decimals: u8,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct VenueView {
    pub id: String,
    pub label: String,
    pub address: String,
    /// The calls that an account recognises there. Every other is denied.
    pub recognises: String,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct NetworkCheck {
    pub network: String,
    pub ok: bool,
    /// Whether the first setup here has to deploy the contracts.
    pub first_use: bool,
    pub checks: Vec<Check>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Check {
    pub name: String,
    pub ok: bool,
    pub detail: String,
}

#[derive(Clone, Debug, Serialize, TS)]
#[non_exhaustive]
pub struct NetworkReport {
    #[serde(flatten)]
    pub check: NetworkCheck,
    pub shortcomings: Vec<Shortcoming>,
}

/// Something that an RPC, or this computer's clock, falls short in. It stops no order by itself.
#[derive(Clone, Debug, Serialize, TS)]
#[non_exhaustive]
pub struct Shortcoming {
    pub of: String,
    pub code: String,
    pub what: String,
    /// What it costs the owner.
    pub cost: String,
}

impl Shortcoming {
    pub(crate) fn sentences(&self) -> String {
        format!("{} {}", self.what, self.cost)
    }
}

/// An enrolled owner.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct WalletView {
    pub kind: WalletKind,
    pub model: String,
    pub path: String,
    pub address: String,
}

/// What the funding step shows beside its fields.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct FundingAdvice {
    /// The owner's balance of each of the network's assets, in their order. `None` couldn't be read.
    pub balances: Vec<Option<Money>>,
    /// For the agent key, on the direct route.
    pub suggested_agent_gas: Money,
}

/// The running practice network.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct PracticeView {
    pub rpc_url: String,
    #[ts(type = "number")]
    pub chain_id: u64,
    /// The practice wallet.
    pub owner: String,
    pub entry_point: String,
    /// Addresses by symbol.
    pub tokens: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct WalletTest {
    pub wallet: WalletView,
    pub message: String,
    pub signature: String,
}

/// One of a wallet's accounts, for the owner to recognise theirs by.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct WalletAccount {
    /// The schemes that have this path: the first account is the same in two.
    pub schemes: Vec<PathScheme>,
    pub path: String,
    pub address: String,
    /// Of the network's coin. `None` couldn't be read.
    pub balance: Option<Money>,
    pub enrolled: bool,
}

/// This computer's guardian on one network.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct GuardianView {
    pub network: String,
    pub network_label: String,
    pub practice: bool,
    pub address: String,
    /// `None` couldn't be read; `problem` says why.
    pub balance: Option<Money>,
    /// What it should hold at today's fees.
    pub reserve: Option<Money>,
    pub low: bool,
    /// Whether every owner with agents here has named it as a guardian. `None` is unknown, or no agents.
    pub can_freeze: Option<bool>,
    /// Why its key may be stolen. It then gets no more gas.
    pub suspicion: Option<String>,
    pub problem: Option<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[non_exhaustive]
pub struct GuardianReport {
    #[serde(flatten)]
    pub guardian: GuardianView,
    /// Its gas pays for stopping every agent there at up to this many times the present fee. `None` is unknown.
    pub covers: Option<u32>,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum GuardianTrouble {
    /// Replace it.
    Suspect,
    Unreadable,
    /// Add it.
    NotNamed,
    /// Refill it.
    Empty,
    /// Refill it.
    Low,
}

impl GuardianView {
    /// The worst first. A key that may be stolen gets no more gas, so it is never said to lack any.
    pub fn troubles(&self) -> Vec<GuardianTrouble> {
        let is_trusted = self.suspicion.is_none();
        let is_empty = self.balance.as_ref().is_some_and(Money::is_zero);
        let rules = [
            (GuardianTrouble::Suspect, !is_trusted),
            (GuardianTrouble::Unreadable, self.problem.is_some()),
            (GuardianTrouble::NotNamed, self.can_freeze == Some(false)),
            (GuardianTrouble::Empty, is_trusted && is_empty),
            (GuardianTrouble::Low, is_trusted && !is_empty && self.low),
        ];
        rules.into_iter().filter_map(|(trouble, applies)| applies.then_some(trouble)).collect()
    }
}

pub(crate) fn asset_view(asset: &Asset) -> AssetView {
    AssetView { symbol: asset.symbol.clone(), address: asset.address.to_string(), decimals: asset.decimals }
}
