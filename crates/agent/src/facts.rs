//! What is asked of the chain once for each handoff: that its account is one of ours, and that its owner signed it.

use std::collections::BTreeMap;

use aegis_chain::{Contracts, Deployment, Network, Rpc, Safe};
use aegis_codes::Code;
use aegis_handoff::Verified;
use aegis_policy::{Asset, Catalog, Token};
use alloy::eips::BlockId;
use alloy::primitives::{Address, keccak256};
use futures_util::future::try_join_all;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, refuse};

/// It is kept so that a payment needs no round trip to learn it. Nothing in it widens a limit.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Facts {
    pub(crate) deployment: Deployment,
    pub(crate) owner: Address,
    /// Those that the limits list, or have listed.
    pub(crate) tokens: Vec<Asset>,
    /// As the gateway last gave them.
    pub(crate) payees: BTreeMap<Address, String>,
    /// Whether the last action went as a UserOperation.
    pub(crate) sends_operations: bool,
}

impl Facts {
    pub(crate) async fn check(rpc: &Rpc, handoff: &Verified) -> Result<Self> {
        let (agent, signer) = (&handoff.agent, handoff.signer);
        let code = rpc.code(agent.account, BlockId::latest()).await?;
        let first_owner = code.last_chunk::<20>().map(Address::from).unwrap_or_default();
        let made_it = |deployment: &Deployment| {
            deployment.contracts().is_ok_and(|it| it.account_code_hash(first_owner) == keccak256(&code))
        };
        let no_account = || {
            let message = format!(
                "The handoff's RPC shows no account of Aegis Owner's at {}. Its setup may be unfinished, or it is \
                 of another kind.",
                agent.account
            );
            Error::new(Code::NoAccount, message)
        };
        let known = [Deployment::second(handoff.practice), Deployment::first(handoff.practice)];
        let deployment = known.into_iter().find(made_it).ok_or_else(no_account)?;
        let (contracts, accounts) = (deployment.contracts()?, [agent.account]);
        let (missing, (), mut states) = tokio::try_join!(
            contracts.missing(rpc),
            Contracts::check_foundations(rpc, false),
            contracts.snapshots(rpc, &accounts, &[], BlockId::latest()),
        )?;
        let state = states.pop().flatten().filter(|_| missing.is_empty()).ok_or_else(no_account)?;

        if state.owner != signer
            && Safe::read(rpc, state.owner).await?.is_none_or(|safe| !safe.cosigners.contains(&signer))
        {
            let message = format!(
                "This handoff was signed by {signer}, but the account's owner is {}. Ask the owner for another.",
                state.owner
            );
            return refuse(Code::HandoffNotTheOwner, message);
        }
        if state.signer != agent.signer {
            return Err(outdated());
        }
        let tokens = state.terms.assets().filter(|asset| !asset.is_zero()).map(|asset| rpc.token(asset));
        Ok(Self {
            deployment,
            owner: state.owner,
            tokens: try_join_all(tokens).await?,
            payees: BTreeMap::new(),
            sends_operations: state.signer_balance.is_zero(),
        })
    }

    /// A symbol means the network's own token of that name, or else the one token in the limits that has it.
    pub(crate) fn catalog(&self, handoff: &Verified) -> Result<Catalog> {
        let chain_id = handoff.agent.chain_id;
        let preset =
            Network::presets()?.into_iter().find(|it| it.chain_id() == chain_id && !handoff.practice);
        let mut catalog = preset.map_or_else(|| Catalog::bare("this account", chain_id), |it| it.catalog);
        for asset in &self.tokens {
            let is_namesake =
                |other: &Asset| other != asset && other.symbol.eq_ignore_ascii_case(&asset.symbol);
            let known = catalog.tokens.iter().map(|token| &token.asset).chain([&catalog.native]);
            let has_namesake = known.chain(&self.tokens).any(is_namesake);
            if catalog.asset(asset.address).is_some() || has_namesake {
                catalog = catalog.with_token(asset.clone());
            } else {
                catalog.tokens.push(Token { asset: asset.clone(), feed: None, stablecoin: false });
            }
        }
        Ok(catalog)
    }
}

pub(crate) fn outdated() -> Error {
    let message = "The owner has replaced this handoff's key. Ask for the new handoff, and install it.";
    Error::new(Code::HandoffOutdated, message)
}
