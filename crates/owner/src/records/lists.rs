//! Recipient lists. A list is only a label on this computer: an agent's recipients change by an order.

use std::path::Path;

use aegis_codes::Code;
use aegis_policy::{AgentName, Catalog, parse_recipients, without_secret};
use aegis_store::journal::ListRecord;
use aegis_store::private_file;

use super::Records;
use crate::RecipientList;
use crate::agent::Agent;
use crate::error::{Failure, Result};

impl Records {
    pub(crate) async fn lists(&self) -> Result<Vec<RecipientList>> {
        let (journal, names) = (self.journal().await?, self.names(None).await?);
        let agents = self.own_agents().await?;
        let view = |list: ListRecord| RecipientList {
            recipients: list.addresses.iter().map(|&address| names.party(address)).collect(),
            agents: followers(&agents, &list).map(|agent| agent.name.clone()).collect(),
            name: list.name,
        };
        Ok(journal.lists().await?.into_iter().map(view).collect())
    }

    pub(crate) async fn save_list(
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
            None => followers(&self.own_agents().await?, &list).map(|agent| agent.id).collect(),
        };
        Ok(journal.save_list(&list, &agents).await?)
    }

    pub(crate) async fn remove_list(&self, name: &str) -> Result<()> {
        Ok(self.journal().await?.remove_list(&self.list(name).await?.name).await?)
    }

    pub(crate) async fn list(&self, name: &str) -> Result<ListRecord> {
        let list = self
            .journal()
            .await?
            .lists()
            .await?
            .into_iter()
            .find(|list| list.name.eq_ignore_ascii_case(name.trim()));
        list.ok_or_else(|| {
            Failure::new(
                Code::UnknownList,
                format!("There is no list named {:?}.", without_secret(name.trim())),
            )
        })
    }
}

pub(crate) fn followers<'a>(agents: &'a [Agent], list: &ListRecord) -> impl Iterator<Item = &'a Agent> {
    agents
        .iter()
        .filter(|agent| agent.list.as_ref().is_some_and(|name| name.eq_ignore_ascii_case(&list.name)))
}

pub(crate) fn read_recipients(path: &Path) -> Result<String> {
    let text = String::from_utf8(private_file::read(path, aegis_policy::MAX_FILE_BYTES as u64)?)
        .map_err(|_| Failure::new(Code::FileNotUtf8, "The file is not UTF-8 text. Save it as UTF-8."))?;
    // A failed export must not empty a list.
    if !text.contains(char::is_alphanumeric) {
        return Err(Failure::new(Code::FileEmpty, "The file is empty. Export it again."));
    }
    Ok(text)
}
