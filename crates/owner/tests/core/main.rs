//! The core's behaviour, through [`aegis_owner_core::Owner`] alone. It is one binary, since each costs a link.
#![cfg(test)]

mod activity;
mod budgets;
mod chain;
mod doctor;
mod epochs;
mod first_release;
mod forms;
mod holds;
mod labels;
mod limits;
mod orders;
mod recovery;
mod road;
mod safe;
mod safes;
mod team;
mod upgrade;
mod world;
