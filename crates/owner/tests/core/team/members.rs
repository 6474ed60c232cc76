use aegis_owner_core::{AgentState, LaterOrder, TeamOrder};
use alloy::primitives::Address;
use serde_json::json;

use super::{Wallet, give, plan, team};
use crate::chain::{DAY, new_address, pay};
use crate::world::{World, assert_says, payer, payer_with, refused};

fn adding(address: Address, freeze: bool, each: &str, daily: &str) -> TeamOrder {
    TeamOrder::AddMember { address: address.to_string(), freeze, each: each.into(), daily: daily.into() }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_member_approves_within_their_amounts_until_they_are_removed() {
    let world = World::new().await;
    let agent = world.hire("payer", payer_with(json!({ "askFrom": "2 USDC", "maxDaily": "100 USDC" }))).await;
    let (owner, member) = (Wallet::owners(&world), Wallet::connect(&world).await);
    let approval = async |amount| {
        let hold = world.owner.add_hold(&world.request("payer", &[pay(amount)]).await).await.unwrap().id;
        LaterOrder::ApproveAsMember { hold, wallet: member.address.to_string() }
    };
    refused(plan(&world, approval("9").await).await, "not_a_member");
    owner.gives(&world, adding(member.address, false, "9 USDC", "15")).await;

    member.plug_into(&world);
    assert_says(&refused(plan(&world, approval("9.000001").await).await, "beyond_role"), "9 USDC at a time");
    assert_eq!(give(&world, approval("9").await).await.wallet.unwrap().address, member.address.to_string());
    agent.does(&[pay("9")]).await;
    assert_eq!(team(&world).await.members[0].approves.as_ref().unwrap().left_today.text, "6 USDC");
    assert_says(&refused(plan(&world, approval("6.000001").await).await, "beyond_role"), "6 USDC more today");
    world.chain.pass(DAY).await;
    give(&world, approval("6.000001").await).await;
    assert!(!agent.is_denied(&[pay("6.000001")]).await);

    member.is_refused(&world, TeamOrder::FreezeAsMember { owner: String::new() }, "not_a_member").await;
    owner.gives(&world, TeamOrder::RemoveMember { address: member.address.to_string() }).await;
    assert!(agent.is_denied(&[pay("6.000001")]).await);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_member_freezes_and_no_key_of_an_agents_or_the_guardians_gets_a_say() {
    let world = World::new().await;
    let agent = world.hire("payer", payer()).await;
    let (owner, member) = (Wallet::owners(&world), Wallet::connect(&world).await);
    for (order, code) in [
        (adding(agent.key.address(), true, "", ""), "unfit_for_role"),
        (adding(owner.address, true, "", ""), "unfit_for_role"),
        (adding(world.guardian, false, "1 USDC", "1 USDC"), "unfit_for_role"),
        (adding(member.address, false, "", ""), "nothing_to_do"),
        (adding(member.address, true, "1 USDC", ""), "amount_missing"),
        (adding(member.address, true, "1 USDC", "1 ETH"), "amount_wrong_asset"),
        (adding(member.address, true, "2 USDC", "1 USDC"), "bad_limit"),
        (adding(member.address, true, "1 ETH", "80000000000 ETH"), "amount_too_large"),
        (TeamOrder::RemoveMember { address: new_address().to_string() }, "nothing_to_do"),
    ] {
        owner.is_refused(&world, order, code).await;
    }

    assert_eq!(owner.gives(&world, adding(member.address, true, "1 USDC", "2 USDC")).await.confirmations, 2);
    member.gives(&world, TeamOrder::FreezeAsMember { owner: String::new() }).await;
    assert_eq!(world.status("payer").await.state, AgentState::Frozen);

    owner.gives(&world, TeamOrder::RemoveMember { address: member.address.to_string() }).await;
    let left = team(&world).await.members;
    assert_eq!(Vec::from_iter(left.iter().map(|it| (it.this_computer, it.freezes))), [(true, true)]);
}
