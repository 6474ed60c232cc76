//! A Nexus account and its sessions in words and figures.

use aegis_nexus::{OtherModule, Remaining, Safety, Session, State};
use alloy::primitives::{Address, U256};
use async_trait::async_trait;

use super::{Nexus, nexus_state};
use crate::accounts::elsewhere::{ONLY_TRANSFERS, Shown};
use crate::agent::Agent;
use crate::error::Result;
use crate::link::Link;
use crate::view::{line, warning};
use crate::{AgentState, AgentView, Allowance, Elsewhere, Holding, SessionView};

#[async_trait]
impl Shown for Nexus {
    const CANNOT: &[&str] = &[
        "It can't be frozen. Stopping it revokes its sessions, for good, and takes your device.",
        "Caps never refill, a token's payees can't be limited, and network fees have no cap.",
        "Your device shows only a hash of each operation.",
        ONLY_TRANSFERS,
    ];

    async fn fill(&self, agent: &Agent, view: &mut AgentView, elsewhere: &mut Elsewhere) -> Result<()> {
        let mut link = self.means.networks.reach(&agent.network).await?;
        let state = nexus_state(agent, &link).await?;
        fill_in(&mut link, &state, view, elsewhere).await
    }
}

async fn fill_in(
    link: &mut Link,
    state: &State,
    view: &mut AgentView,
    elsewhere: &mut Elsewhere,
) -> Result<()> {
    link.learn_assets(state.sessions.iter().flat_map(|session| session.tokens.keys().copied()).collect())
        .await;
    let live: Vec<_> = state.sessions.iter().filter(|session| session.is_live(state.at)).collect();
    let unbounded =
        live.iter().any(|session| session.safety() != Safety::Capped) || has_spending_module(state);
    view.state = match () {
        () if can_spend(state) => AgentState::Active,
        () if state.sessions.is_empty() => AgentState::Revoked,
        () => AgentState::Expired,
    };
    view.summary = Some(match live.as_slice() {
        [] => "No session can spend from it.".into(),
        [_] => "One session can spend from it.".into(),
        all => format!("{} sessions can spend from it.", all.len()),
    });
    view.owner = state.owner.to_string();
    view.details = state.modules.iter().map(|module| line("Session module", module.address())).collect();
    for &(asset, units) in [(Address::ZERO, state.coin)].iter().chain(&state.tokens) {
        let capped = live.iter().any(|session| asset.is_zero() || session.tokens.contains_key(&asset));
        if !units.is_zero() || (capped && !asset.is_zero()) {
            let holding = link.holding_of(asset, Some(units)).await?;
            view.assets.push(Holding { spendable: capped || unbounded, ..holding });
        }
    }
    for session in &state.sessions {
        elsewhere.sessions.push(session_view(link, session, state).await?);
    }
    elsewhere.deposit = Some(link.coin(state.deposit).into());
    elsewhere
        .warnings
        .extend(state.others.iter().map(|module| warning("other_module", module.to_string(), false)));
    Ok(())
}

/// Whether anyone but its owner can move its money.
pub(super) fn can_spend(state: &State) -> bool {
    state.sessions.iter().any(|session| session.is_live(state.at)) || has_spending_module(state)
}

pub(super) fn has_spending_module(state: &State) -> bool {
    state.others.iter().any(|module| !matches!(module, OtherModule::Hook(_)))
}

/// By asset.
pub(super) fn caps_of(session: &Session) -> impl Iterator<Item = (Address, Remaining)> {
    // One wei is how a session is given none.
    let coin = session.native.cap().filter(|coin| coin.cap > U256::ONE).map(|coin| (Address::ZERO, coin));
    session.tokens.clone().into_iter().chain(coin)
}

async fn session_view(link: &mut Link, session: &Session, state: &State) -> Result<SessionView> {
    let mut caps = Vec::new();
    for (asset, remaining) in caps_of(session) {
        let cap = link.amount(asset, remaining.cap).await?;
        caps.push(Allowance { left: cap.asset.amount(remaining.left).into(), cap: cap.into() });
    }
    let key = session.key.map(|key| line("Key", key));
    let targets = session.targets.iter().map(|target| line("May call", target));
    Ok(SessionView {
        id: session.id.to_string(),
        module: session.module.into(),
        live: session.is_live(state.at),
        capped: session.safety() == Safety::Capped,
        summary: session.sentence(link.catalog(), state.at),
        caps,
        details: [line("Session", session.id)].into_iter().chain(key).chain(targets).collect(),
    })
}
