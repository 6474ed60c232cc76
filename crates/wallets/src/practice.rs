//! A software owner, for the practice network only.

use alloy::{
    consensus::TxEip1559,
    primitives::{Address, B256, Signature},
    signers::local::PrivateKeySigner,
};
use async_trait::async_trait;

use crate::{Account, DerivationPath, Model, Request, Wallet, WalletError, signing::sign_checked};

/// One key, which answers for every derivation path and approves everything.
#[derive(Debug)]
pub struct PracticeWallet(PrivateKeySigner);

impl PracticeWallet {
    pub fn new(key: &[u8; 32]) -> Result<Self, WalletError> {
        PrivateKeySigner::from_slice(key).map(Self).map_err(|_| WalletError::InvalidKey)
    }

    pub fn account(&self) -> Account {
        Account { path: DerivationPath::default(), address: self.0.address() }
    }

    async fn sign(&self, account: &Account, request: Request<'_>) -> Result<Signature, WalletError> {
        sign_checked(&self.0, account, request, |_| WalletError::InvalidKey).await
    }
}

#[async_trait]
impl Wallet for PracticeWallet {
    fn model(&self) -> Model {
        Model::Practice
    }

    async fn address(&self, _: &DerivationPath) -> Result<Address, WalletError> {
        Ok(self.0.address())
    }

    async fn show_address(&self, account: &Account) -> Result<(), WalletError> {
        account.expect_address(self.0.address())
    }

    async fn check(&self, _: Request<'_>) -> Result<(), WalletError> {
        Ok(())
    }

    async fn sign_transaction(&self, account: &Account, tx: &TxEip1559) -> Result<Signature, WalletError> {
        self.sign(account, Request::Transaction(tx)).await
    }

    async fn sign_message(&self, account: &Account, message: &str) -> Result<Signature, WalletError> {
        self.sign(account, Request::Message(message)).await
    }

    async fn sign_hash(&self, account: &Account, hash: B256) -> Result<Signature, WalletError> {
        self.sign(account, Request::Hash(hash)).await
    }
}
