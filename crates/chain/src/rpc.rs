//! Requests to a network's RPCs, in the owner's order of preference.
//!
//! alloy's fallback layer races its transports and takes an error reply for an answer, so one throttled or
//! wrong-chain node would win. Here each node proves its chain first, and only a revert is final.

use std::sync::Arc;
use std::time::Duration;

use alloy::eips::BlockId;
use alloy::primitives::{Address, Bytes, U64};
use alloy::rpc::client::{ClientBuilder, RpcClient};
use alloy::rpc::json_rpc::{RpcError, RpcRecv, RpcSend};
use alloy::rpc::types::TransactionRequest;
use alloy::sol_types::SolCall;
use alloy::transports::layers::{RateLimitRetryPolicy, RetryBackoffLayer};
use alloy::transports::{TransportError, TransportErrorKind};
use tokio::sync::OnceCell;

use crate::{Endpoint, Error, abi};

const REQUEST_TIMEOUT: Duration = Duration::from_secs(15);
const RETRIES: u32 = 4;
const BACKOFF_MILLIS: u64 = 400;
const COMPUTE_UNITS_PER_SECOND: u64 = 10_000;
const THROTTLED: i64 = -32016;
pub(crate) const NO_PARAMS: [(); 0] = [];

#[derive(Clone, Debug)]
pub struct Rpc {
    chain_id: u64,
    nodes: Arc<[Node]>,
}

impl Rpc {
    pub fn new(chain_id: u64, endpoints: &[Endpoint]) -> Result<Self, Error> {
        Ok(Self { chain_id, nodes: endpoints.iter().map(Node::new).collect::<Result<_, _>>()? })
    }

    /// The chain that an endpoint says it serves.
    pub async fn chain_id_of(endpoint: &Endpoint) -> Result<u64, Error> {
        Node::new(endpoint)?.chain_id().await
    }

    pub fn chain_id(&self) -> u64 {
        self.chain_id
    }

    /// The first node's answer that is one. Failing that, the first node's error.
    pub(crate) async fn request<P: RpcSend, R: RpcRecv>(
        &self,
        method: &'static str,
        params: P,
    ) -> Result<R, Error> {
        let mut first_error = None;
        for node in self.nodes.iter() {
            match node.request_on(self.chain_id, method, params.clone()).await {
                settled @ (Ok(_) | Err(Error::Reverted { .. })) => return settled,
                Err(error) => first_error.get_or_insert(error),
            };
        }
        Err(first_error.unwrap_or_else(|| Error::BadUrl("the network has no RPC".into())))
    }

    pub(crate) async fn code(&self, address: Address, block: BlockId) -> Result<Bytes, Error> {
        self.request("eth_getCode", (address, block)).await
    }

    pub(crate) async fn view<C: SolCall>(
        &self,
        to: Address,
        call: &C,
        block: BlockId,
    ) -> Result<C::Return, Error> {
        let output = self.call(to, call, block).await?;
        C::abi_decode_returns_validate(&output).map_err(|_| Error::Nonsense(C::SIGNATURE))
    }

    /// `None` where no contract is at `to`, or it doesn't have this function.
    pub(crate) async fn probe<C: SolCall>(&self, to: Address, call: &C) -> Result<Option<C::Return>, Error> {
        match self.call(to, call, BlockId::latest()).await {
            Ok(output) => Ok(C::abi_decode_returns_validate(&output).ok()),
            Err(Error::Reverted { .. }) => Ok(None),
            Err(error) => Err(error),
        }
    }

    async fn call<C: SolCall>(&self, to: Address, call: &C, block: BlockId) -> Result<Bytes, Error> {
        let request = TransactionRequest::default().to(to).input(call.abi_encode().into()).normalized_input();
        self.request("eth_call", (request, block)).await
    }
}

struct Node {
    endpoint: Endpoint,
    client: RpcClient,
    chain_id: OnceCell<u64>,
}

impl std::fmt::Debug for Node {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.endpoint.fmt(formatter)
    }
}

impl Node {
    fn new(endpoint: &Endpoint) -> Result<Self, Error> {
        // An error here only says that a provider is installed already.
        #[expect(deprecated, reason = "ring lacks only post-quantum key exchange")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let mut http =
            reqwest::Client::builder().timeout(REQUEST_TIMEOUT).redirect(reqwest::redirect::Policy::none());
        if endpoint.is_loopback() {
            http = http.no_proxy();
        }
        if !endpoint.is_https() {
            // Reading the system's root certificates is slow, and plain HTTP needs none.
            http = http.tls_certs_only([]);
        }
        let http = http.build().map_err(|error| unreachable(endpoint, &error))?;
        let policy = RateLimitRetryPolicy::default()
            .or(|error| error.as_error_resp().is_some_and(|reply| reply.code == THROTTLED));
        let client = ClientBuilder::default()
            .layer(RetryBackoffLayer::new_with_policy(
                RETRIES,
                BACKOFF_MILLIS,
                COMPUTE_UNITS_PER_SECOND,
                policy,
            ))
            .http_with_client(http, endpoint.expose().clone());
        Ok(Self { endpoint: endpoint.clone(), client, chain_id: OnceCell::new() })
    }

    async fn chain_id(&self) -> Result<u64, Error> {
        let ask = async || Ok(self.request::<_, U64>("eth_chainId", NO_PARAMS).await?.to());
        self.chain_id.get_or_try_init(ask).await.copied()
    }

    async fn request_on<P: RpcSend, R: RpcRecv>(
        &self,
        expected: u64,
        method: &'static str,
        params: P,
    ) -> Result<R, Error> {
        let found = self.chain_id().await?;
        if found != expected {
            return Err(Error::WrongChain { host: self.endpoint.to_string(), expected, found });
        }
        self.request(method, params).await
    }

    async fn request<P: RpcSend, R: RpcRecv>(&self, method: &'static str, params: P) -> Result<R, Error> {
        self.client.request(method, params).await.map_err(|error| self.classify(method, &error))
    }

    /// Never passes on alloy's own text, which can hold the whole URL.
    fn classify(&self, method: &'static str, error: &TransportError) -> Error {
        let host = self.endpoint.to_string();
        match error {
            RpcError::ErrorResp(reply) if reply.message.contains("revert") => {
                let data = reply.as_revert_data().unwrap_or_default();
                Error::Reverted { reason: self.endpoint.quote(&abi::revert_reason(&data)), data }
            }
            RpcError::ErrorResp(reply) => {
                Error::Refused { host, message: self.endpoint.quote(&reply.message) }
            }
            RpcError::Transport(kind) => match (kind.as_http_error(), kind) {
                (Some(http), _) => Error::Refused { host, message: format!("HTTP status {}.", http.status) },
                (None, TransportErrorKind::Custom(cause)) => match cause.downcast_ref::<reqwest::Error>() {
                    Some(cause) => unreachable(&self.endpoint, cause),
                    // The retry layer gave up.
                    None => Error::Throttled { host },
                },
                (None, _) => Error::Nonsense(method),
            },
            _ => Error::Nonsense(method),
        }
    }
}

fn unreachable(endpoint: &Endpoint, error: &reqwest::Error) -> Error {
    let root = std::iter::successors(std::error::Error::source(error), |cause| cause.source()).last();
    let cause = root.map_or_else(|| "no answer".into(), |root| endpoint.quote(&root.to_string()));
    Error::Unreachable { host: endpoint.to_string(), cause }
}
