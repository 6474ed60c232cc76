//! The command line.

use std::path::PathBuf;

use aegis_codes::Code;
use clap::{Args, Parser, Subcommand};

use crate::error::{Result, refuse};
use crate::install::Install;
use crate::limits::Recent;
use crate::pay::{Pay, Payment};
use crate::trade::{Lend, Swap};
use crate::x402::Fetch;

/// Spends from the smart account that your owner gave you, within its limits
#[derive(Debug, Parser)]
#[command(version)]
pub(crate) struct Cli {
    /// Where handoffs and the journal are kept
    #[arg(long, global = true, value_name = "DIR", env = "AEGIS_AGENT_DATA_DIR")]
    pub(crate) data_dir: Option<PathBuf>,
    /// Use this handoff, without installing it
    #[arg(long, global = true, value_name = "FILE.zip", conflicts_with = "agent")]
    pub(crate) handoff: Option<PathBuf>,
    /// Which of several installed agents, by name or id
    #[arg(long, global = true, value_name = "NAME")]
    pub(crate) agent: Option<String>,
    /// Print one JSON document
    #[arg(long, global = true)]
    pub(crate) json: bool,
    /// Let fetch reach this computer and private networks
    #[arg(long, global = true)]
    pub(crate) allow_private: bool,
    /// How long to wait before answering "pending"
    #[arg(long, global = true, value_name = "SECONDS", default_value_t = 45, value_parser = clap::value_parser!(u64).range(1..=86_400))]
    pub(crate) wait: u64,
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Check a handoff against the chain, and keep it
    Install(Install),
    /// What you may spend, what is left, and whom you may pay
    Limits,
    /// Say whether a payment would pass, and send nothing
    Check(Payments),
    /// Pay, and wait for the receipt
    Pay(Payments),
    /// Request a URL, and pay its price if it answers 402
    Fetch(Fetch),
    /// Swap one asset for another
    Swap(Swap),
    /// Lend an asset, or take it back
    Lend(Lend),
    /// Your latest actions
    History(Recent),
    /// Say whether the owner has approved a held action
    Hold { id: String },
    /// Stop your own spending. Only the owner can undo it
    Freeze,
    /// Serve these commands as MCP tools, over standard input and output
    Mcp {
        /// Install --handoff, and go on with the copy once the file is gone
        #[arg(long)]
        keep: bool,
    },
}

#[derive(Args, Debug)]
pub(crate) struct Payments {
    /// An address or a payee's name, and an amount such as "4.25 USDC". More pairs make a batch, paid all or none
    #[arg(required = true, num_args = 2.., value_names = ["TO", "AMOUNT"])]
    pairs: Vec<String>,
    /// What it is for. The owner sees it. In a batch, give one for all or one for each
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    memo: Vec<String>,
    /// Such as the invoice's number. A command that repeats it never pays again
    #[arg(long)]
    key: Option<String>,
}

impl Payments {
    pub(crate) fn read(self) -> Result<Pay> {
        let (pairs, []) = self.pairs.as_chunks::<2>() else {
            return refuse(
                Code::Usage,
                "Give a payee and an amount for each payment, with the amount in quotes: \"4.25 USDC\".",
            );
        };
        if self.memo.len() > 1 && self.memo.len() != pairs.len() {
            return refuse(Code::Usage, "Give one --memo, or one for each payment.");
        }
        let payment = |(index, [to, amount]): (usize, &[String; 2])| Payment {
            to: to.clone(),
            amount: amount.clone(),
            memo: self.memo.get(index).or(self.memo.first()).cloned(),
        };
        let batch = pairs.iter().enumerate().map(payment).collect();
        Ok(Pay { batch, idempotency_key: self.key, ..Pay::default() })
    }
}
