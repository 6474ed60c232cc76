//! Passes the calls of alloy's signer on to the lent session.

use std::sync::Arc;

use crate::error::Error;

/// An open, initialised device. It blocks, so alloy's futures finish at their first poll.
pub trait Session: std::fmt::Debug + Send + Sync {
    fn features(&self) -> Features;
    fn address(&self, path: Vec<u32>) -> Result<String, Error>;
    fn sign_message(&self, path: Vec<u32>, message: Vec<u8>) -> Result<Signature, Error>;
    fn sign_transaction(&self, path: Vec<u32>, transaction: Transaction) -> Result<Signature, Error>;
}

/// An EIP-1559 transaction. Numbers are big-endian with no leading zero.
#[derive(Debug)]
pub struct Transaction {
    pub nonce: Vec<u8>,
    pub gas_limit: Vec<u8>,
    /// Empty for a deployment.
    pub to: String,
    pub value: Vec<u8>,
    pub data: Vec<u8>,
    pub chain_id: u64,
    pub max_gas_fee: Vec<u8>,
    pub max_priority_fee: Vec<u8>,
    pub access_list: Vec<AccessListItem>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct AccessListItem {
    pub address: String,
    pub storage_keys: Vec<Vec<u8>>,
}

#[derive(Debug)]
pub struct Signature {
    pub r: [u8; 32],
    pub s: [u8; 32],
    pub v: u64,
}

#[derive(Debug)]
pub struct Features {
    pub firmware: [u32; 3],
}

impl Features {
    pub fn major_version(&self) -> u32 {
        self.firmware[0]
    }

    pub fn minor_version(&self) -> u32 {
        self.firmware[1]
    }

    pub fn patch_version(&self) -> u32 {
        self.firmware[2]
    }

    /// Always empty: the id opens an unlocked hidden wallet, and alloy's signer would log it.
    pub fn session_id(&self) -> &[u8] {
        &[]
    }
}

#[derive(Debug)]
pub struct Trezor(pub(crate) Arc<dyn Session>);

#[expect(clippy::too_many_arguments, reason = "alloy's signer fixes these signatures")]
impl Trezor {
    /// Does nothing: a new session would make the owner enter the passphrase again.
    pub fn init_device(&mut self, _session_id: Option<Vec<u8>>) -> Result<(), Error> {
        Ok(())
    }

    pub fn features(&self) -> Option<Features> {
        Some(self.0.features())
    }

    pub fn ethereum_get_address(&mut self, path: Vec<u32>) -> Result<String, Error> {
        self.0.address(path)
    }

    pub fn ethereum_sign_message(&mut self, message: Vec<u8>, path: Vec<u32>) -> Result<Signature, Error> {
        self.0.sign_message(path, message)
    }

    pub fn ethereum_sign_eip1559_tx(
        &mut self,
        path: Vec<u32>,
        nonce: Vec<u8>,
        gas_limit: Vec<u8>,
        to: String,
        value: Vec<u8>,
        data: Vec<u8>,
        chain_id: Option<u64>,
        max_gas_fee: Vec<u8>,
        max_priority_fee: Vec<u8>,
        access_list: Vec<AccessListItem>,
    ) -> Result<Signature, Error> {
        let chain_id = chain_id.ok_or_else(|| Error("the transaction has no chain id".into()))?;
        self.0.sign_transaction(
            path,
            Transaction {
                nonce,
                gas_limit,
                to,
                value,
                data,
                chain_id,
                max_gas_fee,
                max_priority_fee,
                access_list,
            },
        )
    }

    pub fn ethereum_sign_tx(
        &mut self,
        _path: Vec<u32>,
        _nonce: Vec<u8>,
        _gas_price: Vec<u8>,
        _gas_limit: Vec<u8>,
        _to: String,
        _value: Vec<u8>,
        _data: Vec<u8>,
        _chain_id: Option<u64>,
    ) -> Result<Signature, Error> {
        Err(Error("only EIP-1559 transactions are signed".into()))
    }
}
