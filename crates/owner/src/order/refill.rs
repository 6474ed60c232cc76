//! The guardian's gas: what an order needs of it, refills, and giving it back.

use std::collections::BTreeMap;

use aegis_chain::{Act, Assumptions, Fees};
use aegis_policy::{Amount, parse_address};
use alloy::primitives::{Address, U256};
use futures_util::future::try_join_all;

use super::plan::{Intent, Plan, Proposal};
use super::price::gas_reserve;
use super::relay::rival_did_it;
use crate::Owner;
use crate::error::{Error, Result, refuse};
use crate::guardian::Guardian;
use crate::link::{Link, round_up};

/// A refill brings the guardian to this many times its reserve, so that the next is far off.
const RESERVES_PER_REFILL: u64 = 4;

impl Owner {
    /// Adds a plain transfer to the guardian, if it would otherwise run low: before its first step, or straight
    /// after the step that names it. A stop asks for one only if it can't go without.
    pub(super) async fn add_refill(
        &self,
        link: &Link,
        intents: &mut Vec<Intent>,
        is_stop: bool,
    ) -> Result<()> {
        let Some(place) = place_of_refill(link, intents, || self.guardian(&link.network))? else {
            return Ok(());
        };
        let guardian = self.guardian_on(link).await?;
        let (fees, balance, reserve) = tokio::try_join!(
            guardian_fees(link, guardian.address(), intents, true, |_| true),
            async { Ok(link.rpc.holding(guardian.address(), Address::ZERO).await?) },
            self.guardian_reserve(link),
        )?;
        let needed = sum(&fees);
        if balance >= needed
            && (is_stop || balance - needed >= reserve || guardian.suspicion(link).await?.is_some())
        {
            return Ok(());
        }
        guardian.check_may_refill(link).await?;
        let cushion = reserve.saturating_mul(U256::from(if is_stop { 1 } else { RESERVES_PER_REFILL }));
        let amount = round_up(needed.saturating_add(cushion).saturating_sub(balance), 2);
        intents.insert(place, Intent::Call(link.contracts.encode(&coin_to(guardian.address(), amount))));
        Ok(())
    }

    pub(super) async fn price_guardian(&self, plan: &mut Plan) -> Result<()> {
        let waits = |position| {
            plan.order.steps.get(position).is_some_and(|step: &aegis_store::journal::StepRecord| !step.done)
        };
        if plan.steps().any(|(position, _, intent)| intent.is_guardians() && waits(position)) {
            let guardian = self.guardian_on(&plan.link).await?.address();
            let unsent = |position| {
                waits(position) && plan.order.steps.get(position).is_some_and(|step| step.signed.is_none())
            };
            plan.guardian_fees =
                guardian_fees(&plan.link, guardian, &plan.intents, !plan.journaled, unsent).await?;
        }
        Ok(())
    }

    /// A blank amount tops the guardian up to what a refill would.
    pub(super) async fn propose_refill(&self, network: &str, owner: &str, amount: &str) -> Result<Proposal> {
        let link = self.link(network).await?;
        let (owner, guardian) = (parse_address(owner, link.catalog())?, self.guardian_on(&link).await?);
        guardian.check_may_refill(&link).await?;
        let amount = if amount.trim().is_empty() {
            let full = self.guardian_reserve(&link).await?.saturating_mul(U256::from(RESERVES_PER_REFILL));
            round_up(full.saturating_sub(link.rpc.holding(guardian.address(), Address::ZERO).await?), 2)
        } else {
            Amount::parse(amount, &link.catalog().native)?.units
        };
        if amount.is_zero() {
            return refuse(
                "nothing_to_send",
                "The guardian has all the gas that it needs. Give an amount to send more.",
            );
        }
        Ok(Proposal::new(
            "Refill the guardian".into(),
            link,
            owner,
            Vec::new(),
            vec![coin_to(guardian.address(), amount)],
        ))
    }

    /// What the fee doesn't use of its allowance stays behind.
    pub(super) async fn propose_return(&self, network: &str, owner: &str) -> Result<Proposal> {
        let link = self.link(network).await?;
        let (owner, guardian) =
            (parse_address(owner, link.catalog())?, self.guardian_on(&link).await?.address());
        let balance = link.rpc.holding(guardian, Address::ZERO).await?;
        let call = link.contracts.encode(&coin_to(owner, U256::ZERO));
        let fee = link
            .rpc
            .price(guardian, &call, 0, link.rpc.fees().await?, &Assumptions::default())
            .await?
            .max_fee;
        let amount = balance.saturating_sub(fee.saturating_mul(U256::from(2)));
        if amount.is_zero() {
            return refuse(
                "nothing_to_send",
                format!("The guardian holds {}, too little to send.", link.coin(balance)),
            );
        }
        let then = vec![Intent::Errand(link.contracts.encode(&coin_to(owner, amount)))];
        Ok(Proposal {
            then,
            ..Proposal::new("Return the guardian's gas".into(), link, owner, Vec::new(), Vec::new())
        })
    }
}

pub(super) fn sum(fees: &BTreeMap<usize, U256>) -> U256 {
    fees.values().fold(U256::ZERO, |sum, fee| sum.saturating_add(*fee))
}

fn coin_to(to: Address, amount: U256) -> Act {
    Act::Send { asset: Address::ZERO, to, amount }
}

fn place_of_refill(
    link: &Link,
    intents: &[Intent],
    guardian: impl Fn() -> Result<Guardian>,
) -> Result<Option<usize>> {
    if intents.iter().any(Intent::is_guardians) {
        return Ok(intents
            .iter()
            .position(|it| !matches!(it, Intent::Statement { .. } | Intent::Operation(_))));
    }
    for (position, intent) in intents.iter().enumerate() {
        let named = match intent.act(link)? {
            Some(Act::Create { guardian, .. }) => guardian,
            Some(Act::SetGuardians(guardians)) => guardians.last().copied(),
            _ => None,
        };
        if named.is_some() && named == Some(guardian()?.address()) {
            return Ok(Some(position + 1));
        }
    }
    Ok(None)
}

/// Simulates the guardian's steps. No statement of an order that `is_new` can have run yet.
async fn guardian_fees(
    link: &Link,
    guardian: Address,
    intents: &[Intent],
    is_new: bool,
    wanted: impl Fn(usize) -> bool,
) -> Result<BTreeMap<usize, U256>> {
    let mut steps = Vec::new();
    for (position, intent) in
        intents.iter().enumerate().filter(|(position, it)| it.is_guardians() && wanted(*position))
    {
        if is_new || !matches!(intent, Intent::Relay { .. }) || !rival_did_it(link, intent, None).await? {
            steps.push((position, intent));
        }
    }
    if steps.is_empty() {
        return Ok(BTreeMap::new());
    }
    // A later page can't be simulated before the one ahead of it has run, and costs no more.
    let follows_a_page = |(position, intent): &(usize, &Intent)| {
        matches!(intent, Intent::Relay { page: Some(page), .. } if page.start > 0)
            && steps.iter().any(|(other, _)| other + 1 == *position)
    };
    let (later_pages, others): (Vec<_>, Vec<_>) = steps.iter().copied().partition(follows_a_page);
    let prices = link.rpc.fees().await?;
    let price = |(position, intent)| async move {
        Ok::<_, Error>((position, fee_of(link, guardian, intents, intent, prices).await?))
    };
    let mut fees = BTreeMap::from_iter(try_join_all(others.into_iter().map(price)).await?);
    for (position, _) in later_pages {
        fees.insert(position, fees.get(&(position - 1)).copied().unwrap_or_default());
    }
    Ok(fees)
}

/// A relay is rehearsed as the owner, for whom the hub needs no signature.
async fn fee_of(
    link: &Link,
    guardian: Address,
    intents: &[Intent],
    intent: &Intent,
    fees: Fees,
) -> Result<U256> {
    let (sender, call, assumptions) = match (intent, intent.act(link)?) {
        (Intent::Carry(operation), _) => return super::nexus::carrying_fee(link, operation).await,
        (Intent::Errand(call), _) => (guardian, call.clone(), Assumptions::default()),
        (Intent::Relay { statement, page }, Some(act)) => {
            let parts = Plan::parts(intents, statement);
            let funded = match act {
                Act::Create { salt, funds, .. } => {
                    Some((link.contracts.account_address(statement.owner, salt), funds))
                }
                Act::Fund { account, funds } => Some((account, funds)),
                _ => None,
            };
            let assumptions = Assumptions {
                deployed: &link.missing,
                balance: funded
                    .map(|(account, funds)| (account, funds.total()))
                    .filter(|(_, total)| !total.is_zero()),
                extra_gas: gas_reserve(link, Some(&act)).await?,
            };
            (
                statement.owner,
                link.contracts.rehearse(statement, parts, page.as_ref().map(|page| page.end)),
                assumptions,
            )
        }
        _ => return Ok(U256::ZERO),
    };
    Ok(link.rpc.price(sender, &call, 0, fees, &assumptions).await?.max_fee)
}
