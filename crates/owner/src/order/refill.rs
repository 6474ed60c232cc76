//! The guardian's gas: what an order needs of it, refills, and giving it back.

use std::collections::BTreeMap;

use aegis_chain::{Act, Assumptions, Call};
use aegis_policy::{Amount, parse_address};
use alloy::primitives::{Address, U256};

use super::plan::{Intent, Plan, Proposal};
use super::price::gas_reserve;
use crate::Owner;
use crate::error::{Result, refuse};
use crate::link::{Link, round_up};

/// A refill brings the guardian to this many times its reserve, so that the next is far off.
const RESERVES_PER_REFILL: u64 = 4;

impl Owner {
    /// Puts a plain transfer to the guardian before its first step, if it would otherwise run low.
    /// A stop asks for one only if it can't go without.
    pub(super) async fn add_refill(
        &self,
        link: &Link,
        intents: &mut Vec<Intent>,
        is_stop: bool,
    ) -> Result<()> {
        let Some(first) = intents
            .iter()
            .position(|intent| !matches!(intent, Intent::Statement { .. } | Intent::Operation(_)))
        else {
            return Ok(());
        };
        if !intents.iter().any(Intent::is_guardians) {
            return Ok(());
        }
        let guardian = self.guardian_on(link).await?;
        let needed = sum(&guardian_fees(link, guardian.address(), intents, |_| true).await?);
        let (balance, reserve) =
            (link.rpc.holding(guardian.address(), Address::ZERO).await?, self.guardian_reserve(link).await?);
        if balance >= needed
            && (is_stop || balance - needed >= reserve || guardian.suspicion(link).await?.is_some())
        {
            return Ok(());
        }
        guardian.check_may_refill(link).await?;
        let cushion = reserve.saturating_mul(U256::from(if is_stop { 1 } else { RESERVES_PER_REFILL }));
        let amount = round_up(needed.saturating_add(cushion).saturating_sub(balance), 2);
        intents.insert(first, Intent::Call(link.contracts.encode(&coin_to(guardian.address(), amount))));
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
            plan.guardian_fees = guardian_fees(&plan.link, guardian, &plan.intents, unsent).await?;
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
        let fee = fee_of(
            &link,
            guardian,
            &link.contracts.encode(&coin_to(owner, U256::ZERO)),
            &Assumptions::default(),
        )
        .await?;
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

/// Simulates the guardian's steps. A relay is rehearsed as the owner, for whom the hub needs no signature.
async fn guardian_fees(
    link: &Link,
    guardian: Address,
    intents: &[Intent],
    wanted: impl Fn(usize) -> bool,
) -> Result<BTreeMap<usize, U256>> {
    let mut fees = BTreeMap::new();
    for (position, intent) in intents.iter().enumerate().filter(|(position, _)| wanted(*position)) {
        let fee = match (intent, intent.act(link)?) {
            (Intent::Errand(call), _) => fee_of(link, guardian, call, &Assumptions::default()).await?,
            (Intent::Carry(operation), _) => super::nexus::carrying_fee(link, operation).await?,
            // A later page can't be simulated before the one ahead of it has run, and costs no more.
            (Intent::Relay { page: Some(page), .. }, _)
                if page.start > 0
                    && let Some(&fee) = fees.get(&(position - 1)) =>
            {
                fee
            }
            (Intent::Relay { statement, page }, Some(act))
                if !link
                    .contracts
                    .has_run(&link.rpc, statement, page.as_ref().map(|page| page.end))
                    .await? =>
            {
                let parts = Plan::parts(intents, statement);
                let rehearsal = link.contracts.rehearse(statement, parts, page.as_ref().map(|page| page.end));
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
                    extra_gas: gas_reserve(&act),
                };
                fee_of(link, statement.owner, &rehearsal, &assumptions).await?
            }
            _ => continue,
        };
        fees.insert(position, fee);
    }
    Ok(fees)
}

async fn fee_of(link: &Link, sender: Address, call: &Call, assumptions: &Assumptions<'_>) -> Result<U256> {
    Ok(link.rpc.price(sender, call, 0, link.rpc.fees().await?, assumptions).await?.max_fee)
}
