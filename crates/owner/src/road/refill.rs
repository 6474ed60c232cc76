//! The guardian's gas: what an order needs of it, and a refill where it would run low.

use std::collections::BTreeMap;

use aegis_chain::{Act, Assumptions, Fees};
use aegis_store::journal::StepRecord;
use alloy::primitives::{Address, U256};
use futures_util::future::try_join_all;

use super::author::{Doer, Readably};
use super::plan::Plan;
use super::price::gas_reserve;
use super::step::{Doing, Step};
use crate::error::{Failure, Result};
use crate::link::round_up;

/// A refill brings the guardian to this many times its reserve, so that the next is far off.
pub(crate) const RESERVES_PER_REFILL: u64 = 4;

impl Plan {
    /// Adds a plain transfer to the guardian, if it would otherwise run low: before its first step, or straight
    /// after the step that names it. A stop asks for one only if it can't go without.
    pub(super) async fn add_refill(&mut self, is_stop: bool) -> Result<()> {
        let Some(place) = self.place_of_refill()? else { return Ok(()) };
        let (link, guardians) = (&self.link, &self.means.guardians);
        let guardian = guardians.ready(link).await?;
        let (fees, balance, reserve) = tokio::try_join!(
            self.guardian_fees(guardian.address(), |_| true),
            async { Ok(link.rpc.holding(guardian.address(), Address::ZERO).await?) },
            guardians.reserve(link),
        )?;
        let needed = sum_of_fees(&fees);
        if balance >= needed
            && (is_stop || balance - needed >= reserve || guardian.suspicion(link).await?.is_some())
        {
            return Ok(());
        }
        guardian.check_may_refill(link).await?;
        let cushion = reserve.saturating_mul(U256::from(if is_stop { 1 } else { RESERVES_PER_REFILL }));
        let amount = round_up(needed.saturating_add(cushion).saturating_sub(balance), 2);
        let action = Doing::Call(link.contracts.encode(&coin_to(guardian.address(), amount)));
        self.steps.insert(place, Step { deployment: link.deployment, action });
        Ok(())
    }

    pub(super) async fn price_guardian(&mut self) -> Result<()> {
        if self.steps().any(|(_, record, step)| step.is_guardians() && !record.done) {
            let guardian = self.means.guardians.ready(&self.link).await?.address();
            let is_unsent = |position| {
                self.order.steps.get(position).is_some_and(|it: &StepRecord| !it.done && it.signed.is_none())
            };
            self.guardian_fees = self.guardian_fees(guardian, is_unsent).await?;
        }
        Ok(())
    }

    fn place_of_refill(&self) -> Result<Option<usize>> {
        // Nobody else can stop a Safe's new agent at once, so the guardian is ready before that exists.
        if self.steps.iter().any(Step::is_guardians)
            || (self.safe.is_some() && self.step_naming_our_guardian()?.is_some())
        {
            return Ok(self.steps.iter().position(|step| step.doer() != Doer::Signer));
        }
        Ok(self.step_naming_our_guardian()?.map(|position| position + 1))
    }

    fn step_naming_our_guardian(&self) -> Result<Option<usize>> {
        for (position, step) in self.steps.iter().enumerate() {
            let named = self.meaning_of(step)?.and_then(|meaning| meaning.guardian());
            if named.is_some() && named == Some(self.means.guardians.get(&self.link.network)?.address()) {
                return Ok(Some(position));
            }
        }
        Ok(None)
    }

    /// Simulates the guardian's steps.
    async fn guardian_fees(
        &self,
        guardian: Address,
        wanted: impl Fn(usize) -> bool,
    ) -> Result<BTreeMap<usize, U256>> {
        let mut steps = Vec::new();
        for (position, step) in self.steps.iter().enumerate() {
            // No statement of a new order can have run yet.
            let may_have_run = self.journaled && step.statement().is_some();
            if step.is_guardians() && wanted(position) && !(may_have_run && step.has_run(&self.link).await?) {
                steps.push((position, step));
            }
        }
        if steps.is_empty() {
            return Ok(BTreeMap::new());
        }
        // A later page can't be simulated before the one ahead of it has run, and costs no more.
        let follows_a_page = |(position, step): &(usize, &Step)| {
            matches!(&step.action, Doing::Relay { page: Some(page), .. } if page.start > 0)
                && steps.iter().any(|(other, _)| other + 1 == *position)
        };
        let (later_pages, others): (Vec<_>, Vec<_>) = steps.iter().copied().partition(follows_a_page);
        let prices = self.link.rpc.fees().await?;
        let price = |(position, step)| async move {
            Ok::<_, Failure>((position, self.fee_of(guardian, step, prices).await?))
        };
        let mut fees = BTreeMap::from_iter(try_join_all(others.into_iter().map(price)).await?);
        for (position, _) in later_pages {
            fees.insert(position, fees.get(&(position - 1)).copied().unwrap_or_default());
        }
        Ok(fees)
    }

    /// A relay is rehearsed as the owner, for whom the hub needs no signature.
    pub(super) async fn fee_of(&self, guardian: Address, step: &Step, fees: Fees) -> Result<U256> {
        let link = &self.link;
        let (sender, call, assumptions) = match (&step.action, self.meaning_of(step)?) {
            (Doing::Task(task), _) => return task.guardians_fee(link).await,
            (Doing::Errand(call), _) => {
                let deployed = step.act()?.map_or(&[][..], |act| link.missing_before(&act));
                (guardian, call.clone(), Assumptions { deployed, ..Assumptions::default() })
            }
            (Doing::Relay { statement, page }, Some(meaning)) => {
                let extra_gas = gas_reserve(link, meaning.as_ref()).await?;
                if let Some(fee) = Box::pin(self.fee_with_carried(step, fees, extra_gas)).await? {
                    return Ok(fee);
                }
                let assumptions = Assumptions {
                    deployed: &link.missing,
                    balance: match meaning.readably(self) {
                        Readably::Statement { prepaid } => prepaid.filter(|(_, total)| !total.is_zero()),
                        _ => None,
                    },
                    extra_gas: extra_gas + self.gas_for_cosigners(statement),
                };
                let up_to = page.as_ref().map(|page| page.end);
                (
                    statement.owner,
                    step.contracts()?.rehearse(statement, self.parts(statement), up_to),
                    assumptions,
                )
            }
            _ => return Ok(U256::ZERO),
        };
        Ok(link.rpc.price(sender, &call, 0, fees, &assumptions).await?.max_fee)
    }
}

pub(super) fn sum_of_fees(fees: &BTreeMap<usize, U256>) -> U256 {
    fees.values().fold(U256::ZERO, |sum, fee| sum.saturating_add(*fee))
}

pub(crate) fn coin_to(to: Address, amount: U256) -> Act {
    Act::Send { asset: Address::ZERO, to, amount }
}
