//! "Ask me first".

use aegis_owner_core::Order;
use serde_json::json;

use crate::chain::{PAYEE, USDC, pay, usdc};
use crate::limits::explain;
use crate::world::{World, payer_with};

#[tokio::test(flavor = "multi_thread")]
async fn an_amount_that_the_owner_wants_to_be_asked_about_waits_and_is_approved_for_one_use() {
    let world = World::new().await;
    let agent = world.hire("payer", payer_with(json!({ "askFrom": "8 USDC", "maxDaily": "100 USDC" }))).await;
    let waiting = async || world.owner.holds().await.unwrap();
    let file = async |amount| world.owner.add_hold(&world.request("payer", &[pay(amount)]).await).await;
    let hold = async |amount| {
        file(amount).await.unwrap();
        let [hold] = waiting().await.try_into().unwrap();
        assert_eq!(
            [hold.agent, hold.amount.text, hold.to],
            ["payer".into(), format!("{amount} USDC"), PAYEE.to_string()]
        );
        hold.id
    };

    agent.does(&[pay("7.999999")]).await;
    assert!(agent.is_denied(&[pay("8")]).await);
    assert!(!explain(&world, &[pay("4"), pay("4")]).await.allowed);

    world.owner.reject_hold(&hold("8").await).await.unwrap();
    assert!(waiting().await.is_empty());
    assert!(!explain(&world, &[pay("8")]).await.allowed);

    assert_eq!(world.give(Order::Approve { hold: hold("9").await }).await.1.confirmations, 1);
    assert!(waiting().await.is_empty());
    assert!(!explain(&world, &[pay("9.000001")]).await.allowed);
    agent.does(&[pay("9")]).await;
    assert!(agent.is_denied(&[pay("9")]).await);
    assert_eq!(world.chain.holding(USDC, agent.account).await, usdc("83.000001"));

    // No approval could let this through.
    assert!(file("11").await.is_err());
    assert!(waiting().await.is_empty());
}
