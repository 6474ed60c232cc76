//! The API that agents call: switching it on, and reaching it from a server.

mod budget;
mod desk;
mod reads;
mod replies;

use aegis_gateway::Gateway;
use aegis_handoff::DEFAULT_GATEWAY_PORT;
use aegis_policy::Policy;

use self::desk::FrontDesk;
use crate::error::{Error, Result};
use crate::{GatewayView, Owner};

const PORT: &str = "gateway port";
const ENABLED: &str = "gateway enabled";
/// Set once an agent has had "ask me first". It counts only while the owner hasn't touched the switch.
const NEEDED: &str = "gateway needed";

impl Owner {
    /// Serves in the background until it is stopped, and returns the URL. A port that is given is remembered,
    /// and later handoffs name it.
    pub async fn start_gateway(&self, port: Option<u16>) -> Result<String> {
        let mut running = self.gateway.lock().await;
        if running.is_none() {
            let port = port.unwrap_or(self.gateway_port().await?);
            // With a connection of its own to the journal, an agent's requests never queue ahead of the owner's.
            let mut clerk = Self::open(Some(self.dir.path().to_owned())).await?.sharing_reads();
            if self.looks.are_shared {
                clerk.looks = self.looks.clone();
            }
            let desk = FrontDesk::new(clerk);
            *running = Some(Gateway::start(port, desk).await.map_err(|cause| {
                let message = format!(
                    "The gateway can't listen on 127.0.0.1:{port} ({cause}). Is another one running?"
                );
                Error::new("gateway_port_taken", message)
            })?);
            self.journal().await?.set_setting(PORT, port).await?;
        }
        self.gateway_url().await
    }

    /// Runs the gateway if it is switched on, and not otherwise. `enabled` sets that switch. Until the owner has
    /// set it, it is on once an agent has "ask me first".
    pub async fn switch_gateway(&self, enabled: Option<bool>) -> Result<GatewayView> {
        let journal = self.journal().await?;
        if let Some(enabled) = enabled {
            journal.set_setting(ENABLED, enabled).await?;
        }
        let chosen = journal.setting(ENABLED).await?;
        let (enabled, mut problem) = (chosen.or(journal.setting(NEEDED).await?).unwrap_or(false), None);
        if enabled {
            problem = self.start_gateway(None).await.err().map(|error| error.message);
        } else if let Some(gateway) = self.gateway.lock().await.take() {
            gateway.stop().await;
        }
        Ok(GatewayView { enabled, url: self.gateway_url().await?, problem })
    }

    pub(crate) async fn note_need_of_gateway(&self) {
        let Ok(journal) = self.journal().await else { return };
        if let Ok(None) = journal.setting::<bool>(NEEDED).await {
            // The next read of the agents tries again.
            let _ = journal.set_setting(NEEDED, true).await;
        }
    }

    pub(crate) async fn gateway_port(&self) -> Result<u16> {
        Ok(self.journal().await?.setting(PORT).await?.unwrap_or(DEFAULT_GATEWAY_PORT))
    }

    pub(crate) async fn gateway_url(&self) -> Result<String> {
        Ok(format!("http://127.0.0.1:{}", self.gateway_port().await?))
    }
}

/// Without the gateway, an agent that must ask first has no way to.
pub(crate) fn is_needed_by(policy: &Policy) -> bool {
    policy.assets.iter().any(|limits| limits.can_leave() && limits.ask_from.is_some())
}

/// `None` unless the agent's handoff names a port on its own machine.
pub(crate) fn tunnel_command(handoff_url: &str, our_port: u16) -> Option<String> {
    let port: u16 = handoff_url.strip_prefix("http://127.0.0.1:")?.trim_end_matches('/').parse().ok()?;
    Some(format!("ssh -N -o ExitOnForwardFailure=yes -R 127.0.0.1:{port}:127.0.0.1:{our_port} USER@SERVER"))
}
