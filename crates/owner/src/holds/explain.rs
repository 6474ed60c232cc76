//! Says in plain words whether an agent's request would pass, and which rule stops it.

use std::path::Path;

use aegis_chain::{LaterRule, Rule, Ruling, Snapshot, Verdict};
use aegis_codes::Code;
use aegis_policy::{ActionRequest, Amount, MAX_FILE_BYTES, Permission, Route};
use aegis_store::private_file;
use alloy::eips::BlockId;
use alloy::primitives::U256;

use super::Holds;
use super::later_rules::later_reason;
use crate::Explanation;
use crate::agent::Agent;
use crate::error::{Result, refuse};
use crate::link::Link;

impl Holds {
    pub(crate) async fn explain(&self, agent: &str, request_file: &Path) -> Result<Explanation> {
        let (agent, request) =
            (self.records.own_agent(agent).await?, ActionRequest::parse(&read_request(request_file)?)?);
        let mut link = self.networks.link_to(&agent).await?;
        let state = link.state(agent.account).await?;
        let verdict = judge(&link, &agent, &state, &request, BlockId::latest()).await?;
        let permission = self.records.names(None).await?.on(link.policy(&state.terms).await?);
        Ok(explanation(&mut link, &verdict, &permission, request.calls.len()).await)
    }
}

pub(crate) async fn judge(
    link: &Link,
    agent: &Agent,
    state: &Snapshot,
    request: &ActionRequest,
    block: BlockId,
) -> Result<Ruling> {
    if (request.chain_id, request.account) != (link.network.chain_id(), agent.account) {
        return refuse(
            Code::OtherAccount,
            format!(
                "This request is for {} on chain {}, but {}'s account is {} on chain {}.",
                request.account,
                request.chain_id,
                agent.name,
                agent.account,
                link.network.chain_id()
            ),
        );
    }
    let mut ruling = link.rpc.ruling(request, block).await?;
    if let (Some(rule), Rule::None) = (validation_refusal(request, state), ruling.rule) {
        ruling.verdict.rule = rule;
    }
    Ok(ruling)
}

pub(crate) fn read_request(path: &Path) -> Result<Vec<u8>> {
    Ok(private_file::read(path, MAX_FILE_BYTES as u64)?)
}

/// For text that is kept, or shown unasked. The target may be the agent's own contract, so its words are left out.
pub(crate) async fn own_explanation(
    link: &mut Link,
    ruling: &Ruling,
    permission: &Permission,
    calls: usize,
) -> Explanation {
    let mut ruling = ruling.clone();
    ruling.verdict.target_said = "its target refuses it".into();
    explanation(link, &ruling, permission, calls).await
}

/// What stops a UserOperation before its calls are looked at.
fn validation_refusal(request: &ActionRequest, state: &Snapshot) -> Option<Rule> {
    if request.uses_paymaster {
        return Some(Rule::PaymasterRefused);
    }
    (request.route == Some(Route::Bundler) && state.gas_budget_left.is_zero()).then_some(Rule::GasBudget)
}

pub(crate) async fn explanation(
    link: &mut Link,
    verdict: &Ruling,
    permission: &Permission,
    calls: usize,
) -> Explanation {
    // A budget's asset may be dollars, which no token can be asked about.
    let is_over_budget = matches!(verdict.later_rule, Some(LaterRule::OverBudget(_)));
    let asset = if is_over_budget { None } else { link.asset(verdict.asset).await.ok() };
    let is_about_amounts = matches!(
        verdict.rule,
        Rule::PerTxCap
            | Rule::DailyCap
            | Rule::LifetimeCap
            | Rule::NeedsApproval
            | Rule::PriceFloor
            | Rule::ExcessOutflow
    );
    let amount = |units| asset.as_ref().filter(|_| is_about_amounts).map(|asset| asset.amount(units));
    let in_words = |units: U256| amount(units).as_ref().map_or_else(|| units.to_string(), Amount::to_string);
    let name = match &asset {
        Some(asset) if !link.catalog().looked_up.contains(asset) => asset.symbol.clone(),
        _ => format!("the token {}", verdict.asset),
    };

    let allowed = verdict.rule == Rule::None;
    let (rule, mut message, amounts) = match later_reason(verdict, permission, &name) {
        Some(later) => (later.rule.into(), later.reason, later.amounts),
        None => (
            snake_case(&format!("{:?}", verdict.rule)),
            reason(verdict, &name, &in_words(verdict.attempted), &in_words(verdict.allowed)),
            amount(verdict.attempted).map(Into::into).zip(amount(verdict.allowed).map(Into::into)),
        ),
    };
    let (attempted, limit) = amounts.unzip();
    if !allowed {
        let place = if calls > 1 {
            format!(" at call {} of {calls}", verdict.call.saturating_add(1))
        } else {
            String::new()
        };
        message = format!("Denied{place}: {message}");
    }
    if let Some(at) = verdict.retry_at {
        let event = match verdict.rule {
            Rule::OutsideHours => "Its hours next begin",
            Rule::FeedUnusable => "Prices count again",
            _ => "The quota resets",
        };
        message = format!("{message} {event} at {}.", at.strftime("%H:%M UTC on %-d %B %Y"));
    }
    Explanation {
        allowed,
        rule: (!allowed).then_some(rule),
        message,
        attempted,
        limit,
        resets_at: verdict.retry_at.map(|at| at.to_string()),
    }
}

fn reason(verdict: &Verdict, asset: &str, attempted: &str, allowed: &str) -> String {
    let party = verdict.party;
    match verdict.rule {
        Rule::None => "Allowed: the account would execute this now.".into(),
        Rule::NotAgent => "only the agent's key may act.".into(),
        Rule::Reentered => "a call tried to act through the account again from within.".into(),
        Rule::Revoked => "the permission is revoked, for good.".into(),
        Rule::Frozen => "the agent is frozen.".into(),
        Rule::Expired => "the permission has expired.".into(),
        Rule::OutsideHours => "this is outside the agent's active hours.".into(),
        Rule::BadBatch => "the batch is empty, malformed or too long.".into(),
        Rule::BadEnvelope => "the request names another permission than this account's.".into(),
        Rule::ForbiddenTarget => format!("an agent may never call {party}."),
        Rule::UnknownCall => {
            "the account doesn't recognise this call, and what it doesn't recognise it denies.".into()
        }
        Rule::UnexpectedValue => "this call can't carry the network's coin, or not that amount of it.".into(),
        Rule::ActionNotAllowed => "the permission doesn't include this kind of action.".into(),
        Rule::VenueNotListed => format!("{party} isn't one of the agent's venues."),
        Rule::UnpairedApproval => {
            "an approval must be followed, in the same batch, by a call that spends exactly its amount."
                .into()
        }
        Rule::MissingApproval => {
            format!("the call needs an approval of {asset} just before it, for exactly its amount.")
        }
        Rule::RecipientNotSelf => format!("the proceeds must return to the account, not go to {party}."),
        Rule::PositionNotOwned => "the position isn't the account's own.".into(),
        Rule::PaymasterRefused => "the account takes no paymaster.".into(),
        Rule::AssetNotListed => {
            format!("the permission has no limits for {asset}, so it can't be spent or bought.")
        }
        Rule::RecipientNotAllowed => format!("{party} isn't one of the agent's recipients."),
        Rule::PerTxCap => format!("it would spend {attempted}, and the cap per transaction is {allowed}."),
        Rule::DailyCap => format!("it would spend {attempted}, and {allowed} is left of today's cap."),
        Rule::CountCap => {
            format!("it counts as {attempted} of today's {asset} transactions, and {allowed} are left.")
        }
        Rule::LifetimeCap => {
            format!("it would spend {attempted}, and {allowed} is left of the lifetime cap.")
        }
        Rule::NeedsApproval => format!("spending {attempted} with {party} waits for the owner's approval."),
        Rule::GasBudget => "nothing is left of the gas budget, which the bundler route needs.".into(),
        Rule::FeedUnusable => {
            format!("the price feed for {asset} is missing or stale, so the price floor can't be kept.")
        }
        Rule::PoolPrice => format!("the price in the pool {party} is too far from the feeds' price."),
        Rule::PriceFloor => format!("the trade would bring {attempted}, and the price floor is {allowed}."),
        Rule::ExcessOutflow => {
            format!("{attempted} would leave the account, but the call declares only {allowed}.")
        }
        Rule::BalanceUnreadable => format!("the account's balance of {asset} can't be read."),
        Rule::CallFailed => {
            format!("it is within the limits, but the call itself fails: {}.", verdict.target_said)
        }
        Rule::__Invalid => "the account names a rule that this app doesn't know.".into(),
    }
}

fn snake_case(name: &str) -> String {
    let mut code = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && !code.is_empty() {
            code.push('_');
        }
        code.push(letter.to_ascii_lowercase());
    }
    code
}
