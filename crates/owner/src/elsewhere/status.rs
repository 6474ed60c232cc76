//! An agent of another kind, in the same view as our own.

use aegis_store::journal::AgentRecord;
use alloy::primitives::Address;
use jiff::Timestamp;

use super::{Details, Other, hosted_view, nexus_view, policy_file};
use crate::error::{Error, Result};
use crate::link::Link;
use crate::{AgentKind, AgentState, AgentView, Elsewhere, Holding, Owner};

const NOT_WATCHED: &str = "This app lists none of its actions, and has no tripwires, holds or doctor for it.";

impl Owner {
    /// One that can't be read is unknown, with its limits as they were last read.
    pub(crate) async fn read_other(&self, agent: &AgentRecord) -> Result<AgentView> {
        let other =
            Other::of(agent)?.ok_or_else(|| Error::new("other_kind", "This agent is of our own kind."))?;
        let shown = |address: Address| if address.is_zero() { String::new() } else { address.to_string() };
        let mut view = AgentView {
            kind: other.kind(),
            owner: shown(agent.owner),
            account: shown(agent.account),
            signer: shown(agent.signer),
            permission_id: String::new(),
            ..self.unread(agent, self.network(&agent.network).ok().as_ref()).await?
        };
        let cannot = cannot(other.kind()).iter().chain([&NOT_WATCHED]).map(|&limit| limit.into()).collect();
        let mut elsewhere = Elsewhere { cannot, ..Elsewhere::default() };
        if agent.last_read.is_none() {
            view.state = AgentState::Pending;
        } else if let Err(error) = Box::pin(self.fill_other(&other, &mut view, &mut elsewhere)).await {
            (view.state, view.problem) = (AgentState::Unknown, Some(error.message));
        } else {
            view.read_at = Some(Timestamp::now().to_string());
            let read = [(agent.id, view.summary.clone().unwrap_or_default(), None)];
            // Only a cache: a full disk must not hide what was read.
            let _ = self.journal().await?.note_reads(&read).await;
        }
        Ok(AgentView { elsewhere: Some(elsewhere), ..view })
    }

    async fn fill_other(&self, other: &Other, view: &mut AgentView, elsewhere: &mut Elsewhere) -> Result<()> {
        if let Details::Chaingpt { path, seen } = &other.details {
            return policy_file::fill(path, seen, view, elsewhere);
        }
        let mut link = self.reach(&other.network).await?;
        if let Details::Hosted(hosted) = &other.details {
            let state = other.hosted_state(&link, &[]).await?;
            hosted_view::fill(&mut link, hosted, &state, view, elsewhere).await
        } else {
            let state = other.nexus_state(&link).await?;
            nexus_view::fill(&mut link, &state, view, elsewhere).await
        }
    }
}

impl Link {
    /// With no quota yet. A token that won't say what it is comes in base units.
    pub(super) async fn holding_of(
        &mut self,
        asset: Address,
        units: Option<alloy::primitives::U256>,
    ) -> Result<Holding> {
        let amount = self.amount(asset, units.unwrap_or_default()).await?;
        Ok(Holding {
            symbol: amount.asset.symbol.clone(),
            address: asset.to_string(),
            decimals: amount.asset.decimals,
            balance: units.map(|_| amount.into()),
            quota: None,
            spendable: false,
        })
    }
}

fn cannot(kind: AgentKind) -> &'static [&'static str] {
    match kind {
        AgentKind::Hosted => &[
            hosted_view::UNTRIED,
            "It can't be frozen. Stopping it is a revocation, for good, and takes the service's help.",
            "The service grants its permissions, and can grant more. Its limits can't be changed from here.",
            "Your device can't show a deposit or a sweep in words.",
        ],
        AgentKind::Nexus => &[
            "It can't be frozen. Stopping it revokes its sessions, for good, and takes your device.",
            "Caps never refill, a token's payees can't be limited, and network fees have no cap.",
            "Your device shows only a hash of each operation.",
        ],
        _ => &[
            "The agent's own software enforces this file, not the chain. An agent that can run commands, or whoever has its key, can ignore it.",
            "This app can't see, fund or empty its wallet.",
        ],
    }
}
