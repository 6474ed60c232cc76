//! An account of ours, on any deployment. `readings`, `diagnosis` and `orders` do the work, and the guardian stops it.

use std::path::Path;
use std::sync::Arc;

use aegis_codes::Code;
use aegis_policy::{Route, Warning};
use aegis_store::journal::OrderRecord;
use alloy::primitives::{Address, U256};
use async_trait::async_trait;
use uuid::Uuid;

use super::Account;
use super::elsewhere::{stop_result, wrong_way_to_add};
use crate::agent::Agent;
use crate::diagnosis::{DISTRUST, check_code, diagnose, fail};
use crate::error::{Result, refuse};
use crate::handoff::bundler_for;
use crate::orders::{check_nothing_stranded, handoff_task, note_finished_moves, propose_own};
use crate::part::part;
use crate::readings::{Readings, state_of};
use crate::road::{Means, Plan, Proposal, StoredStep, Task, Words};
use crate::tripwires::TripwireSettings;
use crate::view::warning;
use crate::{
    Addition, AgentState, AgentStatus, AgentView, Diagnosis, LaterOrder, Order, OtherStop, Response, Session,
    Signing,
};

const UNAUDITED: &str = "This is real money, and these contracts have not been audited. \
    A flaw in them could lose everything in the account.";

part! {
    Own { means: Means, readings: Readings }
}

#[async_trait]
impl Account for Own {
    async fn read(&self, agents: &[&Agent]) -> Result<Vec<(Uuid, AgentView)>> {
        Ok(self.statuses(agents).await?.into_iter().map(|(id, status)| (id, status.view)).collect())
    }

    async fn statuses(&self, agents: &[&Agent]) -> Result<Vec<(Uuid, AgentStatus)>> {
        self.readings.read_all(agents).await
    }

    async fn diagnose(&self, agent: &Agent, session: &Session) -> Result<Diagnosis> {
        let reading = match self.readings.read_agent(agent).await {
            Err(error) if error.code == Code::UnexpectedCode => {
                return Ok(Diagnosis::of(vec![fail("code", error.message, DISTRUST)]));
            }
            reading => reading?,
        };
        let bundler = match reading.view.route {
            Route::Direct => None,
            Route::Bundler if agent.is_relayed() => None,
            Route::Bundler => {
                let secrets = self.means.keyring.secrets(&reading.link.network, session).await;
                Some(secrets.and_then(|secrets| bundler_for(&secrets, agent.id, &reading.link.network)))
            }
        };
        diagnose(agent, &reading, check_code(agent, &reading), bundler).await
    }

    fn tripwires(&self) -> TripwireSettings {
        TripwireSettings::all(Response::Freeze)
    }

    async fn is_running(&self, agent: &Agent) -> Result<bool> {
        Ok(state_of(&self.means.networks.link_to(agent).await?.state(agent.account).await?)
            == AgentState::Active)
    }

    async fn stop(&self, agent: &Agent, _: &Session) -> OtherStop {
        stop_result(agent, refuse(Code::OtherKind, "Freeze that agent instead."))
    }

    async fn adopt(&self, _: &Addition, _: Option<&Path>) -> Result<Agent> {
        Err(wrong_way_to_add())
    }

    /// Only a revoked, empty one may leave the list.
    async fn check_may_remove(&self, agent: &Agent) -> Result<()> {
        let mut link = self.means.networks.link_to(agent).await?;
        let mut held = Vec::new();
        let state = match link.state_if_any(agent.account).await? {
            None if agent.last_read.is_some() => return Err(link.no_account(agent.account)),
            Some(state) if agent.check_is_ours(&state).is_err() => return Ok(()),
            state => state,
        };
        let mut balances =
            vec![(Address::ZERO, Some(link.rpc.holding(agent.account, Default::default()).await?))];
        if let Some(state) = &state {
            balances = state.balances.clone().into_iter().collect();
            let positions = link.rpc.positions(agent.account, &state.terms).await?;
            for token in
                positions.receipt_tokens.into_iter().filter(|token| !state.balances.contains_key(token))
            {
                balances.push((token, link.rpc.holding(agent.account, token).await.ok()));
            }
            held.extend(positions.nfts.iter().map(|(_, ids)| format!("{} liquidity positions", ids.len())));
            held.extend(
                (!state.deposit.is_zero()).then(|| format!("a deposit of {}", link.coin(state.deposit))),
            );
        }
        for (asset, balance) in balances {
            match balance {
                Some(U256::ZERO) => {}
                Some(units) => held.push(link.amount_words(asset, units).await),
                None => held.push(format!("an unknown amount of {asset}")),
            }
        }
        if !held.is_empty() {
            return refuse(
                Code::HoldsFunds,
                format!("{} still holds {}. Withdraw first.", agent.name, held.join(", ")),
            );
        }
        if state.is_some_and(|state| !state.revoked) {
            return refuse(
                Code::NotRevoked,
                format!("{} could still spend whatever reaches its account. Revoke it first.", agent.name),
            );
        }
        Ok(())
    }

    async fn propose(
        &self,
        order: &Order,
        agent: Option<Agent>,
        _: Option<Signing>,
        session: &Session,
    ) -> Result<Proposal> {
        propose_own(&self.means, order, agent, session).await
    }

    fn task(&self, step: &StoredStep) -> Result<Option<Arc<dyn Task>>> {
        handoff_task(step)
    }

    fn funding_warning(&self, plan: &Plan, _: &Words) -> Option<Warning> {
        plan.link.network.real_money.then(|| warning("unaudited", UNAUDITED, true))
    }

    async fn still_stands(&self, agent: &Agent) -> Result<bool> {
        Ok(!self.means.networks.link_to(agent).await?.state(agent.account).await?.revoked)
    }

    async fn check_may_discard(&self, order: &OrderRecord, agents: &[Agent]) -> Result<()> {
        if order.kind == LaterOrder::UPGRADE && order.steps.iter().any(|step| step.signed.is_some()) {
            note_finished_moves(&self.means, agents).await?;
        }
        check_nothing_stranded(&self.means, order, agents).await
    }
}
