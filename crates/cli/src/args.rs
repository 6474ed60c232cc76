//! The command line's grammar. Its names are an interface.

use std::path::PathBuf;

use aegis_owner_core::{DEFAULT_PATIENCE, Response, Route, SecretString, Signing, WalletKind};
use clap::builder::{PossibleValuesParser, TypedValueParser};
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
    /// readable: the device shows the order in words, and the guardian relays it (the default with a device).
    /// direct: one transaction from the wallet, which a device can't put into words
    #[arg(long, global = true, value_parser = PossibleValuesParser::new(["readable", "direct"])
        .map(|name| if name == "readable" { Signing::Readable } else { Signing::Direct }))]
    pub(crate) signing: Option<Signing>,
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
    /// Give agents new keys and handoffs, and unfreeze them. For several, --out is a folder
    Rotate {
        #[arg(value_name = "NAME", required = true)]
        names: Vec<String>,
        #[command(flatten)]
        handoff: Handoff,
        /// One agent's own new address. Without it, keys are generated
        #[arg(long, value_name = "ADDRESS")]
        agent_address: Option<String>,
        /// For each new key's fees on the direct route. The default covers about 50 payments
        #[arg(long, value_name = "AMOUNT", allow_hyphen_values = true)]
        agent_gas: Option<String>,
        /// Leave frozen agents frozen
        #[arg(long)]
        stay_frozen: bool,
    },
    /// Let frozen agents act again with the keys that they have
    Unfreeze {
        #[arg(value_name = "NAME", required = true)]
        names: Vec<String>,
    },
    /// The key on this computer that relays orders, and can only freeze
    #[command(subcommand)]
    Guardian(Guardian),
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
    Withdraw {
        #[command(flatten)]
        agents: Agents,
        /// A token to take too, that neither the limits nor the network list; repeat it for more
        #[arg(long = "token", value_name = "ADDRESS")]
        tokens: Vec<String>,
    },
    /// Stop agents at once, with the guardian's key: no device, no review
    Freeze(Agents),
    /// Watch the agents that have tripwires, until stopped. Prints a line when ready, and one for each alert
    Watch {
        /// Where to post each alert as JSON. As -, it is read from standard input
        #[arg(long, value_name = "URL", env = "AEGIS_OWNER_WEBHOOK", hide_env_values = true)]
        webhook: Option<SecretString>,
        /// The time between looks
        #[arg(long, value_name = "SECONDS", default_value_t = 5, value_parser = clap::value_parser!(u64).range(1..=30))]
        every: u64,
    },
    /// Choose what happens when an agent behaves as a thief would
    Tripwires {
        name: String,
        /// When three quarters of a day's cap go within ten minutes
        #[arg(long, value_parser = response())]
        burst: Option<Response>,
        /// When the agent's key sends a transaction that isn't to its account
        #[arg(long, value_parser = response())]
        stray: Option<Response>,
    },
    /// Save what an agent moved and to whom, and when it was stopped, as text
    Report {
        name: String,
        #[arg(long, value_name = "N", default_value_t = 7)]
        days: u32,
        #[command(flatten)]
        file: OutputFile,
    },
    /// Save a page to print: how to stop every agent from any wallet app
    Card(OutputFile),
    /// Find an owner's agents from the chain alone
    Recover {
        #[arg(long, value_name = "NAME")]
        network: String,
        #[arg(long, value_name = "ADDRESS", required_unless_present = "wallet", conflicts_with = "wallet")]
        owner: Option<String>,
        /// Take the owner's address from this wallet, and connect it
        #[arg(long, value_name = "practice|ledger|trezor")]
        wallet: Option<WalletKind>,
        #[command(flatten)]
        account: WalletAccount,
    },
    /// Take a revoked, empty agent off the list
    Remove { name: String },
    /// Names, notes and the address book, which only this computer knows
    #[command(subcommand)]
    Labels(Labels),
    /// Finish whatever the journal left open
    Resume {
        /// Drop what is left of each order instead
        #[arg(long, group = "instead")]
        discard: bool,
        /// Send each waiting transaction again with a higher fee
        #[arg(long, group = "instead")]
        speed_up: bool,
        /// Replace each waiting transaction with one that does nothing, and drop its order
        #[arg(long, group = "instead")]
        cancel: bool,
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
    /// List accounts on the Ledger Live, BIP-44 and legacy paths, with their balances
    Accounts {
        #[arg(value_name = "ledger|trezor")]
        kind: WalletKind,
        #[arg(long, value_name = "NAME")]
        network: String,
        /// Five accounts of each scheme a page, from 0
        #[arg(long, value_name = "N", default_value_t = 0)]
        page: u16,
    },
    /// Connect an owner's wallet to this computer. The device shows the address
    Add {
        #[arg(value_name = "practice|ledger|trezor")]
        kind: WalletKind,
        #[command(flatten)]
        account: WalletAccount,
    },
    /// List the owners known to this computer
    List,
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
    #[command(flatten)]
    pub(crate) of: OwnerOnNetwork,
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

#[derive(Debug, Subcommand)]
pub(crate) enum Guardian {
    /// Show its address and gas on each network that has agents
    Status {
        #[arg(long, value_name = "NAME")]
        network: Option<String>,
    },
    /// Send it gas from the wallet, by a plain transfer
    Fund {
        /// Without it, enough for a stop and several orders
        amount: Option<String>,
        #[command(flatten)]
        of: OwnerOnNetwork,
    },
    /// Send its gas back to the wallet
    Return(OwnerOnNetwork),
    /// Let a key freeze the wallet's agents
    Add {
        /// Without it, this computer's guardian
        address: Option<String>,
        #[command(flatten)]
        of: OwnerOnNetwork,
    },
    /// Take that power from a key
    Remove {
        address: String,
        #[command(flatten)]
        of: OwnerOnNetwork,
    },
    /// Make a new key, in place of one that may be stolen
    Replace,
}

#[derive(Debug, Args)]
pub(crate) struct OwnerOnNetwork {
    #[arg(long, value_name = "NAME")]
    pub(crate) network: String,
    #[arg(long, value_name = "practice|ledger|trezor")]
    pub(crate) wallet: WalletKind,
    #[command(flatten)]
    pub(crate) account: WalletAccount,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Labels {
    /// Give an agent another name
    Rename { name: String, new_name: String },
    /// Keep a note on an agent
    Note { name: String, note: String },
    /// List the address book
    Contacts,
    /// Label an address, or with no label take it out of the book
    Contact { address: String, label: Option<String> },
    /// Save them all to a file, which holds no secret
    Export(OutputFile),
    /// Read them back, after `recover`
    Restore { file: PathBuf },
}

#[derive(Debug, Args)]
pub(crate) struct OutputFile {
    #[arg(long, value_name = "FILE")]
    pub(crate) out: PathBuf,
    /// Replace that file if it exists
    #[arg(long)]
    pub(crate) replace: bool,
}

fn response() -> impl TypedValueParser<Value = Response> {
    PossibleValuesParser::new(["off", "notify", "freeze"]).map(|name| match name.as_str() {
        "notify" => Response::Notify,
        "freeze" => Response::Freeze,
        _ => Response::Off,
    })
}
