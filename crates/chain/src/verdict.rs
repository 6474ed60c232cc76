//! Asks an account whether an agent's request would pass.

use aegis_policy::ActionRequest;
use alloy::eips::BlockId;
use alloy::primitives::{Address, U256};
use jiff::Timestamp;

/// Why an account denies an action.
pub use crate::abi::Rule;
use crate::abi::v2::{AgentAccount as Later, Resolver};
use crate::abi::{self, AgentAccount};
use crate::event::operation_of;
use crate::terms::timestamp;
use crate::{Contracts, Error, Operation, Purpose, Rpc};

/// Fields that the rule has no use for are zero.
#[derive(Clone, Debug)]
pub struct Verdict {
    pub rule: Rule,
    /// From zero.
    pub call: usize,
    pub asset: Address,
    /// The payee, spender, venue, feed or pool at fault.
    pub party: Address,
    pub attempted: U256,
    pub allowed: U256,
    /// When waiting alone lifts the rule.
    pub retry_at: Option<Timestamp>,
    /// Why the target failed, if that is the rule.
    pub target_said: String,
}

/// A verdict, with the rule exactly where that is one of version 2's. `verdict.rule` is then the nearest of version 1's.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Ruling {
    pub verdict: Verdict,
    pub later_rule: Option<LaterRule>,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum LaterRule {
    /// With the number of the budget's period. The verdict has its asset and payee.
    OverBudget(u8),
    SequencerDown,
    /// A lender gave too little of its receipt token, or has none for the asset.
    ReceiptShort,
}

impl std::ops::Deref for Ruling {
    type Target = Verdict;

    fn deref(&self) -> &Verdict {
        &self.verdict
    }
}

impl Contracts {
    /// What call `index` of a request does, as an approval has to name it. For version 2.
    pub async fn purpose(&self, rpc: &Rpc, request: &ActionRequest, index: usize) -> Result<Purpose, Error> {
        let call = request.calls.get(index).ok_or(Error::Nonsense("a simulation"))?;
        let call = Resolver::Call { target: call.target, value: call.value, data: call.data.clone() };
        let question = Resolver::decodeCall { account: request.account, call };
        let step = rpc.view(self.resolver.address, &question, BlockId::latest()).await?;
        let operation = operation_of(step.operation as u8);
        Ok(Purpose {
            operation,
            bought: if operation == Operation::Swap { step.asset1 } else { Address::ZERO },
        })
    }
}

impl Rpc {
    /// The account runs the calls as its agent and undoes them, so this is what execution would say.
    pub async fn verdict(&self, request: &ActionRequest, block: BlockId) -> Result<Verdict, Error> {
        Ok(self.ruling(request, block).await?.verdict)
    }

    pub async fn ruling(&self, request: &ActionRequest, block: BlockId) -> Result<Ruling, Error> {
        Ok(self.view(request.account, &simulation(request), block).await?.into())
    }

    /// The amount of the owner's approval that the agent has yet to use.
    pub async fn approval(&self, account: Address, asset: Address, party: Address) -> Result<U256, Error> {
        let ask = AgentAccount::approvalOfCall { asset, counterparty: party };
        Ok(U256::from(self.view(account, &ask, BlockId::latest()).await?.maxAmount))
    }
}

/// Version 2's binding reads both versions' answers.
pub(crate) fn simulation(request: &ActionRequest) -> Later::simulateCall {
    Later::simulateCall {
        targets: request.calls.iter().map(|call| call.target).collect(),
        values: request.calls.iter().map(|call| call.value).collect(),
        datas: request.calls.iter().map(|call| call.enveloped(request.permission_id)).collect(),
    }
}

impl From<Later::simulateReturn> for Ruling {
    fn from(Later::simulateReturn { _0: verdict, _1: reply }: Later::simulateReturn) -> Self {
        let (rule, later_rule) = match verdict.rule {
            Later::Rule::OverBudget => {
                let period = reply.last().copied().unwrap_or_default();
                (
                    if period == 0 { Rule::PerTxCap } else { Rule::DailyCap },
                    Some(LaterRule::OverBudget(period)),
                )
            }
            Later::Rule::SequencerDown => (Rule::FeedUnusable, Some(LaterRule::SequencerDown)),
            Later::Rule::ReceiptShort => (Rule::PriceFloor, Some(LaterRule::ReceiptShort)),
            rule => ((rule as u8).try_into().unwrap_or(Rule::__Invalid), None),
        };
        let verdict = Verdict {
            rule,
            call: verdict.callIndex.saturating_to(),
            asset: verdict.asset,
            party: verdict.counterparty,
            attempted: verdict.attempted,
            allowed: verdict.allowed,
            retry_at: (!verdict.retryAt.is_zero()).then(|| timestamp(verdict.retryAt)),
            target_said: abi::revert_reason(&reply).replace(char::is_control, ""),
        };
        Self { verdict, later_rule }
    }
}
