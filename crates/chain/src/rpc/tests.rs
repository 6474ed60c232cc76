//! The layer's own decisions, against RPCs that answer by a script.

use std::convert::Infallible;
use std::sync::atomic::{AtomicU64, Ordering};

use alloy::primitives::U64;
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use tokio::net::TcpListener;

use super::*;
use crate::Receipt;
use crate::abi::Erc20;

const CHAIN: u64 = 7;
const KEY: Address = Address::repeat_byte(1);
const HASH: B256 = B256::repeat_byte(2);

type Script = dyn Fn(&str, &Value) -> Result<Value, (i64, &'static str)> + Send + Sync;

#[derive(Clone)]
pub(crate) struct Fake {
    endpoint: Endpoint,
    /// The calls in each HTTP request, but for the proof of the chain.
    requests: Arc<Mutex<Vec<Vec<Value>>>>,
}

impl Fake {
    pub(crate) async fn new(
        script: impl Fn(&str, &Value) -> Result<Value, (i64, &'static str)> + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        // A port may be used again, and what was learned of a URL lasts.
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let url =
            format!("http://{}/{}", listener.local_addr().unwrap(), COUNT.fetch_add(1, Ordering::Relaxed));
        let fake = Self { endpoint: Endpoint::parse(&url).unwrap(), requests: Arc::default() };
        let (server, script): (_, Arc<Script>) = (fake.clone(), Arc::new(script));
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                let (server, script) = (server.clone(), script.clone());
                let service = service_fn(move |request| server.clone().serve(script.clone(), request));
                tokio::spawn(
                    hyper::server::conn::http1::Builder::new()
                        .serve_connection(TokioIo::new(stream), service),
                );
            }
        });
        fake
    }

    async fn serve(
        self,
        script: Arc<Script>,
        request: hyper::Request<Incoming>,
    ) -> Result<hyper::Response<Full<hyper::body::Bytes>>, Infallible> {
        let body: Value = serde_json::from_slice(&request.collect().await.unwrap().to_bytes()).unwrap();
        let calls = body.as_array().cloned().unwrap_or_else(|| vec![body.clone()]);
        let answer = |call: &Value| match call["method"].as_str().unwrap() {
            "eth_chainId" => json!({ "jsonrpc": "2.0", "id": call["id"], "result": U64::from(CHAIN) }),
            method => match script(method, &call["params"]) {
                Ok(result) => json!({ "jsonrpc": "2.0", "id": call["id"], "result": result }),
                Err((code, message)) => {
                    json!({ "jsonrpc": "2.0", "id": call["id"], "error": { "code": code, "message": message } })
                }
            },
        };
        // Backwards, as a batch's answers may come in any order.
        let reply = if body.is_array() { calls.iter().rev().map(answer).collect() } else { answer(&body) };
        let asked: Vec<_> = calls.into_iter().filter(|call| call["method"] != "eth_chainId").collect();
        lock(&self.requests).extend((!asked.is_empty()).then_some(asked));
        Ok(hyper::Response::new(reply.to_string().into()))
    }

    /// The methods of each request since the last time.
    pub(crate) fn asked(&self) -> Vec<String> {
        let methods = |calls: Vec<Value>| {
            calls.iter().map(|call| call["method"].as_str().unwrap().to_owned()).collect::<Vec<_>>().join(" ")
        };
        std::mem::take(&mut *lock(&self.requests)).into_iter().map(methods).collect()
    }
}

pub(crate) fn rpc(fakes: &[&Fake]) -> Rpc {
    Rpc::new(CHAIN, &fakes.iter().map(|fake| fake.endpoint.clone()).collect::<Vec<_>>()).unwrap()
}

fn number(value: u64) -> Result<Value, (i64, &'static str)> {
    Ok(json!(U64::from(value)))
}

fn mined_in(block: u64) -> Receipt {
    serde_json::from_value(json!({ "status": "0x1", "blockNumber": U64::from(block), "logs": [] })).unwrap()
}

#[tokio::test]
async fn what_is_asked_at_once_is_one_request_and_each_gets_its_own_answer() {
    let fake = Fake::new(|method, _| number(method.len() as u64)).await;
    let rpc = rpc(&[&fake]);
    let answers = tokio::try_join!(rpc.next_nonce(KEY), rpc.holding(KEY, Address::ZERO), rpc.next_nonce(KEY));
    assert_eq!(answers.unwrap(), (23, U256::from(14), 23));
    assert_eq!(fake.asked(), ["eth_getTransactionCount eth_getBalance"]);
}

#[tokio::test]
async fn an_rpc_that_ignores_state_overrides_is_asked_each_read_alone_from_then_on() {
    let fake = Fake::new(|_, params| {
        Ok(if params[2].is_null() { json!(B256::with_last_byte(5)) } else { json!("0x") })
    })
    .await;
    let (rpc, ask) = (rpc(&[&fake]), Erc20::balanceOfCall { holder: KEY });
    for expected in [&["eth_call", "eth_call eth_call"][..], &["eth_call eth_call"]] {
        let balances = tokio::try_join!(rpc.probe(KEY, &ask), rpc.probe(Address::repeat_byte(3), &ask));
        assert_eq!(balances.unwrap(), (Some(U256::from(5)), Some(U256::from(5))));
        assert_eq!(fake.asked(), expected);
    }
}

#[tokio::test]
async fn each_method_goes_to_an_rpc_that_serves_it() {
    let first = Fake::new(
        |method, _| if method == "web3_sha3" { Err((-32601, "no such method")) } else { number(1) },
    )
    .await;
    let second = Fake::new(|_, _| number(2)).await;
    for method in ["web3_sha3", "eth_gasPrice", "web3_sha3"] {
        let answer: U64 = rpc(&[&first, &second]).request(method, NO_PARAMS).await.unwrap();
        assert_eq!(answer.to::<u64>(), if method == "web3_sha3" { 2 } else { 1 });
    }
    assert_eq!(first.asked(), ["web3_sha3", "eth_gasPrice"]);
    assert_eq!(second.asked(), ["web3_sha3", "web3_sha3"]);
}

#[tokio::test]
async fn a_throttled_rpc_is_waited_for_where_the_other_cannot_help() {
    let refusals = AtomicU64::new(0);
    let first = Fake::new(move |_, _| match refusals.fetch_add(1, Ordering::Relaxed) {
        0 => Err((-32016, "over rate limit")),
        _ => number(1),
    })
    .await;
    let second = Fake::new(|_, _| Err((-32601, "no such method"))).await;
    assert_eq!(rpc(&[&first, &second]).next_nonce(KEY).await.unwrap(), 1);
    assert_eq!((first.asked().len(), second.asked().len()), (2, 1));
}

#[tokio::test]
async fn nothing_is_sent_while_a_stop_goes_first_but_the_stop() {
    let fake = Fake::new(|_, _| number(1)).await;
    let (ordinary, stop) = (rpc(&[&fake]), rpc(&[&fake]).urgent());
    let precedence = stop.go_first();
    let stopping = async {
        for _ in 0..3 {
            stop.mined_nonce(KEY).await.unwrap();
        }
        drop(precedence);
    };
    let (balance, ()) = tokio::join!(ordinary.holding(KEY, Address::ZERO), stopping);
    assert_eq!(balance.unwrap(), U256::ONE);
    let count = "eth_getTransactionCount";
    assert_eq!(fake.asked(), [count, count, count, "eth_getBalance"]);
}

#[tokio::test]
async fn after_a_receipt_latest_is_a_block_at_or_after_it() {
    let head = AtomicU64::new(40);
    let fake = Fake::new(move |method, params| match method {
        "eth_blockNumber" => number(head.fetch_add(3, Ordering::Relaxed)),
        _ => Ok(params[1].clone()),
    })
    .await;
    let rpc = rpc(&[&fake]);
    rpc.note_mined(KEY, 0, HASH, &mined_in(42));
    assert_eq!(rpc.holding(KEY, Address::ZERO).await.unwrap(), U256::from(43));
    assert_eq!(fake.asked(), ["eth_blockNumber", "eth_blockNumber", "eth_getBalance"]);
}

#[tokio::test]
async fn our_own_higher_nonce_is_trusted_unless_a_reorg_took_its_transaction() {
    for (in_block, expected) in [(HASH, 6), (B256::ZERO, 5)] {
        let fake = Fake::new(move |method, _| match method {
            "eth_getBlockByNumber" => Ok(json!({ "transactions": [in_block] })),
            _ => number(5),
        })
        .await;
        let earlier = rpc(&[&fake]);
        earlier.note_mined(KEY, 5, HASH, &mined_in(42));
        let later = rpc(&[&fake]);
        later.add_landmarks(
            serde_json::from_str(&serde_json::to_string(&earlier.landmarks()).unwrap()).unwrap(),
        );
        assert_eq!(later.next_nonce(KEY).await.unwrap(), expected);
    }
}
