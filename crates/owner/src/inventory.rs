//! Which secrets this computer holds, and what each is called. Nothing here can open or erase one.

use aegis_store::data_dir::DataDir;
use aegis_store::secrets;
use alloy::primitives::Address;
use uuid::Uuid;

use crate::error::Result;
use crate::part::part;

#[derive(Clone, Copy, Debug)]
pub(crate) enum SecretId {
    AgentKey(Address),
    /// The bundler URL given for one agent in place of its network's.
    Bundler(Uuid),
    /// A handoff's gateway key, kept only until that handoff is saved.
    RuntimeKey(Uuid),
}

impl SecretId {
    pub(crate) fn name(self) -> String {
        match self {
            Self::AgentKey(address) => format!("{address:x}-signer"),
            Self::Bundler(agent) => format!("{agent}-bundler"),
            Self::RuntimeKey(handoff) => format!("{handoff}-runtime"),
        }
    }
}

part! {
    Inventory { dir: DataDir }
}

impl Inventory {
    pub(crate) fn has(&self, id: SecretId) -> Result<bool> {
        Ok(secrets::exists(&self.dir, &id.name())?)
    }
}
