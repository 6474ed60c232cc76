//! Whether an agent can work, and what follows once it has shown that it holds its key.

use aegis_owner_core::{Health, Order, Setup};
use alloy::primitives::U256;
use serde_json::json;

use crate::chain::{Agent, DAY, ENTRY_POINT, HOUR, pay};
use crate::world::{Home, World, names, payer, payer_with, session};

/// The checks that don't pass, each of which must have a remedy.
async fn troubles(home: &Home, name: &str) -> Vec<String> {
    let diagnosis = Box::pin(home.owner.doctor(name, &session())).await.unwrap();
    let found: Vec<_> = diagnosis.checks.iter().filter(|check| check.status != Health::Pass).collect();
    assert!(found.iter().all(|check| check.remedy.is_some()));
    assert_eq!(diagnosis.ready, found.iter().all(|check| check.status == Health::Warn));
    found.iter().map(|check| format!("{} {:?}", check.code, check.status)).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_first_action_connects_an_agent_and_an_old_keys_proves_nothing_of_a_new_one() {
    let world = World::new().await;
    world.hire("actor", payer()).await.does(&[pay("1")]).await;
    world.give(world.rotation(&["actor"], "rotated.zip")).await;
    assert_eq!(troubles(&world, "actor").await, ["signer Warn"]);
    assert!(world.status("actor").await.connection.key_held);

    Agent::from_handoff(&world.path("rotated.zip"), &world.chain).does(&[pay("1")]).await;
    assert!(troubles(&world, "actor").await.is_empty());
    assert!(!world.status("actor").await.connection.key_held);

    // A key that the owner chose to keep can still be exported.
    world.hire_as(Setup { keep_key: true, ..world.setup("kept", payer()) }).await.does(&[pay("1")]).await;
    assert!(troubles(&world, "kept").await.is_empty());
    world.give(Order::Export { agent: "kept".into(), handoff: world.handoff("again.zip") }).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn each_trouble_is_named_by_its_own_check() {
    let world = World::new().await;
    let (chain, agent) =
        (&world.chain, world.hire("payer", payer_with(json!({ "maxDaily": "10 USDC" }))).await);
    agent.does(&[pay("1")]).await;
    assert!(troubles(&world, "payer").await.is_empty());
    let mut healthy = chain.snapshot().await;
    let mut expect_then_undo = async |trouble: &str| {
        assert_eq!(troubles(&world, "payer").await, [trouble]);
        chain.revert(healthy.take()).await;
        // A real chain never gets shorter.
        chain.mine(3).await;
        healthy = chain.snapshot().await;
    };

    chain.set_coin(agent.key.address(), U256::ZERO).await;
    expect_then_undo("funding Fail").await;
    world.give(Order::Withdraw { agents: names(&["payer"]), tokens: Vec::new() }).await;
    expect_then_undo("funding Fail").await;
    agent.does(&[pay("9")]).await;
    expect_then_undo("quota Warn").await;
    world.freeze(&["payer"]).await;
    expect_then_undo("validity Fail").await;
    let limits = payer_with(json!({ "activeHours": { "from": "22:00", "until": "02:00" } }));
    world.give(Order::ChangeLimits { agent: "payer".into(), limits }).await;
    expect_then_undo("validity Warn").await;
    chain.pass(27 * DAY + 12 * HOUR).await;
    expect_then_undo("validity Warn").await;
    chain.pass(31 * DAY).await;
    expect_then_undo("validity Fail").await;
    let code = chain.ask("eth_getCode", json!([ENTRY_POINT, "latest"])).await;
    chain.ask("anvil_setCode", json!([ENTRY_POINT, format!("{}00", code.as_str().unwrap())])).await;
    // A program checks the code once.
    assert_eq!(troubles(&world.reopened().await, "payer").await, ["code Fail"]);
}
