//! Our own accounts as the chain has them now.

mod budgets;
mod connection;

use std::collections::{BTreeMap, BTreeSet};

use aegis_chain::{Contracts, Network, Snapshot, Usage};
use aegis_policy::{Asset, AssetLimits, Limit, Permission, Policy, Recipients, Remainders, Route};
use aegis_store::journal::ListRecord;
use alloy::primitives::{Address, U256};
use futures_util::future::join_all;
use jiff::{SignedDuration, Timestamp};
use uuid::Uuid;

use self::budgets::budgets;
use crate::agent::Agent;
use crate::error::Result;
use crate::inventory::{Inventory, SecretId};
use crate::link::{LOW_OPERATIONS, Link, Runway, listed_assets};
use crate::look::{Look, Looks, Purpose};
use crate::networks::Networks;
use crate::part::part;
use crate::records::{Records, needs_gateway};
use crate::time::DAY;
use crate::tripwires::{TripwireSettings, unwatched_since};
use crate::{
    AgentState, AgentStatus, AgentView, BudgetView, GasMoney, Holding, LastKnown, Membership, OldKey, Quota,
};

pub(crate) const RENEW_WITHIN: SignedDuration = SignedDuration::from_hours(3 * 24);

/// An agent whose account was just read. Agents are answered from it, so it has no payee's name.
#[derive(Debug)]
pub(crate) struct Reading {
    pub(crate) link: Link,
    pub(crate) state: Snapshot,
    pub(crate) policy: Permission,
    pub(crate) view: AgentView,
}

impl Reading {
    pub(crate) fn budgets(&self) -> Vec<BudgetView> {
        budgets(&self.link, &self.state, &self.policy)
    }
}

part! {
    Readings { records: Records, networks: Networks, looks: Looks, inventory: Inventory }
}

impl Readings {
    /// By agent. One that can't be read is unknown.
    pub(crate) async fn read_all(&self, agents: &[&Agent]) -> Result<Vec<(Uuid, AgentStatus)>> {
        let mut networks = BTreeMap::<_, Vec<_>>::new();
        for &agent in agents {
            networks.entry(agent.network.as_str()).or_default().push(agent);
        }
        let reads =
            join_all(networks.iter().map(|(network, agents)| self.read_network(network, agents))).await;
        let views = reads.into_iter().collect::<Result<Vec<_>>>()?.concat();
        let remembered = |(id, view): &(Uuid, AgentStatus)| {
            let known = LastKnown { state: view.state, assets: view.assets.clone(), gas: view.gas.clone()? };
            Some((*id, view.summary.clone()?, serde_json::to_string(&known).ok()))
        };
        // Only a cache: a full disk must not hide what the chain said.
        let _ = self
            .records
            .journal()
            .await?
            .note_reads(&views.iter().filter_map(remembered).collect::<Vec<_>>())
            .await;
        Ok(views)
    }

    /// Fails unless its account can be read.
    pub(crate) async fn read_agent(&self, agent: &Agent) -> Result<Reading> {
        let look = self.looks.look_at(agent).await?;
        let state = look.state(agent.account).cloned().ok_or_else(|| look.link.no_account(agent.account))?;
        self.reading(agent, &look, look.link_to(agent)?, state).await
    }

    /// `state` may be newer than `look`.
    pub(crate) async fn reading(
        &self,
        agent: &Agent,
        look: &Look,
        mut link: Link,
        state: Snapshot,
    ) -> Result<Reading> {
        let (mut view, lists) =
            (self.unread(agent, Some(&link.network)).await?, self.records.journal().await?.lists().await?);
        let policy = link.policy(&state.terms).await?;
        self.fill(&mut view, agent, look, (&state, &policy), &lists).await?;
        Ok(Reading { link, state, policy, view })
    }

    async fn read_network(&self, name: &str, agents: &[&Agent]) -> Result<Vec<(Uuid, AgentStatus)>> {
        let (network, look) =
            (self.networks.get(name).ok(), self.looks.look(name, agents, Purpose::Show).await);
        let mut link = look.as_ref().map(|look| look.link.clone());
        let (mut views, lists) = (Vec::new(), self.records.journal().await?.lists().await?);
        let (mut asks_first, names) = (false, self.records.names(None).await?);
        for agent in agents {
            let mut view = self.unread(agent, network.as_ref()).await?;
            let mut its_budgets = Vec::new();
            let outcome = async {
                let (look, link) =
                    (look.as_ref().map_err(Clone::clone)?, link.as_mut().map_err(|it| it.clone())?);
                match look.state(agent.account) {
                    Some(state) if let Err(taken) = agent.check_is_ours(state) => Err(taken),
                    Some(state) => {
                        let policy = names.on(link.policy(&state.terms).await?);
                        asks_first |= !state.revoked && (needs_gateway(&policy) || agent.is_relayed());
                        self.fill(&mut view, agent, look, (state, &policy), &lists).await?;
                        its_budgets = budgets(link, state, &policy);
                        Ok(())
                    }
                    None if let Err(error) = look.link_to(agent) => Err(error),
                    None if agent.last_read.is_some() => Err(link.no_account(agent.account)),
                    None => {
                        view.state = AgentState::Pending;
                        Ok(())
                    }
                }
            };
            view.problem = outcome.await.err().map(|error| error.message);
            views.push((agent.id, AgentStatus { view, budgets: its_budgets, relayed: agent.is_relayed() }));
        }
        if asks_first {
            self.records.note_need_of_gateway().await;
        }
        Ok(views)
    }

    async fn fill(
        &self,
        view: &mut AgentView,
        agent: &Agent,
        look: &Look,
        (state, policy): (&Snapshot, &Permission),
        lists: &[ListRecord],
    ) -> Result<()> {
        let (link, is_held) = (&look.link, |key| self.inventory.has(SecretId::AgentKey(key)));
        let mut old_keys = Vec::new();
        for &(id, key, gas) in &look.old_keys {
            if id == agent.id && key != state.signer && !gas.is_zero() {
                old_keys.push(OldKey {
                    address: key.to_string(),
                    gas: link.coin(gas).into(),
                    held: is_held(key)?,
                });
            }
        }
        let prices = look.backdrop.prices.as_ref().ok();
        let operations_left = prices.map(|&prices| Runway::new(view.route, state, prices).operations());
        let gas = GasMoney {
            account: link.coin(state.coin()).into(),
            agent_key: link.coin(state.signer_balance).into(),
            agent_key_held: is_held(state.signer)?,
            old_keys,
            deposit: link.coin(state.deposit).into(),
            budget_left: (view.route == Route::Bundler).then(|| link.coin(state.gas_budget_left).into()),
            operations_left,
            low: state_of(state) == AgentState::Active
                && operations_left.is_some_and(|left| left < LOW_OPERATIONS),
        };
        if state.signer != agent.signer {
            view.connection = self.connection_of(&agent.with_key(state.signer, agent.own_key)).await?;
        }
        if let Some(membership) = &mut view.list {
            let list = lists.iter().find(|list| list.name == membership.name);
            membership.current = list.map(|list| state.revoked || follows(policy, list));
        }
        fill_limits(view, link, state, policy);
        (view.gas, view.last_known) = (Some(gas), None);
        Ok(())
    }

    /// What is known of an agent without the chain.
    pub(crate) async fn unread(&self, agent: &Agent, network: Option<&Network>) -> Result<AgentView> {
        let permission_id =
            network.map(|network| Contracts::permission_id(network.chain_id(), agent.account));
        Ok(AgentView {
            name: agent.name.clone(),
            kind: agent.kind,
            elsewhere: None,
            network: agent.network.clone(),
            network_label: network.map_or(&agent.network, |network| &network.label).clone(),
            practice: network.is_some_and(|network| network.practice),
            owner: agent.owner.to_string(),
            account: agent.account.to_string(),
            number: None,
            signer: agent.signer.to_string(),
            permission_id: permission_id.map(|id| id.to_string()).unwrap_or_default(),
            route: agent.route.parse()?,
            state: AgentState::Unknown,
            summary: agent.last_read.as_ref().map(|(_, summary)| summary.clone()),
            details: Vec::new(),
            assets: Vec::new(),
            gas: None,
            resets_at: None,
            expires_at: None,
            expires_soon: false,
            handoff_saved: agent.handoff_saved,
            connection: self.connection_of(agent).await?,
            list: agent.list.clone().map(|name| Membership { name, current: None }),
            note: agent.note.clone(),
            tripwires: TripwireSettings::of(agent)?.into(),
            unwatched_since: unwatched_since(agent).map(|at| at.to_string()),
            read_at: agent.last_read.as_ref().map(|(at, _)| at.to_string()),
            problem: None,
            last_known: agent.last_known.as_deref().and_then(|known| serde_json::from_str(known).ok()),
        })
    }
}

fn fill_limits(view: &mut AgentView, link: &Link, state: &Snapshot, policy: &Permission) {
    view.state = state_of(state);
    let active = view.state == AgentState::Active;
    let remainders = Remainders::new(policy, &state.budgets_spent);
    let holding = |asset: &Asset, limits: Option<&AssetLimits>| Holding {
        symbol: asset.symbol.clone(),
        address: asset.address.to_string(),
        decimals: asset.decimals,
        balance: state
            .balances
            .get(&asset.address)
            .copied()
            .flatten()
            .map(|units| asset.amount(units).into()),
        quota: limits
            .zip(state.usage.get(&asset.address))
            .filter(|_| !state.revoked)
            .map(|(limits, usage)| quota(limits, usage, remainders.today(limits, state.at))),
        spendable: active && limits.is_some_and(AssetLimits::can_leave),
    };
    let listed = policy.assets.iter().map(|limits| holding(&limits.asset, Some(limits)));
    let also_held = listed_assets(link.catalog()).filter(|asset| {
        !state.usage.contains_key(&asset.address)
            && state.balances.get(&asset.address).is_some_and(|held| *held != Some(U256::ZERO))
    });
    view.assets = listed.chain(also_held.map(|asset| holding(asset, None))).collect();
    view.unwatched_since.take_if(|_| state.revoked);
    view.number = Some(u32::from(state.number) + 1);
    view.signer = state.signer.to_string();
    view.permission_id = state.permission_id.to_string();
    view.summary = Some(policy.summary());
    view.details = policy.details();
    let now = link.now_after(state);
    view.resets_at =
        Timestamp::from_second((now.as_second() / DAY + 1) * DAY).ok().map(|midnight| midnight.to_string());
    view.expires_at = policy.expires().then(|| policy.valid_until.to_string());
    view.expires_soon = active && policy.valid_until.duration_since(now) < RENEW_WITHIN;
    view.read_at = Some(Timestamp::now().to_string());
}

pub(crate) fn state_of(state: &Snapshot) -> AgentState {
    if state.revoked {
        AgentState::Revoked
    } else if state.frozen {
        AgentState::Frozen
    } else if state.expired() {
        AgentState::Expired
    } else {
        AgentState::Active
    }
}

fn quota(limits: &AssetLimits, usage: &Usage, in_budgets: Limit<U256>) -> Quota {
    let money = |limit: Limit<U256>| limit.cap().map(|units| limits.asset.amount(units).into());
    let left_in_total = limits.total.map(|cap| cap.saturating_sub(usage.total));
    Quota {
        max_per_tx: money(limits.per_tx),
        max_daily: money(limits.daily),
        spent_today: limits.asset.amount(usage.today).into(),
        left_today: money(usage.left_of(limits).min(in_budgets)),
        left_in_total: money(left_in_total),
        transactions_left_today: limits.tx_count.cap().map(|cap| cap.saturating_sub(usage.count_today)),
    }
}

/// Whether an order would have nothing to change, as for an agent that may not pay at all.
fn follows(policy: &Policy, list: &ListRecord) -> bool {
    let same = |addresses: &[Address]| BTreeSet::from_iter(addresses) == BTreeSet::from_iter(&list.addresses);
    !policy.actions.contains(&aegis_policy::Action::Transfer)
        || matches!(&policy.recipients, Recipients::Only(now) if same(now))
}
