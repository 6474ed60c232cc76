//! Requests to a network's RPCs, in the owner's order of preference.
//!
//! alloy's fallback layer races its transports and takes an error reply for an answer, so one throttled or
//! wrong-chain node would win. Here each node must prove its chain, and only a revert is final.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use alloy::eips::BlockId;
use alloy::primitives::{Address, Bytes, U64};
use alloy::rpc::client::{ClientBuilder, RpcClient};
use alloy::rpc::json_rpc::{RpcError, RpcRecv, RpcSend};
use alloy::rpc::types::TransactionRequest;
use alloy::sol_types::SolCall;
use alloy::transports::layers::{RateLimitRetryPolicy, RetryBackoffLayer, RetryPolicy};
use alloy::transports::{TransportError, TransportErrorKind};
use tokio::sync::OnceCell;

use crate::{Endpoint, Error, abi};

const RETRIES: u32 = 4;
const BACKOFF_MILLIS: u64 = 400;
const COMPUTE_UNITS_PER_SECOND: u64 = 10_000;
const THROTTLED: i64 = -32016;
/// In blocks. Healthy nodes differ by one all the time.
const TOLERATED_LAG: u64 = 1;
pub(crate) const NO_PARAMS: [(); 0] = [];

#[derive(Clone, Debug)]
pub struct Rpc {
    chain_id: u64,
    nodes: Vec<Arc<Node>>,
    /// The node that answered last, so that one which hangs is waited for once and not at every request.
    working: Arc<AtomicUsize>,
}

impl Rpc {
    pub fn new(chain_id: u64, endpoints: &[Endpoint]) -> Result<Self, Error> {
        Ok(Self {
            chain_id,
            nodes: endpoints.iter().map(|url| Node::new(url).map(Arc::new)).collect::<Result<_, _>>()?,
            working: Arc::default(),
        })
    }

    /// The chain that an endpoint says it serves.
    pub async fn chain_id_of(endpoint: &Endpoint) -> Result<u64, Error> {
        Node::new(endpoint)?.chain_id().await
    }

    pub fn chain_id(&self) -> u64 {
        self.chain_id
    }

    pub(crate) fn each_node(&self) -> impl Iterator<Item = Self> {
        self.nodes.iter().map(|node| Self {
            chain_id: self.chain_id,
            nodes: vec![node.clone()],
            working: Arc::default(),
        })
    }

    /// Turns to the first node that answers promptly, for this chain, and isn't behind the others.
    pub async fn choose_node(&self) {
        if self.nodes.len() < 2 {
            return;
        }
        let head = |node: Self| async move { Ok((node.block_number().await?, node)) };
        // If none answers, the next request says why.
        let heads = self.gather(head, |_| false).await.unwrap_or_default();
        let newest = heads.iter().map(|(block, _)| *block).max().unwrap_or_default();
        let current: Vec<_> = heads
            .iter()
            .filter(|(block, _)| newest - block <= TOLERATED_LAG)
            .flat_map(|(_, it)| &it.nodes)
            .collect();
        if let Some(index) =
            self.nodes.iter().position(|node| current.iter().any(|other| Arc::ptr_eq(node, other)))
        {
            self.working.store(index, Ordering::Relaxed);
        }
    }

    /// The first node's answer that is one. Failing that, the first node's error.
    pub async fn request<P: RpcSend, R: RpcRecv>(&self, method: &'static str, params: P) -> Result<R, Error> {
        let mut first_error = None;
        let from_working = self.nodes.iter().enumerate().cycle().skip(self.working.load(Ordering::Relaxed));
        for (index, node) in from_working.take(self.nodes.len()) {
            match node.request_on(self.chain_id, method, params.clone()).await {
                settled @ (Ok(_) | Err(Error::Reverted { .. })) => {
                    self.working.store(index, Ordering::Relaxed);
                    return settled;
                }
                Err(error) => first_error.get_or_insert(error),
            };
        }
        Err(first_error.unwrap_or_else(|| Error::BadUrl("the network has no RPC".into())))
    }

    pub async fn code(&self, address: Address, block: BlockId) -> Result<Bytes, Error> {
        self.request("eth_getCode", (address, block)).await
    }

    pub async fn view<C: SolCall>(&self, to: Address, call: &C, block: BlockId) -> Result<C::Return, Error> {
        let output = self.call(to, call, block).await?;
        C::abi_decode_returns_validate(&output).map_err(|_| Error::Nonsense(C::SIGNATURE))
    }

    /// `None` where no contract is at `to`, or it doesn't have this function.
    pub async fn probe<C: SolCall>(&self, to: Address, call: &C) -> Result<Option<C::Return>, Error> {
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

#[derive(Clone, Copy, Debug)]
struct BriefRetries;

impl RetryPolicy for BriefRetries {
    fn should_retry(&self, error: &TransportError) -> bool {
        RateLimitRetryPolicy::default().should_retry(error)
            || error.as_error_resp().is_some_and(|reply| reply.code == THROTTLED)
    }

    /// A node may ask for minutes, which neither a stop nor the next RPC can wait for.
    fn backoff_hint(&self, _: &TransportError) -> Option<Duration> {
        None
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
        let http = endpoint.client()?;

        let client = ClientBuilder::default()
            .layer(RetryBackoffLayer::new_with_policy(
                RETRIES,
                BACKOFF_MILLIS,
                COMPUTE_UNITS_PER_SECOND,
                BriefRetries,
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
        // Asked together, to save a round trip. The answer counts only if the chain is right.
        let (found, answer) = tokio::join!(self.chain_id(), self.request(method, params));
        match found? {
            found if found == expected => answer,
            found => Err(Error::WrongChain { host: self.endpoint.to_string(), expected, found }),
        }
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
                    Some(cause) => self.endpoint.unreachable(cause),
                    // The retry layer gave up.
                    None => Error::Throttled { host },
                },
                (None, _) => Error::Nonsense(method),
            },
            _ => Error::Nonsense(method),
        }
    }
}
