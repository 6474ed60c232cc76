//! A network is known by its name: practice shares Sepolia's chain id, and so may any local chain.

use aegis_policy::Catalog;
use alloy::primitives::B256;
use serde::Deserialize;

use crate::{Endpoint, Error, Rpc};

/// The chain id of anvil and Hardhat, when left alone.
const DEVELOPMENT_CHAIN: u64 = 31_337;

#[derive(Clone, Debug)]
pub struct Network {
    pub label: String,
    pub catalog: Catalog,
    pub practice: bool,
    /// An unknown chain counts as real.
    pub real_money: bool,
    /// Whether the agent's released tools execute on this chain at all, and through a bundler.
    pub agent_tools: bool,
    pub user_operations: bool,
    /// The owner's RPC, then its fallbacks.
    pub rpc_urls: Vec<Endpoint>,
    pub agent_rpc: Option<Endpoint>,
    pub bundler: Option<Endpoint>,
    pub explorer: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Preset {
    label: String,
    testnet: bool,
    /// Run by different operators, the most capable first.
    rpc_urls: Vec<Endpoint>,
    agent_rpc_url: Endpoint,
    explorer_url: String,
    user_operations: bool,
    catalog: Catalog,
}

impl Network {
    pub fn presets() -> Result<Vec<Self>, Error> {
        let presets: Vec<Preset> = serde_json::from_str(include_str!("../presets.json"))
            .map_err(|error| Error::Build(format!("its network presets can't be read ({error})")))?;
        let network = |preset: Preset| Self {
            label: preset.label,
            catalog: preset.catalog,
            practice: false,
            real_money: !preset.testnet,
            agent_tools: true,
            user_operations: preset.user_operations,
            rpc_urls: preset.rpc_urls,
            agent_rpc: Some(preset.agent_rpc_url),
            explorer: Some(preset.explorer_url),
            bundler: None,
        };
        Ok(presets.into_iter().map(network).collect())
    }

    /// Takes from a preset what follows from the chain id, but none of its addresses, and no RPC.
    pub fn custom(name: &str, chain_id: u64) -> Result<Self, Error> {
        let known = Self::presets()?.into_iter().find(|preset| preset.chain_id() == chain_id);
        let mut catalog = Catalog::bare(name, chain_id);
        if let Some(preset) = &known {
            catalog.native = preset.catalog.native.clone();
            catalog.native_twin = preset.catalog.native_twin;
        }
        Ok(Self {
            label: name.to_owned(),
            catalog,
            practice: false,
            real_money: known.as_ref().map_or(chain_id != DEVELOPMENT_CHAIN, |preset| preset.real_money),
            agent_tools: known.is_some(),
            user_operations: known.is_some_and(|preset| preset.user_operations),
            rpc_urls: Vec::new(),
            agent_rpc: None,
            explorer: None,
            bundler: None,
        })
    }

    pub fn name(&self) -> &str {
        &self.catalog.name
    }

    pub fn chain_id(&self) -> u64 {
        self.catalog.chain_id
    }

    /// A test chain on this computer, where keys that everyone knows do no harm.
    pub fn is_local(&self) -> bool {
        !self.real_money && self.rpc_urls.iter().all(Endpoint::is_loopback)
    }

    pub fn transaction_url(&self, hash: B256) -> Option<String> {
        self.explorer.as_ref().map(|explorer| format!("{explorer}/tx/{hash}"))
    }

    pub fn rpc(&self) -> Result<Rpc, Error> {
        Rpc::new(self.chain_id(), &self.rpc_urls)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn each_preset_has_several_rpcs_that_are_safe_to_share_and_documented() {
        let manual = include_str!("../../../docs/networks.md");
        for network in Network::presets().unwrap() {
            let hosts: BTreeSet<_> = network.rpc_urls.iter().map(Endpoint::to_string).collect();
            assert!(hosts.len() >= 3, "{}", network.name());
            for url in network.rpc_urls.iter().chain([network.agent_rpc.as_ref().unwrap()]) {
                assert!(url.is_https() && url.is_bare() && manual.contains(&format!("`{url}`")), "{url}");
            }
        }
    }
}
