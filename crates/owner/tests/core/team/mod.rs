//! Members, a change of owner, and the owner's other ways to an account's money.

mod members;
mod money;
mod succession;

use std::fs;

use aegis_owner_core::{Error, LaterOrder, Review, Signing, TeamOrder, TeamView, WalletChoice, WalletKind};
use aegis_practice::Practice;
use aegis_store::data_dir::DataDir;
use alloy::primitives::{Address, hex};
use alloy::signers::local::PrivateKeySigner;

use crate::world::{FIRST_IN_PRACTICE, Home, World, assert_says, payer_with, refused, session};

const WALLET_KEY: &str = "data/practice-network/wallet.key";

/// One of several practice wallets that take turns at one computer.
struct Wallet {
    address: Address,
    key: Vec<u8>,
}

impl Wallet {
    fn owners(world: &World) -> Self {
        Self { address: world.wallet, key: fs::read(world.path(WALLET_KEY)).unwrap() }
    }

    /// It is left plugged in.
    async fn connect(world: &World) -> Self {
        let key = PrivateKeySigner::random();
        let wallet = Self { address: key.address(), key: hex::encode_prefixed(key.to_bytes()).into() };
        // The network is known by its wallet having been welcomed.
        Practice::new(DataDir::open(Some(world.path("data"))).unwrap())
            .welcome(wallet.address)
            .await
            .unwrap();
        wallet.plug_into(world);
        let choice = WalletChoice { kind: WalletKind::Practice, path: String::new() };
        Box::pin(world.owner.read_wallet(choice, "practice", &session())).await.unwrap();
        wallet
    }

    fn plug_into(&self, world: &World) {
        fs::write(world.path(WALLET_KEY), &self.key).unwrap();
    }

    fn order(&self, order: TeamOrder) -> LaterOrder {
        LaterOrder::Team { network: "practice".into(), wallet: self.address.to_string(), order }
    }

    async fn gives(&self, world: &World, order: TeamOrder) -> Review {
        self.plug_into(world);
        give(world, self.order(order)).await
    }

    /// Returns the message.
    async fn is_refused(&self, world: &World, order: TeamOrder, code: &str) -> String {
        refused(plan(world, self.order(order)).await, code)
    }
}

/// In words, as a device signs.
async fn plan(home: &Home, order: LaterOrder) -> Result<Review, Error> {
    Box::pin(home.owner.plan_any(order.into(), Some(Signing::Readable), &session())).await
}

async fn give(home: &Home, order: LaterOrder) -> Review {
    let review = plan(home, order).await.unwrap();
    let outcome = home.accept(&review).await.unwrap();
    assert_eq!((outcome.confirmed, outcome.confirmations), (true, review.confirmations));
    review
}

async fn team(home: &Home) -> TeamView {
    let [team] = Box::pin(home.owner.teams(None, None)).await.unwrap().try_into().unwrap();
    assert!(team.problem.is_none(), "{team:?}");
    team
}

/// But for the one about the chain's clock, which these tests move.
fn warnings(review: &Review) -> Vec<&str> {
    review.warnings.iter().map(|warning| warning.code.as_str()).filter(|code| *code != "clock_skew").collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn version_1_refuses_each_with_a_pointer_to_upgrade() {
    let world = World::new().await;
    world.make_agents_on(FIRST_IN_PRACTICE);
    world.hire("old", payer_with(serde_json::json!({ "askFrom": "8 USDC" }))).await;
    let hold = world.owner.add_hold(&world.request("old", &[crate::chain::pay("9")]).await).await.unwrap().id;
    let (owner, other, agent) =
        (Wallet::owners(&world), crate::chain::new_address().to_string(), String::from("old"));
    let about_the_team = [
        TeamOrder::AddMember {
            address: other.clone(),
            freeze: true,
            each: String::new(),
            daily: String::new(),
        },
        TeamOrder::SetRecovery { address: Some(other.clone()) },
        TeamOrder::ChangeOwner { to: other.clone() },
        TeamOrder::CancelChange,
    ];
    let others = [
        LaterOrder::ApproveAsMember { hold, wallet: other.clone() },
        LaterOrder::WithdrawAmount { agent: agent.clone(), amount: "1 USDC".into() },
        LaterOrder::Execute { agent, to: other, value: "1".into(), data: String::new() },
    ];
    for order in about_the_team.map(|order| owner.order(order)).into_iter().chain(others) {
        assert_says(&refused(plan(&world, order).await, "needs_upgrade"), "aegis-owner upgrade");
    }
    let teams = Box::pin(world.owner.teams(None, None)).await.unwrap();
    assert_eq!(teams[0].problem.as_ref().unwrap().code, "needs_upgrade");
}
