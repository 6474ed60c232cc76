//! Taking a handoff in for good, and connecting MCP clients to it.

use std::path::{Path, PathBuf};

use aegis_codes::Code;
use aegis_policy::{Catalog, parse_address};
use serde::Serialize;
use tokio::time::Instant;

use crate::agent::Agent;
use crate::clients::{Client, Connected, Server};
use crate::error::{Error, Result, refuse};
use crate::run::Settings;

#[derive(clap::Args, Debug)]
pub(crate) struct Install {
    /// The handoff
    #[arg(value_name = "FILE.zip")]
    file: PathBuf,
    /// Also add the agent to this MCP client; repeat it for more
    #[arg(long)]
    client: Vec<Client>,
    /// Refuse the handoff unless the account is this address's
    #[arg(long, value_name = "ADDRESS")]
    owner: Option<String>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Installed {
    pub(crate) name: String,
    id: String,
    pub(crate) account: String,
    pub(crate) chain_id: u64,
    pub(crate) owner: String,
    pub(crate) practice: bool,
    /// Why it can't sign yet.
    pub(crate) warning: Option<String>,
    /// For any other MCP client.
    server: Server,
    pub(crate) clients: Vec<Connected>,
}

impl Settings {
    pub(crate) async fn install(&self, install: &Install) -> Result<Installed> {
        let handoff = self.home.read(&install.file)?;
        let agent = self.within(Instant::now() + self.patience, Agent::open(&handoff, true)).await?;
        let (about, owner) = (&agent.handoff.agent, agent.facts.owner);
        let any_network = Catalog::bare("this account", about.chain_id);
        let expected = install.owner.as_deref().map(|text| parse_address(text, &any_network)).transpose()?;
        if let Some(expected) = expected.filter(|expected| *expected != owner) {
            return refuse(
                Code::HandoffNotTheOwner,
                format!("The account's owner is {owner}, not {expected}."),
            );
        }
        handoff.install(&install.file)?;

        let server = self.server(&about.uuid.to_string())?;
        let clients = install.client.iter().map(|client| client.connect(about, &server));
        Ok(Installed {
            name: about.name.to_string(),
            id: about.uuid.to_string(),
            account: about.account.to_string(),
            chain_id: about.chain_id,
            owner: owner.to_string(),
            practice: agent.handoff.practice,
            warning: agent.key().err().map(|error| error.message),
            clients: clients
                .collect::<Result<_>>()
                .map_err(|error| error.and("The handoff itself is installed."))?,
            server,
        })
    }

    /// For a bundle, whose settings go on naming a ZIP that the owner is told to delete.
    pub(crate) fn keep_handoff(&mut self, file: &Path) -> Result<()> {
        let handoff = match self.home.installed_from(file)? {
            Some(kept) if !file.exists() => kept,
            _ => {
                let handoff = self.home.read(file)?;
                handoff.install(file)?;
                handoff
            }
        };
        (self.handoff, self.agent) = (None, Some(handoff.credentials.handoff.agent.uuid.to_string()));
        Ok(())
    }

    fn server(&self, agent: &str) -> Result<Server> {
        let program = std::env::current_exe().ok();
        let paths = program.as_deref().and_then(Path::to_str).zip(self.home.path().to_str());
        let unusable =
            || Error::new(Code::BadPath, "The paths of this program and its data folder must be UTF-8 text.");
        let (command, folder) = paths.ok_or_else(unusable)?;
        let private = self.allows_private.then_some("--allow-private");
        let args = ["--data-dir", folder, "--agent", agent].into_iter().chain(private).chain(["mcp"]);
        Ok(Server { command: command.into(), args: args.map(Into::into).collect() })
    }
}
