//! One conversation with a Trezor: its requests for a button, a PIN or a passphrase, and its refusals.

use std::time::{Duration, Instant};

use alloy::primitives::Address;
use secrecy::ExposeSecret;
use trezor_client::client::{Signature, Transaction};
use unicode_normalization::UnicodeNormalization;

use super::{
    BAD_REPLY, KIND,
    messages::{self as wire, Failure, Features, Typed},
    transport::{Reply, Transport},
};
use crate::{
    Model, Passphrase, WalletError,
    worker::{Job, REPLY_TIMEOUT},
};

const MAX_PIN_DIGITS: usize = 50;
const MAX_PASSPHRASE_BYTES: usize = 50;
const FIRST_DATA_CHUNK: usize = 1024;
/// How long a device gets to acknowledge that we cancelled.
const CANCEL_TIMEOUT: Duration = Duration::from_secs(1);

pub(super) struct Conversation {
    transport: Transport,
    operation: Job,
    features: Features,
}

impl Conversation {
    /// With the id of an earlier session, the device remembers that session's passphrase.
    pub(super) fn open(operation: Job, session_id: Option<Vec<u8>>) -> Result<Self, WalletError> {
        let transport = Transport::open(operation.port)?;
        transport.write(&wire::Initialize { session_id })?;
        let start = Instant::now();
        let features = loop {
            let reply =
                transport.read(|| operation.still_wanted().and_then(|()| within(start, REPLY_TIMEOUT)))?;
            match reply.kind {
                Features::TYPE => break reply.decode::<Features>()?,
                Failure::TYPE => match refusal(&reply.decode()?) {
                    // The end of a request that an earlier program left on the screen.
                    WalletError::Rejected(_) => {}
                    other => return Err(other),
                },
                // Likewise its late answer, which may be a signature.
                _ => {}
            }
        };
        check_usable(&features)?;
        Ok(Self { transport, operation, features })
    }

    pub(super) fn id(&self) -> Option<Vec<u8>> {
        self.features.session_id.clone()
    }

    pub(super) fn firmware(&self) -> [u32; 3] {
        firmware(&self.features)
    }

    pub(super) fn model(&self) -> Model {
        match self.features.model.as_str() {
            "1" => Model::TrezorOne,
            "T" => Model::TrezorModelT,
            "Safe 3" => Model::TrezorSafe3,
            "Safe 5" => Model::TrezorSafe5,
            _ => Model::Trezor,
        }
    }

    pub(super) fn address(&self, path: Vec<u32>, show_display: bool) -> Result<Address, WalletError> {
        let reply: wire::EthereumAddress = self.call(&wire::EthereumGetAddress { path, show_display })?;
        reply.address.parse().map_err(|_| BAD_REPLY)
    }

    pub(super) fn sign_message(&self, path: Vec<u32>, message: Vec<u8>) -> Result<Signature, WalletError> {
        let reply: wire::EthereumMessageSignature =
            self.call(&wire::EthereumSignMessage { path, message })?;
        let (&[r, s], &[v]) = reply.signature.as_chunks() else { return Err(BAD_REPLY) };
        Ok(Signature { r, s, v: v.into() })
    }

    pub(super) fn sign_transaction(&self, path: Vec<u32>, tx: Transaction) -> Result<Signature, WalletError> {
        let (first, mut rest) = tx.data.split_at(tx.data.len().min(FIRST_DATA_CHUNK));
        let access_list = tx.access_list.into_iter();
        let mut reply: wire::EthereumTxRequest = self.call(&wire::EthereumSignTxEip1559 {
            path,
            nonce: tx.nonce,
            max_gas_fee: tx.max_gas_fee,
            max_priority_fee: tx.max_priority_fee,
            gas_limit: tx.gas_limit,
            to: tx.to,
            value: tx.value,
            data_initial_chunk: first.to_vec(),
            data_length: tx.data.len() as u32,
            chain_id: tx.chain_id,
            access_list: access_list
                .map(|item| wire::EthereumAccessList {
                    address: item.address,
                    storage_keys: item.storage_keys,
                })
                .collect(),
        })?;
        while reply.data_length > 0 {
            let (chunk, after) = rest.split_at_checked(reply.data_length as usize).ok_or(BAD_REPLY)?;
            rest = after;
            reply = self.call(&wire::EthereumTxAck { data_chunk: chunk.to_vec() })?;
        }
        Ok(Signature {
            r: reply.signature_r.try_into().map_err(|_| BAD_REPLY)?,
            s: reply.signature_s.try_into().map_err(|_| BAD_REPLY)?,
            v: reply.signature_v.into(),
        })
    }

    fn call<R: Typed>(&self, request: &impl Typed) -> Result<R, WalletError> {
        self.operation.still_wanted()?;
        self.transport.write(request)?;
        let reply = self.answer_questions().inspect_err(|_| self.cancel())?;
        if reply.kind == Failure::TYPE { Err(refusal(&reply.decode()?)) } else { reply.decode() }
    }

    /// Returns the first reply that asks nothing of the owner.
    fn answer_questions(&self) -> Result<Reply, WalletError> {
        loop {
            let reply = self.transport.read(|| self.operation.still_wanted())?;
            match reply.kind {
                wire::BUTTON_REQUEST => self.transport.write(&wire::ButtonAck {})?,
                wire::PIN_MATRIX_REQUEST => self.transport.write(&self.ask_pin()?)?,
                wire::PASSPHRASE_REQUEST => self.transport.write(&self.ask_passphrase()?)?,
                _ => return Ok(reply),
            }
        }
    }

    /// Takes the request off the device's screen. If that fails, the next conversation does it.
    fn cancel(&self) {
        let start = Instant::now();
        let _ = self
            .transport
            .write(&wire::Cancel {})
            .and_then(|()| self.transport.read(|| within(start, CANCEL_TIMEOUT)));
    }

    fn ask_pin(&self) -> Result<wire::PinMatrixAck, WalletError> {
        let pin = self.operation.ask(|prompts| prompts.pin())?;
        let pin = pin.expose_secret().trim();
        // A slip of the keyboard must not use up one of the attempts before the device erases itself.
        if !(1..=MAX_PIN_DIGITS).contains(&pin.len()) || !pin.bytes().all(|b| matches!(b, b'1'..=b'9')) {
            return Err(WalletError::InvalidPin);
        }
        Ok(wire::PinMatrixAck { pin: pin.to_owned() })
    }

    fn ask_passphrase(&self) -> Result<wire::PassphraseAck, WalletError> {
        let on_device_possible = self.features.capabilities.contains(&Features::PASSPHRASE_ENTRY);
        match self.operation.ask(|prompts| prompts.passphrase(on_device_possible))? {
            Passphrase::Host(typed) => {
                // BIP-39's normal form, which the device leaves to us: another would open another wallet.
                let passphrase: String = typed.expose_secret().nfkd().collect();
                if passphrase.len() > MAX_PASSPHRASE_BYTES {
                    return Err(WalletError::PassphraseTooLong);
                }
                Ok(wire::PassphraseAck { passphrase: Some(passphrase), on_device: None })
            }
            Passphrase::OnDevice if on_device_possible => {
                Ok(wire::PassphraseAck { passphrase: None, on_device: Some(true) })
            }
            Passphrase::OnDevice => Err(WalletError::Unsupported(
                "This Trezor can't take a passphrase on its own screen. Type it on the computer.",
            )),
        }
    }
}

// By hand, to leave out the session's id.
impl std::fmt::Debug for Conversation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Session").field("model", &self.model()).finish_non_exhaustive()
    }
}

fn within(start: Instant, limit: Duration) -> Result<(), WalletError> {
    if start.elapsed() < limit { Ok(()) } else { Err(WalletError::TimedOut(KIND)) }
}

fn firmware(features: &Features) -> [u32; 3] {
    [features.major_version, features.minor_version, features.patch_version]
}

fn check_usable(features: &Features) -> Result<(), WalletError> {
    let oldest = if features.major_version == 1 { [1, 11, 1] } else { [2, 5, 1] };
    if features.bootloader_mode || !features.initialized {
        Err(WalletError::NotSetUp(KIND))
    } else if firmware(features) < oldest {
        Err(WalletError::Unsupported(
            "This Trezor's firmware is too old to sign today's transactions. Update it in Trezor Suite.",
        ))
    } else if !features.capabilities.contains(&Features::ETHEREUM) {
        Err(WalletError::Unsupported(
            "This Trezor has Bitcoin-only firmware. Switch to the universal firmware in Trezor Suite.",
        ))
    } else {
        Ok(())
    }
}

fn refusal(failure: &Failure) -> WalletError {
    match failure.code {
        Failure::ACTION_CANCELLED | Failure::PIN_CANCELLED => WalletError::Rejected(KIND),
        Failure::PIN_INVALID => WalletError::WrongPin,
        Failure::NOT_INITIALIZED => WalletError::NotSetUp(KIND),
        Failure::BUSY => WalletError::Busy(KIND),
        Failure::INVALID_PROTOCOL => WalletError::Unsupported(
            "This Trezor speaks only Trezor's newer protocol, as the Safe 7 does, which isn't supported \
             yet. Use a Model One, Model T, Safe 3 or Safe 5, or a Ledger.",
        ),
        code => {
            // The device's words reach a terminal, so they may hold no control characters.
            let words: String =
                failure.message.chars().filter(|c| matches!(c, ' '..='~')).take(200).collect();
            WalletError::Refused { kind: KIND, reason: format!("\"{words}\" (failure {code})") }
        }
    }
}
