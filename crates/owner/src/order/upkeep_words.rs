//! Words for the acts that widen what an agent may do: each is set beside how things stand now.

use aegis_chain::Terms;
use aegis_policy::{Amount, Change, Policy, Recipients};
use alloy::primitives::Address;
use jiff::Timestamp;

use super::plan::Plan;
use super::words::Words;
use crate::Owner;
use crate::error::Result;
use crate::view::{line, warning};

impl Owner {
    pub(super) async fn new_limits_words(
        &self,
        plan: &mut Plan,
        account: Address,
        terms: &Terms,
    ) -> Result<Words> {
        let title = format!("New limits for {}", plan.name_of(account));
        let mut words = self.limits_words(&title, plan, terms).await?;
        let now = plan.link.state(account).await?;
        words.comparison = plan.link.policy(&now.terms).await?.changes_to(&plan.link.policy(terms).await?);
        if now.gas_budget_left < now.terms.gas_budget().min(terms.gas_budget()) {
            let [before, after] =
                [now.gas_budget_left, terms.gas_budget()].map(|it| plan.link.coin(it).to_string());
            words
                .comparison
                .insert(0, Change { label: "Gas budget left".into(), before, after, looser: true });
        }
        words.details.insert(0, line("Account", account));
        words.details.push(line("Usage", "What was spent so far still counts. A gas budget starts afresh."));
        Ok(words)
    }

    pub(super) async fn recipients_words(
        &self,
        plan: &mut Plan,
        accounts: &[Address],
        recipients: Vec<Address>,
    ) -> Result<Words> {
        let payees = match recipients.len() {
            0 => "nobody".into(),
            1 => "only 1 address".into(),
            count => format!("only these {count} addresses"),
        };
        let sentence = format!("Lets {} pay {payees}. Every other limit stays.", plan.names_of(accounts));
        let mut words = Words::new("New recipients", sentence);
        words
            .details
            .extend((1..).zip(&recipients).map(|(number, to)| line(format!("Recipient {number}"), to)));
        words.details.extend(plan.accounts(accounts));
        let (catalog, known) = (plan.link.catalog().clone(), self.names(None).await?.addresses());
        for state in plan.link.states(accounts, &[]).await?.into_iter().flatten() {
            let before = plan.link.policy(&state.terms).await?;
            let after = Policy { recipients: Recipients::Only(recipients.clone()), ..before.clone() };
            for change in before.changes_to(&after) {
                if !words.comparison.contains(&change) {
                    words.comparison.push(change);
                }
            }
            let old = before.warnings(&catalog, &known, state.at);
            words.warnings.extend(
                after.warnings(&catalog, &known, state.at).into_iter().filter(|new| !old.contains(new)),
            );
        }
        words.comparison.sort_by_key(|change| !change.looser);
        Ok(words)
    }

    pub(super) async fn approval_words(
        &self,
        plan: &mut Plan,
        account: Address,
        (amount, party): (Amount, Address),
        until: Timestamp,
    ) -> Result<Words> {
        let sentence = format!(
            "Lets {} spend up to {amount} with {party}, once, until {}. It may use that for any call within its other limits.",
            plan.name_of(account),
            until.strftime("%H:%M UTC on %-d %B %Y")
        );
        let mut words = Words::new("Approve one action", sentence);
        words.details =
            vec![line("To", party), line("Account", account), line("Asset", amount.asset.address)];
        let unused = plan.link.rpc.approval(account, amount.asset.address, party).await?;
        if !unused.is_zero() {
            let message = format!(
                "An approval of {} for this address is still unused, and this one replaces it. To allow both, wait until the agent has used the first.",
                amount.asset.amount(unused)
            );
            words.warnings.push(warning("replaces_approval", message, true));
        }
        let doubt = self.names(Some(&plan.link.network)).await?.doubt(party);
        words.warnings.extend(doubt.map(|doubt| warning("lookalike_address", doubt, true)));
        if let Some(agent) = plan.agent_at(account).map(|agent| agent.id) {
            let effects = self.effects_now(&mut plan.link, agent, &amount, party).await?;
            words.changes.extend(effects.into_iter().map(|effect| line("Simulated just now", effect)));
        }
        Ok(words)
    }
}
