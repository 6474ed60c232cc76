//! `aegis-owner`: everything that the window does, for scripts and for an incident over SSH.

mod alerts;
mod args;
mod care;
mod commands;
mod elsewhere;
mod incident;
mod orders;
mod report;
mod safe;
mod stop;
mod team;
mod terminal;
mod text;

use std::iter::successors;
use std::sync::Arc;
use std::time::Duration;

use aegis_owner_core::{Code, Error, Owner, Session, follow_waits, looks_secret};
use clap::{CommandFactory, FromArgMatches};

use self::args::{Cli, Command};
use self::commands::Context;
use self::report::{Report, Status};
use self::terminal::Terminal;

#[tokio::main]
async fn main() {
    let (cli, task) = parse().unwrap_or_else(|error| exit(wrong_usage(&error)));
    let json = cli.json;
    let report = run(cli, &task).await.unwrap_or_else(|error| Report::failure(&error));
    report.print(json);
    // Returning would wait for a prompt that nobody is going to answer.
    exit(report.status as i32);
}

fn exit(status: i32) -> ! {
    aegis_log::finish(status);
    std::process::exit(status)
}

/// With the command's name, as in "network add".
fn parse() -> Result<(Cli, String), clap::Error> {
    let matches = Cli::command().try_get_matches()?;
    let names: Vec<_> =
        successors(matches.subcommand(), |(_, inner)| inner.subcommand()).map(|(name, _)| name).collect();
    Ok((Cli::from_arg_matches(&matches)?, names.join(" ")))
}

async fn run(cli: Cli, task: &str) -> Result<Report, Error> {
    // A shell may ask at every start, and that shouldn't create a data folder.
    if let Command::Completions { shell } = cli.command {
        return Ok(commands::completions(shell));
    }
    aegis_log::start(cli.data_dir.clone(), env!("CARGO_PKG_NAME"), task);
    let session = Session::new(Arc::new(Terminal)).with_patience(Duration::from_secs(cli.wait));
    let context = Context {
        owner: Owner::open(cli.data_dir).await?.sharing_reads(),
        session: session.clone(),
        yes: cli.yes,
        json: cli.json,
        signing: cli.signing,
    };
    tokio::spawn(async move {
        terminal::interrupted().await;
        session.cancel();
        terminal::interrupted().await;
        exit(Status::Failed as i32);
    });
    tokio::spawn(follow_waits(|wait| wait.into_iter().for_each(terminal::say)));
    Box::pin(context.run(cli.command)).await
}

fn wrong_usage(error: &clap::Error) -> i32 {
    if !error.use_stderr() {
        error.exit();
    }
    // clap repeats what it didn't understand, and that may be a key or a URL with a credential.
    let arguments: Vec<_> =
        std::env::args_os().skip(1).map(|argument| argument.to_string_lossy().into_owned()).collect();
    let values = arguments
        .iter()
        .flat_map(|argument| argument.splitn(2, '=').last().into_iter().chain([argument.as_str()]));
    let private = values.filter(|value| looks_secret(value) || value.contains("://"));
    let message = private.fold(error.render().to_string(), |message, value| message.replace(value, "…"));
    let message = message.trim_start_matches("error: ").trim_end();
    Report::failure(&Error::of(Code::Usage, message))
        .print(arguments.iter().any(|argument| argument == "--json"));
    Status::WrongUsage as i32
}
