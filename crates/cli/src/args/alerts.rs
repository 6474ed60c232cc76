//! `alerts`. A topic, a token or a webhook's URL is a secret, so none is taken as an argument.

use aegis_owner_core::SecretString;
use clap::{Args, Subcommand};

#[derive(Debug, Subcommand)]
pub(crate) enum Alerts {
    /// Add a channel
    #[command(subcommand)]
    Add(AlertChannel),
    /// List the channels, with what waits for each and why
    List,
    /// Send a test message now
    Test {
        /// As `alerts list` shows it. Without one, every channel
        name: Option<String>,
    },
    /// Remove a channel. Its Stop buttons stop working
    Remove {
        /// As `alerts list` shows it
        name: String,
    },
}

#[derive(Debug, Subcommand)]
pub(crate) enum AlertChannel {
    /// The ntfy app, with a Stop button. Makes a topic, and shows it once
    Ntfy {
        /// Read a topic of your own from standard input instead
        #[arg(value_name = "-")]
        topic: Option<SecretString>,
        /// A server other than ntfy.sh. As -, it is read from standard input, before any topic
        #[arg(long, value_name = "URL")]
        server: Option<SecretString>,
    },
    /// A bot of your own, with a Stop button. Write to the bot first. Reads its token from standard input
    Telegram {
        #[command(flatten)]
        token: FromInput,
        /// A Bot API server other than Telegram's. As -, it is read from standard input, before the token
        #[arg(long, value_name = "URL")]
        api: Option<SecretString>,
    },
    /// A Slack incoming webhook. Reads its URL from standard input
    Slack(FromInput),
    /// A Discord webhook. Reads its URL from standard input
    Discord(FromInput),
    /// Any URL that takes JSON. Reads it from standard input
    Webhook(FromInput),
}

#[derive(Debug, Args)]
pub(crate) struct FromInput {
    /// Stands for standard input, and may be left out
    #[arg(value_name = "-")]
    pub(crate) dash: Option<SecretString>,
}
