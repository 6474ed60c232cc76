//! Asks an account whether an agent's request would pass.

use aegis_policy::ActionRequest;
use alloy::eips::BlockId;
use alloy::primitives::{Address, U256};
use jiff::Timestamp;

/// Why an account denies an action.
pub use crate::abi::Rule;
use crate::abi::{self, AgentAccount};
use crate::terms::timestamp;
use crate::{Error, Rpc};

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

impl Rpc {
    /// The account runs the calls as its agent and undoes them, so this is what execution would say.
    pub async fn verdict(&self, request: &ActionRequest, block: BlockId) -> Result<Verdict, Error> {
        Ok(self.view(request.account, &simulation(request), block).await?.into())
    }

    /// The amount of the owner's approval that the agent has yet to use.
    pub async fn approval(&self, account: Address, asset: Address, party: Address) -> Result<U256, Error> {
        let ask = AgentAccount::approvalOfCall { asset, counterparty: party };
        Ok(U256::from(self.view(account, &ask, BlockId::latest()).await?.maxAmount))
    }
}

pub(crate) fn simulation(request: &ActionRequest) -> AgentAccount::simulateCall {
    AgentAccount::simulateCall {
        targets: request.calls.iter().map(|call| call.target).collect(),
        values: request.calls.iter().map(|call| call.value).collect(),
        datas: request.calls.iter().map(|call| call.enveloped(request.permission_id)).collect(),
    }
}

impl From<AgentAccount::simulateReturn> for Verdict {
    fn from(AgentAccount::simulateReturn { _0: verdict, _1: reply }: AgentAccount::simulateReturn) -> Self {
        Self {
            rule: verdict.rule,
            call: verdict.callIndex.saturating_to(),
            asset: verdict.asset,
            party: verdict.counterparty,
            attempted: verdict.attempted,
            allowed: verdict.allowed,
            retry_at: (!verdict.retryAt.is_zero()).then(|| timestamp(verdict.retryAt)),
            target_said: abi::revert_reason(&reply).replace(char::is_control, ""),
        }
    }
}
