//! What version 2's one stop and its counted salts ask of the app.

use aegis_owner_core::{AgentState, Funding, Order, Review, Setup, Signing, StepState};

use crate::chain::{Agent, eth, pay};
use crate::recovery::new_computer;
use crate::world::{
    FIRST_IN_PRACTICE, World, assert_says, funding, names, payer, refused, session, session_that_leaves_after,
};

#[tokio::test(flavor = "multi_thread")]
async fn a_setup_that_a_stop_interrupts_is_signed_again_and_its_coin_is_sent_once() {
    let world = World::new().await;
    world.hire("first", payer()).await;
    let funding = Funding { agent_gas: Some("0.01 ETH".into()), ..funding(&["1 ETH", "100 USDC"]) };
    let setup = Order::Setup(Box::new(Setup { funding, ..world.setup("second", payer()) }));
    let review = world.plan(setup.clone(), Some(Signing::Readable)).await.unwrap();
    refused(world.accept_in(&review, &session_that_leaves_after(1)).await, "cancelled");
    world.freeze(&[]).await;

    let (review, outcome) = world.give_signed(setup, Some(Signing::Readable)).await;
    assert_eq!([review.steps[0].state, review.steps[1].state], [StepState::Unsigned, StepState::Done]);
    let agent = Agent::from_handoff(&outcome.handoffs[0].path, &world.chain);
    assert_eq!(world.chain.coin(agent.account).await, eth("1"));
    agent.does(&[pay("1")]).await;
    assert_eq!(world.status("first").await.state, AgentState::Frozen);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_unfinished_setup_never_adopts_the_account_that_another_computer_made_at_its_address() {
    let world = World::new().await;
    let setup = |name| Order::Setup(Box::new(world.setup(name, payer())));
    let review = world.plan(setup("alice"), Some(Signing::Readable)).await.unwrap();
    refused(world.accept_in(&review, &session_that_leaves_after(0)).await, "cancelled");
    let elsewhere = new_computer(&world).await;
    elsewhere.give(setup("bob")).await;

    let (alice, bob) = (world.status("alice").await, elsewhere.status("bob").await);
    assert_eq!(alice.account, bob.account);
    assert_says(&alice.problem.unwrap(), "Another setup of yours has taken the address");
    refused(
        world.plan(Order::Revoke { agents: names(&["alice"]), withdraw: true }, None).await,
        "no_account",
    );

    world.owner.discard(&world.owner.open_orders().await.unwrap()[0].id).await.unwrap();
    world.owner.remove_agent("alice").await.unwrap();
    assert_ne!(world.hire("alice", payer()).await.account.to_string(), bob.account);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_first_agent_of_version_2_asks_for_a_new_card_and_any_computers_wallet_stop_reaches_it() {
    let world = World::new().await;
    world.make_agents_on(FIRST_IN_PRACTICE);
    let old = world.hire("old", payer()).await;
    let elsewhere = new_computer(&world).await;
    Box::pin(elsewhere.owner.recover("practice", &world.wallet.to_string())).await.unwrap();

    std::fs::remove_file(world.path("data/networks.json")).unwrap();
    let setup = |name| Order::Setup(Box::new(world.setup(name, payer())));
    let asks_for_a_card = |review: &Review| review.warnings.iter().any(|it| it.code == "old_stop_card");
    let (review, outcome) = world.give(setup("new")).await;
    assert!(asks_for_a_card(&review));
    assert!(!asks_for_a_card(&world.plan(setup("newer"), None).await.unwrap()));

    let wallet = world.wallet.to_string();
    let stop = Box::pin(elsewhere.owner.freeze_with_wallet("practice", &wallet, &session())).await.unwrap();
    assert_eq!((stop.holds(), stop.confirmations, stop.agents.len()), (true, 1, 2), "{stop:?}");
    for agent in [old, Agent::from_handoff(&outcome.handoffs[0].path, &world.chain)] {
        assert!(agent.is_denied(&[pay("1")]).await);
    }
}
