//! Adding agents that exist already, finding them on the chain after a lost computer, and removing finished ones.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use aegis_codes::Code;
use aegis_policy::{AgentName, Route, parse_address};
use aegis_store::journal::AgentRecord;
use alloy::primitives::Address;
use jiff::Timestamp;
use uuid::Uuid;

use super::Fleet;
use crate::agent::{Agent, GATEWAY_ROUTE, name_taken};
use crate::error::{Failure, Result, refuse};
use crate::inventory::SecretId;
use crate::link::Link;
use crate::tripwires::TripwireSettings;
use crate::{Addition, AgentView};

impl Fleet {
    pub(crate) async fn add_agent(&self, addition: &Addition, file: Option<&Path>) -> Result<AgentView> {
        let name = AgentName::parse(&addition.name)?;
        if let Some(agent) = self.records.find_agent(name.as_str()).await? {
            return Err(name_taken(&agent));
        }
        let kind = self.accounts.of(addition.kind);
        let mut agent = kind.adopt(addition, file).await?;
        agent.record = AgentRecord {
            id: Uuid::new_v4(),
            name: name.to_string(),
            own_key: true,
            route: Route::Direct.to_string(),
            last_read: Some((Timestamp::now(), String::new())),
            tripwires: kind.tripwires().stored()?,
            ..agent.record
        };
        if let Some(listed) =
            self.records.all_agents().await?.iter().find(|listed| kind.is_same(&agent, listed))
        {
            return refuse(Code::AlreadyListed, format!("That one is listed already, as {}.", listed.name));
        }
        self.records.add(&agent).await?;
        self.roster.write().await?;
        self.accounts.read(&[agent]).await?.pop().ok_or_else(Failure::cancelled)
    }

    pub(crate) async fn recover(&self, network: &str, owner: &str) -> Result<Vec<AgentView>> {
        let link = self.networks.reach(network).await?;
        let (owner, mut found) = (parse_address(owner, link.catalog())?, Vec::new());
        let mut outcome = Ok(());
        for deployment in self.networks.deployments(&link.network)? {
            let on_hub = async { self.recover_from(link.on(deployment)?.checked().await?, owner).await };
            outcome = outcome.and(on_hub.await.map(|agents| found.extend(agents)));
        }
        // One that has moved was found on both hubs.
        let mut latest = BTreeSet::new();
        found.reverse();
        found.retain(|agent: &Agent| latest.insert(agent.id));
        found.reverse();
        // Stop all gets those that were found, even if a hub couldn't be read.
        self.roster.write().await?;
        outcome?;
        self.accounts.read(&found).await
    }

    async fn recover_from(&self, mut link: Link, owner: Address) -> Result<Vec<Agent>> {
        if !link.missing.is_empty() {
            return Ok(Vec::new());
        }
        let (network, accounts) =
            (link.network.name().to_owned(), link.contracts.accounts_of(&link.rpc, owner).await?);
        let (mut listed, mut found) = (self.records.all_agents().await?, Vec::new());
        let formers = self.records.journal().await?.former_accounts().await?;
        let is_left = |agent: &Agent, account| {
            agent.network == network && formers.get(&agent.id).is_some_and(|former| former.account == account)
        };
        let mut successors = BTreeMap::new();
        for agent in listed.iter().filter(|it| it.network == network && it.deployment != link.deployment) {
            let successor = agent.moved_to(link.deployment)?;
            successors.insert(successor.account, (successor, agent.account));
        }
        for (&account, state) in accounts.iter().zip(link.states(&accounts, &[]).await?) {
            let state = state.ok_or_else(|| link.no_account(account))?;
            // One that has been handed over keeps its place in the list.
            if state.owner != owner || found.iter().any(|it: &Agent| it.account == account) {
                continue;
            }
            if let Some(agent) =
                listed.iter().find(|agent| agent.network == network && agent.account == account)
            {
                found.push(agent.clone());
                continue;
            }
            if listed.iter().any(|agent| is_left(agent, account)) {
                continue;
            }
            if let Some((successor, former)) = successors.remove(&account) {
                let own_key = !self.inventory.has(SecretId::AgentKey(state.signer))?;
                self.roster.note_move(&successor.with_key(state.signer, own_key), former, None).await?;
                found.extend(self.records.agents_by_id(&[successor.id]).await?);
                continue;
            }
            let policy = link.policy(&state.terms).await.ok();
            let on_bundler = policy.as_ref().is_some_and(|policy| !policy.gas_budget.units.is_zero());
            let mut names = (usize::from(state.number) + 1..).map(|number| format!("agent-{number}"));
            let record = AgentRecord {
                id: Uuid::new_v4(),
                name: names
                    .find(|name| !listed.iter().any(|agent| agent.name.eq_ignore_ascii_case(name)))
                    .unwrap_or_default(),
                network: network.clone(),
                owner,
                account,
                signer: state.signer,
                own_key: !self.inventory.has(SecretId::AgentKey(state.signer))?,
                route: match on_bundler {
                    false => Route::Direct.to_string(),
                    // The chain doesn't say who bundles for it.
                    true if link.network.bundler.is_none() && state.epoch.is_some() => GATEWAY_ROUTE.into(),
                    true => Route::Bundler.to_string(),
                },
                gateway_url: self.records.gateway_url().await?,
                last_read: Some((
                    Timestamp::now(),
                    policy.map(|policy| policy.summary()).unwrap_or_default(),
                )),
                tripwires: TripwireSettings::for_new_agent()?,
                ..AgentRecord::default()
            };
            let agent = Agent::own(record, link.deployment);
            self.records.add(&agent).await?;
            listed.push(agent.clone());
            found.push(agent);
        }
        let inherited: Vec<_> = found.iter().filter(|agent| agent.owner != owner).cloned().collect();
        self.accounts.follow_owner(&inherited, owner).await?;
        found.iter_mut().for_each(|agent| agent.owner = owner);
        Ok(found)
    }

    pub(crate) async fn remove_agent(&self, name: &str) -> Result<()> {
        let agent = self.records.any_agent(name).await?;
        self.records.check_no_open_order(&agent).await?;
        self.accounts.of(agent.kind).check_may_remove(&agent).await?;
        self.records.journal().await?.remove_agent(agent.id).await?;
        self.roster.write_without(Some(&agent)).await
    }
}
