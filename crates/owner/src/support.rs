//! What to attach to a bug report. It is made of views and the log, which hold no secret.

use std::env::consts::{ARCH, OS};
use std::path::Path;

use aegis_store::data_dir::DataDir;
use aegis_store::private_file;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};

use crate::error::Result;
use crate::fleet::Fleet;
use crate::guardian::GuardianReports;
use crate::networks::Networks;
use crate::part::part;
use crate::records::Records;
use crate::request::replacing;
use crate::road::Road;

const MOST_FAILURES: u32 = 100;
const MOST_LOG_BYTES: usize = 256 << 10;

part! {
    Support { dir: DataDir, records: Records, networks: Networks, fleet: Fleet, guardian_reports: GuardianReports, road: Road }
}

impl Support {
    pub(crate) async fn save_support_bundle(&self, path: &Path, replace: bool) -> Result<()> {
        let agents = async {
            let mut agents = self.fleet.agents().await?;
            // The owner may have typed anything there.
            agents.iter_mut().for_each(|agent| agent.note.clear());
            Ok(agents)
        };
        let failed_sends = async { Ok(self.records.journal().await?.failed_attempts(MOST_FAILURES).await?) };
        let (agents, guardians, open_orders) =
            tokio::join!(agents, self.guardian_reports.views(None), self.road.open_orders());
        let bundle = json!({
            "schema": "aegis-owner.support.v1",
            "savedAt": Timestamp::now(),
            "app": { "version": env!("CARGO_PKG_VERSION"), "os": OS, "arch": ARCH },
            "networks": section(self.networks.views().await),
            "wallets": section(self.records.wallets().await),
            "agents": section(agents),
            "guardians": section(guardians),
            "openOrders": section(open_orders),
            "failedSends": section(failed_sends.await),
        "log": aegis_log::recent(&self.dir, MOST_LOG_BYTES),
        });
        let replace = replacing(replace);
        Ok(private_file::write(path, &serde_json::to_vec_pretty(&bundle)?, replace)?)
    }
}

fn section(read: Result<impl Serialize>) -> Value {
    read.map_or_else(|error| json!({ "error": crate::Error::from(error) }), |found| json!(found))
}
