//! A Ledger in its Ethereum app. alloy's signer does the signing, over a connection of ours.

mod tokens;
mod transport;

use std::sync::{Arc, Mutex, PoisonError};

use alloy::{
    primitives::{Address, Signature},
    signers,
};
use alloy_signer_ledger::{
    HDPath, LedgerError, LedgerSigner,
    coins_ledger::{
        common::{APDUAnswer, APDUCommand},
        errors, transports,
    },
};
use coins_ledger::ApduCommand;

use crate::{
    Account, DerivationPath, Model, Request, WalletError, WalletKind,
    hardware::{Driver, finish},
    signing::sign_checked,
    worker::{Job, REPLY_TIMEOUT},
};
pub(crate) use tokens::Token;
use transport::Transport;

const KIND: WalletKind = WalletKind::Ledger;
const BAD_REPLY: WalletError = WalletError::BadReply(KIND);

/// A command's class, instruction and two parameters.
type Header = [u8; 4];
const OPEN_APP: Header = [0xb0, 0x01, 0, 0];
const SETTINGS: Header = [0xe0, 0x06, 0, 0];
const READ_ADDRESS: Header = [0xe0, 0x02, 0, 0];
const SHOW_ADDRESS: Header = [0xe0, 0x02, 1, 0];
const DESCRIBE_TOKEN: Header = [0xe0, 0x0a, 0, 0];
const START_TRANSACTION: Header = [0xe0, 0x04, 0, 0];
const BLIND_SIGNING: u8 = 1;

#[derive(Debug)]
pub(crate) struct Ledger;

impl Driver for Ledger {
    const KIND: WalletKind = KIND;

    fn identify(&self, operation: Job) -> Result<Model, WalletError> {
        Ok(App::open(operation)?.model)
    }

    fn address(&self, operation: Job, path: &DerivationPath) -> Result<Address, WalletError> {
        App::open(operation)?.address(READ_ADDRESS, path)
    }

    fn show_address(&self, operation: Job, account: &Account) -> Result<(), WalletError> {
        let app = App::open(operation)?;
        account.expect_address(app.address(READ_ADDRESS, &account.path)?)?;
        account.expect_address(app.address(SHOW_ADDRESS, &account.path)?)
    }

    fn check(&self, operation: Job, request: Request<'_>) -> Result<(), WalletError> {
        App::open(operation)?.check(request).map(drop)
    }

    fn sign(
        &self,
        operation: Job,
        account: &Account,
        request: Request<'_>,
    ) -> Result<Signature, WalletError> {
        let mut app = App::open(operation)?;
        app.token = app.check(request)?;
        let transport = Arc::new(transports::Ledger(Box::new(app)).into());
        finish(KIND, async {
            let path = HDPath::Other(account.path.to_string());
            let signer = LedgerSigner::new_with_transport(path, None, transport).await.map_err(explain)?;
            sign_checked(&signer, account, request, explain_signing).await
        })
    }
}

/// A connection to a device that is unlocked, with its Ethereum app open.
#[derive(Debug)]
struct App {
    transport: Mutex<Transport>,
    model: Model,
    operation: Job,
    /// What the transaction to be signed transfers.
    token: Option<&'static Token>,
}

impl App {
    fn open(operation: Job) -> Result<Self, WalletError> {
        let transport = Transport::open(operation.port)?;
        let app = Self { model: transport.model(), transport: Mutex::new(transport), operation, token: None };
        let reply = app.send(OPEN_APP, &[])?;
        let (name, _) = reply.strip_prefix(&[1]).and_then(split_field).ok_or(BAD_REPLY)?;
        if name == b"Ethereum" { Ok(app) } else { Err(WalletError::WrongApp) }
    }

    fn send(&self, header: Header, data: &[u8]) -> Result<Vec<u8>, WalletError> {
        self.operation.still_wanted()?;
        let [cla, ins, p1, p2] = header;
        let command = ApduCommand::builder().cla(cla).ins(ins).p1(p1).p2(p2).data(data);
        // Ledger's own software sends a length byte even with no data.
        let command = if data.is_empty() { command.le(0) } else { command };
        let command = command.build().map_err(|error| WalletError::unreachable(KIND, error))?;
        // The caller's timeout bounds the owner's time; this thread stays to take the late reply.
        let timeout =
            [OPEN_APP, SETTINGS, READ_ADDRESS, DESCRIBE_TOKEN].contains(&header).then_some(REPLY_TIMEOUT);
        self.transport.lock().unwrap_or_else(PoisonError::into_inner).exchange(&command, timeout)
    }

    fn address(&self, header: Header, path: &DerivationPath) -> Result<Address, WalletError> {
        let mut data = vec![path.indexes().len() as u8];
        data.extend(path.indexes().iter().flat_map(|index| index.to_be_bytes()));
        parse_address(&self.send(header, &data)?)
    }

    /// Returns the token that the device must be told of.
    fn check(&self, request: Request<'_>) -> Result<Option<&'static Token>, WalletError> {
        let Request::Transaction(tx) = request else { return Ok(None) };
        if let Some(token) = Token::sent_by(tx) {
            return self.describe(token).map(|()| Some(token));
        }
        if !tx.input.is_empty() && self.send(SETTINGS, &[])?.first().ok_or(BAD_REPLY)? & BLIND_SIGNING == 0 {
            return Err(WalletError::BlindSigningOff);
        }
        Ok(None)
    }

    /// The review has promised the amount and the recipient, so a refusal never leads to blind signing.
    fn describe(&self, token: &Token) -> Result<(), WalletError> {
        match self.send(DESCRIBE_TOKEN, &token.descriptor()) {
            Err(WalletError::Refused { .. }) => Err(WalletError::TokenNotShown(token.ticker)),
            result => result.map(drop),
        }
    }
}

impl transports::Transport for App {
    fn exchange(&self, command: &APDUCommand) -> Result<APDUAnswer, errors::LedgerError> {
        let header = [command.cla, command.ins, command.p1, command.p2];
        // Only now, because reading an address makes the app forget its tokens.
        let described =
            self.token.filter(|_| header == START_TRANSACTION).map_or(Ok(()), |it| self.describe(it));
        let reply = described.and_then(|()| self.send(header, &command.data.0)).and_then(|reply| {
            // alloy's signer would panic on a malformed address.
            if header == READ_ADDRESS {
                parse_address(&reply)?;
            }
            Ok(reply)
        });
        reply.map(APDUAnswer).map_err(|error| errors::LedgerError(Box::new(error)))
    }
}

/// Splits off a field that starts with its length.
fn split_field(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (length, rest) = bytes.split_first()?;
    rest.split_at_checked(usize::from(*length))
}

/// The reply holds the public key, then the address in hex.
fn parse_address(reply: &[u8]) -> Result<Address, WalletError> {
    let (hex, _) = split_field(reply).and_then(|(_, rest)| split_field(rest)).ok_or(BAD_REPLY)?;
    alloy::hex::decode_to_array(hex).map(Address::new).map_err(|_| BAD_REPLY)
}

/// Finds our own error in alloy's. Any other is alloy finding fault with a reply.
fn explain(error: LedgerError) -> WalletError {
    match error {
        LedgerError::LedgerError(cause) => cause.0.downcast().map_or(BAD_REPLY, |ours| *ours),
        _ => BAD_REPLY,
    }
}

fn explain_signing(error: signers::Error) -> WalletError {
    match error {
        signers::Error::Other(cause) => cause.downcast().map_or(BAD_REPLY, |alloys| explain(*alloys)),
        _ => BAD_REPLY,
    }
}
