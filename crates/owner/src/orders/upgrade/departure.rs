//! The end of the old accounts, and where what they hold goes.

use std::collections::BTreeSet;

use aegis_chain::{Act, Snapshot};
use aegis_policy::joined;
use alloy::primitives::{Address, U256};
use async_trait::async_trait;

use crate::error::Result;
use crate::orders::known_faults::stranding_warnings;
use crate::orders::withdraw::note_sweep;
use crate::road::{Meaning, Payer, Plan, Readably, Words, unknown_step};
use crate::view::{line, warning};

/// The move's relay carries it, and the move's read-back covers it.
#[derive(Debug)]
pub(in crate::orders) struct Retire {
    pub(in crate::orders) accounts: Vec<Address>,
    pub(in crate::orders) tokens: Vec<Address>,
}

#[async_trait]
impl Meaning for Retire {
    async fn words(&self, plan: &mut Plan, _: Payer) -> Result<Words> {
        let Self { accounts, tokens } = self;
        let mut old = plan.link.on(plan.link.deployment.predecessor().ok_or_else(unknown_step)?)?;
        let names: Vec<_> = accounts.iter().map(|&account| plan.name_of(successor(plan, account))).collect();
        let plural = if accounts.len() == 1 { "" } else { "s" };
        let sentence = format!(
            "Revokes the old account{plural} of {} for good, in the same transaction as the move.",
            joined(&names)
        );
        let mut words = Words::new(format!("Close the old account{plural}"), sentence);
        note_sweep(&mut old, &mut words, accounts, tokens).await?;
        words.sentence.push_str(" Later steps send the coin, and the tokens in the limits, on from there.");
        words.warnings = stranding_warnings(&old, plan.order.owner, accounts).await;
        for ((&account, name), state) in accounts.iter().zip(names).zip(old.states(accounts, tokens).await?) {
            words.details.push(line(format!("Old account of {name}"), account));
            let Some(state) = state else { continue };
            let staying = staying_home(plan, account, &state, tokens).await;
            if !staying.is_empty() {
                let message =
                    format!("This goes from {name} to your wallet, and stays there: {}.", joined(&staying));
                words.warnings.push(warning("stays_with_owner", message, true));
            }
        }
        Ok(words)
    }

    fn readably(&self, _: &Plan) -> Readably {
        Readably::Carried
    }
}

fn successor(plan: &Plan, account: Address) -> Address {
    plan.link.contracts.successor_of(plan.order.owner, account)
}

/// In words: its positions, and the swept tokens that no step sends on, such as those that stand for a loan.
async fn staying_home(
    plan: &mut Plan,
    account: Address,
    state: &Snapshot,
    tokens: &[Address],
) -> Vec<String> {
    let (acts, heir, mut staying) = (Vec::from_iter(plan.acts()), successor(plan, account), Vec::new());
    for &token in tokens {
        let sends_it =
            |act: &Act| matches!(*act, Act::Send { asset, to, .. } if (asset, to) == (token, heir));
        match state.balances.get(&token).copied().flatten() {
            _ if acts.iter().any(sends_it) => {}
            Some(U256::ZERO) => {}
            Some(units) => staying.push(plan.link.amount_words(token, units).await),
            None => staying.push(format!("an unknown amount of the token {token}")),
        }
    }
    // A statement and its relay have the same act.
    let mut positions = BTreeSet::new();
    for act in &acts {
        if let Act::WithdrawPositions { account: holder, collection, ids } = act
            && *holder == account
        {
            positions.extend(ids.iter().map(|id| (collection, id)));
        }
    }
    match positions.len() {
        0 => {}
        1 => staying.push("1 liquidity position".into()),
        count => staying.push(format!("{count} liquidity positions")),
    }
    staying
}
