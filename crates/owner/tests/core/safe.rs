//! A Safe as the owner.

use std::fs;
use std::path::{Path, PathBuf};

use aegis_owner_core::{AgentState, AnyOrder, Funding, LaterOrder, Order, Outcome, Review, Setup, Signing};
use alloy::primitives::{Address, Bytes, U256};
use alloy::sol_types::SolCall;
use serde_json::{Value, json};

use crate::chain::{Agent, Call, DAY, USDC, call, eth, new_address, pay, usdc};
use crate::safes::{Cosigner, RELEASES, RealSafe, Safe, json_in};
use crate::world::{World, assert_says, funding, names, payer, payer_with, refused, session};

/// An order that waits for the Safe, and its file.
#[derive(Debug)]
struct Waiting {
    id: String,
    file: PathBuf,
    review: Review,
}

impl World {
    async fn waiting(&self, review: Review) -> Waiting {
        assert!(!self.accept(&review).await.unwrap().confirmed);
        let wait = Box::pin(self.owner.safe_wait(&review.id)).await.unwrap().unwrap();
        assert!(!wait.is_ready);
        let file = self.path(&wait.file_name);
        Box::pin(self.owner.save_for_safe(&wait.order, &file, false)).await.unwrap();
        Waiting { id: wait.order, file, review }
    }

    async fn begin(&self, order: impl Into<AnyOrder>, signing: Option<Signing>) -> Waiting {
        self.waiting(Box::pin(self.owner.plan_any(order.into(), signing, &session())).await.unwrap()).await
    }

    async fn resumed(&self, order: &Waiting) -> Review {
        Box::pin(self.owner.resume(&order.id, &session())).await.unwrap()
    }

    async fn finish(&self, order: &Waiting) -> Outcome {
        let outcome = self.accept(&self.resumed(order).await).await.unwrap();
        assert!(outcome.confirmed);
        outcome
    }

    async fn pass_to(&self, cosigner: &Cosigner, order: &Waiting) -> Review {
        let (review, _) = cosigner.sign(&order.file).await;
        assert_eq!(Box::pin(self.owner.take_signatures(&order.file)).await.unwrap(), order.id);
        review
    }

    async fn enrolled_safe(&self, release: (&str, &str)) -> Safe {
        let safe = Safe::new(self, release).await;
        let enroll = LaterOrder::EnrollSafe {
            network: "practice".into(),
            safe: safe.address.to_string(),
            enrolled: true,
        };
        let order = self.begin(enroll, None).await;
        assert!(order.review.warnings.iter().any(|it| it.code == "bypasses_guard" && it.must_acknowledge));
        safe.run_batch(&order.file).await;
        self.finish(&order).await;
        safe
    }

    fn setup_by(&self, safe: &Safe, name: &str) -> Order {
        // The Safe's transactions tip far more than this network asks, and the agent's library copies them.
        let funding = Funding { agent_gas: Some("0.01 ETH".into()), ..funding(&["100 USDC"]) };
        Order::Setup(Box::new(Setup {
            owner: safe.address.to_string(),
            funding,
            ..self.setup(name, payer())
        }))
    }

    async fn hire_by_batch(&self, safe: &Safe, name: &str) -> Agent {
        let order = self.begin(self.setup_by(safe, name), Some(Signing::Direct)).await;
        safe.run_batch(&order.file).await;
        Agent::from_handoff(&self.finish(&order).await.handoffs[0].path, &self.chain)
    }

    fn edited(&self, file: &Path, edit: impl FnOnce(&mut Value)) -> PathBuf {
        let mut contents = json_in(file);
        edit(&mut contents);
        self.file(contents.to_string())
    }
}

fn lower_limits() -> Order {
    Order::ChangeLimits { agent: "payer".into(), limits: payer_with(json!({ "maxPerTx": "2 USDC" })) }
}

#[tokio::test(flavor = "multi_thread")]
async fn two_cosigners_of_each_release_create_an_agent_in_words_and_the_safe_funds_it() {
    let world = World::new().await;
    for (number, release) in RELEASES.into_iter().enumerate() {
        let (safe, name) = (world.enrolled_safe(release).await, format!("payer-{number}"));
        let (coin, tokens) =
            (world.chain.coin(world.wallet).await, world.chain.holding(USDC, world.wallet).await);
        let order = world.begin(world.setup_by(&safe, &name), None).await;
        assert_eq!(world.chain.coin(world.wallet).await, coin, "nothing is spent before they agree");

        let seen = world.pass_to(&safe.others[number % 2], &order).await;
        assert_eq!(seen.steps[0].sentence, order.review.steps[0].sentence);
        for review in [&seen, &order.review] {
            assert_eq!(review.safe(), Some(safe.address.to_string().as_str()));
            assert!(review.warnings.iter().any(|it| it.message.contains("bypasses any guard or delay")));
        }
        let funding = world.waiting(world.resumed(&order).await).await;
        let handoff = world.path(&format!("{name}.zip"));
        let agent = Agent::from_handoff(&handoff, &world.chain);
        safe.run_batch(&funding.file).await;
        world.finish(&funding).await;

        assert_eq!(world.chain.coin(agent.key.address()).await, eth("0.01"));
        agent.does(&[pay("10")]).await;
        assert!(agent.is_denied(&[pay("11")]).await);
        assert_eq!(world.status(&name).await.owner, safe.address.to_string());
        assert_eq!(world.chain.holding(USDC, safe.address).await, usdc("900"));
        assert_eq!(world.chain.holding(USDC, world.wallet).await, tokens);
        world.owner.verify_handoff(&handoff, Some(&safe.address.to_string())).await.unwrap();
    }
    assert!(world.owner.open_orders().await.unwrap().is_empty());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_safe_that_is_not_enrolled_gives_orders_as_batches_and_only_the_batch_itself_counts() {
    let world = World::new().await;
    let safe = Safe::new(&world, RELEASES[0]).await;
    refused(world.plan(world.setup_by(&safe, "payer"), Some(Signing::Readable)).await, "safe_not_enrolled");
    let stranger = world.owner.use_safe("practice", &USDC.to_string(), &world.wallet.to_string()).await;
    refused(stranger, "not_a_safe");
    let agent = world.hire_by_batch(&safe, "payer").await;
    agent.does(&[pay("10")]).await;

    let fund = |amount| Order::Fund { agent: "payer".into(), funding: funding(&[amount]) };
    let message = refused(world.plan(fund("901 USDC"), None).await, "insufficient_funds");
    assert_eq!(message, "The Safe holds 900 USDC, and this sends 901 USDC.");
    // The setup's own transfer was just the same.
    let order = world.begin(fund("100 USDC"), None).await;
    assert_says(&order.review.steps[0].sentence, "Sends 100 USDC from the Safe to");
    let data: Bytes = json_in(&order.file)["transactions"][0]["data"].as_str().unwrap().parse().unwrap();
    let (zero, none) = (U256::ZERO, Address::ZERO);
    let decoy =
        RealSafe::execTransactionCall::new((USDC, zero, data, 0, zero, zero, zero, none, none, Bytes::new()));
    let other = Call { target: new_address(), value: zero, data: Bytes::new() };
    safe.execute(other, 0, &decoy.abi_encode()).await;
    let order = world.waiting(world.resumed(&order).await).await;

    let before = world.chain.snapshot().await;
    safe.run_batch(&order.file).await;
    assert_eq!(world.finish(&order).await.transactions.len(), 1);
    assert_eq!(world.chain.holding(USDC, agent.account).await, usdc("190"));
    world.chain.revert(before).await;
    world.chain.mine(5).await;
    assert_eq!(world.reopened().await.owner.open_orders().await.unwrap()[0].id, order.id);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_cosigner_trusts_nothing_in_the_file() {
    let world = World::new().await;
    let safe = world.enrolled_safe(RELEASES[2]).await;
    world.hire_by_batch(&safe, "payer").await;
    let ([second, third], order) = (&safe.others, world.begin(lower_limits(), None).await);
    let refusal = async |code, edit: &dyn Fn(&mut Value)| {
        refused(second.review(&world.edited(&order.file, edit)).await, code)
    };

    let raise = |file: &mut Value| {
        let [low, high] = ["2", "20"].map(|amount| format!("{:064x}", usdc(amount)));
        file["statements"][0]["order"] =
            file["statements"][0]["order"].as_str().unwrap().replace(&low, &high).into();
    };
    assert_says(&refusal("bad_order_file", &raise).await, "was changed after they signed");
    let unsigned = world.edited(&order.file, |file| {
        raise(file);
        file["signatures"] = json!([]);
    });
    assert_says(&second.review(&unsigned).await.unwrap().steps[0].sentence, "20 USDC at a time");
    refused(world.owner.take_signatures(&unsigned).await, "stale_order");

    refusal("not_a_cosigner", &|file| file["signatures"][0]["signer"] = json!(new_address())).await;
    refusal("bad_order_file", &|file| file["signatures"][0]["signer"] = json!(third.address)).await;
    refusal("already_signed", &|file| {
        file["signatures"] = json!([file["signatures"][0], file["signatures"][0]])
    })
    .await;
    refusal("other_network", &|file| file["chainId"] = json!(999_999)).await;
    refusal("other_network", &|file| file["contracts"] = json!(format!("v2-0x{:064x}", 1))).await;
    refusal("not_a_safe", &|file| file["safe"] = json!(new_address())).await;
    refusal("bad_order_file", &|file| file["statements"][0]["order"] = json!("0x12345678")).await;
    refusal("bad_order_file", &|file| file["statements"] = json!([])).await;
    refusal("bad_order_file", &|file| file["words"] = json!("Harmless")).await;
    refusal("file_too_large", &|file| file["words"] = json!(" ".repeat(512 << 10))).await;
    refused(second.home.owner.check_order_file(&order.file, Some("sepolia")).await, "other_network");
    refused(Cosigner::new(&world).await.review(&order.file).await, "not_a_cosigner");
    refused(second.home.owner.take_signatures(&order.file).await, "unknown_order");

    let before = world.chain.snapshot().await;
    world.freeze(&["payer"]).await;
    assert_says(&refused(second.review(&order.file).await, "stale_order"), "out of date");
    world.chain.revert(before).await;
    second.sign(&order.file).await;
    refused(second.review(&order.file).await, "already_signed");
}

#[tokio::test(flavor = "multi_thread")]
async fn an_order_waits_for_as_many_as_the_safe_needs_now_and_is_signed_afresh_once_void() {
    let world = World::new().await;
    let safe = world.enrolled_safe(RELEASES[1]).await;
    let ([second, third], agent) = (&safe.others, world.hire_by_batch(&safe, "payer").await);
    let order = world.begin(lower_limits(), None).await;
    world.pass_to(second, &order).await;
    let old = world.file(fs::read(&order.file).unwrap());

    world.chain.pass(5 * DAY + 60).await;
    assert_says(&refused(third.review(&old).await, "stale_order"), "ran out at");
    let order = world.waiting(world.resumed(&order).await).await;
    refused(world.owner.take_signatures(&old).await, "stale_order");
    world.pass_to(second, &order).await;

    safe.execute(call(safe.address, &RealSafe::changeThresholdCall::new((U256::from(3),))), 0, &[]).await;
    let order = world.waiting(world.resumed(&order).await).await;
    assert!(!agent.is_denied(&[pay("3")]).await);
    let two_signed = world.file(fs::read(&order.file).unwrap());
    world.pass_to(third, &order).await;
    world.finish(&order).await;
    assert!(agent.is_denied(&[pay("3")]).await);
    assert_says(&refused(third.review(&two_signed).await, "stale_order"), "carried out already");
}

#[tokio::test(flavor = "multi_thread")]
async fn one_computer_stops_a_safes_agent_and_another_recovers_and_closes_it() {
    let world = World::new().await;
    let safe = world.enrolled_safe(RELEASES[1]).await;
    let ([second, third], agent) = (&safe.others, world.hire_by_batch(&safe, "payer").await);

    world.chain.set_coin(world.guardian, U256::ZERO).await;
    assert!(Box::pin(world.owner.freeze(&[], &session())).await.unwrap().stops[0].needs_wallet);
    let owner = safe.address.to_string();
    let stop = Box::pin(world.owner.stop_with_wallet("practice", &owner, &session())).await.unwrap();
    assert!(stop.holds(), "{stop:?}");
    assert!(agent.is_denied(&[pay("1")]).await);

    let home = &second.home;
    let found = Box::pin(home.owner.recover("practice", &owner)).await.unwrap();
    assert_eq!((found[0].state, &found[0].account), (AgentState::Frozen, &agent.account.to_string()));
    world.chain.set_coin(second.address, eth("1")).await;
    let review =
        home.plan(Order::Revoke { agents: names(&["agent-1"]), withdraw: true }, None).await.unwrap();
    assert_says(&review.steps[0].sentence, "goes to the Safe");
    assert!(!home.accept(&review).await.unwrap().confirmed);
    let (id, file) = (home.owner.open_orders().await.unwrap().remove(0).id, home.path("order.json"));
    Box::pin(home.owner.save_for_safe(&id, &file, false)).await.unwrap();
    third.sign(&file).await;
    Box::pin(home.owner.take_signatures(&file)).await.unwrap();
    let review = Box::pin(home.owner.resume(&id, &session())).await.unwrap();
    assert!(home.accept(&review).await.unwrap().confirmed);
    assert_eq!(world.chain.holding(USDC, safe.address).await, usdc("1000"));
}
