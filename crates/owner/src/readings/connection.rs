//! Whether an agent has shown that it holds its key, and what of its handoff is still here.

use std::path::PathBuf;

use aegis_handoff::MAX_ZIP_BYTES;
use aegis_store::private_file;

use super::Readings;
use crate::Connection;
use crate::agent::Agent;
use crate::error::Result;
use crate::inventory::SecretId;

impl Readings {
    pub(crate) async fn connection_of(&self, agent: &Agent) -> Result<Connection> {
        let since = agent.connected_at();
        let leftovers = if since.is_some() { self.leftover_handoffs(agent).await? } else { Vec::new() };
        Ok(Connection {
            since: since.map(|at| at.to_string()),
            key_held: self.inventory.has(SecretId::AgentKey(agent.signer))?,
            leftover_handoffs: leftovers.iter().map(|path| path.to_string_lossy().into()).collect(),
            tunnel: if agent.on_server {
                tunnel_command(&agent.gateway_url, self.records.gateway_port().await?)
            } else {
                None
            },
        })
    }

    pub(crate) async fn leftover_handoffs(&self, agent: &Agent) -> Result<Vec<PathBuf>> {
        let mut paths = self.records.journal().await?.handoff_paths(agent.id).await?;
        paths.retain(|path| {
            let zip = private_file::read(path, MAX_ZIP_BYTES);
            zip.is_ok_and(|zip| {
                aegis_handoff::verify(&zip).is_ok_and(|handoff| handoff.agent.uuid == agent.id)
            })
        });
        Ok(paths)
    }
}

/// `None` unless the agent's handoff names a port on its own machine.
fn tunnel_command(handoff_url: &str, our_port: u16) -> Option<String> {
    let port: u16 = handoff_url.strip_prefix("http://127.0.0.1:")?.trim_end_matches('/').parse().ok()?;
    Some(format!("ssh -N -o ExitOnForwardFailure=yes -R 127.0.0.1:{port}:127.0.0.1:{our_port} USER@SERVER"))
}
