//! Networks, RPC, contract bindings and a transaction's life.

mod abi;
mod act;
mod contracts;
mod endpoint;
mod error;
mod event;
mod history;
mod network;
mod probe;
mod rehearsal;
mod rpc;
mod state;
mod statement;
mod terms;
mod transaction;
mod urgent;
mod verdict;

pub use act::{Act, Funds, Rotation};
pub use contracts::{Contract, Contracts, ENTRY_POINT, ENTRY_POINT_CODE_HASH};
pub use endpoint::Endpoint;
pub use error::Error;
pub use event::{Event, Operation};
pub use history::{Block, Happening, LogReader, Sent};
pub use network::Network;
pub use probe::{Positions, check_bundler};
pub use rehearsal::Rehearsal;
pub use rpc::Rpc;
pub use state::{AccountState, Usage};
pub use statement::Statement;
pub use terms::Terms;
pub use transaction::{Assumptions, Call, Fate, Fees, Priced, Receipt};
pub use urgent::Situation;
pub use verdict::{Rule, Verdict};
