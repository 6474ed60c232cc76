//! The only storage that this crate is given.

use std::fmt::Debug;

use aegis_codes::Code;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Alerts, Error, Result};

/// One flat folder of files that only the owner can read. A write is whole or absent.
pub trait Folder: Debug + Send + Sync {
    fn names(&self) -> Result<Vec<String>>;
    fn read(&self, name: &str) -> Result<Vec<u8>>;
    /// Fails if the name is taken.
    fn create(&self, name: &str, bytes: &[u8]) -> Result<()>;
    fn replace(&self, name: &str, bytes: &[u8]) -> Result<()>;
    fn remove(&self, name: &str) -> Result<()>;
}

impl Alerts {
    /// In order of name.
    pub(crate) fn files(&self, prefix: &str) -> Result<Vec<String>> {
        let mut names = self.folder.names()?;
        names.retain(|name| name.starts_with(prefix));
        names.sort();
        Ok(names)
    }

    pub(crate) fn load<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        // serde's own words quote values, which may be secrets.
        serde_json::from_slice(&self.folder.read(name)?)
            .map_err(|_| Error::new(Code::DamagedData, format!("The file alerts/{name} is damaged.")))
    }
}

pub(crate) fn encode(value: &impl Serialize) -> Result<Vec<u8>> {
    serde_json::to_vec(value).map_err(|_| Error::new(Code::DamagedData, "An alert can't be written down."))
}
