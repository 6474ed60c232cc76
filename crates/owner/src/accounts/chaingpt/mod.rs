//! ChainGPT's agent wallet, by its policy file. Nothing of it is on a chain.

mod change;

use std::path::{Path, PathBuf};

use aegis_codes::Code;
use aegis_store::journal::AgentRecord;
use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use self::change::{FileChange, kill, note_seen};
use super::Account;
use super::elsewhere::{Shown, read_each, stop_result};
use crate::agent::Agent;
use crate::diagnosis::{fail, pass, warn};
use crate::error::{Failure, Result, refuse};
use crate::part::part;
use crate::readings::Readings;
use crate::road::{LocalChange, Means, Proposal, unknown_step};
use crate::view::warning;
use crate::{
    Addition, AgentKind, AgentState, AgentView, Diagnosis, Elsewhere, Order, OtherStop, Session, Signing,
};

pub(crate) const CHANGED_ELSEWHERE: &str = "changed_elsewhere";
const CHANGED: &str = "Something other than this app has changed its policy file. Check its limits.";

#[derive(Debug, Deserialize, Serialize)]
struct PolicyPath {
    path: PathBuf,
    /// The file's fingerprint when the owner last saw or wrote it.
    seen: String,
}

part! {
    Chaingpt { means: Means, readings: Readings }
}

impl Chaingpt {
    pub(crate) async fn policy_file(&self, agent: &str) -> Result<aegis_chaingpt::View> {
        Ok(aegis_chaingpt::open(&self.agent_named(agent).await?.details::<PolicyPath>()?.path)?.view())
    }

    pub(crate) async fn accept_policy_file(&self, agent: &str, fingerprint: &str) -> Result<()> {
        note_seen(&self.means, &self.agent_named(agent).await?, fingerprint.into()).await
    }

    async fn agent_named(&self, name: &str) -> Result<Agent> {
        match self.means.records.any_agent(name).await? {
            agent if agent.kind == AgentKind::Chaingpt => Ok(agent),
            agent if agent.is_own() => refuse(Code::OtherKind, "That agent has no ChainGPT policy file."),
            agent => Err(agent.unable()),
        }
    }
}

#[async_trait]
impl Account for Chaingpt {
    async fn read(&self, agents: &[&Agent]) -> Result<Vec<(Uuid, AgentView)>> {
        read_each(self, (&self.means, &self.readings), agents).await
    }

    async fn diagnose(&self, agent: &Agent, _: &Session) -> Result<Diagnosis> {
        let PolicyPath { path, seen } = agent.details()?;
        let file = aegis_chaingpt::open(&path)?.view();
        let binding = if file.fingerprint == seen {
            pass("binding", "Its policy file is as you last saw it.")
        } else {
            warn("binding", CHANGED, "Then accept it as it is, or change it.")
        };
        let validity = if file.state.is_stopped() {
            fail("validity", file.summary, "Mend the file if it is damaged, and unfreeze it.")
        } else {
            pass("validity", file.summary)
        };
        Ok(Diagnosis::of(vec![binding, validity]))
    }

    async fn is_running(&self, agent: &Agent) -> Result<bool> {
        Ok(!aegis_chaingpt::open(&agent.details::<PolicyPath>()?.path)?.state().is_stopped())
    }

    async fn stop(&self, agent: &Agent, _: &Session) -> OtherStop {
        stop_result(agent, kill(&self.means, agent).await)
    }

    async fn adopt(&self, _: &Addition, file: Option<&Path>) -> Result<Agent> {
        let path = file.map(Path::to_owned).or_else(aegis_chaingpt::default_path);
        let path = path.and_then(|path| std::path::absolute(path).ok());
        let path = path.ok_or_else(|| Failure::new(Code::FileNotFound, "Say where the policy file is."))?;
        let policy = aegis_chaingpt::open(&path)?;
        // At a mistyped path, Stop all would write a kill switch that no agent reads.
        if policy.state() == aegis_chaingpt::State::Missing {
            let message = format!(
                "There is no policy file at {}. ChainGPT's agent writes one when it first runs.",
                path.display()
            );
            return refuse(Code::FileNotFound, message);
        }
        Agent::elsewhere(
            AgentKind::Chaingpt,
            AgentRecord::default(),
            &PolicyPath { path, seen: policy.fingerprint() },
        )
    }

    fn is_same(&self, new: &Agent, listed: &Agent) -> bool {
        let path = |agent: &Agent| agent.details::<PolicyPath>().ok().map(|details| details.path);
        listed.kind == new.kind && path(listed) == path(new)
    }

    /// Every order for it is a local change.
    async fn propose(
        &self,
        _: &Order,
        agent: Option<Agent>,
        _: Option<Signing>,
        _: &Session,
    ) -> Result<Proposal> {
        Err(agent.map_or_else(unknown_step, |agent| agent.unable()))
    }

    fn local_change(&self, order: &Order, agent: Agent) -> Result<Option<Box<dyn LocalChange>>> {
        Ok(Some(Box::new(FileChange::plan(order, agent)?)))
    }
}

#[async_trait]
impl Shown for Chaingpt {
    const CANNOT: &[&str] = &[
        "The agent's own software enforces this file, not the chain. An agent that can run commands, or whoever has its key, can ignore it.",
        "This app can't see, fund or empty its wallet.",
        "This app lists none of its actions, and has no tripwires or holds for it.",
    ];

    async fn fill(&self, agent: &Agent, view: &mut AgentView, elsewhere: &mut Elsewhere) -> Result<()> {
        let PolicyPath { ref path, seen } = agent.details()?;
        elsewhere.file = Some(path.into());
        let file = aegis_chaingpt::open(path)?.view();
        view.state = if file.state.is_stopped() { AgentState::Frozen } else { AgentState::Active };
        (view.summary, view.details) = (Some(file.summary), file.details);
        elsewhere
            .warnings
            .extend((file.fingerprint != seen).then(|| warning(CHANGED_ELSEWHERE, CHANGED, false)));
        // What it can't do says that already.
        elsewhere.warnings.extend(file.warnings.into_iter().filter(|warning| warning.code != "not_on_chain"));
        Ok(())
    }
}
