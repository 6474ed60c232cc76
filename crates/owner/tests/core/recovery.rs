//! After an incident or a lost computer: new keys, starting again from the chain, and taking everything back.

use std::fs;

use aegis_owner_core::{AgentState, AgentView, Funding, Order, Setup, WalletChoice, WalletKind};
use alloy::primitives::{Address, U256};
use alloy::sol;
use serde_json::{Value, json};

use crate::chain::{Agent, Call, ENTRY_POINT, PAYEE, USDC, call, eth, new_address, pay, transferCall};
use crate::world::{Home, World, assert_says, funding, names, payer, refused, session};

sol! {
    function blacklister() returns (address);
    function blacklist(address account);
    function unBlacklist(address account);
    function deposit();
}

async fn two_agents(world: &World) -> [Agent; 2] {
    let funding = Funding { deposit: "0.01 ETH".into(), ..funding(&["100 USDC", "1 ETH"]) };
    [
        world.hire_as(Setup { funding, ..world.setup("leaked", payer()) }).await,
        world.hire("other", payer()).await,
    ]
}

fn assert_followed_by(report: &str, event: &str, transaction: &str) {
    let (_, rest) =
        report.split_once(&format!("{event}\n")).unwrap_or_else(|| panic!("no {event:?} in {report}"));
    assert!(rest.trim_start().starts_with(&format!("in {transaction}")), "{report}");
}

#[tokio::test(flavor = "multi_thread")]
async fn one_order_gives_frozen_agents_new_keys_and_handoffs_and_keeps_the_days_usage() {
    let world = World::new().await;
    let [leaked, _] = two_agents(&world).await;
    let payment = leaked.does(&[pay("7")]).await;
    let stop = world.freeze(&[]).await;
    let before = world.status("leaked").await;
    fs::create_dir(world.path("new")).unwrap();
    let handoffs = world.give(world.rotation(&["leaked", "other"], "new")).await.1.handoffs;

    assert_eq!(handoffs.len(), 2);
    assert!(leaked.is_denied(&[pay("1")]).await);
    Agent::from_handoff(&handoffs[0].path, &world.chain).does(&[pay("1")]).await;
    let after = world.status("leaked").await;
    assert_eq!([after.state, world.status("other").await.state], [AgentState::Active; 2]);
    assert_eq!(after.assets[0].quota.as_ref().unwrap().spent_today.text, "8 USDC");
    let old_key = json!({ "address": before.signer, "gas": before.gas.unwrap().agent_key, "held": true });
    assert_eq!(json!(after.gas.unwrap().old_keys), json!([old_key]));

    Box::pin(world.owner.save_report("leaked", 7, &world.path("report.txt"), false)).await.unwrap();
    let report = fs::read_to_string(world.path("report.txt")).unwrap();
    assert_says(&report, &format!("What the agent moved\n8 USDC to {PAYEE}\n"));
    assert_followed_by(&report, &format!("paid 7 USDC to {PAYEE}."), &payment);
    assert_followed_by(&report, "UTC  STOPPED: frozen.", &stop[0]);
}

/// One that can reach the practice network, and has no record of anything on it.
pub(crate) async fn new_computer(world: &World) -> Home {
    let home = Home::new().await;
    fs::create_dir_all(home.path("data/practice-network")).unwrap();
    for name in ["port", "usdc", "wallet.key"].map(|name| format!("data/practice-network/{name}")) {
        fs::copy(world.path(&name), home.path(&name)).unwrap();
    }
    let choice = WalletChoice { kind: WalletKind::Practice, path: String::new() };
    Box::pin(home.owner.read_wallet(choice, "practice", &session())).await.unwrap();
    home
}

fn facts(agents: &[AgentView]) -> Vec<Value> {
    agents
        .iter()
        .map(|it| json!([it.account, it.signer, it.state, it.summary, it.assets, it.route]))
        .collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_new_computer_rebuilds_every_agent_from_the_chain_and_their_labels_from_a_file() {
    let (world, note) = (World::new().await, "Pays the café.\nAsk Zoë first.");
    two_agents(&world).await[0].does(&[pay("8")]).await;
    world.owner.set_note("leaked", note).await.unwrap();
    world.owner.set_contact(&PAYEE.to_string(), Some("Café")).await.unwrap();
    world.owner.export_labels(&world.path("labels.json"), false).await.unwrap();
    let labels = fs::read_to_string(world.path("labels.json")).unwrap();

    let home = new_computer(&world).await;
    let agents = Box::pin(home.owner.recover("practice", &world.wallet.to_string())).await.unwrap();
    assert_eq!(facts(&agents), facts(&world.owner.agents().await.unwrap()));
    let keys: Vec<_> =
        agents.iter().map(|it| (it.name.as_str(), it.gas.as_ref().unwrap().agent_key_held)).collect();
    assert_eq!(keys, [("agent-1", false), ("agent-2", false)]);
    assert_eq!(home.owner.guardians(Some("practice")).await.unwrap()[0].can_freeze, Some(false));

    refused(home.owner.restore_labels(&home.file(&labels.as_bytes()[..200])).await, "bad_labels");
    let as_notepad_saves = home.file(format!("\u{feff}{}", labels.replace('\n', "\r\n")));
    let restored = home.owner.restore_labels(&as_notepad_saves).await.unwrap();
    assert_eq!(json!(restored), json!({ "agents": 2, "contacts": 1, "notListed": [] }));
    assert_eq!(home.status("leaked").await.note, note);
    assert_eq!(
        json!(home.owner.address_book().await.unwrap()),
        json!([{ "address": PAYEE, "label": "Café" }])
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_token_that_reverts_holds_up_nothing_else_and_an_agent_leaves_the_list_only_when_empty() {
    let world = World::new().await;
    let (owner, chain, [leaked, other]) = (&world.owner, &world.chain, two_agents(&world).await);
    let (account, why_it_stays) =
        (leaked.account, async || owner.remove_agent("leaked").await.unwrap_err().message);
    leaked.does(&[pay("8")]).await;
    let message = why_it_stays().await;
    let places = ["deposit of 0.01 ETH", " 1 ETH", "92 USDC"].map(|held| message.find(held).expect(&message));
    assert!(places.is_sorted(), "{message}");
    let blacklister = Address::from_word(chain.read(call(USDC, &blacklisterCall {})).await.into());
    chain.send_as(blacklister, call(USDC, &blacklistCall { account })).await;

    let [revoke] = owner.revocations(&[], true).await.unwrap().try_into().unwrap();
    let message = refused(world.accept(&world.plan(revoke, None).await.unwrap()).await, "incomplete");
    assert_says(&message, "USDC couldn't be sent, and is still in the account of leaked");
    let states: Vec<_> = owner.agents().await.unwrap().iter().map(|agent| agent.state).collect();
    assert_eq!(states, [AgentState::Revoked; 2]);
    assert_eq!([chain.coin(account).await, chain.holding(ENTRY_POINT, account).await], [U256::ZERO; 2]);
    assert_eq!(chain.holding(USDC, other.account).await, U256::ZERO);
    assert_says(&why_it_stays().await, "still holds 92 USDC.");
    chain.send_as(blacklister, call(USDC, &unBlacklistCall { account })).await;

    // A copy of WETH, which no list has.
    let (unlisted, giver, weth) =
        (new_address(), new_address(), aegis_practice::catalog().find_asset("WETH").unwrap().address);
    chain
        .ask("anvil_setCode", json!([unlisted, chain.ask("eth_getCode", json!([weth, "latest"])).await]))
        .await;
    chain.send_as(giver, Call { value: eth("2"), ..call(unlisted, &depositCall {}) }).await;
    chain.send_as(giver, call(unlisted, &transferCall { to: account, amount: eth("2") })).await;
    world.give(Order::Withdraw { agents: names(&["leaked"]), tokens: vec![unlisted.to_string()] }).await;
    assert_eq!(chain.holding(unlisted, world.wallet).await, eth("2"));
    for name in ["leaked", "other"] {
        owner.remove_agent(name).await.unwrap();
    }
    assert!(owner.agents().await.unwrap().is_empty());
}
