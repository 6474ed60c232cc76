//! The rules that only version 2 has, in plain words.

use aegis_chain::{LaterRule, Rule, Ruling};
use aegis_policy::{Feed, Period, Permission};

use crate::Money;
use crate::view::budget_money;

/// What is said in place of the nearest rule of version 1.
#[derive(Debug)]
pub(super) struct LaterReason {
    pub(super) rule: &'static str,
    pub(super) reason: String,
    /// What was attempted, and what is allowed.
    pub(super) amounts: Option<(Money, Money)>,
}

/// `asset` is the name of the ruling's.
pub(super) fn later_reason(ruling: &Ruling, permission: &Permission, asset: &str) -> Option<LaterReason> {
    let is_about_a_feed = ruling.rule == Rule::FeedUnusable;
    let (rule, reason) = match ruling.later_rule {
        Some(LaterRule::OverBudget(period)) => return Some(over_budget(ruling, period, permission)),
        Some(LaterRule::SequencerDown) => (
            "sequencer_down",
            "the network's sequencer is down or only just back, so no price can be trusted.".into(),
        ),
        Some(LaterRule::ReceiptShort) => {
            ("receipt_short", format!("the lender would give too little of its receipt token for {asset}."))
        }
        _ if is_about_a_feed && ruling.party == Feed::ONE_DOLLAR.address => {
            ("feed_unusable", format!("{asset} only counts as 1 dollar, and the price floor needs a feed."))
        }
        _ if is_about_a_feed && permission.counts_dollars() => (
            "feed_unusable",
            format!("the price feed for {asset} is missing or stale, so its worth in dollars is unknown."),
        ),
        _ => return None,
    };
    Some(LaterReason { rule, reason, amounts: None })
}

fn over_budget(ruling: &Ruling, period: u8, permission: &Permission) -> LaterReason {
    let rule = "over_budget";
    let budget = permission.budgets().iter().find(|budget| {
        let asset = budget.asset.as_ref().map_or(Feed::ONE_DOLLAR.address, |asset| asset.address);
        (asset, budget.payee.unwrap_or_default(), budget.period as u8) == (ruling.asset, ruling.party, period)
    });
    // The ruling can be newer than the limits that were read.
    let Some(budget) = budget else {
        return LaterReason {
            rule,
            reason: "it is over a budget that was only just set.".into(),
            amounts: None,
        };
    };
    let (attempted, left) = (budget_money(budget, ruling.attempted), budget_money(budget, ruling.allowed));
    let limit = permission.budget_words(budget);
    let reason = match budget.period {
        Period::Action => format!("it would spend {}, and the limit is {limit}.", attempted.text),
        _ => format!("it would spend {}, and {} is left of the limit of {limit}.", attempted.text, left.text),
    };
    LaterReason { rule, reason, amounts: Some((attempted, left)) }
}
