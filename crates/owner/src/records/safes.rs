//! The Safes for which a wallet signs on this computer.

use aegis_store::journal::SafeRecord;
use alloy::primitives::Address;

use super::Records;
use crate::error::Result;

impl Records {
    pub(crate) async fn safes(&self) -> Result<Vec<SafeRecord>> {
        Ok(self.journal().await?.safes().await?)
    }

    pub(crate) async fn known_safe(&self, network: &str, address: Address) -> Result<Option<SafeRecord>> {
        Ok(self.safes().await?.into_iter().find(|safe| safe.network == network && safe.address == address))
    }
}
