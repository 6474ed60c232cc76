use alloy_primitives::Address;

/// Why a handoff couldn't be made, or isn't genuine. No variant holds a secret, or a file's contents.
#[derive(Debug, thiserror::Error)]
pub enum HandoffError {
    #[error("the {which} URL {problem}")]
    BadUrl { which: &'static str, problem: &'static str },
    #[error("the handoff can't be made: {0}")]
    CannotBuild(String),
    #[error("the handoff was signed by {signer}, but the account's owner is {owner}")]
    NotTheOwner { signer: Address, owner: Address },
    #[error("this is not a ZIP file, or it is damaged or incomplete")]
    NotAZip,
    #[error("this ZIP is too large for a handoff: {0}")]
    TooLarge(&'static str),
    #[error("this ZIP is not as a handoff is written: {0}")]
    UnsafeArchive(&'static str),
    #[error("this is not an aegis.handoff.v1 package: {0}")]
    BadManifest(&'static str),
    #[error("this ZIP has no owner's signature; unpacking a handoff and zipping it again removes it")]
    Unsigned,
    #[error("the signature is not valid: {0}")]
    BadSignature(&'static str),
    #[error("this handoff was changed after it was signed: {path} {change}")]
    Changed { path: String, change: &'static str },
    #[error("this handoff can't be used: in {file}, {field} {problem}")]
    BadField { file: &'static str, field: &'static str, problem: &'static str },
    #[error("this handoff can't be used: {file} {problem}")]
    BadFile { file: &'static str, problem: &'static str },
    #[error("This readiness report can't be used: {0}.")]
    BadReport(&'static str),
}

impl HandoffError {
    /// A stable name for scripts and the window.
    pub fn code(&self) -> &'static str {
        match self {
            Self::BadUrl { .. } => "handoff_bad_url",
            Self::CannotBuild(_) => "handoff_cannot_build",
            Self::NotTheOwner { .. } => "handoff_not_the_owner",
            Self::NotAZip => "handoff_not_a_zip",
            Self::TooLarge(_) => "handoff_too_large",
            Self::UnsafeArchive(_) => "handoff_unsafe_archive",
            Self::BadManifest(_) => "handoff_bad_manifest",
            Self::Unsigned => "handoff_unsigned",
            Self::BadSignature(_) => "handoff_bad_signature",
            Self::Changed { .. } => "handoff_changed",
            Self::BadField { .. } => "handoff_bad_field",
            Self::BadFile { .. } => "handoff_bad_file",
            Self::BadReport(_) => "report_invalid",
        }
    }

    pub(crate) fn cannot_build(cause: impl ToString) -> Self {
        Self::CannotBuild(cause.to_string())
    }

    pub(crate) fn changed(path: &str, change: &'static str) -> Self {
        Self::Changed { path: path.to_owned(), change }
    }
}
