use std::sync::Arc;

use aegis_wallets::{DEFAULT_TIMEOUT, Options, Passphrase, Prompts, WalletError};
use alloy::{
    consensus::TxEip1559,
    primitives::{Address, Bytes, TxKind, U256, address},
};
use async_trait::async_trait;
use secrecy::SecretString;
use tokio_util::sync::CancellationToken;

pub(crate) const SEPOLIA: u64 = 11_155_111;
pub(crate) const BASE: u64 = 8453;
pub(crate) const RECIPIENT: Address = address!("0xc8C9cACBCccdcECFd0D1d2d3D4D5d6d7d8d9dADb");

/// An owner who closes every dialog.
struct NoAnswers;

#[async_trait]
impl Prompts for NoAnswers {
    async fn pin(&self) -> Option<SecretString> {
        None
    }

    async fn passphrase(&self, _: bool) -> Option<Passphrase> {
        None
    }
}

pub(crate) fn options() -> Options {
    Options {
        allow_emulator: true,
        prompts: Arc::new(NoAnswers),
        cancel: CancellationToken::new(),
        timeout: DEFAULT_TIMEOUT,
    }
}

pub(crate) fn code<T: std::fmt::Debug>(result: Result<T, WalletError>) -> &'static str {
    result.unwrap_err().code()
}

/// 0.0125 ETH, for at most 0.0000315 ETH in fees.
pub(crate) fn transfer(chain_id: u64) -> TxEip1559 {
    TxEip1559 {
        chain_id,
        nonce: 1 << 32,
        gas_limit: 21_000,
        max_fee_per_gas: 1_500_000_000,
        max_priority_fee_per_gas: 1_000_000,
        to: RECIPIENT.into(),
        value: U256::from(12_500_000_000_000_000u64),
        ..TxEip1559::default()
    }
}

pub(crate) fn call(data_length: usize) -> TxEip1559 {
    let input = (0..data_length).map(|i| (i % 251) as u8).collect();
    TxEip1559 { input, value: U256::ZERO, nonce: 0, gas_limit: 6_000_000, ..transfer(SEPOLIA) }
}

/// The largest contract that a chain takes.
pub(crate) fn deployment() -> TxEip1559 {
    TxEip1559 { to: TxKind::Create, ..call(24_576) }
}

pub(crate) fn token_transfer(to: Address, units: u64) -> TxEip1559 {
    let (to, units) = (to.into_word(), U256::from(units).to_be_bytes::<32>());
    TxEip1559 { input: Bytes::from([&[0xa9, 0x05, 0x9c, 0xbb], &to[..], &units].concat()), ..call(0) }
}

pub(crate) fn usdc_on_base(units: u64) -> TxEip1559 {
    let to = address!("0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913").into();
    TxEip1559 { chain_id: BASE, to, ..token_transfer(RECIPIENT, units) }
}
