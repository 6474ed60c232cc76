//! The only source of "done": the chain, at the transaction's block, shows what the step was for.

use aegis_chain::{AccountState, Act, ENTRY_POINT, Receipt};
use aegis_store::journal::HoldState;
use alloy::primitives::{Address, U256};

use super::Plan;
use super::confirm::SignedTransaction;
use crate::Owner;
use crate::error::{Error, Result};

#[derive(Debug)]
pub(super) enum Finding {
    Done,
    Failed(Error),
}

impl Owner {
    /// An error means that the chain couldn't be read, not that the step failed.
    pub(super) async fn read_back(
        &self,
        plan: &Plan,
        transaction: &SignedTransaction,
        receipt: &Receipt,
    ) -> Result<Finding> {
        let hash = transaction.hash;
        let act = match plan.act(&transaction.call) {
            Ok(act) => act,
            Err(error) => return Ok(Finding::Failed(error)),
        };
        let (link, block) = (&plan.link, receipt.block());
        let problems = match act {
            // A rival's deployment makes ours revert, and serves just as well.
            Act::Deploy(contract) => {
                unless(contract.is_deployed(&link.rpc, block).await?, "the contract isn't there")
            }
            _ if !receipt.succeeded() => {
                let message = format!("The transaction {hash} failed on the chain. Only its fee was spent.");
                return Ok(Finding::Failed(Error::new("reverted", message)));
            }
            Act::Create { salt, signer, terms, .. } => {
                let state =
                    state_after(plan, link.contracts.account_address(plan.order.owner, salt), receipt)
                        .await?;
                let matches = state
                    .is_some_and(|it| (it.owner, it.signer, &it.terms) == (plan.order.owner, signer, &terms));
                if matches {
                    let summary = link.clone().policy(&terms).await?.summary();
                    self.journal().await?.note_reads(&[(plan.sole_agent()?.id, summary)]).await?;
                }
                unless(matches, "the account isn't as it was reviewed")
            }
            Act::SetLimits { account, terms, .. } => {
                let state = state_after(plan, account, receipt).await?;
                unless(
                    state.is_some_and(|state| state.terms == terms),
                    "the limits aren't as they were reviewed",
                )
            }
            Act::Send { asset, to, .. } => unless(
                asset.is_zero() || receipt.delivered(asset, to),
                "the token reported no transfer to the account",
            ),
            Act::Approve { asset, party, amount, .. } => {
                let (journal, approved) =
                    (self.journal().await?, (plan.sole_agent()?.id, asset, party, U256::from(amount)));
                let holds = journal.waiting_holds().await?;
                for hold in
                    holds.iter().filter(|hold| (hold.agent, hold.asset, hold.party, hold.amount) == approved)
                {
                    journal.settle_hold(&hold.id, HoldState::Approved).await?;
                }
                Vec::new()
            }
            // These revert unless they do all that they say.
            Act::Fund { .. } | Act::WithdrawPositions { .. } => Vec::new(),
            Act::Revoke { accounts, .. } => {
                let states = link.contracts.states(&link.rpc, &accounts, &[], block).await?;
                let running = accounts
                    .iter()
                    .zip(states)
                    .filter(|(_, state)| !state.as_ref().is_some_and(|it| it.revoked));
                let running =
                    running.map(|(&account, _)| format!("{} is not revoked", plan.name_of(account)));
                running.chain(left_behind(plan, &accounts, receipt)).collect()
            }
            Act::Withdraw { accounts, .. } => left_behind(plan, &accounts, receipt),
        };
        if problems.is_empty() {
            return Ok(Finding::Done);
        }
        let message = format!(
            "The transaction {hash} was mined, but {}. All else that it was for is done.",
            problems.join("; ")
        );
        Ok(Finding::Failed(Error::new("incomplete", message)))
    }
}

fn unless(holds: bool, problem: &str) -> Vec<String> {
    if holds { Vec::new() } else { vec![problem.into()] }
}

async fn state_after(plan: &Plan, account: Address, receipt: &Receipt) -> Result<Option<AccountState>> {
    Ok(plan.link.contracts.states(&plan.link.rpc, &[account], &[], receipt.block()).await?.pop().flatten())
}

fn left_behind(plan: &Plan, accounts: &[Address], receipt: &Receipt) -> Vec<String> {
    let mut problems = Vec::new();
    for &account in accounts {
        let name = plan.name_of(account);
        if receipt.skipped(&plan.link.contracts, account) {
            problems.push(format!("the hub has no account for {name}"));
        }
        problems.extend(receipt.left_behind(account).into_iter().map(|asset| {
            let what = match plan.link.catalog().asset(asset) {
                _ if asset == ENTRY_POINT => "the deposit".into(),
                Some(known) => known.symbol.clone(),
                None => format!("the token {asset}"),
            };
            format!("{what} couldn't be sent, and is still in the account of {name}")
        }));
    }
    problems
}
