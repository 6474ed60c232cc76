//! A Trezor. alloy's signer does the signing, over a session of ours.

mod link;
mod messages;
mod session;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use alloy::{
    primitives::{Address, Signature},
    signers,
};
use alloy_signer_trezor::{HDPath, TrezorError, TrezorSigner};
use secrecy::{ExposeSecret, SecretSlice};
use trezor_client::{client, error::Error as SessionError};

use crate::{
    Account, DerivationPath, Model, Request, WalletError, WalletKind,
    hardware::{Driver, finish},
    signing::sign_checked,
    worker::Operation,
};
use session::Session;

const KIND: WalletKind = WalletKind::Trezor;
const BAD_REPLY: WalletError = WalletError::BadReply(KIND);
const MODEL_ONE_MAX_MESSAGE_BYTES: usize = 1024;

#[derive(Debug, Default)]
pub(crate) struct Trezor {
    /// Kept between operations, so that the passphrase is asked for once.
    session_id: Mutex<Option<SecretSlice<u8>>>,
}

impl Trezor {
    fn session_id(&self) -> MutexGuard<'_, Option<SecretSlice<u8>>> {
        self.session_id.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn in_session<T>(
        &self,
        operation: Operation,
        work: impl FnOnce(Session) -> Result<T, WalletError>,
    ) -> Result<T, WalletError> {
        let known = self.session_id().as_ref().map(|id| id.expose_secret().to_vec());
        let session = Session::open(operation, known)?;
        *self.session_id() = session.id().map(Into::into);
        work(session).inspect_err(|error| {
            // Most likely a mistyped passphrase, so the next attempt must ask for it again.
            if matches!(error, WalletError::OtherAccount { .. }) {
                *self.session_id() = None;
            }
        })
    }
}

impl Driver for Trezor {
    const KIND: WalletKind = KIND;

    fn identify(&self, operation: Operation) -> Result<Model, WalletError> {
        self.in_session(operation, |session| Ok(session.model()))
    }

    fn address(&self, operation: Operation, path: &DerivationPath) -> Result<Address, WalletError> {
        self.in_session(operation, |session| session.address(path.indexes().to_vec(), false))
    }

    fn show_address(&self, operation: Operation, account: &Account) -> Result<(), WalletError> {
        self.in_session(operation, |session| {
            account.expect_address(session.address(account.path.indexes().to_vec(), false)?)?;
            account.expect_address(session.address(account.path.indexes().to_vec(), true)?)
        })
    }

    fn check(&self, operation: Operation, request: Request<'_>) -> Result<(), WalletError> {
        self.in_session(operation, |session| check_fits(session.model(), request))
    }

    fn sign(
        &self,
        operation: Operation,
        account: &Account,
        request: Request<'_>,
    ) -> Result<Signature, WalletError> {
        self.in_session(operation, |session| {
            check_fits(session.model(), request)?;
            trezor_client::lend(Arc::new(session), || {
                finish(KIND, async {
                    let path = HDPath::Other(account.path.to_string());
                    let signer = TrezorSigner::new(path, None).await.map_err(explain)?;
                    sign_checked(&signer, account, request, explain_signing).await
                })
            })
        })
    }
}

fn check_fits(model: Model, request: Request<'_>) -> Result<(), WalletError> {
    match (model, request) {
        (Model::TrezorOne, Request::Message(text)) if text.len() > MODEL_ONE_MAX_MESSAGE_BYTES => {
            Err(WalletError::Unsupported("A Trezor Model One can't sign a message of more than 1,024 bytes."))
        }
        _ => Ok(()),
    }
}

impl client::Session for Session {
    fn features(&self) -> client::Features {
        client::Features { firmware: self.firmware() }
    }

    fn address(&self, path: Vec<u32>) -> Result<String, SessionError> {
        self.address(path, false).map(|address| address.to_string()).map_err(wrap)
    }

    fn sign_message(&self, path: Vec<u32>, message: Vec<u8>) -> Result<client::Signature, SessionError> {
        self.sign_message(path, message).map_err(wrap)
    }

    fn sign_transaction(
        &self,
        path: Vec<u32>,
        tx: client::Transaction,
    ) -> Result<client::Signature, SessionError> {
        self.sign_transaction(path, tx).map_err(wrap)
    }
}

fn wrap(error: WalletError) -> SessionError {
    SessionError(Box::new(error))
}

/// Finds our own error in alloy's. Any other is alloy finding fault with a reply.
fn explain(error: TrezorError) -> WalletError {
    match error {
        TrezorError::Client(cause) => cause.0.downcast().map_or(BAD_REPLY, |ours| *ours),
        _ => BAD_REPLY,
    }
}

fn explain_signing(error: signers::Error) -> WalletError {
    match error {
        signers::Error::Other(cause) => cause.downcast().map_or(BAD_REPLY, |alloys| explain(*alloys)),
        _ => BAD_REPLY,
    }
}
