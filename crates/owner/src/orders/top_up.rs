//! Gas for several agents.

use aegis_chain::{Act, Funds, Snapshot};
use aegis_codes::Code;
use aegis_policy::Route;
use alloy::primitives::{Address, U256};
use async_trait::async_trait;

use super::agents::{checked_agents, whom};
use super::known_faults::{apart_if_frozen, has_them};
use crate::error::{Result, refuse};
use crate::link::{Link, Runway, TOPPED_UP_OPERATIONS, operation_gas, round_up, suggested_agent_gas};
use crate::road::{Meaning, Means, Payer, Plan, Proposal, Words};

pub(super) async fn propose(means: &Means, names: &[String]) -> Result<Proposal> {
    let (link, owner, agents) = checked_agents(means, names).await?;
    let (prices, for_a_key) = (link.prices().await?, suggested_agent_gas(&link).await?.units);
    let for_an_account = link.cost_of(TOPPED_UP_OPERATIONS * operation_gas(Route::Bundler)).await?;
    let (mut acts, mut budgets) = (Vec::new(), Vec::new());
    for (agent, state) in &agents {
        let route = agent.route.parse()?;
        let runway = Runway::new(route, state, prices);
        let wanted = if route == Route::Direct { for_a_key } else { for_an_account };
        let amount = round_up(wanted.saturating_sub(runway.money), 2);
        acts.extend((!amount.is_zero()).then(|| gas_for(&link, agent.account, route, state, amount)));
        if runway.budget_is_low() && state.gas_budget_left < state.terms.gas_budget() {
            budgets.push((agent.account, state));
        }
    }
    for together in apart_if_frozen(budgets, |(_, state)| state.frozen && has_them(&link), usize::MAX) {
        acts.push(Act::RenewGasBudget(
            together.iter().map(|(account, state)| (*account, state.version)).collect(),
        ));
    }
    let agents: Vec<_> =
        agents.into_iter().map(|(agent, state)| agent.with_key(state.signer, agent.own_key)).collect();
    if acts.is_empty() {
        let message = format!(
            "There is nothing to top up for {}. Fund sends any amount, and a gas budget is raised with the limits.",
            whom(&agents)
        );
        return refuse(Code::NothingToSend, message);
    }
    Ok(Proposal::new(format!("Top up the gas of {}", whom(&agents)), link, owner, agents, acts))
}

/// A plain transfer where that will do, since a device shows it whole.
fn gas_for(link: &Link, account: Address, route: Route, state: &Snapshot, amount: U256) -> Act {
    let mut coin = [Address::ZERO].into_iter().chain(link.catalog().native_twin);
    let agent_could_spend_it = coin.any(|asset| state.usage.contains_key(&asset));
    match route {
        Route::Direct => Act::Send { asset: Address::ZERO, to: state.signer, amount },
        Route::Bundler if agent_could_spend_it => {
            let funds = Funds { deposit: amount, ..Funds::default() };
            link.contracts.pinned(Act::Fund { account, funds }, &state.pins())
        }
        Route::Bundler => Act::Send { asset: Address::ZERO, to: account, amount },
    }
}

#[derive(Debug)]
pub(super) struct RenewGasBudget(pub(super) Vec<Address>);

#[async_trait]
impl Meaning for RenewGasBudget {
    async fn words(&self, plan: &mut Plan, _: Payer) -> Result<Words> {
        let sentence =
            format!("Lets {} spend the whole gas budget on network fees again.", plan.names_of(&self.0));
        Ok(Words { details: plan.accounts(&self.0), ..Words::new("Renew the gas budget", sentence) })
    }
}
