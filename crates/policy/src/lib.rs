//! Amounts, addresses, limits and roles, and their plain words.
//!
//! This is the one parser behind the window, the command line and policy files. It does no I/O and
//! reads no clock: the time and the time zone are passed in.

mod address;
mod amount;
mod budget;
mod catalog;
mod comparison;
mod dollars;
mod error;
mod file;
mod form;
mod json;
mod memo;
mod name;
mod number;
mod period;
mod permission;
mod policy;
mod reach;
mod remainder;
mod request;
mod rules;
mod secret;
mod time;
mod warnings;
mod words;
mod worst_case;

pub use address::{is_well_known, parse_address, parse_recipients};
pub use amount::{Amount, Asset, Limit};
pub use budget::{Budget, MAX_BUDGETS};
pub use catalog::{Catalog, Feed, Token, Venue, VenueKind};
pub use comparison::Change;
pub use dollars::Dollars;
pub use error::InputError;
pub use file::{PermissionFile, PolicyFile};
pub use form::{
    AssetForm, BudgetForm, CapForm, Echo, FieldError, FormCheck, PermissionForm, PolicyForm, Role, VenueForm,
};
pub use json::MAX_FILE_BYTES;
pub use memo::Memo;
pub use name::AgentName;
pub use period::Period;
pub use permission::Permission;
pub use policy::{Action, AssetLimits, MAX_ASSETS, MAX_RECIPIENTS, MAX_VENUES, Policy, Recipients, Route};
pub use remainder::Remainders;
pub use request::{ActionRequest, Call, MAX_CALLS};
pub use secret::{looks_secret, without_secret};
pub use time::{ActiveHours, parse_expiry};
pub use warnings::{Warning, look_alike};
pub use words::{Line, capitalised, joined};
pub use worst_case::Faults;
