//! The steps of each order for a hosted account.

use aegis_chain::{Act, ENTRY_POINT};
use aegis_codes::Code;
use aegis_handoff::{CodeHashes, HostedPolicy};
use aegis_hosted::{Deed, State, Sweep};
use aegis_policy::{Route, parse_address};
use aegis_store::journal::AgentRecord;
use alloy::eips::BlockId;
use alloy::primitives::keccak256;
use secrecy::{ExposeSecret, SecretString};
use uuid::Uuid;

use super::service::ServiceRequest;
use super::view::limits_sentence;
use super::{Hosted, HostedDetails, hosted_state};
use crate::accounts::Account;
use crate::accounts::elsewhere::{blank_proposal, funding_acts};
use crate::agent::{Agent, name_taken};
use crate::error::{Result, refuse};
use crate::handoff::{HandoffPlan, HostedAccount, Subject, check_target};
use crate::inventory::SecretId;
use crate::road::{Doing, Proposal};
use crate::{AgentKind, HandoffTarget, HostedSetup, Order, Question, Session};

const RUNTIME_KEY_VARIABLE: &str = "AEGIS_OWNER_RUNTIME_KEY";

impl Hosted {
    pub(super) async fn propose_setup(&self, setup: &HostedSetup, session: &Session) -> Result<Proposal> {
        let mut link = self.means.networks.link(&setup.network).await?;
        let (name, pending) =
            self.means.records.check_name(&setup.name, &link.network, AgentKind::Hosted).await?;
        let own_key = self.means.records.check_agent_address(&setup.agent_address, &link.network).await?;
        let owner = self
            .means
            .wallets
            .owner_on(&link, parse_address(&setup.owner, link.catalog())?)
            .await?
            .account
            .address;
        let permission = link.resolve(&setup.limits, Route::Direct).await?;
        if let Some(limit) = permission.beyond_version_1() {
            let message = format!(
                "A hosted account can't enforce {limit}. Remove it, or use an account of Aegis Owner's."
            );
            return refuse(Code::UnenforceableLimit, message);
        }
        let policy = permission.policy().clone();
        link.check_policy(&policy).await?;
        aegis_hosted::definition(&policy)?;
        let details = HostedDetails::new(&setup.service)?;
        // It would take the practice network's chain id for Sepolia.
        if link.network.practice && setup.service.api_url.trim().is_empty() {
            return refuse(
                Code::Unsuitable,
                "The hosted service can't reach the practice network. Choose a public one.",
            );
        }

        // An earlier attempt passes on its id and its key, so that the service finds what it has made for them.
        let mut secrets = self.means.keyring.secrets(&link.network, session).await?;
        let (id, signer) = match pending {
            None => (Uuid::new_v4(), own_key.unwrap_or_else(|| secrets.generate_agent_key())),
            Some(earlier)
                if earlier.owner == owner && own_key == earlier.own_key.then_some(earlier.signer) =>
            {
                (earlier.id, earlier.signer)
            }
            Some(earlier) => return Err(name_taken(&earlier)),
        };
        let record = AgentRecord {
            id,
            name: name.to_string(),
            network: link.network.name().into(),
            owner,
            signer,
            own_key: own_key.is_some(),
            route: Route::Direct.to_string(),
            tripwires: self.tripwires().stored()?,
            ..AgentRecord::default()
        };
        let agent = Agent::elsewhere(AgentKind::Hosted, record, &details)?;
        let then = vec![self.asking(ServiceRequest::Provision(Box::new(policy)))];
        let proposal = Proposal::new(
            format!("Set up {name} with the hosted service"),
            link,
            owner,
            vec![agent],
            Vec::new(),
        );
        Ok(Proposal { then, secrets: Some(secrets), ..proposal })
    }

    pub(super) async fn propose_for(
        &self,
        order: &Order,
        agent: &Agent,
        session: &Session,
    ) -> Result<Proposal> {
        let mut proposal = blank_proposal(&self.means, agent).await?;
        let (name, link) = (&agent.name, &mut proposal.link);
        let unlisted = if let Order::Withdraw { tokens, .. } = order { tokens.as_slice() } else { &[] };
        let unlisted = unlisted
            .iter()
            .map(|token| parse_address(token, link.catalog()))
            .collect::<Result<Vec<_>, _>>()?;
        let state = hosted_state(agent, link, &unlisted).await?;
        proposal.owner = state.owner;
        proposal.agents.iter_mut().for_each(|agent| agent.signer = state.signer);
        let act = |deed: Deed| Act::Foreign(deed.encode(agent.account));
        proposal.title = match order {
            Order::Fund { funding, .. } => {
                check_in_force(agent, &state)?;
                let deposit = |units| Deed::Deposit(units).encode(agent.account);
                proposal.acts =
                    funding_acts(link, funding, (agent.account, Some(state.signer)), deposit).await?;
                format!("Fund {name}")
            }
            Order::Withdraw { .. } => {
                let sweep = Sweep::of_all(&link.rpc, &state).await?;
                proposal.acts.extend((!sweep.amounts.is_empty()).then(|| act(Deed::Sweep(sweep))));
                format!(
                    "{} from {name}",
                    if proposal.acts.is_empty() { "Nothing to withdraw" } else { "Withdraw" }
                )
            }
            Order::Revoke { withdraw, .. } => {
                // The money first, as that needs no help.
                if *withdraw {
                    let sweep = Sweep::of_all(&link.rpc, &state).await?;
                    proposal.acts.extend((!sweep.amounts.is_empty()).then(|| act(Deed::Sweep(sweep))));
                }
                let (own, granted): (Vec<_>, Vec<_>) =
                    state.live.iter().partition(|it| it.grantor == state.owner);
                let revoke = |it: &aegis_hosted::Permission| {
                    act(Deed::Revoke { registry: state.registry, permission: it.id })
                };
                proposal.acts.extend(own.into_iter().map(revoke));
                let request = ServiceRequest::Revoke(granted.iter().map(|it| it.id).collect());
                proposal.then.extend((!granted.is_empty()).then(|| self.asking(request)));
                format!("Revoke {name}{}", if *withdraw { " and withdraw" } else { "" })
            }
            Order::Export { handoff, .. } => {
                check_in_force(agent, &state)?;
                self.add_handoff(&mut proposal, agent, &state, handoff, session).await?;
                format!("Save the handoff for {name}")
            }
            _ => return Err(agent.unable()),
        };
        Ok(proposal)
    }

    async fn add_handoff(
        &self,
        proposal: &mut Proposal,
        agent: &Agent,
        state: &State,
        target: &HandoffTarget,
        session: &Session,
    ) -> Result<()> {
        check_target(target)?;
        let HostedDetails { agent: Some(uuid), policy: Some(policy), api_url, .. } = agent.details()? else {
            return refuse(
                Code::HandoffUnknown,
                "A handoff needs the service's own names for the agent and its policy, which an address doesn't give. Save one from the service's dashboard.",
            );
        };
        let link = &mut proposal.link;
        let runtime_key = runtime_key(session).await?;
        let managed = !runtime_key.expose_secret().is_empty() && api_url.starts_with("https://");
        if !managed && !state.takes_direct_calls {
            return refuse(
                Code::RuntimeKeyNeeded,
                "This account acts only through the service's bundler, which takes a runtime key. Copy one from the service's dashboard.",
            );
        }
        let hash = async |address| link.rpc.code(address, BlockId::latest()).await.map(keccak256);
        let (account, entry_point, enforcer, resolver) = tokio::try_join!(
            hash(state.account),
            hash(state.entry_point),
            hash(state.enforcer),
            hash(state.resolver)
        )?;
        let subject = Subject::Hosted(HostedAccount {
            agent: uuid,
            policy: HostedPolicy { uuid: policy, summary: limits_sentence(link, state).await? },
            agent_id: state.agent_id,
            permission_id: state.permission.id,
            policy_id: state.permission.policy_id,
            enforcer: state.enforcer,
            resolver: state.resolver,
            code_hashes: CodeHashes { account, entry_point, enforcer, resolver },
            api_url: api_url.clone(),
            bundler: managed.then(|| format!("{api_url}/api/v1/runtime/bundler/{}", link.network.chain_id())),
        });
        let own_key = !self.means.inventory.has(SecretId::AgentKey(state.signer))?;
        let agent = agent.with_key(state.signer, own_key);
        let secrets = proposal.secrets.insert(self.means.keyring.secrets(&link.network, session).await?);
        let handoff = HandoffPlan::of(&agent, target, (subject, 1, runtime_key), link, secrets)?;
        proposal.then.push(Doing::task(handoff));
        Ok(())
    }
}

/// Empty for none.
async fn runtime_key(session: &Session) -> Result<SecretString> {
    let key = session.secret(RUNTIME_KEY_VARIABLE, Question::RuntimeKey).await.unwrap_or_default();
    if aegis_hosted::is_management_key(key.expose_secret()) {
        return refuse(
            Code::ManagementKey,
            "That is a management key, with which the agent could raise its own limits. A runtime key starts with aegisrt_.",
        );
    }
    Ok(key.expose_secret().trim().into())
}

fn check_in_force(agent: &Agent, state: &State) -> Result<()> {
    if state.permission.revoked {
        return refuse(Code::Revoked, format!("{} is revoked for good. Withdraw what it holds.", agent.name));
    }
    if state.entry_point != ENTRY_POINT {
        return refuse(
            Code::Unsuitable,
            format!("The account of {} doesn't use EntryPoint v0.6, as hosted accounts do.", agent.name),
        );
    }
    Ok(())
}
