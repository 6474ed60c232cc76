//! The payees' names that come with limits. The chain never has them, so they wait here until it has the limits, and
//! then join the address book.

use std::collections::BTreeMap;

use aegis_chain::Terms;
use aegis_policy::Permission;
use alloy::primitives::Address;

use super::Records;
use crate::error::Result;

type PayeeNames = BTreeMap<Address, String>;

impl Records {
    pub(crate) async fn propose_payee_names(&self, terms: &Terms, permission: &Permission) -> Result<()> {
        let (journal, setting) = (self.journal().await?, setting_for(terms));
        if journal.setting::<PayeeNames>(&setting).await?.unwrap_or_default() != *permission.names() {
            journal.set_setting(&setting, permission.names()).await?;
        }
        Ok(())
    }

    /// Only for addresses that have no name yet: a policy file renames nobody.
    pub(crate) async fn new_payee_names(&self, terms: &Terms) -> Result<PayeeNames> {
        let proposed = self.journal().await?.setting::<PayeeNames>(&setting_for(terms)).await?;
        let known = self.names(None).await?;
        Ok(proposed.into_iter().flatten().filter(|(payee, _)| !known.knows(*payee)).collect())
    }

    pub(crate) async fn keep_payee_names(&self, terms: &Terms) -> Result<()> {
        for (payee, name) in self.new_payee_names(terms).await? {
            self.journal().await?.set_contact(payee, Some(&name)).await?;
        }
        Ok(())
    }
}

fn setting_for(terms: &Terms) -> String {
    format!("payee names: {}", terms.hash())
}
