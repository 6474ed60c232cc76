//! What can be followed of an account that emits none of our events.

use std::collections::BTreeSet;

use aegis_policy::{Amount, Catalog, Permission, Recipients};
use alloy::primitives::{Address, B256, U256};

/// An asset, what counts it, and the count. A count may start again, as on a new day.
pub(crate) type Meter = (Address, B256, U256);

#[derive(Clone, Debug)]
pub(crate) struct Trail {
    /// Those whose transfers are read, besides the network's.
    pub(crate) tokens: BTreeSet<Address>,
    pub(crate) meters: Vec<Meter>,
    pub(crate) bounds: Bounds,
    /// With its gas, where the agent has one key and that should call only the account.
    pub(crate) key: Option<(Address, U256)>,
}

/// What the tripwires measure any agent against.
#[derive(Clone, Debug)]
pub(crate) struct Bounds {
    pub(crate) caps: Vec<Amount>,
    /// Follows a cap in a sentence.
    pub(crate) span: &'static str,
    pub(crate) recipients: Recipients,
}

impl Bounds {
    pub(super) fn daily(caps: Vec<Amount>, recipients: Recipients) -> Self {
        Self { caps, span: "a day", recipients }
    }

    pub(crate) fn of(permission: &Permission, catalog: &Catalog) -> Self {
        let caps = permission.assets.iter().filter_map(|limits| {
            Some(limits.asset.amount(permission.daily_yardstick(limits, catalog).cap()?))
        });
        Self::daily(caps.collect(), permission.recipients.clone())
    }
}
