//! Letting later limits rest on a venue or a price feed that the contracts don't know.

use aegis_chain::{Act, Contracts, LaterAct, Receipt, Terms, UnknownCode};
use aegis_codes::Code;
use aegis_policy::{joined, parse_address};
use alloy::primitives::Address;
use async_trait::async_trait;
use jiff::Timestamp;

use super::read_back::unless;
use crate::Limits;
use crate::entry::Entry;
use crate::error::{Result, refuse};
use crate::forms::implied_route;
use crate::link::Link;
use crate::road::{Finding, Meaning, Means, Payer, Plan, Proposal, Trail, Words};
use crate::view::{line, warning};

const LYING_COMPUTER: &str = "Compare each address on your device with the one that its makers publish, and use \
    another computer for that.";

/// Without `limits`, it is for those of the owner's agents that could move to the newest contracts.
pub(super) async fn propose(
    means: &Means,
    network: &str,
    owner: &str,
    limits: Option<&Limits>,
) -> Result<Proposal> {
    let mut link = means.networks.link(network).await?;
    let owner = parse_address(owner, link.catalog())?;
    let all_terms = match limits {
        Some(limits) => {
            let policy = link.resolve(limits, implied_route(limits)?).await?;
            link.check_policy(&policy).await?;
            vec![Terms::of_permission(&policy)?]
        }
        None => terms_left_behind(means, &link, owner).await?,
    };
    let (mut codes, mut latest) = (Vec::new(), None);
    for terms in &all_terms {
        for code in link.contracts.unknown_code(link.network.chain_id(), terms, None) {
            // Trusting it again would start its 48 hours afresh.
            match trusted_from(&link, owner, &code).await? {
                Some(from) => latest = latest.max(Some(from)),
                None if codes.contains(&code) => {}
                None => codes.push(code),
            }
        }
    }
    if codes.is_empty() {
        let message = match latest {
            Some(from) => format!(
                "You have trusted all of it already, for use from {}.",
                from.strftime("%H:%M UTC on %-d %B %Y")
            ),
            None => {
                "There is nothing to trust: the contracts know every protocol and price feed in those limits."
                    .into()
            }
        };
        return refuse(Code::NothingToDo, message);
    }
    Contracts::check_foundations(&link.rpc, !link.missing.is_empty()).await?;
    let epoch = link.owner_state(owner).await?.pins.epoch;
    let trust = link.contracts.later(&LaterAct::Trust { epoch, codes });
    let acts = link.missing.iter().cloned().map(Act::Deploy).chain([trust]).collect();
    Ok(Proposal::new("Trust unknown code".into(), link, owner, Vec::new(), acts))
}

async fn terms_left_behind(means: &Means, link: &Link, owner: Address) -> Result<Vec<Terms>> {
    let Some(older) = link.deployment.predecessor() else { return Ok(Vec::new()) };
    let agents = means.records.own_agents_on(link.network.name()).await?.into_iter();
    let theirs = agents.filter(|agent| (agent.owner, agent.deployment) == (owner, older));
    let states = link.on(older)?.states(&Vec::from_iter(theirs.map(|agent| agent.account)), &[]).await?;
    Ok(states.into_iter().flatten().filter(|it| !it.revoked).map(|it| it.state.terms).collect())
}

async fn trusted_from(link: &Link, owner: Address, code: &UnknownCode) -> Result<Option<Timestamp>> {
    if !link.missing.is_empty() {
        return Ok(None);
    }
    Ok(link.contracts.trusted_from(&link.rpc, owner, code).await?)
}

#[derive(Debug)]
pub(super) struct Trust(pub(super) Vec<UnknownCode>);

impl Trust {
    fn addresses(&self) -> String {
        joined(&Vec::from_iter(self.0.iter().map(|code| code.address().to_string())))
    }
}

#[async_trait]
impl Meaning for Trust {
    async fn words(&self, _: &mut Plan, _: Payer) -> Result<Words> {
        let sentence = format!(
            "From 48 hours on, lets you give agents limits that rest on {}. No agent gains anything by this alone. \
             Stopping all your agents cancels it.",
            self.addresses()
        );
        let detail =
            |code: &UnknownCode| line(if code.is_feed() { "Price feed" } else { "Protocol" }, code.address());
        let danger = format!(
            "The contracts don't know {}. A false protocol or price feed can take all that an agent may spend or has \
             deposited. {LYING_COMPUTER}",
            self.addresses()
        );
        Ok(Words {
            details: self.0.iter().map(detail).collect(),
            warnings: vec![warning("unknown_code", danger, true)],
            ..Words::new("Trust unknown code", sentence)
        })
    }

    async fn read_back(&self, plan: &Plan, receipt: Option<&Receipt>) -> Result<Finding> {
        let (link, mut problems) = (&plan.link, Vec::new());
        for code in &self.0 {
            let from = link.contracts.trusted_from(&link.rpc, plan.order.owner, code).await?;
            problems.extend(unless(
                from.is_some(),
                format!("a stop has cancelled the trust in {}", code.address()),
            ));
        }
        Ok(Finding::unless(problems, receipt.map(Receipt::block)))
    }

    async fn trail(&self, _: &Plan) -> Result<Option<Trail>> {
        Ok(Some((None, Entry::new("trust", format!("trusted the unknown code at {}", self.addresses())))))
    }
}
