//! Changing a ChainGPT policy file: plan, review, write, read back.

use std::collections::BTreeMap;

use aegis_chaingpt::{Edit, State};
use aegis_codes::Code;
use aegis_store::journal::ActivityRecord;
use async_trait::async_trait;
use jiff::Timestamp;
use tokio::time::timeout;
use uuid::Uuid;

use super::{CHANGED, CHANGED_ELSEWHERE, PolicyPath};
use crate::agent::Agent;
use crate::entry::Entry;
use crate::error::{Result, refuse};
use crate::records::STOP_PATIENCE;
use crate::road::{LocalChange, Means};
use crate::view::{line, warning};
use crate::{Money, Order, Review, StepReview};

#[derive(Debug)]
pub(super) struct FileChange {
    review: Review,
    agent: Agent,
    /// `None` turns the kill switch on, which needs no sound file.
    edit: Option<Edit>,
    /// Whether the edit starts from the file as the owner last saw it.
    was_seen: bool,
}

impl FileChange {
    pub(super) fn plan(order: &Order, agent: Agent) -> Result<Self> {
        let (PolicyPath { path, seen }, name) = (&agent.details()?, &agent.name);
        let (title, edit) = match order {
            Order::Revoke { .. } => (format!("Turn on the kill switch of {name}"), None),
            Order::Unfreeze { .. } => {
                let policy = aegis_chaingpt::open(path)?;
                if matches!(policy.state(), State::Corrupt | State::Missing) {
                    return refuse(
                        Code::ChaingptCannotResume,
                        format!("{} Edit its limits first.", policy.summary()),
                    );
                }
                let fields = BTreeMap::from([("killSwitch".into(), "off".into())]);
                (format!("Turn off the kill switch of {name}"), Some(policy.edit(&fields)?))
            }
            Order::EditPolicyFile { fingerprint, fields, .. } => {
                let policy = aegis_chaingpt::open(path)?;
                let policy =
                    if fingerprint.is_empty() { policy } else { policy.unchanged_since(fingerprint)? };
                (format!("Change the policy file of {name}"), Some(policy.edit(fields)?))
            }
            _ => return Err(agent.unable()),
        };
        let after = edit.as_ref().map(|edit| edit.after.view());
        let step = StepReview {
            title: "Save the file, and keep a backup".into(),
            sentence: after
                .as_ref()
                .map_or("Signs nothing until you turn it off again.", |it| &it.summary)
                .into(),
            comparison: edit.iter().flat_map(|edit| edit.changes.clone()).collect(),
            details: vec![line("File", path.display())],
            ..StepReview::default()
        };
        let was_seen = edit.as_ref().is_some_and(|edit| *seen == edit.replaces);
        let changed = (edit.is_some() && !was_seen).then(|| warning(CHANGED_ELSEWHERE, CHANGED, true));
        let warnings =
            changed.into_iter().chain(after.into_iter().flat_map(|after| after.warnings)).collect();
        let review = Review {
            id: Uuid::new_v4().to_string(),
            title,
            network_label: String::new(),
            practice: false,
            wallet: None,
            signing: None,
            confirmations: 0,
            steps: vec![step],
            max_fee: Money { units: "0".into(), text: "0".into() },
            warnings,
        };
        Ok(Self { review, agent, edit, was_seen })
    }
}

#[async_trait]
impl LocalChange for FileChange {
    fn review(&self) -> &Review {
        &self.review
    }

    async fn make(self: Box<Self>, means: &Means) -> Result<()> {
        let Self { agent, edit, was_seen, .. } = *self;
        let Some(edit) = edit else { return kill(means, &agent).await };
        let saved = edit.save()?;
        if was_seen {
            note_seen(means, &agent, saved.fingerprint()).await?;
        }
        if !edit.changes.is_empty() {
            note_entry(means, &agent, Entry::new("policy_file", "changed its policy file")).await?;
        }
        Ok(())
    }
}

/// It needs no database, and notes what it did if it can.
pub(super) async fn kill(means: &Means, agent: &Agent) -> Result<()> {
    let path = &agent.details::<PolicyPath>()?.path;
    let before = aegis_chaingpt::open(path).map(|policy| policy.fingerprint()).unwrap_or_default();
    let after = aegis_chaingpt::stop(path)?;
    let fingerprint = after.fingerprint();
    if !after.state().is_stopped() {
        return refuse(
            Code::ChaingptChanged,
            "Something else keeps writing its policy file, with the kill switch off.",
        );
    }
    let note = async {
        let Some(agent) = means.records.agents_by_id(&[agent.id]).await?.pop() else { return Ok(()) };
        if before != fingerprint {
            note_entry(means, &agent, Entry::new("freeze", "turned on its kill switch")).await?;
        }
        // A change from before the stop stays news.
        if agent.details::<PolicyPath>()?.seen == before {
            note_seen(means, &agent, fingerprint).await
        } else {
            Ok(())
        }
    };
    let _ = timeout(STOP_PATIENCE, note).await;
    Ok(())
}

pub(super) async fn note_seen(means: &Means, agent: &Agent, seen: String) -> Result<()> {
    means.roster.save_details(&agent.clone().with_details(&PolicyPath { seen, ..agent.details()? })?).await
}

async fn note_entry(means: &Means, agent: &Agent, entry: Entry) -> Result<()> {
    let (source, agent) = (format!("file {}", Uuid::new_v4()), Some(agent.id));
    let row = ActivityRecord { source, agent, ..entry.record("", Timestamp::now()) };
    Ok(means.records.journal().await?.note_activity(&row).await?)
}
