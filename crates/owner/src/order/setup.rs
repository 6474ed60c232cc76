//! The steps that make a new agent: first use of the network, the account, its tokens, its handoff.

use aegis_chain::{Act, Contracts, Endpoint, Terms, check_bundler};
use aegis_handoff::AgentRoute;
use aegis_policy::{Route, parse_address};
use aegis_store::journal::{AgentRecord, OrderRecord, OrderState};
use alloy::primitives::{Address, keccak256};

use secrecy::ExposeSecret;
use uuid::Uuid;

use super::plan::{Intent, Proposal};
use crate::agents::name_taken;
use crate::error::{Result, refuse};
use crate::funding::{Transfers, suggested_agent_gas};
use crate::handoff::{self, HandoffIntent};
use crate::link::Link;
use crate::networks::bundler_unsupported;
use crate::vault::{SecretId, Secrets};
use crate::{AgentKind, Order, Owner, Session, Setup};

impl Owner {
    pub(super) async fn propose_setup(&self, setup: &Setup, session: &Session) -> Result<Proposal> {
        let network = self.network(&setup.network)?;
        let (name, pending) = self.check_name(&setup.name, &network, AgentKind::Own).await?;
        let own_key = self.check_agent_address(&setup.agent_address, &network).await?;
        let owner = parse_address(&setup.owner, &network.catalog)?;
        if let Some(target) = &setup.handoff {
            target.check()?;
        }

        let mut link = self.link(&setup.network).await?;
        let policy = link.resolve(&setup.limits, setup.route).await?;
        let mut transfers = Transfers::parse(&mut link, &setup.funding).await?;
        if setup.funding.agent_gas.is_none() && setup.route == Route::Direct {
            transfers.funds.agent_gas = suggested_agent_gas(&link).await?.units;
        }
        Contracts::check_foundations(&link.rpc, !link.missing.is_empty()).await?;
        link.check_policy(&policy).await?;

        let id = self.agent_id(pending.as_ref(), owner, &link).await?;
        let mut secrets = self.secrets(&link.network, session).await?;
        let gateway_url = setup.gateway_url.clone().unwrap_or(self.gateway_url().await?);
        let route = check_route(setup, id, &link, &mut secrets).await?;
        aegis_handoff::check_urls(
            &handoff::secret_url(handoff::agent_rpc(&link.network)?),
            &route,
            &gateway_url,
        )?;

        let signer = match (own_key, pending.filter(|agent| !agent.own_key)) {
            (Some(address), _) => address,
            (None, Some(earlier)) if secrets.agent_key(earlier.signer)?.is_some() => earlier.signer,
            (None, _) => secrets.generate_agent_key(),
        };
        let guardian = self.guardian_on(&link).await?;
        let guardian = guardian.suspicion(&link).await?.is_none().then(|| guardian.address());
        let salt = keccak256(id);
        let agent = AgentRecord {
            id,
            name: name.to_string(),
            network: link.network.name().into(),
            owner,
            account: link.contracts.account_address(owner, salt),
            signer,
            own_key: own_key.is_some(),
            route: setup.route.to_string(),
            gateway_url,
            keep_key: setup.keep_key,
            on_server: setup.on_server,
            tripwires: crate::TripwireSettings::for_new_agent()?,
            ..AgentRecord::default()
        };
        let create =
            Act::Create { salt, signer, guardian, terms: Terms::of(&policy)?, funds: transfers.funds };
        let first_use = link.missing.iter().cloned().map(Act::Deploy);
        let acts = first_use.chain([create]).chain(transfers.token_acts(agent.account)).collect();
        let handoff = setup
            .handoff
            .as_ref()
            .map(|target| HandoffIntent::new(&agent, target, (policy, 1), &link, &mut secrets));
        let then = handoff.transpose()?.map(Box::new).map(Intent::Handoff).into_iter().collect();
        let proposal = Proposal::new(format!("Set up {name}"), link, owner, vec![agent], acts);
        Ok(Proposal { then, secrets: Some(secrets), ..proposal })
    }

    /// A setup that never reached the chain passes on its id, and with it the account's address and the
    /// agent's key. So however many were signed, one account at most comes of them, and its key is kept.
    async fn agent_id(&self, pending: Option<&AgentRecord>, owner: Address, link: &Link) -> Result<Uuid> {
        let Some(agent) = pending else { return Ok(Uuid::new_v4()) };
        if agent.owner != owner || link.state_if_any(agent.account).await?.is_some() {
            return Err(name_taken(agent));
        }
        self.erase_secret(SecretId::Bundler(agent.id))?;
        Ok(agent.id)
    }

    /// Whether `order` is a finished setup whose result is still there, so that repeating it has nothing to do.
    pub(super) async fn still_stands(&self, order: &OrderRecord) -> Result<bool> {
        let handoff_gone =
            |intent: &Intent| matches!(intent, Intent::Handoff(handoff) if !handoff.target.path.exists());
        if order.kind != Order::SETUP
            || order.state != OrderState::Done
            || Intent::all_of(order)?.iter().any(handoff_gone)
        {
            return Ok(false);
        }
        let Some(agent) = self.agents_by_id(&order.agents).await?.pop() else { return Ok(false) };
        Ok(agent.elsewhere.is_some() || !self.link(&order.network).await?.state(agent.account).await?.revoked)
    }
}

async fn check_route(setup: &Setup, agent: Uuid, link: &Link, secrets: &mut Secrets) -> Result<AgentRoute> {
    if setup.route == Route::Direct {
        return match setup.bundler_url {
            None => Ok(AgentRoute::Direct),
            Some(_) => refuse(
                "bundler_unused",
                "The direct route uses no bundler. Add --route bundler, or leave --bundler-url out.",
            ),
        };
    }
    if let Some(why) = bundler_unsupported(&link.network) {
        return refuse("bundler_unsupported", why);
    }
    if let Some(url) = &setup.bundler_url {
        secrets.add(SecretId::Bundler(agent), handoff::secret_url(&Endpoint::parse(url.expose_secret())?));
    }
    let bundler = handoff::bundler(secrets, agent, &link.network)?;
    check_bundler(link.network.chain_id(), &bundler).await?;
    Ok(AgentRoute::Bundler(handoff::secret_url(&bundler)))
}
