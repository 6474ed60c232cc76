//! The orders for an account of ours. Each has one file: its steps, its words and its read-back.

mod agents;
mod approve;
mod enroll_safe;
mod execute;
mod export;
mod fund;
mod guardians;
mod known_faults;
mod limits;
mod read_back;
mod recipients;
mod refill_guardian;
mod renew;
mod return_gas;
mod revoke;
mod rotate;
mod salt;
mod setup;
mod team;
mod top_up;
mod transfer;
mod trust;
mod unfreeze;
mod upgrade;
mod withdraw;
mod withdraw_amount;

use aegis_chain::{Act, LaterAct};
use aegis_store::journal::OrderRecord;
use alloy::primitives::U256;

pub(crate) use self::export::handoff_task;
pub(crate) use self::setup::check_nothing_stranded;
pub(crate) use self::team::follow_owner;
pub(crate) use self::upgrade::note_finished_moves;
use crate::agent::Agent;
use crate::error::Result;
use crate::road::{Meaning, Means, Plan, Proposal, unknown_step};
use crate::{LaterOrder, Order, Session};

/// `agent` is the one that the order is for, if it names only one.
pub(crate) async fn propose_own(
    means: &Means,
    order: &Order,
    agent: Option<Agent>,
    session: &Session,
) -> Result<Proposal> {
    let named = |name| means.records.own_agent(name);
    match order {
        Order::Setup(request) => setup::propose(means, request, session).await,
        Order::Fund { agent, funding } => fund::propose(means, named(agent).await?, funding).await,
        Order::ChangeLimits { agent, limits } => limits::propose(means, named(agent).await?, limits).await,
        Order::Renew { agent, until } => renew::propose(means, named(agent).await?, until).await,
        Order::SetRecipients { agents, recipients } => recipients::propose(means, agents, recipients).await,
        Order::TopUp { agents } => top_up::propose(means, agents).await,
        Order::Rotate(request) => rotate::propose(means, request, session).await,
        Order::Unfreeze { agents } => unfreeze::propose(means, agents).await,
        Order::FundGuardian { network, owner, amount } => {
            refill_guardian::propose(means, network, owner, amount).await
        }
        Order::ReturnGuardianGas { network, owner } => return_gas::propose(means, network, owner).await,
        Order::ChangeGuardians { network, owner, address, remove } => {
            guardians::propose(means, network, owner, address, *remove).await
        }
        Order::Approve { hold } => approve::propose(means, hold).await,
        Order::Revoke { agents, withdraw } => revoke::propose(means, agents, *withdraw).await,
        Order::Withdraw { agents, tokens } => withdraw::propose(means, agents, tokens).await,
        Order::Export { agent, handoff } => {
            export::propose(means, named(agent).await?, handoff, session).await
        }
        Order::CreateHosted(_)
        | Order::CreateNexus { .. }
        | Order::InstallModule { .. }
        | Order::GrantSession(_)
        | Order::RevokeSessions { .. }
        | Order::EditPolicyFile { .. } => Err(agent.map_or_else(unknown_step, |agent| agent.unable())),
    }
}

pub(crate) async fn propose_later(means: &Means, order: &LaterOrder, session: &Session) -> Result<Proposal> {
    match order {
        LaterOrder::Upgrade { agents, handoff } => upgrade::propose(means, agents, handoff, session).await,
        LaterOrder::WithdrawFromOldAccount { agent, tokens } => {
            upgrade::propose_withdrawal(means, agent, tokens).await
        }
        LaterOrder::Trust { network, owner, limits } => {
            trust::propose(means, network, owner, limits.as_ref()).await
        }
        LaterOrder::EnrollSafe { network, safe, enrolled } => {
            enroll_safe::propose(means, network, safe, *enrolled).await
        }
        // The road takes it before it asks for a proposal.
        LaterOrder::Cosign { .. } => Err(unknown_step()),
        LaterOrder::WithdrawAmount { agent, amount } => withdraw_amount::propose(means, agent, amount).await,
        LaterOrder::Team { network, wallet, order } => team::propose(means, network, wallet, order).await,
        LaterOrder::ApproveAsMember { hold, wallet } => team::propose_approval(means, hold, wallet).await,
        LaterOrder::Execute { agent, to, value, data } => {
            execute::propose(means, agent, to, value, data).await
        }
    }
}

pub(crate) fn own_meaning(plan: &Plan, act: Act) -> Result<Box<dyn Meaning>> {
    Ok(match act {
        Act::Deploy(contract) => Box::new(setup::Deploy(contract)),
        Act::Create { salt, signer, guardian, terms, funds } => {
            let account = plan.link.contracts.account_address(plan.order.owner, salt);
            Box::new(setup::Create { account, signer, guardian, terms, funds })
        }
        Act::Fund { account, funds } => Box::new(fund::Fund { account, funds }),
        Act::Send { asset, to, amount } => Box::new(transfer::Transfer { asset, to, units: amount }),
        Act::SetLimits { account, terms, .. } => Box::new(limits::SetLimits { account, terms }),
        Act::SetRecipients { accounts, recipients, .. } => {
            Box::new(recipients::SetRecipients { accounts, recipients })
        }
        Act::RenewGasBudget(accounts) => {
            Box::new(top_up::RenewGasBudget(accounts.iter().map(|it| it.0).collect()))
        }
        Act::Approve { account, asset, party, amount, until, .. } => Box::new(approve::Approve {
            account,
            asset,
            party,
            units: U256::from(amount),
            until,
            purpose: None,
        }),
        Act::Rotate(rotations) => Box::new(rotate::NewKeys(rotations)),
        Act::Unfreeze(accounts) => Box::new(unfreeze::Unfreeze(accounts.iter().map(|it| it.0).collect())),
        Act::SetGuardians(guardians) => Box::new(guardians::SetGuardians(guardians)),
        Act::Revoke { accounts, sweep: Some(tokens) } if plan.order.kind == LaterOrder::UPGRADE => {
            Box::new(upgrade::Retire { accounts, tokens })
        }
        Act::Revoke { accounts, sweep } => Box::new(revoke::Revoke { accounts, sweep }),
        Act::Withdraw { accounts, tokens } => Box::new(withdraw::Withdraw { accounts, tokens }),
        Act::WithdrawPositions { account, collection, ids } => {
            Box::new(withdraw::WithdrawPositions { account, collection, ids })
        }
        Act::Foreign(call) => {
            return later_meaning(plan.link.contracts.decode_later(&call).ok_or_else(unknown_step)?);
        }
    })
}

fn later_meaning(act: LaterAct) -> Result<Box<dyn Meaning>> {
    Ok(match act {
        LaterAct::EnrollSafe(enrolled) => Box::new(enroll_safe::EnrollSafe(enrolled)),
        LaterAct::Approve { account, asset, party, amount, until, purpose, .. } => {
            Box::new(approve::Approve {
                account,
                asset,
                party,
                units: U256::from(amount),
                until,
                purpose: Some(purpose),
            })
        }
        LaterAct::Migrate { accounts, .. } => Box::new(upgrade::Migrate(accounts)),
        LaterAct::Trust { codes, .. } => Box::new(trust::Trust(codes)),
        LaterAct::WithdrawAmount { account, asset, amount } => {
            Box::new(withdraw_amount::WithdrawAmount { account, asset, units: amount })
        }
        LaterAct::ExecuteAsOwner { account, call } => Box::new(execute::Execute { account, call }),
        act => return team::meaning(act),
    })
}

/// Whether `order` makes what is left of `earlier`, for the same agents, pointless.
pub(crate) fn outdates(order: &OrderRecord, earlier: &OrderRecord) -> bool {
    match order.kind.as_str() {
        Order::SETUP | Order::ROTATE => earlier.kind == order.kind,
        Order::REVOKE => earlier.kind != Order::WITHDRAW,
        Order::EXPORT => export::only_a_handoff_is_left(earlier),
        _ => false,
    }
}
