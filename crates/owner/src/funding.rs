//! Money that the owner sends, from what they typed to the transactions that send it.

use std::collections::BTreeMap;

use aegis_chain::{Act, Funds, Network};
use aegis_codes::Code;
use aegis_policy::{Amount, MAX_ASSETS, parse_address};
use alloy::primitives::{Address, U256};

use crate::error::{Failure, Result, refuse};
use crate::link::{Link, learn_token};
use crate::view::echo;
use crate::{FieldCheck, Funding, Payment};

#[derive(Debug, Default)]
pub(crate) struct Transfers {
    pub(crate) funds: Funds,
    pub(crate) tokens: BTreeMap<Address, U256>,
}

impl Transfers {
    pub(crate) async fn parse(link: &mut Link, funding: &Funding) -> Result<Self> {
        let (transfers, check) = read_funding(&mut link.network, funding).await;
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

pub(crate) async fn read_funding(network: &mut Network, funding: &Funding) -> (Transfers, FieldCheck) {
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
        text => take(field.into(), Amount::parse(text, &network.catalog.native).map_err(Failure::from)),
    };
    transfers.funds.agent_gas = coin("funding.agentGas", funding.agent_gas.as_deref().unwrap_or_default());
    transfers.funds.deposit = coin("funding.deposit", &funding.deposit);
    (transfers, check)
}

pub(crate) async fn read_payment(network: &mut Network, payment: &Payment) -> Result<Amount> {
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
            Code::DuplicateAsset,
            format!("{} is funded twice. Give one amount for it.", amount.asset.symbol),
        );
    }
    if named.len() == MAX_ASSETS {
        return refuse(Code::TooManyAssets, format!("One order funds at most {MAX_ASSETS} assets."));
    }
    named.push(amount.asset.address);
    Ok(amount)
}
