//! What a review says where the owner is a Safe.

use aegis_chain::Act;
use aegis_policy::Warning;

use crate::error::Result;
use crate::road::{Doing, Plan, Step, Words};
use crate::view::{SAFE, line, warning};

const BYPASSES: &str = "This order goes straight to the agents' contracts, and not through the Safe. It bypasses any \
    guard or delay that the Safe has, and won't appear in the Safe's own history.";
const HAS_A_GUARD: &str = "This Safe has a guard.";
const NOT_ENROLLED: &str = "This Safe isn't enrolled, so the order goes through its Transaction Builder, where a device \
    shows only data. To read orders in words instead, enrol it (aegis-owner safe enroll).";
const UNGUARDED: &str = "This names no guardian. Without one, stopping the Safe's agents takes a transaction of the \
    Safe's, and so its co-signers.";

impl Plan {
    pub(in crate::road) fn cosigning_words(&self) -> Result<Words> {
        let safe = self.owning_safe()?;
        let sentence = format!(
            "The Safe needs {} of its {} co-signers. You get a file to pass to the others, who each read the same words \
             on their own device. Nothing is sent until enough have signed.",
            safe.threshold,
            safe.cosigners.len()
        );
        let mut words = Words::new("The other co-signers sign", sentence);
        words.details.push(line(SAFE, safe.address));
        words
            .details
            .extend((1..).zip(&safe.cosigners).map(|(number, it)| line(format!("Co-signer {number}"), it)));
        Ok(words)
    }

    /// An order speaks of its owner as "your wallet", which here is only one co-signer's.
    pub(in crate::road) fn reword_for_safe(&self, step: &Step, words: &mut Words) {
        if self.safe.is_none() || matches!(step.action, Doing::Call(_)) {
            return;
        }
        words.sentence = words.sentence.replace("your wallet", "the Safe");
        for change in words.changes.iter_mut().filter(|change| change.label == "Your wallet") {
            change.label = "The Safe".into();
        }
        if let Doing::SafeCall(call) = &step.action {
            words.title = format!("{}, in the Safe's Transaction Builder", words.title);
            words.details.extend([line(SAFE, self.order.owner), line("The Safe calls", call.to)]);
        }
    }

    pub(in crate::road) fn safe_warnings(&self) -> Result<Vec<Warning>> {
        let (Some(safe), mut warnings) = (&self.safe, Vec::new()) else { return Ok(Vec::new()) };
        let mut add = |new: Warning| {
            if !warnings.contains(&new) {
                warnings.push(new);
            }
        };
        for (.., step) in self.steps().filter(|(_, record, _)| !record.done && record.signed.is_none()) {
            let is_statement = matches!(step.action, Doing::Statement { .. });
            let (Some(act), true) = (step.act()?, is_statement || matches!(step.action, Doing::SafeCall(_)))
            else {
                continue;
            };
            if matches!(act, Act::Create { guardian: None, .. }) || act == Act::SetGuardians(Vec::new()) {
                add(warning("no_guardian", UNGUARDED, true));
            }
            if is_statement && safe.state.has_guard {
                add(warning("bypasses_guard", format!("{HAS_A_GUARD} {BYPASSES}"), true));
            } else if is_statement {
                add(warning("bypasses_guard", BYPASSES, false));
            } else if !safe.is_enrolled && matches!(act, Act::Create { .. }) {
                add(warning("safe_not_enrolled", NOT_ENROLLED, false));
            }
        }
        Ok(warnings)
    }
}
