//! What an owner does: set up, watch, change, stop. The window and the command line call nothing else.
//!
//! Everything that needs a signature is an [`Order`]: [`Owner::plan`] gives its [`Review`], and
//! [`Owner::apply`] signs, journals, sends and reads back exactly what was reviewed.

mod accounts;
mod agent;
mod alerts;
mod api;
mod books;
mod connection;
pub mod defaults;
mod diagnosis;
mod duties;
mod entry;
mod error;
mod fleet;
mod forms;
mod funding;
mod gateway;
mod guardian;
mod handoff;
mod holds;
mod inventory;
mod keyring;
mod labels;
mod link;
mod look;
mod networks;
mod notices;
mod orders;
mod part;
mod practice;
mod readings;
mod records;
mod relays;
mod report;
mod request;
mod road;
mod roster;
mod safes;
mod session;
mod stop;
#[cfg(test)]
mod structure;
mod support;
mod team;
mod time;
mod tripwires;
mod view;
mod vigil;
mod wallets;
mod watch;

pub use aegis_chain::follow_waits;
pub use aegis_chaingpt::View as PolicyFileView;
pub use aegis_codes::Code;
pub use aegis_policy::{
    BudgetForm, Change, FormCheck, Period, PermissionForm, PolicyForm, Role, Route, Warning, looks_secret,
};
pub use aegis_wallets::{PathScheme, WalletKind};
pub use secrecy::SecretString;

pub use self::api::Owner;
pub use self::books::{Recap, RecapPayee, Unusual, UnusualKind};
pub use self::duties::Duties;
pub use self::error::Error;
pub use self::tripwires::TripwireSettings;
pub use self::vigil::Vigil;
pub use self::watch::{Watch, WatchState};
pub use self::{request::*, session::*, view::*};
