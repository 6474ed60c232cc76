//! Agents as the chain has them now.

use std::collections::{BTreeMap, HashMap};

use aegis_chain::{AccountState, Contracts, Usage};
use aegis_policy::{Asset, AssetLimits, Limit, Route};
use aegis_store::journal::AgentRecord;
use alloy::primitives::{Address, U256};
use futures_util::future::join_all;
use jiff::{SignedDuration, Timestamp};
use uuid::Uuid;

use crate::error::Result;
use crate::link::{Link, listed_assets};
use crate::vault::SecretId;
use crate::{AgentState, AgentView, GasMoney, Holding, OldKey, Owner, Quota, Tripwires};

const UNWATCHED_AFTER: SignedDuration = SignedDuration::from_mins(1);
const DAY: i64 = 86_400;

impl Owner {
    /// Oldest first. An agent that can't be read is listed as unknown.
    pub async fn agents(&self) -> Result<Vec<AgentView>> {
        self.read_agents(&self.journal().await?.agents().await?).await
    }

    pub async fn agent_status(&self, name: &str) -> Result<Vec<AgentView>> {
        self.read_agents(&[self.agent(name).await?]).await
    }

    pub(crate) async fn read_agents(&self, agents: &[AgentRecord]) -> Result<Vec<AgentView>> {
        let mut by_network = BTreeMap::<_, Vec<_>>::new();
        for agent in agents {
            by_network.entry(&agent.network).or_default().push(agent);
        }
        let mut views = HashMap::new();
        for read in
            join_all(by_network.iter().map(|(network, agents)| self.read_network(network, agents))).await
        {
            views.extend(read?);
        }
        let read = views.iter().filter(|(_, view)| view.gas.is_some());
        let summaries: Vec<_> = read.filter_map(|(&id, view)| Some((id, view.summary.clone()?))).collect();
        // Only a cache: a full disk must not hide what the chain said.
        let _ = self.journal().await?.note_reads(&summaries).await;
        Ok(agents.iter().filter_map(|agent| views.remove(&agent.id)).collect())
    }

    async fn read_network(&self, network: &str, agents: &[&AgentRecord]) -> Result<Vec<(Uuid, AgentView)>> {
        let accounts: Vec<_> = agents.iter().map(|agent| agent.account).collect();
        let mut read: Result<_> = async {
            let link = self.link(network).await?;
            let states = link.states(&accounts, &[]).await?;
            Ok((link, states))
        }
        .await;
        let mut views = Vec::new();
        for (index, agent) in agents.iter().enumerate() {
            let mut view = self.unread(agent)?;
            let outcome = match &mut read {
                Err(error) => Err(error.clone()),
                Ok((link, states)) => match states.get(index).and_then(Option::as_ref) {
                    Some(state) => self.fill(&mut view, agent, link, state).await,
                    None if agent.last_read.is_some() => Err(link.no_account(agent.account)),
                    None => {
                        view.state = AgentState::Pending;
                        Ok(())
                    }
                },
            };
            view.problem = outcome.err().map(|error| error.message);
            views.push((agent.id, view));
        }
        Ok(views)
    }

    async fn fill(
        &self,
        view: &mut AgentView,
        agent: &AgentRecord,
        link: &mut Link,
        state: &AccountState,
    ) -> Result<()> {
        let is_held = |key| self.has_secret(SecretId::AgentKey(key));
        let mut old_keys = Vec::new();
        for key in
            self.journal().await?.old_keys(agent.id).await?.into_iter().filter(|key| *key != state.signer)
        {
            let gas = link.rpc.holding(key, Address::ZERO).await?;
            if !gas.is_zero() {
                old_keys.push(OldKey {
                    address: key.to_string(),
                    gas: link.coin(gas).into(),
                    held: is_held(key)?,
                });
            }
        }
        let gas = GasMoney {
            agent_key: link.coin(state.signer_balance).into(),
            agent_key_held: is_held(state.signer)?,
            old_keys,
            deposit: link.coin(state.deposit).into(),
            budget_left: (view.route == Route::Bundler).then(|| link.coin(state.gas_budget_left).into()),
        };
        fill_limits(view, link, state).await?;
        view.gas = Some(gas);
        Ok(())
    }

    /// What is known of an agent without the chain.
    fn unread(&self, agent: &AgentRecord) -> Result<AgentView> {
        let network = self.network(&agent.network).ok();
        let permission_id =
            network.as_ref().map(|network| Contracts::permission_id(network.chain_id(), agent.account));
        Ok(AgentView {
            name: agent.name.clone(),
            network: agent.network.clone(),
            network_label: network.as_ref().map_or(&agent.network, |network| &network.label).clone(),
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
            handoff_saved: agent.handoff_saved,
            note: agent.note.clone(),
            tripwires: Tripwires::of(agent)?,
            unwatched_since: agent
                .watched_at
                .filter(|at| {
                    agent.tripwires.is_some() && Timestamp::now().duration_since(*at) > UNWATCHED_AFTER
                })
                .map(|at| at.to_string()),
            read_at: agent.last_read.as_ref().map(|(at, _)| at.to_string()),
            problem: None,
        })
    }
}

async fn fill_limits(view: &mut AgentView, link: &mut Link, state: &AccountState) -> Result<()> {
    let policy = link.policy(&state.terms).await?;
    let holding = |asset: &Asset, quota| Holding {
        symbol: asset.symbol.clone(),
        address: asset.address.to_string(),
        decimals: asset.decimals,
        balance: state
            .balances
            .get(&asset.address)
            .copied()
            .flatten()
            .map(|units| asset.amount(units).into()),
        quota,
    };
    let spendable = policy.assets.iter().map(|limits| {
        holding(
            &limits.asset,
            state
                .usage
                .get(&limits.asset.address)
                .filter(|_| !state.revoked)
                .map(|usage| quota(limits, usage)),
        )
    });
    let also_held = listed_assets(link.catalog()).filter(|asset| {
        !state.usage.contains_key(&asset.address)
            && state.balances.get(&asset.address) != Some(&Some(U256::ZERO))
    });
    view.assets = spendable.chain(also_held.map(|asset| holding(asset, None))).collect();
    view.state = state_of(state);
    view.number = Some(u32::from(state.number) + 1);
    view.signer = state.signer.to_string();
    view.permission_id = state.permission_id.to_string();
    view.summary = Some(policy.summary());
    view.details = policy.details();
    // A chain that makes blocks only on demand may last have made one yesterday.
    let today = state.at.max(Timestamp::now()).as_second() / DAY;
    view.resets_at = Timestamp::from_second((today + 1) * DAY).ok().map(|midnight| midnight.to_string());
    view.read_at = Some(Timestamp::now().to_string());
    Ok(())
}

pub(crate) fn state_of(state: &AccountState) -> AgentState {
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

fn quota(limits: &AssetLimits, usage: &Usage) -> Quota {
    let money = |limit: Limit<U256>| limit.cap().map(|units| limits.asset.amount(units).into());
    let left_in_total = limits.total.map(|cap| cap.saturating_sub(usage.total));
    Quota {
        max_per_tx: money(limits.per_tx),
        max_daily: money(limits.daily),
        spent_today: limits.asset.amount(usage.today).into(),
        left_today: money(limits.daily.map(|cap| cap.saturating_sub(usage.today)).min(left_in_total)),
        left_in_total: money(left_in_total),
        transactions_left_today: limits.tx_count.cap().map(|cap| cap.saturating_sub(usage.count_today)),
    }
}
