//! A release never changes: other bytecode would give another hub, which knows none of the existing agents.

use alloy::primitives::{address, hex};
use sha2::{Digest, Sha256};

use crate::Contracts;

#[test]
fn version_1_is_as_it_was_released() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../contracts/releases/v1");
    for (name, hash) in [
        ("AgentAccount", "429ec0343389c8e40ce8f67be9fb8d77a996ca0b82db93e597d8040d59b5db23"),
        ("Hub", "5ff84f82c24ed908e8605fe5573b44ce84e0df237a258421d22adc90af6b1701"),
        ("Resolver", "c2de2dd722c57a8043935d80f98df83001e91ea5412f45d4dddba770c1c14da0"),
        ("Statements", "36b2b23761755c35b1c75c6c616787f362e655c12c2f6af99d2035d629734afe"),
        ("deployment", "e957b9a6fe9ad4c37c3b65c0169b9e23e462eef32d8a832390ae16c21d18e6cc"),
        ("enums", "b000603c23728a33d511dbdd26ff39af3d33b4031b2a3ba340ba6f9a923aa2ab"),
    ] {
        let file = std::fs::read(format!("{folder}/{name}.json")).unwrap();
        assert_eq!(hex::encode(Sha256::digest(file)), hash, "{name}.json has changed");
    }
}

#[test]
fn the_hubs_of_version_1_stay_where_they_are() {
    let hub = |practice| Contracts::new(practice).unwrap().hub.address;
    assert_eq!(hub(false), address!("0xa007A99ca4ddf692a2241A50872fd9cA1Cc53bdb"));
    assert_eq!(hub(true), address!("0x9D9273260C560CcdA98201973F4864A51Ac70137"));
}
