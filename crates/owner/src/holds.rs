//! Actions that wait for the owner. The account decodes each; the agent's own words are never shown.

use std::path::Path;

use aegis_chain::Rule;
use aegis_store::journal::{AgentRecord, HoldRecord, HoldState};
use jiff::Timestamp;
use uuid::Uuid;

use crate::error::{Error, Result, refuse};
use crate::explain::{explanation, read_request};
use crate::link::learn_token;
use crate::{HoldView, Owner};

const ID_CHARS: usize = 8;

impl Owner {
    /// Files an agent's request, if the owner's approval is the first thing that it lacks.
    pub async fn add_hold(&self, request_file: &Path) -> Result<HoldView> {
        let (request, journal) = (read_request(request_file)?, self.journal().await?);
        let is_its_agent = |agent: &AgentRecord| {
            agent.account == request.account
                && self.network(&agent.network).is_ok_and(|network| network.chain_id() == request.chain_id)
        };
        let agent = journal.agents().await?.into_iter().find(is_its_agent).ok_or_else(|| {
            Error::new(
                "unknown_agent",
                format!("This request is for {}, which is no agent's account.", request.account),
            )
        })?;
        let (mut link, verdict, calls) = self.judge(&agent, &request).await?;
        if verdict.rule != Rule::NeedsApproval {
            let why = explanation(&mut link, &verdict, calls).await.message;
            return refuse("not_a_hold", format!("This request doesn't wait for approval. {why}"));
        }
        let asked = (agent.id, verdict.asset, verdict.attempted, verdict.party);
        let waiting = journal.waiting_holds().await?;
        if let Some(hold) =
            waiting.iter().find(|hold| (hold.agent, hold.asset, hold.amount, hold.party) == asked)
        {
            return self.hold_view(hold).await;
        }
        let hold = HoldRecord {
            id: Uuid::new_v4().to_string().chars().take(ID_CHARS).collect(),
            agent: agent.id,
            asset: verdict.asset,
            amount: verdict.attempted,
            party: verdict.party,
            filed_at: Timestamp::now(),
        };
        journal.add_hold(&hold).await?;
        self.hold_view(&hold).await
    }

    /// Oldest first.
    pub async fn holds(&self) -> Result<Vec<HoldView>> {
        let mut views = Vec::new();
        for hold in self.journal().await?.waiting_holds().await? {
            views.push(self.hold_view(&hold).await?);
        }
        Ok(views)
    }

    /// Nothing is signed: without an approval the account goes on denying it.
    pub async fn reject_hold(&self, id: &str) -> Result<HoldView> {
        let (hold, _) = self.hold(id).await?;
        self.journal().await?.settle_hold(&hold.id, HoldState::Rejected).await?;
        self.hold_view(&hold).await
    }

    pub(crate) async fn hold(&self, id: &str) -> Result<(HoldRecord, AgentRecord)> {
        let hold = self.journal().await?.waiting_holds().await?.into_iter().find(|hold| hold.id == id.trim());
        let hold = hold.ok_or_else(unknown_hold)?;
        let agent = self.agents_by_id(&[hold.agent]).await?.pop().ok_or_else(unknown_hold)?;
        Ok((hold, agent))
    }

    async fn hold_view(&self, hold: &HoldRecord) -> Result<HoldView> {
        let agent = self.agents_by_id(&[hold.agent]).await?.pop().ok_or_else(unknown_hold)?;
        let mut network = self.network(&agent.network)?;
        let rpc = network.rpc()?;
        Ok(HoldView {
            id: hold.id.clone(),
            agent: agent.name,
            amount: learn_token(&mut network, &rpc, hold.asset).await?.amount(hold.amount).into(),
            to: hold.party.to_string(),
            filed_at: hold.filed_at.to_string(),
        })
    }
}

fn unknown_hold() -> Error {
    Error::new("unknown_hold", "No hold with that id is waiting.")
}
