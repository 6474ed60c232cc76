//! An order as things that a device shows whole: statements in words, and plain transfers.

use std::ops::Range;

use aegis_chain::{Act, Funds, Statement};
use aegis_store::journal::AgentRecord;
use alloy::primitives::{Address, U256};
use jiff::{SignedDuration, Timestamp};
use uuid::Uuid;

use super::plan::{Intent, Plan};
use crate::Owner;
use crate::error::{Error, Result};
use crate::link::Link;

/// The hub refuses a deadline more than an hour away. The rest is room for a node that is behind.
const STATEMENT_LASTS: SignedDuration = SignedDuration::from_mins(50);
/// With less time left than this, a statement is signed afresh.
const TIME_TO_RELAY: SignedDuration = SignedDuration::from_mins(1);
const TIME_TO_READ: SignedDuration = SignedDuration::from_mins(20);
/// Leaves room, under a transaction's 16.7 million, for the hub to word the whole order each time.
const PAGE_GAS: usize = 8_000_000;
const GAS_PER_ACCOUNT: usize = 25_000;
const GAS_PER_ASSET: usize = 45_000;
/// Short enough to read on a device.
const REPLAY_NUMBERS: u128 = 1_000_000_000;

/// Statements come first, so that an owner who rejects one has spent nothing, and has seen an account's
/// address before they send it anything.
pub(super) async fn steps(
    link: &Link,
    owner: Address,
    agents: &[AgentRecord],
    acts: Vec<Act>,
) -> Result<Vec<Intent>> {
    let send = |to, amount: U256| {
        (!amount.is_zero())
            .then(|| Intent::Call(link.contracts.encode(&Act::Send { asset: Address::ZERO, to, amount })))
    };
    let (mut statements, mut rest) = (Vec::new(), Vec::new());
    for act in acts {
        let (call, pages) = (link.contracts.encode(&act), pages(&act, link.rpc.dearness().await?));
        match act {
            Act::Deploy(_) => {
                rest.push(Intent::Errand(call));
                continue;
            }
            // Any key may ask the factory, and a device couldn't show the call.
            Act::Foreign(_) if call.to == aegis_nexus::Contract::Factory.address() => {
                rest.push(Intent::Errand(call));
                continue;
            }
            Act::Send { .. } | Act::Foreign(_) => {
                rest.push(Intent::Call(call));
                continue;
            }
            // Only a deposit needs the account's help.
            Act::Fund { account, funds: funds @ Funds { deposit: U256::ZERO, .. } }
                if let Some(agent) = agents.iter().find(|agent| agent.account == account) =>
            {
                rest.extend(
                    [send(account, funds.account), send(agent.signer, funds.agent_gas)].into_iter().flatten(),
                );
                continue;
            }
            Act::Fund { account, .. } => rest.extend(send(account, call.value)),
            Act::Create { salt, .. } => {
                rest.extend(send(link.contracts.account_address(owner, salt), call.value))
            }
            _ => {}
        }
        let nonce = (Uuid::new_v4().as_u128() % REPLAY_NUMBERS) as u64;
        let statement = Statement { owner, order: call.data, nonce, deadline: deadline(link.now().await?) };
        let parts = link.contracts.sentences(&link.rpc, &statement).await?.len();
        statements.extend((0..parts).map(|part| Intent::Statement { statement: statement.clone(), part }));
        rest.extend(pages.into_iter().map(|page| Intent::Relay { statement: statement.clone(), page }));
    }
    statements.extend(rest);
    Ok(statements)
}

/// One transaction each.
pub(super) fn pages(act: &Act, dearness: u64) -> Vec<Option<Range<usize>>> {
    let (accounts, assets) = match act {
        Act::Revoke { accounts, sweep: None } => (accounts.len(), 0),
        Act::Revoke { accounts, sweep: Some(tokens) } | Act::Withdraw { accounts, tokens } => {
            (accounts.len(), tokens.len() + 2)
        }
        _ => return vec![None],
    };
    let size = (PAGE_GAS / dearness as usize / (GAS_PER_ACCOUNT + GAS_PER_ASSET * assets)).max(1);
    if accounts <= size {
        return vec![None];
    }
    (0..accounts).step_by(size).map(|start| Some(start..accounts.min(start + size))).collect()
}

fn deadline(now: Timestamp) -> Timestamp {
    let end = now.saturating_add(STATEMENT_LASTS).unwrap_or(now).as_second();
    Timestamp::from_second(end - end % 60).unwrap_or(now)
}

impl Plan {
    /// Words each statement's unsigned parts, exactly as the hub will.
    pub(super) async fn write_messages(&mut self) -> Result<()> {
        let mut written: Option<(&Statement, Vec<String>)> = None;
        for (position, (step, intent)) in self.order.steps.iter().zip(&self.intents).enumerate() {
            let (None, Intent::Statement { statement, part }) = (&step.signed, intent) else { continue };
            let (_, parts) = match written.take().filter(|(earlier, _)| *earlier == statement) {
                Some(same) => written.insert(same),
                None => written
                    .insert((statement, self.link.contracts.sentences(&self.link.rpc, statement).await?)),
            };
            let message = parts.get(*part).ok_or_else(|| {
                Error::new("unknown_step", "This order's wording has changed since it was begun. Discard it.")
            })?;
            self.messages.insert(position, message.clone());
        }
        Ok(())
    }
}

impl Owner {
    /// Gives each statement that has run out of time a new deadline, to be signed again. It keeps its
    /// replay number, so at most one of the two can ever run.
    pub(super) async fn renew_statements(&self, plan: &mut Plan) -> Result<()> {
        let waiting = plan.steps().filter_map(|(_, step, intent)| match intent {
            Intent::Relay { statement, .. } if !step.done => Some((statement.clone(), step.signed.is_some())),
            _ => None,
        });
        let mut waiting: Vec<_> = waiting.collect();
        // Only a statement's first unfinished page can be in flight, and then it is seen through first.
        waiting.dedup_by(|later, first| later.0 == first.0);
        for (old, _) in waiting.into_iter().filter(|(_, in_flight)| !in_flight) {
            let now = plan.link.now().await?;
            let is_signed = plan
                .steps()
                .any(|(_, step, intent)| intent.statement() == Some(&old) && step.signed.is_some());
            let needed = if is_signed { TIME_TO_RELAY } else { TIME_TO_READ };
            if old.deadline.duration_since(now) > needed
                || plan.link.contracts.has_run(&plan.link.rpc, &old, None).await?
            {
                continue;
            }
            let mut restarted = Vec::new();
            for (position, (step, intent)) in plan.order.steps.iter_mut().zip(&mut plan.intents).enumerate() {
                let relayed = step.done && intent.is_guardians();
                if let Intent::Statement { statement, .. } | Intent::Relay { statement, .. } = intent
                    && *statement == old
                    && !relayed
                {
                    statement.deadline = deadline(now);
                    *step = intent.unsigned()?;
                    restarted.push((position, step.intent.clone()));
                }
            }
            self.journal().await?.restart_steps(plan.order.id, &restarted).await?;
        }
        Ok(())
    }
}
