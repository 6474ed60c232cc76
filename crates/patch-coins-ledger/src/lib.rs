//! The few items of coins-ledger 0.13 that alloy-signer-ledger names, with no USB code behind them.
//!
//! The real 0.13 lists devices once per process, takes the first, has no timeout and hides the
//! status words that say why a device refused. With this crate patched in, alloy's signer sends its
//! commands through whatever [`transports::Transport`] it is given.

pub mod errors {
    /// Whatever the transport failed with, for its owner to downcast.
    #[derive(Debug)]
    pub struct LedgerError(pub Box<dyn std::error::Error + Send + Sync>);

    impl std::fmt::Display for LedgerError {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            self.0.fmt(f)
        }
    }

    impl std::error::Error for LedgerError {}
}

pub mod common {
    #[derive(Debug)]
    pub struct APDUData(pub Vec<u8>);

    impl APDUData {
        pub fn new(data: &[u8]) -> Self {
            Self(data.to_vec())
        }
    }

    #[derive(Debug)]
    pub struct APDUCommand {
        pub cla: u8,
        pub ins: u8,
        pub p1: u8,
        pub p2: u8,
        pub data: APDUData,
        pub response_len: Option<u8>,
    }

    /// The data of a successful reply. Any other status word is an error of the transport.
    #[derive(Debug)]
    pub struct APDUAnswer(pub Vec<u8>);

    impl APDUAnswer {
        pub fn data(&self) -> Option<&[u8]> {
            Some(&self.0)
        }
    }
}

pub mod transports {
    use std::future::ready;

    use crate::{
        common::{APDUAnswer, APDUCommand},
        errors::LedgerError,
    };

    /// An open device. It blocks, so alloy's futures finish at their first poll.
    pub trait Transport: std::fmt::Debug + Send + Sync {
        fn exchange(&self, command: &APDUCommand) -> Result<APDUAnswer, LedgerError>;
    }

    #[derive(Debug)]
    pub struct Ledger(pub Box<dyn Transport>);

    pub trait LedgerAsync: Sized {
        fn init() -> impl Future<Output = Result<Self, LedgerError>> + Send;

        fn exchange(
            &self,
            command: &APDUCommand,
        ) -> impl Future<Output = Result<APDUAnswer, LedgerError>> + Send;
    }

    impl LedgerAsync for Ledger {
        fn init() -> impl Future<Output = Result<Self, LedgerError>> + Send {
            ready(Err(LedgerError("no device is searched for: use `new_with_transport`".into())))
        }

        fn exchange(
            &self,
            command: &APDUCommand,
        ) -> impl Future<Output = Result<APDUAnswer, LedgerError>> + Send {
            ready(self.0.exchange(command))
        }
    }
}
