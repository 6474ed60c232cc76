//! Each limit as the account enforces it, and as the owner has it explained and changes it.

use std::collections::BTreeSet;
use std::fs;

use aegis_owner_core::{AgentState, Explanation, Order};
use alloy::primitives::U256;
use alloy::sol;
use jiff::Timestamp;
use serde_json::json;

use crate::chain::{Call, DAY, HOUR, PAYEE, USDC, approveCall, call, new_address, pay, pay_to, usdc};
use crate::world::{Home, World, assert_says, comparison, payer, payer_with};

sol! {
    function increaseAllowance(address spender, uint256 amount);
}

pub(crate) async fn explain(home: &Home, calls: &[Call]) -> Explanation {
    Box::pin(home.owner.explain("payer", &home.request("payer", calls).await)).await.unwrap()
}

/// What was attempted and what is allowed, in base units.
fn excess(verdict: &Explanation) -> [&str; 2] {
    assert!(!verdict.allowed);
    [&verdict.attempted, &verdict.limit].map(|money| money.as_ref().unwrap().units.as_str())
}

fn resets_at(verdict: &Explanation) -> Option<i64> {
    verdict.resets_at.as_ref().map(|time| time.parse::<Timestamp>().unwrap().as_second())
}

#[tokio::test(flavor = "multi_thread")]
async fn explain_names_the_rule_with_what_was_attempted_and_what_is_allowed() {
    let world = World::new().await;
    let morning = world.chain.jump_to_hour(6).await;
    let agent = world.hire("payer", payer_with(json!({ "maxDaily": "15 USDC" }))).await;

    assert!(explain(&world, &[pay("10")]).await.allowed);
    assert_eq!(world.chain.holding(USDC, agent.account).await, usdc("100"));

    let batch = explain(&world, &[pay("6"), pay("4.000001")]).await;
    assert_eq!(excess(&batch), ["10000001", "10000000"]);
    assert_says(&batch.message, "10.000001 USDC");
    assert_says(&batch.message, " 10 USDC");

    let (stranger, mut rules) = (new_address(), BTreeSet::new());
    assert_says(&explain(&world, &[pay_to(stranger, "1")]).await.message, &stranger.to_string());
    for cause in [
        pay("11"),
        pay_to(stranger, "1"),
        Call { target: PAYEE, value: U256::ONE, data: Default::default() },
        call(USDC, &approveCall { spender: PAYEE, amount: U256::ONE }),
        call(USDC, &increaseAllowanceCall { spender: PAYEE, amount: U256::ONE }),
    ] {
        let verdict = explain(&world, &[cause]).await;
        assert!(!verdict.allowed && rules.insert(verdict.rule.clone()), "{verdict:?}");
    }

    agent.does(&[pay("10")]).await;
    assert!(agent.is_denied(&[pay("5.000001")]).await);
    let daily = explain(&world, &[pay("5.000001")]).await;
    assert_eq!((excess(&daily), resets_at(&daily)), (["5000001", "5000000"], Some(morning + 18 * HOUR)));
    world.chain.jump_to_hour(0).await;
    agent.does(&[pay("10")]).await;

    let request = fs::read_to_string(world.request("payer", &[pay("1")]).await).unwrap();
    let foreign = world.file(request.replace(&agent.account.to_string(), &stranger.to_string()));
    assert_says(&world.owner.explain("payer", &foreign).await.unwrap_err().message, "account");
}

#[tokio::test(flavor = "multi_thread")]
async fn outside_its_active_hours_an_agent_moves_nothing() {
    let world = World::new().await;
    let evening = world.chain.jump_to_hour(18).await;
    let agent = world
        .hire("payer", payer_with(json!({ "activeHours": { "from": "08:00", "until": "18:00" } })))
        .await;
    assert!(agent.is_denied(&[pay("1")]).await);
    assert_eq!(resets_at(&explain(&world, &[pay("1")]).await), Some(evening + 14 * HOUR));
    world.chain.jump_to_hour(8).await;
    agent.does(&[pay("1")]).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn the_lifetime_cap_outlasts_the_day() {
    let world = World::new().await;
    let agent = world.hire("payer", payer_with(json!({ "maxTotal": "12 USDC" }))).await;
    agent.does(&[pay("10")]).await;
    world.chain.jump_to_hour(6).await;

    assert!(agent.is_denied(&[pay("2.000001")]).await);
    let verdict = explain(&world, &[pay("2.000001")]).await;
    assert_eq!((resets_at(&verdict), verdict.limit.unwrap().text.as_str()), (None, "2 USDC"));
    agent.does(&[pay("2")]).await;
    let quota = world.status("payer").await.assets.remove(0).quota.unwrap();
    assert_eq!(quota.left_in_total.unwrap().units, "0");
}

#[tokio::test(flavor = "multi_thread")]
async fn the_count_limit_stops_small_payments_and_expiry_stops_all() {
    let world = World::new().await;
    let until = Timestamp::from_second(world.chain.jump_to_hour(6).await + DAY - HOUR).unwrap();
    let agent =
        world.hire("payer", payer_with(json!({ "maxTxCount": 1, "validUntil": until.to_string() }))).await;
    agent.does(&[pay("0.01")]).await;
    assert!(agent.is_denied(&[pay("0.01")]).await);

    world.chain.jump_to_hour(6).await;
    assert!(agent.is_denied(&[pay("0.01")]).await);
    assert_eq!(world.status("payer").await.state, AgentState::Expired);
}

#[tokio::test(flavor = "multi_thread")]
async fn renewing_moves_only_the_expiry_and_the_handoff_keeps_working() {
    let world = World::new().await;
    let agent = world.hire("payer", payer()).await;
    for (until, change, soon) in [("2d", "Expires: ", true), ("30d", "LOOSER Expires: ", false)] {
        let changes =
            comparison(&world.give(Order::Renew { agent: "payer".into(), until: until.into() }).await.0);
        assert!(matches!(&changes[..], [only] if only.starts_with(change)), "{changes:?}");
        assert_eq!(world.status("payer").await.expires_soon, soon);
    }
    agent.does(&[pay("5")]).await;
}
