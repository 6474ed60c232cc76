//! A hosted account in words and figures.

use aegis_hosted::{AssetLimits, State};
use aegis_policy::Limit;
use alloy::primitives::U256;
use async_trait::async_trait;

use super::{Hosted, HostedDetails, hosted_state};
use crate::accounts::elsewhere::{ONLY_TRANSFERS, Shown};
use crate::agent::Agent;
use crate::error::Result;
use crate::link::Link;
use crate::view::{line, warning};
use crate::{AgentState, AgentView, Elsewhere, Quota};

pub(super) const UNTRIED: &str =
    "This app has never been tried against the live hosted service, only against a stand-in.";

#[async_trait]
impl Shown for Hosted {
    const CANNOT: &[&str] = &[
        UNTRIED,
        "It can't be frozen. Stopping it is a revocation, for good, and takes the service's help.",
        "The service grants its permissions, and can grant more. Its limits can't be changed from here.",
        "Your device can't show a deposit or a sweep in words.",
        ONLY_TRANSFERS,
    ];

    async fn fill(&self, agent: &Agent, view: &mut AgentView, elsewhere: &mut Elsewhere) -> Result<()> {
        let mut link = self.means.networks.reach(&agent.network).await?;
        let state = hosted_state(agent, &link, &[]).await?;
        fill_in(&mut link, &agent.details()?, &state, view, elsewhere).await
    }
}

async fn fill_in(
    link: &mut Link,
    hosted: &HostedDetails,
    state: &State,
    view: &mut AgentView,
    elsewhere: &mut Elsewhere,
) -> Result<()> {
    let permission = state.permission;
    view.state = match (state.live.is_empty(), permission.revoked, state.active) {
        (true, true, _) => AgentState::Revoked,
        (true, false, _) => AgentState::Expired,
        (false, _, false) => AgentState::Frozen,
        (false, _, true) => AgentState::Active,
    };
    let in_force = view.state == AgentState::Active && !permission.revoked && !permission.expired;
    for (&asset, &units) in &state.balances {
        let limits = state.limits.iter().find(|limits| limits.asset == asset).filter(|_| !permission.revoked);
        if limits.is_some() || units != Some(U256::ZERO) {
            let mut holding = link.holding_of(asset, units).await?;
            if let Some(limits) = limits {
                (holding.quota, holding.spendable) = (Some(quota(link, limits).await?), in_force);
            }
            view.assets.push(holding);
        }
    }
    view.summary = Some(limits_sentence(link, state).await?);
    view.details = state.recipients.iter().map(|recipient| line("Recipient", recipient)).collect();
    view.details.push(line("Service", &hosted.api_url));
    view.details.push(line("On the agent key", link.coin(state.signer_balance)));
    (view.signer, view.permission_id) = (state.signer.to_string(), permission.id.to_string());
    view.expires_at = permission.until.cap().map(|until| until.to_string());
    elsewhere.deposit = Some(link.coin(state.deposit).into());
    for other in state.live.iter().filter(|other| other.id != permission.id) {
        let message = format!(
            "It has another permission, {}, whose limits aren't shown. Revoking ends that too.",
            other.id
        );
        elsewhere.warnings.push(warning("other_permission", message, false));
    }
    Ok(())
}

pub(super) async fn limits_sentence(link: &mut Link, state: &State) -> Result<String> {
    let mut caps = Vec::new();
    for limits in &state.limits {
        let asset = link.amount(limits.asset, U256::ZERO).await?.asset;
        let cap = |cap: Limit<U256>, when| cap.cap().map(|units| format!("{} {when}", asset.amount(units)));
        let both: Vec<_> =
            [cap(limits.per_tx, "at a time"), cap(limits.daily, "a day")].into_iter().flatten().collect();
        caps.push(if both.is_empty() {
            format!("any amount of {}", asset.symbol)
        } else {
            format!("up to {}", both.join(" and "))
        });
    }
    let whom = match state.recipients.len() {
        0 => "anyone".into(),
        1 => "1 address".into(),
        count => format!("{count} addresses"),
    };
    let until =
        state.permission.until.cap().map(|until| until.strftime("until %-d %B %Y, %H:%M UTC").to_string());
    // Whether unlisted assets may leave is the service's setting, which the chain has no view of.
    let caps = if caps.is_empty() { "with no cap that this app can read".into() } else { caps.join("; ") };
    Ok(format!("Can spend {caps}, to {whom}, {}.", until.as_deref().unwrap_or("with no expiry")))
}

async fn quota(link: &mut Link, limits: &AssetLimits) -> Result<Quota> {
    let spent = link.amount(limits.asset, limits.spent_today).await?;
    let money = |limit: Limit<U256>| limit.cap().map(|units| spent.asset.amount(units).into());
    Ok(Quota {
        max_per_tx: money(limits.per_tx),
        max_daily: money(limits.daily),
        left_today: money(limits.daily.map(|cap| cap.saturating_sub(limits.spent_today))),
        left_in_total: None,
        transactions_left_today: limits.count.cap().map(|cap| cap.saturating_sub(limits.count_today)),
        spent_today: spent.into(),
    })
}
