//! An order as things that a device shows whole: statements in words, and plain transfers.

use std::ops::Range;

use aegis_chain::{Act, Contracts, Deployment, Statement};
use aegis_codes::Code;
use aegis_wallets::Model;
use alloy::primitives::{Address, U256};
use jiff::{SignedDuration, Timestamp};
use uuid::Uuid;

use super::author::{Doer, Meaning, Readably};
use super::plan::Plan;
use super::refill::coin_to;
use super::step::{Doing, Step};
use crate::Signing;
use crate::error::{Failure, Result, refuse};

/// The hub refuses a deadline more than an hour away. The rest is room for a node that is behind.
const STATEMENT_LASTS: SignedDuration = SignedDuration::from_mins(50);
/// Co-signers may need a weekend. The hub allows a Safe a week.
const COSIGNED_STATEMENT_LASTS: SignedDuration = SignedDuration::from_hours(5 * 24);
/// With less time left than this, a statement is signed afresh.
const TIME_TO_RELAY: SignedDuration = SignedDuration::from_mins(1);
const TIME_TO_READ: SignedDuration = SignedDuration::from_mins(20);
/// Leaves room, under a transaction's 16.7 million, for the hub to word the whole order each time.
const PAGE_GAS: usize = 8_000_000;
const GAS_PER_ASSET: usize = 45_000;
/// Short enough to read on a device.
const REPLAY_NUMBERS: u128 = 1_000_000_000;
const SAFE_CANNOT_MOVE: &str = "This takes a statement to version 1 of the contracts, which accepts none from a Safe. \
    Revoke the agent and withdraw, and then set it up afresh.";

impl Plan {
    /// Unless `signing` says otherwise, a wallet with a screen signs readably.
    pub(super) async fn steps_for(
        &self,
        acts: Vec<(Deployment, Act)>,
        signing: Option<Signing>,
    ) -> Result<Vec<Step>> {
        let enrolled = self.means.records.enrolled(self.order.owner).await;
        let dearness = if acts.is_empty() { 1 } else { self.link.rpc.dearness().await? };
        let (mut paged, mut needs_words) = (Vec::new(), false);
        for (deployment, act) in acts {
            let meaning = self.meaning_in(&deployment.contracts()?, &act)?;
            needs_words |= matches!(meaning.readably(self), Readably::Carried);
            paged.push((deployment, pages(meaning.as_ref(), dearness), act));
        }
        // What one transaction can't hold still takes one confirmation as a statement.
        let is_best = enrolled.is_ok_and(|owner| owner.model != Model::Practice)
            || paged.iter().any(|(_, pages, _)| pages.len() > 1);
        let is_readable = match &self.safe {
            Some(_) if needs_words => return refuse(Code::Unsuitable, SAFE_CANNOT_MOVE),
            Some(safe) => {
                safe.signs_in_words(signing, paged.iter().all(|it| it.0 == self.link.deployment))?
            }
            None => needs_words || signing.map_or(is_best, |signing| signing == Signing::Readable),
        };
        let mut steps = Vec::new();
        for (deployment, pages, act) in paged {
            let contracts = deployment.contracts()?;
            let actions = if self.safe.is_some() {
                self.safe_actions(&contracts, act, pages, is_readable).await?
            } else if is_readable {
                self.readable_actions(&contracts, act, pages).await?
            } else {
                let parts = pages.iter().filter_map(|page| act.page(page.as_ref()));
                parts.map(|part| Doing::Call(contracts.encode(&part))).collect()
            };
            steps.extend(actions.into_iter().map(|action| Step { deployment, action }));
        }
        // Statements come first, so that an owner who rejects one has spent nothing, and has seen an account's
        // address before they send it anything.
        steps.sort_by_key(|step| step.doer() != Doer::Signer);
        Ok(steps)
    }

    fn statement_lasts(&self) -> SignedDuration {
        if self.safe.is_some() { COSIGNED_STATEMENT_LASTS } else { STATEMENT_LASTS }
    }

    /// An act that is pinned for its hub is only bytes, and means what they say.
    pub(super) fn meaning_in(&self, contracts: &Contracts, act: &Act) -> Result<Box<dyn Meaning>> {
        let decoded = if let Act::Foreign(call) = act { contracts.decode(call) } else { None };
        self.meaning(decoded.unwrap_or_else(|| act.clone()))
    }

    pub(super) async fn readable_actions(
        &self,
        contracts: &Contracts,
        act: Act,
        pages: Vec<Option<Range<usize>>>,
    ) -> Result<Vec<Doing>> {
        let send = |(to, amount): (Address, U256)| {
            (!amount.is_zero()).then(|| Doing::Call(contracts.encode(&coin_to(to, amount))))
        };
        let call = contracts.encode(&act);
        let (prepaid, pages) = match self.meaning_in(contracts, &act)?.readably(self) {
            Readably::Statement { prepaid } => (prepaid, pages),
            Readably::Carried => (None, Vec::new()),
            Readably::Transfers(transfers) => return Ok(transfers.into_iter().filter_map(send).collect()),
            Readably::AsItIs => return Ok(vec![Doing::Call(call)]),
            Readably::ByGuardian => return Ok(vec![Doing::Errand(call)]),
        };
        let (owner, nonce) = (self.order.owner, (Uuid::new_v4().as_u128() % REPLAY_NUMBERS) as u64);
        let statement = Statement {
            owner,
            order: call.data,
            nonce,
            deadline: deadline(self.link.now().await?, self.statement_lasts()),
        };
        let parts = 0..contracts.sentences_of(&self.link.rpc, &statement, self.safe.is_some()).await?.len();
        let parts = parts.map(|part| Doing::Statement { statement: statement.clone(), part });
        let relays = pages.into_iter().map(|page| Doing::Relay { statement: statement.clone(), page });
        Ok(parts.chain(prepaid.and_then(send)).chain(relays).collect())
    }
}

/// One transaction each.
pub(super) fn pages(meaning: &dyn Meaning, dearness: u64) -> Vec<Option<Range<usize>>> {
    let Some((accounts, assets)) = meaning.spread() else { return vec![None] };
    let size = (PAGE_GAS / dearness as usize / (meaning.gas_per_account() + GAS_PER_ASSET * assets)).max(1);
    if accounts <= size {
        return vec![None];
    }
    (0..accounts).step_by(size).map(|start| Some(start..accounts.min(start + size))).collect()
}

fn deadline(now: Timestamp, lasts: SignedDuration) -> Timestamp {
    let end = now.saturating_add(lasts).unwrap_or(now).as_second();
    Timestamp::from_second(end - end % 60).unwrap_or(now)
}

impl Plan {
    /// Words each statement's unsigned parts, exactly as the hub will.
    pub(super) async fn write_messages(&mut self) -> Result<()> {
        let mut written: Option<(&Statement, Vec<String>)> = None;
        for (position, (record, step)) in self.order.steps.iter().zip(&self.steps).enumerate() {
            let (None, Doing::Statement { statement, part }) = (&record.signed, &step.action) else {
                continue;
            };
            let (_, parts) = match written.take().filter(|(earlier, _)| *earlier == statement) {
                Some(same) => written.insert(same),
                None => written.insert((
                    statement,
                    step.contracts()?.sentences_of(&self.link.rpc, statement, self.safe.is_some()).await?,
                )),
            };
            let message = parts.get(*part).ok_or_else(|| {
                Failure::new(
                    Code::UnknownStep,
                    "This order's wording has changed since it was begun. Discard it.",
                )
            })?;
            self.messages.insert(position, message.clone());
        }
        Ok(())
    }

    /// Gives each statement that has run out of time a new deadline, to be signed again. It keeps its
    /// replay number, so at most one of the two can ever run.
    pub(super) async fn renew_statements(&mut self) -> Result<()> {
        let mut waiting = Vec::<(Statement, _, _)>::new();
        for (_, record, step) in self.steps().filter(|(_, record, _)| !record.done) {
            let Doing::Relay { statement, .. } = &step.action else { continue };
            for (statement, deployment) in
                self.carried_by(step)?.into_iter().chain([(statement, step.deployment)])
            {
                // Only a statement's first unfinished page can be in flight, and then it is seen through first.
                if !waiting.iter().any(|(first, ..)| first == statement) {
                    waiting.push((statement.clone(), deployment, record.signed.is_some()));
                }
            }
        }
        for (old, deployment, _) in waiting.into_iter().filter(|(.., in_flight)| !in_flight) {
            let now = self.link.now().await?;
            let is_signed = self
                .steps()
                .any(|(_, record, step)| step.statement() == Some(&old) && record.signed.is_some());
            let needed = if is_signed { TIME_TO_RELAY } else { TIME_TO_READ };
            if old.deadline.duration_since(now) > needed
                || deployment.contracts()?.has_run(&self.link.rpc, &old, None).await?
            {
                continue;
            }
            let (mut restarted, lasts) = (Vec::new(), self.statement_lasts());
            for (position, (record, step)) in self.order.steps.iter_mut().zip(&mut self.steps).enumerate() {
                let relayed = record.done && step.is_guardians();
                if let Doing::Statement { statement, .. } | Doing::Relay { statement, .. } = &mut step.action
                    && *statement == old
                    && !relayed
                {
                    statement.deadline = deadline(now, lasts);
                } else if !matches!(step.action, Doing::Cosigning) {
                    continue;
                }
                *record = step.unsigned()?;
                restarted.push((position, record.intent.clone()));
            }
            self.journal().await?.restart_steps(self.order.id, &restarted).await?;
        }
        Ok(())
    }
}
