//! Recipient lists. A list is only a label on this computer: an agent's recipients change by an order.

use std::collections::BTreeSet;
use std::path::Path;

use aegis_policy::{
    Action, AgentName, Catalog, MAX_FILE_BYTES, Policy, Recipients, parse_recipients, without_secret,
};
use aegis_store::journal::{AgentRecord, ListRecord};
use aegis_store::private_file;
use alloy::primitives::Address;

use crate::error::{Error, Result};
use crate::{AgentState, Order, Owner, RecipientList};

impl Owner {
    /// By name.
    pub async fn lists(&self) -> Result<Vec<RecipientList>> {
        let (journal, names) = (self.journal().await?, self.names(None).await?);
        let agents = journal.agents().await?;
        let view = |list: ListRecord| RecipientList {
            recipients: list.addresses.iter().map(|&address| names.party(address)).collect(),
            agents: followers(&agents, &list).map(|agent| agent.name.clone()).collect(),
            name: list.name,
        };
        Ok(journal.lists().await?.into_iter().map(view).collect())
    }

    /// Makes or changes a list. `recipients` is pasted text, and what is `None` stays as it is.
    /// Nothing changes on the chain until [`Owner::list_orders`] are given.
    pub async fn save_list(
        &self,
        name: &str,
        recipients: Option<&str>,
        agents: Option<&[String]>,
    ) -> Result<()> {
        let list = match recipients {
            None => self.list(name).await?,
            Some(text) => ListRecord {
                name: AgentName::parse(name)?.to_string(),
                addresses: parse_recipients(text, &Catalog::bare("a recipient list", 0))?,
            },
        };
        let journal = self.journal().await?;
        let agents: Vec<_> = match agents {
            Some(names) => self.agents_named(names).await?.iter().map(|agent| agent.id).collect(),
            None => followers(&journal.agents().await?, &list).map(|agent| agent.id).collect(),
        };
        Ok(journal.save_list(&list, &agents).await?)
    }

    /// Its agents keep their recipients.
    pub async fn remove_list(&self, name: &str) -> Result<()> {
        Ok(self.journal().await?.remove_list(&self.list(name).await?.name).await?)
    }

    /// One order for each owner and network that has an agent which isn't known to have the list's addresses.
    pub async fn list_orders(&self, name: &str) -> Result<Vec<Order>> {
        let (list, agents) = (self.list(name).await?, self.journal().await?.agents().await?);
        let agents: Vec<_> =
            followers(&agents, &list).filter(|agent| agent.last_read.is_some()).cloned().collect();
        let views = self.read_agents(&agents).await?.into_iter();
        // An expired permission takes no change but a renewal, and would fail the order for all.
        let views = views.filter(|view| view.state != AgentState::Expired);
        let behind = views.filter(|view| view.list.as_ref().is_some_and(|list| list.current != Some(true)));
        let groups = self.group_agents(&behind.map(|view| view.name).collect::<Vec<_>>()).await?;
        let recipients: Vec<_> = list.addresses.iter().map(Address::to_string).collect();
        Ok(groups
            .into_iter()
            .map(|agents| Order::SetRecipients { agents, recipients: recipients.clone() })
            .collect())
    }

    /// The text of a file of addresses, such as a spreadsheet's export.
    pub fn read_recipients(path: &Path) -> Result<String> {
        let text = String::from_utf8(private_file::read(path, MAX_FILE_BYTES as u64)?)
            .map_err(|_| Error::new("file_not_utf8", "The file is not UTF-8 text. Save it as UTF-8."))?;
        // A failed export must not empty a list.
        if !text.contains(char::is_alphanumeric) {
            return Err(Error::new("file_empty", "The file is empty. Export it again."));
        }
        Ok(text)
    }

    async fn list(&self, name: &str) -> Result<ListRecord> {
        let list = self
            .journal()
            .await?
            .lists()
            .await?
            .into_iter()
            .find(|list| list.name.eq_ignore_ascii_case(name.trim()));
        list.ok_or_else(|| {
            Error::new("unknown_list", format!("There is no list named {:?}.", without_secret(name.trim())))
        })
    }
}

fn followers<'a>(agents: &'a [AgentRecord], list: &ListRecord) -> impl Iterator<Item = &'a AgentRecord> {
    agents
        .iter()
        .filter(|agent| agent.list.as_ref().is_some_and(|name| name.eq_ignore_ascii_case(&list.name)))
}

/// Whether an order would have nothing to change, as for an agent that may not pay at all.
pub(crate) fn follows(policy: &Policy, list: &ListRecord) -> bool {
    let same = |addresses: &[Address]| BTreeSet::from_iter(addresses) == BTreeSet::from_iter(&list.addresses);
    !policy.actions.contains(&Action::Transfer)
        || matches!(&policy.recipients, Recipients::Only(now) if same(now))
}
