//! A statement that has no relay of its own, since another's carries it. A move to newer contracts carries the
//! revocation on the older ones, and the money that this frees pays for the transfers that follow.

use aegis_chain::{Act, Assumptions, Call, Deployment, Fees, Priced, Statement};
use alloy::primitives::{Address, U256};
use futures_util::future::try_join_all;

use super::plan::Plan;
use super::step::{Doing, Step, unknown_step};
use crate::error::{Failure, Result};

/// Beyond a creation and a revocation: wording the second statement, and reading and copying each account.
const GAS_PER_MOVE: u64 = 150_000;
const GAS_PER_MOVED_ACCOUNT: u64 = 100_000;
const GAS_PER_MOVED_ASSET: u64 = 30_000;
/// For a token's new holder, or an account that is dearer to pay than the one that stands in for it.
const GAS_BEYOND_STAND_IN: u64 = 40_000;

impl Plan {
    /// What the relay `step` takes along, and that one's hub.
    pub(super) fn carried_by(&self, step: &Step) -> Result<Option<(&Statement, Deployment)>> {
        let (Doing::Relay { statement, .. }, Some(older)) = (&step.action, step.deployment.predecessor())
        else {
            return Ok(None);
        };
        let contracts = step.contracts()?;
        let Some((_, moved)) = contracts.stated_act(statement).and_then(|act| contracts.as_move(&act)) else {
            return Ok(None);
        };
        let revokes_them = |it: &&Step| {
            it.deployment == older
                && matches!(it.act(), Ok(Some(Act::Revoke { accounts, .. })) if accounts == moved)
        };
        let revocation = self.steps.iter().find(revokes_them).and_then(Step::statement);
        Ok(Some((revocation.ok_or_else(unknown_step)?, older)))
    }

    /// The transaction of the relay `step`, with the signatures that the journal has.
    pub(super) async fn relay_of(&self, step: &Step) -> Result<Call> {
        let Doing::Relay { statement, page } = &step.action else { return Err(unknown_step()) };
        let (signatures, up_to) = (self.signatures(statement).await?, page.as_ref().map(|page| page.end));
        let Some((carried, _)) = self.carried_by(step)? else {
            return Ok(step.contracts()?.relay(statement, &signatures, up_to));
        };
        let its_signatures = self.signatures(carried).await?;
        Ok(step.contracts()?.relay_move((carried, &its_signatures), (statement, &signatures), up_to))
    }

    /// Its halves are rehearsed apart. The guardian simulates the whole once it is signed, before it sends anything.
    pub(super) async fn fee_with_carried(
        &self,
        step: &Step,
        fees: Fees,
        reserve: u64,
    ) -> Result<Option<U256>> {
        let (Some((carried, older)), Doing::Relay { page, .. }) = (self.carried_by(step)?, &step.action)
        else {
            return Ok(None);
        };
        let (contracts, old, rpc) = (step.contracts()?, older.contracts()?, &self.link.rpc);
        let (epoch, accounts) =
            step.act()?.and_then(|act| contracts.as_move(&act)).ok_or_else(unknown_step)?;
        let (up_to, dearness) = (page.as_ref().map(|page| page.end), rpc.dearness().await?);
        let mut trials = Vec::new();
        for (&account, state) in accounts.iter().zip(self.link.on(older)?.states(&accounts, &[]).await?) {
            let state = state.ok_or_else(|| self.link.no_account(account))?;
            let copying = GAS_PER_MOVED_ACCOUNT + GAS_PER_MOVED_ASSET * state.usage.len() as u64;
            trials.push((contracts.trial_of_move(epoch, account, &state), copying * dearness));
        }
        if let Some((_, extra_gas)) = trials.first_mut() {
            *extra_gas += GAS_PER_MOVE * dearness + reserve;
        }
        if !old.has_run(rpc, carried, up_to).await? {
            trials.push((old.rehearse(carried, self.parts(carried), up_to), 0));
        }
        let price = |(call, extra_gas): (Call, u64)| async move {
            let assumptions = Assumptions { deployed: &self.link.missing, balance: None, extra_gas };
            Ok::<_, Failure>(rpc.price(self.order.owner, &call, 0, fees, &assumptions).await?.max_fee)
        };
        let fees = try_join_all(trials.into_iter().map(price)).await?;
        Ok(Some(fees.into_iter().fold(U256::ZERO, U256::saturating_add)))
    }

    /// For a transfer to an account that a move has yet to make: the one that holds the money until then.
    pub(super) fn stand_in_for(&self, act: &Act) -> Option<Address> {
        let &Act::Send { to, .. } = act else { return None };
        let contracts = &self.link.contracts;
        let waiting = self.steps().filter(|(_, record, step)| !record.done && step.is_guardians());
        let moves = waiting.filter_map(|(.., step)| contracts.as_move(&step.act().ok()??));
        moves
            .flat_map(|(_, accounts)| accounts)
            .find(|&it| contracts.successor_of(self.order.owner, it) == to)
    }

    /// Neither the wallet's money nor the account is there yet, so `stand_in` plays the part of whichever matters.
    pub(super) async fn price_ahead(
        &self,
        act: &Act,
        stand_in: Address,
        nonce: u64,
        fees: Fees,
    ) -> Result<Priced> {
        let (&Act::Send { asset, to, amount }, rpc) = (act, &self.link.rpc) else {
            return Err(unknown_step());
        };
        let (sender, trial) = if asset.is_zero() {
            (self.order.owner, Act::Send { asset, to: stand_in, amount: U256::ZERO })
        } else {
            (stand_in, Act::Send { asset, to, amount: amount.min(rpc.holding(stand_in, asset).await?) })
        };
        let (trial, call) = (self.link.contracts.encode(&trial), self.link.contracts.encode(act));
        let extra_gas = GAS_BEYOND_STAND_IN * rpc.dearness().await?;
        let assumptions = Assumptions { extra_gas, ..Assumptions::default() };
        let mut transaction = rpc.price(sender, &trial, nonce, fees, &assumptions).await?.transaction;
        (transaction.to, transaction.value, transaction.input) = (call.to.into(), call.value, call.data);
        Ok(rpc.with_max_fee(transaction).await?)
    }

    /// Corrects the transfers that aren't signed yet. `due` is given an asset and a recipient, and `None` leaves one
    /// as it is. A step that has changed is reviewed again before it is signed.
    pub(crate) async fn amend_transfers(&self, due: impl Fn(Address, Address) -> Option<U256>) -> Result<()> {
        let journal = self.journal().await?;
        for (position, record, step) in self.steps() {
            let (Some(Act::Send { asset, to, amount }), None, false) =
                (step.act()?, &record.signed, record.done)
            else {
                continue;
            };
            match due(asset, to).filter(|due| *due != amount) {
                None => {}
                Some(U256::ZERO) => journal.note_done(self.order.id, position, None).await?,
                Some(amount) => {
                    let action = Doing::Call(self.link.contracts.encode(&Act::Send { asset, to, amount }));
                    let intent = Step { deployment: step.deployment, action }.unsigned()?.intent;
                    journal.restart_steps(self.order.id, &[(position, intent)]).await?;
                }
            }
        }
        Ok(())
    }

    /// Whether an earlier step has corrected this one since the review.
    pub(super) async fn is_amended(&self, position: usize) -> Result<bool> {
        let stored = self.journal().await?.order(self.order.id).await?;
        let steps =
            stored.as_ref().and_then(|order| order.steps.get(position)).zip(self.order.steps.get(position));
        Ok(steps.is_some_and(|(now, then)| now.done || now.intent != then.intent))
    }
}
