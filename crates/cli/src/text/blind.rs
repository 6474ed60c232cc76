//! What a Ledger can't show of an order, and the ways round that.

use aegis_owner_core::{Review, StepReview, WayOn};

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
    review.steps.iter().filter_map(|step| Some((step, step.hidden_transfer()?))).map(warning).collect()
}

/// What gets this order past a Ledger that won't sign blind. It never names the way of signing that is in use.
pub(crate) fn without_blind_signing(ways: &[WayOn]) -> &'static str {
    match (ways.contains(&WayOn::SignInWords), ways.contains(&WayOn::LeaveOutToken)) {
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
