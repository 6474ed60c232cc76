//! Each order in words, exactly as the contracts in contracts/src have them.

mod names;
mod orders;
mod permission;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use alloy::primitives::Address;
use alloy::sol_types::SolInterface;
use futures_util::future::try_join_all;

use self::names::{Names, date};
use self::orders::Wording;
use super::Parts;
use super::known::{DOLLAR, Kind};
use crate::abi::v2::Hub::{HubCalls, Permission};
use crate::statement::{MOST_ACCOUNTS_BY_ADDRESS, token_name, unworded};
use crate::terms::seconds;
use crate::{Contracts, Error, Rpc, Statement};

impl Parts {
    /// The whole text, before it is cut into parts.
    pub(crate) async fn text(
        &self,
        contracts: &Contracts,
        rpc: &Rpc,
        statement: &Statement,
        is_safe: bool,
    ) -> Result<String, Error> {
        let order = HubCalls::abi_decode(&statement.order).map_err(|_| unworded())?;
        let (chain_id, owner) = (rpc.chain_id(), statement.owner);
        let (mut tokens, accounts) = needs(&order);
        tokens.retain(|&token| !token.is_zero() && self.known.find(Kind::Asset, chain_id, token).is_none());
        let asked = try_join_all(tokens.iter().map(|&token| token_name(rpc, token))).await?;
        let lister = if matches!(order, HubCalls::migrate(_)) { &self.old } else { &contracts.hub };
        let wording = Wording {
            names: Names { known: &self.known, chain_id, tokens: tokens.into_iter().zip(asked).collect() },
            contracts,
            old_hub: self.old.address,
            owner,
            listed: match accounts > MOST_ACCOUNTS_BY_ADDRESS {
                true => crate::state::accounts_on(rpc, lister.address, owner).await?,
                false => Vec::new(),
            },
        };
        let text = wording.order(&order).filter(|words| !words.is_empty()).ok_or_else(unworded)?;
        let from = match order {
            HubCalls::create(_) if !is_safe => "On".into(),
            _ => format!("From {owner} on"),
        };
        let hub = if needs_its_accounts(&order) {
            String::new()
        } else {
            format!(", hub {}", contracts.hub.address)
        };
        let (chain, deadline) = (wording.names.chain(), date(seconds(statement.deadline).to()));
        Ok(format!("{text}{from} {chain}{hub}, order {}, void {deadline}.", statement.nonce))
    }
}

/// The tokens whose amounts an order gives, and how many accounts it lists together.
fn needs(order: &HubCalls) -> (BTreeSet<Address>, usize) {
    let assets = |it: &Permission| {
        let budgeted = it.budgets.iter().map(|budget| budget.asset).filter(|&asset| asset != DOLLAR);
        it.assets.iter().map(|limit| limit.asset).chain(budgeted).collect::<BTreeSet<_>>()
    };
    match order {
        HubCalls::create(order) => (assets(&order.permission), 0),
        HubCalls::setLimits(order) => {
            (order.changes.iter().flat_map(|it| assets(&it.permission)).collect(), 0)
        }
        HubCalls::approve(order) => ([order.approval.asset].into(), 0),
        HubCalls::withdrawAmount(order) => ([order.asset].into(), 0),
        HubCalls::setMember(order) => ([order.member.asset].into(), 0),
        HubCalls::setRecipients(order) => (BTreeSet::new(), order.accounts.len()),
        HubCalls::revoke(order) => (BTreeSet::new(), order.accounts.len()),
        HubCalls::withdraw(order) => (BTreeSet::new(), order.accounts.len()),
        HubCalls::migrate(order) => (BTreeSet::new(), order.accounts.len()),
        _ => (BTreeSet::new(), 0),
    }
}

/// Whether it names its accounts by address, and any other hub would refuse them.
fn needs_its_accounts(order: &HubCalls) -> bool {
    matches!(
        order,
        HubCalls::create(_)
            | HubCalls::fund(_)
            | HubCalls::setLimits(_)
            | HubCalls::renewGasBudget(_)
            | HubCalls::approve(_)
            | HubCalls::rotate(_)
            | HubCalls::unfreeze(_)
            | HubCalls::withdrawAmount(_)
            | HubCalls::withdrawNfts(_)
    )
}
