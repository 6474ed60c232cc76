//! What a held request would do once the owner had approved it.

use aegis_policy::ActionRequest;
use alloy::eips::BlockId;
use alloy::primitives::{Address, Bytes, Log, U256};
use alloy::sol_types::{SolCall, SolEvent};
use serde::Deserialize;
use serde_json::json;

use crate::abi::v2::AgentAccount::simulateCall;
use crate::abi::{AgentAccount, Erc20};
use crate::verdict::simulation;
use crate::{AccountState, Call, Error, Event, Rpc, Ruling, Verdict};

const METHOD: &str = "eth_simulateV1";

#[derive(Clone, Debug)]
pub struct Rehearsal {
    pub verdict: Verdict,
    /// The account's own record of what it did.
    pub events: Vec<Event>,
    /// Tokens that say they sent the account something, and how much.
    pub received: Vec<(Address, U256)>,
}

#[derive(Debug, Deserialize)]
struct SimulatedBlock {
    calls: [SimulatedCall; 3],
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct SimulatedCall {
    return_data: Bytes,
    #[serde(default)]
    logs: Vec<Log>,
}

impl Rpc {
    /// Simulates the owner's `approval` and then the request. Not every RPC offers this.
    pub async fn rehearse(
        &self,
        request: &ActionRequest,
        state: &AccountState,
        approval: &Call,
    ) -> Result<Rehearsal, Error> {
        Ok(self.rehearse_with_ruling(request, state, approval).await?.0)
    }

    /// The same, with the rule exactly.
    pub async fn rehearse_with_ruling(
        &self,
        request: &ActionRequest,
        state: &AccountState,
        approval: &Call,
    ) -> Result<(Rehearsal, Ruling), Error> {
        let asking = simulation(request);
        let simulateCall { targets, values, datas } = asking.clone();
        let acting = AgentAccount::executeBatchAsAgentCall { targets, values, datas };
        let as_agent = |data: Vec<u8>| json!({ "from": state.signer, "to": request.account, "input": Bytes::from(data) });
        let calls = [
            json!({ "from": state.owner, "to": approval.to, "input": approval.data }),
            as_agent(asking.abi_encode()),
            as_agent(acting.abi_encode()),
        ];
        let params = (json!({ "blockStateCalls": [{ "calls": calls }] }), BlockId::latest());
        let [SimulatedBlock { calls: [_, asked, acted] }] = self.request(METHOD, params).await?;
        let verdict = simulateCall::abi_decode_returns_validate(&asked.return_data);
        let own = acted.logs.iter().filter(|log| log.address == request.account);
        let incoming = |log: &Log| {
            let transfer = Erc20::Transfer::decode_log_data(log).ok()?;
            (transfer.to == request.account).then_some((log.address, transfer.amount))
        };
        let ruling = Ruling::from(verdict.map_err(|_| Error::Nonsense(METHOD))?);
        let rehearsal = Rehearsal {
            verdict: ruling.verdict.clone(),
            events: own.filter_map(|log| Event::decode(log)).collect(),
            received: acted.logs.iter().filter_map(incoming).collect(),
        };
        Ok((rehearsal, ruling))
    }
}
