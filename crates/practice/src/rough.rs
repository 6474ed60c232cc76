//! The rough proxy's modules, which Node.js can import only from files.

use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;

use crate::error::{Error, Result};

const ENTRY: &str = "rough.mjs";
const MODULES: [(&str, &str); 8] = [
    (ENTRY, include_str!("rough.mjs")),
    ("rough/gas.mjs", include_str!("rough/gas.mjs")),
    ("rough/reads.mjs", include_str!("rough/reads.mjs")),
    ("rough/refusals.mjs", include_str!("rough/refusals.mjs")),
    ("rough/senders.mjs", include_str!("rough/senders.mjs")),
    ("rough/signed.mjs", include_str!("rough/signed.mjs")),
    ("rough/throttle.mjs", include_str!("rough/throttle.mjs")),
    ("rough/upstream.mjs", include_str!("rough/upstream.mjs")),
];

/// The files last until this is dropped.
#[derive(Debug)]
pub(crate) struct Modules(TempDir);

impl Modules {
    pub(crate) fn unpack() -> Result<Self> {
        let folder = TempDir::new().map_err(Error::file(&std::env::temp_dir()))?;
        let parts = folder.path().join("rough");
        fs::create_dir(&parts).map_err(Error::file(&parts))?;
        for (name, source) in MODULES {
            let path = folder.path().join(name);
            fs::write(&path, source).map_err(Error::file(&path))?;
        }
        Ok(Self(folder))
    }

    pub(crate) fn entry(&self) -> PathBuf {
        self.0.path().join(ENTRY)
    }
}
