//! A Trezor. alloy's signer does the signing, over a conversation of ours.

mod conversation;
mod messages;
mod transport;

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
    worker::Job,
};
use conversation::Conversation;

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
        operation: Job,
        work: impl FnOnce(Conversation) -> Result<T, WalletError>,
    ) -> Result<T, WalletError> {
        let known = self.session_id().as_ref().map(|id| id.expose_secret().to_vec());
        let conversation = Conversation::open(operation, known)?;
        *self.session_id() = conversation.id().map(Into::into);
        work(conversation).inspect_err(|error| {
            // Most likely a mistyped passphrase, so the next attempt must ask for it again.
            if matches!(error, WalletError::OtherAccount { .. }) {
                *self.session_id() = None;
            }
        })
    }
}

impl Driver for Trezor {
    const KIND: WalletKind = KIND;

    fn identify(&self, operation: Job) -> Result<Model, WalletError> {
        self.in_session(operation, |conversation| Ok(conversation.model()))
    }

    fn address(&self, operation: Job, path: &DerivationPath) -> Result<Address, WalletError> {
        self.in_session(operation, |conversation| conversation.address(path.indexes().to_vec(), false))
    }

    fn show_address(&self, operation: Job, account: &Account) -> Result<(), WalletError> {
        self.in_session(operation, |conversation| {
            account.expect_address(conversation.address(account.path.indexes().to_vec(), false)?)?;
            account.expect_address(conversation.address(account.path.indexes().to_vec(), true)?)
        })
    }

    fn check(&self, operation: Job, request: Request<'_>) -> Result<(), WalletError> {
        self.in_session(operation, |conversation| check_fits(conversation.model(), request))
    }

    fn sign(
        &self,
        operation: Job,
        account: &Account,
        request: Request<'_>,
    ) -> Result<Signature, WalletError> {
        self.in_session(operation, |conversation| {
            check_fits(conversation.model(), request)?;
            trezor_client::lend(Arc::new(conversation), || {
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

impl client::Session for Conversation {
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
