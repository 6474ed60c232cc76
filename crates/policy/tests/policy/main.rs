//! The crate through its public interface, on the real presets.
#![cfg(test)]

mod addresses;
mod amounts;
mod budgets;
mod comparison;
mod files;
mod forms;
mod presets;
mod properties;
mod requests;
mod spender;
mod text;
mod words;

use std::fmt::Debug;

use aegis_policy::{Asset, Catalog, InputError, Policy, PolicyFile, Route};
use jiff::Timestamp;
use serde_json::{Value, json};

const PRESETS: &str = include_str!("../../../chain/presets.json");
const ALICE: &str = "0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAed";
const BOB: &str = "0xfB6916095ca1df60bB79Ce92cE3Ea74c37c5d359";
const KEY: &str = "0x7d1f09c4be52a8e6f3b0d49a61c75e28f4a3b6c9d0e1f2a7b8c5d4e3f6091a2b";
const PHRASE: &str = "walnut orbit canyon velvet hammer pigeon sketch timber lunar fabric oyster ribbon";

fn network(name: &str) -> Catalog {
    let presets: Vec<Value> = serde_json::from_str(PRESETS).unwrap();
    let preset = presets.iter().find(|preset| preset["name"] == name).unwrap();
    serde_json::from_value(preset["catalog"].clone()).unwrap()
}

fn base() -> Catalog {
    network("base")
}

fn asset(name: &str) -> Asset {
    base().find_asset(name).unwrap().clone()
}

fn now() -> Timestamp {
    "2027-06-01T15:00:00Z".parse().unwrap()
}

fn payer() -> Value {
    json!({
        "actions": ["transfer"],
        "assets": { "tokens": ["USDC"], "protocols": [] },
        "constraints": {
            "assetLimits": [{ "asset": "USDC", "maxPerTx": "10 USDC", "maxDaily": "30000000" }],
            "allowUnlistedAssets": false,
            "allowedRecipients": [ALICE, BOB]
        },
        "duration": { "validUntil": "2027-06-30T00:00:00Z" }
    })
}

fn trader() -> Value {
    serde_json::from_str(include_str!("../../../../examples/trader.json")).unwrap()
}

/// The file with the value at a JSON pointer set, or removed if the value is null.
fn with(mut file: Value, pointer: &str, value: Value) -> Value {
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    let object = file.pointer_mut(parent).unwrap().as_object_mut().unwrap();
    match value {
        Value::Null => object.remove(key),
        value => object.insert(key.into(), value),
    };
    file
}

fn with_limit(key: &str, value: Value) -> Value {
    with(payer(), &format!("/constraints/assetLimits/0/{key}"), value)
}

fn read_on(catalog: &Catalog, text: &str) -> Result<Policy, InputError> {
    let file = PolicyFile::parse(text.as_bytes())?;
    file.resolve(catalog, file.implied_route(), now())
}

fn read(file: &Value) -> Result<Policy, InputError> {
    read_on(&base(), &file.to_string())
}

fn read_for(route: Route, file: &Value) -> Result<Policy, InputError> {
    PolicyFile::parse(file.to_string().as_bytes())?.resolve(&base(), route, now())
}

#[track_caller]
fn assert_refused<T: Debug>(result: Result<T, InputError>, code: &str, says: &str) {
    let error = result.unwrap_err();
    assert_eq!(error.code(), code, "{error}");
    assert!(error.to_string().contains(says), "{error}");
}

#[track_caller]
fn assert_no_secret(text: &str) {
    assert!(!text.contains("7d1f09c4") && !text.contains("walnut") && !text.contains("ribbon"), "{text}");
}
