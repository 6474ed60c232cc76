//! ChainGPT's policy file. A change takes the road of any order, with nothing to sign and one write in place of a
//! journal: plan, review, write, read back.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use aegis_chaingpt::{Edit, State};
use aegis_store::journal::ActivityRecord;
use jiff::Timestamp;
use uuid::Uuid;

use super::{Details, Other};
use crate::activity::words::Deed;
use crate::error::{Error, Result, refuse};
use crate::view::{line, warning};
use crate::{
    AgentState, AgentView, Elsewhere, Money, Order, Outcome, Owner, PolicyFileView, Review, StepReview,
};

pub(crate) const CHANGED_ELSEWHERE: &str = "changed_elsewhere";
const CHANGED: &str = "Something other than this app has changed its policy file. Check its limits.";

#[derive(Debug)]
pub(crate) struct FileChange {
    pub(crate) review: Review,
    other: Other,
    /// `None` turns the kill switch on, which needs no sound file.
    edit: Option<Edit>,
    /// Whether the edit starts from the file as the owner last saw it.
    was_seen: bool,
}

pub(super) fn fill(path: &Path, seen: &str, view: &mut AgentView, elsewhere: &mut Elsewhere) -> Result<()> {
    elsewhere.file = Some(path.into());
    let file = aegis_chaingpt::open(path)?.view();
    view.state = if file.state.is_stopped() { AgentState::Frozen } else { AgentState::Active };
    (view.summary, view.details) = (Some(file.summary), file.details);
    elsewhere.warnings.extend((file.fingerprint != seen).then(|| warning(CHANGED_ELSEWHERE, CHANGED, false)));
    // What it can't do says that already.
    elsewhere.warnings.extend(file.warnings.into_iter().filter(|warning| warning.code != "not_on_chain"));
    Ok(())
}

impl Other {
    fn policy_path(&self) -> Result<&PathBuf> {
        match &self.details {
            Details::Chaingpt { path, .. } => Ok(path),
            _ => Err(self.unable()),
        }
    }

    pub(crate) fn plan_file_change(self, order: &Order) -> Result<FileChange> {
        let (path, name) = (self.policy_path()?, &self.name);
        let (title, edit) = match order {
            Order::Revoke { .. } => (format!("Turn on the kill switch of {name}"), None),
            Order::Unfreeze { .. } => {
                let policy = aegis_chaingpt::open(path)?;
                if matches!(policy.state(), State::Corrupt | State::Missing) {
                    return refuse(
                        "chaingpt_cannot_resume",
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
            _ => return Err(self.unable()),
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
        let was_seen = matches!((&self.details, &edit), (Details::Chaingpt { seen, .. }, Some(edit)) if *seen == edit.replaces);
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
        Ok(FileChange { review, other: self, edit, was_seen })
    }
}

impl Owner {
    /// The file in words, and as a form.
    pub async fn policy_file(&self, agent: &str) -> Result<PolicyFileView> {
        Ok(aegis_chaingpt::open(self.with_policy_file(agent).await?.policy_path()?)?.view())
    }

    /// Ends the warning that something else has changed the file, until it changes from this fingerprint.
    pub async fn accept_policy_file(&self, agent: &str, fingerprint: &str) -> Result<()> {
        self.note_seen(&self.with_policy_file(agent).await?, fingerprint.into()).await
    }

    pub(crate) async fn change_file(&self, change: FileChange) -> Result<Outcome> {
        let FileChange { other, edit, was_seen, .. } = change;
        let Some(edit) = edit else { return self.kill(&other).await.map(|()| Outcome::default()) };
        let saved = edit.save()?;
        if was_seen {
            self.note_seen(&other, saved.fingerprint()).await?;
        }
        if !edit.changes.is_empty() {
            self.note_file_deed(&other, Deed::new("policy_file", "changed its policy file")).await?;
        }
        Ok(Outcome::default())
    }

    /// It needs no database, and notes what it did if it can.
    pub(super) async fn kill(&self, other: &Other) -> Result<()> {
        let path = other.policy_path()?;
        let before = aegis_chaingpt::open(path).map(|policy| policy.fingerprint()).unwrap_or_default();
        let after = aegis_chaingpt::stop(path)?;
        let fingerprint = after.fingerprint();
        if !after.state().is_stopped() {
            return refuse(
                "chaingpt_changed",
                "Something else keeps writing its policy file, with the kill switch off.",
            );
        }
        let note = async {
            let Some(other) = self.other_by_id(other.id).await? else { return Ok(()) };
            if before != fingerprint {
                self.note_file_deed(&other, Deed::new("freeze", "turned on its kill switch")).await?;
            }
            // A change from before the stop stays news.
            match &other.details {
                Details::Chaingpt { seen, .. } if *seen == before => {
                    self.note_seen(&other, fingerprint).await
                }
                _ => Ok(()),
            }
        };
        let _ = tokio::time::timeout(crate::incident::JOURNAL_PATIENCE, note).await;
        Ok(())
    }

    async fn with_policy_file(&self, agent: &str) -> Result<Other> {
        self.other(agent)
            .await?
            .ok_or_else(|| Error::new("other_kind", "That agent has no ChainGPT policy file."))
    }

    async fn note_seen(&self, other: &Other, seen: String) -> Result<()> {
        let details = Details::Chaingpt { path: other.policy_path()?.clone(), seen };
        self.save_other(&Other { details, ..other.clone() }).await
    }

    async fn note_file_deed(&self, other: &Other, deed: Deed) -> Result<()> {
        let (source, agent) = (format!("file {}", Uuid::new_v4()), Some(other.id));
        let row = ActivityRecord { source, agent, ..deed.record("", Timestamp::now()) };
        Ok(self.journal().await?.note_activity(&row).await?)
    }
}
