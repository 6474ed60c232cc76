//! Letting one held action through.

use aegis_chain::{Operation, Purpose, Receipt};
use aegis_codes::Code;
use aegis_policy::ActionRequest;
use aegis_store::journal::HoldState;
use alloy::primitives::{Address, U256};
use async_trait::async_trait;
use jiff::Timestamp;

use super::agents::unrevoked;
use super::known_faults::{approval_warning, has_them};
use super::recipients::propose_one_more;
use crate::error::{Result, refuse};
use crate::holds::{adds_payee, approval, effects_now, find_hold};
use crate::road::{Finding, Meaning, Means, Payer, Plan, Proposal, Words, unknown_step};
use crate::view::{line, warning};

pub(super) async fn propose(means: &Means, hold: &str) -> Result<Proposal> {
    let (hold, agent) = find_hold(&means.records, hold).await?;
    let (link, state) = unrevoked(means, &agent).await?;
    if adds_payee(&means.records, &hold).await? {
        return propose_one_more(link, agent, &state, hold.party).await;
    }
    if state.frozen && !has_them(&link) {
        return refuse(
            Code::NotAHold,
            format!("{} is frozen, and unfreezing it ends every approval. Unfreeze it first.", agent.name),
        );
    }
    let request = ActionRequest::parse(&means.records.journal().await?.held_request(&hold.id).await?)?;
    link.now().await?;
    let act = approval(&link, &request, &state, (&hold.amount, hold.party)).await?;
    Ok(Proposal::for_agent(format!("Approve an action by {}", agent.name), link, agent, vec![act]))
}

#[derive(Debug)]
pub(super) struct Approve {
    pub(super) account: Address,
    pub(super) asset: Address,
    pub(super) party: Address,
    pub(super) units: U256,
    pub(super) until: Timestamp,
    /// Version 1 has none.
    pub(super) purpose: Option<Purpose>,
}

#[async_trait]
impl Meaning for Approve {
    async fn words(&self, plan: &mut Plan, _: Payer) -> Result<Words> {
        let Self { account, party, until, .. } = *self;
        let amount = plan.link.amount(self.asset, self.units).await?;
        let only = match self.purpose {
            None => "It may use that for any call within its other limits.".into(),
            Some(purpose) => format!("It can use that only to {}.", purpose_words(plan, purpose).await?),
        };
        let sentence = format!(
            "Lets {} spend up to {amount} with {party}, once, until {}. {only}",
            plan.name_of(account),
            until.strftime("%H:%M UTC on %-d %B %Y")
        );
        let mut words = Words::new("Approve one action", sentence);
        words.details =
            vec![line("To", party), line("Account", account), line("Asset", amount.asset.address)];
        let unused = plan.link.rpc.approval(account, amount.asset.address, party).await?;
        if !unused.is_zero() && self.purpose.is_some() {
            let message = format!(
                "An approval of {} for this address is still unused. This one comes on top of it.",
                amount.asset.amount(unused)
            );
            words.warnings.push(warning("another_approval", message, false));
        } else if !unused.is_zero() {
            let message = format!(
                "An approval of {} for this address is still unused, and this one replaces it. To allow both, wait until the agent has used the first.",
                amount.asset.amount(unused)
            );
            words.warnings.push(warning("replaces_approval", message, true));
        }
        if has_them(&plan.link) {
            words.warnings.extend(approval_warning(plan, account, party).await?);
        }
        let doubt = plan.means.records.names(Some(&plan.link.network)).await?.doubt(party);
        words.warnings.extend(doubt.map(|doubt| warning("lookalike_address", doubt, true)));
        if let Some(agent) = plan.agent_at(account).map(|agent| agent.id) {
            let effects = effects_now(&plan.means.records, &mut plan.link, agent, &amount, party).await?;
            words.changes.extend(effects.into_iter().map(|effect| line("Simulated just now", effect)));
        }
        Ok(words)
    }

    async fn read_back(&self, plan: &Plan, receipt: Option<&Receipt>) -> Result<Finding> {
        let approved =
            (plan.agent_at(self.account).map(|agent| agent.id), self.asset, self.party, self.units);
        let journal = plan.journal().await?;
        for hold in journal.waiting_holds().await? {
            if (Some(hold.agent), hold.amount.asset.address, hold.party, hold.amount.units) == approved {
                journal.settle_hold(&hold.id, HoldState::Approved).await?;
            }
        }
        Ok(Finding::Done(receipt.map(Receipt::block)))
    }
}

async fn purpose_words(plan: &mut Plan, purpose: Purpose) -> Result<String> {
    Ok(match purpose.operation {
        Operation::Pay => "pay".into(),
        Operation::Swap => format!("buy {}", plan.link.asset(purpose.bought).await?.symbol),
        Operation::Deposit => "deposit for gas".into(),
        Operation::Wrap => "wrap".into(),
        Operation::Unwrap => "unwrap".into(),
        Operation::AddLiquidity => "add liquidity".into(),
        Operation::Supply => "lend".into(),
        _ => return Err(unknown_step()),
    })
}
