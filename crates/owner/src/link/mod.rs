//! A network, reached: its RPC, our contracts there, and the tokens learned from it so far.

mod checks;
mod gas;
mod limits;
mod network;

use std::collections::{BTreeMap, BTreeSet};

use aegis_chain::{Act, Contract, Contracts, Deployment, Network, OwnerState, Rpc, Snapshot, Terms};
use aegis_codes::Code;
use aegis_policy::{Amount, Asset, Catalog, Permission};
use alloy::eips::BlockId;
use alloy::primitives::{Address, U256};
use futures_util::future::{join_all, try_join_all};
use jiff::Timestamp;

pub(crate) use self::checks::checked;
pub(crate) use self::gas::{
    LOW_OPERATIONS, Prices, Runway, TOPPED_UP_OPERATIONS, agent_gas_warning, least_worth_sending,
    operation_gas, suggested_agent_gas,
};
pub(crate) use self::limits::{learn_tokens, now_on, resolve_limits};
pub(crate) use self::network::{agent_rpc, bundler_unsupported, check_not_well_known, unsupported};
use crate::Holding;
use crate::error::{Failure, Result};

#[derive(Clone, Debug)]
pub(crate) struct Link {
    pub(crate) network: Network,
    pub(crate) rpc: Rpc,
    pub(crate) deployment: Deployment,
    /// Those of `deployment`.
    pub(crate) contracts: Contracts,
    /// Ours that aren't deployed yet. The others' code has been checked.
    pub(crate) missing: Vec<Contract>,
    /// By account, as [`Self::check_accounts`] gave them.
    pub(crate) first_owners: BTreeMap<Address, Address>,
}

impl Link {
    /// The same network, with other contracts. Their code isn't checked.
    pub(crate) fn on(&self, deployment: Deployment) -> Result<Self> {
        let missing = if deployment == self.deployment { self.missing.clone() } else { Vec::new() };
        Ok(Self { deployment, contracts: deployment.contracts()?, missing, ..self.clone() })
    }

    /// Checks the code of the contracts that are deployed, and notes the others.
    pub(crate) async fn checked(self) -> Result<Self> {
        Ok(Self { missing: self.contracts.missing(&self.rpc).await?, ..self })
    }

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
    pub(crate) fn now_after(&self, state: &Snapshot) -> Timestamp {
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
            Err(error) if matches!(error.code, Code::NotAToken | Code::Unsuitable) => {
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

    /// With its budgets, and no payee's name.
    pub(crate) async fn policy(&mut self, terms: &Terms) -> Result<Permission> {
        for asset in terms.assets() {
            self.asset(asset).await?;
        }
        Ok(terms.permission(self.catalog())?)
    }

    /// `None` for an account that isn't on the chain. Balances cover the network's tokens and `also`.
    pub(crate) async fn states(
        &self,
        accounts: &[Address],
        also: &[Address],
    ) -> Result<Vec<Option<Snapshot>>> {
        if !self.missing.is_empty() {
            return Ok(vec![None; accounts.len()]);
        }
        let listed = self.catalog().tokens.iter().map(|token| token.asset.address);
        let tokens: Vec<_> = listed.chain(also.iter().copied().filter(|token| !token.is_zero())).collect();
        Ok(self.contracts.snapshots(&self.rpc, accounts, &tokens, BlockId::latest()).await?)
    }

    /// What version 2 keeps of an owner. Version 1, and a hub that isn't deployed yet, keep nothing.
    pub(crate) async fn owner_state(&self, owner: Address) -> Result<OwnerState> {
        if self.contracts.version() == 1 || !self.missing.is_empty() {
            return Ok(OwnerState::default());
        }
        Ok(self.contracts.owner_state(&self.rpc, owner).await?)
    }

    /// The contracts that have to be there before `act` can deploy its own, and aren't yet.
    pub(crate) fn missing_before(&self, act: &Act) -> &[Contract] {
        let Act::Deploy(contract) = act else { return &[] };
        self.missing.split(|other| other == contract).next().unwrap_or_default()
    }

    pub(crate) async fn state_if_any(&self, account: Address) -> Result<Option<Snapshot>> {
        Ok(self.states(&[account], &[]).await?.pop().flatten())
    }

    /// At one block, each from its own hub.
    pub(crate) async fn states_at(
        &self,
        accounts: &[(Deployment, Address)],
        block: impl Into<BlockId>,
    ) -> Result<Vec<Option<Snapshot>>> {
        let block = block.into();
        let tokens = &Vec::from_iter(self.catalog().tokens.iter().map(|token| token.asset.address));
        let on_hub = |deployment: Deployment| async move {
            let its_own: Vec<_> = accounts.iter().filter(|it| it.0 == deployment).map(|it| it.1).collect();
            let states = deployment.contracts()?.snapshots(&self.rpc, &its_own, tokens, block).await?;
            Ok::<_, Failure>(its_own.into_iter().zip(states))
        };
        let deployments: BTreeSet<_> = accounts.iter().map(|it| it.0).collect();
        let mut states: BTreeMap<_, _> =
            try_join_all(deployments.into_iter().map(on_hub)).await?.into_iter().flatten().collect();
        Ok(accounts.iter().map(|(_, account)| states.remove(account).flatten()).collect())
    }

    /// With no quota yet. A token that won't say what it is comes in base units.
    pub(crate) async fn holding_of(&mut self, asset: Address, units: Option<U256>) -> Result<Holding> {
        let amount = self.amount(asset, units.unwrap_or_default()).await?;
        Ok(Holding {
            symbol: amount.asset.symbol.clone(),
            address: asset.to_string(),
            decimals: amount.asset.decimals,
            balance: units.map(|_| amount.into()),
            quota: None,
            spendable: false,
        })
    }

    pub(crate) async fn state(&self, account: Address) -> Result<Snapshot> {
        self.state_if_any(account).await?.ok_or_else(|| self.no_account(account))
    }

    /// With the contracts that a link has checked, this is all the code that an account's money depends on. Gives
    /// each account that has changed hands, with the first owner, whom its code still names.
    pub(crate) async fn check_accounts(
        &self,
        owner: Address,
        accounts: &[Address],
    ) -> Result<BTreeMap<Address, Address>> {
        let checks = accounts.iter().map(|&account| self.contracts.check_account(&self.rpc, account, owner));
        let ((), firsts) =
            tokio::try_join!(Contracts::check_foundations(&self.rpc, false), try_join_all(checks))?;
        Ok(accounts.iter().zip(firsts).filter_map(|(&account, first)| Some((account, first?))).collect())
    }

    pub(crate) fn no_account(&self, account: Address) -> Failure {
        let message =
            format!("{} has no account at {account}. Its setup may be unfinished.", self.network.label);
        Failure::new(Code::NoAccount, message)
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
