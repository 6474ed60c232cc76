//! Limits as the owner gives them: a form, or a policy file.

use std::path::Path;

use aegis_policy::{MAX_FILE_BYTES, PermissionForm, PolicyForm};
use aegis_store::private_file;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use ts_rs::TS;

use crate::error::Result;

/// Release 0.1.0's `Limits` can gain no variant, so a form with budgets travels in `File`, as JSON behind this mark.
/// No policy file starts with it.
const FORM_MARK: &[u8] = b"\0form\0";

#[derive(Clone, Debug, TS)]
#[ts(rename_all = "camelCase")]
pub enum Limits {
    /// A form with budgets is given by [`Limits::of_form`].
    Form(#[ts(as = "PermissionForm")] Box<PolicyForm>),
    /// A policy file's contents.
    #[ts(skip)]
    File(Vec<u8>),
}

#[derive(Debug)]
pub(crate) enum GivenLimits<'a> {
    Form(Box<PermissionForm>),
    File(&'a [u8]),
}

impl Limits {
    pub fn read(policy_file: &Path) -> Result<Self, crate::Error> {
        Ok(Self::from_file(policy_file)?)
    }

    pub fn of_form(form: &PermissionForm) -> Self {
        if *form == form.policy.clone().into() {
            return Self::Form(Box::new(form.policy.clone()));
        }
        // A form is all text, so it always has JSON. With none, these limits would be refused.
        Self::File([FORM_MARK, &serde_json::to_vec(form).unwrap_or_default()].concat())
    }

    pub(crate) fn from_file(path: &Path) -> Result<Self> {
        Ok(Self::File(private_file::read(path, MAX_FILE_BYTES as u64)?))
    }

    pub(crate) fn given(&self) -> GivenLimits<'_> {
        match self {
            Self::Form(form) => GivenLimits::Form(Box::new(PolicyForm::clone(form).into())),
            Self::File(bytes) => {
                let form = bytes.strip_prefix(FORM_MARK).and_then(|json| serde_json::from_slice(json).ok());
                form.map_or(GivenLimits::File(bytes), GivenLimits::Form)
            }
        }
    }
}

/// Limits without budgets keep the JSON of release 0.1.0, by which an unfinished order is found again.
impl Serialize for Limits {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match (self, self.given()) {
            (Self::Form(form), _) => to.serialize_newtype_variant("Limits", 0, "form", form),
            (_, GivenLimits::Form(form)) => to.serialize_newtype_variant("Limits", 0, "form", &form),
            (_, GivenLimits::File(bytes)) => to.serialize_newtype_variant("Limits", 1, "file", bytes),
        }
    }
}

impl<'de> Deserialize<'de> for Limits {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        enum Typed {
            Form(PermissionForm),
        }
        let Typed::Form(form) = Typed::deserialize(from)?;
        Ok(Self::of_form(&form))
    }
}
