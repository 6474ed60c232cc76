//! The API that agents call: switching it on and off. No type in here can reach a secret or a signer.

mod budget;
mod desk;
mod later;
mod reads;
mod replies;

use aegis_codes::Code;
use aegis_gateway::Gateway;
use aegis_store::data_dir::DataDir;
use tokio::sync::Mutex;

use self::desk::FrontDesk;
pub(crate) use self::later::Relayer;
use self::reads::Reads;
use crate::GatewayView;
use crate::error::{Failure, Result};
use crate::holds::Holds;
use crate::inventory::Inventory;
use crate::look::Looks;
use crate::networks::Networks;
use crate::part::part;
use crate::readings::Readings;
use crate::records::Records;

part! {
    GatewayHost { dir: DataDir, records: Records, networks: Networks, looks: Looks, inventory: Inventory, relayer: dyn Relayer }
    state {
        running: Mutex<Option<Gateway>>,
    }
}

impl GatewayHost {
    pub(crate) async fn start_gateway(&self, port: Option<u16>) -> Result<String> {
        let mut running = self.running.lock().await;
        if running.is_none() {
            let port = port.unwrap_or(self.records.gateway_port().await?);
            // With a connection of its own to the journal, an agent's requests never queue ahead of the owner's.
            let records = Records::new(&self.dir);
            let (networks, inventory, looks) =
                (&self.networks, &self.inventory, self.looks.shared_through(&records));

            let readings = Readings::new(&records, networks, &looks, inventory);
            let reads = Reads::new(networks, &looks, &readings);
            let desk = FrontDesk {
                holds: Holds::new(&records, networks),
                records,
                reads,
                relayer: self.relayer.clone(),
            };
            *running = Some(Gateway::start(port, desk).await.map_err(|cause| {
                let message = format!(
                    "The gateway can't listen on 127.0.0.1:{port} ({cause}). Is another one running?"
                );
                Failure::new(Code::GatewayPortTaken, message)
            })?);
            self.records.set_gateway_port(port).await?;
        }
        self.records.gateway_url().await
    }

    /// It is locked while it starts.
    pub(crate) fn is_on(&self) -> bool {
        self.running.try_lock().map_or(true, |running| running.is_some())
    }

    pub(crate) async fn switch_gateway(&self, enabled: Option<bool>) -> Result<GatewayView> {
        let (enabled, mut problem) = (self.records.gateway_is_on(enabled).await?, None);
        if enabled {
            problem = self.start_gateway(None).await.err().map(|error| error.message);
        } else if let Some(gateway) = self.running.lock().await.take() {
            gateway.stop().await;
        }
        Ok(GatewayView { enabled, url: self.records.gateway_url().await?, problem })
    }
}
