//! Prints what the app would sign, for tests that compare it with another encoder.
//!
//! Standard input is `{"account", "deed"}`, and may have an `"operation"`.

use aegis_nexus::{Deed, Operation};
use alloy::primitives::Address;
use serde::Deserialize;
use serde_json::json;

#[derive(Deserialize)]
struct Input {
    account: Address,
    deed: Deed,
    operation: Option<Operation>,
}

fn main() -> Result<(), serde_json::Error> {
    let Input { account, deed, operation } = serde_json::from_reader(std::io::stdin())?;
    let call = deed.encode(account);
    let output = json!({
        "readsBack": Deed::decode(account, &call).is_ok_and(|read| read == deed),
        "permissionId": deed.grant().map(|(_, grant)| grant.permission_id()),
        "hash": operation.map(|operation| operation.hash()),
        "call": call,
    });
    println!("{output}");
    Ok(())
}
