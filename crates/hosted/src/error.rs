use aegis_codes::Code;
use alloy::primitives::{Address, B256};

/// No variant holds a key or a token.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(transparent)]
    Chain(#[from] aegis_chain::Error),
    #[error("There is no hosted Aegis account at {0} on this network. Check the address and the network.")]
    NoAccount(Address),
    #[error("The chain doesn't list this account's permissions. Give the permission's id, or the handoff.")]
    PermissionNeeded,
    #[error("This account has no permission with that id.")]
    OtherPermission,
    #[error("This account has over {0} permissions or assets, too many for this app to read.")]
    TooLarge(usize),
    #[error("The hosted service can't enforce {0}. Leave that out, or set up an account of this app's own.")]
    Unenforceable(&'static str),
    #[error("The service's URL must be https:// and a host, with no path or credential.")]
    BadUrl,
    #[error("A management key starts with aegissa_ or erc8004_. Copy it again from the service's dashboard.")]
    BadKey,
    #[error("The service at {host} didn't answer: {cause}.")]
    Unreachable { host: String, cause: String },
    #[error("The service refused (HTTP status {status}): {message}")]
    Refused { status: u16, message: String },
    #[error("The service's answer about {0} made no sense.")]
    Nonsense(&'static str),
    #[error("The service has more than one {0} for this agent. Keep one in its dashboard, and go on.")]
    Ambiguous(&'static str),
    #[error("The service lists no permission {0} for whoever signed in.")]
    UnknownPermission(B256),
}

impl Error {
    pub fn code(&self) -> &'static str {
        self.kind().as_str()
    }

    pub fn kind(&self) -> Code {
        match self {
            Self::Chain(error) => error.kind(),
            Self::NoAccount(_) => Code::NoAccount,
            Self::PermissionNeeded => Code::PermissionNeeded,
            Self::OtherPermission => Code::OtherPermission,
            Self::TooLarge(_) => Code::Unsuitable,
            Self::Unenforceable(_) => Code::Unenforceable,
            Self::BadUrl => Code::BadUrl,
            Self::BadKey => Code::BadManagementKey,
            Self::Refused { status: 401 | 403, .. } => Code::SignInRefused,
            Self::Unreachable { .. }
            | Self::Refused { .. }
            | Self::Nonsense(_)
            | Self::Ambiguous(_)
            | Self::UnknownPermission(_) => Code::ServiceFailed,
        }
    }
}
