use aegis_codes::Code;
use aegis_policy::InputError;
use alloy::primitives::Address;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(transparent)]
    Chain(#[from] aegis_chain::Error),
    #[error(transparent)]
    Input(#[from] InputError),
    /// A grant that is incomplete, or whose words wouldn't be true.
    #[error("{message}")]
    Grant { code: &'static str, message: String },
    #[error("This network has no {name} at {address}, which Smart Sessions need.")]
    MissingContract { name: &'static str, address: Address },
    #[error("There is no account at {0} on this network. Check the address and the network.")]
    NoAccount(Address),
    #[error("{0} isn't a Nexus 1.0.2 account, the only version that this app manages.")]
    NotNexus(Address),
    #[error("The Nexus account {0} has no owner in K1Validator, so no wallet can manage it from here.")]
    NoOwner(Address),
    #[error("These bytes are nothing that this app asks an owner to sign.")]
    Undecodable,
    #[error("This is a plain transaction, which the account can't make as an operation.")]
    NotAnOperation,
    #[error("The account has nothing to withdraw.")]
    NothingToWithdraw,
    #[error(
        "The account can't pay a bundler's fee. Fund it, or send this with no bundler, so that your wallet pays."
    )]
    CannotPayFee,
    #[error("The bundler at {0} doesn't serve EntryPoint v0.7. Set another, or send this with no bundler.")]
    WrongBundler(String),
    #[error("The bundler turned the operation down. {0}")]
    BundlerRefused(aegis_chain::Error),
    #[error("The bundler may or may not have the operation, so it could still happen. {0}")]
    ReplyLost(aegis_chain::Error),
    #[error("That private key isn't this session's key.")]
    WrongKey,
    #[error("The session file couldn't be made: {0}.")]
    SessionFile(#[from] serde_json::Error),
    #[error("This computer gave no random numbers: {0}.")]
    Random(getrandom::Error),
}

impl Error {
    pub fn code(&self) -> &'static str {
        self.kind().as_str()
    }

    pub fn kind(&self) -> Code {
        match self {
            Self::Chain(error) => error.kind(),
            Self::Input(error) => error.kind(),
            Self::Grant { code, .. } => Code::parse(code).unwrap_or(Code::InvalidInput),
            Self::MissingContract { .. } => Code::MissingContract,
            Self::NoAccount(_) => Code::NoAccount,
            Self::NotNexus(_) => Code::NotNexus,
            Self::NoOwner(_) => Code::NoOwner,
            Self::Undecodable => Code::Undecodable,
            Self::NotAnOperation => Code::NotAnOperation,
            Self::NothingToWithdraw => Code::NothingToWithdraw,
            Self::CannotPayFee => Code::CannotPayFee,
            Self::WrongBundler(_) => Code::WrongBundler,
            Self::BundlerRefused(_) => Code::BundlerRefused,
            Self::ReplyLost(_) => Code::BundlerReplyLost,
            Self::WrongKey => Code::WrongSessionKey,
            Self::SessionFile(_) => Code::SessionFile,
            Self::Random(_) => Code::NoRandomness,
        }
    }
}

pub(crate) fn refuse<T>(code: Code, message: impl Into<String>) -> Result<T, Error> {
    Err(Error::Grant { code: code.as_str(), message: message.into() })
}

pub(crate) fn random<const N: usize>() -> Result<[u8; N], Error> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(Error::Random)?;
    Ok(bytes)
}
