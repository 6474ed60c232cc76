//! What a network does and doesn't allow.

use aegis_chain::{Endpoint, Network};
use aegis_codes::Code;
use aegis_policy::is_well_known;
use alloy::primitives::Address;

use crate::error::{Failure, Result, refuse};

/// Why the agent's released tools can't execute on a network.
pub(crate) fn unsupported(network: &Network) -> Option<String> {
    (!network.agent_tools).then(|| {
        format!(
            "The agent's released tools don't know chain {}, so they can't execute here. \
             An agent would have to call its account with tools of its own.",
            network.chain_id()
        )
    })
}

pub(crate) fn bundler_unsupported(network: &Network) -> Option<String> {
    (!network.user_operations).then(|| {
        format!(
            "The agent's released tools build no UserOperation on {}. Use the direct route.",
            network.label
        )
    })
}

pub(crate) fn agent_rpc(network: &Network) -> Result<&Endpoint> {
    network.agent_rpc.as_ref().ok_or_else(|| {
        let message = format!(
            "Your RPC URL for {} may hold a credential, so agents don't get it. Set an RPC for agents in the network's settings (--agent-rpc-url).",
            network.label
        );
        Failure::new(Code::AgentRpcNeeded, message)
    })
}

pub(crate) fn check_not_well_known(address: Address, network: &Network) -> Result<()> {
    if is_well_known(address) && !network.is_local() {
        return refuse(
            Code::WellKnownAddress,
            format!(
                "{address} is a test account whose key is public. On {} anyone can take what it holds.",
                network.label
            ),
        );
    }
    Ok(())
}
