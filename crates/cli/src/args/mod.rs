//! The command line's grammar. Its names are an interface.

mod alerts;
mod elsewhere;
mod flags;
mod groups;
mod safe;
mod team;

use std::path::PathBuf;

use aegis_owner_core::{DEFAULT_PATIENCE, Response, SecretString, Signing, WalletKind, defaults};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Parser, Subcommand};

pub(crate) use self::team::*;
pub(crate) use self::{alerts::*, elsewhere::*, flags::*, groups::*, safe::*};

const EXAMPLES: &str = "\
Try it with play money:
  aegis-owner practice up &
  aegis-owner setup payer --network practice --wallet practice --policy payer.json --out payer.zip --fund \"100 USDC\"

In an incident:
  aegis-owner freeze --all
  aegis-owner revoke --all --withdraw

Exit status: 0 done, 1 failed, 2 wrong usage, 3 sent but not yet confirmed.";

/// Give an AI agent a smart account with limits that the chain enforces.
#[derive(Debug, Parser)]
#[command(
    name = "aegis-owner",
    version,
    after_help = EXAMPLES
)]
#[command(next_help_heading = "Options for every command")]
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
    /// direct: one transaction from the wallet, which a device can't put into words. For Nexus: no bundler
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
    /// Connect, list and try wallets
    #[command(subcommand)]
    Wallet(Wallet),
    /// Create an agent's account, fund it and save its handoff. Running it again resumes it
    Setup(Box<Setup>),
    /// A Safe as the owner
    #[command(subcommand)]
    Safe(Safe),
    /// Add your wallet's signature to an order that a Safe's co-signers pass round
    Cosign(Cosign),
    /// Show agents as the chain has them now
    Status {
        /// One agent. Without it, all
        name: Option<String>,
    },
    /// Send an agent more money or gas
    Fund {
        /// The agent's name
        name: String,
        /// For the account to spend, as in "100 USDC"
        #[arg(value_name = "AMOUNT")]
        amounts: Vec<String>,
        #[command(flatten)]
        funding: Funding,
    },
    /// Replace an agent's limits and renew its gas budget. Its handoff keeps working
    Limits {
        /// The agent's name
        name: String,
        /// The agent's limits
        #[arg(long, value_name = "FILE")]
        policy: PathBuf,
    },
    /// Move an agent's expiry, and renew its gas budget. Its handoff keeps working
    Renew {
        /// The agent's name
        name: String,
        /// A date, a time with its zone, or a span from now
        #[arg(long, value_name = "WHEN", default_value = defaults::RENEW_FOR)]
        until: String,
    },
    /// Give agents gas for about 50 payments. With --all, those that are low
    TopUp(Agents),
    /// Recipient lists that agents share
    #[command(subcommand)]
    Lists(Lists),
    /// Check that an agent can work, and say what mends it if not
    Doctor {
        /// The agent's name
        name: String,
        /// First import the agent's readiness report
        #[arg(long, value_name = "FILE")]
        report: Option<PathBuf>,
    },
    /// Delete a connected agent's handoffs from where they were saved
    DeleteHandoff {
        /// The agent's name
        name: String,
    },
    /// List or export agents' actions, your orders and reported denials, newest first
    Activity(Activity),
    /// Show what an agent spent on each UTC day
    Spending {
        /// The agent's name
        name: String,
        /// How many days to look back
        #[arg(long, value_name = "N", default_value_t = defaults::SPENDING_DAYS)]
        days: u16,
    },
    /// Serve agents' tools on 127.0.0.1 until stopped. Prints a line when ready
    Gateway {
        /// Remembered for next time, and for new handoffs [default: 17821]
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
        port: Option<u16>,
    },
    /// Give agents new keys and handoffs, and unfreeze them. For several, --out is a folder
    Rotate {
        /// The agents' names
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
    /// Move agents to the newest contracts, with their keys, money and history. For several, --out is a folder
    Upgrade {
        #[command(flatten)]
        agents: Agents,
        #[command(flatten)]
        handoff: Handoff,
    },
    /// Let limits rest, 48 hours later, on a protocol or price feed that the contracts don't know
    Trust {
        #[command(flatten)]
        of: OwnerOnNetwork,
        /// The limits that name it. Without it, those of the agents that are yet to be upgraded
        #[arg(long, value_name = "FILE")]
        policy: Option<PathBuf>,
    },
    /// Let frozen agents act again with the keys that they have
    Unfreeze {
        /// The agents' names
        #[arg(value_name = "NAME", required = true)]
        names: Vec<String>,
    },
    /// The key on this computer that relays orders, and can only freeze
    #[command(subcommand)]
    Guardian(Guardian),
    /// Sign and save another handoff for an agent
    Export {
        /// The agent's name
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
    /// Take back everything in agents' accounts, deposits included, or only an amount
    Withdraw {
        #[command(flatten)]
        agents: Agents,
        /// A token to take too, that neither the limits nor the network list; repeat it for more
        #[arg(long = "token", value_name = "ADDRESS")]
        tokens: Vec<String>,
        /// Take only this much from each, as in "50 USDC"
        #[arg(long, value_name = "AMOUNT", allow_hyphen_values = true, conflicts_with_all = ["all", "tokens"])]
        amount: Option<String>,
        /// Take it from the account that each had before its upgrade
        #[arg(long, conflicts_with_all = ["all", "amount"])]
        old_account: bool,
    },
    /// Make any call from a revoked agent's account, for what no withdrawal can bring home
    Execute(Execute),
    /// Who else may freeze your agents, or approve their holds up to an amount
    #[command(subcommand)]
    Members(Members),
    /// Move your agents to a new wallet, and name the address that may ask for that
    #[command(subcommand)]
    Owner(Ownership),
    /// Stop agents at once, with no review. Ours take no device; hosted ones and sessions are revoked, for good
    Freeze(Agents),
    /// Watch the agents that have tripwires, until stopped. Prints a line when ready, and one for each alert
    Watch {
        /// Where to post each alert as JSON. As -, it is read from standard input
        #[arg(long, value_name = "URL", env = "AEGIS_OWNER_WEBHOOK", hide_env_values = true)]
        webhook: Option<SecretString>,
        /// The time between looks
        #[arg(long, value_name = "SECONDS", default_value_t = defaults::LOOK_EVERY_SECONDS, value_parser = clap::value_parser!(u64).range(1..=30))]
        every: u64,
        /// Also tell of holds, denials, low gas and expiry, for every agent
        #[arg(long)]
        notices: bool,
    },
    /// Send alerts to your phone or a chat, while the app or `watch` runs
    #[command(subcommand)]
    Alerts(Alerts),
    /// Choose what happens when an agent behaves as a thief would
    Tripwires {
        /// The agent's name
        name: String,
        #[command(flatten)]
        choices: TripwireChoices,
    },
    /// Save what an agent moved and to whom, and when it was stopped, as text
    Report {
        /// The agent's name
        name: String,
        /// How many days to look back
        #[arg(long, value_name = "N", default_value_t = defaults::REPORT_DAYS)]
        days: u32,
        #[command(flatten)]
        file: OutputFile,
    },
    /// Save a page to print: how to stop every agent from any wallet app
    Card(OutputFile),
    /// Find an owner's agents from the chain alone
    Recover {
        /// As `network list` names it
        #[arg(long, value_name = "NAME")]
        network: String,
        /// The owner's address
        #[arg(long, value_name = "ADDRESS", required_unless_present = "wallet", conflicts_with = "wallet")]
        owner: Option<String>,
        /// Take the owner's address from this wallet, and connect it
        #[arg(long, value_name = "practice|ledger|trezor")]
        wallet: Option<WalletKind>,
        #[command(flatten)]
        account: WalletAccount,
    },
    /// List an agent that was made on another system, so that `status` and `freeze` cover it
    Add(Add),
    /// Agents of the hosted Aegis service. Not tried against the live service
    #[command(subcommand)]
    Hosted(Hosted),
    /// Smart Sessions on a Nexus account
    #[command(subcommand)]
    Nexus(Nexus),
    /// The policy file of ChainGPT's agent wallet
    #[command(subcommand)]
    Chaingpt(Chaingpt),
    /// Take an agent off the list. One of our own must be revoked and empty
    Remove {
        /// The agent's name
        name: String,
    },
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
        /// The agent's name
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
        /// The handoff
        #[arg(value_name = "FILE.zip")]
        file: PathBuf,
        /// The signer to expect. Without it, any owner known to this computer
        #[arg(long, value_name = "ADDRESS")]
        owner: Option<String>,
    },
    /// Save a file for a bug report: versions, networks, agents and errors, with no secret
    Support(OutputFile),
    /// Print a shell's completion script
    Completions {
        /// The shell to complete in
        shell: clap_complete::Shell,
    },
}

#[derive(Clone, Copy, Debug, clap::Args)]
pub(crate) struct TripwireChoices {
    /// When three quarters of a day's cap go within ten minutes
    #[arg(long, value_parser = response())]
    pub(crate) burst: Option<Response>,
    /// When the agent's key sends a transaction that isn't to its account
    #[arg(long, value_parser = response())]
    pub(crate) stray: Option<Response>,
    /// When it first pays an address that its limits don't name
    #[arg(long, value_parser = response())]
    pub(crate) new_payee: Option<Response>,
    /// When the gateway records five denials within ten minutes
    #[arg(long, value_parser = response())]
    pub(crate) denials: Option<Response>,
    /// For every tripwire that isn't named
    #[arg(long, value_parser = response())]
    pub(crate) all: Option<Response>,
}

fn response() -> impl TypedValueParser<Value = Response> {
    PossibleValuesParser::new(["off", "notify", "freeze"]).map(|name| match name.as_str() {
        "notify" => Response::Notify,
        "freeze" => Response::Freeze,
        _ => Response::Off,
    })
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn every_command_and_argument_has_help() {
        let mut commands = vec![super::Cli::command()];
        while let Some(command) = commands.pop() {
            assert!(command.get_about().is_some(), "{command}");
            for argument in command.get_arguments() {
                assert!(argument.get_help().is_some(), "{command}: {}", argument.get_id());
            }
            commands.extend(command.get_subcommands().cloned());
        }
    }
}
