//! Requests to the running anvil.

use std::time::Duration;

use alloy::primitives::{Address, Bytes, U64, U256, address};
use alloy::rpc::client::RpcClient;
use alloy::rpc::json_rpc::{RpcError, RpcRecv, RpcSend};
use alloy::sol_types::SolCall;
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use crate::error::{Error, Result};

/// Deploys and mints everything. Nobody has its key: anvil impersonates it, so it signs nothing.
pub(crate) const OPERATOR: Address = address!("0x00000000000000000000000000000000000ae915");
const CREATE2_DEPLOYER: Address = address!("0x4e59b44847b379578588920cA78FbF26c0B4956C");
/// Enough for the largest contract. Stating it saves an estimate per transaction.
const GAS: u64 = 16_000_000;
const TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Debug)]
pub(crate) struct Node(RpcClient);

impl Node {
    pub(crate) fn new(mut url: Url) -> Result<Self> {
        // The keeper passes these requests straight to anvil, even when the network is rough.
        url.set_query(Some("control"));
        // reqwest needs a provider even for plain HTTP. This fails only when there already is one.
        #[expect(
            deprecated,
            reason = "ring lacks only post-quantum key exchange, and is the provider that we build"
        )]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let client = reqwest::Client::builder()
            .no_proxy()
            .tls_certs_only([])
            .timeout(TIMEOUT)
            .build()
            .map_err(|error| Error::Refused(error.to_string()))?;
        Ok(Self(RpcClient::new_http_with_client(client, url)))
    }

    async fn request<R: RpcRecv>(&self, method: &'static str, params: impl RpcSend) -> Result<R> {
        self.0.request(method, params).await.map_err(|error| match error {
            RpcError::Transport(_) => Error::NotRunning,
            other => Error::Refused(format!("{method}: {other}")),
        })
    }

    /// One of anvil's own methods, whose reply says nothing.
    pub(crate) async fn control(&self, method: &'static str, params: impl RpcSend) -> Result<()> {
        self.request::<Value>(method, params).await.map(drop)
    }

    pub(crate) async fn nonce(&self, address: Address) -> Result<u64> {
        Ok(self.request::<U64>("eth_getTransactionCount", (address, "latest")).await?.to())
    }

    pub(crate) async fn code(&self, address: Address) -> Result<Bytes> {
        self.request("eth_getCode", (address, "latest")).await
    }

    /// Sends a transaction as the operator, and waits for it to succeed. No `to` creates a contract.
    pub(crate) async fn send(&self, to: Option<Address>, value: U256, data: Vec<u8>) -> Result<()> {
        #[derive(Debug, Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Receipt {
            status: U64,
            transaction_hash: String,
        }

        let transaction = json!({
            "from": OPERATOR, "to": to, "value": value, "data": Bytes::from(data), "gas": U64::from(GAS),
        });
        let receipt: Receipt = self.request("eth_sendTransactionSync", (transaction,)).await?;
        if receipt.status.is_zero() {
            return Err(Error::Refused(format!("transaction {} reverted", receipt.transaction_hash)));
        }
        Ok(())
    }

    pub(crate) async fn call(&self, to: Address, call: impl SolCall) -> Result<()> {
        self.send(Some(to), U256::ZERO, call.abi_encode()).await
    }

    /// Deploys through the CREATE2 deployer, whose calldata is a salt and then the creation code.
    pub(crate) async fn create2(&self, calldata: &[u8]) -> Result<Address> {
        let (salt, code) = calldata
            .split_first_chunk::<32>()
            .ok_or_else(|| Error::Refused("a deployment starts with a 32-byte salt".into()))?;
        let address = CREATE2_DEPLOYER.create2_from_code(salt, code);
        if self.code(address).await?.is_empty() {
            self.send(Some(CREATE2_DEPLOYER), U256::ZERO, calldata.to_vec()).await?;
            self.settle().await?;
        }
        Ok(address)
    }

    /// Gets what was just done saved, and shown even by a rough network's node that is a block behind.
    pub(crate) async fn settle(&self) -> Result<()> {
        self.control("anvil_mine", (U64::from(2),)).await
    }
}
