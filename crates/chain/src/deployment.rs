//! Which release of our contracts, and which copy of it. Every agent keeps the one that made it.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;
use std::sync::{Mutex, PoisonError};

use alloy::primitives::{B256, keccak256};
use serde::{Deserialize, Serialize};

use crate::{Contracts, Error};

/// Written as `v1-0x…`. Every address and code hash follows from these two, so no stored text can name other code.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(into = "String", try_from = "String")]
pub struct Deployment {
    version: u32,
    hub_salt: B256,
}

impl Deployment {
    /// The one that release 0.1.0 used. The practice network shares Sepolia's chain id, so it has its own hub,
    /// and so its own accounts.
    pub fn first(practice: bool) -> Self {
        Self { version: 1, hub_salt: if practice { keccak256("aegis-owner.practice") } else { B256::ZERO } }
    }

    /// Version 2, beside [`Self::first`]. Its agents come from the hub of version 1 that has the same salt.
    pub fn second(practice: bool) -> Self {
        Self { version: 2, ..Self::first(practice) }
    }

    pub fn version(self) -> u32 {
        self.version
    }

    /// The one whose agents can move here, and whose agents a stop here can reach.
    pub fn predecessor(self) -> Option<Self> {
        (self.version == 2).then_some(Self { version: 1, ..self })
    }

    /// Stands for stored text that can't be read.
    pub const UNKNOWN: Self = Self { version: 0, hub_salt: B256::ZERO };

    pub fn contracts(self) -> Result<Contracts, Error> {
        static LINKED: Mutex<BTreeMap<Deployment, Contracts>> = Mutex::new(BTreeMap::new());
        let mut linked = LINKED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(contracts) = linked.get(&self) {
            return Ok(contracts.clone());
        }
        let contracts = match self.version {
            1 => Contracts::version_1(self.hub_salt)?,
            2 => Contracts::version_2(self.hub_salt)?,
            version => return Err(Error::UnknownDeployment(format!("version {version} of the contracts"))),
        };
        Ok(linked.entry(self).or_insert(contracts).clone())
    }
}

impl fmt::Display for Deployment {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "v{}-{}", self.version, self.hub_salt)
    }
}

impl FromStr for Deployment {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parts = text.strip_prefix('v').and_then(|rest| rest.split_once('-'));
        let read = |(version, salt): (&str, &str)| {
            Some(Self { version: version.parse().ok()?, hub_salt: salt.parse().ok()? })
        };
        parts
            .and_then(read)
            .ok_or_else(|| Error::UnknownDeployment("the contracts that its data names".into()))
    }
}

impl From<Deployment> for String {
    fn from(deployment: Deployment) -> Self {
        deployment.to_string()
    }
}

impl TryFrom<String> for Deployment {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_salt_moves_only_the_hub() {
        let other: Deployment = format!("v1-{}", B256::repeat_byte(2)).parse().unwrap();
        let (first, other) = (Deployment::first(false).contracts().unwrap(), other.contracts().unwrap());
        assert_ne!(first.hub.address, other.hub.address);
        assert_eq!(first.implementation, other.implementation);
    }

    #[test]
    fn a_later_version_is_read_but_not_taken_for_ours() {
        let later: Deployment = format!("v99-{}", B256::ZERO).parse().unwrap();
        assert_eq!(later.contracts().unwrap_err().code(), "unknown_deployment");
        assert!("v1-0x12".parse::<Deployment>().is_err());
    }
}
