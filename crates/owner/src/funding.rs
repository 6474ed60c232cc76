//! Money that the owner sends, from what they typed to the transactions that send it.

use std::collections::BTreeMap;

use aegis_chain::{Act, Funds, Network, Rpc};
use aegis_policy::{Amount, MAX_ASSETS, Route, Warning, parse_address};
use aegis_wallets::hides_token;
use alloy::primitives::{Address, U256};
use futures_util::future::join_all;

use crate::error::{Error, Result, refuse};
use crate::gas::{TOPPED_UP_OPERATIONS, operation_gas};
use crate::link::{Link, learn_token, listed_assets, round_up};
use crate::networks::asset_view;
use crate::view::{echo, warning};
use crate::{AssetView, FieldCheck, Funding, FundingAdvice, Owner, Payment};

/// What RPCs give a call that names no gas limit: about a block of Ethereum's, or at some providers ten times that.
const UNLIMITED_CALL_GAS: [u64; 2] = [60_000_000, 600_000_000];

#[derive(Debug, Default)]
pub(crate) struct Transfers {
    pub(crate) funds: Funds,
    pub(crate) tokens: BTreeMap<Address, U256>,
}

impl Transfers {
    pub(crate) async fn parse(link: &mut Link, funding: &Funding) -> Result<Self> {
        let (transfers, check) = read(&mut link.network, funding).await;
        if !check.errors.is_empty() {
            return Err(check.errors.into());
        }
        for &token in transfers.tokens.keys() {
            link.check_asset(token).await?;
        }
        Ok(transfers)
    }

    /// One transaction each: batching them would need a standing allowance.
    pub(crate) fn token_acts(&self, to: Address) -> impl Iterator<Item = Act> {
        self.tokens.iter().map(move |(&asset, &amount)| Act::Send { asset, to, amount })
    }
}

impl Owner {
    pub async fn check_funding(&self, network: &str, funding: &Funding) -> Result<FieldCheck> {
        Ok(read(&mut self.network(network)?, funding).await.1)
    }

    /// The tokens in `funding` that the owner's device can't show, and so would sign only blind.
    pub async fn hidden_tokens(
        &self,
        network: &str,
        owner: &str,
        funding: &Funding,
    ) -> Result<Vec<AssetView>> {
        let mut network = self.network(network)?;
        let model = self.enrolled(parse_address(owner, &network.catalog)?).await?.model;
        let tokens = read(&mut network, funding).await.0.tokens.into_keys();
        let hidden = tokens.filter(|&token| hides_token(model, network.chain_id(), token));
        Ok(hidden.filter_map(|token| network.catalog.asset(token)).map(asset_view).collect())
    }

    pub async fn funding_advice(&self, network: &str, owner: &str) -> Result<FundingAdvice> {
        let link = self.link(network).await?;
        let owner = self.owner_on(&link, parse_address(owner, link.catalog())?).await?.account.address;
        let balances = listed_assets(link.catalog()).map(|asset| async {
            link.rpc.holding(owner, asset.address).await.ok().map(|units| asset.amount(units).into())
        });
        let balances = join_all(balances).await;
        Ok(FundingAdvice { balances, suggested_agent_gas: suggested_agent_gas(&link).await?.into() })
    }
}

pub(crate) async fn suggested_agent_gas(link: &Link) -> Result<Amount> {
    let usual = link.cost_of(TOPPED_UP_OPERATIONS * operation_gas(Route::Direct)).await?;
    Ok(link.coin(if agent_can_dry_run(link, usual).await { usual } else { dry_run_balance(link).await? }))
}

/// What a key must hold where the agent's RPC wants a dry run to be paid for.
async fn dry_run_balance(link: &Link) -> Result<U256> {
    let per_gas = U256::from(link.rpc.fees().await?.max_per_gas());
    let [less, more] = UNLIMITED_CALL_GAS.map(|gas| round_up(per_gas * U256::from(gas), 1));
    Ok(if agent_can_dry_run(link, less).await { less } else { more })
}

pub(crate) async fn agent_gas_warning(link: &Link, agent_gas: U256) -> Option<Warning> {
    let message = if agent_gas.is_zero() {
        "The agent's key gets no gas, so on the direct route it can't act until you send it some.".into()
    } else if agent_can_dry_run(link, agent_gas).await {
        return None;
    } else {
        format!(
            "The agent's tools try each action with no gas limit, and its RPC refuses that unless the key could pay for \
             a whole block: about {}. Give it that much, another RPC, or the bundler route.",
            link.coin(dry_run_balance(link).await.ok()?)
        )
    };
    Some(warning("agent_gas_low", message, false))
}

/// An RPC that can't be asked gets the benefit of the doubt.
async fn agent_can_dry_run(link: &Link, balance: U256) -> bool {
    let rpc = link
        .network
        .agent_rpc
        .as_ref()
        .map(|url| Rpc::new(link.network.chain_id(), std::slice::from_ref(url)));
    let Some(Ok(rpc)) = rpc else { return true };
    rpc.dry_runs_with(balance).await.unwrap_or(true)
}

async fn read(network: &mut Network, funding: &Funding) -> (Transfers, FieldCheck) {
    let (mut transfers, mut check) = (Transfers::default(), FieldCheck::default());
    let mut take = |field: String, outcome: Result<Amount>| match outcome {
        Ok(amount) => {
            check.echoes.push(echo(field, &amount));
            amount.units
        }
        Err(error) => {
            check.errors.push(error.at(field));
            U256::ZERO
        }
    };

    let mut named = Vec::new();
    let filled = funding.assets.iter().enumerate().filter(|(_, payment)| !payment.amount.trim().is_empty());
    for (index, payment) in filled.take(MAX_ASSETS + 1) {
        let amount = read_payment(network, payment).await.and_then(|amount| once_each(&mut named, amount));
        let asset = amount.as_ref().map(|amount| amount.asset.address).unwrap_or_default();
        match (asset, take(format!("funding.assets.{index}"), amount)) {
            (_, U256::ZERO) => {}
            (Address::ZERO, units) => transfers.funds.account = units,
            (token, units) => drop(transfers.tokens.insert(token, units)),
        }
    }
    let mut coin = |field: &str, text: &str| match text.trim() {
        "" => U256::ZERO,
        text => take(field.into(), Amount::parse(text, &network.catalog.native).map_err(Error::from)),
    };
    transfers.funds.agent_gas = coin("funding.agentGas", funding.agent_gas.as_deref().unwrap_or_default());
    transfers.funds.deposit = coin("funding.deposit", &funding.deposit);
    (transfers, check)
}

async fn read_payment(network: &mut Network, payment: &Payment) -> Result<Amount> {
    // A token outside the preset is named by its address: "100 0x…" on the command line.
    let (amount, asset) = match (payment.asset.trim(), payment.amount.trim().rsplit_once(' ')) {
        ("", Some((amount, asset))) if asset.starts_with("0x") => (amount, asset),
        ("", _) => return Ok(Amount::parse_any(&payment.amount, &network.catalog)?),
        (asset, _) => (payment.amount.as_str(), asset),
    };
    if let (Err(_), Ok(address)) = (network.catalog.find_asset(asset), parse_address(asset, &network.catalog))
    {
        let rpc = network.rpc()?;
        learn_token(network, &rpc, address).await?;
    }
    Ok(Amount::parse(amount, network.catalog.find_asset(asset)?)?)
}

fn once_each(named: &mut Vec<Address>, amount: Amount) -> Result<Amount> {
    if named.contains(&amount.asset.address) {
        return refuse(
            "duplicate_asset",
            format!("{} is funded twice. Give one amount for it.", amount.asset.symbol),
        );
    }
    if named.len() == MAX_ASSETS {
        return refuse("too_many_assets", format!("One order funds at most {MAX_ASSETS} assets."));
    }
    named.push(amount.asset.address);
    Ok(amount)
}
