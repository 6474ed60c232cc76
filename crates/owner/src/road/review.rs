//! An order's review. Each step is decoded from the bytes to be signed, never from the form.

use aegis_chain::Call;
use aegis_policy::Warning;
use aegis_wallets::{Request, preview};

use super::author::{Doer, Task};
use super::plan::Plan;
use super::refill::sum_of_fees;
use super::step::{Doing, Step, unknown_step};
use super::words::{Payer, Signable, Words};
use crate::error::Result;
use crate::networks::check_clock;
use crate::records::Enrolled;
use crate::view::{line, warning};
use crate::{Line, Remedy, Review, Signing, StepReview, StepState};

const CANCELS: &str = "Sends nothing to the sender itself, in the waiting transaction's place and with a higher fee. \
    If that is mined first, the rest of the order is dropped. A statement stays valid until its deadline.";
const RELAYS: &str =
    "The hub rebuilds the words that you signed from the order itself, and acts only if they match.";
const CONTINUES: &str = "It is too long for one message. No part does anything without the others.";
const REFILL_AHEAD: &str = "The guardian is short of gas, so this order includes a transfer to it.";
const WITHOUT_REFILL: &str = "With \"Sign directly\" it needs no guardian and fewer confirmations, \
    but the device can't show the order in words.";

impl Plan {
    pub(super) async fn review(&mut self) -> Result<Review> {
        let (mut steps, mut warnings, mut refills) = (Vec::new(), Vec::<Warning>::new(), false);
        let names = self.means.records.names(Some(&self.link.network)).await?;
        let all: Vec<_> =
            self.steps().map(|(position, record, step)| (position, record.clone(), step.clone())).collect();
        for (position, record, mut step) in all {
            let replacement = self.replacement.clone().filter(|replacement| replacement.position == position);
            if self.is_cancelling() && replacement.is_none() {
                continue;
            }
            let state = match (record.done, record.signed) {
                _ if replacement.is_some() => StepState::Unsigned,
                (true, _) => StepState::Done,
                // Going on with a service takes asking it again, and a Safe's batch is signed elsewhere.
                (false, Some(_)) if !matches!(step.doer(), Doer::Service | Doer::Safe) => StepState::Signed,
                (false, _) => StepState::Unsigned,
            };
            // For a transaction, the very one that will be signed.
            if let Some(priced) = self.priced.get(&position) {
                step.action = Doing::Call(Call::of(&priced.transaction));
            }
            let mut words = match replacement.as_ref().map(|replacement| replacement.remedy) {
                None => self.step_words(&step, state).await?,
                Some(Remedy::SpeedUp) => {
                    let words = self.step_words(&step, state).await?;
                    Words {
                        title: format!("Again, with a higher fee: {}", words.title),
                        warnings: Vec::new(),
                        ..words
                    }
                }
                Some(Remedy::Cancel) => Words::new("Cancel the waiting transaction", CANCELS),
            };
            let priced =
                replacement.as_ref().map(|replacement| &replacement.priced).or(self.priced.get(&position));
            let request = match priced {
                _ if step.is_guardians() => None,
                Some(priced) => Some(Request::Transaction(&priced.transaction)),
                None if let Some(message) = self.messages.get(&position) => Some(Request::Message(message)),
                None => words.to_sign.as_ref().map(Signable::request),
            };
            for Line { label, text } in &mut words.details {
                // An account's line is named already.
                if label.starts_with("Recipient") || label == "To" {
                    names.annotate(label, text);
                }
            }
            for change in &mut words.comparison {
                let about = change.label.clone();
                names.annotate(&mut change.label, &about);
            }
            let unsigned = state == StepState::Unsigned;
            if unsigned && words.refills_guardian {
                // An order may be resumed long after it was planned.
                self.means.guardians.get(&self.link.network)?.check_may_refill(&self.link).await?;
                refills = true;
            }
            for warning in words.warnings {
                if unsigned && !warnings.contains(&warning) {
                    warnings.push(warning);
                }
            }
            let max_fee = priced.map(|priced| priced.max_fee).or(self.guardian_fees.get(&position).copied());
            let max_fee = max_fee.or(step.task().and_then(Task::couriers_fee));
            steps.push(StepReview {
                title: words.title,
                sentence: words.sentence,
                worst_case: words.worst_case,
                comparison: words.comparison,
                changes: words.changes,
                details: words.details,
                max_fee: max_fee.map(|fee| self.link.fee(fee).into()),
                device: request
                    .filter(|_| unsigned)
                    .zip(self.wallet.as_ref())
                    .map(|(request, wallet)| preview(wallet.model, &request, self.signer())),
                fund_from_elsewhere: words.token_recipient.map(|account| account.to_string()),
                by_guardian: step.is_guardians(),
                state,
            });
        }
        let readable = self.steps.iter().any(|step| step.statement().is_some());
        let is_to_hub = |step: &Step| matches!((&step.action, step.contracts()), (Doing::Call(call) | Doing::SafeCall(call), Ok(ours)) if call.to == ours.hub.address);
        let calls_hub = self.steps.iter().any(is_to_hub);
        if refills && readable {
            // A setup funds the guardian however it is signed.
            let way_out = if self.author.creates_agent(&self.order) || self.safe.is_some() {
                ""
            } else {
                WITHOUT_REFILL
            };
            warnings.push(warning("guardian_low", format!("{REFILL_AHEAD} {way_out}").trim_end(), false));
        }
        warnings.extend(self.safe_warnings()?);
        warnings.extend(check_clock(&self.link).map(|skew| warning(&skew.code, skew.sentences(), false)));
        Ok(Review {
            id: self.review_id.clone(),
            title: self.order.title.clone(),
            network_label: self.link.network.label.clone(),
            practice: self.link.network.practice,
            wallet: self.wallet.as_ref().map(Enrolled::view),
            signing: readable
                .then_some(Signing::Readable)
                .or((calls_hub && self.could_be_in_words()).then_some(Signing::Direct)),
            confirmations: steps.iter().filter(|step| step.device.is_some()).count(),
            steps,
            max_fee: self.link.fee(self.max_fee().saturating_add(sum_of_fees(&self.guardian_fees))).into(),
            warnings,
        })
    }

    async fn step_words(&mut self, step: &Step, state: StepState) -> Result<Words> {
        let payer = match &step.action {
            Doing::Task(task) => return task.words(self, state).await,
            Doing::Cosigning => return self.cosigning_words(),
            Doing::Relay { .. } => {
                step.act()?;
                return Ok(Words::new("The guardian relays the statement", RELAYS));
            }
            Doing::Statement { statement, part } => {
                let words = match part {
                    0 => self.act_words(step, Payer::Account).await?,
                    _ => Words::new("The statement, continued", CONTINUES),
                };
                return Ok(match self.parts(statement) {
                    ..=1 => words,
                    parts => {
                        Words { title: format!("{} (part {} of {parts})", words.title, part + 1), ..words }
                    }
                });
            }
            Doing::Errand(_) => Payer::Guardian,
            Doing::Call(_) | Doing::SafeCall(_) => Payer::Wallet,
        };
        self.act_words(step, payer).await
    }

    async fn act_words(&mut self, step: &Step, payer: Payer) -> Result<Words> {
        let mut words = self.meaning_of(step)?.ok_or_else(unknown_step)?.words(self, payer).await?;
        if self.steps.iter().any(|other| other.deployment != step.deployment) {
            words.details.push(line("Hub", step.contracts()?.hub.address));
        }
        self.reword_for_safe(step, &mut words);
        if words.puts_money_in && payer != Payer::Guardian {
            words.warnings.extend(self.author.funding_warning(self, &words));
        }
        Ok(words)
    }
}
