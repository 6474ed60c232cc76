//! An order's review. Each step is decoded from the bytes to be signed, never from the form.

use aegis_chain::Call;
use aegis_policy::Warning;
use aegis_wallets::{Request, preview};

use super::plan::{Intent, Plan, unknown_step};
use super::refill::sum;
use super::words::{Payer, Words};
use crate::error::Result;
use crate::rpc_check::check_clock;
use crate::view::warning;
use crate::wallets::Enrolled;
use crate::{Line, Order, Owner, Remedy, Review, Signing, StepReview, StepState};

const CANCELS: &str = "Sends nothing to the sender itself, in the waiting transaction's place and with a higher fee. \
    If that is mined first, the rest of the order is dropped. A statement stays valid until its deadline.";
const REFILL_AHEAD: &str = "The guardian is short of gas, so this order includes a transfer to it.";
const WITHOUT_REFILL: &str = "With \"Sign directly\" it needs no guardian and fewer confirmations, \
    but the device can't show the order in words.";

impl Owner {
    pub(super) async fn review(&self, plan: &mut Plan) -> Result<Review> {
        let (mut steps, mut warnings, mut refills) = (Vec::new(), Vec::<Warning>::new(), false);
        let names = self.names(Some(&plan.link.network)).await?;
        let all: Vec<_> =
            plan.steps().map(|(position, step, intent)| (position, step.clone(), intent.clone())).collect();
        for (position, step, intent) in all {
            let replacement = plan.replacement.clone().filter(|replacement| replacement.position == position);
            if plan.is_cancelling() && replacement.is_none() {
                continue;
            }
            let state = match (step.done, step.signed) {
                _ if replacement.is_some() => StepState::Unsigned,
                (true, _) => StepState::Done,
                // Going on with the service takes signing in again.
                (false, Some(_)) if !matches!(intent, Intent::Service { .. }) => StepState::Signed,
                (false, _) => StepState::Unsigned,
            };
            // For a transaction, the very one that will be signed.
            let intent = plan
                .priced
                .get(&position)
                .map_or(intent, |priced| Intent::Call(Call::of(&priced.transaction)));
            let mut words = match replacement.as_ref().map(|replacement| replacement.remedy) {
                None => self.step_words(plan, &intent, state).await?,
                Some(Remedy::SpeedUp) => {
                    let words = self.step_words(plan, &intent, state).await?;
                    Words {
                        title: format!("Again, with a higher fee: {}", words.title),
                        warnings: Vec::new(),
                        ..words
                    }
                }
                Some(Remedy::Cancel) => Words::new("Cancel the waiting transaction", CANCELS),
            };
            let priced =
                replacement.as_ref().map(|replacement| &replacement.priced).or(plan.priced.get(&position));
            let sign_in = self.sign_in_preview(plan, &intent).await?;
            let request = match (&intent, priced) {
                (Intent::Operation(operation), _) => Some(Request::Hash(operation.hash())),
                (Intent::Service { .. }, _) => sign_in.as_deref().map(Request::Message),
                _ if intent.is_guardians() => None,
                (Intent::Handoff(handoff), _) => Some(Request::Message(&handoff.message)),
                (_, Some(priced)) => Some(Request::Transaction(&priced.transaction)),
                _ => plan.messages.get(&position).map(|message| Request::Message(message)),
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
                self.guardian(&plan.link.network)?.check_may_refill(&plan.link).await?;
                refills = true;
            }
            for warning in words.warnings {
                if unsigned && !warnings.contains(&warning) {
                    warnings.push(warning);
                }
            }
            let max_fee = priced.map(|priced| priced.max_fee).or(plan.guardian_fees.get(&position).copied());
            let max_fee = max_fee.or(intent.bundlers_fee());
            steps.push(StepReview {
                title: words.title,
                sentence: words.sentence,
                worst_case: words.worst_case,
                comparison: words.comparison,
                changes: words.changes,
                details: words.details,
                max_fee: max_fee.map(|fee| plan.link.fee(fee).into()),
                device: request
                    .filter(|_| unsigned)
                    .zip(plan.wallet.as_ref())
                    .map(|(request, wallet)| preview(wallet.model, &request, plan.order.owner)),
                fund_from_elsewhere: words.token_recipient.map(|account| account.to_string()),
                by_guardian: intent.is_guardians(),
                state,
            });
        }
        let readable = plan.intents.iter().any(|intent| intent.statement().is_some());
        let calls_hub = plan
            .intents
            .iter()
            .any(|it| matches!(it, Intent::Call(call) if call.to == plan.link.contracts.hub.address));
        if refills && readable {
            // A setup funds the guardian however it is signed.
            let way_out = if plan.order.kind == Order::SETUP { "" } else { WITHOUT_REFILL };
            warnings.push(warning("guardian_low", format!("{REFILL_AHEAD} {way_out}").trim_end(), false));
        }
        warnings.extend(check_clock(&plan.link).map(|skew| warning(&skew.code, skew.sentences(), false)));
        Ok(Review {
            id: plan.review_id.clone(),
            title: plan.order.title.clone(),
            network_label: plan.link.network.label.clone(),
            practice: plan.link.network.practice,
            wallet: plan.wallet.as_ref().map(Enrolled::view),
            signing: readable.then_some(Signing::Readable).or(calls_hub.then_some(Signing::Direct)),
            confirmations: steps.iter().filter(|step| step.device.is_some()).count(),
            steps,
            max_fee: plan.link.fee(plan.max_fee().saturating_add(sum(&plan.guardian_fees))).into(),
            warnings,
        })
    }

    async fn step_words(&self, plan: &mut Plan, intent: &Intent, state: StepState) -> Result<Words> {
        let Some(act) = intent.act(&plan.link)? else {
            return match intent {
                Intent::Handoff(handoff) => plan.handoff_words(handoff, state),
                Intent::Operation(operation) => Box::pin(plan.operation_words(operation)).await,
                Intent::Bundle(operation) => Ok(plan.bundler_words(operation)),
                Intent::SessionFile(file) => file.words(state),
                Intent::Service { request } => Box::pin(self.service_words(plan, request)).await,
                _ => Err(unknown_step()),
            };
        };
        match intent {
            Intent::Carry(_) => Ok(Words::new(
                "The guardian sends it",
                "It goes straight to the EntryPoint, with no bundler. The guardian pays the fee, and can change nothing.",
            )),
            Intent::Statement { statement, part } => {
                let parts = Plan::parts(&plan.intents, statement);
                let words = match part {
                    0 => self.act_words(plan, act, Payer::Account).await?,
                    _ => Words::new(
                        "The statement, continued",
                        "It is too long for one message. No part does anything without the others.",
                    ),
                };
                let title = if parts > 1 {
                    format!("{} (part {} of {parts})", words.title, part + 1)
                } else {
                    words.title.clone()
                };
                Ok(Words { title, ..words })
            }
            Intent::Relay { .. } => Ok(Words::new(
                "The guardian relays the statement",
                "The hub rebuilds the words that you signed from the order itself, and acts only if they match.",
            )),
            Intent::Errand(_) => self.act_words(plan, act, Payer::Guardian).await,
            _ => self.act_words(plan, act, Payer::Wallet).await,
        }
    }
}
