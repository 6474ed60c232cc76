//! The steps that keep several agents working: shared recipients, and gas.

use aegis_chain::{AccountState, Act, Funds};
use aegis_policy::{Route, parse_recipients};
use aegis_store::journal::AgentRecord;
use alloy::primitives::{Address, U256};

use super::plan::Proposal;
use super::stop::whom;
use crate::Owner;
use crate::error::{Result, refuse};
use crate::funding::suggested_agent_gas;
use crate::gas::{Runway, TOPPED_UP_OPERATIONS, operation_gas};
use crate::link::{Link, round_up};
use crate::wallets::check_not_well_known;

/// Leaves room, under a transaction's 16.7 million, for long limits and for the statement's wording.
const ORDER_GAS: usize = 10_000_000;
const GAS_PER_ACCOUNT: usize = 105_000;
const GAS_PER_RECIPIENT: usize = 4_500;

impl Owner {
    pub(super) async fn propose_recipients(
        &self,
        names: &[String],
        recipients: &[String],
    ) -> Result<Proposal> {
        let (link, owner, mut agents) = self.checked_agents(names).await?;
        let recipients = parse_recipients(&recipients.join("\n"), link.catalog())?;
        recipients.iter().try_for_each(|&recipient| check_not_well_known(recipient, &link.network))?;
        // In this order a statement names them by number.
        agents.sort_by_key(|(_, state)| state.number);
        let room = ORDER_GAS / link.rpc.dearness().await? as usize;
        let at_once = (room / (GAS_PER_ACCOUNT + GAS_PER_RECIPIENT * recipients.len())).max(1);
        let act = |agents: &[(AgentRecord, AccountState)]| Act::SetRecipients {
            accounts: agents.iter().map(|(agent, _)| agent.account).collect(),
            version_sum: agents.iter().map(|(_, state)| state.version).sum(),
            recipients: recipients.clone(),
        };
        let acts = agents.chunks(at_once).map(act).collect();
        let agents: Vec<_> = agents.into_iter().map(|(agent, _)| agent).collect();
        Ok(Proposal::new(format!("Change whom {} may pay", whom(&agents)), link, owner, agents, acts))
    }

    pub(super) async fn propose_top_up(&self, names: &[String]) -> Result<Proposal> {
        let (link, owner, agents) = self.checked_agents(names).await?;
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
                budgets.push((agent.account, state.version));
            }
        }
        acts.extend((!budgets.is_empty()).then_some(Act::RenewGasBudget(budgets)));
        let agents: Vec<_> =
            agents.into_iter().map(|(agent, state)| AgentRecord { signer: state.signer, ..agent }).collect();
        if acts.is_empty() {
            let message = format!(
                "There is nothing to top up for {}. Fund sends any amount, and a gas budget is raised with the limits.",
                whom(&agents)
            );
            return refuse("nothing_to_send", message);
        }
        Ok(Proposal::new(format!("Top up the gas of {}", whom(&agents)), link, owner, agents, acts))
    }

    async fn checked_agents(
        &self,
        names: &[String],
    ) -> Result<(Link, Address, Vec<(AgentRecord, AccountState)>)> {
        let (link, owner, agents) = self.live_agents(names).await?;
        link.check_accounts(owner, &agents.iter().map(|(agent, _)| agent.account).collect::<Vec<_>>())
            .await?;
        Ok((link, owner, agents))
    }
}

/// A plain transfer where that will do, since a device shows it whole.
fn gas_for(link: &Link, account: Address, route: Route, state: &AccountState, amount: U256) -> Act {
    let mut coin = [Address::ZERO].into_iter().chain(link.catalog().native_twin);
    let agent_could_spend_it = coin.any(|asset| state.usage.contains_key(&asset));
    match route {
        Route::Direct => Act::Send { asset: Address::ZERO, to: state.signer, amount },
        Route::Bundler if agent_could_spend_it => {
            Act::Fund { account, funds: Funds { deposit: amount, ..Funds::default() } }
        }
        Route::Bundler => Act::Send { asset: Address::ZERO, to: account, amount },
    }
}
