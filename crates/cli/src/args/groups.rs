//! Commands that have commands of their own.

use std::path::PathBuf;

use aegis_owner_core::WalletKind;
use clap::Subcommand;

use super::{NetworkUrls, OutputFile, OwnerOnNetwork, WalletAccount};

#[derive(Debug, Subcommand)]
pub(crate) enum Practice {
    /// Run until stopped. Prints one line of JSON when ready
    Up {
        /// Remembered for next time
        #[arg(long, value_name = "N")]
        port: Option<u16>,
        /// Answer as a public RPC does: throttled, a block behind, pruned, and with dearer gas
        #[arg(long)]
        rough: bool,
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
    Check {
        /// The network's name
        name: String,
    },
}

#[derive(Debug, Subcommand)]
pub(crate) enum Wallet {
    /// List accounts on the Ledger Live, BIP-44 and legacy paths, with their balances
    Accounts {
        /// The kind of wallet
        #[arg(value_name = "ledger|trezor")]
        kind: WalletKind,
        /// As `network list` names it
        #[arg(long, value_name = "NAME")]
        network: String,
        /// Five accounts of each scheme a page, from 0
        #[arg(long, value_name = "N", default_value_t = 0)]
        page: u16,
    },
    /// Connect an owner's wallet to this computer. The device shows the address
    Add {
        /// The kind of wallet
        #[arg(value_name = "practice|ledger|trezor")]
        kind: WalletKind,
        #[command(flatten)]
        account: WalletAccount,
    },
    /// List the owners known to this computer
    List,
    /// Show the address and sign a harmless message. No money moves
    Test {
        /// The kind of wallet
        #[arg(value_name = "ledger|trezor")]
        kind: WalletKind,
        #[command(flatten)]
        account: WalletAccount,
    },
}

#[derive(Debug, Subcommand)]
pub(crate) enum Holds {
    /// List the actions that wait
    List,
    /// File an agent's aegis.action-request.v1
    Add {
        /// The request
        file: PathBuf,
    },
    /// Let the action through once, within a day
    Approve {
        /// As `holds list` shows it
        id: String,
        /// Approve as a member, with this wallet
        #[arg(long, value_name = "ledger|trezor")]
        wallet: Option<WalletKind>,
        /// That wallet's derivation path [default: m/44'/60'/0'/0/0]
        #[arg(long, requires = "wallet")]
        path: Option<String>,
    },
    /// Drop it from the list. The account goes on denying it
    Reject {
        /// As `holds list` shows it
        id: String,
    },
}

#[derive(Debug, Subcommand)]
pub(crate) enum Policy {
    /// Say in words what it allows, and what to beware of
    Check {
        /// The policy file
        file: PathBuf,
        /// As `network list` names it
        #[arg(long, value_name = "NAME")]
        network: String,
    },
}

#[derive(Debug, Subcommand)]
pub(crate) enum Guardian {
    /// Show its address and gas on each network that has agents
    Status {
        /// One network. Without it, all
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
        /// The guardian's address
        address: String,
        #[command(flatten)]
        of: OwnerOnNetwork,
    },
    /// Make a new key, in place of one that may be stolen
    Replace,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Labels {
    /// Give an agent another name
    Rename {
        /// The agent's name
        name: String,
        /// Its new name
        new_name: String,
    },
    /// Keep a note on an agent
    Note {
        /// The agent's name
        name: String,
        /// Any text. It isn't encrypted
        note: String,
    },
    /// List the address book
    Contacts,
    /// Label an address, or with no label take it out of the book
    Contact {
        /// The address
        address: String,
        /// What to call it
        label: Option<String>,
    },
    /// Save them all to a file, which holds no secret
    Export(OutputFile),
    /// Read them back, after `recover`
    Restore {
        /// What `labels export` saved
        file: PathBuf,
    },
}

#[derive(Debug, Subcommand)]
pub(crate) enum Lists {
    /// Show each list, and the agents that follow it
    List,
    /// Make or change a list, and give its agents those recipients: one order for each network
    Set {
        /// The list's name
        name: String,
        /// The whole list. Without it or --file, the addresses stay
        #[arg(value_name = "ADDRESS")]
        addresses: Vec<String>,
        /// Take the addresses from a text or CSV file
        #[arg(long, value_name = "FILE", conflicts_with = "addresses")]
        file: Option<PathBuf>,
        /// An agent that follows it; repeat it to name them all. Without it, they stay
        #[arg(long = "agent", value_name = "NAME")]
        agents: Vec<String>,
    },
    /// Forget a list. Its agents keep their recipients
    Remove {
        /// The list's name
        name: String,
    },
}
