//! Stopping agents. `aegis_stop` pursues each stop; this says which agents it is for, and how it went.

mod by_owner;
mod by_wallet;
mod card;
mod freeze;
mod phone;
mod standing;
mod successors;
mod verdict;

use aegis_stop::Notebook;
use aegis_store::data_dir::DataDir;

pub(crate) use self::by_owner::Revocations;
pub(crate) use self::by_wallet::WalletStops;
pub(crate) use self::card::address_code;
use self::standing::Hindrances;
use crate::accounts::Accounts;
use crate::alerts::Channels;
use crate::guardian::Guardians;
use crate::look::Looks;
use crate::networks::Networks;
use crate::part::part;
use crate::records::Records;
use crate::roster::Roster;
use crate::session::Working;

part! {
    /// It asks the owner nothing, and of all keys uses only the guardian's.
    Stopper {
        dir: DataDir,
        records: Records,
        networks: Networks,
        roster: Roster,
        guardians: Guardians,
        looks: Looks,
        accounts: Accounts,
        channels: Channels,
        stops: Notebook,
        working: Working,
    }
    state { hindrances: Hindrances }
}
