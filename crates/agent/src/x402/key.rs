//! A purchase's idempotency key. A call that has none goes on with an equal one that is unfinished.

use std::path::PathBuf;

use aegis_store::lock::Lock;
use aegis_store::private_file;

use super::Fetch;
use crate::act::{checked_key, new_key};
use crate::agent::Agent;
use crate::error::Result;
use crate::files::{self, file_for};
use crate::outcome::Status;

const UNKEYED: &str = "unkeyed";

#[derive(Debug)]
pub(crate) struct PurchaseKey {
    pub(crate) text: String,
    /// For one that was made up: the file in which an equal call finds it, and the lock that keeps such calls apart.
    kept: Option<(PathBuf, Lock)>,
}

impl Agent {
    pub(crate) async fn purchase_key(&self, fetch: &Fetch) -> Result<PurchaseKey> {
        if let Some(text) = checked_key(fetch.idempotency_key.as_deref())? {
            return Ok(PurchaseKey { text, kept: None });
        }
        let wish = fetch.wish()?;
        let lock = files::lock(&self.folder, &format!("{UNKEYED} {wish}")).await?;
        let file = file_for(&self.folder, UNKEYED, &wish)?;
        let text = files::load(&file)?.unwrap_or_else(new_key);
        files::save(&file, &text)?;
        Ok(PurchaseKey { text, kept: Some((file, lock)) })
    }
}

impl PurchaseKey {
    /// One that stays behind only makes the next equal call a repeat.
    pub(crate) fn end(self, status: Status) -> String {
        if let Some((file, _lock)) = self.kept
            && !matches!(status, Status::Pending | Status::Unknown)
        {
            let _ = private_file::remove(&file);
        }
        self.text
    }
}
