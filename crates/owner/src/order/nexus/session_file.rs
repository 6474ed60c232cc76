//! Saving the file from which an agent uses its session.

use std::path::PathBuf;

use aegis_nexus::{Grant, Module, SessionFile};
use aegis_policy::Warning;
use aegis_store::destination;
use aegis_store::private_file::{self, Replace};
use secrecy::ExposeSecret;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::order::plan::{Plan, unknown_step};
use crate::order::words::Words;
use crate::vault::SecretId;
use crate::view::{line, warning};
use crate::{SavedSession, SessionGrant, StepState};

const MAX_FILE_BYTES: u64 = 1 << 20;

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::order) struct SessionFileIntent {
    module: Module,
    pub(in crate::order) grant: Grant,
    pub(in crate::order) own_key: bool,
    path: PathBuf,
    replace: bool,
}

impl SessionFileIntent {
    pub(super) fn new(asked: &SessionGrant, module: Module, grant: Grant, own_key: bool) -> Result<Self> {
        let path = std::path::absolute(&asked.path).map_err(|_| {
            Error::new("destination_no_folder", "Say where to save the session, as in session.json.")
        })?;
        let intent = Self { module, grant, own_key, path, replace: asked.replace };
        intent.check().map(|_| intent)
    }

    pub(in crate::order) fn words(&self, state: StepState) -> Result<Words> {
        let holds = if self.own_key {
            "It holds no signing key"
        } else {
            "It holds the only copy of the session's key: give it to the agent only"
        };
        Ok(Words {
            details: vec![line("Session", self.grant.permission_id())],
            // A crash may have come between writing the file and noting it, so one that exists is left to `save`.
            warnings: if state == StepState::Done { Vec::new() } else { self.check().unwrap_or_default() },
            ..Words::new("Save the session's file", format!("Saves it as {}. {holds}.", self.path.display()))
        })
    }

    pub(in crate::order) fn save(&self, plan: &Plan) -> Result<SavedSession> {
        let (network, secrets) = (&plan.link.network, plan.secrets.as_ref().ok_or_else(unknown_step)?);
        let lost = || {
            Error::new(
                "secret_lost",
                "This computer no longer has the session's key. Revoke it, and grant another.",
            )
        };
        let key = if self.own_key {
            None
        } else {
            Some(secrets.get(SecretId::AgentKey(self.grant.key))?.ok_or_else(lost)?)
        };
        let file = SessionFile {
            chain_id: network.chain_id(),
            account: plan.other()?.ok_or_else(unknown_step)?.account,
            module: self.module,
            grant: &self.grant,
            rpc: network.agent_rpc.as_ref(),
            bundler: network.bundler.as_ref(),
            private_key: key.as_ref(),
        };
        let json = file.to_json()?;
        let bytes = json.expose_secret().as_bytes();
        if !private_file::read(&self.path, MAX_FILE_BYTES).is_ok_and(|old| old == bytes) {
            self.check()?;
            private_file::write(&self.path, bytes, self.replacement())?;
        }
        Ok(SavedSession { id: self.grant.permission_id().to_string(), path: self.path.clone() })
    }

    fn check(&self) -> Result<Vec<Warning>> {
        let warnings = destination::check_private(&self.path, self.replacement())?;
        Ok(warnings.iter().map(|it| warning(it.code(), it.to_string(), true)).collect())
    }

    fn replacement(&self) -> Replace {
        if self.replace { Replace::Yes } else { Replace::No }
    }
}
