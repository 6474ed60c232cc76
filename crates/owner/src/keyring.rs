//! Opening the encrypted secrets.

use aegis_chain::Network;
use aegis_codes::Code;
use aegis_store::data_dir::DataDir;
use aegis_store::secrets::{self, Access, PASSPHRASE_VARIABLE, Prompt, SecretError, Vault};
use alloy::primitives::{Address, hex};
use alloy::signers::local::PrivateKeySigner;
use secrecy::{ExposeSecret, SecretSlice, SecretString};
use tokio::sync::OnceCell;

use crate::error::{Failure, Result};
use crate::inventory::SecretId;
use crate::part::part;
use crate::{Answer, Question, Session, Stage};

/// The vault, and new secrets that go into it only once the owner has accepted the review.
#[derive(Debug)]
pub(crate) struct Secrets {
    vault: Vault,
    unsaved: Vec<(SecretId, SecretString)>,
}

impl Secrets {
    pub(crate) fn add(&mut self, id: SecretId, secret: SecretString) {
        self.unsaved.push((id, secret));
    }

    pub(crate) fn get(&self, id: SecretId) -> Result<Option<SecretString>> {
        if let Some((_, secret)) = self.unsaved.iter().find(|(other, _)| other.name() == id.name()) {
            return Ok(Some(secret.clone()));
        }
        let stored = self.vault.get(&id.name())?;
        Ok(stored.map(|bytes| String::from_utf8_lossy(bytes.expose_secret()).as_ref().into()))
    }

    pub(crate) fn generate_agent_key(&mut self) -> Address {
        let key = PrivateKeySigner::random();
        self.add(SecretId::AgentKey(key.address()), hex::encode_prefixed(key.to_bytes()).into());
        key.address()
    }

    pub(crate) fn agent_key(&self, address: Address) -> Result<Option<PrivateKeySigner>> {
        let Some(key) = self.get(SecretId::AgentKey(address))? else { return Ok(None) };
        let key = key.expose_secret().parse().ok().filter(|key: &PrivateKeySigner| key.address() == address);
        key.map(Some).ok_or_else(|| Failure::new(Code::DamagedData, "The agent's saved key is malformed."))
    }

    pub(crate) fn added(&self) -> impl Iterator<Item = SecretId> {
        self.unsaved.iter().map(|(id, _)| *id)
    }

    pub(crate) fn save(&self) -> Result<()> {
        for (id, secret) in &self.unsaved {
            self.vault.put(&id.name(), &SecretSlice::from(secret.expose_secret().as_bytes().to_vec()))?;
        }
        Ok(())
    }
}

part! {
    Keyring { dir: DataDir }
    state {
        vault: OnceCell<Vault>,
    }
}

impl Keyring {
    pub(crate) async fn secrets(&self, network: &Network, session: &Session) -> Result<Secrets> {
        let vault = if network.practice {
            Vault::practice(&self.dir)?
        } else {
            self.vault.get_or_try_init(|| self.unlock(session)).await?.clone()
        };
        Ok(Secrets { vault, unsaved: Vec::new() })
    }

    pub(crate) fn erase(&self, id: SecretId) -> Result<()> {
        Ok(secrets::erase(&self.dir, &id.name())?)
    }

    async fn unlock(&self, session: &Session) -> Result<Vault> {
        let dir = self.dir.clone();
        let prompt = match off_the_runtime(move || Vault::open(&dir)).await? {
            Access::Open(vault) => return Ok(vault),
            Access::NeedsPassphrase(prompt) => prompt,
        };
        session.report(None, Stage::Preparing, prompt.to_string());
        let answer = session.dialogue.ask(Question::KeyPassphrase { is_new: prompt == Prompt::New }).await;
        let passphrase = answer.and_then(Answer::into_text).ok_or_else(|| {
            let message = format!("Agents' keys are encrypted, and no passphrase was given. Type one, or set {PASSPHRASE_VARIABLE}.");
            Failure::new(Code::PassphraseNeeded, message)
        })?;
        let dir = self.dir.clone();
        off_the_runtime(move || Vault::unlock(&dir, &passphrase)).await
    }
}

/// Key stretching and keychains block.
async fn off_the_runtime<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, SecretError> + Send + 'static,
) -> Result<T> {
    Ok(tokio::task::spawn_blocking(work).await.map_err(|_| Failure::cancelled())??)
}
