//! Reads accounts' logs into the journal, from where it last got to.

use std::collections::BTreeMap;

use aegis_chain::{Block, Event, Happening};
use aegis_policy::capitalised;
use aegis_store::journal::{ActivityKind, ActivityRecord, AgentRecord, Bookmark};
use futures_util::future::join_all;
use jiff::Timestamp;

use super::words::Deed;
use crate::Owner;
use crate::error::Result;
use crate::link::Link;
use crate::order::MAY_REORG;
use crate::status::by_network;

/// RPCs cap a filter's addresses.
const ACCOUNTS_PER_FILTER: usize = 100;
/// Behind a load balancer, logs may come from a node that is a few blocks behind. So these are read again.
const OVERLAP: u64 = 10;

impl Owner {
    /// Brings one agent's activity up to date, or everyone's. A network that fails holds up no other.
    pub async fn index_activity(&self, agent: Option<&str>) -> Result<()> {
        let mut agents = match agent {
            Some(name) => vec![self.any_agent(name).await?],
            None => self.journal().await?.agents().await?,
        };
        agents.retain(|agent| agent.last_read.is_some() && agent.elsewhere.is_none());
        let networks = by_network(&agents);
        join_all(networks.iter().map(|(network, agents)| self.index_network(network, agents)))
            .await
            .into_iter()
            .collect()
    }

    async fn index_network(&self, network: &str, agents: &[&AgentRecord]) -> Result<()> {
        let mut link = self.reach(network).await?;
        let head = link.rpc.latest_block().await?;
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for &agent in agents {
            groups.entry(agent.indexed_to).or_default().push(agent);
        }
        for (bookmark, group) in groups {
            for agents in group.chunks(ACCOUNTS_PER_FILTER) {
                self.index(&mut link, agents, bookmark, head).await?;
            }
        }
        let journal = self.journal().await?;
        for agent in agents {
            let known = agent.connected_at().map(|_| agent.signer);
            if let Some(key) =
                if known.is_some() { known } else { journal.latest_acting_key(agent.id).await? }
            {
                self.note_connected(agent, key).await?;
            }
        }
        Ok(())
    }

    async fn index(
        &self,
        link: &mut Link,
        agents: &[&AgentRecord],
        mut bookmark: Option<Bookmark>,
        head: Block,
    ) -> Result<()> {
        let (ids, accounts): (Vec<_>, Vec<_>) = agents.iter().map(|agent| (agent.id, agent.account)).unzip();
        let (first, mut undone_from) = match bookmark {
            None => {
                let created = link
                    .states(&accounts, &[])
                    .await?
                    .into_iter()
                    .flatten()
                    .map(|state| state.created_at)
                    .min();
                let Some(created) = created else { return Ok(()) };
                (link.rpc.first_block_since(created, head.number).await?, None)
            }
            // Nothing is new, or this node lags.
            Some(last) if last.hash == head.hash || last.number > head.number => return Ok(()),
            Some(last) if link.rpc.block(last.number).await?.hash == last.hash => {
                (last.number.saturating_sub(OVERLAP), None)
            }
            Some(last) => {
                let safe = last.at.saturating_sub(MAY_REORG).unwrap_or(Timestamp::UNIX_EPOCH);
                let first = link
                    .rpc
                    .first_block_since(safe, last.number)
                    .await?
                    .min(last.number.saturating_sub(OVERLAP));
                (first, Some(first))
            }
        };
        let mut logs = link.rpc.read_logs(accounts, first, head);
        while let Some((happenings, Block { number, hash, at })) = logs.page().await? {
            let mut rows = Vec::new();
            for happening in happenings {
                let agent = agents.iter().find(|agent| agent.account == happening.account);
                let deed = link.deed(&happening.event).await?;
                rows.extend(agent.map(|agent| record(agent, &happening, deed)));
            }
            let end = Bookmark { number, hash, at };
            if !self.journal().await?.advance_index(&ids, (bookmark, end), undone_from.take(), &rows).await? {
                break;
            }
            bookmark = Some(end);
        }
        Ok(())
    }
}

fn record(agent: &AgentRecord, happening: &Happening, deed: Deed) -> ActivityRecord {
    ActivityRecord {
        source: format!("log {} {}", happening.transaction, happening.index),
        agent: Some(agent.id),
        block: Some(happening.block),
        kind: if matches!(happening.event, Event::Acted { .. }) {
            ActivityKind::Action
        } else {
            ActivityKind::Order
        },
        transaction: Some(happening.transaction),
        ..deed.record(&agent.network, happening.at)
    }
}

impl Deed {
    /// As an order of no agent's, from no source yet.
    pub(crate) fn record(self, network: &str, at: Timestamp) -> ActivityRecord {
        ActivityRecord {
            source: String::new(),
            network: network.into(),
            agent: None,
            at,
            block: None,
            kind: ActivityKind::Order,
            what: self.what.into(),
            text: capitalised(&self.text),
            party: self.party,
            amounts: self.amounts,
            transaction: None,
        }
    }
}
