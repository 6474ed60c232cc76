//! Writes and verifies `aegis.handoff.v1` packages: bytes in and bytes out, with no file I/O.
//!
//! [`Handoff::package`] gives the message for the owner to sign, [`Unsigned::into_zip`] adds the
//! signature, and [`verify`] says who signed a ZIP. [`Readiness`] reads the agent's answer,
//! and [`inspect`] a handoff that someone else wrote.

mod archive;
mod credentials;
mod env_files;
mod error;
mod foreign;
mod handoff;
mod manifest;
mod readiness;
mod signature;
mod start_here;
mod urls;
mod verify;

pub use archive::MAX_ZIP_BYTES;
pub use credentials::Credentials;
pub use error::HandoffError;
pub use foreign::{Foreign, inspect};
pub use handoff::{
    AgentRoute, AgentSigner, CodeHashes, Handoff, HostedPolicy, Lead, Unsigned, new_runtime_key,
};
pub use readiness::{MAX_REPORT_BYTES, Readiness};
pub use urls::{DEFAULT_GATEWAY_PORT, check_urls};
pub use verify::{Verified, VerifiedAgent, verify};
