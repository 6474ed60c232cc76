//! Connecting an MCP client on this computer to an agent, by the `aegis-agent` that is installed beside the app.

use std::env::consts::EXE_SUFFIX;
use std::path::PathBuf;

use aegis_owner_core::{Code, Error};
use serde::Deserialize;
use serde_json::Value;
use tauri::State;
use tokio::process::Command;
use ts_rs::TS;

use crate::Shell;

#[derive(Clone, Copy, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub(crate) enum McpClient {
    ClaudeDesktop,
    ClaudeCode,
    Cursor,
    Codex,
}

crate::bridge::shell_commands!(
    /// `handoff` is one that was saved since the app started.
    async fn connect_client(
        shell: State<'_, Shell>,
        handoff: PathBuf,
        client: McpClient,
    ) -> Result<(), Error> {
        shell.destinations.check_saved(&handoff)?;
        let owner = shell.owner().await?;
        owner.verify_handoff(&handoff, None).await?;
        let client = match client {
            McpClient::ClaudeDesktop => "claude-desktop",
            McpClient::ClaudeCode => "claude-code",
            McpClient::Cursor => "cursor",
            McpClient::Codex => "codex",
        };
        let missing =
            || Error::of(Code::AgentToolMissing, "aegis-agent isn't beside this app. Install the app again.");
        let program = tauri::utils::platform::current_exe().map_err(|_| missing())?;
        let mut command = Command::new(program.with_file_name(format!("aegis-agent{EXE_SUFFIX}")));
        command.args(["--json", "install", "--client", client, "--"]).arg(&handoff);
        #[cfg(windows)]
        command.creation_flags(NO_CONSOLE);
        let output = command.output().await.map_err(|_| missing())?;
        if output.status.success() {
            // Memos, holds and relays all come through it.
            return owner.switch_gateway(Some(true)).await.map(drop);
        }
        let reply: Value = serde_json::from_slice(&output.stdout).map_err(|_| missing())?;
        let said = |field| reply.pointer(field).and_then(Value::as_str).ok_or_else(missing);
        Err(Error::new(said("/error/code")?, said("/error/message")?))
    }
);

#[cfg(windows)]
const NO_CONSOLE: u32 = 0x0800_0000;
