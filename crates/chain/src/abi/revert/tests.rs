use std::collections::BTreeSet;

use alloy::primitives::{U256, keccak256};
use alloy_json_abi::JsonAbi;

use super::*;
use crate::abi::{AgentAccount, Hub};

const ARTIFACTS: [&str; 10] = [
    include_str!("../../../../../contracts/releases/v2/AgentAccount.json"),
    include_str!("../../../../../contracts/releases/v2/Hub.json"),
    include_str!("../../../../../contracts/releases/v2/Meter.json"),
    include_str!("../../../../../contracts/releases/v2/Permissions.json"),
    include_str!("../../../../../contracts/releases/v2/Statements.json"),
    include_str!("../../../../../contracts/releases/v2/Stops.json"),
    include_str!("../../../../../contracts/releases/v1/AgentAccount.json"),
    include_str!("../../../../../contracts/releases/v1/Hub.json"),
    include_str!("../../../../../contracts/releases/v1/Resolver.json"),
    include_str!("../../../../../contracts/releases/v1/Statements.json"),
];

fn artifacts() -> impl Iterator<Item = serde_json::Value> {
    ARTIFACTS.iter().map(|artifact| serde_json::from_str(artifact).unwrap())
}

fn assert_in_words(data: &[u8], name: &str) {
    let reason = revert_reason(data);
    assert!(!reason.contains(&hex::encode(&data[..4])), "{name}: {reason}");
}

fn word(number: u8) -> [u8; 32] {
    U256::from(number).to_be_bytes()
}

#[test]
fn every_error_of_our_contracts_has_words() {
    let mut errors = 0;
    for artifact in artifacts() {
        let abi: JsonAbi = serde_json::from_str(&artifact["abi"].to_string()).unwrap();
        for error in abi.errors() {
            assert_in_words(
                &[&error.selector()[..], &word(1).repeat(error.inputs.len())].concat(),
                &error.name,
            );
            errors += 1;
        }
    }
    assert!(errors > 20);
}

/// Solady reverts from assembly, so no ABI lists its errors. It pushes the selector, stores it at 0 and reverts
/// with the four bytes from 0x1c.
#[test]
fn every_error_that_solady_raises_in_our_bytecode_has_words() {
    let store_and_revert = hex!("5f 52 6004 601c fd");
    let mut selectors = BTreeSet::new();
    for artifact in artifacts() {
        let code = hex::decode(artifact["bytecode"].as_str().unwrap()).unwrap();
        let raised = code.windows(12).filter(|code| code[0] == 0x63 && code.ends_with(&store_and_revert));
        selectors.extend(raised.map(|code| code[1..5].to_vec()));
    }
    assert!(selectors.len() >= 6, "{selectors:x?}");
    assert!(selectors.contains(&keccak256("ETHTransferFailed()")[..4]));
    for selector in selectors {
        assert_in_words(&selector, "Solady");
    }
}

fn denied(rule: u8, reply: &[u8]) -> Vec<u8> {
    [&AgentAccount::ExecutionFailed::SELECTOR[..], &word(rule), &[0; VERDICT_BYTES - 32], reply].concat()
}

#[test]
fn each_rule_and_each_flaw_has_words_of_its_own() {
    let rules = 0..=Rule::ReceiptShort as u8;
    assert_eq!(
        rules.clone().map(|rule| revert_reason(&denied(rule, &[]))).collect::<BTreeSet<_>>().len(),
        rules.len()
    );
    let flaws = 0..=Flaw::BadBudget as u8;
    let invalid = |flaw| revert_reason(&[&Hub::InvalidPermission::SELECTOR[..], &word(flaw)].concat());
    assert_eq!(flaws.clone().map(invalid).collect::<BTreeSet<_>>().len(), flaws.len());
}

#[test]
fn a_failed_call_gives_its_targets_reason_however_deep_that_is_nested() {
    let failed = Rule::CallFailed as u8;
    assert_eq!(
        revert_reason(&denied(failed, &Revert::from("paused").abi_encode())),
        "the account's call failed: the contract says \"paused\""
    );
    assert!(revert_reason(&denied(failed, &[]).repeat(50_000)).len() < 200);
}

#[test]
fn a_panic_has_words_and_a_strangers_error_stays_whole() {
    let panic = |code: u8| revert_reason(&Panic { code: U256::from(code) }.abi_encode());
    assert_eq!(panic(0x12), "the contract stopped because it divided by zero");
    assert_eq!(panic(0xff), "the contract stopped because of a fault in its code");
    assert_eq!(revert_reason(&hex!("12345678")), "the contract answered 0x12345678");
    assert_eq!(revert_reason(&hex!("12")), "the contract answered 0x12");
}
