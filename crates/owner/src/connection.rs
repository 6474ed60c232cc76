//! An agent shows that it holds its key, by acting or by a signed report. Our copy is then one too many.

use std::path::{Path, PathBuf};

use aegis_handoff::{MAX_REPORT_BYTES, MAX_ZIP_BYTES, Readiness};
use aegis_store::journal::AgentRecord;
use aegis_store::private_file;
use alloy::primitives::Address;
use jiff::Timestamp;

use crate::error::{Result, refuse};
use crate::gateway::tunnel_command;
use crate::vault::SecretId;
use crate::{Connection, Owner};

impl Owner {
    /// Looks on the chain for the agent's first action.
    pub async fn connection(&self, agent: &str) -> Result<Connection> {
        self.catch_up(Some(agent), false).await?;
        self.connection_of(&self.agent(agent).await?).await
    }

    /// Takes an `aegis.readiness-attestation.v1` that is fresh, and signed by the key that the account has now.
    pub async fn import_readiness(&self, agent: &str, report_file: &Path) -> Result<Connection> {
        let agent = self.agent(agent).await?;
        let report =
            Readiness::verify(&private_file::read(report_file, MAX_REPORT_BYTES)?, Timestamp::now())?;
        let link = self.link(&agent.network).await?;
        let state = link.state(agent.account).await?;
        if (report.chain_id, report.account, report.permission_id)
            != (link.network.chain_id(), agent.account, state.permission_id)
        {
            let (account, chain) = (report.account, report.chain_id);
            return refuse(
                "other_account",
                format!(
                    "This report is about {account} on chain {chain}, not the permission of {}.",
                    agent.name
                ),
            );
        }
        if report.signer != state.signer {
            let message = format!(
                "This report is signed by {}, but the key of {} is {}.",
                report.signer, agent.name, state.signer
            );
            return refuse("other_signer", message);
        }
        // It may have been rotated on another computer.
        if agent.signer != state.signer {
            let own_key = !self.has_secret(SecretId::AgentKey(state.signer))?;
            self.journal().await?.note_signer(agent.id, state.signer, own_key).await?;
        }
        self.note_connected(&agent, report.signer).await?;
        self.connection_of(&self.agent(&agent.name).await?).await
    }

    /// Deletes the agent's handoffs from where they were saved, and returns their paths. Any other file stays.
    pub async fn delete_handoffs(&self, agent: &str) -> Result<Vec<PathBuf>> {
        let agent = self.agent(agent).await?;
        if agent.connected_at().is_none() {
            let message = format!(
                "{} hasn't shown that it holds its key, so it may still need its handoff.",
                agent.name
            );
            return refuse("not_connected", message);
        }
        let paths = self.leftover_handoffs(&agent).await?;
        paths.iter().try_for_each(|path| private_file::remove(path))?;
        Ok(paths)
    }

    /// It may be called again, and so finishes what a crash or an unfinished order put off.
    pub(crate) async fn note_connected(&self, agent: &AgentRecord, key: Address) -> Result<()> {
        let journal = self.journal().await?;
        journal.note_proven_key(agent.id, key).await?;
        if agent.keep_key || !self.has_secret(SecretId::AgentKey(key))? {
            return Ok(());
        }
        // An unfinished order may have yet to put the key in a handoff.
        if journal.open_orders().await?.iter().any(|order| order.agents.contains(&agent.id)) {
            return Ok(());
        }
        self.erase_secret(SecretId::AgentKey(key))
    }

    pub(crate) async fn connection_of(&self, agent: &AgentRecord) -> Result<Connection> {
        let since = agent.connected_at();
        let leftovers = if since.is_some() { self.leftover_handoffs(agent).await? } else { Vec::new() };
        Ok(Connection {
            since: since.map(|at| at.to_string()),
            key_held: self.has_secret(SecretId::AgentKey(agent.signer))?,
            leftover_handoffs: leftovers.iter().map(|path| path.to_string_lossy().into()).collect(),
            tunnel: if agent.on_server {
                tunnel_command(&agent.gateway_url, self.gateway_port().await?)
            } else {
                None
            },
        })
    }

    async fn leftover_handoffs(&self, agent: &AgentRecord) -> Result<Vec<PathBuf>> {
        let mut paths = self.journal().await?.handoff_paths(agent.id).await?;
        paths.retain(|path| {
            let zip = private_file::read(path, MAX_ZIP_BYTES);
            zip.is_ok_and(|zip| {
                aegis_handoff::verify(&zip).is_ok_and(|handoff| handoff.agent.uuid == agent.id)
            })
        });
        Ok(paths)
    }
}
