//! An agent's `aegis.action-request.v1` file. The agent wrote it, so it is hostile.

use aegis_codes::Code;
use alloy_primitives::{Address, B256, Bytes, U256, hex};
use alloy_sol_types::{SolCall, SolType, abi, sol};

use crate::error::{InputError, Result, refuse};
use crate::json::{self, Node, Object};
use crate::number::is_digits;
use crate::policy::Route;

const SCHEMA: &str = "aegis.action-request.v1";
/// The account refuses a longer batch.
pub const MAX_CALLS: usize = 32;
/// What each call's data starts with, before the permission's id.
const ENVELOPE: [u8; 4] = hex!("ae915909");

const KEYS: [&str; 8] =
    ["schemaVersion", "chainId", "account", "permissionId", "calls", "userOperation", "route", "metadata"];
const USER_OPERATION_KEYS: [&str; 11] = [
    "sender",
    "nonce",
    "initCode",
    "callData",
    "callGasLimit",
    "verificationGasLimit",
    "preVerificationGas",
    "maxFeePerGas",
    "maxPriorityFeePerGas",
    "paymasterAndData",
    "signature",
];

sol! {
    function execute(address target, uint256 value, bytes data);
    function executeBatch(address[] targets, uint256[] values, bytes[] data);
}

/// What an agent wants its account to do, from the calls form or from a raw UserOperation.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ActionRequest {
    pub chain_id: u64,
    pub account: Address,
    pub permission_id: B256,
    /// From 1 to 32.
    pub calls: Vec<Call>,
    /// None if the request leaves the route to the agent's settings.
    pub route: Option<Route>,
    /// Whether the UserOperation names a paymaster, which the account refuses.
    pub uses_paymaster: bool,
}

/// One call that the account would make.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Call {
    pub target: Address,
    pub value: U256,
    /// As the target gets it, with no envelope.
    pub data: Bytes,
}

impl Call {
    /// The data as the agent hands it to the account.
    pub fn enveloped(&self, permission_id: B256) -> Bytes {
        [&ENVELOPE[..], &permission_id[..], &self.data[..]].concat().into()
    }
}

impl ActionRequest {
    /// As [`Self::parse`] reads it, with `metadata` that nothing there heeds.
    pub fn to_json(&self, metadata: &serde_json::Value) -> serde_json::Value {
        let call = |call: &Call| serde_json::json!({ "target": call.target, "value": call.value.to_string(), "data": call.data });
        serde_json::json!({
            "schemaVersion": SCHEMA,
            "chainId": self.chain_id,
            "account": self.account,
            "permissionId": self.permission_id,
            "calls": self.calls.iter().map(call).collect::<Vec<_>>(),
            "metadata": metadata,
        })
    }

    /// Reads a request of at most 1 MB and 32 calls.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let mut root = json::parse(bytes)?.object(&KEYS)?;
        if let Some(version) = root.optional_text("schemaVersion")?.filter(|version| version.text != SCHEMA) {
            return version.read(|_| invalid(format!("Only {SCHEMA} can be read.")));
        }
        let chain_id = root.required("chainId")?.text()?.read(|text| {
            u64::try_from(quantity(text)?).or_else(|_| invalid("This is too large for a chain id."))
        })?;
        let account = root.required("account")?.text()?.read(address)?;
        let route = root.optional("route").map(route).transpose()?;
        match (root.optional("calls"), root.optional("userOperation")) {
            (Some(calls), None) => {
                let permission_id = root.required("permissionId")?.text()?.read(|text| {
                    B256::try_from(&data(text)?[..]).or_else(|_| invalid("This must be 32 bytes."))
                })?;
                let calls = calls.list()?;
                check_call_count(calls.len())?;
                let calls = calls.into_iter().map(call).collect::<Result<_>>()?;
                Ok(Self { chain_id, account, permission_id, calls, route, uses_paymaster: false })
            }
            (None, Some(_)) if root.optional("permissionId").is_some() => invalid(
                "permissionId goes with calls; a userOperation carries it in its callData. Remove it.",
            ),
            (None, Some(operation)) => {
                Self::from_user_operation(operation.object(&USER_OPERATION_KEYS)?, chain_id, account)
            }
            _ => invalid("The request must have either calls or userOperation."),
        }
    }

    fn from_user_operation(mut operation: Object, chain_id: u64, account: Address) -> Result<Self> {
        if operation.required("sender")?.text()?.read(address)? != account {
            return invalid("userOperation.sender is not the request's account.");
        }
        let paymaster =
            operation.optional_text("paymasterAndData")?.map(|text| text.read(data)).transpose()?;
        let (permission_id, calls) = operation
            .required("callData")?
            .text()?
            .read(|text| open_envelopes(decode_calls(&data(text)?)?))?;
        let uses_paymaster = paymaster.is_some_and(|paymaster| !paymaster.is_empty());
        Ok(Self { chain_id, account, permission_id, calls, route: Some(Route::Bundler), uses_paymaster })
    }
}

fn invalid<T>(message: impl Into<String>) -> Result<T> {
    refuse(Code::RequestInvalid, message)
}

fn check_call_count(count: usize) -> Result<()> {
    match count {
        0 => invalid("The request has no calls."),
        1..=MAX_CALLS => Ok(()),
        _ => refuse(Code::TooManyCalls, format!("A batch can have {MAX_CALLS} calls, and this has {count}.")),
    }
}

fn route(node: Node) -> Result<Route> {
    let mut route = node.object(&["mode", "entryPoint", "rpcUrlRef", "bundlerUrlRef"])?;
    // An agent that submits its own UserOperation goes through the EntryPoint all the same.
    route
        .required("mode")?
        .text()?
        .read(|mode| if mode == "self_submit" { Ok(Route::Bundler) } else { mode.parse() })
}

fn call(node: Node) -> Result<Call> {
    let mut call = node.object(&["target", "value", "data"])?;
    Ok(Call {
        target: call.required("target")?.text()?.read(address)?,
        value: call.required("value")?.text()?.read(quantity)?,
        data: call.required("data")?.text()?.read(data)?,
    })
}

/// As the agent's tools read it: with no checksum, so that we explain what they would send.
fn address(text: &str) -> Result<Address> {
    Address::try_from(&data(text)?[..]).or_else(|_| invalid("This must be an address: 0x and 40 hex digits."))
}

fn data(text: &str) -> Result<Bytes> {
    let digits = text.strip_prefix("0x").filter(|digits| !digits.starts_with("0x"));
    match digits.map(hex::decode) {
        Some(Ok(bytes)) => Ok(bytes.into()),
        _ => invalid("This must be 0x and an even number of hex digits."),
    }
}

fn quantity(text: &str) -> Result<U256> {
    let number = match text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")) {
        Some("") => None,
        Some(digits) => U256::from_str_radix(digits, 16).ok(),
        None if !text.is_empty() && is_digits(text) => U256::from_str_radix(text, 10).ok(),
        None => None,
    };
    number
        .map_or_else(|| invalid("This must be a whole number from 0 to 2^256 - 1, in decimal or 0x hex."), Ok)
}

fn decode_calls(call_data: &[u8]) -> Result<Vec<Call>> {
    let malformed = || {
        InputError::new(
            Code::RequestInvalid,
            "This is not a well-formed call of the account's execute or executeBatch.",
        )
    };
    let Some(arguments) = call_data.strip_prefix(&executeBatchCall::SELECTOR) else {
        let call = executeCall::abi_decode(call_data).ok().filter(|call| call.abi_encode() == call_data);
        let executeCall { target, value, data } = call.ok_or_else(malformed)?;
        return Ok(vec![Call { target, value, data }]);
    };
    // Offsets may overlap, so that a small batch decodes to gigabytes: count before copying anything.
    type Arguments<'a> = <executeBatchCall as SolCall>::Parameters<'a>;
    let (_, _, borrowed) =
        abi::decode_params::<<Arguments<'_> as SolType>::Token<'_>>(arguments).map_err(|_| malformed())?;
    check_call_count(borrowed.0.len())?;
    // Only the standard encoding is sure to be read here as the account reads it.
    let batch = executeBatchCall::abi_decode(call_data).ok().filter(|batch| batch.abi_encode() == call_data);
    let executeBatchCall { targets, values, data } = batch.ok_or_else(malformed)?;
    if targets.len() != data.len() || values.len() != data.len() {
        return Err(malformed());
    }
    let calls = targets.into_iter().zip(values).zip(data);
    Ok(calls.map(|((target, value), data)| Call { target, value, data }).collect())
}

fn open_envelopes(mut calls: Vec<Call>) -> Result<(B256, Vec<Call>)> {
    let mut permission_id = None;
    for (number, call) in (1..).zip(&mut calls) {
        let Some((id, data)) = call.data.strip_prefix(&ENVELOPE).and_then(<[u8]>::split_first_chunk) else {
            return invalid(format!(
                "Call {number} doesn't name a permission, so the account would refuse it."
            ));
        };
        if *permission_id.get_or_insert(B256::new(*id)) != B256::new(*id) {
            return invalid(format!(
                "Call {number} names another permission, so the account would refuse it."
            ));
        }
        call.data = Bytes::copy_from_slice(data);
    }
    Ok((permission_id.unwrap_or_default(), calls))
}
