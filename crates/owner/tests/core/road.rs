//! What holds for every order: only the reviewed bytes are signed, and each step happens once.

use std::fs;
use std::time::Duration;

use aegis_owner_core::{AgentState, Order, Setup, Signing, StepState};
use alloy::primitives::U256;
use serde_json::json;

use crate::chain::{Agent, Call, PAYEE, USDC, eth, pay, usdc};
use crate::world::{
    World, assert_says, funding, payer, payer_with, refused, session, session_that_leaves_after,
};

fn fund(amounts: &[&str]) -> Order {
    Order::Fund { agent: "payer".into(), funding: funding(amounts) }
}

#[tokio::test(flavor = "multi_thread")]
async fn nothing_is_signed_on_a_stale_review_or_past_a_warning() {
    let world = World::new().await;
    let (chain, agent) = (&world.chain, world.hire("payer", payer()).await);
    let nonce = chain.nonce(world.wallet).await;

    let earlier = world.plan(fund(&["1 USDC"]), None).await.unwrap();
    let later = world.plan(fund(&["2 USDC"]), None).await.unwrap();
    assert_says(&refused(world.accept(&earlier).await, "stale_review"), "Another order was planned");
    chain.send_as(world.wallet, Call { target: PAYEE, value: U256::ONE, data: Default::default() }).await;
    assert_says(
        &refused(world.accept(&later).await, "stale_review"),
        "Your wallet has sent another transaction",
    );

    let limits = payer_with(json!({ "allowedRecipients": [USDC] }));
    let doubtful = world.plan(Order::ChangeLimits { agent: "payer".into(), limits }, None).await.unwrap();
    for acknowledged in [vec![], vec!["leaked_key".to_owned()]] {
        refused(world.owner.apply(&doubtful.id, &acknowledged, &session()).await, "not_acknowledged");
    }
    assert_eq!(chain.nonce(world.wallet).await, nonce + 1);
    assert_eq!(chain.holding(USDC, agent.account).await, usdc("100"));

    assert!(world.accept(&doubtful).await.unwrap().confirmed);
    refused(world.accept(&doubtful).await, "stale_review");
    assert_eq!(chain.nonce(world.wallet).await, nonce + 2);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_finished_setup_given_again_signs_nothing_and_one_with_other_limits_is_refused() {
    let world = World::new().await;
    let setup = world.setup("twice", payer());
    world.hire_as(setup.clone()).await;
    let (nonce, zip) = (world.chain.nonce(world.wallet).await, fs::read(world.path("twice.zip")).unwrap());

    assert_eq!(world.give(Order::Setup(Box::new(setup.clone()))).await.1.confirmations, 0);
    let limits = payer_with(json!({ "maxPerTx": "20 USDC" }));
    let other = Setup { limits, handoff: Some(world.handoff("other.zip")), ..setup };
    refused(world.plan(Order::Setup(Box::new(other)), None).await, "name_taken");
    assert!(world.owner.open_orders().await.unwrap().is_empty());
    assert_eq!(world.chain.nonce(world.wallet).await, nonce);
    assert_eq!(fs::read(world.path("twice.zip")).unwrap(), zip);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_order_that_was_left_goes_on_where_it_was_unless_it_is_discarded() {
    let world = World::new().await;
    let (chain, setup) = (&world.chain, Order::Setup(Box::new(world.setup("payer", payer()))));
    let review = world.plan(setup.clone(), Some(Signing::Direct)).await.unwrap();
    refused(world.accept_in(&review, &session_that_leaves_after(0)).await, "cancelled");
    assert!(!world.status("payer").await.handoff_saved);

    let (review, outcome) = world.reopened().await.give(setup).await;
    let states: Vec<_> = review.steps.iter().map(|step| step.state).collect();
    assert_eq!(states, [StepState::Done, StepState::Unsigned, StepState::Unsigned]);
    let agent = Agent::from_handoff(&outcome.handoffs[0].path, chain);
    agent.does(&[pay("1")]).await;

    let review = world.plan(fund(&["1 ETH", "5 USDC"]), None).await.unwrap();
    refused(world.accept_in(&review, &session_that_leaves_after(0)).await, "cancelled");
    let [open] = world.owner.open_orders().await.unwrap().try_into().unwrap();
    world.owner.discard(&open.id).await.unwrap();
    refused(world.owner.resume(&open.id, &session()).await, "unknown_order");
    assert_eq!(
        [chain.coin(agent.account).await, chain.holding(USDC, agent.account).await],
        [eth("1"), usdc("99")]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_transaction_that_waits_holds_up_other_orders_and_is_paid_once() {
    let world = World::new().await;
    let (chain, agent) = (&world.chain, world.hire("payer", payer()).await);
    chain.mine_by_itself(false).await;
    let review = world.plan(fund(&["5 USDC"]), None).await.unwrap();
    let outcome = world.accept_in(&review, &session().with_patience(Duration::from_millis(1))).await.unwrap();
    assert!(!outcome.confirmed);

    let [open] = world.owner.open_orders().await.unwrap().try_into().unwrap();
    assert_eq!(
        (open.title.as_str(), open.waiting_transaction.as_ref()),
        ("Fund payer", outcome.transactions.first())
    );
    refused(world.plan(fund(&["6 USDC"]), None).await, "unfinished_order");
    assert!(world.owner.discard(&open.id).await.is_err());

    chain.mine(1).await;
    chain.mine_by_itself(true).await;
    let review = world.owner.resume(&open.id, &session()).await.unwrap();
    assert_eq!(world.accept(&review).await.unwrap().confirmations, 0);
    assert_eq!(chain.holding(USDC, agent.account).await, usdc("105"));

    // Once it is finished, the same words are a new order.
    world.give(fund(&["5 USDC"])).await;
    assert_eq!(chain.holding(USDC, agent.account).await, usdc("110"));
    assert_eq!(world.status("payer").await.state, AgentState::Active);
}
