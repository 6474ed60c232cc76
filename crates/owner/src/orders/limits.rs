//! New limits, set beside how things stand now.

use aegis_chain::{Act, Receipt, Terms};
use aegis_codes::Code;
use aegis_policy::{Change, Faults, Permission, Route};
use alloy::primitives::Address;
use async_trait::async_trait;

use super::agents::{check_version_2, unrevoked};
use super::known_faults::{has_them, payer_of};
use super::read_back::Afterwards;
use crate::Limits;
use crate::agent::Agent;
use crate::error::{Result, refuse};
use crate::link::Link;
use crate::road::{Finding, Meaning, Means, Payer, Plan, Proposal, Words};
use crate::view::{as_sentences, line};

pub(super) async fn propose(means: &Means, agent: Agent, limits: &Limits) -> Result<Proposal> {
    let (mut link, state) = unrevoked(means, &agent).await?;
    let policy = link.resolve(limits, agent.route.parse::<Route>()?).await?;
    if let Some(limit) = policy.beyond_version_1() {
        check_version_2(&agent, &format!("have {limit}"))?;
    }
    link.check_policy(&policy).await?;
    let terms = Terms::of_permission(&policy)?;
    means.records.propose_payee_names(&terms, &policy).await?;
    check_trusted(&link, agent.owner, &terms, Some(&state.terms)).await?;
    let act = Act::SetLimits { account: agent.account, version: state.version, terms };
    Ok(Proposal::for_agent(format!("Change the limits of {}", agent.name), link, agent, vec![act]))
}

/// For an agent that is yet to be made on `link`.
pub(super) fn check_enforceable(link: &Link, permission: &Permission) -> Result<()> {
    let Some(limit) = permission.beyond_version_1().filter(|_| link.contracts.version() == 1) else {
        return Ok(());
    };
    let message = format!(
        "This agent would be made on version 1 of the contracts, which can't enforce {limit}. Set it up without that, \
         and add it once the agent is on the newest (aegis-owner upgrade)."
    );
    refuse(Code::NeedsUpgrade, message)
}

/// Version 2 takes a venue or a feed that it doesn't know only once the owner has trusted it for 48 hours.
pub(super) async fn check_trusted(
    link: &Link,
    owner: Address,
    terms: &Terms,
    earlier: Option<&Terms>,
) -> Result<()> {
    for code in link.contracts.unknown_code(link.network.chain_id(), terms, earlier) {
        let from = if link.missing.is_empty() {
            link.contracts.trusted_from(&link.rpc, owner, &code).await?
        } else {
            None
        };
        let advice = match from {
            Some(from) if from <= link.now().await? => continue,
            Some(from) => format!(
                "You have trusted it, and can use it from {}.",
                from.strftime("%H:%M UTC on %-d %B %Y")
            ),
            None => "Trust it first (aegis-owner trust), and you can use it 48 hours later.".into(),
        };
        let what = if code.is_feed() { "price feed" } else { "protocol" };
        return refuse(
            Code::UntrustedCode,
            format!("The contracts don't know the {what} {}. {advice}", code.address()),
        );
    }
    Ok(())
}

#[derive(Debug)]
pub(super) struct SetLimits {
    pub(super) account: Address,
    pub(super) terms: Terms,
}

#[async_trait]
impl Meaning for SetLimits {
    async fn words(&self, plan: &mut Plan, _: Payer) -> Result<Words> {
        let (account, terms) = (self.account, &self.terms);
        let title = format!("New limits for {}", plan.name_of(account));
        let mut words = limits_words(&title, plan, account, terms).await?;
        let now = plan.link.state(account).await?;
        let (before, after) = (plan.link.policy(&now.terms).await?, plan.link.policy(terms).await?);
        words.comparison = before.changes_to(&after);
        if now.gas_budget_left < now.terms.gas_budget().min(terms.gas_budget()) {
            let [before, after] =
                [now.gas_budget_left, terms.gas_budget()].map(|it| plan.link.coin(it).to_string());
            words
                .comparison
                .insert(0, Change { label: "Gas budget left".into(), before, after, looser: true });
        }
        words.details.insert(0, line("Account", account));
        words.details.push(line("Usage", "What was spent so far still counts. A gas budget starts afresh."));
        if after.budgets().iter().any(|new| !before.budgets().iter().any(|old| old.same_counter(new))) {
            let text = "A new budget doesn't count what was spent before it was set.";
            words.details.push(line("New budgets", text));
        }
        Ok(words)
    }

    async fn read_back(&self, plan: &Plan, receipt: Option<&Receipt>) -> Result<Finding> {
        let afterwards = Afterwards::of(plan, receipt).await?;
        let problems =
            afterwards.problems(self.account, |state| state.terms == self.terms, "has other limits").await?;
        if problems.is_empty() {
            plan.means.records.keep_payee_names(&self.terms).await?;
        }
        Ok(Finding::unless(problems, receipt.map(Receipt::block)))
    }
}

pub(super) async fn limits_words(
    title: &str,
    plan: &mut Plan,
    account: Address,
    terms: &Terms,
) -> Result<Words> {
    let new_names = plan.means.records.new_payee_names(terms).await?;
    let policy = plan.link.policy(terms).await?.with_names(new_names.clone());
    let policy = plan.means.records.names(None).await?.on(policy);
    let payer = payer_of(plan, account, &policy).await?;
    let faults =
        if has_them(&plan.link) { Faults::Version1 { payer: payer.as_deref() } } else { Faults::None };
    let entries =
        new_names.iter().map(|(payee, name)| line("Address book", format!("Adds {payee} as {name}")));
    Ok(Words {
        worst_case: as_sentences(policy.worst_case(faults, plan.link.rpc.now_unasked())),
        details: policy.details().into_iter().chain(entries).collect(),
        warnings: plan.means.records.policy_warnings(&plan.link.network, &policy).await?,
        ..Words::new(title, policy.summary())
    })
}
