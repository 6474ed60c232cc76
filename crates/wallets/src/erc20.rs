//! Token transfers, as the devices recognise them.

use alloy::{
    consensus::TxEip1559,
    primitives::{Address, U256},
};

pub(crate) const TRANSFER: [u8; 4] = [0xa9, 0x05, 0x9c, 0xbb];
pub(crate) const APPROVE: [u8; 4] = [0x09, 0x5e, 0xa7, 0xb3];

/// The recipient and the amount, if `tx` is a transfer and nothing more.
pub(crate) fn transfer(tx: &TxEip1559) -> Option<(Address, U256)> {
    let (&[to, units], []) = tx.input.strip_prefix(&TRANSFER)?.as_chunks::<32>() else { return None };
    let is_transfer = tx.to.is_call() && tx.value.is_zero() && to.starts_with(&[0; 12]);
    is_transfer.then(|| (Address::from_word(to.into()), U256::from_be_bytes(units)))
}
