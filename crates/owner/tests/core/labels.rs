//! The address book, and lists of recipients that several agents follow.

use aegis_owner_core::{AgentState, Order, Owner, Signing};
use alloy::primitives::{Address, address};
use serde_json::json;

use crate::chain::{DAY, PAYEE, new_address, pay, pay_to};
use crate::world::{Home, World, assert_says, comparison, names, payer, payer_with, refused, trader};

const BAKER: Address = address!("0xabcd111111111111111111111111111111119876");
const IMITATION: Address = address!("0xabcd000000000000000000000000000000009876");

async fn save(home: &Home, list: &str, recipients: &str, agents: &[&str]) -> Order {
    home.owner.save_list(list, Some(recipients), Some(&names(agents))).await.unwrap();
    let [order] = home.owner.list_orders(list).await.unwrap().try_into().unwrap();
    order
}

/// The list that an agent follows, and whether the chain has it.
async fn follows(home: &Home, agent: &str) -> Option<(String, bool)> {
    home.status(agent).await.list.map(|list| (list.name, list.current.unwrap()))
}

#[tokio::test(flavor = "multi_thread")]
async fn a_list_is_given_to_its_agents_at_once_and_shows_where_the_chain_differs() {
    let world = World::new().await;
    let (owner, florist) = (&world.owner, new_address());
    let first = world.hire("first", payer_with(json!({ "validUntil": "2d" }))).await;
    let second = world.hire("second", payer()).await;
    world.hire("trader", trader()).await;
    owner.set_contact(&BAKER.to_string(), Some("The baker")).await.unwrap();

    let sheet =
        world.file(format!("\u{feff}Name,Address\r\nBaker,{BAKER:#x}\r\n\"Florist, The\",{florist}\r\n"));
    let order =
        save(&world, "Shops", &Owner::read_recipients(&sheet).unwrap(), &["first", "second", "trader"]).await;
    let (review, outcome) = world.give_signed(order, Some(Signing::Readable)).await;
    assert_eq!((outcome.confirmations, outcome.transactions.len()), (1, 1));
    assert!(comparison(&review).contains(&format!("LOOSER Paying {florist}: Not allowed -> Allowed")));
    second.does(&[pay_to(florist, "1")]).await;
    assert!(first.is_denied(&[pay("1")]).await);
    assert!(owner.list_orders("shops").await.unwrap().is_empty());
    let list = owner.lists().await.unwrap().remove(0);
    assert_eq!(list.recipients[0].label.as_deref(), Some("The baker"));
    assert_eq!(list.agents, ["first", "second", "trader"]);

    // Saved, but not signed yet.
    let order = save(&world, "Shops", &PAYEE.to_string(), &["first", "second"]).await;
    assert_eq!(follows(&world, "second").await, Some(("Shops".into(), false)));
    assert_eq!(follows(&world, "trader").await, None);
    world.give(order).await;
    assert_eq!(follows(&world, "second").await, Some(("Shops".into(), true)));

    // Lists are exported and restored with the labels.
    let (file, before) = (world.path("labels.json"), json!(owner.lists().await.unwrap()));
    owner.export_labels(&file, false).await.unwrap();
    owner.remove_list("Shops").await.unwrap();
    assert_eq!(follows(&world, "first").await, None);
    owner.restore_labels(&file).await.unwrap();
    assert_eq!(json!(owner.lists().await.unwrap()), before);

    // An expired follower holds up no other.
    world.chain.pass(3 * DAY).await;
    world.give(save(&world, "Shops", &BAKER.to_string(), &["first", "second"]).await).await;
    assert_eq!(world.status("first").await.state, AgentState::Expired);
    assert_eq!(
        [follows(&world, "first").await.unwrap().1, follows(&world, "second").await.unwrap().1],
        [false, true]
    );

    let review =
        world.plan(save(&world, "Doubtful", &IMITATION.to_string(), &["second"]).await, None).await.unwrap();
    assert_says(&review.warnings[0].message, &format!("{IMITATION} starts and ends like {BAKER}"));
}

#[tokio::test]
async fn a_look_alike_is_pointed_out_in_the_address_book() {
    let home = Home::new().await;
    let set =
        async |address: Address, label| home.owner.set_contact(&address.to_string(), label).await.unwrap();
    assert_eq!(set(BAKER, Some("The baker")).await, None);
    assert_says(&set(IMITATION, Some("Baker, new")).await.unwrap(), "starts and ends like The baker");
    set(IMITATION, None).await;
    let book = json!(home.owner.address_book().await.unwrap());
    assert_eq!(book, json!([{ "address": BAKER.to_string(), "label": "The baker" }]));
}

#[tokio::test]
async fn a_spreadsheet_with_nothing_in_it_is_no_empty_list() {
    refused(Owner::read_recipients(&Home::new().await.file("\u{feff}\r\n")), "file_empty");
}
