//! The steps of each order for a Nexus account.

use aegis_chain::Act;
use aegis_codes::Code;
use aegis_nexus::{Bundler, Contract, Deed, Deployment, GrantRequest, Module, Operation, Road, State};
use aegis_policy::{Route, parse_address};
use aegis_store::journal::AgentRecord;
use alloy::primitives::U256;
use uuid::Uuid;

use super::carry::{Leg, signed_then};
use super::session_file::SessionFileStep;
use super::{Nexus, NexusDetails, has_waiting_grant, nexus_state};
use crate::accounts::Account;
use crate::accounts::elsewhere::{blank_proposal, funding_acts};
use crate::agent::Agent;
use crate::error::{Failure, Result, refuse};
use crate::link::Link;
use crate::road::{Doing, Proposal};
use crate::{AgentKind, Order, Session, SessionGrant, Signing};

const MAX_ACCOUNTS: u64 = 1_000;

impl Nexus {
    pub(super) async fn propose_account(&self, name: &str, network: &str, owner: &str) -> Result<Proposal> {
        let link = self.means.networks.link(network).await?;
        let (name, pending) = self.means.records.check_name(name, &link.network, AgentKind::Nexus).await?;
        let owner = parse_address(owner, link.catalog())?;
        let id = pending.map_or_else(Uuid::new_v4, |agent| agent.id);
        let listed = self.means.records.all_agents().await?;
        for index in 0..MAX_ACCOUNTS {
            let account = aegis_nexus::account_address(&link.rpc, owner, index).await?;
            let is_taken =
                |it: &Agent| it.id != id && it.account == account && it.network == link.network.name();
            if listed.iter().any(is_taken) || link.rpc.has_code(account).await? {
                continue;
            }
            let record = AgentRecord {
                id,
                name: name.to_string(),
                network: link.network.name().into(),
                owner,
                account,
                own_key: true,
                route: Route::Bundler.to_string(),
                tripwires: self.tripwires().stored()?,
                ..AgentRecord::default()
            };
            let agent = Agent::elsewhere(AgentKind::Nexus, record, &NexusDetails::default())?;
            let acts = vec![Act::Foreign(Deed::Create { owner, index }.encode(account))];
            return Ok(Proposal::new(
                format!("Create the Nexus account {name}"),
                link,
                owner,
                vec![agent],
                acts,
            ));
        }
        refuse(Code::Unsuitable, format!("This wallet has {MAX_ACCOUNTS} Nexus accounts here already."))
    }

    pub(super) async fn propose_for(
        &self,
        order: &Order,
        agent: &Agent,
        signing: Option<Signing>,
        session: &Session,
    ) -> Result<Proposal> {
        let mut proposal = blank_proposal(&self.means, agent).await?;
        let (name, account, link) = (&agent.name, agent.account, &mut proposal.link);
        if let Order::Withdraw { tokens, .. } = order {
            for token in tokens {
                link.asset(parse_address(token, link.catalog())?).await?;
            }
        }
        let state = nexus_state(agent, link).await?;
        proposal.owner = state.owner;
        let bundler = if signing == Some(Signing::Direct) { None } else { bundler_of(link).await };
        let carrier = Carrier { link: &link.clone(), state: &state, bundler: bundler.as_ref() };
        proposal.title = match order {
            Order::Fund { funding, .. } => {
                let deposit = |amount| Deed::Deposit { amount }.encode(account);
                proposal.acts = funding_acts(link, funding, (account, None), deposit).await?;
                format!("Fund {name}")
            }
            &Order::InstallModule { module, .. } => {
                let module = Module::from(module);
                if !state.modules.contains(&module) {
                    Deployment::read(&link.rpc).await?.require([Contract::Module(module)])?;
                    proposal.then = carrier.steps(Some(&Deed::Install { module, first: None })).await?;
                }
                format!("Install the session module on {name}")
            }
            Order::GrantSession(grant) => {
                self.add_grant(&mut proposal, grant, &carrier, session).await?;
                format!("Grant a session on {name}")
            }
            Order::RevokeSessions { sessions, .. } => {
                proposal.then = carrier.steps(Some(&removal(&state, sessions)?)).await?;
                format!("Revoke {} of {name}", if sessions.len() == 1 { "a session" } else { "sessions" })
            }
            Order::Revoke { withdraw, .. } => {
                proposal.then = carrier.revocation(has_waiting_grant(agent, link).await?, *withdraw).await?;
                format!("Revoke all sessions of {name}{}", if *withdraw { " and withdraw" } else { "" })
            }
            Order::Withdraw { .. } if state.withdrawal().is_empty() => {
                format!("Nothing to withdraw from {name}")
            }
            Order::Withdraw { .. } => {
                proposal.then = carrier.steps(None).await?;
                format!("Withdraw from {name}")
            }
            _ => return Err(agent.unable()),
        };
        Ok(proposal)
    }

    async fn add_grant(
        &self,
        proposal: &mut Proposal,
        asked: &SessionGrant,
        carrier: &Carrier<'_>,
        session: &Session,
    ) -> Result<()> {
        let link = &mut proposal.link;
        let own_key = self.means.records.check_agent_address(&asked.agent_address, &link.network).await?;
        let secrets = proposal.secrets.insert(self.means.keyring.secrets(&link.network, session).await?);
        let request = GrantRequest {
            key: own_key.unwrap_or_else(|| secrets.generate_agent_key()).to_string(),
            caps: asked.caps.clone(),
            until: asked.until.clone(),
            uses: asked.uses.clone(),
            targets: asked.targets.clone(),
        };
        for token in request.token_addresses() {
            link.asset(token).await?;
        }
        let grant = request.resolve(link.catalog(), link.now().await?)?;
        for cap in &grant.caps {
            link.check_asset(cap.token).await?;
        }
        let module = asked.module.into();
        let file = SessionFileStep::new(asked, module, grant.clone(), own_key.is_some())?;
        proposal.then = carrier.steps(Some(&carrier.state.grant(&link.rpc, module, grant).await?)).await?;
        proposal.then.push(Doing::task(file));
        Ok(())
    }
}

/// The network's, if it answers and serves EntryPoint v0.7.
async fn bundler_of(link: &Link) -> Option<Bundler> {
    Bundler::connect(link.network.chain_id(), link.network.bundler.as_ref()?).await.ok()
}

struct Carrier<'a> {
    link: &'a Link,
    state: &'a State,
    bundler: Option<&'a Bundler>,
}

impl Carrier<'_> {
    /// No deed withdraws everything. What the bundler won't take, or the account can't pay for, goes by the guardian.
    async fn steps(&self, deed: Option<&Deed>) -> Result<Vec<Doing>> {
        if let Some(bundler) = self.bundler
            && let Ok(operation) = self.prepare(deed, Road::Bundler(bundler)).await
        {
            return Ok(signed_then(Leg::Bundle, operation));
        }
        Ok(by_guardian(self.prepare(deed, Road::HandleOps).await?))
    }

    async fn revocation(&self, grant_waits: bool, withdraw: bool) -> Result<Vec<Doing>> {
        let removal = Deed::RemoveAll { modules: self.state.modules.clone() };
        match (
            self.state.sessions.is_empty() && !grant_waits,
            withdraw && !self.state.withdrawal().is_empty(),
        ) {
            (true, false) => Ok(Vec::new()),
            (true, true) => self.steps(None).await,
            (false, false) => self.steps(Some(&removal)).await,
            // Two operations, so that an agent which moves the money meanwhile can't fail its own revocation.
            (false, true) => {
                let mut withdrawal = self.prepare(None, Road::HandleOps).await?;
                // The revocation uses up the nonce that the withdrawal would have had.
                withdrawal.nonce = withdrawal.nonce.saturating_add(U256::ONE);
                Ok([self.prepare(Some(&removal), Road::HandleOps).await?, withdrawal]
                    .map(by_guardian)
                    .concat())
            }
        }
    }

    async fn prepare(&self, deed: Option<&Deed>, road: Road<'_>) -> Result<Box<Operation>> {
        Ok(Box::new(match deed {
            Some(deed) => Operation::prepare(&self.link.rpc, self.state.account, deed, road).await?,
            None => Operation::withdraw_all(&self.link.rpc, self.state, road).await?,
        }))
    }
}

fn by_guardian(operation: Box<Operation>) -> Vec<Doing> {
    signed_then(Leg::Carry, operation)
}

fn removal(state: &State, ids: &[String]) -> Result<Deed> {
    let unknown = || Failure::new(Code::UnknownSession, "This account has no session with that id.");
    let mut sessions = Vec::new();
    for id in ids {
        let found = state.sessions.iter().filter(|session| id.trim().parse() == Ok(session.id));
        let found: Vec<_> = found.map(|session| (session.module, session.id)).collect();
        if found.is_empty() {
            return Err(unknown());
        }
        sessions.extend(found);
    }
    sessions.sort();
    sessions.dedup();
    if sessions.is_empty() { Err(unknown()) } else { Ok(Deed::Remove { sessions }) }
}
