use aegis_policy::{ActionRequest, Call};
use alloy_primitives::{Address, B256, Bytes, U256, hex};
use alloy_sol_types::SolValue;

use crate::*;

const PERMISSION: B256 = B256::repeat_byte(0xaa);
const EXECUTE: [u8; 4] = hex!("b61d27f6");
const EXECUTE_BATCH: [u8; 4] = hex!("47e1da2a");

fn parse(request: &Value) -> Result<ActionRequest, InputError> {
    ActionRequest::parse(request.to_string().as_bytes())
}

fn call() -> Call {
    Call { target: BOB.parse().unwrap(), value: U256::from(255), data: hex!("d0e30db0").into() }
}

fn calls_form() -> Value {
    json!({
        "schemaVersion": "aegis.action-request.v1",
        "chainId": 8453,
        "account": ALICE,
        "permissionId": PERMISSION,
        "calls": [{ "target": BOB, "value": "255", "data": "0xd0e30db0" }],
        "route": { "mode": "direct", "rpcUrlRef": "runtime" },
        "metadata": { "requestId": "1" }
    })
}

fn raw_form(selector: [u8; 4], arguments: &[u8]) -> Value {
    let call_data = hex::encode_prefixed([&selector, arguments].concat());
    json!({ "chainId": "0x2105", "account": ALICE, "userOperation": { "sender": ALICE, "nonce": 0, "callData": call_data } })
}

fn batch(data: Vec<Bytes>) -> Vec<u8> {
    (vec![call().target; data.len()], vec![call().value; data.len()], data).abi_encode_params()
}

#[test]
fn both_forms_give_the_same_calls() {
    let expected = ActionRequest {
        chain_id: 8453,
        account: ALICE.parse::<Address>().unwrap(),
        permission_id: PERMISSION,
        calls: vec![call()],
        route: Some(Route::Direct),
        uses_paymaster: false,
    };
    for value in [json!("255"), json!(255), json!("0xff")] {
        assert_eq!(parse(&with(calls_form(), "/calls/0/value", value)).unwrap(), expected);
    }
    let data = call().enveloped(PERMISSION);
    assert_eq!(hex::encode(&data), format!("ae915909{}d0e30db0", "aa".repeat(32)));
    let expected = ActionRequest { route: Some(Route::Bundler), ..expected };
    let single = raw_form(EXECUTE, &(call().target, call().value, data.clone()).abi_encode_params());
    assert_eq!(parse(&single).unwrap(), expected);
    assert_eq!(parse(&raw_form(EXECUTE_BATCH, &batch(vec![data; 2]))).unwrap().calls, [call(), call()]);
    assert!(parse(&with(single, "/userOperation/paymasterAndData", json!(BOB))).unwrap().uses_paymaster);
}

#[test]
fn a_malformed_request_is_refused_with_the_place() {
    let one_call = calls_form()["calls"][0].clone();
    for (pointer, value, code, says) in [
        ("/schemaVersion", json!("aegis.action-request.v2"), "request_invalid", "schemaVersion"),
        ("/permissionId", Value::Null, "missing_key", "permissionId"),
        ("/permissionId", json!("0xaa"), "request_invalid", "32 bytes"),
        ("/calls", json!([]), "request_invalid", "no calls"),
        ("/calls", json!(vec![one_call; 33]), "too_many_calls", "32"),
        ("/calls/0/value", json!(1.5), "request_invalid", "calls[0].value"),
        ("/calls/0/value", json!("9".repeat(80)), "request_invalid", "calls[0].value"),
        ("/calls/0/data", json!("0xabc"), "request_invalid", "calls[0].data"),
        ("/calls/0/target", json!("bob.eth"), "request_invalid", "calls[0].target"),
        ("/calls/0/\u{1b}[2J", json!(1), "unknown_key", "\\u{1b}[2J"),
        ("/userOperation", json!({}), "request_invalid", "either"),
    ] {
        assert_refused(parse(&with(calls_form(), pointer, value)), code, says);
    }
}

#[test]
fn call_data_that_the_account_might_read_otherwise_is_refused() {
    let data = call().enveloped(PERMISSION);
    let good = batch(vec![data.clone()]);
    let uneven = (vec![call().target; 2], vec![call().value], vec![data.clone()]).abi_encode_params();
    for (selector, arguments, says) in [
        (EXECUTE_BATCH, [&good[..], &[0]].concat(), "well-formed"),
        (EXECUTE_BATCH, good[..good.len() - 40].to_vec(), "well-formed"),
        (EXECUTE_BATCH, uneven, "well-formed"),
        ([0; 4], good.clone(), "well-formed"),
        (EXECUTE_BATCH, batch(vec![call().data]), "doesn't name a permission"),
        (EXECUTE_BATCH, batch(vec![data.clone(), call().enveloped(B256::ZERO)]), "Call 2 names another"),
    ] {
        assert_refused(parse(&raw_form(selector, &arguments)), "request_invalid", says);
    }
    assert_refused(parse(&raw_form(EXECUTE_BATCH, &batch(vec![data; 33]))), "too_many_calls", "33");
    let other_sender = with(raw_form(EXECUTE_BATCH, &good), "/userOperation/sender", json!(BOB));
    assert_refused(parse(&other_sender), "request_invalid", "sender");
}
