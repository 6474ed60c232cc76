//! What only this computer knows: agents' names and notes, the address book, and recipient lists.

use std::collections::BTreeMap;
use std::path::Path;

use aegis_chain::{ENTRY_POINT, Network};
use aegis_policy::{AgentName, Catalog, MAX_RECIPIENTS, look_alike, looks_secret, parse_address};
use aegis_store::journal::ListRecord;
use aegis_store::private_file::{self, Replace};
use alloy::primitives::Address;
use serde::{Deserialize, Serialize};

use crate::agents::name_taken;
use crate::error::{Error, Result, refuse};
use crate::{Contact, Owner, Party, Restored};

const FORMAT: &str = "aegis-owner.labels.v1";
const MAX_FILE_BYTES: u64 = 16 << 20;
const MAX_NOTE_CHARS: usize = 2_000;

#[derive(Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Labels {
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

/// What this computer knows addresses as.
#[derive(Debug)]
pub(crate) struct Names(BTreeMap<Address, String>);

impl Names {
    pub(crate) fn addresses(&self) -> Vec<Address> {
        self.0.keys().copied().collect()
    }

    pub(crate) fn party(&self, address: Address) -> Party {
        Party { address: address.to_string(), label: self.0.get(&address).cloned() }
    }

    /// A warning, if `address` merely looks like a known one.
    pub(crate) fn doubt(&self, address: Address) -> Option<String> {
        let (other, label) = self.0.iter().find(|(other, _)| look_alike(&address, other))?;
        Some(format!(
            "This address starts and ends like {label} ({other}), but is a different one. Compare every character."
        ))
    }

    /// Puts an address's label after `label`, if `text` is or ends in a known address.
    pub(crate) fn annotate(&self, label: &mut String, text: &str) {
        let known = text.rsplit(' ').next().and_then(|word| self.0.get(&word.parse::<Address>().ok()?));
        label.extend(known.map(|known| format!(" ({known})")));
    }
}

impl Owner {
    pub async fn rename_agent(&self, agent: &str, name: &str) -> Result<()> {
        let (agent, name) = (self.any_agent(agent).await?, AgentName::parse(name)?);
        if let Some(other) = self.find_agent(name.as_str()).await?.filter(|other| other.id != agent.id) {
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
        let agent = self.any_agent(agent).await?;
        Ok(self.journal().await?.label_agent(agent.id, &agent.name, &checked_note(note)?).await?)
    }

    pub async fn address_book(&self) -> Result<Vec<Contact>> {
        let (contacts, names) = (self.journal().await?.contacts().await?, self.names(None).await?);
        let contact = |(address, label): (Address, _)| Contact {
            address: address.to_string(),
            label,
            warning: names.doubt(address),
        };
        Ok(contacts.into_iter().map(contact).collect())
    }

    /// The owner's own label counts over any other.
    pub(crate) async fn names(&self, network: Option<&Network>) -> Result<Names> {
        let (journal, mut names) = (self.journal().await?, BTreeMap::new());
        if let Some(Network { catalog, .. }) = network {
            names.insert(ENTRY_POINT, "the EntryPoint".to_owned());
            names.extend(catalog.venues.iter().map(|venue| (venue.address, venue.label.clone())));
        }
        for agent in journal.all_agents().await? {
            if !agent.account.is_zero() && network.is_none_or(|network| network.name() == agent.network) {
                names.insert(agent.account, format!("the account of {}", agent.name));
            }
        }
        names.extend(journal.owners().await?.into_iter().map(|owner| (owner.address, "your wallet".into())));
        names.extend(journal.contacts().await?);
        Ok(Names(names))
    }

    /// Without a label, takes the address out of the book. Returns a warning if it merely looks like a known one.
    pub async fn set_contact(&self, address: &str, label: Option<&str>) -> Result<Option<String>> {
        let (address, label) = (any_address(address)?, label.map(AgentName::parse).transpose()?);
        self.journal().await?.set_contact(address, label.as_ref().map(AgentName::as_str)).await?;
        Ok(self.names(None).await?.doubt(address).filter(|_| label.is_some()))
    }

    /// The file holds no secret.
    pub async fn export_labels(&self, path: &Path, replace: bool) -> Result<()> {
        let agents = self.journal().await?.all_agents().await?.into_iter();
        let agents = agents.filter(|it| !it.account.is_zero()).map(|it| AgentLabel {
            account: it.account,
            network: it.network,
            name: it.name,
            note: it.note,
        });
        let labels = Labels {
            format: FORMAT.into(),
            agents: agents.collect(),
            address_book: self.address_book().await?,
            recipient_lists: self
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

        let (journal, mut matched, mut not_listed) = (self.journal().await?, Vec::new(), Vec::new());
        let listed = journal.all_agents().await?;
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
        for (list, followers) in lists {
            let followers = matched.iter().filter(|(_, name, _)| followers.contains(name));
            journal.save_list(&list, &followers.map(|(id, ..)| *id).collect::<Vec<_>>()).await?;
        }
        self.write_roster().await?;
        Ok(Restored { agents: matched.len(), contacts: contacts.len(), not_listed })
    }
}

pub(crate) fn any_address(text: &str) -> Result<Address> {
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
