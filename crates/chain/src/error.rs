use aegis_codes::Code;
use alloy::primitives::{Address, Bytes};

/// No variant holds more of a URL than its host.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("That isn't a usable URL: {0}.")]
    BadUrl(String),
    #[error("{host} can't be reached: {cause}. Check your connection and the network's settings.")]
    Unreachable { host: String, cause: String },
    #[error("{host} is limiting requests. Try again shortly, or set another RPC.")]
    Throttled { host: String },
    #[error(
        "{host} serves chain {found}, but this network is chain {expected}. Set an RPC for the right chain."
    )]
    WrongChain { host: String, expected: u64, found: u64 },
    #[error("{host} refused the request: {message}")]
    Refused { host: String, message: String },
    #[error("{host} doesn't offer {method}. Set another RPC.")]
    Unsupported { host: String, method: &'static str },
    #[error("{host} no longer has that part of the chain's history. Set an RPC that keeps it.")]
    Pruned { host: String },
    #[error("{host} won't give that much at once: {message}")]
    TooWide { host: String, message: String },
    #[error("{host} is behind the chain. Try again shortly, or set another RPC.")]
    Behind { host: String },
    #[error("The network's answer to {0} made no sense. Check that the URL is an Ethereum RPC.")]
    Nonsense(&'static str),
    #[error("The chain would refuse this: {reason}.")]
    Reverted { reason: String, data: Bytes },
    #[error("The code at {address} is not {name} as this app knows it. Don't put money on this network.")]
    UnexpectedCode { name: String, address: Address },
    #[error("This network has no {name} at {address}, which accounts need.")]
    MissingContract { name: String, address: Address },
    #[error("{0} isn't an ERC-20 token on this network.")]
    NotAToken(Address),
    #[error("{0}")]
    Unsuitable(String),
    #[error("This build of the app is damaged: {0}.")]
    Build(String),
    #[error("This app doesn't know {0}. Update it.")]
    UnknownDeployment(String),
}

impl Error {
    pub fn code(&self) -> &'static str {
        self.kind().as_str()
    }

    pub fn kind(&self) -> Code {
        match self {
            Self::BadUrl(_) => Code::BadUrl,
            Self::Unreachable { .. } => Code::RpcUnreachable,
            Self::Throttled { .. } => Code::RpcThrottled,
            Self::WrongChain { .. } => Code::WrongChain,
            Self::Refused { .. } | Self::Unsupported { .. } | Self::Pruned { .. } | Self::TooWide { .. } => {
                Code::RpcRefused
            }
            Self::Behind { .. } => Code::RpcBehind,
            Self::Nonsense(_) => Code::RpcNonsense,
            Self::Reverted { .. } => Code::WouldRevert,
            Self::UnexpectedCode { .. } => Code::UnexpectedCode,
            Self::MissingContract { .. } => Code::MissingContract,
            Self::NotAToken(_) => Code::NotAToken,
            Self::Unsuitable(_) => Code::Unsuitable,
            Self::Build(_) => Code::DamagedBuild,
            Self::UnknownDeployment(_) => Code::UnknownDeployment,
        }
    }
}
