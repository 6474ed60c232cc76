//! The command line's grammar. Its names are an interface.

use std::path::PathBuf;

use aegis_owner_core::{DEFAULT_PATIENCE, Route, SecretString, WalletKind};
use clap::{Args, Parser, Subcommand};

/// Give an AI agent a smart account with limits that the chain enforces.
#[derive(Debug, Parser)]
#[command(
    name = "aegis-owner",
    version,
    after_help = "Exit status: 0 done, 1 failed, 2 wrong usage, 3 sent but not yet confirmed."
)]
pub(crate) struct Cli {
    /// Where agents, settings and the journal are kept
    #[arg(long, global = true, value_name = "DIR", env = "AEGIS_OWNER_DATA_DIR")]
    pub(crate) data_dir: Option<PathBuf>,
    /// Print one JSON document on standard output
    #[arg(long, global = true)]
    pub(crate) json: bool,
    /// Accept each review and its warnings without asking. The wallet still asks
    #[arg(long, short, global = true)]
    pub(crate) yes: bool,
    /// How long to wait for each transaction to be confirmed
    #[arg(long, global = true, value_name = "SECONDS", default_value_t = DEFAULT_PATIENCE.as_secs())]
    pub(crate) wait: u64,
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Run the practice network: play money, and no device needed
    #[command(subcommand)]
    Practice(Practice),
    /// List, add, change and check networks
    #[command(subcommand)]
    Network(Network),
    /// Try a hardware wallet
    #[command(subcommand)]
    Wallet(Wallet),
    /// Create an agent's account, fund it and save its handoff. Running it again resumes it
    Setup(Box<Setup>),
    /// Show agents as the chain has them now
    Status { name: Option<String> },
    /// Send an agent more money or gas
    Fund {
        name: String,
        /// For the account to spend, as in "100 USDC"
        #[arg(value_name = "AMOUNT")]
        amounts: Vec<String>,
        #[command(flatten)]
        funding: Funding,
    },
    /// Replace an agent's limits and renew its gas budget. Its handoff keeps working
    Limits {
        name: String,
        #[arg(long, value_name = "FILE")]
        policy: PathBuf,
    },
    /// Sign and save another handoff for an agent
    Export {
        name: String,
        #[command(flatten)]
        handoff: Handoff,
    },
    /// End agents' permissions for good
    Revoke {
        #[command(flatten)]
        agents: Agents,
        /// Also take back everything in the accounts, in the same confirmation
        #[arg(long)]
        withdraw: bool,
    },
    /// Take back everything in agents' accounts, deposits included
    Withdraw(Agents),
    /// Finish whatever the journal left open
    Resume {
        /// Drop what is left of each order instead
        #[arg(long)]
        discard: bool,
    },
    /// Answer actions that wait for the owner
    #[command(subcommand)]
    Holds(Holds),
    /// Say whether an agent's request would pass, and which rule stops it
    Explain {
        name: String,
        /// An aegis.action-request.v1 file
        #[arg(long, value_name = "FILE")]
        request_file: PathBuf,
    },
    /// Check a policy file
    #[command(subcommand)]
    Policy(Policy),
    /// Check that a handoff is unchanged, and signed by its owner
    Verify {
        #[arg(value_name = "FILE.zip")]
        file: PathBuf,
        /// The signer to expect. Without it, any owner known to this computer
        #[arg(long, value_name = "ADDRESS")]
        owner: Option<String>,
    },
}

#[derive(Debug, Subcommand)]
pub(crate) enum Practice {
    /// Run until stopped. Prints one line of JSON when ready
    Up {
        /// Remembered for next time
        #[arg(long, value_name = "N")]
        port: Option<u16>,
    },
}

#[derive(Debug, Subcommand)]
pub(crate) enum Network {
    /// List the networks
    List,
    /// Add a network of your own
    #[command(mut_arg("rpc_urls", |arg| arg.required(true)))]
    Add(NetworkUrls),
    /// Change a network's URLs
    Set(NetworkUrls),
    /// Compare the chain id, contracts, tokens, venues and feeds with the chain
    Check { name: String },
}

/// A URL given as - is read from standard input, which keeps its credential out of the process list.
#[derive(Debug, Args)]
pub(crate) struct NetworkUrls {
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

#[derive(Debug, Subcommand)]
pub(crate) enum Wallet {
    /// Show the address and sign a harmless message. No money moves
    Test {
        #[arg(value_name = "ledger|trezor")]
        kind: WalletKind,
        #[command(flatten)]
        account: WalletAccount,
    },
}

#[derive(Debug, Args)]
pub(crate) struct WalletAccount {
    /// The account's derivation path [default: m/44'/60'/0'/0/0]
    #[arg(long)]
    pub(crate) path: Option<String>,
}

#[derive(Debug, Args)]
pub(crate) struct Setup {
    pub(crate) name: String,
    #[arg(long, value_name = "NAME")]
    pub(crate) network: String,
    #[arg(long, value_name = "practice|ledger|trezor")]
    pub(crate) wallet: WalletKind,
    #[command(flatten)]
    pub(crate) account: WalletAccount,
    /// The agent's limits
    #[arg(long, value_name = "FILE")]
    pub(crate) policy: PathBuf,
    #[command(flatten)]
    pub(crate) handoff: Handoff,
    /// How the agent's actions reach the chain
    #[arg(long, value_name = "direct|bundler", default_value = "direct")]
    pub(crate) route: Route,
    /// In place of the network's bundler. As -, it is read from standard input
    #[arg(long, value_name = "URL")]
    pub(crate) bundler_url: Option<SecretString>,
    /// The agent's own address. Without it, a key is generated
    #[arg(long, value_name = "ADDRESS")]
    pub(crate) agent_address: Option<String>,
    /// How the owner signs: `direct` is one transaction from the wallet
    #[arg(long, value_parser = ["direct"], default_value = "direct")]
    signing: String,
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
    /// For the account's EntryPoint deposit, which pays fees on the bundler route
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
    #[arg(value_name = "NAME")]
    pub(crate) names: Vec<String>,
    /// Every agent, on every network
    #[arg(long)]
    all: bool,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Holds {
    /// List the actions that wait
    List,
    /// File an agent's aegis.action-request.v1
    Add { file: PathBuf },
    /// Let the action through once, within a day
    Approve { id: String },
    /// Drop it from the list. The account goes on denying it
    Reject { id: String },
}

#[derive(Debug, Subcommand)]
pub(crate) enum Policy {
    /// Say in words what it allows, and what to beware of
    Check {
        file: PathBuf,
        #[arg(long, value_name = "NAME")]
        network: String,
    },
}
