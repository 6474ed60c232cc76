//! What a Ledger and a Trezor share: each call is one fresh connection, on the device's worker.

use std::sync::Arc;

use alloy::{
    consensus::TxEip1559,
    primitives::{Address, B256, Signature},
};
use async_trait::async_trait;
use futures_util::FutureExt;

use crate::{
    Account, DerivationPath, Model, Options, Request, Wallet, WalletError, WalletKind,
    worker::{Job, Port, Worker},
};

/// One maker's protocol. Every method opens the device, blocks, and closes it.
pub(crate) trait Driver: std::fmt::Debug + Send + Sync + 'static {
    const KIND: WalletKind;

    fn identify(&self, operation: Job) -> Result<Model, WalletError>;
    fn address(&self, operation: Job, path: &DerivationPath) -> Result<Address, WalletError>;
    fn show_address(&self, operation: Job, account: &Account) -> Result<(), WalletError>;
    fn check(&self, operation: Job, request: Request<'_>) -> Result<(), WalletError>;
    fn sign(&self, operation: Job, account: &Account, request: Request<'_>)
    -> Result<Signature, WalletError>;
}

#[derive(Debug)]
pub(crate) struct Hardware<D> {
    driver: Arc<D>,
    worker: Worker,
    model: Model,
}

impl<D: Driver> Hardware<D> {
    pub(crate) async fn connect(
        driver: D,
        port: Port,
        options: Options,
    ) -> Result<Box<dyn Wallet>, WalletError> {
        let (driver, worker) = (Arc::new(driver), Worker::new(D::KIND, port, options));
        let shared = driver.clone();
        let model = worker.run(move |operation| shared.identify(operation)).await?;
        Ok(Box::new(Self { driver, worker, model }))
    }

    async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&D, Job) -> Result<T, WalletError> + Send + 'static,
    ) -> Result<T, WalletError> {
        let driver = self.driver.clone();
        self.worker.run(move |operation| work(&driver, operation)).await
    }
}

#[async_trait]
impl<D: Driver> Wallet for Hardware<D> {
    fn model(&self) -> Model {
        self.model
    }

    async fn address(&self, path: &DerivationPath) -> Result<Address, WalletError> {
        let path = path.clone();
        self.run(move |driver, operation| driver.address(operation, &path)).await
    }

    async fn show_address(&self, account: &Account) -> Result<(), WalletError> {
        let account = account.clone();
        self.run(move |driver, operation| driver.show_address(operation, &account)).await
    }

    async fn check(&self, request: Request<'_>) -> Result<(), WalletError> {
        match request {
            Request::Transaction(tx) => {
                let tx = tx.clone();
                self.run(move |driver, operation| driver.check(operation, Request::Transaction(&tx))).await
            }
            Request::Message(message) => {
                let message = message.to_owned();
                self.run(move |driver, operation| driver.check(operation, Request::Message(&message))).await
            }
            Request::Hash(_) => Ok(()),
        }
    }

    async fn sign_transaction(&self, account: &Account, tx: &TxEip1559) -> Result<Signature, WalletError> {
        let (account, tx) = (account.clone(), tx.clone());
        self.run(move |driver, operation| driver.sign(operation, &account, Request::Transaction(&tx))).await
    }

    async fn sign_message(&self, account: &Account, message: &str) -> Result<Signature, WalletError> {
        let (account, message) = (account.clone(), message.to_owned());
        self.run(move |driver, operation| driver.sign(operation, &account, Request::Message(&message))).await
    }

    async fn sign_hash(&self, account: &Account, hash: B256) -> Result<Signature, WalletError> {
        let account = account.clone();
        self.run(move |driver, operation| driver.sign(operation, &account, Request::Hash(hash))).await
    }
}

/// Runs one of alloy's futures. They never wait, because the connections that we give them block.
pub(crate) fn finish<T>(
    kind: WalletKind,
    future: impl Future<Output = Result<T, WalletError>>,
) -> Result<T, WalletError> {
    future.now_or_never().unwrap_or_else(|| Err(WalletError::unreachable(kind, "its signer stalled")))
}

/// The one device of `found`. With several there is no telling which the owner means.
pub(crate) fn only_device<T>(kind: WalletKind, found: Vec<T>) -> Result<T, WalletError> {
    let mut found = found.into_iter();
    match (found.next(), found.next()) {
        (Some(device), None) => Ok(device),
        (Some(_), Some(_)) => Err(WalletError::SeveralDevices(kind)),
        (None, _) => Err(WalletError::Unplugged(kind)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_device_is_chosen_only_when_it_is_alone() {
        let kind = WalletKind::Ledger;
        assert_eq!(only_device(kind, vec![7]), Ok(7));
        assert_eq!(only_device::<u8>(kind, vec![]), Err(WalletError::Unplugged(kind)));
        assert_eq!(only_device(kind, vec![7, 8]), Err(WalletError::SeveralDevices(kind)));
    }
}
