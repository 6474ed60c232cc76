//! Finding a hosted account that exists already.

use std::path::Path;

use aegis_codes::Code;
use aegis_handoff::{Foreign, MAX_ZIP_BYTES};
use aegis_store::journal::AgentRecord;
use aegis_store::private_file;
use alloy::primitives::B256;

use super::{Hosted, HostedDetails};
use crate::accounts::elsewhere::account_named;
use crate::agent::Agent;
use crate::error::{Failure, Result, refuse};
use crate::link::Link;
use crate::{Addition, AgentKind};

impl Hosted {
    pub(super) async fn at_address(&self, addition: &Addition) -> Result<Agent> {
        let malformed = |_| {
            Failure::new(Code::BadPermission, "A permission's id is 0x and 64 characters from 0-9 and a-f.")
        };
        let permission = Some(addition.permission.trim()).filter(|id| !id.is_empty());
        let permission: Option<B256> = permission.map(str::parse).transpose().map_err(malformed)?;
        let (hosted, (link, account)) =
            (HostedDetails::new(&addition.service)?, account_named(&self.means.networks, addition).await?);
        adopted(&link, &aegis_hosted::State::read(&link.rpc, account, permission, &[]).await?, hosted)
    }

    /// The handoff's own API URL is passed over: whoever wrote the file would get the owner's sign-in.
    pub(super) async fn in_handoff(&self, addition: &Addition, path: &Path) -> Result<Agent> {
        let hosted = HostedDetails::new(&addition.service)?;
        let Foreign { uuid, chain_id, account, agent_id, permission_id, policy_uuid, .. } =
            aegis_handoff::inspect(&private_file::read(path, MAX_ZIP_BYTES)?)?;
        let mut networks = match addition.network.trim() {
            "" => self.means.networks.all()?,
            name => vec![self.means.networks.get(name)?],
        };
        networks.retain(|network| network.chain_id() == chain_id);
        // Several may share a chain id. Those on this computer are asked first.
        networks.sort_by_key(|network| !network.is_local());
        let mut failure = Failure::new(
            Code::WrongChain,
            format!("This handoff is for chain {chain_id}. Add or name that network."),
        );
        for network in networks {
            let read = async {
                let link = self.means.networks.reach(network.name()).await?;
                Ok((aegis_hosted::State::read(&link.rpc, account, Some(permission_id), &[]).await?, link))
            };
            match read.await {
                Ok((state, _)) if state.agent_id != agent_id => {
                    return refuse(
                        Code::OtherAccount,
                        "This handoff names another agent than its account does.",
                    );
                }
                Ok((state, link)) => {
                    let hosted = HostedDetails { agent: Some(uuid), policy: Some(policy_uuid), ..hosted };
                    return adopted(&link, &state, hosted);
                }
                Err(error) => failure = error,
            }
        }
        Err(failure)
    }
}

fn adopted(link: &Link, state: &aegis_hosted::State, details: HostedDetails) -> Result<Agent> {
    let (network, owner, account, signer) =
        (link.network.name().into(), state.owner, state.account, state.signer);
    let record = AgentRecord { network, owner, account, signer, ..AgentRecord::default() };
    Agent::elsewhere(
        AgentKind::Hosted,
        record,
        &HostedDetails { permission: Some(state.permission.id), ..details },
    )
}
