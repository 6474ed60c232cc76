//! Putting an agent that exists already on the list.

use std::path::Path;

use aegis_handoff::{Foreign, MAX_ZIP_BYTES};
use aegis_policy::{AgentName, Route, parse_address};
use aegis_store::journal::AgentRecord;
use aegis_store::private_file;
use alloy::primitives::{Address, B256};
use jiff::Timestamp;
use uuid::Uuid;

use super::{Details, Hosted};
use crate::agents::name_taken;
use crate::error::{Error, Result, refuse};
use crate::link::Link;
use crate::{Addition, AgentKind, AgentView, Owner};

impl Owner {
    /// `file` is a hosted agent's handoff, or a ChainGPT policy file that isn't in its usual place.
    pub async fn add_agent(&self, addition: &Addition, file: Option<&Path>) -> Result<AgentView> {
        let name = AgentName::parse(&addition.name)?;
        if let Some(agent) = self.find_agent(name.as_str()).await? {
            return Err(name_taken(&agent));
        }
        let (agent, details) = match (addition.kind, file) {
            (AgentKind::Hosted, Some(handoff)) => self.hosted_from_handoff(addition, handoff).await?,
            (AgentKind::Hosted, None) => self.hosted_at_address(addition).await?,
            (AgentKind::Nexus, None) => self.nexus_at_address(addition).await?,
            (AgentKind::Chaingpt, file) => (AgentRecord::default(), policy_file(file)?),
            _ => {
                return refuse("other_kind", "Add a Nexus account by its address, and recover our own kind.");
            }
        };
        let agent = AgentRecord {
            id: Uuid::new_v4(),
            name: name.to_string(),
            own_key: true,
            route: Route::Direct.to_string(),
            last_read: Some((Timestamp::now(), String::new())),
            elsewhere: Some(serde_json::to_string(&details)?),
            ..agent
        };
        self.check_not_listed(&agent, &details).await?;
        self.journal().await?.add_agent(&agent).await?;
        self.write_roster().await?;
        self.read_other(&agent).await
    }

    async fn check_not_listed(&self, new: &AgentRecord, details: &Details) -> Result<()> {
        for agent in self.journal().await?.all_agents().await? {
            let same = match (details, super::Other::of(&agent)?.map(|other| other.details)) {
                (Details::Chaingpt { path, .. }, Some(Details::Chaingpt { path: other, .. })) => {
                    *path == other
                }
                (Details::Chaingpt { .. }, _) => false,
                _ => (&agent.network, agent.account) == (&new.network, new.account),
            };
            if same {
                return refuse("already_listed", format!("That one is listed already, as {}.", agent.name));
            }
        }
        Ok(())
    }

    async fn account_named(&self, addition: &Addition) -> Result<(Link, Address)> {
        if addition.network.trim().is_empty() || addition.account.trim().is_empty() {
            return refuse("account_needed", "Give the network and the account's address.");
        }
        let link = self.reach(&addition.network).await?;
        let account = parse_address(&addition.account, link.catalog())?;
        Ok((link, account))
    }

    async fn nexus_at_address(&self, addition: &Addition) -> Result<(AgentRecord, Details)> {
        let (link, account) = self.account_named(addition).await?;
        let (owner, network) = (aegis_nexus::owner_of(&link.rpc, account).await?, link.network.name().into());
        Ok((
            AgentRecord { network, owner, account, ..AgentRecord::default() },
            Details::Nexus { grants: Vec::new(), signed: None },
        ))
    }

    async fn hosted_at_address(&self, addition: &Addition) -> Result<(AgentRecord, Details)> {
        let malformed =
            |_| Error::new("bad_permission", "A permission's id is 0x and 64 characters from 0-9 and a-f.");
        let permission = Some(addition.permission.trim()).filter(|id| !id.is_empty());
        let permission: Option<B256> = permission.map(str::parse).transpose().map_err(malformed)?;
        let (hosted, (link, account)) =
            (Hosted::new(&addition.service)?, self.account_named(addition).await?);
        Ok(hosted_record(
            &link,
            &aegis_hosted::State::read(&link.rpc, account, permission, &[]).await?,
            hosted,
        ))
    }

    /// The handoff's own API URL is passed over: whoever wrote the file would get the owner's sign-in.
    async fn hosted_from_handoff(&self, addition: &Addition, path: &Path) -> Result<(AgentRecord, Details)> {
        let hosted = Hosted::new(&addition.service)?;
        let Foreign { uuid, chain_id, account, agent_id, permission_id, policy_uuid, .. } =
            aegis_handoff::inspect(&private_file::read(path, MAX_ZIP_BYTES)?)?;
        let mut networks = match addition.network.trim() {
            "" => self.all_networks()?,
            name => vec![self.network(name)?],
        };
        networks.retain(|network| network.chain_id() == chain_id);
        // Several may share a chain id. Those on this computer are asked first.
        networks.sort_by_key(|network| !network.is_local());
        let mut failure = Error::new(
            "wrong_chain",
            format!("This handoff is for chain {chain_id}. Add or name that network."),
        );
        for network in networks {
            let read = async {
                let link = self.reach(network.name()).await?;
                Ok((aegis_hosted::State::read(&link.rpc, account, Some(permission_id), &[]).await?, link))
            };
            match read.await {
                Ok((state, _)) if state.agent_id != agent_id => {
                    return refuse(
                        "other_account",
                        "This handoff names another agent than its account does.",
                    );
                }
                Ok((state, link)) => {
                    let hosted = Hosted { agent: Some(uuid), policy: Some(policy_uuid), ..hosted };
                    return Ok(hosted_record(&link, &state, hosted));
                }
                Err(error) => failure = error,
            }
        }
        Err(failure)
    }
}

fn hosted_record(link: &Link, state: &aegis_hosted::State, hosted: Hosted) -> (AgentRecord, Details) {
    let (network, owner, account, signer) =
        (link.network.name().into(), state.owner, state.account, state.signer);
    let agent = AgentRecord { network, owner, account, signer, ..AgentRecord::default() };
    (agent, Details::Hosted(Hosted { permission: Some(state.permission.id), ..hosted }))
}

fn policy_file(file: Option<&Path>) -> Result<Details> {
    let path = file.map(Path::to_owned).or_else(aegis_chaingpt::default_path);
    let path = path.and_then(|path| std::path::absolute(path).ok());
    let path = path.ok_or_else(|| Error::new("file_not_found", "Say where the policy file is."))?;
    let policy = aegis_chaingpt::open(&path)?;
    // At a mistyped path, Stop all would write a kill switch that no agent reads.
    if policy.state() == aegis_chaingpt::State::Missing {
        let message = format!(
            "There is no policy file at {}. ChainGPT's agent writes one when it first runs.",
            path.display()
        );
        return refuse("file_not_found", message);
    }
    Ok(Details::Chaingpt { path, seen: policy.fingerprint() })
}
