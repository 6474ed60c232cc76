use aegis_codes::Code;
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
        self.kind().as_str()
    }

    pub fn kind(&self) -> Code {
        match self {
            Self::BadUrl { .. } => Code::HandoffBadUrl,
            Self::CannotBuild(_) => Code::HandoffCannotBuild,
            Self::NotTheOwner { .. } => Code::HandoffNotTheOwner,
            Self::NotAZip => Code::HandoffNotAZip,
            Self::TooLarge(_) => Code::HandoffTooLarge,
            Self::UnsafeArchive(_) => Code::HandoffUnsafeArchive,
            Self::BadManifest(_) => Code::HandoffBadManifest,
            Self::Unsigned => Code::HandoffUnsigned,
            Self::BadSignature(_) => Code::HandoffBadSignature,
            Self::Changed { .. } => Code::HandoffChanged,
            Self::BadField { .. } => Code::HandoffBadField,
            Self::BadFile { .. } => Code::HandoffBadFile,
            Self::BadReport(_) => Code::ReportInvalid,
        }
    }

    pub(crate) fn cannot_build(cause: impl ToString) -> Self {
        Self::CannotBuild(cause.to_string())
    }

    pub(crate) fn changed(path: &str, change: &'static str) -> Self {
        Self::Changed { path: path.to_owned(), change }
    }
}
