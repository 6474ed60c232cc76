//! A new agent: first use of the network, the account, its tokens, its handoff.

use aegis_chain::{Act, Contract, Contracts, Endpoint, Funds, Receipt, Snapshot, Terms, check_bundler};
use aegis_codes::Code;
use aegis_handoff::AgentRoute;
use aegis_policy::{Route, parse_address};
use aegis_store::journal::{AgentRecord, OrderRecord};
use alloy::primitives::Address;
use async_trait::async_trait;
use secrecy::ExposeSecret;
use uuid::Uuid;

use super::fund::{funds_trail, note_funds, unpaid_key};
use super::guardians::guard_both_versions;
use super::known_faults::{old_card_warning, older_contracts_warning};
use super::limits::{check_enforceable, check_trusted, limits_words};
use super::read_back::{Afterwards, release_from_stops, unless};
use super::salt::salt_for;
use crate::agent::{Agent, GATEWAY_ROUTE, name_taken};
use crate::entry::Entry;
use crate::error::{Result, refuse};
use crate::funding::Transfers;
use crate::handoff::{HandoffPlan, bundler_for, check_target, secret_url};
use crate::inventory::SecretId;
use crate::keyring::Secrets;
use crate::link::{
    Link, TOPPED_UP_OPERATIONS, agent_gas_warning, agent_rpc, bundler_unsupported, operation_gas,
    suggested_agent_gas, unsupported,
};
use crate::networks::check_agent_rpc;
use crate::records::needs_gateway;
use crate::road::{Doing, Finding, Meaning, Means, Payer, Plan, Proposal, Readably, Trail, Words};
use crate::tripwires::TripwireSettings;
use crate::view::{line, warning};
use crate::{AgentKind, Session, Setup};

pub(super) async fn propose(means: &Means, setup: &Setup, session: &Session) -> Result<Proposal> {
    let network = means.networks.get(&setup.network)?;
    let (name, pending) = means.records.check_name(&setup.name, &network, AgentKind::Own).await?;
    let own_key = means.records.check_agent_address(&setup.agent_address, &network).await?;
    let owner = parse_address(&setup.owner, &network.catalog)?;
    if let Some(target) = &setup.handoff {
        check_target(target)?;
    }

    let mut link = match &pending {
        // Money may wait at the address that its first attempt had.
        Some(earlier) => means.networks.link_to(earlier).await?,
        None => means.networks.link(&setup.network).await?,
    };
    let policy = link.resolve(&setup.limits, setup.route).await?;
    check_enforceable(&link, &policy)?;
    let terms = Terms::of_permission(&policy)?;
    means.records.propose_payee_names(&terms, &policy).await?;
    if let Err(untrusted) = check_trusted(&link, owner, &terms, None).await {
        // Limits that release 0.1.0 took still make an agent, on the contracts that it had.
        let older = link
            .deployment
            .predecessor()
            .filter(|_| policy.beyond_version_1().is_none())
            .filter(|_| untrusted.code == Code::UntrustedCode && pending.is_none());
        let older = means.networks.link_on(&setup.network, older.ok_or(untrusted)?).await?;
        link = Link { network: link.network, ..older };
    }
    let mut transfers = Transfers::parse(&mut link, &setup.funding).await?;
    if setup.funding.agent_gas.is_none() && setup.route == Route::Direct {
        transfers.funds.agent_gas = suggested_agent_gas(&link).await?.units;
    }
    if setup.is_relayed() && setup.funding.deposit.trim().is_empty() {
        let usual = link.cost_of(TOPPED_UP_OPERATIONS * operation_gas(Route::Bundler)).await?;
        transfers.funds.deposit = usual.min(policy.gas_budget.units);
    }
    Contracts::check_foundations(&link.rpc, !link.missing.is_empty()).await?;
    link.check_policy(&policy).await?;

    let id = agent_id(means, pending.as_ref(), owner, &link).await?;
    let mut secrets = means.keyring.secrets(&link.network, session).await?;
    let gateway_url = setup.gateway_url.clone().unwrap_or(means.records.gateway_url().await?);
    let route = check_route(setup, id, &link, &mut secrets).await?;
    aegis_handoff::check_urls(&secret_url(agent_rpc(&link.network)?), &route, &gateway_url)?;

    let earlier = pending.clone();
    let signer = match (own_key, pending.filter(|agent| !agent.own_key)) {
        (Some(address), _) => address,
        (None, Some(earlier)) if secrets.agent_key(earlier.signer)?.is_some() => earlier.signer,
        (None, _) => secrets.generate_agent_key(),
    };
    let guardian = means.guardians.ready(&link).await?;
    let guardian = guardian.suspicion(&link).await?.is_none().then(|| guardian.address());
    let (salt, known) =
        tokio::try_join!(salt_for(means, &link, owner, earlier.as_ref()), link.owner_state(owner))?;
    let record = AgentRecord {
        id,
        name: name.to_string(),
        network: link.network.name().into(),
        owner,
        account: link.contracts.account_address(owner, salt),
        signer,
        own_key: own_key.is_some(),
        route: if setup.is_relayed() { GATEWAY_ROUTE.into() } else { setup.route.to_string() },
        gateway_url,
        keep_key: setup.keep_key,
        on_server: setup.on_server,
        tripwires: TripwireSettings::for_new_agent()?,
        ..AgentRecord::default()
    };
    let agent = Agent::own(record, link.deployment);
    let create = Act::Create { salt, signer, guardian, terms, funds: transfers.funds };
    let (guardians, on_other_hubs) = guard_both_versions(means, &link, owner, &known).await?;
    let first_use = link.missing.iter().cloned().map(Act::Deploy);
    let acts = first_use
        .chain(guardians)
        .chain([link.contracts.pinned(create, &known.pins)])
        .chain(transfers.token_acts(agent.account))
        .collect();
    let handoff = setup
        .handoff
        .as_ref()
        .map(|target| HandoffPlan::new(&agent, target, (policy, 1), &link, &mut secrets));
    let then = handoff.transpose()?.map(Doing::task).into_iter().collect();
    let proposal = Proposal::new(format!("Set up {name}"), link, owner, vec![agent], acts);
    Ok(Proposal { on_other_hubs, then, secrets: Some(secrets), ..proposal })
}

/// A setup that never reached the chain passes on its id, and with it the account's address and the
/// agent's key. So however many were signed, one account at most comes of them, and its key is kept.
async fn agent_id(means: &Means, pending: Option<&Agent>, owner: Address, link: &Link) -> Result<Uuid> {
    let Some(agent) = pending else { return Ok(Uuid::new_v4()) };
    if agent.owner != owner || link.state_if_any(agent.account).await?.is_some() {
        return Err(name_taken(agent));
    }
    means.keyring.erase(SecretId::Bundler(agent.id))?;
    Ok(agent.id)
}

async fn check_route(setup: &Setup, agent: Uuid, link: &Link, secrets: &mut Secrets) -> Result<AgentRoute> {
    // The vendor's tools take a bundler over HTTPS only, so their way is the direct one.
    if setup.is_relayed() {
        return Ok(AgentRoute::Direct);
    }
    if setup.route == Route::Direct {
        return match setup.bundler_url {
            None => Ok(AgentRoute::Direct),
            Some(_) => refuse(
                Code::BundlerUnused,
                "The direct route uses no bundler. Add --route bundler, or leave --bundler-url out.",
            ),
        };
    }
    if let Some(why) = bundler_unsupported(&link.network) {
        return refuse(Code::BundlerUnsupported, why);
    }
    if let Some(url) = &setup.bundler_url {
        secrets.add(SecretId::Bundler(agent), secret_url(&Endpoint::parse(url.expose_secret())?));
    }
    let bundler = bundler_for(secrets, agent, &link.network)?;
    check_bundler(link.network.chain_id(), &bundler).await?;
    Ok(AgentRoute::Bundler(secret_url(&bundler)))
}

/// A readable setup sends the coin ahead of the account, and only the account can send it back.
pub(crate) async fn check_nothing_stranded(
    means: &Means,
    order: &OrderRecord,
    agents: &[Agent],
) -> Result<()> {
    let Some(agent) = agents.iter().find(|agent| agent.last_read.is_none()) else {
        return Ok(());
    };
    if order.steps.iter().all(|step| step.signed.is_none()) {
        return Ok(());
    }
    let link = means.networks.link_to(agent).await?;
    let held = link.rpc.holding(agent.account, Address::ZERO).await?;
    if held.is_zero() || link.state_if_any(agent.account).await?.is_some() {
        return Ok(());
    }
    let message = format!(
        "{} waits at the address of {}'s account, which isn't created yet. Finish the setup, or set the agent up afresh \
         under that name; then you can withdraw.",
        link.coin(held),
        agent.name
    );
    refuse(Code::FundsWaiting, message)
}

#[derive(Debug)]
pub(super) struct Deploy(pub(super) Contract);

#[async_trait]
impl Meaning for Deploy {
    async fn words(&self, plan: &mut Plan, _: Payer) -> Result<Words> {
        let contract = &self.0;
        let sentence = format!(
            "Nobody has used Aegis Owner on {} yet, so its contracts are deployed first. \
                     That happens once, and they have no admin, upgrade or fee.",
            plan.link.network.label
        );
        let details = vec![line("Address", contract.address), line("Code hash", contract.code_hash())];
        Ok(Words {
            details,
            ..Words::new(format!("First use: deploy the {} contract", contract.name), sentence)
        })
    }

    async fn read_back(&self, plan: &Plan, receipt: Option<&Receipt>) -> Result<Finding> {
        let is_there = self.0.is_deployed(&plan.link.rpc, Afterwards::of(plan, receipt).await?.block).await?;
        Ok(Finding::unless(unless(is_there, "the contract isn't there".into()), receipt.map(Receipt::block)))
    }

    async fn trail(&self, _: &Plan) -> Result<Option<Trail>> {
        Ok(Some((
            None,
            Entry::new("deploy", format!("deployed the {} contract at", self.0.name)).with(self.0.address),
        )))
    }

    fn readably(&self, _: &Plan) -> Readably {
        Readably::ByGuardian
    }
}

#[derive(Debug)]
pub(super) struct Create {
    pub(super) account: Address,
    pub(super) signer: Address,
    pub(super) guardian: Option<Address>,
    pub(super) terms: Terms,
    pub(super) funds: Funds,
}

#[async_trait]
impl Meaning for Create {
    async fn words(&self, plan: &mut Plan, payer: Payer) -> Result<Words> {
        let Self { account, signer, guardian, funds, .. } = *self;
        let mut words =
            limits_words("Create the account and its permission", plan, account, &self.terms).await?;
        let parties = [("Account", account), ("Agent key", signer), ("Owner", plan.order.owner)];
        words.details.splice(..0, parties.map(|(label, address)| line(label, address)));
        words
            .details
            .extend(guardian.map(|guardian| line("Guardian", format!("{guardian}, which can only freeze"))));
        note_funds(plan, &mut words, funds, payer);
        if plan
            .agent_at(account)
            .is_some_and(|agent| !agent.own_key && agent.route.parse() == Ok(Route::Direct))
        {
            words.warnings.extend(agent_gas_warning(&plan.link, funds.agent_gas).await);
        }
        if plan.agent_at(account).is_some_and(|agent| agent.is_relayed()) && funds.agent_gas.is_zero() {
            let sentence = "This app sends them, and the account repays it. So the agent can pay only with \
                aegis-agent, and only while the app runs.";
            words.details.push(line("Its transactions", sentence));
        }
        let agent_rpc = match check_agent_rpc(&plan.link.network).await {
            Ok(shortcoming) => shortcoming.map(|it| it.sentences()),
            Err(error) if error.code == Code::WrongChain => return Err(error),
            Err(error) => Some(error.message),
        };
        words.warnings.extend(agent_rpc.map(|message| warning("agent_rpc", message, false)));
        words.warnings.extend(older_contracts_warning(plan, &self.terms)?);
        words.warnings.extend(old_card_warning(plan).await?);
        let unsupported = unsupported(&plan.link.network);
        words.warnings.extend(unsupported.map(|why| warning("agent_tools_unsupported", why, true)));
        Ok(words)
    }

    async fn read_back(&self, plan: &Plan, receipt: Option<&Receipt>) -> Result<Finding> {
        let is_as_ordered = |state: &Snapshot| (state.signer, &state.terms) == (self.signer, &self.terms);
        let problems = Afterwards::of(plan, receipt)
            .await?
            .problems(self.account, is_as_ordered, "isn't as it was reviewed")
            .await?;
        release_from_stops(plan, &[self.account]);
        let (policy, block) = (plan.link.clone().policy(&self.terms).await?, receipt.map(Receipt::block));
        let agent = plan.sole_agent()?;
        if needs_gateway(&policy) || agent.is_relayed() {
            plan.means.records.note_need_of_gateway().await;
        }
        if let Some(block) = block {
            plan.journal().await?.note_creation(agent.id, block).await?;
        }
        plan.means.roster.note_created(agent, policy.summary()).await?;
        Ok(if problems.is_empty() {
            plan.means.records.keep_payee_names(&self.terms).await?;
            Finding::despite(unpaid_key(plan, self.account, receipt), block)
        } else {
            Finding::unless(problems, block)
        })
    }

    async fn trail(&self, plan: &Plan) -> Result<Option<Trail>> {
        funds_trail(plan, self.account, self.funds).await
    }

    fn readably(&self, _: &Plan) -> Readably {
        Readably::Statement { prepaid: Some((self.account, self.funds.total())) }
    }

    fn guardian(&self) -> Option<Address> {
        self.guardian
    }
}
