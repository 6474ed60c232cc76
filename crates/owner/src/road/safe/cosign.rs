//! Adding a signature to an order that someone else began. Nothing in its file is trusted: the words come from the
//! bytes to be signed, and the network, the Safe, its co-signers and the order's effect from the chain.

use std::path::{Path, PathBuf};

use aegis_chain::{Network, Statement};
use aegis_codes::Code;
use aegis_policy::parse_address;
use aegis_store::journal::{OrderRecord, OrderState};
use aegis_store::private_file::Replace;
use alloy::primitives::Address;
use jiff::Timestamp;
use uuid::Uuid;

use super::file::{OrderFile, bad_file};
use super::signatures::Gathered;
use super::{OwningSafe, not_enrolled};
use crate::error::{Failure, Result, refuse};
use crate::road::readable::pages;
use crate::road::{Doing, Plan, Reviewed, Road, Step, unknown_step};
use crate::safes::{check_cosigner, read_safe};
use crate::view::{SAFE, line};
use crate::{OrderFileView, Outcome, Review, Session, Stage};

/// It is about the handoff, which another computer makes.
const NOT_A_COSIGNERS_CONCERN: &str = "agent_rpc";

/// An order's file that has passed every check.
#[derive(Debug)]
pub(in crate::road) struct Cosigning {
    /// Its steps are the messages to sign. It is never journaled or run.
    pub(in crate::road) plan: Plan,
    path: PathBuf,
    file: OrderFile,
    gathered: Gathered,
}

impl Road {
    pub(crate) async fn check_order_file(&self, path: &Path, network: Option<&str>) -> Result<OrderFileView> {
        let Cosigning { plan, file, gathered, .. } = Box::pin(self.open_file(path, network)).await?;
        let signatures = gathered.view(plan.owning_safe()?, &file);
        Ok(OrderFileView { network: plan.order.network, safe: file.safe.to_string(), signatures })
    }

    pub(in crate::road) async fn plan_cosigning(&self, path: &Path, wallet: &str) -> Result<Review> {
        let mut cosigning = Box::pin(self.open_file(path, None)).await?;
        let Cosigning { plan, gathered, .. } = &mut cosigning;
        let (cosigner, safe) = (parse_address(wallet, plan.link.catalog())?, plan.owning_safe()?.clone());
        check_cosigner(&safe, cosigner)?;
        if gathered.has(cosigner) {
            let next = match gathered.missing(&safe) {
                0 => "It has enough signatures: send it back to whoever began it.",
                _ => "Pass it to another co-signer.",
            };
            return refuse(Code::AlreadySigned, format!("{cosigner} has signed this order already. {next}"));
        }
        plan.safe.iter_mut().for_each(|safe| safe.cosigner = cosigner);
        plan.find_wallet().await?;
        plan.write_messages().await?;
        let mut review = Box::pin(plan.review()).await?;
        // Whoever began the order has chosen how it is signed.
        review.signing = None;
        review.warnings.retain(|warning| warning.code != NOT_A_COSIGNERS_CONCERN);
        if let Some(first) = review.steps.first_mut() {
            let needs = format!("{} of {} co-signers", safe.threshold, safe.cosigners.len());
            let signers = safe.cosigners.iter().filter(|&&it| gathered.has(it));
            first.details.extend([line(SAFE, safe.address), line("It needs", needs)]);
            first
                .details
                .extend((1..).zip(signers).map(|(number, it)| line(format!("Signature {number}"), it)));
        }
        plan.warnings.clone_from(&review.warnings);
        *self.reviewed.lock().await = Some(Reviewed::Cosigning(Box::new(cosigning)));
        Ok(review)
    }

    pub(in crate::road) async fn cosign(&self, cosigning: Cosigning, session: &Session) -> Result<Outcome> {
        let Cosigning { plan, path, mut file, mut gathered } = cosigning;
        let (account, kind) = (&plan.wallet()?.account, plan.wallet()?.model.kind());
        let wallet = self.means.wallets.wallet(kind, !plan.link.network.real_money, session).await?;
        let mut parts = Vec::new();
        for (&position, message) in &plan.messages {
            session.report(Some(position), Stage::Signing, format!("Confirm on the {}.", kind.label()));
            let signature = wallet.sign_message(account, message).await;
            parts.push(signature.map_err(|error| Failure::from(error).and("The file is as it was."))?);
            session.report(Some(position), Stage::Done, "Done.");
        }
        // In a shared folder, someone else may have signed meanwhile.
        let latest = OrderFile::read(&path)?;
        if latest != file {
            if !latest.is_same_order(&file) || latest.statements != file.statements {
                return Err(Failure::stale("The file has changed"));
            }
            let messages = plan.messages_of(&Vec::from_iter(&Vec::from_iter(file.statements()))).await?;
            gathered = Gathered::from_file(&latest, &messages, plan.owning_safe()?)?;
        }
        let confirmations = parts.len();
        gathered.add(account.address, parts);
        file.signatures = gathered.for_file();
        file.write(&path, Replace::Yes)?;
        if let Some(origin) = self.origin_of(&file).await? {
            origin.take(&file).await?;
        }
        Ok(Outcome { confirmations, ..Outcome::default() })
    }

    async fn open_file(&self, path: &Path, network: Option<&str>) -> Result<Cosigning> {
        let file = OrderFile::read(path)?;
        let network = self.network_of(&file, network)?;
        let link = self.means.networks.link_on(network.name(), file.contracts).await?;
        let (state, on_hub) = tokio::try_join!(read_safe(&link, file.safe), link.owner_state(file.safe))?;
        if !on_hub.is_safe {
            return Err(not_enrolled(file.safe));
        }
        // Where this computer knows the agents, they go by its own names for them.
        let mut agents = self.means.records.own_agents_on(network.name()).await?;
        agents.retain(|agent| (agent.owner, agent.deployment) == (file.safe, file.contracts));
        let order = OrderRecord {
            id: Uuid::new_v4(),
            kind: String::new(),
            fingerprint: String::new(),
            title: "Co-sign an order of the Safe's".into(),
            network: network.name().into(),
            owner: file.safe,
            agents: Vec::new(),
            state: OrderState::Open,
            created_at: Timestamp::now(),
            steps: Vec::new(),
        };
        let safe = Some(OwningSafe { state, is_enrolled: true, cosigner: Address::ZERO });
        let mut plan = Plan { journaled: false, safe, ..self.assemble(order, link, agents)? };
        let statements = Vec::from_iter(file.statements());
        for statement in &statements {
            plan.add_messages(statement).await?;
        }
        plan.order.steps = plan.steps.iter().map(Step::unsigned).collect::<Result<_>>()?;
        let messages = plan.messages_of(&Vec::from_iter(&statements)).await?;
        let gathered = Gathered::from_file(&file, &messages, plan.owning_safe()?)?;
        for statement in &statements {
            plan.check_fresh(statement).await?;
        }
        Ok(Cosigning { plan, path: path.into(), file, gathered })
    }

    /// The practice network has Sepolia's chain id, and is told from it by its contracts.
    fn network_of(&self, file: &OrderFile, expected: Option<&str>) -> Result<Network> {
        let networks = &self.means.networks;
        let candidates = match expected {
            Some(name) => vec![networks.get(name)?],
            None => networks.all()?,
        };
        for network in &candidates {
            if network.chain_id() == file.chain_id && networks.deployments(network)?.contains(&file.contracts)
            {
                return Ok(network.clone());
            }
        }
        let chain = file.chain_id;
        let message = match candidates.as_slice() {
            [only] => format!(
                "This order isn't for {}, but for another network, with the chain id {chain}.",
                only.label
            ),
            _ if candidates.iter().any(|network| network.chain_id() == chain) => {
                format!(
                    "This order is for contracts that this app doesn't use on chain {chain}. Don't sign it."
                )
            }
            _ => format!(
                "This order is for chain {chain}, which isn't one of this computer's networks. If you expected that, \
                 add the network first (aegis-owner network add)."
            ),
        };
        refuse(Code::OtherNetwork, message)
    }
}

impl Plan {
    async fn add_messages(&mut self, statement: &Statement) -> Result<()> {
        let (link, unexplained) =
            (&self.link, || bad_file("This app can't explain that order, so it won't sign it."));
        let act = link.contracts.stated_act(statement).ok_or_else(unexplained)?;
        self.meaning(act).map_err(|_| unexplained())?;
        let parts = link.contracts.sentences_of(&link.rpc, statement, true).await?.len();
        let action = |part| Doing::Statement { statement: statement.clone(), part };
        self.steps.extend((0..parts).map(|part| Step { deployment: link.deployment, action: action(part) }));
        Ok(())
    }

    /// Whether the hub would still take it, if enough signed.
    async fn check_fresh(&self, statement: &Statement) -> Result<()> {
        let link = &self.link;
        let stale =
            |why: &str| refuse(Code::StaleOrder, format!("{why} Ask whoever began it to give it afresh."));
        if link.contracts.has_run(&link.rpc, statement, None).await? {
            return refuse(Code::StaleOrder, "This order has been carried out already.");
        }
        if statement.deadline <= link.now().await? {
            return stale(
                &statement.deadline.strftime("This order ran out at %H:%M UTC on %-d %B %Y.").to_string(),
            );
        }
        let mut relay = Step {
            deployment: link.deployment,
            action: Doing::Relay { statement: statement.clone(), page: None },
        };
        let meaning = self.meaning_of(&relay)?.ok_or_else(unknown_step)?;
        let page = pages(meaning.as_ref(), link.rpc.dearness().await?).into_iter().next().flatten();
        relay.action = Doing::Relay { statement: statement.clone(), page };
        match self.fee_of(Address::ZERO, &relay, link.rpc.fees().await?).await {
            Err(error) if error.code == Code::WouldRevert => {
                stale(&format!("This order is out of date. {error}"))
            }
            tried => tried.map(drop),
        }
    }
}
