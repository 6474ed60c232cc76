//! Accounts' histories in the journal, starting from the one that release 0.1.0 wrote.

use std::fs;

use aegis_store::data_dir::DataDir;
use aegis_store::journal::{
    ActivityKind, ActivityQuery, ActivityRecord, AgentRecord, HistoryChange, Journal,
};
use alloy_primitives::{Address, B256};
use sqlx::{Connection, SqliteConnection};
use tempfile::TempDir;

const RELEASED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/releases/0.1.0/data/journal.sqlite");

#[cfg(test)]
fn released() -> (TempDir, DataDir) {
    let folder = tempfile::tempdir().unwrap();
    let dir = DataDir::open(Some(folder.path().join("data"))).unwrap();
    fs::copy(RELEASED, dir.path().join("journal.sqlite")).unwrap();
    (folder, dir)
}

/// Every row of every table that 0.1.0 has, as text.
#[cfg(test)]
async fn contents(dir: &DataDir) -> Vec<String> {
    let options = sqlx::sqlite::SqliteConnectOptions::new().filename(dir.path().join("journal.sqlite"));
    let mut database = SqliteConnection::connect_with(&options).await.unwrap();
    let selects =
        "SELECT 'SELECT ' || group_concat('quote(\"' || c.name || '\")', ' || ') || ' FROM ' || t.name
        FROM sqlite_schema t, pragma_table_info(t.name) c
        WHERE t.type = 'table' AND t.name NOT IN ('histories', 'memos', '_sqlx_migrations')
            AND c.name NOT IN ('deployment', 'memo', 'adds_payee')
        GROUP BY t.name ORDER BY t.name";
    let mut rows = Vec::new();
    for select in sqlx::query_scalar::<_, String>(selects).fetch_all(&mut database).await.unwrap() {
        let table = sqlx::query_scalar::<_, String>(sqlx::AssertSqlSafe(select));
        rows.extend(table.fetch_all(&mut database).await.unwrap());
    }
    database.close().await.unwrap();
    rows
}

#[tokio::test]
async fn the_first_releases_journal_opens_whole() {
    let (_folder, dir) = released();
    let before = contents(&dir).await;
    let journal = Journal::open(&dir).await.unwrap();
    assert!(before.len() > 40);
    assert_eq!(contents(&dir).await, before);

    assert!(journal.histories().await.unwrap().is_empty());
    let frozen = journal.agents().await.unwrap().remove(1);
    assert_eq!(frozen.indexed_to.unwrap().number, 12);
    assert_eq!(
        journal.order_blocks(frozen.id, 0).await.unwrap(),
        [(9, "setup".into()), (10, "setup".into())]
    );
    journal.note_creation(frozen.id, 10).await.unwrap();
    assert_eq!(journal.histories().await.unwrap()[&frozen.id].created_block, Some(10));
}

#[tokio::test]
async fn rows_of_one_second_list_in_chain_order_however_they_arrive() {
    let (_folder, dir) = released();
    let journal = Journal::open(&dir).await.unwrap();
    let AgentRecord { id, network, indexed_to, .. } = journal.agents().await.unwrap().remove(0);
    let row = |block: u8, index: u8, what: &str| ActivityRecord {
        source: format!("log {} {index}", B256::repeat_byte(255 - index)),
        network: network.clone(),
        agent: Some(id),
        at: "2030-01-01T00:00:00Z".parse().unwrap(),
        block: Some(block.into()),
        kind: if what == "pay" { ActivityKind::Action } else { ActivityKind::Order },
        what: what.into(),
        text: format!("{block}.{index}"),
        party: Some(Address::repeat_byte(block)),
        amounts: Vec::new(),
        transaction: None,
    };
    let change = [HistoryChange::new(id, "{}".into(), indexed_to.unwrap())];
    let pages =
        [vec![row(22, 1, "rotate")], vec![row(21, 10, "pay"), row(21, 9, "pay")], vec![row(20, 2, "rotate")]];
    for page in &pages {
        assert_eq!(journal.save_histories(&change, page).await.unwrap().len(), page.len());
    }
    assert!(journal.save_histories(&change, &pages[1]).await.unwrap().is_empty());

    let rows = journal.activity(ActivityQuery::default(), 4).await.unwrap();
    assert_eq!(rows.iter().map(|(_, row)| &row.text).collect::<Vec<_>>(), ["22.1", "21.10", "21.9", "20.2"]);
    assert_eq!(journal.latest_acting_key(id).await.unwrap(), Some(Address::repeat_byte(20)));
}
