//! Requests to a network's RPCs, which may be throttled, behind, or short of a method.
//!
//! A caller only asks. What it asks at once travels together (`parcel`, `reader`), goes to an RPC that serves it
//! and waits where that helps (`settle`, `pace`), and is never answered from before our own last transaction
//! (`landmarks`).
//!
//! alloy's layers don't serve here. Its fallback takes an error reply for an answer, its retries neither turn to
//! another RPC nor let a stop go first, and its batching of calls needs Multicall3 on the chain.

mod abilities;
mod fault;
mod landmarks;
mod node;
mod pace;
mod parcel;
mod question;
mod reader;
mod settle;
#[cfg(test)]
pub(crate) mod tests;
mod waiting;
mod wire;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use alloy::eips::BlockId;
use alloy::primitives::{Address, B256, Bytes, U256};
use alloy::rpc::json_rpc::{RpcRecv, RpcSend};
use alloy::sol_types::SolCall;

pub use self::abilities::Abilities;
pub use self::landmarks::Landmarks;
pub(crate) use self::node::Measures;
use self::node::Node;
pub use self::node::Precedence;
use self::parcel::Outbox;
use self::question::Question;
use self::reader::Read;
pub use self::waiting::follow_waits;
use crate::transaction::Head;
use crate::{Endpoint, Error};

/// Healthy nodes differ by a block all the time, and on a fast chain by several.
const TOLERATED_LAG: Duration = Duration::from_secs(2);
pub(crate) const NO_PARAMS: [(); 0] = [];

#[derive(Clone, Debug)]
pub struct Rpc {
    chain_id: u64,
    /// In the owner's order of preference.
    nodes: Vec<Arc<Node>>,
    manner: Manner,
    landmarks: Arc<Mutex<Landmarks>>,
    outbox: Arc<Outbox>,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
enum Manner {
    Patient,
    /// Each RPC is asked once, and nothing is waited for.
    Hasty,
    /// Hasty, and it ignores the pace that other requests keep.
    Urgent,
}

/// How long ago a network's RPCs refused this process an `eth_call` as one too many. `None` for never.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Throttling {
    pub by_any: Option<Duration>,
    /// Each of them has refused one within this time.
    pub by_all: Option<Duration>,
}

impl Rpc {
    pub fn new(chain_id: u64, endpoints: &[Endpoint]) -> Result<Self, Error> {
        Ok(Self {
            chain_id,
            nodes: endpoints.iter().map(Node::shared).collect(),
            manner: Manner::Patient,
            landmarks: Arc::default(),
            outbox: Arc::default(),
        })
    }

    /// The chain that an endpoint says it serves.
    pub async fn chain_id_of(endpoint: &Endpoint) -> Result<u64, Error> {
        let any_chain = Self::new(0, std::slice::from_ref(endpoint))?;
        Ok(any_chain.request::<_, alloy::primitives::U64>(node::CHAIN_ID, NO_PARAMS).await?.to())
    }

    pub fn chain_id(&self) -> u64 {
        self.chain_id
    }

    /// The first RPC's host.
    pub fn host(&self) -> String {
        self.endpoint().map(Endpoint::to_string).unwrap_or_default()
    }

    pub(crate) fn endpoint(&self) -> Option<&Endpoint> {
        self.nodes.first().map(|node| &node.endpoint)
    }

    /// For a question that isn't worth waiting for.
    #[must_use]
    pub fn hasty(&self) -> Self {
        Self { manner: Manner::Hasty, outbox: Arc::default(), ..self.clone() }
    }

    /// For a stop, whose requests wait for nothing. Its caller asks again by itself.
    #[must_use]
    pub fn urgent(&self) -> Self {
        Self { manner: Manner::Urgent, outbox: Arc::default(), ..self.clone() }
    }

    /// Holds back this process's other requests to these RPCs, which could use up what a stop needs.
    pub fn go_first(&self) -> Precedence {
        Precedence::over(&self.nodes)
    }

    pub fn throttling(&self) -> Throttling {
        let each = || self.nodes.iter().map(|node| node.throttled_ago());
        let by_all = each().try_fold(Duration::ZERO, |longest, ago| Some(longest.max(ago?)));
        Throttling { by_any: each().flatten().min(), by_all }
    }

    pub(crate) fn each_node(&self) -> impl Iterator<Item = Self> {
        self.nodes.iter().map(|node| Self {
            nodes: vec![node.clone()],
            outbox: Arc::default(),
            ..self.clone()
        })
    }

    /// What has been measured of the chain, by any request of this process. `update` may add to it.
    pub(crate) fn measures(&self, update: impl FnOnce(&mut Measures)) -> Measures {
        self.nodes.first().map(|node| node.measures(update)).unwrap_or_default()
    }

    /// Passes over the RPCs that don't answer promptly, serve another chain, or are behind the others.
    pub async fn choose_node(&self) {
        if self.nodes.len() < 2 {
            return;
        }
        let head = |node: Self| async move { Ok((node.head().await?, node)) };
        // If none answers, the next request says why.
        let Ok(heads) = self.hasty().gather(head, |_| false).await else { return };
        let Some((newest, _)) = heads.iter().max_by_key(|(head, _)| head.number) else { return };
        let keeps_up = |head: &Head| {
            head.number() >= self.floor().unwrap_or_default().min(newest.number())
                && (newest.number() - head.number() <= 1
                    || newest.timestamp.saturating_sub(head.timestamp) <= U256::from(TOLERATED_LAG.as_secs()))
        };
        let head_of = |node: &Arc<Node>| {
            let answer = heads.iter().find(|(_, rpc)| rpc.nodes.iter().any(|other| Arc::ptr_eq(node, other)));
            answer.map(|(head, _)| head).filter(|head| keeps_up(head))
        };
        self.nodes.iter().for_each(|node| node.pass_over(head_of(node).is_none()));
        if let Some(head) = self.nodes.iter().find_map(head_of) {
            self.outbox.saw_head(head.number());
        }
    }

    /// The first answer that is one, from any RPC.
    pub async fn request<P: RpcSend, R: RpcRecv>(&self, method: &'static str, params: P) -> Result<R, Error> {
        let answer = self.ask(Question::new::<R>(method, params)?).await?;
        serde_json::from_str(answer.get()).map_err(|_| Error::Nonsense(method))
    }

    pub async fn code(&self, address: Address, block: BlockId) -> Result<Bytes, Error> {
        self.request("eth_getCode", (address, block)).await
    }

    /// `None` where there is no code.
    pub(crate) async fn code_hash(&self, address: Address, block: BlockId) -> Result<Option<B256>, Error> {
        Ok(B256::try_from(&*self.read(Read::CodeHash(address), block).await?.0).ok())
    }

    pub(crate) async fn balance(&self, address: Address, block: BlockId) -> Result<U256, Error> {
        let balance = self.read(Read::Balance(address), block).await?;
        U256::try_from_be_slice(&balance).ok_or(Error::Nonsense("eth_getBalance"))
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

    pub(crate) async fn call<C: SolCall>(
        &self,
        to: Address,
        call: &C,
        block: BlockId,
    ) -> Result<Bytes, Error> {
        self.read(Read::Call(to, call.abi_encode().into()), block).await
    }
}

/// Nothing here panics while it holds a lock, and what the locks guard is only ever a hint.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
