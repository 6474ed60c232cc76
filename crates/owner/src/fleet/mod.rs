//! The list of agents, of every kind: how each is doing, and who is on it.

mod groups;
mod membership;
mod upgrades;

use crate::accounts::Accounts;
use crate::books::Books;
use crate::error::Result;
use crate::inventory::Inventory;
use crate::look::Looks;
use crate::networks::Networks;
use crate::part::part;
use crate::readings::Readings;
use crate::records::Records;
use crate::roster::Roster;
use crate::{AgentStatus, AgentView, Diagnosis, Session};

part! {
    Fleet { records: Records, networks: Networks, inventory: Inventory, roster: Roster, readings: Readings, accounts: Accounts, books: Books, looks: Looks }
}

impl Fleet {
    pub(crate) async fn agents(&self) -> Result<Vec<AgentView>> {
        self.accounts.read(&self.records.all_agents().await?).await
    }

    pub(crate) async fn agent_status(&self, name: &str) -> Result<Vec<AgentView>> {
        self.accounts.read(&[self.records.any_agent(name).await?]).await
    }

    pub(crate) async fn statuses(&self, name: Option<&str>) -> Result<Vec<AgentStatus>> {
        let agents = match name {
            Some(name) => vec![self.records.any_agent(name).await?],
            None => self.records.all_agents().await?,
        };
        self.accounts.statuses(&agents).await
    }

    pub(crate) async fn unwatched_agents(&self) -> Result<Vec<AgentView>> {
        let mut views = Vec::new();
        for agent in self.records.own_agents().await?.iter().filter(|agent| agent.tripwires.is_some()) {
            views.push(self.readings.unread(agent, None).await?);
        }
        views.retain(|view| view.unwatched_since.is_some());
        Ok(views)
    }

    pub(crate) async fn doctor(&self, agent: &str, session: &Session) -> Result<Diagnosis> {
        let agent = self.records.any_agent(agent).await?;
        // A failure here only leaves the agent's first action unnoticed.
        let _ = self.books.catch_up(Some(&agent.name), false).await;
        let agent = self.records.any_agent(&agent.name).await?;
        let mut diagnosis = self.accounts.of(agent.kind).diagnose(&agent, session).await?;
        // It only ever warns, so failing to read it mustn't hide the rest.
        diagnosis.checks.extend(Box::pin(self.contracts_symptom(&agent)).await.unwrap_or_default());
        Ok(diagnosis)
    }
}
