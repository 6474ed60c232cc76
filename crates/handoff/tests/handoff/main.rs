//! Handoffs as the owner, the agent's installer and a forger meet them.
#![cfg(test)]

mod fixture;
mod foreign;
mod forgery;
#[cfg(unix)]
mod installed;
mod package;
mod start_here;
