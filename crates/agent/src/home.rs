//! The data folder: the handoffs that are installed in it, and which of them a command is for.

use std::path::{Path, PathBuf};

use aegis_codes::Code;
use aegis_handoff::{Credentials, MAX_ZIP_BYTES};
use aegis_policy::without_secret;
use aegis_store::data_dir::{DataDir, DataDirError};
use aegis_store::private_file::{self, Replace};
use alloy::primitives::{B256, hex, keccak256};
use secrecy::{ExposeSecret, SecretSlice};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::error::{Result, refuse};
use crate::files;

const AGENTS: &str = "agents";
const INSTALLED: &str = "installed.json";

#[derive(Debug)]
pub(crate) struct Home(DataDir);

/// A ZIP whose signature holds. Whose signature it is has yet to be checked.
#[derive(Debug)]
pub(crate) struct Handoff {
    pub(crate) credentials: Credentials,
    /// The agent's own, which outlasts any one handoff.
    pub(crate) folder: DataDir,
    zip: SecretSlice<u8>,
}

#[derive(Debug, Deserialize, Serialize)]
struct Installed {
    id: Uuid,
    name: String,
    handoff: B256,
    /// Where the ZIP was.
    source: String,
}

impl Home {
    pub(crate) fn open(chosen: Option<PathBuf>) -> Result<Self> {
        let path = chosen.or_else(|| Some(dirs::data_local_dir()?.join("aegis-agent")));
        Ok(Self(DataDir::open(Some(path.ok_or(DataDirError::NoDefault)?))?))
    }

    pub(crate) fn path(&self) -> &Path {
        self.0.path()
    }

    pub(crate) fn read(&self, path: &Path) -> Result<Handoff> {
        let zip = private_file::read(path, MAX_ZIP_BYTES)?;
        let credentials = Credentials::read(&zip)?;
        Ok(Handoff { folder: self.folder_of(credentials.handoff.agent.uuid)?, credentials, zip: zip.into() })
    }

    /// By its name or id. With neither, the only one.
    pub(crate) fn installed(&self, wanted: Option<&str>) -> Result<Handoff> {
        let all = self.all()?;
        let is_wanted = |it: &&Installed| {
            wanted
                .map(str::trim)
                .is_none_or(|text| text.to_lowercase() == it.name.to_lowercase() || text.parse() == Ok(it.id))
        };
        let listed = || Vec::from_iter(all.iter().map(|it| format!("{:?} ({})", it.name, it.id))).join(", ");
        match all.iter().filter(is_wanted).collect::<Vec<_>>().as_slice() {
            [one] => self.copy_of(one),
            [] if all.is_empty() => {
                refuse(Code::NoHandoff, "No handoff is installed. Run: aegis-agent install FILE.zip")
            }
            [] => refuse(
                Code::UnknownAgent,
                format!(
                    "There is no agent {:?}. Installed: {}.",
                    without_secret(wanted.unwrap_or_default()),
                    listed()
                ),
            ),
            _ => {
                refuse(Code::SeveralAgents, format!("Say which agent with --agent. Installed: {}.", listed()))
            }
        }
    }

    /// The agent that was last installed from a ZIP at this path.
    pub(crate) fn installed_from(&self, source: &Path) -> Result<Option<Handoff>> {
        let all = self.all()?;
        all.iter().find(|it| it.source == source.to_string_lossy()).map(|it| self.copy_of(it)).transpose()
    }

    fn all(&self) -> Result<Vec<Installed>> {
        let folders = files::list(&self.0, AGENTS)?.into_iter().filter(|path| path.is_dir());
        folders.filter_map(|folder| files::load(&folder.join(INSTALLED)).transpose()).collect()
    }

    fn copy_of(&self, installed: &Installed) -> Result<Handoff> {
        self.read(&kept(&self.folder_of(installed.id)?, installed.handoff, "zip")?)
    }

    fn folder_of(&self, id: Uuid) -> Result<DataDir> {
        Ok(DataDir::open(Some(self.path().join(AGENTS).join(id.to_string())))?)
    }
}

impl Handoff {
    /// An earlier handoff's copy stays, as its key may hold gas.
    pub(crate) fn install(&self, source: &Path) -> Result<()> {
        let (agent, handoff) = (&self.credentials.handoff.agent, self.hash());
        private_file::write(&kept(&self.folder, handoff, "zip")?, self.zip.expose_secret(), Replace::Yes)?;
        let (name, source) = (agent.name.to_string(), source.to_string_lossy().into_owned());
        files::save(&self.folder.path().join(INSTALLED), &Installed { id: agent.uuid, name, handoff, source })
    }

    /// For what the chain has said of this very ZIP.
    pub(crate) fn facts_file(&self) -> Result<PathBuf> {
        kept(&self.folder, self.hash(), "json")
    }

    fn hash(&self) -> B256 {
        keccak256(self.zip.expose_secret())
    }
}

fn kept(folder: &DataDir, handoff: B256, extension: &str) -> Result<PathBuf> {
    Ok(folder.subfolder("handoffs")?.join(format!("{:.40}.{extension}", hex::encode(handoff))))
}
