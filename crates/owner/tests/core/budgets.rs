//! Budgets through every order that rebuilds a permission, and where they can't be had.

use aegis_owner_core::{HostedSetup, Limits, Order, Route, ServiceChoice, SignIn};
use alloy::primitives::Address;
use serde_json::json;

use crate::chain::{HOUR, PAYEE, pay, pay_to};
use crate::limits::explain;
use crate::world::{FIRST_IN_PRACTICE, World, assert_says, comparison, names, payer, payer_with, refused};

const FIRM: &str = include_str!("../../../../examples/firm.json");
const PRINTER: Address = Address::repeat_byte(0x22);

fn firm() -> Limits {
    Limits::File(FIRM.into())
}

fn change_to(limits: Limits) -> Order {
    Order::ChangeLimits { agent: "payer".into(), limits }
}

async fn left(world: &World) -> Vec<String> {
    let [status] = Box::pin(world.owner.statuses(Some("payer"))).await.unwrap().try_into().unwrap();
    status.budgets.iter().map(|it| format!("{} of {}", it.left.text, it.text)).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn no_order_drops_a_budget_or_its_spending_unsaid() {
    let world = World::new().await;
    let agent = world.hire("payer", firm()).await;
    agent.does(&[pay_to(PRINTER, "30"), pay("20")]).await;
    let standing = [
        "2,450 USDC of 2,500 USDC a month",
        "$350 of $400 a day across all assets",
        "170 USDC of 200 USDC a month to The printer",
    ];
    assert_eq!(left(&world).await, standing);

    let recipients = |payees: &[Address]| Order::SetRecipients {
        agents: names(&["payer"]),
        recipients: payees.iter().map(Address::to_string).collect(),
    };
    let mut form = world.owner.permission_form("payer").await.unwrap();
    form.policy.expiry = "10d".into();
    for order in [
        change_to(Limits::of_form(&form)),
        Order::Renew { agent: "payer".into(), until: "20d".into() },
        recipients(&[PRINTER, Address::repeat_byte(0x33), PAYEE]),
        world.rotation(&["payer"], "rotated.zip"),
    ] {
        world.give(order).await;
        assert_eq!(left(&world).await, standing);
    }
    assert_says(&refused(world.owner.limits_form("payer").await, "unsuitable"), "budgets");

    let changes = comparison(&world.plan(change_to(payer()), None).await.unwrap());
    for gone in ["USDC a month (UTC): 2,500 USDC", "Dollars a day (UTC): $400"] {
        assert!(changes.contains(&format!("LOOSER {gone} -> Unlimited")), "{changes:?}");
    }
    let (review, _) = world.give(recipients(&[PAYEE])).await;
    let ends = review.warnings.iter().find(|warning| warning.code == "payee_budget_ends").unwrap();
    assert_says(&ends.message, &format!("200 USDC a month to {PRINTER}"));
    assert_eq!(left(&world).await, standing[..2]);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_hour_and_a_week_hold_and_two_approvals_can_be_open_for_one_payee() {
    let world = World::new().await;
    let limits = json!({ "maxHourly": "17 USDC", "maxWeekly": "20 USDC", "askFrom": "8 USDC" });
    let agent = world.hire("payer", payer_with(limits)).await;
    let mut holds = Vec::new();
    for amount in ["8", "9"] {
        holds.push(world.owner.add_hold(&world.request("payer", &[pay(amount)]).await).await.unwrap().id);
    }
    for hold in holds {
        world.give(Order::Approve { hold }).await;
    }
    agent.does(&[pay("8")]).await;
    agent.does(&[pay("9")]).await;

    let hourly = explain(&world, &[pay("0.000001")]).await;
    assert_eq!(hourly.rule.as_deref(), Some("over_budget"));
    assert_says(
        &hourly.message,
        "0 USDC is left of the limit of 17 USDC an hour. The quota resets at 07:00 UTC",
    );
    world.chain.pass(HOUR).await;
    assert_says(
        &explain(&world, &[pay("3.000001")]).await.message,
        "3 USDC is left of the limit of 20 USDC a week",
    );
    agent.does(&[pay("3")]).await;
    let quota = world.status("payer").await.assets.remove(0).quota.unwrap();
    assert_eq!(quota.left_today.unwrap().units, "0");
}

#[tokio::test(flavor = "multi_thread")]
async fn an_account_that_cannot_enforce_a_budget_refuses_it_by_name() {
    let world = World::new().await;
    let hosted = HostedSetup {
        name: "hosted".into(),
        network: "practice".into(),
        owner: world.wallet.to_string(),
        agent_address: String::new(),
        limits: firm(),
        service: ServiceChoice { api_url: String::new(), sign_in: SignIn::default() },
    };
    let message =
        refused(world.plan(Order::CreateHosted(Box::new(hosted)), None).await, "unenforceable_limit");
    assert_says(&message, "a monthly limit for USDC");

    world.make_agents_on(FIRST_IN_PRACTICE);
    world.hire("payer", payer()).await;
    for order in [change_to(firm()), Order::Setup(Box::new(world.setup("other", firm())))] {
        let message = refused(world.plan(order, None).await, "needs_upgrade");
        assert_says(&message, "a monthly limit for USDC");
        assert_says(&message, "aegis-owner upgrade");
    }
    let form = world.owner.load_permission("practice", Route::Direct, &world.file(FIRM)).await.unwrap();
    let check = world.owner.check_permission("practice", Route::Direct, &form, Some("payer")).await.unwrap();
    assert_eq!((check.errors[0].code.as_str(), check.summary), ("needs_upgrade", None));
}
