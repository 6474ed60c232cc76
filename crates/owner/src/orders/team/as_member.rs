//! What a member does with a wallet of their own: approving a hold, and freezing.

use aegis_chain::{Act, LaterAct, Receipt};
use aegis_codes::Code;
use aegis_policy::parse_address;
use alloy::primitives::{Address, U256};
use async_trait::async_trait;
use jiff::SignedDuration;

use super::proposal;
use crate::error::{Result, refuse};
use crate::holds::{adds_payee, find_hold};
use crate::orders::agents::check_version_2;
use crate::orders::approve;
use crate::orders::read_back::unless;
use crate::road::{Finding, Meaning, Means, Payer, Plan, Proposal, Readably, Words, unknown_step};
use crate::team::{TeamHub, left_today};
use crate::view::line;

/// The hub refuses a member's approval that lasts over a day. The rest is room for a node that is behind.
const APPROVAL_LASTS: SignedDuration = SignedDuration::from_hours(23);

/// The owner's own wallet approves as it always does.
pub(in crate::orders) async fn propose_approval(means: &Means, id: &str, wallet: &str) -> Result<Proposal> {
    let (hold, agent) = find_hold(&means.records, id).await?;
    let key = parse_address(wallet, &means.networks.get(&agent.network)?.catalog)?;
    if key == agent.owner {
        return approve::propose(means, id).await;
    }
    if adds_payee(&means.records, &hold).await? {
        return refuse(Code::NeedsOwner, "Only the owner can let an agent pay a new address.");
    }
    check_version_2(&agent, "have a member approve for it")?;
    let mut proposal = approve::propose(means, id).await?;
    let link = &mut proposal.link;
    let (known, now) = tokio::try_join!(link.owner_state(agent.owner), link.now())?;
    let Some(seat) = known.seats.iter().find(|seat| seat.member.key == key) else {
        let message = format!(
            "{key} isn't a member who may approve for {}. Its owner can add one (aegis-owner members add).",
            agent.name
        );
        return refuse(Code::NotAMember, message);
    };
    let (asked, allowed) = (&hold.amount, link.amount(seat.member.asset, U256::ZERO).await?.asset);
    let beyond = if asked.asset.address != allowed.address {
        Some(format!("This member approves {} only", allowed.symbol))
    } else if hold.party == key {
        Some("A member can't approve a payment to themselves".into())
    } else if asked.units > seat.member.per_approval {
        Some(format!("This member may approve {} at a time", allowed.amount(seat.member.per_approval)))
    } else {
        let left = left_today(seat, now);
        (asked.units > left).then(|| format!("This member may approve {} more today", allowed.amount(left)))
    };
    if let Some(why) = beyond {
        return refuse(
            Code::BeyondRole,
            format!("{why}, and this is for {asked}. The owner can approve it."),
        );
    }
    for act in &mut proposal.acts {
        let mut approval =
            link.contracts.decode_later(&link.contracts.encode(act)).ok_or_else(unknown_step)?;
        if let LaterAct::Approve { until, .. } = &mut approval {
            *until = now.saturating_add(APPROVAL_LASTS).unwrap_or(now);
        }
        *act = Act::Foreign(link.contracts.encode_later(&approval));
    }
    Ok(Proposal { owner: key, title: format!("{}, as a member", proposal.title), ..proposal })
}

pub(super) fn propose_freeze(hub: TeamHub, wallet: Address) -> Result<Proposal> {
    let owner = hub.owner;
    if wallet != owner && !hub.known.guardians.contains(&wallet) {
        return refuse(
            Code::NotAMember,
            format!("{wallet} isn't a member who may freeze the agents of {owner}."),
        );
    }
    Ok(proposal("Freeze every agent, as a member", hub, wallet, &LaterAct::StopFor { owner }))
}

#[derive(Debug)]
pub(super) struct StopFor(pub(super) Address);

#[async_trait]
impl Meaning for StopFor {
    async fn words(&self, _: &mut Plan, _: Payer) -> Result<Words> {
        let sentence = format!(
            "Freezes every agent of {} on this network. No money moves, and only the owner can unfreeze them.",
            self.0
        );
        Ok(Words { details: vec![line("Owner", self.0)], ..Words::new("Freeze every agent", sentence) })
    }

    async fn read_back(&self, plan: &Plan, receipt: Option<&Receipt>) -> Result<Finding> {
        let contracts = &plan.link.contracts;
        let is_stopped = receipt.and_then(|receipt| receipt.stopped(contracts, self.0)).is_some();
        let mut problems = unless(is_stopped, "it shows no stop".into());
        problems.extend(unless(
            !receipt.is_some_and(|receipt| receipt.missed_old_hub(contracts)),
            "the owner's agents on version 1 are still running, as this stop isn't among their guardians"
                .into(),
        ));
        Ok(Finding::despite(problems, receipt.map(Receipt::block)))
    }

    /// The contracts take no statement for it.
    fn readably(&self, _: &Plan) -> Readably {
        Readably::AsItIs
    }
}
