//! Saving the file from which an agent uses its session.

use std::path::PathBuf;

use aegis_codes::Code;
use aegis_nexus::{Grant, Module, SessionFile};
use aegis_policy::Warning;
use aegis_store::{destination, private_file};
use async_trait::async_trait;
use secrecy::ExposeSecret;
use serde::{Deserialize, Serialize};

use crate::error::{Failure, Result};
use crate::inventory::SecretId;
use crate::request::replacing;
use crate::road::{Doer, Finding, Plan, StoredStep, Task, Turn, Words, unknown_step};
use crate::view::{line, warning};
use crate::{SavedSession, SessionGrant, StepState};

const KIND: &str = "sessionFile";
const MAX_FILE_BYTES: u64 = 1 << 20;

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SessionFileStep {
    module: Module,
    grant: Grant,
    own_key: bool,
    path: PathBuf,
    replace: bool,
}

impl SessionFileStep {
    pub(super) fn new(asked: &SessionGrant, module: Module, grant: Grant, own_key: bool) -> Result<Self> {
        let path = std::path::absolute(&asked.path).map_err(|_| {
            Failure::new(Code::DestinationNoFolder, "Say where to save the session, as in session.json.")
        })?;
        let step = Self { module, grant, own_key, path, replace: asked.replace };
        step.check().map(|_| step)
    }

    pub(super) fn read(step: &StoredStep) -> Result<Option<Self>> {
        step.read(KIND)
    }

    fn save(&self, plan: &Plan) -> Result<SavedSession> {
        let (network, secrets) = (&plan.link.network, plan.secrets.as_ref().ok_or_else(unknown_step)?);
        let lost = || {
            Failure::new(
                Code::SecretLost,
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
            account: plan.sole_agent()?.account,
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
            private_file::write(&self.path, bytes, replacing(self.replace))?;
        }
        Ok(SavedSession { id: self.grant.permission_id().to_string(), path: self.path.clone() })
    }

    fn check(&self) -> Result<Vec<Warning>> {
        let warnings = destination::check_private(&self.path, replacing(self.replace))?;
        Ok(warnings.iter().map(|it| warning(it.code(), it.to_string(), true)).collect())
    }
}

#[async_trait]
impl Task for SessionFileStep {
    fn stored(&self) -> Result<StoredStep> {
        StoredStep::new(KIND, self)
    }

    fn doer(&self) -> Doer {
        Doer::ThisComputer
    }

    async fn words(&self, _: &mut Plan, state: StepState) -> Result<Words> {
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

    async fn run(&self, turn: &mut Turn<'_>) -> Result<Option<Finding>> {
        turn.outcome.sessions.push(self.save(turn.plan)?);
        Ok(Some(Finding::Done(None)))
    }

    fn needs_secrets(&self) -> bool {
        true
    }

    fn spent_secret(&self) -> Option<SecretId> {
        (!self.own_key).then_some(SecretId::AgentKey(self.grant.key))
    }
}
