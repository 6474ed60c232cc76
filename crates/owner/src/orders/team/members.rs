//! Adding and removing members. One who may freeze is among the owner's guardians, and one who may approve has a seat.

use aegis_chain::{LaterAct, Member};
use aegis_codes::Code;
use aegis_policy::{Amount, parse_address};
use alloy::primitives::aliases::U96;
use alloy::primitives::{Address, U256};
use async_trait::async_trait;

use super::{check_not_guardian, lookalike, outsider};
use crate::Payment;
use crate::entry::Entry;
use crate::error::{Result, refuse};
use crate::funding::read_payment;
use crate::link::Link;
use crate::orders::guardians;
use crate::road::{Meaning, Means, Payer, Plan, Proposal, Trail, Words};
use crate::team::TeamHub;
use crate::view::{line, warning};

pub(super) async fn propose_adding(
    means: &Means,
    mut hub: TeamHub,
    address: &str,
    freeze: bool,
    (each, daily): (&str, &str),
) -> Result<Proposal> {
    let key = outsider(means, &hub, address, "a member").await?;
    let member = read_member(&mut hub.link, key, each, daily).await?;
    if member.is_some() {
        check_not_guardian(means, &hub, key, "a member who approves")?;
    } else if !freeze {
        return refuse(
            Code::NothingToDo,
            "Say what the member may do: freeze, approve up to an amount, or both.",
        );
    }
    let is_new = |member: &Member| hub.known.seats.iter().all(|seat| seat.member != *member);
    let seating =
        member.filter(is_new).map(|member| LaterAct::SetMember { version: hub.known.team_version, member });
    let proposal =
        with_guardians(means, "Add a member", hub, seating, freeze.then_some((key, false))).await?;
    unless_empty(proposal, format!("{key} may do just that already."))
}

pub(super) async fn propose_removal(means: &Means, hub: TeamHub, address: &str) -> Result<Proposal> {
    let key = parse_address(address, hub.link.catalog())?;
    let unseating =
        hub.known.seats.iter().any(|seat| seat.member.key == key).then_some(LaterAct::RemoveMember(key));
    let proposal = with_guardians(means, "Remove a member", hub, unseating, Some((key, true))).await?;
    unless_empty(proposal, format!("{key} isn't one of this owner's members."))
}

/// `guardian` is a key, and whether to remove it. It changes on each of the owner's hubs.
async fn with_guardians(
    means: &Means,
    title: &str,
    hub: TeamHub,
    act: Option<LaterAct>,
    guardian: Option<(Address, bool)>,
) -> Result<Proposal> {
    let (TeamHub { link, owner, .. }, mut on_other_hubs) = (hub, Vec::new());
    if let Some((key, remove)) = guardian {
        match guardians::propose(means, link.network.name(), &owner.to_string(), &key.to_string(), remove)
            .await
        {
            Ok(lists) => {
                on_other_hubs.extend(lists.acts.into_iter().map(|act| (lists.link.deployment, act)));
                on_other_hubs.extend(lists.on_other_hubs);
            }
            Err(error) if error.code == Code::NothingToDo => {}
            Err(error) => return Err(error),
        }
    }
    let acts = Vec::from_iter(act.map(|act| link.contracts.later(&act)));
    Ok(Proposal { on_other_hubs, ..Proposal::new(title.into(), link, owner, Vec::new(), acts) })
}

fn unless_empty(proposal: Proposal, why: String) -> Result<Proposal> {
    if proposal.acts.is_empty() && proposal.on_other_hubs.is_empty() {
        return refuse(Code::NothingToDo, why);
    }
    Ok(proposal)
}

/// `None` if both amounts are blank.
async fn read_member(link: &mut Link, key: Address, each: &str, daily: &str) -> Result<Option<Member>> {
    match (each.trim().is_empty(), daily.trim().is_empty()) {
        (true, true) => return Ok(None),
        (false, false) => {}
        _ => {
            let message =
                "A member who approves needs two amounts: the most at a time, and the most in a day.";
            return refuse(Code::AmountMissing, message);
        }
    }
    let each =
        read_payment(&mut link.network, &Payment { asset: String::new(), amount: each.into() }).await?;
    let daily = match daily.trim().rsplit_once(' ') {
        Some((number, token)) if token.parse() == Ok(each.asset.address) => {
            Amount::parse(number, &each.asset)?
        }
        _ => Amount::parse(daily, &each.asset)?,
    };
    if each.units.is_zero() {
        return refuse(
            Code::AmbiguousZero,
            "With zero at a time, the member could approve nothing. Give an amount.",
        );
    }
    if each.units > daily.units {
        return refuse(Code::BadLimit, format!("{each} at a time is more than {daily} in a day."));
    }
    if daily.units > U256::from(U96::MAX) {
        return refuse(Code::AmountTooLarge, format!("{daily} is more than the contracts can count."));
    }
    link.check_asset(each.asset.address).await?;
    Ok(Some(Member::new(key, each.asset.address, each.units, daily.units)))
}

#[derive(Debug)]
pub(super) struct SetMember(pub(super) Member);

#[async_trait]
impl Meaning for SetMember {
    async fn words(&self, plan: &mut Plan, _: Payer) -> Result<Words> {
        let Member { key, asset, per_approval, daily, .. } = self.0;
        let each = plan.link.amount(asset, per_approval).await?;
        let daily = each.asset.amount(daily);
        let sentence = format!(
            "Lets {key} approve your agents' held actions, up to {each} at a time and {daily} a day over all of them. A member can't raise a limit or withdraw."
        );
        let mut words = Words::new("Let a member approve", sentence);
        words.worst_case.push(format!(
            "With an agent's key too: {daily} a day is spent without asking you, within that agent's limits."
        ));
        words.details = vec![line("Member", key), line("Asset", asset)];
        words.warnings.extend(lookalike(plan, key).await?);
        if plan.link.owner_state(plan.order.owner).await?.seats.iter().any(|seat| seat.member.key == key) {
            let message = "This replaces what the member may approve now, and ends their unused approvals.";
            words.warnings.push(warning("replaces_role", message, false));
        }
        Ok(words)
    }

    async fn trail(&self, _: &Plan) -> Result<Option<Trail>> {
        Ok(Some((None, Entry::new("members", "gave the power to approve to").with(self.0.key))))
    }
}

#[derive(Debug)]
pub(super) struct RemoveMember(pub(super) Address);

#[async_trait]
impl Meaning for RemoveMember {
    async fn words(&self, _: &mut Plan, _: Payer) -> Result<Words> {
        let sentence = format!("{} can then approve nothing, and their unused approvals end.", self.0);
        Ok(Words {
            details: vec![line("Member", self.0)],
            ..Words::new("End a member's approvals", sentence)
        })
    }

    async fn trail(&self, _: &Plan) -> Result<Option<Trail>> {
        Ok(Some((None, Entry::new("members", "took the power to approve from").with(self.0))))
    }
}
