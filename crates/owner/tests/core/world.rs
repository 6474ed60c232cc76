//! An owner in a temporary folder, with or without a practice network of their own.

use std::fmt::Debug;
use std::fs;
use std::ops::Deref;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use aegis_owner_core::{
    ActivityFilter, ActivityRow, AgentView, Answer, Dialogue, Error, Funding, HandoffTarget, Limits, Order,
    Outcome, Owner, Payment, Progress, Question, Review, Rotate, Route, Session, Setup, Signing, Stage,
    WalletChoice, WalletKind,
};
use aegis_store::private_file::{self, Replace};
use alloy::primitives::Address;
use async_trait::async_trait;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::runtime::Handle;
use tokio::sync::OnceCell;
use uuid::Uuid;

use crate::chain::{Agent, Call, Chain, PAYEE, eth};

/// Nothing on the practice network may ask a question.
#[derive(Debug, Default)]
struct Script {
    /// Cancelled once that step is done.
    leave_after: Mutex<Option<(usize, Session)>>,
}

#[async_trait]
impl Dialogue for Script {
    fn progress(&self, progress: Progress) {
        let is_due =
            |(step, _): &mut (usize, _)| (progress.step, progress.stage) == (Some(*step), Stage::Done);
        if let Some((_, session)) = self.leave_after.lock().unwrap().take_if(is_due) {
            session.cancel();
        }
    }

    async fn ask(&self, question: Question) -> Option<Answer> {
        panic!("{question:?} was asked")
    }
}

pub(crate) fn session() -> Session {
    Session::new(Arc::new(Script::default()))
}

pub(crate) fn session_that_leaves_after(step: usize) -> Session {
    let script = Arc::new(Script::default());
    let session = Session::new(script.clone());
    *script.leave_after.lock().unwrap() = Some((step, session.clone()));
    session
}

#[derive(Debug)]
pub(crate) struct Home {
    pub(crate) owner: Owner,
    folder: Arc<TempDir>,
}

impl Home {
    pub(crate) async fn new() -> Self {
        Self::in_folder(Arc::new(TempDir::new().unwrap())).await
    }

    async fn in_folder(folder: Arc<TempDir>) -> Self {
        Self { owner: Owner::open(Some(folder.path().join("data"))).await.unwrap(), folder }
    }

    /// As another program on the same data folder.
    pub(crate) async fn reopened(&self) -> Self {
        Self::in_folder(self.folder.clone()).await
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn file(&self, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(&Uuid::new_v4().to_string());
        fs::write(&path, contents).unwrap();
        path
    }

    pub(crate) fn handoff(&self, name: &str) -> HandoffTarget {
        HandoffTarget { path: self.path(name), replace: false, allow_simulation: true }
    }

    pub(crate) fn rotation(&self, agents: &[&str], to: &str) -> Order {
        Order::Rotate(Box::new(Rotate {
            agents: names(agents),
            agent_address: String::new(),
            unfreeze: true,
            agent_gas: None,
            handoff: Some(self.handoff(to)),
        }))
    }

    pub(crate) async fn plan(&self, order: Order, signing: Option<Signing>) -> Result<Review, Error> {
        Box::pin(self.owner.plan(order, signing, &session())).await
    }

    /// With every warning acknowledged.
    pub(crate) async fn accept_in(&self, review: &Review, session: &Session) -> Result<Outcome, Error> {
        let warnings: Vec<_> = review.warnings.iter().map(|warning| warning.code.clone()).collect();
        Box::pin(self.owner.apply(&review.id, &warnings, session)).await
    }

    pub(crate) async fn accept(&self, review: &Review) -> Result<Outcome, Error> {
        self.accept_in(review, &session()).await
    }

    /// The order must succeed, with as many confirmations as its review said.
    pub(crate) async fn give_signed(&self, order: Order, signing: Option<Signing>) -> (Review, Outcome) {
        let review = self.plan(order, signing).await.unwrap();
        let outcome = self.accept(&review).await.unwrap();
        assert_eq!((outcome.confirmed, outcome.confirmations), (true, review.confirmations));
        (review, outcome)
    }

    pub(crate) async fn give(&self, order: Order) -> (Review, Outcome) {
        self.give_signed(order, None).await
    }

    pub(crate) async fn status(&self, name: &str) -> AgentView {
        let [agent] = Box::pin(self.owner.agent_status(name)).await.unwrap().try_into().unwrap();
        agent
    }

    /// Returns the transactions.
    pub(crate) async fn freeze(&self, agents: &[&str]) -> Vec<String> {
        let stop = Box::pin(self.owner.freeze(&names(agents), &session())).await.unwrap().stops.remove(0);
        assert!(stop.agents.iter().all(|agent| agent.stopped), "{stop:?}");
        stop.transactions
    }

    /// After reading what is new on the chain.
    pub(crate) async fn activity(&self, filter: &ActivityFilter) -> Vec<ActivityRow> {
        Box::pin(self.owner.read_history(None, &session())).await.unwrap();
        self.owner.activity(filter, 100).await.unwrap().rows
    }

    /// The file in which an agent asks about `calls`.
    pub(crate) async fn request(&self, name: &str, calls: &[Call]) -> PathBuf {
        let agent = self.status(name).await;
        let calls = calls
            .iter()
            .map(|it| json!({ "target": it.target, "value": it.value.to_string(), "data": it.data }));
        let request = json!({
            "schemaVersion": "aegis.action-request.v1",
            "chainId": aegis_practice::CHAIN_ID,
            "account": agent.account,
            "permissionId": agent.permission_id,
            "calls": calls.collect::<Vec<_>>(),
        });
        self.file(request.to_string())
    }
}

/// It stops its network when it is dropped, which takes a runtime of the `multi_thread` flavour.
#[derive(Debug)]
pub(crate) struct World {
    home: Home,
    pub(crate) chain: Chain,
    pub(crate) wallet: Address,
    pub(crate) guardian: Address,
}

pub(crate) const FIRST_IN_PRACTICE: &str =
    "v1-0x814c0158a76cf1cdbc8277781f872ffda58839f00ede8ed1173dfe666fd0e0ff";

const NETWORK_FOLDER: &str = "data/practice-network";

/// Seeding is slow, so it happens once and each test starts from a copy.
async fn seeded_files() -> [(&'static str, Vec<u8>); 3] {
    let home = Home::new().await;
    Box::pin(home.owner.start_practice(Some(0), &session())).await.unwrap();
    home.owner.stop_practice().await;
    ["chain.json", "usdc", "wallet.key"]
        .map(|name| (name, fs::read(home.path(NETWORK_FOLDER).join(name)).unwrap()))
}

impl World {
    /// It is six in the morning, so no test runs across midnight UTC. The guardian has gas, so no order has a refill.
    pub(crate) async fn new() -> Self {
        static SEEDED: OnceCell<[(&str, Vec<u8>); 3]> = OnceCell::const_new();
        let home = Home::new().await;
        fs::create_dir_all(home.path(NETWORK_FOLDER)).unwrap();
        for (name, bytes) in SEEDED.get_or_init(seeded_files).await {
            fs::write(home.path(NETWORK_FOLDER).join(name), bytes).unwrap();
        }
        let practice = Box::pin(home.owner.start_practice(Some(0), &session())).await.unwrap();
        let choice = WalletChoice { kind: WalletKind::Practice, path: String::new() };
        Box::pin(home.owner.read_wallet(choice, "practice", &session())).await.unwrap();
        let guardian =
            Box::pin(home.owner.guardians(Some("practice"))).await.unwrap()[0].address.parse().unwrap();
        let chain = Chain::at(&practice.rpc_url);
        chain.set_coin(guardian, eth("1")).await;
        chain.jump_to_hour(6).await;
        Self { home, chain, wallet: practice.owner.parse().unwrap(), guardian }
    }

    /// Those that are hired from now on.
    pub(crate) fn make_agents_on(&self, deployment: &str) {
        let settings = json!({ "practice": { "deployments": [deployment] } });
        private_file::write(&self.path("data/networks.json"), settings.to_string().as_bytes(), Replace::Yes)
            .unwrap();
    }

    /// With 100 USDC, and its handoff in NAME.zip.
    pub(crate) fn setup(&self, name: &str, limits: Limits) -> Setup {
        Setup {
            name: name.into(),
            network: "practice".into(),
            owner: self.wallet.to_string(),
            agent_address: String::new(),
            keep_key: false,
            on_server: false,
            limits,
            route: Route::Direct,
            funding: funding(&["100 USDC"]),
            handoff: Some(self.handoff(&format!("{name}.zip"))),
            bundler_url: None,
            gateway_url: None,
        }
    }

    pub(crate) async fn hire_as(&self, setup: Setup) -> Agent {
        let (_, outcome) = self.give(Order::Setup(Box::new(setup))).await;
        Agent::from_handoff(&outcome.handoffs[0].path, &self.chain)
    }

    pub(crate) async fn hire(&self, name: &str, limits: Limits) -> Agent {
        self.hire_as(self.setup(name, limits)).await
    }
}

impl Deref for World {
    type Target = Home;

    fn deref(&self) -> &Home {
        &self.home
    }
}

impl Drop for World {
    fn drop(&mut self) {
        tokio::task::block_in_place(|| Handle::current().block_on(self.owner.stop_practice()));
    }
}

pub(crate) fn names(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.into()).collect()
}

pub(crate) fn funding(amounts: &[&str]) -> Funding {
    let assets = amounts.iter().map(|&amount| Payment { asset: String::new(), amount: amount.into() });
    Funding { assets: assets.collect(), ..Funding::default() }
}

/// Pays [`PAYEE`] up to 10 USDC at a time and 30 a day.
pub(crate) fn payer() -> Limits {
    payer_with(json!({}))
}

/// Each change is a field of the USDC limit, or else `validUntil`, `allowedRecipients` or `activeHours`.
pub(crate) fn payer_with(changes: Value) -> Limits {
    let mut file = json!({
        "actions": ["transfer"],
        "constraints": {
            "assetLimits": [{ "asset": "USDC", "maxPerTx": "10 USDC", "maxDaily": "30 USDC" }],
            "allowedRecipients": [PAYEE],
        },
    });
    for (key, value) in changes.as_object().unwrap().clone() {
        match key.as_str() {
            "validUntil" => file["duration"][key] = value,
            "allowedRecipients" | "activeHours" => file["constraints"][key] = value,
            _ => file["constraints"]["assetLimits"][0][key] = value,
        }
    }
    file["assets"] = json!({ "tokens": [file["constraints"]["assetLimits"][0]["asset"]], "protocols": [] });
    Limits::File(serde_json::to_vec_pretty(&file).unwrap())
}

pub(crate) fn trader() -> Limits {
    let file = json!({
        "actions": ["swap"],
        "assets": { "tokens": ["USDC", "WETH"], "protocols": ["uniswap-v3"] },
        "constraints": { "assetLimits": [
            { "asset": "USDC", "maxPerTx": "50 USDC", "maxDaily": "200 USDC" },
            { "asset": "WETH", "maxPerTx": "0.02 WETH", "maxDaily": "0.08 WETH" },
        ] },
    });
    Limits::File(file.to_string().into())
}

/// What the first step changes, a line each.
pub(crate) fn comparison(review: &Review) -> Vec<String> {
    let changes = review.steps[0].comparison.iter();
    let mark = |looser| if looser { "LOOSER " } else { "" };
    changes.map(|it| format!("{}{}: {} -> {}", mark(it.looser), it.label, it.before, it.after)).collect()
}

#[track_caller]
pub(crate) fn assert_says(text: &str, phrase: &str) {
    assert!(text.contains(phrase), "{phrase:?} isn't in: {text}");
}

/// Returns the message.
#[track_caller]
pub(crate) fn refused<T: Debug>(result: Result<T, Error>, code: &str) -> String {
    let error = result.unwrap_err();
    assert_eq!(error.code, code, "{error}");
    error.message
}
