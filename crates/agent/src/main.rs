//! `aegis-agent`: an agent pays from its account in one command, or one MCP tool call.

mod act;
mod agent;
mod args;
mod clients;
mod error;
mod facts;
mod files;
mod freeze;
mod gateway;
mod home;
mod install;
mod journal;
mod limits;
mod mcp;
mod outcome;
mod owner;
mod pay;
mod run;
mod send;
mod text;
mod trade;
mod x402;

use std::io::{Write, stderr, stdout};
use std::time::Duration;

use aegis_codes::Code;
use aegis_policy::without_secret;
use clap::Parser;
use serde::Serialize;

use self::args::{Cli, Command};
use self::error::{Error, Result};
use self::home::Home;
use self::outcome::Status;
use self::run::{Reply, Request, Settings};

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let (json, ended) = match Cli::try_parse() {
        Ok(cli) => (cli.json, Box::pin(run(cli)).await),
        Err(error) if !error.use_stderr() => error.exit(),
        Err(error) => (std::env::args_os().any(|argument| argument == "--json"), Err(wrong_usage(&error))),
    };
    let status = ended.unwrap_or_else(|error| {
        let status = if error.is(Code::Usage) { 2 } else { 1 };
        let message = format!("Error: {}", error.message);
        let _ = if json { print(true, &Reply::failure(error), "") } else { writeln!(stderr(), "{message}") };
        status
    });
    // Returning would wait for a read of standard input.
    std::process::exit(status)
}

/// Gives the exit status.
async fn run(cli: Cli) -> Result<i32> {
    let mut settings = Settings {
        home: Home::open(cli.data_dir)?,
        handoff: cli.handoff,
        agent: cli.agent,
        allows_private: cli.allow_private,
        patience: Duration::from_secs(cli.wait),
    };
    let request = match cli.command {
        Command::Install(install) => {
            let installed = settings.install(&install).await?;
            let _ = print(cli.json, &installed, &text::installed(&installed));
            return Ok(0);
        }
        Command::Mcp { keep } => {
            if let Some(file) = settings.handoff.clone().filter(|_| keep) {
                settings.keep_handoff(&file)?;
            }
            return mcp::serve(settings).await.map(|()| 0);
        }
        Command::Limits => Request::Limits,
        Command::Check(payments) => Request::Check(payments.read()?),
        Command::Pay(payments) => Request::Pay(payments.read()?),
        Command::Fetch(fetch) => Request::Fetch(fetch),
        Command::Swap(swap) => Request::Swap(swap),
        Command::Lend(lend) => Request::Lend(lend),
        Command::History(recent) => Request::History(recent),
        Command::Hold { id } => Request::Hold(id),
        Command::Freeze => Request::Freeze,
    };
    let reply = settings.run(request).await;
    let status = match reply.status() {
        Status::Done | Status::Allowed => 0,
        Status::Denied | Status::Failed | Status::Unknown => 1,
        Status::Pending | Status::Held => 3,
    };
    // A closed pipe must not turn a payment that was made into a failure.
    let _ = match (status, cli.json) {
        (1, false) => writeln!(stderr(), "{}", text::reply(&reply)),
        _ => print(cli.json, &reply, &text::reply(&reply)),
    };
    Ok(status)
}

fn print(json: bool, value: &impl Serialize, text: &str) -> std::io::Result<()> {
    if json { writeln!(stdout(), "{}", serde_json::json!(value)) } else { writeln!(stdout(), "{text}") }
}

/// clap repeats what it didn't understand, and that may be a key.
fn wrong_usage(error: &clap::Error) -> Error {
    let lines: Vec<_> = error.render().to_string().lines().map(without_secret).collect();
    Error::new(Code::Usage, lines.join("\n").trim_start_matches("error: ").trim_end())
}
