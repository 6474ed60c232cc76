//! Any order, where the owner is a Safe. Either its co-signers each sign the order's statements, which they pass round
//! in a file, or the Safe makes the calls itself, as a batch from its Transaction Builder.

mod batch;
mod builder;
mod cosign;
mod file;
mod signatures;
mod waiting;
mod words;

use std::ops::Range;

use aegis_chain::{Act, Contracts, Safe, Statement};
use aegis_codes::Code;
use alloy::primitives::{Address, U256};

pub(super) use self::batch::safe_still_has;
pub(super) use self::cosign::Cosigning;
use crate::Signing;
use crate::error::{Failure, Result, refuse};
use crate::road::{Doer, Doing, Plan, Readably, Step, coin_to};

/// For one signature on one part: its calldata, its recovery, and the Safe's look at its list.
const GAS_PER_SIGNATURE: u64 = 12_000;

#[derive(Clone, Debug)]
pub(super) struct OwningSafe {
    state: Safe,
    /// Whether the hub takes its statements.
    is_enrolled: bool,
    /// The wallet that signs on this computer.
    pub(super) cosigner: Address,
}

impl OwningSafe {
    /// It does whenever it can, unless `signing` says otherwise. A file is for one hub.
    pub(super) fn signs_in_words(&self, signing: Option<Signing>, is_on_one_hub: bool) -> Result<bool> {
        match signing {
            Some(Signing::Readable) if !self.is_enrolled => Err(not_enrolled(self.state.address)),
            Some(Signing::Readable) if !is_on_one_hub => refuse(
                Code::Unsuitable,
                "This order is for two hubs, so a Safe gives it through its Transaction Builder (--signing direct).",
            ),
            signing => Ok(self.is_enrolled && is_on_one_hub && signing != Some(Signing::Direct)),
        }
    }
}

fn not_enrolled(safe: Address) -> Failure {
    let message = format!(
        "The Safe {safe} isn't enrolled with these agents' contracts, so it gives no orders in words. \
         Enrol it (aegis-owner safe enroll), or use its Transaction Builder (--signing direct)."
    );
    Failure::new(Code::SafeNotEnrolled, message)
}

impl Plan {
    /// The chain says what is a Safe, so one that was recovered or inherited needs no step of its own here.
    pub(in crate::road) async fn find_safe(&mut self) -> Result<()> {
        let (records, link, owner) = (&self.means.records, &self.link, self.order.owner);
        let wallets = Vec::from_iter(records.enrolled_owners().await?.iter().map(|it| it.account.address));
        if wallets.contains(&owner) || self.agents.iter().any(|agent| !agent.is_own()) {
            return Ok(());
        }
        let (state, on_hub) =
            tokio::try_join!(async { Ok(Safe::read(&link.rpc, owner).await?) }, link.owner_state(owner))?;
        let Some(state) = state else { return Ok(()) };
        let usual = records.known_safe(&self.order.network, owner).await?.map(|known| known.cosigner);
        let Some(cosigner) = usual.into_iter().chain(wallets).find(|it| state.cosigners.contains(it)) else {
            let message = format!(
                "The owner, {owner}, is a Safe, and no wallet on this computer is one of its co-signers. \
                 Connect one first (aegis-owner wallet add)."
            );
            return refuse(Code::NotACosigner, message);
        };
        if usual != Some(cosigner) {
            self.journal().await?.note_safe(&self.order.network, owner, cosigner).await?;
            self.means.roster.write().await?;
        }
        self.safe = Some(OwningSafe { state, is_enrolled: on_hub.is_safe, cosigner });
        Ok(())
    }

    pub(in crate::road) fn could_be_in_words(&self) -> bool {
        self.safe.as_ref().is_none_or(|safe| safe.is_enrolled)
    }

    /// No statement can move the Safe's own money. So in words, the co-signer's wallet pays for gas, and what an account
    /// is to spend comes in a batch.
    pub(in crate::road) async fn safe_actions(
        &self,
        contracts: &Contracts,
        act: Act,
        pages: Vec<Option<Range<usize>>>,
        in_words: bool,
    ) -> Result<Vec<Doing>> {
        let readably = self.meaning_in(contracts, &act)?.readably(self);
        if !in_words && !matches!(readably, Readably::ByGuardian) {
            let parts = pages.iter().filter_map(|page| act.page(page.as_ref()));
            return Ok(parts.map(|part| Doing::SafeCall(contracts.encode(&part))).collect());
        }
        let (mut actions, mut for_gas) = (Vec::new(), U256::ZERO);
        let coin = |to, amount: U256| (!amount.is_zero()).then(|| contracts.encode(&coin_to(to, amount)));
        for action in self.readable_actions(contracts, act, pages).await? {
            if let Doing::Statement { statement, .. } = &action {
                for_gas = gas_paid_by_account(contracts, statement);
            }
            match action {
                Doing::Call(call) if !call.data.is_empty() => actions.push(Doing::SafeCall(call)),
                Doing::Call(call) if self.agent_at(call.to).is_some() => {
                    actions.extend(coin(call.to, call.value.min(for_gas)).map(Doing::Call));
                    actions.extend(coin(call.to, call.value.saturating_sub(for_gas)).map(Doing::SafeCall));
                }
                action => actions.push(action),
            }
        }
        Ok(actions)
    }

    /// Nothing is spent before the co-signers agree, and the Safe's calls stand together, so that they are one batch.
    pub(in crate::road) fn arrange_for_safe(&mut self) {
        if self.safe.is_none() {
            return;
        }
        let signed = self.steps.iter().take_while(|it| matches!(it.action, Doing::Statement { .. })).count();
        if signed > 0 {
            self.steps.insert(signed, Step { deployment: self.link.deployment, action: Doing::Cosigning });
        }
        // A handoff needn't wait for money.
        let only_sends = self.steps.iter().all(|step| {
            !matches!(step.action, Doing::SafeCall(_)) || matches!(step.act(), Ok(Some(Act::Send { .. })))
        });
        self.steps.sort_by_key(|step| match &step.action {
            Doing::SafeCall(_) => 1,
            Doing::Task(task) if !only_sends || task.doer() != Doer::Signer => 2,
            _ => 0,
        });
    }

    /// A relay is rehearsed with no signatures, which costs less.
    pub(in crate::road) fn gas_for_cosigners(&self, statement: &Statement) -> u64 {
        let signatures = self.safe.as_ref().map_or(0, |safe| safe.state.threshold * self.parts(statement));
        GAS_PER_SIGNATURE.saturating_mul(signatures as u64)
    }

    fn owning_safe(&self) -> Result<&Safe> {
        let gone =
            || Failure::new(Code::NotASafe, "This order's owner no longer answers as a Safe. Discard it.");
        self.safe.as_ref().map(|safe| &safe.state).ok_or_else(gone)
    }
}

fn gas_paid_by_account(contracts: &Contracts, statement: &Statement) -> U256 {
    match contracts.stated_act(statement) {
        Some(Act::Create { funds, .. } | Act::Fund { funds, .. }) => funds.total(),
        _ => U256::ZERO,
    }
}
