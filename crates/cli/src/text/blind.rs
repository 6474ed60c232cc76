//! What a Ledger can't show of an order, and the ways round that.

use aegis_owner_core::{Review, Signing, StepReview, StepState};

/// The transfers of tokens that the device can't show, each with the account that it is for.
fn hidden_transfers(review: &Review) -> impl Iterator<Item = (&StepReview, &str)> {
    let blind = review.steps.iter().filter(|step| step.device.as_ref().is_some_and(|device| device.blind));
    blind.filter_map(|step| Some((step, step.fund_from_elsewhere.as_deref()?)))
}

/// Said after the review, just before the question.
pub(crate) fn hidden_tokens(review: &Review, account_exists: bool) -> Vec<String> {
    let warning = |(step, account): (&StepReview, &str)| {
        // A setup that is declined and given again makes another account.
        let place = if account_exists {
            format!("to {account}, on {} only", review.network_label)
        } else {
            "once `aegis-owner status` shows the account's address".into()
        };
        format!(
            "Warning: Your Ledger can't show the step \"{}\", and signs it only with Blind signing on. \
             You can leave this token out, and send it from another wallet {place}.",
            step.title
        )
    };
    hidden_transfers(review).map(warning).collect()
}

/// What gets this order past a Ledger that won't sign blind. It never names the way of signing that is in use.
pub(crate) fn without_blind_signing(review: &Review, may_switch: bool) -> &'static str {
    let in_words = may_switch
        && review.signing == Some(Signing::Direct)
        && review.steps.iter().all(|step| step.state == StepState::Unsigned);
    match (in_words, hidden_transfers(review).next().is_some()) {
        (true, false) => "Sign in words instead, with --signing readable.",
        (true, true) => {
            "Sign in words instead, with --signing readable, and leave out the token that it can't show."
        }
        (false, true) => {
            "Leave out the token that it can't show, and send that to the account's address from another wallet."
        }
        (false, false) => "To sign it unseen, turn that setting on.",
    }
}
