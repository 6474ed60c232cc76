//! The checks around every signature, whichever wallet makes it.

use alloy::{
    consensus::SignableTransaction,
    network::TxSigner,
    primitives::{Address, B256, Signature, eip191_hash_message},
    signers::{self, Signer},
};

use crate::{Account, Request, WalletError};

impl Request<'_> {
    fn hash(self) -> B256 {
        match self {
            Self::Transaction(tx) => tx.signature_hash(),
            Self::Message(message) => eip191_hash_message(message),
            Self::Hash(hash) => eip191_hash_message(hash),
        }
    }
}

impl Account {
    pub(crate) fn expect_address(&self, found: Address) -> Result<(), WalletError> {
        if found == self.address {
            Ok(())
        } else {
            Err(WalletError::OtherAccount { expected: self.address, found })
        }
    }
}

/// Signs with one of alloy's signers, which must have just read its address from the wallet.
pub(crate) async fn sign_checked(
    signer: &(impl Signer + TxSigner<Signature> + Sync),
    account: &Account,
    request: Request<'_>,
    explain: fn(signers::Error) -> WalletError,
) -> Result<Signature, WalletError> {
    account.expect_address(Signer::address(signer))?;
    let signature = match request {
        Request::Transaction(tx) => signer.sign_transaction(&mut tx.clone()).await,
        Request::Message(message) => signer.sign_message(message.as_bytes()).await,
        Request::Hash(hash) => signer.sign_message(hash.as_slice()).await,
    };
    // Nodes refuse the high-s twin of a signature, though it recovers to the same address.
    let signature = signature.map_err(explain)?.normalized_s();
    match signature.recover_address_from_prehash(&request.hash()) {
        Ok(signer) if signer == account.address => Ok(signature),
        _ => Err(WalletError::WrongSignature),
    }
}
