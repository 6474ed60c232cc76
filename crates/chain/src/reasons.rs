//! An account's verdict in plain words, for its owner and its agent alike.

use aegis_policy::{Catalog, Feed, Period, Permission};
use alloy::primitives::U256;

use crate::{LaterRule, Rule, Ruling, Verdict};

/// In base units, and in words.
type Quantity = (U256, String);

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reason {
    /// In snake case. `None` if the action is allowed.
    pub rule: Option<String>,
    pub message: String,
    /// What was attempted, and what is allowed.
    pub amounts: Option<(Quantity, Quantity)>,
}

impl Ruling {
    /// Whether its asset may be dollars, which no token can be asked about.
    pub fn is_over_budget(&self) -> bool {
        matches!(self.later_rule, Some(LaterRule::OverBudget(_)))
    }

    /// For a request of so many `calls`. An asset that the catalog lacks comes in base units.
    pub fn in_words(&self, catalog: &Catalog, permission: &Permission, calls: usize) -> Reason {
        let asset = catalog.asset(self.asset);
        let name = match asset {
            Some(asset) if !catalog.looked_up.contains(asset) => asset.symbol.clone(),
            _ => format!("the token {}", self.asset),
        };
        let mut reason = self.later_reason(permission, &name).unwrap_or_else(|| {
            let asset = asset.filter(|_| is_about_amounts(self.rule));
            let quantity = |units: U256| {
                (units, asset.map_or_else(|| units.to_string(), |asset| asset.amount(units).to_string()))
            };
            let (attempted, allowed) = (quantity(self.attempted), quantity(self.allowed));
            Reason {
                rule: (self.rule != Rule::None).then(|| snake_case(&format!("{:?}", self.rule))),
                message: first_reason(self, &name, &attempted.1, &allowed.1),
                amounts: asset.map(|_| (attempted, allowed)),
            }
        });
        if reason.rule.is_some() {
            let place = if calls > 1 {
                format!(" at call {} of {calls}", self.call.saturating_add(1))
            } else {
                String::new()
            };
            reason.message = format!("Denied{place}: {}", reason.message);
        }
        if let Some(at) = self.retry_at {
            let event = match self.rule {
                Rule::OutsideHours => "Its hours next begin",
                Rule::FeedUnusable => "Prices count again",
                _ => "The quota resets",
            };
            reason.message =
                format!("{} {event} at {}.", reason.message, at.strftime("%H:%M UTC on %-d %B %Y"));
        }
        reason
    }

    /// What version 2 says in place of the nearest rule of version 1.
    fn later_reason(&self, permission: &Permission, asset: &str) -> Option<Reason> {
        let is_about_a_feed = self.rule == Rule::FeedUnusable;
        let (rule, message) = match self.later_rule {
            Some(LaterRule::OverBudget(period)) => return Some(self.over_budget(period, permission)),
            Some(LaterRule::SequencerDown) => (
                "sequencer_down",
                "the network's sequencer is down or only just back, so no price can be trusted.".into(),
            ),
            Some(LaterRule::ReceiptShort) => (
                "receipt_short",
                format!("the lender would give too little of its receipt token for {asset}."),
            ),
            _ if is_about_a_feed && self.party == Feed::ONE_DOLLAR.address => (
                "feed_unusable",
                format!("{asset} only counts as 1 dollar, and the price floor needs a feed."),
            ),
            _ if is_about_a_feed && permission.counts_dollars() => (
                "feed_unusable",
                format!(
                    "the price feed for {asset} is missing or stale, so its worth in dollars is unknown."
                ),
            ),
            _ => return None,
        };
        Some(Reason { rule: Some(rule.into()), message, amounts: None })
    }

    fn over_budget(&self, period: u8, permission: &Permission) -> Reason {
        let rule = Some("over_budget".into());
        let budget = permission.budgets().iter().find(|budget| {
            let asset = budget.asset.as_ref().map_or(Feed::ONE_DOLLAR.address, |asset| asset.address);
            (asset, budget.payee.unwrap_or_default(), budget.period as u8) == (self.asset, self.party, period)
        });
        // The ruling can be newer than the limits that were read.
        let Some(budget) = budget else {
            return Reason {
                rule,
                message: "it is over a budget that was only just set.".into(),
                amounts: None,
            };
        };
        let (attempted, left) = (budget.amount(self.attempted), budget.amount(self.allowed));
        let limit = permission.budget_words(budget);
        let message = match budget.period {
            Period::Action => format!("it would spend {attempted}, and the limit is {limit}."),
            _ => format!("it would spend {attempted}, and {left} is left of the limit of {limit}."),
        };
        Reason { rule, message, amounts: Some(((self.attempted, attempted), (self.allowed, left))) }
    }
}

fn is_about_amounts(rule: Rule) -> bool {
    matches!(
        rule,
        Rule::PerTxCap
            | Rule::DailyCap
            | Rule::LifetimeCap
            | Rule::NeedsApproval
            | Rule::PriceFloor
            | Rule::ExcessOutflow
    )
}

fn first_reason(verdict: &Verdict, asset: &str, attempted: &str, allowed: &str) -> String {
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
