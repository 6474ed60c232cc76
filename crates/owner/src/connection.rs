//! An agent shows that it holds its key, by acting or by a signed report. Our copy is then one too many.

use std::path::{Path, PathBuf};

use aegis_codes::Code;
use aegis_handoff::{MAX_REPORT_BYTES, Readiness};
use aegis_store::private_file;
use alloy::primitives::Address;
use jiff::Timestamp;

use crate::Connection;
use crate::agent::Agent;
use crate::error::{Result, refuse};
use crate::inventory::{Inventory, SecretId};
use crate::keyring::Keyring;
use crate::networks::Networks;
use crate::part::part;
use crate::readings::Readings;
use crate::records::Records;

part! {
    Connections { records: Records, networks: Networks, inventory: Inventory, keyring: Keyring, readings: Readings }
}

impl Connections {
    pub(crate) async fn import_readiness(&self, agent: &str, report_file: &Path) -> Result<Connection> {
        let agent = self.records.own_agent(agent).await?;
        let report =
            Readiness::verify(&private_file::read(report_file, MAX_REPORT_BYTES)?, Timestamp::now())?;
        let link = self.networks.link_to(&agent).await?;
        let state = link.state(agent.account).await?;
        if (report.chain_id, report.account, report.permission_id)
            != (link.network.chain_id(), agent.account, state.permission_id)
        {
            let (account, chain) = (report.account, report.chain_id);
            return refuse(
                Code::OtherAccount,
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
            return refuse(Code::OtherSigner, message);
        }
        // It may have been rotated on another computer.
        if agent.signer != state.signer {
            let own_key = !self.inventory.has(SecretId::AgentKey(state.signer))?;
            self.records.journal().await?.note_signer(agent.id, state.signer, own_key).await?;
        }
        self.note_connected(&agent, report.signer).await?;
        self.readings.connection_of(&self.records.own_agent(&agent.name).await?).await
    }

    pub(crate) async fn delete_handoffs(&self, agent: &str) -> Result<Vec<PathBuf>> {
        let agent = self.records.own_agent(agent).await?;
        if agent.connected_at().is_none() {
            let message = format!(
                "{} hasn't shown that it holds its key, so it may still need its handoff.",
                agent.name
            );
            return refuse(Code::NotConnected, message);
        }
        let paths = self.readings.leftover_handoffs(&agent).await?;
        paths.iter().try_for_each(|path| private_file::remove(path))?;
        Ok(paths)
    }

    pub(crate) async fn connection_of(&self, agent: &str) -> Result<Connection> {
        self.readings.connection_of(&self.records.own_agent(agent).await?).await
    }

    /// It may be called again, and so finishes what a crash or an unfinished order put off.
    pub(crate) async fn note_connected(&self, agent: &Agent, key: Address) -> Result<()> {
        let journal = self.records.journal().await?;
        journal.note_proven_key(agent.id, key).await?;
        if agent.keep_key || !self.inventory.has(SecretId::AgentKey(key))? {
            return Ok(());
        }
        // An unfinished order may have yet to put the key in a handoff.
        if journal.open_orders().await?.iter().any(|order| order.agents.contains(&agent.id)) {
            return Ok(());
        }
        self.keyring.erase(SecretId::AgentKey(key))
    }
}
