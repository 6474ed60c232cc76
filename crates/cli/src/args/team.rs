//! Members, a change of owner, and the owner's own call.

use clap::{Args, Subcommand};

use super::OwnerOnNetwork;

#[derive(Debug, Subcommand)]
pub(crate) enum Members {
    /// Show who may freeze or approve, the recovery address, and any change of owner
    List(WhichTeams),
    /// Let someone freeze your agents, approve their holds up to an amount, or both
    #[command(group = clap::ArgGroup::new("power").required(true).multiple(true))]
    Add {
        /// The member's address
        address: String,
        /// They may freeze every agent
        #[arg(long, group = "power")]
        freeze: bool,
        /// They may approve holds of up to this much each, as in "200 USDC"
        #[arg(long, value_name = "AMOUNT", allow_hyphen_values = true, group = "power", requires = "daily")]
        approve: Option<String>,
        /// And of up to this much in a UTC day, over all your agents
        #[arg(long, value_name = "AMOUNT", allow_hyphen_values = true, requires = "approve")]
        daily: Option<String>,
        #[command(flatten)]
        of: OwnerOnNetwork,
    },
    /// End every power of a member's, and their unused approvals
    Remove {
        /// The member's address
        address: String,
        #[command(flatten)]
        of: OwnerOnNetwork,
    },
    /// As a member, freeze every agent of the owner's with your own wallet
    #[command(mut_arg("wallet", |arg| arg.help("The member's wallet")))]
    Freeze(ForOwner),
}

#[derive(Debug, Subcommand)]
pub(crate) enum Ownership {
    /// Name a new owner for all your agents on a network. They can take over after 2 days
    #[command(mut_arg("wallet", |arg| arg.help("The owner's wallet, or with --owner the recovery address's")))]
    Change {
        /// The new owner's address
        address: String,
        /// Ask as the recovery address of this owner. That takes 14 days
        #[arg(long, value_name = "ADDRESS")]
        owner: Option<String>,
        #[command(flatten)]
        of: OwnerOnNetwork,
    },
    /// As the new owner, accept. Once the delay is over, this also takes the agents over
    #[command(mut_arg("wallet", |arg| arg.help("The new owner's wallet")))]
    Accept(ForOwner),
    /// Veto a change of owner, whoever asked for it
    Cancel(OwnerOnNetwork),
    /// Name the address that may ask for a new owner, should you lose your wallet
    Recovery {
        /// The recovery address
        #[arg(required_unless_present = "remove", conflicts_with = "remove")]
        address: Option<String>,
        /// Have none
        #[arg(long)]
        remove: bool,
        #[command(flatten)]
        of: OwnerOnNetwork,
    },
}

#[derive(Debug, Args)]
pub(crate) struct WhichTeams {
    /// Only on this network
    #[arg(long, value_name = "NAME")]
    pub(crate) network: Option<String>,
    /// This owner's, even if this computer lists none of their agents
    #[arg(long, value_name = "ADDRESS", requires = "network")]
    pub(crate) owner: Option<String>,
}

#[derive(Debug, Args)]
pub(crate) struct ForOwner {
    /// The agents' present owner. Without it, the one other owner that this computer lists
    #[arg(long, value_name = "ADDRESS")]
    pub(crate) owner: Option<String>,
    #[command(flatten)]
    pub(crate) signer: OwnerOnNetwork,
}

#[derive(Debug, Args)]
pub(crate) struct Execute {
    /// A revoked agent's name
    pub(crate) name: String,
    /// The address that its account calls
    #[arg(long, value_name = "ADDRESS")]
    pub(crate) to: String,
    /// The call's data, up to 4,096 bytes
    #[arg(long, value_name = "0x…", required_unless_present = "value")]
    pub(crate) data: Option<String>,
    /// How much of the network's coin the account sends with it
    #[arg(long, value_name = "AMOUNT", allow_hyphen_values = true)]
    pub(crate) value: Option<String>,
}
