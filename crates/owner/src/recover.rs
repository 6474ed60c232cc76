//! The list of agents: rebuilt from the chain after a lost computer, and pruned of finished ones.

use aegis_policy::{Route, parse_address};
use aegis_store::journal::AgentRecord;
use alloy::primitives::U256;
use jiff::Timestamp;
use uuid::Uuid;

use crate::error::{Result, refuse};
use crate::vault::SecretId;
use crate::{AgentView, Owner};

impl Owner {
    /// Adds each of `owner`'s agents that isn't listed yet, and returns them all. It needs no wallet.
    /// Names aren't on the chain, so new ones are numbered.
    pub async fn recover(&self, network: &str, owner: &str) -> Result<Vec<AgentView>> {
        let (mut link, journal) = (self.link(network).await?, self.journal().await?);
        let (owner, network) = (parse_address(owner, link.catalog())?, link.network.name().to_owned());
        let accounts = if link.missing.is_empty() {
            link.contracts.accounts_of(&link.rpc, owner).await?
        } else {
            Vec::new()
        };
        let (mut listed, mut found) = (journal.all_agents().await?, Vec::new());
        for (&account, state) in accounts.iter().zip(link.states(&accounts, &[]).await?) {
            let state = state.filter(|state| state.owner == owner).ok_or_else(|| link.no_account(account))?;
            if let Some(agent) =
                listed.iter().find(|agent| agent.network == network && agent.account == account)
            {
                found.push(agent.clone());
                continue;
            }
            let policy = link.policy(&state.terms).await.ok();
            let on_bundler = policy.as_ref().is_some_and(|policy| !policy.gas_budget.units.is_zero());
            let mut names = (usize::from(state.number) + 1..).map(|number| format!("agent-{number}"));
            let agent = AgentRecord {
                id: Uuid::new_v4(),
                name: names
                    .find(|name| !listed.iter().any(|agent| agent.name.eq_ignore_ascii_case(name)))
                    .unwrap_or_default(),
                network: network.clone(),
                owner,
                account,
                signer: state.signer,
                own_key: !self.has_secret(SecretId::AgentKey(state.signer))?,
                route: if on_bundler { Route::Bundler } else { Route::Direct }.to_string(),
                gateway_url: self.gateway_url().await?,
                last_read: Some((
                    Timestamp::now(),
                    policy.map(|policy| policy.summary()).unwrap_or_default(),
                )),
                tripwires: crate::TripwireSettings::for_new_agent()?,
                ..AgentRecord::default()
            };
            journal.add_agent(&agent).await?;
            listed.push(agent.clone());
            found.push(agent);
        }
        self.write_roster().await?;
        self.read_agents(&found).await
    }

    /// Takes a revoked, empty agent off the list. Its keys stay on this computer, and `recover` finds it again.
    /// One of another kind can be taken off at any time, and goes on as it was.
    pub async fn remove_agent(&self, name: &str) -> Result<()> {
        let (agent, journal) = (self.any_agent(name).await?, self.journal().await?);
        if journal.open_orders().await?.iter().any(|order| order.agents.contains(&agent.id)) {
            return refuse(
                "unfinished_order",
                format!("{} has an unfinished order. Finish or discard it first.", agent.name),
            );
        }
        if agent.elsewhere.is_none() {
            self.check_ended_and_empty(&agent).await?;
        }
        journal.remove_agent(agent.id).await?;
        self.write_roster_without(Some(&agent)).await
    }

    async fn check_ended_and_empty(&self, agent: &AgentRecord) -> Result<()> {
        let mut link = self.link(&agent.network).await?;
        let mut held = Vec::new();
        let state = match link.state_if_any(agent.account).await? {
            None if agent.last_read.is_some() => return Err(link.no_account(agent.account)),
            state => state,
        };
        let mut balances = vec![(
            alloy::primitives::Address::ZERO,
            Some(link.rpc.holding(agent.account, Default::default()).await?),
        )];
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
                "holds_funds",
                format!("{} still holds {}. Withdraw first.", agent.name, held.join(", ")),
            );
        }
        if state.is_some_and(|state| !state.revoked) {
            return refuse(
                "not_revoked",
                format!("{} could still spend whatever reaches its account. Revoke it first.", agent.name),
            );
        }
        Ok(())
    }
}
