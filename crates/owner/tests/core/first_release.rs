//! Release 0.1.0 named no deployment. Whatever it stored means the first.

use std::fs;
use std::path::Path;

use aegis_owner_core::{AgentState, Order, Signing};
use serde_json::{Value, json};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection, SqliteConnection};

use crate::chain::{Agent, pay};
use crate::world::{FIRST_IN_PRACTICE, Home, World, payer, refused, session, session_that_leaves_after};

const FIRST: &str = "v1-0x0000000000000000000000000000000000000000000000000000000000000000";

async fn journal(home: &Home) -> SqliteConnection {
    SqliteConnectOptions::new().filename(home.path("data/journal.sqlite")).connect().await.unwrap()
}

/// Returns how many rows it changed.
async fn alter(home: &Home, statement: &'static str) -> u64 {
    let mut journal = journal(home).await;
    let changed = sqlx::query(statement).execute(&mut journal).await.unwrap().rows_affected();
    journal.close().await.unwrap();
    changed
}

async fn in_journal(home: &Home) -> Vec<String> {
    let query = sqlx::query_scalar("SELECT name || ' ' || deployment FROM agents ORDER BY name");
    query.fetch_all(&mut journal(home).await).await.unwrap()
}

fn roster(home: &Home) -> Value {
    serde_json::from_slice(&fs::read(home.path("data/roster.json")).unwrap()).unwrap()
}

fn in_roster(home: &Home) -> Vec<String> {
    let mut lines = Vec::new();
    for group in roster(home)["groups"].as_array().unwrap() {
        for agent in group["agents"].as_array().unwrap() {
            lines.push(format!(
                "{} {}",
                agent["name"].as_str().unwrap(),
                group["deployment"].as_str().unwrap()
            ));
        }
    }
    lines.sort();
    lines
}

/// A copy of the release's data, in which `frozen` is made a practice agent.
async fn released() -> Home {
    let (home, data) =
        (Home::new().await, Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/releases/0.1.0/data"));
    for name in ["journal.sqlite", "roster.json", "networks.json"] {
        fs::write(home.path("data").join(name), fs::read(data.join(name)).unwrap()).unwrap();
    }
    assert_eq!(alter(&home, "UPDATE agents SET network = 'practice' WHERE name = 'frozen'").await, 1);
    let mut own = roster(&home)["groups"][0].take();
    let mut practice = own.clone();
    practice["network"] = "practice".into();
    practice["agents"] = json!([own["agents"].as_array_mut().unwrap().pop()]);
    fs::write(home.path("data/roster.json"), json!({ "groups": [own, practice], "others": [] }).to_string())
        .unwrap();
    home.reopened().await
}

#[tokio::test]
async fn its_journal_and_roster_gain_the_first_deployment_for_every_agent() {
    let home = released().await;
    assert_eq!(home.owner.agent_names().await.unwrap(), ["payer", "frozen"]);
    let expected = [format!("frozen {FIRST_IN_PRACTICE}"), format!("payer {FIRST}")];
    assert_eq!(in_journal(&home).await, expected);

    // Any change to the agents writes the roster.
    home.owner.rename_agent("frozen", "frozen").await.unwrap();
    assert_eq!(in_roster(&home), expected);
}

#[tokio::test]
async fn an_agent_that_only_its_roster_knows_gains_it_too() {
    let home = released().await;
    assert_eq!(alter(&home, "DELETE FROM agents WHERE name = 'payer'").await, 1);
    home.owner.rename_agent("frozen", "idle").await.unwrap();
    assert_eq!(in_roster(&home), [format!("idle {FIRST_IN_PRACTICE}"), format!("payer {FIRST}")]);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_order_that_it_left_unfinished_resumes() {
    let world = World::new().await;
    world.make_agents_on(FIRST_IN_PRACTICE);
    for (name, signing) in [("direct", Signing::Direct), ("readable", Signing::Readable)] {
        let review =
            world.plan(Order::Setup(Box::new(world.setup(name, payer()))), Some(signing)).await.unwrap();
        refused(world.accept_in(&review, &session_that_leaves_after(0)).await, "cancelled");
        let strip = "UPDATE steps SET intent = json_remove(intent, '$.deployment') WHERE intent ->> 'deployment' NOT NULL";
        assert_eq!(alter(&world, strip).await, review.steps.len() as u64);

        let later = world.reopened().await;
        let [open] = later.owner.open_orders().await.unwrap().try_into().unwrap();
        let outcome = later.accept(&later.owner.resume(&open.id, &session()).await.unwrap()).await.unwrap();
        assert_eq!((outcome.confirmed, outcome.confirmations), (true, review.confirmations - 1));
        assert_eq!(later.status(name).await.state, AgentState::Active);
        Agent::from_handoff(&outcome.handoffs[0].path, &world.chain).does(&[pay("1")]).await;
    }
}
