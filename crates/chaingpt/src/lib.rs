//! The policy file of ChainGPT's agent wallet, which the agent's software reads before each signature.
//!
//! [`open`] reads a file as the agent would, [`Policy::view`] puts it in words and as a form,
//! [`Policy::edit`] prepares a change and [`Edit::save`] writes it. [`stop`] stops the agent.

mod disk;
mod document;
mod edit;
mod entry;
mod error;
mod kill_switch;
mod policy;
mod rules;
mod setting;
mod view;
mod warnings;

pub use disk::default_path;
pub use edit::Edit;
pub use error::PolicyError;
pub use kill_switch::stop;
pub use policy::{Policy, State, open};
pub use rules::Block;
pub use view::{Field, FieldKind, View};
