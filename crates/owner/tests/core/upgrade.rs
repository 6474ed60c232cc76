//! Moving agents from version 1 of the contracts, and what a stop card can still do afterwards.

use std::fs;
use std::sync::Mutex;
use std::time::Duration;

use aegis_chain::{Deployment, Endpoint, Rpc};
use aegis_owner_core::{
    ActivityFilter, AgentState, Alert, AnyOrder, Error, Funding, Health, LaterOrder, Limits, Order, Outcome,
    Response, Review, Setup, StepState, TripwireSettings, Watch,
};
use alloy::primitives::{Address, Bytes, U256};
use serde_json::json;
use sqlx::ConnectOptions;
use sqlx::sqlite::SqliteConnectOptions;
use tokio::sync::Notify;
use tokio::time::{sleep, timeout};

use crate::chain::{Agent, Call, DAY, HOUR, USDC, call, eth, pay, transferCall, usdc};
use crate::recovery::new_computer;
use crate::world::{
    FIRST_IN_PRACTICE, Home, World, assert_says, funding, names, payer, payer_with, refused, session,
    session_that_leaves_after, trader,
};

async fn on_version_1() -> World {
    let world = World::new().await;
    world.make_agents_on(FIRST_IN_PRACTICE);
    fs::create_dir(world.path("new")).unwrap();
    world
}

async fn plan(home: &Home, order: impl Into<AnyOrder>) -> Result<Review, Error> {
    Box::pin(home.owner.plan_any(order.into(), None, &session())).await
}

async fn plan_upgrade(home: &Home, agents: &[&str]) -> Result<Review, Error> {
    let orders = Box::pin(home.owner.upgrade_orders(&names(agents), home.handoff("new"))).await?;
    let [order] = orders.try_into().unwrap();
    plan(home, order).await
}

async fn upgrade(home: &Home, agents: &[&str]) -> (Review, Outcome) {
    let review = plan_upgrade(home, agents).await.unwrap();
    let outcome = home.accept(&review).await.unwrap();
    assert_eq!((outcome.confirmed, outcome.confirmations), (true, review.confirmations));
    (review, outcome)
}

async fn account_of(home: &Home, name: &str) -> Address {
    home.status(name).await.account.parse().unwrap()
}

/// Its actions and orders, oldest first. None may be missing.
async fn history(home: &Home, name: &str) -> Vec<String> {
    let filter = ActivityFilter { agent: name.into(), ..ActivityFilter::default() };
    let rows = home.activity(&filter).await;
    assert_eq!(json!(home.owner.history_gaps(&filter).await.unwrap()), json!([]));
    rows.into_iter().rev().map(|row| row.text).collect()
}

fn payments(history: &[String]) -> Vec<&str> {
    history.iter().filter_map(|row| row.strip_prefix("Paid ")?.strip_suffix(" USDC to")).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn agents_move_with_their_money_usage_history_and_labels_and_a_frozen_one_stays_frozen() {
    let world = on_version_1().await;
    let funding = Funding { deposit: "0.01 ETH".into(), ..funding(&["100 USDC", "1 ETH", "2 WETH"]) };
    let old = world.hire_as(Setup { funding, ..world.setup("payer", payer()) }).await;
    world.hire("leaked", trader()).await;
    old.does(&[pay("10")]).await;
    // This read erases our copy of its key. The next payment is still unread when it moves.
    history(&world, "payer").await;
    old.does(&[pay("9")]).await;
    world.freeze(&["leaked"]).await;
    world.owner.set_note("payer", "Pays the shop").await.unwrap();
    let wires = TripwireSettings::all(Response::Freeze);
    world.owner.set_tripwire_settings("payer", wires).await.unwrap();
    let advice = Box::pin(world.owner.upgrade_advice(None)).await.unwrap();
    assert_eq!(
        Vec::from_iter(advice.iter().map(|it| (&*it.agent, it.at_risk))),
        [("payer", false), ("leaked", true)]
    );
    let in_wallet = world.chain.holding(USDC, world.wallet).await;

    let (review, outcome) = upgrade(&world, &[]).await;
    let warnings = Vec::from_iter(review.warnings.iter().map(|it| it.message.as_str())).join("\n");
    for phrase in ["stays there: 2 WETH.", "print it again", "doesn't hold the key of payer, so"] {
        assert_says(&warnings, phrase);
    }
    assert_eq!(outcome.handoffs.len(), 2);
    let (status, new) = (world.status("payer").await, old.moved_to(account_of(&world, "payer").await));
    assert_eq!([status.state, world.status("leaked").await.state], [AgentState::Active, AgentState::Frozen]);
    assert_eq!(world.chain.holding(USDC, new.account).await, usdc("81"));
    assert_eq!(world.chain.coin(new.account).await, eth("1.01"));
    assert_eq!(world.chain.holding(USDC, account_of(&world, "leaked").await).await, usdc("100"));
    assert_eq!(world.chain.holding(USDC, world.wallet).await, in_wallet);
    assert_eq!((&*status.note, status.handoff_saved), ("Pays the shop", true));
    assert_eq!(world.owner.tripwire_settings("payer").await.unwrap(), wires);
    assert!(Box::pin(world.owner.upgrade_advice(None)).await.unwrap().is_empty());
    assert_eq!(payments(&history(&world, "payer").await), ["10", "9"]);
    assert_eq!(world.status("payer").await.connection.since, None);

    assert!(old.is_denied(&[pay("1")]).await);
    new.does(&[pay("10")]).await;
    assert!(new.is_denied(&[pay("1.000001")]).await);
    new.does(&[pay("1")]).await;
    assert_eq!(payments(&history(&world, "payer").await), ["10", "9", "10", "1"]);
    assert_eq!(world.owner.spending("payer", 3).await.unwrap()[0].total.text, "30 USDC");
    history(&world, "leaked").await;
    refused(plan_upgrade(&world, &["payer"]).await, "nothing_to_do");

    let fresh = new_computer(&world).await;
    for _ in 0..2 {
        let found = Box::pin(fresh.owner.recover("practice", &world.wallet.to_string())).await.unwrap();
        let accounts = Vec::from_iter(found.iter().map(|agent| agent.account.parse::<Address>().unwrap()));
        assert_eq!(accounts, [new.account, account_of(&world, "leaked").await]);
    }
    assert_eq!(fresh.owner.agent_names().await.unwrap(), ["agent-1", "agent-2"]);
    assert_eq!(payments(&history(&fresh, "agent-1").await), ["10", "9", "10", "1"]);

    world.chain.send_as(world.wallet, call(USDC, &transferCall { to: old.account, amount: usdc("5") })).await;
    let checks = Box::pin(world.owner.doctor("payer", &session())).await.unwrap().checks;
    let last = checks.last().unwrap();
    assert_eq!((last.status, last.message.ends_with("holds 5 USDC.")), (Health::Warn, true));
    let order = LaterOrder::WithdrawFromOldAccount { agent: "payer".into(), tokens: Vec::new() };
    world.accept(&plan(&world, order).await.unwrap()).await.unwrap();
    assert_eq!(world.chain.holding(USDC, world.wallet).await, in_wallet);

    world.freeze(&[]).await;
    assert_eq!(world.status("payer").await.state, AgentState::Frozen);
    history(&world, "payer").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn it_goes_on_after_every_step_and_sends_on_only_what_came_back() {
    let world = on_version_1().await;
    let old = world.hire("payer", payer()).await;
    let in_wallet = world.chain.holding(USDC, world.wallet).await;
    let steps = plan_upgrade(&world, &[]).await.unwrap().steps;
    let signed = steps.iter().position(|step| step.by_guardian).unwrap();
    let review = plan_upgrade(&world, &[]).await.unwrap();
    refused(world.accept_in(&review, &session_that_leaves_after(signed - 1)).await, "cancelled");
    // The statements run out, and the agent goes on spending.
    world.chain.pass(2 * HOUR).await;
    old.does(&[pay("7")]).await;

    for _ in &steps {
        let later = world.reopened().await;
        let review = plan_upgrade(&later, &[]).await.unwrap();
        let step = review.steps.iter().position(|step| step.state != StepState::Done).unwrap();
        if let Err(error) = later.accept_in(&review, &session_that_leaves_after(step)).await {
            assert_eq!(error.code, "cancelled", "after step {step}: {error}");
        }
        if later.owner.open_orders().await.unwrap().is_empty() {
            break;
        }
    }
    assert!(world.owner.open_orders().await.unwrap().is_empty());
    let new = Agent::from_handoff(&world.path("new/payer-handoff.zip"), &world.chain);
    assert_eq!(world.chain.holding(USDC, new.account).await, usdc("93"));
    assert_eq!(world.chain.holding(USDC, world.wallet).await, in_wallet);
    new.does(&[pay("1")]).await;
    assert_eq!(payments(&history(&world, "payer").await), ["7", "1"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn many_agents_take_the_same_statements_and_a_changed_amount_is_reviewed_again() {
    let world = on_version_1().await;
    let first = world.hire("first", payer()).await;
    for number in 0..8 {
        let setup = world.setup(&format!("idle-{number}"), payer());
        world.give(Order::Setup(Box::new(Setup { funding: funding(&[]), handoff: None, ..setup }))).await;
    }
    let review = plan_upgrade(&world, &[]).await.unwrap();
    let count = |title: &str| review.steps.iter().filter(|step| step.title.starts_with(title)).count();
    // The guardians take one relay, and the move two.
    assert_eq!([count("Close"), count("Move"), count("The guardian relays")], [1, 1, 3]);
    first.does(&[pay("4")]).await;
    refused(world.accept(&review).await, "stale_review");

    let review = plan_upgrade(&world, &[]).await.unwrap();
    assert_eq!(review.steps.iter().find(|step| step.device.is_some()).unwrap().title, "Send 96 USDC");
    world.accept(&review).await.unwrap();
    assert_eq!(world.chain.holding(USDC, account_of(&world, "first").await).await, usdc("96"));
    let agents = Box::pin(world.owner.agents()).await.unwrap();
    assert_eq!(agents.iter().filter(|agent| agent.state == AgentState::Active).count(), 9);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_agent_that_rests_on_unknown_code_moves_two_days_after_that_is_trusted() {
    let world = on_version_1().await;
    let (feed, copy) =
        (aegis_practice::catalog().tokens[0].feed.unwrap().address, Address::repeat_byte(0xfe));
    let code = world.chain.ask("eth_getCode", json!([feed, "latest"])).await;
    world.chain.ask("anvil_setCode", json!([copy, code])).await;
    let Limits::File(file) = trader() else { panic!() };
    let mut file: serde_json::Value = serde_json::from_slice(&file).unwrap();
    file["constraints"]["assetLimits"][0]["feed"] = json!({ "address": copy, "maxAge": "25h" });
    world.hire("trader", Limits::File(file.to_string().into())).await;
    assert_says(&refused(plan_upgrade(&world, &[]).await, "untrusted_code"), "trader can't move");

    world.make_agents_on(&Deployment::second(true).to_string());
    let trust =
        || LaterOrder::Trust { network: "practice".into(), owner: world.wallet.to_string(), limits: None };
    let review = plan(&world, trust()).await.unwrap();
    assert_says(&review.warnings[0].message, &copy.to_string());
    world.accept(&review).await.unwrap();
    assert_says(&refused(plan(&world, trust()).await, "nothing_to_do"), "already");
    assert_says(&refused(plan_upgrade(&world, &[]).await, "untrusted_code"), "You have trusted it");
    world.chain.pass(2 * DAY + 60).await;
    upgrade(&world, &[]).await;
    assert_eq!(world.status("trader").await.state, AgentState::Active);
}

async fn until(what: &str, holds: impl AsyncFn() -> bool) {
    let waiting = async {
        while !holds().await {
            sleep(Duration::from_millis(200)).await;
        }
    };
    timeout(Duration::from_secs(90), waiting).await.expect(what);
}

/// Gives the alerts of a watch that runs while `meanwhile` does.
async fn watching(world: &World, meanwhile: impl AsyncFnOnce(&Mutex<Vec<Alert>>)) -> Vec<Alert> {
    let (alerts, ready, session) = (Mutex::new(Vec::new()), Notify::new(), session());
    let (on_ready, on_alert) =
        (|_| ready.notify_one(), |alert: &Alert| alerts.lock().unwrap().push(alert.clone()));
    let watch = Watch { every: Duration::from_millis(200), webhook: None };
    let script = async {
        ready.notified().await;
        meanwhile(&alerts).await;
        session.cancel();
    };
    tokio::join!(Box::pin(world.owner.watch(watch, &on_ready, &on_alert, &session)), Box::pin(script))
        .0
        .unwrap();
    alerts.into_inner().unwrap()
}

async fn journal(home: &Home) -> sqlx::SqliteConnection {
    SqliteConnectOptions::new().filename(home.path("data/journal.sqlite")).connect().await.unwrap()
}

fn card(to: Address) -> Call {
    Call { target: to, value: U256::ZERO, data: Bytes::new() }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_watch_takes_the_move_for_no_theft_and_answers_the_old_card() {
    let world = on_version_1().await;
    let old = world.hire("payer", payer_with(json!({ "maxDaily": "100 USDC" }))).await;
    let wires = TripwireSettings::all(Response::Freeze);
    world.owner.set_tripwire_settings("payer", wires).await.unwrap();
    old.does(&[pay("10")]).await;
    upgrade(&world, &["payer"]).await;
    let new = old.moved_to(account_of(&world, "payer").await);

    let alerts = watching(&world, async |alerts| {
        let is_followed = async || {
            let query = sqlx::query("SELECT 1 FROM settings WHERE name LIKE 'old card%'");
            query.fetch_optional(&mut journal(&world).await).await.unwrap().is_some()
        };
        until("the first look", is_followed).await;
        // Other transfers of the owner's stop nothing, and don't hide the card's.
        world.chain.send_as(world.wallet, card(new.account)).await;
        sleep(Duration::from_secs(1)).await;
        new.does(&[pay("1")]).await;
        world
            .chain
            .send_as(world.wallet, card(Deployment::first(true).contracts().unwrap().hub.address))
            .await;
        world.chain.send_as(world.wallet, card(new.account)).await;
        until("an alert", async || !alerts.lock().unwrap().is_empty()).await;
    })
    .await;
    assert_eq!(Vec::from_iter(alerts.iter().map(|it| (&*it.tripwire, it.frozen))), [("stop", true)]);
    assert!(new.is_denied(&[pay("1")]).await);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_watch_copies_a_stop_by_card_into_an_account_that_has_a_gas_budget() {
    let world = World::new().await;
    let agent = world.hire("payer", payer()).await;
    // A setup on that route would need a bundler.
    sqlx::query("UPDATE agents SET route = 'bundler'").execute(&mut journal(&world).await).await.unwrap();
    world.give(Order::ChangeLimits { agent: "payer".into(), limits: payer() }).await;
    let contracts = Deployment::second(true).contracts().unwrap();
    world.chain.send_as(world.wallet, card(contracts.stops().unwrap())).await;
    let url = format!(
        "http://127.0.0.1:{}",
        fs::read_to_string(world.path("data/practice-network/port")).unwrap().trim()
    );
    let rpc = Rpc::new(aegis_practice::CHAIN_ID, &[Endpoint::parse(&url).unwrap()]).unwrap();
    let leaks = async || {
        let states = contracts.snapshots(&rpc, &[agent.account], &[], Default::default()).await;
        states.unwrap()[0].as_ref().unwrap().leaks_gas()
    };
    assert!(leaks().await);
    watching(&world, async |_| until("the copy", async || !leaks().await).await).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_computer_that_missed_the_move_freezes_the_new_account() {
    let world = on_version_1().await;
    let old = world.hire("payer", payer()).await;
    let elsewhere = new_computer(&world).await;
    Box::pin(elsewhere.owner.recover("practice", &world.wallet.to_string())).await.unwrap();
    let guardian = Box::pin(elsewhere.owner.guardians(Some("practice"))).await.unwrap().remove(0).address;
    world.chain.set_coin(guardian.parse().unwrap(), eth("1")).await;
    let (network, owner) = ("practice".into(), world.wallet.to_string());
    world.give(Order::ChangeGuardians { network, owner, address: guardian, remove: false }).await;
    upgrade(&world, &["payer"]).await;

    elsewhere.freeze(&["agent-1"]).await;
    assert!(old.moved_to(account_of(&world, "payer").await).is_denied(&[pay("1")]).await);
}
