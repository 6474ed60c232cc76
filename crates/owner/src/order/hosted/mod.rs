//! Orders for an account of the hosted service.

mod service;

use aegis_chain::{Act, ENTRY_POINT};
use aegis_handoff::{CodeHashes, HostedPolicy};
use aegis_hosted::{Deed, State, Sweep};
use aegis_policy::{Route, Warning, parse_address};
use aegis_store::journal::AgentRecord;
use alloy::eips::BlockId;
use alloy::primitives::{Address, U256, keccak256};
use secrecy::{ExposeSecret, SecretString};
use uuid::Uuid;

pub(super) use self::service::ServiceRequest;
use super::foreign::funding_acts;
use super::plan::{Intent, Plan, Proposal};
use super::words::Words;
use crate::agents::name_taken;
use crate::elsewhere::{Details, Hosted, Other, limits_sentence};
use crate::error::{Result, refuse};
use crate::handoff::{HandoffIntent, HostedAccount, Subject};
use crate::vault::SecretId;
use crate::view::{line, warning};
use crate::{AgentKind, HandoffTarget, HostedSetup, Order, Owner, Question, Session};

const RUNTIME_KEY_VARIABLE: &str = "AEGIS_OWNER_RUNTIME_KEY";
const UNKNOWN_CODE: &str = "This app doesn't know the code of hosted accounts, so it can't check that this one is genuine, \
    or that you can get the money back. Compare its address with the service's dashboard.";

pub(super) fn funding_warning(other: &Other) -> Option<Warning> {
    (other.kind() == AgentKind::Hosted).then(|| warning("unknown_code", UNKNOWN_CODE, true))
}

impl Owner {
    pub(super) async fn propose_hosted_setup(
        &self,
        setup: &HostedSetup,
        session: &Session,
    ) -> Result<Proposal> {
        let mut link = self.link(&setup.network).await?;
        let (name, pending) = self.check_name(&setup.name, &link.network, AgentKind::Hosted).await?;
        let own_key = self.check_agent_address(&setup.agent_address, &link.network).await?;
        let owner = self.owner_on(&link, parse_address(&setup.owner, link.catalog())?).await?.account.address;
        let policy = link.resolve(&setup.limits, Route::Direct).await?;
        link.check_policy(&policy).await?;
        aegis_hosted::definition(&policy)?;
        let details = Details::Hosted(Hosted::new(&setup.service)?);
        // It would take the practice network's chain id for Sepolia.
        if link.network.practice && setup.service.api_url.trim().is_empty() {
            return refuse(
                "unsuitable",
                "The hosted service can't reach the practice network. Choose a public one.",
            );
        }

        // An earlier attempt passes on its id and its key, so that the service finds what it has made for them.
        let mut secrets = self.secrets(&link.network, session).await?;
        let (id, signer) = match pending {
            None => (Uuid::new_v4(), own_key.unwrap_or_else(|| secrets.generate_agent_key())),
            Some(earlier)
                if earlier.owner == owner && own_key == earlier.own_key.then_some(earlier.signer) =>
            {
                (earlier.id, earlier.signer)
            }
            Some(earlier) => return Err(name_taken(&earlier)),
        };
        let agent = AgentRecord {
            id,
            name: name.to_string(),
            network: link.network.name().into(),
            owner,
            signer,
            own_key: own_key.is_some(),
            route: Route::Direct.to_string(),
            elsewhere: Some(serde_json::to_string(&details)?),
            ..AgentRecord::default()
        };
        let then = vec![Intent::Service { request: ServiceRequest::Provision(Box::new(policy)) }];
        let proposal = Proposal::new(
            format!("Set up {name} with the hosted service"),
            link,
            owner,
            vec![agent],
            Vec::new(),
        );
        Ok(Proposal { then, secrets: Some(secrets), ..proposal })
    }

    pub(super) async fn propose_hosted(
        &self,
        order: &Order,
        other: &Other,
        mut proposal: Proposal,
        session: &Session,
    ) -> Result<Proposal> {
        let (name, link) = (&other.name, &mut proposal.link);
        let unlisted = if let Order::Withdraw { tokens, .. } = order { tokens.as_slice() } else { &[] };
        let unlisted = unlisted
            .iter()
            .map(|token| parse_address(token, link.catalog()))
            .collect::<Result<Vec<_>, _>>()?;
        let state = other.hosted_state(link, &unlisted).await?;
        proposal.owner = state.owner;
        proposal.agents.iter_mut().for_each(|agent| agent.signer = state.signer);
        let act = |deed: Deed| Act::Foreign(deed.encode(other.account));
        proposal.title = match order {
            Order::Fund { funding, .. } => {
                check_in_force(other, &state)?;
                let deposit = |units| Deed::Deposit(units).encode(other.account);
                proposal.acts =
                    funding_acts(link, funding, (other.account, Some(state.signer)), deposit).await?;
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
                proposal.then.extend((!granted.is_empty()).then_some(Intent::Service { request }));
                format!("Revoke {name}{}", if *withdraw { " and withdraw" } else { "" })
            }
            Order::Export { handoff, .. } => {
                check_in_force(other, &state)?;
                self.add_hosted_handoff(&mut proposal, other, &state, handoff, session).await?;
                format!("Save the handoff for {name}")
            }
            _ => return Err(other.unable()),
        };
        Ok(proposal)
    }

    async fn add_hosted_handoff(
        &self,
        proposal: &mut Proposal,
        other: &Other,
        state: &State,
        target: &HandoffTarget,
        session: &Session,
    ) -> Result<()> {
        target.check()?;
        let Details::Hosted(Hosted { agent: Some(agent), policy: Some(policy), api_url, .. }) =
            &other.details
        else {
            return refuse(
                "handoff_unknown",
                "A handoff needs the service's own names for the agent and its policy, which an address doesn't give. Save one from the service's dashboard.",
            );
        };
        let link = &mut proposal.link;
        let runtime_key = runtime_key(session).await?;
        let managed = !runtime_key.expose_secret().is_empty() && api_url.starts_with("https://");
        if !managed && !state.takes_direct_calls {
            return refuse(
                "runtime_key_needed",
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
            agent: *agent,
            policy: HostedPolicy { uuid: *policy, summary: limits_sentence(link, state).await? },
            agent_id: state.agent_id,
            permission_id: state.permission.id,
            policy_id: state.permission.policy_id,
            enforcer: state.enforcer,
            resolver: state.resolver,
            code_hashes: CodeHashes { account, entry_point, enforcer, resolver },
            api_url: api_url.clone(),
            bundler: managed.then(|| format!("{api_url}/api/v1/runtime/bundler/{}", link.network.chain_id())),
        });
        let own_key = !self.has_secret(SecretId::AgentKey(state.signer))?;
        let agent = AgentRecord { signer: state.signer, own_key, ..self.any_agent(&other.name).await? };
        let secrets = proposal.secrets.insert(self.secrets(&link.network, session).await?);
        let handoff = HandoffIntent::of(&agent, target, (subject, 1, runtime_key), link, secrets)?;
        proposal.then.push(Intent::Handoff(Box::new(handoff)));
        Ok(())
    }
}

/// Empty for none.
async fn runtime_key(session: &Session) -> Result<SecretString> {
    let key = session.secret(RUNTIME_KEY_VARIABLE, Question::RuntimeKey).await.unwrap_or_default();
    if aegis_hosted::is_management_key(key.expose_secret()) {
        return refuse(
            "management_key",
            "That is a management key, with which the agent could raise its own limits. A runtime key starts with aegisrt_.",
        );
    }
    Ok(key.expose_secret().trim().into())
}

fn check_in_force(other: &Other, state: &State) -> Result<()> {
    if state.permission.revoked {
        return refuse("revoked", format!("{} is revoked for good. Withdraw what it holds.", other.name));
    }
    if state.entry_point != ENTRY_POINT {
        return refuse(
            "unsuitable",
            format!("The account of {} doesn't use EntryPoint v0.6, as hosted accounts do.", other.name),
        );
    }
    Ok(())
}

impl Plan {
    pub(super) async fn hosted_words(&mut self, other: &Other, deed: Deed) -> Result<Words> {
        Ok(match deed {
            Deed::Deposit(units) => Words {
                warnings: funding_warning(other).into_iter().collect(),
                ..self.deposit_words(other, units)
            },
            Deed::Sweep(Sweep { to, amounts }) => {
                let as_coin =
                    |&(asset, units)| (if asset == ENTRY_POINT { Address::ZERO } else { asset }, units);
                let mut words = self
                    .withdrawal_words(other, to, &amounts.iter().map(as_coin).collect::<Vec<_>>())
                    .await?;
                if amounts.iter().any(|(asset, _)| asset.is_zero()) {
                    let coin = &self.link.catalog().native.symbol;
                    words
                        .sentence
                        .push_str(&format!(" The vendor takes its fee out of the account's {coin}."));
                }
                words
            }
            Deed::Revoke { registry, permission } => Words {
                details: vec![line("Permission", permission), line("Registry", registry)],
                ..Words::new(
                    "Revoke",
                    format!("Ends a permission of {} for good. This can't be undone.", other.name),
                )
            },
        })
    }

    pub(super) async fn hosted_problems(&self, other: &Other, deed: &Deed) -> Result<Vec<String>> {
        Ok(match deed {
            // It reverts unless it does all that it says.
            Deed::Deposit(_) => Vec::new(),
            Deed::Sweep(sweep) => {
                let swept: Vec<_> =
                    sweep.amounts.iter().map(|(asset, _)| *asset).filter(|it| *it != ENTRY_POINT).collect();
                let state = other.hosted_state(&self.link, &swept).await?;
                let held = state.balances.iter().map(|(&asset, units)| (asset, units.unwrap_or(U256::ZERO)));
                self.still_held(other, &held.chain([(Address::ZERO, state.deposit)]).collect::<Vec<_>>())
                    .await
            }
            Deed::Revoke { permission, .. } => {
                let live = other.hosted_state(&self.link, &[]).await?.live;
                live.iter()
                    .filter(|it| it.id == *permission)
                    .map(|_| format!("{} is not revoked", other.name))
                    .collect()
            }
        })
    }
}
