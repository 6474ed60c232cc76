//! The core's views as the web view gets them. It can't call their methods, so each comes with their answers.

use std::collections::BTreeMap;

use aegis_owner_core::{self as core, AgentStatus, AnyOrder, BudgetView, GuardianTrouble, WayOn};
use serde::Serialize;
use ts_rs::TS;

/// Each keeps its name, so the TypeScript generator refuses a command that gives the bare view.
macro_rules! with_answers {
    ($($name:ident |$view:ident| { $field:ident: $type:ty = $answer:expr })*) => {$(
        #[derive(Clone, Serialize, TS)]
        #[serde(rename_all = "camelCase")]
        pub(crate) struct $name {
            #[serde(flatten)]
            view: core::$name,
            $field: $type,
        }

        impl From<core::$name> for $name {
            fn from($view: core::$name) -> Self {
                Self { $field: $answer, view: $view }
            }
        }
    )*};
}

with_answers! {
    GuardianReport |report| { troubles: Vec<GuardianTrouble> = report.guardian.troubles() }
    OtherStop |stop| { holds: bool = stop.holds() }
    StandingStop |stop| { for_wallet: Stop = stop.for_wallet().into() }
    Stop |stop| { holds: bool = stop.holds() }
}

#[derive(Clone, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) struct AgentView {
    #[serde(flatten)]
    view: core::AgentView,
    gas_is_stranded: bool,
    budgets: Vec<BudgetView>,
    relayed: bool,
}

impl From<AgentStatus> for AgentView {
    fn from(status: AgentStatus) -> Self {
        let (gas_is_stranded, relayed) = (status.gas_is_stranded(), status.relayed);
        Self { gas_is_stranded, view: status.view, budgets: status.budgets, relayed }
    }
}

impl From<core::AgentView> for AgentView {
    fn from(view: core::AgentView) -> Self {
        AgentStatus::from(view).into()
    }
}

pub(crate) fn all<View, Shown: From<View>>(views: Vec<View>) -> Vec<Shown> {
    views.into_iter().map(Shown::from).collect()
}

#[derive(Clone, Serialize, TS)]
pub(crate) struct Freeze {
    stops: Vec<Stop>,
    others: Vec<OtherStop>,
}

impl From<core::Freeze> for Freeze {
    fn from(freeze: core::Freeze) -> Self {
        Self { stops: all(freeze.stops), others: all(freeze.others) }
    }
}

#[derive(Clone, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) enum StopPart {
    Own(Stop),
    Other(OtherStop),
}

impl StopPart {
    pub(crate) fn of(part: core::StopPart) -> Option<Self> {
        match part {
            core::StopPart::Own(stop) => Some(Self::Own(stop.into())),
            core::StopPart::Other(other) => Some(Self::Other(other.into())),
            _ => None,
        }
    }
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Review {
    #[serde(flatten)]
    view: core::Review,
    may_switch: bool,
    /// The owner, if that is a Safe.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    safe: Option<String>,
    /// By the code of the error, should applying it fail.
    ways_on: BTreeMap<&'static str, Vec<WayOn>>,
}

impl Review {
    pub(crate) fn of(view: core::Review, given: Option<&AnyOrder>) -> Self {
        Self {
            safe: view.safe().map(Into::into),
            may_switch: view.may_switch_any(given),
            ways_on: view.ways_on_any(given),
            view,
        }
    }

    pub(crate) fn resumed(view: core::Review) -> Self {
        Self::of(view, None)
    }
}
