//! What agents and their owner did, and what that added up to.

use aegis_owner_core::{ActivityFilter, ActivityKind, Order};
use alloy::primitives::aliases::{U24, U160};
use alloy::primitives::{Address, U256};
use alloy::sol;
use jiff::Timestamp;
use serde_json::json;

use crate::chain::{Call, DAY, PAYEE, USDC, approveCall, call, pay, usdc};
use crate::world::{Home, World, assert_says, payer, refused, session, trader};

sol! {
    struct Swap {
        address tokenIn; address tokenOut; uint24 fee; address recipient;
        uint256 amountIn; uint256 amountOutMinimum; uint160 sqrtPriceLimitX96;
    }
    function exactInputSingle(Swap params);
}

const LABEL: &str = "=HYPERLINK(\"x\");+1, 代理";

fn buy_weth(recipient: Address, amount: U256) -> [Call; 2] {
    let catalog = aegis_practice::catalog();
    let router = catalog.venues.iter().find(|venue| venue.id == "uniswap-v3").unwrap().address;
    let params = Swap {
        tokenIn: USDC,
        tokenOut: catalog.find_asset("WETH").unwrap().address,
        fee: U24::from(500),
        recipient,
        amountIn: amount,
        amountOutMinimum: U256::ZERO,
        sqrtPriceLimitX96: U160::ZERO,
    };
    [call(USDC, &approveCall { spender: router, amount }), call(router, &exactInputSingleCall { params })]
}

fn of(agent: &str, kind: Option<ActivityKind>) -> ActivityFilter {
    ActivityFilter { agent: agent.into(), kind, ..ActivityFilter::default() }
}

async fn texts(home: &Home, filter: ActivityFilter) -> Vec<String> {
    home.activity(&filter).await.into_iter().map(|row| row.text).collect()
}

/// Yesterday and today.
async fn spent(home: &Home) -> Vec<String> {
    Box::pin(home.owner.read_history(Some("payer"), &session())).await.unwrap();
    let days = home.owner.spending("payer", 2).await.unwrap().remove(0).days;
    days.into_iter().map(|day| day.spent.text).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn actions_and_orders_appear_newest_first_and_can_be_filtered_and_paged() {
    let world = World::new().await;
    let (payer, trader) = (world.hire("payer", payer()).await, world.hire("trader", trader()).await);
    payer.does(&[pay("1"), pay("2")]).await;
    let second_day = world.chain.jump_to_hour(6).await;
    let transaction = payer.does(&[pay("4.5")]).await;
    trader.does(&buy_weth(trader.account, usdc("25"))).await;
    world.freeze(&["trader"]).await;
    world.give(Order::Renew { agent: "payer".into(), until: "30d".into() }).await;
    world.owner.set_contact(&PAYEE.to_string(), Some(LABEL)).await.unwrap();

    let all = ActivityFilter::default;
    let rows = world.activity(&all()).await;
    let lines: Vec<_> =
        rows[..6].iter().map(|row| format!("{}: {}", row.agent.as_ref().unwrap(), row.text)).collect();
    let expected = [
        "payer: Changed its limits",
        "trader: Frozen",
        "trader: Swapped 25 USDC at",
        "payer: Paid 4.5 USDC to",
        "payer: Paid 2 USDC to",
        "payer: Paid 1 USDC to",
    ];
    assert_eq!(lines, expected);
    assert_says(rows[2].party.as_ref().unwrap().label.as_ref().unwrap(), "Uniswap");
    assert_eq!(json!(rows[3].party), json!({ "address": PAYEE, "label": LABEL }));
    assert_eq!(rows[3].transaction, Some(transaction));
    let amount = json!({ "asset": USDC.to_string(), "symbol": "USDC", "units": "4500000", "number": "4.5" });
    assert_eq!(json!(rows[3].amounts), json!([amount]));
    let orders = world.activity(&of("payer", Some(ActivityKind::Order))).await;
    let mut setup: Vec<_> = orders[1..].iter().map(|row| row.what.as_str()).collect();
    setup.sort_unstable();
    assert_eq!(setup, ["create", "fund", "gas", "handoff"]);
    assert_eq!(spent(&world).await, ["3 USDC", "4.5 USDC"]);

    let date = |seconds| Timestamp::from_second(seconds).unwrap().strftime("%Y-%m-%d").to_string();
    let labelled = ActivityFilter { party: LABEL.into(), since: date(second_day), ..all() };
    assert_eq!(texts(&world, labelled).await, ["Paid 4.5 USDC to"]);
    let earlier = ActivityFilter { until: date(second_day - DAY), ..of("payer", Some(ActivityKind::Action)) };
    assert_eq!(texts(&world, earlier).await, ["Paid 2 USDC to", "Paid 1 USDC to"]);
    assert!(
        texts(&world, ActivityFilter { party: PAYEE.to_string(), ..of("trader", None) }).await.is_empty()
    );

    let (mut paged, mut filter) = (Vec::new(), all());
    while paged.is_empty() || filter.before.is_some() {
        let page = world.owner.activity(&filter, 1).await.unwrap();
        paged.extend(page.rows);
        filter.before = page.next;
    }
    assert_eq!(json!(paged), json!(rows));
}

#[tokio::test]
async fn a_filter_that_makes_no_sense_is_refused() {
    let (home, all) = (Home::new().await, ActivityFilter::default);
    for (filter, most, code) in [
        (ActivityFilter { since: "03/04/2027".into(), ..all() }, 50, "bad_date"),
        (all(), 1_001, "bad_limit"),
        (ActivityFilter { before: Some("x".into()), ..all() }, 50, "bad_page"),
        (of("nobody", None), 50, "unknown_agent"),
    ] {
        refused(home.owner.activity(&filter, most).await, code);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_payment_counts_once_whatever_a_reorg_or_another_reader_does() {
    let world = World::new().await;
    let (chain, agent) = (&world.chain, world.hire("payer", payer()).await);
    agent.does(&[pay("3")]).await;
    chain.jump_to_hour(6).await;
    agent.does(&[pay("4.75")]).await;

    let fork = chain.snapshot().await;
    agent.does(&[pay("7")]).await;
    assert_eq!(spent(&world).await, ["3 USDC", "11.75 USDC"]);
    chain.revert(fork).await;
    agent.does(&[pay("0.05")]).await;
    chain.mine(2).await;
    let actions = texts(&world, of("payer", Some(ActivityKind::Action))).await;
    assert_eq!(actions, ["Paid 0.05 USDC to", "Paid 4.75 USDC to", "Paid 3 USDC to"]);
    assert_eq!(spent(&world).await, ["3 USDC", "4.8 USDC"]);

    agent.does(&[pay("0.2")]).await;
    let (second, third) = (world.reopened().await, world.reopened().await);
    tokio::join!(spent(&world), spent(&second), spent(&third));
    assert_eq!(spent(&world).await, ["3 USDC", "5 USDC"]);
}
