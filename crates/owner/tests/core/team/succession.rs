use std::sync::Mutex;
use std::time::Duration;

use aegis_chain::Deployment;
use aegis_owner_core::{ActivityFilter, AgentState, Alert, Health, LaterOrder, Order, TeamOrder, Watch};
use alloy::primitives::{Address, U256};
use tokio::time::timeout;

use super::{Wallet, give, team, warnings};
use crate::chain::{Agent, Call, DAY, USDC, call, new_address, pay, usdc};
use crate::world::{World, assert_says, names, payer, refused, session};

alloy::sol! {
    function handOver(address owner, uint256 count);
}

async fn takeover(world: &World, heir: &Wallet) -> Result<Vec<LaterOrder>, aegis_owner_core::Error> {
    heir.plug_into(world);
    Box::pin(world.owner.takeover_orders("practice", &world.wallet.to_string(), &heir.address.to_string()))
        .await
}

/// Those that a watch gives with its first.
async fn first_alerts(world: &World) -> Vec<Alert> {
    let (alerts, session) = (Mutex::new(Vec::new()), session());
    let on_alert = |alert: &Alert| {
        alerts.lock().unwrap().push(alert.clone());
        session.cancel();
    };
    let watch = Watch { every: Duration::from_secs(1), webhook: None };
    timeout(Duration::from_secs(60), Box::pin(world.owner.watch(watch, &|_| (), &on_alert, &session)))
        .await
        .unwrap()
        .unwrap();
    alerts.into_inner().unwrap()
}

#[tokio::test(flavor = "multi_thread")]
async fn after_the_delay_the_new_owner_does_all_that_the_old_one_did() {
    let world = World::new().await;
    let agent = world.hire("payer", payer()).await;
    agent.does(&[pay("10")]).await;
    world.activity(&ActivityFilter::default()).await;
    let (owner, heir) = (Wallet::owners(&world), Wallet::connect(&world).await);
    refused(takeover(&world, &heir).await, "no_owner_change");
    let review = owner.gives(&world, TeamOrder::ChangeOwner { to: heir.address.to_string() }).await;
    assert_eq!(warnings(&review), ["new_owner"]);

    let [accepting] = takeover(&world, &heir).await.unwrap().try_into().unwrap();
    give(&world, accepting).await;
    world.freeze(&[]).await;
    assert_says(&refused(takeover(&world, &heir).await, "not_ready"), "can be taken over from");
    world.chain.pass(2 * DAY).await;
    let [taking] = takeover(&world, &heir).await.unwrap().try_into().unwrap();
    give(&world, taking).await;
    assert!(takeover(&world, &heir).await.unwrap().is_empty());

    let status = world.status("payer").await;
    assert_eq!((status.owner, status.state), (heir.address.to_string(), AgentState::Frozen));
    let (_, outcome) = world.give(world.rotation(&["payer"], "new.zip")).await;
    let renewed = Agent::from_handoff(&outcome.handoffs[0].path, &world.chain);
    renewed.does(&[pay("10")]).await;
    let diagnosis = Box::pin(world.owner.doctor("payer", &session())).await.unwrap();
    assert!(diagnosis.checks.iter().all(|check| check.status != Health::Fail), "{diagnosis:?}");
    let payments =
        world.activity(&ActivityFilter::default()).await.into_iter().filter(|row| row.what == "pay");
    assert_eq!(payments.count(), 2);
    assert!(world.owner.history_gaps(&ActivityFilter::default()).await.unwrap().is_empty());

    let stops = Box::pin(world.owner.freeze(&[], &session())).await.unwrap().stops;
    assert_eq!(
        Vec::from_iter(stops.iter().map(|it| (it.owner.clone(), it.holds()))),
        [(heir.address.to_string(), true)]
    );
    assert!(renewed.is_denied(&[pay("1")]).await);
    let before = world.chain.holding(USDC, heir.address).await;
    world.give(Order::Revoke { agents: names(&["payer"]), withdraw: true }).await;
    assert_eq!(world.chain.holding(USDC, heir.address).await - before, usdc("80"));
}

#[tokio::test(flavor = "multi_thread")]
async fn the_watch_tells_once_for_all_agents_how_to_veto_the_recovery_address() {
    let world = World::new().await;
    world.hire("first", payer()).await;
    world.hire("second", payer()).await;
    let (owner, recovery, heir) = (Wallet::owners(&world), Wallet::connect(&world).await, new_address());
    let asking = || TeamOrder::RecoverOwner { owner: String::new(), to: heir.to_string() };
    recovery.is_refused(&world, asking(), "not_recovery").await;
    owner.gives(&world, TeamOrder::SetRecovery { address: Some(recovery.address.to_string()) }).await;
    recovery.gives(&world, asking()).await;

    let [alert] = first_alerts(&world).await.try_into().unwrap();
    let stops = Deployment::second(true).contracts().unwrap().stops().unwrap();
    assert_eq!(alert.tripwire, "owner");
    for phrase in [heir.to_string(), "aegis-owner owner cancel".into(), format!("to {stops} cancels it")] {
        assert_says(&alert.message, &phrase);
    }
    assert_eq!(warnings(&owner.gives(&world, TeamOrder::CancelChange).await), ["may_ask_again"]);
    assert!(world.owner.owner_notices().await.unwrap().is_empty());

    recovery.gives(&world, asking()).await;
    assert!(team(&world).await.change.unwrap().by_recovery);
    world
        .chain
        .send_as(owner.address, Call { target: stops, value: U256::ZERO, data: Default::default() })
        .await;
    assert!(team(&world).await.change.is_none());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_handover_that_a_stranger_finished_is_told_of_and_followed_when_asked() {
    let world = World::new().await;
    world.hire("moved", payer()).await;
    let (owner, heir) = (Wallet::owners(&world), Wallet::connect(&world).await);
    owner.gives(&world, TeamOrder::ChangeOwner { to: heir.address.to_string() }).await;
    heir.gives(&world, TeamOrder::AcceptChange { owner: String::new() }).await;
    world.chain.pass(2 * DAY).await;
    let hub = Deployment::second(true).contracts().unwrap().hub.address;
    let finishing = call(hub, &handOverCall { owner: owner.address, count: U256::MAX });
    world.chain.send_as(Address::repeat_byte(0x77), finishing).await;

    assert_says(&first_alerts(&world).await[0].message, &format!("--owner {}", heir.address));
    let unfreezing = || Order::Unfreeze { agents: names(&["moved"]) };
    refused(world.plan(unfreezing(), None).await, "owner_changed");
    Box::pin(world.owner.recover("practice", &heir.address.to_string())).await.unwrap();
    world.give(unfreezing()).await;

    // The hub still lists it under the old owner, whose stop doesn't hold it.
    owner.plug_into(&world);
    world.hire("kept", payer()).await;
    let stops = Box::pin(world.owner.freeze(&[], &session())).await.unwrap().stops;
    let old = stops.iter().find(|stop| stop.owner == owner.address.to_string()).unwrap();
    assert_eq!((old.holds(), old.agents.len()), (true, 1), "{old:?}");
}
