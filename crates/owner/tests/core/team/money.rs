use aegis_owner_core::{ActivityFilter, LaterOrder, Order};
use alloy::primitives::{Address, U256};

use super::{give, plan, warnings};
use crate::chain::{USDC, approveCall, call, new_address, pay, pay_to, usdc};
use crate::world::{World, assert_says, names, payer, refused};

#[tokio::test(flavor = "multi_thread")]
async fn part_of_the_money_comes_home_and_the_agent_goes_on() {
    let world = World::new().await;
    let agent = world.hire("payer", payer()).await;
    let withdrawal =
        |amount: &str| LaterOrder::WithdrawAmount { agent: "payer".into(), amount: amount.into() };
    assert_says(
        &refused(plan(&world, withdrawal("100.000001 USDC")).await, "insufficient_funds"),
        "holds 100 USDC",
    );
    refused(plan(&world, withdrawal("0 USDC")).await, "nothing_to_send");
    refused(plan(&world, withdrawal("50")).await, "amount_needs_asset");

    let before = world.chain.holding(USDC, world.wallet).await;
    give(&world, withdrawal("49.999999 USDC")).await;
    assert_eq!(world.chain.holding(USDC, world.wallet).await - before, usdc("49.999999"));
    agent.does(&[pay("10")]).await;
    assert_eq!(world.chain.holding(USDC, agent.account).await, usdc("40.000001"));
}

#[tokio::test(flavor = "multi_thread")]
async fn the_owner_makes_any_call_from_a_revoked_account_and_is_told_what_cant_be_read() {
    let world = World::new().await;
    let (agent, friend) = (world.hire("payer", payer()).await, new_address());
    let execute = |to: Address, value: &str, data: &str| LaterOrder::Execute {
        agent: "payer".into(),
        to: to.to_string(),
        value: value.into(),
        data: data.into(),
    };
    let transfer = pay_to(friend, "60").data.to_string();
    refused(plan(&world, execute(USDC, "", &transfer)).await, "not_revoked");
    world.give(Order::Revoke { agents: names(&["payer"]), withdraw: false }).await;
    for data in [
        "a9059cbb",
        "0xa9059cb",
        "0xa9",
        &format!("0x{}", "11".repeat(32)),
        &format!("0x{}", "00".repeat(4097)),
    ] {
        refused(plan(&world, execute(USDC, "", data)).await, "bad_call_data");
    }
    refused(plan(&world, execute(friend, "", &transfer)).await, "missing_contract");
    refused(plan(&world, execute(friend, "1", "")).await, "insufficient_funds");
    refused(plan(&world, execute(USDC, "", "0x12345678")).await, "would_revert");

    let review = give(&world, execute(USDC, "", &transfer)).await;
    assert_says(&review.steps[0].sentence, &format!("send 60 USDC to {friend}"));
    assert_eq!(world.chain.holding(USDC, friend).await, usdc("60"));
    assert_eq!(world.chain.holding(USDC, agent.account).await, usdc("40"));
    assert!(
        world.activity(&ActivityFilter::default()).await.iter().any(|row| row.text.contains("send 60 USDC"))
    );

    let allowance = call(USDC, &approveCall { spender: friend, amount: U256::MAX }).data.to_string();
    let review = plan(&world, execute(USDC, "", &allowance)).await.unwrap();
    assert_says(&review.steps[0].sentence, "What that does is unknown");
    assert!(review.steps[0].details.iter().any(|line| line.text == allowance));
    assert_eq!((warnings(&review)[0], review.warnings[0].must_acknowledge), ("unread_call", true));
}
