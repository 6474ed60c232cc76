//! The journal, settings and secrets on the owner's computer.

pub mod data_dir;
pub mod destination;
pub mod journal;
pub mod lock;
pub mod private_file;
pub mod secrets;
