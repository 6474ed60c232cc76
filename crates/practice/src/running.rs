//! The anvil process, by way of the keeper script that ties it to ours.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Stdio;

use aegis_store::lock::Lock;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, Command};

use crate::error::{Error, Result};
use crate::rough::Modules;
use crate::tools::Tools;
use crate::{CHAIN_FILE, CHAIN_ID};

/// A practice network that this process runs. Dropping it, or this process's end, also saves and stops it.
#[derive(Debug)]
#[must_use = "the network stops when this is dropped"]
pub struct Running {
    keeper: Child,
    /// The keeper runs until this closes. It is kept apart, because waiting for a child closes its input.
    lifeline: Option<ChildStdin>,
    folder: PathBuf,
    _only_one: Lock,
}

const LOG: &str = "anvil.log";

impl Running {
    /// Starts anvil with the chain saved in `folder`, if there is one, and returns the port that it listens on.
    pub(crate) async fn launch(
        tools: &Tools,
        folder: PathBuf,
        port: u16,
        rough: Option<Modules>,
        lock: Lock,
    ) -> Result<(Self, u16)> {
        let log = folder.join(LOG);
        let mut command = Command::new(&tools.node);
        command
            .args(["--input-type=module", "--eval", include_str!("keeper.mjs"), "--", CHAIN_FILE])
            .arg(port.to_string())
            .arg(rough.as_ref().map(Modules::entry).unwrap_or_default())
            .arg(&tools.anvil)
            .args(["--chain-id", &CHAIN_ID.to_string(), "--base-fee", "1000000"])
            // No well-known keys, no requests from web pages, and no history spilled into the home folder.
            .args(["--accounts", "0", "--no-cors", "--prune-history", "256", "--color", "never"])
            .current_dir(&folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(File::create(&log).map_err(Error::file(&log))?);
        // Out of the terminal's reach: Ctrl-C would end anvil before the chain is saved.
        #[cfg(unix)]
        command.process_group(0);
        #[cfg(windows)]
        {
            const CREATE_NO_WINDOW: u32 = 0x0800_0000;
            command.creation_flags(CREATE_NO_WINDOW);
        }
        let mut keeper = command.spawn().map_err(Error::launching("node"))?;

        let (lifeline, output) = (keeper.stdin.take(), keeper.stdout.take());
        let mut running = Self { keeper, lifeline, folder, _only_one: lock };
        if let Some(output) = output
            && let Ok(Some(line)) = BufReader::new(output).lines().next_line().await
            && let Ok(port) = line.parse()
        {
            return Ok((running, port));
        }
        running.lifeline = None;
        Err(running.exited().await)
    }

    /// Tells the keeper that the chain is whole, and so worth saving from now on.
    pub(crate) async fn keep(&mut self) -> Result<()> {
        if let Some(lifeline) = &mut self.lifeline
            && lifeline.write_all(b"\n").await.is_ok()
            && lifeline.flush().await.is_ok()
        {
            return Ok(());
        }
        Err(self.exited().await)
    }

    /// Saves the chain and stops it.
    pub async fn stop(mut self) -> Result<()> {
        self.lifeline = None;
        match self.keeper.wait().await {
            Ok(status) if status.success() => Ok(()),
            _ => Err(self.exited().await),
        }
    }

    /// Waits until the network ends by itself, and says why it did. Safe to cancel.
    pub async fn exited(&mut self) -> Error {
        let status =
            self.keeper.wait().await.map_or_else(|error| error.to_string(), |status| status.to_string());
        let log = fs::read_to_string(self.folder.join(LOG)).unwrap_or_default();
        let reason = log.lines().find(|line| line.to_lowercase().starts_with("error")).unwrap_or(&status);
        Error::Exited { reason: reason.to_owned(), folder: self.folder.clone() }
    }
}
