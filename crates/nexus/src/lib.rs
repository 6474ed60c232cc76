//! Smart Sessions on a Nexus account, through EntryPoint v0.7. It signs nothing and stores nothing.

mod abi;
mod bundler;
mod contracts;
mod deed;
mod error;
mod fate;
mod grant;
mod operation;
mod policies;
mod request;
mod session;
mod session_file;
mod state;
mod words;

pub use bundler::Bundler;
pub use contracts::{Contract, Deployment, ENTRY_POINT, Module, account_address, owner_of};
pub use deed::{Deed, Way, Withdrawal};
pub use error::Error;
pub use fate::{Fate, is_unused};
pub use grant::{Grant, Spending, Target, TokenCap};
pub use operation::{Operation, Road};
pub use request::GrantRequest;
pub use session::{Gap, Remaining, Safety, Session};
pub use session_file::SessionFile;
pub use state::{OtherModule, State};
