//! The API that agents call: switching it on, and reaching it from a server.

mod desk;
mod replies;

use aegis_gateway::Gateway;
use aegis_handoff::DEFAULT_GATEWAY_PORT;

use self::desk::FrontDesk;
use crate::error::{Error, Result};
use crate::{GatewayView, Owner};

const PORT: &str = "gateway port";
const ENABLED: &str = "gateway enabled";

impl Owner {
    /// Serves in the background until it is stopped, and returns the URL. A port that is given is remembered,
    /// and later handoffs name it.
    pub async fn start_gateway(&self, port: Option<u16>) -> Result<String> {
        let mut running = self.gateway.lock().await;
        if running.is_none() {
            let port = port.unwrap_or(self.gateway_port().await?);
            // With a connection of its own to the journal, an agent's requests never queue ahead of the owner's.
            let desk = FrontDesk(Self::open(Some(self.dir.path().to_owned())).await?);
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

    /// Runs the gateway if the owner has switched it on, and not otherwise. `enabled` sets that switch.
    pub async fn switch_gateway(&self, enabled: Option<bool>) -> Result<GatewayView> {
        let journal = self.journal().await?;
        if let Some(enabled) = enabled {
            journal.set_setting(ENABLED, enabled).await?;
        }
        let (enabled, mut problem) = (journal.setting(ENABLED).await?.unwrap_or(false), None);
        if enabled {
            problem = self.start_gateway(None).await.err().map(|error| error.message);
        } else if let Some(gateway) = self.gateway.lock().await.take() {
            gateway.stop().await;
        }
        Ok(GatewayView { enabled, url: self.gateway_url().await?, problem })
    }

    pub(crate) async fn gateway_port(&self) -> Result<u16> {
        Ok(self.journal().await?.setting(PORT).await?.unwrap_or(DEFAULT_GATEWAY_PORT))
    }

    pub(crate) async fn gateway_url(&self) -> Result<String> {
        Ok(format!("http://127.0.0.1:{}", self.gateway_port().await?))
    }
}

/// `None` unless the agent's handoff names a port on its own machine.
pub(crate) fn tunnel_command(handoff_url: &str, our_port: u16) -> Option<String> {
    let port: u16 = handoff_url.strip_prefix("http://127.0.0.1:")?.trim_end_matches('/').parse().ok()?;
    Some(format!("ssh -N -o ExitOnForwardFailure=yes -R 127.0.0.1:{port}:127.0.0.1:{our_port} USER@SERVER"))
}
