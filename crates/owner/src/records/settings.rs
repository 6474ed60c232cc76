//! The owner's choices that the journal keeps.

use aegis_handoff::DEFAULT_GATEWAY_PORT;
use aegis_policy::Policy;

use super::Records;
use crate::error::Result;

const GATEWAY_PORT: &str = "gateway port";
const GATEWAY_ENABLED: &str = "gateway enabled";
/// Set once an agent has had "ask me first". It counts only while the owner hasn't touched the switch.
const GATEWAY_NEEDED: &str = "gateway needed";

impl Records {
    pub(crate) async fn update_checks(&self, enabled: Option<bool>) -> Result<bool> {
        const SETTING: &str = "update checks";
        let journal = self.journal().await?;
        if let Some(enabled) = enabled {
            journal.set_setting(SETTING, enabled).await?;
        }
        Ok(journal.setting(SETTING).await?.unwrap_or(true))
    }

    pub(crate) async fn is_first_time(&self, occasion: &str) -> Result<bool> {
        let (journal, setting) = (self.journal().await?, format!("once: {occasion}"));
        let is_first = journal.setting::<bool>(&setting).await?.is_none();
        if is_first {
            journal.set_setting(&setting, true).await?;
        }
        Ok(is_first)
    }

    pub(crate) async fn note_need_of_gateway(&self) {
        let Ok(journal) = self.journal().await else { return };
        if let Ok(None) = journal.setting::<bool>(GATEWAY_NEEDED).await {
            // The next read of the agents tries again.
            let _ = journal.set_setting(GATEWAY_NEEDED, true).await;
        }
    }

    pub(crate) async fn gateway_port(&self) -> Result<u16> {
        Ok(self.journal().await?.setting(GATEWAY_PORT).await?.unwrap_or(DEFAULT_GATEWAY_PORT))
    }

    pub(crate) async fn gateway_url(&self) -> Result<String> {
        Ok(format!("http://127.0.0.1:{}", self.gateway_port().await?))
    }

    pub(crate) async fn set_gateway_port(&self, port: u16) -> Result<()> {
        Ok(self.journal().await?.set_setting(GATEWAY_PORT, port).await?)
    }

    /// `enabled` sets the switch first.
    pub(crate) async fn gateway_is_on(&self, enabled: Option<bool>) -> Result<bool> {
        let journal = self.journal().await?;
        if let Some(enabled) = enabled {
            journal.set_setting(GATEWAY_ENABLED, enabled).await?;
        }
        let chosen = journal.setting(GATEWAY_ENABLED).await?;
        Ok(chosen.or(journal.setting(GATEWAY_NEEDED).await?).unwrap_or(false))
    }
}

/// Without the gateway, an agent that must ask first has no way to.
pub(crate) fn needs_gateway(policy: &Policy) -> bool {
    policy.assets.iter().any(|limits| limits.can_leave() && limits.ask_from.is_some())
}
