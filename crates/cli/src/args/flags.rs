//! Sets of flags.

use std::path::PathBuf;

use aegis_owner_core::{ActivityKind, Route, SecretString, WalletKind, defaults};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

/// A URL given as - is read from standard input, which keeps its credential out of the process list.
#[derive(Debug, Args)]
pub(crate) struct NetworkUrls {
    /// The network's name
    pub(crate) name: String,
    /// Your RPC; repeat it for fallbacks. Any URL given as - is read from standard input
    #[arg(long = "rpc-url", value_name = "URL")]
    pub(crate) rpc_urls: Vec<SecretString>,
    /// The RPC that handoffs give to agents
    #[arg(long, value_name = "URL")]
    pub(crate) agent_rpc_url: Option<SecretString>,
    /// The bundler for agents on the bundler route
    #[arg(long, value_name = "URL")]
    pub(crate) bundler_url: Option<SecretString>,
}

#[derive(Debug, Args)]
pub(crate) struct WalletAccount {
    /// The account's derivation path [default: m/44'/60'/0'/0/0]
    #[arg(long)]
    pub(crate) path: Option<String>,
}

#[derive(Debug, Args)]
pub(crate) struct Setup {
    /// A name for the agent
    pub(crate) name: String,
    #[command(flatten)]
    pub(crate) of: OwnerOnNetwork,
    /// The agent's limits
    #[arg(long, value_name = "FILE")]
    pub(crate) policy: PathBuf,
    #[command(flatten)]
    pub(crate) handoff: Handoff,
    /// Who sends the agent's actions. With gateway this app does, and the agent's key needs no gas
    #[arg(long, value_name = "direct|gateway|bundler", default_value = "direct")]
    pub(crate) route: ChosenRoute,
    /// In place of the network's bundler. As -, it is read from standard input
    #[arg(long, value_name = "URL")]
    pub(crate) bundler_url: Option<SecretString>,
    /// The agent's own address. Without it, a key is generated
    #[arg(long, value_name = "ADDRESS")]
    pub(crate) agent_address: Option<String>,
    /// Keep this computer's copy of the key once the agent has shown that it holds it
    #[arg(long, conflicts_with = "agent_address")]
    pub(crate) keep_key: bool,
    /// The agent runs on another machine: `status` then shows the SSH tunnel to the gateway
    #[arg(long)]
    pub(crate) on_server: bool,
    /// The API address that the handoff gives the agent's tools
    #[arg(long, value_name = "URL")]
    pub(crate) gateway: Option<String>,
    #[command(flatten)]
    pub(crate) funding: Funding,
}

#[derive(Debug, Args)]
pub(crate) struct Funding {
    /// For the account to spend, as in "100 USDC"; repeat it for more assets
    #[arg(long, value_name = "AMOUNT", allow_hyphen_values = true)]
    pub(crate) fund: Vec<String>,
    /// For the agent key's fees on the direct route. Setup's default covers about 50 payments
    #[arg(long, value_name = "AMOUNT", allow_hyphen_values = true)]
    pub(crate) agent_gas: Option<String>,
    /// For the account's EntryPoint deposit, which pays fees on the gateway and bundler routes
    #[arg(long, value_name = "AMOUNT", allow_hyphen_values = true)]
    pub(crate) deposit: Option<String>,
}

#[derive(Debug, Args)]
pub(crate) struct Handoff {
    /// Where to save the handoff
    #[arg(long, value_name = "FILE.zip")]
    pub(crate) out: PathBuf,
    /// Replace that file if it exists
    #[arg(long)]
    pub(crate) replace: bool,
    /// Tell the agent to simulate against its account where its tools say "unknown". Implied by --yes
    #[arg(long)]
    pub(crate) allow_simulation: bool,
    /// Give no such instruction: an agent that follows its runbook then never pays by itself
    #[arg(long, conflicts_with = "allow_simulation")]
    pub(crate) no_simulation: bool,
}

#[derive(Debug, Args)]
#[group(required = true, multiple = false)]
pub(crate) struct Agents {
    /// The agents' names
    #[arg(value_name = "NAME")]
    pub(crate) names: Vec<String>,
    /// Every agent, on every network
    #[arg(long)]
    all: bool,
}

#[derive(Debug, Args)]
pub(crate) struct OwnerOnNetwork {
    /// As `network list` names it
    #[arg(long, value_name = "NAME")]
    pub(crate) network: String,
    /// The wallet that owns the agents
    #[arg(long, value_name = "practice|ledger|trezor")]
    pub(crate) wallet: WalletKind,
    #[command(flatten)]
    pub(crate) account: WalletAccount,
    /// A Safe owns them instead, and the wallet is one of its co-signers
    #[arg(long, value_name = "ADDRESS")]
    pub(crate) safe: Option<String>,
}

#[derive(Debug, Args)]
pub(crate) struct OutputFile {
    /// Where to save it
    #[arg(long, value_name = "FILE")]
    pub(crate) out: PathBuf,
    /// Replace that file if it exists
    #[arg(long)]
    pub(crate) replace: bool,
}

#[derive(Debug, Args)]
pub(crate) struct Activity {
    /// One agent. Without it, all
    pub(crate) name: Option<String>,
    /// Only rows of this kind
    #[arg(long, value_parser = PossibleValuesParser::new(["action", "order", "denial"]).map(|name| match name.as_str() {
        "action" => ActivityKind::Action,
        "order" => ActivityKind::Order,
        _ => ActivityKind::Denial,
    }))]
    pub(crate) kind: Option<ActivityKind>,
    /// A payee or protocol: its address, or its label in the address book
    #[arg(long, value_name = "ADDRESS")]
    pub(crate) party: Option<String>,
    /// The first UTC day
    #[arg(long, value_name = "YYYY-MM-DD")]
    pub(crate) since: Option<String>,
    /// The last UTC day
    #[arg(long, value_name = "YYYY-MM-DD")]
    pub(crate) until: Option<String>,
    /// How many rows to show, up to 1,000
    #[arg(long, value_name = "N", default_value_t = defaults::ACTIVITY_ROWS, conflicts_with = "export")]
    pub(crate) limit: u32,
    /// Go on from where an earlier page ended
    #[arg(long, value_name = "NEXT")]
    pub(crate) before: Option<String>,
    /// Save every matching row for a spreadsheet
    #[arg(long, value_name = "FILE", group = "export")]
    pub(crate) csv: Option<PathBuf>,
    /// Save every matching row as JSON
    #[arg(long, value_name = "FILE", group = "export")]
    pub(crate) json_file: Option<PathBuf>,
    /// Replace that file if it exists
    #[arg(long, requires = "export")]
    pub(crate) replace: bool,
    /// Use what is stored, and ask no network
    #[arg(long)]
    pub(crate) offline: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ChosenRoute {
    pub(crate) route: Route,
    pub(crate) is_relayed: bool,
}

impl std::str::FromStr for ChosenRoute {
    type Err = <Route as std::str::FromStr>::Err;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(Self { route: text.parse()?, is_relayed: text.trim().eq_ignore_ascii_case("gateway") })
    }
}
