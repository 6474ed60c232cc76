//! The messages of Trezor's protocol that we use, with only the fields that we need.
//!
//! Its schema is proto2: lists aren't packed, and a required field is sent even when empty.

use prost::Message;

/// A message, and the number that names it on the wire.
pub(super) trait Typed: Message + Default {
    const TYPE: u16;
}

macro_rules! typed {
    ($($message:ident = $number:literal,)*) => {
        $(impl Typed for $message { const TYPE: u16 = $number; })*
    };
}

typed! {
    Initialize = 0,
    Failure = 3,
    Features = 17,
    PinMatrixAck = 19,
    Cancel = 20,
    ButtonAck = 27,
    PassphraseAck = 42,
    EthereumGetAddress = 56,
    EthereumAddress = 57,
    EthereumTxRequest = 59,
    EthereumTxAck = 60,
    EthereumSignMessage = 64,
    EthereumMessageSignature = 66,
    EthereumSignTxEip1559 = 452,
}

pub(super) const PIN_MATRIX_REQUEST: u16 = 18;
pub(super) const BUTTON_REQUEST: u16 = 26;
pub(super) const PASSPHRASE_REQUEST: u16 = 41;

#[derive(Message)]
pub(super) struct Initialize {
    #[prost(bytes = "vec", optional, tag = 1)]
    pub(super) session_id: Option<Vec<u8>>,
}

#[derive(Message)]
pub(super) struct Features {
    #[prost(uint32, tag = 2)]
    pub(super) major_version: u32,
    #[prost(uint32, tag = 3)]
    pub(super) minor_version: u32,
    #[prost(uint32, tag = 4)]
    pub(super) patch_version: u32,
    #[prost(bool, tag = 5)]
    pub(super) bootloader_mode: bool,
    #[prost(bool, tag = 12)]
    pub(super) initialized: bool,
    #[prost(string, tag = 21)]
    pub(super) model: String,
    #[prost(uint32, repeated, packed = "false", tag = 30)]
    pub(super) capabilities: Vec<u32>,
    #[prost(bytes = "vec", optional, tag = 35)]
    pub(super) session_id: Option<Vec<u8>>,
}

impl Features {
    pub(super) const ETHEREUM: u32 = 7;
    pub(super) const PASSPHRASE_ENTRY: u32 = 17;
}

#[derive(Message)]
pub(super) struct Failure {
    #[prost(uint32, tag = 1)]
    pub(super) code: u32,
    #[prost(string, tag = 2)]
    pub(super) message: String,
}

impl Failure {
    pub(super) const ACTION_CANCELLED: u32 = 4;
    pub(super) const PIN_CANCELLED: u32 = 6;
    pub(super) const PIN_INVALID: u32 = 7;
    pub(super) const NOT_INITIALIZED: u32 = 11;
    pub(super) const BUSY: u32 = 15;
    pub(super) const INVALID_PROTOCOL: u32 = 17;
}

#[derive(Message)]
pub(super) struct Cancel {}

#[derive(Message)]
pub(super) struct ButtonAck {}

#[derive(Message)]
#[prost(skip_debug)]
pub(super) struct PinMatrixAck {
    #[prost(string, required, tag = 1)]
    pub(super) pin: String,
}

#[derive(Message)]
#[prost(skip_debug)]
pub(super) struct PassphraseAck {
    #[prost(string, optional, tag = 1)]
    pub(super) passphrase: Option<String>,
    #[prost(bool, optional, tag = 3)]
    pub(super) on_device: Option<bool>,
}

#[derive(Message)]
pub(super) struct EthereumGetAddress {
    #[prost(uint32, repeated, packed = "false", tag = 1)]
    pub(super) path: Vec<u32>,
    #[prost(bool, tag = 2)]
    pub(super) show_display: bool,
}

#[derive(Message)]
pub(super) struct EthereumAddress {
    #[prost(string, tag = 2)]
    pub(super) address: String,
}

#[derive(Message)]
pub(super) struct EthereumSignMessage {
    #[prost(uint32, repeated, packed = "false", tag = 1)]
    pub(super) path: Vec<u32>,
    #[prost(bytes = "vec", required, tag = 2)]
    pub(super) message: Vec<u8>,
}

#[derive(Message)]
pub(super) struct EthereumMessageSignature {
    #[prost(bytes = "vec", tag = 2)]
    pub(super) signature: Vec<u8>,
}

#[derive(Message)]
pub(super) struct EthereumSignTxEip1559 {
    #[prost(uint32, repeated, packed = "false", tag = 1)]
    pub(super) path: Vec<u32>,
    #[prost(bytes = "vec", required, tag = 2)]
    pub(super) nonce: Vec<u8>,
    #[prost(bytes = "vec", required, tag = 3)]
    pub(super) max_gas_fee: Vec<u8>,
    #[prost(bytes = "vec", required, tag = 4)]
    pub(super) max_priority_fee: Vec<u8>,
    #[prost(bytes = "vec", required, tag = 5)]
    pub(super) gas_limit: Vec<u8>,
    #[prost(string, required, tag = 6)]
    pub(super) to: String,
    #[prost(bytes = "vec", required, tag = 7)]
    pub(super) value: Vec<u8>,
    #[prost(bytes = "vec", required, tag = 8)]
    pub(super) data_initial_chunk: Vec<u8>,
    #[prost(uint32, required, tag = 9)]
    pub(super) data_length: u32,
    #[prost(uint64, required, tag = 10)]
    pub(super) chain_id: u64,
    #[prost(message, repeated, tag = 11)]
    pub(super) access_list: Vec<EthereumAccessList>,
}

#[derive(Message)]
pub(super) struct EthereumAccessList {
    #[prost(string, required, tag = 1)]
    pub(super) address: String,
    #[prost(bytes = "vec", repeated, tag = 2)]
    pub(super) storage_keys: Vec<Vec<u8>>,
}

/// Either a request for more data, or the signature.
#[derive(Message)]
pub(super) struct EthereumTxRequest {
    #[prost(uint32, tag = 1)]
    pub(super) data_length: u32,
    #[prost(uint32, tag = 2)]
    pub(super) signature_v: u32,
    #[prost(bytes = "vec", tag = 3)]
    pub(super) signature_r: Vec<u8>,
    #[prost(bytes = "vec", tag = 4)]
    pub(super) signature_s: Vec<u8>,
}

#[derive(Message)]
pub(super) struct EthereumTxAck {
    #[prost(bytes = "vec", required, tag = 1)]
    pub(super) data_chunk: Vec<u8>,
}
