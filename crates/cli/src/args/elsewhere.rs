//! Commands for agents on other systems.

use std::path::PathBuf;

use aegis_owner_core::{AgentKind, SessionModule, SignIn};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand};

use super::{OutputFile, OwnerOnNetwork};

#[derive(Debug, Args)]
pub(crate) struct Add {
    /// A name for the agent
    pub(crate) name: String,
    /// The system that it is on
    #[arg(long, value_parser = PossibleValuesParser::new(["hosted", "nexus", "chaingpt"]).map(|name| match name.as_str() {
        "hosted" => AgentKind::Hosted,
        "nexus" => AgentKind::Nexus,
        _ => AgentKind::Chaingpt,
    }))]
    pub(crate) kind: AgentKind,
    /// As `network list` names it
    #[arg(long, value_name = "NAME")]
    pub(crate) network: Option<String>,
    /// The account's address
    #[arg(long, value_name = "ADDRESS", requires = "network", conflicts_with = "file")]
    pub(crate) account: Option<String>,
    /// A hosted account's permission, where the chain doesn't list them
    #[arg(long, value_name = "ID", requires = "account")]
    pub(crate) permission: Option<String>,
    /// A hosted agent's handoff, or ChainGPT's policy file if it isn't in its usual place
    #[arg(long, value_name = "FILE")]
    pub(crate) file: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) service: Service,
}

#[derive(Debug, Args)]
pub(crate) struct Service {
    /// The hosted service's API [default: the vendor's]
    #[arg(long, value_name = "URL")]
    pub(crate) api_url: Option<String>,
    /// How you sign in to it. A management key is asked for each time, or read from AEGIS_OWNER_MANAGEMENT_KEY
    #[arg(long, default_value = "wallet", value_parser = PossibleValuesParser::new(["wallet", "key"])
        .map(|name| if name == "key" { SignIn::Key } else { SignIn::Wallet }))]
    pub(crate) sign_in: SignIn,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Hosted {
    /// Have the service make an agent, its account and its permission. Running it again resumes it
    Create {
        /// A name for the agent
        name: String,
        #[command(flatten)]
        of: OwnerOnNetwork,
        /// The agent's limits
        #[arg(long, value_name = "FILE")]
        policy: PathBuf,
        /// The agent's own address. Without it, a key is generated
        #[arg(long, value_name = "ADDRESS")]
        agent_address: Option<String>,
        #[command(flatten)]
        service: Service,
    },
}

#[derive(Debug, Subcommand)]
pub(crate) enum Nexus {
    /// Create an account, with no session yet
    Create {
        /// A name for the agent
        name: String,
        #[command(flatten)]
        of: OwnerOnNetwork,
    },
    /// Install the session module. A grant does that by itself
    Install {
        /// The agent's name
        name: String,
        #[command(flatten)]
        module: Module,
    },
    /// Grant a session, and save its file for the agent
    Grant {
        /// The agent's name
        name: String,
        /// For the session's whole life, as in "100 USDC" or "0.1 ETH"; repeat it for more assets
        #[arg(long = "cap", value_name = "AMOUNT", allow_hyphen_values = true)]
        caps: Vec<String>,
        /// A date, a time with its zone, or a span from now
        #[arg(long, value_name = "WHEN")]
        until: Option<String>,
        /// How many operations it may make
        #[arg(long, value_name = "N")]
        uses: Option<String>,
        /// A payee of the coin, or a function as in "0x…:deposit(uint256)"; repeat it for more
        #[arg(long = "target", value_name = "ADDRESS[:FUNCTION]")]
        targets: Vec<String>,
        /// The agent's own address. Without it, a key is generated
        #[arg(long, value_name = "ADDRESS")]
        agent_address: Option<String>,
        #[command(flatten)]
        module: Module,
        #[command(flatten)]
        file: OutputFile,
    },
    /// Revoke some sessions. `aegis-owner revoke` ends them all
    Revoke {
        /// The agent's name
        name: String,
        /// As `status` shows them
        #[arg(value_name = "SESSION", required = true)]
        sessions: Vec<String>,
    },
}

#[derive(Debug, Args)]
pub(crate) struct Module {
    /// Which deployment of SmartSession. ChainGPT's agent uses the older
    #[arg(long, default_value = "newer", value_parser = PossibleValuesParser::new(["older", "newer"])
        .map(|name| if name == "older" { SessionModule::Older } else { SessionModule::Newer }))]
    pub(crate) module: SessionModule,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Chaingpt {
    /// Show each field, and what may be typed for it
    Show {
        /// The agent's name
        name: String,
    },
    /// Change fields. The old file is kept as a backup
    Set {
        /// The agent's name
        name: String,
        /// As in maxTxValueWei=0.05 (in whole coins), or allowedChains=8453,1
        #[arg(value_name = "FIELD=VALUE", required = true, value_parser = assignment)]
        fields: Vec<(String, String)>,
    },
    /// End the warning that something else has changed the file
    Accept {
        /// The agent's name
        name: String,
    },
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(key, value)| (key.trim().into(), value.into()))
        .ok_or("write it as FIELD=VALUE")
}
