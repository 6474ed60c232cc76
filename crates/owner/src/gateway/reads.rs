//! What the desk asks of the chain: as little as will do, and each call out of its key's share.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use aegis_gateway::Refusal;
use alloy::primitives::Address;
use tokio::sync::Mutex;
use uuid::Uuid;

use super::budget::{Allowance, Budget};
use crate::agent::Agent;
use crate::diagnosis::{check_code, diagnose};
use crate::error::Result;
use crate::link::Link;
use crate::look::Looks;
use crate::networks::Networks;
use crate::part::part;
use crate::readings::{Reading, Readings};
use crate::{Diagnosis, Health, Symptom};

const CODE_CHECK_LASTS: Duration = Duration::from_mins(5);

part! {
    Reads { networks: Networks, looks: Looks, readings: Readings }
    state {
        budget: Budget,
        /// By agent. Only a pass is kept.
        code_checks: Mutex<HashMap<Uuid, (Instant, Symptom)>>,
    }
}

impl Reads {
    /// From the look that the screens and the watch share. With `newest`, the account itself is read again if
    /// `key` can spare a call, so that an agent sees its own payment at once.
    pub(super) async fn agent(&self, agent: &Agent, key: Address, newest: bool) -> Result<Reading> {
        let look = self.looks.recent_states(&agent.network).await?;
        // With an outbox of its own, so that what an agent has simulated never shares a call with the owner's reads.
        let link = Link { rpc: self.networks.unchecked_link(&agent.network)?.rpc, ..look.link_to(agent)? };
        let is_read_again =
            newest && self.budget.spend(&agent.network, key, 1, allowance(&link).halved(), Instant::now());
        let state = match look.state(agent.account) {
            _ if is_read_again => link.state(agent.account).await?,
            Some(state) => state.clone(),
            None => return Err(link.no_account(agent.account)),
        };
        self.readings.reading(agent, &look, link, state).await
    }

    pub(super) fn charge(&self, link: &Link, key: Address, calls: usize) -> Result<(), Refusal> {
        let fits = self.budget.spend(link.network.name(), key, calls, allowance(link), Instant::now());
        fits.then_some(()).ok_or_else(Refusal::over_budget)
    }

    pub(super) async fn diagnose(&self, agent: &Agent, reading: &Reading) -> Result<Diagnosis> {
        let code = async {
            let known = self.code_checks.lock().await.get(&agent.id).cloned();
            if let Some((_, passed)) = known.filter(|(at, _)| at.elapsed() < CODE_CHECK_LASTS) {
                return Ok(passed);
            }
            let symptom = check_code(agent, reading).await?;
            if symptom.status == Health::Pass {
                self.code_checks.lock().await.insert(agent.id, (Instant::now(), symptom.clone()));
            }
            Ok(symptom)
        };
        diagnose(agent, reading, code, None).await
    }
}

fn allowance(link: &Link) -> Allowance {
    Allowance::of(link.rpc.throttling(), link.network.practice)
}
