//! What only this computer knows: agents' names and notes, and the address book.

use std::path::Path;

use aegis_policy::{AgentName, Catalog, looks_secret, parse_address};
use aegis_store::private_file::{self, Replace};
use alloy::primitives::Address;
use serde::{Deserialize, Serialize};

use crate::agents::name_taken;
use crate::error::{Error, Result, refuse};
use crate::{Contact, Owner, Restored};

const FORMAT: &str = "aegis-owner.labels.v1";
const MAX_FILE_BYTES: u64 = 16 << 20;
const MAX_NOTE_CHARS: usize = 2_000;

#[derive(Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Labels {
    format: String,
    agents: Vec<AgentLabel>,
    address_book: Vec<Contact>,
}

#[derive(Debug, Deserialize, Serialize)]
struct AgentLabel {
    account: Address,
    network: String,
    name: String,
    note: String,
}

impl Owner {
    pub async fn rename_agent(&self, agent: &str, name: &str) -> Result<()> {
        let (agent, name) = (self.agent(agent).await?, AgentName::parse(name)?);
        if let Some(other) = self.agent(name.as_str()).await.ok().filter(|other| other.id != agent.id) {
            return Err(name_taken(&other));
        }
        // The name is part of a handoff that may be waiting for its signature.
        if self.journal().await?.open_orders().await?.iter().any(|order| order.agents.contains(&agent.id)) {
            return refuse(
                "unfinished_order",
                format!("{} has an unfinished order. Finish or discard it first.", agent.name),
            );
        }
        self.journal().await?.label_agent(agent.id, name.as_str(), &agent.note).await?;
        self.write_roster().await
    }

    pub async fn set_note(&self, agent: &str, note: &str) -> Result<()> {
        let agent = self.agent(agent).await?;
        Ok(self.journal().await?.label_agent(agent.id, &agent.name, &checked_note(note)?).await?)
    }

    pub async fn address_book(&self) -> Result<Vec<Contact>> {
        let contacts = self.journal().await?.contacts().await?.into_iter();
        Ok(contacts.map(|(address, label)| Contact { address: address.to_string(), label }).collect())
    }

    /// Without a label, takes the address out of the book.
    pub async fn set_contact(&self, address: &str, label: Option<&str>) -> Result<()> {
        let (address, label) = (any_address(address)?, label.map(AgentName::parse).transpose()?);
        Ok(self.journal().await?.set_contact(address, label.as_ref().map(AgentName::as_str)).await?)
    }

    /// The file holds no secret.
    pub async fn export_labels(&self, path: &Path, replace: bool) -> Result<()> {
        let agents = self.journal().await?.agents().await?.into_iter();
        let agents = agents.map(|it| AgentLabel {
            account: it.account,
            network: it.network,
            name: it.name,
            note: it.note,
        });
        let labels = Labels {
            format: FORMAT.into(),
            agents: agents.collect(),
            address_book: self.address_book().await?,
        };
        let replace = if replace { Replace::Yes } else { Replace::No };
        Ok(private_file::write(path, &serde_json::to_vec_pretty(&labels)?, replace)?)
    }

    /// Labels the agents that are listed here, so recover them first. A faulty file changes nothing.
    pub async fn restore_labels(&self, path: &Path) -> Result<Restored> {
        let bytes = private_file::read(path, MAX_FILE_BYTES)?;
        let faulty =
            |why: String| Error::new("bad_labels", format!("{} isn't a labels file: {why}.", path.display()));
        let labels: Labels =
            serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes)).map_err(
                |error| faulty(format!("it goes wrong at line {}, column {}", error.line(), error.column())),
            )?;
        if labels.format != FORMAT {
            return Err(faulty(format!("its format isn't {FORMAT}")));
        }
        let contact =
            |it: &Contact| Ok((any_address(&it.address)?, AgentName::parse(&it.label)?.to_string()));
        let contacts = labels.address_book.iter().map(contact).collect::<Result<Vec<_>>>()?;

        let (journal, mut matched, mut not_listed) = (self.journal().await?, Vec::new(), Vec::new());
        let listed = journal.agents().await?;
        for label in &labels.agents {
            let (name, note) = (AgentName::parse(&label.name)?.to_string(), checked_note(&label.note)?);
            // A custom network may have another name on this computer, and an account's address is all but unique.
            let same_account = || listed.iter().filter(|agent| agent.account == label.account);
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
        self.write_roster().await?;
        Ok(Restored { agents: matched.len(), contacts: contacts.len(), not_listed })
    }
}

fn any_address(text: &str) -> Result<Address> {
    Ok(parse_address(text, &Catalog::bare("the address book", 0))?)
}

fn checked_note(note: &str) -> Result<String> {
    if note.chars().count() > MAX_NOTE_CHARS {
        return refuse("note_too_long", format!("A note is at most {MAX_NOTE_CHARS} characters."));
    }
    if looks_secret(note) {
        return refuse(
            "secret_input",
            "That looks like a private key or a seed phrase. Notes aren't encrypted, so it wasn't saved.",
        );
    }
    Ok(note.trim().replace(|character: char| character.is_control() && character != '\n', ""))
}
