//! Each kind of order for our own accounts: its steps, its words, and what the chain shows afterwards.

use aegis_owner_core::{AgentState, Funding, Order, Outcome, Review, Setup, Signing};
use alloy::primitives::U256;
use serde_json::json;

use crate::chain::{Agent, ENTRY_POINT, PAYEE, USDC, eth, new_address, pay, pay_to, usdc};
use crate::world::{World, assert_says, funding, names, payer, payer_with, refused};

const RELAY: &str = "The guardian relays the statement";

fn titles(review: &Review) -> Vec<&str> {
    review.steps.iter().map(|step| step.title.as_str()).collect()
}

fn balances(review: &Review, step: usize) -> Vec<String> {
    review.steps[step].changes.iter().map(|line| format!("{} {}", line.label, line.text)).collect()
}

/// Gives an order that is one call to the hub. In words, the guardian sends it and the wallet sends nothing.
async fn one_call(world: &World, signing: Signing, order: Order, title: &str, sentence: &str) -> Review {
    let nonce = world.chain.nonce(world.wallet).await;
    let (review, outcome) = world.give_signed(order, Some(signing)).await;
    let (steps, sent) = match signing {
        Signing::Direct => (vec![title], 1),
        Signing::Readable => (vec![title, RELAY], 0),
    };
    assert_eq!((titles(&review), review.signing), (steps, Some(signing)));
    assert_says(&review.steps[0].sentence, sentence);
    assert_eq!((outcome.confirmations, outcome.transactions.len()), (1, 1));
    assert_eq!(world.chain.nonce(world.wallet).await, nonce + sent);
    review
}

async fn set_up(world: &World, signing: Signing) -> Agent {
    let funding = Funding {
        agent_gas: Some("0.1 ETH".into()),
        deposit: "0.005 ETH".into(),
        ..funding(&["100 USDC", "0.5 ETH"])
    };
    let setup = Order::Setup(Box::new(Setup { funding, ..world.setup("payer", payer()) }));
    let (review, outcome) = world.give_signed(setup, Some(signing)).await;
    let (create, handoff) = ("Create the account and its permission", "Sign and save the handoff for payer");
    match signing {
        Signing::Direct => assert_eq!(titles(&review), [create, "Send 100 USDC", handoff]),
        Signing::Readable => {
            assert_eq!(titles(&review), [create, "Send 0.605 ETH", RELAY, "Send 100 USDC", handoff])
        }
    }
    assert_eq!(review.title, "Set up payer");
    assert_says(&review.steps[0].sentence, "10 USDC");
    let gains = ["The agent key, for gas +0.1 ETH", "The EntryPoint deposit +0.005 ETH"];
    let source: &[_] = match signing {
        Signing::Direct => &["Your wallet −0.605 ETH", "The account +0.5 ETH"],
        Signing::Readable => &["The account −0.105 ETH"],
    };
    assert_eq!(balances(&review, 0), [source, &gains].concat());

    let (chain, status) = (&world.chain, world.status("payer").await);
    let agent = Agent::from_handoff(&outcome.handoffs[0].path, chain);
    assert_eq!((status.state, status.number, status.handoff_saved), (AgentState::Active, Some(1), true));
    assert_eq!(
        [status.account, status.signer],
        [agent.account, agent.key.address()].map(|it| it.to_string())
    );
    assert_eq!(status.summary.as_ref(), Some(&review.steps[0].sentence));
    let gas = status.gas.unwrap();
    assert_eq!([gas.account.text, gas.agent_key.text, gas.deposit.text], ["0.5 ETH", "0.1 ETH", "0.005 ETH"]);
    assert_eq!(chain.holding(USDC, agent.account).await, usdc("100"));
    agent
}

async fn fund(world: &World, signing: Signing, agent: &Agent) {
    let funding = Funding { deposit: "0.001 ETH".into(), ..funding(&["12.5 USDC", "0.25 ETH"]) };
    let (review, _) = world.give_signed(Order::Fund { agent: "payer".into(), funding }, Some(signing)).await;
    match signing {
        Signing::Direct => assert_eq!(titles(&review), ["Send 0.251 ETH", "Send 12.5 USDC"]),
        Signing::Readable => {
            assert_eq!(titles(&review), ["Send 0.001 ETH", "Send 0.251 ETH", RELAY, "Send 12.5 USDC"])
        }
    }
    let token = review.steps.last().unwrap();
    assert_eq!(token.sentence, "Sends 12.5 USDC from your wallet to the account of payer.");
    assert_eq!(token.fund_from_elsewhere, Some(agent.account.to_string()));
    assert_eq!(world.chain.holding(USDC, agent.account).await, usdc("112.5"));
    assert_eq!(world.chain.coin(agent.account).await, eth("0.75"));
    assert_eq!(world.chain.holding(ENTRY_POINT, agent.account).await, eth("0.006"));
}

async fn whole_life(signing: Signing) {
    let world = &World::new().await;
    let (chain, name, agents) = (&world.chain, || "payer".to_owned(), || names(&["payer"]));
    let agent = set_up(world, signing).await;
    fund(world, signing, &agent).await;

    let limits = payer_with(json!({ "maxPerTx": "25 USDC", "maxDaily": "80 USDC", "askFrom": "20 USDC" }));
    one_call(
        world,
        signing,
        Order::ChangeLimits { agent: name(), limits },
        "New limits for payer",
        "25 USDC",
    )
    .await;
    agent.does(&[pay("12.5")]).await;

    let renew = Order::Renew { agent: name(), until: "2099-06-30".into() };
    one_call(world, signing, renew, "New limits for payer", "30 June 2099").await;
    assert_says(&world.status("payer").await.expires_at.unwrap(), "2099-");

    let hold = world.owner.add_hold(&world.request("payer", &[pay("22")]).await).await.unwrap().id;
    let sentence = format!("Lets payer spend up to 22 USDC with {PAYEE}, once");
    one_call(world, signing, Order::Approve { hold }, "Approve one action", &sentence).await;
    agent.does(&[pay("22")]).await;

    let baker = new_address();
    let recipients = Order::SetRecipients { agents: agents(), recipients: vec![baker.to_string()] };
    one_call(world, signing, recipients, "New recipients", "Lets payer pay only 1 address.").await;
    assert!(agent.is_denied(&[pay("1")]).await);
    let payment = [pay_to(baker, "1")];

    refused(world.plan(Order::Unfreeze { agents: agents() }, Some(signing)).await, "not_frozen");
    world.freeze(&["payer"]).await;
    assert!(agent.is_denied(&payment).await);
    one_call(world, signing, Order::Unfreeze { agents: agents() }, "Unfreeze", "Lets payer act again").await;
    agent.does(&payment).await;

    let (review, Outcome { handoffs, .. }) =
        world.give_signed(world.rotation(&["payer"], "new.zip"), Some(signing)).await;
    assert_eq!((review.title.as_str(), review.signing), ("Rotate the key of payer", Some(signing)));
    assert_says(&review.steps[0].sentence, "The old key and its handoff stop working");
    let rotated = Agent::from_handoff(&handoffs[0].path, chain);
    assert!(agent.is_denied(&payment).await);
    rotated.does(&payment).await;

    let revoke = Order::Revoke { agents: agents(), withdraw: false };
    one_call(world, signing, revoke.clone(), "Revoke", "The money stays yours, in the account").await;
    assert_eq!(world.status("payer").await.state, AgentState::Revoked);
    assert!(rotated.is_denied(&payment).await);
    assert_eq!(world.give_signed(revoke, Some(signing)).await.0.title, "Revoked already: payer");

    let (before, withdraw) =
        (chain.holding(USDC, world.wallet).await, Order::Withdraw { agents: agents(), tokens: vec![] });
    let review = one_call(world, signing, withdraw, "Withdraw", "Empties the account of payer.").await;
    assert_eq!(balances(&review, 0), ["Your wallet +0.756 ETH", "Your wallet +76 USDC"]);
    assert_eq!(chain.holding(USDC, world.wallet).await, before + usdc("76"));
    assert_eq!(
        [chain.coin(agent.account).await, chain.holding(ENTRY_POINT, agent.account).await],
        [U256::ZERO; 2]
    );

    let (network, owner, helper) =
        ("practice".to_owned(), world.wallet.to_string(), new_address().to_string());
    for remove in [false, true] {
        let order = Order::ChangeGuardians {
            network: network.clone(),
            owner: owner.clone(),
            address: helper.clone(),
            remove,
        };
        one_call(world, signing, order.clone(), "Set the guardians", &world.guardian.to_string()).await;
        assert_eq!(world.owner.named_guardians(&network, &owner).await.unwrap().contains(&helper), !remove);
        refused(world.plan(order, Some(signing)).await, "nothing_to_do");
    }
    assert!(world.owner.open_orders().await.unwrap().is_empty());
}

#[tokio::test(flavor = "multi_thread")]
async fn an_agents_whole_life_signed_directly() {
    Box::pin(whole_life(Signing::Direct)).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn an_agents_whole_life_signed_in_words() {
    Box::pin(whole_life(Signing::Readable)).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn gas_and_handoffs_need_no_call_to_the_hub() {
    let world = World::new().await;
    let (chain, agent) = (&world.chain, world.hire("payer", payer()).await);

    let (review, outcome) =
        world.give(Order::Export { agent: "payer".into(), handoff: world.handoff("again.zip") }).await;
    assert_eq!(
        (titles(&review), outcome.transactions.len()),
        (vec!["Sign and save the handoff for payer"], 0)
    );
    assert_eq!(Agent::from_handoff(&world.path("again.zip"), chain).key, agent.key);
    let verified = world.owner.verify_handoff(&world.path("again.zip"), None).await.unwrap();
    assert_eq!(verified.signer, world.wallet.to_string());

    assert!(world.owner.top_up_orders(&[]).await.unwrap().is_empty());
    chain.set_coin(agent.key.address(), U256::ONE).await;
    let [top_up] = world.owner.top_up_orders(&[]).await.unwrap().try_into().unwrap();
    let (review, _) = world.give(top_up).await;
    assert_says(&review.steps[0].sentence, "to the key of payer, for its network fees");
    assert_eq!((review.steps.len(), review.signing), (1, None));
    assert!(!world.status("payer").await.gas.unwrap().low);

    let (network, owner) = ("practice".to_owned(), world.wallet.to_string());
    let (before, back) = (
        chain.coin(world.wallet).await,
        Order::ReturnGuardianGas { network: network.clone(), owner: owner.clone() },
    );
    let (review, _) = world.give(back).await;
    assert_eq!((review.confirmations, review.steps[0].by_guardian), (0, true));
    assert_says(&review.steps[0].sentence, "from the guardian to your wallet");
    assert!(chain.coin(world.wallet).await > before + eth("0.99"));

    let is_low = async || world.owner.guardians(None).await.unwrap()[0].low;
    assert!(is_low().await);
    let refill = Order::FundGuardian { network, owner, amount: String::new() };
    assert_says(&world.give(refill.clone()).await.0.steps[0].sentence, "from your wallet to the guardian");
    assert!(!is_low().await);
}
