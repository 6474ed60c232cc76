//! Accounts of the hosted Aegis service: what the chain says of one, the owner's own calls to it, and the
//! service's API. It signs nothing and stores nothing, and it has never been run against the live service.

mod abi;
mod deed;
mod definition;
mod error;
mod provision;
mod service;
mod state;

pub use deed::{Deed, Sweep};
pub use definition::{definition, differences};
pub use error::Error;
pub use provision::{Provisioned, Provisioning};
pub use service::{DEFAULT_API_URL, Service, is_management_key};
pub use state::{AssetLimits, Permission, State};
