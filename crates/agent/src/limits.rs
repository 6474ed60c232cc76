//! What an agent may do, what is left of that, and what it has done.

use aegis_chain::Snapshot;
use aegis_codes::Code;
use aegis_policy::{AssetLimits, Limit, Permission, Recipients, Remainders};
use alloy::primitives::Address;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::agent::Agent;
use crate::error::{Result, refuse};
use crate::facts::outdated;
use crate::gateway::BRIEFLY;
use crate::journal::Record;
use crate::outcome::{Money, Outcome, Status, no_format};

const USUAL_ROWS: usize = 20;
const MOST_ROWS: usize = 1_000;

#[derive(Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Limits {
    pub(crate) name: String,
    pub(crate) account: String,
    #[schemars(transform = no_format)]
    chain_id: u64,
    /// It holds no real money.
    pub(crate) practice: bool,
    /// active, frozen, expired or revoked
    pub(crate) state: &'static str,
    pub(crate) summary: String,
    pub(crate) assets: Vec<Holding>,
    pub(crate) budgets: Vec<Budget>,
    may_pay_anyone: bool,
    pub(crate) payees: Vec<Payee>,
}

/// A limit that is null is unlimited, and a balance that is null is unknown.
#[derive(Clone, Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Holding {
    pub(crate) symbol: String,
    address: String,
    pub(crate) balance: Option<Money>,
    most_at_a_time: Option<Money>,
    /// Until midnight UTC. A payee's budget, or one in dollars, may leave less.
    pub(crate) left_today: Option<Money>,
    /// This amount or more waits for the owner.
    held_from: Option<Money>,
}

#[derive(Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Budget {
    pub(crate) limit: String,
    pub(crate) left: Money,
    resets_at: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema, Serialize)]
pub(crate) struct Payee {
    pub(crate) address: String,
    pub(crate) name: Option<String>,
}

#[derive(clap::Args, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Recent {
    /// How many of the newest to list: 20 by default, and at most 1000
    #[arg(long, value_name = "N")]
    #[schemars(transform = no_format)]
    limit: Option<usize>,
}

#[derive(Debug, JsonSchema, Serialize)]
pub(crate) struct History {
    /// Newest first.
    pub(crate) actions: Vec<Past>,
}

#[derive(Debug, JsonSchema, Serialize)]
pub(crate) struct Past {
    pub(crate) time: String,
    pub(crate) status: Status,
    pub(crate) message: String,
    pub(crate) key: String,
    pub(crate) memos: Vec<String>,
    transaction: Option<String>,
}

impl Agent {
    pub(crate) async fn limits(&mut self) -> Result<Limits> {
        self.refresh_payees().await;
        let (state, permission) = self.standing().await?;
        let permission = permission.with_names(self.facts.payees.clone());
        let budgets =
            Remainders::new(&permission, &state.budgets_spent).each().map(|(budget, _, left)| Budget {
                limit: permission.budget_words(budget),
                left: (left, budget.amount(left)).into(),
                resets_at: budget.period.around(state.at).map(|period| period.end.to_string()),
            });
        let payee = |address: &Address| Payee {
            address: address.to_string(),
            name: permission.names().get(address).cloned(),
        };
        let agent = &self.handoff.agent;
        if state.signer != agent.signer {
            return Err(outdated());
        }
        Ok(Limits {
            name: agent.name.to_string(),
            account: agent.account.to_string(),
            chain_id: agent.chain_id,
            practice: self.handoff.practice,
            state: state_of(&state),
            summary: permission.summary(),
            assets: permission.assets.iter().map(|limits| holding(limits, &state, &permission)).collect(),
            budgets: budgets.collect(),
            may_pay_anyone: permission.recipients == Recipients::Anyone,
            payees: permission.recipients.listed().iter().map(payee).collect(),
        })
    }

    pub(crate) async fn left_of(&mut self, assets: &[Address]) -> Result<Vec<Holding>> {
        let (state, permission) = self.standing().await?;
        let concerned = permission.assets.iter().filter(|limits| assets.contains(&limits.asset.address));
        Ok(concerned.map(|limits| holding(limits, &state, &permission)).collect())
    }

    /// While the owner's app is away, the names are those that it last gave.
    pub(crate) async fn refresh_payees(&mut self) {
        let Ok(answer) = self.gateway.own("payees", None, BRIEFLY).await else { return };
        let Some(Ok(payees)) = answer.get("payees").map(Vec::<Payee>::deserialize) else { return };
        let names = payees.into_iter().filter_map(|it| Some((it.address.parse().ok()?, it.name?))).collect();
        if self.facts.payees != names {
            self.facts.payees = names;
            self.save_facts();
        }
    }

    /// Of this program's own actions, as it last saw them. It needs no network.
    pub(crate) fn history(&self, recent: &Recent) -> Result<History> {
        let most = recent.limit.unwrap_or(USUAL_ROWS);
        if !(1..=MOST_ROWS).contains(&most) {
            return refuse(Code::BadLimit, format!("The history lists 1 to {MOST_ROWS} actions."));
        }
        let past = |record: Record| {
            let Outcome { status, message, transaction, .. } = Outcome::of_record(&record);
            let memos = record
                .memos
                .iter()
                .map(|memo| memo.as_str().to_owned())
                .filter(|it| !it.is_empty())
                .collect();
            Past {
                time: record.at.strftime("%FT%TZ").to_string(),
                status,
                message,
                key: record.key,
                memos,
                transaction,
            }
        };
        Ok(History { actions: self.journal.newest(most)?.into_iter().map(past).collect() })
    }
}

fn state_of(state: &Snapshot) -> &'static str {
    match (state.revoked, state.frozen, state.expired()) {
        (true, ..) => "revoked",
        (_, true, _) => "frozen",
        (.., true) => "expired",
        _ => "active",
    }
}

fn holding(limits: &AssetLimits, state: &Snapshot, permission: &Permission) -> Holding {
    let (asset, usage) = (&limits.asset, state.usage.get(&limits.asset.address));
    let money = |units| Money::from(&asset.amount(units));
    let has_no_turns = usage.is_some_and(|it| Limit::Capped(it.count_today) >= limits.tx_count);
    let by_caps = usage.map_or(limits.daily, |usage| usage.left_of(limits));
    let left = by_caps.min(Remainders::new(permission, &state.budgets_spent).today(limits, state.at));
    Holding {
        symbol: asset.symbol.clone(),
        address: asset.address.to_string(),
        balance: state.balances.get(&asset.address).copied().flatten().map(money),
        most_at_a_time: limits.per_tx.cap().map(money),
        left_today: if has_no_turns { Some(Default::default()) } else { left.cap() }.map(money),
        held_from: limits.ask_from.map(money),
    }
}
