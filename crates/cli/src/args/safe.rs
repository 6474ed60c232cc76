//! A Safe as the owner.

use std::path::PathBuf;

use aegis_owner_core::WalletKind;
use clap::{Args, Subcommand};

use super::WalletAccount;

#[derive(Debug, Subcommand)]
pub(crate) enum Safe {
    /// Show a Safe's co-signers, and whether it is enrolled
    Show(SafeOnNetwork),
    /// Let a Safe's co-signers give orders in words. That takes one transaction of the Safe's
    Enroll {
        #[command(flatten)]
        safe: SafeOnNetwork,
        /// The wallet of one of its co-signers
        #[arg(long, value_name = "practice|ledger|trezor")]
        wallet: WalletKind,
        #[command(flatten)]
        account: WalletAccount,
        /// End the enrolment instead
        #[arg(long)]
        undo: bool,
    },
    /// Take the signatures in a file that has been passed round, and go on with its order
    Finish {
        /// The order's file
        file: PathBuf,
    },
}

#[derive(Debug, Args)]
pub(crate) struct SafeOnNetwork {
    /// The Safe's address
    pub(crate) address: String,
    /// As `network list` names it
    #[arg(long, value_name = "NAME")]
    pub(crate) network: String,
}

#[derive(Debug, Args)]
pub(crate) struct Cosign {
    /// The order's file. The signature is added to it
    pub(crate) file: PathBuf,
    /// Your wallet. Without it, the co-signer's wallet that this computer knows
    #[arg(long, value_name = "practice|ledger|trezor")]
    pub(crate) wallet: Option<WalletKind>,
    /// The account's derivation path [default: m/44'/60'/0'/0/0]
    #[arg(long, requires = "wallet")]
    pub(crate) path: Option<String>,
    /// Refuse an order for any other network
    #[arg(long, value_name = "NAME")]
    pub(crate) network: Option<String>,
}
