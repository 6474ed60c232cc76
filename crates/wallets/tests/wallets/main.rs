//! One binary for all of the crate's integration tests, as each takes long to link.
#![cfg(test)]

mod faulty_ledger;
mod faulty_trezor;
mod paths;
mod practice;
mod preview;
mod support;

// The rigs run on Linux only.
#[cfg(target_os = "linux")]
mod emulator_port;
#[cfg(target_os = "linux")]
mod ledger;
#[cfg(target_os = "linux")]
mod rig;
#[cfg(target_os = "linux")]
mod trezor;
