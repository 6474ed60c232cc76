//! Ending permissions for good, and with that bringing the money home.

use aegis_chain::{Act, Receipt};
use alloy::primitives::Address;
use async_trait::async_trait;

use super::agents::whom;
use super::known_faults::{has_them, stranding_warnings};
use super::read_back::{Afterwards, unless};
use super::withdraw::{COIN_AND_DEPOSIT, Leaving, Sweep, left_behind, note_sweep};
use crate::error::Result;
use crate::road::{Finding, Meaning, Means, Payer, Plan, Proposal, Words};

pub(super) async fn propose(means: &Means, names: &[String], withdraw: bool) -> Result<Proposal> {
    let leaving = Leaving::of(means, names).await?;
    let whom = whom(&leaving.agents);
    // An account that wasn't found stays in: the hub passes over it, and the read-back says so.
    if leaving.states.iter().all(|state| state.as_ref().is_some_and(|state| state.revoked)) {
        return match withdraw {
            true => leaving.withdrawal(&[]).await,
            false => Ok(leaving.proposal(format!("Revoked already: {whom}"), Vec::new())),
        };
    }
    let sweep = if withdraw { leaving.sweep(&[]).await? } else { Sweep::default() };
    let tokens = withdraw.then(|| sweep.tokens.into_iter().collect());
    let acts = [vec![Act::Revoke { accounts: leaving.accounts(), sweep: tokens }], sweep.positions].concat();
    Ok(leaving.proposal(format!("Revoke {whom}{}", if withdraw { " and withdraw" } else { "" }), acts))
}

#[derive(Debug)]
pub(super) struct Revoke {
    pub(super) accounts: Vec<Address>,
    pub(super) sweep: Option<Vec<Address>>,
}

#[async_trait]
impl Meaning for Revoke {
    async fn words(&self, plan: &mut Plan, _: Payer) -> Result<Words> {
        let Self { accounts, sweep } = self;
        let sentence =
            format!("Ends the permission of {} for good. This can't be undone.", plan.names_of(accounts));
        let mut words = Words::new("Revoke", sentence);
        match sweep {
            Some(tokens) => note_sweep(&mut plan.link, &mut words, accounts, tokens).await?,
            None => words.sentence.push_str(" The money stays yours, in the account, until you withdraw it."),
        }
        words.details.extend(plan.accounts(accounts));
        if has_them(&plan.link) {
            words.warnings = stranding_warnings(&plan.link, plan.order.owner, accounts).await;
        }
        Ok(words)
    }

    async fn read_back(&self, plan: &Plan, receipt: Option<&Receipt>) -> Result<Finding> {
        let (states, mut problems) =
            (Afterwards::of(plan, receipt).await?.states(&self.accounts).await?, Vec::new());
        for (&account, state) in self.accounts.iter().zip(states) {
            problems.extend(unless(
                state.is_some_and(|it| it.revoked),
                format!("{} is not revoked", plan.name_of(account)),
            ));
        }
        if let Some(tokens) = &self.sweep {
            problems.extend(left_behind(plan, &self.accounts, tokens, receipt).await?);
        }
        for agent in plan.agents.iter().filter(|agent| self.accounts.contains(&agent.account)) {
            plan.journal().await?.drop_waiting_holds(agent.id).await?;
        }
        Ok(Finding::despite(problems, receipt.map(Receipt::block)))
    }

    fn spread(&self) -> Option<(usize, usize)> {
        Some((self.accounts.len(), self.sweep.as_ref().map_or(0, |tokens| tokens.len() + COIN_AND_DEPOSIT)))
    }
}
