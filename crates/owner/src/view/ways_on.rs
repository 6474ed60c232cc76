//! What the owner can do about an order that failed.

use std::collections::BTreeMap;

use aegis_codes::Code;
use serde::Serialize;
use ts_rs::TS;

use super::{Review, StepReview, StepState};
use crate::{AnyOrder, LaterOrder, Order, Signing};

#[derive(Clone, Copy, Debug, Eq, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum WayOn {
    /// Plan it afresh. The new review needs the owner's consent, as the old one did.
    ReviewAgain,
    SignInWords,
    /// The token that the device can't show, which another wallet can send instead.
    LeaveOutToken,
    SignDirectly,
    /// The agent's service won't revoke it, but its money can still be taken out.
    Withdraw,
}

impl StepReview {
    /// For a token transfer that the device can't show: the account that it is for.
    pub fn hidden_transfer(&self) -> Option<&str> {
        self.fund_from_elsewhere
            .as_deref()
            .filter(|_| self.device.as_ref().is_some_and(|device| device.blind))
    }
}

/// `given` is the order that was planned. One that is resumed has none.
impl Review {
    /// Once a step is signed, the other way of signing would make another order, which would repeat that step.
    pub fn may_switch(&self, given: Option<&Order>) -> bool {
        given.is_some() && self.is_unsigned()
    }

    /// The same, for any order.
    pub fn may_switch_any(&self, given: Option<&AnyOrder>) -> bool {
        given.is_some_and(|order| !matches!(order, AnyOrder::Later(LaterOrder::Upgrade { .. })))
            && self.is_unsigned()
    }

    fn is_unsigned(&self) -> bool {
        self.steps.iter().all(|step| step.state == StepState::Unsigned)
    }

    /// By the code of the error, should applying this review fail.
    pub fn ways_on(&self, given: Option<&Order>) -> BTreeMap<&'static str, Vec<WayOn>> {
        self.ways_on_any(given.cloned().map(AnyOrder::from).as_ref())
    }

    /// The same, for any order.
    pub fn ways_on_any(&self, given: Option<&AnyOrder>) -> BTreeMap<&'static str, Vec<WayOn>> {
        let in_words = self.may_switch_any(given) && self.signing == Some(Signing::Direct);
        let hides_token = self.steps.iter().any(|step| step.hidden_transfer().is_some());
        let revokes = matches!(given, Some(AnyOrder::First(Order::Revoke { .. })));
        let rules = [
            (Code::StaleReview, WayOn::ReviewAgain, true),
            (Code::BlindSigningOff, WayOn::SignInWords, in_words),
            (Code::BlindSigningOff, WayOn::LeaveOutToken, hides_token),
            (Code::BundlerRefused, WayOn::SignDirectly, given.is_some()),
            (Code::ServiceFailed, WayOn::Withdraw, revokes),
            (Code::SignInRefused, WayOn::Withdraw, revokes),
            (Code::SignInNeeded, WayOn::Withdraw, revokes),
        ];
        let mut ways = BTreeMap::<_, Vec<_>>::new();
        for (code, way, _) in rules.into_iter().filter(|&(.., applies)| applies) {
            ways.entry(code.as_str()).or_default().push(way);
        }
        ways
    }
}
