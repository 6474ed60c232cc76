//! The pager, against nodes with 60 million blocks, five to a second, and no logs in them.

use alloy::primitives::{B256, U64};
use jiff::SignedDuration;
use serde_json::{Value, json};

use super::*;
use crate::rpc::tests::{Fake, rpc};

const HEAD: u64 = 60_000_000;
const DAY: u64 = 432_000;

#[derive(Clone, Copy)]
struct Node {
    /// The most blocks in a request for logs, and how it refuses more.
    cap: (u64, &'static str),
    oldest: u64,
    /// What it has pruned, it answers with an empty list.
    is_silent: bool,
}

const WHOLE: Node = Node { cap: (u64::MAX, ""), oldest: 0, is_silent: false };
const CAPPED: Node = Node { cap: (2_000, "limited to a 2,000 range"), ..WHOLE };

impl Node {
    async fn start(self) -> Fake {
        let number = |tag: &Value| serde_json::from_value::<U64>(tag.clone()).map_or(HEAD, |it| it.to());
        Fake::new(move |method, params| {
            let first = number(if method == "eth_getLogs" { &params[0]["fromBlock"] } else { &params[0] });
            match method {
                "eth_blockNumber" => Ok(json!(U64::from(HEAD))),
                "eth_getLogs" if number(&params[0]["toBlock"]) - first >= self.cap.0 => Err((-32000, self.cap.1)),
                _ if first < self.oldest && !self.is_silent => Err((4444, "pruned history unavailable")),
                "eth_getBlockByNumber" => {
                    Ok(json!({ "number": U64::from(first), "hash": B256::ZERO, "timestamp": U64::from(first / 5) }))
                }
                "eth_getBlockReceipts" if first < self.oldest => Ok(Value::Null),
                _ => Ok(json!([])),
            }
        })
        .await
    }
}

#[tokio::test]
async fn an_rpcs_reach_is_found_in_a_few_requests() {
    let days = |days: i64| Some(SignedDuration::from_hours(24 * days));
    for (node, expected) in [
        (WHOLE, Some((None, None))),
        (CAPPED, Some((Some(2_000), None))),
        (Node { cap: (10_000, "range too large"), ..WHOLE }, Some((Some(10_000), None))),
        (Node { oldest: HEAD - 10 * DAY, ..CAPPED }, Some((Some(2_000), days(7)))),
        (Node { oldest: HEAD - 40 * DAY, is_silent: true, ..WHOLE }, Some((None, days(30)))),
        (Node { oldest: HEAD - 60_000, ..WHOLE }, Some((None, days(0)))),
        (Node { cap: (0, "no"), ..WHOLE }, None),
    ] {
        let fake = node.start().await;
        let reach = rpc(&[&fake]).log_reach().await.unwrap();
        assert_eq!(reach.map(|reach| (reach.range, reach.keeps)), expected);
        assert!(fake.asked().len() <= 9);
    }
}

#[tokio::test]
async fn a_pruned_node_gives_all_that_it_has_and_another_the_rest() {
    let (pruned, capped) = (Node { oldest: HEAD - 123_456, ..WHOLE }.start().await, CAPPED.start().await);
    let (mut pager, mut last) = (rpc(&[&pruned, &capped]).log_pager(), HEAD);
    let host = pager.hosts().remove(0);
    while let Ok(page) = pager.newest(&Filter::new(), 0..=last, Some(&host)).await {
        assert_eq!(*page.blocks.end(), last);
        last = page.blocks.start() - 1;
    }
    assert_eq!(last, HEAD - 123_457);
    let page = pager.newest(&Filter::new(), 0..=last, None).await.unwrap();
    assert_eq!((page.blocks, page.host == host), (last - 1_999..=last, false));
}

#[tokio::test]
async fn the_oldest_first_reader_gets_to_its_last_block_at_the_rpcs_cap() {
    let fake = CAPPED.start().await;
    let rpc = rpc(&[&fake]);
    let first = rpc.first_block_since(jiff::Timestamp::from_second(11_996_000).unwrap(), HEAD).await.unwrap();
    assert_eq!(first, HEAD - 20_000);
    let mut reader = rpc.read_logs(Vec::new(), first, rpc.latest_block().await.unwrap());
    let mut end = 0;
    while let Some((_, block)) = reader.page().await.unwrap() {
        end = block.number;
    }
    assert_eq!((end, fake.asked().iter().filter(|method| *method == "eth_getLogs").count()), (HEAD, 12));
}
