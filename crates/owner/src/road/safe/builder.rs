//! A batch as the file that the Safe's Transaction Builder imports.

use aegis_chain::Call;
use aegis_store::journal::OrderRecord;
use alloy::primitives::keccak256;
use serde_json::{Value, json};

pub(super) fn builder_file(order: &OrderRecord, chain_id: u64, calls: &[Call]) -> Value {
    let transaction = |call: &Call| {
        json!({
            "to": call.to.to_string(),
            "value": call.value.to_string(),
            "data": call.data,
            "contractMethod": null,
            "contractInputsValues": null,
        })
    };
    let file = |meta: Value| {
        json!({
            "version": "1.0",
            "chainId": chain_id.to_string(),
            "createdAt": order.created_at.as_millisecond(),
            "meta": meta,
            "transactions": calls.iter().map(transaction).collect::<Vec<_>>(),
        })
    };
    let safe = order.owner.to_string();
    // Without a checksum that fits, the Builder warns that the file was changed. It leaves the name out.
    let checksum = keccak256(canonical(&file(json!({ "name": null, "createdFromSafeAddress": safe }))));
    file(json!({ "name": order.title, "createdFromSafeAddress": safe, "checksum": checksum }))
}

/// What the Builder hashes: an object is the list of its sorted keys, and then each value with a comma after it.
fn canonical(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", items.iter().map(canonical).collect::<Vec<_>>().join(",")),
        Value::Object(fields) => {
            let mut fields = Vec::from_iter(fields);
            fields.sort_by_key(|(key, _)| *key);
            let (keys, values): (Vec<_>, String) =
                fields.into_iter().map(|(key, value)| (key, canonical(value) + ",")).unzip();
            format!("{{{}{values}}}", json!(keys))
        }
        plain => plain.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_checksum_is_over_sorted_keys_and_their_values() {
        let text = canonical(&json!({ "b": [1, { "c": null }], "a": "x" }));
        assert_eq!(text, r#"{["a","b"]"x",[1,{["c"]null,}],}"#);
    }
}
