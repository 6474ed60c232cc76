//! The Trezor's previews. The Ledger's are compared with the real app's screens, in `ledger`.

use aegis_wallets::{Model, Preview, Request, preview};
use alloy::{
    consensus::TxEip1559,
    hex,
    primitives::{Address, keccak256},
};

use crate::support::*;

fn of(model: Model, tx: &TxEip1559) -> Preview {
    preview(model, &Request::Transaction(tx), Address::ZERO)
}

fn value<'a>(preview: &'a Preview, label: &str) -> &'a str {
    &preview.lines.iter().find(|line| line.label == label).unwrap().value
}

// The values are those that firmware 1.14.2 drew for the same requests.
#[test]
fn a_model_one_shows_amounts_fees_and_the_start_of_the_data() {
    let shown = of(Model::TrezorOne, &transfer(SEPOLIA));
    let values: Vec<_> = shown.lines.iter().map(|line| line.value.as_str()).collect();
    assert_eq!(values, ["0.0125 tSEP", &RECIPIENT.to_string(), "1.5 Gwei", "0.001 Gwei", "0.0000315 tSEP"]);
    assert_eq!(value(&of(Model::TrezorOne, &transfer(BASE)), "Amount"), "0.0125 ETH");

    let shown = of(Model::TrezorOne, &deployment());
    assert_eq!(value(&shown, "To"), Address::ZERO.to_string());
    assert_eq!(value(&shown, "Data").len(), 240);
    assert!(value(&shown, "Data").ends_with("6F7071727374757677"));
    assert!(shown.notes.iter().any(|note| note.contains("only the first 120 bytes")));

    let shown = of(Model::TrezorOne, &token_transfer(Address::repeat_byte(0x77), 10_000_000));
    assert_eq!(value(&shown, "Amount"), "10000000 Wei UNKN");
    assert_eq!(value(&shown, "To"), Address::repeat_byte(0x77).to_string());

    let shown = preview(Model::TrezorOne, &Request::Message("Zoë's\nagent"), RECIPIENT);
    assert_eq!(value(&shown, "Message"), "5A6FC3AB27730A6167656E74");
}

#[test]
fn a_safe_is_given_the_whole_digest_of_the_length_and_the_data() {
    let digest = keccak256(hex!("0000000000000000000000000000000000000000000000000000000000000004 00010203"));
    assert_eq!(value(&of(Model::TrezorSafe5, &call(4)), "Data digest (ERC-8213)"), digest.to_string());
}
