//! What to attach to a bug report. It is made of views, which hold no secret, and never of files.

use std::env::consts::{ARCH, OS};
use std::path::Path;

use aegis_store::private_file::{self, Replace};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};

use crate::Owner;
use crate::error::Result;

const MOST_FAILURES: u32 = 100;

impl Owner {
    /// A part that can't be read is saved as its error, since that is often what the report is about.
    pub async fn save_support_bundle(&self, path: &Path, replace: bool) -> Result<()> {
        let agents = async {
            let mut agents = self.agents().await?;
            // The owner may have typed anything there.
            agents.iter_mut().for_each(|agent| agent.note.clear());
            Ok(agents)
        };
        let failed_sends = async { Ok(self.journal().await?.failed_attempts(MOST_FAILURES).await?) };
        let (agents, guardians, open_orders) = tokio::join!(agents, self.guardians(None), self.open_orders());
        let bundle = json!({
            "schema": "aegis-owner.support.v1",
            "savedAt": Timestamp::now(),
            "app": { "version": env!("CARGO_PKG_VERSION"), "os": OS, "arch": ARCH },
            "networks": part(self.networks().await),
            "wallets": part(self.wallets().await),
            "agents": part(agents),
            "guardians": part(guardians),
            "openOrders": part(open_orders),
            "failedSends": part(failed_sends.await),
        });
        let replace = if replace { Replace::Yes } else { Replace::No };
        Ok(private_file::write(path, &serde_json::to_vec_pretty(&bundle)?, replace)?)
    }
}

fn part(read: Result<impl Serialize>) -> Value {
    read.map_or_else(|error| json!({ "error": error }), |found| json!(found))
}
