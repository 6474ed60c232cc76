//! The owner's own calls for a hosted account: their words, and their read-back.

use aegis_chain::{ENTRY_POINT, Receipt};
use aegis_hosted::{Deed, Sweep};
use alloy::primitives::{Address, U256};
use async_trait::async_trait;

use super::hosted_state;
use crate::Order;
use crate::accounts::elsewhere::{deposit_entry, deposit_words, finding_for, still_held, withdrawal_words};
use crate::agent::Agent;
use crate::entry::Entry;
use crate::error::Result;
use crate::road::{Finding, Meaning, Payer, Plan, Readably, Trail, Words};
use crate::view::line;

#[derive(Debug)]
pub(super) struct HostedCall {
    pub(super) agent: Agent,
    pub(super) deed: Deed,
}

#[async_trait]
impl Meaning for HostedCall {
    async fn words(&self, plan: &mut Plan, _: Payer) -> Result<Words> {
        let agent = &self.agent;
        Ok(match self.deed {
            Deed::Deposit(units) => Words { puts_money_in: true, ..deposit_words(plan, agent, units) },
            Deed::Sweep(Sweep { to, ref amounts }) => {
                let as_coin =
                    |&(asset, units)| (if asset == ENTRY_POINT { Address::ZERO } else { asset }, units);
                let mut words =
                    withdrawal_words(plan, agent, to, &amounts.iter().map(as_coin).collect::<Vec<_>>())
                        .await?;
                if amounts.iter().any(|(asset, _)| asset.is_zero()) {
                    let coin = &plan.link.catalog().native.symbol;
                    words
                        .sentence
                        .push_str(&format!(" The vendor takes its fee out of the account's {coin}."));
                }
                words
            }
            Deed::Revoke { registry, permission } => Words {
                details: vec![line("Permission", permission), line("Registry", registry)],
                ..Words::new(
                    "Revoke",
                    format!("Ends a permission of {} for good. This can't be undone.", agent.name),
                )
            },
        })
    }

    async fn read_back(&self, plan: &Plan, receipt: Option<&Receipt>) -> Result<Finding> {
        let agent = &self.agent;
        let problems = match &self.deed {
            // It reverts unless it does all that it says.
            Deed::Deposit(_) => Vec::new(),
            Deed::Sweep(sweep) => {
                let swept: Vec<_> =
                    sweep.amounts.iter().map(|(asset, _)| *asset).filter(|it| *it != ENTRY_POINT).collect();
                let state = hosted_state(agent, &plan.link, &swept).await?;
                let held = state.balances.iter().map(|(&asset, units)| (asset, units.unwrap_or(U256::ZERO)));
                still_held(plan, agent, &held.chain([(Address::ZERO, state.deposit)]).collect::<Vec<_>>())
                    .await
            }
            Deed::Revoke { permission, .. } => {
                let live = hosted_state(agent, &plan.link, &[]).await?.live;
                live.iter()
                    .filter(|it| it.id == *permission)
                    .map(|_| format!("{} is not revoked", agent.name))
                    .collect()
            }
        };
        Ok(finding_for(plan, problems, receipt.map(Receipt::block)))
    }

    async fn trail(&self, plan: &Plan) -> Result<Option<Trail>> {
        let entry = match self.deed {
            Deed::Deposit(units) => deposit_entry(&plan.link, units),
            Deed::Sweep(_) => Entry::new("withdraw", "emptied its account"),
            Deed::Revoke { .. } => Entry::new("revoke", "revoked its permission"),
        };
        Ok(Some((Some(self.agent.id), entry)))
    }

    fn readably(&self, _: &Plan) -> Readably {
        Readably::AsItIs
    }

    /// An agent that spends meanwhile can make a sweep revert. That must not spare it its revocation.
    fn may_fail(&self, plan: &Plan) -> bool {
        plan.order.kind == Order::REVOKE
    }
}
