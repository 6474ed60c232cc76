//! Version 2 of the contracts, where it differs from version 1.

mod act;
mod handover;
mod known;
mod moves;
mod owner;
mod terms;
mod wording;

use std::sync::Arc;

use alloy::primitives::{Address, B256};

pub use self::act::{LaterAct, Pins, Purpose};
pub(crate) use self::known::Known;
pub use self::known::UnknownCode;
pub use self::owner::{Member, OwnerState, Seat, Succession};
use crate::{Contract, Contracts, Error};

macro_rules! artifact {
    ($name:literal) => {
        include_str!(concat!("../../../../contracts/releases/v2/", $name, ".json"))
    };
}

/// What a hub needs beside itself.
#[derive(Debug, Eq, PartialEq)]
pub(crate) struct Parts {
    /// In the order of deployment.
    pub(crate) before_hub: Vec<Contract>,
    /// The hub's constructor creates it.
    pub(crate) stops: Contract,
    pub(crate) old: Box<Contract>,
    pub(crate) known: Known,
}

impl Contracts {
    /// Only the public hub, whose salt is zero, knows the public networks. Any other knows the practice network.
    pub(crate) fn version_2(hub_salt: B256) -> Result<Self, Error> {
        macro_rules! link {
            ($name:literal $(, $argument:expr)*) => {
                Contract::link($name, artifact!($name), B256::ZERO, &[$(&$argument),*])?
            };
        }
        let old = Self::version_1(hub_salt)?.hub.known_as("OldHub");
        let known =
            if hub_salt.is_zero() { link!("Known") } else { link!("KnownInPractice").known_as("Known") };
        let table = Known::read(known.code());
        let adapters = [
            link!("V3RouterAdapter"),
            link!("V3Router02Adapter"),
            link!("V3PositionsAdapter"),
            link!("AaveV3Adapter"),
        ];
        let meter = link!("Meter");
        let resolver = link!("Resolver", meter);
        let implementation = link!("AgentAccount", resolver, meter);
        let (permissions, reader) = (link!("Permissions", known, meter), link!("Reader", meter));
        let (limit_words, order_words) = (link!("LimitWords", known), link!("OrderWords", known, old));
        let statements = link!("Statements", known, limit_words, order_words);
        let arguments = [&implementation, &statements, &permissions, &reader, &old];
        let mut hub = Contract::link("Hub", artifact!("Hub"), hub_salt, &arguments)?;
        let mut stops = link!("Stops", hub, old);
        (stops.address, stops.deployment) = (hub.address.create(1), Default::default());

        let accounts = [meter, resolver.clone(), implementation.clone(), permissions, reader];
        let words = [limit_words, order_words, statements.clone()];
        let before_hub = [known].into_iter().chain(adapters).chain(accounts).chain(words).collect();
        hub.parts = Some(Arc::new(Parts { before_hub, stops, old: Box::new(old), known: table }));
        Ok(Self { resolver, implementation, statements, hub })
    }

    pub fn version(&self) -> u32 {
        if self.hub.parts.is_some() { 2 } else { 1 }
    }

    /// Where a plain transfer of zero stops every agent of the sender's, those of version 1 too if it is among their
    /// guardians there.
    pub fn stops(&self) -> Option<Address> {
        self.parts().map(|parts| parts.stops.address)
    }

    /// Where any wallet app sends zero to stop all of the sender's agents here.
    pub fn stop_address(&self) -> Address {
        self.stops().unwrap_or(self.hub.address)
    }

    pub(crate) fn parts(&self) -> Option<&Parts> {
        self.hub.parts.as_deref()
    }
}

/// A version or an epoch is a count of changes, then 23 bits that nobody could foresee, then whether the agent has
/// frozen itself since.
pub(crate) fn count_in(serial: u64) -> u64 {
    ((serial >> 24) & 0xffff) + (serial & 1)
}
