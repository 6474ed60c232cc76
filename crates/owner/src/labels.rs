//! What only this computer knows: agents' names and notes, the address book, and recipient lists.

use std::path::Path;

use aegis_codes::Code;
use aegis_policy::{AgentName, MAX_RECIPIENTS, looks_secret};
use aegis_store::journal::ListRecord;
use aegis_store::private_file;
use alloy::primitives::Address;
use serde::{Deserialize, Serialize};

use crate::agent::name_taken;
use crate::error::{Failure, Result, refuse};
use crate::part::part;
use crate::records::{Records, any_address};
use crate::request::replacing;
use crate::roster::Roster;
use crate::{Contact, Restored};

const FORMAT: &str = "aegis-owner.labels.v1";
const MAX_FILE_BYTES: u64 = 16 << 20;
const MAX_NOTE_CHARS: usize = 2_000;

#[derive(Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct LabelsFile {
    format: String,
    agents: Vec<AgentLabel>,
    address_book: Vec<Contact>,
    #[serde(default)]
    recipient_lists: Vec<ListLabel>,
}

#[derive(Debug, Deserialize, Serialize)]
struct ListLabel {
    name: String,
    recipients: Vec<String>,
    /// By the names in this file.
    agents: Vec<String>,
}

#[derive(Debug, Deserialize, Serialize)]
struct AgentLabel {
    account: Address,
    network: String,
    name: String,
    note: String,
}

part! {
    Labels { records: Records, roster: Roster }
}

impl Labels {
    pub(crate) async fn rename_agent(&self, agent: &str, name: &str) -> Result<()> {
        let (agent, name) = (self.records.any_agent(agent).await?, AgentName::parse(name)?);
        if let Some(other) =
            self.records.find_agent(name.as_str()).await?.filter(|other| other.id != agent.id)
        {
            return Err(name_taken(&other));
        }
        // The name is part of a handoff that may be waiting for its signature.
        self.records.check_no_open_order(&agent).await?;
        self.records.journal().await?.label_agent(agent.id, name.as_str(), &agent.note).await?;
        self.roster.write().await
    }

    pub(crate) async fn set_note(&self, agent: &str, note: &str) -> Result<()> {
        let agent = self.records.any_agent(agent).await?;
        Ok(self.records.journal().await?.label_agent(agent.id, &agent.name, &checked_note(note)?).await?)
    }

    pub(crate) async fn address_book(&self) -> Result<Vec<Contact>> {
        let (contacts, names) =
            (self.records.journal().await?.contacts().await?, self.records.names(None).await?);
        let contact = |(address, label): (Address, _)| Contact {
            address: address.to_string(),
            label,
            warning: names.doubt(address),
        };
        Ok(contacts.into_iter().map(contact).collect())
    }

    pub(crate) async fn set_contact(&self, address: &str, label: Option<&str>) -> Result<Option<String>> {
        let (address, label) = (any_address(address)?, label.map(AgentName::parse).transpose()?);
        self.records.journal().await?.set_contact(address, label.as_ref().map(AgentName::as_str)).await?;
        Ok(self.records.names(None).await?.doubt(address).filter(|_| label.is_some()))
    }

    pub(crate) async fn export_labels(&self, path: &Path, replace: bool) -> Result<()> {
        let agents = self.records.all_agents().await?.into_iter();
        let agents = agents.map(|it| it.record).filter(|it| !it.account.is_zero()).map(|it| AgentLabel {
            account: it.account,
            network: it.network,
            name: it.name,
            note: it.note,
        });
        let labels = LabelsFile {
            format: FORMAT.into(),
            agents: agents.collect(),
            address_book: self.address_book().await?,
            recipient_lists: self
                .records
                .lists()
                .await?
                .into_iter()
                .map(|list| ListLabel {
                    name: list.name,
                    recipients: list.recipients.into_iter().map(|it| it.address).collect(),
                    agents: list.agents,
                })
                .collect(),
        };
        let replace = replacing(replace);
        Ok(private_file::write(path, &serde_json::to_vec_pretty(&labels)?, replace)?)
    }

    pub(crate) async fn restore_labels(&self, path: &Path) -> Result<Restored> {
        let bytes = private_file::read(path, MAX_FILE_BYTES)?;
        let faulty = |why: String| {
            Failure::new(Code::BadLabels, format!("{} isn't a labels file: {why}.", path.display()))
        };
        let labels: LabelsFile =
            serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes)).map_err(
                |error| faulty(format!("it goes wrong at line {}, column {}", error.line(), error.column())),
            )?;
        if labels.format != FORMAT {
            return Err(faulty(format!("its format isn't {FORMAT}")));
        }
        let contact =
            |it: &Contact| Ok((any_address(&it.address)?, AgentName::parse(&it.label)?.to_string()));
        let contacts = labels.address_book.iter().map(contact).collect::<Result<Vec<_>>>()?;
        let mut lists = Vec::new();
        for list in &labels.recipient_lists {
            if list.recipients.len() > MAX_RECIPIENTS {
                return Err(faulty(format!("a list has more than {MAX_RECIPIENTS} recipients")));
            }
            let addresses = list.recipients.iter().map(|it| any_address(it)).collect::<Result<_>>()?;
            lists.push((
                ListRecord { name: AgentName::parse(&list.name)?.to_string(), addresses },
                &list.agents,
            ));
        }

        let (journal, mut matched, mut not_listed) = (self.records.journal().await?, Vec::new(), Vec::new());
        let (listed, formers) = (self.records.all_agents().await?, journal.former_accounts().await?);
        for label in &labels.agents {
            let (name, note) = (AgentName::parse(&label.name)?.to_string(), checked_note(&label.note)?);
            // A custom network may have another name on this computer, and an account's address is all but unique.
            let had_it = |id| formers.get(&id).is_some_and(|former| former.account == label.account);
            let same_account =
                || listed.iter().filter(|agent| agent.account == label.account || had_it(agent.id));
            match same_account().find(|agent| agent.network == label.network).or(same_account().next()) {
                Some(agent) => matched.push((agent.id, name, note)),
                None => not_listed.push(name),
            }
        }
        let keeps_its_name = listed.iter().filter(|agent| !matched.iter().any(|(id, ..)| *id == agent.id));
        for other in keeps_its_name {
            if matched.iter().any(|(_, name, _)| name.eq_ignore_ascii_case(&other.name)) {
                return Err(name_taken(other).and("Rename that one, and restore again."));
            }
        }
        journal.restore_labels(&matched, &contacts).await?;
        for (list, followers) in lists {
            let followers = matched.iter().filter(|(_, name, _)| followers.contains(name));
            journal.save_list(&list, &followers.map(|(id, ..)| *id).collect::<Vec<_>>()).await?;
        }
        self.roster.write().await?;
        Ok(Restored { agents: matched.len(), contacts: contacts.len(), not_listed })
    }
}

fn checked_note(note: &str) -> Result<String> {
    if note.chars().count() > MAX_NOTE_CHARS {
        return refuse(Code::NoteTooLong, format!("A note is at most {MAX_NOTE_CHARS} characters."));
    }
    if looks_secret(note) {
        return refuse(
            Code::SecretInput,
            "That looks like a private key or a seed phrase. Notes aren't encrypted, so it wasn't saved.",
        );
    }
    Ok(note.trim().replace(|character: char| character.is_control() && character != '\n', ""))
}
