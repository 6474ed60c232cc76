//! A network, reached: its RPC, our contracts there, and the tokens learned from it so far.

use std::collections::BTreeSet;

use aegis_chain::{AccountState, Contract, Contracts, Network, Rpc, Terms};
use aegis_policy::{Amount, Asset, Catalog, Policy};
use alloy::eips::BlockId;
use alloy::primitives::{Address, U256};
use futures_util::future::{join_all, try_join_all};
use jiff::Timestamp;

use crate::Owner;
use crate::error::{Error, Result};

#[derive(Clone, Debug)]
pub(crate) struct Link {
    pub(crate) network: Network,
    pub(crate) rpc: Rpc,
    pub(crate) contracts: Contracts,
    /// Ours that aren't deployed yet. The others' code has been checked.
    pub(crate) missing: Vec<Contract>,
}

impl Owner {
    pub(crate) async fn link(&self, network: &str) -> Result<Link> {
        let link = self.reach(network).await?;
        Ok(Link { missing: link.contracts.missing(&link.rpc).await?, ..link })
    }

    /// For a caller that checks the contracts' code alongside its own reads, to save a round trip.
    pub(crate) async fn reach(&self, network: &str) -> Result<Link> {
        let link = self.unchecked_link(network)?;
        self.prepare(&link).await?;
        Ok(link)
    }

    pub(crate) async fn prepare(&self, link: &Link) -> Result<()> {
        if link.network.practice {
            self.equip_practice(&link.contracts).await?;
        }
        link.rpc.choose_node().await;
        Ok(())
    }

    /// Asks the chain nothing, and so knows nothing of what is deployed.
    pub(crate) fn unchecked_link(&self, network: &str) -> Result<Link> {
        let network = self.network(network)?;
        let rpc = network.rpc()?;
        rpc.add_landmarks(self.landmarks(network.name()));
        Ok(Link { rpc, contracts: Contracts::new(network.practice)?, network, missing: Vec::new() })
    }
}

impl Link {
    pub(crate) fn catalog(&self) -> &Catalog {
        &self.network.catalog
    }

    pub(crate) fn coin(&self, units: U256) -> Amount {
        self.catalog().native.amount(units)
    }

    /// A fee's ceiling, rounded up to two digits that a person can take in.
    pub(crate) fn fee(&self, units: U256) -> Amount {
        self.coin(round_up(units, 2))
    }

    pub(crate) async fn now(&self) -> Result<Timestamp> {
        Ok(self.rpc.now().await?)
    }

    /// The chain's time, with no request: by this computer's clock and its known skew, and not before `state`.
    pub(crate) fn now_after(&self, state: &AccountState) -> Timestamp {
        state.at.max(self.rpc.now_unasked())
    }

    pub(crate) async fn asset(&mut self, address: Address) -> Result<Asset> {
        learn_token(&mut self.network, &self.rpc, address).await
    }

    /// Asks about them all at once. One that can't be read fails later, where it is needed.
    pub(crate) async fn learn_assets(&mut self, addresses: BTreeSet<Address>) {
        let assets = self.unknown_assets(addresses).await;
        self.add_assets(assets);
    }

    pub(crate) async fn unknown_assets(&self, addresses: BTreeSet<Address>) -> Vec<Asset> {
        let unknown = addresses.into_iter().filter(|&address| self.catalog().asset(address).is_none());
        join_all(unknown.map(|address| self.rpc.token(address))).await.into_iter().flatten().collect()
    }

    pub(crate) fn add_assets(&mut self, assets: Vec<Asset>) {
        for asset in assets {
            self.network.catalog = self.network.catalog.clone().with_token(asset);
        }
    }

    /// In base units, if the token won't say what it is.
    pub(crate) async fn amount(&mut self, address: Address, units: U256) -> Result<Amount> {
        match self.asset(address).await {
            Err(error) if matches!(error.code.as_str(), "not_a_token" | "unsuitable") => {
                Ok(Asset { address, symbol: format!("base units of {address}"), decimals: 0 }.amount(units))
            }
            asset => Ok(asset?.amount(units)),
        }
    }

    /// In base units, if the token can't be asked.
    pub(crate) async fn amount_words(&mut self, asset: Address, units: U256) -> String {
        self.amount(asset, units)
            .await
            .map_or_else(|_| format!("{units} base units of {asset}"), |it| it.to_string())
    }

    pub(crate) async fn policy(&mut self, terms: &Terms) -> Result<Policy> {
        for asset in terms.assets() {
            self.asset(asset).await?;
        }
        Ok(terms.policy(self.catalog())?)
    }

    /// `None` for an account that isn't on the chain. Balances cover the network's tokens and `also`.
    pub(crate) async fn states(
        &self,
        accounts: &[Address],
        also: &[Address],
    ) -> Result<Vec<Option<AccountState>>> {
        if !self.missing.is_empty() {
            return Ok(vec![None; accounts.len()]);
        }
        let listed = self.catalog().tokens.iter().map(|token| token.asset.address);
        let tokens: Vec<_> = listed.chain(also.iter().copied().filter(|token| !token.is_zero())).collect();
        Ok(self.contracts.states(&self.rpc, accounts, &tokens, BlockId::latest()).await?)
    }

    pub(crate) async fn state_if_any(&self, account: Address) -> Result<Option<AccountState>> {
        Ok(self.states(&[account], &[]).await?.pop().flatten())
    }

    pub(crate) async fn state(&self, account: Address) -> Result<AccountState> {
        self.state_if_any(account).await?.ok_or_else(|| self.no_account(account))
    }

    /// With the contracts that a link has checked, this is all the code that an account's money depends on.
    pub(crate) async fn check_accounts(&self, owner: Address, accounts: &[Address]) -> Result<()> {
        let expected = self.contracts.account_code_hash(owner);
        let accounts = accounts.iter().map(|&account| self.rpc.check_code("the account", account, expected));
        tokio::try_join!(Contracts::check_foundations(&self.rpc, false), try_join_all(accounts))?;
        Ok(())
    }

    pub(crate) fn no_account(&self, account: Address) -> Error {
        let message =
            format!("{} has no account at {account}. Its setup may be unfinished.", self.network.label);
        Error::new("no_account", message)
    }
}

/// The asset at `address`, asked of the chain if the catalog doesn't have it yet.
pub(crate) async fn learn_token(network: &mut Network, rpc: &Rpc, address: Address) -> Result<Asset> {
    if let Some(known) = network.catalog.asset(address) {
        return Ok(known.clone());
    }
    let asset = rpc.token(address).await?;
    network.catalog = network.catalog.clone().with_token(asset.clone());
    Ok(asset)
}

/// The network's own coin, then its known tokens.
pub(crate) fn listed_assets(catalog: &Catalog) -> impl Iterator<Item = &Asset> {
    std::iter::once(&catalog.native).chain(catalog.tokens.iter().map(|token| &token.asset))
}

pub(crate) fn round_up(units: U256, digits: usize) -> U256 {
    let dropped = units.checked_log10().map_or(0, |log| (log + 1).saturating_sub(digits));
    let step = U256::from(10).saturating_pow(U256::from(dropped));
    units.div_ceil(step).saturating_mul(step)
}
