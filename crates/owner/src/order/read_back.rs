//! The only source of "done": the chain shows what the step was for.

use aegis_chain::{AccountState, Act, ENTRY_POINT, Receipt};
use aegis_store::journal::HoldState;
use alloy::eips::BlockId;
use alloy::primitives::{Address, U256};

use super::plan::Plan;
use crate::Owner;
use crate::error::{Error, Result};
use crate::vault::SecretId;

#[derive(Debug)]
pub(super) enum Finding {
    /// In this block, if by a transaction of ours.
    Done(Option<u64>),
    /// Done but for these leftovers, which must not hold up the order's later steps.
    Incomplete(Option<u64>, Vec<String>),
    /// The owner's cancellation was mined in the step's place.
    Cancelled,
    Failed(Error),
}

impl Owner {
    /// For an act that the chain says has run: by our transaction, or with no receipt by someone else's.
    /// An error means that the chain couldn't be read, not that the step failed.
    pub(super) async fn read_back(
        &self,
        plan: &Plan,
        act: &Act,
        receipt: Option<&Receipt>,
    ) -> Result<Finding> {
        if let Act::Foreign(call) = act {
            return Box::pin(self.read_back_foreign(plan, call, receipt.map(Receipt::block))).await;
        }
        let problems = plan.problems(act, receipt).await?;
        let block = receipt.map(Receipt::block);
        self.take_note(plan, act, block).await?;
        Ok(match act {
            _ if problems.is_empty() => Finding::Done(block),
            Act::Revoke { .. } | Act::Withdraw { .. } => Finding::Incomplete(block, problems),
            _ => Finding::Failed(incomplete(&problems).and("The rest of it is dropped.")),
        })
    }

    async fn take_note(&self, plan: &Plan, act: &Act, block: Option<u64>) -> Result<()> {
        let (journal, order) = (self.journal().await?, &plan.order);
        let let_run: Vec<_> = match act {
            Act::Create { salt, .. } => vec![plan.link.contracts.account_address(order.owner, *salt)],
            Act::Rotate(rotations) => {
                rotations.iter().filter(|it| it.unfreeze).map(|it| it.account).collect()
            }
            _ => Vec::new(),
        };
        self.stops.release(&order.network, order.owner, &let_run, order.created_at);
        match act {
            Act::Create { terms, .. } => {
                let policy = plan.link.clone().policy(terms).await?;
                if crate::gateway::is_needed_by(&policy) {
                    self.note_need_of_gateway().await;
                }
                let summary = policy.summary();
                journal
                    .note_reads(
                        &plan
                            .agents
                            .iter()
                            .map(|agent| (agent.id, summary.clone(), None))
                            .collect::<Vec<_>>(),
                    )
                    .await?;
                if let Some((agent, block)) = plan.agents.first().zip(block) {
                    journal.note_creation(agent.id, block).await?;
                }
                self.write_roster().await?;
            }
            Act::Rotate(rotations) => {
                for (rotation, agent) in
                    rotations.iter().filter_map(|it| Some((it, plan.agent_at(it.account)?)))
                {
                    let own_key = !self.has_secret(SecretId::AgentKey(rotation.signer))?;
                    journal.note_signer(agent.id, rotation.signer, own_key).await?;
                    journal.drop_waiting_holds(agent.id).await?;
                }
            }
            Act::Revoke { accounts, .. } => {
                for agent in accounts.iter().filter_map(|&account| plan.agent_at(account)) {
                    journal.drop_waiting_holds(agent.id).await?;
                }
            }
            &Act::Approve { account, asset, party, amount, .. } => {
                let approved =
                    (plan.agent_at(account).map(|agent| agent.id), asset, party, U256::from(amount));
                let holds = journal.waiting_holds().await?;
                for hold in holds.iter().filter(|hold| {
                    (Some(hold.agent), hold.amount.asset.address, hold.party, hold.amount.units) == approved
                }) {
                    journal.settle_hold(&hold.id, HoldState::Approved).await?;
                }
            }
            _ => {}
        }
        Ok(())
    }
}

impl Plan {
    async fn problems(&self, act: &Act, receipt: Option<&Receipt>) -> Result<Vec<String>> {
        let (link, owner) = (&self.link, self.order.owner);
        // Only at the receipt's own block must the state be exactly as ordered: later orders may follow.
        let exact = match receipt {
            Some(receipt) => link.rpc.block_while_recent(receipt).await?,
            None => None,
        };
        let block = exact.unwrap_or(BlockId::latest());
        let check =
            async |account: Address, holds: &(dyn Fn(&AccountState) -> bool + Sync), problem: &str| {
                let state = link.contracts.states(&link.rpc, &[account], &[], block).await?.pop().flatten();
                let as_ordered =
                    state.is_some_and(|state| state.owner == owner && (exact.is_none() || holds(&state)));
                Ok::<_, Error>(unless(as_ordered, format!("{} {problem}", self.name_of(account))))
            };
        Ok(match act {
            Act::Deploy(contract) => {
                unless(contract.is_deployed(&link.rpc, block).await?, "the contract isn't there".into())
            }
            Act::Create { salt, signer, terms, .. } => {
                let account = link.contracts.account_address(owner, *salt);
                check(
                    account,
                    &|state| (state.signer, &state.terms) == (*signer, terms),
                    "isn't as it was reviewed",
                )
                .await?
            }
            Act::SetLimits { account, terms, .. } => {
                check(*account, &|state| state.terms == *terms, "has other limits").await?
            }
            Act::Rotate(rotations) => {
                let mut problems = Vec::new();
                for it in rotations {
                    // Its handoff must still be saved, so a freeze that came in between is no failure here.
                    problems.extend(
                        check(it.account, &|state| state.signer == it.signer, "has another key").await?,
                    );
                }
                problems
            }
            &Act::Send { asset, to, .. } => {
                let delivered =
                    asset.is_zero() || receipt.is_some_and(|receipt| receipt.delivered(asset, to));
                unless(delivered, "the token reported no transfer to the account".into())
            }
            Act::Revoke { accounts, sweep } => {
                let states = link.contracts.states(&link.rpc, accounts, &[], block).await?;
                let running = accounts
                    .iter()
                    .zip(states)
                    .filter(|(_, state)| !state.as_ref().is_some_and(|it| it.revoked));
                let mut problems: Vec<_> = running
                    .map(|(&account, _)| format!("{} is not revoked", self.name_of(account)))
                    .collect();
                if let Some(tokens) = sweep {
                    problems.extend(self.left_behind(accounts, tokens, receipt).await?);
                }
                problems
            }
            Act::Withdraw { accounts, tokens } => self.left_behind(accounts, tokens, receipt).await?,
            // These revert unless they do all that they say.
            Act::Approve { .. }
            | Act::Foreign(_)
            | Act::Fund { .. }
            | Act::RenewGasBudget(_)
            | Act::SetRecipients { .. }
            | Act::SetGuardians(_)
            | Act::Unfreeze(_)
            | Act::WithdrawPositions { .. } => Vec::new(),
        })
    }

    async fn left_behind(
        &self,
        accounts: &[Address],
        tokens: &[Address],
        receipt: Option<&Receipt>,
    ) -> Result<Vec<String>> {
        let left: Vec<Option<Vec<Address>>> = match receipt {
            Some(receipt) => {
                let left = |&account| {
                    (!receipt.skipped(&self.link.contracts, account)).then(|| receipt.left_behind(account))
                };
                accounts.iter().map(left).collect()
            }
            None => {
                let states =
                    self.link.contracts.states(&self.link.rpc, accounts, tokens, BlockId::latest()).await?;
                let held = |state: AccountState| {
                    let assets = state.balances.into_iter().chain([(ENTRY_POINT, Some(state.deposit))]);
                    assets
                        .filter(|(_, balance)| *balance != Some(U256::ZERO))
                        .map(|(asset, _)| asset)
                        .collect()
                };
                states.into_iter().map(|state| state.map(held)).collect()
            }
        };
        let mut problems = Vec::new();
        for (name, left) in accounts.iter().map(|&account| self.name_of(account)).zip(left) {
            problems.extend(unless(left.is_some(), format!("the hub has no account for {name}")));
            problems.extend(left.into_iter().flatten().map(|asset| {
                let what = match self.link.catalog().asset(asset) {
                    _ if asset == ENTRY_POINT => "the deposit".into(),
                    Some(known) => known.symbol.clone(),
                    None => format!("the token {asset}"),
                };
                format!("{what} couldn't be sent, and is still in the account of {name}")
            }));
        }
        Ok(problems)
    }
}

pub(super) fn incomplete(problems: &[String]) -> Error {
    Error::new("incomplete", format!("The order is on the chain, but {}.", problems.join("; ")))
}

fn unless(holds: bool, problem: String) -> Vec<String> {
    if holds { Vec::new() } else { vec![problem] }
}
