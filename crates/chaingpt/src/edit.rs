//! A change to a policy: checked, compared, and then saved.

use std::collections::{BTreeMap, BTreeSet};

use aegis_codes::Code;
use aegis_policy::{Change, MAX_FILE_BYTES};

use crate::error::Refusal;
use crate::rules::{Effect, Rule};
use crate::setting::{Setting, shown};
use crate::{Policy, PolicyError, State, disk};

/// A change that is ready for the owner to review.
#[derive(Debug)]
pub struct Edit {
    /// Every difference, the looser ones first. With none, saving writes nothing.
    pub changes: Vec<Change>,
    /// The policy as it would be.
    pub after: Policy,
    /// The fingerprint of the file that it starts from.
    pub replaces: String,
}

impl Policy {
    /// Takes the text of any of the form's fields, by key, and gives every field's error at once.
    ///
    /// A missing or corrupt file gets its kill switch on unless `texts` turns it off, so that mending
    /// a file never starts the agent by itself.
    pub fn edit(&self, texts: &BTreeMap<String, String>) -> Result<Edit, PolicyError> {
        let mut document = self.document.clone().ok_or_else(|| PolicyError::Corrupt(self.problem.clone()))?;
        let mends = matches!(self.state, State::Corrupt | State::Missing);
        let (mut changes, mut errors) = (Vec::new(), Vec::new());
        for (rule, old) in &self.settings {
            let key = rule.key();
            let untouched = |text: &str| text.trim().lines().eq(old.text(rule).trim().lines());
            let new = match texts.get(&key).map(|text| (text, Setting::from_text(rule, text))) {
                Some((text, Ok(new))) if !text.trim().is_empty() || !untouched(text) => new,
                Some((text, Err(refusal))) if !untouched(text) => {
                    errors.push(refusal.in_field(&key));
                    continue;
                }
                _ => old.clone(),
            };
            let rows = compare(rule, old, &new);
            if !rows.is_empty() || (mends && rule.effect == Effect::KillSwitch) {
                match new.json(rule.effect) {
                    Some(json) => document.set(rule.block.object(), rule.name, &json),
                    None => document.remove(rule.block.object(), rule.name),
                }
            }
            changes.extend(rows);
        }
        for key in texts.keys().filter(|key| self.settings.iter().all(|(rule, _)| rule.key() != **key)) {
            errors
                .push(Refusal::new(Code::UnknownKey, "The policy has no such field.").in_field(&shown(key)));
        }
        if !errors.is_empty() {
            return Err(PolicyError::Invalid(errors));
        }
        if document.bytes().len() > MAX_FILE_BYTES {
            return Err(disk::too_large(&self.path).into());
        }

        let after = Self::new(&self.path, Some(document.bytes().to_vec()));
        if mends {
            let before = if self.state == State::Missing { "Missing" } else { "Corrupt" };
            let looser = after.state == State::Running;
            changes.push(Change {
                label: "Policy file".into(),
                before: before.into(),
                after: "In force".into(),
                looser,
            });
        }
        changes.sort_by_key(|change| !change.looser);
        Ok(Edit { changes, after, replaces: self.fingerprint() })
    }
}

impl Edit {
    /// The file as it would be.
    pub fn bytes(&self) -> &[u8] {
        self.after.bytes.as_deref().unwrap_or_default()
    }

    /// Backs the file up and replaces it, unless it has changed since it was opened. Returns a fresh read.
    pub fn save(&self) -> Result<Policy, PolicyError> {
        let _turn = disk::take_turn();
        let path = &self.after.path;
        let current = || crate::open(path)?.unchanged_since(&self.replaces);
        let old = current()?;
        if self.changes.is_empty() {
            return Ok(old);
        }
        let file = disk::real_file(path)?;
        old.bytes.map(|old| disk::back_up(&file, &old)).transpose().map_err(PolicyError::NoBackup)?;
        // The backup took time, and no other writer of this file takes a lock.
        current()?;
        disk::replace(&file, self.bytes())?;
        crate::open(path)
    }
}

fn compare(rule: &Rule, old: &Setting, new: &Setting) -> Vec<Change> {
    let looser = match (old, new) {
        _ if old == new => return Vec::new(),
        (Setting::List(old), Setting::List(new)) => return compare_lists(rule, old, new),
        (_, Setting::Switch(on)) => *on == matches!(rule.effect, Effect::Enabled | Effect::Unrestricted),
        (Setting::Cap(old), Setting::Cap(new)) => new > old,
        (Setting::Any, _) => false,
        _ => true,
    };
    vec![Change { label: rule.title(), before: old.words(rule), after: new.words(rule), looser }]
}

fn compare_lists(rule: &Rule, old: &[String], new: &[String]) -> Vec<Change> {
    let [old, new] = [old, new].map(BTreeSet::from_iter);
    let listed = |listed| if listed { "Listed" } else { "Not listed" }.into();
    let row = |entry: &&String| {
        let added = new.contains(entry);
        let looser = added == matches!(rule.effect, Effect::Allow(_));
        Change {
            label: format!("{}, {entry}", rule.title()),
            before: listed(!added),
            after: listed(added),
            looser,
        }
    };
    old.symmetric_difference(&new).map(row).collect()
}
